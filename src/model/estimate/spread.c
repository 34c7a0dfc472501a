/* Each function's self starts as one piece, and climbs from callee to caller until it reaches a
 * root, where the way it took is a stack. A piece is only ever cut, so self is conserved.
 *
 * Cutting every piece at every caller would take exponential time. So only large pieces are divided
 * in proportion; small ones are distributed, in turn, over the room that each caller has left. */
#include "ncprof/model/estimate/spread.h"

#include "ncprof/base/number.h"
#include "ncprof/model/call_tree.h"
#include "ncprof/model/estimate/routes.h"

/* The frames in all stacks: so many for all metrics together, and for each, so many a node. */
#define SHARED_FRAMES 4000000
#define FRAMES_PER_NODE 32

/* The smallest parts that dividing and distributing make, as shares of the metric's total. Each row
 * is tried when the one before makes too many frames. The last cuts nothing, and limits the depth.
 */
static const struct min_share {
    double divided;
    double distributed;
} min_shares[] = {
    {1.0 / 4096, 1.0 / 262144}, {1.0 / 1024, 1.0 / 16384}, {1.0 / 64, 1.0 / 256}, {1, 1}};

struct piece {
    uint64_t size;
    uint32_t depth;
    uint32_t next; /* at the same node */
    uint32_t leaf; /* the node whose self it is part of */
    uint32_t call; /* how far it has come, in the inverted tree */
    bool negative;
};

struct spreading {
    struct routes routes;
    struct progress *progress;
    uint64_t smallest_divided;
    uint64_t smallest_distributed;
    size_t max_frames;
    size_t max_depth;
    size_t frames;
    bool truncated;
    struct call_tree inverted;
    VEC(struct piece) pieces;
    uint32_t *first_piece; /* by node */

    /* Of the node at hand. */
    route_vec ways;
    VEC(double) room; /* by way */
    index_vec small;  /* pieces */
};

static void place_piece(struct spreading *spreading, uint32_t index, struct route route)
{
    uint32_t node = route.caller;
    struct piece *piece = &spreading->pieces.items[index];
    bool too_deep = node != NO_INDEX && piece->depth == spreading->max_depth;
    spreading->truncated |= too_deep;
    if (node == NO_INDEX || too_deep)
        return;
    piece->call = call_tree_add(&spreading->inverted, piece->call, route.location);
    piece->depth++;
    piece->next = spreading->first_piece[node];
    spreading->first_piece[node] = index;
    spreading->frames++;
}

static bool is_too_large(const struct spreading *spreading)
{
    return spreading->frames > spreading->max_frames;
}

static void send_whole(struct spreading *spreading, uint32_t piece, size_t way)
{
    spreading->room.items[way] -= (double)spreading->pieces.items[piece].size;
    place_piece(spreading, piece, spreading->ways.items[way]);
}

/* Sends `size` on its way, if that and what remains are both at least `smallest`. */
static bool send_part(struct spreading *spreading, uint32_t piece, size_t way, double size,
                      uint64_t smallest)
{
    struct piece part = spreading->pieces.items[piece];
    uint64_t whole = part.size;
    if (size < 0 || size >= (double)whole || is_too_large(spreading))
        return false;
    part.size = (uint64_t)(size + 0.5);
    if (part.size < smallest || part.size > whole || whole - part.size < smallest)
        return false;
    spreading->pieces.items[piece].size -= part.size;
    spreading->frames += part.depth;
    VEC_PUSH(&spreading->pieces, part);
    send_whole(spreading, (uint32_t)spreading->pieces.count - 1, way);
    return true;
}

/* Gives each caller its share, until the shares grow small. The rest is to be distributed. */
static void divide(struct spreading *spreading, uint32_t piece)
{
    double size = (double)spreading->pieces.items[piece].size;
    size_t last = spreading->ways.count - 1;
    size_t way = 0;
    while (way < last &&
           size * spreading->ways.items[way].share >= (double)spreading->smallest_divided &&
           send_part(spreading, piece, way, size * spreading->ways.items[way].share, 1))
        way++;
    if (way == last)
        send_whole(spreading, piece, last);
    else
        VEC_PUSH(&spreading->small, piece);
}

static void distribute(struct spreading *spreading)
{
    size_t last = spreading->ways.count - 1;
    double *room = spreading->room.items;
    size_t way = 0;
    for (size_t i = 0; i < spreading->small.count; i++) {
        uint32_t piece = spreading->small.items[i];
        /* A piece that cannot be cut goes where most of it fits; the next way makes up for it. */
        for (; way < last; way++) {
            if (!send_part(spreading, piece, way, room[way], spreading->smallest_distributed) &&
                room[way] >= (double)spreading->pieces.items[piece].size / 2)
                break;
            room[way + 1] += room[way];
        }
        send_whole(spreading, piece, way);
    }
}

static void climb_from(struct spreading *spreading, uint32_t node)
{
    uint32_t first = spreading->first_piece[node];
    if (first == NO_INDEX)
        return;
    double flow = 0;
    for (uint32_t piece = first; piece != NO_INDEX; piece = spreading->pieces.items[piece].next)
        flow += (double)spreading->pieces.items[piece].size;
    routes_of_node(&spreading->routes, node, flow, &spreading->ways);
    spreading->room.count = spreading->small.count = 0;
    for (size_t way = 0; way < spreading->ways.count; way++)
        VEC_PUSH(&spreading->room, flow * spreading->ways.items[way].share);
    for (uint32_t piece = first, next; piece != NO_INDEX; piece = next) {
        next = spreading->pieces.items[piece].next;
        divide(spreading, piece);
    }
    distribute(spreading);
}

