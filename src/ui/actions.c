#include "ncprof/ui/actions.h"

#include "ncprof/ui/run.h"

#define KEYS_WIDTH 12

static void show_pane(struct browser *browser, int pane)
{
    browser_switch_pane(browser,
                        (int)browser->selection.pane == pane && current_pane(browser)->is_overlay
                            ? browser->selection.main_pane
                            : (enum pane_id)pane);
}

static void other_names(struct browser *browser)
{
    int *names = &browser->session.settings->names;
    *names = *names == NAMES_SHORT ? NAMES_FULL : NAMES_SHORT;
}

static void open_prompt(struct browser *browser, int kind)
{
    if (kind == PROMPT_SEARCH)
        search_begin(browser);
    prompt_open(&browser->chrome.prompt, (enum prompt_kind)kind);
}

static void repaint(struct browser *browser)
{
    (void)browser;
    screen_repaint();
}

static void cancel(struct browser *browser)
{
    if (current_pane(browser)->is_overlay)
        browser_go_back(browser);
    else if (neighbours_have_focus(browser))
        neighbours_leave(&browser->lists);
    else
        search_clear(&browser->search);
}

/* With no profile yet, the chooser has nothing under it to go back to. */
static void quit(struct browser *browser)
{
    browser->quitting = !current_pane(browser)->is_overlay ||
                        (!browser->session.view && browser->selection.pane == PANE_CHOOSER);
    if (!browser->quitting)
        browser_go_back(browser);
}

#define SCOPE_SORTED (IN(PANE_TREE) | IN(PANE_FLAT) | IN(PANE_CALLERS) | IN(PANE_TIME))
#define SCOPE_TOGGLES (IN(PANE_TREE) | IN(PANE_TIME) | IN(PANE_LABELS) | IN(PANE_CHOOSER))

