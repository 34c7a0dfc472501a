/* Files of symbols, read as any other input is, so that a listing may be UTF-16 or compressed. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/symbols/symbols.h"
#include "private.h"

static void add_input(struct symbols *symbols, const char *path, struct input *input,
                      struct error *error)
{
    if (!symbols_is_program(input_peek(input, PROGRAM_MAGIC_BYTES)))
        symbols_add_listing(symbols, path, input_rest(input), error);
    else if (input_is_decoded(input))
        error_record(error, "a program must be decompressed first");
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

typedef VEC(char *) path_vec;

/* Appends the paths of all that a folder holds, in order of name. */
static bool list_folder(const char *folder, path_vec *paths)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    struct slice parent = slice_of(folder);
    slice_take_suffix(&parent, "/");
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct text path = {0};
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            text_format(&path, "%.*s/%s", SLICE_ARGS(parent), name);
            VEC_PUSH(paths, slice_copy(text_slice(&path)));
        }
        text_free(&path);
        free(entries[i]);
    }
    free((void *)entries);
    return count >= 0;
}

static void free_paths(path_vec *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    VEC_FREE(paths);
}

/* Appends the files of a dSYM or an application. False if the folder is neither. */
static bool list_bundle(const char *path, path_vec *files)
{
    static const char *const folders[] = {"Contents/Resources/DWARF", "Contents/MacOS"};
    struct text folder = {0};
    struct slice bundle = slice_of(path);
    slice_take_suffix(&bundle, "/");
    bool listed = false;
    for (size_t i = 0; i < COUNT_OF(folders) && !listed; i++) {
        text_clear(&folder);
        text_format(&folder, "%.*s/%s", SLICE_ARGS(bundle), folders[i]);
        listed = list_folder(text_string(&folder), files);
    }
    text_free(&folder);
    return listed;
}

bool is_bundle(const char *path)
{
    path_vec files = {0};
    bool listed = list_bundle(path, &files);
    free_paths(&files);
    return listed;
}

/* Links to folders are not followed, since they may lead in a circle. */
static void add_folder(struct symbols *symbols, const char *path, struct error *error)
{
    path_vec paths = {0};
    bool found = false;
    if (!list_folder(path, &paths))
        error_record(error, "%s: %s", path, strerror(errno));
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (lstat(paths.items[i], &status) == 0 && S_ISDIR(status.st_mode))
            list_folder(paths.items[i], &paths);
        else
            found |= symbols_add_candidate(symbols, paths.items[i]);
    }
    if (!found)
        error_record(error, "%s: the folder holds no program, debug file or dSYM", path);
    free_paths(&paths);
}

static void add_path(struct symbols *symbols, const char *path, struct error *error)
{
    path_vec files = {0};
    struct stat status;
    if (list_bundle(path, &files)) {
        bool found = false;
        for (size_t i = 0; i < files.count && !error->failed; i++) {
            if (sniff_program(files.items[i])) {
                add_file(symbols, files.items[i], error);
                found = true;
            }
        }
        if (!found)
            error_record(error, "%s: the bundle holds no Mach-O file", path);
    } else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        add_folder(symbols, path, error);
    } else {
        add_file(symbols, path, error);
    }
    free_paths(&files);
}

struct symbols *open_symbols(const struct sources *sources, const string_vec *paths,
                             struct error *error)
{
    struct symbols *symbols = symbols_new();
    for (size_t i = 0; i < paths->count && !error->failed; i++)
        if (sniff_program(paths->items[i]) || is_bundle(paths->items[i]))
            add_path(symbols, paths->items[i], error);
    for (size_t i = 0; i < sources->symbols.count && !error->failed; i++)
        add_path(symbols, sources->symbols.items[i], error);
    if (!error->failed && (symbols_count(symbols) || sources->symbols.count))
        return symbols;
    symbols_free(symbols);
    return NULL;
}
