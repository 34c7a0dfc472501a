#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/base/replace.h"
#include "ncprof/io/csv.h"

#define METADATA_FILE "metadata.csv"
#define BOOKMARK_FILE ".ncprof-fetch"
#define BOOKMARK_START "%016" PRIx64 " "
#define MAX_FILE_NUMBER 999999999999

/* Valid until the next call. */
static const char *path_of(struct folder *folder, const char *file)
{
    text_clear(&folder->scratch);
    text_format(&folder->scratch, "%s/%s", folder->path, file);
    return text_string(&folder->scratch);
}

static bool path_error(const char *path, struct error *error)
{
    return error_set(error, "%s: %s", path, strerror(errno));
}

/* False, with errno set, on failure. */
static bool read_file(const char *path, struct text *contents)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool whole = read_all(descriptor, LIMIT_WHOLE_BYTES, contents);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return whole;
}

static bool make_folders(const char *path, struct error *error)
{
    char *parents = copy_string(path);
    for (char *slash = parents; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(parents, 0777); /* the last step reports any failure */
        *slash = '/';
    }
    free(parents);
    return mkdir(path, 0777) == 0 || errno == EEXIST || path_error(path, error);
}

/* Lists the files that are named as profiles. New ones are numbered past them all. */
static void list_files(struct folder *folder)
{
    for (struct dirent *item; (item = readdir(folder->directory));) {
        struct slice digits = slice_of(item->d_name);
        int64_t number;
        if (slice_take_prefix(&digits, "profile") && slice_take_suffix(&digits, ".pb.gz") &&
            parse_integer(digits, &number) && number <= MAX_FILE_NUMBER) {
            interner_add(&folder->files, slice_of(item->d_name));
            folder->last_number = MAX(folder->last_number, number);
        }
    }
}

/* Keeps the rows that are whole and have their file, and marks those files. */
static void read_rows(struct folder *folder, struct slice rows, bool *has_row, struct text *kept)
{
    struct csv_row row = {0};
    while (rows.length) {
        struct slice before = rows;
        bool closed = csv_take_row(&rows, ',', &row);
        struct slice line = slice_head(before, before.length - rows.length);
        /* An editor may have dropped the last newline; a time that ends in Z was not cut. */
        bool ended = slice_ends(line, "\n");
        if (!closed || !(ended || slice_ends(line, "Z")) || row.fields.count < METADATA_COLUMNS)
            continue;
        uint32_t file = interner_find(&folder->files, csv_field(&row, 0));
        if (file == NO_INDEX) {
            folder->lost_files = true;
            continue;
        }
        has_row[file] = true;
        interner_add(&folder->names, csv_field(&row, 1));
        text_add(kept, line);
        text_add_string(kept, ended ? "" : "\n");
    }
    csv_row_free(&row);
}

static bool mend_metadata(struct folder *folder, bool *has_row, struct error *error)
{
    const char *path = path_of(folder, METADATA_FILE);
    struct text old = {0};
    struct text kept = {0};
    if (!read_file(path, &old) && errno != ENOENT)
        path_error(path, error);
    struct slice rows = text_slice(&old), headings;
    slice_take_prefix(&rows, "\xef\xbb\xbf");
    if (slice_take_line(&rows, &headings) && !slice_is(headings, METADATA_HEADINGS))
        error_record(error, "%s: another program wrote this; choose a new folder", path);
    if (!error->failed) {
        text_add_string(&kept, METADATA_HEADINGS "\n");
        read_rows(folder, rows, has_row, &kept);
        if (!slice_equal(text_slice(&kept), text_slice(&old)))
            replace_file(path, text_slice(&kept), error);
    }
    text_free(&old);
    text_free(&kept);
    return !error->failed;
}

static void add_orphan(struct folder *folder, const char *file)
{
    struct text contents = {0};
    if (read_file(path_of(folder, file), &contents))
        VEC_PUSH(&folder->orphans, (struct orphan){file, fingerprint(text_slice(&contents))});
    text_free(&contents);
}

