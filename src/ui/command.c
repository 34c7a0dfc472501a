/* Carries out a line from the prompt through the table of options, and the keys that change
 * settings. */
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/analysis/flat.h"
#include "ncprof/analysis/growth.h"
#include "ncprof/analysis/match.h"
#include "ncprof/export/export.h"
#include "ncprof/ui/actions.h"

/* Whether this same export was the last thing done, and was held back. */
static bool is_repeated(struct browser *browser, int format, const char *path)
{
    struct text export = {0};
    text_format(&export, "%u %d %s", browser->turn, format, path);
    bool repeated = slice_equal(text_slice(&export), text_slice(&browser->overwrite));
    text_free(&export);
    return repeated;
}

static void export_to(struct browser *browser, int format, const char *path)
{
    struct session *session = &browser->session;
    struct stat status;
    if (!*path || strcmp(path, "-") == 0 ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        session_say(session, "Name a file to write: export %s FILE", export_names[format]);
    } else if (!is_repeated(browser, format, path) && access(path, F_OK) == 0) {
        text_clear(&browser->overwrite);
        text_format(&browser->overwrite, "%u %d %s", browser->turn + 1, format, path);
        session_say(session, "%s exists. Give the command again to replace it", path);
    } else {
        struct error error = {0};
        enum name_style names = session->settings->names == NAMES_RAW ? NAMES_RAW : NAMES_FULL;
        if (export_view(session->view,
                        &(struct export_request){(size_t)format, path, names, session->settings},
                        &error))
            session_say(session, "Wrote %s", path);
        else
            session_fail(session, &error);
    }
}

static void change_view(struct browser *browser, struct settings *asked, struct error *error)
{
    struct view_spec spec = browser->session.view->spec;
    if (asked->metric && !settings_choose_metric(asked, browser->session.profile, error))
        return;
    const struct profile *profile = browser->session.view->profile;
    asked->spec.metric = asked->metric ? asked->spec.metric : spec.metric;
    if (!settings_check_basis(&asked->spec, profile, error))
        return;
    if (asked->spec.normalize && !profile_compares(profile)) {
        error_record(error, "normalize is for a comparison, which --diff or o makes");
        return;
    }
    spec.metric = asked->spec.metric;
    spec.basis = asked->spec.has_basis ? asked->spec.basis : spec.basis;
    spec.has_basis |= asked->spec.has_basis;
    spec.normalize &= !asked->spec.has_basis;
    spec.grouping = asked->spec.grouping;
    spec.own = asked->spec.own ? asked->spec.own : spec.own;
    spec.normalize ^= asked->spec.normalize;
    if (asked->sources.bases.count)
        compare_with(browser, asked->sources.bases.items[0]);
    else if (asked->spec.steps.count)
        (step_is_timed(asked->spec.steps.items->kind) ? set_timed_steps
                                                      : add_steps)(browser, &asked->spec.steps);
    else if (asked->metric || asked->spec.normalize || asked->spec.has_basis || asked->spec.own ||
             spec.grouping != browser->session.view->spec.grouping)
        browser_set_spec(browser, &spec);
}

/* At the prompt, an option that is a flag turns its setting on or off. */
static void change_screen(struct browser *browser, const struct settings *asked)
{
    struct settings *settings = browser->session.settings;
    settings->relative ^= asked->relative;
    if (asked->relative)
        session_say(&browser->session, settings->relative ? "Shares are of what the steps leave"
                                                          : "Shares are of the whole profile");
    if (asked->invert)
        browser_invert(browser);
    if (asked->names != UNCHOSEN)
        settings->names = asked->names;
    if (asked->sort != UNCHOSEN && current_pane(browser)->is_sortable)
        browser->panes[browser->selection.pane].sort = (enum sort_key)asked->sort;
    else if (asked->sort != UNCHOSEN)
        session_say(&browser->session, "This pane cannot be sorted");
    if (asked->source_paths.count)
        VEC_PUSH(&settings->source_paths, asked->source_paths.items[0]);
    if (asked->pane != UNCHOSEN || asked->source_paths.count)
        browser_switch_pane(browser, asked->pane == UNCHOSEN ? browser->selection.pane
                                                             : (enum pane_id)asked->pane);
}

struct slice command_take_name(struct slice *line)
{
    *line = slice_trim_start(*line);
    while (slice_take_prefix(line, "-"))
        continue;
    size_t length = 0;
    while (length < line->length && line->start[length] != ' ' && line->start[length] != '=')
        length++;
    struct slice name = slice_head(*line, length);
    *line = slice_from(*line, length);
    if (!slice_take_prefix(line, "="))
        *line = slice_trim_start(*line);
    return name;
}

/* What was pasted from a command line may still have its quotes. */
static struct slice unquoted(struct slice value)
{
    bool quoted = value.length > 1 && (value.start[0] == '\'' || value.start[0] == '"') &&
                  value.start[value.length - 1] == value.start[0];
    return quoted ? (struct slice){value.start + 1, value.length - 2} : value;
}

enum pane_id command_pane(const struct option_row *option)
{
    static const char *const reports[PANE_COUNT] = {[PANE_TREE] = "tree",
                                                    [PANE_FLAT] = "top",
                                                    [PANE_CALLERS] = "peek",
                                                    [PANE_SOURCE] = "list",
                                                    [PANE_STACKS] = "traces"};
    enum pane_id pane = 0;
    while (pane < PANE_COUNT && !(reports[pane] && strcmp(reports[pane], option->name) == 0))
        pane++;
    return pane;
}

