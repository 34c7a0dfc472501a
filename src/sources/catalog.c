#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

#include "ncprof/formats/xctrace.h"
#include "ncprof/symbols/symbols.h"
#include "private.h"

/* A folder with more files is neither a YourKit export nor one profile among other files, and it
 * must be listed at once. */
#define MOST_SNIFFED_FILES 128

/* Prose can pass for a profile: any line that ends in a number is a folded stack. */
static bool is_prose(const char *name)
{
    return strncasecmp(name, "README", strlen("README")) == 0 || slice_ends(slice_of(name), ".md");
}

static void set_unreadable(struct catalog *catalog, struct catalog_entry *entry, struct slice cause)
{
    entry->state = ENTRY_UNREADABLE;
    entry->cause = keep_string(&catalog->strings, cause);
}

static void add_entry(struct catalog *catalog, const struct metadata *metadata, const char *path)
{
    struct stat status;
    int failure = stat(path, &status) == 0 ? 0 : errno;
    if (!failure && S_ISDIR(status.st_mode) && !is_recording_folder(path)) {
        catalog->folders++;
        return;
    }
    struct catalog_entry entry = cloud_describe(path, metadata, &catalog->strings);
    if (failure)
        set_unreadable(catalog, &entry, slice_of(strerror(failure)));
    else if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        set_unreadable(catalog, &entry, SLICE("not a regular file"));
    else if (is_prose(entry.name))
        set_unreadable(catalog, &entry, SLICE("not a profile"));
    entry.size = failure ? 0 : (uint64_t)status.st_size;
    VEC_PUSH(&catalog->entries, entry);
}

static void add_entries(struct catalog *catalog, DIR *stream, struct progress *progress)
{
    struct metadata metadata = {0};
    metadata_read(&metadata, catalog->folder, &catalog->strings);
    catalog->exported = metadata.found;
    const char *slash = slice_ends(slice_of(catalog->folder), "/") ? "" : "/";
    struct text path = {0};
    for (const struct dirent *file; (file = readdir(stream));) {
        if (!progress_tick(progress, "listing", 0, 0))
            break;
        if (file->d_name[0] == '.' || (metadata.found && !strcmp(file->d_name, METADATA_NAME)))
            continue;
        text_clear(&path);
        text_format(&path, "%s%s%s", catalog->folder, slash, file->d_name);
        add_entry(catalog, &metadata, text_string(&path));
    }
    text_free(&path);
    metadata_free(&metadata);
}

static int compare_names(const void *left, const void *right)
{
    const struct catalog_entry *a = left;
    const struct catalog_entry *b = right;
    return strcmp(a->name, b->name);
}

struct catalog *catalog_open(const char *folder, struct progress *progress, struct error *error)
{
    DIR *stream = opendir(folder);
    if (!stream) {
        error_record(error, "%s: %s", folder, strerror(errno));
        return NULL;
    }
    struct catalog *catalog = allocate(1, sizeof *catalog);
    catalog->folder = keep_string(&catalog->strings, slice_of(folder));
    add_entries(catalog, stream, progress);
    closedir(stream);
    if (progress_cancelled(progress)) {
        error_record(error, "cancelled");
        catalog_free(catalog);
        return NULL;
    }
    if (catalog->entries.count)
        qsort(catalog->entries.items, catalog->entries.count, sizeof *catalog->entries.items,
              compare_names);
    catalog_group(catalog);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    VEC_FREE(&catalog->entries);
    VEC_FREE(&catalog->order);
    VEC_FREE(&catalog->groups);
    interner_free(&catalog->strings);
    symbols_free(catalog->symbols);
    free(catalog);
}

static int compare_unknown_last(const char *a, const char *b)
{
    if (!*a != !*b)
        return *a ? -1 : 1;
    return strcmp(a, b);
}

static int compare_groups(const struct catalog_entry *a, const struct catalog_entry *b)
{
    int order = compare_unknown_last(a->service, b->service);
    return order ? order : compare_unknown_last(a->type, b->type);
}

