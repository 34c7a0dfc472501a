/* Turns figures that may be fractions (decimals, means, normalised values) into whole numbers. */
#include <math.h>

#include "ncprof/base/number.h"
#include "pprof.h"

static bool fractions_fit(const struct whole_column *column, size_t count, int64_t factor)
{
    int64_t step = power_of_ten(column->metric->decimals);
    for (; step % 2 == 0 && factor % 2 == 0; step /= 2)
        factor /= 2;
    for (; step % 5 == 0 && factor % 5 == 0; step /= 5)
        factor /= 5;
    for (size_t i = 0; step > 1 && i < count; i++)
        if (column->values[i] % step != 0)
            return false;
    return true;
}

bool whole_column_open(struct whole_column *column, const struct view *view, uint32_t metric,
                       struct error *error)
{
    const struct profile *profile = view->profile;
    *column = (struct whole_column){.metric = &profile->metrics.items[metric],
                                    .values = view->samples->values.items[metric].items};
    column->unit = profile_string(profile, column->metric->unit);
    column->scale = spec_scale(&view->spec, profile, metric);
    column->scaled =
        !scale_is_plain(&column->scale, SIDE_AFTER) || !scale_is_plain(&column->scale, SIDE_BEFORE);
    if (!column->scaled)
        return true;

    struct unit unit = profile_metric_unit(profile, metric);
    column->factor = unit.factor;
    if (unit.factor > 1)
        column->unit = unit.family == UNIT_TIME ? SLICE("nanoseconds") : SLICE("bytes");
    if (!fractions_fit(column, view->samples->list.count, unit.factor))
        return error_set(error,
                         "pprof holds only whole numbers, and the metric \"%.*s\" has fractions "
                         "that no finer unit can hold; export as folded or speedscope",
                         SLICE_EXCERPT(profile_string(profile, column->metric->name)));
    return true;
}

static amount figure_of(const struct whole_column *column, int64_t stored, enum side side)
{
    return scale_apply(&column->scale, stored, side) * (amount)column->factor;
}

int64_t whole_column_figure(const struct whole_column *column, int64_t stored, enum side side)
{
    if (column->scaled)
        round_to_integer(figure_of(column, stored, side), &stored);
    return stored;
}

int64_t whole_column_next(struct whole_column *column, size_t sample, enum side side,
                          struct error *error)
{
    int64_t value = column->values[sample];
    column->sizes.side[side] += (int64_t)magnitude(value);
    column->shortfall = 0;
    if (!column->scaled || !value)
        return value;
    column->stored.side[side] += value;
    amount due = figure_of(column, column->stored.side[side], side);
    amount own = figure_of(column, value, side);
    int64_t whole;
    if (!round_to_integer(due, &whole) ||
        __builtin_sub_overflow(whole, column->written.side[side], &value) || value == INT64_MIN) {
        error_record(error, "a figure in %.*s does not fit in pprof's 64 bits",
                     SLICE_EXCERPT(column->unit));
        return 0;
    }
    column->written.side[side] = whole;
    column->shortfall = own - (amount)value;
    column->rounded |= fabs(column->shortfall) > 1e-6;
    return value;
}
