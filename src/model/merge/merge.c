#include "private.h"

#include "ncprof/model/draft.h"
#include "ncprof/model/estimate/spread.h"

/* Keeping this many files apart costs too little to ask whether it is needed. */
#define FEW_FILES 32

struct merge *merge_start(size_t files, enum merge_manner manner, struct error *error)
{
    struct merge *merge = allocate(1, sizeof *merge);
    builder_start(&merge->builder, error);
    merge->subtraction = manner == MERGE_SUBTRACTION;
    merge->is_many = merge->subtraction || files > FEW_FILES;
    merge->wants_series = manner == MERGE_SERIES || !merge->is_many;
    merge->merged = draft_profile(&merge->builder);
    merge->merged->graph.propagated = true;
    return merge;
}

bool merge_accepts(const struct merge *merge, const struct profile *profile)
{
    if (merge->held)
        return merge_metrics_overlap(merge->held, profile);
    return merge->count == 0 || merge_metrics_overlap(merge->merged, profile);
}

static void copy_part(struct merge *merge, struct part *part)
{
    const struct profile *source = part->profile;
    const struct profile *merged = merge->merged;
    part->strings = allocate(source->strings.keys.count, sizeof *part->strings);
    part->modules = allocate(source->modules.count, sizeof *part->modules);
    part->functions = allocate(source->functions.count, sizeof *part->functions);
    part->locations = allocate(source->locations.count, sizeof *part->locations);
    part->label_sets = allocate(source->label_sets.count, sizeof *part->label_sets);

    merge_facts_add(merge, part);
    merge_series_add(merge, part);
    merge_graph_prepare(merge, part);
    merge_code_add(merge, part);

    /* Stacks that are to be counted into a graph must stay apart from those counted already. */
    bool joins_graph = !source->graph.nodes.count && merged->graph.nodes.count;
    size_t first = merged->samples.list.count;
    merge_samples_add(merge, part, merge->is_many && !joins_graph);
    merge_graph_add(merge, part, first);

    free(part->strings);
    free(part->modules);
    free(part->functions);
    free(part->locations);
    free(part->label_sets);
}

void merge_copy(struct merge *merge, const struct profile *profile, const char *name,
                enum merge_role role)
{
    struct error *error = merge->builder.error;
    if (error->failed)
        return;
    struct part part = {.profile = profile,
                        .samples = profile_with_stacks(profile, NULL),
                        .name = name,
                        .role = role};
    if (merge->count == 0)
        merge->first_name = builder_string(&merge->builder, slice_of(name));
    if (role != MERGE_ADDED && profile_compares(profile))
        error_record(error, "it is a comparison itself, so it cannot be a base");
    else if (merge_metrics_align(merge, &part))
        copy_part(merge, &part);
    if (error->failed)
        error_add_context(error, name);
    merge->count++;
}

bool merge_add(struct merge *merge, struct profile *profile, const char *name, enum merge_role role)
{
    if (merge->count == 0 && !merge->held && role == MERGE_ADDED) {
        merge->held = profile;
        merge->held_name = copy_string(name);
        return !merge->builder.error->failed;
    }
    if (merge->held) {
        merge_copy(merge, merge->held, merge->held_name, MERGE_ADDED);
        profile_free(merge->held);
        merge->held = NULL;
    }
    merge_copy(merge, profile, name, role);
    profile_free(profile);
    return !merge->builder.error->failed;
}

static void merge_free(struct merge *merge)
{
    free(merge->held_name);
    interner_free(&merge->left_out_metrics);
    interner_free(&merge->mappings);
    VEC_FREE(&merge->mapping_modules);
    interner_free(&merge->places);
    VEC_FREE(&merge->place_locations);
    VEC_FREE(&merge->frames);
    VEC_FREE(&merge->labels);
    VEC_FREE(&merge->scratch);
    merge_facts_free(merge);
    merge_series_free(merge);
    free(merge);
}

struct profile *merge_finish(struct merge *merge)
{
    struct error *error = merge->builder.error;
    struct profile *profile = merge->held;
    if (merge->count && !error->failed) {
        merge_graph_finish(merge);
        merge_metrics_finish(merge);
        merge_facts_finish(merge);
        merge_series_finish(merge);
        profile = builder_finish(&merge->builder);
        if (!profile)
            error_add_context(error, "the files together");
    } else {
        /* A builder is given up by finishing it with an error set. */
        struct error unused = {.failed = true};
        merge->builder.error = &unused;
        builder_finish(&merge->builder);
        if (profile && error->failed) {
            profile_free(profile);
            profile = NULL;
        }
    }
    merge_free(merge);
    return profile;
}