const struct action actions[] = {
    {"Down j", SCOPE_ALL, true, move_cursor, MOTION_DOWN, "Down", .section = "Moving"},
    {"Up k", SCOPE_ALL, true, move_cursor, MOTION_UP, .help = "Up"},
    {"Left h", SCOPE_MAIN | IN(PANE_LABELS), true, move_cursor, MOTION_LEFT,
     .help = "Close a node or go to its parent; the previous frame, hot line, stack or moment"},
    {"Right l", SCOPE_MAIN | IN(PANE_LABELS), true, move_cursor, MOTION_RIGHT,
     .help = "Open a node; the next frame, hot line, stack or moment"},
    {"PgDn ^F", SCOPE_ALL, true, move_cursor, MOTION_PAGE_DOWN, .help = "Down a page"},
    {"PgUp ^B", SCOPE_ALL, true, move_cursor, MOTION_PAGE_UP, .help = "Up a page"},
    {"^D", SCOPE_ALL, true, move_cursor, MOTION_HALF_DOWN, .help = "Down half a page"},
    {"^U", SCOPE_ALL, true, move_cursor, MOTION_HALF_UP, .help = "Up half a page"},
    {"Home g", SCOPE_ALL, true, move_cursor, MOTION_FIRST, .help = "The first row"},
    {"End G", SCOPE_ALL, true, move_cursor, MOTION_LAST, .help = "The last row"},
    {"Enter", SCOPE_ALL, true, .run = go_in,
     .help = "Go in: open a node, see a function's callers, walk an edge, zoom the flame, keep a "
             "range of time"},
    {"Backspace", IN(PANE_FLAME), true, .run = flame_zoom_out, .help = NULL},
    {"Backspace", IN(PANE_TIME), true, time_zoom, -1, .help = NULL},
    {"Backspace", IN(PANE_SOURCE), true, .run = assembly_go_back, .help = NULL},
    {"Backspace", SCOPE_ALL, true, .run = browser_go_back, .help = "Go back; zoom the flame out"},
    {"Tab", SCOPE_MAIN, true, next_list, 1, .help = "The next list on the screen"},
    {"S-Tab", SCOPE_MAIN, true, next_list, -1, .help = "The previous list"},

    {"1", SCOPE_ALL, false, show_pane, PANE_TREE, "Call tree", .section = "Panes"},
    {"2", SCOPE_ALL, false, show_pane, PANE_FLAT, .help = "Flat profile"},
    {"3", SCOPE_ALL, false, show_pane, PANE_CALLERS, .help = "Callers and callees"},
    {"4", SCOPE_ALL, false, show_pane, PANE_FLAME, .help = "Flame graph"},
    {"5", SCOPE_ALL, false, show_pane, PANE_SOURCE, .help = "Source"},
    {"A", SCOPE_MAIN, false, .run = source_toggle_assembly,
     .help = "Assembly in place of source, or back; Enter follows a jump or a call"},
    {"6", SCOPE_ALL, false, show_pane, PANE_STACKS, .help = "Whole stacks"},
    {"7", SCOPE_ALL, false, show_pane, PANE_TIME, .help = "Weight over time"},
    {"t", SCOPE_ALL, false, show_pane, PANE_LABELS, .help = "Threads and labels"},
    {"o", SCOPE_ALL, false, show_pane, PANE_CHOOSER, .help = "Choose files"},

    {"Space", SCOPE_TOGGLES, true, .run = toggle_row,
     .help = "Open or close a node; mark a label, a file or the start of a range",
     .section = "Tree and flame graph"},
    {"Space", IN(PANE_PAGE), true, move_cursor, MOTION_PAGE_DOWN, .help = NULL},
    {"e", SCOPE_TREES, true, .run = tree_open_hot_path, .help = "Follow the hot path below"},
    {"*", IN(PANE_TREE), true, .run = tree_open_everything, .help = "Open all below"},
    {"-", IN(PANE_TREE), true, .run = tree_close_everything, .help = "Close all"},
    {"i", SCOPE_TREES, false, .command = "invert",
     .help = "Invert: start from the functions that do the work"},

    {"s", SCOPE_SORTED, true, .run = next_sort,
     .help = "Sort by self or total, and by calls or growth where known",
     .section = "What is shown"},
    {"v", SCOPE_MAIN | IN(PANE_LABELS), false, next_metric, 1, .help = "The next metric"},
    {"V", SCOPE_MAIN | IN(PANE_LABELS), false, next_metric, -1, .help = "The previous metric"},
    {"b", SCOPE_MAIN, false, .run = next_grouping,
     .help = "Group by function, line, file, module, address, package or generic"},
    {"%", SCOPE_MAIN | IN(PANE_LABELS), false, .command = "relative",
     .help = "Shares of the profile, or of what the steps leave"},
    {"=", SCOPE_MAIN, false, .run = other_basis, .help = "Compare per second, or per run"},
    {"a", SCOPE_MAIN, false, .run = other_names, .help = "Short or full names"},
    {"/", SCOPE_ALL, true, open_prompt, PROMPT_SEARCH, .help = "Search"},
    {"n", SCOPE_ALL, true, search_again, 1, .help = "The next match"},
    {"N", SCOPE_ALL, true, search_again, -1, .help = "The previous match"},

    {"f", SCOPE_MAIN, true, step_at_cursor, STEP_FOCUS,
     "Focus: keep the samples that pass through this function", .section = "Steps"},
    {"F", SCOPE_MAIN, true, .run = step_on_path, .help = "Focus on this one path of the tree"},
    {"d", SCOPE_MAIN, true, step_at_cursor, STEP_IGNORE, .help = "Drop its samples"},
    {"m", SCOPE_MAIN, true, step_at_cursor, STEP_HIDE, .help = "Merge it into its caller"},
    {"c", SCOPE_MAIN, true, step_at_cursor, STEP_COLLAPSE, .help = "Collapse its callees into it"},
    {"C", SCOPE_MAIN, true, .run = step_on_module, .help = "Collapse its module or package"},
    {"M", SCOPE_MAIN, false, toggle_step, STEP_MINE,
     .help = "Charge runtime and libraries to your own code, or stop"},
    {"E", SCOPE_MAIN, false, toggle_step, STEP_NO_INLINES,
     .help = "Fold inlined calls (marked [i]) away, or show them"},
    {"r", SCOPE_MAIN, false, toggle_step, STEP_COLLAPSE_RECURSION,
     .help = "Collapse recursion, or stop"},
    {"w", SCOPE_MAIN | IN(PANE_LABELS), false, toggle_step, STEP_NO_WAITING,
     .help = "Hide waiting, or show it"},
    {"L", SCOPE_MAIN, false, .run = compare_last_two,
     .help = "Compare the last two profiles of a series"},
    {"u", SCOPE_MAIN | IN(PANE_LABELS), false, .run = undo_step, .help = "Undo the last step"},
    {"U", SCOPE_MAIN | IN(PANE_LABELS), false, .run = redo_step, .help = "Redo"},
    {":", SCOPE_MAIN, false, open_prompt, PROMPT_COMMAND,
     .help = "A step or a setting in the words of the options, as :hide ^runtime\\."},

    {"p", IN(PANE_STACKS), true, stacks_draw_at_random, true,
     "Stacks: pick ten at random, by weight", .section = "In one pane"},
    {"P", IN(PANE_STACKS), true, stacks_draw_at_random, false, .help = "Stacks: all of them again"},
    {"S", IN(PANE_TIME), true, .run = time_next_spike,
     .help = "Time: the next spike, largest first"},
    {"D", IN(PANE_TIME), true, time_choose, STEP_DIFF_TIME,
     .help = "Time: compare the range with the rest"},
    {"+", IN(PANE_TIME), true, time_zoom, 1, .help = "Time: zoom in"},
    {"-", IN(PANE_TIME), true, time_zoom, -1, .help = "Time: zoom out"},
    {"<", IN(PANE_TIME), true, time_leap, -1, .help = "Time: ten bars earlier"},
    {">", IN(PANE_TIME), true, time_leap, 1, .help = "Time: ten bars later"},
    {"Esc", IN(PANE_TIME), true, .run = time_unmark, .help = NULL},
    {">", IN(PANE_SOURCE), true, listing_slide, 1, .help = "Source: scroll to the right"},
    {"<", IN(PANE_SOURCE), true, listing_slide, -1, .help = "Source: scroll to the left"},
    {"f", IN(PANE_LABELS), true, labels_choose, STEP_TAGFOCUS,
     .help = "Labels: keep the marked values, or this one"},
    {"d", IN(PANE_LABELS), true, labels_choose, STEP_TAGIGNORE, .help = "Labels: drop them"},
    {"r", IN(PANE_LABELS), true, .run = labels_make_first_level,
     .help = "Labels: make this one the tree's first level, or take that level away"},
    {"b", IN(PANE_CHOOSER), true, .run = chooser_mark_base,
     .help = "Files: mark as the base to compare with"},

    {"x", SCOPE_MAIN, true, .run = explain_row, .help = "Explain this row", .section = "Other"},
    {"I", SCOPE_MAIN, false, .run = show_info,
     .help = "About this profile: its details and health"},
    {"y", SCOPE_ALL, true, .run = copy_pane, .help = "Copy the pane as text"},
    {"Y", SCOPE_MAIN, false, .run = copy_command,
     .help = "Copy the command that reproduces this view"},
    {"R", SCOPE_MAIN, false, .run = reload,
     .help = "Reload; fetch a live endpoint again, and keep the earlier fetches"},
    {"?", SCOPE_ALL, false, .run = show_help, .help = "Help"},
    {"^L", SCOPE_ALL, false, .run = repaint, .help = "Draw the screen afresh"},
    {"Esc", SCOPE_ALL, false, .run = cancel, .help = "Cancel; never quits"},
    {"q", SCOPE_ALL, false, .run = quit,
     .help = "Close a page or list that is open; otherwise quit"},
    {0},
};

