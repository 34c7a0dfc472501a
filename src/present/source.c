#include "ncprof/present/source.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/base/printable.h"

#define TAB_WIDTH 4

/* A function that starts further than this above its first figure is shown from the figure. */
#define LONGEST_LEAD 200

struct lister {
    struct source *source;
    const struct view *view;
    const string_vec *folders;
    uint32_t context;
    uint32_t start_line;
};

/* The profile chose this path. Opening a device can have effects, and files in /proc claim to be
 * empty and may block, so only the stated size of a regular file is read. */
static bool read_regular_file(const char *path, struct arena *arena, struct slice *content)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size <= 0 ||
        (uintmax_t)status.st_size > SOURCE_MOST_BYTES)
        return false;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char *bytes = arena_allocate(arena, (size_t)status.st_size);
    ssize_t count = read(descriptor, bytes, (size_t)status.st_size);
    close(descriptor);
    *content = (struct slice){bytes, count > 0 ? (size_t)count : 0};
    slice_take_prefix(content, "\xef\xbb\xbf");
    return count > 0;
}

static bool try_tails(struct lister *lister, const char *const *folders, size_t count,
                      struct slice path, struct text *found, struct slice *content)
{
    for (struct slice part; path.length; slice_take_field(&path, '/', &part)) {
        if (path.start[0] == '/' || slice_starts(path, "../") || slice_contains(path, "/../"))
            continue;
        for (size_t i = 0; i < count; i++) {
            text_clear(found);
            text_format(found, "%s%s%.*s", folders[i],
                        *folders[i] && !slice_ends(slice_of(folders[i]), "/") ? "/" : "",
                        SLICE_ARGS(path));
            if (read_regular_file(text_string(found), &lister->source->arena, content))
                return true;
        }
    }
    return false;
}

static bool find_file(struct lister *lister, struct slice named, struct text *found,
                      struct slice *content)
{
    if (named.length >= PATH_MAX)
        return false;
    char *path = slice_copy(named);
    for (char *separator = path; (separator = strchr(separator, '\\'));)
        *separator = '/';
    bool known = try_tails(lister, lister->folders->items, lister->folders->count, slice_of(path),
                           found, content);
    if (!known) {
        text_clear(found);
        text_add_string(found, path);
        known = read_regular_file(path, &lister->source->arena, content);
    }
    known =
        known || try_tails(lister, (const char *const[]){""}, 1, slice_of(path), found, content);
    free(path);
    return known;
}

static size_t count_lines(struct slice content)
{
    size_t count = 0;
    for (struct slice line; slice_take_line(&content, &line);)
        count++;
    return count;
}

/* A file that shares only its name with the profile's may be another of that name. */
static void add_doubts(struct text *title, struct slice named, bool too_short)
{
    struct slice name = slice_base_name(named), found = text_slice(title);
    struct slice folder = slice_head(named, named.length - MIN(name.length + 1, named.length));
    struct slice found_folder =
        slice_head(found, found.length - MIN(name.length + 1, found.length));
    if (folder.length && !slice_is(folder, ".") &&
        !slice_equal(slice_base_name(folder), slice_base_name(found_folder)))
        text_format(title, " (for %.*s)", SLICE_ARGS(named));
    if (too_short)
        text_add_string(title, " (too short: perhaps not the version that was profiled)");
}

static struct slice open_file(struct lister *lister, string_id file, uint32_t last_line)
{
    struct slice named = profile_string(lister->view->profile, file);
    struct slice content = {0};
    struct text title = {0};
    if (!last_line) {
        text_format(&title, "%.*s%sthe profile gives no line numbers here", SLICE_ARGS(named),
                    named.length ? ": " : "");
    } else if (!named.length) {
        text_add_string(&title, "the profile does not name the source file");
    } else if (find_file(lister, named, &title, &content)) {
        add_doubts(&title, named, count_lines(content) < last_line);
    } else {
        text_clear(&title);
        text_format(&title, "no source; give its folder with --source-path=DIR: %.*s",
                    SLICE_ARGS(named));
    }
    struct slice kept = arena_copy(&lister->source->arena, text_slice(&title));
    VEC_PUSH(&lister->source->rows, (struct source_row){.kind = SOURCE_FILE, .text = kept});
    text_free(&title);
    return content;
}

static void list_file(struct lister *lister, const struct line_row *lines, size_t count)
{
    struct slice content = open_file(lister, lines->file, lines[count - 1].line);
    struct source *source = lister->source;
    uint32_t number = 1, shown_until = 0;
    for (size_t i = 0; i <= count; i++) {
        uint32_t target = i < count ? lines[i].line : shown_until + 1;
        uint32_t from = i == count ? target : target - MIN(target, lister->context);
        if (i < count && !shown_until && lister->start_line &&
            target - lister->start_line < LONGEST_LEAD)
            from = MIN(from, lister->start_line);
        for (struct slice text; number < target && slice_take_line(&content, &text); number++) {
            if (number <= shown_until || number >= from)
                VEC_PUSH(&source->rows, (struct source_row){SOURCE_LINE, number, NULL, text});
            else if (VEC_LAST(&source->rows).kind == SOURCE_LINE)
                VEC_PUSH(&source->rows, (struct source_row){.kind = SOURCE_GAP});
        }
        if (i == count)
            break;
        struct slice text = {0};
        if (target && slice_take_line(&content, &text))
            number++;
        VEC_PUSH(&source->rows, (struct source_row){SOURCE_LINE, target, &lines[i], text});
        shown_until = target ? target + lister->context : 0;
    }
}

void source_build(struct source *source, const struct view *view, const struct listing *listing,
                  const string_vec *folders, uint32_t context)
{
    *source = (struct source){0};
    struct lister lister = {source, view, folders, context, listing->start_line};
    for (size_t first = 0, end; first < listing->count; first = end) {
        for (end = first + 1;
             end < listing->count && listing->lines[end].file == listing->lines[first].file;)
            end++;
        list_file(&lister, listing->lines + first, end - first);
    }
}

void source_free(struct source *source)
{
    VEC_FREE(&source->rows);
    arena_free(&source->arena);
}

void source_add_printable(struct text *out, struct slice line, bool ascii)
{
    size_t column = 0;
    for (struct slice piece; slice_take_field(&line, '\t', &piece);) {
        size_t start = out->length;
        text_add_printable(out, piece, ascii);
        column += printable_width(slice_from(text_slice(out), start));
        size_t padding = line.length ? TAB_WIDTH - column % TAB_WIDTH : 0;
        text_add_repeated(out, ' ', padding);
        column += padding;
    }
}
