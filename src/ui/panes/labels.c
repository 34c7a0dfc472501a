/* What the threads do, and every other label with its weights, to choose from. */
#include "label_lines.h"
#include "ncprof/present/threads.h"
#include "ncprof/ui/actions.h"
#include "ncprof/ui/table.h"
#include "ncprof/ui/wrap.h"

/* The cursor's thread is spelled out below the list, in a pane of at least this height. */
#define TALL_PANE 12
#define DETAIL_ROWS 3
/* A thread's name has at most this share of the room that it shares with what the thread does. */
#define NAME_SHARE 0.4

struct labels_state {
    struct list list;
    struct label_lines lines;
};

static void forget(void *opaque)
{
    struct labels_state *state = opaque;
    label_lines_free(&state->lines);
    *state = (struct labels_state){0};
}

static bool prepare(struct browser *browser, bool place)
{
    (void)place;
    struct labels_state *state = pane_state(browser);
    if (state->lines.view)
        return true;
    bool done = label_lines_build(&state->lines, browser->session.view);
    size_t count = state->lines.shown.count;
    state->list = (struct list){.count = count, .cursor = count > 1};
    return done;
}

static struct label_line *line_at(const struct labels_state *state, size_t row)
{
    return &state->lines.all.items[state->lines.shown.items[row]];
}

static bool line_matches(struct browser *browser, const struct label_line *line)
{
    const struct labels_state *state = pane_state(browser);
    struct text text = {0};
    add_line_name(&state->lines, line, &text);
    bool found = search_has_text(&browser->search, text_slice(&text));
    text_clear(&text);
    add_line_doing(&state->lines, line, &text);
    found |= text.length && search_has_text(&browser->search, text_slice(&text));
    text_free(&text);
    return found;
}

static void show_line(struct labels_state *state, size_t line)
{
    size_t row = label_lines_show(&state->lines, line);
    state->list.count = state->lines.shown.count;
    state->list.cursor = row;
}

/* It looks inside closed lines too. */
static bool find(struct browser *browser, int direction)
{
    struct labels_state *state = pane_state(browser);
    struct label_line *all = state->lines.all.items;
    size_t count = state->lines.all.count;
    size_t at = direction && count ? state->lines.shown.items[state->list.cursor] : count - 1;
    for (size_t tried = 0; tried < count; tried++) {
        at = (at + (direction < 0 ? count - 1 : 1)) % count;
        if (!line_matches(browser, &all[at]))
            continue;
        if (all[at].parent != NO_INDEX)
            all[all[at].parent].closed = false;
        show_line(state, at);
        list_jump(&state->list, state->list.cursor);
        return true;
    }
    return false;
}

static bool move(struct browser *browser, enum motion motion)
{
    struct labels_state *state = pane_state(browser);
    if ((motion != MOTION_LEFT && motion != MOTION_RIGHT) || !state->list.count)
        return false;
    uint32_t line = state->lines.shown.items[state->list.cursor];
    if (motion == MOTION_LEFT && state->lines.all.items[line].parent != NO_INDEX)
        line = state->lines.all.items[line].parent;
    state->lines.all.items[line].closed = motion == MOTION_LEFT;
    show_line(state, line);
    return true;
}

static void draw_heading(struct pen pen, const struct label_line *line, enum style style,
                         struct text *name)
{
    pen_take(&pen, 1);
    if (line->has_children && line->closed) {
        pen_glyph(&pen, STYLE_DIM, GLYPH_CLOSED);
        pen_take(&pen, 1);
        text_format(name, ", %u value%s", (unsigned)line->index, line->index == 1 ? "" : "s");
    }
    pen_text(&pen, style, text_slice(name));
    pen_take(&pen, 1);
    pen_rule(&pen, STYLE_DIM);
}

