/* Makes samples from the rows that `xctrace export` writes, and says how to run it. */
#include "ncprof/formats/xctrace.h"

#include <unistd.h>

#include "ncprof/base/printable.h"
#include "tables.h"

#define CONTENTS_ROOT "<trace-toc"
#define CONTENTS_BYTES ((size_t)4 << 20)

#define METRIC_SAMPLES 0

static const char *state_label(struct slice state)
{
    if (!state.length || slice_is(state, "Running") || slice_is(state, "Interrupted"))
        return "running";
    return slice_is(state, "Runnable") || slice_is(state, "Preempted") ? "runnable" : "waiting";
}

static uint32_t label_row(struct xctrace_samples *samples, const struct xctrace_row *row,
                          const char *state)
{
    struct builder *builder = samples->builder;
    string_id key[] = {row->process, row->thread, row->state};
    uint32_t index = interner_add(&samples->label_keys, BYTES_OF(key));
    if (index < samples->label_sets.count)
        return samples->label_sets.items[index];
    struct label labels[COUNT_OF(key)];
    size_t count = 0;
    struct slice thread = builder_text(builder, row->thread);
    if (row->process)
        labels[count++] =
            builder_text_label(builder, LABEL_PROCESS, builder_text(builder, row->process));
    if (row->thread)
        labels[count++] = builder_text_label(builder, LABEL_THREAD, thread);
    labels[count++] = builder_text_label(builder, LABEL_STATE, slice_of(state));
    if (!builder->recording->main_thread && slice_starts(thread, "Main Thread"))
        builder->recording->main_thread = row->thread;
    uint32_t label_set = builder_labels(builder, labels, count);
    VEC_PUSH(&samples->label_sets, label_set);
    return label_set;
}

static void add_weight(struct builder *builder, const struct xctrace_row *row, struct event event)
{
    if (row->has_time)
        builder_add_event(builder, &event);
    else
        builder_add_value(builder, event.sample, event.metric, event.weight);
    if (event.weight)
        builder_metric_at(builder, event.metric)->samples[SIDE_AFTER]++;
}

static uint32_t time_metric(struct builder *builder, const char *name)
{
    return builder_metric(builder, slice_of(name), SLICE("nanoseconds"));
}

/* At the first thread that is off its processor, `wall` starts as a copy of `cpu`. */
static void start_wall_time(struct xctrace_samples *samples)
{
    struct builder *builder = samples->builder;
    uint32_t cpu = time_metric(builder, "cpu"), wall = time_metric(builder, "wall");
    builder_copy_metric(builder, cpu, wall);
    builder_metric_at(builder, wall)->samples[SIDE_AFTER] =
        builder_metric_at(builder, cpu)->samples[SIDE_AFTER];
    builder_metric_at(builder, METRIC_SAMPLES)->subject = SUBJECT_WALL;
    builder->recording->thread_key = builder_string(builder, SLICE(LABEL_THREAD));
    samples->has_waits = true;
}

void xctrace_add_row(struct xctrace_samples *samples, const struct xctrace_row *row)
{
    struct builder *builder = samples->builder;
    const char *state = state_label(builder_text(builder, row->state));
    bool runs = strcmp(state, "running") == 0,
         is_time = row->metric && strcmp(row->metric, "cpu") == 0;
    if (is_time && !runs && !samples->has_waits)
        start_wall_time(samples);
    struct sample sample = {row->stack, .label_set = label_row(samples, row, state)};
    struct event event = {.start = row->time,
                          .weight = 1,
                          .sample = builder_sample(builder, sample),
                          .metric = METRIC_SAMPLES};
    add_weight(builder, row, event);
    event.weight = row->weight;
    if (row->metric && (runs || !is_time)) {
        event.metric = builder_metric(builder, slice_of(row->metric),
                                      is_time ? SLICE("nanoseconds") : SLICE("count"));
        add_weight(builder, row, event);
    }
    if (is_time && samples->has_waits) {
        event.metric = time_metric(builder, "wall");
        add_weight(builder, row, event);
    }
    if (row->has_time) {
        samples->first_time = MIN(samples->first_time, row->time);
        samples->last_time = MAX(samples->last_time, row->time);
    }
    samples->period =
        is_time && (!samples->rows || samples->period == row->weight) ? row->weight : 0;
    samples->has_stacks |= row->stack != NO_STACK;
    samples->rows++;
}

