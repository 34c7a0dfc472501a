/* Draws the call tree. A chain of only children does not indent, and the indentation slides, so
 * that a stack hundreds deep stays readable. */
#include "ncprof/analysis/tree_paths.h"
#include "ncprof/present/threads.h"
#include "tree_state.h"

#define LEAST_NAME_WIDTH 30
#define USUAL_NAME_WIDTH 44
#define AMPLE_NAME_WIDTH 76
#define MOST_MEASURED 100
#define LEAST_NOTE_WIDTH 20
/* The header, the tabs, the headings, the cursor's name and the hints. */
#define CHROME_ROWS 5
#define LEAST_BUDGET 8
#define LEAST_ROWS_TO_PIN 6
#define MOST_PERCENT_FOR_DOING 55
/* With this much for names, a level is indented by two columns. */
#define DOUBLE_INDENT_WIDTH 70
/* Indentation leaves a name half its least width for each of those columns, and this. */
#define NAME_MARGIN 15

/* The slide changes only when it must, since that redraws every row. */
static void adjust_slide(struct tree_state *state, int shown, uint32_t levels)
{
    uint32_t cursor = state->rows.items[state->list.cursor].level;
    uint32_t least = cursor, most = cursor;
    for (int i = 0; i < shown; i++) {
        least = MIN(least, state->rows.items[state->list.top + (size_t)i].level);
        most = MAX(most, state->rows.items[state->list.top + (size_t)i].level);
    }
    if (most <= levels)
        state->list.slide = 0;
    else if (cursor <= state->list.slide || cursor > state->list.slide + levels)
        state->list.slide = MAX(least ? least - 1 : 0, cursor - MIN(cursor, levels - levels / 6));
}

static void draw_guides(const struct tree_state *state, struct pen *pen, size_t index,
                        uint32_t levels, int unit)
{
    const struct tree_row *row = &state->rows.items[index];
    if (state->list.slide && row->level <= state->list.slide) {
        pen_glyph(pen, STYLE_DIM, GLYPH_LEFT);
        return;
    }
    uint32_t count = row->level - state->list.slide;
    bool beyond = count > levels + levels / 2;
    count = beyond ? levels + levels / 2 : count;
    struct pen guides = pen_take(pen, (int)count * unit);
    uint32_t branch = row->branch;
    for (uint32_t level = count; level-- > 0; branch = state->rows.items[branch].outer) {
        struct pen cell = guides;
        pen_take(&cell, (int)level * unit);
        bool more = !state->rows.items[branch].is_last;
        if (beyond) {
            pen_glyph(&cell, STYLE_DIM, GLYPH_RIGHT);
            break;
        }
        if (branch == index)
            pen_glyph(&cell, STYLE_DIM, more ? GLYPH_BRANCH : GLYPH_LAST_BRANCH);
        else if (more)
            pen_glyph(&cell, STYLE_DIM, GLYPH_TRUNK);
    }
}

static void draw_count(struct pen *pen, const char *before, uint32_t count, const char *after)
{
    struct text words = {0};
    text_add_string(&words, before);
    text_add_grouped(&words, count);
    text_add_string(&words, after);
    pen_text(pen, STYLE_DIM, text_slice(&words));
    text_free(&words);
}

/* Three dots, since in ASCII the ellipsis is an arrow. */
static void draw_dots(struct pen *pen)
{
    pen_words(pen, STYLE_DIM, pen->screen->ascii_glyphs ? "..." : "…");
}

/* Draws a name, and leaves the pen what it did not need. */
static void draw_name_first(struct browser *browser, struct pen *pen, enum style style,
                            uint32_t group)
{
    struct pen name = *pen;
    draw_name(browser, &name, style, group);
    pen->column = name.column;
}

static const struct thread_table *threads_of(const struct browser *browser)
{
    const struct tree_state *state = pane_state(browser);
    return &state->threads;
}

