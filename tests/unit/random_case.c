/* Makes the random profile. */
#include "random_case.h"

#include <stdio.h>

#include "ncprof/model/builder.h"
#include "unit.h"

#define LOCATIONS 40
#define MOST_INLINED 6
#define MOST_LOCATIONS 24 /* in a stack */

const char *const random_case_keys[RANDOM_CASE_LABELS] = {"thread", "state", "bytes"};

struct place {
    uint32_t location;
    const struct plain_frame *frames[MOST_INLINED]; /* innermost first */
    size_t count;
};

struct maker {
    struct random_case *random_case;
    struct builder builder;
    struct place places[LOCATIONS];
    size_t place_count;
    size_t deepest;
    bool negative;
};

unsigned random_case_pick(struct random_case *random_case, size_t bound)
{
    random_case->random =
        random_case->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)((random_case->random >> 33) % MAX(bound, 1));
}

static void name_row(const struct random_case *random_case, struct plain_frame *frame,
                     enum grouping grouping)
{
    struct text row = {0};
    bool placed = frame->is_code && (grouping == BY_LINES || grouping == BY_ADDRESSES);
    bool is_label = !frame->is_code && strcmp(frame->name, NO_STACK_NAME) != 0;
    const char *module = *frame->module ? strrchr(frame->module, '/') + 1 : "";
    if (frame->is_code && grouping == BY_FILES) {
        text_add_string(&row, *frame->file ? frame->file : "[no file]");
    } else if (frame->is_code && grouping == BY_MODULES) {
        text_add_string(&row, *module ? module : "[no module]");
    } else if (frame->is_code && grouping == BY_PACKAGES) {
        text_add_string(&row, *module ? module : "[no package]");
    } else {
        text_add_string(&row, frame->name);
        if (placed && (*frame->file || frame->line))
            text_format(&row, " %s", frame->file);
        if (placed && frame->line)
            text_format(&row, ":%u", frame->line);
        if (grouping == BY_ADDRESSES && frame->address)
            text_format(&row, " 0x%x", frame->address);
        if (random_case->modules_split && !random_case->comparison && !is_label)
            text_format(&row, " (in %s)", module);
    }
    snprintf(frame->rows[grouping], RANDOM_CASE_NAME, "%s", text_string(&row));
    text_free(&row);
}

const struct plain_frame *random_case_frame(struct random_case *random_case,
                                            struct plain_frame frame)
{
    if (!frame.is_code) {
        frame.file = frame.module = "";
        for (size_t i = 0; i < random_case->frame_count; i++)
            if (strcmp(random_case->frames[i].name, frame.name) == 0)
                return &random_case->frames[i];
    }
    for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
        name_row(random_case, &frame, grouping);
    assert_true(random_case->frame_count < RANDOM_CASE_FRAMES);
    random_case->frames[random_case->frame_count] = frame;
    return &random_case->frames[random_case->frame_count++];
}

static string_id string_of(struct maker *maker, const char *string)
{
    return builder_string(&maker->builder, slice_of(string));
}

/* Names, files and modules are drawn apart, so that namesakes turn up in each. */
static void add_place(struct maker *maker, struct place *place)
{
    static const char *const names[] = {"main", "f1", "f2",  "f3",   "f4",
                                        "g1",   "g2", "a;b", "poll", "files:x"};
    static const char *const files[] = {"", "src/one.c", "src/two.c", "lib/one.c"};
    static const char *const modules[] = {"", "/bin/app", "/usr/libc.so", "/opt/libc.so"};
    struct random_case *random_case = maker->random_case;
    struct plain_frame plain = {.module = modules[random_case_pick(random_case, COUNT_OF(modules))],
                                .is_code = true};
    plain.address = random_case_pick(random_case, 8) * 16;
    struct frame frames[MOST_INLINED];
    place->count =
        random_case_pick(random_case, 4) ? 1 : 1 + random_case_pick(random_case, MOST_INLINED);
    for (size_t i = 0; i < place->count; i++) {
        snprintf(plain.name, RANDOM_CASE_NAME, "%s",
                 names[random_case_pick(random_case, COUNT_OF(names))]);
        plain.file = files[random_case_pick(random_case, COUNT_OF(files))];
        plain.line = random_case_pick(random_case, 4);
        plain.inlined = i + 1 < place->count;
        place->frames[i] = random_case_frame(random_case, plain);
        struct function function = {.name = string_of(maker, plain.name),
                                    .file = string_of(maker, plain.file),
                                    .start_line = 1};
        frames[i] = (struct frame){.function = builder_function(&maker->builder, function),
                                   .line = plain.line};
    }
    uint32_t module =
        builder_module(&maker->builder, (struct module){.path = string_of(maker, plain.module)});
    place->location =
        builder_location(&maker->builder, module, plain.address, frames, place->count);
}

static uint32_t add_labels(struct maker *maker, struct plain_sample *sample)
{
    static const char *const values[RANDOM_CASE_LABELS][4] = {{"ui", "io", "pool", NULL},
                                                              {"waiting", "running", NULL, NULL},
                                                              {"512B", "1024B", "4096B", NULL}};
    struct label labels[RANDOM_CASE_LABELS + 1];
    size_t count = 0;
    for (size_t key = 0; key < RANDOM_CASE_LABELS; key++) {
        const char *value = sample->labels[key] =
            values[key][random_case_pick(maker->random_case, 4)];
        if (value && key == KEY_BYTES)
            labels[count++] = (struct label){.key = string_of(maker, random_case_keys[key]),
                                             .number = strtol(value, NULL, 10)};
        else if (value)
            labels[count++] =
                builder_text_label(&maker->builder, random_case_keys[key], slice_of(value));
    }
    return builder_labels(&maker->builder, labels, count);
}