static void refuse(struct error *error, const char *reason, struct slice bundle, const char *schema)
{
    struct text path = {0}, word = {0};
    text_format(&path, "%s%.*s", slice_starts(bundle, "-") ? "./" : "", SLICE_ARGS(bundle));
    text_add_shell_word(&word, text_slice(&path));
    error_record(
        error,
        "%s; export the samples with `xctrace export --input %s --xpath "
        "'/trace-toc/run[@number=\"1\"]/data/table[@schema=\"%s\"]' > samples.xml`, and open that",
        reason, text_string(&word), schema);
    text_free(&path);
    text_free(&word);
}

static bool load_xctrace(struct loader *loader)
{
    loader->symbols.replace_names = loader->symbols.return_addresses = true;
    struct builder *builder = loader->builder;
    struct slice head = slice_head(input_peek(loader->input, CONTENTS_BYTES), CONTENTS_BYTES);
    if (!slice_contains(head, XCTRACE_ROOT) && slice_contains(head, CONTENTS_ROOT)) {
        bool has_cycles = slice_contains(head, "schema=\"cpu-profile\"");
        refuse(loader->error, "this is the table of contents of an Instruments trace",
               SLICE("FILE.trace"), has_cycles ? "cpu-profile" : "time-profile");
        return false;
    }
    struct xctrace_samples samples = {.builder = builder, .first_time = INT64_MAX};
    builder_metric(builder, SLICE("samples"), SLICE("count"));
    if (!xctrace_read_tables(loader, &samples))
        refuse(loader->error, "this export has no table with weights and stacks",
               SLICE("FILE.trace"), "time-profile");
    if (samples.rows && !samples.has_stacks)
        error_record(loader->error,
                     "no row of this export has a stack in a form that ncprof knows; in "
                     "Instruments, choose Edit > Deep Copy on the call tree, and open that text");
    if (samples.period)
        builder_set_period(builder, samples.period, samples.has_waits ? "wall" : "cpu",
                           "nanoseconds");
    if (samples.last_time >= samples.first_time)
        builder->recording->duration = samples.last_time - samples.first_time;
    builder_add(builder, &builder->recording->duration, samples.period);
    interner_free(&samples.label_keys);
    VEC_FREE(&samples.label_sets);
    return !loader->error->failed;
}

static enum match probe_xctrace(struct slice head)
{
    return slice_contains(head, XCTRACE_ROOT ">") || slice_contains(head, CONTENTS_ROOT ">")
               ? MATCH_SURE
               : MATCH_NO;
}

const struct format xctrace_format = {
    .name = "xctrace",
    .title = "Instruments XML, from xctrace export",
    .probe = probe_xctrace,
    .load = load_xctrace,
    .modules_split_functions = true,
    .meaning = "Instruments samples the threads that are on a processor, after an interval of time "
               "or of cycles. Threads that wait are seen only if the recording asked for them.",
};

bool is_trace_bundle(const char *folder)
{
    static const char *const parts[] = {"form.template", "instrument_data", "corespace"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(parts) && !found; i++) {
        struct text part = {0};
        text_format(&part, "%s/%s", folder, parts[i]);
        found = access(text_string(&part), F_OK) == 0;
        text_free(&part);
    }
    return found;
}

void refuse_trace_bundle(struct error *error, const char *folder)
{
    refuse(error, "this is an Instruments .trace bundle, a closed format", slice_of(folder),
           "time-profile");
    error_add_context(error, folder);
}
