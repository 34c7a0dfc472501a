/* The table of threads in words. Nothing here is printable yet. */
#ifndef NCPROF_PRESENT_THREADS_H
#define NCPROF_PRESENT_THREADS_H

#include "ncprof/analysis/threads.h"

#define STATE_WORD_WIDTH 7

/* "running", "blocked", "idle" or "unknown". */
const char *state_word(enum state state);

/* "com.apple.main-thread (Thread_7)", "5 threads: worker", "1,899 goroutines" or "(no thread)". */
void describe_thread_row(const struct view *view, const struct thread_table *table,
                         const struct thread_row *row, struct text *out);
/* The same for one member. */
void describe_thread(const struct view *view, const struct thread_table *table,
                     const struct thread *thread, struct text *out);

/* "on a mutex, in -[Doc save:]", or "for events, in main; 12.0% running in draw". */
void describe_doing(const struct view *view, const struct thread *thread, enum name_style style,
                    struct text *out);
/* The same for a row, with how long its goroutines have waited and where they started. */
void describe_row_doing(const struct view *view, const struct thread_table *table,
                        const struct thread_row *row, enum name_style style, struct text *out);
/* The same beside the name of a group on their stack: without that, or where they started. */
void describe_row_doing_beside(const struct view *view, const struct thread_table *table,
                               const struct thread_row *row, uint32_t group, struct text *out);

/* What to show of one of those in `room` columns: where a thread idles says more than on what. */
struct slice doing_within(struct slice doing, enum state state, int room);

/* "300 wait for a lock; 2 wait elsewhere, and may hold it". Nothing if there are no suspects. */
void describe_suspects(const struct thread_table *table, struct text *out);

/* "12 threads: 2 blocked, 1 running, 9 idle". */
void describe_thread_counts(const struct view *view, const struct thread_table *table,
                            struct text *out);

#endif
