#include "ncprof/io/csv.h"

/* Takes what follows an opening quote, through the closing one. */
static bool take_quoted(struct slice *text, struct text *out)
{
    for (;;) {
        size_t quote = slice_find(*text, "\"");
        text_add(out, slice_head(*text, quote));
        *text = slice_from(*text, quote);
        if (!slice_take_prefix(text, "\""))
            return false;
        if (!slice_take_prefix(text, "\""))
            return true;
        text_add_char(out, '"');
    }
}

static void take_unquoted(struct slice *text, char separator, struct text *out)
{
    size_t length = 0;
    while (length < text->length && text->start[length] != separator && text->start[length] != '\n')
        length++;
    struct slice field = slice_head(*text, length);
    *text = slice_from(*text, length);
    if (!text->length || text->start[0] == '\n')
        slice_take_suffix(&field, "\r");
    text_add(out, field);
}

/* The storage moves as it grows, so fields learn their places only when the row is whole. */
static void place_fields(struct csv_row *row)
{
    const char *start = text_string(&row->storage);
    for (size_t i = 0; i < row->fields.count; i++) {
        row->fields.items[i].start = start;
        start += row->fields.items[i].length;
    }
}

bool csv_take_row(struct slice *text, char separator, struct csv_row *row)
{
    row->fields.count = 0;
    text_clear(&row->storage);
    if (!text->length || slice_take_prefix(text, "\n") || slice_take_prefix(text, "\r\n"))
        return true;

    bool closed = true;
    for (bool more = true; more;) {
        size_t start = row->storage.length;
        if (slice_take_prefix(text, "\""))
            closed = take_quoted(text, &row->storage);
        take_unquoted(text, separator, &row->storage);
        VEC_PUSH(&row->fields, (struct slice){NULL, row->storage.length - start});
        more = text->length && text->start[0] == separator;
        *text = slice_from(*text, 1);
    }
    place_fields(row);
    return closed;
}

struct slice csv_field(const struct csv_row *row, size_t column)
{
    return column < row->fields.count ? row->fields.items[column] : SLICE("");
}

void csv_row_free(struct csv_row *row)
{
    VEC_FREE(&row->fields);
    text_free(&row->storage);
}
