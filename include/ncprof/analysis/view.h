/* A profile seen through a metric, a grouping and a list of steps. Every table and export reads its
 * stacks from here. A view borrows its profile, which it never changes. */
#ifndef NCPROF_ANALYSIS_VIEW_H
#define NCPROF_ANALYSIS_VIEW_H

#include "ncprof/analysis/excerpt.h"
#include "ncprof/analysis/filter.h"
#include "ncprof/analysis/scale.h"
#include "ncprof/base/progress.h"

struct view_spec {
    uint32_t metric;
    enum grouping grouping;
    bool normalize; /* scale "after" to the total of "before" */
    step_list steps;
    bool has_basis; /* else the usual one is taken */
    enum basis basis;
    struct unit unit; /* to write figures in, where the metric is of its family */
    double divide_by; /* 0 for 1 */
    bool mean;        /* each figure is divided by the same samples' first metric */
    const char *own;  /* borrowed: a pattern for own code, in place of the table; may be NULL */
};

/* The scale of any metric of a profile under a spec. */
struct scale spec_scale(const struct view_spec *spec, const struct profile *profile,
                        uint32_t metric);

/* The same on another basis than the spec's. */
struct scale spec_scale_on(const struct view_spec *spec, const struct profile *profile,
                           uint32_t metric, enum basis basis);

/* A sum of stored values for each side. */
struct weight {
    int64_t side[SIDE_COUNT];
};

struct view {
    const struct profile *recorded; /* the one that it was opened on */
    const struct profile *profile;  /* the same, or the excerpt that its steps choose */
    struct view_spec spec;
    struct scale scale;
    struct weight
        shared; /* what shares are of: the whole, or its busy part once waiting is hidden */
    struct groups groups; /* the same whatever the steps by time */
    const struct metric *metric;
    struct unit unit;
    const struct sample_table *samples;
    const int64_t *values; /* the metric's, by sample */
    /* Levels and counters of several files are not added up, so a row that names one file has a
     * figure of its own: view_own_value. */
    bool combines_files;
    bool has_file_roots; /* they are, and each stack's root is its file */
    const int64_t *own_values;
    int64_t own_factor[SIDE_COUNT];
    struct progress *progress; /* told of each pass over the samples; may be NULL */
    /* A profile whose threads are the tree's first level ends its steps with a tagroot step of its
     * own. This counts the frames that it adds, which only view_rooted_stack shows. */
    size_t implied_roots;
    size_t first_thread; /* the groups from here on are those frames' */

    /* The rest is the view's own business. */
    filter_list filters;
    struct excerpt *excerpt;
    struct expansion *expansions;
    index_vec long_expansions;
    uint8_t *fates; /* by sample, where there are steps */
    struct kept_stacks *kept;
};

/* Copies the spec. NULL, with the cause, if a step is bad. */
struct view *view_open(const struct profile *recorded, const struct view_spec *spec,
                       struct progress *progress, struct error *error);
/* A view of the same profile, with one more step. */
struct view *view_with_step(const struct view *view, enum step_kind kind, const char *argument,
                            struct error *error);
void view_free(struct view *view);

/* A graph's stacks are estimated only when a table needs them, and the samples change with that. So
 * such a table calls this first. */
void view_need_stacks(struct view *view);

/* No stack of the view is deeper. */
size_t view_depth_bound(const struct view *view);

/* Room to read one stack into, for the caller to free. Each thread needs its own. */
uint32_t *view_buffer(const struct view *view);

/* A sample's frames after the steps, whatever its value; none if they drop it. An index past the
 * profile's frames is a label's value, named by its group. Valid until the buffer is used again. */
struct stack view_frames(const struct view *view, size_t sample, uint32_t *buffer);

/* The same as groups. A sample whose value is 0 in the view's metric has depth 0. */
struct stack view_stack(const struct view *view, size_t sample, uint32_t *buffer);

/* The same with the thread at its root, where that is the tree's first level. */
struct stack view_rooted_stack(const struct view *view, size_t sample, uint32_t *buffer);
/* Trades memory for speed in a view that will be read many times: works out every stack once and
 * keeps it, unless the profile's stacks share so much that the copy would be far larger than they
 * are. False if cancelled. */
bool view_keep_stacks(struct view *view);
/* Says that some samples will soon be read, which do not lie in order. */
void view_prefetch(const struct view *view, const uint32_t *samples, size_t count);

/* Whether the steps leave anything of a sample that has a value. It is quick after any pass. */
bool view_keeps_sample(const struct view *view, size_t sample, uint32_t *buffer);

/* Whether the steps leave anything of a stack that is only this location. */
bool view_keeps_location(const struct view *view, uint32_t location, uint32_t *buffer);

/* Some samples for one worker to count, and a buffer to read their stacks into. */
struct batch {
    const struct view *view;
    size_t worker; /* below MAX_WORKERS */
    size_t begin;
    size_t end;
    uint32_t *buffer;
};

typedef void view_visitor(void *context, const struct batch *batch);

/* Visits every sample once, on all cores. False if cancelled. */
bool view_pass(const struct view *view, view_visitor *visit, void *context);

/* Whether a group is a thread at the tree's first level, which is on no stack. */
static inline bool view_is_thread(const struct view *view, uint32_t group)
{
    return view->implied_roots && group >= view->first_thread;
}

static inline const struct sample *view_sample(const struct view *view, size_t sample)
{
    return &view->samples->list.items[sample];
}

static inline int64_t view_own_value(const struct view *view, size_t sample)
{
    return view->own_values[sample] * view->own_factor[view_sample(view, sample)->side];
}

static inline void weight_add_sample(struct weight *weight, const struct view *view, size_t sample)
{
    weight->side[view_sample(view, sample)->side] += view->values[sample];
}

/* Adds a sample unless it was the last one added. `last` starts at 0. */
static inline void weight_add_once(struct weight *weight, uint32_t *last, const struct view *view,
                                   size_t sample)
{
    if (*last != sample + 1)
        weight_add_sample(weight, view, sample);
    *last = (uint32_t)sample + 1;
}

static inline void weight_add(struct weight *sum, struct weight weight)
{
    sum->side[SIDE_AFTER] += weight.side[SIDE_AFTER];
    sum->side[SIDE_BEFORE] += weight.side[SIDE_BEFORE];
}

static inline bool weight_is_zero(struct weight weight)
{
    return weight.side[SIDE_AFTER] == 0 && weight.side[SIDE_BEFORE] == 0;
}

/* What a stored value is divided by, where it is neither averaged nor compared. */
amount view_divisor(const struct view *view);

/* One side's figure, in the metric's unit: averaged and normalised where that applies. */
amount view_side_amount(const struct view *view, struct weight weight, enum side side);

/* After less before, which outside a comparison is simply the figure. */
amount view_amount(const struct view *view, struct weight weight);
/* The same without its sign, by which rows are ranked. */
amount view_size(const struct view *view, struct weight weight);

/* The same two figures as text, with every digit. */
void view_side_exact(const struct view *view, struct weight weight, enum side side,
                     struct text *out);
void view_exact(const struct view *view, struct weight weight, struct text *out);

/* What shares of `whole` are reckoned against: in a comparison, its "before". */
amount view_denominator(const struct view *view, struct weight whole);

static inline enum side denominator_side(struct weight whole)
{
    return whole.side[SIDE_BEFORE] ? SIDE_BEFORE : SIDE_AFTER;
}

/* The whole profile, or the range of time or the snapshots chosen, before any other step; and its
 * denominator. */
struct weight view_whole(const struct view *view);
amount view_total(const struct view *view);

#endif
