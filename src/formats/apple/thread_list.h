/* The threads that one `sample` report has listed so far. A paste may quote a thread before or
 * after the report, and may hold a second report with no title. */
#ifndef NCPROF_FORMATS_APPLE_THREAD_LIST_H
#define NCPROF_FORMATS_APPLE_THREAD_LIST_H

#include "stack_table.h"

/* A line that heads a thread's tree. */
struct thread_line {
    struct slice text;
    string_id id; /* 0 if it does not tell one thread from another */
    int64_t count;
};

/* A zeroed list is empty. */
struct thread_list {
    VEC(struct listed_thread) entries;
    struct interner texts;
    value_vec counts;       /* by text */
    struct id_map excerpts; /* from an id to an entry that came before the title */
    struct id_map threads;  /* from an id to an index in `thread_ticks` */
    value_vec thread_ticks;
    int64_t ticks; /* of the report: the most that one thread has */
};

enum thread_list_match {
    THREAD_NEW,
    THREAD_QUOTED,      /* the line has come before, with the same count */
    THREAD_OTHER_REPORT /* with another count */
};

enum thread_list_match thread_list_match(const struct thread_list *list,
                                         const struct thread_line *line);

/* The tree's leaves are to come next in `stacks`. Those of an excerpt of it are struck out. */
void thread_list_add(struct thread_list *list, const struct thread_line *line,
                     struct stack_table *stacks);

/* At a title: the threads so far may be excerpts of the report that it starts. */
void thread_list_mark_excerpts(struct thread_list *list);

/* Leaves it zeroed. */
void thread_list_free(struct thread_list *list);

#endif
