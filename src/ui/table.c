#include "ncprof/ui/table.h"

#include <math.h>

#include "ncprof/present/threads.h"
#include "ncprof/ui/wrap.h"

#define HOT_SHARE 0.2
#define WARM_SHARE 0.05

#define WIDE_SCREEN 120
#define MIDDLING_SCREEN 100
/* How much more room for the name a column asks, if it says little here. */
#define ASK_FOR_OTHER_SIDES 40
#define ASK_FOR_CHANGED_SHARE 16

static int bar_width(int screen_width)
{
    if (screen_width >= WIDE_SCREEN)
        return 12;
    return screen_width >= MIDDLING_SCREEN ? 8 : 5;
}

static int width_of(const struct table *table, int column, int width)
{
    if (column == COLUMN_BAR)
        return bar_width(width);
    if (column == COLUMN_THREAD_SHARE)
        return STATE_WORD_WIDTH;
    if (column == COLUMN_BUSY_SHARE)
        return (int)strlen("<0.1%");
    if (column == COLUMN_MODULE)
        return width >= WIDE_SCREEN ? 24 : 14;
    return (int)column_width(&table->figures, (enum column)column);
}

/* A comparison shows both sides of the figure that it is sorted by; with room, of both. */
static int room_asked(const struct table *table, struct column_choice choice)
{
    const struct figures *figures = &table->figures;
    const struct tree *tree = &table->browser->selection.tree;
    if (choice.column == COLUMN_BAR || choice.column == COLUMN_BUSY_SHARE)
        return choice.name_width;
    if (choice.column == COLUMN_THREAD_SHARE)
        return tree_has_threads(tree) && tree_node(tree, TREE_ROOT)->child_count > 1
                   ? choice.name_width
                   : NEVER_SHOWN;
    if (choice.column == COLUMN_MODULE)
        return modules_are_telling(figures->view) ? choice.name_width : NEVER_SHOWN;
    if (!column_applies(figures, (enum column)choice.column))
        return NEVER_SHOWN;
    bool by_self = figures->sort == SORT_SELF;
    bool side_of_self = choice.column == COLUMN_SELF_BEFORE || choice.column == COLUMN_SELF_AFTER;
    bool side_of_total =
        choice.column == COLUMN_TOTAL_BEFORE || choice.column == COLUMN_TOTAL_AFTER;
    bool share = choice.column == COLUMN_SELF_SHARE || choice.column == COLUMN_TOTAL_SHARE;
    if ((side_of_self && !by_self) || (side_of_total && by_self))
        return choice.name_width + ASK_FOR_OTHER_SIDES;
    return choice.name_width +
           (share && profile_compares(figures->view->profile) ? ASK_FOR_CHANGED_SHARE : 0);
}

static bool is_before(int column)
{
    return column == COLUMN_SELF_BEFORE || column == COLUMN_TOTAL_BEFORE;
}

