#include "ncprof/present/bodies.h"

#define MOST_BODY_BYTES ((uint64_t)4 << 20)

struct body_key {
    uint64_t program;
    uint64_t address;
};

/* All the mappings of a file share one. */
static uint32_t open_program(struct bodies *bodies, uint32_t module)
{
    const struct module *mapping = &bodies->profile->modules.items[module];
    uint64_t key = id_pair(mapping->path, mapping->build_id);
    uint32_t index = interner_add(&bodies->program_keys, BYTES_OF(key));
    if (index == bodies->programs.count) {
        struct error error = {0};
        struct code *code = code_open(bodies->profile, module, &error);
        VEC_PUSH(&bodies->programs,
                 (struct program){code, arena_copy(&bodies->arena, text_slice(&error.message))});
        error_clear(&error);
    }
    return index;
}

uint32_t bodies_add_fault(struct bodies *bodies, struct slice fault)
{
    uint32_t index = interner_add(&bodies->keys, fault);
    if (index == bodies->list.count)
        VEC_PUSH(&bodies->list, (struct body){.fault = bodies->keys.keys.items[index]});
    return index;
}

static struct slice keep_fault(struct bodies *bodies, const struct code *code, const char *words)
{
    struct text fault = {0};
    text_format(&fault, "%s %s", code_path(code), words);
    struct slice kept = arena_copy(&bodies->arena, text_slice(&fault));
    text_free(&fault);
    return kept;
}

static struct body read_body(struct bodies *bodies, uint32_t module, struct code *code,
                             const struct symbol *symbol)
{
    struct body body = {.module = module, .code = code, .name = symbol->name};
    struct text bytes = {0};
    if (symbol->size > MOST_BODY_BYTES)
        body.fault = SLICE("the function is past the limit of 4 MiB of code");
    else if (!code_bytes(code, symbol->address, symbol->size, &bytes))
        body.fault = keep_fault(bodies, code, "holds no instructions; name the program too");
    body.range.address = symbol->address;
    body.range.bytes = arena_copy(&bodies->arena, text_slice(&bytes));
    text_free(&bytes);
    return body;
}

uint32_t bodies_add_address(struct bodies *bodies, uint32_t module, uint64_t address)
{
    uint32_t program = open_program(bodies, module);
    struct code *code = bodies->programs.items[program].code;
    struct symbol symbol;
    if (!code_function(code, address, &symbol))
        return bodies_add_fault(bodies, keep_fault(bodies, code, "has no symbol at this address"));
    struct body_key key = {program, symbol.address};
    uint32_t index = interner_add(&bodies->keys, BYTES_OF(key));
    if (index == bodies->list.count)
        VEC_PUSH(&bodies->list, read_body(bodies, module, code, &symbol));
    return index;
}

static uint64_t own_address(const struct bodies *bodies, const struct code *code, uint32_t location)
{
    const struct location *place = &bodies->profile->locations.items[location];
    return code_address(code, &bodies->profile->modules.items[place->module], place->address);
}

uint32_t bodies_add_location(struct bodies *bodies, uint32_t location)
{
    const struct location *place = &bodies->profile->locations.items[location];
    if (!place->address)
        return bodies_add_fault(bodies, SLICE("the profile gives no addresses here"));
    uint32_t index = open_program(bodies, place->module);
    struct program program = bodies->programs.items[index];
    if (!program.code)
        return bodies_add_fault(bodies, program.fault);
    return bodies_add_address(bodies, place->module, own_address(bodies, program.code, location));
}

static bool is_to_be_read(const struct body *body, const struct code *code)
{
    return body->code == code && !body->fault.length;
}

/* All at once, since each call for lines may run a program. */
static void find_lines(struct bodies *bodies, struct code *code)
{
    struct body *end = bodies->list.items + bodies->list.count;
    VEC(uint64_t) addresses = {0};
    for (const struct body *body = bodies->list.items; body < end; body++)
        for (size_t i = 0; is_to_be_read(body, code) && i < body->range.instructions.count; i++)
            VEC_PUSH(&addresses, body->range.instructions.items[i].address);
    if (!addresses.count)
        return;
    struct code_line *lines = arena_allocate(&bodies->arena, addresses.count * sizeof *lines);
    code_lines(code, addresses.items, addresses.count, lines);
    for (struct body *body = bodies->list.items; body < end; body++) {
        if (is_to_be_read(body, code)) {
            body->lines = lines;
            lines += body->range.instructions.count;
        }
    }
    VEC_FREE(&addresses);
}

static void disassemble_program(struct bodies *bodies, struct code *code, struct progress *progress)
{
    struct body *end = bodies->list.items + bodies->list.count;
    VEC(struct code_range *) ranges = {0};
    for (struct body *body = bodies->list.items; body < end; body++)
        if (is_to_be_read(body, code))
            VEC_PUSH(&ranges, &body->range);
    struct error error = {0};
    disassemble(code_architecture(code), ranges.items, ranges.count, &bodies->arena, progress,
                &error);
    struct slice fault = error.failed ? arena_copy(&bodies->arena, text_slice(&error.message))
                                      : SLICE("the disassembler found no instructions");
    for (struct body *body = bodies->list.items; body < end; body++)
        if (is_to_be_read(body, code) && (error.failed || !body->range.instructions.count))
            body->fault = fault;
    find_lines(bodies, code);
    error_clear(&error);
    VEC_FREE(&ranges);
}

bool bodies_disassemble(struct bodies *bodies, struct progress *progress)
{
    for (size_t i = 0; i < bodies->programs.count && !progress_cancelled(progress); i++)
        if (bodies->programs.items[i].code)
            disassemble_program(bodies, bodies->programs.items[i].code, progress);
    return !progress_cancelled(progress);
}

uint32_t body_instruction_at(const struct body *body, uint64_t address)
{
    size_t low = 0, high = body->range.instructions.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (body->range.instructions.items[middle].address <= address)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

uint32_t body_instruction_of(const struct bodies *bodies, const struct body *body,
                             uint32_t location)
{
    return body_instruction_at(body, own_address(bodies, body->code, location));
}

void bodies_free(struct bodies *bodies)
{
    for (size_t i = 0; i < bodies->list.count; i++)
        VEC_FREE(&bodies->list.items[i].range.instructions);
    for (size_t i = 0; i < bodies->programs.count; i++)
        code_close(bodies->programs.items[i].code);
    VEC_FREE(&bodies->list);
    VEC_FREE(&bodies->programs);
    interner_free(&bodies->keys);
    interner_free(&bodies->program_keys);
    arena_free(&bodies->arena);
}
