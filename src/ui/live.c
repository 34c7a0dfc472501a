/* Loading again: a reload, the fetches of a live endpoint as a series, and a base to compare with.
 */
#include <sys/stat.h>

#include "ncprof/base/date.h"
#include "ncprof/model/merge.h"
#include "ncprof/ui/actions.h"

/* The earliest fetches go when either is passed. */
#define MOST_FETCHES 1000
#define MOST_FETCHED_FRAMES 20000000

static bool can_be_read_again(const string_vec *paths)
{
    struct stat status;
    for (size_t i = 0; i < paths->count; i++)
        if (strcmp(paths->items[i], "-") == 0 ||
            (stat(paths->items[i], &status) == 0 && !S_ISREG(status.st_mode) &&
             !S_ISDIR(status.st_mode)))
            return false;
    return true;
}

static bool load_again(struct browser *browser, const struct sources *sources)
{
    if (!can_be_read_again(&sources->paths) || !can_be_read_again(&sources->bases) ||
        !can_be_read_again(&sources->subtracted)) {
        session_say(&browser->session,
                    "A profile from a pipe or standard input cannot be read again");
        return false;
    }
    return browser_load(browser, sources);
}

/* How many of the earliest fetches there is no room for. Two always stay. */
static size_t count_surplus(const struct session *session)
{
    size_t first = session->fetches.count, frames = 0;
    for (; first; first--) {
        const struct profile *fetch = session->fetches.items[first - 1];
        size_t kept = session->fetches.count - first;
        frames += fetch->samples.locations + fetch->frames.count + fetch->strings.keys.count;
        if (kept >= 2 && (kept == MOST_FETCHES || frames > MOST_FETCHED_FRAMES))
            break;
    }
    return first;
}

static struct profile *merge_fetches(const struct session *session, size_t first,
                                     struct error *error)
{
    struct merge *merge = merge_start(SIZE_MAX, MERGE_SERIES, error);
    struct text name = {0};
    for (size_t i = first; i < session->fetches.count; i++) {
        text_clear(&name);
        text_format(&name, "fetch %zu", session->fetch_count + 2 + i - session->fetches.count);
        merge_copy(merge, session->fetches.items[i], text_string(&name), MERGE_ADDED);
    }
    text_free(&name);
    struct profile *series = merge_finish(merge);
    const struct profile *last = VEC_LAST(&session->fetches);
    if (series)
        series->recording.title =
            interner_add(&series->strings, profile_string(last, last->recording.title));
    return series;
}

/* The range that holds the last `count` times of a series, as a step's argument. False if it has
 * fewer. */
static bool describe_last(const struct profile *profile, size_t count, struct text *out)
{
    const struct series_file *files = profile->series.items;
    size_t at = profile->series.count;
    for (; count && at; at--)
        count -= at == 1 || files[at - 2].time < files[at - 1].time;
    int64_t origin = profile->recording.timing->span.from;
    if (!count)
        text_add_interval(
            out,
            (struct interval){
                at ? round_time_between(files[at - 1].time - origin, files[at].time - origin) : 0,
                INT64_MAX});
    return !count;
}

static void add_last(step_list *steps, enum step_kind kind, const struct profile *profile,
                     size_t count)
{
    struct text range = {0};
    if (describe_last(profile, count, &range))
        steps_add(steps, kind, text_slice(&range));
    text_free(&range);
}

/* The steps by time that choose the last file, or with `compared` the last two. */
static step_list latest_steps(const struct profile *profile, bool compared)
{
    step_list steps = {0};
    add_last(&steps, STEP_TIME, profile, compared ? 2 : 1);
    if (compared)
        add_last(&steps, STEP_DIFF_TIME, profile, 1);
    return steps;
}

