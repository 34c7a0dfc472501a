#include "ncprof/analysis/scale.h"

#include "ncprof/base/number.h"

const char *const basis_names[] = {"second", "run", NULL};

bool can_compare_per_second(const struct profile *profile, uint32_t metric)
{
    const struct timing *timing = profile->recording.timing;
    return profile->metrics.items[metric].kind == METRIC_AMOUNT &&
           timing[SIDE_AFTER].duration > 0 && timing[SIDE_BEFORE].duration > 0;
}

enum basis usual_basis(const struct profile *profile, uint32_t metric)
{
    int64_t after = profile->recording.timing[SIDE_AFTER].window,
            before = profile->recording.timing[SIDE_BEFORE].window;
    return after && before && after != before && can_compare_per_second(profile, metric)
               ? BASIS_SECOND
               : BASIS_RUN;
}

struct scale scale_of(const struct profile *profile, uint32_t index, enum basis basis)
{
    const struct metric *metric = &profile->metrics.items[index];
    const struct timing *timing = profile->recording.timing;
    struct scale scale = {BASIS_RUN, {1, 1}, {0}};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        scale.divisor[side] =
            (amount)power_of_ten(metric->decimals) *
            (metric->kind == METRIC_LEVEL ? MAX(profile->recording.files[side], 1) : 1);
    if (basis == BASIS_TOTAL && metric->total[SIDE_AFTER] && metric->total[SIDE_BEFORE]) {
        scale.basis = basis;
        scale.multiplier[SIDE_AFTER] = (amount)metric->total[SIDE_BEFORE];
        scale.divisor[SIDE_AFTER] = scale.divisor[SIDE_BEFORE] * (amount)metric->total[SIDE_AFTER];
    } else if (basis == BASIS_SECOND && can_compare_per_second(profile, index)) {
        scale.basis = basis;
        scale.multiplier[SIDE_AFTER] = (amount)timing[SIDE_BEFORE].duration;
        scale.divisor[SIDE_AFTER] *= (amount)timing[SIDE_AFTER].duration;
    }
    return scale;
}

struct scale scale_of_means(const struct profile *profile, uint32_t metric)
{
    return (struct scale){BASIS_RUN,
                          {1, 1},
                          {(amount)power_of_ten(profile->metrics.items[metric].decimals),
                           (amount)power_of_ten(profile->metrics.items[0].decimals)}};
}
