/* The selected function's source, with self and total beside each line. */
#include "ncprof/present/source.h"
#include "listing.h"
#include "ncprof/ui/wrap.h"

#define CONTEXT_LINES 40

struct source_state {
    struct listing_state listing;
    struct lines lines;
    struct source source;
    uint32_t group;
};

static void forget(void *opaque)
{
    struct source_state *state = opaque;
    lines_free(&state->lines);
    source_free(&state->source);
    *state = (struct source_state){.listing.wanted_line = state->listing.wanted_line};
}

static bool prepare(struct browser *browser, bool place)
{
    struct source_state *state = pane_state(browser);
    uint32_t group = selection_need_function(&browser->selection, browser->session.view);
    if (group == NO_INDEX || (state->lines.rows.items && state->group == group && !place))
        return true;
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
    state->listing.list.count = state->source.rows.count;
    const struct line_row *first = listing_hottest(listing, browser->session.view);
    for (size_t i = 0; i < listing->count; i++)
        if (state->listing.wanted_line && listing->lines[i].line == state->listing.wanted_line)
            first = &listing->lines[i];
    state->listing.wanted_line = 0;
    for (size_t row = 0; row < state->source.rows.count; row++) {
        listing_measure(&state->listing, state->source.rows.items[row].text);
        if (state->source.rows.items[row].figures == first)
            listing_centre(&state->listing.list, row);
    }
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
    listing_draw_text(table->browser, pen, row->figures ? STYLE_BOLD : STYLE_PLAIN, row->text);
    text_free(&text);
}

static void draw(struct browser *browser, struct area area)
{
    struct source_state *state = pane_state(browser);
    if (draw_if_empty(browser, area))
        return;
    if (!state->listing.list.count) {
        draw_notice(&browser->chrome.screen, area,
                    "The selected row has no source lines in this view.");
        return;
    }
    struct table table;
    listing_start(&table, browser, &area, " LINE", &state->lines.listings.items->own);
    if (line_may_skid(browser->session.view, &state->lines.listings.items->own))
        listing_draw_skid(browser, &area);
    for (int i = 0, shown = list_fit(&state->listing.list, area); i < shown; i++) {
        size_t index = state->listing.list.top + (size_t)i;
        /* The top row names the file, however far down in it we are. */
        while (i == 0 && shown > 4 && state->source.rows.items[index].kind != SOURCE_FILE)
            index--;
        draw_row(&table, pane_pen(browser, i), &state->source.rows.items[index]);
    }
}

static bool cursor(struct browser *browser, struct cursor *cursor)
{
    const struct source_state *state = pane_state(browser);
    if (!state->listing.list.count)
        return false;
    const struct source_row *row = &state->source.rows.items[state->listing.list.cursor];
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

static bool has_figures(const void *state, size_t row)
{
    return ((const struct source_state *)state)->source.rows.items[row].figures != NULL;
}

static bool move(struct browser *browser, enum motion motion)
{
    return listing_move(browser, motion, has_figures);
}

/* The line to keep the cursor on in the other form. From the hottest line, that is none: the
 * hottest instruction may belong to another. */
static uint32_t line_to_keep(struct browser *browser)
{
    struct cursor at;
    if (browser->selection.pane != PANE_SOURCE || !browser_prepare(browser) ||
        !browser_cursor(browser, &at))
        return 0;
    if (current_pane(browser) == &assembly_pane)
        return at.line;
    const struct source_state *state = pane_state(browser);
    const struct line_row *hottest =
        listing_hottest(state->lines.listings.items, browser->session.view);
    return at.line == hottest->line ? 0 : at.line;
}

void source_toggle_assembly(struct browser *browser)
{
    struct pane_slot *slot = &browser->panes[PANE_SOURCE];
    const struct pane *form =
        current_pane(browser) == &assembly_pane ? &source_pane : &assembly_pane;
    uint32_t line = line_to_keep(browser);
    pane_slot_fill(slot, form);
    ((struct listing_state *)slot->state)->wanted_line = line;
    browser_switch_pane(browser, PANE_SOURCE);
}

const struct pane source_pane = {
    .title = "Source",
    .hints = "Left/Right hot lines, A assembly, Enter callers, </> sideways, / search, x explain, "
             "v metric",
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
