/* The oracle, and the naive counter that fills one in. */
#include "oracle.h"

#include <inttypes.h>
#include <stdio.h>

#include "unit.h"

struct entry *oracle_entry(struct oracle *oracle, const char *const *words)
{
    text_clear(&oracle->key);
    for (; *words; words++) {
        text_add_string(&oracle->key, *words);
        text_add_char(&oracle->key, '|');
    }
    size_t index = interner_add(&oracle->keys, text_slice(&oracle->key));
    VEC_PAD(&oracle->entries, index + 1);
    return &oracle->entries.items[index];
}

bool is_chosen(const char *row)
{
    unsigned sum = 0;
    for (; *row; row++)
        sum += (unsigned char)*row;
    return sum % 3 != 0;
}

/* Nothing counts a sample twice. */
static void add(struct entry *entry, const struct plain_sample *sample, int64_t value)
{
    if (entry->last != sample)
        entry->weight.side[sample->side] += value;
    entry->last = sample;
}

#define COUNT(...) add(ORACLE_ENTRY(oracle, __VA_ARGS__), sample, sample->value)
#define COUNT_SIZE(...) add(ORACLE_ENTRY(oracle, __VA_ARGS__), sample, llabs(sample->value))

/* A sample's rows, root first. */
struct rows {
    const char *names[RANDOM_CASE_DEPTH];
    size_t depth;
    const char *thread; /* where threads are the tree's first level; or NULL */
};

static bool is_all_one_row(const struct rows *rows, size_t from)
{
    for (size_t i = from; i < rows->depth; i++)
        if (strcmp(rows->names[i], rows->names[from]) != 0)
            return false;
    return true;
}

static void count_edges(struct oracle *oracle, const struct plain_sample *sample,
                        const struct rows *rows)
{
    for (size_t i = 1; i < rows->depth; i++) {
        const char *ends[] = {rows->names[i - 1], rows->names[i]};
        for (size_t own = 0; own < 2 && strcmp(ends[0], ends[1]) != 0; own++) {
            if (is_chosen(ends[own]))
                COUNT(own ? "caller" : "callee", ends[own], ends[!own], "total");
            if (is_chosen(ends[own]) && is_all_one_row(rows, i))
                COUNT(own ? "caller" : "callee", ends[own], ends[!own], "self");
        }
    }
}

static void count_rows(struct oracle *oracle, const struct plain_sample *sample,
                       const struct rows *rows)
{
    for (size_t i = 0; i < rows->depth; i++) {
        const char *row = rows->names[i], *figure = i + 1 == rows->depth ? "self" : "total";
        COUNT("flat", row, "total");
        COUNT("flat", row, figure);
        if (!is_chosen(row))
            continue;
        COUNT("own", row, "total");
        COUNT("own", row, figure);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(rows->names[earlier], row) == 0)
                COUNT("recurring", row);
    }
}

static void count_lines(struct oracle *oracle, const struct plain_sample *sample,
                        enum grouping grouping)
{
    for (size_t i = 0; i < sample->stack.depth; i++) {
        const struct plain_frame *frame = sample->stack.frames[i];
        if (!is_chosen(frame->rows[grouping]) ||
            (!frame->is_code && strcmp(frame->name, NO_STACK_NAME) != 0))
            continue;
        char line[] = {(char)('0' + frame->line), '\0'};
        COUNT("line", frame->rows[grouping], frame->file, line, "total");
        if (i + 1 == sample->stack.depth)
            COUNT("line", frame->rows[grouping], frame->file, line, "self");
    }
}

/* Inverted, a sample's self is at the first level. */
static void count_tree(struct oracle *oracle, const struct plain_sample *sample,
                       const struct rows *rows, bool inverted, bool busy)
{
    const char *tree = inverted ? "inverted" : "tree";
    struct text path = {0};
    COUNT(tree, "", "total");
    size_t threads = rows->thread && !inverted;
    for (size_t level = 0; level < rows->depth + threads; level++) {
        text_add_char(&path, '>');
        text_add_string(&path, level < threads ? rows->thread
                               : inverted      ? rows->names[rows->depth - 1 - level]
                                               : rows->names[level - threads]);
        COUNT(tree, text_string(&path), "total");
        if (level == (inverted ? 0 : rows->depth + threads - 1))
            COUNT(tree, text_string(&path), "self");
        if (busy)
            ORACLE_ENTRY(oracle, tree, text_string(&path), "busy")->weight.side[0] +=
                llabs(sample->value);
    }
    text_free(&path);
}

