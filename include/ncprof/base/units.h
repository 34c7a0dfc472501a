/* Units of measure, and figures as people read them. */
#ifndef NCPROF_BASE_UNITS_H
#define NCPROF_BASE_UNITS_H

#include "ncprof/base/text.h"

/* A figure ready to show: a sum, a mean or a scaled sum. It is exact up to 2^53, so whatever needs
 * every digit of a sum, or of a date in nanoseconds, keeps to integers. */
typedef double amount;

enum unit_family {
    UNIT_OTHER,
    UNIT_COUNT,
    UNIT_TIME,
    UNIT_BYTES
};

struct unit {
    enum unit_family family;
    int64_t factor; /* nanoseconds or bytes in one of it; 1 in the other families */
    int64_t shown;  /* the factor of the one unit that its figures are written in; 0 to suit each */
};

/* Ignores case and plurals. */
struct unit unit_named(struct slice name);

/* Scaled to a unit that suits it: 1.25s, 310MB, 11,838. */
void text_add_amount(struct text *text, amount value, struct unit unit);

/* Unscaled and ungrouped, with a fraction only where there is one. */
void text_add_exact(struct text *text, amount value);

/* With commas between the thousands. */
void text_add_grouped(struct text *text, int64_t value);

/* As 52.4% or 100%. A share that is neither none nor all never rounds to either. */
void text_add_percent(struct text *text, double share);

/* As 2026-03-01 12:00:00 UTC. */
void text_add_time(struct text *text, int64_t nanoseconds_since_1970);

#endif
