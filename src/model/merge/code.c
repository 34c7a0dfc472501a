/* Copies strings, modules, functions and locations into the merge. */
#include "private.h"

#define PAGE_BYTES 4096

string_id part_string(struct merge *merge, struct part *part, string_id string)
{
    if (string && !part->strings[string])
        part->strings[string] =
            builder_string(&merge->builder, profile_string(part->profile, string));
    return part->strings[string];
}

static struct module with_merged_strings(struct merge *merge, struct part *part,
                                         struct module module)
{
    module.path = part_string(merge, part, module.path);
    module.build_id = part_string(merge, part, module.build_id);
    module.program = part_string(merge, part, module.program);
    module.debug_file = part_string(merge, part, module.debug_file);
    return module;
}

/* Each run loads a module at another address. The first run's mapping stands for them all. */
static uint32_t part_module(struct merge *merge, struct part *part, uint32_t index)
{
    if (!index || part->modules[index])
        return part->modules[index];
    struct module module = with_merged_strings(merge, part, part->profile->modules.items[index]);
    struct module key = module;
    if (module.path && module.limit > module.start) {
        key.limit = (module.limit - module.start - 1) / PAGE_BYTES;
        key.start = UINT64_MAX;
    }
    uint32_t mapping = interner_add(&merge->mappings, BYTES_OF(key));
    if (mapping == merge->mapping_modules.count)
        VEC_PUSH(&merge->mapping_modules, builder_module(&merge->builder, module));
    return part->modules[index] = merge->mapping_modules.items[mapping];
}

static uint32_t part_function(struct merge *merge, struct part *part, uint32_t index)
{
    if (!index || part->functions[index])
        return part->functions[index];
    struct function function = part->profile->functions.items[index];
    function.name = part_string(merge, part, function.name);
    function.system_name = part_string(merge, part, function.system_name);
    function.file = part_string(merge, part, function.file);
    return part->functions[index] = builder_function(&merge->builder, function);
}

static void translate_frames(struct merge *merge, struct part *part)
{
    const struct profile *source = part->profile;
    merge->frames.count = 0;
    VEC_APPEND(&merge->frames, source->frames.items, source->frames.count);
    for (size_t i = 0; i < source->frames.count; i++) {
        struct frame *frame = &merge->frames.items[i];
        if (!source->locations.items[frame->location].unsymbolized)
            frame->function = part_function(merge, part, frame->function);
    }
}

/* An unsymbolized location goes without its frame, and is named again when the builder finishes. */
static struct location_key key_of(struct merge *merge, struct part *part,
                                  const struct location *location)
{
    struct location_key key = {part_module(merge, part, location->module), location->address,
                               merge->frames.items + location->first_frame,
                               location->unsymbolized ? 0 : location->frame_count};
    const struct module *own = &part->profile->modules.items[location->module];
    if (key.address && key.address >= own->start && key.address < own->limit)
        key.address += merge->merged->modules.items[key.module].start - own->start;
    else if (location->unsymbolized && location->module) /* its name depends on this mapping */
        key.module = builder_module(&merge->builder, with_merged_strings(merge, part, *own));
    return key;
}

static void copy_locations(struct merge *merge, struct part *part, size_t first, size_t count)
{
    const struct location *own = part->profile->locations.items + first;
    uint32_t *copies = part->locations + first;
    struct location_key keys[LOCATION_BATCH];
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(merge, part, &own[i]);
    builder_location_batch(&merge->builder, keys, count, copies);
    for (size_t i = 0; i < count; i++)
        if (own[i].symbol_offset)
            builder_set_symbol_offset(&merge->builder, copies[i], own[i].symbol_offset);
}

/* The first location met with these names and lines, in a script of this name, stands for all the
 * others. */
static void copy_place(struct merge *merge, struct part *part, size_t index)
{
    const struct profile *source = part->profile;
    const struct location *location = &source->locations.items[index];
    index_vec *key = &merge->scratch;
    key->count = 0;
    for (uint32_t i = 0; i < location->frame_count; i++) {
        const struct frame *frame = &source->frames.items[location->first_frame + i];
        string_id name = part_string(merge, part, source->functions.items[frame->function].name);
        VEC_PUSH(key, name);
        VEC_PUSH(key, frame->line);
    }
    if (source->recording.places_split_functions && location->module)
        VEC_PUSH(key,
                 builder_string(&merge->builder, profile_module_name(source, location->module)));
    struct slice bytes = {(const char *)key->items, key->count * sizeof *key->items};
    uint32_t place = interner_add(&merge->places, bytes);
    if (place == merge->place_locations.count) {
        copy_locations(merge, part, index, 1);
        VEC_PUSH(&merge->place_locations, part->locations[index]);
    }
    part->locations[index] = merge->place_locations.items[place];
}

void merge_code_add(struct merge *merge, struct part *part)
{
    size_t count = part->profile->locations.count;
    translate_frames(merge, part);
    if (merge->subtraction) {
        for (size_t i = NO_STACK + 1; i < count; i++)
            copy_place(merge, part, i);
    } else {
        for (size_t i = NO_STACK + 1; i < count; i += LOCATION_BATCH)
            copy_locations(merge, part, i, MIN(count - i, LOCATION_BATCH));
    }
}
