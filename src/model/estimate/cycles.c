#include "ncprof/model/estimate/cycles.h"

struct lists list_by_key(const uint32_t *keys, size_t count, size_t key_count)
{
    struct lists lists = {allocate(key_count + 1, sizeof *lists.first),
                          allocate(count + 1, sizeof *lists.items)};
    for (size_t i = 0; i < count; i++)
        lists.first[keys[i]]++;
    for (size_t key = 0; key < key_count; key++)
        lists.first[key + 1] += lists.first[key];
    for (size_t i = count; i-- > 0;)
        lists.items[--lists.first[keys[i]]] = (uint32_t)i;
    return lists;
}

static struct lists list_arcs(const struct graph *graph, bool by_caller)
{
    uint32_t *keys = allocate(graph->arcs.count + 1, sizeof *keys);
    for (size_t i = 0; i < graph->arcs.count; i++)
        keys[i] = by_caller ? graph->arcs.items[i].caller : graph->arcs.items[i].callee;
    struct lists lists = list_by_key(keys, graph->arcs.count, graph->nodes.count);
    free(keys);
    return lists;
}

/* Tarjan's search for strongly connected components, with a stack of its own. */
struct visit {
    uint32_t number; /* from 1, in the order of discovery */
    uint32_t lowest;
    uint32_t next_arc;
};

struct search {
    const struct graph *graph;
    struct cycles *cycles;
    struct visit *visits;
    uint32_t visited;
    index_vec path;
    index_vec unassigned;
};

static void enter(struct search *search, uint32_t node)
{
    uint32_t number = ++search->visited;
    search->visits[node] = (struct visit){number, number, search->cycles->arcs_out.first[node]};
    search->cycles->cycle_of[node] = NO_INDEX;
    VEC_PUSH(&search->path, node);
    VEC_PUSH(&search->unassigned, node);
}

static void leave(struct search *search, uint32_t node)
{
    const struct visit *visit = &search->visits[node];
    search->path.count--;
    if (visit->lowest < visit->number) {
        struct visit *caller = &search->visits[VEC_LAST(&search->path)];
        caller->lowest = MIN(caller->lowest, visit->lowest);
        return;
    }
    uint32_t member;
    do {
        member = search->unassigned.items[--search->unassigned.count];
        search->cycles->cycle_of[member] = search->cycles->count;
    } while (member != node);
    search->cycles->count++;
}

static void search_from(struct search *search, uint32_t start)
{
    const struct lists *arcs = &search->cycles->arcs_out;
    enter(search, start);
    while (search->path.count) {
        uint32_t node = VEC_LAST(&search->path);
        struct visit *visit = &search->visits[node];
        if (visit->next_arc == arcs->first[node + 1]) {
            leave(search, node);
            continue;
        }
        uint32_t callee = search->graph->arcs.items[arcs->items[visit->next_arc++]].callee;
        if (!search->visits[callee].number)
            enter(search, callee);
        else if (search->cycles->cycle_of[callee] == NO_INDEX)
            visit->lowest = MIN(visit->lowest, search->visits[callee].number);
    }
}

void cycles_find(struct cycles *cycles, const struct graph *graph)
{
    size_t count = graph->nodes.count;
    *cycles = (struct cycles){.arcs_out = list_arcs(graph, true),
                              .arcs_in = list_arcs(graph, false),
                              .cycle_of = allocate(count + 1, sizeof *cycles->cycle_of)};
    struct search search = {
        .graph = graph, .cycles = cycles, .visits = allocate(count + 1, sizeof *search.visits)};
    for (uint32_t node = 0; node < count; node++)
        if (!search.visits[node].number)
            search_from(&search, node);
    cycles->members = list_by_key(cycles->cycle_of, count, cycles->count);
    free(search.visits);
    VEC_FREE(&search.path);
    VEC_FREE(&search.unassigned);
}

static void lists_free(struct lists *lists)
{
    free(lists->first);
    free(lists->items);
}

void cycles_free(struct cycles *cycles)
{
    lists_free(&cycles->arcs_out);
    lists_free(&cycles->arcs_in);
    lists_free(&cycles->members);
    free(cycles->cycle_of);
}