/* Outer frames are drawn from fewer places, so that stacks share their roots as real ones do. */
static stack_id add_stack(struct maker *maker, struct plain_stack *stack)
{
    struct random_case *random_case = maker->random_case;
    const struct place *places[MOST_LOCATIONS];
    size_t depth = random_case_pick(random_case, maker->deepest + 1);
    for (size_t i = 0; i < depth; i++) {
        places[i] =
            &maker->places[random_case_pick(random_case, MIN(2 + 2 * i, maker->place_count))];
        for (size_t at = places[i]->count; at-- > 0;)
            stack->frames[stack->depth++] = places[i]->frames[at];
    }
    if (!depth)
        stack->frames[stack->depth++] =
            random_case_frame(random_case, (struct plain_frame){.name = NO_STACK_NAME});
    uint32_t locations[MOST_LOCATIONS];
    for (size_t i = 0; i < depth; i++)
        locations[i] = places[i]->location;
    return builder_stack_from_root(&maker->builder, locations, depth);
}

static void add_sample(struct maker *maker)
{
    struct random_case *random_case = maker->random_case;
    struct plain_sample sample = {.value = (int64_t)random_case_pick(random_case, 9) -
                                           (maker->negative ? 4 : 0)};
    sample.value *= random_case_pick(random_case, 50) ? 1 : INT64_C(1) << 36;
    if (random_case->comparison &&
        (!random_case->samples.count || random_case_pick(random_case, 2)))
        sample.side = SIDE_BEFORE;
    struct sample stored = {.stack = add_stack(maker, &sample.stack), .side = sample.side};
    stored.label_set = add_labels(maker, &sample);
    builder_add_values(&maker->builder, builder_append_sample(&maker->builder, stored),
                       (int64_t[]){1, sample.value});
    const char *state = sample.labels[KEY_STATE];
    const char *leaf = sample.stack.frames[sample.stack.depth - 1]->name;
    bool said_running = state && strcmp(state, "running") == 0;
    sample.waits =
        !said_running && (strcmp(leaf, "poll") == 0 || (state && strcmp(state, "waiting") == 0));
    sample.runs = said_running || (!sample.waits && strcmp(leaf, NO_STACK_NAME) != 0);
    random_case->whole.side[sample.side] += llabs(sample.value);
    VEC_PUSH(&random_case->samples, sample);
}

static bool has_value_on_both_sides(const struct random_case *random_case, size_t key)
{
    const struct plain_sample *samples = random_case->samples.items;
    for (size_t a = 0; a < random_case->samples.count; a++)
        for (size_t b = 0; samples[a].labels[key] && b < a; b++)
            if (samples[a].side != samples[b].side &&
                samples[a].labels[key] == samples[b].labels[key])
                return true;
    return false;
}

struct random_case *random_case_new(uint64_t seed, size_t samples)
{
    struct random_case *random_case = allocate(1, sizeof *random_case);
    random_case->seed = seed;
    random_case->random = seed * UINT64_C(0x9e3779b97f4a7c15);
    random_case->comparison = samples && !random_case_pick(random_case, 3);
    random_case->modules_split = !random_case_pick(random_case, 3);
    random_case->counts_waiting = !random_case_pick(random_case, 3);
    random_case->threads_lead = random_case->counts_waiting;
    random_case->spec.metric = 1;

    struct error error = {0};
    struct maker maker = {.random_case = random_case,
                          .negative = !random_case_pick(random_case, 2)};
    maker.place_count = 1 + random_case_pick(random_case, LOCATIONS);
    maker.deepest = samples > 1000 ? MOST_LOCATIONS : 1 + random_case_pick(random_case, 8);
    builder_start(&maker.builder, &error);
    struct recording *recording = maker.builder.recording;
    recording->files[SIDE_BEFORE] = random_case->comparison;
    builder_metric(&maker.builder, SLICE("samples"), SLICE("count"));
    builder_metric(&maker.builder, SLICE("time"), SLICE("ns"));
    builder_metric_at(&maker.builder, 1)->subject =
        random_case->counts_waiting ? SUBJECT_WALL : SUBJECT_CPU;
    recording->modules_split_functions = random_case->modules_split;
    recording->thread_key = random_case->counts_waiting ? string_of(&maker, LABEL_THREAD) : 0;
    for (size_t i = 0; i < maker.place_count; i++)
        add_place(&maker, &maker.places[i]);
    for (size_t i = 0; i < samples; i++)
        add_sample(&maker);
    for (size_t key = 0; key < RANDOM_CASE_LABELS; key++)
        random_case->tells_stacks_apart[key] =
            !random_case->comparison || has_value_on_both_sides(random_case, key);
    random_case->profile = builder_finish(&maker.builder);
    assert_non_null(random_case->profile);
    return random_case;
}

void random_case_free(struct random_case *random_case)
{
    profile_free(random_case->profile);
    steps_free(&random_case->spec.steps);
    VEC_FREE(&random_case->samples);
    free(random_case);
}

struct plain_stack plain_grouped(const struct plain_stack *stack, enum grouping grouping)
{
    struct plain_stack grouped = {0};
    for (size_t i = 0; i < stack->depth; i++)
        if (!i || !grouping_spans_functions(grouping) ||
            strcmp(stack->frames[i]->rows[grouping], stack->frames[i - 1]->rows[grouping]) != 0)
            grouped.frames[grouped.depth++] = stack->frames[i];
    return grouped;
}