void table_start(struct table *table, struct browser *browser, struct figures figures,
                 const struct column_choice *choices, int width)
{
    *table = (struct table){.browser = browser,
                            .figures = figures,
                            .name_width = width - 2,
                            .full_bar = figures.denominator,
                            .state = STATE_UNSETTLED};
    int asked[MOST_COLUMNS];
    bool shown[MOST_COLUMNS] = {0};
    size_t count = 0;
    for (; choices[count].name_width; count++)
        asked[count] = room_asked(table, choices[count]);
    for (size_t round = 0; round < count; round++) {
        size_t next = 0;
        for (size_t i = 1; i < count; i++)
            next = asked[i] < asked[next] ? i : next;
        /* "Before" comes with the "after" that follows it, or not at all. */
        size_t together = is_before(choices[next].column) ? 2 : 1;
        int cost = (int)together * (width_of(table, choices[next].column, width) + 1);
        bool fits = table->name_width - cost >= asked[next];
        table->name_width -= fits ? cost : 0;
        for (size_t i = next; i < MIN(next + together, count); i++) {
            shown[i] |= fits;
            asked[i] = NEVER_SHOWN;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (shown[i]) {
            table->columns[table->count] = choices[i];
            table->widths[table->count++] = width_of(table, choices[i].column, width);
        }
    }
}

/* The module stands to the right of the name, and all else to its left. */
static struct pen take_cell(const struct table *table, struct pen *pen, size_t index)
{
    bool right = table->columns[index].column == COLUMN_MODULE;
    struct pen cell = (right ? pen_take_end : pen_take)(pen, table->widths[index] + 1);
    pen_take(&cell, 1);
    return cell;
}

static bool is_sorted_by(const struct table *table, int column)
{
    static const int columns[SORT_KEY_COUNT] = {
        COLUMN_SELF,          COLUMN_TOTAL,          -1,           COLUMN_CALLS,
        COLUMN_SELF_PER_CALL, COLUMN_TOTAL_PER_CALL, COLUMN_GROWTH};
    return table->figures.sort < SORT_KEY_COUNT && columns[table->figures.sort] == column;
}

void table_draw_headings(const struct table *table, struct pen pen, const char *name_heading)
{
    struct pen mark = {0};
    for (size_t i = 0; i < table->count; i++) {
        int column = table->columns[i].column;
        struct pen cell = take_cell(table, &pen, i);
        bool sorted = is_sorted_by(table, column);
        /* The mark hangs after its heading, unless it would touch the next one. */
        if (sorted && i + 1 < table->count && is_before(table->columns[i + 1].column))
            cell.end -= pen_room(&cell) > (int)strlen("TOTAL");
        if (sorted)
            mark = (struct pen){cell.screen, cell.row, cell.end, MIN(cell.end + 1, pen.end),
                                STYLE_PLAIN, false};
        if (column == COLUMN_MODULE)
            pen_words(&cell, STYLE_DIM, "MODULE");
        else if (column == COLUMN_THREAD_SHARE)
            pen_text_right(&cell, STYLE_DIM, SLICE("THREAD"));
        else if (column == COLUMN_BUSY_SHARE)
            pen_text_right(&cell, STYLE_DIM, SLICE("BUSY"));
        else if (column != COLUMN_BAR)
            pen_text_right(&cell, sorted ? STYLE_BOLD : STYLE_DIM,
                           slice_of(column_heading(table->figures.view, (enum column)column)));
    }
    pen_take(&pen, 2);
    pen_words(&pen, STYLE_DIM, name_heading);
    if (table->figures.sort == SORT_NAME)
        mark = pen;
    if (mark.screen)
        pen_glyph(&mark, STYLE_BOLD, GLYPH_SORTED);
}

static enum style share_style(double share)
{
    if (share >= HOT_SHARE)
        return STYLE_HOT;
    return share >= WARM_SHARE ? STYLE_WARM : STYLE_COOL;
}

static void draw_busy_cell(struct pen *cell, double share)
{
    struct text text = {0};
    if (share > 0)
        text_add_percent(&text, share);
    else
        text_add_char(&text, '-');
    enum style style = share > 0 ? share_style(share) : STYLE_DIM;
    pen_text_right(cell, style == STYLE_COOL ? STYLE_PLAIN : style, text_slice(&text));
    text_free(&text);
}

bool table_has_column(const struct table *table, int column)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->columns[i].column == column)
            return true;
    return false;
}

static enum style weight_style(const struct figures *figures, struct weight weight)
{
    static const enum style changes[CHANGE_COUNT] = {[CHANGE_SAME] = STYLE_DIM,
                                                     [CHANGE_NOISE] = STYLE_DIM,
                                                     [CHANGE_GREW] = STYLE_GREW,
                                                     [CHANGE_SHRANK] = STYLE_SHRANK};
    enum change change = figure_change(figures->view, weight);
    double share = fabs(figures_share(figures, weight));
    return change == CHANGE_NONE ? share_style(share) : changes[change];
}

