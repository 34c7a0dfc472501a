/* The Firefox Profiler's processed JSON: its samples, with their weights, times and states. */
#include "firefox.h"

#include <math.h>
#include <unistd.h>

#include "ncprof/base/number.h"

#define OLDEST_VERSION 41
#define MICROSECOND 1000
#define MILLISECOND 1000000

/* In milliseconds, the start of 2001. A smaller start is on some other clock than the calendar's.
 */
#define EARLIEST_DATE 978307200000

/* A metric, and how many of its units one in the file is. */
struct firefox_metric {
    uint32_t metric;
    int64_t factor;
};

struct firefox_samples {
    struct firefox *firefox;
    struct firefox_metric cpu; /* NO_INDEX if no thread used any */
    bool marks_waiting;        /* by the categories of frames */
    int64_t first, last;
};

struct firefox_thread {
    const struct firefox_tables *own;
    struct firefox_tables *code; /* those that have the stacks */
    uint32_t labels, running, waiting;
    struct firefox_metric weight;
};

static struct firefox_metric weight_metric(struct builder *builder, struct slice type)
{
    if (slice_is(type, "tracing-ms"))
        return (struct firefox_metric){builder_metric(builder, SLICE("time"), SLICE("nanoseconds")),
                                       MILLISECOND};
    if (slice_is(type, "bytes"))
        return (struct firefox_metric){builder_metric(builder, SLICE("space"), SLICE("bytes")), 1};
    uint32_t metric = builder_metric(builder, SLICE("samples"), SLICE("count"));
    builder_metric_at(builder, metric)->subject = SUBJECT_WALL;
    return (struct firefox_metric){metric, 1};
}

static bool uses_cpu(const struct firefox *firefox)
{
    for (size_t i = 0; i < firefox->threads.count; i++)
        for (size_t row = 0; row < firefox->threads.items[i].columns[SAMPLE_CPU].count; row++)
            if (firefox->threads.items[i].columns[SAMPLE_CPU].items[row] > 0)
                return true;
    return false;
}

static struct firefox_metric cpu_metric(struct firefox *firefox)
{
    struct builder *builder = firefox->builder;
    struct slice unit = json_decode(&firefox->json, firefox->cpu_unit);
    if (!uses_cpu(firefox))
        return (struct firefox_metric){NO_INDEX, 0};
    if (slice_contains(unit, "cycles"))
        return (struct firefox_metric){builder_metric(builder, SLICE("cycles"), SLICE("count")), 1};
    return (struct firefox_metric){builder_metric(builder, SLICE("cpu"), SLICE("nanoseconds")),
                                   slice_is(unit, "ns") ? 1 : MICROSECOND};
}

static int64_t scaled(struct builder *builder, amount value, int64_t factor)
{
    int64_t result = 0;
    if (!isnan(value) && !round_product(value, factor, &result))
        error_record(builder->error, "a sample's weight or time overflows 64 bits");
    return result;
}

static enum state category_state(struct firefox *firefox, const struct firefox_tables *code,
                                 uint32_t stack)
{
    uint32_t frame =
        firefox_index(firefox, code, STACK_FRAME, stack, code->columns[FRAME_FUNCTION].count);
    double category = firefox_cell(firefox, code, STACK_CATEGORY, stack);
    if (isnan(category))
        category = firefox_cell(firefox, code, FRAME_CATEGORY, frame);
    bool known = category >= 0 && category < (double)firefox->category_states.count;
    return known ? firefox->category_states.items[(size_t)category] : STATE_RUNNING;
}

/* A thread that used no CPU time was waiting, and its stack may say for what. */
static uint32_t find_sample(const struct firefox_samples *samples,
                            const struct firefox_thread *thread, size_t row, double cpu)
{
    struct firefox *firefox = samples->firefox;
    struct firefox_tables *code = thread->code;
    struct sample sample = {NO_STACK, thread->labels, .state = STATE_UNKNOWN};
    uint32_t stack = firefox_index(firefox, thread->own, SAMPLE_STACK, row, code->stacks.count);
    if (stack != NO_INDEX) {
        if (code->stacks.items[stack] == NO_INDEX)
            code->stacks.items[stack] = call_tree_stack(&code->tree, firefox->builder, stack);
        sample.stack = code->stacks.items[stack];
        if (samples->marks_waiting)
            sample.state = category_state(firefox, code, stack);
    }
    if (!state_waits(sample.state) && samples->cpu.metric != NO_INDEX && !isnan(cpu)) {
        sample.label_set = cpu > 0 ? thread->running : thread->waiting;
        sample.state = STATE_UNSETTLED;
    }
    return builder_sample(firefox->builder, sample);
}

