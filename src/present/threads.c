#include "ncprof/present/threads.h"

#include <inttypes.h>

#define MOST_STEMS 3
#define LEAST_BUSY_SHARE 0.001

static const char *const wait_words[WAIT_COUNT] = {
    [WAIT_UNKNOWN] = "",
    [WAIT_MUTEX] = "on a mutex",
    [WAIT_RW_LOCK] = "on a read-write lock",
    [WAIT_LOCK] = "on a lock",
    [WAIT_FILE_LOCK] = "on a file lock",
    [WAIT_GIL] = "on Python's GIL",
    [WAIT_ONCE] = "on a one-time initialiser",
    [WAIT_SEMAPHORE] = "on a semaphore",
    [WAIT_CONDITION] = "on a condition variable",
    [WAIT_QUEUE] = "on another queue",
    [WAIT_GROUP] = "on a group of tasks",
    [WAIT_FUTURE] = "on a future",
    [WAIT_THREAD] = "on another thread's end",
    [WAIT_CHILD] = "on a child process",
    [WAIT_REPLY] = "on an XPC reply",
    [WAIT_MESSAGE] = "on a Mach message",
    [WAIT_READ] = "on a read",
    [WAIT_CONNECT] = "on connecting",
    [WAIT_ACCEPT] = "for a connection",
    [WAIT_IO] = "on I/O",
    [WAIT_EVENTS] = "for events",
    [WAIT_WORK] = "for work",
    [WAIT_SLEEP] = "in a sleep",
    [WAIT_SIGNAL] = "for a signal",
    [WAIT_SEND] = "on a channel send",
    [WAIT_RECEIVE] = "on a channel receive",
    [WAIT_NIL_CHANNEL] = "on a nil channel",
    [WAIT_SELECT] = "on a select",
    [WAIT_FOREVER] = "on an empty select",
    [WAIT_COLLECTOR] = "on the garbage collector",
    [WAIT_SYSTEM_CALL] = "on a system call",
};

const char *state_word(enum state state)
{
    static const char *const words[STATE_COUNT] = {
        [STATE_RUNNING] = "running", [STATE_BLOCKED] = "blocked", [STATE_IDLE] = "idle"};
    return words[state] ? words[state] : "unknown";
}

static void add_count(const struct view *view, int64_t count, struct text *out)
{
    bool of_go = slice_starts(profile_string(view->profile, view->metric->name), "goroutine");
    text_add_grouped(out, count);
    text_format(out, " %s%s", of_go ? "goroutine" : "thread", count == 1 ? "" : "s");
}

static void add_process(const struct view *view, const struct thread_table *table,
                        const struct thread *thread, struct text *out)
{
    if (table->several_processes && thread->process)
        text_format(out, "%s: ", profile_string(view->profile, thread->process).start);
}

void describe_thread(const struct view *view, const struct thread_table *table,
                     const struct thread *thread, struct text *out)
{
    add_process(view, table, thread, out);
    if (thread->label != NO_INDEX)
        profile_label_value(view->profile, &view->profile->labels.items[thread->label], out);
    else
        text_add_string(out, thread->is_main ? "main goroutine" : "(no thread)");
}

static void add_stems(const struct view *view, const struct thread *threads, size_t count,
                      struct text *out)
{
    struct interner seen = {0};
    for (size_t i = 0; i < count && seen.keys.count <= MOST_STEMS; i++) {
        struct slice stem = thread_stem(view->profile, &threads[i]);
        size_t before = seen.keys.count;
        if (!stem.length || interner_add(&seen, stem) < before)
            continue;
        text_add_string(out, before ? ", " : ": ");
        text_add(out, before < MOST_STEMS ? stem : SLICE("..."));
    }
    interner_free(&seen);
}

void describe_thread_row(const struct view *view, const struct thread_table *table,
                         const struct thread_row *row, struct text *out)
{
    const struct thread *leader = thread_row_leader(table, row);
    bool is_counted = leader->label == NO_INDEX && view->metric->subject == SUBJECT_THREADS;
    if (row->count <= 1 && (!is_counted || leader->is_main)) {
        describe_thread(view, table, leader, out);
        return;
    }
    add_process(view, table, leader, out);
    add_count(view, row->count, out);
    add_stems(view, leader, row->members, out);
}

/* `start` is where the list of clauses began. */
static void add_clause(struct text *out, size_t start, const char *words)
{
    text_format(out, "%s%s", out->length > start ? ", " : "", words);
}

static void add_activity(const struct view *view, const struct activity *activity,
                         enum name_style style, struct text *out)
{
    size_t start = out->length;
    text_add_string(out, wait_words[activity->wait]);
    if (activity->function != NO_INDEX) {
        add_clause(out, start, "in ");
        group_name(&view->groups, activity->function, style, out);
    }
    if (activity->inner != NO_INDEX) {
        add_clause(out, start, "down to ");
        group_name(&view->groups, activity->inner, style, out);
    }
}

