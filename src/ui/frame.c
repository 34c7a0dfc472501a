#include "ncprof/ui/frame.h"

#include "ncprof/base/printable.h"
#include "ncprof/ui/header.h"
#include "ncprof/ui/names.h"
#include "ncprof/ui/sparkline.h"
#include "ncprof/ui/wrap.h"

#define MUCH_WAITING 0.2
#define LITTLE_LEFT 0.5

/* The line that all of a group's frames have, or 0. */
static uint32_t only_line(const struct groups *groups, uint32_t group)
{
    const struct frame *frames = groups->profile->frames.items;
    uint32_t line = frames[groups->list.items[group].frame].line;
    for (size_t frame = 0; frame < groups->profile->frames.count; frame++)
        if (groups->of_frame.items[frame] == group && frames[frame].line != line)
            return 0;
    return line;
}

/* In a dump of threads, it matters where one stands, and not where its function starts. */
static uint32_t cursor_line(const struct browser *browser, const struct cursor *cursor)
{
    const struct view *view = browser->session.view;
    bool is_dump = view->metric->subject == SUBJECT_THREADS;
    uint32_t frame = is_dump && cursor->kind == CURSOR_NODE
                         ? tree_heaviest_frame(&browser->selection.tree, browser->selection.node)
                         : cursor->frame;
    if (frame < view->profile->frames.count)
        return view->profile->frames.items[frame].line;
    uint32_t line = is_dump ? only_line(&view->groups, cursor->row.group) : 0;
    return line ? line : group_function(&view->groups, cursor->row.group)->start_line;
}

/* The cursor's whole name, and where it is. */
static void describe_cursor(struct browser *browser, struct text *name, struct text *place)
{
    struct cursor cursor;
    if (!browser_cursor(browser, &cursor))
        return;
    const struct groups *groups = &browser->session.view->groups;
    add_whole_name(browser, cursor.row.group, name);
    const struct function *function = group_function(groups, cursor.row.group);
    if (!function)
        return;
    if (function->file && groups->grouping == BY_FUNCTIONS) {
        uint32_t line = cursor_line(browser, &cursor);
        text_format(place, "  %.*s",
                    SLICE_ARGS(slice_base_name(group_file(groups, cursor.row.group))));
        if (line)
            text_format(place, ":%u", (unsigned)line);
    }
    if (group_module(groups, cursor.row.group).length)
        text_format(place, "  %.*s", SLICE_ARGS(group_module(groups, cursor.row.group)));
}

static void draw_cursor_name(struct browser *browser, struct area *area)
{
    struct text name = {0}, place = {0};
    describe_cursor(browser, &name, &place);
    int width = MAX(area->width - 1, 2);
    browser->chrome.name_rows = rows_for_whole_name(text_slice(&name));
    struct area rows = area_take_bottom(area, browser->chrome.name_rows);
    struct slice rest = text_slice(&name);
    for (int row = 0; row < rows.height; row++) {
        struct pen pen = pen_at(&browser->chrome.screen, rows, row);
        struct slice part = row + 1 < rows.height ? printable_head(rest, (size_t)width) : rest;
        pen_blanks(&pen, STYLE_PLAIN, 1);
        pen_text(&pen, STYLE_BOLD, part);
        rest = slice_from(rest, part.length);
        if (!rest.length && pen_room(&pen) > 6)
            pen_text(&pen, STYLE_DIM, text_slice(&place));
    }
    text_free(&name);
    text_free(&place);
}

static void draw_hint(struct pen *pen, struct slice key, struct slice word)
{
    if (pen_room(pen) < (int)(key.length + word.length) + 3)
        pen->end = pen->column;
    pen_blanks(pen, STYLE_PLAIN, 1);
    pen_text(pen, STYLE_ACCENT, key);
    pen_blanks(pen, STYLE_PLAIN, 1);
    pen_text(pen, STYLE_PLAIN, word);
    pen_blanks(pen, STYLE_PLAIN, 1);
}

