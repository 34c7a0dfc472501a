#include "ncprof/analysis/filter.h"

#include "ncprof/analysis/match.h"
#include "ncprof/analysis/own.h"

/* The count of frames before the marked one nearest the leaf; all of them if none is marked. */
static size_t up_to_innermost(const bool *marks, const struct cut *cut)
{
    return stack_find_marked((struct stack){cut->frames, cut->depth}, 0, marks);
}

static void keep_frames(const bool *marks, bool wanted, struct cut *cut)
{
    uint32_t *frames = cut->frames;
    size_t kept = 0;
    for (size_t i = 0, depth = cut->depth; i < depth; i++) {
        uint32_t frame = frames[i];
        frames[kept] = frame;
        kept += marks[frame] == wanted;
    }
    cut->depth = kept;
}

/* The count of frames from the leaf to the marked one nearest the root; 0 if none is marked. */
static size_t up_to_outermost(const bool *marks, const struct cut *cut)
{
    return stack_up_to_last_marked((struct stack){cut->frames, cut->depth}, marks);
}

static void drop_innermost(struct cut *cut, size_t count)
{
    cut->frames += count;
    cut->depth -= count;
}

/* Of each run of frames in one marked module, keeps the frame by which it was entered. */
static void collapse_modules(const uint32_t *modules, struct cut *cut)
{
    size_t kept = 0;
    for (size_t i = 0; i < cut->depth; i++) {
        uint32_t module = modules[cut->frames[i]];
        if (module == NO_INDEX || i + 1 == cut->depth || modules[cut->frames[i + 1]] != module)
            cut->frames[kept++] = cut->frames[i];
    }
    cut->depth = kept;
}

/* Going inward, a function that is on the stack already takes the place of its earlier call and of
 * all that lay between. */
static void collapse_recursion(const uint32_t *functions, struct cut *cut)
{
    size_t innermost = cut->depth;
    for (size_t i = cut->depth; i-- > 0;) {
        uint32_t frame = cut->frames[i];
        uint32_t *place = &cut->places[functions[frame]];
        bool recurs = *place >= innermost && *place < cut->depth &&
                      functions[cut->frames[*place]] == functions[frame];
        innermost = recurs ? *place : innermost - 1;
        *place = (uint32_t)innermost;
        cut->frames[innermost] = frame;
    }
    drop_innermost(cut, innermost);
}

/* A stack with no own code is charged to its outermost frame, so that no weight is lost. The values
 * of labels lie outside that frame, and stay. */
static void keep_own(const struct filter *filter, struct cut *cut)
{
    size_t code = cut->depth;
    while (code && cut->frames[code - 1] >= filter->code_frames)
        code--;
    if (!code || filter->matches_nothing)
        return;
    size_t first_kept = code;
    for (size_t i = code; i-- > 0;) {
        bool is_label = cut->frames[i] >= filter->code_frames;
        if (is_label)
            first_kept = MIN(first_kept, code - 1);
        if (is_label || filter->marks[cut->frames[i]])
            cut->frames[--first_kept] = cut->frames[i];
    }
    drop_innermost(cut, MIN(first_kept, code - 1));
}

static bool follows_path(const struct filter *filter, const struct cut *cut)
{
    size_t length = filter->path.count;
    size_t matched = 0;
    uint32_t previous = NO_INDEX;
    for (size_t i = 0; i < cut->depth && matched < length; i++) {
        uint32_t name = filter->numbers[cut->frames[filter->from_leaf ? i : cut->depth - 1 - i]];
        if (filter->merges_repeats && i && name == previous)
            continue;
        if (name != filter->path.items[filter->from_leaf ? length - 1 - matched : matched])
            return false;
        previous = name;
        matched++;
    }
    return matched == length;
}

static void keep_if(struct cut *cut, bool kept)
{
    cut->depth = kept ? cut->depth : 0;
}

