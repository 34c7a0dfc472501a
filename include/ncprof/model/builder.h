/* The one way to make a profile. Whatever is added twice is stored once.
 *
 * A call that passes a limit or overflows a sum sets the builder's error and does nothing harmful,
 * so a loader checks the error where convenient. */
#ifndef NCPROF_MODEL_BUILDER_H
#define NCPROF_MODEL_BUILDER_H

#include "ncprof/base/error.h"
#include "ncprof/base/progress.h"
#include "ncprof/model/profile.h"

#define BUILDER_TICK_ITEMS 4096

struct builder {
    struct error *error;
    struct recording *recording; /* a loader assigns these */
    struct graph *graph;         /* and the figures of the nodes and arcs that it has added */
    struct draft *draft;
    struct progress *progress; /* may be NULL; cancelling it sets the error */
};

/* A frame as text formats give it. Any part may be empty; with no name, it is an unsymbolized
 * address. */
struct site {
    struct slice name;
    struct slice module;
    struct slice file;
    int64_t line;
    uint64_t address;
    uint32_t symbol_offset;
};

void builder_start(struct builder *builder, struct error *error);

/* Settles the names of addresses, the states, the totals and the default metric (the last, unless
 * one was set). Returns the profile for the caller to free, or NULL if the error is set. Either way
 * the builder is spent. */
struct profile *builder_finish(struct builder *builder);

string_id builder_string(struct builder *builder, struct slice string);

PRINTF_LIKE(2) string_id builder_format(struct builder *builder, const char *format, ...);
/* Followed by NUL, and valid as long as the profile. */
struct slice builder_text(const struct builder *builder, string_id string);
void builder_set_period(struct builder *builder, int64_t period, const char *name,
                        const char *unit);

/* Finds a metric by name and unit, or adds it with 0 for the samples so far. A new one is an
 * amount, of the subject that its name suggests. */
uint32_t builder_metric(struct builder *builder, struct slice name, struct slice unit);
/* Adds one that has no name yet. */
uint32_t builder_append_metric(struct builder *builder);
size_t builder_metric_count(const struct builder *builder);
/* NO_INDEX if there is none of that name. */
uint32_t builder_find_metric(const struct builder *builder, struct slice name);
/* For saying what a metric is. Valid until another is added. */
struct metric *builder_metric_at(struct builder *builder, uint32_t metric);
/* Adds the values and events of one metric, so far, to another. */
void builder_copy_metric(struct builder *builder, uint32_t from, uint32_t to);

struct ratio {
    int64_t multiplier;
    int64_t divisor;
};

/* Scale one value, or all of a metric's so far, as for another unit or count of decimals. */
int64_t builder_scaled(struct builder *builder, int64_t value, struct ratio ratio);
void builder_scale_metric(struct builder *builder, uint32_t metric, struct ratio ratio);

uint32_t builder_module(struct builder *builder, struct module module);
uint32_t builder_function(struct builder *builder, struct function function);

/* `frames` are innermost first. With none, the location is an unsymbolized address. */
uint32_t builder_location(struct builder *builder, uint32_t module, uint64_t address,
                          const struct frame *frames, size_t count);

#define LOCATION_BATCH 32

/* The arguments of builder_location. */
struct location_key {
    uint32_t module;
    uint64_t address;
    const struct frame *frames;
    size_t count;
};

/* Up to LOCATION_BATCH at once, which is quicker where there are many already. */
void builder_location_batch(struct builder *builder, const struct location_key *batch, size_t count,
                            uint32_t *locations);

/* The location of one frame, with its strings, module and function. This is several look-ups: a
 * loader that meets the same text often remembers the result in an interner of its own. */
uint32_t builder_site(struct builder *builder, const struct site *site);

/* What is known of a location and its innermost frame. */
struct site builder_site_at(const struct builder *builder, uint32_t location);
void builder_set_symbol_offset(struct builder *builder, uint32_t location, uint32_t offset);
/* Gives a function its file, unless it has one. */
void builder_set_file(struct builder *builder, uint32_t function, struct slice file);
/* For what a format tells of a location only later: its module, and that its names are false. */
void builder_set_module(struct builder *builder, uint32_t location, uint32_t module);
void builder_drop_names(struct builder *builder, uint32_t location);

struct label builder_text_label(struct builder *builder, const char *key, struct slice text);

/* Returns a label set. The order of the labels matters. */
uint32_t builder_labels(struct builder *builder, const struct label *labels, size_t count);
/* Also gives the set without the last label, in less time and memory than a second call. */
uint32_t builder_labels_and_shorter(struct builder *builder, const struct label *labels,
                                    size_t count, uint32_t *shorter);

