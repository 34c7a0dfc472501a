/* speedscope's JSON: a shared list of frames, and a "sampled" profile for each thread. It is
 * written as it goes, since a document tree would be many times the size of the profile. */
#include "exporters.h"
#include "ncprof/base/printable.h"

struct speedscope_writer {
    const struct view *view;
    struct output *output;
    enum name_style style;
    struct spelled_traces spelled;
    uint32_t *frame_of; /* by spelling: its place in the list of frames, plus one */
    index_vec frames;   /* the spellings that are used */
    const char *unit;
    amount factor; /* from the metric's unit to that one */
};

static void add_json_character(struct text *out, uint32_t c)
{
    if (c == '"' || c == '\\')
        text_format(out, "\\%c", (int)c);
    else if (c >= ' ' && c <= '~')
        text_add_char(out, (char)c);
    else if (c <= 0xffff)
        text_format(out, "\\u%04x", c);
    else
        text_format(out, "\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
}

/* In ASCII, so that it is inert in a terminal. Stray bytes, which JSON cannot hold, and NUL, which
 * many of its readers cannot, are spelled out as they are on screen. */
static void add_json_string(struct text *out, struct slice raw)
{
    text_add_char(out, '"');
    while (raw.length) {
        uint32_t character;
        if (raw.start[0] && take_character(&raw, &character)) {
            add_json_character(out, character);
        } else {
            text_format(out, "\\\\x%02x", (unsigned char)raw.start[0]);
            raw = slice_from(raw, 1);
        }
    }
    text_add_char(out, '"');
}

static void add_group_name(struct text *out, const struct groups *groups, uint32_t group,
                           enum name_style style)
{
    struct text name = {0};
    group_name(groups, group, style, &name);
    add_json_string(out, text_slice(&name));
    text_free(&name);
}

static void spell_frame(const void *context, uint32_t group, struct text *out)
{
    const struct speedscope_writer *writer = context;
    const struct groups *groups = &writer->view->groups;
    text_add_string(out, "{\"name\":");
    add_group_name(out, groups, group, writer->style);
    struct slice file = group_file(groups, group);
    if (!file.length && groups->profile->recording.modules_split_functions)
        file = group_module(groups, group);
    if (file.length) {
        text_add_string(out, ",\"file\":");
        add_json_string(out, file);
    }
    text_add_char(out, '}');
}

static void choose_unit(struct speedscope_writer *writer)
{
    static const char *const known[] = {"nanoseconds", "microseconds", "milliseconds", "seconds",
                                        "bytes"};
    struct unit unit = writer->view->unit;
    writer->unit = "none";
    writer->factor = 1;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        struct unit candidate = unit_named(slice_of(known[i]));
        if (candidate.family == unit.family && candidate.factor <= unit.factor) {
            writer->unit = known[i];
            writer->factor = (amount)unit.factor / (amount)candidate.factor;
        }
    }
}

static void add_weight(const struct speedscope_writer *writer, struct weight weight)
{
    struct text *out = &writer->output->buffer;
    if (writer->factor == 1)
        view_exact(writer->view, weight, out);
    else
        text_add_exact(out, view_amount(writer->view, weight) * writer->factor);
}

static const struct trace *trace_at(const struct speedscope_writer *writer, size_t index)
{
    return &writer->spelled.traces.rows.items[index];
}

/* Its group; NO_INDEX unless threads are the tree's first level. */
static uint32_t thread_of(const struct speedscope_writer *writer, size_t index)
{
    if (!writer->view->implied_roots)
        return NO_INDEX;
    struct stack stack =
        view_rooted_stack(writer->view, trace_at(writer, index)->sample, writer->spelled.buffer);
    return stack.items[stack.depth - 1];
}

static uint32_t frame_of(struct speedscope_writer *writer, uint32_t group)
{
    uint32_t spelling = writer->spelled.of_group[group];
    if (!writer->frame_of[spelling]) {
        VEC_PUSH(&writer->frames, spelling);
        writer->frame_of[spelling] = (uint32_t)writer->frames.count;
    }
    return writer->frame_of[spelling] - 1;
}

static void write_samples(struct speedscope_writer *writer, const index_vec *stacks)
{
    struct output *output = writer->output;
    for (size_t i = 0;
         i < stacks->count && export_goes_on(writer->view, i, stacks->count, output->error); i++) {
        struct stack stack = view_stack(writer->view, trace_at(writer, stacks->items[i])->sample,
                                        writer->spelled.buffer);
        text_add_string(&output->buffer, i ? ",\n" : "\n");
        for (size_t level = 0; level < stack.depth; level++) {
            text_add_char(&output->buffer, level ? ',' : '[');
            text_add_integer(&output->buffer,
                             frame_of(writer, stack.items[stack.depth - 1 - level]));
        }
        text_add_char(&output->buffer, ']');
        output_drain(output);
    }
}

