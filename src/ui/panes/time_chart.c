/* Draws the Time pane: a line on the range, the chart with its axis, a lane for each busy thread,
 * and the range's top functions. */
#include "time_state.h"

#include "ncprof/analysis/excerpt.h"
#include "ncprof/analysis/growth.h"
#include "ncprof/base/date.h"
#include "ncprof/present/rates.h"
#include "ncprof/ui/wrap.h"

#define WIDE_SCREEN 140
#define LIST_WIDTH 62
#define LEAST_GUTTER 13
#define LEAST_NAME_START 4
#define MOST_CHART_ROWS 14
#define LABEL_SPACING 7
/* A function is flagged where its share is this many times its usual one. */
#define UNUSUAL 2

size_t time_bin_at(const struct time_state *state, int64_t time)
{
    size_t at = 0;
    while (at + 1 < state->bins.count && state->bins.items[at].span.to <= time)
        at++;
    return at;
}

struct range time_range(const struct time_state *state)
{
    size_t cursor = time_bin_at(state, state->place.cursor);
    size_t anchor = state->place.is_marking ? time_bin_at(state, state->place.anchor) : cursor;
    struct range range = {MIN(cursor, anchor), .last = MAX(cursor, anchor)};
    range.span = (struct interval){state->bins.items[range.first].span.from,
                                   state->bins.items[range.last].span.to};
    /* The anchor may be out of sight. */
    if (state->place.is_marking)
        range.span = interval_cover(
            range.span, (struct interval){state->place.anchor, state->place.anchor + 1});
    for (size_t i = range.first; i <= range.last; i++) {
        range.sum.files += state->bins.items[i].files;
        range.sum.extent += state->bins.items[i].extent;
    }
    return range;
}

static struct slice lane_name(const struct timeline *timeline, size_t lane)
{
    const struct profile *profile = timeline->view->profile;
    return profile_string(profile, profile->labels.items[timeline->lanes.items[lane]].text);
}

static int width_beside_list(void)
{
    int width = screen_size().width;
    return width >= WIDE_SCREEN ? width - LIST_WIDTH : width;
}

/* The names of lanes may have a third of the width. */
int time_gutter(const struct timeline *timeline)
{
    size_t longest = 0;
    for (size_t lane = 0; lane < timeline->lanes.count; lane++)
        longest = MAX(longest, lane_name(timeline, lane).length);
    return MAX((int)MIN(longest + 2, (size_t)width_beside_list() / 3), LEAST_GUTTER);
}

int time_chart_width(int gutter)
{
    return MAX(width_beside_list() - gutter - 1, 1);
}

static amount figure_of(const struct timeline *timeline, double stored)
{
    return (amount)stored / view_divisor(timeline->view);
}

static void describe_span(const struct browser *browser, struct range range, struct text *out)
{
    const struct profile *profile = browser->session.profile;
    const struct series_file *first = NULL;
    for (size_t i = profile->series.count; range.sum.files && i-- > 0;)
        if (interval_holds(range.span,
                           profile->series.items[i].time - profile->recording.timing->span.from))
            first = &profile->series.items[i];
    if (!first) {
        text_add_duration(out, range.span.from);
        text_add_string(out, " to ");
        text_add_duration(out, range.span.to);
        return;
    }
    if (range.sum.files > 1)
        text_format(out, "%u files from ", (unsigned)range.sum.files);
    else
        text_format(out, "%.*s, ", SLICE_EXCERPT(profile_string(profile, first->name)));
    text_add_time(out, first->time);
}

static void draw_range_line(struct browser *browser, const struct time_state *state,
                            struct range range, struct pen pen)
{
    const struct view *view = browser->when.timeline.view;
    amount figure = view_amount(&state->moment.view, state->moment.weight);
    struct text words = {0}, rate = {0};
    text_add_char(&words, ' ');
    describe_span(browser, range, &words);
    text_add_string(&words, ": ");
    text_add_amount(&words, figure, view->unit);
    if (timeline_is_by_duration(&browser->when.timeline) &&
        describe_rate(view, figure, (int64_t)range.sum.extent, &rate))
        text_format(&words, ", %s", text_string(&rate));
    if (state->place.is_marking)
        pen_text_right(&pen, STYLE_ALERT,
                       state->place.is_spike ? SLICE(" spike ") : SLICE(" marking "));
    pen_text(&pen, STYLE_BOLD, text_slice(&words));
    text_free(&words);
    text_free(&rate);
}

static void draw_scale(const struct timeline *timeline, struct pen pen, double highest,
                       const struct bin *first)
{
    struct text words = {0};
    if (!timeline_is_by_duration(timeline))
        text_add_amount(&words, figure_of(timeline, highest), timeline->view->unit);
    else if (!describe_rate(timeline->view, figure_of(timeline, highest * NANOSECONDS_PER_SECOND),
                            NANOSECONDS_PER_SECOND, &words))
        text_add_amount(&words, figure_of(timeline, highest * first->extent), timeline->view->unit);
    text_add_char(&words, ' ');
    pen_text_right(&pen, STYLE_DIM, text_slice(&words));
    text_free(&words);
}

