#include "ncprof/present/facts.h"

#include <inttypes.h>
#include <math.h>

#include "ncprof/present/rates.h"

/* With fewer samples than this, a function at 10% is known only to within two fifths of itself. */
#define FEW_SAMPLES 250
#define NOTEWORTHY_SHARE 0.01

void describe_share_left(const struct view *view, const struct summary *summary, struct text *out)
{
    /* An amount over a range of time is part of the whole recording; a snapshot is no such part. */
    const struct metric *recorded = &view->recorded->metrics.items[view->spec.metric];
    struct weight all = {{recorded->total[SIDE_AFTER], recorded->total[SIDE_BEFORE]}};
    if (weight_is_zero(summary->left))
        text_add_string(out, "nothing");
    else
        text_add_percent(
            out,
            weight_share(summary->left, recorded->kind == METRIC_AMOUNT ? all : view_whole(view)));
}

const char *describe_shared(const struct view *view)
{
    if (metric_counts_waiting(view->metric) && steps_have(&view->spec.steps, STEP_NO_WAITING))
        return "the busy samples";
    return steps_have(&view->spec.steps, STEP_TIME) ? "the range" : WHOLE_PROFILE;
}

void describe_waiting(const struct summary *summary, const char *separator, struct text *out)
{
    if (weight_is_zero(summary->waiting))
        return;
    text_add_string(out, separator);
    text_add_percent(out, weight_share(summary->waiting, summary->left));
    text_add_string(out, " waiting");
}

const char *why_no_callers(const struct profile *profile)
{
    if (profile->graph.kind != GRAPH_LIST)
        return NULL;
    return "this profile is a list of functions: it records no callers, so it has only a flat view";
}

void describe_title(const struct profile *profile, struct text *out)
{
    static const char *const keys[] = {"service", "type", "zone", "version", "time range"};
    bool cloud = profile_detail(profile, "service").length && !profile_compares(profile);
    for (size_t i = 0; cloud && i < COUNT_OF(keys); i++)
        if (profile_detail(profile, keys[i]).length)
            text_format(out, "%s%.*s", out->length ? " " : "",
                        SLICE_ARGS(profile_detail(profile, keys[i])));
    if (!cloud)
        text_add(out, profile_string(profile, profile->recording.title));
}

void describe_step(const struct step *step, struct text *out)
{
    text_format(out, "%s%s%s", step_name(step->kind), *step->argument ? " " : "", step->argument);
}

void describe_step_briefly(const struct step *step, struct text *out)
{
    struct slice list = slice_of(step->argument);
    bool by_label = step->kind == STEP_TAGFOCUS || step->kind == STEP_TAGIGNORE;
    if (step->kind == STEP_TAGROOT && !list.length) {
        text_add_string(out, "threads merged");
        return;
    }
    if (step->kind != STEP_PATH && (by_label || !slice_take_prefix(&list, "="))) {
        describe_step(step, out);
        return;
    }
    bool from_leaf = slice_take_prefix(&list, PATH_ANY_CALLERS);
    bool functions =
        exact_take_grouping(&list) == BY_FUNCTIONS && step->kind != STEP_COLLAPSE_MODULE;
    struct text name = {0};
    size_t count = 0;
    while (!(from_leaf && count) && exact_take_name(&list, &name))
        count++;
    text_format(out, "%s ", step_name(step->kind));
    if (step->kind == STEP_PATH)
        text_add_string(out, from_leaf ? "from " : "to ");
    else if (count > 1)
        text_add_string(out, "... ");
    if (functions)
        spell_name(name_without_module(text_slice(&name)), NAMES_SHORT, out);
    else
        text_add(out, text_slice(&name));
    text_free(&name);
}

struct text *facts_add(fact_list *facts, const char *key)
{
    VEC_PUSH(facts, (struct fact){.key = key});
    return &VEC_LAST(facts).value;
}

struct text *facts_add_paragraph(fact_list *facts)
{
    return facts_add(facts, "");
}

void facts_add_heading(fact_list *facts, const char *heading)
{
    text_add_string(facts_add(facts, NULL), heading);
}

static void add_quantity(fact_list *facts, const char *key, amount value, struct unit unit,
                         bool exact)
{
    if (exact)
        text_add_exact(facts_add(facts, key), value);
    else
        text_add_amount(facts_add(facts, key), value, unit);
}

static void add_side(fact_list *facts, const char *key, const struct view *view,
                     struct weight weight, enum side side, bool exact)
{
    if (exact)
        view_side_exact(view, weight, side, facts_add(facts, key));
    else
        add_quantity(facts, key, view_side_amount(view, weight, side), view->unit, false);
}

