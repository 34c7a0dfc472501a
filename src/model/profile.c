#include "ncprof/model/profile.h"

#include "ncprof/base/number.h"

#define MOST_NOTES 200
#define MOST_DETAILS 1000

bool label_equal(const struct label *a, const struct label *b)
{
    return a->key == b->key && a->text == b->text && a->number == b->number && a->unit == b->unit;
}

uint64_t label_hash(const struct label *label, uint64_t earlier)
{
    /* Only the last step waits for the labels before. */
    uint64_t seed = hash_seed();
    return hash_mix(earlier ^ seed, hash_mix((uint64_t)label->number ^ seed,
                                             id_pair(label->key, label->text) ^ seed) +
                                        label->unit);
}

static uint32_t metric_named(const struct profile *profile, struct slice name)
{
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (slice_equal(profile_string(profile, profile->metrics.items[i].name), name))
            return i;
    return NO_INDEX;
}

uint32_t profile_find_metric(const struct profile *profile, struct slice name)
{
    uint32_t metric = metric_named(profile, name);
    int64_t position;
    if (metric != NO_INDEX)
        return metric;
    if (parse_integer(name, &position))
        return position >= 0 && (size_t)position < profile->metrics.count ? (uint32_t)position
                                                                          : NO_INDEX;
    return slice_take_prefix(&name, "inuse_") ? metric_named(profile, name) : NO_INDEX;
}

void profile_list_metrics(const struct profile *profile, struct text *out)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        text_add_string(out, i ? ", " : "");
        text_add(out, profile_string(profile, profile->metrics.items[i].name));
    }
}

struct unit profile_metric_unit(const struct profile *profile, uint32_t metric)
{
    return unit_named(profile_string(profile, profile->metrics.items[metric].unit));
}

struct slice profile_detail(const struct profile *profile, const char *key)
{
    for (size_t i = 0; i < profile->details.count; i++)
        if (slice_is(profile_string(profile, profile->details.items[i].key), key))
            return profile_string(profile, profile->details.items[i].value);
    return SLICE("");
}

/* A number with no unit takes one from its key, as in pprof. */
struct unit profile_label_unit(const struct profile *profile, const struct label *label)
{
    struct slice name = profile_string(profile, label->unit ? label->unit : label->key);
    bool bytes = !label->unit && (slice_is(name, "request") || slice_is(name, "alignment"));
    return unit_named(bytes ? SLICE("bytes") : name);
}

void profile_label_value(const struct profile *profile, const struct label *label, struct text *out)
{
    if (label->text) {
        text_add(out, profile_string(profile, label->text));
        return;
    }
    struct unit unit = profile_label_unit(profile, label);
    text_add_integer(out, label->number);
    if (unit.factor == 1 && (unit.family == UNIT_BYTES || unit.family == UNIT_TIME))
        text_add_string(out, unit.family == UNIT_BYTES ? "B" : "ns");
    else if (unit.factor > 1)
        text_add(out, profile_string(profile, label->unit ? label->unit : label->key));
}

void profile_add_detail(struct profile *profile, const char *key, struct slice value)
{
    if (!value.length || profile->details.count >= MOST_DETAILS)
        return;
    struct detail detail;
    detail.key = interner_add(&profile->strings, slice_of(key));
    detail.value = interner_add(&profile->strings, value);
    for (size_t i = 0; i < profile->details.count; i++)
        if (slice_equal(BYTES_OF(profile->details.items[i]), BYTES_OF(detail)))
            return;
    VEC_PUSH(&profile->details, detail);
}

void profile_add_note(struct profile *profile, struct slice note)
{
    if (profile->notes.count >= MOST_NOTES)
        note = SLICE("there are more notes than these");
    string_id id = interner_add(&profile->strings, note);
    for (size_t i = 0; i < profile->notes.count; i++)
        if (profile->notes.items[i] == id)
            return;
    VEC_PUSH(&profile->notes, id);
}

void graph_values_free(struct graph_values *values)
{
    VEC_FREE(&values->self);
    VEC_FREE(&values->total);
    VEC_FREE(&values->arcs);
    VEC_FREE(&values->lines);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->graph.values.count; i++)
        graph_values_free(&profile->graph.values.items[i]);
    interner_free(&profile->strings);
    memo_free(profile->demangled);
    VEC_FREE(&profile->modules);
    VEC_FREE(&profile->module_names);
    VEC_FREE(&profile->functions);
    VEC_FREE(&profile->frames);
    VEC_FREE(&profile->locations);
    VEC_FREE(&profile->labels);
    VEC_FREE(&profile->label_sets);
    VEC_FREE(&profile->metrics);
    samples_free(&profile->samples);
    if (profile->estimate)
        samples_free(profile->estimate);
    free(profile->estimate);
    event_log_free(&profile->events);
    VEC_FREE(&profile->series);
    VEC_FREE(&profile->graph.nodes);
    VEC_FREE(&profile->graph.arcs);
    VEC_FREE(&profile->graph.lines);
    VEC_FREE(&profile->graph.values);
    VEC_FREE(&profile->details);
    VEC_FREE(&profile->notes);
    free(profile);
}
