/* The samples of a pprof export. Their ids and values are nearly all of its bytes, and are packed
 * here; protobuf-c packs everything else. */
#include <math.h>

#include "pprof.h"

#include "ncprof/formats/exported.h"
#include "ncprof/io/wire.h"

enum sample_field {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES,
    SAMPLE_LABEL
};

/* An id as a varint. It is copied whole, with no branch on its length. */
struct packed_id {
    char bytes[7];
    uint8_t length; /* 0 until the location is met */
};

struct sample_writer {
    struct pprof_writer *writer;
    struct whole_column *columns; /* by metric */
    struct packed_id *ids;        /* by location, for when it keeps all its frames */
    struct slice *labels;         /* by label set and side: its fields, once packed */
    struct arena label_bytes;
    char *varints; /* room for a stack or the values */
    struct text record;
    bool states_matter; /* so even those that run say so */
};

static void add_labels(struct text *out, struct pprof_writer *writer, const struct label_set *set,
                       enum side side)
{
    const struct profile *profile = writer->view->profile;
    Pprof__Label message = PPROF__LABEL__INIT;
    if (side == SIDE_BEFORE) {
        message.key = interner_add(&writer->strings, SLICE(PPROF_BASE_LABEL));
        message.str = interner_add(&writer->strings, SLICE("true"));
        pprof_add_message(out, SAMPLE_LABEL, &message.base);
    }
    for (uint32_t i = 0; i < set->count; i++) {
        const struct label *label = &profile->labels.items[set->first + i];
        message.key = pprof_string(writer, label->key);
        message.str = pprof_string(writer, label->text);
        message.num = label->text ? 0 : label->number;
        /* pprof drops a zero that has no unit, and takes the key for a missing one. */
        bool would_vanish = !label->text && !label->number && !label->unit;
        message.num_unit = would_vanish ? message.key : pprof_string(writer, label->unit);
        pprof_add_message(out, SAMPLE_LABEL, &message.base);
    }
}

static void add_label_set(struct sample_writer *samples, const struct sample *sample)
{
    struct slice *known = &samples->labels[sample->label_set * SIDE_COUNT + sample->side];
    if (known->start) {
        text_add(&samples->record, *known);
        return;
    }
    size_t start = samples->record.length;
    add_labels(&samples->record, samples->writer,
               &samples->writer->view->profile->label_sets.items[sample->label_set], sample->side);
    struct slice packed = slice_from(text_slice(&samples->record), start);
    char *copy = arena_allocate(&samples->label_bytes, packed.length + 1);
    *known = (struct slice){memcpy(copy, packed.start, packed.length), packed.length};
}

static uint32_t location_id(struct pprof_writer *writer, const uint32_t *frames, size_t count)
{
    struct slice key = {(const char *)frames, count * sizeof *frames};
    return interner_add(&writer->locations, key) + 1;
}

uint32_t pprof_location(struct pprof_writer *writer, uint32_t index)
{
    const struct location *location = &writer->view->profile->locations.items[index];
    writer->frames.count = 0;
    for (uint32_t i = 0; i < location->frame_count; i++)
        VEC_PUSH(&writer->frames, location->first_frame + i);
    return location_id(writer, writer->frames.items, writer->frames.count);
}

static void pack_id(struct sample_writer *samples, uint32_t location)
{
    struct packed_id *id = &samples->ids[location];
    id->length =
        (uint8_t)(put_varint(id->bytes, pprof_location(samples->writer, location)) - id->bytes);
}

static inline char *put_location(char *at, struct sample_writer *samples,
                                 const struct packed_id *ids, uint32_t location)
{
    if (!ids[location].length)
        pack_id(samples, location);
    struct packed_id id = ids[location];
    memcpy(at, &id, sizeof id);
    return at + id.length;
}

/* How many frames at the leaf's end of the stack come from one visit to this location. */
static size_t frames_together(const struct location *location, struct stack frames)
{
    uint32_t end = location->first_frame + location->frame_count;
    size_t count = 1;
    while (count < frames.depth && frames.items[count] > frames.items[count - 1] &&
           frames.items[count] < end)
        count++;
    return count;
}

/* Takes one location's frames from the leaf's end. A label's value is a location by itself. */
static char *put_frames(char *at, struct sample_writer *samples, struct stack *frames)
{
    const struct profile *profile = samples->writer->view->profile;
    const uint32_t *first = frames->items;
    uint32_t index =
        *first < profile->frames.count ? profile->frames.items[*first].location : NO_INDEX;
    size_t count =
        index == NO_INDEX ? 1 : frames_together(&profile->locations.items[index], *frames);
    *frames = (struct stack){first + count, frames->depth - count};
    if (index != NO_INDEX && count == profile->locations.items[index].frame_count)
        return put_location(at, samples, samples->ids, index);
    return put_varint(at, location_id(samples->writer, first, count));
}

