#include "ncprof/formats/heap_sampling.h"

#include <math.h>

#include "ncprof/base/number.h"

/* A margin takes every sample to weigh the mean. One sample of small objects stands for many more
 * than one of large objects, so a count of objects has no margin if they differ by more than this.
 */
#define MOST_UNEVEN 2

double heap_chance(double size, int64_t period)
{
    return 1 - exp(-size / (double)period);
}

/* The same within a thousandth, by a series, since exp is slow. */
static double rough_chance(double share)
{
    double term =
        share *
        (1 + share * (1.0 / 2 +
                      share * (1.0 / 6 +
                               share * (1.0 / 24 + share * (1.0 / 120 +
                                                            share * (1.0 / 720 + share / 5040))))));
    return term / (1 + term);
}

void heap_count_samples(struct builder *builder, uint32_t objects)
{
    const int64_t *counts = builder_values(builder, objects);
    const int64_t *bytes = builder_values(builder, objects + 1);
    int64_t period = builder->recording->period;
    double found[SIDE_COUNT] = {0}, least = 1, most = 0;
    for (uint32_t i = 0, count = (uint32_t)builder_sample_count(builder); i < count; i++) {
        if (counts[i] < 0 || bytes[i] < 0)
            return;
        if (!counts[i] || !bytes[i])
            continue;
        double chance = rough_chance((double)bytes[i] / ((double)counts[i] * (double)period));
        found[builder_sample_at(builder, i).side] += MAX((double)counts[i] * chance, 1);
        least = MIN(least, chance);
        most = MAX(most, chance);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        int64_t *samples = &builder_metric_at(builder, objects + 1)->samples[side];
        if (round_to_integer(found[side], samples) && most <= MOST_UNEVEN * least)
            builder_metric_at(builder, objects)->samples[side] = *samples;
    }
}
