/* Files of symbols, read as any other input is, so that a listing may be UTF-16 or compressed. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ncprof/symbols/symbols.h"
#include "private.h"

static void add_input(struct symbols *symbols, const char *path, struct input *input,
                      struct error *error)
{
    if (!symbols_is_program(input_peek(input, 4)))
        symbols_add_listing(symbols, path, input_rest(input), error);
    else if (input_is_decoded(input))
        error_record(error, "an ELF file must be decompressed first");
    else
        symbols_add_program(symbols, path, error);
}

static void add_file(struct symbols *symbols, const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        error_record(error, "%s: %s", path, strerror(errno));
        return;
    }
    struct input *input = input_open(descriptor, NULL, error);
    add_input(symbols, path, input, error);
    input_close(input);
    close(descriptor);
    if (error->failed)
        error_add_context(error, path);
}

struct symbols *open_symbols(const struct sources *sources, const string_vec *paths,
                             struct error *error)
{
    struct symbols *symbols = symbols_new();
    for (size_t i = 0; i < paths->count && !error->failed; i++)
        if (sniff_program(paths->items[i]))
            add_file(symbols, paths->items[i], error);
    for (size_t i = 0; i < sources->symbols.count && !error->failed; i++)
        add_file(symbols, sources->symbols.items[i], error);
    if (!error->failed && symbols_count(symbols))
        return symbols;
    symbols_free(symbols);
    return NULL;
}
