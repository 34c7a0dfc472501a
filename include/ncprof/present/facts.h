/* A profile in words: its one-line description, its details and its health. Nothing here is
 * printable yet. */
#ifndef NCPROF_PRESENT_FACTS_H
#define NCPROF_PRESENT_FACTS_H

#include "ncprof/analysis/summary.h"

#define WHOLE_PROFILE "the whole profile"
#define SYMBOLS_ADVICE "name the program after the profile, or use --symbols=FILE"

/* Also a block of a page: with an empty key a paragraph, and with none a heading. */
struct fact {
    const char *key; /* a constant, or one of the profile's strings */
    struct text value;
};

typedef VEC(struct fact) fact_list;

/* Each returns text for the caller to fill, valid until the list is added to again. */
struct text *facts_add(fact_list *facts, const char *key);
struct text *facts_add_paragraph(fact_list *facts);
void facts_add_heading(fact_list *facts, const char *heading);

/* "52.4%" or "nothing". */
void describe_share_left(const struct view *view, const struct summary *summary, struct text *out);
/* What shares are of, unless they are of what the steps leave: "the whole profile". */
const char *describe_shared(const struct view *view);
/* "37.5% waiting" after the separator, unless nothing is known to wait. */
void describe_waiting(const struct summary *summary, const char *separator, struct text *out);
/* NULL if the profile has callers; else why it has not. */
const char *why_no_callers(const struct profile *profile);

/* What the header calls the profile. */
void describe_title(const struct profile *profile, struct text *out);
/* A step for people: exact names are shortened, and a path is its last frame. */
void describe_step_briefly(const struct step *step, struct text *out);

/* A step in the prompt's words, such as "hide ^runtime\.". */
void describe_step(const struct step *step, struct text *out);

/* Everything that --info lists. With `exact`, figures are unscaled. */
void facts_build(fact_list *facts, const struct view *view, const struct summary *summary,
                 bool exact);

/* Adds the notes that bear on the figures themselves: what was lost, repaired or not matched. */
void facts_add_warnings(fact_list *facts, const struct view *view);
/* Adds those and the other facts with the key "note": what a reader should know before trusting the
 * figures. */
void facts_add_notes(fact_list *facts, const struct view *view, const struct summary *summary);
/* Whether SYMBOLS_ADVICE applies to the profile's unsymbolized addresses. */
bool symbols_would_help(const struct profile *profile);
void facts_free(fact_list *facts);

#endif
