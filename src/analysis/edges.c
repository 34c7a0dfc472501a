#include "ncprof/analysis/edges.h"

#include <wchar.h>

#include "ncprof/analysis/flat.h"
#include "ncprof/base/parallel.h"

struct edge_tally {
    struct row row;
    uint32_t chosen;
    enum relation relation;
    uint32_t last_sample; /* plus one */
};

struct own_tally {
    struct weight self, total, recurring;
    uint32_t last_sample;
    uint32_t last_recurring;
};

struct edge_part {
    /* The first chosen group is usually the only one, and its edges have a plain table. */
    uint32_t *of_first; /* by the other group and the relation, plus one */
    size_t groups;
    struct id_map index;
    VEC(struct edge_tally) edges;
    struct own_tally *own;
    char apart[64]; /* keeps workers off each other's cache lines */
};

struct edge_counter {
    struct edges *edges;
    const bool *marks;
    uint32_t *chosen_of; /* by group */
    struct edge_part parts[MAX_WORKERS];
};

static struct edge_tally *find_any_edge(struct edge_part *part, uint32_t chosen,
                                        enum relation relation, uint32_t other)
{
    uint32_t fresh = (uint32_t)part->edges.count;
    if (!part->of_first)
        part->of_first = allocate(part->groups * RELATION_COUNT, sizeof *part->of_first);
    uint32_t *known = &part->of_first[(size_t)other * RELATION_COUNT + relation];
    if (!chosen && !*known)
        *known = fresh + 1;
    uint32_t index =
        chosen ? id_map_add(&part->index, id_pair(chosen * RELATION_COUNT + relation, other), fresh)
               : *known - 1;
    if (index == fresh)
        VEC_PUSH(&part->edges, (struct edge_tally){
                                   {.group = other, .calls = CALLS_UNKNOWN}, chosen, relation, 0});
    return &part->edges.items[index];
}

static inline struct edge_tally *find_edge(struct edge_part *part, uint32_t chosen,
                                           enum relation relation, uint32_t other)
{
    uint32_t known =
        !chosen && part->of_first ? part->of_first[(size_t)other * RELATION_COUNT + relation] : 0;
    return known ? &part->edges.items[known - 1] : find_any_edge(part, chosen, relation, other);
}

static inline void add_edge(struct edge_tally *edge, const struct view *view, size_t sample,
                            bool ends_in_callee)
{
    weight_add_once(&edge->row.total, &edge->last_sample, view, sample);
    if (ends_in_callee)
        weight_add_sample(&edge->row.self, view, sample);
}

static bool is_all_one(const uint32_t *groups, size_t count)
{
    while (count > 1 && groups[count - 1] == groups[0])
        count--;
    return count == 1;
}

/* Counts the run of one chosen group that starts at `at`, and returns where it ends. */
static size_t tally_run(struct edge_counter *counter, const struct batch *batch, size_t sample,
                        struct stack stack, size_t at)
{
    const struct view *view = batch->view;
    struct edge_part *part = &counter->parts[batch->worker];
    uint32_t chosen = counter->chosen_of[stack.items[at]];
    size_t end = at + 1;
    while (end < stack.depth && stack.items[end] == stack.items[at])
        end++;
    struct own_tally *own = &part->own[chosen];
    if (own->last_sample == sample + 1 || end > at + 1)
        weight_add_once(&own->recurring, &own->last_recurring, view, sample);
    weight_add_once(&own->total, &own->last_sample, view, sample);
    if (at == 0)
        weight_add_sample(&own->self, view, sample);
    else
        add_edge(find_edge(part, chosen, RELATION_CALLEE, stack.items[at - 1]), view, sample,
                 is_all_one(stack.items, at));
    if (end < stack.depth)
        add_edge(find_edge(part, chosen, RELATION_CALLER, stack.items[end]), view, sample, at == 0);
    return end;
}

/* The C library finds one 32-bit value faster than any loop here. */
static size_t find_chosen(const struct edge_counter *counter, struct stack stack, size_t at)
{
    _Static_assert(sizeof(wchar_t) == sizeof *stack.items,
                   "a group is searched for as a wide character");
    if (counter->edges->chosen.count > 1 || at == stack.depth)
        return stack_find_marked(stack, at, counter->marks);
    const wchar_t *items = (const wchar_t *)stack.items;
    const wchar_t *found =
        wmemchr(items + at, (wchar_t)counter->edges->chosen.items->own.group, stack.depth - at);
    return found ? (size_t)(found - items) : stack.depth;
}

static void tally_batch(void *context, const struct batch *batch)
{
    struct edge_counter *counter = context;
    struct edge_part *part = &counter->parts[batch->worker];
    if (!part->own)
        part->own = allocate(counter->edges->chosen.count, sizeof *part->own);
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_stack(batch->view, sample, batch->buffer);
        for (size_t at = 0; (at = find_chosen(counter, stack, at)) < stack.depth;)
            at = tally_run(counter, batch, sample, stack, at);
    }
}

