#include "ncprof/present/facts.h"

#include <inttypes.h>
#include <math.h>

/* With fewer samples than this, a function at 10% is known only to within two fifths of itself. */
#define FEW_SAMPLES 250
#define NOTEWORTHY_SHARE 0.01

static void describe_change(const struct view *view, struct text *out)
{
    amount before = view_side_amount(view, view_whole(view), SIDE_BEFORE);
    amount change = view_amount(view, view_whole(view));
    text_add_amount(out, before, view->unit);
    text_add_string(out, " -> ");
    text_add_amount(out, view_side_amount(view, view_whole(view), SIDE_AFTER), view->unit);
    if (view->spec.normalize) {
        text_add_string(out, " (normalized)");
    } else if (before != 0) {
        text_add_string(out, change > 0 ? " (+" : " (");
        text_add_percent(out, (double)(change / before));
        text_add_char(out, ')');
    }
}

void describe_total(const struct view *view, struct text *out)
{
    const struct metric *metric = view->metric;
    int64_t samples = metric->samples[SIDE_AFTER];
    bool comparison = profile_compares(view->profile);
    if (comparison)
        describe_change(view, out);
    else
        text_add_amount(out, view_total(view), view->unit);
    if (view->unit.family == UNIT_OTHER && metric->unit != metric->name)
        text_format(out, " %s", profile_string(view->profile, metric->unit).start);
    if (!comparison && samples && samples != metric->total[SIDE_AFTER]) {
        text_add_string(out, " in ");
        text_add_grouped(out, samples);
        text_add_string(out, samples == 1 ? " sample" : " samples");
    }
    struct slice interval = profile_detail(view->profile, "interval");
    if (interval.length && view->unit.family == UNIT_COUNT)
        text_format(out, " every %.*s", SLICE_EXCERPT(interval));
    if (profile_averages(view->profile, metric) && comparison)
        text_add_string(out, ", mean for each file");
    else if (profile_averages(view->profile, metric))
        text_format(out, ", mean of %" PRIu32 " files", view->profile->recording.files[SIDE_AFTER]);
    if (profile_detail(view->profile, DETAIL_CUT_SHORT).length)
        text_add_string(out, ", cut short");
}

void describe_share_left(const struct view *view, const struct summary *summary, struct text *out)
{
    if (weight_is_zero(summary->left))
        text_add_string(out, "nothing");
    else
        text_add_percent(out, weight_share(summary->left, view_whole(view)));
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

static void add_count(fact_list *facts, const char *key, int64_t count, bool exact)
{
    (exact ? text_add_integer : text_add_grouped)(facts_add(facts, key), count);
}

static void add_totals(fact_list *facts, const struct view *view, const struct summary *summary,
                       bool exact)
{
    const uint32_t *files = view->profile->recording.files;
    bool comparison = profile_compares(view->profile);
    add_quantity(facts, "total", view_total(view), view->unit, exact);
    if (comparison) {
        add_quantity(facts, "before", view_side_amount(view, view_whole(view), SIDE_BEFORE),
                     view->unit, exact);
        add_quantity(facts, "after", view_side_amount(view, view_whole(view), SIDE_AFTER),
                     view->unit, exact);
    }
    for (size_t i = 0; i < view->spec.steps.count; i++)
        describe_step(&view->spec.steps.items[i], facts_add(facts, "step"));
    if (view->spec.steps.count)
        add_quantity(facts, "left", view_denominator(view, summary->left), view->unit, exact);
    if (metric_counts_waiting(view->metric) && weight_share(summary->unknown, summary->left) < 1)
        add_quantity(facts, "waiting", view_denominator(view, summary->waiting), view->unit, exact);
    if (!weight_is_zero(summary->unknown))
        add_quantity(facts, "state unknown", view_denominator(view, summary->unknown), view->unit,
                     exact);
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
    else if (MAX(files[SIDE_AFTER], files[SIDE_BEFORE]) > 1)
        text_add_string(facts_add(facts, "figures"), "the sum of the files");
}

static void add_recording(fact_list *facts, const struct profile *profile, bool exact)
{
    if (profile->recording.time)
        text_add_time(facts_add(facts, "time"), profile->recording.time);
    if (profile->recording.duration)
        add_quantity(facts, "duration", (amount)profile->recording.duration,
                     (struct unit){UNIT_TIME, 1}, exact);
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

void facts_add_notes(fact_list *facts, const struct view *view, const struct summary *summary)
{
    const struct profile *profile = view->profile;
    const int64_t *samples = view->metric->samples;
    int64_t fewest =
        samples[SIDE_BEFORE] ? MIN(samples[SIDE_BEFORE], samples[SIDE_AFTER]) : samples[SIDE_AFTER];
    for (size_t i = 0; i < profile->notes.count; i++)
        text_add(facts_add(facts, "note"), profile_string(profile, profile->notes.items[i]));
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
