#include "call_graph.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/model/states.h"

#define LEVEL_COLUMNS 2

/* A thread may have a million of these. */
struct call_graph_row {
    int64_t count;
    uint32_t line;
    uint32_t column;
    uint32_t rules;
    uint32_t level; /* 1 for a child of the thread */
    uint32_t frame; /* in the stack table, if the row is one */
    uint32_t label_set;
    uint8_t kind;  /* enum row_kind */
    uint8_t state; /* enum state */
    bool after_ellipsis;
    bool is_surely_leaf;
    bool lost_children; /* perhaps: the text that came next was cut or left out */
};

/* The thread, or a row whose children are being read. */
struct call_graph_level {
    int64_t left; /* of its count, for children to come */
    uint32_t row;
    uint32_t column;
    uint32_t rules; /* in its children's margins */
    uint32_t call;  /* in the stack table, once the depths are settled */
};

void call_graph_start(struct call_graph *tree, struct loader *loader, row_parser *parse)
{
    *tree = (struct call_graph){.builder = loader->builder,
                                .paste = {.loader = loader, .parse = parse},
                                .stacks.builder = loader->builder};
    builder_metric(tree->builder, SLICE("samples"), SLICE("count"));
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
    tree->has_rules = tree->has_ellipsis = tree->after_ellipsis = false;
    tree->first_after_gap = SIZE_MAX;
}

void call_graph_add(struct call_graph *tree, const struct apple_line *line,
                    struct row_meaning meaning)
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
    struct call_graph_row row = {.count = line->count,
                                 .line = (uint32_t)line->number,
                                 .column = (uint32_t)line->column,
                                 .rules = line->rules,
                                 .label_set = meaning.label_set,
                                 .kind = (uint8_t)meaning.kind,
                                 .state = (uint8_t)meaning.state,
                                 .after_ellipsis = tree->after_ellipsis,
                                 .is_surely_leaf = line->frame.has_offset_list ||
                                                   slice_starts(line->frame.remarks, "(")};
    if (meaning.kind == ROW_FRAME)
        row.frame = stack_table_frame(&tree->stacks, &line->frame);
    VEC_PUSH(&tree->rows, row);
    tree->after_ellipsis = false;
    tree->has_whole_rows |= line->is_whole;
}

void call_graph_interrupt(struct call_graph *tree, const struct apple_line *line)
{
    if (!tree->is_open)
        return;
    if (is_ellipsis(line) && !tree->gap) {
        builder_skip_line(tree->builder, line->number, "in place of rows that were left out");
        tree->has_ellipsis = tree->after_ellipsis = true;
        if (tree->rows.count && line->column > VEC_LAST(&tree->rows).column)
            VEC_LAST(&tree->rows).lost_children = true;
    } else if (tree->gap++ == 0) {
        tree->gap_start = line->number;
    }
}

static void start_levels(struct call_graph *tree, uint32_t rules)
{
    tree->levels.count = 0;
    VEC_PUSH(&tree->levels,
             (struct call_graph_level){
                 .left = tree->root.count, .row = NO_INDEX, .rules = rules, .call = NO_INDEX});
}

/* Makes the row a child of the last level, if its count fits there. */
static bool descend(struct call_graph *tree, size_t index)
{
    struct call_graph_row *row = &tree->rows.items[index];
    struct call_graph_level *parent = &VEC_LAST(&tree->levels);
    if (row->count > parent->left)
        return false;
    parent->left -= row->count;
    row->level = (uint32_t)tree->levels.count;
    struct call_graph_level level = {row->count, (uint32_t)index, row->column,
                                     parent->rules + (parent->left > 0), parent->call};
    VEC_PUSH(&tree->levels, level);
    return true;
}

/* Each of these returns how many rows, from the first, make a sound tree. */
static size_t fit_by_columns(struct call_graph *tree)
{
    start_levels(tree, 0);
    for (size_t i = 0; i < tree->rows.count; i++) {
        const struct call_graph_row *row = &tree->rows.items[i];
        while (tree->levels.count > 1 &&
               (VEC_LAST(&tree->levels).column >= row->column ||
                (row->after_ellipsis && VEC_LAST(&tree->levels).left < row->count)))
            tree->levels.count--;
        if (row->column < tree->root.first_column || !descend(tree, i))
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
        const struct call_graph_row *row = &tree->rows.items[i];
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
        descend(tree, i);
        if (tree->levels.items[parent].left > 0)
            VEC_PUSH(&unfinished, parent);
    }
    VEC_FREE(&unfinished);
    return i;
}

/* The levels are those that the last row left open. */
static bool lacks_last_rows(const struct call_graph *tree)
{
    size_t first = tree->root.count_is_bound ? 1 : 0;
    for (size_t i = first; i + 1 < tree->levels.count; i++)
        if (tree->levels.items[i].left > 0)
            return true;
    return false;
}

