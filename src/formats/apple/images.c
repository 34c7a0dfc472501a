#include "images.h"

#include <ctype.h>

#include "ncprof/base/number.h"

#define UUID_DIGITS 32

string_id uuid_build_id(struct builder *builder, struct slice uuid)
{
    char digits[UUID_DIGITS];
    size_t count = 0;
    for (size_t i = 0; i < uuid.length; i++) {
        unsigned char c = (unsigned char)uuid.start[i];
        if (c == '-')
            continue;
        if (!isxdigit(c) || count == UUID_DIGITS)
            return 0;
        digits[count++] = (char)tolower(c);
    }
    return count == UUID_DIGITS ? builder_string(builder, (struct slice){digits, count}) : 0;
}

/* `0x1000 - 0x3fff +name (version) <UUID> /path`. The end may be `???`. */
bool read_image(module_list *images, struct builder *builder, struct slice line)
{
    struct module image = {0};
    struct slice word, uuid = {0};
    if (!slice_starts(line, "0x") || !take_hex(&line, &image.start) ||
        !slice_take_word(&line, &word) || !slice_is(word, "-") || !slice_take_word(&line, &word))
        return false;
    if (parse_hex(word, &image.limit))
        image.limit++;
    struct slice rest = line;
    if (slice_take_field(&rest, '<', &word) && slice_take_field(&rest, '>', &uuid))
        line = rest;
    image.build_id = uuid_build_id(builder, uuid);
    image.path = builder_string(builder, slice_from(line, slice_find(line, "/")));
    module_list_add(images, builder, image);
    return true;
}
