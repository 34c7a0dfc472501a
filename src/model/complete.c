/* All that a builder works out when it finishes. */
#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/model/draft.h"
#include "ncprof/model/labels.h"
#include "ncprof/model/namesakes.h"
#include "ncprof/model/states.h"
#include "ncprof/model/times.h"

static void add_unsymbolized_name(const struct profile *profile, const struct location *location,
                                  struct text *name)
{
    const struct module *module = &profile->modules.items[location->module];
    struct slice module_name = profile_module_name(profile, location->module);
    if (!location->address) {
        bool bracketed = slice_starts(module_name, "[");
        text_add_string(name, bracketed ? "" : "[");
        text_add(name, module_name.length ? module_name : SLICE("unknown"));
        text_add_string(name, bracketed ? "" : "]");
    } else if (module_name.length && location->address >= module->start) {
        text_add(name, module_name);
        text_format(name, "+0x%" PRIx64, location->address - module->start + module->offset);
    } else {
        text_format(name, "0x%" PRIx64, location->address);
    }
}

static void name_unsymbolized_locations(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    struct text name = {0};
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        if (profile->locations.items[i].frame_count)
            continue;
        text_clear(&name);
        add_unsymbolized_name(profile, &profile->locations.items[i], &name);
        struct function function = {.name = builder_string(builder, text_slice(&name))};
        draft_resolve_location(builder, i,
                               &(struct frame){.function = builder_function(builder, function)}, 1);
        profile->locations.items[i].unsymbolized = true;
    }
    text_free(&name);
}

/* Counts inlined frames too, and stops at the limit. */
static size_t count_frames(const struct profile *profile, size_t *deepest)
{
    const struct sample_table *table = &profile->samples;
    uint32_t *buffer = allocate(stacks_deepest(table->stacks), sizeof *buffer);
    size_t all = 0;
    *deepest = 1;
    for (size_t i = 0; i < table->list.count && all <= LIMIT_FRAMES; i++) {
        struct stack stack = stacks_read(table->stacks, table->list.items[i].stack, buffer);
        size_t frames = 0;
        for (size_t at = 0; at < stack.depth; at++)
            frames += profile->locations.items[stack.items[at]].frame_count;
        all += frames;
        *deepest = MAX(*deepest, frames);
    }
    free(buffer);
    return all;
}

/* Inlined frames multiply a stack's depth. They are counted only if they could pass a limit. */
static void bound_depth(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    struct sample_table *table = &profile->samples;
    size_t most_inlined = 1;
    for (size_t i = 0; i < profile->locations.count; i++)
        most_inlined = MAX(most_inlined, profile->locations.items[i].frame_count);
    table->locations = 0;
    for (size_t i = 0; i < table->list.count && table->locations <= LIMIT_FRAMES; i++)
        table->locations += stacks_depth(table->stacks, table->list.items[i].stack);
    table->depth_bound = stacks_deepest(table->stacks) * most_inlined;
    size_t frames = table->locations * most_inlined;
    if (table->locations <= LIMIT_FRAMES &&
        (table->depth_bound > LIMIT_DEPTH || frames > LIMIT_FRAMES))
        frames = count_frames(profile, &table->depth_bound);
    builder_within(builder, frames, LIMIT_FRAMES, "frames in all stacks");
    builder_within(builder, table->depth_bound, LIMIT_DEPTH, "frames in one stack");
}

/* Compilers write ./a.c and a.c for the same file. */
static string_id clean_file_name(struct builder *builder, string_id file)
{
    struct slice rest = builder_text(builder, file);
    if (!slice_starts(rest, "./") && !slice_contains(rest, "/./"))
        return file;
    struct text clean = {0};
    for (struct slice part; slice_take_field(&rest, '/', &part);)
        if (!slice_is(part, "."))
            text_format(&clean, "%.*s%s", SLICE_ARGS(part), rest.length ? "/" : "");
    file = builder_string(builder, text_slice(&clean));
    text_free(&clean);
    return file;
}

static void clean_file_names(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    string_id *clean = allocate(profile->strings.keys.count, sizeof *clean);
    for (size_t i = 0; i < profile->functions.count; i++) {
        string_id *file = &profile->functions.items[i].file;
        if (*file && !clean[*file])
            clean[*file] = clean_file_name(builder, *file);
        *file = clean[*file];
    }
    free(clean);
}

static bool has_several_modules(const struct profile *profile)
{
    uint32_t first = 0;
    for (size_t i = 0; i < profile->locations.count; i++) {
        uint32_t module = profile->locations.items[i].module;
        if (!module || module == first || slice_starts(profile_module_name(profile, module), "["))
            continue;
        if (first &&
            !slice_equal(profile_module_name(profile, module), profile_module_name(profile, first)))
            return true;
        first = first ? first : module;
    }
    return false;
}

