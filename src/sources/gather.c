/* Turns the paths of a command line into a list of files, without loading any. */
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/formats/xctrace.h"
#include "ncprof/symbols/symbols.h"
#include "private.h"

struct gatherer {
    struct gathered *gathered;
    struct progress *progress;
    struct error *error;
    enum merge_role role;
    bool has_standard_input;
    struct text metadata_folder; /* named files mostly share a folder, so the last one's is kept */
    struct metadata metadata;
};

PRINTF_LIKE(2) static void add_note(struct gathered *gathered, const char *format, ...)
{
    struct text note = {0};
    TEXT_FORMAT_REST(&note, format);
    VEC_PUSH(&gathered->notes, keep_string(&gathered->strings, text_slice(&note)));
    text_free(&note);
}

static void add_file(struct gatherer *gatherer, struct catalog_entry entry, uint32_t folder)
{
    VEC_PUSH(&gatherer->gathered->files, (struct source_file){entry, NULL, gatherer->role, folder});
}

static void add_folder(struct gatherer *gatherer, const char *path)
{
    struct gathered *gathered = gatherer->gathered;
    if (is_trace_bundle(path)) {
        refuse_trace_bundle(gatherer->error, path);
        return;
    }
    struct catalog *catalog = catalog_open(path, gatherer->progress, gatherer->error);
    if (!catalog)
        return;
    uint32_t folder = (uint32_t)gathered->folders.count;
    VEC_PUSH(&gathered->folders, catalog);
    if (!catalog->entries.count)
        error_record(gatherer->error, "%s: the folder holds no profile%s", path,
                     catalog->folders ? "; name one of its sub-folders, which are not searched"
                                      : "");
    else if (catalog->folders)
        add_note(gathered, "%s: its sub-folders were not read", path);

    uint32_t view = catalog_yourkit_view(catalog);
    if (view != NO_INDEX) {
        add_file(gatherer, catalog->entries.items[view], folder);
        if (catalog->entries.count > 1)
            add_note(gathered,
                     "%s: a YourKit export holds views of the same data, so only %s is read", path,
                     catalog->entries.items[view].name);
        return;
    }
    for (size_t i = 0; i < catalog->entries.count; i++)
        add_file(gatherer, catalog->entries.items[i], folder);
}

static void add_stream(struct gatherer *gatherer, const char *path)
{
    struct gathered *gathered = gatherer->gathered;
    struct catalog_entry entry = cloud_describe("-", &(struct metadata){0}, &gathered->strings);
    if (is_url(path)) {
        struct text name = {0};
        source_add_public_name(&name, path);
        entry.name = entry.path = keep_string(&gathered->strings, text_slice(&name));
        text_free(&name);
    } else {
        if (gatherer->has_standard_input)
            error_record(gatherer->error, "standard input can be read only once");
        gatherer->has_standard_input = true;
        entry.name = input_name(path);
    }
    add_file(gatherer, entry, NO_INDEX);
    VEC_LAST(&gathered->files).url = is_url(path) ? path : NULL;
}

static void add_named_file(struct gatherer *gatherer, const char *path, bool alone)
{
    struct interner *strings = &gatherer->gathered->strings;
    struct slice name = slice_of(path); /* a shell completes a recording's folder with a slash */
    if (slice_take_suffix(&name, "/") && is_recording_folder(path))
        path = keep_string(strings, name);
    const char *slash = strrchr(path, '/');
    struct slice folder = slash ? (struct slice){path, (size_t)(slash - path) + 1} : SLICE(".");
    if (!slice_equal(folder, text_slice(&gatherer->metadata_folder))) {
        text_clear(&gatherer->metadata_folder);
        text_add(&gatherer->metadata_folder, folder);
        metadata_free(&gatherer->metadata);
        metadata_read(&gatherer->metadata, text_string(&gatherer->metadata_folder), strings);
    }

    /* A shell's wildcard names the metadata along with the profiles. */
    struct catalog_entry entry = cloud_describe(path, &gatherer->metadata, strings);
    if (!gatherer->metadata.found || strcmp(entry.name, METADATA_NAME) != 0)
        add_file(gatherer, entry, NO_INDEX);
    else if (alone)
        error_record(gatherer->error, "%s: this lists a Cloud Profiler export; open its folder",
                     path);
}

/* Returns the last program among the paths, or NULL. */
static const char *add_paths(struct gatherer *gatherer, const string_vec *paths,
                             enum merge_role role)
{
    const char *program = NULL;
    size_t before = gatherer->gathered->files.count;
    gatherer->role = role;
    for (size_t i = 0; i < paths->count && !gatherer->error->failed; i++) {
        const char *path = paths->items[i];
        struct stat status;
        if (!progress_tick(gatherer->progress, "listing", i, paths->count))
            error_record(gatherer->error, "cancelled");
        else if (is_url(path) || strcmp(path, "-") == 0)
            add_stream(gatherer, path);
        else if (sniff_program(path) || is_bundle(path))
            program = path;
        else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode) && !is_recording_folder(path))
            add_folder(gatherer, path);
        else
            add_named_file(gatherer, path, paths->count == 1);
    }
    if (program && gatherer->gathered->files.count == before) {
        if (role == MERGE_ADDED && access(GMON_NAME, F_OK) == 0)
            add_named_file(gatherer, GMON_NAME, true);
        else
            error_record(gatherer->error, "%s: this is a program%s; name its profile too", program,
                         role == MERGE_ADDED ? ", and there is no " GMON_NAME " here" : "");
    }
    return program;
}

/* Files that share a name go by their paths. */
static void settle_names(struct gathered *gathered)
{
    struct interner names = {0};
    uint32_t *first_files = allocate(gathered->files.count, sizeof *first_files);
    for (uint32_t i = 0; i < gathered->files.count; i++) {
        struct catalog_entry *entry = &gathered->files.items[i].entry;
        size_t fresh = names.keys.count;
        uint32_t name = interner_add(&names, slice_of(entry->name));
        if (name == fresh)
            first_files[name] = i;
        struct catalog_entry *first = &gathered->files.items[first_files[name]].entry;
        if (strcmp(first->path, entry->path) != 0) {
            first->name = first->path;
            entry->name = entry->path;
        }
    }
    interner_free(&names);
    free(first_files);
}

bool gather(struct gathered *gathered, const struct sources *sources, struct progress *progress,
            struct error *error)
{
    if (sources->bases.count && sources->subtracted.count)
        return error_set(error, "--diff and -base cannot be used together");
    const string_vec *bases = sources->bases.count ? &sources->bases : &sources->subtracted;
    struct gatherer gatherer = {.gathered = gathered, .progress = progress, .error = error};
    add_paths(&gatherer, &sources->paths, MERGE_ADDED);
    bool base_program =
        add_paths(&gatherer, bases, sources->bases.count ? MERGE_BEFORE : MERGE_SUBTRACTED);
    text_free(&gatherer.metadata_folder);
    metadata_free(&gatherer.metadata);
    settle_names(gathered);

    gathered->symbols = open_symbols(sources, &sources->paths, error);
    if (base_program)
        gathered->base_symbols = open_symbols(sources, bases, error);
    return !error->failed;
}

void gathered_free(struct gathered *gathered)
{
    for (size_t i = 0; i < gathered->folders.count; i++)
        catalog_free(gathered->folders.items[i]);
    VEC_FREE(&gathered->folders);
    VEC_FREE(&gathered->files);
    VEC_FREE(&gathered->notes);
    symbols_free(gathered->symbols);
    symbols_free(gathered->base_symbols);
    interner_free(&gathered->strings);
}
