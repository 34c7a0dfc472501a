#include "perf.h"

#include "ncprof/base/limits.h"

struct perf_line {
    uint64_t address;
    /* Of a frame on its own, and as PERF_KERNEL_CALLER; NO_INDEX until they are needed. */
    uint32_t location;
    uint32_t caller_location;
    bool source;
    bool inlined;
    uint32_t last_follower; /* the line that came after it last time, or NO_INDEX */
};

static uint32_t learn_line(struct perf_stack *stack, struct slice text)
{
    struct perf_line line = {
        .location = NO_INDEX, .caller_location = NO_INDEX, .last_follower = NO_INDEX};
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

/* NO_INDEX if it is neither a frame nor a source line. A frame mostly has the caller that it had
 * last time, which is quicker to try than to look the line up. */
static uint32_t find_line(struct perf_stack *stack, struct slice line)
{
    size_t count = stack->pending.count;
    uint32_t known = count ? pending_line(stack, count - 1)->last_follower : NO_INDEX;
    if (known != NO_INDEX && slice_equal(stack->lines.keys.items[known], line))
        return known;
    known = interner_find(&stack->lines, line);
    if (known == NO_INDEX)
        known = learn_line(stack, line);
    if (count)
        pending_line(stack, count - 1)->last_follower = known;
    return known;
}

bool perf_stack_add(struct perf_stack *stack, struct slice line)
{
    uint32_t known = find_line(stack, line);
    if (known == NO_INDEX)
        return false;
    size_t count = stack->pending.count;
    if (stack->parsed.items[known].source && (!count || pending_line(stack, count - 1)->source))
        return false;
    VEC_PUSH(&stack->pending, known);
    return builder_within(stack->builder, count + 1, LIMIT_DEPTH, "frames in one stack");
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

static struct slice pending_text(const struct perf_stack *stack, size_t position)
{
    return stack->lines.keys.items[stack->pending.items[position]];
}

static void add_frame(struct perf_stack *stack, const struct site *site)
{
    struct builder *builder = stack->builder;
    struct function function = {.name = builder_string(builder, site->name),
                                .file = builder_string(builder, site->file)};
    VEC_PUSH(&stack->frames, (struct frame){.function = builder_function(builder, function),
                                            .line = line_number(site->line)});
    VEC_PUSH(&stack->modules.names, function.name);
}

static uint32_t module_of_line(struct perf_stack *stack, size_t position)
{
    struct site site;
    bool inlined;
    perf_read_frame(pending_text(stack, position), &site, &inlined);
    return stack->placer.place(stack->placer.context, &site, PERF_CHAINED);
}

static uint32_t make_location(struct perf_stack *stack, size_t position, size_t end, bool caller)
{
    enum perf_role role = caller ? PERF_KERNEL_CALLER : PERF_CHAINED;
    if (!position && !slice_starts(pending_text(stack, 0), "\t"))
        role = PERF_SAMPLED;
    struct perf_location made = {.first_name = stack->modules.names.count};
    struct site site = {0};
    stack->frames.count = 0;
    while (position < end) {
        perf_read_frame(pending_text(stack, position++), &site, &made.is_inlined);
        if (position < end && pending_line(stack, position)->source)
            perf_read_source(pending_text(stack, position++), &site, &made.is_inlined);
        if (site.name.length)
            add_frame(stack, &site);
    }
    made.name_count = stack->frames.count;
    made.symbol_offset = site.symbol_offset;
    made.module = stack->placer.place(stack->placer.context, &site, role);
    if (made.is_inlined && end < stack->pending.count)
        made.caller_module = module_of_line(stack, end);
    made.location = builder_location(stack->builder, made.module, site.address, stack->frames.items,
                                     stack->frames.count);
    VEC_PUSH(&stack->modules.locations, made);
    return made.location;
}

static uint32_t location_of(struct perf_stack *stack, size_t position, size_t end, bool caller)
{
    if (end == position + 1) {
        struct perf_line *line = pending_line(stack, position);
        uint32_t *location = caller ? &line->caller_location : &line->location;
        if (*location == NO_INDEX)
            *location = make_location(stack, position, end, caller);
        return *location;
    }
    stack->run_key.count = 0;
    VEC_PUSH(&stack->run_key, caller);
    VEC_APPEND(&stack->run_key, stack->pending.items + position, end - position);
    struct slice key = {(const char *)stack->run_key.items,
                        stack->run_key.count * sizeof(uint32_t)};
    uint32_t run = interner_add(&stack->runs, key);
    if (run == stack->run_locations.count)
        VEC_PUSH(&stack->run_locations, make_location(stack, position, end, caller));
    return stack->run_locations.items[run];
}

uint32_t perf_stack_sample(struct perf_stack *stack, uint32_t label_set)
{
    stack->locations.count = 0;
    bool callee_in_kernel = false;
    for (size_t position = 0, end; position < stack->pending.count; position = end) {
        bool in_kernel = is_kernel_address(pending_line(stack, position)->address);
        bool caller = in_kernel && callee_in_kernel;
        end = end_of_location(stack, position);
        VEC_PUSH(&stack->locations, location_of(stack, position, end, caller));
        callee_in_kernel = in_kernel;
    }
    stack->pending.count = 0;
    stack_id id = builder_stack(stack->builder, stack->locations.items, stack->locations.count);
    return builder_sample(stack->builder, (struct sample){id, .label_set = label_set});
}

/* How the other lines of a text compare with one of them. */
struct line_survey {
    size_t frames;
    size_t with_module;
    size_t with_offset;
    bool is_start_of_another;
};

static struct line_survey survey_lines(const struct perf_stack *stack, uint32_t line)
{
    struct line_survey survey = {0};
    struct slice own = stack->lines.keys.items[line];
    for (uint32_t i = 0; i < stack->parsed.count; i++) {
        struct slice other = stack->lines.keys.items[i];
        if (i == line || stack->parsed.items[i].source)
            continue;
        survey.frames++;
        survey.with_module += perf_names_module(other);
        survey.with_offset += slice_contains(other, "+0x");
        survey.is_start_of_another |= slice_equal(slice_head(other, own.length), own);
    }
    return survey;
}

bool perf_stack_stops_short(const struct perf_stack *stack, enum perf_ending ending)
{
    if (!stack->pending.count)
        return false;
    size_t last = stack->pending.count - 1;
    const struct perf_line *line = pending_line(stack, last);
    struct slice text = pending_text(stack, last);
    bool is_new = line->location == NO_INDEX && line->caller_location == NO_INDEX;
    if (!is_new || line->source || perf_names_module(text))
        return false;
    if (perf_stops_in_module(text))
        return true;
    if (ending == PERF_MORE_TEXT ||
        (ending == PERF_NEWLINE && !builder_sample_count(stack->builder)))
        return false;
    struct line_survey others = survey_lines(stack, stack->pending.items[last]);
    if (2 * others.with_module > others.frames)
        return true;
    bool lacks_offset = 2 * others.with_offset > others.frames && !slice_contains(text, "+0x") &&
                        !slice_ends(text, "[unknown]");
    return ending == PERF_NOTHING && (lacks_offset || others.is_start_of_another);
}

void perf_stack_finish(struct perf_stack *stack)
{
    perf_modules_finish(&stack->modules, stack->builder);
    VEC_FREE(&stack->pending);
    VEC_FREE(&stack->locations);
    interner_free(&stack->lines);
    VEC_FREE(&stack->parsed);
    interner_free(&stack->runs);
    VEC_FREE(&stack->run_key);
    VEC_FREE(&stack->run_locations);
    VEC_FREE(&stack->frames);
}
