/* Goes through the records in order of time, so that each sample is seen with the mappings and the
 * name that its thread had then. */
#include <inttypes.h>

#include "ncprof/base/heap.h"
#include "ncprof/base/limits.h"
#include "ncprof/formats/locate.h"
#include "perf_data.h"
#include "space.h"

#define CACHE_BITS 16
#define RECORDS_BETWEEN_TICKS 65536

struct perf_thread {
    uint32_t process;
    string_id name;     /* 0 if unknown */
    uint32_t label_set; /* 0 until it is needed */
};

/* What an address was found to be. No space that has a mapping has the version 0. */
struct cached_location {
    uint64_t address;
    uint32_t version;
    uint32_t location; /* 0 in an empty slot */
};

/* What a chain was last found to be. */
struct cached_stack {
    uint32_t version;
    uint32_t kernel_version;
    stack_id stack; /* 0 until it is known */
};

struct replay {
    struct builder *builder;
    const struct perf_file *file;
    struct perf_module_table modules;
    struct perf_events events;
    index_vec event_of_attribute; /* plus one */

    struct space_pool pool;
    struct address_space kernel;
    struct id_map process_of_pid;
    VEC(struct address_space) processes;
    struct id_map thread_of_ids;
    VEC(struct perf_thread) threads;

    struct cached_location *locations;
    struct cached_stack *stacks; /* by chain */
    index_vec frames;
};

/* Valid until another is found. */
static struct perf_thread *find_thread(struct replay *replay, int32_t pid, int32_t tid)
{
    uint32_t fresh = (uint32_t)replay->threads.count;
    uint32_t index =
        id_map_add(&replay->thread_of_ids, id_pair((uint32_t)pid, (uint32_t)tid), fresh);
    if (index == fresh) {
        uint32_t process =
            id_map_add(&replay->process_of_pid, (uint32_t)pid, (uint32_t)replay->processes.count);
        VEC_PAD(&replay->processes, (size_t)process + 1);
        VEC_PUSH(&replay->threads, (struct perf_thread){.process = process});
        builder_within(replay->builder, replay->threads.count, LIMIT_ITEMS, "threads");
    }
    return &replay->threads.items[index];
}

static struct address_space *space_of(struct replay *replay, const struct perf_thread *thread)
{
    return &replay->processes.items[thread->process];
}

static uint32_t make_location(struct replay *replay, const struct address_space *space,
                              uint64_t address)
{
    struct builder *builder = replay->builder;
    uint32_t index = space_find(space, address);
    const struct perf_mapping *mappings = replay->file->mappings.items;
    if (index == NO_INDEX || mappings[index].region == NO_INDEX)
        return builder_location(builder, 0, address, NULL, 0);
    uint32_t module = perf_module_of(&replay->modules, &mappings[index], &address);
    struct function function = {.name = perf_region_of(replay->file, &mappings[index]).function};
    return locate_function(builder, module, address, function, 0);
}

static uint32_t location_of(struct replay *replay, const struct address_space *space,
                            uint64_t address)
{
    struct cached_location *cached =
        &replay->locations[hash_mix(address, space->version) & ((1 << CACHE_BITS) - 1)];
    if (!cached->location || cached->address != address || cached->version != space->version)
        *cached = (struct cached_location){address, space->version,
                                           make_location(replay, space, address)};
    return cached->location;
}

/* The first address of each context is where the thread stopped. The rest are return addresses,
 * and one less lies in the call. */
static stack_id make_stack(struct replay *replay, struct slice chain,
                           const struct address_space *user)
{
    static const struct address_space unknown = {0};
    const struct address_space *space = &unknown;
    bool is_caller = false;
    VEC_RESERVE(&replay->frames, chain.length / sizeof(uint64_t));
    size_t depth = 0;
    for (size_t at = 0; at < chain.length; at += sizeof(uint64_t)) {
        uint64_t entry;
        memcpy(&entry, chain.start + at, sizeof entry);
        if (entry < LOWEST_CONTEXT) {
            replay->frames.items[depth++] =
                location_of(replay, space, is_caller && entry ? entry - 1 : entry);
            is_caller = true;
            continue;
        }
        if (entry == CONTEXT_USER_DEFERRED)
            break;
        space = entry == CONTEXT_USER ? user : &unknown;
        if (entry == CONTEXT_KERNEL)
            space = &replay->kernel;
        is_caller = false;
    }
    return builder_stack(replay->builder, replay->frames.items, depth);
}

/* A thread that was never named goes by its id, as in perf. */
static uint32_t make_labels(struct replay *replay, const struct perf_record *record, string_id name)
{
    struct builder *builder = replay->builder;
    if (!(replay->file->attributes.items[record->attribute].sample_fields & SAMPLE_TID))
        return 0;
    if (!name && record->tid)
        name = builder_format(builder, ":%" PRId32, record->tid);
    struct slice command = name ? builder_text(builder, name) : SLICE("swapper");
    return perf_task_labels(builder,
                            (struct perf_task){command, true, true, record->pid, record->tid});
}

