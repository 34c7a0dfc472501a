/* Streams one XML element from an input, with any prose around it. The parser sees only that
 * element, so it meets no declaration of entities. */
#ifndef NCPROF_IO_XML_H
#define NCPROF_IO_XML_H

#include "ncprof/io/input.h"

/* A handler stops the reading by setting the error. */
struct xml_reader {
    struct input *input;
    struct error *error;
    const char *root; /* how the element starts, as "<view" */
    bool may_be_cut;  /* an input that ends early is then no error, and leaves `depth` above 0 */
    void *context;
    /* Names and values alternate in `attributes`, up to a NULL. */
    void (*start)(struct xml_reader *xml, const char *tag, const char **attributes);
    /* May be NULL. `text` is what has come since the last tag. */
    void (*end)(struct xml_reader *xml, struct slice text);
    /* For each line of prose. */
    void (*pass_over)(struct xml_reader *xml, uint64_t line);

    size_t depth; /* of the element that starts or ends; the root's is 0 */
    struct xml_parser *parser;
};

/* False in a build without expat, where xml_read fails. */
bool xml_is_available(void);

/* Takes all of the input. */
bool xml_read(struct xml_reader *xml);

/* For a handler: the line that is being read. */
uint64_t xml_line(const struct xml_reader *xml);

/* Empty if there is none. */
struct slice xml_attribute(const char **attributes, const char *name);

#endif
