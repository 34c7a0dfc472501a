/* V8's profiles in a trace. Each comes in chunks, which together are a .cpuprofile. */
#include "chrome.h"

/* A chunk's own thread is the sampler's, so chunks go by process and id. */
static struct trace_profile *find_profile(struct chrome_trace *trace,
                                          const struct trace_event *event)
{
    struct text whole = {0};
    text_format(&whole, "whole %zu", trace->profiles.count);
    struct slice id = slice_is(event->name, "CpuProfile") ? text_slice(&whole) : event->id;
    uint32_t index = chrome_number(trace, &trace->profile_keys, event->pid, id);
    text_free(&whole);
    if (index == trace->profiles.count) {
        struct trace_profile profile = {.v8 = {.builder = trace->builder,
                                               .scripts = &trace->scripts,
                                               .start = (amount)event->time / MICROSECOND},
                                        .thread = chrome_thread(trace, event)};
        VEC_PUSH(&trace->profiles, profile);
    }
    return &trace->profiles.items[index];
}

void chrome_take_profile(struct chrome_trace *trace, struct json *json,
                         const struct trace_event *event)
{
    struct trace_profile *profile = find_profile(trace, event);
    struct v8 *v8 = &profile->v8;
    if (slice_is(event->name, "Profile"))
        profile->thread = chrome_thread(trace, event);
    struct chunk chunk = {event->time, v8->samples.count, .first_time = v8->times.count};
    json->rest = event->args;
    v8->json = json;
    v8_read(v8);
    chunk.samples = v8->samples.count - chunk.first_sample;
    chunk.times = v8->times.count - chunk.first_time;
    if (chunk.samples || chunk.times)
        VEC_PUSH(&profile->chunks, chunk);
}

static int compare_chunks(const void *left, const void *right)
{
    const struct chunk *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    size_t x = a->first_sample + a->first_time, y = b->first_sample + b->first_time;
    return (x > y) - (x < y);
}

static void order_chunks(struct trace_profile *profile)
{
    struct v8 *v8 = &profile->v8;
    value_vec samples = {0}, times = {0};
    qsort(profile->chunks.items, profile->chunks.count, sizeof(struct chunk), compare_chunks);
    for (size_t i = 0; i < profile->chunks.count; i++) {
        struct chunk chunk = profile->chunks.items[i];
        VEC_APPEND(&samples, v8->samples.items + chunk.first_sample, chunk.samples);
        VEC_APPEND(&times, v8->times.items + chunk.first_time, chunk.times);
    }
    VEC_FREE(&v8->samples);
    VEC_FREE(&v8->times);
    v8->samples = samples;
    v8->times = times;
}

void chrome_add_profiles(struct chrome_trace *trace)
{
    struct id_map first_of = {0}; /* by thread */
    for (uint32_t i = 0; i < trace->profiles.count && !trace->builder->error->failed; i++) {
        struct trace_profile *profile = &trace->profiles.items[i];
        if (!profile->v8.samples.count)
            continue;
        if (id_map_add(&first_of, profile->thread, i) != i)
            builder_note(trace->builder, "a thread has several V8 profiles, which are added up; "
                                         "if they ran at once, its time is counted twice");
        order_chunks(profile);
        profile->v8.labels = chrome_labels(trace, profile->thread);
        if (v8_build_tree(&profile->v8))
            v8_add_cpu_samples(&profile->v8);
        v8_free(&profile->v8);
    }
    id_map_free(&first_of);
}
