/* Tells the user which files were of no use, and which modules still lack names. */
#include <ctype.h>

#include "ncprof/base/number.h"
#include "ncprof/base/sort.h"
#include "resolution.h"

#define MOST_LISTED 4
#define LONGEST_QUOTED_PATH 256
#define LEAST_NOTED_SHARE 0.01
#define UUID_DIGITS 32

#ifdef HAVE_LIBDW
#define WHY_MISSING \
    "missing here, or not known to be what was recorded; pass the right files with --symbols"
#else
#define WHY_MISSING "this ncprof was built without libdw; pass nm listings with --symbols"
#endif

/* As Apple's tools print it. */
static void add_uuid(struct text *out, struct slice id)
{
    for (size_t i = 0; i < MIN(id.length, 2 * UUID_DIGITS); i++) {
        if (id.length == UUID_DIGITS && i >= 8 && i <= 20 && i % 4 == 0)
            text_add_char(out, '-');
        text_add_char(out, (char)toupper((unsigned char)id.start[i]));
    }
}

/* The module that the file was most likely meant for, or NULL if none has an id. */
static const struct target *likeliest_target(const struct resolution *resolution, const char *path)
{
    const struct target *first = NULL;
    for (size_t i = 0; i < resolution->targets.count; i++) {
        const struct target *target = &resolution->targets.items[i];
        if (!target->build_id.length)
            continue;
        if (slice_equal(slice_base_name(target->path), slice_base_name(slice_of(path))))
            return target;
        first = first ? first : target;
    }
    return first;
}

static void describe_useless_mach_o(const struct resolution *resolution, const char *path,
                                    struct text *out)
{
    text_format(out, "%s matches none of the profile's modules: it has the UUID", path);
    const char *separator = " ";
    for (size_t i = 0; i < resolution->symbols->programs.count; i++) {
        const struct program *program = &resolution->symbols->programs.items[i];
        if (strcmp(program->path, path) != 0)
            continue;
        text_add_string(out, separator);
        add_uuid(out, text_slice(&program->code->build_id));
        text_format(out, " (%s)", program->code->architecture);
        separator = " and ";
    }
    const struct target *target = likeliest_target(resolution, path);
    if (target) {
        text_format(out, ", but the profile's %.*s has ",
                    SLICE_EXCERPT(slice_base_name(target->path)));
        add_uuid(out, target->build_id);
    } else {
        text_add_string(out, ", and the profile lists none; a whole report has them under "
                             "\"Binary Images\"");
    }
}

/* With no path: whether any of the user's files was. */
static bool was_used(const struct resolution *resolution, const char *path)
{
    for (size_t i = 0; i < resolution->targets.count; i++) {
        const struct target *target = &resolution->targets.items[i];
        if (target->used_given && (!path || strcmp(target->given->path, path) == 0))
            return true;
    }
    return false;
}

/* Several dSYMs may be named for several profiles, so one that fits is enough. */
static void judge_given_files(const struct resolution *resolution, bool needed)
{
    struct builder *builder = resolution->builder;
    bool any_used = was_used(resolution, NULL);
    struct text message = {0};
    for (size_t i = 0; i < resolution->symbols->programs.count; i++) {
        const struct program *program = &resolution->symbols->programs.items[i];
        text_clear(&message);
        if (program->code->kind == IMAGE_MACH_O && !was_used(resolution, program->path))
            describe_useless_mach_o(resolution, program->path, &message);
        if (message.length && !any_used)
            error_record(builder->error, "%s", text_string(&message));
        else if (message.length)
            builder_note(builder, "%s", text_string(&message));
        else if (needed && !any_used)
            builder_note(builder, "%s is none of the profile's modules", program->path);
    }
    text_free(&message);
}

static void judge_target(struct builder *builder, struct target *target)
{
    struct slice name = slice_base_name(target->path);
    if (target->error.failed)
        error_record(builder->error, "%s", text_string(&target->error.message));
    if (target->lookup.fault.failed)
        builder_note(builder, "%s", text_string(&target->lookup.fault.message));
    if (!target->used_given)
        return;
    const struct image *code = target->given->code;
    if (target->unsymbolized && !target->program.length && is_other_build(target))
        error_record(builder->error,
                     "%s is not the build that was profiled: its build id is %.*s, but the "
                     "profile's %.*s has %.*s",
                     target->given->path, SLICE_EXCERPT(text_slice(&code->build_id)),
                     SLICE_EXCERPT(name), SLICE_EXCERPT(target->build_id));
    if (target->stripped && target->unsymbolized)
        builder_note(builder, "%s is stripped: pass its %s too", target->given->path,
                     code->kind == IMAGE_MACH_O ? "dSYM" : "debug file");
    if (code->kind == IMAGE_MACH_O && !target->build_id.length)
        builder_note(builder,
                     "the profile has no UUID for %.*s, so %s was taken by its name; if it is "
                     "another build, the names are wrong",
                     SLICE_EXCERPT(name), target->given->path);
}