/* The goroutines that wait in a row's node, and are told of there and not at their entry. */
static const struct thread *waiter_at(struct tree *tree, const struct thread_table *threads,
                                      const struct tree_row *row)
{
    uint32_t group = row->figures.group;
    for (size_t i = 0; i < threads->rows.count; i++) {
        const struct thread *leader = thread_row_leader(threads, &threads->rows.items[i]);
        if (leader->usual.function == group &&
            thread_row_group(threads, &threads->rows.items[i]) == group &&
            tree_place_in_sample(tree, leader->sample, group) == row->node)
            return leader;
    }
    return NULL;
}

/* The thread whose own row this is, or the goroutines that started in its function; else NULL. */
static const struct thread *thread_of(struct browser *browser, const struct tree_row *row)
{
    const struct thread_table *threads = threads_of(browser);
    const struct view *view = browser->session.view;
    if (!threads->has_states || row->kind == TREE_ROW_REST)
        return NULL;
    if (group_is_label(&view->groups, row->figures.group))
        return thread_table_find(threads, view, row->figures.group);
    const struct thread_row *started = thread_table_started_in(threads, row->figures.group);
    return started ? thread_row_leader(threads, started)
                   : waiter_at(&browser->selection.tree, threads, row);
}

/* Empty unless all the threads that are like this one have it. */
static struct slice common_stem(const struct browser *browser, const struct thread *thread)
{
    const struct thread_table *threads = threads_of(browser);
    const struct profile *profile = browser->session.view->profile;
    const struct thread_row *row = &threads->rows.items[thread->row];
    struct slice stem = thread_stem(profile, thread);
    for (uint32_t i = row->first; i < row->first + row->members; i++)
        if (!slice_equal(stem, thread_stem(profile, &threads->threads.items[i])))
            return SLICE("");
    return stem;
}

/* Where room is short, a thread's number gives way to what it does. */
static void draw_thread_name(struct browser *browser, struct pen *pen, const struct tree_row *row,
                             const struct thread *thread, int wanted)
{
    const struct view *view = browser->session.view;
    struct pen part = *pen;
    pen_take_end(&part, MIN(wanted, pen_room(pen) * MOST_PERCENT_FOR_DOING / 100));
    struct text name = {0};
    group_name(&view->groups, row->figures.group, NAMES_FULL, &name);
    bool fits = screen_width_of(pen->screen, text_slice(&name)) <= pen_room(&part);
    struct slice stem = thread->entry == NO_INDEX ? thread_stem(view->profile, thread) : SLICE("");
    if (row->kind == TREE_ROW_ALIKE) {
        stem = common_stem(browser, thread);
        text_clear(&name);
        text_add_grouped(&name, row->count);
        text_format(&name, " threads%s%.*s", stem.length ? ": " : "", SLICE_ARGS(stem));
        pen_text(&part, STYLE_ACCENT, text_slice(&name));
    } else if (!fits && stem.length && !search_has_group(&browser->search, row->figures.group)) {
        pen_text(&part, STYLE_ACCENT, stem);
    } else {
        draw_name_first(browser, &part, STYLE_PLAIN, row->figures.group);
    }
    pen->column = part.column;
    text_free(&name);
}

static void draw_thread(const struct table *table, struct pen *pen, const struct tree_row *row,
                        const struct thread *thread)
{
    const struct thread_table *threads = threads_of(table->browser);
    const struct view *view = table->figures.view;
    enum state state = thread->usual.state;
    struct text lead = {0}, doing = {0};
    if (thread->entry != NO_INDEX) {
        const struct thread_row *goroutines = &threads->rows.items[thread->row];
        describe_row_doing_beside(view, threads, goroutines, row->figures.group, &doing);
        if (view_amount(view, goroutines->weight) != view_amount(view, row->figures.total)) {
            add_figure(&lead, view, goroutines->weight);
            text_add_char(&lead, ' ');
        }
    } else {
        describe_doing(view, thread, NAMES_SHORT, &doing);
    }
    if (!table_has_column(table, COLUMN_THREAD_SHARE) && state != STATE_UNKNOWN)
        text_format(&lead, "%s%s", state_word(state),
                    slice_starts(text_slice(&doing), "down to ") ? ", " : " ");
    draw_thread_name(table->browser, pen, row, thread, (int)(lead.length + doing.length) + 2);
    pen_blanks(pen, STYLE_PLAIN, 2);
    pen_text(pen, state_style(state), text_slice(&lead));
    pen_text(pen, state == STATE_IDLE ? STYLE_DIM : STYLE_PLAIN,
             doing_within(text_slice(&doing), state, pen_room(pen)));
    text_free(&lead);
    text_free(&doing);
}