static enum style cell_style(const struct figures *figures, enum column column,
                             const struct row *row)
{
    bool self = column == COLUMN_SELF || column == COLUMN_SELF_SHARE;
    if (column == COLUMN_CHANGE)
        return row_change(figures->view, row->total, figures_judged(figures, row)) == CHANGE_NOISE
                   ? STYLE_DIM
                   : STYLE_ACCENT;
    if (column == COLUMN_GROWTH)
        return STYLE_GREW;
    if (!self && column != COLUMN_TOTAL && column != COLUMN_TOTAL_SHARE)
        return column == COLUMN_RUNNING ? STYLE_DIM : STYLE_PLAIN;
    struct weight weight = self ? row->self : row->total;
    if (weight_is_zero(weight))
        return STYLE_DIM;
    enum style style = weight_style(figures, weight);
    bool share = column == COLUMN_SELF_SHARE || column == COLUMN_TOTAL_SHARE;
    bool by_size = style == STYLE_HOT || style == STYLE_WARM;
    return style == STYLE_COOL || (by_size && !share) ? STYLE_PLAIN : style;
}

void table_draw_figures(const struct table *table, struct pen *pen, const struct row *row)
{
    const struct figures *figures = &table->figures;
    struct text text = {0};
    for (size_t i = 0; i < table->count; i++) {
        int column = table->columns[i].column;
        struct pen cell = take_cell(table, pen, i);
        if (!row)
            continue;
        struct figures scaled = *figures;
        scaled.denominator = table->full_bar;
        text_clear(&text);
        if (column == COLUMN_BUSY_SHARE) {
            draw_busy_cell(&cell, table->busy_share);
        } else if (column == COLUMN_BAR && table_has_column(table, COLUMN_BUSY_SHARE)) {
            pen_bar(&cell, share_style(table->busy_share), table->busy_share);
        } else if (column == COLUMN_BAR) {
            struct weight weight = figures_leading(figures, row);
            pen_bar(&cell,
                    weight_style(table->browser->selection.pane == PANE_TREE ? &scaled : figures,
                                 weight),
                    figures_share(&scaled, weight));
        } else if (column == COLUMN_THREAD_SHARE && table->state != STATE_UNSETTLED) {
            pen_text_right(&cell, state_style(table->state), slice_of(state_word(table->state)));
        } else if (column == COLUMN_THREAD_SHARE) {
            column_text(&scaled, COLUMN_TOTAL_SHARE, row, &text);
            pen_text_right(&cell, cell_style(&scaled, COLUMN_TOTAL_SHARE, row), text_slice(&text));
        } else if (column == COLUMN_MODULE) {
            pen_text(&cell, STYLE_DIM, group_module(&figures->view->groups, row->group));
        } else {
            column_text(figures, (enum column)column, row, &text);
            /* A cell one too wide takes the blank before it. */
            cell.column -= (int)text.length > pen_room(&cell) && pen_room(&cell) > 0;
            pen_text_right(&cell, cell_style(figures, (enum column)column, row), text_slice(&text));
        }
    }
    pen_take(pen, 2);
    text_free(&text);
}

enum style table_name_style(const struct table *table, const struct row *row)
{
    enum change change = figure_change(table->figures.view, figures_judged(&table->figures, row));
    return change == CHANGE_NOISE ? STYLE_DIM : STYLE_PLAIN;
}

void draw_busy_share(struct pen *pen, const struct state_sums *states)
{
    double share = busy_share(states);
    if (share < 0 || pen_room(pen) <= 20)
        return;
    struct text words = {0};
    text_add_char(&words, ' ');
    if (share > 0)
        text_add_percent(&words, share);
    text_add_string(&words, share > 0 ? " busy" : "waiting");
    pen_text_right(pen, share > 0 ? STYLE_WARM : STYLE_DIM, text_slice(&words));
    text_free(&words);
}

enum style state_style(enum state state)
{
    if (state == STATE_BLOCKED)
        return STYLE_HOT;
    return state == STATE_RUNNING ? STYLE_WARM : STYLE_DIM;
}

bool draw_if_empty(struct browser *browser, struct area area)
{
    const char *words = "This profile has no samples. Press I for its details.";
    if (!weight_is_zero(browser->session.summary.left))
        return false;
    if (!weight_is_zero(view_whole(browser->session.view)))
        words = "The steps leave nothing. Press u to undo the last one.";
    else if (browser->session.profile->samples.list.count)
        words = "Every value of this metric is zero. Press v for another metric.";
    draw_notice(&browser->chrome.screen, area, words);
    return true;
}
