/* What the parts of merging share. */
#ifndef NCPROF_MODEL_MERGE_PRIVATE_H
#define NCPROF_MODEL_MERGE_PRIVATE_H

#include "ncprof/base/limits.h"
#include "ncprof/model/builder.h"
#include "ncprof/model/merge.h"

/* Where the values of one merged metric come from. */
struct column {
    uint32_t metric; /* the part's */
    struct ratio ratio;
};

/* The profile being added. Each array gives the merged index of an item, and is 0 until needed. */
struct part {
    const struct profile *profile;
    const struct sample_table *samples; /* with their stacks */
    const char *name;
    enum merge_role role;
    struct column columns[LIMIT_METRICS];
    uint32_t *strings;
    uint32_t *modules;
    uint32_t *functions;
    uint32_t *locations;
    uint32_t *label_sets;
    uint32_t *stack; /* room for a batch */
    uint32_t file;   /* in the merged series, plus one; 0 if files are not kept apart */
    int64_t shift;   /* from its own clock to the merged one */
    struct label file_label;
};

/* Distinct strings, each with the first file that had it. */
struct tally {
    struct interner texts;
    index_vec first_file; /* strings */
    index_vec files;
};

struct merge {
    struct builder builder;
    struct profile *merged; /* the builder's */
    bool subtraction;
    bool is_many;      /* so equal stacks are looked for */
    bool wants_series; /* whatever its counters turn out to be */
    size_t count;      /* of parts so far */
    string_id first_name;

    /* The first profile waits here, uncopied, in case it is the only one. */
    struct profile *held;
    char *held_name;

    uint64_t votes[LIMIT_METRICS];    /* by metric: the parts whose default it is */
    bool uncounted[LIMIT_METRICS];    /* by metric: some part does not know its real samples */
    struct interner left_out_metrics; /* names */

    struct interner mappings; /* modules, wherever they were loaded */
    index_vec mapping_modules;
    struct interner places; /* in a subtraction: locations by names and lines */
    index_vec place_locations;
    VEC(struct frame) frames; /* the part's, with merged functions */
    VEC(struct label) labels;
    index_vec scratch;

    /* For the series. */
    struct id_map file_index;             /* by name and side */
    VEC(struct counter_reading) readings; /* by file, while they may be of one process */
    bool unrelated[SIDE_COUNT];
    bool lacks_files; /* some samples are of no one file */
    size_t undated;   /* parts with no time of day */
    size_t with_events;
    bool lacks_duration[SIDE_COUNT];
    bool lacks_window[SIDE_COUNT];

    bool periods_differ;
    bool period_kinds_differ;
    struct id_map detail_index; /* by key */
    VEC(struct detail_values) details;
    struct tally formats;
    struct tally meanings;
    struct tally notes;
};

static inline enum side part_side(const struct part *part, enum side own)
{
    return part->role == MERGE_BEFORE ? SIDE_BEFORE : own;
}

/* metrics.c */

/* Whether some metric of `a` measures the same as one of `b`. */
bool merge_metrics_overlap(const struct profile *a, const struct profile *b);

/* Narrows the merged metrics to those that the part has too, and fills in its columns. */
bool merge_metrics_align(struct merge *merge, struct part *part);
void merge_metrics_finish(struct merge *merge);

/* *sum += value, converted. */
static inline void column_add(struct merge *merge, const struct column *column, int64_t *sum,
                              int64_t value)
{
    if (column->ratio.multiplier != column->ratio.divisor)
        value = builder_scaled(&merge->builder, value, column->ratio);
    builder_add(&merge->builder, sum, value);
}

/* code.c */

/* Copies the part's locations, and fills in its `locations`. */
void merge_code_add(struct merge *merge, struct part *part);

/* The merged id of one of the part's strings, which is copied if need be. */
string_id part_string(struct merge *merge, struct part *part, string_id string);

/* series.c */

/* Before the part's samples are added: settles its `file` and `shift`. */
void merge_series_add(struct merge *merge, struct part *part);
void merge_series_finish(struct merge *merge);
void merge_series_free(struct merge *merge);

/* samples.c */

void merge_samples_add(struct merge *merge, struct part *part, bool summed);

/* graph.c */

/* Adds the part's graph, or its stacks from merged sample `first` on if others have graphs. */
void merge_graph_add(struct merge *merge, struct part *part, size_t first);

/* Before the part's samples are added: gives a graph to the stacks so far, if the part has one. */
void merge_graph_prepare(struct merge *merge, const struct part *part);
void merge_graph_finish(struct merge *merge);

/* facts.c */

void merge_facts_add(struct merge *merge, struct part *part);
void merge_facts_finish(struct merge *merge);
void merge_facts_free(struct merge *merge);

#endif