/* The match with the largest total; NO_INDEX, with the cause, if there is none. */
static uint32_t heaviest_match(struct view *view, struct slice pattern, struct error *error)
{
    bool *marks = match_groups(&view->groups, pattern, error);
    struct flat flat = {0};
    uint32_t found = NO_INDEX;
    if (marks && flat_build(&flat, view)) {
        flat_sort(&flat, view, SORT_TOTAL);
        for (size_t i = 0; i < flat.rows.count && found == NO_INDEX; i++)
            if (marks[flat.rows.items[i].group])
                found = flat.rows.items[i].group;
        if (found == NO_INDEX)
            error_record(error, "No function matches %.*s", SLICE_EXCERPT(pattern));
    }
    flat_free(&flat);
    free(marks);
    return found;
}

static void show_report(struct browser *browser, enum pane_id pane, const char *pattern,
                        struct error *error)
{
    bool by_pattern = pattern && (pane == PANE_CALLERS || pane == PANE_SOURCE);
    uint32_t group =
        by_pattern ? heaviest_match(browser->session.view, slice_of(pattern), error) : NO_INDEX;
    if (by_pattern && group == NO_INDEX)
        return;
    browser_switch_pane(browser, pane);
    if (by_pattern || pane == PANE_FLAT) {
        browser->selection.group = group;
        browser->selection.chosen = true;
    }
    if (pane == PANE_FLAT && browser->selection.pane == PANE_FLAT)
        list_jump(pane_list(browser), 0);
}

static void run_option(struct browser *browser, struct slice name, struct slice rest,
                       struct error *error)
{
    const char *value =
        rest.length ? arena_copy(&browser->session.strings, unquoted(rest)).start : NULL;
    const struct option_row *option = option_find(browser->options, name, &value);
    if (option && command_pane(option) != PANE_COUNT) {
        show_report(browser, command_pane(option), value, error);
        return;
    }
    if (!option || !(option->place & PLACE_PROMPT)) {
        error_record(error,
                     option ? "%.*s works only on the command line"
                            : "There is no command %.*s; Tab lists them",
                     SLICE_EXCERPT(name));
        return;
    }
    struct slice format;
    if (option->choices == export_names && slice_take_word(&rest, &format))
        value = arena_copy(&browser->session.strings, format).start;
    if (!value &&
        (strcmp(option->name, step_name(STEP_TAGROOT)) == 0 || strcmp(option->name, "own") == 0))
        value = "";
    struct settings asked;
    settings_start(&asked);
    asked.spec.grouping = browser->session.view->spec.grouping;
    if (option_apply(option, value, &asked, error)) {
        change_view(browser, &asked, error);
        change_screen(browser, &asked);
        if (asked.export != UNCHOSEN)
            export_to(browser, asked.export,
                      arena_copy(&browser->session.strings, unquoted(slice_trim(rest))).start);
    }
    settings_free(&asked);
}

void run_command(struct browser *browser, struct slice line)
{
    line = slice_trim(line);
    struct slice name = command_take_name(&line);
    struct error error = {0};
    if (slice_is(name, "q") || slice_is(name, "quit"))
        browser->quitting = true;
    else if (slice_is(name, "help"))
        show_help(browser);
    else if (name.length)
        run_option(browser, name, line, &error);
    if (error.failed)
        session_fail(&browser->session, &error);
}

void next_sort(struct browser *browser)
{
    enum sort_key *sort = &browser->panes[browser->selection.pane].sort;
    bool calls = browser->selection.pane != PANE_TREE &&
                 certainty_of_tables(browser->session.view).has_calls;
    static const enum sort_key plain[SORT_KEY_COUNT] = {[SORT_SELF] = SORT_TOTAL};
    static const enum sort_key with_calls[SORT_KEY_COUNT] = {[SORT_SELF] = SORT_TOTAL,
                                                             [SORT_TOTAL] = SORT_CALLS,
                                                             [SORT_CALLS] = SORT_SELF_PER_CALL,
                                                             [SORT_SELF_PER_CALL] =
                                                                 SORT_TOTAL_PER_CALL};
    bool growth = browser->selection.pane != PANE_TREE && browser->selection.pane != PANE_CALLERS &&
                  view_has_growth(browser->session.view);
    *sort = growth && *sort == SORT_TOTAL ? SORT_GROWTH : (calls ? with_calls : plain)[*sort];
}

void next_metric(struct browser *browser, int direction)
{
    struct view_spec spec = browser->session.view->spec;
    size_t count = browser->session.profile->metrics.count;
    spec.metric = (uint32_t)((spec.metric + count + (size_t)direction) % count);
    if (count == 1)
        session_say(&browser->session, "This profile has only one metric");
    else if (browser_set_spec(browser, &spec))
        session_say(
            &browser->session, "Metric %zu of %zu: %s", (size_t)spec.metric + 1, count,
            profile_string(browser->session.profile, browser->session.view->metric->name).start);
}

void next_grouping(struct browser *browser)
{
    struct view_spec spec = browser->session.view->spec;
    spec.grouping = (spec.grouping + 1) % GROUPING_COUNT;
    browser_set_spec(browser, &spec);
}

void other_basis(struct browser *browser)
{
    const struct view *view = browser->session.view;
    if (!profile_compares(view->profile))
        session_say(&browser->session,
                    "= is for a comparison, where it chooses per second or per run");
    else
        run_command(browser,
                    view->scale.basis == BASIS_SECOND ? SLICE("per run") : SLICE("per second"));
}
