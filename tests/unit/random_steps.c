/* Draws steps, and applies them to plain samples by the rules of the manual. */
#include <regex.h>
#include <stdio.h>

#include "random_case.h"
#include "unit.h"

struct drawn {
    enum step_kind kind;
    struct text argument;
    enum random_case_key key;
    const char *values; /* the label values that the argument picks, each between spaces */
    struct plain_stack path;
    enum grouping grouping;
    bool from_leaf;
};

static bool finds(const regex_t *pattern, const char *subject)
{
    return *subject && regexec(pattern, subject, 0, NULL, 0) == 0;
}

static void mark_by_pattern(struct random_case *random_case, struct drawn *step)
{
    static const char *const patterns[] = {"^f",   "f[12]",      "g1|main", "1",      "one\\.c",
                                           "^src", "libc",       "^/usr",   "app$",   ".",
                                           "o",    "^(f3|poll)", "absent",  "thread", "[fg]2$"};
    const char *source = patterns[random_case_pick(random_case, COUNT_OF(patterns))];
    bool names = step->kind != STEP_COLLAPSE_MODULE;
    bool modules = step->kind != STEP_PRUNE_FROM && step->kind != STEP_COLLAPSE;
    regex_t pattern;
    assert_int_equal(regcomp(&pattern, source, REG_EXTENDED | REG_NOSUB), 0);
    for (struct plain_frame *frame = random_case->frames;
         frame < random_case->frames + random_case->frame_count; frame++)
        frame->marked = strcmp(frame->name, NO_STACK_NAME) != 0 &&
                        ((names && finds(&pattern, frame->name)) ||
                         (names && modules && finds(&pattern, frame->file)) ||
                         (modules && finds(&pattern, frame->module)));
    regfree(&pattern);
    text_add_string(&step->argument, source);
}

/* The form that keys use: one row, by its exact name. */
static void mark_one_row(struct random_case *random_case, struct drawn *step)
{
    bool by_module = step->kind == STEP_COLLAPSE_MODULE;
    enum grouping grouping = by_module ? BY_MODULES : random_case_pick(random_case, GROUPING_COUNT);
    const char *row =
        random_case->frames[random_case_pick(random_case, random_case->frame_count)].rows[grouping];
    for (size_t i = 0; i < random_case->frame_count; i++)
        random_case->frames[i].marked = strcmp(random_case->frames[i].rows[grouping], row) == 0;
    text_add_char(&step->argument, '=');
    exact_add_grouping(&step->argument, by_module ? BY_FUNCTIONS : grouping);
    exact_add_name(&step->argument, slice_of(row));
}

static void draw_label_filter(struct random_case *random_case, struct drawn *step)
{
    static const struct {
        const char *argument;
        enum random_case_key key;
        const char *values;
    } filters[] = {
        {"thread=i", KEY_THREAD, " ui io "},
        {"thread=^u,ol$", KEY_THREAD, " ui pool "},
        {"thread==io;pool", KEY_THREAD, " io pool "},
        {"state:run", KEY_STATE, " running "},
        {"^state,ting$", KEY_STATE, " waiting "},
        {"bytes=1kb:", KEY_BYTES, " 1024B 4096B "},
        {":1kb", KEY_BYTES, " 512B 1024B "},
        {"bytes=512", KEY_BYTES, " 512B "},
        {"absent=x", KEY_THREAD, ""},
    };
    size_t chosen = random_case_pick(random_case, COUNT_OF(filters));
    text_add_string(&step->argument, filters[chosen].argument);
    step->key = filters[chosen].key;
    step->values = filters[chosen].values;
}

/* One end of some sample's stack. */
static bool draw_path(struct random_case *random_case, struct drawn *step)
{
    if (!random_case->samples.count)
        return false;
    step->grouping = random_case_pick(random_case, GROUPING_COUNT);
    step->from_leaf = random_case_pick(random_case, 2);
    struct plain_stack stack = plain_grouped(
        &random_case->samples.items[random_case_pick(random_case, random_case->samples.count)]
             .stack,
        step->grouping);
    size_t length = 1 + random_case_pick(random_case, 3);
    step->path.depth = MIN(length, stack.depth);
    text_add_string(&step->argument, step->from_leaf ? PATH_ANY_CALLERS : "");
    exact_add_grouping(&step->argument, step->grouping);
    for (size_t i = 0; i < step->path.depth; i++) {
        step->path.frames[i] =
            stack.frames[step->from_leaf ? stack.depth - step->path.depth + i : i];
        text_add_string(&step->argument, i ? ";" : "");
        exact_add_name(&step->argument, slice_of(step->path.frames[i]->rows[step->grouping]));
    }
    return stack.depth > 0;
}

/* A key is rooted once, since its rows could not be told apart by name otherwise. */
static bool draw_root(struct random_case *random_case, struct drawn *step)
{
    step->key = random_case_pick(random_case, RANDOM_CASE_LABELS);
    if (random_case->rooted[step->key] ||
        (step->kind == STEP_TAGLEAF && step->key == KEY_THREAD && random_case->threads_lead) ||
        !profile_find_key(random_case->profile, slice_of(random_case_keys[step->key])))
        return false;
    random_case->rooted[step->key] = true;
    random_case->threads_lead &= step->kind == STEP_TAGLEAF;
    text_add_string(&step->argument, random_case_keys[step->key]);
    return true;
}

/* No name or file of a random case is a library's. False if nothing is marked. */
static bool mark_own_or_inlined(struct random_case *random_case, enum step_kind kind)
{
    bool any = false;
    for (struct plain_frame *frame = random_case->frames;
         frame < random_case->frames + random_case->frame_count; frame++) {
        frame->marked =
            frame->is_code && (kind == STEP_MINE ? !strstr(frame->module, "libc") : frame->inlined);
        any |= frame->marked;
    }
    return any;
}

