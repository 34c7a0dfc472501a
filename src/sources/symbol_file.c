#include "ncprof/sources/symbol_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ncprof/io/input.h"

static bool add_input(struct symbols *symbols, const char *path, struct input *input,
                      struct error *error)
{
    if (!symbols_is_program(input_peek(input, 4))) {
        struct slice listing = input_rest(input);
        return !error->failed && symbols_add_listing(symbols, path, listing, error);
    }
    if (input_is_decoded(input))
        return error_set(error, "an ELF file must be decompressed first");
    return symbols_add_program(symbols, path, error);
}

bool load_symbol_file(struct symbols *symbols, const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    struct input *input = input_open(descriptor, NULL, error);
    bool added = add_input(symbols, path, input, error);
    input_close(input);
    close(descriptor);
    if (!added)
        error_add_context(error, path);
    return added;
}
