/* Weight over time. A timeline knows what the steps leave of each sample; a chart is one span of
 * it, cut into bins. Times are nanoseconds from the profile's start. */
#ifndef NCPROF_ANALYSIS_TIMELINE_H
#define NCPROF_ANALYSIS_TIMELINE_H
#include "ncprof/analysis/flat.h"

#define MOST_LANES 12

struct timeline {
    struct view *view; /* with no step by time, so that a range shows among the rest */
    bool owns_view;
    int64_t length;
    value_vec file_times; /* distinct; empty if the profile has times of its own */
    index_vec lanes;      /* the labels of the busiest threads, if there are several */
    struct timed_sample *samples;
};

/* The profile must have times. False if cancelled; free the timeline either way. */
bool timeline_build(struct timeline *timeline, struct view *view);
/* Marks the samples that hold a group of timeline->view, or none for NO_INDEX. */
bool timeline_mark(struct timeline *timeline, uint32_t group);
void timeline_free(struct timeline *timeline);

/* Whether the extent of a bin is its duration, and not its count of files. */
bool timeline_is_by_duration(const struct timeline *timeline);

struct bin_weight {
    int64_t all;
    int64_t marked;
};

struct bin {
    struct interval span;
    struct bin_weight weight;
    struct bin_weight lanes[MOST_LANES]; /* leaving out what waits */
    uint32_t files;
    /* What makes weights of unlike bins comparable: their duration, or their count of files. */
    double extent;
    double surprise; /* how far it is above the usual, for each unit of extent; 0 in no spike */
};

typedef VEC(struct bin) chart;

/* Cuts a span into at most `most` bins, of round lengths or of whole files. False if cancelled. */
bool chart_build(chart *bins, const struct timeline *timeline, struct interval span, size_t most);

/* The first bin of the spike that is next in size after the one that holds bin `at`, or of the
 * largest if there is none such. NO_INDEX if there is no spike. Also gives its last bin. */
uint32_t chart_next_spike(const chart *bins, uint32_t at, uint32_t *last);

/* The flat profile of one span, with a view for its figures that borrows from the timeline's. */
struct moment {
    struct view view;
    struct metric metric;
    struct flat flat;
    struct weight weight;
};

/* `files` is the count of files in the span. False if cancelled; free the flat either way. */
bool moment_build(struct moment *moment, const struct timeline *timeline, struct interval span,
                  uint32_t files);

/* A round time that is after `earlier` and not after `time`. */
int64_t round_time_between(int64_t earlier, int64_t time);

#endif