static void sum_totals(struct builder *builder, uint32_t index)
{
    const struct sample *samples = draft_profile(builder)->samples.list.items;
    struct metric *metric = builder_metric_at(builder, index);
    const int64_t *values = builder_values(builder, index);
    uint64_t all = 0, before = 0, high_bits = 0;
    int64_t signs = 0;
    for (size_t i = 0, count = builder_sample_count(builder); i < count; i++) {
        uint64_t size = magnitude(values[i]);
        all += size;
        before += samples[i].side == SIDE_BEFORE ? size : 0;
        signs |= values[i];
        high_bits |= all | size;
    }
    if (high_bits > INT64_MAX)
        error_record(builder->error, "the values of %s overflow a 64-bit sum",
                     builder_text(builder, metric->name).start);
    metric->total[SIDE_AFTER] = (int64_t)(all - before);
    metric->total[SIDE_BEFORE] = (int64_t)before;
    metric->has_negative = signs < 0;
}

/* Keeps, in each set's `paired`, the labels whose key has some value on both sides. */
static void pair_label_sets(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    size_t count = profile->label_sets.count;
    uint8_t *sides_of_set = allocate(count, 1),
            *sides_of_value = allocate(profile->labels.count, 1);
    bool *pairs = allocate(profile->strings.keys.count, sizeof *pairs);
    struct label_numbers values = {.profile = profile};
    for (size_t i = 0; i < profile->samples.list.count; i++)
        sides_of_set[profile->samples.list.items[i].label_set] |=
            (uint8_t)(1 << profile->samples.list.items[i].side);
    for (size_t i = 0; i < count; i++) {
        struct label_set set = profile->label_sets.items[i];
        for (uint32_t label = set.first; label < set.first + set.count; label++) {
            if (pairs[profile->labels.items[label].key])
                continue;
            uint8_t *sides = &sides_of_value[label_number(&values, label)];
            *sides |= sides_of_set[i];
            pairs[profile->labels.items[label].key] |= *sides == (1 << SIDE_COUNT) - 1;
        }
    }
    VEC(struct label) kept = {0};
    for (size_t i = 0; i < count; i++) {
        struct label_set set = profile->label_sets.items[i];
        kept.count = 0;
        for (uint32_t label = set.first; label < set.first + set.count; label++)
            if (pairs[profile->labels.items[label].key])
                VEC_PUSH(&kept, profile->labels.items[label]);
        uint32_t paired = (uint32_t)i;
        if (set.file && kept.count + 1 == set.count &&
            !pairs[profile->labels.items[set.first + kept.count].key])
            paired = set.unfiled;
        else if (kept.count < set.count)
            paired = builder_labels(builder, kept.items, kept.count);
        profile->label_sets.items[i].paired = paired;
    }
    VEC_FREE(&kept);
    label_numbers_free(&values);
    free(sides_of_set);
    free(sides_of_value);
    free(pairs);
}

static void settle_default_metric(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    if (profile->recording.default_metric >= profile->metrics.count)
        profile->recording.default_metric = (uint32_t)profile->metrics.count - 1;
    const struct metric *declared = &profile->metrics.items[profile->recording.default_metric];
    for (uint32_t i = 0; metric_is_zero(declared) && i < profile->metrics.count; i++) {
        if (!metric_is_zero(&profile->metrics.items[i])) {
            builder_note(builder, "the default metric, %s, is all zero, so %s opens instead",
                         profile_string(profile, declared->name).start,
                         profile_string(profile, profile->metrics.items[i].name).start);
            profile->recording.default_metric = i;
            return;
        }
    }
}

/* Totals overlap, so the largest is the best guess at the whole. */
static void add_largest_total(struct builder *builder, uint32_t metric, enum side side)
{
    const struct graph *graph = builder->graph;
    int64_t largest = 0;
    for (size_t node = 0; node < graph->nodes.count; node++)
        if (graph->nodes.items[node].side == side)
            largest = MAX(largest, graph->values.items[metric].total.items[node]);
    struct sample sample = {NO_STACK, .side = side};
    if (largest)
        builder_add_value(builder, builder_sample(builder, sample), metric, largest);
}

static void add_self(struct builder *builder, uint32_t metric)
{
    const struct graph *graph = builder->graph;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[i];
        int64_t self = graph->values.items[metric].self.items[i];
        struct sample sample = {builder_stack(builder, &node->location, 1), .side = node->side};
        if (self)
            builder_add_value(builder, builder_sample(builder, sample), metric, self);
    }
}

static void add_graph_samples(struct builder *builder)
{
    const struct graph *graph = builder->graph;
    for (uint32_t metric = 0; metric < graph->values.count; metric++) {
        for (enum side side = 0; graph->self_unknown && side < SIDE_COUNT; side++)
            add_largest_total(builder, metric, side);
        if (!graph->self_unknown)
            add_self(builder, metric);
    }
    if (graph->arcs.count)
        draft_profile(builder)->estimate = allocate(1, sizeof(struct sample_table));
}

void draft_complete(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    if (!profile->metrics.count)
        builder_metric(builder, SLICE("samples"), SLICE("count"));
    if (profile->graph.nodes.count && !profile->samples.list.count)
        add_graph_samples(builder);
    name_unsymbolized_locations(builder);
    clean_file_names(builder);
    if (profile->recording.places_split_functions)
        name_namesakes(builder);
    profile->several_modules = has_several_modules(profile);
    bound_depth(builder);
    settle_times(profile);
    settle_states(profile);
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        sum_totals(builder, i);
    settle_default_metric(builder);
    profile->recording.files[SIDE_AFTER] = MAX(profile->recording.files[SIDE_AFTER], 1);
    if (profile_compares(profile))
        pair_label_sets(builder);
}
