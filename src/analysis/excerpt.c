#include "ncprof/analysis/excerpt.h"

#include "ncprof/analysis/match.h"
#include "ncprof/base/number.h"

/* What the steps ask for. */
struct choice {
    const struct profile *profile;
    struct interval span;
    struct interval compared; /* with the rest of `span`; empty if there is no such step */
    bool by_time;
    bool *files; /* by file: whether the steps on labels keep it */
    bool by_file;
};

const char *why_no_times(const struct profile *profile, uint32_t metric)
{
    if (profile_has_times(profile, metric))
        return NULL;
    return "this profile does not say when its samples were taken. perf, Java Flight Recorder, V8, "
           "Chrome, Firefox and xctrace recordings do, and so do several pprof files that are "
           "opened together";
}

int64_t profile_length(const struct profile *profile, enum side side)
{
    const struct timing *timing = &profile->recording.timing[side];
    int64_t length = timing->span.to - timing->span.from;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series_file *file = &profile->series.items[i];
        if (file->side == side && file->time)
            length =
                MAX(length, file->time - timing->span.from + MIN(file->duration, INT64_MAX / 4));
    }
    return length;
}

static struct interval on_own_clock(const struct profile *profile, enum side side,
                                    struct interval span)
{
    int64_t origin = profile->recording.timing[side].span.from;
    if (__builtin_add_overflow(span.from, origin, &span.from))
        span.from = INT64_MAX;
    if (__builtin_add_overflow(span.to, origin, &span.to))
        span.to = INT64_MAX;
    return span;
}

static bool starts_in(const struct profile *profile, const struct series_file *file,
                      struct interval span)
{
    return interval_holds(on_own_clock(profile, file->side, span), file->time);
}

static void weigh_events(const struct profile *profile, uint32_t metric, struct interval span,
                         int64_t *values)
{
    struct interval spans[] = {on_own_clock(profile, SIDE_AFTER, span),
                               on_own_clock(profile, SIDE_BEFORE, span)};
    bool compares = profile_compares(profile);
    struct event_cursor cursor = {&profile->events, metric,
                                  .wanted = interval_cover(spans[0], spans[compares])};
    for (const struct event *event = &cursor.event; span.from < span.to && event_next(&cursor);) {
        enum side side = compares ? profile->samples.list.items[event->sample].side : SIDE_AFTER;
        int64_t *sum = &values[event->sample];
        *sum = (int64_t)((uint64_t)*sum + (uint64_t)event_weight_in(event, spans[side]));
    }
}

void profile_weigh_interval(const struct profile *profile, uint32_t metric, struct interval span,
                            int64_t *values)
{
    bool is_all = span.from == 0 && span.to == INT64_MAX;
    if (!is_all && event_count(&profile->events, metric)) {
        weigh_events(profile, metric, span, values);
        return;
    }
    for (size_t i = 0; i < profile->samples.list.count; i++) {
        const struct series_file *file = profile_file_of(profile, i);
        if (is_all || (file ? starts_in(profile, file, span) : interval_holds(span, 0)))
            values[i] += profile->samples.values.items[metric].items[i];
    }
}

/* A step is about files if it matches one by its name alone. */
static void choose_files(struct choice *choice, const struct step *step)
{
    const struct profile *profile = choice->profile;
    struct error unused = {0}; /* the view reports a bad step */
    bool *marks = match_label_sets(profile, slice_of(step->argument), NULL, &unused), any = false;
    for (size_t i = 0; marks && i < profile->series.count; i++)
        any |= marks[profile->series.items[i].label_set];
    for (size_t i = 0; any && i < profile->series.count; i++)
        choice->files[i] &=
            marks[profile->series.items[i].label_set] == (step->kind == STEP_TAGFOCUS);
    choice->by_file |= any;
    error_clear(&unused);
    free(marks);
}

