/* Steps: the cuts that a user makes in a profile, as words. Keys, the prompt and options all make
 * these; a view carries them out. */
#ifndef NCPROF_ANALYSIS_STEP_H
#define NCPROF_ANALYSIS_STEP_H

#include "ncprof/analysis/groups.h"
#include "ncprof/base/error.h"

enum step_kind {
    STEP_FOCUS,
    STEP_IGNORE,
    STEP_HIDE,
    STEP_SHOW,
    STEP_SHOW_FROM,
    STEP_PRUNE_FROM,
    STEP_COLLAPSE,
    STEP_TAGFOCUS,
    STEP_TAGIGNORE,
    STEP_TAGROOT,
    STEP_TAGLEAF,
    STEP_PATH,
    STEP_COLLAPSE_MODULE,
    STEP_COLLAPSE_RECURSION,
    STEP_NO_WAITING,
    STEP_MINE,
    STEP_NO_INLINES,
    STEP_TIME,
    STEP_DIFF_TIME,
    STEP_KIND_COUNT
};

struct step {
    enum step_kind kind;
    char *argument; /* owned by the list; empty if the kind takes none */
};

typedef VEC(struct step) step_list;

/* The name of the option that makes it. */
const char *step_name(enum step_kind kind);

void steps_add(step_list *steps, enum step_kind kind, struct slice argument);
void steps_copy(step_list *to, const step_list *from);
void steps_free(step_list *steps);
bool steps_have(const step_list *steps, enum step_kind kind);

/* Whether it chooses by time. Such a step changes the samples' values, and not their stacks. */
static inline bool step_is_timed(enum step_kind kind)
{
    return kind == STEP_TIME || kind == STEP_DIFF_TIME;
}

/* Removes the steps by time, and appends copies of these. */
void steps_replace_timed(step_list *steps, const step_list *timed);
/* The argument of such a step: FROM:TO, where either may be left out. */
bool parse_interval(struct slice text, struct interval *span, struct error *error);
void text_add_interval(struct text *out, struct interval span);

/* An argument that starts with "=" is not a pattern. It lists exact names, between semicolons, and
 * may first name a grouping, as in "=files:a.c;b.c". A path is such a list without the "=". These
 * write and read the lists, with backslashes before what would be misread. */
void exact_add_grouping(struct text *out, enum grouping grouping);
void exact_add_name(struct text *out, struct slice name);
enum grouping exact_take_grouping(struct slice *list);
bool exact_take_name(struct slice *list, struct text *name);

/* Numbers a list's names, and appends each one's number to `order` unless that is NULL. */
void exact_names(struct slice list, struct interner *names, index_vec *order);

/* A path that starts with this is matched at the leaf's end of a stack. */
#define PATH_ANY_CALLERS "*;"

#endif
