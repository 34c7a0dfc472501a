/* V8's .cpuprofile and .heapprofile. Either is a call tree: a list of `nodes` that refer to each
 * other by id, or nested under `head`. */
#include "ncprof/formats/json/v8.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/formats/json/document.h"

static uint32_t add_node(struct v8 *v8, uint32_t parent)
{
    VEC_PUSH(&v8->nodes, (struct v8_node){0});
    builder_within(v8->builder, v8->nodes.count, LIMIT_SAMPLES, "nodes in a call tree");
    return call_tree_add(&v8->tree, parent, NO_INDEX);
}

/* In a callFrame, lines count from 0. The oldest files have these members in the node itself, and
 * count from 1. */
static void read_frame_member(struct v8 *v8, struct v8_node *node, struct slice key, int origin)
{
    struct json *json = v8->json;
    if (slice_is(key, "functionName")) {
        node->frame.name = builder_string(v8->builder, json_string(json));
    } else if (slice_is(key, "url")) {
        node->frame.file = script_file(v8->builder, json_string(json));
    } else if (slice_is(key, "lineNumber")) {
        node->frame.line = line_number((int64_t)(int32_t)json_integer(json) + 1 - origin);
    } else if (slice_is(key, "columnNumber")) {
        node->frame.column = line_number((int64_t)(int32_t)json_integer(json) + 1 - origin);
    } else {
        json_skip(json);
    }
}

static void read_ticks(struct v8 *v8, struct v8_node *node)
{
    struct json *json = v8->json;
    node->first_tick = (uint32_t)v8->ticks.count;
    for (json_open(json, '['); json_item(json);) {
        struct tick tick = {0};
        struct slice key;
        for (json_open(json, '{'); json_member(json, &key);) {
            if (slice_is(key, "line"))
                tick.line = json_integer(json);
            else if (slice_is(key, "ticks"))
                tick.count = json_integer(json);
            else
                json_skip(json);
        }
        if (tick.count > 0)
            VEC_PUSH(&v8->ticks, tick);
    }
    node->tick_count = (uint32_t)v8->ticks.count - node->first_tick;
}

static void add_link(struct v8 *v8, uint32_t node, bool to_child)
{
    struct link link = {json_integer(v8->json), node, to_child};
    if (builder_within(v8->builder, v8->links.count + 1, 2 * LIMIT_SAMPLES, "links between nodes"))
        VEC_PUSH(&v8->links, link);
}

static void read_node_member(struct v8 *v8, uint32_t index, struct slice key)
{
    struct json *json = v8->json;
    struct v8_node *node = &v8->nodes.items[index];
    if (slice_is(key, "id")) {
        if (id_map_add(&v8->node_of, (uint64_t)json_integer(json), index) != index && !v8->nested)
            json_fail(json, "two nodes have the same id");
    } else if (slice_is(key, "callFrame")) {
        for (json_open(json, '{'); json_member(json, &key);)
            read_frame_member(v8, node, key, 0);
    } else if (slice_is(key, "children")) {
        for (json_open(json, '['); json_item(json);)
            add_link(v8, index, true);
    } else if (slice_is(key, "parent") && json_peek(json) != 'n') {
        add_link(v8, index, false);
    } else if (slice_is(key, "hitCount")) {
        node->hits = json_integer(json);
    } else if (slice_is(key, "selfSize")) {
        node->self = json_integer(json);
    } else if (slice_is(key, "positionTicks")) {
        read_ticks(v8, node);
    } else {
        read_frame_member(v8, node, key, 1);
    }
}

/* Reads a node, and all that are nested in it. */
static void read_node(struct v8 *v8)
{
    struct json *json = v8->json;
    struct slice key;
    uint32_t node = add_node(v8, NO_INDEX);
    json_open(json, '{');
    for (;;) {
        if (!json_member(json, &key)) {
            v8->nodes.items[node].function = scripts_add(v8->scripts, v8->nodes.items[node].frame);
            node = v8->tree.calls.items[node].parent;
            if (node == NO_INDEX)
                return;
        } else if (v8->nested && slice_is(key, "children")) {
            json_open(json, '[');
        } else {
            read_node_member(v8, node, key);
            continue;
        }
        /* Here we are among the children of `node`. */
        if (json_item(json)) {
            node = add_node(v8, node);
            json_open(json, '{');
        }
    }
}

static void read_numbers(struct v8 *v8, value_vec *numbers, int64_t factor)
{
    struct json *json = v8->json;
    for (json_open(json, '['); json_item(json);) {
        if (json_peek(json) == '{') { /* a heap's samples, which its tree has summed */
            json_skip(json);
        } else if (builder_within(v8->builder, numbers->count + 1, LIMIT_SAMPLES, "samples")) {
            int64_t number = json_scaled(json, factor);
            VEC_PUSH(numbers, number);
        }
    }
}

/* The inspector's reply has the profile inside {"result": {"profile": ...}}, and a trace's event
 * inside {"data": {"cpuProfile": ...}}. */
static bool is_wrapper(struct json *json, struct slice key)
{
    return (slice_is(key, "profile") || slice_is(key, "result") || slice_is(key, "data") ||
            slice_is(key, "cpuProfile")) &&
           json_peek(json) == '{';
}

