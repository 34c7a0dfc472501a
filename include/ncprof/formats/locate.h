/* The steps from a frame, as formats spell it, to a location. */
#ifndef NCPROF_FORMATS_LOCATE_H
#define NCPROF_FORMATS_LOCATE_H

#include "ncprof/base/number.h"
#include "ncprof/model/builder.h"

/* The location of one frame. A function with no name makes it an unsymbolized address. */
static inline uint32_t locate_function(struct builder *builder, uint32_t module, uint64_t address,
                                       struct function function, uint32_t line)
{
    if (!function.name)
        return builder_location(builder, module, address, NULL, 0);
    struct frame frame = {.function = builder_function(builder, function), .line = line};
    return builder_location(builder, module, address, &frame, 1);
}

/* Many tools give a frame that has no symbol its address for a name. */
static inline bool parse_address_name(struct slice name, uint64_t *address)
{
    uint64_t named;
    if (!slice_starts(name, "0x") || !parse_hex(name, &named))
        return false;
    *address = named;
    return true;
}

/* FILE:LINE. Sets nothing else. */
static inline bool parse_file_and_line(struct slice text, struct site *site)
{
    size_t colon = slice_find_last(text, ":");
    int64_t line;
    if (colon == SLICE_NOT_FOUND || !parse_integer(slice_from(text, colon + 1), &line))
        return false;
    site->file = slice_head(text, colon);
    site->line = line;
    return true;
}

#endif
