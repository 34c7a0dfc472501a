/* The rows that frames are counted under: one for each function, line, file, module, address or
 * package, or for all the instances of a generic function. */
#ifndef NCPROF_ANALYSIS_GROUPS_H
#define NCPROF_ANALYSIS_GROUPS_H

#include "ncprof/base/progress.h"
#include "ncprof/base/text.h"
#include "ncprof/model/labels.h"
#include "ncprof/symbols/packages.h"

enum grouping {
    BY_FUNCTIONS,
    BY_LINES,
    BY_FILES,
    BY_MODULES,
    BY_ADDRESSES,
    BY_PACKAGES,
    BY_GENERICS,
    GROUPING_COUNT
};
enum name_style {
    NAMES_FULL,
    NAMES_SHORT,
    NAMES_RAW,
    NAME_STYLE_COUNT
};

/* Both end in NULL. */
extern const char *const grouping_names[];
extern const char *const name_style_names[];

struct group {
    uint32_t frame;    /* the first that belongs to it; NO_INDEX for a label's value */
    uint32_t function; /* these three are that frame's, kept here to save chasing after them */
    uint32_t module;
    bool unsymbolized;
    bool inlined;     /* some frame of it is */
    bool not_inlined; /* some frame of it is not */
    uint32_t name;    /* of a package or a generic: its number in groups.names */
    uint32_t label; /* for a label's value: an index into profile.labels, or NO_INDEX for "none" */
    string_id key;  /* for a label's value */
};

/* Frames past the profile's own stand for label values, each in a group of its own. */
struct groups {
    const struct profile *profile;
    enum grouping grouping;
    index_vec of_frame;
    VEC(struct group) list;
    bool *paired_scripts; /* by module, in a comparison of scripts: both sides have it; else NULL */
    struct interner names;       /* those that the grouping made */
    struct ownership *ownership; /* see own.h */
    struct progress *progress;   /* told of work on all of them; may be NULL */
};

void groups_build(struct groups *groups, const struct profile *profile, enum grouping grouping,
                  struct progress *progress);
void groups_free(struct groups *groups);

/* Adds a frame and a group for each value of a label. Returns the frame of each label set, for the
 * caller to free. */
uint32_t *groups_add_label(struct groups *groups, string_id key);

static inline bool group_is_label(const struct groups *groups, uint32_t group)
{
    return groups->list.items[group].frame == NO_INDEX;
}

/* Whether it is a thread of a profile that is seen by its threads. */
static inline bool group_is_thread(const struct groups *groups, uint32_t group)
{
    return group_is_label(groups, group) &&
           groups->list.items[group].key == groups->profile->recording.thread_key;
}

/* Whether it is an address with no symbol, whose name holds its module's. */
static inline bool group_is_unsymbolized(const struct groups *groups, uint32_t group)
{
    return groups->list.items[group].unsymbolized;
}

/* Whether a row stands for many functions. */
static inline bool grouping_spans_functions(enum grouping grouping)
{
    return grouping == BY_FILES || grouping == BY_MODULES || grouping == BY_PACKAGES;
}

/* A mark for each group, with only this one set, for the caller to free. */
static inline bool *groups_mark_one(const struct groups *groups, uint32_t group)
{
    bool *marks = allocate(groups->list.count, sizeof *marks);
    marks[group] = true;
    return marks;
}

/* NULL for a file, a module, a package or a label's value. For a generic, one of its instances. */
const struct function *group_function(const struct groups *groups, uint32_t group);
/* The raw name of a group that has a function. */
struct slice group_function_name(const struct groups *groups, uint32_t group);
void spell_name(struct slice raw, enum name_style style, struct text *out);
/* Drops the " (in MODULE)" that group_key and the folded export may add. */
struct slice name_without_module(struct slice name);

/* Appends what follows the function in the name of a line or an address. */
void group_place(const struct groups *groups, uint32_t group, enum name_style style,
                 struct text *out);

/* Appends the row's name, not yet printable. */
void group_name(const struct groups *groups, uint32_t group, enum name_style style,
                struct text *out);

static inline bool frame_is_inlined(const struct profile *profile, uint32_t frame)
{
    const struct location *location = profile_location(profile, frame);
    return frame + 1 < location->first_frame + location->frame_count;
}

struct code_names frame_code_names(const struct profile *profile, uint32_t frame);

/* Empty where unknown. */
struct slice group_module(const struct groups *groups, uint32_t group);
struct slice group_file(const struct groups *groups, uint32_t group);

/* Appends text that tells the row from all others, and means the same row after a reload: its raw
 * name, with " (in MODULE)" where modules tell functions apart. */
void group_key(const struct groups *groups, uint32_t group, struct text *out);

/* For each group, the number that its key, raw name or full name has among `names`, or NO_INDEX.
 * The caller frees the array. */
uint32_t *groups_look_up(const struct groups *groups, const struct interner *names);

/* For each group of `from`, the group that it is in `to`, or NO_INDEX. The caller frees the array.
 */
uint32_t *groups_translate(const struct groups *from, const struct groups *to);

/* What the browser first makes a row of. In a trace with no line numbers, where spans of one name
 * work on many files, BY_LINES gives a row to each name and file: `Source vector`. */
enum grouping usual_grouping(const struct profile *profile);

#endif
