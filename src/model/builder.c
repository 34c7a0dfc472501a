/* A builder's start and finish, and its notes. */
#include "ncprof/model/builder.h"

#include <inttypes.h>

#include "ncprof/model/draft.h"

struct skipped_lines {
    const char *reason;
    uint64_t first;
    uint64_t count;
};

void builder_start(struct builder *builder, struct error *error)
{
    struct profile *profile = allocate(1, sizeof *profile);
    *builder = (struct builder){error, &profile->recording, &profile->graph,
                                allocate(1, sizeof(struct draft)), NULL};
    builder->draft->profile = profile;
    profile->recording.default_metric = NO_INDEX;
    samples_start(&profile->samples, 0);
    interner_add(&profile->strings, SLICE(""));
    builder_module(builder, (struct module){0});
    builder_site(builder, &(struct site){.name = SLICE(NO_STACK_NAME)});
    VEC_PUSH(&profile->label_sets, (struct label_set){0});
}

bool builder_refuse(struct builder *builder, size_t limit, const char *what)
{
    struct text number = {0};
    text_add_grouped(&number, (int64_t)limit);
    error_record(builder->error, "past the limit of %s %s", text_string(&number), what);
    text_free(&number);
    return false;
}

string_id builder_format(struct builder *builder, const char *format, ...)
{
    struct text text = {0};
    TEXT_FORMAT_REST(&text, format);
    string_id id = builder_string(builder, text_slice(&text));
    text_free(&text);
    return id;
}

void builder_set_period(struct builder *builder, int64_t period, const char *name, const char *unit)
{
    builder->recording->period = period;
    builder->recording->period_name = builder_string(builder, slice_of(name));
    builder->recording->period_unit = builder_string(builder, slice_of(unit));
}

void builder_detail(struct builder *builder, const char *key, struct slice value)
{
    profile_add_detail(draft_profile(builder), key, value);
}

struct slice builder_find_detail(const struct builder *builder, const char *key)
{
    return profile_detail(draft_profile(builder), key);
}

void builder_note(struct builder *builder, const char *format, ...)
{
    struct text note = {0};
    TEXT_FORMAT_REST(&note, format);
    profile_add_note(draft_profile(builder), text_slice(&note));
    text_free(&note);
}

void builder_cut_short(struct builder *builder, const char *format, ...)
{
    struct text evidence = {0};
    TEXT_FORMAT_REST(&evidence, format);
    builder_detail(builder, DETAIL_CUT_SHORT, SLICE("yes"));
    builder_note(builder, "the file is cut short: %s", text_string(&evidence));
    text_free(&evidence);
}

void builder_skip_line(struct builder *builder, uint64_t line, const char *reason)
{
    struct draft *draft = builder->draft;
    for (size_t i = 0; i < draft->skipped.count; i++) {
        if (strcmp(draft->skipped.items[i].reason, reason) == 0) {
            draft->skipped.items[i].count++;
            return;
        }
    }
    VEC_PUSH(&draft->skipped, (struct skipped_lines){reason, line, 1});
}

struct profile *builder_finish(struct builder *builder)
{
    struct draft *draft = builder->draft;
    struct profile *profile = draft->profile;
    for (size_t i = 0; i < draft->skipped.count; i++) {
        const struct skipped_lines *skipped = &draft->skipped.items[i];
        bool one = skipped->count == 1;
        builder_note(builder, "skipped %" PRIu64 " line%s %s, %sat line %" PRIu64, skipped->count,
                     one ? "" : "s", skipped->reason, one ? "" : "the first ", skipped->first);
    }
    if (!builder->error->failed)
        draft_complete(builder);
    samples_drop_index(&profile->samples);
    interner_free(&draft->module_keys);
    hash_index_free(&draft->function_index);
    hash_index_free(&draft->location_index);
    hash_index_free(&draft->label_index);
    id_map_free(&draft->node_index);
    id_map_free(&draft->arc_index);
    VEC_FREE(&draft->skipped);
    VEC_FREE(&draft->scratch);
    free(draft);
    if (!builder->error->failed)
        return profile;
    profile_free(profile);
    return NULL;
}
