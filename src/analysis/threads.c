#include "ncprof/analysis/threads.h"

#include <math.h>

#include "activity.h"
#include "ncprof/base/sort.h"
#include "ncprof/model/labels.h"
#include "ncprof/model/states.h"

/* Threads are few if there are no more than this in their function, and the crowd is this many
 * times as large. */
#define MOST_FEW 3
#define CROWD_FACTOR 4

/* All that the threads of one row have in common. It has no padding. */
struct likeness {
    uint32_t alone; /* the thread plus one, if it shares no row */
    uint32_t state, wait, function, other_state, other_function, entry, process, stem;
};

string_id thread_key_of(const struct profile *profile)
{
    return profile->recording.thread_key ? profile->recording.thread_key
                                         : profile_find_key(profile, SLICE(LABEL_THREAD));
}

struct slice thread_stem(const struct profile *profile, const struct thread *thread)
{
    if (thread->label == NO_INDEX)
        return SLICE("");
    struct slice name = profile_string(profile, profile->labels.items[thread->label].text);
    if (slice_ends(name, ")"))
        name = slice_head(name, slice_find_last(name, " ("));
    if (slice_starts(name, "Thread_") || slice_starts(name, "Thread 0x"))
        return SLICE("");
    while (name.length && (is_digit(name.start[name.length - 1]) ||
                           strchr(" #-_/:.", name.start[name.length - 1])))
        name.length--;
    return name;
}

static bool counts_threads(const struct view *view)
{
    return view->metric->subject == SUBJECT_THREADS;
}

/* The samples that the view keeps, ranked so that those of a thread stand together. */
static struct ranked *samples_by_thread(const struct view *view, const bool *kept, size_t *count)
{
    const struct profile *profile = view->profile;
    string_id key = thread_key_of(profile);
    struct label_numbers numbers = {.profile = profile};
    uint32_t *number_of_set = allocate(profile->label_sets.count, sizeof *number_of_set);
    for (uint32_t set = 0; key && set < profile->label_sets.count; set++)
        number_of_set[set] = label_number(&numbers, profile_find_label(profile, set, key));
    struct ranked *ranks = allocate(view->samples->list.count, sizeof *ranks);
    *count = 0;
    for (uint32_t sample = 0; sample < view->samples->list.count; sample++)
        if (kept[sample] && view->values[sample])
            ranks[(*count)++] = (struct ranked){
                UINT32_MAX - number_of_set[view_sample(view, sample)->label_set], sample};
    sort_ranked(ranks, *count);
    label_numbers_free(&numbers);
    free(number_of_set);
    return ranks;
}

static bool is_main(const struct view *view, const struct thread *thread)
{
    const struct profile *profile = view->profile;
    if (thread->label != NO_INDEX)
        return profile->recording.main_thread &&
               profile->labels.items[thread->label].text == profile->recording.main_thread;
    const struct function *entry =
        thread->entry == NO_INDEX ? NULL : group_function(&view->groups, thread->entry);
    return entry && slice_is(profile_string(profile, entry->name), "main.main");
}

static bool find_threads(struct thread_table *table, const struct view *view, const bool *kept)
{
    const struct profile *profile = view->profile;
    string_id key = thread_key_of(profile);
    string_id process_key = profile_find_key(profile, SLICE(LABEL_PROCESS));
    size_t count, first = 0;
    struct ranked *ranks = samples_by_thread(view, kept, &count);
    struct activity_finder finder;
    index_vec samples = {0};
    activity_finder_start(&finder, view, table->has_states);
    for (; first < count && !(view->progress && progress_cancelled(view->progress));
         first += samples.count) {
        uint32_t set = view_sample(view, ranks[first].index)->label_set;
        struct thread thread = {.label = key ? profile_find_label(profile, set, key) : NO_INDEX,
                                .process = profile_label_text(profile, set, process_key)};
        size_t end = counts_threads(view) && thread.label == NO_INDEX ? first + 1 : count;
        samples.count = 0;
        for (size_t i = first; i < end && ranks[i].size == ranks[first].size; i++)
            VEC_PUSH(&samples, ranks[i].index);
        find_activities(&finder, samples.items, samples.count, &thread);
        thread.is_main = is_main(view, &thread);
        VEC_PUSH(&table->threads, thread);
        table->several_processes |= thread.process != table->threads.items[0].process;
    }
    activity_finder_free(&finder);
    VEC_FREE(&samples);
    free(ranks);
    return first >= count;
}

