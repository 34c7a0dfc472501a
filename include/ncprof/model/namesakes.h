/* Scripts reuse names freely, so a script's file is also its module. Where that does not tell
 * functions of one name apart, their system names say where they start: `run (in app.js:4)`. */
#ifndef NCPROF_MODEL_NAMESAKES_H
#define NCPROF_MODEL_NAMESAKES_H

#include "ncprof/model/builder.h"

/* For a loader that knows the column at which a function starts: a system name that records it. */
string_id namesake_column(struct builder *builder, struct function function, uint32_t column);

/* Settles the system name of each function whose file is its module, and names those that have no
 * name. Which are namesakes depends on the whole, so a merge does this again. */
void name_namesakes(struct builder *builder);

#endif
