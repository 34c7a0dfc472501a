/* What the timeline and its charts share. */
#ifndef NCPROF_ANALYSIS_TIMED_SAMPLE_H
#define NCPROF_ANALYSIS_TIMED_SAMPLE_H
#include "ncprof/analysis/timeline.h"

/* Spikes are looked for in this many of the hottest functions, and in all others together. */
#define WATCHED 63
#define DROPPED UINT8_MAX

struct timed_sample {
    uint8_t watched; /* the rank of its innermost group, WATCHED for the rest, or DROPPED */
    uint8_t lane;    /* MOST_LANES for none */
    bool marked;
};

#endif
