#include "ncprof/analysis/tree_overview.h"
#include "ncprof/analysis/tree_paths.h"

enum grouping usual_grouping(const struct profile *profile)
{
    if (profile->recording.modules_split_functions)
        return BY_FUNCTIONS;
    for (size_t i = 0; i < profile->frames.count; i++)
        if (profile->frames.items[i].line)
            return BY_FUNCTIONS;
    struct id_map files = {0};
    bool differ = false;
    for (size_t i = 0; i < profile->functions.count && !differ; i++) {
        const struct function *function = &profile->functions.items[i];
        differ =
            function->file && id_map_add(&files, function->name, function->file) != function->file;
    }
    id_map_free(&files);
    return differ ? BY_LINES : BY_FUNCTIONS;
}

uint32_t tree_arrival(struct tree *tree)
{
    uint32_t end = tree_hot_path(tree, TREE_ROOT);
    bool by_code = !tree->inverted && !profile_compares(tree->view->profile);
    for (uint32_t node = end; node != TREE_ROOT && by_code; node = tree_node(tree, node)->parent)
        if (tree_is_own(tree, node))
            return node;
    return end;
}

static const struct thread *hung_thread(const struct thread_table *threads)
{
    const struct thread_row *most = NULL;
    for (size_t i = 0; i < threads->rows.count; i++) {
        const struct thread_row *row = &threads->rows.items[i];
        const struct thread *leader = thread_row_leader(threads, row);
        if (leader->usual.state == STATE_BLOCKED &&
            (leader->is_main || leader->entry != NO_INDEX) && (!most || row->count > most->count))
            most = row;
    }
    const struct thread *thread = most ? thread_row_leader(threads, most) : NULL;
    if (threads->suspects.count && !(thread && thread->is_main))
        return thread_row_leader(threads, &threads->rows.items[threads->suspects.items[0]]);
    return thread;
}

uint32_t tree_hang(struct tree *tree, const struct thread_table *threads)
{
    const struct thread *thread = hung_thread(threads);
    return thread ? tree_place_in_sample(tree, thread->sample, thread->usual.function) : NO_INDEX;
}
