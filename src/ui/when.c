#include "ncprof/ui/when.h"

#include "ncprof/ui/browser.h"

/* With more events and stack entries than this, counting would be felt in each move. */
#define QUICK_WORK 1000000
#define SAMPLES_IN_A_BIN 8
#define FEWEST_BINS 8
#define LEAST_HEIGHT 16
#define LEAD " when "
#define END_WIDTH 10

bool when_is_known(const struct browser *browser)
{
    const struct view *view = browser->session.view;
    return profile_has_times(view->recorded, view->spec.metric) &&
           !profile_compares(view->recorded);
}

void when_free(struct when *when)
{
    timeline_free(&when->timeline);
    VEC_FREE(&when->sparkline);
    *when = (struct when){.marked = NO_INDEX, .sparkline_group = NO_INDEX};
}

bool when_prepare(struct browser *browser, uint32_t group)
{
    struct when *when = &browser->when;
    struct view *view = browser->session.view;
    bool done = true;
    if (when->generation != browser->session.generation || !when->timeline.view) {
        when_free(when);
        when->generation = browser->session.generation;
        done = timeline_build(&when->timeline, view);
    }
    if (done && group != when->marked)
        done = timeline_mark(&when->timeline, group);
    when->marked = group;
    if (!done)
        when_free(when);
    return done;
}

size_t when_most_bins(const struct timeline *timeline, int width)
{
    const struct event_log *log = &timeline->view->recorded->events;
    size_t most = (size_t)MAX(width, 1);
    if (timeline->file_times.count)
        return most;
    return MIN(most,
               MAX(event_count(log, timeline->view->spec.metric) / SAMPLES_IN_A_BIN, FEWEST_BINS));
}

static bool has_sparkline(const struct browser *browser)
{
    struct area screen = screen_size();
    return !current_pane(browser)->is_overlay && browser->selection.pane != PANE_TIME &&
           screen.height >= LEAST_HEIGHT && screen.width >= 4 * END_WIDTH && when_is_known(browser);
}

static int sparkline_width(void)
{
    return screen_size().width - (int)strlen(LEAD) - END_WIDTH;
}

static bool is_current(struct browser *browser, uint32_t *group)
{
    const struct when *when = &browser->when;
    struct cursor cursor;
    *group = browser_cursor(browser, &cursor) ? cursor.row.group : NO_INDEX;
    return when->generation == browser->session.generation && when->sparkline_group == *group &&
           when->sparkline_width == sparkline_width();
}

bool sparkline_catch_up(struct browser *browser, bool idle)
{
    struct when *when = &browser->when;
    uint32_t group;
    if (!has_sparkline(browser) || is_current(browser, &group) || group == NO_INDEX)
        return false;
    const struct profile *profile = browser->session.profile;
    if ((!idle && profile->events.count + profile->samples.locations > QUICK_WORK) ||
        !when_prepare(browser, group))
        return false;
    when->sparkline_width = sparkline_width();
    bool done = chart_build(&when->sparkline, &when->timeline, ALL_TIME,
                            when_most_bins(&when->timeline, sparkline_width()));
    when->sparkline_group = done ? group : NO_INDEX;
    return done;
}

void sparkline_draw(struct browser *browser, struct area *area)
{
    const struct when *when = &browser->when;
    uint32_t group;
    if (!has_sparkline(browser))
        return;
    struct pen pen = pen_at(&browser->chrome.screen, area_take_bottom(area, 1), 0);
    pen_words(&pen, STYLE_DIM, LEAD);
    if (!is_current(browser, &group) || group == NO_INDEX)
        return;
    double highest = 0;
    for (const struct bin *bin = when->sparkline.items;
         bin < when->sparkline.items + when->sparkline.count; bin++)
        highest = MAX(highest, (double)bin->weight.marked / bin->extent);
    for (int column = 0; column < sparkline_width(); column++) {
        const struct bin *bin =
            &when->sparkline.items[bin_of_column(&when->sparkline, column, sparkline_width())];
        double height = highest > 0 ? (double)bin->weight.marked / bin->extent / highest : 0;
        pen_upright(&pen, height, height);
    }
    struct text end = {0};
    text_add_char(&end, ' ');
    text_add_amount(&end, (amount)when->timeline.length, (struct unit){UNIT_TIME, 1});
    pen_text(&pen, STYLE_DIM, text_slice(&end));
    text_free(&end);
}
