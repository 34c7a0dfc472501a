/* Which metrics of different profiles measure the same thing, and how their values convert. */
#include "ncprof/base/number.h"
#include "ncprof/model/draft.h"
#include "private.h"

/* For a mean of subtracted snapshots that is no whole number. */
#define MEAN_DECIMALS 3

/* What identifies a metric outside its own profile. */
struct measure {
    struct slice name;
    struct slice usual_name;
    struct slice unit_name;
    struct unit unit;
};

static void list_measures(const struct profile *profile, struct measure *measures)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        struct slice name = profile_string(profile, profile->metrics.items[i].name);
        struct slice unit = profile_string(profile, profile->metrics.items[i].unit);
        measures[i] =
            (struct measure){name, metric_meaning(name).usual_name, unit, unit_named(unit)};
        if (slice_is_ignoring_case(name, "time"))
            measures[i].usual_name =
                slice_of(metric_counts_waiting(&profile->metrics.items[i]) ? "wall" : "cpu");
        if (!unit.length || slice_is(metric_meaning(unit).usual_name, "samples"))
            measures[i].unit = (struct unit){UNIT_COUNT, 1, 0};
    }
}

static bool units_convert(const struct measure *a, const struct measure *b)
{
    if (a->unit.family != b->unit.family)
        return false;
    if (a->unit.family == UNIT_OTHER)
        return slice_is_ignoring_case(a->unit_name, b->unit_name.start);
    return MAX(a->unit.factor, b->unit.factor) % MIN(a->unit.factor, b->unit.factor) == 0;
}

static bool measures_match(const struct measure *a, const struct measure *b, bool exactly)
{
    bool namesakes = exactly ? slice_equal(a->name, b->name)
                             : slice_equal_ignoring_case(a->usual_name, b->usual_name);
    return namesakes && units_convert(a, b);
}

/* Pairs metrics one to one, equal names before synonyms: `partners` gives the metric of `b` for
 * each of `a`, or NO_INDEX. Returns the number of pairs. */
static size_t pair_metrics(const struct profile *a, const struct profile *b, uint32_t *partners)
{
    struct measure left[LIMIT_METRICS];
    struct measure right[LIMIT_METRICS];
    bool taken[LIMIT_METRICS] = {false};
    list_measures(a, left);
    list_measures(b, right);
    memset(partners, 0xff, LIMIT_METRICS * sizeof *partners);

    size_t pairs = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < a->metrics.count; i++)
            for (uint32_t j = 0; j < b->metrics.count && partners[i] == NO_INDEX; j++)
                if (!taken[j] && measures_match(&left[i], &right[j], pass == 0)) {
                    partners[i] = j;
                    taken[j] = true;
                    pairs++;
                }
    return pairs;
}

bool merge_metrics_overlap(const struct profile *a, const struct profile *b)
{
    uint32_t partners[LIMIT_METRICS];
    return pair_metrics(a, b, partners) > 0;
}

static void list_with_units(const struct profile *profile, struct text *out)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        text_format(out, "%s%.*s", i ? ", " : "",
                    SLICE_EXCERPT(profile_string(profile, metric->name)));
        if (metric->unit)
            text_format(out, " (%.*s)", SLICE_EXCERPT(profile_string(profile, metric->unit)));
    }
}

static bool refuse_metrics(struct merge *merge, const struct part *part)
{
    const struct profile *merged = merge->merged;
    struct text message = {0};
    text_add_string(&message, "no metric in common: it has ");
    list_with_units(part->profile, &message);
    text_format(&message, ", but %s %s ", profile_string(merged, merge->first_name).start,
                merge->count == 1 ? "has" : "and the other files before it share");
    list_with_units(merged, &message);
    error_record(merge->builder.error, "%s", text_string(&message));
    text_free(&message);
    return false;
}

static void adopt_metrics(struct merge *merge, const struct profile *source)
{
    struct builder *builder = &merge->builder;
    for (size_t i = 0; i < source->metrics.count; i++) {
        const struct metric *metric = &source->metrics.items[i];
        struct metric *fresh = builder_metric_at(builder, builder_append_metric(builder));
        fresh->name = builder_string(builder, profile_string(source, metric->name));
        fresh->unit = builder_string(builder, profile_string(source, metric->unit));
        fresh->kind = metric->kind;
    }
}