static bool has_steps(const step_list *steps, const step_list *wanted)
{
    size_t found = 0;
    for (size_t i = 0; i < steps->count && found < wanted->count; i++)
        found += steps->items[i].kind == wanted->items[found].kind &&
                 strcmp(steps->items[i].argument, wanted->items[found].argument) == 0;
    return found == wanted->count;
}

/* A view of the latest fetch, or of the change in it, moves on to the next. */
static void follow_latest(const struct session *session, const struct profile *series,
                          step_list *steps)
{
    bool compared = steps_have(steps, STEP_DIFF_TIME);
    step_list before = latest_steps(session->profile, compared),
              after = latest_steps(series, compared);
    if (has_steps(steps, &before))
        steps_replace_timed(steps, &after);
    steps_free(&before);
    steps_free(&after);
}

static void date_fetch(struct profile *fetch, int64_t time, int64_t earlier)
{
    fetch->recording.time = MAX(fetch->recording.time ? fetch->recording.time : time, earlier + 1);
}

static bool fetch_again(struct browser *browser)
{
    struct session *session = &browser->session;
    struct error error = {0};
    int64_t started = time_of_day();
    struct profile *fetch = sources_open(&session->settings->sources, &session->progress, &error);
    if (!fetch)
        return browser_adopt(browser, NULL, NULL, &error);
    if (!session->fetches.count) {
        date_fetch(session->profile, session->fetched_at, 0);
        VEC_PUSH(&session->fetches, session->profile);
    }
    date_fetch(fetch, started, VEC_LAST(&session->fetches)->recording.time);
    VEC_PUSH(&session->fetches, fetch);
    session->fetch_count++;
    size_t surplus = count_surplus(session);
    struct profile *series = merge_fetches(session, surplus, &error);
    struct view_spec spec = {0};
    if (series) {
        spec = session_spec_for(session, series);
        steps_copy(&spec.steps, &session->view->spec.steps);
        follow_latest(session, series, &spec.steps);
    }
    bool adopted = browser_adopt(browser, series, &spec, &error);
    steps_free(&spec.steps);
    if (!adopted) {
        profile_free(session->fetches.items[--session->fetches.count]);
        session->fetch_count--;
        return false;
    }
    for (size_t i = 0; i < session->fetches.count; i++) {
        if (i < surplus)
            profile_free(session->fetches.items[i]);
        else
            session->fetches.items[i - surplus] = session->fetches.items[i];
    }
    session->fetches.count -= surplus;
    return true;
}

void reload(struct browser *browser)
{
    struct session *session = &browser->session;
    const struct sources *sources = &session->settings->sources;
    bool is_live = sources_are_live(sources);
    if (!(is_live ? fetch_again(browser) : load_again(browser, sources)))
        text_add_string(&session->message, session->alert ? " (the old profile stays)" : "");
    else if (is_live)
        session_say(session, "Fetch %u. 7 shows them all, and L compares the last two",
                    session->fetch_count + 1);
    else
        session_say(session, "Reloaded");
}

void compare_last_two(struct browser *browser)
{
    const struct profile *profile = browser->session.profile;
    step_list steps = latest_steps(profile, true);
    if (steps.count < 2 || profile_compares(profile))
        session_say(
            &browser->session,
            "L compares the last two profiles of a series: open several, or fetch again with R");
    else if (set_timed_steps(browser, &steps))
        session_say(&browser->session, "Comparing the last two; u goes back");
    steps_free(&steps);
}

void compare_with(struct browser *browser, const char *base)
{
    struct sources *current = &browser->session.settings->sources, sources = *current;
    sources.bases = sources.subtracted = (string_vec){0};
    VEC_PUSH(&sources.bases, base);
    if (!load_again(browser, &sources)) {
        VEC_FREE(&sources.bases);
        return;
    }
    VEC_FREE(&current->bases);
    VEC_FREE(&current->subtracted);
    *current = sources;
    browser->session.settings->refresh = 0;
    session_forget_fetches(&browser->session);
    browser_start_afresh(browser);
}
