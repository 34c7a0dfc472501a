#include "ncprof/base/progress.h"

#include <time.h>

#include "ncprof/base/units.h"

void progress_start(struct progress *progress, progress_reporter *report, void *context)
{
    progress->report = report;
    progress->context = context;
    progress->owner = pthread_self();
    progress->activity = "working";
    progress->done = 0;
    progress->total = 1;
    progress_resume(progress);
}

void progress_resume(struct progress *progress)
{
    atomic_store(&progress->cancelled, false);
}

static bool is_reported_here(struct progress *progress)
{
    return progress && pthread_equal(progress->owner, pthread_self()) && progress->report;
}

static bool report(struct progress *progress)
{
    if (!progress_cancelled(progress) &&
        !progress->report(progress->context, progress->activity, progress->done, progress->total))
        atomic_store(&progress->cancelled, true);
    return !progress_cancelled(progress);
}

bool progress_tick(struct progress *progress, const char *activity, uint64_t done, uint64_t total)
{
    if (!is_reported_here(progress))
        return !progress_cancelled(progress);
    progress->activity = activity;
    progress->done = done;
    progress->total = total;
    return report(progress);
}

bool progress_repeat(struct progress *progress)
{
    return is_reported_here(progress) ? report(progress) : !progress_cancelled(progress);
}

bool progress_cancelled(struct progress *progress)
{
    return progress && atomic_load(&progress->cancelled);
}

void progress_silence(struct progress *progress)
{
    if (is_reported_here(progress)) {
        progress->report(progress->context, NULL, 0, 0);
        progress->report = NULL;
    }
}

void describe_progress(struct text *out, const char *activity, uint64_t done, uint64_t total)
{
    text_format(out, "%s ", activity);
    if (total)
        text_format(out, "%.0f%%", done < total ? 100.0 * (double)done / (double)total : 100);
    else
        text_add_amount(out, (amount)done, (struct unit){UNIT_BYTES, 1, 0});
}

int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
