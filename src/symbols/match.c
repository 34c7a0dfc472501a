/* Decides which of the user's files belongs to which of a profile's modules. */
#include "resolution.h"

static bool has_name(const struct program *program, struct slice name)
{
    struct slice own = slice_base_name(slice_of(program->path));
    slice_take_suffix(&name, " (deleted)");
    if (!name.length)
        return false;
    if (program_symbol_image(program)->table.is_kernel)
        return slice_starts(name, KERNEL_MODULE_NAME);
    if (slice_equal(name, own) || slice_equal(name, program->code->library_name))
        return true;
    /* prog.debug and prog.nm stand for prog; libz.so and libz.so.1.3 for one another. */
    size_t stem = slice_find(name, ".so");
    if (stem != SLICE_NOT_FOUND)
        return slice_equal(slice_head(own, stem + 3), slice_head(name, stem + 3));
    return slice_equal(slice_head(own, slice_find_last(own, ".")), name);
}

/* Apple's reports say "ARM64", "X86-64 (translated)" or "x86_64". */
static bool has_architecture(const struct resolution *resolution, const struct image *image)
{
    struct slice said = profile_detail(resolution->profile, "code type");
    if (!said.length)
        said = profile_detail(resolution->profile, "architecture");
    if (said.length)
        return slice_equal_ignoring_case(slice_head(said, strlen("x86")),
                                         slice_head(slice_of(image->architecture), strlen("x86")));
    for (size_t i = 0; i < resolution->symbols->programs.count; i++) {
        const struct image *other = resolution->symbols->programs.items[i].code;
        if (other != image && strcmp(other->path, image->path) == 0)
            return false;
    }
    return true;
}

/* The whole path tells two builds apart where the profile has no ids. */
static enum suitability suitability_of(const struct resolution *resolution,
                                       const struct target *target, const struct program *program)
{
    if (is_same_build_id(target->build_id, text_slice(&program->code->build_id)))
        return SUITS_BY_BUILD_ID;
    if (!has_name(program, slice_base_name(target->path)))
        return SUITS_NOT;
    if (program->code->kind == IMAGE_MACH_O &&
        (target->build_id.length || !has_architecture(resolution, program->code)))
        return SUITS_NOT;
    struct slice own = slice_of(program->path);
    slice_take_prefix(&own, "./");
    return slice_ends(target->path, own.start) ? SUITS_BY_PATH : SUITS_BY_NAME;
}

bool is_other_build(const struct target *target)
{
    return target->suitability != SUITS_BY_BUILD_ID && target->build_id.length &&
           target->given->code->build_id.length;
}

/* The first that is no library and not the kernel's, or else that of the addresses in no module. */
static struct target *main_target(const struct resolution *resolution)
{
    for (size_t i = 1; i < resolution->targets.count; i++) {
        struct slice name = slice_base_name(resolution->targets.items[i].path);
        if (!slice_starts(name, "[") && !slice_ends(name, ".so") && !slice_contains(name, ".so."))
            return &resolution->targets.items[i];
    }
    return &resolution->targets.items[0];
}

static bool is_spare_program(const struct resolution *resolution, const struct program *program)
{
    for (size_t i = 0; i < resolution->targets.count; i++)
        if (resolution->targets.items[i].given == program)
            return false;
    const struct image *code = program->code;
    return code->runnable && !code->library_name.length && code->kind != IMAGE_MACH_O;
}

/* A program that matches nothing was renamed, as pprof assumes too. Addresses in no module are the
 * main program's. */
static void match_main_program(struct resolution *resolution)
{
    struct target *first = main_target(resolution);
    for (size_t i = 0; i < resolution->symbols->programs.count && !first->given; i++) {
        if (is_spare_program(resolution, &resolution->symbols->programs.items[i])) {
            first->given = &resolution->symbols->programs.items[i];
            first->suitability = SUITS_BY_ELIMINATION;
        }
    }
    if (first->given && first->given->code->kind != IMAGE_MACH_O && !is_other_build(first)) {
        resolution->targets.items[0].given = first->given;
        resolution->targets.items[0].suitability = SUITS_BY_ELIMINATION;
    }
}

void match_given_files(struct resolution *resolution)
{
    for (size_t i = 0; i < resolution->targets.count; i++) {
        struct target *target = &resolution->targets.items[i];
        for (size_t j = 0; j < resolution->symbols->programs.count; j++) {
            const struct program *program = &resolution->symbols->programs.items[j];
            enum suitability suitability = suitability_of(resolution, target, program);
            if (suitability > target->suitability) {
                target->given = program;
                target->suitability = suitability;
            }
        }
    }
    /* A recording that names its programs may hold many, and none is the main one. */
    if (!resolution->request->open_recorded)
        match_main_program(resolution);
}
