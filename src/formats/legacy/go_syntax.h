/* What Go prints alike in its counted profiles and in its tracebacks. */
#ifndef NCPROF_FORMATS_LEGACY_GO_SYNTAX_H
#define NCPROF_FORMATS_LEGACY_GO_SYNTAX_H

#include "ncprof/model/builder.h"

/* Appends the labels of {"KEY": "VALUE", ...}. */
void go_read_labels(struct builder *builder, struct slice text, label_vec *labels);

/* FILE:LINE. Sets nothing else. */
bool read_file_and_line(struct slice text, struct site *site);

#endif
