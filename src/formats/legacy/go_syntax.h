/* The lines of Go's tracebacks, and the parts of them that its counted profiles have too. */
#ifndef NCPROF_FORMATS_LEGACY_GO_SYNTAX_H
#define NCPROF_FORMATS_LEGACY_GO_SYNTAX_H

#include "ncprof/model/builder.h"

/* Appends the labels of {"KEY": "VALUE", ...}. */
void go_read_labels(struct builder *builder, struct slice text, label_vec *labels);

struct goroutine_header {
    struct slice margin; /* what a log has put before this line, and perhaps before each */
    int64_t id;
    struct slice state; /* what is between the brackets, but for labels */
    struct slice labels;
};

bool go_read_header(struct slice line, struct goroutine_header *header);
enum state go_state_named(struct slice name);

/* Whether a line names a function, going by that line alone. */
bool go_is_call(struct slice line);
bool go_take_arguments(struct slice *call);

/* The line after a call. Sets the site's file and line. */
bool go_read_position(struct slice line, struct site *site);

#endif
