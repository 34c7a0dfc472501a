/* The lines of the labels pane: the overview of threads, and then each other key's values. */
#ifndef NCPROF_UI_PANES_LABEL_LINES_H
#define NCPROF_UI_PANES_LABEL_LINES_H

#include "ncprof/analysis/step.h"
#include "ncprof/analysis/threads.h"

enum line_kind {
    LINE_HEADING,
    LINE_THREADS, /* a row of the table of threads */
    LINE_THREAD,  /* one of such a row's several members */
    LINE_VALUE,
    LINE_REMAINDER /* the samples without the key */
};

struct label_line {
    enum line_kind kind;
    string_id key;   /* 0 for goroutines, which no label names */
    uint32_t index;  /* in its table; for a heading, the count of values */
    uint32_t parent; /* the line that hides it when closed, or NO_INDEX */
    struct weight weight;
    bool has_children, closed, marked;
};

struct label_lines {
    const struct view *view;
    struct thread_table threads;
    struct label_table labels;
    VEC(struct label_line) all;
    index_vec shown;
};

/* False if cancelled; free the lines either way. */
bool label_lines_build(struct label_lines *lines, const struct view *view);
void label_lines_free(struct label_lines *lines);
/* Lists again the lines that show, and returns this one's place among them. */
size_t label_lines_show(struct label_lines *lines, size_t line);

/* The thread that a line is, or stands for; NULL for other kinds. */
const struct thread *line_thread(const struct label_lines *lines, const struct label_line *line);
void add_line_name(const struct label_lines *lines, const struct label_line *line,
                   struct text *out);
void add_line_doing(const struct label_lines *lines, const struct label_line *line,
                    struct text *out);

/* The steps that keep or drop the marked lines. The values of one key make one step, of which a
 * sample needs any; each key makes another. */
void label_lines_steps(const struct label_lines *lines, bool keeps, step_list *steps);

#endif
