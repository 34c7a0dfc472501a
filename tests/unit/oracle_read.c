/* Copies the product's tables into a oracle. */
#include <math.h>

#include "ncprof/analysis/edges.h"
#include "ncprof/analysis/flat.h"
#include "ncprof/analysis/label_table.h"
#include "ncprof/analysis/lines.h"
#include "ncprof/analysis/summary.h"
#include "ncprof/analysis/traces.h"
#include "ncprof/analysis/tree.h"
#include "oracle.h"
#include "unit.h"

struct reader {
    struct oracle *oracle;
    struct view *view;
    struct text *names; /* by group */
    bool *marks;
};

/* No table has two rows for one thing. */
static void put(struct oracle *oracle, struct weight weight, const char *const *words)
{
    size_t before = oracle->entries.count;
    oracle_entry(oracle, words)->weight = weight;
    if (oracle->entries.count == before)
        fail_msg("two rows for %s", text_string(&oracle->key));
}

#define PUT(weight, ...) put(reader->oracle, weight, (const char *const[]){__VA_ARGS__, NULL})
#define PUT_ROW(row, ...) \
    (PUT((row).self, __VA_ARGS__, "self"), PUT((row).total, __VA_ARGS__, "total"))

static const char *name_of(const struct reader *reader, uint32_t group)
{
    return text_string(&reader->names[group]);
}

bool *mark_chosen(const struct view *view)
{
    bool *marks = allocate(view->groups.list.count, sizeof *marks);
    for (uint32_t group = 0; group < view->groups.list.count; group++) {
        struct text name = {0};
        group_key(&view->groups, group, &name);
        marks[group] = is_chosen(text_string(&name));
        text_free(&name);
    }
    return marks;
}

static void read_flat(const struct reader *reader)
{
    struct flat flat;
    assert_true(flat_build(&flat, reader->view));
    flat_sort(&flat, reader->view, SORT_TOTAL);
    struct weight sum = {0};
    for (size_t i = 0; i < flat.rows.count; i++) {
        const struct row *row = &flat.rows.items[i];
        assert_false(weight_is_zero(row->self) && weight_is_zero(row->total));
        assert_ptr_equal(flat_find(&flat, row->group), row);
        PUT_ROW(*row, "flat", name_of(reader, row->group));
        weight_add(&sum, row->self);
    }
    PUT(sum, "all self");
    flat_free(&flat);
}

static void read_edges(const struct reader *reader)
{
    struct edges edges;
    assert_true(edges_build(&edges, reader->view, reader->marks));
    for (size_t i = 0; i < edges.chosen.count; i++) {
        const struct neighbours *neighbours = &edges.chosen.items[i];
        const char *own = name_of(reader, neighbours->own.group);
        PUT_ROW(neighbours->own, "own", own);
        PUT(neighbours->recurring, "recurring", own);
        for (size_t relation = 0; relation < RELATION_COUNT; relation++) {
            const row_list *rows = &neighbours->edges[relation];
            for (size_t at = 0; at < rows->count; at++)
                PUT_ROW(rows->items[at], relation == RELATION_CALLER ? "caller" : "callee", own,
                        name_of(reader, rows->items[at].group));
        }
    }
    edges_free(&edges);
}

static void read_lines(const struct reader *reader)
{
    struct lines lines;
    assert_true(lines_build(&lines, reader->view, reader->marks));
    for (size_t i = 0; i < lines.listings.count; i++) {
        const struct listing *listing = &lines.listings.items[i];
        const char *own = name_of(reader, listing->own.group);
        assert_memory_equal(&listing->own.total,
                            &ORACLE_ENTRY(reader->oracle, "own", own, "total")->weight,
                            sizeof(struct weight));
        for (const struct line_row *row = listing->lines; row < listing->lines + listing->count;
             row++) {
            char line[] = {(char)('0' + row->line), '\0'};
            assert_true(row == listing->lines || row[-1].file != row->file ||
                        row[-1].line < row->line);
            PUT_ROW(row->row, "line", own, profile_string(reader->view->profile, row->file).start,
                    line);
        }
    }
    lines_free(&lines);
}

