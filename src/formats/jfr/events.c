/* Decides what each event measures, and adds it to a sample. */
#include <inttypes.h>

#include "jfr.h"
#include "ncprof/base/date.h"
#include "ncprof/base/number.h"

#define MOST_UNREAD_NAMED 6

enum event_weighing {
    ONE_EACH,
    BY_WEIGHT,   /* its weight field, or 1 if it has none */
    BY_BYTES,    /* the bytes that it stands for, or else those of its one object */
    BY_PERIOD,   /* its weight field, in ticks */
    BY_DURATION, /* in ticks */
    IS_SETTING,
    IS_JVM
};

struct event_kind {
    const char *event;
    const char *metric;
    const char *unit;
    enum event_weighing weighing;
    bool sampled;
    bool waiting;
};

/* In order of preference for the default metric. */
static const struct event_kind kinds[] = {
    {"ExecutionSample", "samples", "count", ONE_EACH, true, false},
    {"CPUTimeSample", "cpu", "nanoseconds", BY_PERIOD, true, false},
    {"WallClockSample", "wall", "count", BY_WEIGHT, true, true},
    {"ObjectAllocationInNewTLAB", "alloc_space", "bytes", BY_BYTES, true, false},
    {"ObjectAllocationOutsideTLAB", "alloc_space", "bytes", BY_BYTES, true, false},
    {"ObjectAllocationSample", "alloc_space", "bytes", BY_BYTES, true, false},
    {"Malloc", "malloc_space", "bytes", BY_BYTES, true, false},
    {"JavaMonitorEnter", "lock", "nanoseconds", BY_DURATION, false, false},
    {"NativeMethodSample", "native", "count", ONE_EACH, true, true},
    {"ThreadPark", "park", "nanoseconds", BY_DURATION, false, false},
    {"JavaMonitorWait", "wait", "nanoseconds", BY_DURATION, false, false},
    {"ThreadSleep", "sleep", "nanoseconds", BY_DURATION, false, false},
    {"SocketRead", "io", "nanoseconds", BY_DURATION, false, false},
    {"SocketWrite", "io", "nanoseconds", BY_DURATION, false, false},
    {"FileRead", "io", "nanoseconds", BY_DURATION, false, false},
    {"FileWrite", "io", "nanoseconds", BY_DURATION, false, false},
    {"FileForce", "io", "nanoseconds", BY_DURATION, false, false},
    {"ActiveSetting", NULL, NULL, IS_SETTING, false, false},
    {"JVMInformation", NULL, NULL, IS_JVM, false, false},
};

static const struct event_kind *const execution = &kinds[0];

/* What is done with the events of one type. */
struct event_use {
    const struct event_kind *kind; /* NULL to skip them */
    uint32_t metric;
    bool may_be_missed; /* they are not read, and none has been seen to have a stack yet */
};

/* The constants that an event's labels come from. */
struct label_sources {
    const uint8_t *thread;
    const uint8_t *state;
    const uint8_t *class;
};

struct jfr_events {
    struct jfr_chunk *chunk;
    struct builder *builder;
    struct jfr_summary *summary;
    struct jfr_stacks stacks;
    struct event_use *uses; /* by type */
    struct interner label_sources;
    index_vec label_sets;    /* by label_sources */
    struct id_map sample_of; /* by stack and label set */
    struct text text;
};

static bool has_events(const struct jfr_chunk *chunk, const char *name)
{
    for (size_t i = 0; i < chunk->types.count; i++)
        if (chunk->types.items[i].events && slice_is(chunk->types.items[i].name, name))
            return true;
    return false;
}

/* Two families of events each account for all allocation, so only one may count. That of TLABs
 * is not throttled, and so is the finer. */
static bool counts_twice(const struct jfr_chunk *chunk, const struct event_kind *kind)
{
    if (strcmp(kind->event, "ObjectAllocationSample") == 0)
        return has_events(chunk, "ObjectAllocationInNewTLAB");
    return strcmp(kind->event, "ObjectAllocationOutsideTLAB") == 0 &&
           !has_events(chunk, "ObjectAllocationInNewTLAB") &&
           has_events(chunk, "ObjectAllocationSample");
}

