/* The selected function's source, with self and total beside each line. */
#include "ncprof/present/source.h"
#include "ncprof/ui/table.h"
#include "ncprof/ui/wrap.h"

#define CONTEXT_LINES 40

struct source_state {
    struct list list;
    struct lines lines;
    struct source source;
    uint32_t group;
};

static void forget(void *opaque)
{
    struct source_state *state = opaque;
    lines_free(&state->lines);
    source_free(&state->source);
    *state = (struct source_state){0};
}

static bool prepare(struct browser *browser, bool place)
{
    struct source_state *state = pane_state(browser);
    uint32_t group = selection_need_function(&browser->selection, browser->session.view);
    if (group == NO_INDEX || (state->lines.rows.items && state->group == group && !place))
        return !progress_cancelled(&browser->session.progress);
    forget(state);
    bool *marks = groups_mark_one(&browser->session.view->groups, group);
    bool done = lines_build(&state->lines, browser->session.view, marks);
    state->group = group;
    free(marks);
    if (!state->lines.listings.count)
        return done;
    const struct listing *listing = state->lines.listings.items;
    source_build(&state->source, browser->session.view, listing,
                 &browser->session.settings->source_paths, CONTEXT_LINES);
    state->list.count = state->source.rows.count;
    const struct line_row *hottest = listing_hottest(listing, browser->session.view);
    for (size_t row = 0; row < state->list.count; row++)
        if (state->source.rows.items[row].figures == hottest)
            list_jump(&state->list, row);
    state->list.top =
        state->list.cursor - MIN(state->list.cursor, (size_t)screen_size().height / 2);
    return true;
}

static void draw_row(const struct table *table, struct pen pen, const struct source_row *row)
{
    struct text text = {0};
    if (row->kind == SOURCE_FILE) {
        pen_take(&pen, 1);
        pen_text(&pen, STYLE_ACCENT, row->text);
        return;
    }
    table_draw_figures(table, &pen, row->figures ? &row->figures->row : NULL);
    if (row->line)
        text_format(&text, "%5u ", (unsigned)row->line);
    else
        text_add_string(&text, row->kind == SOURCE_GAP ? "  ... " : "    ? ");
    pen_text(&pen, row->figures ? STYLE_PLAIN : STYLE_DIM, text_slice(&text));
    text_clear(&text);
    source_add_printable(&text, slice_head(row->text, 4096), pen.screen->ascii_text);
    enum style style = row->figures ? STYLE_BOLD : STYLE_PLAIN;
    pen_text(&pen, search_has_text(&table->browser->search, row->text) ? STYLE_MATCH : style,
             text_slice(&text));
    text_free(&text);
}

static void draw(struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {{COLUMN_SELF, 14},
                                                   {COLUMN_TOTAL, 8},
                                                   {COLUMN_TOTAL_SHARE, 52},
                                                   {COLUMN_TOTAL_BEFORE, 66},
                                                   {COLUMN_TOTAL_AFTER, 66},
                                                   {COLUMN_BAR, 70},
                                                   {0}};
    struct source_state *state = pane_state(browser);
    if (draw_if_empty(browser, area))
        return;
    if (!state->list.count) {
        draw_notice(&browser->chrome.screen, area,
                    "The selected row has no source lines in this view.");
        return;
    }
    struct table table;
    table_start(&table, browser, pane_figures(browser, certainty_of_samples(browser->session.view)),
                columns, area.width);
    table.figures.sort = SORT_KEY_COUNT;
    if (area.height > 4) {
        table_draw_headings(&table, take_row(browser, &area), " LINE");
        struct pen pen = take_row(browser, &area);
        table_draw_figures(&table, &pen, &state->lines.listings.items->own);
        pen_words(&pen, STYLE_PLAIN, "  all ");
        draw_name(browser, &pen, STYLE_BOLD, state->group);
    }
    for (int i = 0, shown = list_fit(&state->list, area); i < shown; i++) {
        size_t index = state->list.top + (size_t)i;
        /* The top row names the file, however far down in it we are. */
        while (i == 0 && shown > 4 && state->source.rows.items[index].kind != SOURCE_FILE)
            index--;
        draw_row(&table, pane_pen(browser, i), &state->source.rows.items[index]);
    }
}

static bool cursor(struct browser *browser, struct cursor *cursor)
{
    const struct source_state *state = pane_state(browser);
    if (!state->list.count)
        return false;
    const struct source_row *row = &state->source.rows.items[state->list.cursor];
    *cursor = (struct cursor){.kind = row->figures ? CURSOR_LINE : CURSOR_FUNCTION,
                              .certainty = certainty_of_samples(browser->session.view),
                              .frame = NO_INDEX,
                              .line = row->line};
    cursor->row = row->figures ? row->figures->row : state->lines.listings.items->own;
    return true;
}

static bool matches(struct browser *browser, size_t row)
{
    return search_has_text(
        &browser->search,
        ((struct source_state *)pane_state(browser))->source.rows.items[row].text);
}

/* Left and right go to the previous and next line with figures. */
static bool move(struct browser *browser, enum motion motion)
{
    struct source_state *state = pane_state(browser);
    if (motion != MOTION_LEFT && motion != MOTION_RIGHT)
        return false;
    size_t row = state->list.cursor;
    do
        row += motion == MOTION_LEFT ? SIZE_MAX : 1;
    while (row < state->list.count && !state->source.rows.items[row].figures);
    if (row < state->list.count)
        list_jump(&state->list, row);
    return true;
}

const struct pane source_pane = {
    .title = "Source",
    .hints = "Left/Right hot lines, Enter callers, / search, x explain, v metric, : command",
    .state_size = sizeof(struct source_state),
    .usual_sort = SORT_TOTAL,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .draw = draw,
    .cursor = cursor,
    .matches = matches,
    .move = move,
};
