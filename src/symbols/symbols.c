/* Opens files of symbols, and pairs programs with their debug files. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "program.h"

#define DEBUG_FOLDER "/usr/lib/debug"

struct symbols *symbols_new(void)
{
    struct symbols *symbols = allocate(1, sizeof *symbols);
    pthread_mutex_init(&symbols->lock, NULL);
    return symbols;
}

bool symbols_is_program(struct slice head)
{
    return slice_starts(head, "\177ELF");
}

static struct image *add_image(struct symbols *symbols, const char *path)
{
    struct image *image = allocate(1, sizeof *image);
    *image = (struct image){.path = copy_string(path), .descriptor = -1};
    VEC_PUSH(&symbols->images, image);
    return image;
}

static struct image *open_image(struct symbols *symbols, const char *path, struct error *error)
{
    struct image *image = add_image(symbols, path);
    image->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (image->descriptor < 0)
        error_record(error, "%s", strerror(errno));
    return image->descriptor >= 0 && image_read_elf(image, error) ? image : NULL;
}

static bool links_to(const struct image *code, const struct image *debug)
{
    unsigned char block[1 << 16];
    uLong checksum = 0;
    ssize_t length;
    if (!code->debug_link)
        return false;
    for (off_t at = 0; (length = pread(debug->descriptor, block, sizeof block, at)) > 0;
         at += length)
        checksum = crc32(checksum, block, (uInt)length);
    return debug->elf && checksum == code->debug_checksum;
}

static bool same_build(const struct image *a, const struct image *b)
{
    if (a->build_id.length || b->build_id.length)
        return slice_equal(text_slice(&a->build_id), text_slice(&b->build_id));
    return links_to(a, b) || links_to(b, a);
}

static int debug_worth(const struct image *image)
{
    return 2 * image->has_debug_info + !image->table.stripped;
}

PRINTF_LIKE(3)
static void try_debug_file(struct symbols *symbols, struct program *program, const char *format,
                           ...)
{
    if (program->debug != program->code)
        return;
    struct text path = {0};
    TEXT_FORMAT_REST(&path, format);
    struct error absent = {0};
    struct image *image = open_image(symbols, text_string(&path), &absent);
    if (image && debug_worth(image) && same_build(program->code, image))
        program->debug = image;
    error_clear(&absent);
    text_free(&path);
}

/* The places where GDB looks. A link is a file's name, and is not followed into other folders. */
static void find_debug_file(struct symbols *symbols, struct program *program)
{
    const char *id = text_string(&program->code->build_id);
    if (id[0])
        try_debug_file(symbols, program, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
    const char *link = program->code->debug_link;
    char *folder = realpath(program->path, NULL);
    if (link && folder && !strchr(link, '/')) {
        folder[slice_find_last(slice_of(folder), "/")] = '\0';
        try_debug_file(symbols, program, "%s/%s", folder, link);
        try_debug_file(symbols, program, "%s/.debug/%s", folder, link);
        try_debug_file(symbols, program, DEBUG_FOLDER "%s/%s", folder, link);
    }
    free(folder);
}

bool symbols_add_program(struct symbols *symbols, const char *path, struct error *error)
{
    struct image *image = open_image(symbols, path, error);
    if (!image)
        return false;
    struct program added = {image->path, image, image};
    if (!image->has_debug_info)
        find_debug_file(symbols, &added);
    for (size_t i = 0; i < symbols->programs.count; i++) {
        struct program *program = &symbols->programs.items[i];
        if (!same_build(program->code, image))
            continue;
        if (!program->code->has_code)
            program->code = image;
        if (debug_worth(added.debug) > debug_worth(program->debug))
            program->debug = added.debug;
        return true;
    }
    VEC_PUSH(&symbols->programs, added);
    return true;
}

bool symbols_add_listing(struct symbols *symbols, const char *path, struct slice listing,
                         struct error *error)
{
    struct image *image = add_image(symbols, path);
    image->runnable = true;
    text_add(&image->listing, listing);
    if (!symbol_table_read_listing(&image->table, text_slice(&image->listing), error))
        return false;
    VEC_PUSH(&symbols->programs, (struct program){image->path, image, image});
    return true;
}

size_t symbols_count(const struct symbols *symbols)
{
    return symbols->programs.count;
}

const struct symbol_table *symbols_table(const struct symbols *symbols, size_t index)
{
    return program_table(&symbols->programs.items[index]);
}

const char *symbols_path(const struct symbols *symbols, size_t index)
{
    return symbols->programs.items[index].path;
}

static void image_free(struct image *image)
{
    image_close_elf(image);
    if (image->descriptor >= 0)
        close(image->descriptor);
    free(image->path);
    text_free(&image->build_id);
    text_free(&image->listing);
    VEC_FREE(&image->segments);
    VEC_FREE(&image->table.symbols);
    free(image);
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->images.count; i++)
        image_free(symbols->images.items[i]);
    VEC_FREE(&symbols->images);
    VEC_FREE(&symbols->programs);
    pthread_mutex_destroy(&symbols->lock);
    free(symbols);
}
