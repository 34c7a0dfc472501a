/* The Time pane: its cursor, range and zoom. time_chart.c draws it. */
#include "time_state.h"

#include "ncprof/analysis/growth.h"
#include "ncprof/ui/actions.h"

#define LEAP 10
#define ZOOM 4

static void forget(void *opaque)
{
    struct time_state *state = opaque;
    VEC_FREE(&state->bins);
    flat_free(&state->whole.flat);
    flat_free(&state->moment.flat);
    state->list.count = 0;
    state->grows = false;
}

static void revert(void *opaque)
{
    struct time_state *state = opaque;
    if (state->place.zoom.from != state->drawn.zoom.from ||
        state->place.zoom.to != state->drawn.zoom.to)
        state->bins.count = 0;
    state->place = state->drawn;
}

static bool is_zoomed(const struct time_state *state)
{
    return state->place.zoom.from != state->place.zoom.to;
}

static void moved(struct browser *browser)
{
    const struct time_state *state = pane_state(browser);
    if (state->list.count)
        browser->selection.group = state->moment.flat.rows.items[state->list.cursor].group;
}

static bool count_whole(struct browser *browser, struct time_state *state)
{
    const struct timeline *timeline = &browser->when.timeline;
    if (!moment_build(&state->whole, timeline, (struct interval){0, INT64_MAX},
                      timeline->view->profile->recording.files[SIDE_AFTER]))
        return false;
    struct row *rows = allocate(timeline->view->groups.list.count, sizeof *rows);
    bool done = growth_measure(rows, timeline->view);
    for (size_t i = 0; i < state->whole.flat.rows.count; i++) {
        struct row *row = &state->whole.flat.rows.items[i];
        row->growth = rows[row->group].growth;
        state->grows |= row->growth > 0;
    }
    free(rows);
    return done;
}

/* The part of all the weight that a range would have, were it like the rest. */
static double usual_part(const struct timeline *timeline, struct range range)
{
    const struct recording *recording = &timeline->view->recorded->recording;
    if (!timeline->file_times.count)
        return range.sum.extent / (double)timeline->length;
    return timeline_is_by_duration(timeline)
               ? range.sum.extent / (double)recording->timing->duration
               : range.sum.extent / recording->files[SIDE_AFTER];
}

/* In a spike, a row's growth is how far its total is above the usual. The rows of the whole and of
 * the moment are both in the order of their groups. */
static bool count_moment(struct browser *browser, struct time_state *state, struct range range)
{
    flat_free(&state->moment.flat);
    state->list.count = 0;
    if (!moment_build(&state->moment, &browser->when.timeline, range.span, range.sum.files))
        return false;
    const row_list *whole = &state->whole.flat.rows;
    row_list *rows = &state->moment.flat.rows;
    double part = usual_part(&browser->when.timeline, range);
    for (size_t i = 0, at = 0; i < rows->count; i++) {
        struct row *row = &rows->items[i];
        while (at < whole->count && whole->items[at].group < row->group)
            at++;
        if (at == whole->count || whole->items[at].group != row->group)
            continue;
        double own = (double)row->total.side[SIDE_AFTER],
               others = (double)whole->items[at].total.side[SIDE_AFTER] - own;
        double excess = part < 1 ? own - others * part / (1 - part) : 0;
        row->growth =
            state->place.is_spike ? (int64_t)MIN(MAX(excess, 0), 0x1p62) : whole->items[at].growth;
    }
    state->counted = range.span;
    state->counted_spike = state->place.is_spike;
    state->list = (struct list){.count = rows->count};
    state->sort = SORT_KEY_COUNT;
    return true;
}

static bool go_to_spike(struct time_state *state, uint32_t from)
{
    uint32_t last, first = chart_next_spike(&state->bins, from, &last);
    if (first == NO_INDEX)
        return false;
    state->place.anchor = state->bins.items[first].span.from;
    state->place.cursor = state->bins.items[last].span.from;
    state->place.is_marking = state->place.is_spike = true;
    state->place.is_new = true;
    return true;
}

/* It opens on what grows, or else on the largest spike, or else on the highest bar. */
static void start(struct time_state *state)
{
    state->place.is_started = state->place.is_new = true;
    if (!state->grows && go_to_spike(state, NO_INDEX))
        return;
    const struct bin *best = &VEC_LAST(&state->bins);
    for (const struct bin *bin = state->bins.items; !state->grows && bin < &VEC_LAST(&state->bins);
         bin++)
        best = (double)bin->weight.all / bin->extent > (double)best->weight.all / best->extent
                   ? bin
                   : best;
    state->place.cursor = best->span.from;
}

