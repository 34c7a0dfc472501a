/* Names the frames of stack traces. */
#include "jfr.h"
#include "ncprof/base/limits.h"

struct jfr_method {
    uint32_t function;
    uint32_t module;
};

static void add_dotted(struct text *out, struct slice name)
{
    char *bytes = text_extend(out, name.length);
    for (size_t i = 0; i < name.length; i++)
        bytes[i] = (char)(name.start[i] == '/' ? '.' : name.start[i]);
}

/* The element type of an array: a letter, or "Ljava/lang/String;". */
static struct slice element_type(struct slice code)
{
    static const char *const primitives[] = {"Zboolean", "Bbyte", "Cchar",  "Sshort",
                                             "Iint",     "Jlong", "Ffloat", "Ddouble"};
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (code.length == 1 && code.start[0] == primitives[i][0])
            return slice_of(primitives[i] + 1);
    if (slice_take_suffix(&code, ";"))
        slice_take_prefix(&code, "L");
    return code;
}

void jfr_add_class_name(struct jfr_chunk *chunk, struct jfr_object class, struct text *out)
{
    struct text stored = {0};
    jfr_add_text(chunk, jfr_follow(chunk, class, JFR_NAME), &stored);
    struct slice name = text_slice(&stored);
    size_t dimensions = 0;
    while (slice_take_prefix(&name, "["))
        dimensions++;
    add_dotted(out, dimensions ? element_type(name) : name);
    for (; dimensions > 0; dimensions--)
        text_add_string(out, "[]");
    text_free(&stored);
}

/* async-profiler gives C++ and kernel functions a descriptor that no Java method can have, and
 * their library in place of a class. */
static struct jfr_method read_method(struct jfr_stacks *stacks, struct jfr_object object)
{
    struct jfr_chunk *chunk = stacks->chunk;
    struct builder *builder = stacks->builder;
    struct text descriptor = {0}, owner = {0}, name = {0};
    struct function function = {0};
    struct jfr_record record;
    jfr_open(chunk, object, &record);
    struct jfr_object class = jfr_member(chunk, &record, JFR_TYPE);
    jfr_add_text(chunk, jfr_member(chunk, &record, JFR_DESCRIPTOR), &descriptor);
    jfr_add_text(chunk, jfr_follow(chunk, class, JFR_NAME), &owner);
    if (owner.length && !slice_ends(text_slice(&descriptor), ")L;")) {
        add_dotted(&name, text_slice(&owner));
        text_add_char(&name, '.');
        /* A recording names no files, so this is where javac would look for the outermost class. */
        struct slice outermost =
            slice_head(text_slice(&owner), slice_find(text_slice(&owner), "$"));
        function.file = builder_format(builder, "%.*s.java", SLICE_ARGS(outermost));
        struct jfr_object module =
            jfr_follow(chunk, jfr_follow(chunk, class, JFR_PACKAGE), JFR_MODULE);
        text_clear(&owner);
        jfr_add_text(chunk, jfr_follow(chunk, module, JFR_NAME), &owner);
    }
    jfr_add_text(chunk, jfr_member(chunk, &record, JFR_NAME), &name);
    function.name = builder_string(builder, name.length ? text_slice(&name) : SLICE("[unknown]"));
    struct module module = {.path = builder_string(builder, text_slice(&owner))};
    struct jfr_method method = {builder_function(builder, function),
                                module.path ? builder_module(builder, module) : 0};
    text_free(&descriptor);
    text_free(&owner);
    text_free(&name);
    return method;
}

/* Whether the object has still to be added as item `*index`, which is otherwise set to where it is.
 * Only what is pooled, or null, can be met twice. */
static bool is_new(struct id_map *known, struct jfr_object object, uint32_t *index)
{
    uint32_t fresh = *index;
    if (object.constant != NO_INDEX || !object.at)
        *index = id_map_add(known, object.constant, fresh);
    return *index == fresh;
}

static uint32_t find_location(struct jfr_stacks *stacks, const struct jfr_record *frame)
{
    struct jfr_object object = jfr_member(stacks->chunk, frame, JFR_METHOD);
    uint32_t index = (uint32_t)stacks->methods.count;
    if (is_new(&stacks->method_of, object, &index)) {
        struct jfr_method method = read_method(stacks, object);
        VEC_PUSH(&stacks->methods, method);
    }
    uint32_t line = line_number((uint32_t)jfr_number(frame, JFR_LINE));
    uint32_t location = id_map_get(&stacks->location_of, id_pair(index, line));
    if (location != NO_INDEX)
        return location;
    struct jfr_method method = stacks->methods.items[index];
    struct frame only = {.function = method.function, .line = line};
    location = builder_location(stacks->builder, method.module, 0, &only, 1);
    return id_map_add(&stacks->location_of, id_pair(index, line), location);
}

static struct jfr_stack read_stack(struct jfr_stacks *stacks, struct jfr_object trace)
{
    struct jfr_chunk *chunk = stacks->chunk;
    struct jfr_record record, frame;
    jfr_open(chunk, trace, &record);
    struct jfr_stack stack = {.first = (uint32_t)stacks->locations.count,
                              .truncated = jfr_number(&record, JFR_TRUNCATED) != 0};
    const struct jfr_slot *frames = &record.slots[JFR_FRAMES];
    if (!jfr_has(&record, JFR_FRAMES) || !frames->field->array ||
        !builder_within(stacks->builder, frames->number, LIMIT_DEPTH, "frames in a stack"))
        return stack;
    struct jfr_cursor cursor = {frames->at, chunk->bytes.end};
    for (; stack.depth < frames->number && !chunk->error->failed; stack.depth++) {
        if (frames->field->pooled) {
            uint64_t key = jfr_take_integer(chunk, &cursor);
            jfr_open(chunk, jfr_find_constant(chunk, frames->field->type, key), &frame);
        } else {
            jfr_take_record(chunk, &cursor, frames->field->type, &frame);
        }
        uint32_t location = find_location(stacks, &frame);
        VEC_PUSH(&stacks->locations, location);
    }
    return stack;
}

uint32_t jfr_find_stack(struct jfr_stacks *stacks, struct jfr_object trace)
{
    uint32_t index = (uint32_t)stacks->stacks.count;
    if (is_new(&stacks->stack_of, trace, &index)) {
        VEC_RESERVE(&stacks->locations, 1);
        struct jfr_stack stack = read_stack(stacks, trace);
        VEC_PUSH(&stacks->stacks, stack);
    }
    return index;
}
