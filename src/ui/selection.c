#include "ncprof/ui/selection.h"

#include "ncprof/analysis/flat.h"
#include "ncprof/analysis/tree_edits.h"
#include "ncprof/analysis/tree_overview.h"
#include "ncprof/analysis/tree_paths.h"

bool selection_follow(struct selection *selection, const struct view *from, struct view *to)
{
    struct tree tree = {0};
    if (selection->tree.view &&
        !tree_build(&tree, to, selection->tree.inverted, selection->tree.sort)) {
        tree_free(&tree);
        return false;
    }
    uint32_t *groups = groups_translate(&from->groups, &to->groups);
    selection->group = selection->group == NO_INDEX ? NO_INDEX : groups[selection->group];
    for (size_t i = 0; i < selection->trail.count; i++)
        if (selection->trail.items[i].group != NO_INDEX)
            selection->trail.items[i].group = groups[selection->trail.items[i].group];
    if (tree.view) {
        uint32_t places[] = {selection->node, selection->zoom};
        tree_carry_over(&selection->tree, &tree, groups, places, COUNT_OF(places));
        selection->node = places[0];
        selection->zoom = places[1];
    }
    free(groups);
    tree_free(&selection->tree);
    selection->tree = tree;
    selection->generation++;
    return true;
}

static bool find_group(struct selection *selection)
{
    uint32_t found = tree_heaviest_place(&selection->tree, selection->group);
    if (found != NO_INDEX)
        selection->node = found;
    return found != NO_INDEX || !progress_cancelled(selection->tree.view->progress);
}

bool selection_need_tree(struct selection *selection, struct view *view, bool inverted,
                         enum sort_key sort, bool place)
{
    struct tree *tree = &selection->tree;
    if (!tree->view) {
        selection->node = selection->zoom = TREE_ROOT;
        if (!tree_build(tree, view, inverted, sort)) {
            tree_free(tree);
            return false;
        }
    }
    if (tree->sort != sort)
        tree_sort(tree, sort);
    if (!place)
        return true;
    if (selection->group != NO_INDEX && selected_node(selection)->row.group != selection->group &&
        !find_group(selection))
        return false;
    if (selection->node == TREE_ROOT)
        selection->node = tree_arrival(tree);
    if (selection->group == NO_INDEX)
        selection->group = selected_node(selection)->row.group;
    tree_open_ancestors(tree, selection->node);
    return true;
}

void selection_set_node(struct selection *selection, uint32_t node)
{
    selection->node = node;
    selection->chosen = true;
    selection->group = selected_node(selection)->row.group;
    tree_open_ancestors(&selection->tree, node);
}

uint32_t selection_need_function(struct selection *selection, const struct view *view)
{
    if (selection->group != NO_INDEX && !view_is_thread(view, selection->group))
        return selection->group;
    struct flat flat;
    if (flat_build(&flat, view))
        flat_sort(&flat, view, SORT_SELF);
    selection->group = flat.rows.count ? flat.rows.items[0].group : NO_INDEX;
    flat_free(&flat);
    return selection->group;
}

void selection_forget_bookmarks(struct selection *selection)
{
    for (size_t i = 0; i < selection->bookmarks.count; i++)
        tree_free(&selection->bookmarks.items[i].tree);
    VEC_FREE(&selection->bookmarks);
}

void selection_free(struct selection *selection)
{
    selection_forget_bookmarks(selection);
    tree_free(&selection->tree);
    VEC_FREE(&selection->trail);
}