static void add_sample(struct replay *replay, const struct perf_record *record,
                       struct perf_thread *thread)
{
    const struct address_space *space = space_of(replay, thread);
    struct cached_stack *cached = &replay->stacks[record->item];
    if (!cached->stack || cached->version != space->version ||
        cached->kernel_version != replay->kernel.version) {
        stack_id stack = make_stack(replay, replay->file->chains.keys.items[record->item], space);
        *cached = (struct cached_stack){space->version, replay->kernel.version, stack};
    }
    if (!thread->label_set)
        thread->label_set = make_labels(replay, record, thread->name);
    uint32_t *event = &replay->event_of_attribute.items[record->attribute];
    if (!*event)
        *event = 1 + perf_events_find(&replay->events,
                                      perf_attribute_name(replay->file, record->attribute),
                                      record->period);
    uint32_t sample = builder_sample(
        replay->builder, (struct sample){cached->stack, .label_set = thread->label_set});
    perf_events_count(&replay->events, *event - 1, sample, record->period,
                      record->has_time ? record->time : PERF_NO_TIME);
}

static void add_mapping(struct replay *replay, struct address_space *space, uint32_t index)
{
    const struct perf_mapping *mapping = &replay->file->mappings.items[index];
    space_map(&replay->pool, space, mapping->start, mapping->limit, index);
    builder_within(replay->builder, replay->pool.nodes, LIMIT_SAMPLES, "ranges of addresses");
}

/* The ids may be those of a thread that has ended. */
static void add_thread(struct replay *replay, const struct perf_record *record)
{
    struct perf_thread parent = *find_thread(replay, record->parent.pid, record->parent.tid);
    struct perf_thread *thread = find_thread(replay, record->pid, record->tid);
    *thread = (struct perf_thread){.process = thread->process, .name = parent.name};
    if (record->kind == PERF_FORK && thread->process != parent.process)
        *space_of(replay, thread) = space_fork(space_of(replay, &parent));
}

static void replay_record(struct replay *replay, const struct perf_record *record)
{
    struct perf_thread *thread = find_thread(replay, record->pid, record->tid);
    switch (record->kind) {
    case PERF_SAMPLE:
        add_sample(replay, record, thread);
        break;
    case PERF_MAP:
        add_mapping(replay, space_of(replay, thread), record->item);
        break;
    case PERF_MAP_KERNEL:
        add_mapping(replay, &replay->kernel, record->item);
        break;
    case PERF_EXEC:
    case PERF_RENAME:
        *thread = (struct perf_thread){.process = thread->process, .name = record->item};
        if (record->kind == PERF_EXEC)
            *space_of(replay, thread) = (struct address_space){0};
        break;
    case PERF_FORK:
    case PERF_EXISTING_THREAD:
        add_thread(replay, record);
        break;
    }
}

static bool starts_run(const struct perf_record *records, size_t index)
{
    return !index || records[index].time < records[index - 1].time;
}

/* Each buffer that perf wrote is in order, so this merges long runs. The heap holds the next record
 * of each, by its time before the last, which a double holds exactly for 104 days. */
static void replay_in_order(struct replay *replay, struct progress *progress)
{
    const struct perf_record *records = replay->file->records.items;
    size_t count = replay->file->records.count, done = 0;
    int64_t last = 0;
    for (size_t i = 0; i < count; i++)
        last = MAX(last, records[i].time);
    index_heap runs = {0};
    for (uint32_t i = 0; i < count; i++)
        if (starts_run(records, i))
            heap_push(&runs, (double)(last - records[i].time), i);
    while (runs.count && !replay->builder->error->failed) {
        uint32_t next = heap_pop(&runs);
        int64_t until = runs.count ? records[runs.items[0].index].time : last;
        do {
            replay_record(replay, &records[next++]);
            if (done++ % RECORDS_BETWEEN_TICKS == 0 &&
                !progress_tick(progress, "placing samples", done, count))
                error_record(replay->builder->error, "cancelled");
        } while (next < count && !starts_run(records, next) && records[next].time <= until &&
                 !replay->builder->error->failed);
        if (next < count && !starts_run(records, next))
            heap_push(&runs, (double)(last - records[next].time), next);
    }
    VEC_FREE(&runs);
}

void perf_replay(struct loader *loader, const struct perf_file *file)
{
    struct replay replay = {
        .builder = loader->builder,
        .file = file,
        .modules = {.loader = loader, .file = file},
        .events = {.builder = loader->builder, .clock_offset = file->clock_offset},
        .locations = allocate(1 << CACHE_BITS, sizeof *replay.locations),
        .stacks = allocate(file->chains.keys.count, sizeof *replay.stacks),
    };
    VEC_PAD(&replay.event_of_attribute, file->attributes.count);
    replay_in_order(&replay, loader->options->progress);
    perf_events_finish(&replay.events);
    VEC_FREE(&replay.modules.by_region);
    VEC_FREE(&replay.event_of_attribute);
    arena_free(&replay.pool.arena);
    id_map_free(&replay.process_of_pid);
    VEC_FREE(&replay.processes);
    id_map_free(&replay.thread_of_ids);
    VEC_FREE(&replay.threads);
    free(replay.locations);
    free(replay.stacks);
    VEC_FREE(&replay.frames);
}
