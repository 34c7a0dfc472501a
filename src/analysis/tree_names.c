#include "ncprof/analysis/tree_names.h"

#include "ncprof/analysis/tree_search.h"

struct named_path {
    index_vec names;    /* their numbers, in order */
    uint32_t *of_group; /* the number of each group's name, or NO_INDEX */
};

static struct named_path read_path(const struct groups *groups, struct slice list)
{
    struct named_path path = {0};
    struct interner names = {0};
    exact_names(list, &names, &path.names);
    path.of_group = groups_look_up(groups, &names);
    interner_free(&names);
    return path;
}

static void named_path_free(struct named_path *path)
{
    VEC_FREE(&path->names);
    free(path->of_group);
}

static uint32_t last_group(const struct groups *groups, const struct named_path *path)
{
    for (uint32_t group = 0; path->names.count && group < groups->list.count; group++)
        if (path->of_group[group] == VEC_LAST(&path->names))
            return group;
    return NO_INDEX;
}

uint32_t group_named(const struct groups *groups, struct slice list)
{
    struct named_path path = read_path(groups, list);
    uint32_t group = last_group(groups, &path);
    named_path_free(&path);
    return group;
}

static uint32_t child_named(struct tree *tree, uint32_t node, const struct named_path *path,
                            size_t level)
{
    tree_expand(tree, node);
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        if (path->of_group[tree_node(tree, child)->row.group] == path->names.items[level])
            return child;
    }
    return NO_INDEX;
}

uint32_t tree_node_named(struct tree *tree, struct slice list)
{
    struct named_path path = read_path(&tree->view->groups, list);
    uint32_t group = last_group(&tree->view->groups, &path);
    uint32_t node = group == NO_INDEX ? NO_INDEX : TREE_ROOT;
    for (size_t level = 0; level < path.names.count && node != NO_INDEX; level++)
        node = child_named(tree, node, &path, level);
    if (node == NO_INDEX && group != NO_INDEX && path.names.count == 1)
        node = tree_heaviest_place(tree, group);
    named_path_free(&path);
    return node;
}

void group_add_name(const struct groups *groups, uint32_t group, struct text *out)
{
    struct text key = {0};
    group_key(groups, group, &key);
    exact_add_name(out, text_slice(&key));
    text_free(&key);
}

void tree_add_name(struct tree *tree, uint32_t node, struct text *out)
{
    const struct groups *groups = &tree->view->groups;
    struct text name = {0};
    group_add_name(groups, tree_node(tree, node)->row.group, &name);
    index_vec callers = {0};
    if (tree_node_named(tree, text_slice(&name)) != node)
        while ((node = tree_node(tree, node)->parent) != TREE_ROOT)
            VEC_PUSH(&callers, tree_node(tree, node)->row.group);
    while (callers.count) {
        group_add_name(groups, callers.items[--callers.count], out);
        text_add_char(out, ';');
    }
    text_add(out, text_slice(&name));
    text_free(&name);
    VEC_FREE(&callers);
}
