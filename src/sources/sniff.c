#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/formats/yourkit.h"
#include "ncprof/io/clean.h"
#include "ncprof/sources/symbol_file.h"
#include "ncprof/symbols/symbols.h"
#include "private.h"

#define HEAD_BYTES 65536

int open_regular(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* A mere guess is not enough for plain text, or any prose would pass for a broken profile. */
static bool is_profile(struct slice head, bool decoded)
{
    const struct format *format = NULL;
    enum match match = format_match(head, &format);
    return (match == MATCH_SURE || (match == MATCH_POSSIBLE && decoded)) && format->title;
}

struct sniff sniff_file(const char *path)
{
    int descriptor = open_regular(path);
    if (descriptor < 0)
        return (struct sniff){.profile = true};
    struct error error = {0};
    struct input *input = input_open(descriptor, NULL, &error);
    struct slice head = slice_head(input_peek(input, HEAD_BYTES), HEAD_BYTES);
    struct text cleaned = {0};
    struct sniff sniff = {
        .profile = error.failed || is_profile(head, input_is_decoded(input)),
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
    int descriptor = strcmp(path, "-") == 0 ? -1 : open_regular(path);
    if (descriptor < 0)
        return false;
    char head[64];
    ssize_t length = pread(descriptor, head, sizeof head, 0);
    close(descriptor);
    return length > 0 && symbols_is_program((struct slice){head, (size_t)length});
}

struct symbols *open_symbols(const struct sources *sources, const string_vec *paths,
                             struct error *error)
{
    struct symbols *symbols = symbols_new();
    for (size_t i = 0; i < paths->count && !error->failed; i++)
        if (sniff_program(paths->items[i]))
            load_symbol_file(symbols, paths->items[i], error);
    for (size_t i = 0; i < sources->symbols.count && !error->failed; i++)
        load_symbol_file(symbols, sources->symbols.items[i], error);
    if (error->failed || symbols_count(symbols) == 0) {
        symbols_free(symbols);
        return NULL;
    }
    return symbols;
}
