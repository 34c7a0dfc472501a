/* Decides which file belongs to which of a profile's modules, and names the addresses in them. */
#include "program.h"

#include "ncprof/model/draft.h"

#define SMALLEST_PAGE 4096

struct resolution {
    struct symbols *symbols;
    struct builder *builder;
    const struct profile *profile;
    struct program **file_of; /* by module */
    bool *matched;            /* by file */
    bool *has_unsymbolized;   /* by module */
    source_frame_vec found;
    VEC(struct frame) frames;
    struct text path;
};

static struct slice module_build_id(const struct profile *profile, size_t module)
{
    return profile_string(profile, profile->modules.items[module].build_id);
}

/* perf pads short ids with zeros. */
static bool is_same_id(struct slice recorded, struct slice own)
{
    while (recorded.length > own.length && slice_take_suffix(&recorded, "0"))
        continue;
    return own.length && slice_equal_ignoring_case(recorded, own);
}

static bool has_name(const struct program *file, struct slice name)
{
    struct slice own = slice_base_name(slice_of(file->path));
    slice_take_suffix(&name, " (deleted)");
    if (!name.length)
        return false;
    if (slice_equal(name, own) || slice_equal(name, file->code->library_name))
        return true;
    /* prog.debug and prog.nm stand for prog; libz.so and libz.so.1.3 for one another. */
    size_t stem = slice_find(name, ".so");
    if (stem != SLICE_NOT_FOUND)
        return slice_equal(slice_head(own, stem + 3), slice_head(name, stem + 3));
    return slice_equal(slice_head(own, slice_find_last(own, ".")), name);
}

static void assign(struct resolution *resolution, size_t module, size_t index)
{
    struct program *file = &resolution->symbols->programs.items[index];
    const struct profile *profile = resolution->profile;
    struct slice recorded = module_build_id(profile, module);
    struct slice own = text_slice(&file->code->build_id);
    if (resolution->has_unsymbolized[module] && recorded.length && own.length &&
        !is_same_id(recorded, own))
        error_record(resolution->builder->error,
                     "%s is not the build that was profiled: its build id is %.*s, but the "
                     "profile's %.*s has %.*s",
                     file->path, SLICE_EXCERPT(own),
                     SLICE_EXCERPT(profile_module_name(profile, (uint32_t)module)),
                     SLICE_EXCERPT(recorded));
    resolution->file_of[module] = file;
    resolution->matched[index] = true;
}

/* How well a file suits a module; 0 if not at all. The whole path tells two builds apart where the
 * profile has no ids. */
static int suitability(const struct profile *profile, size_t module, const struct program *file)
{
    if (is_same_id(module_build_id(profile, module), text_slice(&file->code->build_id)))
        return 3;
    if (!has_name(file, profile_module_name(profile, (uint32_t)module)))
        return 0;
    struct slice path = profile_string(profile, profile->modules.items[module].path);
    struct slice own = slice_of(file->path);
    slice_take_prefix(&own, "./");
    return slice_ends(path, own.start) ? 2 : 1;
}

static void match_module(struct resolution *resolution, size_t module)
{
    int best = 0;
    size_t chosen = 0;
    for (size_t i = 0; i < resolution->symbols->programs.count; i++) {
        int score =
            suitability(resolution->profile, module, &resolution->symbols->programs.items[i]);
        if (score > best) {
            best = score;
            chosen = i;
        }
    }
    if (best)
        assign(resolution, module, chosen);
}

/* The first module that is no library and not the kernel's, or 0. */
static size_t main_module(const struct profile *profile)
{
    for (uint32_t module = 1; module < profile->modules.count; module++) {
        struct slice name = profile_module_name(profile, module);
        if (!slice_starts(name, "[") && !slice_ends(name, ".so") && !slice_contains(name, ".so."))
            return module;
    }
    return 0;
}

/* A program that matches nothing was renamed, as pprof assumes too. Addresses in no module are the
 * main program's. */
static void match_main_program(struct resolution *resolution)
{
    const struct profile *profile = resolution->profile;
    size_t first = main_module(profile);
    for (size_t i = 0; i < resolution->symbols->programs.count && !resolution->file_of[first];
         i++) {
        const struct image *code = resolution->symbols->programs.items[i].code;
        if (resolution->matched[i] || !code->runnable || code->library_name.length)
            continue;
        for (size_t module = first; module < profile->modules.count; module++)
            if (!resolution->file_of[module] &&
                profile->modules.items[module].path == profile->modules.items[first].path)
                assign(resolution, module, i);
    }
    resolution->file_of[0] = resolution->file_of[first];
}

/* A debug file has lost its segments' offsets. A mapping is then taken to start at the first page
 * of the file, or else of the segment. */
static uint64_t address_in_segment(const struct image *image, const struct segment *segment,
                                   const struct module *mapping, uint64_t address)
{
    if (image->fixed || (!mapping->start && !mapping->offset))
        return address;
    uint64_t into_mapping = address - mapping->start;
    if (image->has_code)
        return into_mapping + mapping->offset - segment->offset + segment->address;
    uint64_t first = mapping->offset ? segment->address : image->first_address;
    return into_mapping + first / SMALLEST_PAGE * SMALLEST_PAGE;
}