static bool read_earlier_runs(struct folder *folder, struct error *error)
{
    list_files(folder);
    bool *has_row = allocate(folder->files.keys.count, sizeof *has_row);
    if (mend_metadata(folder, has_row, error))
        for (size_t i = 0; i < folder->files.keys.count; i++)
            if (!has_row[i])
                add_orphan(folder, folder->files.keys.items[i].start);
    free(has_row);
    return !error->failed;
}

bool folder_open(struct folder *folder, const char *path, struct error *error)
{
    *folder = (struct folder){.path = path, .metadata = -1};
    if (!make_folders(path, error))
        return false;
    folder->directory = opendir(path);
    if (!folder->directory)
        return path_error(path, error);
    /* A file system without locks is no reason to refuse. */
    if (flock(dirfd(folder->directory), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error, "%s: another ncprof-fetch is writing to this folder", path);
    if (!read_earlier_runs(folder, error))
        return false;
    const char *metadata = path_of(folder, METADATA_FILE);
    folder->metadata = open(metadata, O_WRONLY | O_APPEND | O_CLOEXEC);
    return folder->metadata >= 0 || path_error(metadata, error);
}

void folder_close(struct folder *folder)
{
    if (folder->metadata >= 0)
        close(folder->metadata);
    if (folder->directory)
        closedir(folder->directory);
    interner_free(&folder->files);
    VEC_FREE(&folder->orphans);
    interner_free(&folder->names);
    text_free(&folder->scratch);
}

/* Names the orphan that has these bytes already, if there is one. */
static bool adopt_orphan(struct folder *folder, struct slice bytes, struct text *file)
{
    uint64_t wanted = folder->orphans.count ? fingerprint(bytes) : 0;
    for (size_t i = 0; i < folder->orphans.count; i++) {
        struct orphan *orphan = &folder->orphans.items[i];
        if (orphan->fingerprint == wanted) {
            text_add_string(file, orphan->file);
            *orphan = folder->orphans.items[--folder->orphans.count];
            return true;
        }
    }
    return false;
}

bool folder_add(struct folder *folder, const struct entry *entry, struct error *error)
{
    if (interner_find(&folder->names, text_slice(&entry->name)) != NO_INDEX)
        return false;
    struct text row = {0};
    if (!adopt_orphan(folder, text_slice(&entry->bytes), &row)) {
        text_format(&row, "profile%06" PRId64 ".pb.gz", ++folder->last_number);
        replace_file(path_of(folder, text_string(&row)), text_slice(&entry->bytes), error);
    }
    entry_end_row(entry, &row);
    if (!error->failed && !write_all(folder->metadata, text_slice(&row), error))
        error_add_context(error, path_of(folder, METADATA_FILE));
    if (!error->failed)
        interner_add(&folder->names, text_slice(&entry->name));
    text_free(&row);
    return !error->failed;
}

bool folder_read_bookmark(struct folder *folder, uint64_t listing, struct text *tokens)
{
    struct text contents = {0};
    char start[sizeof "0123456789abcdef "];
    snprintf(start, sizeof start, BOOKMARK_START, listing);
    bool found = read_file(path_of(folder, BOOKMARK_FILE), &contents);
    struct slice bookmark = text_slice(&contents);
    found = found && slice_take_prefix(&bookmark, start) && slice_ends(bookmark, "\n");
    if (found)
        text_add(tokens, bookmark);
    text_free(&contents);
    return found;
}

bool folder_write_bookmark(struct folder *folder, uint64_t listing, struct slice tokens,
                           struct error *error)
{
    const char *path = path_of(folder, BOOKMARK_FILE);
    if (!tokens.length)
        return unlink(path) == 0 || errno == ENOENT || path_error(path, error);
    struct text contents = {0};
    text_format(&contents, BOOKMARK_START "%.*s", listing, SLICE_ARGS(tokens));
    replace_file(path, text_slice(&contents), error);
    text_free(&contents);
    return !error->failed;
}