static bool draw(struct random_case *random_case, struct drawn *step)
{
    if (step->kind == STEP_TAGROOT || step->kind == STEP_TAGLEAF)
        return draw_root(random_case, step);
    if (step->kind == STEP_PATH)
        return draw_path(random_case, step);
    if (step->kind == STEP_TAGFOCUS || step->kind == STEP_TAGIGNORE)
        draw_label_filter(random_case, step);
    else if (step->kind == STEP_MINE || step->kind == STEP_NO_INLINES)
        return mark_own_or_inlined(random_case, step->kind);
    else if (step->kind != STEP_COLLAPSE_RECURSION && step->kind != STEP_NO_WAITING)
        (random_case_pick(random_case, 3) ? mark_by_pattern : mark_one_row)(random_case, step);
    return true;
}

static bool same_row(const struct plain_frame *a, const struct plain_frame *b,
                     enum grouping grouping)
{
    return strcmp(a->rows[grouping], b->rows[grouping]) == 0;
}

static bool is_on_path(const struct drawn *step, const struct plain_stack *whole)
{
    struct plain_stack stack = plain_grouped(whole, step->grouping);
    bool same = stack.depth >= step->path.depth;
    size_t start = step->from_leaf ? stack.depth - step->path.depth : 0;
    for (size_t i = 0; same && i < step->path.depth; i++)
        same = same_row(stack.frames[start + i], step->path.frames[i], step->grouping);
    return same;
}

static size_t count_marked(const struct plain_stack *stack, size_t begin, size_t end)
{
    size_t count = 0;
    for (size_t i = begin; i < end; i++)
        count += stack->frames[i]->marked;
    return count;
}

static bool keeps_sample(const struct drawn *step, const struct plain_sample *sample)
{
    const char *value = sample->labels[step->key];
    char word[RANDOM_CASE_NAME];
    snprintf(word, sizeof word, " %s ", value ? value : "");
    switch (step->kind) {
    case STEP_FOCUS:
        return count_marked(&sample->stack, 0, sample->stack.depth) > 0;
    case STEP_IGNORE:
        return count_marked(&sample->stack, 0, sample->stack.depth) == 0;
    case STEP_TAGFOCUS:
        return strstr(step->values, word) != NULL;
    case STEP_TAGIGNORE:
        return strstr(step->values, word) == NULL;
    case STEP_PATH:
        return is_on_path(step, &sample->stack);
    case STEP_NO_WAITING:
        return !sample->waits;
    default:
        return true;
    }
}

static bool keeps_frame(enum step_kind kind, const struct plain_stack *stack, size_t at)
{
    const struct plain_frame *frame = stack->frames[at];
    switch (kind) {
    case STEP_MINE:
        return !frame->is_code || frame->marked ||
               (!count_marked(stack, 0, stack->depth) && (!at || !stack->frames[at - 1]->is_code));
    case STEP_HIDE:
    case STEP_NO_INLINES:
        return !frame->marked;
    case STEP_SHOW:
        return frame->marked;
    case STEP_SHOW_FROM:
        return count_marked(stack, 0, at + 1) > 0;
    case STEP_PRUNE_FROM:
        return count_marked(stack, at, stack->depth) > 0 || count_marked(stack, 0, at) == 0;
    case STEP_COLLAPSE:
        return count_marked(stack, 0, at) == 0;
    case STEP_COLLAPSE_MODULE:
        return !at || !frame->marked || !stack->frames[at - 1]->marked ||
               !same_row(frame, stack->frames[at - 1], BY_MODULES);
    default:
        return true;
    }
}

static const struct plain_frame *label_frame(struct random_case *random_case,
                                             enum random_case_key key, const char *value)
{
    struct plain_frame frame = {0};
    if (!value)
        snprintf(frame.name, RANDOM_CASE_NAME, "[no %s]", random_case_keys[key]);
    else if (key == KEY_THREAD && random_case->counts_waiting)
        snprintf(frame.name, RANDOM_CASE_NAME, "%s", value);
    else
        snprintf(frame.name, RANDOM_CASE_NAME, "%s=%s", random_case_keys[key], value);
    return random_case_frame(random_case, frame);
}

static void apply(struct random_case *random_case, const struct drawn *step,
                  struct plain_sample *sample)
{
    struct plain_stack left = {0};
    const struct plain_stack *stack = &sample->stack;
    if (step->kind == STEP_TAGROOT)
        left.frames[left.depth++] = label_frame(random_case, step->key, sample->labels[step->key]);
    for (size_t at = 0; at < stack->depth; at++) {
        for (size_t earlier = 0; step->kind == STEP_COLLAPSE_RECURSION && earlier < left.depth;
             earlier++)
            if (same_row(left.frames[earlier], stack->frames[at], BY_FUNCTIONS))
                left.depth = earlier;
        if (keeps_frame(step->kind, stack, at))
            left.frames[left.depth++] = stack->frames[at];
    }
    if (step->kind == STEP_TAGLEAF)
        left.frames[left.depth++] = label_frame(random_case, step->key, sample->labels[step->key]);
    left.depth = keeps_sample(step, sample) ? left.depth : 0;
    sample->stack = left;
}

void random_case_add_step(struct random_case *random_case, enum step_kind kind)
{
    struct drawn step = {.kind = kind, .values = ""};
    if (draw(random_case, &step)) {
        steps_add(&random_case->spec.steps, kind, text_slice(&step.argument));
        for (size_t i = 0; i < random_case->samples.count; i++)
            if (random_case->samples.items[i].stack.depth)
                apply(random_case, &step, &random_case->samples.items[i]);
    }
    text_free(&step.argument);
}
