/* Finds the files that a recording names. A path proves nothing: the recording may come from
 * another machine, and the program may have been rebuilt. */
#include <unistd.h>

#include "resolution.h"

/* With no build id, only the very file that was mapped will do. */
static void search_by_inode(const struct symbol_request *request, const struct target *target,
                            const char *path, struct search *search)
{
    uint32_t inode = id_map_get(&request->inodes, target->module);
    struct error absent = {0};
    if (inode != NO_INDEX && images_open(search->images, path, &absent)) {
        struct image *image = VEC_LAST(search->images);
        if (short_inode(image->status.st_ino) == inode &&
            image_modified(image) <= request->written) {
            program_take(search->program, image);
            search->build_id = text_slice(&image->build_id);
        }
    }
    error_clear(&absent);
}

/* Anyone may write to /tmp, so a map must be the user's own or root's, as perf requires. */
static bool read_jit_map(const char *path, struct search *search)
{
    struct stat status;
    if (lstat(path, &status) != 0 || (status.st_uid != geteuid() && status.st_uid && geteuid()))
        return false;
    struct image *image = images_add(search->images, path);
    if (!read_regular_file(path, &image->names))
        return false;
    image->fixed = true;
    symbol_table_read_jit_map(&image->table, text_slice(&image->names));
    return program_take(search->program, image);
}

static void search_jit_map(const struct symbol_request *request, struct slice name,
                           struct search *search)
{
    struct slice folder = slice_of(request->path);
    folder.length -= slice_base_name(folder).length;
    struct text path = {0};
    text_format(&path, "%.*s%.*s", SLICE_ARGS(folder), SLICE_ARGS(name));
    if (!read_jit_map(text_string(&path), search)) {
        text_clear(&path);
        text_format(&path, "/tmp/%.*s", SLICE_ARGS(name));
        read_jit_map(text_string(&path), search);
    }
    text_free(&path);
}

void search_recorded(struct resolution *resolution, const struct target *target,
                     struct search *search)
{
    if (is_jit_map(target->path)) {
        if (!target->given)
            search_jit_map(resolution->request, slice_base_name(target->path), search);
        return;
    }
    struct slice recorded = target->path;
    slice_take_suffix(&recorded, " (deleted)");
    char *path = slice_copy(recorded);
    if (path[0] == '/' && target->build_id.length)
        search_file(search, "%s", path);
    else if (path[0] == '/' && !search->program->code)
        search_by_inode(resolution->request, target, path, search);
    search_by_build_id(search);
    if (!search->program->code && slice_is(recorded, "[vdso]"))
        search_own_vdso(resolution, target, search);
    search_beside(search, path);
    if (!search->program->code || program_symbol_image(search->program)->table.stripped)
        search_kallsyms(resolution, target, search);
    free(path);
}
