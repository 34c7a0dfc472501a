/* A row's name, shortened to the room that a report or a picture has for it. */
#ifndef NCPROF_PRESENT_FIT_H
#define NCPROF_PRESENT_FIT_H

#include "ncprof/analysis/groups.h"

struct name_room {
    size_t columns;
    enum name_style style; /* the longest spelling to try */
    bool ascii;
};

/* Appends printable text that fills at most the room. Any thread may call it. */
void fit_group_name(const struct groups *groups, uint32_t group, struct name_room room,
                    struct text *out);

#endif