static void add_whole(fact_list *facts, const char *key, const struct view *view,
                      struct weight whole, bool exact)
{
    if (view->spec.mean)
        add_quantity(facts, key, view_denominator(view, whole), view->unit, exact);
    else
        add_side(facts, key, view, whole, denominator_side(whole), exact);
}

static void add_count(fact_list *facts, const char *key, int64_t count, bool exact)
{
    (exact ? text_add_integer : text_add_grouped)(facts_add(facts, key), count);
}

static void add_totals(fact_list *facts, const struct view *view, const struct summary *summary,
                       bool exact)
{
    const uint32_t *files = view->profile->recording.files;
    bool comparison = profile_compares(view->profile);
    add_whole(facts, "total", view, view_whole(view), exact);
    if (comparison) {
        add_side(facts, "before", view, view_whole(view), SIDE_BEFORE, exact);
        add_side(facts, "after", view, view_whole(view), SIDE_AFTER, exact);
    }
    for (size_t i = 0; i < view->spec.steps.count; i++)
        describe_step(&view->spec.steps.items[i], facts_add(facts, "step"));
    if (view->spec.steps.count)
        add_whole(facts, "left", view, summary->left, exact);
    if (metric_counts_waiting(view->metric) && weight_share(summary->unknown, summary->left) < 1)
        add_whole(facts, "waiting", view, summary->waiting, exact);
    if (!weight_is_zero(summary->unknown))
        add_whole(facts, "state unknown", view, summary->unknown, exact);
    if (view_is_sampled(view) && comparison)
        add_count(facts, "samples before", view->metric->samples[SIDE_BEFORE], exact);
    if (view_is_sampled(view))
        add_count(facts, comparison ? "samples after" : "samples",
                  view->metric->samples[SIDE_AFTER], exact);
    if ((int64_t)files[SIDE_AFTER] + files[SIDE_BEFORE] > 1)
        add_count(facts, "files", (int64_t)files[SIDE_AFTER] + files[SIDE_BEFORE], exact);
    if (profile_averages(view->profile, view->metric))
        text_add_string(facts_add(facts, "figures"),
                        "the mean for each file, since a sum of snapshots means nothing");
    else if (view->combines_files)
        text_add_string(facts_add(facts, "figures"), "those of the last file: all are snapshots of "
                                                     "one process, and its counters never fall");
    else if (MAX(files[SIDE_AFTER], files[SIDE_BEFORE]) > 1)
        text_add_string(facts_add(facts, "figures"), "the sum of the files");
}

static void add_rates(fact_list *facts, const struct view *view, bool exact)
{
    const struct timing *timing = view->profile->recording.timing;
    if (can_compare_per_second(view->profile, view->spec.metric)) {
        add_quantity(facts, "duration before", (amount)timing[SIDE_BEFORE].duration,
                     (struct unit){UNIT_TIME, 1, 0}, exact);
        if (view->scale.basis != BASIS_TOTAL)
            text_format(facts_add(facts, "basis"), "per %s", basis_names[view->scale.basis]);
    }
    struct scale plain = spec_scale_on(&view->spec, view->profile, view->spec.metric, BASIS_RUN);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        amount total = scale_apply(&plain, view->metric->total[side], side);
        struct text rate = {0};
        if (describe_rate(view, total, timing[side].duration, &rate))
            *facts_add(facts, side == SIDE_BEFORE ? "rate before" : "rate") = rate;
    }
}

static void add_recording(fact_list *facts, const struct profile *profile, bool exact)
{
    if (profile->recording.time)
        text_add_time(facts_add(facts, "time"), profile->recording.time);
    if (profile->recording.duration)
        add_quantity(facts, "duration", (amount)profile->recording.duration,
                     (struct unit){UNIT_TIME, 1, 0}, exact);
    if (profile->recording.period && !profile_detail(profile, "interval").length) {
        struct slice unit = profile_string(profile, profile->recording.period_unit);
        add_quantity(facts, "period", (amount)profile->recording.period, unit_named(unit), exact);
        if (exact && unit.length)
            text_add(facts_add(facts, "period unit"), unit);
    }
    for (size_t i = 0; i < profile->details.count; i++)
        text_add(facts_add(facts, profile_string(profile, profile->details.items[i].key).start),
                 profile_string(profile, profile->details.items[i].value));
}

