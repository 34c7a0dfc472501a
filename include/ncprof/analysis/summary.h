/* Figures about a whole view, and how far sampled figures can be trusted. */
#ifndef NCPROF_ANALYSIS_SUMMARY_H
#define NCPROF_ANALYSIS_SUMMARY_H

#include "ncprof/analysis/view.h"

/* Sums of absolute values. */
struct summary {
    struct weight left;    /* after the steps */
    struct weight waiting; /* of that, in a metric that counts waiting */
    struct weight unknown; /* likewise: samples that may run or wait */
    /* Of the whole profile: samples that end in an address with no symbol, and are not known to
     * wait. Where the kernel parks a thread seldom has a name, and nothing is lost by that. */
    struct weight unsymbolized;
    struct weight empty; /* of the whole profile: samples with no stack */
};

/* False if cancelled. */
bool summary_build(struct summary *summary, const struct view *view);

/* The samples that hold a marked group, each counted once. False if cancelled. */
bool summary_matched(struct weight *matched, const struct view *view, const bool *marks);

/* Both sides together; 0 if the whole is. */
double weight_share(struct weight part, struct weight whole);

/* The real samples behind one side of a figure; 0 where the metric is not a count of samples. */
double sample_count(const struct view *view, struct weight weight, enum side side);
bool view_is_sampled(const struct view *view);

/* Twice the standard error of a figure or of a change, taking its samples as Poisson counts. */
amount sampling_margin(const struct view *view, struct weight weight);

/* What a comparison says of a figure. */
enum change {
    CHANGE_NONE, /* the profile is no comparison */
    CHANGE_SAME,
    CHANGE_NOISE,
    CHANGE_GREW,
    CHANGE_SHRANK,
    CHANGE_NEW,
    CHANGE_GONE,
    CHANGE_COUNT
};

enum change figure_change(const struct view *view, struct weight figure);
/* The same for a row, which is new or gone by its `total`. */
enum change row_change(const struct view *view, struct weight total, struct weight figure);

#endif
