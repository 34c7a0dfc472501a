#include "ncprof/present/source.h"

#include "ncprof/base/printable.h"
#include "ncprof/present/source_file.h"

#define TAB_WIDTH 4

/* A function that starts further than this above its first figure is shown from the figure. */
#define LONGEST_LEAD 200

struct lister {
    struct source *source;
    const struct view *view;
    const string_vec *folders;
    uint32_t context;
};

/* The old side of a comparison has no lines where they cannot be matched with the new side's. */
static bool has_lost_old_lines(const struct line_row *lines, size_t count)
{
    return count > 1 && !lines->line && lines->row.total.side[SIDE_BEFORE] &&
           !lines->row.total.side[SIDE_AFTER];
}

/* Adds the file's row, and returns its text. */
static struct slice open_file(struct lister *lister, const struct line_row *lines, size_t count)
{
    const struct profile *profile = lister->view->profile;
    const struct function *function = &profile->functions.items[lines[count - 1].function];
    struct source_request request = {profile_string(profile, lines->file),
                                     profile_string(profile, function->name), function->start_line,
                                     lines[count - 1].line};
    struct source_file file = {0};
    if (!request.last_line)
        text_format(&file.title, "%.*s%sthe profile gives no line numbers here",
                    SLICE_ARGS(request.path), request.path.length ? ": " : "");
    else if (!request.path.length)
        text_add_string(&file.title, "the profile does not name the source file");
    else
        file = source_file_find(&request, lister->folders);
    if (profile_compares(profile) && has_lost_old_lines(lines, count))
        text_add_string(&file.title, " (the old side's lines may have moved, and are all under ?)");
    struct arena *arena = &lister->source->arena;
    VEC_PUSH(&lister->source->rows,
             (struct source_row){SOURCE_FILE, .text = arena_copy(arena, text_slice(&file.title))});
    struct slice content = arena_copy(arena, text_slice(&file.content));
    source_file_free(&file);
    return content;
}

static void list_file(struct lister *lister, const struct line_row *lines, size_t count)
{
    struct slice content = open_file(lister, lines, count);
    struct source *source = lister->source;
    uint32_t number = 1, shown_until = 0;
    for (size_t i = 0; i <= count; i++) {
        uint32_t target = i < count ? lines[i].line : shown_until + 1;
        uint32_t from = i == count ? target : target - MIN(target, lister->context);
        if (i < count && !shown_until) {
            uint32_t start = lister->view->profile->functions.items[lines[i].function].start_line;
            if (start && target - start < LONGEST_LEAD)
                from = MIN(from, start);
        }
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
    struct lister lister = {source, view, folders, context};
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