/* Returns their sum. */
static struct weight write_weights(const struct speedscope_writer *writer, const index_vec *stacks)
{
    struct weight total = {0};
    for (size_t i = 0; i < stacks->count && output_drain(writer->output); i++) {
        struct weight weight = trace_at(writer, stacks->items[i])->weight;
        if (i)
            text_add_char(&writer->output->buffer, ',');
        add_weight(writer, weight);
        weight_add(&total, weight);
    }
    return total;
}

static void write_profile(struct speedscope_writer *writer, const index_vec *stacks)
{
    const struct view *view = writer->view;
    struct text *out = &writer->output->buffer;
    uint32_t thread = stacks->count ? thread_of(writer, stacks->items[0]) : NO_INDEX;
    text_add_string(out, "{\"type\":\"sampled\",\"name\":");
    if (thread == NO_INDEX)
        add_json_string(out, profile_string(view->profile, view->metric->name));
    else
        add_group_name(out, &view->groups, thread, NAMES_RAW);
    text_format(out, ",\"unit\":\"%s\",\"samples\":[", writer->unit);
    write_samples(writer, stacks);
    text_add_string(out, "],\n\"weights\":[");
    struct weight total = write_weights(writer, stacks);
    text_add_string(out, "],\n\"startValue\":0,\"endValue\":");
    add_weight(writer, total);
    text_add_char(out, '}');
}

static void write_profiles(struct speedscope_writer *writer)
{
    struct id_map places = {0};
    VEC(index_vec) threads = {0};
    VEC_PAD(&threads, 1); /* speedscope opens no file without a profile */
    for (uint32_t i = 0; i < writer->spelled.traces.rows.count; i++) {
        if (weight_is_zero(trace_at(writer, i)->weight))
            continue;
        uint32_t thread = thread_of(writer, i);
        size_t place = id_map_add(&places, thread, (uint32_t)places.count);
        VEC_PAD(&threads, place + 1);
        VEC_PUSH(&threads.items[place], i);
    }
    for (size_t i = 0; i < threads.count; i++) {
        text_add_string(&writer->output->buffer, i ? ",\n" : "\n");
        write_profile(writer, &threads.items[i]);
        VEC_FREE(&threads.items[i]);
    }
    VEC_FREE(&threads);
    id_map_free(&places);
}

static void write_document(struct speedscope_writer *writer)
{
    const struct profile *profile = writer->view->profile;
    struct text *out = &writer->output->buffer;
    text_add_string(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                         "\"exporter\":\"ncprof@" PACKAGE_VERSION "\",\"name\":");
    struct text title = {0};
    text_add(&title, profile_string(profile, profile->recording.title));
    if (export_caveat(profile))
        text_format(&title, " (%s)", export_caveat(profile));
    add_json_string(out, text_slice(&title));
    text_free(&title);

    text_add_string(out, ",\n\"profiles\":[");
    write_profiles(writer);
    text_add_string(out, "],\n\"shared\":{\"frames\":[");
    for (size_t i = 0; i < writer->frames.count && output_drain(writer->output); i++) {
        text_add_string(out, i ? ",\n" : "\n");
        text_add(out, writer->spelled.spellings.keys.items[writer->frames.items[i]]);
    }
    text_add_string(out, "]}}\n");
}

static bool check_signs(const struct traces *traces, struct error *error)
{
    for (size_t i = 0; i < traces->rows.count; i++)
        if (traces->rows.items[i].weight.side[SIDE_AFTER] < 0)
            return error_set(error, "speedscope draws each weight as a width, so it cannot hold "
                                    "this profile's negative values; export as pprof or folded");
    return true;
}

void export_speedscope(struct view *view, const struct export_request *request,
                       struct output *output)
{
    if (profile_compares(view->profile)) {
        error_record(output->error, "speedscope has one weight for each stack, so it cannot hold "
                                    "a comparison; export as pprof or folded");
        return;
    }
    struct speedscope_writer writer = {
        .view = view,
        .output = output,
        .style = request->names,
        .spelled = {spell_frame, &writer, .traces.key = TRACES_BY_THREAD},
        .frame_of = allocate(view->groups.list.count, sizeof *writer.frame_of),
    };
    choose_unit(&writer);
    if (spelled_traces_build(&writer.spelled, view, output->error) &&
        check_signs(&writer.spelled.traces, output->error))
        write_document(&writer);
    spelled_traces_free(&writer.spelled);
    free(writer.frame_of);
    VEC_FREE(&writer.frames);
}
