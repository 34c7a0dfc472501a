/* Sample types and the other facts about a whole profile, and what they imply. */
#include "pprof.h"

#include "ncprof/base/number.h"
#include "ncprof/formats/heap_sampling.h"

static bool repeats_a_metric(struct builder *builder, uint32_t index)
{
    const struct metric *metric = builder_metric_at(builder, index);
    for (uint32_t i = 0; i < index; i++)
        if (builder_metric_at(builder, i)->name == metric->name &&
            builder_metric_at(builder, i)->unit == metric->unit)
            return true;
    return false;
}

static void name_metric(struct pprof_reader *reader, const Pprof__Profile *rest, uint32_t index)
{
    struct builder *builder = reader->builder;
    struct metric *metric = builder_metric_at(builder, index);
    metric->name = pprof_table_string(reader, rest->sample_type[index]->type);
    metric->unit = pprof_table_string(reader, rest->sample_type[index]->unit);
    if (!metric->name)
        metric->name = builder_string(builder, SLICE("value"));
    struct metric_meaning meaning = metric_meaning(builder_text(builder, metric->name));
    metric->kind = meaning.kind;
    /* Only Go counts from the start. Agents that spell its names otherwise send intervals. */
    if (meaning.kind == METRIC_COUNTER &&
        !slice_equal(meaning.usual_name, builder_text(builder, metric->name)))
        metric->kind = METRIC_AMOUNT;
    metric->subject = meaning.subject;
    while (repeats_a_metric(builder, index) && !reader->error->failed)
        metric->name = builder_format(builder, "%s#%u", builder_text(builder, metric->name).start,
                                      (unsigned)index);
    if (metric->name == pprof_table_string(reader, rest->default_sample_type))
        builder->recording->default_metric = index;
}

static bool has_negative(struct builder *builder, uint32_t metric)
{
    const int64_t *values = builder_values(builder, metric);
    int64_t signs = 0;
    for (size_t i = 0, count = builder_sample_count(builder); i < count; i++)
        signs |= values[i];
    return signs < 0;
}

/* Go's heap?seconds= gives changes in all of its metrics, and other agents only in those of
 * allocation. What is in use cannot grow by more than was allocated. */
static bool is_heap_change(struct builder *builder)
{
    uint32_t allocated = builder_find_metric(builder, SLICE("alloc_space"));
    uint32_t in_use = builder_find_metric(builder, SLICE("inuse_space"));
    if (allocated == NO_INDEX || in_use == NO_INDEX)
        return false;
    for (size_t i = 0; i < builder_sample_count(builder); i++)
        if (builder_values(builder, in_use)[i] > builder_values(builder, allocated)[i])
            return false;
    return true;
}

/* The difference of two readings, as Go's ?seconds= gives, is an amount. */
static void settle_deltas(struct builder *builder, bool has_duration)
{
    bool levels_change = has_duration && is_heap_change(builder);
    for (uint32_t i = 0; has_duration && i < builder_metric_count(builder); i++)
        levels_change |=
            builder_metric_at(builder, i)->kind == METRIC_LEVEL && has_negative(builder, i);
    for (uint32_t i = 0; i < builder_metric_count(builder); i++) {
        struct metric *metric = builder_metric_at(builder, i);
        if ((metric->kind == METRIC_COUNTER && (has_duration || has_negative(builder, i))) ||
            (metric->kind == METRIC_LEVEL && levels_change))
            metric->kind = METRIC_AMOUNT;
    }
}

static enum unit_family family_of(struct builder *builder, uint32_t metric)
{
    return unit_named(builder_text(builder, builder_metric_at(builder, metric)->unit)).family;
}

/* Takes the metric's values for so many samples of this size, if all of them can be. */
static void count_ticks(struct builder *builder, uint32_t metric, int64_t tick)
{
    uint64_t found[SIDE_COUNT] = {0};
    const int64_t *values = builder_values(builder, metric);
    for (uint32_t i = 0, count = (uint32_t)builder_sample_count(builder); i < count; i++) {
        uint64_t size = magnitude(values[i]);
        if (tick > 1 && size % (uint64_t)tick)
            return;
        found[builder_sample_at(builder, i).side] += tick > 1 ? size / (uint64_t)tick : size;
    }
    for (size_t side = 0; side < SIDE_COUNT; side++)
        builder_metric_at(builder, metric)->samples[side] = (int64_t)MIN(found[side], INT64_MAX);
}

/* A count of objects and then one of their bytes, where one sample was taken in each period of
 * bytes. A change in what is in use does not tell how many samples came and went. */