/* Removes the merged metrics that have no partner, and remembers those of either side by name. */
static void narrow_metrics(struct merge *merge, const struct profile *source, uint32_t *partners)
{
    struct profile *merged = merge->merged;
    bool used[LIMIT_METRICS] = {false};
    uint32_t numbers[LIMIT_METRICS];
    size_t kept = 0;
    for (size_t i = 0; i < merged->metrics.count; i++) {
        struct metric *metric = &merged->metrics.items[i];
        numbers[i] = partners[i] == NO_INDEX ? NO_INDEX : (uint32_t)kept;
        if (partners[i] == NO_INDEX) {
            interner_add(&merge->left_out_metrics, profile_string(merged, metric->name));
            VEC_FREE(&merged->samples.values.items[i]);
            graph_values_free(&merged->graph.values.items[i]);
            continue;
        }
        used[partners[i]] = true;
        partners[kept] = partners[i];
        merge->votes[kept] = merge->votes[i];
        merge->uncounted[kept] = merge->uncounted[i];
        merged->samples.values.items[kept] = merged->samples.values.items[i];
        merged->graph.values.items[kept] = merged->graph.values.items[i];
        merged->metrics.items[kept++] = *metric;
    }
    if (kept < merged->metrics.count)
        event_log_renumber(&merged->events, numbers);
    merged->metrics.count = merged->samples.values.count = merged->graph.values.count = kept;
    for (size_t i = 0; i < source->metrics.count; i++)
        if (!used[i])
            interner_add(&merge->left_out_metrics,
                         profile_string(source, source->metrics.items[i].name));
}

static const struct metric *own_metric(const struct part *part, uint32_t merged)
{
    return &part->profile->metrics.items[part->columns[merged].metric];
}

static void multiply(struct merge *merge, int64_t *product, int64_t factor)
{
    if (__builtin_mul_overflow(*product, factor, product))
        error_record(merge->builder.error, "a value overflows 64 bits in the finer unit");
}

static void require_decimals(struct builder *builder, uint32_t index, unsigned decimals)
{
    struct metric *metric = &draft_profile(builder)->metrics.items[index];
    if (decimals > metric->decimals) {
        builder_scale_metric(builder, index,
                             (struct ratio){power_of_ten(decimals - metric->decimals), 1});
        metric->decimals = decimals;
    }
}

/* Brings the merged metric and its column to the finer of their units. */
static void align_units(struct merge *merge, struct part *part, uint32_t index)
{
    struct builder *builder = &merge->builder;
    struct metric *metric = builder_metric_at(builder, index);
    const struct metric *own = own_metric(part, index);
    struct slice unit = profile_string(part->profile, own->unit);
    int64_t own_factor = unit_named(unit).factor;
    int64_t merged_factor = profile_metric_unit(merge->merged, index).factor;
    if (own_factor < merged_factor) {
        builder_scale_metric(builder, index, (struct ratio){merged_factor / own_factor, 1});
        metric->unit = builder_string(builder, unit);
    }
    struct ratio *ratio = &part->columns[index].ratio;
    *ratio = (struct ratio){MAX(own_factor / merged_factor, 1), 1};
    /* Levels are divided by the number of added files, so the base's mean is scaled to match. */
    unsigned decimals = own->decimals;
    if (part->role == MERGE_SUBTRACTED && metric->kind == METRIC_LEVEL) {
        int64_t added = merge->merged->recording.files[SIDE_AFTER];
        ratio->divisor = part->profile->recording.files[SIDE_AFTER];
        multiply(merge, &ratio->multiplier, added);
        if (added % ratio->divisor)
            decimals = MAX(decimals, MEAN_DECIMALS);
    }
    require_decimals(builder, index, decimals);
    multiply(merge, &ratio->multiplier, power_of_ten(metric->decimals - own->decimals));
    if (part->role == MERGE_SUBTRACTED)
        multiply(merge, &ratio->multiplier, -1);
}

