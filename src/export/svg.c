/* A flame graph as one SVG file, with the root at the top. It has no script: a tooltip is the title
 * of a box. */
#include "exporters.h"
#include "ncprof/analysis/tree.h"
#include "ncprof/base/printable.h"
#include "ncprof/present/columns.h"
#include "ncprof/present/facts.h"
#include "ncprof/present/fit.h"
#include "ncprof/present/rates.h"

/* In pixels. */
#define GRAPH_WIDTH 1200
#define MARGIN 10
#define ROW_HEIGHT 17
#define BASELINE 12
#define PADDING 3
#define COLUMN_WIDTH 7.25 /* of a monospaced font of 12 pixels */
#define LEAST_BOX_WIDTH 0.25
#define LEAST_OUTLINED_WIDTH 2 /* the outline would hide a narrower box */

#define LEAST_NAME_COLUMNS 4
#define CAPTION_COLUMNS ((size_t)(GRAPH_WIDTH / COLUMN_WIDTH))
#define NEUTRAL_COLOUR "#d4d4d4"
#define WAITING_COLOUR "#bcd4e6"

/* Triangles, since the name of an Objective-C method starts with a plus or a minus. */
#define GREW_MARK "\xe2\x96\xb2"
#define SHRANK_MARK "\xe2\x96\xbc"

struct flame_box {
    uint32_t node;
    double left;
    double width;
    uint32_t parent; /* among the boxes */
    bool is_drawn;
};

struct svg_writer {
    enum name_style style;
    const struct settings *settings;
    struct tree tree;
    struct figures figures;
    VEC(struct flame_box) boxes; /* level by level */
    struct text caption;         /* printable lines */
    size_t caption_lines;
    struct text *out;
};

static void add_markup_safe(struct text *out, struct slice printable)
{
    for (size_t i = 0; i < printable.length; i++) {
        char c = printable.start[i];
        if (c == '&')
            text_add_string(out, "&amp;");
        else if (c == '<')
            text_add_string(out, "&lt;");
        else if (c == '>')
            text_add_string(out, "&gt;");
        else
            text_add_char(out, c);
    }
}

/* Both sides count, so that what has gone has a box as well as what is new. */
static double node_size(const struct tree *tree, uint32_t node)
{
    struct weight total = tree_node(tree, node)->row.total;
    return (double)(view_side_amount(tree->view, total, SIDE_AFTER) +
                    view_side_amount(tree->view, total, SIDE_BEFORE));
}

static void place_children(struct svg_writer *writer, uint32_t index)
{
    struct flame_box parent = writer->boxes.items[index];
    struct tree *tree = &writer->tree;
    tree_open(tree, parent.node);
    size_t count = tree_node(tree, parent.node)->child_count;
    double children = 0;
    for (size_t rank = 0; rank < count; rank++)
        children += node_size(tree, tree_child(tree, parent.node, rank));
    /* Snapshots that head the tree have figures of their own, which add up to more than the root.
     */
    double whole = MAX(children, node_size(tree, parent.node)), left = parent.left;
    for (size_t rank = 0; whole > 0 && rank < count; rank++) {
        uint32_t child = tree_child(tree, parent.node, rank);
        double width = parent.width * node_size(tree, child) / whole;
        if (width >= LEAST_BOX_WIDTH)
            VEC_PUSH(&writer->boxes, (struct flame_box){child, left, width, .parent = index});
        left += width;
    }
}

/* A box that --drop-negative leaves out is drawn after all if it leads to one that stays. */
static void choose_drawn(struct svg_writer *writer)
{
    struct flame_box *boxes = writer->boxes.items;
    for (size_t i = writer->boxes.count; i-- > 1;) {
        boxes[i].is_drawn |= !settings_drop_row(writer->settings, writer->tree.view,
                                                &tree_node(&writer->tree, boxes[i].node)->row);
        boxes[boxes[i].parent].is_drawn |= boxes[i].is_drawn;
    }
}

/* Wraps the line, and empties it. */
static void add_caption(struct svg_writer *writer, struct text *line)
{
    struct text printable = {0};
    text_add_printable(&printable, text_slice(line), false);
    for (struct slice rest = text_slice(&printable); rest.length; writer->caption_lines++) {
        struct slice part = printable_head(rest, CAPTION_COLUMNS);
        size_t blank = slice_find_last(part, " ");
        if (part.length < rest.length && blank != SLICE_NOT_FOUND)
            part.length = blank + 1;
        text_format(&writer->caption, "%.*s\n", SLICE_ARGS(part));
        rest = slice_from(rest, part.length);
    }
    text_free(&printable);
    text_clear(line);
}

