#include "ncprof/base/parallel.h"
#include "private.h"

#define SLOTS_FOR_A_WORKER 2

struct result {
    bool ready;
    struct profile *profile;
    struct error error;
};

/* A worker leaves its result in a ring and goes on, unless that result is next to be taken: then it
 * takes it, and all that are ready behind it. */
struct run {
    const struct batch *batch;
    struct progress *outer;
    struct progress inner; /* reports files in place of each one's bytes, and ends loads early */
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    atomic_size_t taken;
    size_t slots;
    struct result ring[MAX_WORKERS * SLOTS_FOR_A_WORKER];
};

static bool report_files(void *context, const char *activity, uint64_t done, uint64_t total)
{
    struct run *run = context;
    if (run->batch->count == 1)
        return progress_tick(run->outer, activity, done, total);
    return progress_tick(run->outer, "loading files", run->taken, run->batch->count);
}

/* Waits until `count` results are taken. False if the batch ends first. */
static bool await_taken(struct run *run, size_t count)
{
    while (run->taken < count && progress_tick(&run->inner, "loading", 0, 0)) {
        pthread_mutex_lock(&run->lock);
        if (run->taken < count)
            await_briefly(&run->advanced, &run->lock);
        pthread_mutex_unlock(&run->lock);
    }
    return !progress_cancelled(&run->inner);
}

static void deliver(struct run *run, size_t index)
{
    pthread_mutex_lock(&run->lock);
    run->ring[index % run->slots].ready = true;
    for (; run->taken == index && run->ring[index % run->slots].ready; index++) {
        struct result *result = &run->ring[index % run->slots];
        pthread_mutex_unlock(&run->lock);
        if (progress_cancelled(&run->inner))
            profile_free(result->profile);
        else if (!run->batch->take(run->batch->context, index, result->profile, &result->error))
            run->inner.cancelled = true;
        error_clear(&result->error);
        pthread_mutex_lock(&run->lock);
        *result = (struct result){0};
        run->taken++;
        pthread_cond_broadcast(&run->advanced);
    }
    pthread_mutex_unlock(&run->lock);
}

static void load_one(void *context, size_t worker, size_t index, size_t end)
{
    (void)worker;
    (void)end;
    struct run *run = context;
    const struct batch *batch = run->batch;
    if (index >= batch->count) {
        await_taken(run, batch->count);
    } else if (index < run->slots || await_taken(run, index - run->slots + 1)) {
        struct result *result = &run->ring[index % run->slots];
        result->profile = batch->load(batch->context, index, &run->inner, &result->error);
        deliver(run, index);
    }
}

void batch_run(const struct batch *batch, struct progress *progress)
{
    size_t workers = parallel_workers();
    struct run run = {.batch = batch, .outer = progress, .slots = workers * SLOTS_FOR_A_WORKER};
    progress_start(&run.inner, report_files, &run);
    pthread_mutex_init(&run.lock, NULL);
    pthread_cond_init(&run.advanced, NULL);

    progress_tick(&run.inner, "loading", 0, batch->count);

    /* Spare items keep idle workers waiting here, where the calling thread still reports. */
    size_t spare = batch->count > 1 ? workers : 0;
    parallel_run(&(struct parallel_loop){.count = batch->count + spare,
                                         .batch = 1,
                                         .body = load_one,
                                         .context = &run,
                                         .progress = &run.inner,
                                         .activity = "loading",
                                         .most_workers = batch->count});
    for (size_t i = 0; i < run.slots; i++) {
        profile_free(run.ring[i].profile);
        error_clear(&run.ring[i].error);
    }
    pthread_cond_destroy(&run.advanced);
    pthread_mutex_destroy(&run.lock);
}
