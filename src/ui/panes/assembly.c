/* The Source pane's other form: the selected function's instructions. */
#include <inttypes.h>
#include <stdio.h>

#include "listing.h"
#include "ncprof/present/assembly_rows.h"
#include "ncprof/ui/wrap.h"

/* Somewhere that a jump or a call was followed from. */
struct origin {
    struct destination function;
    size_t row;
};

struct assembly_state {
    struct listing_state listing;
    bool started; /* `shown` is set */
    struct destination shown;
    struct assembly assembly; /* its view is NULL until it is built */
    struct assembly_rows rows;
    size_t wanted_row; /* plus one */
    VEC(struct origin) trail;
};

static void drop_rows(struct assembly_state *state)
{
    assembly_free(&state->assembly);
    assembly_rows_free(&state->rows);
    state->listing = (struct listing_state){.wanted_line = state->listing.wanted_line};
}

static void forget(void *opaque)
{
    struct assembly_state *state = opaque;
    drop_rows(state);
    VEC_FREE(&state->trail);
    state->started = false;
    state->wanted_row = 0;
}

static const struct instruction_listing *own_listing(const struct assembly_state *state)
{
    return state->assembly.table.listings.count ? state->assembly.table.listings.items : NULL;
}

static const struct assembly_row *row_at(const struct assembly_state *state, size_t row)
{
    return &state->rows.list.items[row];
}

static bool build(struct browser *browser, struct assembly_state *state)
{
    struct view *view = browser->session.view;
    if (!assembly_build_one(&state->assembly, view, state->shown))
        return false;
    /* A function that was called may have no weight in this view. */
    if (!own_listing(state) && state->shown.address && state->shown.group != NO_INDEX) {
        drop_rows(state);
        state->shown.group = NO_INDEX;
        if (!assembly_build_one(&state->assembly, view, state->shown))
            return false;
    }
    if (own_listing(state) || state->shown.group == NO_INDEX)
        assembly_rows_build(&state->rows, &state->assembly, own_listing(state),
                            &browser->session.settings->source_paths, UINT32_MAX);
    state->listing.list.count = state->rows.list.count;
    for (size_t i = 0; i < state->rows.list.count; i++)
        listing_measure(&state->listing, row_at(state, i)->text);
    listing_centre(&state->listing.list,
                   state->wanted_row
                       ? state->wanted_row - 1
                       : assembly_rows_hottest(&state->rows, view, state->listing.wanted_line));
    state->wanted_row = state->listing.wanted_line = 0;
    return true;
}

static bool prepare(struct browser *browser, bool place)
{
    struct assembly_state *state = pane_state(browser);
    if (place || !state->started) {
        forget(state);
        uint32_t group = selection_need_function(&browser->selection, browser->session.view);
        state->shown = (struct destination){.group = group};
        state->started = true;
    }
    if (state->assembly.view || (state->shown.group == NO_INDEX && !state->shown.address))
        return true;
    return build(browser, state);
}

static void draw_row(const struct table *table, struct pen pen, size_t index, size_t target)
{
    const struct assembly_state *state = pane_state(table->browser);
    const struct assembly_row *row = row_at(state, index);
    if (row->kind == ASSEMBLY_TITLE) {
        pen_take(&pen, 1);
        pen_text(&pen, STYLE_ACCENT, row->text);
        return;
    }
    table_draw_figures(table, &pen, row->figures);
    /* A line in the margin joins the jump under the cursor to its target. */
    size_t cursor = state->listing.list.cursor;
    if (target != SIZE_MAX && index >= MIN(cursor, target) && index <= MAX(cursor, target)) {
        struct pen margin = pen;
        margin.column--;
        pen_glyph(&margin, STYLE_ACCENT, index == target ? GLYPH_RIGHT : GLYPH_TRUNK);
    }
    enum style style = row->kind == ASSEMBLY_SOURCE ? STYLE_COOL : STYLE_PLAIN;
    if (row->instruction) {
        char address[sizeof "0123456789abcdef "];
        snprintf(address, sizeof address, "%7" PRIx64 " ", row->instruction->address);
        pen_words(&pen, row->figures || index == target ? STYLE_PLAIN : STYLE_DIM, address);
        struct pen mark = pen_take(&pen, 2);
        if (row->is_target)
            pen_glyph(&mark, STYLE_BOLD, GLYPH_RIGHT);
        style = row->figures ? STYLE_BOLD : STYLE_PLAIN;
    }
    listing_draw_text(table->browser, pen, style, row->text);
}