static bool has_key(const struct action *action, struct slice spelling)
{
    struct slice keys = slice_of(action->keys);
    for (struct slice key; slice_take_word(&keys, &key);)
        if (slice_equal(key, spelling))
            return true;
    return false;
}

static void say_where_it_works(struct browser *browser, const struct action *action,
                               struct text *spelling)
{
    enum pane_id pane = 0;
    while (!(action->scope & IN(pane)))
        pane++;
    if (!current_pane(browser)->is_overlay && !browser->panes[pane].pane->is_overlay &&
        spelling->length == 1)
        session_say(&browser->session, "%s works in the %s pane (%d)", text_string(spelling),
                    browser->panes[pane].pane->title, (int)pane + 1);
}

void take_key(struct browser *browser, struct key key)
{
    if (key.code == KEY_CODE_CLICK || key.code == KEY_CODE_WHEEL_UP ||
        key.code == KEY_CODE_WHEEL_DOWN) {
        take_mouse(browser, key);
        return;
    }
    struct text spelling = {0};
    key_spelling(key.code, &spelling);
    const struct action *action = actions, *elsewhere = NULL;
    for (; action->keys &&
           !(has_key(action, text_slice(&spelling)) && action->scope & IN(browser->selection.pane));
         action++)
        if (!elsewhere && has_key(action, text_slice(&spelling)))
            elsewhere = action;
    /* Leaving a pane must not start its cancelled work again. */
    browser->stalled &= action->run_with == show_pane;
    bool ready = action->keys && (!action->needs_table || browser_prepare(browser));
    if (ready && action->run)
        action->run(browser);
    else if (ready && action->command)
        run_command(browser, slice_of(action->command));
    else if (ready)
        action->run_with(browser, action->parameter);
    else if (!action->keys && elsewhere)
        say_where_it_works(browser, elsewhere, &spelling);
    text_free(&spelling);
}

void write_keys(struct text *out)
{
    for (const struct action *action = actions; action->keys; action++) {
        if (action->section)
            text_format(out, "%s%s:\n", action == actions ? "" : "\n", action->section);
        if (action->help)
            text_format(out, "  %-*s%s\n", KEYS_WIDTH, action->keys, action->help);
    }
}