static void read_labels(const struct reader *reader)
{
    const struct profile *profile = reader->view->profile;
    struct label_table table;
    assert_true(label_table_build(&table, reader->view));
    for (size_t i = 0; i < table.rows.count; i++) {
        const struct label_row *row = &table.rows.items[i];
        const struct label *label = &profile->labels.items[row->label];
        struct text value = {0};
        profile_label_value(profile, label, &value);
        PUT(row->weight, "label", profile_string(profile, label->key).start, text_string(&value),
            "weight");
        PUT(row->busy, "label", profile_string(profile, label->key).start, text_string(&value),
            "busy");
        text_free(&value);
    }
    label_table_free(&table);
}

static void read_summary(const struct reader *reader)
{
    struct summary summary;
    struct weight matched;
    assert_true(summary_build(&summary, reader->view));
    assert_true(summary_matched(&matched, reader->view, reader->marks));
    PUT(view_whole(reader->view), "whole");
    PUT(summary.left, "left");
    PUT(summary.waiting, "waiting");
    PUT(matched, "matched");
}

static void read_stacks(const struct reader *reader, const char *table, const bool *marks)
{
    const struct profile *profile = reader->view->profile;
    struct traces stacks = {.key = TRACES_BY_LABELS, .marks = marks};
    uint32_t *buffer = view_buffer(reader->view);
    assert_true(traces_build(&stacks, reader->view));
    traces_sort(&stacks, reader->view);
    for (size_t i = 0; i < stacks.rows.count; i++) {
        const struct trace *row = &stacks.rows.items[i];
        assert_true(!i || fabs(view_amount(reader->view, row[-1].weight)) >=
                              fabs(view_amount(reader->view, row->weight)));
        struct stack stack = view_stack(reader->view, row->sample, buffer);
        struct text path = {0}, labels = {0};
        while (stack.depth--) {
            text_add_char(&path, '>');
            text_add_string(&path, name_of(reader, stack.items[stack.depth]));
        }
        profile_label_set_text(profile, trace_labels(reader->view, row->sample), &labels);
        PUT(row->weight, table, text_string(&path), text_string(&labels));
        text_free(&path);
        text_free(&labels);
    }
    traces_free(&stacks);
    free(buffer);
}

static void read_tree(const struct reader *reader, bool inverted)
{
    const char *table = inverted ? "inverted" : "tree";
    struct tree tree;
    struct text path = {0};
    size_t lengths[RANDOM_CASE_DEPTH] = {0};
    assert_true(tree_build(&tree, reader->view, inverted, SORT_TOTAL));
    PUT(tree_node(&tree, TREE_ROOT)->row.total, table, "", "total");
    for (uint32_t at = TREE_ROOT; (at = tree_next_row(&tree, at)) != NO_INDEX;) {
        tree_open(&tree, at);
        const struct node *node = tree_node(&tree, at);
        assert_int_equal(node->has_children, node->child_count > 0);
        path.length = lengths[node->depth - 1];
        text_add_char(&path, '>');
        text_add_string(&path, name_of(reader, node->row.group));
        lengths[node->depth] = path.length;
        PUT_ROW(node->row, table, text_string(&path));
        if (node->busy)
            PUT(((struct weight){{node->busy, 0}}), table, text_string(&path), "busy");
    }
    text_free(&path);
    tree_free(&tree);
}

void oracle_read(struct oracle *oracle, struct view *view)
{
    size_t count = view->groups.list.count;
    struct reader reader = {oracle, view, allocate(count, sizeof(struct text)), mark_chosen(view)};
    for (uint32_t group = 0; group < count; group++)
        group_key(&view->groups, group, &reader.names[group]);
    /* The first five read streamed stacks, unless the view keeps them already. */
    read_flat(&reader);
    read_edges(&reader);
    read_lines(&reader);
    read_labels(&reader);
    read_summary(&reader);
    read_stacks(&reader, "stack", NULL);
    read_stacks(&reader, "chosen stack", reader.marks);
    read_tree(&reader, false);
    read_tree(&reader, true);
    for (size_t group = 0; group < count; group++)
        text_free(&reader.names[group]);
    free(reader.names);
    free(reader.marks);
}
