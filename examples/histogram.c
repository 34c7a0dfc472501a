/* A program with one slow line, for the walkthrough. */
#include <stdio.h>
#include <stdlib.h>

#define COUNT 1000000
#define BUCKETS 1021

static unsigned long next_value(unsigned long value)
{
    return value * 6364136223846793005UL + 1442695040888963407UL;
}

__attribute__((noinline)) void fill(unsigned long *values, unsigned long seed)
{
    for (size_t i = 0; i < COUNT; i++)
        values[i] = seed = next_value(seed);
}

__attribute__((noinline)) void tally(const unsigned long *values, unsigned *counts, size_t buckets)
{
    for (size_t i = 0; i < COUNT; i++)
        counts[values[i] % buckets]++;
}

int main(int count, char **arguments)
{
    size_t buckets = count > 1 ? strtoul(arguments[1], NULL, 10) % BUCKETS + 1 : BUCKETS;
    static unsigned long values[COUNT];
    static unsigned counts[BUCKETS];
    for (unsigned long round = 0; round < 400; round++) {
        fill(values, round);
        tally(values, counts, buckets);
    }
    printf("%u\n", counts[0]);
    return 0;
}