static void compose_caption(struct svg_writer *writer, const struct summary *summary)
{
    const struct view *view = writer->tree.view;
    struct text line = {0};
    text_format(&line,
                "%s: %s: ", profile_string(view->profile, view->profile->recording.title).start,
                profile_string(view->profile, view->metric->name).start);
    describe_total(view, &line);
    describe_waiting(summary, "; ", &line);
    add_caption(writer, &line);
    for (size_t i = 0; i < view->spec.steps.count; i++) {
        text_add_string(&line, i ? "; " : "Steps: ");
        describe_step(&view->spec.steps.items[i], &line);
    }
    add_caption(writer, &line);
    fact_list notes = {0};
    facts_add_notes(&notes, view, summary);
    for (size_t i = 0; i < notes.count; i++) {
        text_format(&line, "Note: %s", text_string(&notes.items[i].value));
        add_caption(writer, &line);
    }
    facts_free(&notes);
    text_add_string(&line, export_caveat(view->profile) ? export_caveat(view->profile) : "");
    add_caption(writer, &line);
    if (writer->tree.inverted)
        text_add_string(&line,
                        "Inverted: the first row is where stacks end, and callers are below.");
    add_caption(writer, &line);
    if (profile_compares(view->profile))
        text_add_string(&line,
                        "Red (" GREW_MARK ") grew, blue (" SHRANK_MARK ") shrank, and grey is "
                        "the same or within noise. A width is before and after together.");
    else if (!weight_is_zero(summary->waiting))
        text_add_string(&line, "Blue boxes mostly wait. --no-waiting draws only the work, and "
                               "--tagroot= merges the threads.");
    add_caption(writer, &line);
    text_free(&line);
}

/* The more of a box is change, the deeper its colour. */
static void add_change_colour(const struct svg_writer *writer, uint32_t node)
{
    enum {
        PALEST = 205,
        RANGE = 105
    };
    const struct view *view = writer->tree.view;
    struct weight total = tree_node(&writer->tree, node)->row.total;
    enum change change = figure_change(view, total);
    if (change != CHANGE_GREW && change != CHANGE_SHRANK) {
        text_add_string(writer->out, NEUTRAL_COLOUR);
        return;
    }
    double part = (double)view_amount(view, total) / node_size(&writer->tree, node);
    if (change == CHANGE_GREW)
        text_format(writer->out, "#ff%02x%02x", (unsigned)(PALEST - RANGE * part),
                    (unsigned)(PALEST - RANGE * part));
    else
        text_format(writer->out, "#%02x%02xff", (unsigned)(PALEST + RANGE * part),
                    (unsigned)(PALEST + RANGE * part / 2));
}

/* A name has the same colour in every picture. */
static const char *colour_of_name(struct slice name)
{
    static const char *const colours[] = {"#f6a96b", "#f9c06a", "#f2d475", "#f4977a",
                                          "#eab676", "#fbd19b", "#f0b49a"};
    size_t sum = 0;
    for (size_t i = 0; i < name.length; i++)
        sum += (unsigned char)name.start[i];
    return colours[sum % COUNT_OF(colours)];
}

static bool mostly_waits(const struct view *view, const struct node *node)
{
    return metric_counts_waiting(view->metric) &&
           weight_share((struct weight){{node->busy + node->unknown}}, node->row.total) < 0.5;
}

static void add_cell(const struct svg_writer *writer, const char *before, enum column column,
                     const struct row *row, struct text *tip)
{
    struct text cell = {0};
    column_text(&writer->figures, column, row, &cell);
    if (cell.length)
        text_format(tip, "%s%s", before,
                    slice_is(text_slice(&cell), "-") ? "0" : text_string(&cell));
    text_free(&cell);
}

static void add_figures(const struct svg_writer *writer, const struct row *row, struct text *tip)
{
    add_cell(writer, "\ntotal ", COLUMN_TOTAL, row, tip);
    add_cell(writer, ", ", COLUMN_TOTAL_SHARE, row, tip);
    if (profile_compares(writer->tree.view->profile)) {
        add_cell(writer, ", from ", COLUMN_TOTAL_BEFORE, row, tip);
        add_cell(writer, " to ", COLUMN_TOTAL_AFTER, row, tip);
        add_cell(writer, ", ", COLUMN_CHANGE, row, tip);
    }
    if (writer->tree.inverted)
        return;
    add_cell(writer, "\nself ", COLUMN_SELF, row, tip);
    add_cell(writer, ", ", COLUMN_SELF_SHARE, row, tip);
}

/* A change has a mark as well as a colour, for those who cannot tell the colours apart. The share
 * follows where there is room, since a picture that is pasted into a page has no tooltips. */
static void write_label(const struct svg_writer *writer, struct flame_box box, size_t top)
{
    if (box.width < 2 * PADDING + LEAST_NAME_COLUMNS * COLUMN_WIDTH)
        return;
    const struct view *view = writer->tree.view;
    const struct row *row = &tree_node(&writer->tree, box.node)->row;
    enum change change = figure_change(view, row->total);
    size_t columns = (size_t)((box.width - 2 * PADDING) / COLUMN_WIDTH);
    struct text label = {0};
    if (change == CHANGE_GREW || change == CHANGE_SHRANK)
        text_add_string(&label, change == CHANGE_GREW ? GREW_MARK : SHRANK_MARK);
    struct name_room room = {columns - printable_width(text_slice(&label)), writer->style, false};
    if (box.node == TREE_ROOT)
        text_add_string(&label, "all");
    else
        fit_group_name(&view->groups, row->group, room, &label);
    size_t name_end = label.length;
    if (change != CHANGE_NOISE && change != CHANGE_SAME)
        add_cell(writer, " ", COLUMN_TOTAL_SHARE, row, &label);
    if (printable_width(text_slice(&label)) > columns)
        label.length = name_end;
    text_format(writer->out, "<text x=\"%.2f\" y=\"%zu\">", box.left + PADDING, top + BASELINE);
    add_markup_safe(writer->out, text_slice(&label));
    text_add_string(writer->out, "</text>");
    text_free(&label);
}

