/* The locations, functions and mappings of a pprof export. The id of a mapping is its index in
 * the profile. */
#include "ncprof/symbols/names.h"
#include "pprof.h"

struct module_use {
    bool used;
    bool has_unsymbolized; /* a reader may still look its addresses up */
    bool has_files;
    bool has_lines;
    bool has_inlining;
};

struct code_writer {
    struct pprof_writer *writer;
    const struct profile *profile;
    uint32_t *function_ids; /* by function: 0 until it is written */
    uint32_t functions_written;
    struct module_use *modules;
    VEC(Pprof__Line) lines;
    VEC(Pprof__Line *) line_pointers;
    struct text name;
};

static uint32_t write_function(struct code_writer *code, Pprof__Function *message)
{
    message->id = ++code->functions_written;
    pprof_add_message(&code->writer->pending, RECORD_FUNCTION, &message->base);
    return code->functions_written;
}

static uint32_t function_id(struct code_writer *code, uint32_t index)
{
    if (code->function_ids[index])
        return code->function_ids[index];
    const struct function *function = &code->profile->functions.items[index];
    Pprof__Function message = PPROF__FUNCTION__INIT;
    message.name = pprof_string(code->writer, function->name);
    message.system_name = pprof_string(code->writer, function->system_name);
    message.filename = pprof_string(code->writer, function->file);
    message.start_line = function->start_line;
    /* pprof demangles only a name that equals its system name. */
    text_clear(&code->name);
    if (!function->system_name &&
        name_demangle(profile_string(code->profile, function->name), &code->name))
        message.system_name = message.name;
    return code->function_ids[index] = write_function(code, &message);
}

static void add_line(struct code_writer *code, uint32_t function, const struct frame *frame)
{
    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = function;
    line.line = frame->line;
    line.column = frame->column;
    VEC_PUSH(&code->lines, line);
}

static void add_label_line(struct code_writer *code, uint32_t frame)
{
    const struct groups *groups = &code->writer->view->groups;
    text_clear(&code->name);
    group_name(groups, groups->of_frame.items[frame], NAMES_RAW, &code->name);
    Pprof__Function message = PPROF__FUNCTION__INIT;
    message.name = interner_add(&code->writer->strings, text_slice(&code->name));
    add_line(code, write_function(code, &message), &(struct frame){0});
}

static void describe_location(struct code_writer *code, struct stack frames,
                              Pprof__Location *message)
{
    const struct profile *profile = code->profile;
    const struct location *location =
        &profile->locations.items[profile->frames.items[frames.items[0]].location];
    message->mapping_id = location->module;
    message->address = location->address;
    struct module_use *use = &code->modules[location->module];
    use->used = true;
    use->has_unsymbolized |= location->unsymbolized;
    use->has_inlining |= location->frame_count > 1;
    for (size_t i = 0; i < frames.depth && !location->unsymbolized; i++) {
        const struct frame *frame = &profile->frames.items[frames.items[i]];
        add_line(code, function_id(code, frame->function), frame);
        use->has_files |= profile->functions.items[frame->function].file != 0;
        use->has_lines |= frame->line != 0;
    }
}

static void write_location(struct code_writer *code, size_t index)
{
    struct slice key = code->writer->locations.keys.items[index];
    struct stack frames = {(const uint32_t *)key.start, key.length / sizeof(uint32_t)};
    Pprof__Location message = PPROF__LOCATION__INIT;
    message.id = index + 1;
    code->lines.count = code->line_pointers.count = 0;
    if (frames.items[0] < code->profile->frames.count)
        describe_location(code, frames, &message);
    else
        add_label_line(code, frames.items[0]);
    for (size_t i = 0; i < code->lines.count; i++)
        VEC_PUSH(&code->line_pointers, &code->lines.items[i]);
    message.n_line = code->line_pointers.count;
    message.line = code->line_pointers.items;
    pprof_add_message(&code->writer->pending, RECORD_LOCATION, &message.base);
}

static void write_mapping(struct code_writer *code, size_t index)
{
    const struct module *module = &code->profile->modules.items[index];
    const struct module_use *use = &code->modules[index];
    Pprof__Mapping message = PPROF__MAPPING__INIT;
    message.id = index;
    message.memory_start = module->start;
    message.memory_limit = module->limit;
    message.file_offset = module->offset;
    message.filename = pprof_string(code->writer, module->path);
    message.build_id = pprof_string(code->writer, module->build_id);
    message.has_functions = !use->has_unsymbolized;
    message.has_filenames = !use->has_unsymbolized && use->has_files;
    message.has_line_numbers = !use->has_unsymbolized && use->has_lines;
    message.has_inline_frames = !use->has_unsymbolized && use->has_inlining;
    pprof_add_message(&code->writer->pending, RECORD_MAPPING, &message.base);
}

void pprof_write_code(struct pprof_writer *writer)
{
    const struct profile *profile = writer->view->profile;
    struct code_writer code = {
        .writer = writer,
        .profile = profile,
        .function_ids = allocate(profile->functions.count, sizeof *code.function_ids),
        .modules = allocate(profile->modules.count, sizeof *code.modules),
    };
    for (size_t i = 0; i < writer->locations.keys.count && pprof_drain(writer); i++)
        write_location(&code, i);
    /* Readers take the first mapping for the main program, so it stays even if unused. */
    for (size_t i = 1; i < profile->modules.count && pprof_drain(writer); i++)
        if (i == 1 || code.modules[i].used)
            write_mapping(&code, i);
    free(code.function_ids);
    free(code.modules);
    VEC_FREE(&code.lines);
    VEC_FREE(&code.line_pointers);
    text_free(&code.name);
}
