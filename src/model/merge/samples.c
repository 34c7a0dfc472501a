/* Copies samples into the merged profile, with the labels for their file and side. */
#include "private.h"

static int compare_labels(const void *left, const void *right)
{
    const struct label *a = left;
    const struct label *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->text != b->text)
        return a->text < b->text ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static uint32_t copy_label_set(struct merge *merge, struct part *part, uint32_t index)
{
    struct builder *builder = &merge->builder;
    const struct profile *source = part->profile;
    const struct label_set *set = &source->label_sets.items[index];
    merge->labels.count = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        struct label label = source->labels.items[set->first + i];
        label.key = part_string(merge, part, label.key);
        label.text = part_string(merge, part, label.text);
        label.unit = part_string(merge, part, label.unit);
        VEC_PUSH(&merge->labels, label);
    }

    /* Samples must cancel in whatever order their labels were written. */
    if (merge->subtraction && merge->labels.count > 1)
        qsort(merge->labels.items, merge->labels.count, sizeof(struct label), compare_labels);
    if (!part->file)
        return builder_labels(builder, merge->labels.items, merge->labels.count);
    VEC_PUSH(&merge->labels, part->file_label);
    uint32_t unfiled;
    uint32_t filed =
        builder_labels_and_shorter(builder, merge->labels.items, merge->labels.count, &unfiled);
    merge->merged->label_sets.items[filed].file = filed ? part->file : 0;
    merge->merged->label_sets.items[filed].unfiled = unfiled;
    return filed;
}

static uint32_t part_label_set(struct merge *merge, struct part *part, uint32_t index)
{
    if (!part->label_sets[index])
        part->label_sets[index] = copy_label_set(merge, part, index);
    return part->label_sets[index];
}

/* `copies` gives the merged index of each of the part's samples. */
static void copy_events(struct merge *merge, const struct part *part, const uint32_t *copies)
{
    for (uint32_t metric = 0; metric < merge->merged->metrics.count; metric++) {
        const struct column *column = &part->columns[metric];
        struct event_cursor cursor = {&part->profile->events, .metric = column->metric};
        for (const struct event *own = &cursor.event; event_next(&cursor);) {
            int64_t weight = builder_scaled(&merge->builder, own->weight, column->ratio);
            event_log_add(&merge->merged->events,
                          &(struct event){own->start + part->shift, own->length, weight,
                                          copies[own->sample], metric});
        }
    }
}

static void add_values(struct merge *merge, const struct part *part, size_t first, size_t count,
                       const uint32_t *copies)
{
    for (size_t metric = 0; metric < merge->merged->metrics.count; metric++) {
        const struct column *column = &part->columns[metric];
        const int64_t *values = part->samples->values.items[column->metric].items + first;
        int64_t *sums = merge->merged->samples.values.items[metric].items;
        for (size_t i = 0; i < count; i++)
            column_add(merge, column, &sums[copies[i]], values[i]);
    }
}

/* Copies the samples from `first` on, a batch at most, and gives their merged indexes. */
static void copy_batch(struct merge *merge, struct part *part, size_t first, bool summed,
                       uint32_t *copies)
{
    struct builder *builder = &merge->builder;
    const struct sample_table *source = part->samples;
    size_t count = MIN(source->list.count - first, STACK_BATCH);
    struct sample samples[STACK_BATCH];
    struct stack stacks[STACK_BATCH] = {0};
    stack_id ids[STACK_BATCH];
    uint32_t *room = part->stack;
    for (size_t i = 0; i < count; i++) {
        samples[i] = source->list.items[first + i];
        stacks[i] = stacks_read_mapped(source->stacks, samples[i].stack, part->locations, room);
        room += stacks[i].depth;
        samples[i].label_set = part_label_set(merge, part, samples[i].label_set);
        samples[i].side = part_side(part, samples[i].side);
    }
    if (summed)
        builder_stack_batch(builder, stacks, count, ids);
    for (size_t i = 0; i < count; i++) {
        samples[i].stack =
            summed ? ids[i] : builder_append_stack(builder, stacks[i].items, stacks[i].depth);
        copies[i] =
            (summed && !part->file ? builder_sample : builder_append_sample)(builder, samples[i]);
    }
    add_values(merge, part, first, count, copies);
}

void merge_samples_add(struct merge *merge, struct part *part, bool summed)
{
    const struct error *error = merge->builder.error;
    const struct sample_table *source = part->samples;
    if (part->file)
        part->file_label = builder_text_label(&merge->builder, LABEL_FILE, slice_of(part->name));
    uint32_t *copies = reallocate(NULL, source->list.count, sizeof *copies);
    part->stack =
        reallocate(NULL, stacks_deepest(source->stacks) * STACK_BATCH, sizeof *part->stack);
    for (size_t i = 0; i < source->list.count && !error->failed; i += STACK_BATCH)
        copy_batch(merge, part, i, summed, copies + i);
    if (!error->failed && merge->wants_series)
        copy_events(merge, part, copies);
    free(copies);
    free(part->stack);
}
