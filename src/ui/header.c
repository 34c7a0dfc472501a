#include "ncprof/ui/header.h"

#include <stdio.h>

#include "ncprof/present/rates.h"

#define LEAST_TITLE_WIDTH 12
#define MOST_STEP_ROWS 3
#define TABS_WIDTH 64

/* With this share of it unsymbolized, the header says how to supply symbols. */
#define MUCH_UNSYMBOLIZED 0.25

static void add_figures(struct browser *browser, struct text *out)
{
    struct session *session = &browser->session;
    const char *dot = screen_glyph(&browser->chrome.screen, GLYPH_DOT);
    text_format(out, " %s %.*s %s ", dot,
                SLICE_EXCERPT(profile_string(session->profile, session->view->metric->name)), dot);
    describe_total(session->view, out);
    char separator[8];
    snprintf(separator, sizeof separator, " %s ", dot);
    describe_waiting(&session->summary, separator, out);
}

static void draw_title(struct browser *browser, struct pen pen)
{
    struct text title = {0}, figures = {0};
    if (browser->session.view) {
        describe_title(browser->session.profile, &title);
        add_figures(browser, &figures);
    } else {
        text_add_string(&title, "ncprof");
    }
    struct pen ground = pen;
    pen_blanks(&ground, STYLE_HEADER, pen_room(&ground));
    pen_take(&pen, 1);
    int figures_width = screen_width_of(&browser->chrome.screen, text_slice(&figures));
    if (pen_room(&pen) >= figures_width + LEAST_TITLE_WIDTH + 8)
        pen_text_right(&pen, STYLE_HEADER, SLICE(" ? help "));
    int title_width = MIN(screen_width_of(&browser->chrome.screen, text_slice(&title)),
                          MAX(pen_room(&pen) - figures_width, LEAST_TITLE_WIDTH));
    struct pen title_pen = pen_take(&pen, title_width);
    pen_text(&title_pen, STYLE_HEADER, text_slice(&title));
    pen_text(&pen, STYLE_HEADER, text_slice(&figures));
    text_free(&title);
    text_free(&figures);
}

static void add_settings(struct browser *browser, struct text *out)
{
    const struct settings *settings = browser->session.settings;
    search_describe(&browser->search, &browser->session, out);
    if (settings->invert &&
        (browser->selection.pane == PANE_TREE || browser->selection.pane == PANE_FLAME))
        text_add_string(out, " inverted");
    if (settings->spec.grouping != BY_FUNCTIONS)
        text_format(out, " by %s", grouping_names[settings->spec.grouping]);
    text_add_string(out, out->length ? " " : "");
}

/* In brief, if that is what it takes to leave `needed` columns. */
static void draw_note_count(struct pen *pen, size_t count, int needed)
{
    struct text words = {0};
    text_format(&words, " I: %zu note%s ", count, count == 1 ? "" : "s");
    pen_text_right(pen, STYLE_ALERT,
                   pen_room(pen) - (int)words.length < needed ? SLICE(" I ") : text_slice(&words));
    text_free(&words);
}

static void draw_tabs(struct browser *browser, struct pen pen)
{
    struct text words = {0};
    add_settings(browser, &words);
    int needed = TABS_WIDTH + screen_width_of(&browser->chrome.screen, text_slice(&words));
    if (browser->session.note_count && pen_room(&pen) > 24)
        draw_note_count(&pen, browser->session.note_count, words.length ? needed : 0);
    bool roomy = pen_room(&pen) >= needed;
    for (enum pane_id id = 0; !browser->panes[id].pane->is_overlay; id++) {
        bool has_any =
            pane_can_show(browser, id) && (id != PANE_TIME || when_is_known(&browser->session));
        enum style style = has_any ? STYLE_PLAIN : STYLE_DIM;
        char number[] = {' ', (char)('1' + id), '\0'};
        pen.forced = id == browser->selection.pane ? STYLE_CURSOR : STYLE_PLAIN;
        pen_words(&pen, style == STYLE_PLAIN ? STYLE_ACCENT : style, number);
        if (roomy || id == browser->selection.pane) {
            pen_blanks(&pen, STYLE_PLAIN, 1);
            pen_words(&pen, style, browser->panes[id].pane->title);
            pen_blanks(&pen, STYLE_PLAIN, 1);
        }
        pen.forced = STYLE_PLAIN;
        browser->chrome.tab_ends[id] = pen.column;
    }
    pen_text_right(&pen, STYLE_ACCENT, text_slice(&words));
    text_free(&words);
}