/* Threads that only idle in the same place are alike whatever their names. */
static struct likeness likeness_of(const struct view *view, const struct thread *thread,
                                   uint32_t index, struct interner *stems)
{
    bool is_remainder = thread->label == NO_INDEX && !counts_threads(view);
    bool is_alone = (thread->is_main && thread->label != NO_INDEX) || is_remainder ||
                    !metric_counts_waiting(view->metric);
    bool only_idles = thread->usual.state == STATE_IDLE && thread->other.state == STATE_UNSETTLED;
    return (struct likeness){
        .alone = is_alone ? index + 1 : 0,
        .state = thread->usual.state,
        .wait = thread->usual.wait,
        .function = thread->usual.function,
        .other_state = thread->other.state,
        .other_function = thread->other.function,
        .entry = thread->entry,
        .process = thread->process,
        .stem = only_idles ? NO_INDEX : interner_add(stems, thread_stem(view->profile, thread))};
}

static void sort_threads(struct thread_table *table, struct ranked *ranks)
{
    sort_ranked(ranks, table->threads.count);
    reorder(table->threads.items, sizeof *table->threads.items, ranks, table->threads.count);
}

/* Leaves the threads in order of weight, and each row's `first` at its heaviest. */
static void make_rows(struct thread_table *table, const struct view *view, struct ranked *ranks)
{
    struct interner likenesses = {0}, stems = {0};
    for (uint32_t i = 0; i < table->threads.count; i++)
        ranks[i] = (struct ranked){view_size(view, table->threads.items[i].weight), i};
    sort_threads(table, ranks);
    for (uint32_t i = 0; i < table->threads.count; i++) {
        struct thread *thread = &table->threads.items[i];
        struct likeness likeness = likeness_of(view, thread, i, &stems);
        thread->row = interner_add(&likenesses, BYTES_OF(likeness));
        if (thread->row == table->rows.count)
            VEC_PUSH(&table->rows, (struct thread_row){.first = i});
        struct thread_row *row = &table->rows.items[thread->row];
        weight_add(&row->weight, thread->weight);
        state_sums_add(&row->states, &thread->states);
        row->members++;
        row->count += thread->label != NO_INDEX;
        if (thread->label == NO_INDEX && counts_threads(view))
            row->count = llround(view_side_amount(view, row->weight, SIDE_AFTER));
    }
    interner_free(&likenesses);
    interner_free(&stems);
}

static bool waits_for_lock(const struct thread *thread)
{
    return thread->usual.state != STATE_IDLE && wait_is_for_lock(thread->usual.wait);
}

/* Threads that wait in one function are counted together, whatever their names and entries. */
static void find_suspects(struct thread_table *table, const struct view *view)
{
    int64_t *waiters = allocate(view->groups.list.count, sizeof *waiters);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct thread *leader = thread_row_leader(table, &table->rows.items[i]);
        if (waits_for_lock(leader) && leader->usual.function != NO_INDEX) {
            waiters[leader->usual.function] += table->rows.items[i].count;
            table->crowd = MAX(table->crowd, waiters[leader->usual.function]);
        }
    }
    VEC(struct ranked) ranks = {0};
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        const struct thread *leader = thread_row_leader(table, row);
        uint32_t function = leader->usual.function;
        if (row->count > 0 && waits_for_lock(leader) && function != NO_INDEX &&
            waiters[function] <= MIN(table->crowd / CROWD_FACTOR, MOST_FEW))
            VEC_PUSH(&ranks, (struct ranked){1 / (double)waiters[function], i});
    }
    sort_ranked(ranks.items, ranks.count);
    for (size_t i = 0; i < ranks.count; i++)
        VEC_PUSH(&table->suspects, ranks.items[i].index);
    VEC_FREE(&ranks);
    free(waiters);
}

/* How soon a reader wants a thread, from last to first. */
enum urgency {
    URGENCY_IDLE,
    URGENCY_UNKNOWN,
    URGENCY_PARTLY_ACTIVE,
    URGENCY_RUNNING,
    URGENCY_BLOCKED,
    URGENCY_LOCK,
    URGENCY_MAIN,
    URGENCY_COUNT
};

static enum urgency urgency_of(const struct thread *thread)
{
    if (thread->is_main)
        return URGENCY_MAIN;
    if (waits_for_lock(thread))
        return URGENCY_LOCK;
    if (thread->usual.state == STATE_BLOCKED)
        return URGENCY_BLOCKED;
    if (thread->usual.state == STATE_RUNNING)
        return URGENCY_RUNNING;
    if (thread->other.state != STATE_UNSETTLED)
        return URGENCY_PARTLY_ACTIVE;
    return thread->usual.state == STATE_UNKNOWN ? URGENCY_UNKNOWN : URGENCY_IDLE;
}

