/* The whole stacks through the selected function, one after another, leaf first. */
#include <stdlib.h>
#include <unistd.h>

#include "ncprof/analysis/traces.h"
#include "ncprof/ui/table.h"
#include "ncprof/ui/wrap.h"

#define DRAWN_AT_RANDOM 10

struct shown_stack {
    uint32_t first_row; /* its heading */
    uint32_t index;     /* in the table */
};

struct stacks_state {
    struct list list;
    struct traces traces;
    VEC(struct shown_stack) shown;
    bool random;
    uint32_t group;
    uint32_t *buffer;
};

static void forget(void *opaque)
{
    struct stacks_state *state = opaque;
    traces_free(&state->traces);
    VEC_FREE(&state->shown);
    free(state->buffer);
    *state = (struct stacks_state){0};
}

static struct stack stack_of(const struct browser *browser, const struct stacks_state *state,
                             size_t index)
{
    return view_stack(browser->session.view, state->traces.rows.items[index].sample, state->buffer);
}

static void choose_stacks(struct stacks_state *state, const struct view *view)
{
    unsigned short seed[] = {(unsigned short)milliseconds_now(),
                             (unsigned short)(milliseconds_now() >> 16), (unsigned short)getpid()};
    size_t count =
        state->random && state->traces.rows.count ? DRAWN_AT_RANDOM : state->traces.rows.count;
    state->shown.count = 0;
    VEC_RESERVE(&state->shown, count);
    state->list = (struct list){0};
    for (size_t i = 0; i < count; i++) {
        size_t index = state->random ? traces_row_at(&state->traces, view, erand48(seed)) : i;
        VEC_PUSH(&state->shown, (struct shown_stack){(uint32_t)state->list.count, (uint32_t)index});
        state->list.count += 1 + state->traces.rows.items[index].depth;
    }
}

static bool list_stacks(struct browser *browser)
{
    struct stacks_state *state = pane_state(browser);
    uint32_t group = browser->selection.group == NO_INDEX
                         ? selection_need_function(&browser->selection, browser->session.view)
                         : browser->selection.group;
    if (group == NO_INDEX || (state->buffer && state->group == group))
        return true;
    forget(state);
    bool *marks = groups_mark_one(&browser->session.view->groups, group);
    state->traces = (struct traces){TRACES_BY_STACK, .marks = marks};
    bool done = traces_build(&state->traces, browser->session.view);
    traces_sort(&state->traces, browser->session.view);
    state->group = group;
    state->buffer = view_buffer(browser->session.view);
    free(marks);
    choose_stacks(state, browser->session.view);
    return done;
}

/* Where a step has left nothing of the selected function, the heaviest one takes its place. */
static bool prepare(struct browser *browser, bool place)
{
    (void)place;
    const struct stacks_state *state = pane_state(browser);
    bool done = list_stacks(browser);
    if (done && !state->list.count && browser->session.view->spec.steps.count) {
        browser->selection.group = NO_INDEX;
        done = list_stacks(browser);
    }
    return done;
}

