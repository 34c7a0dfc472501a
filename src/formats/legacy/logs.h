/* Undoes what loggers do to a message of several lines. */
#ifndef NCPROF_FORMATS_LEGACY_LOGS_H
#define NCPROF_FORMATS_LEGACY_LOGS_H

#include "ncprof/base/text.h"

/* The line, trimmed, without the prefix that the logger gave to the message's first line. */
struct slice log_without_margin(struct slice line, struct slice margin);

/* If `word` is in a message that was escaped onto this one line, as in JSON, logfmt and syslog,
 * replaces `message` with the lines that it stands for. */
bool log_unescape(struct slice line, const char *word, struct text *message);

#endif