/* For each target, the share of the first metric that ends in its unnamed addresses. */
static double *weigh_unnamed(const struct resolution *resolution)
{
    const struct profile *profile = resolution->profile;
    const struct sample_table *samples = &profile->samples;
    double *shares = allocate(resolution->targets.count, sizeof *shares);
    double total = 0;
    for (size_t i = 0; i < samples->list.count && profile->metrics.count; i++) {
        uint32_t leaf = stacks_leaf(samples->stacks, samples->list.items[i].stack);
        double size = (double)magnitude(builder_values(resolution->builder, 0)[i]);
        if (!profile->locations.items[leaf].frame_count)
            shares[resolution->target_of[profile->locations.items[leaf].module]] += size;
        total += size;
    }
    for (size_t i = 0; i < resolution->targets.count && total > 0; i++)
        shares[i] /= total;
    return shares;
}

/* Not "//anon", "[stack]" or the like, where only a failed unwinding leads. */
static bool is_code_file(const struct target *target)
{
    return target->path.length && !slice_starts(target->path, "//") &&
           !slice_is(target->path, "[stack]") && !slice_is(target->path, "[heap]");
}

/* The heaviest first. Returns how many there are. Most of a system's libraries are stripped, so one
 * is listed only if it matters. */
static size_t list_unnamed(const struct resolution *resolution, const double *shares, bool stripped,
                           struct text *out)
{
    VEC(struct ranked) ranks = {0};
    for (uint32_t i = 0; i < resolution->targets.count; i++) {
        const struct target *target = &resolution->targets.items[i];
        bool lacks = !target->program.length;
        if (stripped)
            lacks = target->stripped && !slice_is(target->path, "[vdso]") &&
                    shares[i] >= LEAST_NOTED_SHARE;
        if (lacks && target->unsymbolized && target->places.count && !target->used_given &&
            is_code_file(target))
            VEC_PUSH(&ranks, (struct ranked){shares[i], i});
    }
    size_t count = ranks.count;
    sort_ranked(ranks.items, count);
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++) {
        const struct target *target = &resolution->targets.items[ranks.items[i].index];
        struct slice name = stripped ? slice_base_name(target->path) : target->path;
        text_format(out, "%s%.*s", i ? ", " : "",
                    SLICE_ARGS(slice_head(name, LONGEST_QUOTED_PATH)));
        if (target->build_id.length && !stripped)
            text_format(out, " (build id %.*s)", SLICE_EXCERPT(target->build_id));
    }
    if (count > MOST_LISTED)
        text_format(out, " and %zu more", count - MOST_LISTED);
    VEC_FREE(&ranks);
    return count;
}

static void note_unnamed(const struct resolution *resolution)
{
    double *shares = weigh_unnamed(resolution);
    struct text list = {0};
    if (list_unnamed(resolution, shares, false, &list))
        builder_note(resolution->builder, "no symbols for %s: " WHY_MISSING, text_string(&list));
    text_clear(&list);
    if (list_unnamed(resolution, shares, true, &list))
        builder_note(resolution->builder,
                     "only the exported names are left in %s: install the debug files, or pass "
                     "them with --symbols",
                     text_string(&list));
    text_free(&list);
    free(shares);
}

static void note_useless_folders(const struct resolution *resolution)
{
    for (size_t i = 0; i < resolution->targets.count; i++)
        if (resolution->targets.items[i].program.length)
            return;
    builder_note(resolution->builder, "no program in the folders of --symbols has the build id or "
                                      "UUID of one of the profile's modules");
}

void judge_resolution(struct resolution *resolution)
{
    bool needed = false;
    for (size_t i = 0; i < resolution->targets.count; i++) {
        struct target *target = &resolution->targets.items[i];
        needed |= target->unsymbolized || target->lookup.addresses.count;
        judge_target(resolution->builder, target);
    }
    judge_given_files(resolution, needed);
    if (resolution->request->open_recorded)
        note_unnamed(resolution);
    else if (resolution->symbols->candidates.count)
        note_useless_folders(resolution);
}