static bool choose_time(struct choice *choice, const struct step *step, uint32_t metric,
                        struct error *error)
{
    struct interval span;
    if (!parse_interval(slice_of(step->argument), &span, error))
        return false;
    if (why_no_times(choice->profile, metric))
        return error_set(error, "%s", why_no_times(choice->profile, metric));
    if (step->kind == STEP_TIME)
        choice->span = interval_overlap(choice->span, span);
    else if (profile_compares(choice->profile) || choice->compared.to)
        return error_set(error, "this is a comparison already");
    else
        choice->compared = span;
    choice->by_time = true;
    return true;
}

static bool is_chosen(const struct choice *choice, size_t file, struct interval span)
{
    const struct series_file *own = &choice->profile->series.items[file];
    return choice->files[file] && (!choice->by_time || starts_in(choice->profile, own, span));
}

/* A file with no times inside lasts all its length at its start. */
static int64_t duration_in(const struct profile *profile, enum side side, struct interval span)
{
    struct interval own = on_own_clock(profile, side, span);
    int64_t sum = 0;
    if (!profile->series.count || !profile->series.items[0].time) {
        span = interval_overlap(span, (struct interval){0, profile_length(profile, side)});
        return span.to - span.from;
    }
    for (size_t i = 0; profile->recording.timing[side].duration && i < profile->series.count; i++) {
        const struct series_file *file = &profile->series.items[i];
        struct interval part = interval_overlap(
            own, (struct interval){file->time, file->time + MIN(file->duration, INT64_MAX / 4)});
        if (file->side == side)
            sum += file->has_events ? part.to - part.from
                                    : interval_holds(own, file->time) * file->duration;
    }
    return sum;
}

static void copy_values(struct profile *part, const struct choice *choice, uint32_t metric)
{
    const struct profile *whole = choice->profile;
    VEC_PAD(&part->samples.values.items[metric], part->samples.list.count);
    int64_t *values = part->samples.values.items[metric].items;
    struct interval span = choice->span, compared = choice->compared;
    profile_weigh_interval(whole, metric, compared.to ? compared : span, values);
    if (!compared.to || !values)
        return;
    values += whole->samples.list.count;
    profile_weigh_interval(whole, metric, (struct interval){span.from, compared.from}, values);
    profile_weigh_interval(whole, metric, (struct interval){compared.to, span.to}, values);
}

/* The side of the excerpt that a file is on, or SIDE_COUNT if it is left out. */
static enum side side_of_file(const struct choice *choice, size_t file)
{
    if (!is_chosen(choice, file, choice->span))
        return SIDE_COUNT;
    if (!choice->compared.to)
        return choice->profile->series.items[file].side;
    return is_chosen(choice, file, choice->compared) ? SIDE_AFTER : SIDE_BEFORE;
}

