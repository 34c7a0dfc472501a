/* Names a profile's addresses. Its files are found and read side by side, each as a target, and
 * their frames are then added to the profile in order. */
#include "ncprof/base/parallel.h"
#include "ncprof/model/draft.h"
#include "resolution.h"

/* Target 0 is that of the addresses in no module. */
static void find_targets(struct resolution *resolution)
{
    const struct profile *profile = resolution->profile;
    struct interner keys = {0};
    resolution->target_of = allocate(profile->modules.count, sizeof *resolution->target_of);
    for (uint32_t i = 0; i < profile->modules.count; i++) {
        const struct module *module = &profile->modules.items[i];
        uint32_t inode = module->build_id ? 0 : id_map_get(&resolution->request->inodes, i);
        uint32_t key[] = {i > 0, module->path, module->build_id, inode};
        if (slice_starts(profile_string(profile, module->path), KERNEL_MODULE_NAME))
            resolution->kernel_id = profile_string(profile, module->build_id);
        resolution->target_of[i] = interner_add(&keys, BYTES_OF(key));
        if (resolution->target_of[i] == resolution->targets.count)
            VEC_PUSH(&resolution->targets,
                     (struct target){.module = i,
                                     .path = profile_string(profile, module->path),
                                     .build_id = profile_string(profile, module->build_id)});
    }
    interner_free(&keys);
}

/* Only in the modules that may get names: the others keep the addresses that the file shows. */
static void move_callers(struct resolution *resolution)
{
    const struct symbols *symbols = resolution->symbols;
    bool *modules = allocate(resolution->profile->modules.count, sizeof *modules);
    for (size_t i = 1; i < resolution->profile->modules.count; i++) {
        const struct target *target = &resolution->targets.items[resolution->target_of[i]];
        modules[i] = target->given || resolution->request->open_recorded;
        for (size_t j = 0; j < symbols->candidates.count && !modules[i]; j++)
            modules[i] = is_same_build_id(target->build_id, symbols->candidates.items[j].build_id);
    }
    move_callers_back(resolution->builder, modules);
    free(modules);
}

static void find_places(struct resolution *resolution)
{
    const struct profile *profile = resolution->profile;
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        struct target *target = &resolution->targets.items[resolution->target_of[location->module]];
        if (!location->frame_count)
            target->unsymbolized++;
        if (location->address)
            VEC_PUSH(&target->places, (struct place){i, NO_INDEX});
    }
}

static bool wants_frames(const struct resolution *resolution, const struct location *location)
{
    return !location->frame_count ||
           (resolution->request->replace_names &&
            !resolution->profile->frames.items[location->first_frame].line);
}

/* Also tells each module its program. No other target has that module. */
static void find_addresses(struct resolution *resolution, struct target *target,
                           const struct program *program)
{
    struct id_map known = {0};
    struct lookup *lookup = &target->lookup;
    for (size_t i = 0; i < target->places.count; i++) {
        struct place *place = &target->places.items[i];
        const struct location *location = &resolution->profile->locations.items[place->location];
        struct module *module = &resolution->profile->modules.items[location->module];
        uint64_t own = location->address;
        if (!program_address(program, resolution->request, module, &own))
            continue;
        module->program_start = own - (location->address - module->start);
        if (!wants_frames(resolution, location))
            continue;
        place->address = id_map_add(&known, own, (uint32_t)lookup->addresses.count);
        if (place->address == lookup->addresses.count)
            VEC_PUSH(&lookup->addresses, own);
    }
    id_map_free(&known);
}

static void read_program(struct resolution *resolution, struct target *target,
                         const struct program *program)
{
    program_read_symbols(program);
    find_addresses(resolution, target, program);
    look_up(&target->lookup, program, resolution->request->open_recorded);
    target->stripped = program_symbol_image(program)->table.stripped;
    target->is_program = program->code->kind != IMAGE_LISTING && !program->code->is_temporary;
    text_add_string(&target->program, program->code->path);
    if (program->debug != program->code)
        text_add_string(&target->debug_file, program->debug->path);
    const struct image *images[] = {program->code, program->debug};
    for (size_t i = 0; i < COUNT_OF(images); i++)
        if (image_has_changed(images[i]))
            error_record(&target->error, "%s changed while it was being read", images[i]->path);
}

/* Takes what the user has of the build that is sought. */
static void search_given(const struct symbols *symbols, struct target *target,
                         struct search *search)
{
    for (size_t i = 0; i < symbols->programs.count; i++) {
        const struct program *given = &symbols->programs.items[i];
        if (!search_wants(search, given->code))
            continue;
        program_take(search->program, given->code);
        program_take(search->program, given->debug);
        target->given = given;
        target->used_given = true;
    }
    for (size_t i = 0; i < symbols->candidates.count; i++)
        if (is_same_build_id(search->build_id, symbols->candidates.items[i].build_id))
            search_file(search, "%s", symbols->candidates.items[i].path.start);
}

/* A file of the right build comes first, from wherever it is, and then the user's by its name. */
static void find_program(struct resolution *resolution, struct target *target,
                         struct search *search)
{
    search_given(resolution->symbols, target, search);
    if (resolution->request->open_recorded) {
        search_recorded(resolution, target, search);
        /* The recorded file may have told which build it is. */
        if (!target->build_id.length && search->program->code)
            search_given(resolution->symbols, target, search);
    }
    if (search->program->code || !target->given)
        return;
    target->used_given = true;
    if (!is_other_build(target))
        *search->program = *target->given;
}

