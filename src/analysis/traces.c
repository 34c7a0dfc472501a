#include "ncprof/analysis/traces.h"

#include "ncprof/base/parallel.h"
#include "ncprof/base/sort.h"

/* Fewer samples are not worth a thread. */
#define LEAST_SHARE 8192
#define PREFETCH_AHEAD 8

struct sample_key {
    uint32_t hash;
    uint32_t depth; /* 0 for a sample that is left out */
    union {
        uint32_t first; /* the first sample with the same key */
        uint32_t row;   /* in that sample, once it has one */
    };
};

struct trace_summer {
    const struct view *view;
    struct traces *traces;
    struct sample_key *keys; /* by sample */
    size_t shares;           /* into which the hashes are split */
};

struct wanted_key {
    const struct trace_summer *summer;
    uint32_t sample;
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

/* The bytes by which stacks are told apart. */
static struct slice key_of(const struct trace_summer *summer, struct stack stack, uint32_t *buffer)
{
    const struct traces *traces = summer->traces;
    if (traces->key == TRACES_BY_STACK)
        stack.depth -= summer->view->implied_roots;
    for (size_t i = 0; traces->alike && i < stack.depth; i++)
        buffer[i] = traces->alike[stack.items[i]];
    return (struct slice){(const char *)(traces->alike ? buffer : stack.items),
                          stack.depth * sizeof *buffer};
}

static struct slice read_key(const struct trace_summer *summer, size_t sample, uint32_t *buffer)
{
    return key_of(summer, view_rooted_stack(summer->view, sample, buffer), buffer);
}

static void hash_batch(void *context, const struct batch *batch)
{
    const struct trace_summer *summer = context;
    const bool *marks = summer->traces->marks;
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_rooted_stack(summer->view, sample, batch->buffer);
        if (!stack.depth || !summer->view->values[sample] ||
            (marks && stack_find_marked(stack, 0, marks) == stack.depth))
            continue;
        struct slice key = key_of(summer, stack, batch->buffer);
        uint64_t hash = hash_mix(hash_bytes(key.start, key.length), labels_of(summer, sample));
        summer->keys[sample] =
            (struct sample_key){(uint32_t)hash, .depth = (uint32_t)(key.length / sizeof(uint32_t))};
    }
}

static bool is_wanted_key(const void *context, uint32_t known)
{
    const struct wanted_key *wanted = context;
    const struct trace_summer *summer = wanted->summer;
    return labels_of(summer, known) == labels_of(summer, wanted->sample) &&
           slice_equal(read_key(summer, known, wanted->buffers[0]),
                       read_key(summer, wanted->sample, wanted->buffers[1]));
}

/* Equal keys have equal hashes, so each share of the hashes is matched by itself. */
static void match_share(void *context, size_t worker, size_t share, size_t end)
{
    (void)worker;
    (void)end;
    const struct trace_summer *summer = context;
    const struct view *view = summer->view;
    struct sample_key *keys = summer->keys;
    index_vec samples = {0};
    for (uint32_t sample = 0; sample < view->samples->list.count; sample++)
        if (keys[sample].depth && (uint64_t)keys[sample].hash * summer->shares >> 32 == share)
            VEC_PUSH(&samples, sample);
    struct hash_index index = {0};
    hash_index_reserve(&index, samples.count);
    struct wanted_key wanted = {summer, 0, {view_buffer(view), view_buffer(view)}};
    for (size_t i = 0; i < samples.count; i++) {
        if (!progress_step(view->progress, "counting", i, samples.count))
            break;
        if (i + PREFETCH_AHEAD < samples.count)
            hash_index_prefetch(&index, keys[samples.items[i + PREFETCH_AHEAD]].hash);
        wanted.sample = samples.items[i];
        struct sample_key *key = &keys[wanted.sample];
        key->first = hash_index_find(&index, key->hash, is_wanted_key, &wanted, wanted.sample);
    }
    hash_index_free(&index);
    VEC_FREE(&samples);
    free(wanted.buffers[0]);
    free(wanted.buffers[1]);
}

static void sum_rows(struct traces *traces, const struct view *view, struct sample_key *keys)
{
    size_t count = view->samples->list.count, rows = 0;
    for (uint32_t sample = 0; sample < count; sample++)
        rows += keys[sample].depth && keys[sample].first == sample;
    VEC_RESERVE(&traces->rows, rows);
    for (uint32_t sample = 0; sample < count; sample++) {
        struct sample_key *key = &keys[sample];
        if (!key->depth)
            continue;
        struct trace *trace;
        if (key->first == sample) {
            key->row = (uint32_t)traces->rows.count;
            VEC_PUSH(&traces->rows,
                     (struct trace){.sample = sample, .depth = key->depth & INT32_MAX});
            trace = &VEC_LAST(&traces->rows);
        } else {
            trace = &traces->rows.items[keys[key->first].row];
            trace->mixes_labels |= trace_labels(view, trace->sample) != trace_labels(view, sample);
        }
        weight_add_sample(&trace->weight, view, sample);
    }
}

bool traces_build(struct traces *traces, struct view *view)
{
    view_need_stacks(view);
    size_t count = view->samples->list.count;
    struct trace_summer summer = {view, traces, allocate(count, sizeof *summer.keys),
                                  MIN(count / LEAST_SHARE + 1, parallel_workers())};
    bool done = view_pass(view, hash_batch, &summer) &&
                parallel_run(&(struct parallel_loop){summer.shares, 1, match_share, &summer,
                                                     view->progress, .activity = "counting"});
    if (done)
        sum_rows(traces, view, summer.keys);
    free(summer.keys);
    return done;
}

void traces_sort(struct traces *traces, const struct view *view)
{
    struct ranked *ranks = reallocate(NULL, traces->rows.count, sizeof *ranks);
    for (uint32_t i = 0; i < traces->rows.count; i++)
        ranks[i] = (struct ranked){view_size(view, traces->rows.items[i].weight), i};
    sort_ranked(ranks, traces->rows.count);
    reorder(traces->rows.items, sizeof *traces->rows.items, ranks, traces->rows.count);
    free(ranks);
}

size_t traces_row_at(const struct traces *traces, const struct view *view, double position)
{
    double all = 0;
    for (size_t i = 0; i < traces->rows.count; i++)
        all += view_size(view, traces->rows.items[i].weight);
    size_t row = 0;
    for (double left = position * all;
         row + 1 < traces->rows.count && left >= view_size(view, traces->rows.items[row].weight);
         row++)
        left -= view_size(view, traces->rows.items[row].weight);
    return row;
}

void traces_free(struct traces *traces)
{
    VEC_FREE(&traces->rows);
}
