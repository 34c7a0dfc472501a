/* The lines of a summary, and what its sections have in common. */
#include "summary.h"

#include "ncprof/base/printable.h"

#define FILE_WIDTH 32

void summary_add_cut(struct text *out, struct slice raw, size_t width, bool ascii)
{
    struct text shown = {0};
    text_add_printable(&shown, raw, ascii);
    bool fits = printable_width(text_slice(&shown)) <= width;
    text_add(out, printable_head(text_slice(&shown), fits ? width : width - strlen("...")));
    text_add_string(out, fits ? "" : "...");
    text_free(&shown);
}

void summary_end_line(struct summary_writer *writer)
{
    struct printer *printer = writer->printer;
    summary_add_cut(printer->out, slice_trim_end(text_slice(&writer->line)), LINE_WIDTH,
                    printer->settings->ascii);
    text_clear(&writer->line);
    print_line_end(printer);
}

void summary_start_section(struct summary_writer *writer, const char *heading)
{
    summary_end_line(writer);
    text_add_string(&writer->line, heading);
}

enum name_style summary_style(const struct summary_writer *writer)
{
    int names = writer->printer->settings->names;
    return names == UNCHOSEN ? NAMES_SHORT : (enum name_style)names;
}

void summary_add_weight(struct summary_writer *writer, const struct view *view,
                        struct weight weight)
{
    struct figures figures = {.view = view, .denominator = view_denominator(view, view->shared)};
    struct row row = {.total = weight, .calls = CALLS_UNKNOWN};
    struct text size = {0}, share = {0};
    column_text(&figures, COLUMN_TOTAL, &row, &size);
    column_text(&figures, COLUMN_TOTAL_SHARE, &row, &share);
    text_format(&writer->line, "%9s %7s  ", text_string(&size), text_string(&share));
    text_free(&size);
    text_free(&share);
}

bool summary_wants_lines(const struct view *view)
{
    return view->spec.grouping == BY_FUNCTIONS || view->spec.grouping == BY_GENERICS;
}

bool summary_add_place(const struct summary_writer *writer, uint32_t frame, struct text *out)
{
    const struct profile *profile = writer->printer->view->profile;
    if (frame >= profile->frames.count || !profile->frames.items[frame].line)
        return false;
    struct slice file =
        slice_base_name(profile_string(profile, profile_function(profile, frame)->file));
    text_add_string(out, file.length ? " at " : " at line ");
    summary_add_cut(out, file, FILE_WIDTH, writer->printer->settings->ascii);
    text_add_string(out, file.length ? ":" : "");
    text_add_integer(out, profile->frames.items[frame].line);
    return true;
}
