/* The builder's tables of code: strings, modules, functions and locations. */
#include "ncprof/base/limits.h"
#include "ncprof/model/draft.h"

struct wanted_function {
    const struct profile *profile;
    struct function function;
};

struct wanted_location {
    const struct profile *profile;
    const struct location_key *key;
};

string_id builder_string(struct builder *builder, struct slice string)
{
    struct interner *strings = &draft_profile(builder)->strings;
    if (!string.length || !builder_within(builder, strings->keys.count, LIMIT_ITEMS, "strings"))
        return 0;
    return interner_add(strings, string);
}

struct slice builder_text(const struct builder *builder, string_id string)
{
    return profile_string(draft_profile(builder), string);
}

uint32_t builder_module(struct builder *builder, struct module module)
{
    struct profile *profile = draft_profile(builder);
    if (!builder_within(builder, profile->modules.count, LIMIT_ITEMS, "modules"))
        return 0;
    uint32_t index = interner_add(&builder->draft->module_keys, BYTES_OF(module));
    if (index == profile->modules.count) {
        VEC_PUSH(&profile->modules, module);
        VEC_PUSH(&profile->module_names, slice_base_name(profile_string(profile, module.path)));
    }
    return index;
}

uint32_t builder_append_function(struct builder *builder, struct function function)
{
    struct profile *profile = draft_profile(builder);
    builder_within(builder, profile->functions.count, LIMIT_ITEMS, "functions");
    VEC_PUSH(&profile->functions, function);
    return (uint32_t)profile->functions.count - 1;
}

static bool is_wanted_function(const void *context, uint32_t index)
{
    const struct wanted_function *wanted = context;
    return slice_equal(BYTES_OF(wanted->profile->functions.items[index]),
                       BYTES_OF(wanted->function));
}

uint32_t builder_function(struct builder *builder, struct function function)
{
    struct wanted_function wanted = {draft_profile(builder), function};
    uint32_t fresh = (uint32_t)draft_profile(builder)->functions.count;
    uint64_t hash = hash_words(id_pair(function.name, function.system_name),
                               id_pair(function.file, function.start_line));
    uint32_t index =
        hash_index_find(&builder->draft->function_index, hash, is_wanted_function, &wanted, fresh);
    return index == fresh ? builder_append_function(builder, function) : index;
}

void draft_resolve_location(struct builder *builder, uint32_t location, const struct frame *frames,
                            size_t count)
{
    struct profile *profile = draft_profile(builder);
    if (!builder_within(builder, profile->frames.count + count, LIMIT_ITEMS * 2,
                        "frames in locations"))
        count = MIN(count, 1);
    profile->locations.items[location].first_frame = (uint32_t)profile->frames.count;
    profile->locations.items[location].frame_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&profile->frames,
                 (struct frame){frames[i].function, frames[i].line, location, frames[i].column});
}

uint32_t builder_append_location(struct builder *builder, uint32_t module, uint64_t address,
                                 const struct frame *frames, size_t count)
{
    struct profile *profile = draft_profile(builder);
    uint32_t location = (uint32_t)profile->locations.count;
    builder_within(builder, location, LIMIT_ITEMS, "locations");
    VEC_PUSH(&profile->locations, (struct location){.address = address, .module = module});
    draft_resolve_location(builder, location, frames, count);
    return location;
}

static inline bool is_wanted_location(const void *context, uint32_t index)
{
    const struct wanted_location *wanted = context;
    const struct location_key *key = wanted->key;
    const struct location *location = &wanted->profile->locations.items[index];
    if (location->address != key->address || location->module != key->module ||
        location->frame_count != key->count)
        return false;
    for (size_t i = 0; i < key->count; i++) {
        const struct frame *frame = &wanted->profile->frames.items[location->first_frame + i];
        if (frame->function != key->frames[i].function || frame->line != key->frames[i].line ||
            frame->column != key->frames[i].column)
            return false;
    }
    return true;
}

static inline uint64_t hash_location(const struct location_key *key)
{
    uint64_t hash = hash_words(key->address, key->module);
    for (size_t i = 0; i < key->count; i++)
        hash = hash_words(hash, id_pair(key->frames[i].function, key->frames[i].line));
    return hash;
}

static inline uint32_t find_location(struct builder *builder, const struct location_key *key,
                                     uint64_t hash)
{
    struct wanted_location wanted = {draft_profile(builder), key};
    uint32_t fresh = (uint32_t)draft_profile(builder)->locations.count;
    uint32_t index =
        hash_index_find(&builder->draft->location_index, hash, is_wanted_location, &wanted, fresh);
    if (index == fresh)
        builder_append_location(builder, key->module, key->address, key->frames, key->count);
    return index;
}

uint32_t builder_location(struct builder *builder, uint32_t module, uint64_t address,
                          const struct frame *frames, size_t count)
{
    struct location_key key = {module, address, frames, count};
    return find_location(builder, &key, hash_location(&key));
}

void builder_location_batch(struct builder *builder, const struct location_key *batch, size_t count,
                            uint32_t *locations)
{
    uint64_t hashes[LOCATION_BATCH];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_location(&batch[i]);
        hash_index_prefetch(&builder->draft->location_index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        locations[i] = find_location(builder, &batch[i], hashes[i]);
}

uint32_t builder_site(struct builder *builder, const struct site *site)
{
    uint32_t module = 0;
    if (site->module.length)
        module =
            builder_module(builder, (struct module){.path = builder_string(builder, site->module)});
    if (!site->name.length)
        return builder_location(builder, module, site->address, NULL, 0);
    struct function function = {.name = builder_string(builder, site->name),
                                .file = builder_string(builder, site->file)};
    struct frame frame = {.function = builder_function(builder, function),
                          .line = line_number(site->line)};
    uint32_t location = builder_location(builder, module, site->address, &frame, 1);
    builder_set_symbol_offset(builder, location, site->symbol_offset);
    return location;
}

struct site builder_site_at(const struct builder *builder, uint32_t location)
{
    const struct profile *profile = draft_profile(builder);
    const struct location *place = &profile->locations.items[location];
    struct site site = {.module =
                            profile_string(profile, profile->modules.items[place->module].path),
                        .address = place->address};
    if (place->frame_count) {
        site.name = profile_string(profile, profile_function(profile, place->first_frame)->name);
        site.file = profile_string(profile, profile_function(profile, place->first_frame)->file);
        site.line = profile->frames.items[place->first_frame].line;
    }
    return site;
}

void builder_set_symbol_offset(struct builder *builder, uint32_t location, uint32_t offset)
{
    draft_profile(builder)->locations.items[location].symbol_offset = offset;
}

void builder_set_file(struct builder *builder, uint32_t function, struct slice file)
{
    if (!draft_profile(builder)->functions.items[function].file)
        draft_profile(builder)->functions.items[function].file = builder_string(builder, file);
}

void builder_set_module(struct builder *builder, uint32_t location, uint32_t module)
{
    draft_profile(builder)->locations.items[location].module = module;
}

void builder_drop_names(struct builder *builder, uint32_t location)
{
    draft_profile(builder)->locations.items[location].frame_count = 0;
}