/* Rows that follow other text and do not fit are quotations, if the tree is whole without them. */
static bool drop_quotations(struct call_graph *tree, size_t row_count)
{
    for (size_t i = tree->rows.count; i < row_count; i++)
        builder_skip_line(tree->builder, tree->rows.items[i].line,
                          "with no place in the call tree above");
    if (tree->rows.count < row_count && lacks_last_rows(tree))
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
        if (row->column < tree->root.first_column)
            return true;
        indented |= row->column > tree->root.first_column + LEVEL_COLUMNS * (size_t)row->rules + 1;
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

/* The rows between this one and its parent were replaced by an ellipsis. */
static bool follows_left_out_callers(const struct call_graph *tree,
                                     const struct call_graph_row *row, uint32_t parent_row)
{
    if (!tree->has_ellipsis)
        return false;
    if (parent_row == NO_INDEX)
        return row->after_ellipsis && row->count == tree->root.count;
    const struct call_graph_row *parent = &tree->rows.items[parent_row];
    return row->column > parent->column + LEVEL_COLUMNS ||
           (row->after_ellipsis && row->count == parent->count);
}

static void open_row(struct call_graph *tree, size_t index)
{
    struct stack_table *stacks = &tree->stacks;
    const struct call_graph_row *row = &tree->rows.items[index];
    uint32_t parent = VEC_LAST(&tree->levels).row, call = VEC_LAST(&tree->levels).call;
    if (follows_left_out_callers(tree, row, parent)) {
        struct apple_frame left_out = {.site.name = SLICE("<frames left out>")};
        call = call_tree_add(&stacks->calls, call, stack_table_frame(stacks, &left_out));
    }
    bool is_leaf = index + 1 == tree->rows.count || row[1].level <= row->level;
    bool is_doubled = tree->doubles_leaves && !tree->has_rules && is_leaf && call != NO_INDEX &&
                      stacks->calls.calls.items[call].location == row->frame;
    if (row->kind == ROW_FRAME && !is_doubled)
        call = call_tree_add(&stacks->calls, call, row->frame);
    descend(tree, index);
    VEC_LAST(&tree->levels).call = call;
}

/* In an intact report only leaves have self. The rest has lost the frames that show its state. */
static bool ends_its_stacks(const struct call_graph *tree, const struct call_graph_row *row,
                            int64_t self)
{
    if (self < row->count)
        return tree->doubles_leaves;
    if (!row->lost_children || row->is_surely_leaf)
        return true;
    return row->kind == ROW_FRAME &&
           is_known_wait(builder_text(tree->builder, tree->stacks.frames.items[row->frame].name));
}

/* What the last level has left is its self. */
static void close_level(struct call_graph *tree)
{
    struct call_graph_level level = tree->levels.items[--tree->levels.count];
    const struct call_graph_row *row = level.row == NO_INDEX ? NULL : &tree->rows.items[level.row];
    if (!level.left || (row ? row->kind == ROW_ELSEWHERE : tree->root.count_is_bound))
        return;
    struct held_leaf leaf = {level.left, level.call, .label_set = tree->root.label_set};
    if (row && ends_its_stacks(tree, row, level.left)) {
        leaf.label_set = row->label_set;
        leaf.state = row->state;
    } else if (metric_counts_waiting(builder_metric_at(tree->builder, 0))) {
        leaf.state = STATE_UNKNOWN;
    }
    VEC_PUSH(&tree->stacks.leaves, leaf);
}

static void add_leaves(struct call_graph *tree)
{
    start_levels(tree, 0);
    for (size_t i = 0; i < tree->rows.count; i++) {
        while (tree->levels.count > tree->rows.items[i].level)
            close_level(tree);
        open_row(tree, i);
    }
    while (tree->levels.count)
        close_level(tree);
}

void call_graph_close(struct call_graph *tree)
{
    if (tree->is_open && !tree->builder->error->failed && settle_depths(tree))
        add_leaves(tree);
    tree->is_open = false;
    VEC_FREE(&tree->rows);
    tree->gap = 0;
}

void call_graph_drop_half_row(struct call_graph *tree)
{
    builder_cut_short(tree->builder, "its last line stops in the middle");
    if (tree->rows.count)
        VEC_LAST(&tree->rows).lost_children = true;
    tree->is_cut = true;
}

void call_graph_end(struct call_graph *tree, const char *missing)
{
    bool ends_in_tree = tree->is_open && !tree->gap;
    if (tree->builder->error->failed || (tree->is_open && !settle_depths(tree)))
        return;
    bool lacks_rows =
        tree->is_open && tree->has_whole_rows && !tree->has_ellipsis && lacks_last_rows(tree);
    if (missing && !tree->is_cut)
        builder_cut_short(tree->builder, "%s", missing);
    else if (lacks_rows && !tree->is_cut)
        builder_cut_short(tree->builder, "the rows of its last thread do not add up");
    if ((missing || lacks_rows) && ends_in_tree && tree->rows.count)
        VEC_LAST(&tree->rows).lost_children = true;
    if (tree->is_open && (tree->rows.count || !(missing || tree->is_cut)))
        add_leaves(tree);
    tree->is_open = false;
}

void call_graph_finish(struct call_graph *tree)
{
    call_graph_close(tree);
    stack_table_flush(&tree->stacks);
    paste_finish(&tree->paste);
    VEC_FREE(&tree->levels);
}
