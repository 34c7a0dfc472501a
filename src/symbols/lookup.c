#include "lookup.h"

static struct slice keep(struct lookup *lookup, struct slice string)
{
    if (!string.length)
        return SLICE("");
    uint32_t index = interner_add(&lookup->strings, string);
    return lookup->strings.keys.items[index];
}

void lookup_add_frame(struct lookup *lookup, struct source_frame frame)
{
    frame.name = keep(lookup, frame.name);
    frame.file = keep(lookup, frame.file);
    VEC_PUSH(&lookup->frames, frame);
}

void lookup_end_address(struct lookup *lookup)
{
    if (lookup->frames.count == lookup_first_frame(lookup, lookup->ends.count))
        VEC_PUSH(&lookup->frames, (struct source_frame){0});
    VEC_PUSH(&lookup->ends, (uint32_t)lookup->frames.count);
}

/* Debug information gives only a plain name for a C++ function that is not exported, and nothing
 * for assembly. The symbol table knows better then. */
static struct slice outermost_name(const struct source_frame *frame, const struct symbol *symbol)
{
    if (!frame->name.length)
        return symbol->name;
    if (!frame->mangled && slice_starts(symbol->name, "_Z"))
        return slice_head(symbol->name, slice_find(symbol->name, "."));
    return frame->name;
}

void look_up(struct lookup *lookup, const struct program *program, bool as_perf)
{
    if (program->debug->has_debug_info && lookup->addresses.count) {
        if (program->debug->kind == IMAGE_ELF)
            debug_info_look_up(program->debug, lookup);
        else
            symbolizer_look_up(program->debug, lookup);
    }
    while (lookup->ends.count < lookup->addresses.count)
        lookup_end_address(lookup);
    for (size_t i = 0; i < lookup->addresses.count; i++) {
        struct source_frame *frame = &lookup->frames.items[lookup->ends.items[i] - 1];
        const struct symbol *symbol = program_symbol(program, lookup->addresses.items[i]);
        if (symbol)
            frame->name = keep(lookup, as_perf ? symbol->perf_name : outermost_name(frame, symbol));
    }
}

void lookup_free(struct lookup *lookup)
{
    VEC_FREE(&lookup->addresses);
    VEC_FREE(&lookup->ends);
    VEC_FREE(&lookup->frames);
    interner_free(&lookup->strings);
    error_clear(&lookup->fault);
}