static bool draw_up_chart(struct browser *browser, struct time_state *state)
{
    const struct timeline *timeline = &browser->when.timeline;
    uint32_t group = browser->selection.group;
    if (!when_prepare(&browser->when, &browser->session, group))
        return false;
    state->gutter = time_gutter(timeline);
    int width = time_chart_width(state->gutter);
    if (state->bins.count && state->width == width && state->marked == group)
        return true;
    state->width = width;
    state->marked = group;
    return chart_build(&state->bins, timeline, is_zoomed(state) ? state->place.zoom : ALL_TIME,
                       when_most_bins(timeline, width));
}

static void follow_selection(struct browser *browser, struct time_state *state, bool is_new)
{
    const struct flat *flat = &state->moment.flat;
    const struct row *row = is_new ? NULL : flat_find(flat, browser->selection.group);
    list_jump(&state->list, row ? (size_t)(row - flat->rows.items) : 0);
    if (is_new || browser->selection.group == NO_INDEX)
        moved(browser);
}

static bool prepare(struct browser *browser, bool place)
{
    struct time_state *state = pane_state(browser);
    if (!when_is_known(&browser->session))
        return true;
    if (!draw_up_chart(browser, state) ||
        (!state->whole.flat.rows.items && !count_whole(browser, state)))
        return false;
    if (!state->place.is_started)
        start(state);
    struct range range = time_range(state);
    bool is_new = state->place.is_new;
    state->place.is_new = false;
    bool is_counted = state->moment.flat.rows.items &&
                      state->counted_spike == state->place.is_spike &&
                      slice_equal(BYTES_OF(range.span), BYTES_OF(state->counted));
    if ((is_new || !is_counted) && !count_moment(browser, state, range))
        return false;
    enum sort_key *sort = &browser->panes[PANE_TIME].sort;
    if (is_new || *sort == SORT_GROWTH)
        *sort = state->place.is_spike || state->grows ? SORT_GROWTH : SORT_SELF;
    if (state->sort != *sort) {
        state->sort = *sort;
        const struct view *view = &state->moment.view;
        state->figures =
            (struct figures){view, {0}, view_amount(view, state->moment.weight), state->sort};
        flat_sort(&state->moment.flat, view, state->sort);
        place = true;
    }
    if (place)
        follow_selection(browser, state, is_new);
    return draw_up_chart(browser, state);
}

static bool cursor(struct browser *browser, struct cursor *cursor)
{
    const struct time_state *state = pane_state(browser);
    if (!state->list.count)
        return false;
    *cursor =
        (struct cursor){CURSOR_MOMENT, .row = state->moment.flat.rows.items[state->list.cursor],
                        .frame = NO_INDEX, .figures = &state->figures};
    if (state->place.is_spike)
        cursor->row.growth = 0;
    return true;
}

static bool matches(struct browser *browser, size_t row)
{
    const struct time_state *state = pane_state(browser);
    return search_has_group(&browser->search, state->moment.flat.rows.items[row].group);
}

static void zoom_to(struct time_state *state, int64_t middle, int64_t length, int64_t all)
{
    int64_t from = MAX(MIN(middle - length / 2, all - length), 0);
    from = round_time_between(from - length / 16 - 1, from);
    state->place.zoom =
        length >= all ? (struct interval){0} : (struct interval){from, from + length + length / 16};
    state->bins.count = 0;
}

/* At the edge of a zoomed chart, it slides. */
static void move_by(struct browser *browser, int bins)
{
    struct time_state *state = pane_state(browser);
    const struct timeline *timeline = &browser->when.timeline;
    if (!state->bins.count)
        return;
    int64_t at = (int64_t)time_bin_at(state, state->place.cursor) + bins;
    const struct bin *bin = &state->bins.items[MAX(MIN(at, (int64_t)state->bins.count - 1), 0)];
    state->place.is_marking &= !state->place.is_spike;
    state->place.is_spike = false;
    state->place.cursor = bin->span.from;
    if (!is_zoomed(state) || (at >= 0 && at < (int64_t)state->bins.count))
        return;
    state->place.cursor =
        MIN(at < 0 ? MAX(bin->span.from - 1, 0) : bin->span.to, timeline->length - 1);
    zoom_to(state, state->place.cursor, (state->place.zoom.to - state->place.zoom.from) * 16 / 17,
            timeline->length);
}

