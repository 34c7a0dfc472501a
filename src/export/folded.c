/* Folded stacks: "root;...;leaf COUNT", or "root;...;leaf BEFORE AFTER" for a comparison. */
#include "exporters.h"
#include "ncprof/base/printable.h"
#include "ncprof/formats/exported.h"
#include "ncprof/io/clean.h"

struct folded_writer {
    const struct view *view;
    enum name_style style;
    bool *has_namesake;
    struct spelled_traces spelled;
};

static bool leaves_bracket_open(struct slice name)
{
    size_t open = 0;
    for (size_t i = 0; i < name.length; i++) {
        if (name.start[i] == '[')
            open++;
        else if (name.start[i] == ']' && open)
            open--;
    }
    return open > 0;
}

/* Ruby's #<Class:File> is not taken for a comment. */
static bool starts_as_markup(struct slice name)
{
    return (slice_starts(name, "#") && !slice_starts(name, "#<")) || is_fence(name) ||
           slice_starts(name, ">");
}

/* Takes one character. */
static void add_escaped(struct text *out, struct slice *name)
{
    text_format(out, "\\x%02x", (unsigned char)name->start[0]);
    *name = slice_from(*name, 1);
}

/* Spells out what a reader would take for the end of a frame, for padding or for an escape, and
 * brackets that would swallow the frames after them. */
static void add_frame_name(struct text *out, struct slice name)
{
    bool unbalanced = leaves_bracket_open(name);
    for (struct slice rest = name; rest.length;) {
        unsigned char c = (unsigned char)rest.start[0];
        bool at_edge = rest.length == name.length || rest.length == 1;
        if (c == ';' || c < ' ' || (c == '[' && unbalanced) || (c == ' ' && at_edge) ||
            (c == '\\' && folded_escaped_byte(rest) >= 0)) {
            add_escaped(out, &rest);
        } else {
            text_add_char(out, (char)c);
            rest = slice_from(rest, 1);
        }
    }
}

/* By group: whether it has a namesake in another module. For the caller to free. */
static bool *find_namesakes(const struct groups *groups)
{
    bool *shared = allocate(groups->list.count, sizeof *shared);
    if (!groups->profile->recording.modules_split_functions || groups->grouping != BY_FUNCTIONS)
        return shared;
    struct interner names = {0};
    struct id_map first_named = {0};
    struct text name = {0};
    for (uint32_t group = 0; group < groups->list.count; group++) {
        text_clear(&name);
        group_name(groups, group, NAMES_RAW, &name);
        uint32_t first = id_map_add(&first_named, interner_add(&names, text_slice(&name)), group);
        if (first != group)
            shared[first] = shared[group] = true;
    }
    interner_free(&names);
    id_map_free(&first_named);
    text_free(&name);
    return shared;
}

static void spell_frame(const void *context, uint32_t group, struct text *out)
{
    const struct folded_writer *writer = context;
    struct text name = {0}, escaped = {0};
    group_name(&writer->view->groups, group, writer->style, &name);
    struct slice module = group_module(&writer->view->groups, group);
    if (writer->has_namesake[group] && module.length && !slice_contains(text_slice(&name), " (in "))
        text_format(&name, " (in %.*s)", SLICE_ARGS(module));
    add_frame_name(&escaped, name.length ? text_slice(&name) : SLICE("[unknown]"));
    text_add_printable(out, text_slice(&escaped), false);
    text_free(&name);
    text_free(&escaped);
}

/* The offset of the blank in a name that ends as "worker 12" does, else SLICE_NOT_FOUND. */
static size_t blank_before_number(struct slice name)
{
    size_t blank = slice_find_last(name, " ");
    struct decimal number;
    return blank != SLICE_NOT_FOUND && parse_decimal(slice_from(name, blank + 1), &number)
               ? blank
               : SLICE_NOT_FOUND;
}

/* Readers take a file for a comparison when its lines, but for a title, end in two numbers. */
static bool would_pass_for_comparison(const struct folded_writer *writer)
{
    const struct spelled_traces *spelled = &writer->spelled;
    size_t lines = 0, numbered = 0;
    for (size_t i = 0; i < spelled->spellings.keys.count; i++)
        numbered += blank_before_number(spelled->spellings.keys.items[i]) != SLICE_NOT_FOUND;
    if (!numbered)
        return false;
    numbered = 0;
    for (const struct trace *row = spelled->traces.rows.items;
         row < spelled->traces.rows.items + spelled->traces.rows.count; row++) {
        struct slice leaf =
            spelling_of(spelled, view_stack(writer->view, row->sample, spelled->buffer).items[0]);
        lines += !weight_is_zero(row->weight);
        numbered += !weight_is_zero(row->weight) && blank_before_number(leaf) != SLICE_NOT_FOUND;
    }
    return numbered > lines / 2;
}

static void add_stack(struct text *out, const struct spelled_traces *spelled, struct stack stack,
                      bool escapes_number)
{
    for (size_t i = stack.depth; i-- > 0;) {
        struct slice name = spelling_of(spelled, stack.items[i]);
        if (i + 1 < stack.depth)
            text_add_char(out, ';');
        else if (starts_as_markup(name))
            add_escaped(out, &name);
        size_t blank = escapes_number && !i ? blank_before_number(name) : SLICE_NOT_FOUND;
        if (blank != SLICE_NOT_FOUND) {
            text_add(out, slice_head(name, blank));
            name = slice_from(name, blank);
            add_escaped(out, &name);
        }
        text_add(out, name);
    }
}

static void write_lines(const struct folded_writer *writer, struct output *output)
{
    const struct view *view = writer->view;
    const struct traces *traces = &writer->spelled.traces;
    struct text *out = &output->buffer;
    if (export_caveat(view->profile))
        text_format(out, "# %s\n", export_caveat(view->profile));
    bool two_counts = profile_compares(view->profile);
    bool escapes_number = !two_counts && would_pass_for_comparison(writer);
    for (size_t i = 0;
         i < traces->rows.count && export_goes_on(view, i, traces->rows.count, output->error);
         i++) {
        const struct trace *row = &traces->rows.items[i];
        if (weight_is_zero(row->weight))
            continue;
        add_stack(out, &writer->spelled, view_stack(view, row->sample, writer->spelled.buffer),
                  escapes_number);
        if (two_counts) {
            text_add_char(out, ' ');
            view_side_exact(view, row->weight, SIDE_BEFORE, out);
        }
        text_add_char(out, ' ');
        view_side_exact(view, row->weight, SIDE_AFTER, out);
        text_add_char(out, '\n');
        output_drain(output);
    }
}

void export_folded(struct view *view, const struct export_request *request, struct output *output)
{
    struct folded_writer writer = {view,
                                   request->names,
                                   find_namesakes(&view->groups),
                                   {.spell = spell_frame, .context = &writer}};
    if (spelled_traces_build(&writer.spelled, view, output->error))
        write_lines(&writer, output);
    spelled_traces_free(&writer.spelled);
    free(writer.has_namesake);
}
