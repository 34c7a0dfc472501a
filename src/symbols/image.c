#include "image.h"

#include <errno.h>
#include <unistd.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/regular.h"
#include "ncprof/base/replace.h"
#include "ncprof/symbols/symbols.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

bool symbols_is_program(struct slice head)
{
    return slice_starts(head, "\177ELF") || is_mach_o(head);
}

bool symbols_is_program_file(const char *path)
{
    int descriptor = open_regular(path, NULL);
    if (descriptor < 0)
        return false;
    char head[PROGRAM_MAGIC_BYTES];
    ssize_t length = pread(descriptor, head, sizeof head, 0);
    close(descriptor);
    return length > 0 && symbols_is_program((struct slice){head, (size_t)length});
}

bool read_regular_file(const char *path, struct text *out)
{
    struct stat status;
    int descriptor = open_regular(path, &status);
    if (descriptor < 0)
        return false;
    bool whole = read_all(descriptor, LIMIT_WHOLE_BYTES - 1, out);
    close(descriptor);
    return whole;
}

bool image_read(const struct image *image, uint64_t offset, uint64_t size, struct text *out)
{
    uint64_t file_size = (uint64_t)image->status.st_size;
    if (offset > file_size || size > file_size - offset || size > LIMIT_WHOLE_BYTES)
        return false;
    if (pread(image->descriptor, text_extend(out, size), size, (off_t)offset) == (ssize_t)size)
        return true;
    out->length -= size;
    return false;
}

void image_set_build_id(struct image *image, struct slice bytes)
{
    text_clear(&image->build_id);
    for (size_t i = 0; i < bytes.length; i++)
        text_format(&image->build_id, "%02x", (unsigned char)bytes.start[i]);
}

int64_t image_modified(const struct image *image)
{
    return (int64_t)((uint64_t)image->status.st_mtim.tv_sec * 1000000000 +
                     (uint64_t)image->status.st_mtim.tv_nsec);
}

bool image_has_changed(const struct image *image)
{
    struct image now = {0};
    return fstat(image->descriptor, &now.status) == 0 &&
           (now.status.st_size != image->status.st_size ||
            image_modified(&now) != image_modified(image));
}

struct image *images_add(image_vec *images, const char *path)
{
    struct image *image = allocate(1, sizeof *image);
    *image = (struct image){.path = copy_string(path), .descriptor = -1, .architecture = ""};
    VEC_PUSH(images, image);
    return image;
}

static bool read_headers(image_vec *images, struct error *error)
{
    struct image *image = VEC_LAST(images);
    image->descriptor = open_regular(image->path, &image->status);
    if (image->descriptor < 0)
        return error_set(error, "%s",
                         errno ? strerror(errno) : "a program must be a regular file, not a pipe");
    struct text magic = {0};
    image_read(image, 0, PROGRAM_MAGIC_BYTES, &magic);
    bool is_program = symbols_is_program(text_slice(&magic));
    image->kind = is_mach_o(text_slice(&magic)) ? IMAGE_MACH_O : IMAGE_ELF;
    text_free(&magic);
    if (!is_program)
        return error_set(error, "this is no ELF or Mach-O file, or it is cut short");
    return image->kind == IMAGE_ELF ? elf_read_headers(image, error)
                                    : mach_o_read_headers(images, error);
}

bool images_open(image_vec *images, const char *path, struct error *error)
{
    size_t before = images->count;
    images_add(images, path);
    if (read_headers(images, error))
        return true;
    images_truncate(images, before);
    return false;
}

void images_truncate(image_vec *images, size_t count)
{
    while (images->count > count) {
        struct image *image = images->items[--images->count];
        elf_close(image);
        mach_o_close(image);
        if (image->descriptor >= 0)
            close(image->descriptor);
        free(image->path);
        text_free(&image->build_id);
        text_free(&image->names);
        arena_free(&image->arena);
        VEC_FREE(&image->segments);
        VEC_FREE(&image->table.symbols);
        VEC_FREE(&image->stubs.symbols);
        free(image);
    }
}

void images_free(image_vec *images)
{
    images_truncate(images, 0);
    VEC_FREE(images);
}
