#include "listing.h"

#include "ncprof/base/printable.h"
#include "ncprof/present/source.h"

#define SLIDE_COLUMNS 16
#define MOST_TEXT_BYTES 4096

void listing_start(struct table *table, struct browser *browser, struct area *area,
                   const char *heading, const struct row *own)
{
    static const struct column_choice columns[] = {{COLUMN_SELF, 14},
                                                   {COLUMN_TOTAL, 8},
                                                   {COLUMN_TOTAL_SHARE, 52},
                                                   {COLUMN_TOTAL_BEFORE, 66},
                                                   {COLUMN_TOTAL_AFTER, 66},
                                                   {COLUMN_BAR, 70},
                                                   {0}};
    table_start(table, browser, pane_figures(browser, certainty_of_samples(browser->session.view)),
                columns, area->width);
    table->figures.sort = SORT_KEY_COUNT;
    if (area->height <= 4)
        return;
    table_draw_headings(table, take_row(browser, area), heading);
    struct pen pen = take_row(browser, area);
    table_draw_figures(table, &pen, own);
    pen_words(&pen, STYLE_PLAIN, own ? "  all " : "  no samples in this view");
    if (own)
        draw_name(browser, &pen, STYLE_BOLD, own->group);
}

void listing_draw_skid(struct browser *browser, struct area *area)
{
    if (area->height <= 10)
        return;
    struct pen pen = pen_at(&browser->chrome.screen, area_take_bottom(area, 1), 0);
    pen_text_right(&pen, STYLE_DIM,
                   SLICE("a sample often lands just after the instruction that stalled "));
}

void listing_measure(struct listing_state *state, struct slice text)
{
    struct text printable = {0};
    source_add_printable(&printable, slice_head(text, MOST_TEXT_BYTES), false);
    state->widest = MAX(state->widest, printable_width(text_slice(&printable)));
    text_free(&printable);
}

void listing_draw_text(struct browser *browser, struct pen pen, enum style style, struct slice text)
{
    struct text printable = {0};
    source_add_printable(&printable, slice_head(text, MOST_TEXT_BYTES), pen.screen->ascii_text);
    struct slice shown = text_slice(&printable);
    size_t slide = pane_list(browser)->slide;
    if (slide && shown.length) {
        shown = slice_from(shown, printable_head(shown, slide + 1).length);
        pen_glyph(&pen, STYLE_DIM, GLYPH_LEFT);
    }
    pen_text(&pen, search_has_text(&browser->search, text) ? STYLE_MATCH : style, shown);
    text_free(&printable);
}

void listing_slide(struct browser *browser, int direction)
{
    struct listing_state *state = pane_state(browser);
    if (direction < 0 && state->list.slide)
        state->list.slide -= SLIDE_COLUMNS;
    else if (direction > 0 && state->list.slide + SLIDE_COLUMNS < state->widest)
        state->list.slide += SLIDE_COLUMNS;
}

void listing_centre(struct list *list, size_t row)
{
    list_jump(list, row);
    list->top = row - MIN(row, (size_t)screen_size().height / 2);
}

bool listing_move(struct browser *browser, enum motion motion,
                  bool (*has_figures)(const void *state, size_t row))
{
    struct list *list = pane_list(browser);
    if (motion != MOTION_LEFT && motion != MOTION_RIGHT)
        return false;
    size_t row = list->cursor;
    do
        row += motion == MOTION_LEFT ? SIZE_MAX : 1;
    while (row < list->count && !has_figures(pane_state(browser), row));
    if (row < list->count)
        list_jump(list, row);
    return true;
}
