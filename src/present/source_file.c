#include "ncprof/present/source_file.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/base/regular.h"
#include "ncprof/io/input.h"
#include "source_fit.h"

#define MOST_BYTES ((size_t)16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* How much of the profile's path a file shares. */
enum match {
    MATCH_NAME, /* the profile has it in another folder, or in none */
    MATCH_FOLDER,
    MATCH_WHOLE
};

struct finder {
    struct source_request request; /* its path has forward slashes */
    struct source_file file;       /* the best so far */
    bool settled;
    struct text passed_over; /* the first namesake that was refused, and why */
};

/* The profile chose this path. Opening a device can have effects, and files in /proc claim to be
 * empty and may block, so only the stated size of a regular file is read. */
static bool read_source(const char *path, struct text *content)
{
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size <= 0 || (uintmax_t)status.st_size > MOST_BYTES)
        return false;
    int descriptor = open_regular(path, NULL);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)status.st_size;
    ssize_t count = read(descriptor, text_extend(content, size), size);
    close(descriptor);
    content->length = count > 0 ? (size_t)count : 0;
    struct slice text = text_slice(content);
    if (slice_take_prefix(&text, BYTE_ORDER_MARK)) {
        memmove(content->bytes, text.start, text.length);
        content->length = text.length;
    }
    return content->length > 0;
}

/* The count of parts at the end that two paths have in common. A module's version is no part of its
 * folder's name. */
static size_t common_parts(struct slice a, struct slice b)
{
    size_t count = 0;
    for (; a.length && b.length; a = slice_folder(a), b = slice_folder(b), count++) {
        struct slice left = slice_base_name(a), right = slice_base_name(b);
        if (!slice_equal(slice_head(left, slice_find(left, "@v")),
                         slice_head(right, slice_find(right, "@v"))))
            break;
    }
    return count;
}

/* The end of the path, from the folder that names its library; empty if it is in none. */
static struct slice library_tail(struct slice path)
{
    static const char *const markers[] = {
        "/node_modules/", "/site-packages/", "/dist-packages/", "/vendor/",  "/third_party/",
        "/gems/",         "/registry/src/",  "/rustc/",         "/usr/lib/", "/usr/include/",
    };
    size_t version = slice_find_last(path, "@v");
    if (version != SLICE_NOT_FOUND)
        return slice_from(path, version - slice_base_name(slice_head(path, version)).length);
    size_t python = slice_find(path, "/lib/python");
    struct slice tail = slice_from(path, python);
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        struct slice rest = slice_from(path, slice_find_last(path, markers[i]));
        if (slice_take_prefix(&rest, markers[i]) && (!tail.length || rest.length < tail.length))
            tail = rest;
    }
    return tail;
}

/* `*in_library` tells whether the file lies in the library, if any, that the profile names. */
static enum match match_path(struct slice named, const char *found, bool *in_library)
{
    char *folder = found[0] == '/' ? NULL : realpath(".", NULL);
    struct text absolute = {0};
    text_format(&absolute, "%s%s%s", folder ? folder : "", folder ? "/" : "", found);
    size_t shared = common_parts(named, text_slice(&absolute));
    text_free(&absolute);
    free(folder);
    struct slice library = library_tail(named);
    bool whole = slice_is(named, found) || shared == common_parts(named, named);
    *in_library = whole || !library.length || shared >= MAX(common_parts(library, library), 2);
    if (shared < 2)
        return MATCH_NAME;
    return whole ? MATCH_WHOLE : MATCH_FOLDER;
}

static bool has_folder(struct slice path)
{
    struct slice folder = slice_base_name(slice_folder(path));
    return folder.length && !slice_is(folder, "..");
}

/* Why a file is not the one, or NULL. The less its path proves, the more its text must. A folder
 * that the user `chose` vouches for its files. */
static const char *objection(const struct finder *finder, enum match match, bool in_library,
                             enum fit fit, struct slice content, bool chosen)
{
    if (match == MATCH_WHOLE)
        return NULL;
    if (fit == FIT_OTHER_PACKAGE)
        return "is of another package";
    if (!in_library && !(chosen && fit == FIT_DEFINES))
        return "is not in that library";
    if (chosen || fit <= FIT_UNKNOWN)
        return NULL;
    if (source_has_definitions(content) ||
        (match == MATCH_NAME && has_folder(finder->request.path)))
        return "does not fit the function";
    return NULL;
}