static struct bin_weight weight_in(const struct bin *bin, size_t lane)
{
    return lane < MOST_LANES ? bin->lanes[lane] : bin->weight;
}

static double highest_of(const chart *bins, size_t first_lane, size_t end_lane)
{
    double highest = 0;
    for (size_t i = 0; i < bins->count; i++)
        for (size_t lane = first_lane; lane < end_lane; lane++)
            highest =
                MAX(highest, (double)weight_in(&bins->items[i], lane).all / bins->items[i].extent);
    return highest;
}

/* `below` is the count of rows under this one, and `unit` what fills a row. */
static void draw_bars(const struct time_state *state, struct pen pen, size_t lane, int below,
                      double unit, struct range range)
{
    for (int column = 0; column < state->width; column++) {
        size_t at = bin_of_column(&state->bins, column, state->width);
        const struct bin *bin = &state->bins.items[at];
        double scale = unit > 0 ? 1 / (unit * bin->extent) : 0;
        double all = (double)weight_in(bin, lane).all * scale - below;
        bool is_edge =
            (at == range.first &&
             (!column || bin_of_column(&state->bins, column - 1, state->width) != at)) ||
            (at == range.last && bin_of_column(&state->bins, column + 1, state->width) != at);
        if (all <= 0 && is_edge)
            pen_glyph(&pen, STYLE_DIM, GLYPH_TRUNK);
        else
            pen_upright(&pen, all, (double)weight_in(bin, lane).marked * scale - below);
    }
}

static void draw_ruler(const struct time_state *state, struct pen pen, struct range range)
{
    pen_take(&pen, state->gutter);
    for (int column = 0; column < state->width; column++) {
        size_t at = bin_of_column(&state->bins, column, state->width);
        bool inside = at >= range.first && at <= range.last;
        pen.forced = inside ? STYLE_CURSOR : STYLE_PLAIN;
        if (state->bins.items[at].surprise > 0)
            pen_glyph(&pen, STYLE_WARM, GLYPH_SPIKE);
        else
            pen_glyph(&pen, STYLE_DIM, inside ? GLYPH_RANGE : GLYPH_RULE);
    }
}

/* The time at a column's left edge. Where a bin is of files, all its columns have its start. */
static int64_t time_at(const struct time_state *state, int column)
{
    const struct bin *bin = &state->bins.items[bin_of_column(&state->bins, column, state->width)];
    int64_t part = (int64_t)((size_t)column * state->bins.count % (size_t)state->width);
    return bin->span.from +
           (bin->files ? 0 : (bin->span.to - bin->span.from) / state->width * part);
}

static int64_t label_interval(int64_t least)
{
    static const int64_t seconds[] = {10, 30, 60, 120, 300, 600, 1800, 3600, 21600, 86400};
    static const int64_t multiples[] = {1, 2, 5};
    for (int64_t power = 1; power <= NANOSECONDS_PER_SECOND; power *= 10)
        for (size_t i = 0; i < COUNT_OF(multiples); i++)
            if (multiples[i] * power >= least)
                return multiples[i] * power;
    size_t at = 0;
    while (at + 1 < COUNT_OF(seconds) && seconds[at] * NANOSECONDS_PER_SECOND < least)
        at++;
    return seconds[at] * NANOSECONDS_PER_SECOND;
}

static void draw_axis(const struct time_state *state, struct pen pen)
{
    struct text label = {0};
    pen_take(&pen, state->gutter);
    int left = pen.column;
    int64_t first = time_at(state, 0), last = time_at(state, state->width - 1);
    int64_t interval = label_interval((last - first) / state->width * LABEL_SPACING),
            next = (first + interval - 1) / interval * interval;
    for (int column = 0; column < state->width; column++) {
        int64_t time = time_at(state, column);
        if (time < next)
            continue;
        text_clear(&label);
        text_add_duration(&label, state->bins.items->files ? time : time - time % interval);
        next = time - time % interval + interval;
        if (left + column < pen.column || column + (int)label.length > state->width)
            continue;
        pen_take(&pen, left + column - pen.column);
        pen_text(&pen, STYLE_DIM, text_slice(&label));
        pen_take(&pen, 2);
    }
    text_free(&label);
}

/* A name that does not fit loses its middle, since the id at its end may be all that is its own. */
static void draw_lane_name(const struct timeline *timeline, struct pen pen, size_t lane)
{
    pen_take(&pen, 1);
    pen.end--;
    struct slice name = lane_name(timeline, lane);
    if (screen_width_of(pen.screen, name) > pen_room(&pen)) {
        size_t last_word = name.length;
        while (last_word && !strchr(" -#", name.start[last_word - 1]))
            last_word--;
        struct slice ending = slice_from(name, last_word);
        if ((int)ending.length < pen_room(&pen) - LEAST_NAME_START)
            pen_text_right(&pen, STYLE_ACCENT, ending);
    }
    pen_text(&pen, STYLE_ACCENT, name);
}

