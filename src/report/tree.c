/* --tree. */
#include "printer.h"

#include "ncprof/analysis/tree_paths.h"

/* Deeper levels are numbered, or a deep tree's blanks would outweigh all else. */
#define MOST_INDENTED 100

static bool print_node(struct printer *printer, const struct node *node)
{
    if (!printer->form->for_people) {
        print_separator(printer);
        text_add_integer(printer->out, node->depth);
        print_figures(printer, &node->row);
        print_name_and_module(printer, node->row.group);
        return print_line_end(printer);
    }
    print_figures(printer, &node->row);
    print_separator(printer);
    text_add_repeated(printer->out, ' ', MIN(node->depth - 1, MOST_INDENTED));
    if (node->depth - 1 > MOST_INDENTED)
        text_format(printer->out, "[%u] ", (unsigned)node->depth);
    print_name(printer, node->row.group);
    return print_line_end(printer);
}

/* Is given the nodes in the order of their rows. One that the settings leave out waits in
 * `held`, and is printed after all if it leads to one that stays. */
static bool offer_node(struct printer *printer, const struct tree *tree, uint32_t index,
                       index_vec *held)
{
    const struct node *node = tree_node(tree, index);
    while (held->count && VEC_LAST(held) != node->parent)
        held->count--;
    if (settings_drop_row(printer->settings, printer->view, &node->row)) {
        VEC_PUSH(held, index);
        return true;
    }
    for (size_t i = 0; i < held->count; i++)
        print_node(printer, tree_node(tree, held->items[i]));
    held->count = 0;
    return print_node(printer, node);
}

/* Forgets each branch once it is printed, so that the whole tree is never in memory. */
static bool print_all(struct printer *printer, struct tree *tree, index_vec *held)
{
    for (uint32_t node = tree_next_row(tree, TREE_ROOT); node != NO_INDEX;) {
        if (!offer_node(printer, tree, node, held))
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

static bool print_heaviest(struct printer *printer, struct tree *tree, index_vec *held)
{
    index_vec heaviest = {0};
    tree_heaviest(tree, TREE_ROOT, printer->settings->limit, &heaviest);
    bool *chosen = allocate(tree->nodes.count, sizeof *chosen);
    for (size_t i = 0; i < heaviest.count; i++) {
        chosen[heaviest.items[i]] = true;
        tree_open(tree, heaviest.items[i]);
    }
    bool going = true;
    for (uint32_t node = TREE_ROOT; going && (node = tree_next_row(tree, node)) != NO_INDEX;)
        going = !chosen[node] || offer_node(printer, tree, node, held);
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
    struct tree tree = {0};
    index_vec held = {0};
    bool is_whole = printer->settings->limit == SIZE_MAX;
    /* The whole tree reads every stack many times. */
    bool going =
        (!is_whole || view_keep_stacks(printer->view)) &&
        tree_build(&tree, printer->view, printer->settings->invert, printer->figures.sort) &&
        print_head(printer, &(struct headings){"depth", .fields_after = "function\tmodule"}) &&
        (is_whole ? print_all : print_heaviest)(printer, &tree, &held);
    VEC_FREE(&held);
    tree_free(&tree);
    return going;
}

const struct report tree_report = {"tree", print_tree, .needs_callers = true, .has_means = true,
                                   .drops_negative = true};