static void draw_node(const struct table *table, struct pen *pen, const struct tree_row *row,
                      const struct thread *thread)
{
    struct browser *browser = table->browser;
    const struct tree *tree = &browser->selection.tree;
    const struct tree_state *state = pane_state(browser);
    const struct node *node = tree_node(tree, row->node);
    if (node->has_children)
        pen_glyph(pen, STYLE_PLAIN, node->open ? GLYPH_OPEN : GLYPH_CLOSED);
    else
        pen_glyph(pen, STYLE_DIM, GLYPH_LEAF);
    pen_take(pen, 1);
    if (row->chain) {
        draw_dots(pen);
        draw_count(pen, "", row->chain, " ");
    }
    if (thread) {
        draw_thread(table, pen, row, thread);
        return;
    }
    if (state->label_states && group_is_label(&tree->view->groups, node->row.group))
        draw_busy_share(pen, &state->label_states[node->row.group]);
    draw_name_first(browser, pen, table_name_style(table, &node->row), node->row.group);
    if (row->unseen)
        draw_count(pen, " +", row->unseen, "");
    uint32_t via = tree_node(tree, tree_chain_name(tree, row))->row.group;
    if (via != node->row.group && pen_room(pen) >= LEAST_NOTE_WIDTH) {
        pen_words(pen, STYLE_DIM, "  via ");
        draw_name(browser, pen, STYLE_DIM, via);
    }
}

static void draw_rest(struct browser *browser, struct pen *pen, const struct tree_row *row)
{
    pen_glyph(pen, STYLE_DIM, GLYPH_CLOSED);
    draw_count(pen, " ", row->count, " more: ");
    struct pen name = *pen;
    pen_take_end(&name, (int)strlen(", ..."));
    draw_name_first(browser, &name, STYLE_DIM, row->figures.group);
    pen->column = name.column;
    pen_words(pen, STYLE_DIM, ", ");
    draw_dots(pen);
}

/* The share of self is shown only where names do not need its room. */
static int measure_names(struct browser *browser, const struct tree_state *state)
{
    int widest = USUAL_NAME_WIDTH;
    struct text name = {0};
    for (size_t i = 0; i < MIN(state->rows.count, MOST_MEASURED); i++) {
        const struct tree_row *row = &state->rows.items[i];
        text_clear(&name);
        group_name(&browser->session.view->groups, row->figures.group, NAMES_SHORT, &name);
        int width = screen_width_of(&browser->chrome.screen, text_slice(&name)) +
                    (int)MIN(row->level, AMPLE_NAME_WIDTH) + (int)strlen("> ");
        widest = MAX(widest, tree_row_is_folded(row) ? AMPLE_NAME_WIDTH : width);
    }
    text_free(&name);
    return MIN(widest, AMPLE_NAME_WIDTH);
}

/* Where only a little of many threads is work, shares of the whole would all read "<0.1%". */
static void start_table(struct table *table, struct browser *browser, int width)
{
    const struct tree *tree = &browser->selection.tree;
    const struct tree_state *state = pane_state(browser);
    bool by_thread = tree_has_threads(tree) && tree_node(tree, TREE_ROOT)->child_count > 1 &&
                     metric_counts_waiting(tree->view->metric) &&
                     !profile_compares(tree->view->profile);
    bool by_work = by_thread && state->busy > 0;
    bool has_doings = state->threads.has_states && state->threads.rows.count;
    const struct column_choice columns[] = {
        {COLUMN_TOTAL, 6},
        {COLUMN_TOTAL_SHARE, by_thread ? NEVER_SHOWN : 22},
        {COLUMN_THREAD_SHARE, by_thread ? 22 : 48},
        {COLUMN_BUSY_SHARE, by_work ? 34 : NEVER_SHOWN},
        {COLUMN_TOTAL_BEFORE, 28},
        {COLUMN_TOTAL_AFTER, 28},
        {COLUMN_BAR, has_doings ? 90 : 42},
        {COLUMN_SELF, has_doings ? 80 : 20},
        {COLUMN_SELF_SHARE, by_thread || has_doings ? NEVER_SHOWN : state->names_width},
        {COLUMN_SELF_BEFORE, 28},
        {COLUMN_SELF_AFTER, 28},
        {COLUMN_CHANGE, 30},
        {COLUMN_MODULE, state->modules_differ ? 66 : NEVER_SHOWN},
        {0}};
    table_start(table, browser, pane_figures(browser, tree->certainty), columns, width);
}