/* Turns an address in a mapping into the image's own. False if it lies outside the code. */
static bool own_address(const struct image *image, const struct module *mapping, uint64_t *address)
{
    for (size_t i = 0; i < image->segments.count; i++) {
        const struct segment *segment = &image->segments.items[i];
        uint64_t own = address_in_segment(image, segment, mapping, *address);
        if (own - segment->address < segment->size) {
            *address = own;
            return true;
        }
    }
    /* A listing does not say how the file is mapped. Either its addresses are absolute, or they are
     * offsets in the file, as GNU ld lays out position-independent code. */
    if (!image->elf && !symbol_table_find(&image->table, *address))
        *address += mapping->offset - mapping->start;
    return !image->elf;
}

/* Debug information gives only a plain name for a C++ function that is not exported, and nothing
 * for assembly. The symbol table knows better then. */
static void find_frames(source_frame_vec *found, const struct program *file, uint64_t address)
{
    found->count = 0;
    debug_info_frames(file->debug, address, found);
    if (!found->count)
        VEC_PUSH(found, (struct source_frame){0});
    struct source_frame *outermost = &VEC_LAST(found);
    const struct symbol *symbol = symbol_table_find(program_table(file), address);
    if (symbol && !outermost->name.length)
        outermost->name = symbol->name;
    else if (symbol && !outermost->mangled && slice_starts(symbol->name, "_Z"))
        outermost->name = slice_head(symbol->name, slice_find(symbol->name, "."));
    if (!outermost->name.length)
        found->count = 0;
}

static struct frame add_frame(struct resolution *resolution, const struct source_frame *found)
{
    struct builder *builder = resolution->builder;
    text_clear(&resolution->path);
    if (found->folder && found->file.length && !slice_starts(found->file, "/") &&
        !slice_starts(found->file, found->folder))
        text_format(&resolution->path, "%s/", found->folder);
    text_add(&resolution->path, found->file);
    struct function function = {.name = builder_string(builder, found->name),
                                .file = builder_string(builder, text_slice(&resolution->path)),
                                .start_line = found->start_line};
    return (struct frame){.function = builder_function(builder, function), .line = found->line};
}

static void resolve_location(struct resolution *resolution, uint32_t index)
{
    const struct profile *profile = resolution->profile;
    struct location location = profile->locations.items[index];
    const struct program *file = resolution->file_of[location.module];
    if (location.frame_count || !file ||
        !own_address(file->code, &profile->modules.items[location.module], &location.address))
        return;
    find_frames(&resolution->found, file, location.address);
    resolution->frames.count = 0;
    for (size_t i = 0; i < resolution->found.count; i++)
        if (resolution->found.items[i].name.length)
            VEC_PUSH(&resolution->frames, add_frame(resolution, &resolution->found.items[i]));
    if (resolution->frames.count)
        draft_resolve_location(resolution->builder, index, resolution->frames.items,
                               resolution->frames.count);
}

static void note_useless_files(const struct resolution *resolution)
{
    bool any_matched = false;
    for (size_t i = 0; i < resolution->symbols->programs.count; i++)
        any_matched |= resolution->matched[i];
    for (size_t i = 0; i < resolution->symbols->programs.count; i++) {
        const struct program *file = &resolution->symbols->programs.items[i];
        if (!any_matched)
            builder_note(resolution->builder, "%s is none of the profile's modules", file->path);
        else if (resolution->matched[i] && program_table(file)->stripped)
            builder_note(resolution->builder, "%s is stripped: pass its debug file too",
                         file->path);
    }
}

static bool find_unsymbolized_modules(struct resolution *resolution)
{
    const struct profile *profile = resolution->profile;
    bool any = false;
    for (size_t i = 0; i < profile->locations.count; i++)
        if (!profile->locations.items[i].frame_count)
            any = resolution->has_unsymbolized[profile->locations.items[i].module] = true;
    return any;
}

bool symbols_resolve(struct symbols *symbols, struct builder *builder)
{
    const struct profile *profile = draft_profile(builder);
    struct resolution resolution = {
        .symbols = symbols,
        .builder = builder,
        .profile = profile,
        .file_of = allocate(profile->modules.count, sizeof *resolution.file_of),
        .matched = allocate(symbols->programs.count + 1, sizeof *resolution.matched),
        .has_unsymbolized = allocate(profile->modules.count, sizeof *resolution.has_unsymbolized),
    };
    if (find_unsymbolized_modules(&resolution)) {
        for (size_t module = 1; module < profile->modules.count; module++)
            match_module(&resolution, module);
        match_main_program(&resolution);
        note_useless_files(&resolution);
        pthread_mutex_lock(&symbols->lock);
        for (uint32_t i = 0; i < profile->locations.count && !builder->error->failed; i++)
            resolve_location(&resolution, i);
        pthread_mutex_unlock(&symbols->lock);
    }
    free((void *)resolution.file_of);
    free(resolution.matched);
    free(resolution.has_unsymbolized);
    VEC_FREE(&resolution.found);
    VEC_FREE(&resolution.frames);
    text_free(&resolution.path);
    return !builder->error->failed;
}