static size_t shown_at(const struct stacks_state *state, size_t row)
{
    size_t low = 0, high = state->shown.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (state->shown.items[middle].first_row <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The row's group and frame; NO_INDEX for a heading, and for a frame that cannot be told. */
static uint32_t group_at(const struct browser *browser, const struct stacks_state *state,
                         size_t row, uint32_t *frame)
{
    const struct shown_stack *shown = &state->shown.items[shown_at(state, row)];
    struct stack stack = stack_of(browser, state, shown->index);
    size_t depth = row - shown->first_row;
    uint32_t group = depth ? stack.items[depth - 1] : NO_INDEX;
    if (frame) {
        struct stack frames = view_frames(
            browser->session.view, state->traces.rows.items[shown->index].sample, state->buffer);
        bool known = depth && frames.depth == stack.depth &&
                     frames.items[depth - 1] < browser->session.profile->frames.count;
        *frame = known ? frames.items[depth - 1] : NO_INDEX;
    }
    return group;
}

static void draw_heading(const struct table *table, const struct stacks_state *state,
                         struct pen pen, size_t position)
{
    const struct profile *profile = table->browser->session.profile;
    const struct trace *row = &state->traces.rows.items[state->shown.items[position].index];
    struct text words = {0};
    table_draw_figures(table, &pen, &(struct row){.total = row->weight, .calls = CALLS_UNKNOWN});
    text_format(&words, "%s %zu of %zu  ", state->random ? "draw" : "stack", position + 1,
                state->shown.count);
    pen_text(&pen, STYLE_BOLD, text_slice(&words));
    text_clear(&words);
    if (row->mixes_labels)
        text_add_string(&words, "under several labels");
    else
        profile_label_set_text(profile, trace_labels(table->figures.view, row->sample), &words);
    pen_text(&pen, STYLE_ACCENT, text_slice(&words));
    pen_take(&pen, words.length > 0);
    pen_rule(&pen, STYLE_DIM);
    text_free(&words);
}

static void draw_stack_frame(struct browser *browser, const struct stacks_state *state,
                             struct pen pen, size_t row)
{
    const struct profile *profile = browser->session.profile;
    uint32_t frame, group = group_at(browser, state, row, &frame);
    struct text place = {0};
    if (frame != NO_INDEX && profile_function(profile, frame)->file)
        text_format(&place, " %.*s",
                    SLICE_EXCERPT(slice_base_name(
                        profile_string(profile, profile_function(profile, frame)->file))));
    else if (frame != NO_INDEX)
        text_format(&place, " %.*s",
                    SLICE_EXCERPT(group_module(&browser->session.view->groups, group)));
    if (frame != NO_INDEX && profile->frames.items[frame].line)
        text_format(&place, ":%u", (unsigned)profile->frames.items[frame].line);
    if (browser->session.view->spec.grouping == BY_FUNCTIONS &&
        pen_room(&pen) > 2 * (int)place.length)
        pen_text_right(&pen, STYLE_DIM, text_slice(&place));
    pen_take(&pen, 2);
    struct pen mark = pen_take(&pen, 2);
    if (group == state->group)
        pen_glyph(&mark, STYLE_ACCENT, GLYPH_RIGHT);
    draw_name(browser, &pen, group == state->group ? STYLE_BOLD : STYLE_PLAIN, group);
    text_free(&place);
}

static void draw(struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {{COLUMN_TOTAL, 4},
                                                   {COLUMN_TOTAL_SHARE, 14},
                                                   {COLUMN_TOTAL_BEFORE, 24},
                                                   {COLUMN_TOTAL_AFTER, 24},
                                                   {0}};
    struct stacks_state *state = pane_state(browser);
    if (draw_if_empty(browser, area))
        return;
    if (!state->list.count) {
        draw_notice(&browser->chrome.screen, area, "No stack in this view holds the selected row.");
        return;
    }
    struct table table;
    table_start(&table, browser, pane_figures(browser, certainty_of_samples(browser->session.view)),
                columns, area.width);
    if (area.height > 2)
        table_draw_headings(&table, take_row(browser, &area),
                            state->random ? "DRAWN AT RANDOM BY WEIGHT, leaf first"
                                          : "STACKS, leaf first");
    for (int i = 0, shown = list_fit(&state->list, area); i < shown; i++) {
        size_t row = state->list.top + (size_t)i, position = shown_at(state, row);
        struct pen pen = pane_pen(browser, i);
        /* The top row heads its stack, however far down in it we are. */
        if (row == state->shown.items[position].first_row || (i == 0 && shown > 4))
            draw_heading(&table, state, pen, position);
        else
            draw_stack_frame(browser, state, pen, row);
    }
}

static bool cursor(struct browser *browser, struct cursor *cursor)
{
    const struct stacks_state *state = pane_state(browser);
    if (!state->list.count)
        return false;
    *cursor = (struct cursor){.kind = CURSOR_FRAME,
                              .certainty = certainty_of_samples(browser->session.view)};
    uint32_t group = group_at(browser, state, state->list.cursor, &cursor->frame);
    struct weight weight =
        state->traces.rows.items[state->shown.items[shown_at(state, state->list.cursor)].index]
            .weight;
    cursor->row = (struct row){
        .group = group == NO_INDEX ? state->group : group, .total = weight, .calls = CALLS_UNKNOWN};
    return true;
}

static bool matches(struct browser *browser, size_t row)
{
    uint32_t group = group_at(browser, pane_state(browser), row, NULL);
    return group != NO_INDEX && search_has_group(&browser->search, group);
}

/* Left and right go to the previous and next stack. */
static bool move(struct browser *browser, enum motion motion)
{
    struct stacks_state *state = pane_state(browser);
    if ((motion != MOTION_LEFT && motion != MOTION_RIGHT) || !state->list.count)
        return false;
    size_t position = motion == MOTION_LEFT ? shown_at(state, MAX(state->list.cursor, 1) - 1)
                                            : shown_at(state, state->list.cursor) + 1;
    if (position < state->shown.count)
        state->list.top = state->list.cursor = state->shown.items[position].first_row;
    return true;
}

void stacks_draw_at_random(struct browser *browser, int random)
{
    struct stacks_state *state = pane_state(browser);
    state->random = random;
    choose_stacks(state, browser->session.view);
}

const struct pane stacks_pane = {
    .title = "Stacks",
    .hints =
        "Left/Right stack, p pick at random, P all, Enter callers, / search, x explain, f focus",
    .state_size = sizeof(struct stacks_state),
    .usual_sort = SORT_TOTAL,
    .needs_callers = true,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .draw = draw,
    .cursor = cursor,
    .matches = matches,
    .move = move,
};
