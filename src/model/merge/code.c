/* Copies strings, modules, functions and locations into the merge, as samples need them. */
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

static uint32_t copy_location(struct merge *merge, struct part *part,
                              const struct location *location)
{
    const struct profile *source = part->profile;
    uint32_t module = part_module(merge, part, location->module);
    const struct module *own = &source->modules.items[location->module];
    uint64_t address = location->address;
    if (address && address >= own->start && address < own->limit)
        address += merge->merged->modules.items[module].start - own->start;
    else if (location->unsymbolized && location->module) /* its name depends on this mapping */
        module = builder_module(&merge->builder, with_merged_strings(merge, part, *own));

    /* An unsymbolized location goes without its frame, and is named again when the builder
     * finishes. */
    merge->frames.count = 0;
    for (uint32_t i = 0; i < location->frame_count && !location->unsymbolized; i++) {
        const struct frame *frame = &source->frames.items[location->first_frame + i];
        uint32_t function = part_function(merge, part, frame->function);
        VEC_PUSH(
            &merge->frames,
            (struct frame){.function = function, .line = frame->line, .column = frame->column});
    }
    uint32_t copy = builder_location(&merge->builder, module, address, merge->frames.items,
                                     merge->frames.count);
    if (location->symbol_offset)
        merge->merged->locations.items[copy].symbol_offset = location->symbol_offset;
    return copy;
}

/* The first location met with these names and lines stands for all the others. */
static uint32_t copy_place(struct merge *merge, struct part *part, const struct location *location)
{
    const struct profile *source = part->profile;
    index_vec *key = &merge->scratch;
    key->count = 0;
    for (uint32_t i = 0; i < location->frame_count; i++) {
        const struct frame *frame = &source->frames.items[location->first_frame + i];
        string_id name = part_string(merge, part, source->functions.items[frame->function].name);
        VEC_PUSH(key, name);
        VEC_PUSH(key, frame->line);
    }
    struct slice bytes = {(const char *)key->items, key->count * sizeof *key->items};
    uint32_t place = interner_add(&merge->places, bytes);
    if (place == merge->place_locations.count)
        VEC_PUSH(&merge->place_locations, copy_location(merge, part, location));
    return merge->place_locations.items[place];
}

uint32_t part_location(struct merge *merge, struct part *part, uint32_t location)
{
    if (location == NO_STACK || part->locations[location])
        return part->locations[location];
    const struct location *own = &part->profile->locations.items[location];
    return part->locations[location] =
               merge->subtraction ? copy_place(merge, part, own) : copy_location(merge, part, own);
}