static void add_doubts(struct text *title, struct slice named, enum match match, enum fit fit)
{
    if (match == MATCH_NAME && has_folder(named))
        text_format(title, " (for %.*s)", SLICE_ARGS(named));
    if (fit == FIT_TOO_SHORT || fit == FIT_MOVED)
        text_format(title, " (%s: perhaps not the version that was profiled)",
                    fit == FIT_MOVED ? "the function has moved" : "too short");
}

/* A file that is in doubt is kept while the search goes on for a better one. */
static void consider(struct finder *finder, const char *path, struct source_file *file, bool chosen)
{
    struct slice named = finder->request.path, content = text_slice(&file->content);
    bool in_library;
    enum match match = match_path(named, path, &in_library);
    enum fit fit = source_fit(&finder->request, content);
    const char *fault = objection(finder, match, in_library, fit, content, chosen);
    if (fault) {
        if (!finder->passed_over.length)
            text_format(&finder->passed_over, " (%s %s)", path, fault);
        return;
    }
    finder->settled = fit <= FIT_UNKNOWN;
    if (finder->settled || !finder->file.content.length) {
        text_add_string(&file->title, path);
        add_doubts(&file->title, named, match, fit);
        file->is_edited = fit == FIT_TOO_SHORT || fit == FIT_MOVED;
        source_file_free(&finder->file);
        finder->file = *file;
        *file = (struct source_file){0};
    }
}

static void try_path(struct finder *finder, struct slice folder, struct slice tail, bool chosen)
{
    struct text path = {0};
    struct source_file file = {0};
    text_format(&path, "%.*s%s%.*s", SLICE_ARGS(folder),
                folder.length && !slice_ends(folder, "/") ? "/" : "", SLICE_ARGS(tail));
    if (!finder->settled && read_source(text_string(&path), &file.content))
        consider(finder, text_string(&path), &file, chosen);
    source_file_free(&file);
    text_free(&path);
}

static void try_tail_in_list(struct finder *finder, const char *list, struct slice tail)
{
    /* A folder's own name may hold a colon. */
    char separator = access(list, F_OK) == 0 ? '\0' : ':';
    for (struct slice rest = slice_of(list), folder; slice_take_field(&rest, separator, &folder);)
        try_path(finder, folder, tail, true);
}

/* Under the folders or, without them, under the current one. */
static void try_tails(struct finder *finder, const string_vec *folders)
{
    for (struct slice tail = finder->request.path, part; tail.length;
         slice_take_field(&tail, '/', &part)) {
        if (tail.start[0] == '/' || slice_starts(tail, "../") || slice_contains(tail, "/../"))
            continue;
        if (!folders)
            try_path(finder, SLICE(""), tail, false);
        for (size_t i = 0; folders && i < folders->count; i++)
            try_tail_in_list(finder, folders->items[i], tail);
    }
}

struct source_file source_file_find(const struct source_request *request, const string_vec *folders)
{
    struct finder finder = {.request = *request};
    char *path = slice_copy(request->path);
    for (char *separator = path; (separator = strchr(separator, '\\'));)
        *separator = '/';
    finder.request.path = slice_of(path);
    /* Bazel compiles in this folder, which stands for the top of the checkout. */
    slice_take_prefix(&finder.request.path, "/proc/self/cwd/");
    if (request->path.length < PATH_MAX) {
        try_tails(&finder, folders);
        try_path(&finder, SLICE(""), finder.request.path, false);
        try_tails(&finder, NULL);
    }
    if (!finder.file.content.length)
        text_format(&finder.file.title, "no source; give its folder with --source-path=DIR: %.*s%s",
                    SLICE_ARGS(request->path), text_string(&finder.passed_over));
    text_free(&finder.passed_over);
    free(path);
    return finder.file;
}

void source_file_free(struct source_file *file)
{
    text_free(&file->content);
    text_free(&file->title);
}