static void count_heap_samples(struct builder *builder, uint32_t objects)
{
    const struct recording *recording = builder->recording;
    const struct metric *bytes = builder_metric_at(builder, objects + 1);
    bool is_held = bytes->subject == SUBJECT_MEMORY && bytes->kind == METRIC_LEVEL;
    if (recording->period > 1 && recording->period_unit == bytes->unit &&
        (is_held || bytes->subject == SUBJECT_ALLOCATION) &&
        builder_metric_at(builder, objects)->subject == bytes->subject)
        heap_count_samples(builder, objects);
}

/* A timer's ticks are real samples. Contention figures are scaled estimates, and are not. */
static void count_real_samples(struct builder *builder)
{
    const struct metric *counts = NULL;
    size_t clocks = 0;
    for (uint32_t i = 0; i < builder_metric_count(builder); i++) {
        struct slice name = builder_text(builder, builder_metric_at(builder, i)->name);
        clocks += family_of(builder, i) == UNIT_TIME;
        if (!counts && slice_is(metric_meaning(name).usual_name, "samples") &&
            family_of(builder, i) == UNIT_COUNT) {
            count_ticks(builder, i, 1);
            counts = builder_metric_at(builder, i);
        }
    }
    for (uint32_t i = 0; i < builder_metric_count(builder); i++) {
        struct metric *metric = builder_metric_at(builder, i);
        if (i && family_of(builder, i) == UNIT_BYTES && family_of(builder, i - 1) == UNIT_COUNT)
            count_heap_samples(builder, i - 1);
        if (family_of(builder, i) != UNIT_TIME)
            continue;
        if (counts && clocks == 1)
            memcpy(metric->samples, counts->samples, sizeof metric->samples);
        else if (builder->recording->period > 1 && metric->unit == builder->recording->period_unit)
            count_ticks(builder, i, builder->recording->period);
    }
}

static bool check_value_counts(struct pprof_reader *reader, size_t types)
{
    size_t values = builder_metric_count(reader->builder);
    if (values && types == 2 * values && reader->has_late_types && reader->has_early_types)
        return error_set(reader->error, "sample types: each is there twice, as when " CONCATENATED);
    if (reader->uneven_at)
        return error_at_byte(reader->error, reader->uneven_at - 1,
                             "a sample does not have %zu values as the first one does", values);
    if (builder_sample_count(reader->builder) && types != values)
        return error_set(reader->error,
                         "sample types: there are %zu, but each sample has %zu: the profile "
                         "is truncated, or is not in pprof's format",
                         types, values);
    if (!types && !reader->strings.count)
        return error_set(
            reader->error,
            "string table: there is none: the profile is truncated, or is not in pprof's format");
    return builder_within(reader->builder, types, LIMIT_METRICS, "metrics");
}

static void resolve_times(struct builder *builder, const Pprof__Profile *rest)
{
    if (rest->time_nanos >= EARLIEST_TIME && rest->time_nanos < LATEST_TIME)
        builder->recording->time = rest->time_nanos;
    else if (rest->time_nanos)
        builder_note(builder, "the start time in the file is not believable, and is left out");
    if (rest->duration_nanos >= 0 && rest->duration_nanos < LONGEST_DURATION)
        builder->recording->duration = rest->duration_nanos;
    else
        builder_note(builder, "the duration in the file is not believable, and is left out");
}

static void resolve_details(struct pprof_reader *reader, const Pprof__Profile *rest)
{
    struct builder *builder = reader->builder;
    reader->loader->drop_frames = pprof_table_string(reader, rest->drop_frames);
    reader->loader->keep_frames = pprof_table_string(reader, rest->keep_frames);
    resolve_times(builder, rest);
    if (rest->n_mapping && !rest->ncprof) {
        builder_detail(builder, "program", pprof_table_text(reader, rest->mapping[0]->filename));
        builder_detail(builder, "build id", pprof_table_text(reader, rest->mapping[0]->build_id));
    }
    builder_detail(builder, "documentation", pprof_table_text(reader, rest->doc_url));
}

void pprof_resolve_metrics(struct pprof_reader *reader, const Pprof__Profile *rest)
{
    struct builder *builder = reader->builder;
    if (!check_value_counts(reader, rest->n_sample_type))
        return;
    for (uint32_t i = 0; i < rest->n_sample_type; i++)
        name_metric(reader, rest, reader->samples_read ? i : builder_append_metric(builder));
    builder->recording->period = MAX(rest->period, 0);
    if (rest->period_type) {
        builder->recording->period_name = pprof_table_string(reader, rest->period_type->type);
        builder->recording->period_unit = pprof_table_string(reader, rest->period_type->unit);
    }
    settle_deltas(builder, rest->duration_nanos != 0);
    count_real_samples(builder);
    resolve_details(reader, rest);
}