static void read_member(struct v8 *v8, struct slice key)
{
    struct json *json = v8->json;
    if (slice_is(key, "nodes")) {
        for (json_open(json, '['); json_item(json);)
            read_node(v8);
    } else if (slice_is(key, "head")) {
        v8->nested = true;
        read_node(v8);
    } else if (slice_is(key, "samples")) {
        read_numbers(v8, &v8->samples, 1);
    } else if (slice_is(key, "timeDeltas") || slice_is(key, "timestamps")) {
        v8->times_are_deltas = slice_is(key, "timeDeltas");
        v8->times.count = v8->earlier_times;
        read_numbers(v8, &v8->times, MICROSECOND);
    } else if (slice_is(key, "startTime")) {
        v8->start = json_number(json);
    } else if (slice_is(key, "endTime")) {
        v8->end = json_number(json);
    } else {
        json_skip(json);
    }
}

void v8_read(struct v8 *v8)
{
    struct json *json = v8->json;
    struct slice key;
    v8->earlier_times = v8->times.count;
    json_open(json, '{');
    for (size_t open = 1; open > 0;) {
        if (!json_member(json, &key)) {
            open--;
        } else if (is_wrapper(json, key)) {
            json_open(json, '{');
            open++;
        } else {
            read_member(v8, key);
        }
    }
}

uint32_t v8_find_node(struct v8 *v8, int64_t id)
{
    uint32_t node = id_map_get(&v8->node_of, (uint64_t)id);
    if (node == NO_INDEX)
        error_record(v8->builder->error, "the profile refers to node %" PRId64 ", which it lacks",
                     id);
    return node;
}

uint32_t v8_sample(struct v8 *v8, uint32_t node)
{
    stack_id stack = call_tree_stack(&v8->tree, v8->builder, node);
    return builder_sample(v8->builder, (struct sample){stack, .label_set = v8->labels});
}

bool v8_build_tree(struct v8 *v8)
{
    struct builder *builder = v8->builder;
    struct call *calls = v8->tree.calls.items;
    for (size_t i = 0; i < v8->links.count; i++) {
        struct link link = v8->links.items[i];
        uint32_t other = v8_find_node(v8, link.id);
        if (other == NO_INDEX)
            return false;
        calls[link.to_child ? other : link.node].parent = link.to_child ? link.node : other;
    }
    for (size_t i = 0; i < v8->nodes.count; i++) {
        const struct v8_node *node = &v8->nodes.items[i];
        if (calls[i].parent != NO_INDEX ||
            !slice_is(builder_text(builder, node->frame.name), "(root)"))
            calls[i].location = scripts_location(v8->scripts, node->function, node->frame.line);
    }
    return v8->nodes.count > 0 || error_set(builder->error, "the profile has no nodes");
}

static void add_heap_samples(struct v8 *v8)
{
    struct builder *builder = v8->builder;
    uint32_t metric = builder_metric(builder, SLICE("inuse_space"), SLICE("bytes"));
    builder_metric_at(builder, metric)->kind = METRIC_LEVEL;
    for (uint32_t i = 0; i < v8->nodes.count && !builder->error->failed; i++)
        if (v8->nodes.items[i].self)
            builder_add_value(builder, v8_sample(v8, i), metric, v8->nodes.items[i].self);
}

void v8_free(struct v8 *v8)
{
    call_tree_free(&v8->tree);
    VEC_FREE(&v8->nodes);
    VEC_FREE(&v8->ticks);
    VEC_FREE(&v8->links);
    VEC_FREE(&v8->samples);
    VEC_FREE(&v8->times);
    id_map_free(&v8->node_of);
}

static bool load_v8(struct loader *loader, void (*add_samples)(struct v8 *))
{
    struct json json;
    struct scripts scripts = {.builder = loader->builder};
    struct v8 v8 = {.json = &json, .builder = loader->builder, .scripts = &scripts};
    if (document_start(&json, loader))
        v8_read(&v8);
    if (document_finish(&json, loader) && v8_build_tree(&v8))
        add_samples(&v8);
    v8_free(&v8);
    scripts_free(&scripts);
    return !loader->error->failed;
}

static bool load_cpu(struct loader *loader)
{
    return load_v8(loader, v8_add_cpu_samples);
}

static bool load_heap(struct loader *loader)
{
    return load_v8(loader, add_heap_samples);
}

static bool holds_tree(struct json *json, struct slice key)
{
    for (int i = 0; i < 2 && is_wrapper(json, key); i++) {
        json_open(json, '{');
        json_member(json, &key);
    }
    return (slice_is(key, "nodes") || slice_is(key, "head")) &&
           (json_finds_key(*json, "callFrame") || json_finds_key(*json, "functionName"));
}

static enum match probe_tree(struct slice head)
{
    return document_probe(head, holds_tree) ? MATCH_SURE : MATCH_NO;
}

/* A heap profile's nodes have sizes. */
static enum match probe_cpu(struct slice head)
{
    return probe_tree(head) && !slice_contains(head, "\"selfSize\"") ? MATCH_SURE : MATCH_NO;
}

const struct format cpuprofile_format = {
    .name = "cpuprofile",
    .title = "V8 .cpuprofile (Node.js, Chrome)",
    .probe = probe_cpu,
    .load = load_cpu,
    .modules_split_functions = true,
    .meaning =
        "V8 samples one JavaScript thread by the wall clock, and each sample lasts until the "
        "next. (idle) is waiting for events, (program) is native code outside any script, "
        "and (garbage collector) is not charged to the code that allocated.",
};

const struct format heapprofile_format = {
    .name = "heapprofile",
    .title = "V8 .heapprofile (Node.js, Chrome)",
    .probe = probe_tree, /* which comes after probe_cpu */
    .load = load_heap,
    .modules_split_functions = true,
    .meaning = "V8 samples allocations on the JavaScript heap, and estimates the bytes that were "
               "still alive when the profile was taken. Buffers and other native memory are not "
               "seen.",
};