static void apply(const struct filter *filter, struct cut *cut)
{
    switch (filter->kind) {
    case STEP_FOCUS:
    case STEP_IGNORE:
        keep_if(cut,
                (up_to_innermost(filter->marks, cut) < cut->depth) == (filter->kind == STEP_FOCUS));
        break;
    case STEP_HIDE:
    case STEP_SHOW:
    case STEP_NO_INLINES:
        keep_frames(filter->marks, filter->kind == STEP_SHOW, cut);
        break;
    case STEP_SHOW_FROM:
        cut->depth = up_to_outermost(filter->marks, cut);
        break;
    case STEP_PRUNE_FROM:
        drop_innermost(cut, up_to_innermost(filter->marks, cut) % cut->depth);
        break;
    case STEP_COLLAPSE:
        drop_innermost(cut, MAX(up_to_outermost(filter->marks, cut), 1) - 1);
        break;
    case STEP_TAGFOCUS:
    case STEP_TAGIGNORE:
        keep_if(cut, filter->marks[cut->sample->label_set] == (filter->kind == STEP_TAGFOCUS));
        break;
    case STEP_TAGROOT:
        cut->frames[cut->depth++] = filter->numbers[cut->sample->label_set];
        break;
    case STEP_TAGLEAF:
        memmove(cut->frames + 1, cut->frames, cut->depth++ * sizeof *cut->frames);
        cut->frames[0] = filter->numbers[cut->sample->label_set];
        break;
    case STEP_PATH:
        keep_if(cut, follows_path(filter, cut));
        break;
    case STEP_COLLAPSE_MODULE:
        collapse_modules(filter->numbers, cut);
        break;
    case STEP_COLLAPSE_RECURSION:
        collapse_recursion(filter->numbers, cut);
        break;
    case STEP_MINE:
        keep_own(filter, cut);
        break;
    default:
        keep_if(cut, !state_waits(cut->sample->state));
    }
}

void filters_apply(const filter_list *filters, struct cut *cut)
{
    for (size_t i = 0; i < filters->count && cut->depth; i++)
        apply(&filters->items[i], cut);
}

bool filters_go_by_frame(const filter_list *filters)
{
    for (size_t i = 0; i < filters->count; i++) {
        enum step_kind kind = filters->items[i].kind;
        if (kind != STEP_HIDE && kind != STEP_SHOW && kind != STEP_NO_INLINES)
            return false;
    }
    return true;
}

void filters_add_root(filter_list *filters, struct groups *groups, string_id key)
{
    VEC_PUSH(filters, (struct filter){.kind = STEP_TAGROOT,
                                      .key = key,
                                      .numbers = groups_add_label(groups, key)});
}

/* The first key named is the outermost, so it is added last. */
static bool add_label_roots(filter_list *filters, struct groups *groups, struct slice keys,
                            struct error *error)
{
    while (keys.length) {
        size_t comma =
            profile_find_key(groups->profile, keys) ? SLICE_NOT_FOUND : slice_find_last(keys, ",");
        string_id key = require_label_key(groups->profile, slice_from(keys, comma + 1), error);
        if (!key)
            return false;
        filters_add_root(filters, groups, key);
        keys.length = comma == SLICE_NOT_FOUND ? 0 : comma;
    }
    return true;
}

/* The last key named is the leaf. */
static void add_label_leaves(filter_list *filters, struct groups *groups, struct slice keys,
                             struct error *error)
{
    while (keys.length) {
        size_t comma =
            profile_find_key(groups->profile, keys) ? keys.length : slice_find(keys, ",");
        struct slice name = slice_head(keys, comma);
        string_id key = require_label_key(groups->profile, name, error);
        if (!key)
            return;
        VEC_PUSH(filters, (struct filter){.kind = STEP_TAGLEAF,
                                          .key = key,
                                          .numbers = groups_add_label(groups, key)});
        keys = slice_from(keys, name.length + 1);
    }
}

static void compile_path(struct filter *filter, const struct groups *groups, struct slice path)
{
    filter->from_leaf = slice_take_prefix(&path, PATH_ANY_CALLERS);
    enum grouping grouping = exact_take_grouping(&path);
    filter->merges_repeats = grouping_spans_functions(grouping);
    struct interner names = {0};
    exact_names(path, &names, &filter->path);
    filter->numbers = match_exact_names(groups, grouping, &names);
    interner_free(&names);
}