void facts_build(fact_list *facts, const struct view *view, const struct summary *summary,
                 bool exact)
{
    const struct profile *profile = view->profile;
    static const char *const kinds[METRIC_KIND_COUNT] = {"amount", "level", "counter"};
    *facts = (fact_list){0};
    text_add(facts_add(facts, "profile"), profile_string(profile, profile->recording.title));
    text_add(facts_add(facts, "format"), profile_string(profile, profile->recording.format));
    text_add(facts_add(facts, "metric"), profile_string(profile, view->metric->name));
    text_add(facts_add(facts, "unit"), profile_string(profile, view->metric->unit));
    text_add_string(facts_add(facts, "metric kind"), kinds[view->metric->kind]);
    add_totals(facts, view, summary, exact);
    profile_list_metrics(profile, facts_add(facts, "metrics"));
    add_recording(facts, profile, exact);
    add_rates(facts, view, exact);
    if (profile->graph.kind == GRAPH_NONE)
        add_count(facts, "stacks", (int64_t)profile->samples.list.count, exact);
    facts_add_notes(facts, view, summary);
}

static void add_share_note(fact_list *facts, const struct view *view, struct weight part,
                           const char *words)
{
    double share = weight_share(part, view_whole(view));
    if (share < NOTEWORTHY_SHARE)
        return;
    struct text *note = facts_add(facts, "note");
    text_add_percent(note, share);
    text_add_string(note, words);
}

bool symbols_would_help(const struct profile *profile)
{
    /* The formats that go by module were symbolised, as far as could be, by their own tools. */
    for (size_t i = 0; !profile->recording.modules_split_functions && i < profile->locations.count;
         i++)
        if (profile->locations.items[i].unsymbolized && profile->locations.items[i].address)
            return true;
    return false;
}

static void warn_of_step(fact_list *facts, const struct view *view, const struct step *step)
{
    struct text *note = facts_add(facts, "note");
    struct slice key = slice_of(step->argument);
    key = slice_head(key, slice_find(key, "="));
    text_add_string(note, "the step ");
    describe_step(step, note);
    text_add_string(note, " matches nothing");
    if (step->kind == STEP_MINE)
        text_add_string(note, ": no code here is known as the program's own; --own=RE names it");
    if ((step->kind == STEP_TAGFOCUS || step->kind == STEP_TAGIGNORE) &&
        step->argument[key.length] && !profile_find_key(view->profile, key)) {
        text_format(note, ": the profile has no label '%.*s'; ", SLICE_EXCERPT(key));
        profile_list_keys(view->profile, note);
    }
}

void facts_add_warnings(fact_list *facts, const struct view *view)
{
    const struct profile *profile = view->profile;
    for (size_t i = 0; i < profile->notes.count; i++)
        text_add(facts_add(facts, "note"), profile_string(profile, profile->notes.items[i]));
    for (size_t i = 0; i < view->filters.count; i++)
        if (view->filters.items[i].matches_nothing)
            warn_of_step(facts, view, &view->spec.steps.items[view->filters.items[i].step]);
}

void facts_add_notes(fact_list *facts, const struct view *view, const struct summary *summary)
{
    const struct profile *profile = view->profile;
    const int64_t *samples = view->metric->samples;
    int64_t fewest =
        samples[SIDE_BEFORE] ? MIN(samples[SIDE_BEFORE], samples[SIDE_AFTER]) : samples[SIDE_AFTER];
    facts_add_warnings(facts, view);
    if (view->samples->lacks_roots)
        text_add_string(
            facts_add(facts, "note"),
            "the call graph is so deep that some estimated stacks lack their outermost callers");
    if (weight_is_zero(view_whole(view)))
        text_add_string(facts_add(facts, "note"), profile->samples.list.count
                                                      ? "every value of this metric is zero"
                                                      : "the profile has no samples");
    else if (view_is_sampled(view) && fewest < FEW_SAMPLES)
        text_format(facts_add(facts, "note"),
                    "too few samples (%" PRId64
                    ") for fine distinctions: a share of 10%% could be off by %.0f points",
                    fewest, 200 * sqrt(0.1 / (double)fewest));
    add_share_note(facts, view, summary->unsymbolized,
                   symbols_would_help(profile)
                       ? " of the profile ends in addresses with no symbol; " SYMBOLS_ADVICE
                       : " of the profile ends in addresses with no symbol");
    if (!profile->graph.self_unknown)
        add_share_note(facts, view, summary->empty,
                       " of the profile has no stack, and is the row " NO_STACK_NAME);
}

void facts_free(fact_list *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        text_free(&facts->items[i].value);
    VEC_FREE(facts);
}
