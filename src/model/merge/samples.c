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
    uint32_t unfiled = builder_labels(builder, merge->labels.items, merge->labels.count);
    if (!part->file)
        return unfiled;
    VEC_PUSH(&merge->labels, builder_text_label(builder, LABEL_FILE, slice_of(part->name)));
    uint32_t filed = builder_labels(builder, merge->labels.items, merge->labels.count);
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

static stack_id copy_stack(struct merge *merge, struct part *part, stack_id id, bool summed)
{
    uint32_t *to = part->stack;
    struct stack from = stacks_read(part->samples->stacks, id, to);
    const uint32_t *known = part->locations;
    for (size_t i = 0; i < from.depth; i++)
        to[i] =
            known[from.items[i]] ? known[from.items[i]] : part_location(merge, part, from.items[i]);
    if (summed)
        return builder_stack(&merge->builder, to, from.depth);
    return builder_append_stack(&merge->builder, to, from.depth);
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

void merge_samples_add(struct merge *merge, struct part *part, bool summed)
{
    struct builder *builder = &merge->builder;
    const struct sample_table *source = part->samples;
    uint32_t *copies = reallocate(NULL, source->list.count, sizeof *copies);
    part->stack = reallocate(NULL, stacks_deepest(source->stacks), sizeof *part->stack);
    for (size_t i = 0; i < source->list.count && !builder->error->failed; i++) {
        struct sample sample = source->list.items[i];
        sample.stack = copy_stack(merge, part, sample.stack, summed);
        sample.label_set = part_label_set(merge, part, sample.label_set);
        sample.side = part_side(part, sample.side);
        copies[i] =
            (summed && !part->file ? builder_sample : builder_append_sample)(builder, sample);
        for (size_t metric = 0; metric < merge->merged->metrics.count; metric++) {
            const struct column *column = &part->columns[metric];
            column_add(merge, column, &merge->merged->samples.values.items[metric].items[copies[i]],
                       source->values.items[column->metric].items[i]);
        }
    }
    if (!builder->error->failed && merge->wants_series)
        copy_events(merge, part, copies);
    free(copies);
    free(part->stack);
}