/* The main thread's process comes before all others. Of rows that are as urgent and not blocked,
 * the busiest leads. */
static void rank_by_urgency(const struct thread_table *table, struct ranked *ranks)
{
    const struct thread_row *rows = table->rows.items;
    string_id main_process = 0;
    for (size_t i = 0; i < table->threads.count; i++)
        if (table->threads.items[i].is_main)
            main_process = table->threads.items[i].process;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct thread_row *row = &rows[ranks[i].index];
        bool is_blocked = thread_row_leader(table, row)->usual.state == STATE_BLOCKED;
        ranks[i].size = is_blocked ? 0 : (double)row->states.of[STATE_RUNNING];
    }
    sort_ranked(ranks, table->rows.count);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct thread *leader = thread_row_leader(table, &rows[ranks[i].index]);
        ranks[i].size = urgency_of(leader) + (leader->process == main_process ? URGENCY_COUNT : 0);
    }
    sort_ranked(ranks, table->rows.count);
}

static void sort_rows(struct thread_table *table, const struct view *view, struct ranked *ranks)
{
    struct thread_row *rows = table->rows.items;
    size_t count = table->rows.count;
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = (struct ranked){view_size(view, rows[i].weight), i};
    sort_ranked(ranks, count);
    if (metric_counts_waiting(view->metric))
        rank_by_urgency(table, ranks);
    uint32_t *places = allocate(count, sizeof *places);
    for (uint32_t i = 0; i < count; i++)
        places[ranks[i].index] = i;
    reorder(rows, sizeof *rows, ranks, count);
    for (uint32_t i = 0, first = 0; i < count; first += rows[i++].members)
        rows[i].first = first;
    for (uint32_t i = 0; i < table->threads.count; i++) {
        struct thread *thread = &table->threads.items[i];
        thread->row = places[thread->row];
        ranks[i] = (struct ranked){UINT32_MAX - thread->row, i};
    }
    sort_threads(table, ranks);
    free(places);
}

static uint64_t name_key(const struct profile *profile, uint32_t label)
{
    return label == NO_INDEX ? 0 : label_hash(&profile->labels.items[label], 0);
}

bool thread_table_build(struct thread_table *table, const struct view *view)
{
    bool counts_waiting = metric_counts_waiting(view->metric);
    *table =
        (struct thread_table){.has_states = counts_waiting || view->metric->subject == SUBJECT_CPU};
    if (!thread_key_of(view->profile) && !counts_threads(view))
        return true;
    bool *kept = allocate(view->samples->list.count, sizeof *kept);
    bool done = mark_kept_samples(view, kept) && find_threads(table, view, kept);
    free(kept);
    if (table->threads.count == 1 && table->threads.items[0].label == NO_INDEX &&
        !counts_threads(view))
        table->threads.count = 0;
    if (!done || !table->threads.count)
        return done;
    struct ranked *ranks = allocate(table->threads.count, sizeof *ranks);
    make_rows(table, view, ranks);
    sort_rows(table, view, ranks);
    free(ranks);
    if (counts_waiting && !profile_compares(view->profile))
        find_suspects(table, view);
    for (uint32_t i = 0; i < table->threads.count; i++)
        id_map_add(&table->by_name, name_key(view->profile, table->threads.items[i].label), i);
    return true;
}

const struct thread *thread_table_find(const struct thread_table *table, const struct view *view,
                                       uint32_t group)
{
    const struct group *root = &view->groups.list.items[group];
    if (!group_is_label(&view->groups, group) || root->key != thread_key_of(view->profile))
        return NULL;
    uint32_t index = id_map_get(&table->by_name, name_key(view->profile, root->label));
    return index < table->threads.count ? &table->threads.items[index] : NULL;
}

const struct thread_row *thread_table_started_in(const struct thread_table *table, uint32_t group)
{
    const struct thread_row *most = NULL;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        if (thread_row_leader(table, row)->entry == group && (!most || row->count > most->count))
            most = row;
    }
    return most;
}

uint32_t thread_row_group(const struct thread_table *table, const struct thread_row *row)
{
    const struct thread *leader = thread_row_leader(table, row);
    bool is_outnumbered = leader->entry != NO_INDEX && waits_for_lock(leader) &&
                          thread_table_started_in(table, leader->entry) != row;
    return is_outnumbered ? leader->usual.function : leader->entry;
}

void thread_table_free(struct thread_table *table)
{
    VEC_FREE(&table->rows);
    VEC_FREE(&table->threads);
    VEC_FREE(&table->suspects);
    id_map_free(&table->by_name);
    *table = (struct thread_table){0};
}
