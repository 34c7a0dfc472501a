/* Collects the files that the user named, and pairs programs with their debug files. */
#include "files.h"

struct symbols *symbols_new(void)
{
    struct symbols *symbols = allocate(1, sizeof *symbols);
    pthread_mutex_init(&symbols->lock, NULL);
    return symbols;
}

static struct program *program_of(struct symbols *symbols, const struct image *image)
{
    for (size_t i = 0; i < symbols->programs.count; i++)
        if (is_same_build(symbols->programs.items[i].code, image))
            return &symbols->programs.items[i];
    VEC_PUSH(&symbols->programs, (struct program){0});
    return &VEC_LAST(&symbols->programs);
}

bool symbols_add_program(struct symbols *symbols, const char *path, struct error *error)
{
    size_t first = symbols->images.count;
    if (!images_open(&symbols->images, path, error))
        return false;
    for (size_t i = first, end = symbols->images.count; i < end; i++) {
        struct image *image = symbols->images.items[i];
        struct search search = {program_of(symbols, image), &symbols->images,
                                text_slice(&image->build_id)};
        program_take(search.program, image);
        search_by_build_id(&search);
        search_beside(&search, path);
        program_read_symbols(search.program);
    }
    return true;
}

bool is_jit_map(struct slice path)
{
    return slice_starts(slice_base_name(path), "perf-") && slice_ends(path, ".map");
}

bool symbols_add_listing(struct symbols *symbols, const char *path, struct slice listing,
                         struct error *error)
{
    struct image *image = images_add(&symbols->images, path);
    text_add(&image->names, listing);
    image->fixed = is_jit_map(slice_of(path));
    if (image->fixed)
        symbol_table_read_jit_map(&image->table, text_slice(&image->names));
    else if (!symbol_table_read_listing(&image->table, text_slice(&image->names), error))
        return false;
    image->runnable = !image->fixed && !image->table.is_kernel;
    VEC_PUSH(&symbols->programs, (struct program){image->path, image, image});
    return true;
}

bool symbols_add_candidate(struct symbols *symbols, const char *path)
{
    image_vec images = {0};
    struct error error = {0};
    bool opened = images_open(&images, path, &error);
    for (size_t i = 0; i < images.count; i++) {
        struct slice build_id = text_slice(&images.items[i]->build_id);
        VEC_PUSH(&symbols->candidates,
                 (struct candidate){arena_copy(&symbols->strings, slice_of(path)),
                                    arena_copy(&symbols->strings, build_id)});
    }
    images_free(&images);
    error_clear(&error);
    return opened;
}

size_t symbols_count(const struct symbols *symbols)
{
    return symbols->programs.count;
}

const struct symbol_table *symbols_table(const struct symbols *symbols, size_t index)
{
    return &program_symbol_image(&symbols->programs.items[index])->table;
}

const char *symbols_path(const struct symbols *symbols, size_t index)
{
    return symbols->programs.items[index].path;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    images_free(&symbols->images);
    VEC_FREE(&symbols->programs);
    VEC_FREE(&symbols->candidates);
    arena_free(&symbols->strings);
    pthread_mutex_destroy(&symbols->lock);
    free(symbols);
}
