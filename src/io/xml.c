#include "ncprof/io/xml.h"

#include <inttypes.h>

#ifdef HAVE_EXPAT
#include <expat.h>
#endif

#include "ncprof/base/alloc.h"
#include "ncprof/base/limits.h"
#include "ncprof/io/clean.h"

struct slice xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return slice_of(attributes[1]);
    return SLICE("");
}

#ifdef HAVE_EXPAT

#define PIECE_SIZE ((size_t)256 << 10)

struct xml_parser {
    XML_Parser expat;
    uint64_t lines_before;
    struct text text;
    bool ended;
};

bool xml_is_available(void)
{
    return true;
}

uint64_t xml_line(const struct xml_reader *xml)
{
    return xml->parser->lines_before + XML_GetCurrentLineNumber(xml->parser->expat);
}

static void XMLCALL start_element(void *context, const XML_Char *tag, const XML_Char **attributes)
{
    struct xml_reader *xml = context;
    if (xml->depth > LIMIT_DEPTH)
        error_record_at(xml->error, "line", xml_line(xml), "past the limit of %d levels",
                        LIMIT_DEPTH);
    if (!xml->error->failed)
        xml->start(xml, tag, attributes);
    xml->depth++;
    text_clear(&xml->parser->text);
}

static void XMLCALL end_element(void *context, const XML_Char *tag)
{
    struct xml_reader *xml = context;
    (void)tag;
    xml->parser->ended = --xml->depth == 0;
    if (xml->end && !xml->error->failed)
        xml->end(xml, text_slice(&xml->parser->text));
    text_clear(&xml->parser->text);
    if (xml->parser->ended)
        XML_StopParser(xml->parser->expat, XML_TRUE);
}

static void XMLCALL add_text(void *context, const XML_Char *text, int length)
{
    const struct xml_reader *xml = context;
    text_add(&xml->parser->text, (struct slice){text, (size_t)length});
}

/* Leaves the input just after the root's closing tag. */
static void parse(struct xml_reader *xml)
{
    struct xml_parser *parser = xml->parser;
    XML_Index fed = 0;
    while (!parser->ended && !xml->error->failed) {
        struct slice piece = slice_head(input_peek(xml->input, PIECE_SIZE), PIECE_SIZE);
        if (XML_Parse(parser->expat, piece.start, (int)piece.length, piece.length == 0) ==
            XML_STATUS_ERROR) {
            if (piece.length || !xml->may_be_cut)
                error_record_at(xml->error, "line", xml_line(xml), "%s XML: %s",
                                piece.length ? "bad" : "truncated",
                                XML_ErrorString(XML_GetErrorCode(parser->expat)));
            return;
        }
        XML_Index parsed = XML_GetCurrentByteIndex(parser->expat);
        input_skip(xml->input, parser->ended ? (size_t)MAX(parsed - fed, 0) : piece.length);
        fed += (XML_Index)piece.length;
        if ((size_t)(fed - MAX(parsed, 0)) + parser->text.length > LIMIT_RECORD_BYTES)
            error_record_at(xml->error, "line", xml_line(xml),
                            "past the limit of %" PRIu64 " MiB in one element",
                            LIMIT_RECORD_BYTES >> 20);
    }
}

static void pass_over(struct xml_reader *xml, struct slice line, uint64_t number)
{
    line = slice_trim(line);
    if (slice_contains(line, xml->root))
        error_record_at(xml->error, "line", number,
                        "a second document starts here; save each as a file of its own");
    else if (line.length && !slice_starts(line, "<?xml") && !is_fence(line))
        xml->pass_over(xml, number);
}

/* A line can hold the whole document, so the root is sought by peeking. */
static bool skip_to_root(struct xml_reader *xml)
{
    struct slice head, line;
    size_t root = SLICE_NOT_FOUND;
    for (size_t wanted = PIECE_SIZE; root == SLICE_NOT_FOUND; wanted *= 2) {
        head = input_peek(xml->input, wanted);
        root = slice_find(head, xml->root);
        if (root == SLICE_NOT_FOUND && (head.length < wanted || wanted >= LIMIT_RECORD_BYTES))
            return error_set(xml->error, "found no XML that starts with %s", xml->root);
    }
    head.length = root;
    for (uint64_t number = 1; head.length; number++) {
        xml->parser->lines_before += slice_contains(head, "\n");
        slice_take_line(&head, &line);
        pass_over(xml, line, number);
    }
    input_skip(xml->input, root);
    return true;
}

bool xml_read(struct xml_reader *xml)
{
    struct xml_parser parser = {.expat = XML_ParserCreate("UTF-8")};
    if (!parser.expat)
        out_of_memory();
    xml->parser = &parser;
    XML_SetUserData(parser.expat, xml);
    XML_SetElementHandler(parser.expat, start_element, end_element);
    if (xml->end)
        XML_SetCharacterDataHandler(parser.expat, add_text);
    if (skip_to_root(xml))
        parse(xml);
    struct slice line;
    for (uint64_t number = xml_line(xml); input_line(xml->input, &line); number++)
        pass_over(xml, line, number);
    XML_ParserFree(parser.expat);
    text_free(&parser.text);
    xml->parser = NULL;
    return !xml->error->failed;
}

#else

bool xml_is_available(void)
{
    return false;
}

uint64_t xml_line(const struct xml_reader *xml)
{
    (void)xml;
    return 0;
}

bool xml_read(struct xml_reader *xml)
{
    return error_set(xml->error, "this is XML, and ncprof was built without expat");
}

#endif