/* A stack of locations, which may be empty. */
stack_id builder_stack(struct builder *builder, const uint32_t *leaf_first, size_t depth);
stack_id builder_stack_from_root(struct builder *builder, const uint32_t *root_first, size_t depth);
/* Up to STACK_BATCH of them at once, each leaf first. */
void builder_stack_batch(struct builder *builder, const struct stack *batch, size_t count,
                         stack_id *ids);
/* A stack without its leaf, in the same memory. `caller` is the location that it then ends in. */
stack_id builder_stack_of_caller(struct builder *builder, stack_id stack, uint32_t caller);
/* The index of this sample, made with zero values if it is new. Leave its state unsettled unless
 * the file says more than the label LABEL_STATE does. */
uint32_t builder_sample(struct builder *builder, struct sample sample);
void builder_add_value(struct builder *builder, uint32_t sample, uint32_t metric, int64_t value);

/* The same for a value in each metric, and for a value that has a time. */
void builder_add_values(struct builder *builder, uint32_t sample, const int64_t *values);
void builder_add_event(struct builder *builder, const struct event *event);

/* The samples so far. Values are by sample, and valid until another is added. */
size_t builder_sample_count(const struct builder *builder);
struct sample builder_sample_at(const struct builder *builder, uint32_t sample);
const int64_t *builder_values(const struct builder *builder, uint32_t metric);
/* For a format that explains its samples only after the last of them. */
void builder_revise_sample(struct builder *builder, uint32_t index, struct sample sample);

/* *sum += value, or an error if that overflows. */
static inline void builder_add(struct builder *builder, int64_t *sum, int64_t value)
{
    int64_t result;
    if (__builtin_add_overflow(*sum, value, &result) || result == INT64_MIN)
        error_record(builder->error, "the values overflow a 64-bit sum");
    else
        *sum = result;
}

/* For a format whose records are distinct already: these append without looking for an equal. */
stack_id builder_append_stack(struct builder *builder, const uint32_t *leaf_first, size_t depth);
uint32_t builder_append_sample(struct builder *builder, struct sample sample);
void builder_append_valued_sample(struct builder *builder, struct sample sample,
                                  const int64_t *values);
uint32_t builder_append_function(struct builder *builder, struct function function);
uint32_t builder_append_location(struct builder *builder, uint32_t module, uint64_t address,
                                 const struct frame *frames, size_t count);

/* The graph node of a location, and the arc between two nodes. New ones have CALLS_UNKNOWN and zero
 * values. A graph gets its samples when the builder finishes, unless some were added. */
uint32_t builder_node(struct builder *builder, uint32_t location, enum side side);
uint32_t builder_arc(struct builder *builder, uint32_t caller, uint32_t callee);

/* *sum += calls, where either may be CALLS_UNKNOWN. */
void builder_add_calls(struct builder *builder, int64_t *sum, int64_t calls);

/* An empty value, or one that the key has already, adds nothing. */
void builder_detail(struct builder *builder, const char *key, struct slice value);

/* The first value under this key; empty if there is none. */
struct slice builder_find_detail(const struct builder *builder, const char *key);

/* A sentence for the user, without its full stop. The same note is kept once. */
PRINTF_LIKE(2) void builder_note(struct builder *builder, const char *format, ...);

/* Says that the file ends before the recording does. The evidence is a clause, for a note. */
PRINTF_LIKE(2) void builder_cut_short(struct builder *builder, const char *format, ...);

/* Counts a line that was left out. `reason` is a constant, and ends up in one note: "skipped 3
 * lines REASON, the first at line 12". */
void builder_skip_line(struct builder *builder, uint64_t line, const char *reason);

/* Sets the error for a limit that was passed, and returns false. */
bool builder_refuse(struct builder *builder, size_t limit, const char *what);

/* False, with the error set, if `count` of `what` is past `limit`. */
static inline bool builder_within(struct builder *builder, size_t count, size_t limit,
                                  const char *what)
{
    /* All that grows is counted here, so a loader ticks even when it has read its whole file. */
    if (count % BUILDER_TICK_ITEMS == BUILDER_TICK_ITEMS - 1 && !progress_repeat(builder->progress))
        error_record(builder->error, "cancelled");
    return count <= limit || builder_refuse(builder, limit, what);
}

/* A line as a frame stores it: 0 for nonsense. */
static inline uint32_t line_number(int64_t line)
{
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}

#endif
