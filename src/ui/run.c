/* The browser's main loop. */
#include "ncprof/ui/run.h"

#include <signal.h>

#include "ncprof/analysis/tree_overview.h"
#include "ncprof/base/date.h"
#include "ncprof/ui/actions.h"
#include "ncprof/ui/frame.h"
#include "ncprof/ui/sparkline.h"

#define QUIET_MILLISECONDS 100
#define PROGRESS_MILLISECONDS 50

static const struct pane *const pane_table[PANE_COUNT] = {
    [PANE_TREE] = &tree_pane,   [PANE_FLAT] = &flat_pane,     [PANE_CALLERS] = &callers_pane,
    [PANE_FLAME] = &flame_pane, [PANE_SOURCE] = &source_pane, [PANE_STACKS] = &stacks_pane,
    [PANE_TIME] = &time_pane,   [PANE_LABELS] = &labels_pane, [PANE_CHOOSER] = &chooser_pane,
    [PANE_PAGE] = &page_pane,
};

static bool report_progress(void *context, const char *activity, uint64_t done, uint64_t total)
{
    struct browser *browser = context;
    if (browser->chrome.in_background)
        return !terminal_has_key(browser->chrome.terminal);
    int64_t now = milliseconds_now();
    if (now < browser->chrome.progress_due)
        return true;
    browser->chrome.progress_due = now + PROGRESS_MILLISECONDS;
    struct text words = {0};
    describe_progress(&words, activity, done, total);
    draw_progress(browser, text_slice(&words));
    text_free(&words);
    return !terminal_cancel_asked(browser->chrome.terminal);
}

static void start_work(struct browser *browser, bool in_background)
{
    progress_start(&browser->session.progress, report_progress, browser);
    browser->chrome.progress_due = milliseconds_now() + QUIET_MILLISECONDS;
    browser->chrome.in_background = in_background;
}

/* Draws, and then does whatever can wait until the screen is up. */
static void settle(struct browser *browser)
{
    const struct pane *pane;
    bool again = true;
    while (again && !terminal_has_key(browser->chrome.terminal)) {
        start_work(browser, false);
        if (browser_prepare(browser)) {
            search_catch_up(browser);
            neighbours_catch_up(browser, false);
            sparkline_catch_up(browser, false);
        }
        draw_frame(browser);
        start_work(browser, true);
        pane = current_pane(browser);
        again = !browser->stalled &&
                (neighbours_catch_up(browser, true) || sparkline_catch_up(browser, true) ||
                 (pane->idle && pane->idle(browser)));
    }
}

/* Fetches when that is due before a key comes. A key cancels the fetch, which then starts again. */
static bool refresh(struct browser *browser)
{
    struct session *session = &browser->session;
    int64_t interval = session->settings->refresh;
    if (!interval || terminal_await_key(browser->chrome.terminal,
                                        (session->fetched_at + interval - time_of_day()) / 1000000))
        return false;
    int64_t started = time_of_day();
    start_work(browser, true);
    if (browser->chrome.prompt.kind || current_pane(browser)->is_overlay)
        return !terminal_await_key(browser->chrome.terminal, INT32_MAX);
    reload(browser);
    if (!session->alert)
        text_clear(&session->message);
    if (!progress_cancelled(&session->progress))
        session->fetched_at = started;
    return true;
}

/* Keys that are already waiting are all dealt with before anything is drawn. */
static void loop(struct browser *browser)
{
    while (!browser->quitting) {
        settle(browser);
        if (refresh(browser))
            continue;
        struct key key = terminal_key(browser->chrome.terminal);
        if (key.code == KEY_CODE_GONE)
            return;
        if (key.code == KEY_CODE_REDRAW)
            continue;
        start_work(browser, false);
        text_clear(&browser->session.message);
        if (browser->chrome.prompt.kind)
            prompt_take_key(browser, key);
        else
            take_key(browser, key);
        browser->chrome.last_key = key;
        browser->turn += !browser->chrome.prompt.kind;
    }
}

static void start_panes(struct browser *browser)
{
    const struct settings *settings = browser->session.settings;
    for (size_t i = 0; i < PANE_COUNT; i++) {
        const struct pane *pane = pane_table[i];
        bool chosen = pane->is_sortable && settings->sort != UNCHOSEN;
        browser->panes[i] =
            (struct pane_slot){pane, allocate(1, pane->state_size),
                               .sort = chosen ? (enum sort_key)settings->sort : pane->usual_sort};
    }
    browser->selection.main_pane = browser->selection.pane =
        settings->pane == UNCHOSEN ? PANE_TREE : (enum pane_id)settings->pane;
}

static enum browser_end browse(struct browser *browser, struct profile *profile,
                               struct error *error)
{
    struct settings *settings = browser->session.settings;
    screen_start(&browser->chrome.screen, settings->ascii);
    start_work(browser, false);
    if (profile && !settings->has_grouping)
        settings->spec.grouping = usual_grouping(profile);
    if (profile && !browser_change(browser, profile, &settings->spec, error))
        return error->failed ? BROWSER_BAD_SETTINGS : BROWSER_QUIT;
    browser_show_pane(browser, browser->selection.pane);
    if (settings->pane == UNCHOSEN)
        text_clear(&browser->session.message);
    browser_point_to_leak(browser);
    loop(browser);
    return BROWSER_QUIT;
}

enum browser_end browser_run(struct profile *profile, const char *folder, struct settings *settings,
                             const struct option_table *options, struct error *error)
{
    struct browser browser = {.session = {settings, .fetched_at = time_of_day()},
                              .selection = {.group = NO_INDEX, .generation = 1},
                              .lists.focus = NO_FOCUS,
                              .options = options,
                              .actions = actions,
                              .folder = folder};
    start_panes(&browser);
    settings->names = settings->names == UNCHOSEN ? NAMES_SHORT : settings->names;
    enum browser_end end = BROWSER_NO_TERMINAL;
    int ending_signal = 0;
    browser.chrome.terminal = terminal_open(settings->mouse, error);
    if (browser.chrome.terminal) {
        end = browse(&browser, profile, error);
        ending_signal = terminal_close(browser.chrome.terminal);
    } else {
        profile_free(profile);
    }
    prompt_free(&browser.chrome.prompt);
    screen_free(&browser.chrome.screen);
    browser_free(&browser);
    if (ending_signal)
        raise(ending_signal == SIGQUIT ? SIGINT : ending_signal);
    return end;
}
