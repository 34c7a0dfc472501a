#include "ncprof/formats/heap_sampling.h"

#include <math.h>

#include "ncprof/base/number.h"

/* For a block below this share of the period, a short series stands in for exp, which is slow. */
#define SMALL_SHARE (1.0 / 64)

/* A margin takes every sample to weigh the mean. One sample of small objects stands for many more
 * than one of large objects, so a count of objects has no margin if they differ by more than this.
 */
#define MOST_UNEVEN 2

double heap_chance(double size, int64_t period)
{
    return 1 - exp(-size / (double)period);
}

/* Most stacks hold one sampled block, of one of a few sizes, so the same figures come often. */
#define MEMO_BITS 10

struct known_chance {
    int64_t count;
    int64_t bytes;
    double chance;
};

static double chance_of(struct known_chance *memo, int64_t count, int64_t bytes, int64_t period)
{
    struct known_chance *known = &memo[hash_mix((uint64_t)bytes, 0) >> (64 - MEMO_BITS)];
    if (known->count != count || known->bytes != bytes) {
        double share = (double)bytes / ((double)count * (double)period);
        double chance = share < SMALL_SHARE ? share * (1 - share / 2) : heap_chance(share, 1);
        *known = (struct known_chance){count, bytes, chance};
    }
    return known->chance;
}

void heap_count_samples(struct builder *builder, uint32_t objects)
{
    const int64_t *counts = builder_values(builder, objects);
    const int64_t *bytes = builder_values(builder, objects + 1);
    int64_t period = builder->recording->period;
    struct known_chance memo[1 << MEMO_BITS] = {0};
    double found[SIDE_COUNT] = {0}, least = 1, most = 0;
    for (uint32_t i = 0, count = (uint32_t)builder_sample_count(builder); i < count; i++) {
        if (counts[i] < 0 || bytes[i] < 0)
            return;
        if (!counts[i] || !bytes[i])
            continue;
        double chance = chance_of(memo, counts[i], bytes[i], period);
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
