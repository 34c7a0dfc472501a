#include "call_graph.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"

struct call_graph_row {
    int64_t count;
    uint64_t line;
    uint32_t depth; /* its column, until that proves wrong */
    uint32_t rules;
    uint32_t location;
    uint32_t label_set;
};

/* The thread, or a row whose children are being read. */
struct call_graph_level {
    int64_t left; /* of its count, for children to come */
    uint32_t depth;
    uint32_t rules; /* in its children's margins */
};

void call_graph_start(struct call_graph *tree, struct loader *loader, row_parser *parse)
{
    *tree = (struct call_graph){.builder = loader->builder,
                                .paste = {.loader = loader, .parse = parse}};
    builder_metric(tree->builder, SLICE("samples"), SLICE("count"));
    outline_start(&tree->outline, tree->builder, 1);
}

string_id thread_label(struct builder *builder, struct slice name, struct slice id)
{
    if (!name.length)
        return builder_string(builder, id);
    return builder_format(builder, "%.*s (%.*s)", SLICE_ARGS(name), SLICE_ARGS(id));
}

static void skip_gap(struct call_graph *tree)
{
    for (; tree->gap; tree->gap--)
        builder_skip_line(tree->builder, tree->gap_start, "of other text inside the call tree");
}

void call_graph_open(struct call_graph *tree, struct call_graph_root root)
{
    skip_gap(tree);
    call_graph_close(tree);
    tree->is_open = true;
    tree->root = root;
    tree->has_rules = false;
    tree->first_after_gap = SIZE_MAX;
}

void call_graph_add(struct call_graph *tree, const struct apple_line *line, uint32_t location,
                    uint32_t label_set)
{
    /* One may be the row before a cut. */
    if (line->is_broken && ++tree->broken_rows > 1)
        error_record_at(tree->builder->error, "line", line->number,
                        "long lines are wrapped, and nothing shows how to join them again; use the "
                        "report as it was saved");
    if (tree->gap)
        tree->first_after_gap = MIN(tree->first_after_gap, tree->rows.count);
    skip_gap(tree);
    builder_within(tree->builder, tree->rows.count + 1, LIMIT_ITEMS,
                   "rows in the call tree of one thread");
    VEC_PUSH(&tree->rows, (struct call_graph_row){.count = line->count,
                                                  .line = line->number,
                                                  .depth = (uint32_t)line->column,
                                                  .rules = line->rules,
                                                  .location = location,
                                                  .label_set = label_set});
}

void call_graph_interrupt(struct call_graph *tree, const struct apple_line *line)
{
    if (tree->is_open && tree->gap++ == 0)
        tree->gap_start = line->number;
}

static void start_levels(struct call_graph *tree, uint32_t rules)
{
    tree->levels.count = 0;
    VEC_PUSH(&tree->levels, (struct call_graph_level){.left = tree->root.count, .rules = rules});
}

/* Makes the row a child of the last level, if its count fits there. */
static bool descend(struct call_graph *tree, const struct call_graph_row *row)
{
    struct call_graph_level *parent = &VEC_LAST(&tree->levels);
    if (row->count > parent->left)
        return false;
    parent->left -= row->count;
    struct call_graph_level level = {row->count, row->depth, parent->rules + (parent->left > 0)};
    VEC_PUSH(&tree->levels, level);
    return true;
}

/* Each of these returns how many rows, from the first, make a sound tree. */
static size_t fit_by_columns(struct call_graph *tree)
{
    start_levels(tree, 0);
    for (size_t i = 0; i < tree->rows.count; i++) {
        const struct call_graph_row *row = &tree->rows.items[i];
        while (tree->levels.count > 1 && VEC_LAST(&tree->levels).depth >= row->depth)
            tree->levels.count--;
        if (row->depth < tree->root.first_column || !descend(tree, row))
            return i;
    }
    return tree->rows.count;
}

/* A row is either the first child of the row before, or the next child of the nearest level that
 * has samples left. `sample` draws a rule below each row that has a later sibling, so the number of
 * rules tells which. Without rules, only one of the two may fit. */
static size_t fit_by_counts(struct call_graph *tree)
{
    start_levels(tree, tree->rows.items[0].rules);
    index_vec unfinished = {0}; /* the levels above the last that have samples left */
    size_t i = 0;
    for (; i < tree->rows.count; i++) {
        struct call_graph_row *row = &tree->rows.items[i];
        const struct call_graph_level *last = &VEC_LAST(&tree->levels);
        const struct call_graph_level *outer =
            unfinished.count ? &tree->levels.items[VEC_LAST(&unfinished)] : NULL;
        bool below = row->count <= last->left && (!tree->has_rules || row->rules == last->rules);
        bool beside =
            outer && row->count <= outer->left && (!tree->has_rules || row->rules == outer->rules);
        if (below == beside)
            break;
        if (beside)
            tree->levels.count = unfinished.items[--unfinished.count] + 1;
        uint32_t parent = (uint32_t)tree->levels.count - 1;
        row->depth = parent;
        descend(tree, row);
        if (tree->levels.items[parent].left > 0)
            VEC_PUSH(&unfinished, parent);
    }
    VEC_FREE(&unfinished);
    return i;
}