/* The top row names the thread or label, however far down in it we are. */
static bool is_pinned(const struct browser *browser, const struct tree_state *state, int shown)
{
    const struct tree *tree = &browser->selection.tree;
    size_t first = state->rows.items[state->list.top].first;
    return shown >= LEAST_ROWS_TO_PIN && first != state->list.top && !tree->inverted &&
           state->rows.items[state->list.top + 1].first == first &&
           group_is_label(&tree->view->groups, state->rows.items[first].figures.group);
}

static void draw_rows(struct table *table, struct tree_state *state, int shown)
{
    struct browser *browser = table->browser;
    const struct tree *tree = &browser->selection.tree;
    int unit = table->name_width >= DOUBLE_INDENT_WIDTH ? 2 : 1;
    int for_name = LEAST_NAME_WIDTH * unit / 2 + NAME_MARGIN;
    int for_indent = MAX(table->name_width - for_name, table->name_width / 5);
    uint32_t levels = (uint32_t)MAX(for_indent / unit, 1);
    adjust_slide(state, shown, levels);
    bool pinned = is_pinned(browser, state, shown);
    for (int i = 0; i < shown; i++) {
        size_t index = state->list.top + (size_t)i, first = state->rows.items[index].first;
        struct pen pen = pane_pen(browser, i);
        if (pinned && i == 1) {
            table_draw_figures(table, &pen, NULL);
            draw_dots(&pen);
            draw_count(&pen, " ", (uint32_t)(index - first), " rows above");
            continue;
        }
        index = pinned && i == 0 ? first : index;
        const struct tree_row *row = &state->rows.items[index];
        if (tree_has_threads(tree))
            table->full_bar = view_amount(tree->view, state->rows.items[first].figures.total);
        table->busy_share = state->busy > 0 ? (double)row->busy / state->busy : 0;
        const struct thread *thread = thread_of(browser, row);
        table->state = thread ? thread->usual.state : STATE_UNSETTLED;
        table_draw_figures(table, &pen, &row->figures);
        draw_guides(state, &pen, index, levels, unit);
        if (row->kind == TREE_ROW_NODE || thread)
            draw_node(table, &pen, row, thread);
        else
            draw_rest(browser, &pen, row);
    }
}

size_t tree_pane_budget(struct browser *browser)
{
    int taken = CHROME_ROWS + when_is_known(&browser->session) +
                (browser->session.view->spec.steps.count > 0) +
                (sidebar_fits() ? 0 : neighbours_least_rows(browser));
    return (size_t)MAX(screen_size().height - taken, LEAST_BUDGET);
}

void tree_pane_draw(struct browser *browser, struct area area)
{
    struct tree_state *state = pane_state(browser);
    if (draw_if_empty(browser, area))
        return;
    if (sidebar_fits())
        sidebar_draw(&state->sidebar, browser, &area);
    else
        neighbours_draw_small(browser, &area, state->rows.count + 1);
    if (!state->names_width || state->names_generation != browser->session.generation)
        state->names_width = measure_names(browser, state);
    state->names_generation = browser->session.generation;
    struct table table;
    start_table(&table, browser, area.width);
    if (area.height > 2)
        table_draw_headings(&table, take_row(browser, &area),
                            grouping_heading(browser->session.view->spec.grouping));
    int shown = list_fit(&state->list, area);
    if (shown)
        draw_rows(&table, state, shown);
}
