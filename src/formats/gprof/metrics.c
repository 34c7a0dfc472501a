#include "metrics.h"

#include "ncprof/model/estimate/propagate.h"

const char gprof_meaning[] =
    "gprof samples the running function, usually 100 times a second of CPU time, and counts every "
    "call. Waiting is not measured, and neither is time in shared libraries. It records no stacks: "
    "it divides a function's time among its callers by count of calls, as if every call cost the "
    "same. So self and calls are measured, while totals and callers' shares are estimates that can "
    "be far off.";

int64_t gprof_sampled_metric(struct builder *builder, struct slice dimension)
{
    bool time = slice_is(dimension, "seconds");
    builder->recording->default_metric = builder_metric(
        builder, time ? SLICE("cpu") : dimension, time ? SLICE("nanoseconds") : SLICE("count"));
    return time ? NANOSECONDS_PER_SECOND : 1;
}

/* False if no call was counted. */
static bool add_calls_metric(struct builder *builder)
{
    uint32_t index = builder_metric(builder, SLICE("calls"), SLICE("count"));
    bool any = false;
    for (size_t node = 0; node < builder->graph->nodes.count && !builder->error->failed; node++) {
        int64_t calls = MAX(builder->graph->nodes.items[node].calls, 0);
        builder->graph->values.items[index].self.items[node] = calls;
        any |= calls > 0;
    }
    graph_propagate(builder, index);
    return any;
}

bool gprof_finish(struct builder *builder, int64_t period)
{
    struct metric *sampled = builder_metric_at(builder, GPROF_SAMPLED);
    const value_vec *self = &builder->graph->values.items[GPROF_SAMPLED].self;
    int64_t total = 0;
    for (size_t node = 0; node < self->count; node++)
        builder_add(builder, &total, self->items[node]);
    if (period > 0) {
        sampled->samples[SIDE_AFTER] = total / period + (total % period > period / 2);
        builder->recording->period = period;
        builder->recording->period_name = sampled->name;
        builder->recording->period_unit = sampled->unit;
    }
    bool any_calls = add_calls_metric(builder);
    if (!any_calls)
        builder_note(builder, "no calls were counted: compile with -pg, besides linking with it, "
                              "and with -fno-inline if the calls were inlined");
    if (any_calls && !total) {
        builder->recording->default_metric = (uint32_t)builder_metric_count(builder) - 1;
        builder_note(builder, "no time accumulated, so the metric is calls: the program ran too "
                              "briefly, waited, or spent its time in shared libraries");
    }
    return !builder->error->failed;
}
