#include "perf.h"

#include "ncprof/base/limits.h"

struct perf_line {
    uint64_t address;
    uint32_t location; /* of a frame on its own; NO_INDEX until it is needed */
    bool source;
    bool inlined;
};

static uint32_t learn_line(struct perf_stack *stack, struct slice text)
{
    struct perf_line line = {.location = NO_INDEX};
    struct site site;
    line.source = !perf_read_frame(text, &site, &line.inlined);
    if (line.source && !perf_read_source(text, &site, &line.inlined))
        return NO_INDEX;
    if (!builder_within(stack->builder, stack->parsed.count + 1, LIMIT_ITEMS, "distinct frames"))
        return NO_INDEX;
    line.address = site.address;
    VEC_PUSH(&stack->parsed, line);
    return interner_add(&stack->lines, text);
}

static struct perf_line *pending_line(const struct perf_stack *stack, size_t position)
{
    return &stack->parsed.items[stack->pending.items[position]];
}

bool perf_stack_add(struct perf_stack *stack, struct slice line)
{
    uint32_t known = interner_find(&stack->lines, line);
    if (known == NO_INDEX && (known = learn_line(stack, line)) == NO_INDEX)
        return false;
    size_t count = stack->pending.count;
    if (stack->parsed.items[known].source && (!count || pending_line(stack, count - 1)->source))
        return false;
    VEC_PUSH(&stack->pending, known);
    return count < LIMIT_DEPTH ||
           builder_within(stack->builder, count + 1, LIMIT_DEPTH, "frames in one stack");
}

/* Where the location that starts at `position` ends. It runs through the frames inlined at one
 * address, up to the one that holds them, each with its source line. */
static size_t end_of_location(const struct perf_stack *stack, size_t position)
{
    size_t count = stack->pending.count;
    uint64_t address = pending_line(stack, position)->address;
    bool inlined;
    do {
        inlined = pending_line(stack, position++)->inlined;
        if (position < count && pending_line(stack, position)->source)
            inlined |= pending_line(stack, position++)->inlined;
    } while (inlined && position < count && pending_line(stack, position)->address == address);
    return position;
}

static void add_frame(struct perf_stack *stack, const struct site *site)
{
    struct builder *builder = stack->builder;
    struct function function = {.name = builder_string(builder, site->name),
                                .file = builder_string(builder, site->file)};
    VEC_PUSH(&stack->frames, (struct frame){.function = builder_function(builder, function),
                                            .line = line_number(site->line)});
}

static uint32_t make_location(struct perf_stack *stack, size_t position, size_t end)
{
    struct builder *builder = stack->builder;
    const struct slice *texts = stack->lines.keys.items;
    struct site site = {0};
    bool inlined;
    stack->frames.count = 0;
    while (position < end) {
        perf_read_frame(texts[stack->pending.items[position++]], &site, &inlined);
        if (position < end && pending_line(stack, position)->source)
            perf_read_source(texts[stack->pending.items[position++]], &site, &inlined);
        if (site.name.length)
            add_frame(stack, &site);
    }
    struct module module = {.path = builder_string(builder, site.module)};
    return builder_location(builder, module.path ? builder_module(builder, module) : 0,
                            site.address, stack->frames.items, stack->frames.count);
}

static uint32_t location_of(struct perf_stack *stack, size_t position, size_t end)
{
    if (end == position + 1) {
        struct perf_line *line = pending_line(stack, position);
        if (line->location == NO_INDEX)
            line->location = make_location(stack, position, end);
        return line->location;
    }
    const uint32_t *lines = stack->pending.items + position;
    struct slice key = {(const char *)lines, (end - position) * sizeof *lines};
    uint32_t run = interner_add(&stack->runs, key);
    if (run == stack->run_locations.count)
        VEC_PUSH(&stack->run_locations, make_location(stack, position, end));
    return stack->run_locations.items[run];
}

uint32_t perf_stack_sample(struct perf_stack *stack, uint32_t label_set)
{
    stack->locations.count = 0;
    for (size_t position = 0, end; position < stack->pending.count; position = end) {
        end = end_of_location(stack, position);
        VEC_PUSH(&stack->locations, location_of(stack, position, end));
    }
    stack->pending.count = 0;
    stack_id id = builder_stack(stack->builder, stack->locations.items, stack->locations.count);
    return builder_sample(stack->builder, (struct sample){id, .label_set = label_set});
}

void perf_stack_free(struct perf_stack *stack)
{
    VEC_FREE(&stack->pending);
    VEC_FREE(&stack->locations);
    interner_free(&stack->lines);
    VEC_FREE(&stack->parsed);
    interner_free(&stack->runs);
    VEC_FREE(&stack->run_locations);
    VEC_FREE(&stack->frames);
}
