/* Files that ncprof knows but does not read. foreign_format names each one, and says what to do. */
#ifndef NCPROF_FORMATS_FOREIGN_H
#define NCPROF_FORMATS_FOREIGN_H

#include "ncprof/base/text.h"

/* Appends `. It says: "..."`, if the whole of an input is a short text, such as a server's reply.
 */
void foreign_quote(struct text *out, struct slice whole);

/* Advice for a folder that is really one document. A constant, or NULL for any other folder. */
const char *foreign_folder_advice(const char *path);

#endif