/* Returns its size. */
static double start_piece(struct spreading *spreading, uint32_t node, uint32_t location,
                          int64_t self)
{
    if (!self)
        return 0;
    VEC_PUSH(&spreading->pieces,
             (struct piece){
                 .size = magnitude(self), .leaf = node, .call = NO_INDEX, .negative = self < 0});
    place_piece(spreading, (uint32_t)spreading->pieces.count - 1,
                (struct route){node, location, 1});
    return (double)magnitude(self);
}

/* False if the stacks grow too large. */
static bool climb(struct spreading *spreading, struct min_share min_share)
{
    const struct graph *graph = spreading->routes.graph;
    const struct graph_values *values = spreading->routes.values;
    const index_vec *order = &spreading->routes.order;
    spreading->inverted.calls.count = spreading->pieces.count = 0;
    spreading->frames = 0;
    spreading->max_depth = SIZE_MAX;
    double total = 0;
    for (uint32_t node = 0; node < order->count; node++) {
        spreading->first_piece[node] = NO_INDEX;
        if (!graph->lines.count)
            total += start_piece(spreading, node, graph->nodes.items[node].location,
                                 values->self.items[node]);
    }
    for (EACH_IN_LIST(line, spreading->routes.lines, graph->arcs.count))
        total += start_piece(spreading, graph->lines.items[*line].node,
                             graph->lines.items[*line].location, values->lines.items[*line]);
    spreading->smallest_divided = (uint64_t)MIN(total * min_share.divided, 0x1p63) + 1;
    spreading->smallest_distributed = (uint64_t)MIN(total * min_share.distributed, 0x1p63) + 1;
    if (min_share.distributed == 1)
        spreading->max_depth = spreading->max_frames / MAX(spreading->pieces.count, 1);
    for (size_t i = order->count;
         i-- > 0 && !is_too_large(spreading) && progress_repeat(spreading->progress);)
        climb_from(spreading, order->items[i]);
    return !is_too_large(spreading);
}

static void add_samples(struct sample_table *table, struct spreading *spreading, uint32_t metric)
{
    index_vec stack = {0};
    for (size_t i = 0; i < spreading->pieces.count && progress_repeat(spreading->progress); i++) {
        const struct piece *piece = &spreading->pieces.items[i];
        struct stack root_first = call_tree_path(&spreading->inverted, piece->call);
        for (stack.count = 0; root_first.depth;)
            VEC_PUSH(&stack, root_first.items[--root_first.depth]);
        struct sample sample = {
            stacks_intern(table->stacks, (struct stack){stack.items, stack.count}),
            .side = spreading->routes.graph->nodes.items[piece->leaf].side, .state = STATE_RUNNING};
        uint32_t index = samples_find(table, sample);
        table->values.items[metric].items[index] +=
            (int64_t)(piece->negative ? -piece->size : piece->size);
    }
    VEC_FREE(&stack);
}

static void spread_metric(struct sample_table *table, const struct graph *graph,
                          const struct cycles *cycles, uint32_t metric, struct progress *progress)
{
    struct spreading spreading = {
        .progress = progress,
        .max_frames = SHARED_FRAMES / graph->values.count +
                      FRAMES_PER_NODE * MAX(graph->nodes.count, graph->lines.count),
        .first_piece = allocate(graph->nodes.count + 1, sizeof *spreading.first_piece),
    };
    routes_start(&spreading.routes, graph, cycles, &graph->values.items[metric]);
    for (size_t i = 0; i < COUNT_OF(min_shares); i++)
        if (climb(&spreading, min_shares[i]))
            break;
    table->lacks_roots |= spreading.truncated;
    add_samples(table, &spreading, metric);
    routes_free(&spreading.routes);
    free(spreading.first_piece);
    call_tree_free(&spreading.inverted);
    VEC_FREE(&spreading.pieces);
    VEC_FREE(&spreading.ways);
    VEC_FREE(&spreading.room);
    VEC_FREE(&spreading.small);
}

const struct sample_table *profile_with_stacks(const struct profile *profile,
                                               struct progress *progress)
{
    struct sample_table *table = profile->estimate;
    if (!table || table->stacks)
        return table ? table : &profile->samples;
    struct cycles cycles;
    cycles_find(&cycles, &profile->graph);
    samples_start(table, profile->metrics.count);
    for (uint32_t metric = 0;
         metric < profile->metrics.count &&
         progress_tick(progress, "estimating stacks", metric, profile->metrics.count);
         metric++)
        spread_metric(table, &profile->graph, &cycles, metric, progress);
    /* The profile's own samples are one location each, so their bound is that of a location. */
    table->depth_bound = stacks_deepest(table->stacks) * profile->samples.depth_bound;
    table->locations = stacks_stored(table->stacks);
    samples_drop_index(table);
    cycles_free(&cycles);
    if (!progress_cancelled(progress))
        return table;
    samples_free(table);
    *table = (struct sample_table){0};
    return &profile->samples;
}
