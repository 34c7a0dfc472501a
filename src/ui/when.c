#include "ncprof/ui/when.h"

#define SAMPLES_IN_A_BIN 8
#define FEWEST_BINS 8

bool when_is_known(const struct session *session)
{
    const struct view *view = session->view;
    return profile_has_times(view->recorded, view->spec.metric) &&
           !profile_compares(view->recorded);
}

void when_free(struct when *when)
{
    timeline_free(&when->timeline);
    VEC_FREE(&when->sparkline);
    *when = (struct when){.marked = NO_INDEX, .sparkline_group = NO_INDEX};
}

bool when_prepare(struct when *when, struct session *session, uint32_t group)
{
    struct view *view = session->view;
    bool done = true;
    if (when->generation != session->generation || !when->timeline.view) {
        when_free(when);
        when->generation = session->generation;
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