static bool move(struct browser *browser, enum motion motion)
{
    if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
        move_by(browser, motion == MOTION_LEFT ? -1 : 1);
    return motion == MOTION_LEFT || motion == MOTION_RIGHT;
}

void time_leap(struct browser *browser, int direction)
{
    move_by(browser, direction * LEAP);
}

/* Zooming in fills the chart with the range, if one is marked. */
void time_zoom(struct browser *browser, int direction)
{
    struct time_state *state = pane_state(browser);
    const struct timeline *timeline = &browser->when.timeline;
    if (!state->bins.count)
        return;
    struct range range = time_range(state);
    int64_t all = timeline->length,
            length = is_zoomed(state) ? state->place.zoom.to - state->place.zoom.from : all;
    struct interval span = interval_overlap(range.span, (struct interval){0, all});
    if (direction < 0)
        length = length > all / ZOOM ? all : length * ZOOM;
    else if (timeline->file_times.count && range.sum.files <= 1 &&
             state->bins.count <= (size_t)state->width / 2)
        return;
    else
        length = range.last > range.first ? MIN(span.to - span.from, length)
                                          : MAX(length / ZOOM, state->width);
    state->place.is_marking = state->place.is_spike = false;
    state->place.cursor =
        timeline->file_times.count ? span.from : span.from + (span.to - span.from) / 2;
    zoom_to(state, span.from + (span.to - span.from) / 2, length, all);
}

void time_next_spike(struct browser *browser)
{
    struct time_state *state = pane_state(browser);
    uint32_t from =
        state->place.is_spike ? (uint32_t)time_bin_at(state, state->place.cursor) : NO_INDEX;
    if (state->bins.count && !go_to_spike(state, from))
        session_say(&browser->session, "Nothing here stands out from the rest");
}

static void toggle(struct browser *browser)
{
    struct time_state *state = pane_state(browser);
    state->place.is_marking = !state->place.is_marking || state->place.is_spike;
    state->place.is_spike = false;
    state->place.anchor = state->bins.count
                              ? state->bins.items[time_bin_at(state, state->place.cursor)].span.from
                              : 0;
}

void time_unmark(struct browser *browser)
{
    struct time_state *state = pane_state(browser);
    state->place.is_marking = state->place.is_spike = false;
    search_clear(&browser->search);
}

/* One click starts a range and the next ends it. */
static bool click(struct browser *browser, int row, int column)
{
    struct time_state *state = pane_state(browser);
    if (!state->bins.count || !area_holds(state->area, row, column))
        return false;
    bool ends = state->place.is_marking && !state->place.is_spike &&
                state->place.anchor == state->place.cursor;
    state->place.cursor =
        state->bins.items[bin_of_column(&state->bins, column - state->area.left, state->area.width)]
            .span.from;
    state->place.anchor = ends ? state->place.anchor : state->place.cursor;
    state->place.is_marking = true;
    state->place.is_spike = false;
    return true;
}

void time_choose(struct browser *browser, int step_kind)
{
    const struct time_state *state = pane_state(browser);
    if (!state->bins.count)
        return;
    struct text argument = {0};
    step_list steps = {0};
    text_add_interval(&argument, time_range(state).span);
    steps_add(&steps, (enum step_kind)step_kind, text_slice(&argument));
    if (set_timed_steps(browser, &steps)) {
        browser->selection.node = TREE_ROOT;
        selection_drop_tree(&browser->selection);
        browser_show_pane(browser, PANE_TREE);
    }
    steps_free(&steps);
    text_free(&argument);
}

static void enter(struct browser *browser)
{
    time_choose(browser, STEP_TIME);
}

const struct pane time_pane = {
    .title = "Time",
    .hints = "S spike, Space mark, Enter keep, D compare, + zoom, - out, s sort, v metric",
    .state_size = sizeof(struct time_state),
    .usual_sort = SORT_SELF,
    .is_sortable = true,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .revert = revert,
    .draw = time_draw,
    .cursor = cursor,
    .moved = moved,
    .matches = matches,
    .move = move,
    .click = click,
    .enter = enter,
    .toggle = toggle,
};
