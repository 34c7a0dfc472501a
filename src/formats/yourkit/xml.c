/* Views as XML: <view> holds nested <node> elements, with the cells as attributes. Exports can be
 * gigabytes long, so they are streamed. */
#include "view.h"

#include "ncprof/io/clean.h"

#ifdef HAVE_EXPAT
#include <expat.h>
#endif

#include "ncprof/base/limits.h"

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

#ifdef HAVE_EXPAT

#define PIECE_SIZE ((size_t)256 << 10)

struct yourkit_xml {
    struct export_view view;
    XML_Parser parser;
    uint64_t lines_before;
    size_t depth;
    bool ended;
};

static uint64_t current_line(const struct yourkit_xml *document)
{
    return document->lines_before + XML_GetCurrentLineNumber(document->parser);
}

static void XMLCALL start_element(void *context, const XML_Char *tag, const XML_Char **attributes)
{
    struct yourkit_xml *document = context;
    struct builder *builder = document->view.loader->builder;
    struct view_row row = {.depth = document->depth++, .line = current_line(document)};
    if (row.depth == 0)
        return;
    for (; *attributes; attributes += 2)
        row.cells[yourkit_column(slice_of(attributes[0]))] = slice_of(attributes[1]);
    if (strcmp(tag, "node") == 0 && (document->view.shape.tree || row.depth == 1))
        yourkit_add_row(&document->view, &row);
    else
        builder_skip_line(builder, row.line, "with an element that is no row of the view");
    if (!builder_within(builder, row.depth, LIMIT_DEPTH, "levels") || builder->error->failed)
        XML_StopParser(document->parser, XML_FALSE);
}

static void XMLCALL end_element(void *context, const XML_Char *tag)
{
    struct yourkit_xml *document = context;
    (void)tag;
    document->ended = --document->depth == 0;
    if (document->ended)
        XML_StopParser(document->parser, XML_TRUE);
}

/* Leaves the input just after </view>. */
static void parse(struct yourkit_xml *document, struct loader *loader)
{
    XML_Index fed = 0;
    while (!document->ended && !loader->error->failed) {
        struct slice piece = slice_head(input_peek(loader->input, PIECE_SIZE), PIECE_SIZE);
        if (XML_Parse(document->parser, piece.start, (int)piece.length, piece.length == 0) ==
            XML_STATUS_ERROR)
            error_record_at(loader->error, "line", current_line(document), "%s XML: %s",
                            piece.length ? "bad" : "truncated",
                            XML_ErrorString(XML_GetErrorCode(document->parser)));
        XML_Index parsed = XML_GetCurrentByteIndex(document->parser);
        input_skip(loader->input, document->ended ? (size_t)MAX(parsed - fed, 0) : piece.length);
        fed += (XML_Index)piece.length;
        builder_within(loader->builder, (size_t)(fed - MAX(parsed, 0)), LIMIT_RECORD_BYTES,
                       "bytes in an element");
    }
}

static void pass_over(struct loader *loader, struct slice line, uint64_t number)
{
    line = slice_trim(line);
    if (slice_contains(line, VIEW_TAG))
        error_record_at(loader->error, "line", number,
                        "a second view starts here; open one at a time");
    else if (line.length && !slice_starts(line, "<?xml") && !is_fence(line))
        builder_skip_line(loader->builder, number, "outside the view");
}

/* The parser sees only the view, so it meets no prose and no declaration of entities. */
static void read_document(struct yourkit_xml *document, struct loader *loader, struct slice before)
{
    struct slice line;
    size_t length = before.length;
    for (uint64_t number = 1; before.length; number++) {
        document->lines_before += slice_contains(before, "\n");
        slice_take_line(&before, &line);
        pass_over(loader, line, number);
    }
    input_skip(loader->input, length);
    parse(document, loader);
    for (uint64_t number = current_line(document); input_line(loader->input, &line); number++)
        pass_over(loader, line, number);
}

bool yourkit_load_xml(struct loader *loader, struct slice head, const struct view_shape *shape)
{
    struct yourkit_xml document = {0};
    if (!yourkit_start(&document.view, loader, shape))
        return false;
    document.parser = XML_ParserCreate("UTF-8");
    if (!document.parser)
        out_of_memory();
    XML_SetUserData(document.parser, &document);
    XML_SetElementHandler(document.parser, start_element, end_element);
    read_document(&document, loader, slice_head(head, slice_find(head, VIEW_TAG)));
    XML_ParserFree(document.parser);
    return yourkit_finish(&document.view);
}

#else

bool yourkit_load_xml(struct loader *loader, struct slice head, const struct view_shape *shape)
{
    (void)head;
    (void)shape;
    return error_set(loader->error, "this is a YourKit view in XML, and ncprof was built without "
                                    "expat; export it as CSV");
}

#endif
