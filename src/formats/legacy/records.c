#include "legacy.h"
#include "ncprof/base/limits.h"

struct metric *legacy_metric(struct legacy *legacy, const char *name, const char *unit)
{
    uint32_t index = builder_metric(legacy->builder, slice_of(name), slice_of(unit));
    struct metric *metric = builder_metric_at(legacy->builder, index);
    metric->kind = metric_meaning(slice_of(name)).kind;
    return metric;
}

struct legacy_record *legacy_add_record(struct legacy *legacy)
{
    builder_within(legacy->builder, legacy->records.count + 1, LIMIT_SAMPLES, "samples");
    VEC_PUSH(&legacy->records, (struct legacy_record){.first = legacy->stacks.count});
    return &VEC_LAST(&legacy->records);
}

static void add_place(struct legacy *legacy, uint32_t place)
{
    struct builder *builder = legacy->builder;
    struct legacy_record *record = &VEC_LAST(&legacy->records);
    if (builder_within(builder, record->depth + 1, LIMIT_DEPTH, "frames in one stack") &&
        builder_within(builder, legacy->stacks.count + 1, LIMIT_FRAMES, "frames in all stacks")) {
        VEC_PUSH(&legacy->stacks, place);
        record->depth++;
    }
}

static uint32_t new_place(struct legacy *legacy, uint64_t address)
{
    builder_within(legacy->builder, legacy->places.count + 1, LIMIT_ITEMS, "locations");
    VEC_PUSH(&legacy->places, (struct legacy_place){.address = address});
    return (uint32_t)legacy->places.count - 1;
}

static uint32_t place_at(struct legacy *legacy, uint64_t address)
{
    uint32_t place = id_map_add(&legacy->place_at, address, (uint32_t)legacy->places.count);
    return place == legacy->places.count ? new_place(legacy, address) : place;
}

void legacy_add_address(struct legacy *legacy, uint64_t address, enum legacy_adjustment adjustment)
{
    bool call = adjustment == ADJUST_ALL ||
                (adjustment == ADJUST_CALLERS && VEC_LAST(&legacy->records).depth);
    add_place(legacy, place_at(legacy, call && address ? address - 1 : address));
}

static struct frame frame_of(struct builder *builder, const struct site *site)
{
    struct function function = {.name = builder_string(builder, site->name),
                                .file = builder_string(builder, site->file)};
    return (struct frame){
        .function = function.name ? builder_function(builder, function) : 0,
        .line = line_number(site->line),
    };
}

void legacy_add_named(struct legacy *legacy, struct slice line, const struct site *site)
{
    uint32_t index = interner_add(&legacy->named_lines, line);
    if (index == legacy->place_of_line.count) {
        VEC_PUSH(&legacy->place_of_line, new_place(legacy, site->address));
        VEC_LAST(&legacy->places).frame = frame_of(legacy->builder, site);
    }
    add_place(legacy, legacy->place_of_line.items[index]);
}

void legacy_name_address(struct legacy *legacy, const struct site *site)
{
    uint32_t place = place_at(legacy, site->address);
    legacy->places.items[place].frame = frame_of(legacy->builder, site);
    legacy->places.items[place].name = builder_string(legacy->builder, site->name);
}

void legacy_remove_caller(struct legacy *legacy, struct legacy_record *record)
{
    uint32_t *stack = legacy->stacks.items + record->first;
    stack[1] = stack[0];
    record->first++;
    record->depth--;
}

void legacy_remove_repeated_leaf(struct legacy *legacy, struct legacy_record *record)
{
    if (record->depth < 2)
        return;
    const struct legacy_place *places = legacy->places.items;
    const uint32_t *stack = legacy->stacks.items + record->first;
    if (places[stack[0]].address == places[stack[1]].address + 1)
        legacy_remove_caller(legacy, record);
}

static uint32_t make_location(struct legacy *legacy, const struct legacy_place *place)
{
    bool named = place->frame.function != 0;
    struct module module = memory_map_find(&legacy->map, place->address);
    return builder_location(
        legacy->builder, module.path ? builder_module(legacy->builder, module) : 0,
        named && legacy->addresses_are_ids ? 0 : place->address, &place->frame, named);
}

/* An allocator's shared library seldom has symbols, and then no pattern can match its frames. */
static bool is_in_allocator(const struct legacy *legacy, uint32_t place)
{
    struct module module = memory_map_find(&legacy->map, legacy->places.items[place].address);
    struct slice name = slice_base_name(builder_text(legacy->builder, module.path));
    return slice_starts(name, "libjemalloc.") || slice_starts(name, "libtcmalloc");
}

static void build_samples(struct legacy *legacy)
{
    struct builder *builder = legacy->builder;
    memory_map_finish(&legacy->map, builder);
    uint32_t *locations = allocate(legacy->places.count + 1, sizeof *locations);
    index_vec stack = {0};
    for (size_t i = 0; i < legacy->records.count && !builder->error->failed; i++) {
        struct legacy_record *record = &legacy->records.items[i];
        while (legacy->drops_allocator_libraries && record->depth > 1 &&
               is_in_allocator(legacy, legacy->stacks.items[record->first])) {
            record->first++;
            record->depth--;
        }
        for (stack.count = 0; stack.count < record->depth;) {
            uint32_t place = legacy->stacks.items[record->first + stack.count];
            if (!locations[place])
                locations[place] = make_location(legacy, &legacy->places.items[place]);
            VEC_PUSH(&stack, locations[place]);
        }
        stack_id id = builder_stack(builder, stack.items, stack.count);
        uint32_t sample =
            builder_sample(builder, (struct sample){id, record->label_set, .state = record->state});
        builder_add_values(builder, sample, record->values);
    }
    VEC_FREE(&stack);
    free(locations);
}

bool legacy_finish(struct legacy *legacy)
{
    if (!legacy->builder->error->failed)
        build_samples(legacy);
    VEC_FREE(&legacy->records);
    VEC_FREE(&legacy->stacks);
    VEC_FREE(&legacy->places);
    id_map_free(&legacy->place_at);
    interner_free(&legacy->named_lines);
    VEC_FREE(&legacy->place_of_line);
    VEC_FREE(&legacy->map.modules);
    interner_free(&legacy->map.variables);
    VEC_FREE(&legacy->map.values);
    return !legacy->builder->error->failed;
}
