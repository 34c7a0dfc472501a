/* Threads and every other label, with their weights, to choose from. */
#include "ncprof/analysis/label_table.h"
#include "ncprof/ui/actions.h"
#include "ncprof/ui/table.h"
#include "ncprof/ui/wrap.h"

struct label_line {
    uint32_t row; /* in the table; for a heading, the first of its key */
    bool heading;
    bool marked;
};

struct labels_state {
    struct list list;
    struct label_table table;
    VEC(struct label_line) lines;
};

static void forget(void *opaque)
{
    struct labels_state *state = opaque;
    label_table_free(&state->table);
    VEC_FREE(&state->lines);
    *state = (struct labels_state){0};
}

static bool prepare(struct browser *browser, bool place)
{
    (void)place;
    struct labels_state *state = pane_state(browser);
    if (state->table.rows.items)
        return true;
    bool done = label_table_build(&state->table, browser->session.view);
    const struct label_row *rows = state->table.rows.items;
    for (uint32_t i = 0; i < state->table.rows.count; i++) {
        if (!i || rows[i].key_rank != rows[i - 1].key_rank)
            VEC_PUSH(&state->lines, (struct label_line){.row = i, .heading = true});
        VEC_PUSH(&state->lines, (struct label_line){.row = i});
    }
    state->list = (struct list){.count = state->lines.count, .cursor = state->lines.count > 0};
    return done;
}

static const struct label *label_of(const struct browser *browser, const struct labels_state *state,
                                    size_t line)
{
    return &browser->session.profile->labels
                .items[state->table.rows.items[state->lines.items[line].row].label];
}

static void add_line_text(const struct browser *browser, const struct labels_state *state,
                          size_t line, struct text *out)
{
    const struct label *label = label_of(browser, state, line);
    if (state->lines.items[line].heading)
        text_add(out, profile_string(browser->session.profile, label->key));
    else
        profile_label_value(browser->session.profile, label, out);
}

static bool matches(struct browser *browser, size_t line)
{
    struct text text = {0};
    add_line_text(browser, pane_state(browser), line, &text);
    bool found = search_has_text(&browser->search, text_slice(&text));
    text_free(&text);
    return found;
}

static void draw_line(const struct table *table, struct labels_state *state, struct pen pen,
                      size_t index)
{
    struct browser *browser = table->browser;
    const struct label_line *line = &state->lines.items[index];
    const struct label_row *row = &state->table.rows.items[line->row];
    struct text text = {0};
    if (!line->heading) {
        table_draw_figures(table, &pen,
                           &(struct row){.total = row->weight, .calls = CALLS_UNKNOWN});
        draw_busy_share(&pen, &row->states);
        pen_words(&pen, line->marked ? STYLE_ACCENT : STYLE_DIM, line->marked ? "[x] " : "[ ] ");
    }
    text_add_string(&text, line->heading ? " " : "");
    add_line_text(browser, state, index, &text);
    text_add_string(&text, line->heading ? " " : "");
    enum style style = line->heading ? STYLE_BOLD : STYLE_PLAIN;
    pen_text(&pen, matches(browser, index) ? STYLE_MATCH : style, text_slice(&text));
    if (line->heading)
        pen_rule(&pen, STYLE_DIM);
    text_free(&text);
}

static void draw(struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {
        {COLUMN_TOTAL, 8},        {COLUMN_TOTAL_SHARE, 20}, {COLUMN_TOTAL_BEFORE, 28},
        {COLUMN_TOTAL_AFTER, 28}, {COLUMN_BAR, 44},         {0}};
    struct labels_state *state = pane_state(browser);
    if (!state->lines.count) {
        draw_notice(&browser->chrome.screen, area,
                    "No sample in this view has a thread or any other label.");
        return;
    }
    struct table table;
    table_start(&table, browser, pane_figures(browser, (struct certainty){0}), columns, area.width);
    if (area.height > 2)
        table_draw_headings(&table, take_row(browser, &area), "THREADS AND LABELS");
    for (int i = 0, shown = list_fit(&state->list, area); i < shown; i++)
        draw_line(&table, state, pane_pen(browser, i), state->list.top + (size_t)i);
}

static void toggle(struct browser *browser)
{
    struct labels_state *state = pane_state(browser);
    if (!state->lines.count)
        return;
    struct label_line *line = &state->lines.items[state->list.cursor];
    line->marked = !line->marked && !line->heading;
    list_move(&state->list, MOTION_DOWN);
}

/* Values of one key make one step, of which a sample needs any; each key makes another. */
void labels_choose(struct browser *browser, int step_kind)
{
    struct labels_state *state = pane_state(browser);
    bool any = false;
    for (size_t i = 0; i < state->lines.count; i++)
        any |= state->lines.items[i].marked;
    step_list steps = {0};
    struct text argument = {0};
    for (size_t i = 0; i < state->lines.count; i++) {
        const struct label_line *line = &state->lines.items[i];
        if (any ? line->marked : i == state->list.cursor && !line->heading)
            add_label_argument(&argument, browser->session.profile,
                               state->table.rows.items[line->row].label);
        if (argument.length && (i + 1 == state->lines.count || line[1].heading)) {
            steps_add(&steps, (enum step_kind)step_kind, text_slice(&argument));
            text_clear(&argument);
        }
    }
    if (steps.count && add_steps(browser, &steps))
        browser_go_back(browser);
    steps_free(&steps);
    text_free(&argument);
}

void labels_make_first_level(struct browser *browser)
{
    const struct labels_state *state = pane_state(browser);
    if (!state->lines.count)
        return;
    string_id key = label_of(browser, state, state->list.cursor)->key;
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
    bool heading = state->lines.count && state->lines.items[state->list.cursor].heading;
    for (size_t i = 0; i < state->lines.count; i++)
        heading &= !state->lines.items[i].marked;
    if (heading)
        labels_make_first_level(browser);
    else
        labels_choose(browser, STEP_TAGFOCUS);
}

const struct pane labels_pane = {
    .title = "Labels",
    .hints = "Space mark, Enter keep, d drop, r first level, / search, u undo, w hide waiting",
    .state_size = sizeof(struct labels_state),
    .usual_sort = SORT_KEY_COUNT,
    .is_overlay = true,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .draw = draw,
    .matches = matches,
    .enter = enter,
    .toggle = toggle,
};