/* Each frame's row under a grouping, or NO_INDEX where it is not marked. */
static uint32_t *number_frames(const struct groups *groups, enum grouping grouping,
                               const bool *marks)
{
    struct groups rows;
    groups_build(&rows, groups->profile, grouping);
    uint32_t *numbers = allocate(groups->of_frame.count, sizeof *numbers);
    for (uint32_t frame = 0; frame < groups->of_frame.count; frame++) {
        numbers[frame] = frame < rows.of_frame.count ? rows.of_frame.items[frame] : frame;
        if (marks && !marks[frame])
            numbers[frame] = NO_INDEX;
    }
    groups_free(&rows);
    return numbers;
}

static void compile_collapse_module(struct filter *filter, const struct groups *groups,
                                    struct slice argument, struct error *error)
{
    struct slice list = argument;
    bool by_package = slice_take_prefix(&list, "=") && exact_take_grouping(&list) == BY_PACKAGES;
    filter->marks = match_frames(groups, argument, MATCH_MODULE, error);
    filter->numbers = number_frames(groups, by_package ? BY_PACKAGES : BY_MODULES, filter->marks);
}

static bool *mark_own_or_inlined(const struct groups *groups, enum step_kind kind)
{
    bool *marks = allocate(groups->of_frame.count, sizeof *marks);
    for (uint32_t frame = 0; frame < groups->profile->frames.count; frame++)
        marks[frame] = kind == STEP_MINE ? frame_is_own(groups, frame)
                                         : frame_is_inlined(groups->profile, frame);
    return marks;
}

static void compile(struct filter *filter, const struct groups *groups, struct slice argument,
                    struct error *error)
{
    switch (filter->kind) {
    case STEP_TAGFOCUS:
    case STEP_TAGIGNORE:
        filter->marks = match_label_sets(groups->profile, argument, error);
        break;
    case STEP_PATH:
        compile_path(filter, groups, argument);
        break;
    case STEP_COLLAPSE_MODULE:
        compile_collapse_module(filter, groups, argument, error);
        break;
    case STEP_MINE:
    case STEP_NO_INLINES:
        filter->marks = mark_own_or_inlined(groups, filter->kind);
        filter->code_frames = groups->profile->frames.count;
        break;
    case STEP_COLLAPSE_RECURSION:
        filter->numbers = number_frames(groups, BY_FUNCTIONS, NULL);
        break;
    case STEP_NO_WAITING:
        break;
    case STEP_PRUNE_FROM:
    case STEP_COLLAPSE:
        filter->marks = match_frames(groups, argument, MATCH_NAME | MATCH_SIMPLIFIED_NAME, error);
        break;
    default:
        filter->marks = match_frames(groups, argument, MATCH_ANY_PART, error);
    }
}

static bool matches_nothing(const struct filter *filter, const struct groups *groups)
{
    bool by_label = filter->kind == STEP_TAGFOCUS || filter->kind == STEP_TAGIGNORE;
    size_t count = by_label ? groups->profile->label_sets.count : groups->of_frame.count;
    for (size_t frame = 0; filter->kind == STEP_PATH && frame < count; frame++)
        if (filter->path.count && filter->numbers[frame] == VEC_LAST(&filter->path))
            return false;
    return filter->kind == STEP_PATH || (filter->marks && !memchr(filter->marks, true, count));
}

/* A filter meets only the frames that were made before it, so its marks need cover no others. */
bool filters_compile(filter_list *filters, struct groups *groups, const step_list *steps,
                     struct error *error)
{
    for (const struct step *step = steps->items; step && step < steps->items + steps->count;
         step++) {
        if (step->kind == STEP_TAGROOT) {
            add_label_roots(filters, groups, slice_of(step->argument), error);
        } else if (step->kind == STEP_TAGLEAF) {
            add_label_leaves(filters, groups, slice_of(step->argument), error);
        } else if (!step_is_timed(step->kind)) {
            VEC_PUSH(filters, (struct filter){step->kind, .step = (size_t)(step - steps->items)});
            compile(&VEC_LAST(filters), groups, slice_of(step->argument), error);
            VEC_LAST(filters).matches_nothing = matches_nothing(&VEC_LAST(filters), groups);
        }
        if (error->failed) {
            error_add_context(error, step_name(step->kind));
            return false;
        }
    }
    return true;
}

void filters_free(filter_list *filters)
{
    for (size_t i = 0; i < filters->count; i++) {
        free(filters->items[i].marks);
        free(filters->items[i].numbers);
        VEC_FREE(&filters->items[i].path);
    }
    VEC_FREE(filters);
}
