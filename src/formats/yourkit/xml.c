/* Views as XML: <view> holds nested <node> elements, with the cells as attributes. Exports can be
 * gigabytes long, so they are streamed. */
#include "view.h"

#include "ncprof/io/xml.h"

#define VIEW_TAG "<view description="

/* The shape is told without a parser, so that every build can rank and name a view. */
bool yourkit_find_xml(struct slice head, struct view_shape *shape)
{
    struct slice view = slice_from(head, slice_find(head, VIEW_TAG)), name, value;
    size_t first = slice_find(view, "<node");
    if (view.length == 0)
        return false;
    struct slice title = slice_head(view, first), node = slice_from(view, first);
    *shape = (struct view_shape){.by_thread = slice_contains(title, "y thread")};
    slice_take_prefix(&node, "<node");
    while (slice_take_field(&node, '"', &name) && !slice_contains(name, ">") &&
           slice_take_field(&node, '"', &value))
        shape->has[yourkit_column(name)] = true;
    shape->tree = shape->has[YOURKIT_CALL_TREE] || slice_contains(title, "Call tree");
    if (!shape->tree && !slice_contains(title, "Method list") && !slice_contains(title, "spots"))
        shape->has[YOURKIT_NAME] = false;
    return true;
}

static void start_element(struct xml_reader *xml, const char *tag, const char **attributes)
{
    struct export_view *view = xml->context;
    struct view_row row = {.depth = xml->depth, .line = xml_line(xml)};
    if (row.depth == 0)
        return;
    for (; *attributes; attributes += 2)
        row.cells[yourkit_column(slice_of(attributes[0]))] = slice_of(attributes[1]);
    if (strcmp(tag, "node") == 0 && (view->shape.tree || row.depth == 1))
        yourkit_add_row(view, &row);
    else
        builder_skip_line(view->loader->builder, row.line,
                          "with an element that is no row of the view");
}

static void pass_over(struct xml_reader *xml, uint64_t line)
{
    const struct export_view *view = xml->context;
    builder_skip_line(view->loader->builder, line, "outside the view");
}

bool yourkit_load_xml(struct loader *loader, const struct view_shape *shape)
{
    struct export_view view;
    struct xml_reader xml = {.input = loader->input,
                             .error = loader->error,
                             .root = VIEW_TAG,
                             .may_be_cut = true,
                             .context = &view,
                             .start = start_element,
                             .pass_over = pass_over};
    if (!xml_is_available())
        return error_set(loader->error,
                         "this is a YourKit view in XML, and ncprof was built without "
                         "expat; export it as CSV");
    if (!yourkit_start(&view, loader, shape))
        return false;
    if (xml_read(&xml) && xml.depth)
        builder_cut_short(loader->builder, "its elements are left open");
    return yourkit_finish(&view);
}