/* A level and waiting prevail, since a sum or a share of work would be wrong for the part that has
 * them. A counter stays one only among counters, and the difference of two is an amount. */
static void merge_meaning(struct metric *metric, const struct metric *own, enum merge_role role)
{
    if (own->kind == METRIC_LEVEL || metric->kind == METRIC_LEVEL)
        metric->kind = METRIC_LEVEL;
    else if (own->kind != metric->kind || role == MERGE_SUBTRACTED)
        metric->kind = METRIC_AMOUNT;
    if (metric->subject == SUBJECT_UNKNOWN || metric_counts_waiting(own))
        metric->subject = own->subject;
}

static void add_sample_counts(struct merge *merge, const struct part *part, uint32_t index)
{
    struct metric *metric = &merge->merged->metrics.items[index];
    const struct metric *own = own_metric(part, index);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (part->role == MERGE_SUBTRACTED || (own->total[side] && !own->samples[side]))
            merge->uncounted[index] = true;
        builder_add(&merge->builder, &metric->samples[part_side(part, side)], own->samples[side]);
    }
}

static void note_synonym(struct merge *merge, const struct part *part, uint32_t index)
{
    const struct profile *merged = merge->merged;
    struct slice name = profile_string(merged, merged->metrics.items[index].name);
    struct slice own = profile_string(part->profile, own_metric(part, index)->name);
    if (!slice_is_ignoring_case(name, own.start))
        builder_note(&merge->builder, "the metric %.*s of some files is counted as %.*s",
                     SLICE_EXCERPT(own), SLICE_EXCERPT(name));
}

/* A default that may only stand in for an all-zero one counts for less than any other. */
static uint64_t vote_weight(const struct profile *profile)
{
    bool has_zero = false;
    bool is_first_with_values = true;
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        bool zero = metric_is_zero(&profile->metrics.items[i]);
        has_zero |= zero;
        is_first_with_values &= zero || i >= profile->recording.default_metric;
    }
    return has_zero && is_first_with_values ? 1 : UINT64_C(1) << 32;
}

bool merge_metrics_align(struct merge *merge, struct part *part)
{
    struct profile *merged = merge->merged;
    uint32_t partners[LIMIT_METRICS];
    if (merge->count == 0)
        adopt_metrics(merge, part->profile);
    if (!pair_metrics(merged, part->profile, partners) && merge->count)
        return refuse_metrics(merge, part);
    narrow_metrics(merge, part->profile, partners);

    for (uint32_t i = 0; i < merged->metrics.count; i++) {
        part->columns[i].metric = partners[i];
        merge_meaning(&merged->metrics.items[i], own_metric(part, i), part->role);
        if (partners[i] == part->profile->recording.default_metric)
            merge->votes[i] += vote_weight(part->profile);
        note_synonym(merge, part, i);
        align_units(merge, part, i);
        add_sample_counts(merge, part, i);
    }
    return !merge->builder.error->failed;
}

static void note_left_out_metrics(struct merge *merge)
{
    const struct interner *names = &merge->left_out_metrics;
    if (!names->keys.count)
        return;
    struct text list = {0};
    for (size_t i = 0; i < MIN(names->keys.count, LIMIT_METRICS); i++)
        text_format(&list, "%s%.*s", i ? ", " : "", SLICE_EXCERPT(names->keys.items[i]));
    builder_note(&merge->builder, "left out the metrics that only some files have: %s",
                 text_string(&list));
    text_free(&list);
}

/* The default is that of most files, so that one odd file cannot change it by coming first. */
void merge_metrics_finish(struct merge *merge)
{
    struct profile *merged = merge->merged;
    uint32_t favourite = 0;
    for (uint32_t i = 0; i < merged->metrics.count; i++) {
        if (merge->votes[i] >= merge->votes[favourite])
            favourite = i;
        if (merge->uncounted[i])
            memset(merged->metrics.items[i].samples, 0, sizeof merged->metrics.items[i].samples);
    }
    /* A gmon file too short to have any time votes for calls, which a sum should not. */
    merged->recording.default_metric = merged->graph.propagated ? 0 : favourite;
    note_left_out_metrics(merge);
}
