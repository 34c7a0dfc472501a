/* What the sections of --summary share. Each fills `line`, and ends it. */
#ifndef NCPROF_REPORT_SUMMARY_H
#define NCPROF_REPORT_SUMMARY_H

#include "../printer.h"

#include "ncprof/analysis/threads.h"

#define LINE_WIDTH 160

struct summary_writer {
    struct printer *printer;
    struct summary summary;
    struct thread_table threads;
    struct view *busy; /* without what waits, if that leaves anything; else the printer's view */
    struct text line;
};

/* Appends printable text of at most `width` columns. */
void summary_add_cut(struct text *out, struct slice raw, size_t width, bool ascii);
void summary_end_line(struct summary_writer *writer);
/* Leaves a blank line, and starts the heading. */
void summary_start_section(struct summary_writer *writer, const char *heading);
enum name_style summary_style(const struct summary_writer *writer);
void summary_add_weight(struct summary_writer *writer, const struct view *view,
                        struct weight weight);

/* Whether a row is one function, and its name does not give a line already. */
bool summary_wants_lines(const struct view *view);
/* Adds " at FILE:LINE". False, adding nothing, if the frame has no line. */
bool summary_add_place(const struct summary_writer *writer, uint32_t frame, struct text *out);

/* False if cancelled. */
bool summary_print_paths(struct summary_writer *writer);

#endif