/* Without steps there is no need to take locations apart, and this is the stored stack of them.
 * With steps it is frames. */
static struct stack stack_of(const struct view *view, size_t sample, uint32_t *buffer)
{
    if (view->spec.steps.count)
        return view_frames(view, sample, buffer);
    return stacks_read(view->samples->stacks, view_sample(view, sample)->stack, buffer);
}

static void add_varints(struct sample_writer *samples, unsigned field, const char *end)
{
    pprof_add_bytes(&samples->record, field,
                    (struct slice){samples->varints, (size_t)(end - samples->varints)});
}

static void add_stack(struct sample_writer *samples, struct stack stack)
{
    if (stack.depth == 1 && stack.items[0] == NO_STACK)
        return;
    char *at = samples->varints;
    const struct packed_id *ids = samples->ids;
    if (samples->writer->view->spec.steps.count)
        while (stack.depth)
            at = put_frames(at, samples, &stack);
    else
        for (size_t i = 0; i < stack.depth; i++)
            at = put_location(at, samples, ids, stack.items[i]);
    add_varints(samples, SAMPLE_LOCATIONS, at);
}

/* False if all are zero. */
static bool add_values(struct sample_writer *samples, size_t sample)
{
    const struct view *view = samples->writer->view;
    enum side side = view_sample(view, sample)->side;
    char *at = samples->varints;
    bool any = false;
    for (size_t i = 0; i < view->profile->metrics.count; i++) {
        uint64_t value =
            (uint64_t)whole_column_next(&samples->columns[i], sample, side, samples->writer->error);
        at = put_varint(at, side == SIDE_BEFORE ? -value : value);
        any |= value || (samples->writer->mean_of && samples->columns[i].shortfall != 0);
    }
    add_varints(samples, SAMPLE_VALUES, at);
    return any;
}

/* What rounding took from a mean, so that merging in parts loses nothing. */
static void add_remainders(struct pprof_writer *writer, const struct whole_column *columns)
{
    for (size_t i = 0; i < writer->view->profile->metrics.count; i++)
        VEC_PUSH(&writer->remainders, llround(columns[i].shortfall * writer->mean_of));
}

static void write_sample(struct sample_writer *samples, size_t sample, struct stack stack)
{
    text_clear(&samples->record);
    if (!add_values(samples, sample))
        return;
    if (samples->writer->mean_of)
        add_remainders(samples->writer, samples->columns);
    add_stack(samples, stack);
    const struct sample *seen = view_sample(samples->writer->view, sample);
    add_label_set(samples, seen);
    if (seen->state != STATE_RUNNING || samples->states_matter) {
        char *end =
            put_varint(put_varint(samples->varints, NUMBER_TAG(PPROF_FIELD_STATE)), seen->state);
        text_add(&samples->record,
                 (struct slice){samples->varints, (size_t)(end - samples->varints)});
    }
    pprof_add_bytes(&samples->writer->pending, RECORD_SAMPLE, text_slice(&samples->record));
    pprof_drain(samples->writer);
}

void pprof_write_samples(struct pprof_writer *writer, struct whole_column *columns)
{
    const struct view *view = writer->view;
    const struct profile *profile = view->profile;
    size_t most_varints = view_depth_bound(view) + profile->metrics.count;
    struct sample_writer samples = {
        .writer = writer,
        .columns = columns,
        .ids = allocate(profile->locations.count, sizeof *samples.ids),
        .labels = allocate(profile->label_sets.count * SIDE_COUNT, sizeof *samples.labels),
        .varints = allocate(most_varints, LONGEST_VARINT),
    };
    for (size_t i = 0; i < profile->metrics.count; i++)
        samples.states_matter |= metric_counts_waiting(&profile->metrics.items[i]);
    uint32_t *buffer = view_buffer(view);
    size_t count = view->samples->list.count;
    for (size_t i = 0; i < count && export_goes_on(view, i, count, writer->error); i++) {
        struct stack stack = stack_of(view, i, buffer);
        if (stack.depth)
            write_sample(&samples, i, stack);
    }
    free(buffer);
    free(samples.ids);
    free(samples.labels);
    free(samples.varints);
    arena_free(&samples.label_bytes);
    text_free(&samples.record);
}
