#include "ncprof/base/progress.h"

#include <time.h>

#include "ncprof/base/units.h"

void progress_start(struct progress *progress, progress_reporter *report, void *context)
{
    progress->report = report;
    progress->context = context;
    progress->owner = pthread_self();
    atomic_store(&progress->cancelled, false);
}

bool progress_tick(struct progress *progress, const char *activity, uint64_t done, uint64_t total)
{
    if (!progress)
        return true;
    if (!progress_cancelled(progress) && progress->report &&
        pthread_equal(progress->owner, pthread_self()) &&
        !progress->report(progress->context, activity, done, total))
        atomic_store(&progress->cancelled, true);
    return !progress_cancelled(progress);
}

bool progress_cancelled(struct progress *progress)
{
    return progress && atomic_load(&progress->cancelled);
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