static void use_kind(struct jfr_events *events, const struct event_kind *kind)
{
    const struct jfr_chunk *chunk = events->chunk;
    struct builder *builder = events->builder;
    if (!has_events(chunk, kind->event) || counts_twice(chunk, kind))
        return;
    struct event_use use = {.kind = kind};
    if (kind->metric) {
        use.metric = builder_metric(builder, slice_of(kind->metric), slice_of(kind->unit));
        if (kind->waiting)
            builder_metric_at(builder, use.metric)->subject = SUBJECT_WALL;
    }
    for (size_t i = 0; i < chunk->types.count; i++)
        if (slice_is(chunk->types.items[i].name, kind->event))
            events->uses[i] = use;
}

static bool has_stack_field(const struct jfr_chunk *chunk, const struct jfr_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++)
        if (chunk->fields.items[type->first_field + i].role == JFR_STACK)
            return true;
    return false;
}

/* Nearly every recording has a few events whose stacks say nothing of where the cost is. */
static bool is_known(struct slice event)
{
    static const char *const routine[] = {"ActiveRecording", "Deoptimization", "ProfilerSetting",
                                          "Shutdown",        "ThreadEnd",      "ThreadStart"};
    for (size_t i = 0; i < COUNT_OF(routine); i++)
        if (slice_is(event, routine[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (slice_is(event, kinds[i].event))
            return true;
    return false;
}

/* Valid until the next call. */
static struct slice text_of(struct jfr_events *events, const struct jfr_record *record,
                            enum jfr_role role)
{
    text_clear(&events->text);
    jfr_add_text(events->chunk, jfr_member(events->chunk, record, role), &events->text);
    return text_slice(&events->text);
}

/* "waiting" is the state by which blocked threads are hidden. */
static struct slice state_name(struct slice name)
{
    slice_take_prefix(&name, "STATE_");
    if (slice_is(name, "SLEEPING"))
        return SLICE("waiting");
    return slice_is(name, "RUNNABLE") ? SLICE("running") : name;
}

static uint32_t make_labels(struct jfr_events *events, struct jfr_object thread,
                            struct jfr_object state, struct jfr_object class)
{
    struct builder *builder = events->builder;
    struct label labels[3];
    size_t count = 0;
    struct jfr_record record;
    jfr_open(events->chunk, thread, &record);
    if (text_of(events, &record, JFR_JAVA_NAME).length ||
        text_of(events, &record, JFR_OS_NAME).length)
        labels[count++] = builder_text_label(builder, LABEL_THREAD, text_slice(&events->text));

    jfr_open(events->chunk, state, &record);
    struct slice name = state_name(text_of(events, &record, JFR_NAME));
    if (name.length)
        labels[count++] = builder_text_label(builder, LABEL_STATE, name);

    text_clear(&events->text);
    jfr_add_class_name(events->chunk, class, &events->text);
    if (events->text.length)
        labels[count++] = builder_text_label(builder, "class", text_slice(&events->text));
    return builder_labels(builder, labels, count);
}

static uint32_t find_labels(struct jfr_events *events, const struct jfr_record *event)
{
    enum jfr_role role = jfr_has(event, JFR_SAMPLED_THREAD) ? JFR_SAMPLED_THREAD : JFR_THREAD;
    struct jfr_object thread = jfr_member(events->chunk, event, role);
    struct jfr_object state = jfr_member(events->chunk, event, JFR_STATE);
    struct jfr_object class = jfr_member(events->chunk, event, JFR_CLASS);
    struct label_sources sources = {thread.at, state.at, class.at};
    uint32_t index = interner_add(&events->label_sources, BYTES_OF(sources));
    if (index == events->label_sets.count) {
        uint32_t label_set = make_labels(events, thread, state, class);
        VEC_PUSH(&events->label_sets, label_set);
    }
    return events->label_sets.items[index];
}

static uint32_t find_sample(struct jfr_events *events, const struct jfr_record *event)
{
    uint32_t index = jfr_find_stack(&events->stacks, jfr_member(events->chunk, event, JFR_STACK));
    struct jfr_stack stack = events->stacks.stacks.items[index];
    events->summary->stacks++;
    events->summary->truncated_stacks += stack.truncated;
    uint32_t labels = find_labels(events, event);
    uint32_t sample = id_map_get(&events->sample_of, id_pair(index, labels));
    if (sample != NO_INDEX)
        return sample;
    stack_id id =
        builder_stack(events->builder, events->stacks.locations.items + stack.first, stack.depth);
    sample = builder_sample(events->builder, (struct sample){id, .label_set = labels});
    return id_map_add(&events->sample_of, id_pair(index, labels), sample);
}

static int64_t nanoseconds(const struct jfr_chunk *chunk, uint64_t ticks)
{
    int64_t span = (int64_t)ticks;
    if (chunk->ticks_per_second != NANOSECONDS_PER_SECOND &&
        !round_quotient((wide_integer)span * NANOSECONDS_PER_SECOND, chunk->ticks_per_second,
                        &span))
        error_record(chunk->error, "the time of an event overflows 64 bits");
    return span;
}

static int64_t start_of(const struct jfr_chunk *chunk, const struct jfr_record *event)
{
    uint64_t ticks =
        jfr_has(event, JFR_START) ? jfr_number(event, JFR_START) - (uint64_t)chunk->start_ticks : 0;
    return (int64_t)((uint64_t)chunk->start + (uint64_t)nanoseconds(chunk, ticks));
}

static int64_t weigh(const struct jfr_chunk *chunk, const struct event_kind *kind,
                     const struct jfr_record *event)
{
    int64_t weight = (int64_t)jfr_number(event, JFR_WEIGHT);
    if (kind->weighing == BY_BYTES)
        return weight ? weight : (int64_t)jfr_number(event, JFR_ALLOCATION_SIZE);
    if (kind->weighing == BY_WEIGHT && jfr_has(event, JFR_WEIGHT))
        return weight;
    if (kind->weighing == BY_PERIOD)
        return nanoseconds(chunk, (uint64_t)weight);
    return kind->weighing == BY_DURATION ? nanoseconds(chunk, jfr_number(event, JFR_DURATION)) : 1;
}

static void set_period(struct builder *builder, struct slice text)
{
    int64_t count = 0, period = 0;
    if (!take_integer(&text, &count))
        return;
    struct unit unit = unit_named(text.length ? slice_trim(text) : SLICE("nanoseconds"));
    if (unit.family != UNIT_TIME || __builtin_mul_overflow(count, unit.factor, &period) ||
        period <= 0)
        return;
    builder_set_period(builder, period, "interval", "nanoseconds");
}

/* The JDK gives execution samples a `period`. async-profiler gives them an `event`, and then an
 * `interval`, which is in nanoseconds unless the event is a counter. */
static void read_setting(struct jfr_events *events, const struct jfr_record *setting)
{
    uint32_t type = id_map_get(&events->chunk->type_ids, jfr_number(setting, JFR_ID));
    bool of_execution = type != NO_INDEX && events->uses[type].kind == execution;
    struct slice name = text_of(events, setting, JFR_NAME);
    if (slice_is(name, "event")) {
        struct slice event = text_of(events, setting, JFR_VALUE);
        builder_detail(events->builder, "event", event);
        events->summary->wall_clock |= slice_is(event, "wall");
    } else if (of_execution && (slice_is(name, "period") || slice_is(name, "interval"))) {
        struct slice event = builder_find_detail(events->builder, "event");
        if (slice_is(name, "period") || slice_is(event, "cpu") || slice_is(event, "wall") ||
            slice_ends(event, "timer"))
            set_period(events->builder, text_of(events, setting, JFR_VALUE));
    }
}

/* A wait may have begun long before the recording. That part counts at the recording's start. */
static void add_from_start(struct builder *builder, struct event event)
{
    int64_t start = builder->recording->time, early;
    if (start && event.start < start) {
        early = __builtin_sub_overflow(start, event.start, &early) ? event.length
                                                                   : MIN(early, event.length);
        if (early)
            builder_add_event(builder,
                              &(struct event){start, 0, early, event.sample, event.metric});
        event = (struct event){start, event.length - early, event.weight - early, event.sample,
                               event.metric};
    }
    builder_add_event(builder, &event);
}

static void add_event(struct jfr_events *events, uint32_t type, struct jfr_cursor body)
{
    struct event_use use = events->uses[type];
    struct jfr_record event;
    jfr_take_record(events->chunk, &body, type, &event);
    if (use.kind->weighing == IS_SETTING) {
        read_setting(events, &event);
    } else if (use.kind->weighing == IS_JVM) {
        builder_detail(events->builder, "jvm", text_of(events, &event, JFR_JVM_VERSION));
    } else {
        int64_t weight = weigh(events->chunk, use.kind, &event);
        int64_t length = use.kind->weighing == BY_DURATION ? MAX(weight, 0) : 0;
        add_from_start(events->builder,
                       (struct event){start_of(events->chunk, &event), length, weight,
                                      find_sample(events, &event), use.metric});
        builder_metric_at(events->builder, use.metric)->samples[SIDE_AFTER] += use.kind->sampled;
    }
}

static void note_if_stacked(struct jfr_events *events, uint32_t type, struct jfr_cursor body)
{
    struct jfr_record event;
    jfr_take_record(events->chunk, &body, type, &event);
    if (!jfr_member(events->chunk, &event, JFR_STACK).at)
        return;
    interner_add(&events->summary->unread, events->chunk->types.items[type].name);
    events->uses[type].may_be_missed = false;
}

void jfr_read_events(struct jfr_chunk *chunk, struct builder *builder, struct jfr_summary *summary)
{
    struct jfr_events events = {chunk, builder, summary,
                                .stacks = {.chunk = chunk, .builder = builder},
                                .uses = allocate(chunk->types.count, sizeof *events.uses)};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        use_kind(&events, &kinds[i]);
    for (size_t i = 0; i < chunk->types.count; i++)
        events.uses[i].may_be_missed = chunk->types.items[i].events &&
                                       !is_known(chunk->types.items[i].name) &&
                                       has_stack_field(chunk, &chunk->types.items[i]);
    struct jfr_cursor records = {chunk->bytes.at + JFR_HEADER_SIZE, chunk->bytes.end}, body;
    for (uint64_t id; jfr_next_record(chunk, &records, &id, &body);) {
        uint32_t type = id > JFR_RECORD_CHECKPOINT ? id_map_get(&chunk->type_ids, id) : NO_INDEX;
        if (type != NO_INDEX && events.uses[type].kind)
            add_event(&events, type, body);
        else if (type != NO_INDEX && events.uses[type].may_be_missed)
            note_if_stacked(&events, type, body);
    }
    id_map_free(&events.stacks.stack_of);
    id_map_free(&events.stacks.method_of);
    id_map_free(&events.stacks.location_of);
    VEC_FREE(&events.stacks.stacks);
    VEC_FREE(&events.stacks.methods);
    VEC_FREE(&events.stacks.locations);
    free(events.uses);
    interner_free(&events.label_sources);
    VEC_FREE(&events.label_sets);
    id_map_free(&events.sample_of);
    text_free(&events.text);
}

static const char *list_unread(struct builder *builder, const struct interner *unread)
{
    struct text list = {0};
    for (size_t i = 0; i < MIN(unread->keys.count, MOST_UNREAD_NAMED); i++)
        text_format(&list, "%s%.*s", i ? ", " : "", SLICE_EXCERPT(unread->keys.items[i]));
    if (unread->keys.count > MOST_UNREAD_NAMED)
        text_format(&list, " and %zu more", unread->keys.count - MOST_UNREAD_NAMED);
    string_id names = builder_string(builder, text_slice(&list));
    text_free(&list);
    return builder_text(builder, names).start;
}

bool jfr_finish(struct builder *builder, const struct jfr_summary *summary)
{
    const struct event_kind *kind = kinds;
    while (kind->metric && builder_find_metric(builder, slice_of(kind->metric)) == NO_INDEX)
        kind++;
    const char *unread = list_unread(builder, &summary->unread);
    if (!kind->metric && *unread)
        return error_set(builder->error,
                         "the JFR recording's stacks are all in events that ncprof does not read: "
                         "%s; `jfr print` shows them",
                         unread);
    if (!kind->metric)
        return error_set(builder->error, "the JFR recording has no samples, allocations or waits; "
                                         "record for longer, with settings=profile");
    if (*unread)
        builder_note(builder, "these events have stacks but are not read: %s", unread);
    builder->recording->default_metric = builder_find_metric(builder, slice_of(kind->metric));
    struct metric *metric = builder_metric_at(builder, builder->recording->default_metric);
    if (kind == execution && summary->wall_clock)
        metric->subject = SUBJECT_WALL;
    if (metric_counts_waiting(metric))
        builder->recording->thread_key = builder_string(builder, SLICE(LABEL_THREAD));
    if (summary->truncated_stacks)
        builder_note(builder,
                     "the recorder cut off the outermost frames in %" PRId64 " of %" PRId64
                     " stacks; record with -XX:FlightRecorderOptions:stackdepth=1024",
                     summary->truncated_stacks, summary->stacks);
    return true;
}