static void count_whole_stack(struct oracle *oracle, const struct plain_sample *sample,
                              const struct rows *rows, const bool *by_labels)
{
    struct text path = {0}, labels = {0};
    bool matched = rows->thread && is_chosen(rows->thread);
    for (size_t i = 0; i < rows->depth; i++) {
        text_add_char(&path, '>');
        text_add_string(&path, rows->names[i]);
        matched |= is_chosen(rows->names[i]);
    }
    for (size_t key = 0; key < RANDOM_CASE_LABELS; key++)
        if (sample->labels[key] && by_labels[key])
            text_format(&labels, "%s%s=%s", labels.length ? ", " : "", random_case_keys[key],
                        sample->labels[key]);
    COUNT("stack", text_string(&path), text_string(&labels));
    if (matched) {
        COUNT("chosen stack", text_string(&path), text_string(&labels));
        COUNT_SIZE("matched");
    }
    text_free(&path);
    text_free(&labels);
}

static void count_sample(struct oracle *oracle, const struct random_case *random_case,
                         const struct plain_sample *sample)
{
    struct plain_stack stack = plain_grouped(&sample->stack, random_case->spec.grouping);
    struct rows rows = {.depth = stack.depth};
    for (size_t i = 0; i < stack.depth; i++)
        rows.names[i] = stack.frames[i]->rows[random_case->spec.grouping];
    if (random_case->threads_lead)
        rows.thread = sample->labels[KEY_THREAD] ? sample->labels[KEY_THREAD] : "[no thread]";
    bool waits = random_case->counts_waiting && sample->waits;
    COUNT("all self");
    COUNT_SIZE("left");
    if (waits)
        COUNT_SIZE("waiting");
    count_rows(oracle, sample, &rows);
    count_edges(oracle, sample, &rows);
    count_lines(oracle, sample, random_case->spec.grouping);
    count_tree(oracle, sample, &rows, false, sample->runs);
    count_tree(oracle, sample, &rows, true, sample->runs);
    count_whole_stack(oracle, sample, &rows, random_case->tells_stacks_apart);
    for (size_t key = 0; key < RANDOM_CASE_LABELS; key++) {
        if (sample->labels[key])
            COUNT("label", random_case_keys[key], sample->labels[key], "weight");
        if (sample->labels[key] && sample->runs)
            COUNT("label", random_case_keys[key], sample->labels[key], "busy");
    }
}

/* An edge whose weights cancel out is no edge. */
static void drop_cancelled_edges(struct oracle *oracle)
{
    for (size_t i = 0; i < oracle->entries.count; i++) {
        struct slice key = oracle->keys.keys.items[i];
        if (!slice_starts(key, "calle") || !slice_take_suffix(&key, "|self|"))
            continue;
        char *edge = slice_copy(key);
        if (weight_is_zero(ORACLE_ENTRY(oracle, edge, "total")->weight))
            oracle->entries.items[i].weight = (struct weight){0};
        free(edge);
    }
}

void oracle_count(struct oracle *oracle, const struct random_case *random_case)
{
    ORACLE_ENTRY(oracle, "whole")->weight = random_case->whole;
    for (size_t i = 0; i < random_case->samples.count; i++)
        if (random_case->samples.items[i].stack.depth)
            count_sample(oracle, random_case, &random_case->samples.items[i]);
    drop_cancelled_edges(oracle);
}

static struct weight figure_of(const struct oracle *oracle, struct slice key)
{
    uint32_t index = interner_find(&oracle->keys, key);
    return index == NO_INDEX ? (struct weight){0} : oracle->entries.items[index].weight;
}

static void print_random_case(const struct random_case *random_case)
{
    print_error("seed %" PRIu64 ", %zu samples, --by=%s", random_case->seed,
                random_case->samples.count, grouping_names[random_case->spec.grouping]);
    for (size_t i = 0; i < random_case->spec.steps.count; i++)
        print_error(" --%s='%s'", step_name(random_case->spec.steps.items[i].kind),
                    random_case->spec.steps.items[i].argument);
    print_error("\n");
}

void assert_oracles_agree(const struct oracle *expected, const struct oracle *actual,
                          const struct random_case *random_case)
{
    const struct oracle *both[] = {expected, actual};
    for (size_t which = 0; which < COUNT_OF(both); which++) {
        for (size_t i = 0; i < both[which]->entries.count; i++) {
            struct slice key = both[which]->keys.keys.items[i];
            struct weight want = figure_of(expected, key), have = figure_of(actual, key);
            if (memcmp(&want, &have, sizeof want) == 0)
                continue;
            print_random_case(random_case);
            fail_msg("%s is %" PRId64 "/%" PRId64 " and not %" PRId64 "/%" PRId64, key.start,
                     have.side[0], have.side[1], want.side[0], want.side[1]);
        }
    }
}

void oracle_free(struct oracle *oracle)
{
    interner_free(&oracle->keys);
    VEC_FREE(&oracle->entries);
    text_free(&oracle->key);
}