/* A key that would do nothing for this profile is not offered. */
static bool is_worth_a_hint(const struct browser *browser, struct slice key, struct slice word)
{
    const struct session *session = &browser->session;
    if (slice_is(key, "w"))
        return session->view->metric->subject != SUBJECT_THREADS &&
               weight_share(session->summary.waiting, session->summary.left) >= MUCH_WAITING;
    if (slice_is(key, "u"))
        return session->view->spec.steps.count > 0;
    if (slice_is(key, "%"))
        return session->view->spec.steps.count && !weight_is_zero(session->summary.left) &&
               weight_share(session->summary.left, view_whole(session->view)) < LITTLE_LEFT;
    if (slice_is(key, "v"))
        return session->profile->metrics.count > 1;
    if (slice_is(key, "7"))
        return browser->selection.pane != PANE_TIME && when_is_known(&browser->session);
    if (slice_is(key, "="))
        return can_compare_per_second(session->view->profile, session->view->spec.metric);
    if (slice_is(key, "t"))
        return session->profile->labels.count > 0 ||
               session->view->metric->subject == SUBJECT_THREADS;
    return !slice_is(word, "callers") || pane_can_show(browser, PANE_CALLERS);
}

static void draw_hint_list(const struct browser *browser, struct pen *pen, const char *list)
{
    struct slice hints = slice_of(list);
    for (struct slice key, word;
         slice_take_word(&hints, &key) && slice_take_field(&hints, ',', &word);)
        if (is_worth_a_hint(browser, key, slice_trim(word)))
            draw_hint(pen, key, slice_trim(word));
}

static void draw_hints(struct browser *browser, struct pen pen)
{
    bool closes = current_pane(browser)->is_overlay &&
                  (browser->session.view || browser->selection.pane == PANE_PAGE);
    struct pen end = pen_take_end(&pen, closes ? 9 : 8);
    draw_hint(&end, SLICE("q"), closes ? SLICE("close") : SLICE("quit"));
    if (!current_pane(browser)->is_overlay)
        draw_hint_list(browser, &pen, "u undo, % rescale, w hide waiting, = basis, 7 time");
    draw_hint_list(browser, &pen, current_pane(browser)->hints);
}

/* A long message covers the rows above it, since the cause often comes last. */
static void draw_message(struct browser *browser, struct area screen)
{
    screen.left += screen.width > 2;
    screen.width -= screen.width > 2;
    int needed = draw_wrapped(&browser->chrome.screen, (struct area){.width = screen.width},
                              STYLE_PLAIN, text_slice(&browser->session.message));
    struct area area = area_take_bottom(&screen, MIN(needed, MAX(screen.height / 3, 1)));
    for (int row = 0; row < area.height; row++) {
        struct pen pen =
            pen_at(&browser->chrome.screen,
                   (struct area){area.top, 0, area.height, area.left + area.width}, row);
        pen_blanks(&pen, browser->session.alert ? STYLE_ALERT : STYLE_PLAIN, pen_room(&pen));
    }
    draw_wrapped(&browser->chrome.screen, area, browser->session.alert ? STYLE_ALERT : STYLE_BOLD,
                 text_slice(&browser->session.message));
}

static struct area draw_body(struct browser *browser)
{
    struct area area = screen_begin();
    struct area bottom = area_take_bottom(&area, area.height > 2 || browser->chrome.prompt.kind);
    draw_header(browser, &area);
    if (!current_pane(browser)->is_overlay && area.height > 3)
        draw_cursor_name(browser, &area);
    sparkline_draw(browser, &area);
    if (browser->stalled)
        draw_notice(&browser->chrome.screen, area,
                    "Cancelled. Choose another pane, or press Space to try again.");
    else
        current_pane(browser)->draw(browser, area);
    return bottom;
}

bool draw_frame(struct browser *browser)
{
    /* A name may turn out to look like one that was drawn above it. */
    struct area bottom = {0};
    browser->names.outdated = true;
    while (browser->names.outdated && !progress_cancelled(&browser->session.progress)) {
        browser->names.outdated = false;
        bottom = draw_body(browser);
    }
    if (progress_cancelled(&browser->session.progress))
        return false;
    if (browser->chrome.prompt.kind) {
        struct pen cursor = draw_prompt(browser, screen_size());
        screen_show(&cursor);
        return true;
    }
    if (browser->session.message.length)
        draw_message(browser, screen_size());
    else
        draw_hints(browser, pen_at(&browser->chrome.screen, bottom, 0));
    screen_show(NULL);
    return true;
}

void draw_status(struct browser *browser, struct slice words, const char *hint)
{
    struct area screen = screen_size();
    struct pen pen = pen_at(&browser->chrome.screen, screen, screen.height - 1);
    pen_blanks(&pen, STYLE_PLAIN, 1);
    pen_text(&pen, STYLE_BOLD, words);
    pen_words(&pen, STYLE_PLAIN, hint);
    pen_blanks(&pen, STYLE_PLAIN, pen_room(&pen));
    screen_show_row(pen.row);
}
