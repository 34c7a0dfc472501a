#include "ncprof/symbols/code.h"

#include "lookup.h"

struct code {
    image_vec images;
    struct program program;
    VEC(struct lookup) lookups; /* for the strings that were handed out */
};

/* A module that has no id, or whose program has none, is taken at its word. */
static void open_known_program(struct search *search, const char *path, struct error *error)
{
    images_open(search->images, path, error);
    for (size_t i = 0; i < search->images->count && !search->program->code; i++) {
        struct image *image = search->images->items[i];
        if (is_same_build_id(search->build_id, text_slice(&image->build_id)) ||
            (search->images->count == 1 && (!search->build_id.length || !image->build_id.length)))
            program_take(search->program, image);
    }
    if (!search->program->code) {
        error_record(error, "it is not known to be the build that was profiled");
        error_add_context(error, path);
    }
}

struct code *code_open(const struct profile *profile, uint32_t module, struct error *error)
{
    const struct module *mapping = &profile->modules.items[module];
    const char *path = profile_string(profile, mapping->path).start;
    struct code *code = allocate(1, sizeof *code);
    struct search search = {&code->program, &code->images,
                            profile_string(profile, mapping->build_id)};
    struct error cause = {0};
    if (mapping->program)
        open_known_program(&search, profile_string(profile, mapping->program).start, &cause);
    if (search.build_id.length && path[0] == '/')
        search_file(&search, "%s", path);
    search_by_build_id(&search);
    if (code->program.code) {
        if (mapping->debug_file)
            search_file(&search, "%s", profile_string(profile, mapping->debug_file).start);
        search_beside(&search, code->program.path);
        search_beside(&search, path);
        program_read_symbols(&code->program);
    } else {
        if (cause.failed)
            error_record(error, "%s", text_string(&cause.message));
        error_record(error, "the program%s%.*s is not at hand: name it on the command line",
                     path[0] ? " " : "", SLICE_EXCERPT(profile_module_name(profile, module)));
        code_close(code);
        code = NULL;
    }
    error_clear(&cause);
    return code;
}

const char *code_path(const struct code *code)
{
    return code->program.code->path;
}

const char *code_architecture(const struct code *code)
{
    return code->program.code->architecture;
}

uint64_t code_address(const struct code *code, const struct module *module, uint64_t sampled)
{
    if (module->program)
        return sampled - module->start + module->program_start;
    program_address(&code->program, &(struct symbol_request){0}, module, &sampled);
    return sampled;
}

static const struct segment *segment_at(const struct image *image, uint64_t address)
{
    for (size_t i = 0; i < image->segments.count; i++)
        if (address - image->segments.items[i].address < image->segments.items[i].size)
            return &image->segments.items[i];
    return NULL;
}

bool code_function(const struct code *code, uint64_t address, struct symbol *function)
{
    const struct symbol *symbol = program_symbol(&code->program, address);
    const struct segment *segment = segment_at(code->program.code, address);
    if (!symbol || !segment)
        return false;
    *function = *symbol;
    function->name = symbol->perf_name;
    if (!symbol->size) {
        const struct symbol_table *table = &program_symbol_image(&code->program)->table;
        uint64_t end = segment->address + segment->size;
        if (symbol != &VEC_LAST(&table->symbols))
            end = MIN(end, symbol[1].address);
        function->size = end - symbol->address;
    }
    return true;
}

bool code_bytes(const struct code *code, uint64_t address, uint64_t size, struct text *out)
{
    const struct image *image = code->program.code;
    const struct segment *segment = segment_at(image, address);
    return image->has_code && segment && size <= segment->size - (address - segment->address) &&
           image_read(image, address - segment->address + segment->offset, size, out) &&
           !image_has_changed(image);
}

void code_lines(struct code *code, const uint64_t *addresses, size_t count, struct code_line *lines)
{
    struct lookup lookup = {0};
    VEC_APPEND(&lookup.addresses, addresses, count);
    look_up(&lookup, &code->program, false);
    for (size_t i = 0; i < count; i++) {
        const struct source_frame *inner = &lookup.frames.items[lookup_first_frame(&lookup, i)];
        const struct source_frame *outer = &lookup.frames.items[lookup.ends.items[i] - 1];
        lines[i] = (struct code_line){inner->file, inner->line, outer->file, outer->line};
    }
    VEC_PUSH(&code->lookups, lookup);
}

void code_close(struct code *code)
{
    if (!code)
        return;
    for (size_t i = 0; i < code->lookups.count; i++)
        lookup_free(&code->lookups.items[i]);
    VEC_FREE(&code->lookups);
    images_free(&code->images);
    free(code);
}