static void read_target(void *context, size_t worker, size_t index, size_t end)
{
    (void)worker;
    (void)end;
    struct resolution *resolution = context;
    struct target *target = &resolution->targets.items[index];
    if (!target->places.count) {
        target->used_given = target->given != NULL;
        return;
    }
    struct program program = {0};
    image_vec images = {0};
    if (resolution->symbols->programs.count)
        pthread_mutex_lock(&resolution->symbols->lock);
    find_program(resolution, target, &(struct search){&program, &images, target->build_id});
    if (program.code)
        read_program(resolution, target, &program);
    /* A name alone is no match unless the addresses fit, and they need the module's load address.
     */
    if (program.code && program.code->kind == IMAGE_MACH_O && !target->build_id.length &&
        !target->lookup.addresses.count)
        target->used_given = false;
    if (resolution->symbols->programs.count)
        pthread_mutex_unlock(&resolution->symbols->lock);
    images_free(&images);
}

/* The frames of a lookup, as the profile holds them. A function of NO_STACK has no name. */
static struct frame *add_functions(struct builder *builder, const struct lookup *lookup)
{
    struct frame *frames = allocate(lookup->frames.count, sizeof *frames);
    for (size_t i = 0; i < lookup->frames.count; i++) {
        const struct source_frame *found = &lookup->frames.items[i];
        if (!found->name.length)
            continue;
        struct function function = {.name = builder_string(builder, found->name),
                                    .file = builder_string(builder, found->file),
                                    .start_line = found->start_line};
        frames[i] =
            (struct frame){.function = builder_function(builder, function), .line = found->line};
    }
    return frames;
}

/* Returns whether any location had frames before. */
static bool add_frames(struct resolution *resolution, struct target *target)
{
    const struct lookup *lookup = &target->lookup;
    struct frame *frames = add_functions(resolution->builder, lookup);
    VEC(struct frame) named = {0};
    bool replaced = false;
    for (size_t i = 0; i < target->places.count; i++) {
        struct place place = target->places.items[i];
        if (place.address == NO_INDEX || !frames[lookup->ends.items[place.address] - 1].function)
            continue;
        named.count = 0;
        for (size_t j = lookup_first_frame(lookup, place.address);
             j < lookup->ends.items[place.address]; j++)
            if (frames[j].function)
                VEC_PUSH(&named, frames[j]);
        struct location *location = &resolution->profile->locations.items[place.location];
        if (location->frame_count)
            replaced = true;
        else
            target->unsymbolized--;
        location->symbol_offset = 0;
        draft_resolve_location(resolution->builder, place.location, named.items, named.count);
    }
    VEC_FREE(&named);
    free(frames);
    return replaced;
}

/* A row is known by its first frame, which must not be one that was replaced. */
static void drop_replaced_frames(struct profile *profile)
{
    struct frame *old = profile->frames.items;
    memset(&profile->frames, 0, sizeof profile->frames);
    for (size_t i = 0; i < profile->locations.count; i++) {
        struct location *location = &profile->locations.items[i];
        uint32_t first = (uint32_t)profile->frames.count;
        VEC_APPEND(&profile->frames, old + location->first_frame, location->frame_count);
        location->first_frame = first;
    }
    free(old);
}

static void add_results(struct resolution *resolution)
{
    struct profile *profile = resolution->profile;
    bool replaced = false;
    for (size_t i = 0; i < resolution->targets.count; i++)
        if (!resolution->targets.items[i].error.failed)
            replaced |= add_frames(resolution, &resolution->targets.items[i]);
    if (replaced)
        drop_replaced_frames(profile);
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct target *target = &resolution->targets.items[resolution->target_of[i]];
        if (!target->is_program)
            continue;
        struct module *module = &profile->modules.items[i];
        module->program = builder_string(resolution->builder, text_slice(&target->program));
        module->debug_file = builder_string(resolution->builder, text_slice(&target->debug_file));
    }
}

static void resolution_free(struct resolution *resolution)
{
    for (size_t i = 0; i < resolution->targets.count; i++) {
        struct target *target = &resolution->targets.items[i];
        VEC_FREE(&target->places);
        text_free(&target->program);
        text_free(&target->debug_file);
        lookup_free(&target->lookup);
        error_clear(&target->error);
    }
    VEC_FREE(&resolution->targets);
    free(resolution->target_of);
    text_free(&resolution->kallsyms);
    pthread_mutex_destroy(&resolution->kernel_lock);
}

static void resolve(struct symbols *symbols, const struct symbol_request *request,
                    struct builder *builder)
{
    struct resolution resolution = {symbols, request, builder, .profile = draft_profile(builder)};
    pthread_mutex_init(&resolution.kernel_lock, NULL);
    find_targets(&resolution);
    match_given_files(&resolution);
    if (request->return_addresses)
        move_callers(&resolution);
    find_places(&resolution);
    if (parallel_run(&(struct parallel_loop){resolution.targets.count, 1, read_target, &resolution,
                                             request->progress, .activity = "Reading symbols"})) {
        add_results(&resolution);
        judge_resolution(&resolution);
    } else {
        error_record(builder->error, "cancelled");
    }
    resolution_free(&resolution);
}

bool symbols_resolve(struct symbols *symbols, const struct symbol_request *request,
                     struct builder *builder)
{
    if (symbols || request->open_recorded)
        resolve(symbols ? symbols : &(struct symbols){0}, request, builder);
    if (!builder->error->failed)
        demangle_swift_names(builder);
    return !builder->error->failed;
}
