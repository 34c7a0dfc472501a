/* The syntax of folded stacks: `root;...;leaf COUNT`, a line each. */
#ifndef NCPROF_FORMATS_FOLDED_FOLDED_H
#define NCPROF_FORMATS_FOLDED_FOLDED_H

#include "ncprof/base/number.h"
#include "ncprof/formats/format.h"

enum folded_kind {
    FOLDED_NOTHING, /* blank, or a comment */
    FOLDED_FENCE,
    FOLDED_STACK,
    FOLDED_TOO_LARGE, /* a stack whose count does not fit */
    FOLDED_OTHER,
};

/* For FOLDED_STACK, takes the last count and leaves the rest in `line`. */
enum folded_kind folded_read_line(struct slice *line, struct decimal *count);

/* Takes a count, and the blanks before it, from the end of a line. */
bool folded_take_count(struct slice *line, struct decimal *count);

bool folded_has_callers(struct slice stack);

/* What no single line can tell. */
struct folded_layout {
    bool fenced;     /* the stacks are inside a code fence, and what is outside is prose */
    bool two_counts; /* each line has a before and an after */
};

/* If `head` is `cut`, its last line may be incomplete. */
struct folded_layout folded_find_layout(struct slice head, bool cut);
/* A name as it was before it was exported. `copy` holds it, if it had to change. */
struct slice folded_unescape(struct slice name, struct text *copy);

/* A frame's name, with the file and line that py-spy and rbspy put after it. */
struct site folded_site(struct slice frame);

enum match folded_probe(struct slice head);

#endif