/* Rows that follow other text and do not fit are quotations, if the tree is whole without them.
 * The levels are those that its last row left open. */
static bool drop_quotations(struct call_graph *tree, size_t row_count)
{
    for (size_t i = tree->rows.count; i < row_count; i++)
        builder_skip_line(tree->builder, tree->rows.items[i].line,
                          "with no place in the call tree above");
    for (size_t i = tree->root.count_is_bound; i + 1 < tree->levels.count; i++)
        if (tree->rows.count < row_count && tree->levels.items[i].left > 0)
            return error_at(tree->builder->error, tree->rows.items[tree->rows.count].line,
                            "other text interrupts the call tree, and this frame does not fit the "
                            "part above; use the report as it was saved");
    return true;
}

/* Blanks were stripped or collapsed if no row is further in than its rules alone put it. */
static bool has_lost_indentation(const struct call_graph *tree)
{
    bool indented = false;
    for (size_t i = 0; i < tree->rows.count; i++) {
        const struct call_graph_row *row = &tree->rows.items[i];
        if (row->depth < tree->root.first_column)
            return true;
        indented |= row->depth > tree->root.first_column + 2 * (size_t)row->rules + 1;
    }
    return !indented;
}

static bool settle_depths(struct call_graph *tree)
{
    size_t row_count = tree->rows.count;
    size_t fitting = fit_by_columns(tree);
    if (fitting == row_count)
        return true;
    if (fitting >= tree->first_after_gap) {
        tree->rows.count = fitting;
        fit_by_columns(tree);
        return drop_quotations(tree, row_count);
    }
    struct call_graph_row misfit = tree->rows.items[fitting];
    tree->rows.count = MIN(row_count, tree->first_after_gap);
    bool lost = has_lost_indentation(tree);
    if ((lost || tree->has_rules) && fit_by_counts(tree) == tree->rows.count) {
        builder_note(tree->builder, "the indentation was lost, and is rebuilt from the counts");
        return drop_quotations(tree, row_count);
    }
    if (lost)
        return error_at(tree->builder->error, misfit.line,
                        "the indentation is lost, and the counts do not show which frame called "
                        "which; use the report as it was saved");
    return error_at(tree->builder->error, misfit.line,
                    "a frame has %" PRId64 " samples, more than its caller has left; the report "
                    "was edited, or its indentation changed",
                    misfit.count);
}

/* Closes the rows of the outline down to this one's parent. */
static bool is_doubled_leaf(struct call_graph *tree, size_t index)
{
    const struct call_graph_row *row = &tree->rows.items[index];
    const struct call_tree *open = &tree->outline.tree;
    outline_close(&tree->outline, (size_t)row->depth + 1);
    return open->calls.count && VEC_LAST(&open->calls).location == row->location &&
           (index + 1 == tree->rows.count || row[1].depth <= row->depth);
}

static void add_samples(struct call_graph *tree)
{
    struct outline *outline = &tree->outline;
    int64_t count = tree->root.count - (tree->root.count_is_bound ? tree->levels.items[0].left : 0);
    outline_add(outline, 0, OUTLINE_NO_FRAME, &count);
    outline_label(outline, tree->root.label_set);
    for (size_t i = 0; i < tree->rows.count && !tree->builder->error->failed; i++) {
        const struct call_graph_row *row = &tree->rows.items[i];
        bool doubled = tree->doubles_leaves && !tree->has_rules && is_doubled_leaf(tree, i);
        outline_add(outline, (size_t)row->depth + 1, doubled ? OUTLINE_NO_FRAME : row->location,
                    &row->count);
        outline_label(outline, row->label_set);
    }
    outline_close(outline, 0);
    builder_add(tree->builder, &builder_metric_at(tree->builder, 0)->samples[SIDE_AFTER], count);
}

void call_graph_close(struct call_graph *tree)
{
    if (tree->is_open && !tree->builder->error->failed && settle_depths(tree))
        add_samples(tree);
    tree->is_open = false;
    tree->rows.count = 0;
    tree->gap = 0;
}

void call_graph_finish(struct call_graph *tree)
{
    call_graph_close(tree);
    outline_finish(&tree->outline);
    paste_finish(&tree->paste);
    id_map_free(&tree->stripped);
    VEC_FREE(&tree->rows);
    VEC_FREE(&tree->levels);
}
