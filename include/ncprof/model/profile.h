/* A loaded profile. It never changes once its builder has finished, so any thread may read it.
 *
 * A sample is a stack of locations. A location is a place in the code: one frame, or several where
 * calls were inlined. Everything refers to everything else by 32-bit index. */
#ifndef NCPROF_MODEL_PROFILE_H
#define NCPROF_MODEL_PROFILE_H

#include "ncprof/base/hash.h"
#include "ncprof/base/memo.h"
#include "ncprof/base/units.h"
#include "ncprof/model/events.h"
#include "ncprof/model/samples.h"

/* Index 0 of functions, frames, locations and stacks stands for an empty stack. Module 0 is no
 * module, and label set 0 is empty. */
#define NO_STACK 0
#define NO_STACK_NAME "[no stack]"

/* Labels with a meaning. */
#define LABEL_THREAD "thread"
#define LABEL_PROCESS "process"
#define LABEL_FILE "file"
#define LABEL_STATE "state"

#define CALLS_UNKNOWN (-1)

/* A program or library, or one mapping of it. */
struct module {
    uint64_t start;
    uint64_t limit;
    uint64_t offset; /* in the file, of `start` */
    string_id path;
    string_id build_id;
    uint64_t program_start; /* the program's own address for `start` */
    string_id program;      /* the path of the file here that gave it its symbols, or 0 */
    string_id debug_file;   /* the path of that program's, where it is apart */
};

struct function {
    string_id name;        /* as the file spells it */
    string_id system_name; /* the linker's, where the file gives it apart; or NAME (in PLACE) */
    string_id file;
    uint32_t start_line;
};

struct frame {
    uint32_t function;
    uint32_t line;     /* 0 if unknown */
    uint32_t location; /* the builder sets this */
    uint32_t column;   /* 0 if unknown */
};

struct location {
    uint64_t address; /* 0 if unknown */
    uint32_t module;
    uint32_t first_frame;   /* innermost first; all but the last are inlined */
    uint32_t frame_count;   /* at least 1 in a finished profile */
    uint32_t symbol_offset; /* bytes past the start of its symbol, where the file says; else 0 */
    bool unsymbolized;      /* it had no symbol, and is named after its address */
};

static inline bool is_kernel_address(uint64_t address)
{
    return address > INT64_MAX;
}

/* A label whose `text` is 0 is a number. */
struct label {
    int64_t number;
    string_id key;
    string_id text;
    string_id unit;
};

typedef VEC(struct label) label_vec;

struct label_set {
    uint32_t first; /* in profile.labels */
    uint32_t count;
    /* The set itself; in a comparison, without the labels that cannot pair its sides, such as files
     * and thread ids. */
    uint32_t paired;
    uint32_t file;    /* in profile.series, plus one; 0 if its samples are of no one file */
    uint32_t unfiled; /* where `file` is set: the same set without LABEL_FILE */
};

/* One of the files that were merged, where they are kept apart. */
struct series_file {
    string_id name;
    uint32_t label_set; /* that holds only its LABEL_FILE */
    uint32_t count;     /* of profiles: a file may be named twice */
    enum side side;
    bool has_events;
    int64_t time; /* as in struct recording */
    int64_t duration;
};

/* How long one side was recorded for, in nanoseconds. Any may be 0, for unknown. */
struct timing {
    int64_t duration;     /* of all its files together */
    int64_t window;       /* the length that was asked for, if they all are timed windows */
    struct interval span; /* of its events and files. Times are counted from its start */
    bool is_one_process;  /* its files are snapshots of the same counters */
};

/* Some profilers record no stacks. Their own figures are kept in a graph, and stacks are estimated
 * from its arcs. Exports store these by number. */
enum graph_kind {
    GRAPH_NONE,      /* the samples are real stacks */
    GRAPH_LIST,      /* functions without arcs: each sample is one frame */
    GRAPH_MEASURED,  /* totals and arcs were measured */
    GRAPH_ESTIMATED, /* totals and arcs were shared out by count of calls */
};

struct graph_node {
    uint32_t location;
    enum side side;
    int64_t calls; /* from other functions, or CALLS_UNKNOWN */
    int64_t recursive_calls;
};

struct arc {
    uint32_t caller; /* nodes, never the same one */
    uint32_t callee;
    int64_t calls; /* or CALLS_UNKNOWN */
};

/* A source line's part of a node's self, or of an arc that it calls through. Lines serve only to
 * estimate stacks. Where a graph has any, they add up to every self. */
struct graph_line {
    uint32_t location;
    uint32_t node;
    uint32_t arc; /* NO_INDEX for self */
};

struct graph_values {
    value_vec self; /* by node */
    value_vec total;
    value_vec arcs; /* by arc: the callee's total on behalf of this caller */
    value_vec lines;
};

