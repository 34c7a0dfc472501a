/* Splits CSV into fields. A field in quotes may hold the separator, line breaks and doubled quotes;
 * a quote anywhere else is an ordinary character. A zeroed row is ready for use. */
#ifndef NCPROF_IO_CSV_H
#define NCPROF_IO_CSV_H

#include "ncprof/base/text.h"
#include "ncprof/base/vec.h"

struct csv_row {
    VEC(struct slice) fields; /* without their quotes; valid until the next row is taken */
    struct text storage;
};

/* Takes one row, with its LF or CRLF, from the start of `text`: a line or a whole file. An empty
 * line has no fields. False if the text ends inside quotes; the last field is then cut short. */
bool csv_take_row(struct slice *text, char separator, struct csv_row *row);

/* Empty if the row has no such column. */
struct slice csv_field(const struct csv_row *row, size_t column);

void csv_row_free(struct csv_row *row);

#endif