static int compare_places(const void *left, const void *right)
{
    const struct catalog_entry *a = *(const struct catalog_entry *const *)left;
    const struct catalog_entry *b = *(const struct catalog_entry *const *)right;
    int order = compare_groups(a, b);
    order = order ? order : (a->time > b->time) - (a->time < b->time);
    return order ? order : compare_names(a, b);
}

void catalog_group(struct catalog *catalog)
{
    size_t count = catalog->entries.count;
    const struct catalog_entry **sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &catalog->entries.items[i];
    qsort((void *)sorted, count, sizeof *sorted, compare_places);

    catalog->order.count = catalog->groups.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct catalog_entry *entry = sorted[i];
        if (i == 0 || compare_groups(sorted[i - 1], entry) != 0)
            VEC_PUSH(&catalog->groups,
                     (struct catalog_group){entry->service, entry->type, i, 0, 0});
        VEC_LAST(&catalog->groups).count++;
        VEC_LAST(&catalog->groups).size += entry->size;
        VEC_PUSH(&catalog->order, (uint32_t)(entry - catalog->entries.items));
    }
    free((void *)sorted);
}

bool catalog_examine(struct catalog *catalog, size_t index, const struct sources *sources,
                     struct progress *progress)
{
    struct catalog_entry *entry = &catalog->entries.items[index];
    if (entry->state != ENTRY_UNEXAMINED)
        return false;
    const char *type = entry->type;
    struct error error = {0};
    if (!catalog->symbols)
        catalog->symbols = open_symbols(sources, &sources->paths, &error);
    struct load_options options = {sources->format, catalog->symbols, progress};
    struct profile *profile = error.failed ? NULL : load_file(entry->path, &options, &error);
    if (profile) {
        entry_learn(entry, profile, &catalog->strings);
        profile_free(profile);
    } else if (!progress_cancelled(progress)) {
        struct slice cause = text_slice(&error.message);
        if (slice_take_prefix(&cause, entry->path))
            slice_take_prefix(&cause, ": ");
        set_unreadable(catalog, entry, cause);
    }
    error_clear(&error);
    return entry->type != type;
}

struct survey {
    size_t profiles;
    uint32_t yourkit_view;
};

static struct survey survey_files(const struct catalog *catalog)
{
    if (catalog->entries.count > MOST_SNIFFED_FILES || catalog->exported)
        return (struct survey){catalog->entries.count, NO_INDEX};
    struct survey survey = {0, NO_INDEX};
    int best_rank = 0;
    size_t views = 0;
    for (uint32_t i = 0; i < catalog->entries.count; i++) {
        if (catalog->entries.items[i].state == ENTRY_UNREADABLE)
            continue;
        struct sniff sniff = sniff_file(catalog->entries.items[i].path);
        survey.profiles += sniff.profile;
        views += sniff.yourkit_rank > 0;
        if (sniff.yourkit_rank > best_rank) {
            best_rank = sniff.yourkit_rank;
            survey.yourkit_view = i;
        }
    }

    /* One view among other profiles is no export, and cannot be counted twice. */
    if (views == 1 && survey.profiles > 1)
        survey.yourkit_view = NO_INDEX;
    return survey;
}

uint32_t catalog_yourkit_view(const struct catalog *catalog)
{
    return survey_files(catalog).yourkit_view;
}

const char *catalog_folder_to_choose_from(const struct sources *sources)
{
    if (sources->paths.count != 1 || sources->bases.count || sources->subtracted.count ||
        sources->selections.count)
        return NULL;
    const char *folder = sources->paths.items[0];
    struct error error = {0};
    struct catalog *catalog = strcmp(folder, "-") == 0 ? NULL : catalog_open(folder, NULL, &error);
    error_clear(&error);
    if (!catalog)
        return NULL;
    struct survey survey = survey_files(catalog);
    catalog_free(catalog);
    bool choice = survey.profiles > 1 && survey.yourkit_view == NO_INDEX;
    return choice && !is_trace_bundle(folder) && !is_recording_folder(folder) ? folder : NULL;
}