static size_t row_top(size_t row)
{
    return MARGIN + row * ROW_HEIGHT;
}

static void write_box(const struct svg_writer *writer, struct flame_box box)
{
    const struct view *view = writer->tree.view;
    const struct node *node = tree_node(&writer->tree, box.node);
    size_t top = row_top(writer->caption_lines + 1 + node->depth);
    struct text name = {0}, tip = {0}, *out = writer->out;
    if (box.node == TREE_ROOT)
        text_add_string(&name, "all");
    else
        group_name(&view->groups, node->row.group, writer->style, &name);
    text_add_printable(&tip, text_slice(&name), false);
    add_figures(writer, &node->row, &tip);
    text_add_string(out, "<g><title>");
    add_markup_safe(out, text_slice(&tip));
    text_format(out, "</title><rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"",
                box.left, top, box.width, ROW_HEIGHT - 1);
    if (profile_compares(view->profile))
        add_change_colour(writer, box.node);
    else if (box.node == TREE_ROOT || group_is_label(&view->groups, node->row.group))
        text_add_string(out, NEUTRAL_COLOUR);
    else if (mostly_waits(view, node))
        text_add_string(out, WAITING_COLOUR);
    else
        text_add_string(out, colour_of_name(text_slice(&name)));
    text_add_string(out, box.width < LEAST_OUTLINED_WIDTH ? "\" class=\"thin\"/>" : "\"/>");
    write_label(writer, box, top);
    text_add_string(out, "</g>\n");
    text_free(&name);
    text_free(&tip);
}

static void write_head(const struct svg_writer *writer)
{
    size_t levels = tree_node(&writer->tree, VEC_LAST(&writer->boxes).node)->depth + 1;
    size_t height = row_top(writer->caption_lines + 1 + levels) + MARGIN;
    int width = GRAPH_WIDTH + 2 * MARGIN;
    text_format(writer->out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
                "viewBox=\"0 0 %d %zu\" font-size=\"12\" "
                "font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\">\n"
                "<style>svg{max-width:100%%;height:auto}g rect{stroke:#fff;stroke-width:.6}"
                "g .thin{stroke:none}g:hover rect{stroke:#000}</style>\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                width, height, width, height);
    struct slice rest = text_slice(&writer->caption), line;
    for (size_t row = 0; row < writer->caption_lines && slice_take_field(&rest, '\n', &line);
         row++) {
        text_format(writer->out, "<text x=\"%d\" y=\"%zu\"%s>", MARGIN, row_top(row) + BASELINE,
                    row ? "" : " font-weight=\"bold\"");
        add_markup_safe(writer->out, line);
        text_add_string(writer->out, "</text>\n");
    }
}

static void write_graph(struct svg_writer *writer, struct output *output)
{
    const struct view *view = writer->tree.view;
    VEC_PUSH(&writer->boxes, (struct flame_box){TREE_ROOT, MARGIN, GRAPH_WIDTH, .is_drawn = true});
    for (size_t i = 0;
         i < writer->boxes.count && export_goes_on(view, i, writer->boxes.count, output->error);
         i++)
        place_children(writer, (uint32_t)i);
    choose_drawn(writer);
    write_head(writer);
    for (size_t i = 0;
         i < writer->boxes.count && export_goes_on(view, i, writer->boxes.count, output->error);
         i++) {
        if (writer->boxes.items[i].is_drawn)
            write_box(writer, writer->boxes.items[i]);
        output_drain(output);
    }
    text_add_string(writer->out, "</svg>\n");
}

void export_svg(struct view *view, const struct export_request *request, struct output *output)
{
    if (view->metric->has_negative) {
        error_record(output->error,
                     "a flame graph cannot show negative values; compare with --diff, not --base");
        return;
    }
    const struct settings *settings = request->settings;
    enum sort_key sort = settings->sort == UNCHOSEN ? SORT_TOTAL : (enum sort_key)settings->sort;
    struct svg_writer writer = {
        .style = request->names, .settings = settings, .out = &output->buffer};
    struct summary summary;
    if (summary_build(&summary, view) && tree_build(&writer.tree, view, settings->invert, sort)) {
        amount whole = view_denominator(view, settings->relative ? summary.left : view->shared);
        writer.figures = (struct figures){view, certainty_of_samples(view), whole, SORT_TOTAL};
        compose_caption(&writer, &summary);
        write_graph(&writer, output);
    } else {
        error_record(output->error, "the export was cancelled");
    }
    tree_free(&writer.tree);
    VEC_FREE(&writer.boxes);
    text_free(&writer.caption);
}
