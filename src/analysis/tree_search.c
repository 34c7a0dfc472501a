#include "ncprof/analysis/tree_search.h"

#include "ncprof/base/number.h"
#include "tree_members.h"

struct reach_pass {
    const struct tree *tree;
    struct tree_search *search;
};

static void reach_batch(void *context, const struct batch *batch)
{
    const struct reach_pass *reacher = context;
    const struct tree *tree = reacher->tree;
    const bool *marks = reacher->search->marks;
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = tree_stack(tree, sample, batch->buffer);
        size_t reach = tree->inverted ? stack_up_to_last_marked(stack, marks)
                                      : stack.depth - stack_find_marked(stack, 0, marks);
        reacher->search->reach[sample] = (uint32_t)reach;
    }
}

bool tree_search_start(struct tree_search *search, const struct tree *tree, const bool *marks)
{
    *search = (struct tree_search){
        marks, allocate(tree->view->samples->list.count, sizeof *search->reach)};
    return view_pass(tree->view, reach_batch, &(struct reach_pass){tree, search});
}

void tree_search_free(struct tree_search *search)
{
    free(search->reach);
    *search = (struct tree_search){0};
}

bool tree_search_hides(const struct tree *tree, const struct tree_search *search, uint32_t node)
{
    const struct node *own = tree_node(tree, node);
    for (size_t i = own->first_member; i < own->first_member + own->member_count; i++)
        if (search->reach[tree->members.items[i].sample] > own->depth)
            return true;
    return false;
}

static bool is_match(const struct tree *tree, const struct tree_search *search, uint32_t node)
{
    return node != TREE_ROOT && search->marks[tree_node(tree, node)->row.group];
}

/* The walks go through the rows as if just the nodes that hide a match were open. */
static uint32_t walk_forward(struct tree *tree, const struct tree_search *search, uint32_t node)
{
    if (tree_search_hides(tree, search, node)) {
        tree_expand(tree, node);
        return tree_child(tree, node, 0);
    }
    while (node != TREE_ROOT && tree_sibling(tree, node, 1) == NO_INDEX)
        node = tree_node(tree, node)->parent;
    return node == TREE_ROOT ? TREE_ROOT : tree_sibling(tree, node, 1);
}

static uint32_t walk_backward(struct tree *tree, const struct tree_search *search, uint32_t node)
{
    if (node != TREE_ROOT && tree_node(tree, node)->rank == 0)
        return tree_node(tree, node)->parent;
    node = node == TREE_ROOT ? TREE_ROOT : tree_sibling(tree, node, -1);
    while (tree_search_hides(tree, search, node)) {
        tree_expand(tree, node);
        node = tree_child(tree, node, tree_node(tree, node)->child_count - 1);
    }
    return node;
}

uint32_t tree_search_next(struct tree *tree, const struct tree_search *search, uint32_t from,
                          int direction)
{
    if (!tree_search_hides(tree, search, TREE_ROOT))
        return NO_INDEX;
    do
        from = direction > 0 ? walk_forward(tree, search, from) : walk_backward(tree, search, from);
    while (!is_match(tree, search, from));
    return from;
}

static uint64_t matching_weight(const struct tree *tree, const struct tree_search *search,
                                const struct node *node)
{
    uint64_t weight = 0;
    for (size_t i = node->first_member; i < node->first_member + node->member_count; i++) {
        const struct member *member = &tree->members.items[i];
        if (search->reach[member->sample] >= node->depth)
            weight += magnitude(member->value);
    }
    return weight;
}

uint32_t tree_search_heaviest(struct tree *tree, const struct tree_search *search)
{
    uint32_t node = TREE_ROOT;
    while (node != NO_INDEX && !is_match(tree, search, node)) {
        tree_expand(tree, node);
        uint32_t best = NO_INDEX;
        uint64_t most = 0;
        for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
            uint32_t child = tree_child(tree, node, rank);
            uint64_t weight = matching_weight(tree, search, tree_node(tree, child));
            best = weight > most ? child : best;
            most = MAX(most, weight);
        }
        node = best;
    }
    return node;
}

uint32_t tree_heaviest_place(struct tree *tree, uint32_t group)
{
    bool *marks = groups_mark_one(&tree->view->groups, group);
    struct tree_search search;
    uint32_t found =
        tree_search_start(&search, tree, marks) ? tree_search_heaviest(tree, &search) : NO_INDEX;
    tree_search_free(&search);
    free(marks);
    return found;
}

static uint32_t child_of(struct tree *tree, uint32_t node, uint32_t group)
{
    tree_expand(tree, node);
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++)
        if (tree_node(tree, tree_child(tree, node, rank))->row.group == group)
            return tree_child(tree, node, rank);
    return NO_INDEX;
}

uint32_t tree_place_in_sample(struct tree *tree, uint32_t sample, uint32_t group)
{
    uint32_t *buffer = view_buffer(tree->view);
    struct stack stack = tree_stack(tree, sample, buffer);
    size_t deepest = stack.depth;
    while (deepest && *tree_level(tree, stack, deepest) != group)
        deepest--;
    uint32_t node = deepest ? TREE_ROOT : NO_INDEX;
    for (size_t depth = 1; depth <= deepest && node != NO_INDEX; depth++)
        node = child_of(tree, node, *tree_level(tree, stack, depth));
    free(buffer);
    return node;
}
