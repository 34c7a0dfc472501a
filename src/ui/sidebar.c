#include "ncprof/ui/sidebar.h"

#include "ncprof/base/heap.h"
#include "ncprof/ui/table.h"

#define LEAST_SCREEN_WIDTH 140
#define MOST_WIDTH 90
#define MOST_LINES 32
#define MOST_TEXT_BYTES 1024

bool sidebar_fits(void)
{
    return screen_size().width >= LEAST_SCREEN_WIDTH;
}

static void forget_lines(struct sidebar *sidebar)
{
    lines_free(&sidebar->lines);
    source_free(&sidebar->source);
    VEC_FREE(&sidebar->hottest);
    sidebar->lines = (struct lines){0};
    sidebar->source = (struct source){0};
    sidebar->has_lines = false;
}

static bool count_lines(struct sidebar *sidebar, struct session *session, uint32_t group)
{
    forget_lines(sidebar);
    bool *marks = groups_mark_one(&session->view->groups, group);
    sidebar->has_lines = lines_build(&sidebar->lines, session->view, marks);
    sidebar->group = group;
    free(marks);
    if (!sidebar->has_lines || !sidebar->lines.listings.count)
        return sidebar->has_lines;
    source_build(&sidebar->source, session->view, sidebar->lines.listings.items,
                 &session->settings->source_paths, 0);
    index_heap heap = {0};
    for (uint32_t i = 0; i < sidebar->source.rows.count; i++) {
        const struct source_row *row = &sidebar->source.rows.items[i];
        if (row->figures && row->line)
            heap_push(&heap, view_size(session->view, row->figures->row.total), i);
    }
    while (heap.count && sidebar->hottest.count < MOST_LINES)
        VEC_PUSH(&sidebar->hottest, heap_pop(&heap));
    VEC_FREE(&heap);
    return true;
}

static bool has_lines_of(const struct sidebar *sidebar, uint32_t group)
{
    return sidebar->has_lines && sidebar->group == group;
}

bool sidebar_catch_up(struct sidebar *sidebar, struct browser *browser)
{
    struct view *view = browser->session.view;
    uint32_t group = selected_node(&browser->selection)->row.group;
    if (!sidebar_fits() || group == NO_INDEX)
        return false;
    if (!sidebar->has_flat) {
        flat_free(&sidebar->flat);
        if (flat_build(&sidebar->flat, view))
            flat_sort(&sidebar->flat, view,
                      sidebar->flat.certainty.self_unknown ? SORT_TOTAL : SORT_SELF);
        sidebar->has_flat = !progress_cancelled(view->progress);
        return sidebar->has_flat;
    }
    return !has_lines_of(sidebar, group) && group_function(&view->groups, group) &&
           count_lines(sidebar, &browser->session, group);
}

static void draw_top(const struct sidebar *sidebar, struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {{COLUMN_SELF, 8},
                                                   {COLUMN_SELF_SHARE, 16},
                                                   {COLUMN_TOTAL, 34},
                                                   {COLUMN_TOTAL_SHARE, 40},
                                                   {0}};
    struct table table;
    table_start(&table, browser,
                session_figures(&browser->session, sidebar->flat.certainty, SORT_SELF), columns,
                area.width);
    table_draw_headings(&table, take_row(browser, &area), "TOP FUNCTIONS");
    for (size_t i = 0; sidebar->has_flat && i < sidebar->flat.rows.count && area.height > 0; i++) {
        const struct row *row = &sidebar->flat.rows.items[i];
        struct pen pen = take_row(browser, &area);
        table_draw_figures(&table, &pen, row);
        draw_name(browser, &pen,
                  row->group == browser->selection.group ? STYLE_ACCENT
                                                         : table_name_style(&table, row),
                  row->group);
    }
}

static void draw_lines(const struct sidebar *sidebar, struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {
        {COLUMN_TOTAL, 8}, {COLUMN_TOTAL_SHARE, 16}, {0}};
    const struct view *view = browser->session.view;
    struct table table;
    table_start(&table, browser, pane_figures(browser, certainty_of_samples(view)), columns,
                area.width);
    struct pen title = take_row(browser, &area);
    pen_title(&title, SLICE(" hot lines "));
    pen_rule(&title, STYLE_DIM);
    struct text text = {0};
    for (size_t i = 0; i < sidebar->hottest.count && area.height > 0; i++) {
        const struct source_row *row = &sidebar->source.rows.items[sidebar->hottest.items[i]];
        struct pen pen = take_row(browser, &area);
        table_draw_figures(&table, &pen, &row->figures->row);
        text_clear(&text);
        if (!row->text.length)
            text_format(
                &text, "%.*s:",
                SLICE_ARGS(slice_base_name(profile_string(view->profile, row->figures->file))));
        text_format(&text, "%-5u", (unsigned)row->line);
        pen_text(&pen, STYLE_DIM, text_slice(&text));
        text_clear(&text);
        source_add_printable(&text, slice_trim(slice_head(row->text, MOST_TEXT_BYTES)),
                             pen.screen->ascii_text);
        pen_text(&pen, STYLE_PLAIN, text_slice(&text));
    }
    text_free(&text);
}

void sidebar_draw(const struct sidebar *sidebar, struct browser *browser, struct area *area)
{
    struct area side = *area;
    side.width = MIN(area->width * 3 / 8, MOST_WIDTH);
    area->width -= side.width + 2;
    side.left += area->width + 2;
    for (int row = 0; row < side.height; row++) {
        struct pen rule = pen_at(&browser->chrome.screen,
                                 (struct area){side.top, side.left - 1, side.height, 1}, row);
        pen_glyph(&rule, STYLE_DIM, GLYPH_TRUNK);
    }
    draw_top(sidebar, browser, area_take_top(&side, side.height * 2 / 5));
    bool lines = has_lines_of(sidebar, selected_node(&browser->selection)->row.group) &&
                 sidebar->hottest.count;
    int for_lines = lines ? MIN((int)sidebar->hottest.count + 1, side.height * 2 / 5) : 0;
    neighbours_draw_stacked(browser, &side, side.height - for_lines);
    if (lines)
        draw_lines(sidebar, browser, side);
}

void sidebar_free(struct sidebar *sidebar)
{
    forget_lines(sidebar);
    flat_free(&sidebar->flat);
    *sidebar = (struct sidebar){0};
}