static void draw_share_left(struct browser *browser, struct pen *pen)
{
    struct text words = {0};
    text_add_char(&words, ' ');
    describe_share_left(browser->session.view, &browser->session.summary, &words);
    const char *shared = describe_shared(browser->session.view);
    if (browser->session.settings->relative)
        text_add_string(&words, " left, shown as 100%: ");
    else if (strcmp(shared, WHOLE_PROFILE) != 0)
        text_format(&words, " left, shares of %s: ", shared);
    else
        text_add_string(&words, " left: ");
    pen_text(pen, STYLE_BOLD, text_slice(&words));
    text_free(&words);
}

/* Lays the steps from `first` on along the rows, and returns how many rows that takes. */
static int lay_steps(struct browser *browser, struct area area, size_t first, bool drawing)
{
    const step_list *steps = &browser->session.view->spec.steps;
    struct pen pen = pen_at(&browser->chrome.screen, area, 0);
    struct text words = {0};
    int row = 0;
    draw_share_left(browser, &pen);
    for (size_t i = first ? first - 1 : 0; i < steps->count && row < area.height; i++) {
        text_clear(&words);
        if (i < first)
            text_format(&words, "%zu more (I)", first);
        else
            describe_step_briefly(&steps->items[i], &words);
        if (i + 1 < steps->count)
            text_format(&words, " %s ", screen_glyph(&browser->chrome.screen, GLYPH_RIGHT));
        int width = screen_width_of(&browser->chrome.screen, text_slice(&words));
        if (width > pen_room(&pen) && i > first) {
            pen = pen_at(&browser->chrome.screen, area, ++row);
            pen_take(&pen, 1);
        }
        if (drawing)
            pen_text(&pen, STYLE_ACCENT, text_slice(&words));
        else
            pen_take(&pen, width);
    }
    text_free(&words);
    return row + 1;
}

static void draw_steps(struct browser *browser, struct area *area)
{
    size_t count = browser->session.view->spec.steps.count;
    struct area room = *area;
    room.height = MAX(MIN(MOST_STEP_ROWS, area->height / 6), 1);
    size_t first = count - MIN(count, (size_t)(room.height * room.width / 8 + 1));
    while (first + 1 < count && lay_steps(browser, room, first, false) > room.height)
        first++;
    area_take_top(area, MIN(lay_steps(browser, room, first, true), room.height));
}

static void draw_symbols_advice(struct pen pen, double share)
{
    struct text words = {0};
    text_add_char(&words, ' ');
    text_add_percent(&words, share);
    text_add_string(&words, " has no symbols; " SYMBOLS_ADVICE);
    pen_text(&pen, STYLE_WARM, text_slice(&words));
    text_free(&words);
}

void draw_header(struct browser *browser, struct area *area)
{
    if (area->height > 2)
        draw_title(browser, take_row(browser, area));
    if (!browser->session.view || current_pane(browser)->hides_view)
        return;
    if (area->height > 3)
        draw_tabs(browser, take_row(browser, area));
    if (area->height > 2 && browser->session.view->spec.steps.count)
        draw_steps(browser, area);
    double unsymbolized =
        weight_share(browser->session.summary.unsymbolized, view_whole(browser->session.view));
    if (area->height > 12 && unsymbolized >= MUCH_UNSYMBOLIZED &&
        symbols_would_help(browser->session.profile))
        draw_symbols_advice(take_row(browser, area), unsymbolized);
}