struct graph {
    enum graph_kind kind;
    bool self_unknown; /* a list of totals alone; a sample is then the largest total, on no stack */
    bool total_unknown;   /* a list of self alone; each total is only its function's self */
    bool total_estimated; /* a list whose totals were shared out by count of calls */
    bool propagated; /* we shared the totals out ourselves, and do so again for a sum of files */
    VEC(struct graph_node) nodes; /* none, if only the estimated stacks are left */
    VEC(struct arc) arcs;
    VEC(struct graph_line) lines;
    VEC(struct graph_values) values; /* by metric */
};

/* The key of the detail that a profile has if its file ends too soon. */
#define DETAIL_CUT_SHORT "cut short"

/* A row of --info, under a lower-case key. */
struct detail {
    string_id key;
    string_id value;
};

/* Plain facts about the whole. Any may be 0, for unknown. */
struct recording {
    string_id title; /* what to call it on screen */
    string_id format;
    string_id meaning;                /* sentences on what this profiler measures */
    int64_t time;                     /* of the start, in nanoseconds since 1970 */
    int64_t duration;                 /* in nanoseconds */
    struct timing timing[SIDE_COUNT]; /* the builder works these out */
    int64_t period;                   /* between samples */
    string_id period_name;
    string_id period_unit;
    uint32_t default_metric;
    uint32_t files[SIDE_COUNT];   /* how many profiles were added up */
    string_id thread_key;         /* the label that is the tree's first level */
    string_id main_thread;        /* its value for the thread that comes first */
    bool modules_split_functions; /* namesakes in different modules are different functions */
    bool places_split_functions;  /* and so are those with another file or first line */
};

struct profile {
    struct recording recording;
    struct interner strings;
    VEC(struct module) modules;
    VEC(struct slice) module_names; /* the last part of each one's path */
    VEC(struct function) functions;
    VEC(struct frame) frames;
    VEC(struct location) locations;
    VEC(struct label) labels;
    VEC(struct label_set) label_sets;
    VEC(struct metric) metrics;
    struct sample_table samples;
    struct event_log events;
    VEC(struct series_file) series; /* in order of time */
    struct graph graph;
    /* Set where each sample is only a node's self. profile_with_stacks fills it in. */
    struct sample_table *estimate;
    struct memo *demangled; /* NULL unless names are kept: see symbols/names.h */
    bool several_modules;   /* of different names, among those in use, and not counting [vdso] */
    VEC(struct detail) details;
    index_vec notes; /* strings: what was repaired, skipped or looks wrong */
};

static inline bool profile_compares(const struct profile *profile)
{
    return profile->recording.files[SIDE_BEFORE] > 0;
}

/* Whether the metric's figures are a mean over several files. */
static inline bool profile_averages(const struct profile *profile, const struct metric *metric)
{
    const uint32_t *files = profile->recording.files;
    return metric->kind == METRIC_LEVEL && MAX(files[SIDE_AFTER], files[SIDE_BEFORE]) > 1;
}

/* Whether it says when the metric's weight was gained: by events, or by the times of its files. */
static inline bool profile_has_times(const struct profile *profile, uint32_t metric)
{
    return event_count(&profile->events, metric) ||
           (profile->series.count > 1 && profile->series.items[0].time);
}

/* NULL unless the profile is a series. */
static inline const struct series_file *profile_file_of(const struct profile *profile,
                                                        size_t sample)
{
    uint32_t file = profile->label_sets.items[profile->samples.list.items[sample].label_set].file;
    return file ? &profile->series.items[file - 1] : NULL;
}

/* The bytes are followed by NUL. */
static inline struct slice profile_string(const struct profile *profile, string_id id)
{
    return profile->strings.keys.items[id];
}

static inline const struct function *profile_function(const struct profile *profile, uint32_t frame)
{
    return &profile->functions.items[profile->frames.items[frame].function];
}

static inline const struct location *profile_location(const struct profile *profile, uint32_t frame)
{
    return &profile->locations.items[profile->frames.items[frame].location];
}

bool label_equal(const struct label *a, const struct label *b);

/* `earlier` is the hash of the labels before this one, or 0. */
uint64_t label_hash(const struct label *label, uint64_t earlier);

static inline struct slice profile_module_name(const struct profile *profile, uint32_t module)
{
    return profile->module_names.items[module];
}

/* By name or position, as pprof's -sample_index takes them; NO_INDEX if there is none. */
uint32_t profile_find_metric(const struct profile *profile, struct slice name);

/* "cpu, samples". */
void profile_list_metrics(const struct profile *profile, struct text *out);
struct unit profile_metric_unit(const struct profile *profile, uint32_t metric);

/* The first value under this key; empty if there is none. */
struct slice profile_detail(const struct profile *profile, const char *key);

/* A label's text, or its number with its unit. */
void profile_label_value(const struct profile *profile, const struct label *label,
                         struct text *out);
struct unit profile_label_unit(const struct profile *profile, const struct label *label);

/* For whoever makes a profile, before anyone else sees it. What is empty, or is there already, adds
 * nothing. */
void profile_add_detail(struct profile *profile, const char *key, struct slice value);
void profile_add_note(struct profile *profile, struct slice note);

void graph_values_free(struct graph_values *values);

void profile_free(struct profile *profile);

#endif
