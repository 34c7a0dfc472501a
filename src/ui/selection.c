#include "ncprof/ui/selection.h"

#include "ncprof/analysis/flat.h"
#include "ncprof/analysis/tree_edits.h"
#include "ncprof/analysis/tree_overview.h"
#include "ncprof/analysis/tree_search.h"

void selection_drop_tree(struct selection *selection)
{
    if (selection->former_tree.view)
        tree_free(&selection->tree);
    else
        selection->former_tree = selection->tree;
    selection->tree = (struct tree){0};
}

void selection_release_former(struct selection *selection)
{
    tree_free(&selection->former_tree);
}

static void translate(uint32_t *group, const uint32_t *counterparts)
{
    if (*group != NO_INDEX)
        *group = counterparts[*group];
}

bool selection_follow(struct selection *selection, const struct view *from, struct view *to)
{
    struct tree tree = {0};
    uint32_t places[] = {selection->node, selection->zoom};
    uint32_t *groups = groups_translate(&from->groups, &to->groups);
    if (selection->tree.view &&
        tree_build(&tree, to, selection->tree.inverted, selection->tree.sort))
        tree_carry_over(&selection->tree, &tree, groups, places, COUNT_OF(places));
    bool done = !progress_cancelled(to->progress);
    if (done) {
        translate(&selection->group, groups);
        for (size_t i = 0; i < selection->trail.count; i++)
            translate(&selection->trail.items[i].group, groups);
        selection_drop_tree(selection);
        selection->tree = tree;
        selection->node = places[0];
        selection->zoom = places[1];
        selection->generation++;
    } else {
        tree_free(&tree);
    }
    free(groups);
    return done;
}

static void find_group(struct selection *selection)
{
    uint32_t found = tree_heaviest_place(&selection->tree, selection->group);
    if (found != NO_INDEX)
        selection->node = found;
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
    if (place && selection->group != NO_INDEX &&
        selected_node(selection)->row.group != selection->group)
        find_group(selection);
    if (progress_cancelled(view->progress))
        return false;
    if (!place)
        return true;
    if (selection->node == TREE_ROOT)
        selection->node = tree_arrival(tree);
    if (selection->group == NO_INDEX)
        selection->group = selected_node(selection)->row.group;
    tree_open_ancestors(tree, selection->node);
    return true;
}

void selection_set_node(struct selection *selection, uint32_t node)
{
    selection->among_others = false;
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

void selection_forget_bookmarks(struct selection *selection, unsigned generation)
{
    while (selection->bookmarks.count && VEC_LAST(&selection->bookmarks).generation >= generation)
        tree_free(&selection->bookmarks.items[--selection->bookmarks.count].tree);
}

void selection_free(struct selection *selection)
{
    selection_forget_bookmarks(selection, 0);
    VEC_FREE(&selection->bookmarks);
    selection_release_former(selection);
    tree_free(&selection->tree);
    VEC_FREE(&selection->trail);
}
