/* The DWARF of a Mach-O file is left to llvm-symbolizer or to Apple's atos. Either is run once, and
 * prints the frames of each address, innermost first, and then a blank line. */
#include <errno.h>
#include <inttypes.h>

#include "lookup.h"
#include "ncprof/base/number.h"
#include "ncprof/base/process.h"

static uint32_t line_in(struct slice text)
{
    int64_t line = 0;
    parse_integer(text, &line);
    return line_number(line);
}

/* A name, and then indented lines of "Key: value". What is unknown is "??". */
static void read_llvm_frames(struct lookup *lookup, struct slice lines)
{
    struct slice line;
    while (slice_take_line(&lines, &line)) {
        struct source_frame frame = {.name = slice_is(line, "??") ? SLICE("") : line};
        while (slice_starts(lines, "  ") && slice_take_line(&lines, &line)) {
            if (slice_take_prefix(&line, "  Filename: ") && !slice_is(line, "??"))
                frame.file = line;
            else if (slice_take_prefix(&line, "  Function start line: "))
                frame.start_line = line_in(line);
            else if (slice_take_prefix(&line, "  Line: "))
                frame.line = line_in(line);
        }
        /* Without a line, the name is only the nearest symbol. Our own table knows where it ends.
         */
        frame.mangled = true;
        if (frame.file.length || lines.length)
            lookup_add_frame(lookup, frame);
    }
}

/* "NAME (in MODULE) (FILE:LINE)". Other lines have no debug information behind them. */
static void read_atos_frames(struct lookup *lookup, struct slice lines)
{
    struct slice line;
    while (slice_take_line(&lines, &line)) {
        size_t module = slice_find_last(line, " (in ");
        struct slice place = slice_from(line, module);
        place = slice_from(place, slice_find(place, ") ("));
        if (!slice_take_prefix(&place, ") (") || !slice_take_suffix(&place, ")"))
            continue;
        size_t colon = slice_find_last(place, ":");
        lookup_add_frame(lookup,
                         (struct source_frame){.name = slice_head(line, module),
                                               .file = slice_head(place, colon),
                                               .line = line_in(slice_from(place, colon + 1)),
                                               .mangled = true});
    }
}

static void read_output(struct lookup *lookup, struct slice output, bool is_atos)
{
    while (output.length && lookup->ends.count < lookup->addresses.count) {
        struct slice lines = slice_head(output, slice_find(output, "\n\n"));
        output = slice_from(output, lines.length + strlen("\n\n"));
        if (is_atos)
            read_atos_frames(lookup, lines);
        else
            read_llvm_frames(lookup, lines);
        lookup_end_address(lookup);
    }
}

static void run_symbolizer(const char *path, const char *architecture, struct lookup *lookup,
                           struct error *error)
{
    struct text input = {0}, output = {0};
    for (size_t i = 0; i < lookup->addresses.count; i++)
        text_format(&input, "0x%" PRIx64 "\n", lookup->addresses.items[i]);
    const char *llvm[] = {"llvm-symbolizer", "--obj",      path,
                          "--default-arch",  architecture, "--inlines",
                          "--no-demangle",   "--verbose",  NULL};
    const char *atos[] = {"atos", "-o", path, "-arch", architecture, "-i", "-fullPath", NULL};
    bool is_atos = !process_filter(llvm, text_slice(&input), &output, error) && errno == ENOENT;
    if (is_atos) {
        error_clear(error);
        if (!process_filter(atos, text_slice(&input), &output, error) && errno == ENOENT) {
            error_clear(error);
            error_record(error, "install llvm-symbolizer, which comes with LLVM, to read them");
        }
    }
    if (!error->failed)
        read_output(lookup, text_slice(&output), is_atos);
    text_free(&input);
    text_free(&output);
}

static bool has_lines(const struct lookup *lookup)
{
    for (size_t i = 0; i < lookup->frames.count; i++)
        if (lookup->frames.items[i].file.length)
            return true;
    return false;
}

void symbolizer_look_up(const struct image *image, struct lookup *lookup)
{
    /* An absolute path cannot be taken for an option. */
    char *path = realpath(image->path, NULL);
    struct error error = {0};
    if (path)
        run_symbolizer(path, image->architecture, lookup, &error);
    if (!has_lines(lookup))
        error_record(&lookup->fault, "%s gave no lines or inlined calls%s%s", image->path,
                     error.failed ? ": " : "", text_string(&error.message));
    error_clear(&error);
    free(path);
}