/* Levels are a mean of the files chosen, and the counters of one process are its last. */
static void combine_files(struct excerpt *excerpt, const struct choice *choice, uint32_t asked)
{
    struct profile *part = &excerpt->profile;
    const struct series_file *files = part->series.items, *last[SIDE_COUNT + 1] = {0};
    uint32_t counts[SIDE_COUNT + 1] = {0};
    for (size_t i = 0; i < part->series.count; i++) {
        counts[side_of_file(choice, i)] += files[i].count;
        last[side_of_file(choice, i)] = &files[i];
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        part->recording.files[side] = MAX(counts[side], part->recording.files[side] > 0);
    for (uint32_t metric = 0; metric < part->metrics.count; metric++) {
        enum metric_kind kind = part->metrics.items[metric].kind;
        int64_t *values = part->samples.values.items[metric].items;
        if (kind == METRIC_COUNTER && metric == asked)
            excerpt->every_snapshot = allocate(part->samples.list.count, sizeof *values);
        for (size_t i = 0; kind != METRIC_AMOUNT && i < part->samples.list.count; i++) {
            const struct series_file *file = profile_file_of(part, i);
            enum side side = part->samples.list.items[i].side;
            values[i] = file && choice->files[file - files] ? values[i] : 0;
            if (kind == METRIC_COUNTER && metric == asked)
                excerpt->every_snapshot[i] = values[i];
            if (kind == METRIC_COUNTER && part->recording.timing[side].is_one_process &&
                file != last[side])
                values[i] = 0;
        }
    }
}

static void sum_totals(struct profile *part, const struct profile *whole)
{
    for (size_t index = 0; index < part->metrics.count; index++) {
        struct metric *metric = &part->metrics.items[index];
        const struct metric *all = &whole->metrics.items[index];
        uint64_t sums[SIDE_COUNT] = {0};
        for (size_t i = 0; i < part->samples.list.count; i++)
            sums[part->samples.list.items[i].side] +=
                magnitude(part->samples.values.items[index].items[i]);
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            enum side own = profile_compares(whole) ? side : SIDE_AFTER;
            metric->total[side] = (int64_t)MIN(sums[side], INT64_MAX);
            metric->samples[side] = 0;
            if (all->samples[own] && all->total[own] && metric->total[side])
                round_to_integer(MAX((amount)all->samples[own] * (amount)metric->total[side] /
                                         (amount)all->total[own],
                                     1),
                                 &metric->samples[side]);
        }
    }
}

