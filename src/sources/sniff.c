#include <unistd.h>

#include "ncprof/base/regular.h"
#include "ncprof/formats/yourkit.h"
#include "ncprof/io/clean.h"
#include "ncprof/symbols/symbols.h"
#include "private.h"

#define HEAD_BYTES 65536

struct sniff sniff_file(const char *path)
{
    int descriptor = open_regular(path, NULL);
    if (descriptor < 0)
        return (struct sniff){.profile = true};
    struct error error = {0};
    struct input *input = input_open(descriptor, NULL, &error);
    struct slice head = slice_head(input_peek(input, HEAD_BYTES), HEAD_BYTES);
    struct text cleaned = {0};
    const struct format *format = NULL;
    enum match match = format_match(head, &format);
    /* A mere guess is not enough for plain text, or any prose would pass for a broken profile. */
    bool known = match == MATCH_SURE || (match == MATCH_POSSIBLE && input_is_decoded(input));
    struct sniff sniff = {
        .profile = error.failed || (known && format->title),
        .yourkit_rank = yourkit_view_rank(clean_head(head, &cleaned)),
    };
    text_free(&cleaned);
    input_close(input);
    close(descriptor);
    error_clear(&error);
    return sniff;
}

bool sniff_program(const char *path)
{
    return strcmp(path, "-") != 0 && symbols_is_program_file(path);
}