static void add_doing(const struct view *view, const struct thread *thread,
                      const struct state_sums *states, enum name_style style, struct text *out)
{
    size_t start = out->length;
    add_activity(view, &thread->usual, style, out);
    struct activity other = thread->other;
    if (other.state == STATE_UNSETTLED && state_waits(thread->usual.state) &&
        state_share(states, STATE_RUNNING) >= LEAST_BUSY_SHARE)
        other.state = STATE_RUNNING;
    if (other.state == STATE_UNSETTLED)
        return;
    other.inner = NO_INDEX;
    text_add_string(out, out->length > start ? "; " : "");
    text_add_percent(out, state_share(states, other.state));
    text_format(out, " %s%s", state_word(other.state),
                other.wait != WAIT_UNKNOWN || other.function != NO_INDEX ? " " : "");
    add_activity(view, &other, style, out);
}

void describe_doing(const struct view *view, const struct thread *thread, enum name_style style,
                    struct text *out)
{
    add_doing(view, thread, &thread->states, style, out);
}

/* Go says how long a goroutine has waited, from a minute on. */
static void add_minutes(const struct view *view, const struct thread *threads, size_t count,
                        size_t start, struct text *out)
{
    const struct profile *profile = view->profile;
    string_id key = interner_find(&profile->strings, SLICE("minutes"));
    int64_t least = INT64_MAX, most = 0;
    for (size_t i = 0; key != NO_INDEX && i < count; i++) {
        uint32_t set = view_sample(view, threads[i].sample)->label_set;
        uint32_t label = profile_find_label(profile, set, key);
        int64_t minutes = label == NO_INDEX ? 0 : profile->labels.items[label].number;
        least = MIN(least, minutes);
        most = MAX(most, minutes);
    }
    if (most <= 0)
        return;
    add_clause(out, start, least < most ? "for up to " : "for ");
    text_format(out, "%" PRId64 " minute%s", most, most == 1 ? "" : "s");
}

static void add_row_doing(const struct view *view, const struct thread_table *table,
                          const struct thread_row *row, const struct thread *leader,
                          enum name_style style, struct text *out)
{
    size_t start = out->length;
    add_doing(view, leader, &row->states, style, out);
    if (view->metric->subject == SUBJECT_THREADS)
        add_minutes(view, thread_row_leader(table, row), row->members, start, out);
    if (leader->entry != NO_INDEX && leader->entry != leader->usual.function && !leader->is_main) {
        add_clause(out, start, "under ");
        group_name(&view->groups, leader->entry, style, out);
    }
}

void describe_row_doing(const struct view *view, const struct thread_table *table,
                        const struct thread_row *row, enum name_style style, struct text *out)
{
    add_row_doing(view, table, row, thread_row_leader(table, row), style, out);
}

void describe_row_doing_beside(const struct view *view, const struct thread_table *table,
                               const struct thread_row *row, uint32_t group, struct text *out)
{
    struct thread leader = *thread_row_leader(table, row);
    leader.entry = NO_INDEX;
    if (leader.usual.function == group)
        leader.usual.function = NO_INDEX;
    add_row_doing(view, table, row, &leader, NAMES_SHORT, out);
}

struct slice doing_within(struct slice doing, enum state state, int room)
{
    size_t where = slice_find(doing, ", in ");
    bool cut = state == STATE_IDLE && where != SLICE_NOT_FOUND && (int)doing.length > room;
    return cut ? slice_from(doing, where + strlen(", ")) : doing;
}

void describe_suspects(const struct thread_table *table, struct text *out)
{
    int64_t count = 0;
    for (size_t i = 0; i < table->suspects.count; i++)
        count += table->rows.items[table->suspects.items[i]].count;
    if (!count)
        return;
    text_add_grouped(out, table->crowd);
    text_add_string(out, " wait for a lock; ");
    text_add_grouped(out, count);
    text_format(out, " %s elsewhere, and may hold it", count == 1 ? "waits" : "wait");
}

void describe_thread_counts(const struct view *view, const struct thread_table *table,
                            struct text *out)
{
    static const enum state order[] = {STATE_BLOCKED, STATE_RUNNING, STATE_IDLE, STATE_UNKNOWN};
    int64_t counts[STATE_COUNT] = {0}, all = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        counts[thread_row_leader(table, row)->usual.state] += row->count;
        all += row->count;
    }
    add_count(view, all, out);
    const char *separator = ": ";
    for (size_t i = 0; metric_counts_waiting(view->metric) && i < COUNT_OF(order); i++) {
        if (!counts[order[i]])
            continue;
        text_add_string(out, separator);
        text_add_grouped(out, counts[order[i]]);
        text_format(out, " %s", state_word(order[i]));
        separator = ", ";
    }
}
