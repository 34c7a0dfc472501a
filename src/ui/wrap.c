#include "ncprof/ui/wrap.h"

#include "ncprof/base/alloc.h"
#include "ncprof/base/printable.h"

bool take_wrapped(struct slice *printable, int width, struct slice *row)
{
    if (!printable->length)
        return false;
    /* A character too wide for the row must still be taken. */
    *row = printable_head(*printable, (size_t)MAX(width, 2));
    size_t blank = row->length < printable->length
                       ? slice_find_last(slice_head(*printable, row->length + 1), " ")
                       : SLICE_NOT_FOUND;
    if (blank != SLICE_NOT_FOUND && blank > row->length / 2)
        row->length = blank;
    *printable = slice_from(*printable, row->length);
    slice_take_prefix(printable, " ");
    return true;
}

int draw_wrapped(struct screen *screen, struct area area, enum style style, struct slice raw)
{
    struct text printable = {0};
    int count = 0;
    for (struct slice line; slice_take_field(&raw, '\n', &line);) {
        text_clear(&printable);
        text_add_printable(&printable, line, screen->ascii_text);
        for (struct slice rest = text_slice(&printable), row; take_wrapped(&rest, area.width, &row);
             count++) {
            struct pen pen = pen_at(screen, area, count);
            pen_text(&pen, style, row);
        }
    }
    text_free(&printable);
    return count;
}

void draw_notice(struct screen *screen, struct area area, const char *words)
{
    int margin = area.width > 8 ? 2 : 0;
    area_take_top(&area, area.height > 6 ? 2 : 0);
    area.left += margin;
    area.width -= 2 * margin;
    draw_wrapped(screen, area, STYLE_PLAIN, slice_of(words));
}
