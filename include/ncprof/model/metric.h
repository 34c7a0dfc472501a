/* What a metric's figures mean, and the one table of what profilers call their metrics. */
#ifndef NCPROF_MODEL_METRIC_H
#define NCPROF_MODEL_METRIC_H

#include "ncprof/base/slice.h"

/* An index into profile.strings. Equal strings have equal indexes; 0 is the empty string. */
typedef uint32_t string_id;

/* A profile that is not a comparison has only SIDE_AFTER. */
enum __attribute__((packed)) side {
    SIDE_AFTER,
    SIDE_BEFORE,
    SIDE_COUNT
};

/* Exports store the values of this and the next by number, so new ones go last. */
enum metric_kind {
    METRIC_AMOUNT,  /* over an interval, as CPU time is */
    METRIC_LEVEL,   /* at one moment, as memory in use is: several files average */
    METRIC_COUNTER, /* since the process began */
    METRIC_KIND_COUNT
};

enum metric_subject {
    SUBJECT_UNKNOWN,
    SUBJECT_CPU,
    SUBJECT_WALL,    /* time by the clock, of threads that wait as well as those that run */
    SUBJECT_THREADS, /* or goroutines, whatever they are doing */
    SUBJECT_MEMORY,  /* still in use */
    SUBJECT_ALLOCATION,
    SUBJECT_BLOCKING,
    SUBJECT_COUNT
};

struct metric {
    string_id name;
    string_id unit;
    unsigned decimals; /* values are stored times 10^decimals */
    enum metric_kind kind;
    enum metric_subject subject;
    int64_t
        samples[SIDE_COUNT]; /* the real samples behind the total; 0 if not sampled, or unknown */
    /* The builder works these out. */
    int64_t total[SIDE_COUNT]; /* the sum of absolute values, so that no table's sum can overflow */
    bool has_negative;
};

/* What a name says of its metric. A format that knows better overrides it. */
struct metric_meaning {
    struct slice usual_name; /* the same for all the spellings of one metric */
    enum metric_kind kind;
    enum metric_subject subject;
};

struct metric_meaning metric_meaning(struct slice name);

/* Whether the states of the samples divide its figures. In any other, all of it is work. */
static inline bool metric_counts_waiting(const struct metric *metric)
{
    return metric->subject == SUBJECT_WALL || metric->subject == SUBJECT_THREADS;
}

static inline bool metric_is_zero(const struct metric *metric)
{
    return !metric->total[SIDE_AFTER] && !metric->total[SIDE_BEFORE];
}

#endif