static void fold_in(struct edge_counter *counter, struct edge_part *part)
{
    for (size_t i = 0; part->own && i < counter->edges->chosen.count; i++) {
        struct neighbours *neighbours = &counter->edges->chosen.items[i];
        weight_add(&neighbours->own.self, part->own[i].self);
        weight_add(&neighbours->own.total, part->own[i].total);
        weight_add(&neighbours->recurring, part->own[i].recurring);
    }
    for (size_t i = 0; part != counter->parts && i < part->edges.count; i++) {
        const struct edge_tally *edge = &part->edges.items[i];
        struct row *sum =
            &find_edge(counter->parts, edge->chosen, edge->relation, edge->row.group)->row;
        weight_add(&sum->self, edge->row.self);
        weight_add(&sum->total, edge->row.total);
    }
}

static bool count_graph(struct edge_counter *counter, const struct view *view)
{
    const struct graph *graph = &view->profile->graph;
    struct flat flat;
    bool done = flat_build(&flat, view);
    int64_t *recursive_calls = graph_recursive_calls(view);
    for (const struct row *row = flat.rows.items; row < flat.rows.items + flat.rows.count; row++)
        if (counter->marks[row->group])
            counter->edges->chosen.items[counter->chosen_of[row->group]] =
                (struct neighbours){*row, .recursive_calls = recursive_calls[row->group]};
    for (size_t i = 0; i < graph->arcs.count; i++) {
        uint32_t caller = graph_node_group(view, graph->arcs.items[i].caller);
        uint32_t callee = graph_node_group(view, graph->arcs.items[i].callee);
        if (caller != callee && counter->marks[caller])
            graph_count_arc(
                view, i,
                &find_edge(counter->parts, counter->chosen_of[caller], RELATION_CALLEE, callee)
                     ->row);
        if (caller != callee && counter->marks[callee])
            graph_count_arc(
                view, i,
                &find_edge(counter->parts, counter->chosen_of[callee], RELATION_CALLER, caller)
                     ->row);
    }
    free(recursive_calls);
    flat_free(&flat);
    return done;
}

bool edges_build(struct edges *edges, const struct view *view, const bool *marks)
{
    *edges = (struct edges){0};
    struct edge_counter counter = {.edges = edges, .marks = marks};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        counter.parts[i].groups = view->groups.list.count;
    counter.chosen_of = reallocate(NULL, view->groups.list.count, sizeof *counter.chosen_of);
    for (uint32_t group = 0; group < view->groups.list.count; group++) {
        if (marks[group]) {
            counter.chosen_of[group] = (uint32_t)edges->chosen.count;
            VEC_PUSH(&edges->chosen,
                     (struct neighbours){.own = {.group = group, .calls = CALLS_UNKNOWN}});
        }
    }
    bool done = true;
    if (view_shows_graph(view))
        done = count_graph(&counter, view);
    else if (edges->chosen.count)
        done = view_pass(view, tally_batch, &counter);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        fold_in(&counter, &counter.parts[worker]);
    for (size_t i = 0; i < counter.parts[0].edges.count; i++) {
        const struct edge_tally *edge = &counter.parts[0].edges.items[i];
        if (!weight_is_zero(edge->row.total) || edge->row.calls != CALLS_UNKNOWN)
            VEC_PUSH(&edges->chosen.items[edge->chosen].edges[edge->relation], edge->row);
    }
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        id_map_free(&counter.parts[worker].index);
        free(counter.parts[worker].of_first);
        VEC_FREE(&counter.parts[worker].edges);
        free(counter.parts[worker].own);
    }
    free(counter.chosen_of);
    return done;
}

bool edges_build_one(struct edges *edges, const struct view *view, uint32_t group)
{
    bool *marks = groups_mark_one(&view->groups, group);
    bool done = edges_build(edges, view, marks);
    free(marks);
    return done;
}

void neighbours_sort(struct neighbours *neighbours, const struct view *view, enum sort_key key)
{
    for (size_t relation = 0; relation < RELATION_COUNT; relation++)
        rows_sort(view, neighbours->edges[relation].items, neighbours->edges[relation].count, key);
}

bool neighbours_recur(const struct neighbours *neighbours)
{
    return !weight_is_zero(neighbours->recurring) || neighbours->recursive_calls > 0;
}

static bool lists(const row_list *rows, uint32_t group)
{
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].group == group)
            return true;
    return false;
}

bool neighbours_mutual(const struct neighbours *neighbours, uint32_t other)
{
    return lists(&neighbours->edges[RELATION_CALLER], other) &&
           lists(&neighbours->edges[RELATION_CALLEE], other);
}

void edges_free(struct edges *edges)
{
    for (size_t i = 0; i < edges->chosen.count; i++)
        for (size_t relation = 0; relation < RELATION_COUNT; relation++)
            VEC_FREE(&edges->chosen.items[i].edges[relation]);
    VEC_FREE(&edges->chosen);
}
