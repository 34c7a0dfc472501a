/* A page of text over the panes: help, details, an explanation. It wraps to the screen. */
#include "ncprof/ui/browser.h"

#include "ncprof/base/printable.h"
#include "ncprof/ui/wrap.h"

#define WIDEST_TERM 22

struct page_row {
    struct slice term;
    struct slice text;
    int indent;
    bool heading;
};

struct page_state {
    struct list list;
    fact_list blocks;
    VEC(struct page_row) rows;
    struct arena printable;
    int width; /* that the rows are for */
};

static void empty(void *opaque)
{
    struct page_state *state = opaque;
    facts_free(&state->blocks);
    VEC_FREE(&state->rows);
    arena_free(&state->printable);
    *state = (struct page_state){.list.cursorless = true};
}

fact_list *page_open(struct browser *browser)
{
    browser_show_pane(browser, PANE_PAGE);
    struct page_state *state = pane_state(browser);
    empty(state);
    return &state->blocks;
}

static struct slice term_of(const struct fact *block)
{
    return slice_of(block->key ? block->key : "");
}

/* The terms of one run of blocks share a column. */
static int term_width(const struct page_state *state, size_t first)
{
    size_t widest = 0;
    for (size_t i = first; i < state->blocks.count && term_of(&state->blocks.items[i]).length; i++)
        widest = MAX(widest, term_of(&state->blocks.items[i]).length);
    return MIN((int)MIN(widest, WIDEST_TERM) + 2, state->width / 2);
}

static void lay_out(struct page_state *state, bool ascii)
{
    struct text printable = {0};
    int indent = 0;
    state->rows.count = 0;
    arena_reset(&state->printable);
    for (size_t i = 0; i < state->blocks.count; i++) {
        const struct fact *block = &state->blocks.items[i];
        bool goes_on = i && term_of(block).length && term_of(block - 1).length;
        if (i && !goes_on && block[-1].key)
            VEC_PUSH(&state->rows, (struct page_row){0});
        if (!goes_on)
            indent = term_of(block).length ? term_width(state, i) : 0;
        text_clear(&printable);
        text_add_printable(&printable, text_slice(&block->value), ascii);
        struct slice rest = arena_copy(&state->printable, text_slice(&printable));
        struct page_row row = {.term = term_of(block), .indent = indent, .heading = !block->key};
        do {
            take_wrapped(&rest, state->width - indent, &row.text);
            VEC_PUSH(&state->rows, row);
            row.term.length = 0;
        } while (rest.length);
    }
    state->list.count = state->rows.count;
    text_free(&printable);
}

static bool prepare(struct browser *browser, bool place)
{
    (void)place;
    struct page_state *state = pane_state(browser);
    int width = MAX(MIN(screen_size().width - 2, PAGE_WIDTH), 2);
    if (width != state->width) {
        state->width = width;
        lay_out(state, browser->chrome.screen.ascii_text);
    }
    return true;
}

static bool matches(struct browser *browser, size_t index)
{
    const struct page_row *row = &((struct page_state *)pane_state(browser))->rows.items[index];
    return search_has_text(&browser->search, row->text) ||
           (row->term.length && search_has_text(&browser->search, row->term));
}

static void draw(struct browser *browser, struct area area)
{
    struct page_state *state = pane_state(browser);
    for (int i = 0, shown = list_fit(&state->list, area); i < shown; i++) {
        size_t index = state->list.top + (size_t)i;
        const struct page_row *row = &state->rows.items[index];
        struct pen pen = pane_pen(browser, i);
        pen_take(&pen, 1);
        struct pen term = pen_take(&pen, row->indent);
        term.end -= row->indent > 0;
        pen_text(&term, STYLE_ACCENT, row->term);
        enum style style = row->heading ? STYLE_BOLD : STYLE_PLAIN;
        pen_text(&pen, matches(browser, index) ? STYLE_MATCH : style, row->text);
        if (i + 1 == shown && index + 1 < state->rows.count) {
            struct pen more = pen_at(&browser->chrome.screen, area, i);
            pen_text_right(&more, STYLE_ACCENT,
                           slice_of(screen_glyph(&browser->chrome.screen, GLYPH_SORTED)));
        }
    }
}

const struct pane page_pane = {
    .title = "Page",
    .hints = "Up/Down scroll, Space page, / search, y copy",
    .state_size = sizeof(struct page_state),
    .has_list = true,
    .prepare = prepare,
    .is_overlay = true,
    .hides_view = true,
    .close = empty,
    .draw = draw,
    .matches = matches,
    .enter = browser_go_back,
};
