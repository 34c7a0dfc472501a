/* The one clean-up of pasted text. Colour codes and the `> ` of a quotation go, no-break spaces
 * become spaces and, in a page of HTML, entities become characters. */
#ifndef NCPROF_IO_CLEAN_H
#define NCPROF_IO_CLEAN_H

#include "ncprof/base/slice.h"
#include "ncprof/base/text.h"

/* What a text needs undone, besides colour codes, which may start anywhere. */
struct markup {
    bool odd_spaces;
    bool html;
    bool quoted;
    bool quoted_tightly; /* with no blank after the `>` */
};

bool is_text(struct slice head);
/* A weaker test, for probes: a log may have other control characters. */
bool has_nul(struct slice head);
/* Goes by the start of the text, so that the rest of a clean one costs almost nothing. */
struct markup find_markup(struct slice head);
bool has_markup(struct markup markup, struct slice text);
/* Cleans whole lines in place, and returns their new length. */
size_t clean_text(struct markup markup, char *text, size_t length);

/* The start of any input, cleaned if it is text. `copy` holds it, if it had to change. */
struct slice clean_head(struct slice head, struct text *copy);

/* Whether a trimmed line opens or closes a block of code in Markdown. */
static inline bool is_fence(struct slice line)
{
    return slice_starts(line, "```") || (slice_starts(line, "~~~") && !slice_contains(line, ";"));
}

#endif