static void set_timing(struct recording *recording, const struct choice *choice)
{
    struct timing *timing = recording->timing;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        timing[side].duration = duration_in(choice->profile, side, choice->span);
    if (choice->compared.to) {
        timing[SIDE_BEFORE] = timing[SIDE_AFTER];
        timing[SIDE_AFTER].duration = duration_in(choice->profile, SIDE_AFTER, choice->compared);
        timing[SIDE_BEFORE].duration -= timing[SIDE_AFTER].duration;
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        timing[side].window = timing[side].duration;
    recording->duration = timing[SIDE_AFTER].duration;
}

/* To compare a range with the rest, each sample is there twice: once on each side. */
static struct excerpt *make_excerpt(const struct choice *choice, uint32_t metric)
{
    const struct profile *whole = choice->profile;
    struct excerpt *excerpt = allocate(1, sizeof *excerpt);
    struct profile *part = &excerpt->profile;
    *part = *whole;
    memset(&part->metrics, 0, sizeof part->metrics);
    memset(&part->samples.list, 0, sizeof part->samples.list);
    memset(&part->samples.values, 0, sizeof part->samples.values);
    VEC_APPEND(&part->metrics, whole->metrics.items, whole->metrics.count);
    VEC_APPEND(&part->samples.list, whole->samples.list.items, whole->samples.list.count);
    VEC_PAD(&part->samples.values, whole->metrics.count);
    for (size_t i = 0; choice->compared.to && i < whole->samples.list.count; i++) {
        VEC_PUSH(&part->samples.list, whole->samples.list.items[i]);
        VEC_LAST(&part->samples.list).side = SIDE_BEFORE;
    }
    part->recording.files[SIDE_BEFORE] += choice->compared.to > 0;
    for (uint32_t each = 0; each < whole->metrics.count; each++)
        copy_values(part, choice, each);
    if (choice->by_time)
        set_timing(&part->recording, choice);
    if (part->series.count)
        combine_files(excerpt, choice, metric);
    sum_totals(part, whole);
    return excerpt;
}

/* Free its `files`. */
static struct choice choice_of_all(const struct profile *profile)
{
    bool *files = allocate(profile->series.count, sizeof *files);
    memset(files, true, profile->series.count);
    return (struct choice){profile, {0, INT64_MAX}, .files = files};
}

struct excerpt *excerpt_open(const struct profile *profile, const step_list *steps, uint32_t metric,
                             struct error *error)
{
    struct choice choice = choice_of_all(profile);
    for (size_t i = 0; i < steps->count && !error->failed; i++) {
        const struct step *step = &steps->items[i];
        if (profile->series.count && (step->kind == STEP_TAGFOCUS || step->kind == STEP_TAGIGNORE))
            choose_files(&choice, step);
        else if (step_is_timed(step->kind) && !choose_time(&choice, step, metric, error))
            error_add_context(error, step_name(step->kind));
    }
    if (choice.compared.to) {
        choice.compared = interval_overlap(choice.compared, choice.span);
        if (choice.compared.from == choice.compared.to)
            error_record(error, "diff-time: the range lies outside that of the time step");
    }
    bool has_snapshots = false;
    for (size_t i = 0; i < profile->metrics.count; i++)
        has_snapshots |= profile->metrics.items[i].kind != METRIC_AMOUNT;
    const struct timing *timing = profile->recording.timing;
    bool needed = choice.by_time || (choice.by_file && has_snapshots) ||
                  timing[SIDE_AFTER].is_one_process || timing[SIDE_BEFORE].is_one_process;
    struct excerpt *excerpt = needed && !error->failed ? make_excerpt(&choice, metric) : NULL;
    free(choice.files);
    return excerpt;
}

/* As in pprof, the mean of a comparison is its change divided by the change in the count, and
 * shares are of the mean before. */
static void subtract_before(struct profile *part)
{
    for (size_t index = 0; index < part->metrics.count; index++) {
        struct metric *metric = &part->metrics.items[index];
        metric->total[SIDE_AFTER] = metric->total[SIDE_BEFORE];
        metric->has_negative = true;
        for (size_t i = 0; i < part->samples.list.count; i++)
            if (part->samples.list.items[i].side == SIDE_BEFORE)
                part->samples.values.items[index].items[i] *= -1;
    }
    for (size_t i = 0; i < part->samples.list.count; i++)
        part->samples.list.items[i].side = SIDE_AFTER;
    part->recording.files[SIDE_BEFORE] = 0;
}

struct excerpt *excerpt_with_counts(const struct profile *profile, struct excerpt *excerpt,
                                    uint32_t metric, struct error *error)
{
    if (profile->graph.kind != GRAPH_NONE) {
        error_record(error,
                     "--mean needs stacks; --sort=self-per-call orders by the cost of a call");
        excerpt_free(excerpt);
        return NULL;
    }
    if (!excerpt) {
        struct choice all = choice_of_all(profile);
        excerpt = make_excerpt(&all, metric);
        free(all.files);
    }
    struct profile *part = &excerpt->profile;
    if (profile_compares(part))
        subtract_before(part);
    struct sample_table *samples = &part->samples;
    size_t count = samples->list.count;
    for (size_t i = 0; i < part->metrics.count; i++)
        VEC_PAD(&samples->values.items[i], 2 * count);
    for (size_t i = 0; i < count; i++) {
        struct sample copy = samples->list.items[i];
        copy.side = SIDE_BEFORE;
        VEC_PUSH(&samples->list, copy);
        samples->values.items[metric].items[count + i] = samples->values.items[0].items[i];
    }
    part->metrics.items[metric].total[SIDE_BEFORE] = part->metrics.items[0].total[SIDE_AFTER];
    /* A mean has no growth, and no figure for each file. */
    part->metrics.items[metric].kind = METRIC_AMOUNT;
    free(excerpt->every_snapshot);
    excerpt->every_snapshot = NULL;
    return excerpt;
}

void excerpt_free(struct excerpt *excerpt)
{
    if (!excerpt)
        return;
    struct profile *part = &excerpt->profile;
    for (size_t metric = 0; metric < part->samples.values.count; metric++)
        VEC_FREE(&part->samples.values.items[metric]);
    VEC_FREE(&part->samples.values);
    VEC_FREE(&part->samples.list);
    VEC_FREE(&part->metrics);
    free(excerpt->every_snapshot);
    free(excerpt);
}