static void draw(struct browser *browser, struct area area)
{
    struct assembly_state *state = pane_state(browser);
    struct screen *screen = &browser->chrome.screen;
    struct list *list = &state->listing.list;
    if (draw_if_empty(browser, area))
        return;
    if (list->count <= 1) {
        struct text words = {0};
        text_format(&words, "No instructions to show: %s.",
                    list->count ? row_at(state, 0)->text.start : "the row has none in this view");
        draw_notice(screen, area, text_string(&words));
        text_free(&words);
        return;
    }
    struct table table;
    listing_start(&table, browser, &area, "ADDRESS   INSTRUCTION",
                  own_listing(state) ? &own_listing(state)->own : NULL);
    listing_draw_skid(browser, &area);
    int shown = list_fit(list, area);
    size_t target = assembly_rows_target(&state->rows, &state->assembly, list->cursor);
    for (int i = 0; i < shown; i++) {
        size_t index = list->top + (size_t)i;
        /* The top row names the compiled function, however far down in it we are. */
        while (i == 0 && shown > 4 && row_at(state, index)->kind != ASSEMBLY_TITLE &&
               row_at(state, index)->kind != ASSEMBLY_FAULT)
            index--;
        draw_row(&table, pane_pen(browser, i), index, target);
    }
}

static bool cursor(struct browser *browser, struct cursor *cursor)
{
    const struct assembly_state *state = pane_state(browser);
    if (!own_listing(state))
        return false;
    const struct assembly_row *row = row_at(state, state->listing.list.cursor);
    bool counted = row->instruction && row->figures;
    *cursor = (struct cursor){.kind = counted ? CURSOR_INSTRUCTION : CURSOR_FUNCTION,
                              .row = counted ? *row->figures : own_listing(state)->own,
                              .certainty = certainty_of_samples(browser->session.view),
                              .frame = NO_INDEX,
                              .line = row->line};
    return true;
}

static void go_to(struct browser *browser, struct destination function)
{
    struct assembly_state *state = pane_state(browser);
    drop_rows(state);
    state->shown = function;
    if (function.group != NO_INDEX)
        browser->selection.group = function.group;
}

static void enter(struct browser *browser)
{
    struct assembly_state *state = pane_state(browser);
    struct list *list = &state->listing.list;
    if (!list->count)
        return;
    const struct assembly_row *row = row_at(state, list->cursor);
    size_t target = assembly_rows_target(&state->rows, &state->assembly, list->cursor);
    struct origin origin = {state->shown, list->cursor};
    struct destination callee;
    if (!row->instruction || !row->instruction->flow) {
        session_say(&browser->session, "Enter follows a jump or a call");
    } else if (target != SIZE_MAX) {
        VEC_PUSH(&state->trail, origin);
        list_jump(list, target);
    } else if (assembly_follow(&state->assembly, row->place, &callee)) {
        VEC_PUSH(&state->trail, origin);
        go_to(browser, callee);
    } else {
        session_say(&browser->session, "Neither the program nor the samples say where that leads");
    }
}

void assembly_go_back(struct browser *browser)
{
    struct assembly_state *state = pane_state(browser);
    if (current_pane(browser) != &assembly_pane || !state->trail.count)
        return;
    struct origin origin = state->trail.items[--state->trail.count];
    if (origin.function.group == state->shown.group &&
        origin.function.address == state->shown.address) {
        list_jump(&state->listing.list, origin.row);
    } else {
        go_to(browser, origin.function);
        state->wanted_row = origin.row + 1;
    }
}

static bool matches(struct browser *browser, size_t row)
{
    return search_has_text(&browser->search, row_at(pane_state(browser), row)->text);
}

static bool has_figures(const void *state, size_t row)
{
    return row_at(state, row)->figures != NULL;
}

static bool move(struct browser *browser, enum motion motion)
{
    return listing_move(browser, motion, has_figures);
}

const struct pane assembly_pane = {
    .title = "Source",
    .hints = "Left/Right hot ones, Enter follow, Backspace back, A source, x explain, / search",
    .state_size = sizeof(struct assembly_state),
    .usual_sort = SORT_TOTAL,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .draw = draw,
    .cursor = cursor,
    .matches = matches,
    .move = move,
    .enter = enter,
};
