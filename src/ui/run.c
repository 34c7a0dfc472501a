/* The browser's main loop. */
#include "ncprof/ui/run.h"

#include <signal.h>

#include "ncprof/base/date.h"
#include "ncprof/ui/actions.h"
#include "ncprof/ui/frame.h"
#include "ncprof/ui/turn.h"

#define QUIET_MILLISECONDS 100
#define PROGRESS_MILLISECONDS 20

static const struct pane *const pane_table[PANE_COUNT] = {
    [PANE_TREE] = &tree_pane,   [PANE_FLAT] = &flat_pane,     [PANE_CALLERS] = &callers_pane,
    [PANE_FLAME] = &flame_pane, [PANE_SOURCE] = &source_pane, [PANE_STACKS] = &stacks_pane,
    [PANE_TIME] = &time_pane,   [PANE_LABELS] = &labels_pane, [PANE_CHOOSER] = &chooser_pane,
    [PANE_PAGE] = &page_pane,
};

struct loop {
    struct browser *browser;
    struct checkpoint checkpoint;
    int64_t report_due;
    bool in_background; /* the work at hand shows nothing, and gives way to any key */
};

static bool report_progress(void *context, const char *activity, uint64_t done, uint64_t total)
{
    struct loop *loop = context;
    struct terminal *terminal = loop->browser->chrome.terminal;
    int64_t now = milliseconds_now();
    if (!activity || now < loop->report_due)
        return true;
    loop->report_due = now + (loop->in_background ? 1 : PROGRESS_MILLISECONDS);
    if (loop->in_background)
        return !terminal_has_key(terminal);
    struct text words = {0};
    describe_progress(&words, activity, done, total);
    draw_status(loop->browser, text_slice(&words), "  (Esc cancels)");
    text_free(&words);
    if (!terminal_cancel_asked(terminal))
        return true;
    loop->report_due = now + QUIET_MILLISECONDS;
    return false;
}

static void start_work(struct loop *loop, bool in_background)
{
    progress_start(&loop->browser->session.progress, report_progress, loop);
    loop->report_due = milliseconds_now() + (in_background ? 0 : QUIET_MILLISECONDS);
    loop->in_background = in_background;
}

/* Draws, and then does whatever can wait until the screen is up. The first drawing is part of the
 * last key's work. */
static void settle(struct loop *loop)
{
    struct browser *browser = loop->browser;
    for (bool again = true; again && !terminal_has_key(browser->chrome.terminal);) {
        if (loop->in_background)
            start_work(loop, false);
        if (turn_show(browser, &loop->checkpoint)) {
            start_work(loop, true);
            again = turn_idle(browser);
        }
    }
}

/* Fetches when that is due before a key comes. A key cancels the fetch, which then starts again. */
static bool refresh(struct loop *loop)
{
    struct browser *browser = loop->browser;
    struct session *session = &browser->session;
    int64_t interval = session->settings->refresh;
    if (!interval || terminal_await_key(browser->chrome.terminal,
                                        (session->fetched_at + interval - time_of_day()) / 1000000))
        return false;
    int64_t started = time_of_day();
    start_work(loop, true);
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
static void take_keys(struct loop *loop)
{
    struct browser *browser = loop->browser;
    terminal_let_interrupt_cancel(browser->chrome.terminal);
    while (!browser->quitting) {
        settle(loop);
        if (browser->session.view)
            keep_freed_memory();
        if (refresh(loop))
            continue;
        struct key key = terminal_key(browser->chrome.terminal);
        if (key.code == KEY_CODE_GONE)
            return;
        start_work(loop, false);
        if (key.code != KEY_CODE_REDRAW)
            turn_take_key(browser, &loop->checkpoint, key);
    }
}

void browser_start(struct browser *browser, const char *folder, struct settings *settings,
                   const struct option_table *options)
{
    *browser = (struct browser){.session = {settings, .fetched_at = time_of_day()},
                                .selection = {.group = NO_INDEX, .generation = 1},
                                .lists.focus = NO_FOCUS,
                                .options = options,
                                .actions = actions,
                                .folder = folder};
    settings->names = settings->names == UNCHOSEN ? NAMES_SHORT : settings->names;
    for (size_t i = 0; i < PANE_COUNT; i++) {
        const struct pane *pane = pane_table[i];
        bool chosen = pane->is_sortable && settings->sort != UNCHOSEN;
        pane_slot_fill(&browser->panes[i], pane);
        browser->panes[i].sort = chosen ? (enum sort_key)settings->sort : pane->usual_sort;
    }
    browser->selection.main_pane = browser->selection.pane =
        settings->pane == UNCHOSEN ? PANE_TREE : (enum pane_id)settings->pane;
}

void browser_finish(struct browser *browser)
{
    prompt_free(&browser->chrome.prompt);
    screen_free(&browser->chrome.screen);
    browser_free(browser);
}

static enum browser_end browse(struct browser *browser, struct profile *profile,
                               struct error *error)
{
    struct settings *settings = browser->session.settings;
    screen_start(&browser->chrome.screen, settings->ascii);
    struct loop loop = {.browser = browser};
    start_work(&loop, false);
    if (profile && !settings->has_grouping)
        settings->spec.grouping = usual_grouping(profile);
    if (profile && !browser_change(browser, profile, &settings->spec, error))
        return error->failed ? BROWSER_BAD_SETTINGS : BROWSER_QUIT;
    browser_show_pane(browser, browser->selection.pane);
    if (settings->pane == UNCHOSEN)
        text_clear(&browser->session.message);
    browser_point_to_leak(browser);
    take_keys(&loop);
    checkpoint_free(&loop.checkpoint);
    return BROWSER_QUIT;
}

enum browser_end browser_run(struct profile *profile, const char *folder, struct settings *settings,
                             const struct option_table *options, struct error *error)
{
    struct browser browser;
    browser_start(&browser, folder, settings, options);
    enum browser_end end = BROWSER_NO_TERMINAL;
    int ending_signal = 0;
    browser.chrome.terminal = terminal_open(settings->mouse, error);
    if (browser.chrome.terminal) {
        end = browse(&browser, profile, error);
        ending_signal = terminal_close(browser.chrome.terminal);
    } else {
        profile_free(profile);
    }
    browser_finish(&browser);
    if (ending_signal)
        raise(ending_signal == SIGQUIT ? SIGINT : ending_signal);
    return end;
}