static void draw_thread(struct pen pen, const struct label_lines *lines,
                        const struct label_line *line, enum style style, struct text *words,
                        int name_width)
{
    enum state state = line_thread(lines, line)->usual.state;
    if (metric_counts_waiting(lines->view->metric)) {
        struct pen cell = pen_take(&pen, STATE_WORD_WIDTH + 1);
        pen_words(&cell, state_style(state), state_word(state));
    }
    struct pen name = pen_take(&pen, MIN(name_width, (int)(pen_room(&pen) * NAME_SHARE)));
    if (line->has_children)
        pen_glyph(&name, STYLE_DIM, line->closed ? GLYPH_CLOSED : GLYPH_OPEN);
    pen_take(&name, line->has_children + (line->kind == LINE_THREAD ? 2 : 0));
    pen_text(&name, style, text_slice(words));
    pen_take(&pen, 2);
    text_clear(words);
    add_line_doing(lines, line, words);
    pen_text(&pen, state == STATE_IDLE && style == STYLE_PLAIN ? STYLE_DIM : style,
             doing_within(text_slice(words), state, pen_room(&pen)));
}

static void draw_line(const struct table *table, const struct label_lines *lines, struct pen pen,
                      const struct label_line *line, int name_width)
{
    struct text name = {0};
    add_line_name(lines, line, &name);
    enum style style = line->kind == LINE_HEADING ? STYLE_BOLD : STYLE_PLAIN;
    if (line_matches(table->browser, line))
        style = STYLE_MATCH;
    if (line->kind == LINE_HEADING) {
        draw_heading(pen, line, style, &name);
    } else {
        table_draw_figures(table, &pen,
                           &(struct row){.total = line->weight, .calls = CALLS_UNKNOWN});
        if (line->kind == LINE_VALUE)
            draw_busy_share(&pen, &lines->labels.rows.items[line->index].states);
        pen_words(&pen, line->marked ? STYLE_ACCENT : STYLE_DIM, line->marked ? "[x] " : "[ ] ");
        if (line_thread(lines, line))
            draw_thread(pen, lines, line, style, &name, name_width);
        else
            pen_text(&pen, style, text_slice(&name));
    }
    text_free(&name);
}

/* Of the threads that show. */
static int widest_name(struct screen *screen, const struct labels_state *state, int shown)
{
    struct text name = {0};
    int widest = 0;
    for (int i = 0; i < shown; i++) {
        const struct label_line *line = line_at(state, state->list.top + (size_t)i);
        if (!line_thread(&state->lines, line))
            continue;
        text_clear(&name);
        add_line_name(&state->lines, line, &name);
        int indent = line->has_children || line->kind == LINE_THREAD ? 2 : 0;
        widest = MAX(widest, indent + screen_width_of(screen, text_slice(&name)));
    }
    text_free(&name);
    return widest;
}

static void draw_detail(struct screen *screen, const struct labels_state *state, struct area area)
{
    const struct label_line *line = line_at(state, state->list.cursor);
    struct pen rule = pen_at(screen, area, 0);
    struct text words = {0};
    describe_suspects(&state->lines.threads, &words);
    if (words.length) {
        pen_take(&rule, 1);
        pen_text(&rule, STYLE_BOLD, text_slice(&words));
        pen_take(&rule, 1);
    }
    pen_rule(&rule, STYLE_DIM);
    text_free(&words);
    if (!line_thread(&state->lines, line))
        return;
    struct pen name = pen_at(screen, area, 1), doing = pen_at(screen, area, 2);
    add_line_name(&state->lines, line, &words);
    pen_take(&name, 1);
    pen_text(&name, STYLE_BOLD, text_slice(&words));
    text_clear(&words);
    add_line_doing(&state->lines, line, &words);
    pen_take(&doing, 1);
    pen_text(&doing, STYLE_PLAIN, text_slice(&words));
    text_free(&words);
}

