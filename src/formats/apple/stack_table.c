#include "stack_table.h"

#include "ncprof/base/limits.h"
#include "ncprof/formats/locate.h"

/* Where a module is stripped, a frame's name is only the nearest symbol that is left, and its
 * offset is large. In modules with symbols, few offsets are FAR and none is HUGE. */
#define NEAR_OFFSET (4 << 10)
#define FAR_OFFSET (64 << 10)
#define HUGE_OFFSET (256 << 10)
#define IMPOSSIBLE_OFFSET (1 << 20)
#define MOST_STRIPPED_NOTES 3

/* Of a module's named frames. */
struct offset_tally {
    size_t frames;
    size_t far;
    uint64_t largest;
    bool has_note;
};

struct offset_tallies {
    struct id_map index; /* by the module's name */
    VEC(struct offset_tally) list;
};

/* The frame that is sought has been put last. */
static bool is_last_frame(const void *context, uint32_t index)
{
    const struct stack_table *table = context;
    return slice_equal(BYTES_OF(table->frames.items[index]), BYTES_OF(VEC_LAST(&table->frames)));
}

uint32_t stack_table_frame(struct stack_table *table, const struct apple_frame *frame)
{
    struct builder *builder = table->builder;
    struct held_frame held = {.address = frame->site.address,
                              .module_start = frame->module_start,
                              .symbol_offset = frame->symbol_offset,
                              .line = line_number(frame->site.line)};
    held.name = builder_string(builder, frame->site.name);
    held.module = builder_string(builder, frame->site.module);
    held.file = builder_string(builder, frame->site.file);
    uint32_t fresh = (uint32_t)table->frames.count;
    builder_within(builder, fresh, LIMIT_ITEMS, "locations");
    VEC_PUSH(&table->frames, held);
    uint32_t index = hash_index_find(&table->frame_index, hash_bytes(&held, sizeof held),
                                     is_last_frame, table, fresh);
    if (index != fresh)
        table->frames.count--;
    return index;
}

static struct offset_tally *tally_of(struct offset_tallies *tallies, string_id module)
{
    uint32_t index = id_map_add(&tallies->index, module, (uint32_t)tallies->list.count);
    VEC_PAD(&tallies->list, (size_t)index + 1);
    return &tallies->list.items[index];
}

static bool is_misnamed(const struct held_frame *frame, const struct offset_tally *tally)
{
    bool stripped = tally->largest >= HUGE_OFFSET && 2 * tally->far >= tally->frames;
    return frame->name && frame->address && !frame->file &&
           frame->symbol_offset >= (stripped ? NEAR_OFFSET : IMPOSSIBLE_OFFSET);
}

static void drop_false_names(struct stack_table *table)
{
    struct offset_tallies tallies = {0};
    for (size_t i = 0; i < table->frames.count; i++) {
        const struct held_frame *frame = &table->frames.items[i];
        struct offset_tally *tally = tally_of(&tallies, frame->module);
        tally->frames += frame->name != 0;
        tally->far += frame->symbol_offset >= FAR_OFFSET;
        tally->largest = MAX(tally->largest, frame->symbol_offset);
    }
    for (size_t i = 0; i < table->frames.count; i++) {
        struct held_frame *frame = &table->frames.items[i];
        struct offset_tally *tally = tally_of(&tallies, frame->module);
        if (!is_misnamed(frame, tally))
            continue;
        frame->name = 0;
        if (!tally->has_note && table->stripped_notes++ < MOST_STRIPPED_NOTES)
            builder_note(table->builder,
                         "%.*s is stripped, so frames far from any symbol are named by address",
                         SLICE_EXCERPT(builder_text(table->builder, frame->module)));
        tally->has_note = true;
    }
    id_map_free(&tallies.index);
    VEC_FREE(&tallies.list);
}

/* The image's path may be struck out or wrapped, so the frame's own name for it comes first. */
static struct module find_module(const struct stack_table *table, const struct held_frame *frame)
{
    struct builder *builder = table->builder;
    struct slice name = builder_text(builder, frame->module);
    const struct module *image = module_list_before(&table->images, frame->address);
    if (image && (frame->module_start ? frame->module_start == image->start
                                      : frame->address < image->limit)) {
        struct module module = *image;
        if (name.length && !slice_equal(name, slice_base_name(builder_text(builder, image->path))))
            module.path = frame->module;
        return module;
    }
    struct module module = {.start = frame->module_start, .path = frame->module};
    if (slice_take_prefix(&name, "<") && slice_take_suffix(&name, ">"))
        module.build_id = uuid_build_id(builder, name);
    /* With no load address, the address must not pass for an offset in the module. */
    if (!frame->name && frame->module && !frame->module_start)
        module.start = UINT64_MAX;
    return module;
}

static uint32_t locate(const struct stack_table *table, const struct held_frame *held)
{
    struct builder *builder = table->builder;
    uint32_t module = builder_module(builder, find_module(table, held));
    struct function function = {.name = held->name, .file = held->file};
    uint32_t location = locate_function(builder, module, held->address, function, held->line);
    if (held->name && held->symbol_offset <= UINT32_MAX)
        builder_set_symbol_offset(builder, location, (uint32_t)held->symbol_offset);
    return location;
}

static void locate_calls(struct stack_table *table)
{
    uint32_t *locations = allocate(table->frames.count + 1, sizeof *locations);
    for (size_t i = 0; i < table->frames.count; i++)
        locations[i] = locate(table, &table->frames.items[i]);
    for (size_t i = 0; i < table->calls.calls.count; i++)
        table->calls.calls.items[i].location = locations[table->calls.calls.items[i].location];
    free(locations);
}

void stack_table_flush(struct stack_table *table)
{
    struct builder *builder = table->builder;
    module_list_sort(&table->images);
    drop_false_names(table);
    locate_calls(table);
    for (size_t i = 0; i < table->leaves.count && !builder->error->failed; i++) {
        const struct held_leaf *leaf = &table->leaves.items[i];
        if (!leaf->count)
            continue;
        struct sample sample = {call_tree_stack(&table->calls, builder, leaf->call),
                                .label_set = leaf->label_set, .state = leaf->state};
        builder_add_value(builder, builder_sample(builder, sample), 0, leaf->count);
        builder_add(builder, &builder_metric_at(builder, 0)->samples[SIDE_AFTER], leaf->count);
    }
    VEC_FREE(&table->frames);
    hash_index_free(&table->frame_index);
    call_tree_free(&table->calls);
    VEC_FREE(&table->leaves);
    VEC_FREE(&table->images);
}