static void add_rows(struct firefox_samples *samples, const struct firefox_thread *thread)
{
    struct firefox *firefox = samples->firefox;
    struct builder *builder = firefox->builder;
    const struct firefox_tables *own = thread->own;
    int64_t time = 0, count = 0;
    for (size_t row = 0; row < own->columns[SAMPLE_STACK].count && !builder->error->failed; row++) {
        if (own->columns[SAMPLE_TIME_DELTA].count)
            builder_add(
                builder, &time,
                scaled(builder, firefox_cell(firefox, own, SAMPLE_TIME_DELTA, row), MILLISECOND));
        else
            time = scaled(builder, firefox_cell(firefox, own, SAMPLE_TIME, row), MILLISECOND);
        double weight = firefox_cell(firefox, own, SAMPLE_WEIGHT, row);
        double cpu = firefox_cell(firefox, own, SAMPLE_CPU, row);
        struct event event = {time, 0,
                              scaled(builder, isnan(weight) ? 1 : weight, thread->weight.factor),
                              find_sample(samples, thread, row, cpu), thread->weight.metric};
        builder_add_event(builder, &event);
        builder_add(builder, &count, (int64_t)magnitude(event.weight));
        if (cpu > 0)
            builder_add_event(builder,
                              &(struct event){time, 0, scaled(builder, cpu, samples->cpu.factor),
                                              event.sample, samples->cpu.metric});
        samples->first = MIN(samples->first, time);
        samples->last = MAX(samples->last, time);
    }
    struct metric *metric = builder_metric_at(builder, thread->weight.metric);
    if (metric->subject == SUBJECT_WALL)
        builder_add(builder, &metric->samples[SIDE_AFTER], count);
}

static void add_thread(struct firefox_samples *samples, struct firefox_tables *own)
{
    struct firefox *firefox = samples->firefox;
    struct builder *builder = firefox->builder;
    struct firefox_thread thread = {
        .own = own,
        .code = own->columns[STACK_FRAME].count ? own : &firefox->shared,
        .labels = document_thread_labels(builder, &own->names),
        .weight = weight_metric(builder, own->weight_type),
    };
    if (samples->cpu.metric != NO_INDEX) {
        own->names.state = SLICE("running");
        thread.running = document_thread_labels(builder, &own->names);
        own->names.state = SLICE("waiting");
        thread.waiting = document_thread_labels(builder, &own->names);
    }
    firefox_build_tree(firefox, own);
    add_rows(samples, &thread);
}

static void add_samples(struct firefox *firefox)
{
    struct builder *builder = firefox->builder;
    struct recording *recording = builder->recording;
    recording->default_metric =
        weight_metric(builder, firefox->threads.items[0].weight_type).metric;
    struct firefox_samples samples = {firefox, cpu_metric(firefox), false, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < firefox->category_states.count; i++)
        samples.marks_waiting |= state_waits(firefox->category_states.items[i]);
    firefox_build_tree(firefox, &firefox->shared);
    for (size_t i = 0; i < firefox->threads.count; i++)
        add_thread(&samples, &firefox->threads.items[i]);
    if (firefox->threads.count > 1)
        recording->thread_key = builder_string(builder, SLICE(LABEL_THREAD));
    if (firefox->start_time > EARLIEST_DATE)
        round_to_integer(firefox->start_time * MILLISECOND, &recording->time);
    round_quotient(MAX((wide_integer)samples.last - samples.first, 0), 1, &recording->duration);
}

/* A recording from elsewhere reads the same on every machine, unless its program is named. */
static bool has_program_here(const struct firefox *firefox)
{
    for (size_t i = 0; i < firefox->libraries.count; i++) {
        struct slice path = builder_text(firefox->builder, firefox->libraries.items[i].module.path);
        if (!slice_contains(slice_base_name(path), ".so") && access(path.start, F_OK) == 0)
            return true;
    }
    return false;
}

static bool load_firefox(struct loader *loader)
{
    struct firefox firefox = {.builder = loader->builder, .scripts.builder = loader->builder};
    if (document_start(&firefox.json, loader))
        firefox_read(&firefox);
    if (firefox.version < OLDEST_VERSION)
        error_record(loader->error,
                     "this Firefox Profiler file is older than version %d; open it "
                     "at profiler.firefox.com, and download it again",
                     OLDEST_VERSION);
    else if (!firefox.threads.count)
        error_record(loader->error, "this Firefox Profiler file has no samples");
    if (!loader->error->failed && strcmp(loader->path, "-") != 0)
        firefox_read_sidecar(&firefox, loader->path);
    if (!loader->error->failed && firefox.threads.count)
        add_samples(&firefox);
    loader->symbols.addresses = ADDRESS_RELATIVE;
    loader->symbols.open_recorded = loader->options->symbols || has_program_here(&firefox);
    if (firefox.lacks_names && !loader->symbols.open_recorded && !firefox.sidecar_names.count)
        builder_note(loader->builder,
                     "the file has addresses in place of names, and its program is "
                     "not here: name the program too");
    firefox_free(&firefox);
    return document_finish(&firefox.json, loader);
}

/* `meta` may come late, so the tables of a thread are evidence too. */
static bool is_firefox(struct json *json, struct slice key)
{
    if (slice_is(key, "meta"))
        return json_finds_key(*json, "preprocessedProfileVersion");
    if (slice_is(key, "shared"))
        return json_finds_key(*json, "stringArray");
    return slice_is(key, "threads") && json_finds_key(*json, "funcTable");
}

static enum match probe_firefox(struct slice head)
{
    return document_probe(head, is_firefox) ? MATCH_SURE : MATCH_NO;
}

const struct format firefox_format = {
    .name = "firefox",
    .title = "Firefox Profiler JSON (samply, Vernier, Python)",
    .probe = probe_firefox,
    .load = load_firefox,
    .modules_split_functions = true,
    .meaning = "The profiler looks at each thread at intervals, whether it runs or waits, so "
               "samples add up over threads to more than the time that passed. The metric cpu, "
               "where there is one, gives each sample the CPU time that its thread used since the "
               "one before.",
};