static void draw_chart(struct browser *browser, struct time_state *state, struct area area,
                       struct range range)
{
    const struct timeline *timeline = &browser->when.timeline;
    int lanes = MIN((int)timeline->lanes.count, MAX(area.height - 2, 0) / 2);
    int rows = MAX(MIN(area.height - 2 - lanes, MOST_CHART_ROWS), 1);
    double highest = highest_of(&state->bins, MOST_LANES, MOST_LANES + 1);
    state->area =
        (struct area){area.top, area.left + state->gutter, rows + 2 + lanes, state->width};
    for (int row = 0; row < rows; row++) {
        struct pen pen = take_row(browser, &area), gutter = pen_take(&pen, state->gutter);
        if (!row)
            draw_scale(timeline, gutter, highest, state->bins.items);
        draw_bars(state, pen, MOST_LANES, rows - 1 - row, highest / rows, range);
    }
    draw_ruler(state, take_row(browser, &area), range);
    draw_axis(state, take_row(browser, &area));
    highest = highest_of(&state->bins, 0, (size_t)lanes);
    for (size_t lane = 0; lane < (size_t)lanes; lane++) {
        struct pen pen = take_row(browser, &area), gutter = pen_take(&pen, state->gutter);
        draw_lane_name(timeline, gutter, lane);
        draw_bars(state, pen, lane, 0, highest, range);
    }
}

/* Its growth where the list is by that, and else the share that its self has over all the time. */
static void draw_usual(const struct time_state *state, struct pen *pen, const struct row *row)
{
    const struct row *whole = flat_find(&state->whole.flat, row->group);
    double usual = whole ? weight_share(whole->self, state->whole.weight) : 0;
    bool stands_out = weight_share(row->self, state->moment.weight) > UNUSUAL * usual &&
                      view_amount(&state->moment.view, row->self) >
                          sampling_margin(&state->moment.view, row->self);
    struct text words = {0};
    if (state->sort == SORT_GROWTH && row->growth) {
        text_add_string(&words, " +");
        text_add_amount(&words, growth_amount(&state->moment.view, row), state->moment.view.unit);
    } else if (state->sort != SORT_GROWTH && usual > 0) {
        text_format(&words, " %s ", stands_out ? screen_glyph(pen->screen, GLYPH_SPIKE) : "");
        text_add_percent(&words, usual);
    }
    text_add_char(&words, ' ');
    struct pen cell = pen_take_end(pen, 11);
    pen_text_right(&cell, stands_out || state->sort == SORT_GROWTH ? STYLE_WARM : STYLE_DIM,
                   text_slice(&words));
    text_free(&words);
}

static void draw_functions(struct browser *browser, struct time_state *state, struct area area)
{
    static const struct column_choice columns[] = {{COLUMN_SELF, 16},
                                                   {COLUMN_SELF_SHARE, 20},
                                                   {COLUMN_TOTAL, 26},
                                                   {COLUMN_TOTAL_SHARE, 46},
                                                   {0}};
    const struct view *view = &state->moment.view;
    struct table table;
    table_start(&table, browser, state->figures, columns, area.width);
    struct pen pen = take_row(browser, &area);
    const char *heading = state->place.is_spike ? "ABOVE USUAL " : "STEADY GROWTH ";
    heading = state->sort == SORT_GROWTH ? heading : "USUALLY ";
    pen_text_right(&pen, state->sort == SORT_GROWTH ? STYLE_BOLD : STYLE_DIM, slice_of(heading));
    table_draw_headings(&table, pen, grouping_heading(view->spec.grouping));
    for (int i = 0, shown = list_fit(&state->list, area); i < shown; i++) {
        const struct row *row = &state->moment.flat.rows.items[state->list.top + (size_t)i];
        pen = pane_pen(browser, i);
        table_draw_figures(&table, &pen, row);
        draw_usual(state, &pen, row);
        draw_name(browser, &pen, STYLE_PLAIN, row->group);
    }
}

void time_draw(struct browser *browser, struct area area)
{
    struct time_state *state = pane_state(browser);
    const struct view *view = browser->session.view;
    if (!when_is_known(&browser->session)) {
        struct text words = {0};
        text_format(&words, "No timeline: %s.",
                    profile_compares(view->recorded)
                        ? "this is a comparison of two recordings"
                        : why_no_times(view->recorded, view->spec.metric));
        draw_notice(&browser->chrome.screen, area, text_string(&words));
        text_free(&words);
        return;
    }
    state->drawn = state->place;
    struct range range = time_range(state);
    draw_range_line(browser, state, range, take_row(browser, &area));
    struct area list = area;
    if (area.width >= WIDE_SCREEN) {
        area.width -= LIST_WIDTH;
        list.left += area.width;
        list.width = LIST_WIDTH;
    } else {
        int lanes = (int)browser->when.timeline.lanes.count;
        area = area_take_top(
            &list, MIN(area.height * (lanes ? 6 : 5) / 10 + 1, MOST_CHART_ROWS + 2 + lanes));
    }
    draw_chart(browser, state, area, range);
    draw_functions(browser, state, list);
}
