/* The arguments of tagfocus and tagignore. */
#include "ncprof/analysis/match.h"

#include <math.h>

#include "ncprof/analysis/step.h"
#include "ncprof/base/number.h"
#include "ncprof/base/pattern.h"

struct bound {
    /* The bound is value / scale, in nanoseconds or bytes if it has a unit. A scale of 0 is an
     * open end. */
    wide_integer value;
    int64_t scale;
    enum unit_family family;
    bool has_unit;
};

/* One thing that a label may satisfy. A text label is held to the pattern or the values, and a
 * number to the range or the values. */
struct term {
    const struct profile *profile;
    string_id key; /* 0 for any */
    struct pattern *pattern;
    struct interner *values;
    bool ranged;
    struct bound low, high;
    struct text scratch;
};

static bool parse_bound(struct slice text, struct bound *bound, int open)
{
    struct decimal number;
    *bound = (struct bound){.value = open};
    if (!text.length)
        return true;
    slice_take_prefix(&text, "+");
    if (!take_decimal(&text, &number))
        return false;
    struct unit unit = unit_named(text);
    *bound = (struct bound){(wide_integer)number.digits * unit.factor, power_of_ten(number.places),
                            unit.family, text.length > 0};
    return unit.family != UNIT_OTHER;
}

static bool parse_range(struct slice text, struct term *term)
{
    size_t colon = slice_find(text, ":");
    struct slice high = colon == SLICE_NOT_FOUND ? text : slice_from(text, colon + 1);
    return text.length > (colon != SLICE_NOT_FOUND) &&
           parse_bound(slice_head(text, colon), &term->low, -1) &&
           parse_bound(high, &term->high, 1);
}

/* The label's distance above the bound; NaN if their units do not compare. */
static double excess(const struct term *term, const struct label *label, struct bound bound)
{
    struct unit unit = profile_label_unit(term->profile, label);
    if (bound.has_unit && bound.family != unit.family)
        return NAN;
    wide_integer number = (wide_integer)label->number * (bound.has_unit ? unit.factor : 1);
    if (!bound.scale)
        return -(double)bound.value;
    wide_integer whole = bound.value / bound.scale;
    return (double)(number - whole) -
           (double)(bound.value - whole * bound.scale) / (double)bound.scale;
}

static bool satisfies(struct term *term, const struct label *label)
{
    if (term->key && label->key != term->key)
        return false;
    if (!label->text && term->ranged)
        return excess(term, label, term->low) >= 0 && excess(term, label, term->high) <= 0;
    if (!term->values && (!label->text || (term->ranged && !term->key)))
        return false;
    text_clear(&term->scratch);
    if (!term->key)
        text_format(&term->scratch, "%s:", profile_string(term->profile, label->key).start);
    profile_label_value(term->profile, label, &term->scratch);
    if (term->values)
        return interner_find(term->values, text_slice(&term->scratch)) != NO_INDEX;
    return pattern_matches(term->pattern, text_slice(&term->scratch));
}

/* With a key, a set must satisfy any term; without, every term. */
static void apply(struct term *term, bool *marks)
{
    const struct profile *profile = term->profile;
    for (size_t i = 0; i < profile->label_sets.count; i++) {
        struct label_set set = profile->label_sets.items[i];
        bool found = false;
        for (size_t at = set.first; at < set.first + set.count && !found; at++)
            found = satisfies(term, &profile->labels.items[at]);
        marks[i] = term->key ? marks[i] || found : marks[i] && found;
    }
    text_free(&term->scratch);
}

static void apply_terms(struct term term, struct slice list, bool *marks, struct error *error)
{
    if (term.key && slice_take_prefix(&list, "=")) {
        struct interner values = {0};
        exact_names(list, &values, NULL);
        term.values = &values;
        apply(&term, marks);
        interner_free(&values);
        return;
    }
    for (struct slice source; !error->failed && slice_take_field(&list, ',', &source);) {
        term.ranged = parse_range(source, &term);
        term.pattern = pattern_compile(
            term.ranged && source.start[0] == '+' ? slice_from(source, 1) : source, false, error);
        if (!term.pattern)
            return;
        apply(&term, marks);
        pattern_finish(term.pattern, source, error);
    }
}

string_id require_label_key(const struct profile *profile, struct slice name, struct error *error)
{
    string_id key = profile_find_key(profile, name);
    if (!key) {
        struct text keys = {0};
        profile_list_keys(profile, &keys);
        error_record(error, "the profile has no label '%.*s'; %s", SLICE_EXCERPT(name),
                     text_string(&keys));
        text_free(&keys);
    }
    return key;
}

bool *match_label_sets(const struct profile *profile, struct slice argument, struct error *error)
{
    struct term term = {.profile = profile};
    bool *marks = allocate(profile->label_sets.count, sizeof *marks);
    size_t equals = slice_find(argument, "=");
    if (equals == SLICE_NOT_FOUND) {
        memset(marks, true, profile->label_sets.count);
    } else {
        /* As in pprof, a key that no sample has matches nothing, so that one command serves many
         * files. */
        term.key = profile_find_key(profile, slice_head(argument, equals));
        term.key = term.key ? term.key : NO_INDEX;
        argument = slice_from(argument, equals + 1);
    }
    apply_terms(term, argument.length ? argument : SLICE("^"), marks, error);
    if (!error->failed)
        return marks;
    free(marks);
    return NULL;
}
