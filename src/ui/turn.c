#include "ncprof/ui/turn.h"

#include "ncprof/ui/actions.h"
#include "ncprof/ui/frame.h"
#include "ncprof/ui/sparkline.h"

#define CANCELLED "Cancelled"

/* Going back may mean building a table again. If that is cancelled too, the pane stalls. */
static void go_back(struct browser *browser, struct checkpoint *checkpoint)
{
    struct session *session = &browser->session;
    draw_status(browser, SLICE(CANCELLED), "");
    progress_resume(&session->progress);
    bool was_searching = browser->chrome.prompt.kind == PROMPT_SEARCH;
    if (was_searching)
        browser->chrome.prompt.kind = PROMPT_CLOSED;
    bool restored = checkpoint_restore(checkpoint, browser);
    if (restored && browser_prepare(browser))
        checkpoint_restore_lists(checkpoint, browser);
    if (restored && was_searching && checkpoint->is_searching)
        search_give_up(browser);
    if (!restored || progress_cancelled(&session->progress)) {
        browser_stall(browser);
        progress_resume(&session->progress);
    }
    session_say(session, CANCELLED);
}

void turn_take_key(struct browser *browser, struct checkpoint *checkpoint, struct key key)
{
    text_clear(&browser->session.message);
    if (browser->chrome.prompt.kind)
        prompt_take_key(browser, key);
    else
        take_key(browser, key);
    browser->chrome.last_key = key;
    browser->turn += !browser->chrome.prompt.kind;
    if (progress_cancelled(&browser->session.progress))
        go_back(browser, checkpoint);
}

bool turn_show(struct browser *browser, struct checkpoint *checkpoint)
{
    if (browser_prepare(browser))
        search_catch_up(browser);
    if (browser_prepare(browser)) {
        neighbours_catch_up(browser, false);
        sparkline_catch_up(browser, false);
    }
    bool shown = draw_frame(browser);
    if (shown)
        checkpoint_set(checkpoint, browser);
    else
        go_back(browser, checkpoint);
    return shown;
}

bool turn_idle(struct browser *browser)
{
    const struct pane *pane = current_pane(browser);
    return !browser->stalled &&
           (neighbours_catch_up(browser, true) || sparkline_catch_up(browser, true) ||
            (pane->idle && pane->idle(browser)));
}
