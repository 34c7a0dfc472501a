#include "ncprof/analysis/traces.h"

#include <math.h>

#include "ncprof/base/sort.h"

struct hashed_key {
    uint32_t hash;
    uint32_t depth; /* 0 for a sample that is left out */
};

struct trace_summer {
    const struct view *view;
    struct traces *traces;
    struct hashed_key *hashes; /* by sample */
    uint32_t sample;           /* the one being looked up */
    uint32_t *buffers[2];
};

uint32_t trace_labels(const struct view *view, uint32_t sample)
{
    const struct label_set *sets = view->profile->label_sets.items;
    const struct label_set *own = &sets[view_sample(view, sample)->label_set];
    bool spans_files = view->combines_files || profile_compares(view->profile);
    return own->file && spans_files ? sets[own->unfiled].paired : own->paired;
}

static uint32_t labels_of(const struct trace_summer *summer, size_t sample)
{
    return summer->traces->key == TRACES_BY_LABELS ? trace_labels(summer->view, (uint32_t)sample)
                                                   : 0;
}

/* The bytes by which stacks are told apart; none for a sample that is left out. */
static struct slice key_of(const struct trace_summer *summer, size_t sample, uint32_t *buffer)
{
    const struct traces *traces = summer->traces;
    struct stack stack = view_rooted_stack(summer->view, sample, buffer);
    if (!stack.depth || !summer->view->values[sample] ||
        (traces->marks && stack_find_marked(stack, 0, traces->marks) == stack.depth))
        return SLICE("");
    if (traces->key == TRACES_BY_STACK)
        stack.depth -= summer->view->implied_roots;
    for (size_t i = 0; traces->alike && i < stack.depth; i++)
        buffer[i] = traces->alike[stack.items[i]];
    return (struct slice){(const char *)(traces->alike ? buffer : stack.items),
                          stack.depth * sizeof *buffer};
}

static void hash_batch(void *context, const struct batch *batch)
{
    const struct trace_summer *summer = context;
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct slice key = key_of(summer, sample, batch->buffer);
        if (!key.length)
            continue;
        uint64_t hash = hash_mix(hash_bytes(key.start, key.length), labels_of(summer, sample));
        summer->hashes[sample] =
            (struct hashed_key){(uint32_t)hash, (uint32_t)(key.length / sizeof(uint32_t))};
    }
}

static bool is_wanted_row(const void *context, uint32_t row)
{
    const struct trace_summer *summer = context;
    uint32_t known = summer->traces->rows.items[row].sample;
    return labels_of(summer, known) == labels_of(summer, summer->sample) &&
           slice_equal(key_of(summer, known, summer->buffers[0]),
                       key_of(summer, summer->sample, summer->buffers[1]));
}

bool traces_build(struct traces *traces, struct view *view)
{
    view_need_stacks(view);
    size_t count = view->samples->list.count;
    struct trace_summer summer = {view,
                                  traces,
                                  allocate(count, sizeof *summer.hashes),
                                  0,
                                  {view_buffer(view), view_buffer(view)}};
    struct hash_index index = {0};
    bool done = view_pass(view, hash_batch, &summer);
    VEC_RESERVE(&traces->rows, 1);
    for (; done && summer.sample < count; summer.sample++) {
        struct hashed_key key = summer.hashes[summer.sample];
        if (!key.depth)
            continue;
        uint32_t row =
            hash_index_find(&index, key.hash, is_wanted_row, &summer, (uint32_t)traces->rows.count);
        if (row == traces->rows.count)
            VEC_PUSH(&traces->rows, (struct trace){.sample = summer.sample, .depth = key.depth});
        struct trace *trace = &traces->rows.items[row];
        weight_add_sample(&trace->weight, view, summer.sample);
        trace->mixes_labels |=
            trace_labels(view, trace->sample) != trace_labels(view, summer.sample);
    }
    for (size_t i = 0; i < traces->rows.count; i++)
        traces->rows.items[i].size = fabs((double)view_amount(view, traces->rows.items[i].weight));
    hash_index_free(&index);
    free(summer.hashes);
    free(summer.buffers[0]);
    free(summer.buffers[1]);
    return done;
}

void traces_sort(struct traces *traces)
{
    struct ranked *ranks = reallocate(NULL, traces->rows.count, sizeof *ranks);
    for (uint32_t i = 0; i < traces->rows.count; i++)
        ranks[i] = (struct ranked){traces->rows.items[i].size, i};
    sort_ranked(ranks, traces->rows.count);
    reorder(traces->rows.items, sizeof *traces->rows.items, ranks, traces->rows.count);
    free(ranks);
}

size_t traces_row_at(const struct traces *traces, double position)
{
    double all = 0;
    for (size_t i = 0; i < traces->rows.count; i++)
        all += traces->rows.items[i].size;
    size_t row = 0;
    for (double left = position * all;
         row + 1 < traces->rows.count && left >= traces->rows.items[row].size; row++)
        left -= traces->rows.items[row].size;
    return row;
}

void traces_free(struct traces *traces)
{
    VEC_FREE(&traces->rows);
}
