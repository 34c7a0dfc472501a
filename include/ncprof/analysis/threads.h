/* What each thread does, with like threads in one row. */
#ifndef NCPROF_ANALYSIS_THREADS_H
#define NCPROF_ANALYSIS_THREADS_H

#include "ncprof/analysis/label_table.h"
#include "ncprof/model/waits.h"

/* What some samples of one state have in common. Both groups are on more than half of them, and
 * either may be NO_INDEX. */
struct activity {
    enum state state; /* STATE_UNSETTLED for no activity */
    enum wait_kind wait;
    uint32_t function; /* the deepest of the program's own; failing that, of a library's */
    uint32_t inner;    /* the deepest library function below it, unless the thread idles */
};

/* A thread. In a profile that counts threads or goroutines, those of one sample. */
struct thread {
    struct weight weight;
    struct state_sums states;
    struct activity usual;
    struct activity other; /* running or blocked, where that is a notable part of the rest */
    uint32_t label;        /* an index into profile.labels; NO_INDEX for samples of no thread */
    uint32_t sample;       /* its heaviest in the usual state */
    uint32_t entry;        /* the group that a goroutine started in, or NO_INDEX */
    uint32_t row;
    string_id process;
    bool is_main;
};

struct thread_row {
    struct weight weight;
    struct state_sums states;
    int64_t count;  /* of threads; 0 for the samples of no thread */
    uint32_t first; /* its members in thread_table.threads, the heaviest first */
    uint32_t members;
};

/* Where waiting is counted the main thread leads; then come those that wait for a lock, the other
 * blocked, the running, the unknown and the idle. Elsewhere each thread has a row, the heaviest
 * first. */
struct thread_table {
    VEC(struct thread_row) rows;
    VEC(struct thread) threads; /* row by row */
    struct id_map by_name;      /* see thread_table_find */
    bool has_states;            /* else the metric does not say, and every state is unknown */
    bool several_processes;

    /* The most threads that wait for a lock in one function, and the rows of the few that wait for
     * one elsewhere, the fewest first. In a deadlock, the holders are among those few. */
    int64_t crowd;
    index_vec suspects;
};

/* It has no rows if the profile neither names nor counts threads. False if cancelled; free the
 * table either way. */
bool thread_table_build(struct thread_table *table, const struct view *view);
void thread_table_free(struct thread_table *table);

/* The thread that a group of the tree's first level stands for, or NULL. */
const struct thread *thread_table_find(const struct thread_table *table, const struct view *view,
                                       uint32_t group);

/* The row with the most goroutines that started in a group, or NULL. */
const struct thread_row *thread_table_started_in(const struct thread_table *table, uint32_t group);

/* The group at which the tree tells of a row of goroutines: their entry, or if they wait for a lock
 * and more of another row started there, their own function. NO_INDEX for threads. */
uint32_t thread_row_group(const struct thread_table *table, const struct thread_row *row);

/* The member whose activity stands for the row's. */
static inline const struct thread *thread_row_leader(const struct thread_table *table,
                                                     const struct thread_row *row)
{
    return &table->threads.items[row->first];
}

/* The key of the label that names threads; 0 if there is none. */
string_id thread_key_of(const struct profile *profile);

/* A thread's name without its id or number: "worker" of "worker-3 (Thread_7)". */
struct slice thread_stem(const struct profile *profile, const struct thread *thread);

#endif
