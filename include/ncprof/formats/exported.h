/* What our exports add to other tools' formats, which the loaders read back. Files that hold these
 * must open in every later release. proto/profile.proto has the rest. */
#ifndef NCPROF_FORMATS_EXPORTED_H
#define NCPROF_FORMATS_EXPORTED_H

#include "ncprof/base/number.h"

/* pprof's own mark for the "before" side of a comparison, whose values it negates. */
#define PPROF_BASE_LABEL "pprof::base"

#define PPROF_FIELD_REMAINDERS 1000 /* of a Profile */
#define PPROF_FIELD_STATE 1000      /* of a Sample */

/* Comments, which people see in pprof too. */
#define COMMENT_PREFIX "ncprof: "
#define COMMENT_MEAN "mean of "
#define COMMENT_STEP "step "
#define COMMENT_MODULES "modules tell functions apart"
#define COMMENT_PLACES "files and first lines tell functions apart"
#define COMMENT_ESTIMATED "these stacks are estimated from a call graph"
#define COMMENT_LIST "these are self figures alone, from a list with no stacks"

/* In a folded name, `\xHH` stands for a byte that has a meaning in the format, or is a control.
 * Returns the byte that the text starts with so, or -1. Others, as in `C:\xdebug`, are no escape.
 */
static inline int folded_escaped_byte(struct slice text)
{
    uint64_t byte;
    if (!slice_take_prefix(&text, "\\x") || text.length < 2 ||
        !parse_hex(slice_head(text, 2), &byte))
        return -1;
    return byte <= ' ' || (byte < 0x80 && strchr("#;>[\\`~\x7f", (int)byte)) ? (int)byte : -1;
}

#endif
