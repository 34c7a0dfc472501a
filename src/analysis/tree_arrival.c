#include "ncprof/analysis/tree_overview.h"
#include "ncprof/analysis/tree_paths.h"
#include "ncprof/analysis/tree_search.h"
#include "overview.h"

const struct thread *tree_thread(const struct tree *tree, const struct thread_table *threads,
                                 uint32_t node)
{
    const struct node *own = tree_node(tree, node);
    if (!threads->rows.count || own->depth != 1 || !node_is_label(tree, node))
        return NULL;
    return thread_table_find(threads, tree->view, own->row.group);
}

static uint32_t deepest_own_up_to(const struct tree *tree, uint32_t end)
{
    for (uint32_t node = end; node != TREE_ROOT && !tree->inverted;
         node = tree_node(tree, node)->parent) {
        /* In a comparison, a caller may have shrunk while what it calls grew. */
        if (tree_heat(tree, node, HEAT_GROWTH) * tree_heat(tree, end, HEAT_GROWTH) < 0)
            break;
        if (tree_is_own(tree, node))
            return node;
    }
    return end;
}

uint32_t tree_arrival(struct tree *tree)
{
    return deepest_own_up_to(tree, tree_hot_path(tree, TREE_ROOT));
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

/* The busiest of the like threads that are busiest together; NO_INDEX if that is one alone. */
static uint32_t busiest_of_like_threads(struct tree *tree, const struct thread_table *threads)
{
    struct {
        double busy;
        uint32_t node;
    } *rows = allocate(threads->rows.count, sizeof *rows);
    size_t best = 0;
    for (size_t rank = 0; rank < tree_node(tree, TREE_ROOT)->child_count; rank++) {
        uint32_t node = tree_child(tree, TREE_ROOT, rank);
        const struct thread *thread = tree_thread(tree, threads, node);
        double busy = tree_heat(tree, node, HEAT_BUSY);
        if (!thread || busy <= 0)
            continue;
        uint32_t *busiest = &rows[thread->row].node;
        if (*busiest == TREE_ROOT || busy > tree_heat(tree, *busiest, HEAT_BUSY))
            *busiest = node;
        rows[thread->row].busy += busy;
        best = rows[thread->row].busy > rows[best].busy ? thread->row : best;
    }
    bool several = rows[best].node != TREE_ROOT && threads->rows.items[best].members > 1;
    uint32_t node = several ? rows[best].node : NO_INDEX;
    free(rows);
    return node;
}

uint32_t tree_arrival_among_threads(struct tree *tree, const struct thread_table *threads)
{
    const struct thread *hung = hung_thread(threads);
    if (hung)
        return tree_place_in_sample(tree, hung->sample, hung->usual.function);
    uint32_t busiest =
        tree_leading_heat(tree) == HEAT_BUSY ? busiest_of_like_threads(tree, threads) : NO_INDEX;
    return busiest == NO_INDEX ? NO_INDEX
                               : deepest_own_up_to(tree, tree_hot_path_in_thread(tree, busiest));
}
