/* Dates as profilers and their services write them. */
#ifndef NCPROF_BASE_DATE_H
#define NCPROF_BASE_DATE_H

#include "ncprof/base/text.h"

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

/* Takes `2018-04-22T20:25:31Z` or `2021-04-03 11:42:36.732 -0700`, as nanoseconds since 1970. In a
 * file's name, underscores stand for the colons. Changes nothing if it returns false. */
bool take_date(struct slice *text, int64_t *time);

/* A length of time such as 250ms, 2.5s or 1h30m, in nanoseconds. A bare number is seconds. */
bool parse_duration(struct slice text, int64_t *duration);
/* Writes one exactly, in a form that parse_duration reads. */
void text_add_duration(struct text *out, int64_t duration);

/* Now, in nanoseconds since 1970. */
int64_t time_of_day(void);

#endif
