/* What only the whole text tells about its modules: which one holds an inlined frame, and which are
 * stripped. */
#include "perf.h"

/* In a stripped module perf names the nearest symbol that is left. No function is as long as the
 * first of these offsets, and few are as long as the second. */
#define STRIPPED_OFFSET (1 << 20)
#define DOUBTFUL_OFFSET (1 << 16)
#define MOST_STRIPPED_NOTES 3

/* Each round can place the holders of the functions that the one before has placed. */
#define MOST_ROUNDS 8
#define SEVERAL_MODULES NO_INDEX

/* The modules in which each name has been seen. */
struct sightings {
    index_vec sole; /* by name: 0, a module or SEVERAL_MODULES */
    struct id_map pairs;
};

static void add_sightings(struct sightings *sightings, const struct perf_modules *modules,
                          const struct perf_location *location)
{
    for (size_t i = 0; location->module && i < location->name_count; i++) {
        string_id name = modules->names.items[location->first_name + i];
        VEC_PAD(&sightings->sole, (size_t)name + 1);
        uint32_t *sole = &sightings->sole.items[name];
        *sole = !*sole || *sole == location->module ? location->module : SEVERAL_MODULES;
        id_map_add(&sightings->pairs, id_pair(name, location->module), 0);
    }
}

/* The outermost name is the best evidence, since a header's function is inlined in many modules. */
static uint32_t likely_module(const struct sightings *sightings, const struct perf_modules *modules,
                              const struct perf_location *location)
{
    for (size_t i = location->name_count; i-- > 0;) {
        string_id name = modules->names.items[location->first_name + i];
        uint32_t sole = name < sightings->sole.count ? sightings->sole.items[name] : 0;
        if (sole && sole != SEVERAL_MODULES)
            return sole;
        if (id_map_get(&sightings->pairs, id_pair(name, location->caller_module)) != NO_INDEX)
            return location->caller_module;
    }
    return 0;
}

static bool lacks_module(const struct perf_location *location)
{
    return location->is_inlined && !location->module;
}

/* Where a symbol's name is not that in the debug information, as with clones and aliases, perf
 * prints "(inlined)" on every frame of the address, and so no module. */
static void place_inlined(struct perf_modules *modules, struct builder *builder)
{
    struct perf_location *locations = modules->locations.items;
    size_t count = modules->locations.count;
    bool changed = false;
    for (size_t i = 0; i < count; i++)
        changed |= lacks_module(&locations[i]);
    struct sightings sightings = {0};
    for (size_t i = 0; changed && i < count; i++)
        add_sightings(&sightings, modules, &locations[i]);
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = false;
        for (struct perf_location *location = locations; location < locations + count; location++) {
            if (!lacks_module(location))
                continue;
            location->module = likely_module(&sightings, modules, location);
            builder_set_module(builder, location->location, location->module);
            add_sightings(&sightings, modules, location);
            changed |= location->module != 0;
        }
    }
    VEC_FREE(&sightings.sole);
    id_map_free(&sightings.pairs);
}

static void unname_stripped(const struct perf_modules *modules, struct builder *builder)
{
    struct id_map stripped = {0};
    for (size_t i = 0; i < modules->locations.count; i++) {
        const struct perf_location *location = &modules->locations.items[i];
        uint32_t fresh = (uint32_t)stripped.count;
        if (location->module && location->symbol_offset >= STRIPPED_OFFSET &&
            id_map_add(&stripped, location->module, fresh) == fresh && fresh < MOST_STRIPPED_NOTES)
            builder_note(builder,
                         "%.*s is stripped, so frames far from its symbols are named by address",
                         SLICE_EXCERPT(
                             slice_base_name(builder_site_at(builder, location->location).module)));
    }
    for (size_t i = 0; i < modules->locations.count; i++) {
        const struct perf_location *location = &modules->locations.items[i];
        if (location->symbol_offset >= DOUBTFUL_OFFSET &&
            id_map_get(&stripped, location->module) != NO_INDEX)
            builder_drop_names(builder, location->location);
    }
    id_map_free(&stripped);
}

void perf_modules_finish(struct perf_modules *modules, struct builder *builder)
{
    place_inlined(modules, builder);
    unname_stripped(modules, builder);
    VEC_FREE(&modules->locations);
    VEC_FREE(&modules->names);
}