static void draw(struct browser *browser, struct area area)
{
    static const struct column_choice of_labels[] = {
        {COLUMN_TOTAL, 8},        {COLUMN_TOTAL_SHARE, 20}, {COLUMN_TOTAL_BEFORE, 28},
        {COLUMN_TOTAL_AFTER, 28}, {COLUMN_BAR, 44},         {0}};
    static const struct column_choice of_threads[] = {
        {COLUMN_TOTAL, 8},        {COLUMN_TOTAL_SHARE, 50}, {COLUMN_TOTAL_BEFORE, 60},
        {COLUMN_TOTAL_AFTER, 60}, {COLUMN_BAR, 110},        {0}};
    struct labels_state *state = pane_state(browser);
    struct screen *screen = &browser->chrome.screen;
    if (!state->list.count) {
        draw_notice(screen, area, "No sample in this view has a thread or any other label.");
        return;
    }
    bool has_threads = state->lines.threads.rows.count > 0;
    struct table table;
    table_start(&table, browser, pane_figures(browser, (struct certainty){0}),
                has_threads ? of_threads : of_labels, area.width);
    if (has_threads && area.height >= TALL_PANE)
        draw_detail(screen, state, area_take_bottom(&area, DETAIL_ROWS));
    if (area.height > 2)
        table_draw_headings(&table, take_row(browser, &area), "THREADS AND LABELS");
    int shown = list_fit(&state->list, area), name_width = widest_name(screen, state, shown);
    for (int i = 0; i < shown; i++)
        draw_line(&table, &state->lines, pane_pen(browser, i),
                  line_at(state, state->list.top + (size_t)i), name_width);
}

static void toggle(struct browser *browser)
{
    struct labels_state *state = pane_state(browser);
    if (!state->list.count)
        return;
    struct label_line *line = line_at(state, state->list.cursor);
    line->marked = !line->marked && line->kind != LINE_HEADING;
    list_move(&state->list, MOTION_DOWN);
}

static bool any_marked(const struct labels_state *state)
{
    for (size_t i = 0; i < state->lines.all.count; i++)
        if (state->lines.all.items[i].marked)
            return true;
    return false;
}

void labels_choose(struct browser *browser, int step_kind)
{
    struct labels_state *state = pane_state(browser);
    if (!state->list.count)
        return;
    struct label_line *line = line_at(state, state->list.cursor);
    bool was_marked = line->marked;
    step_list steps = {0};
    line->marked |= !any_marked(state) && line->kind != LINE_HEADING;
    label_lines_steps(&state->lines, step_kind == STEP_TAGFOCUS, &steps);
    line->marked = was_marked;
    if (steps.count && add_steps(browser, &steps))
        browser_go_back(browser);
    steps_free(&steps);
}

void labels_make_first_level(struct browser *browser)
{
    const struct labels_state *state = pane_state(browser);
    if (!state->list.count)
        return;
    string_id key = line_at(state, state->list.cursor)->key;
    if (!key) {
        session_say(&browser->session, "No label names these, so they cannot be a level");
        return;
    }
    bool is_already = browser->session.view->implied_roots &&
                      key == browser->session.profile->recording.thread_key;
    if (add_step(browser, STEP_TAGROOT,
                 profile_string(browser->session.profile, is_already ? 0 : key)))
        browser_show_pane(browser,
                          browser->selection.main_pane == PANE_FLAME ? PANE_FLAME : PANE_TREE);
}

static void enter(struct browser *browser)
{
    const struct labels_state *state = pane_state(browser);
    if (state->list.count && line_at(state, state->list.cursor)->kind == LINE_HEADING &&
        !any_marked(state))
        labels_make_first_level(browser);
    else
        labels_choose(browser, STEP_TAGFOCUS);
}

const struct pane labels_pane = {
    .title = "Labels",
    .hints = "Space mark, Enter keep, d drop, r first level, Right open, / search, u undo, "
             "w hide waiting",
    .state_size = sizeof(struct labels_state),
    .usual_sort = SORT_KEY_COUNT,
    .is_overlay = true,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .draw = draw,
    .move = move,
    .find = find,
    .enter = enter,
    .toggle = toggle,
};
