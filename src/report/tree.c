/* --tree. */
#include "printer.h"

#include "ncprof/analysis/tree_paths.h"

/* Deeper levels are numbered, or a deep tree's blanks would outweigh all else. */
#define MOST_INDENTED 100

struct tree_printer {
    struct printer *printer;
    struct tree tree;
    index_vec held;      /* nodes that the settings leave out, down to the last one offered */
    struct row last_row; /* whose figures were last formatted */
    struct text last_figures;
};

/* Most of a tree is chains, whose nodes have the same figures. */
static void print_node_figures(struct tree_printer *state, const struct row *row)
{
    struct printer *printer = state->printer;
    if (state->last_figures.length &&
        slice_equal(BYTES_OF(row->total), BYTES_OF(state->last_row.total)) &&
        slice_equal(BYTES_OF(row->self), BYTES_OF(state->last_row.self))) {
        text_add(printer->out, text_slice(&state->last_figures));
        printer->line_started = true;
        return;
    }
    size_t start = printer->out->length;
    print_figures(printer, row);
    state->last_row = *row;
    text_clear(&state->last_figures);
    text_add(&state->last_figures, slice_from(text_slice(printer->out), start));
}

static bool print_node(struct tree_printer *state, const struct node *node)
{
    struct printer *printer = state->printer;
    if (!printer->form->for_people) {
        print_separator(printer);
        text_add_integer(printer->out, node->depth);
        print_node_figures(state, &node->row);
        print_name_and_module(printer, node->row.group);
        return print_line_end(printer);
    }
    print_node_figures(state, &node->row);
    print_separator(printer);
    text_add_repeated(printer->out, ' ', MIN(node->depth - 1, MOST_INDENTED));
    if (node->depth - 1 > MOST_INDENTED)
        text_format(printer->out, "[%u] ", (unsigned)node->depth);
    print_name(printer, node->row.group);
    return print_line_end(printer);
}

/* Is given the nodes in the order of their rows. One that the settings leave out waits in
 * `held`, and is printed after all if it leads to one that stays. */
static bool offer_node(struct tree_printer *state, uint32_t index)
{
    const struct tree *tree = &state->tree;
    index_vec *held = &state->held;
    const struct node *node = tree_node(tree, index);
    while (held->count && VEC_LAST(held) != node->parent)
        held->count--;
    if (settings_drop_row(state->printer->settings, tree->view, &node->row)) {
        VEC_PUSH(held, index);
        return true;
    }
    for (size_t i = 0; i < held->count; i++)
        print_node(state, tree_node(tree, held->items[i]));
    held->count = 0;
    return print_node(state, node);
}

/* Forgets each branch once it is printed, so that the whole tree is never in memory. */
static bool print_all(struct tree_printer *state)
{
    struct tree *tree = &state->tree;
    for (uint32_t node = tree_next_row(tree, TREE_ROOT); node != NO_INDEX;) {
        if (!offer_node(state, node))
            return false;
        tree_open(tree, node);
        uint32_t next = tree_next_row(tree, node);
        for (; next != NO_INDEX && tree_node(tree, node)->depth >= tree_node(tree, next)->depth;
             node = tree_node(tree, node)->parent)
            tree_forget_children(tree, node);
        node = next;
    }
    return true;
}

static bool print_heaviest(struct tree_printer *state)
{
    struct tree *tree = &state->tree;
    index_vec heaviest = {0};
    tree_heaviest(tree, TREE_ROOT, state->printer->settings->limit, &heaviest);
    bool *chosen = allocate(tree->nodes.count, sizeof *chosen);
    for (size_t i = 0; i < heaviest.count; i++) {
        chosen[heaviest.items[i]] = true;
        tree_open(tree, heaviest.items[i]);
    }
    bool going = true;
    for (uint32_t node = TREE_ROOT; going && (node = tree_next_row(tree, node)) != NO_INDEX;)
        going = !chosen[node] || offer_node(state, node);
    free(chosen);
    VEC_FREE(&heaviest);
    return going;
}

static bool print_tree(struct printer *printer)
{
    static const enum column columns[] = {
        COLUMN_TOTAL, COLUMN_TOTAL_SHARE, COLUMN_TOTAL_BEFORE, COLUMN_TOTAL_AFTER,
        COLUMN_SELF,  COLUMN_SELF_SHARE,  COLUMN_CHANGE,       COLUMN_COUNT};
    printer_choose(printer, certainty_of_samples(printer->view), SORT_TOTAL, columns);
    struct tree_printer state = {.printer = printer};
    bool is_whole = printer->settings->limit == SIZE_MAX;
    /* The whole tree reads every stack many times. */
    bool going =
        (!is_whole || view_keep_stacks(printer->view)) &&
        tree_build(&state.tree, printer->view, printer->settings->invert, printer->figures.sort) &&
        print_head(printer, &(struct headings){"depth", .fields_after = "function\tmodule"}) &&
        (is_whole ? print_all : print_heaviest)(&state);
    VEC_FREE(&state.held);
    text_free(&state.last_figures);
    tree_free(&state.tree);
    return going;
}

const struct report tree_report = {"tree", print_tree, .needs_callers = true, .has_means = true,
                                   .drops_negative = true};
