/* Copying the pane, and the command line that reproduces the view. */
#include "ncprof/analysis/tree_names.h"
#include "ncprof/base/printable.h"
#include "ncprof/ui/actions.h"
#include "ncprof/ui/frame.h"

void copy_pane(struct browser *browser)
{
    /* Keys typed ahead may not have been drawn yet. */
    search_catch_up(browser);
    neighbours_catch_up(browser, true);
    if (!draw_frame(browser))
        return;
    struct text text = {0};
    int rows = MAX(screen_size().height - 1, 1);
    for (int row = 0; row < rows; row++) {
        screen_read_row(row, &text);
        if (!slice_ends(text_slice(&text), "\n\n"))
            text_add_char(&text, '\n');
    }
    terminal_copy(text_slice(&text));
    session_say(&browser->session, "Sent the pane to the terminal's clipboard");
    text_free(&text);
}

/* The command is put together with a word on each line; a quoted word has no line break. An
 * operand has no name. */
static void add_option(struct text *out, const char *name, const char *value)
{
    text_add_char(out, '\n');
    if (name)
        text_format(out, "--%s%s", name, value ? "=" : "");
    if (value)
        text_add_shell_word(out, slice_of(value));
}

/* A password in a URL is left out. */
static void add_each(struct text *out, const char *option, const string_vec *values)
{
    struct text value = {0};
    for (size_t i = 0; i < values->count; i++) {
        text_clear(&value);
        text_add_string(&value,
                        !option && values->items[i][0] == '-' && values->items[i][1] ? "./" : "");
        source_add_public_name(&value, values->items[i]);
        add_option(out, option, text_string(&value));
    }
    text_free(&value);
}

static void add_metric(const struct view *view, struct text *out)
{
    struct slice name = profile_string(view->profile, view->metric->name);
    if (view->spec.metric == view->profile->recording.default_metric)
        return;
    if (profile_find_metric(view->profile, slice_of(name.start)) == view->spec.metric)
        add_option(out, "metric", name.start);
    else
        text_format(out, "\n--metric=%u", (unsigned)view->spec.metric);
}

static void add_view_options(const struct browser *browser, struct text *out)
{
    const struct settings *settings = browser->session.settings;
    const struct view_spec *spec = &browser->session.view->spec;
    add_metric(browser->session.view, out);
    if (spec->grouping != BY_FUNCTIONS || usual_grouping(browser->session.profile) != BY_FUNCTIONS)
        add_option(out, "by", grouping_names[spec->grouping]);
    if (spec->own && *spec->own)
        add_option(out, "own", spec->own);
    for (const struct step *step = spec->steps.items;
         step && step < spec->steps.items + spec->steps.count; step++)
        add_option(out, step_name(step->kind),
                   *step->argument || step->kind == STEP_TAGROOT ? step->argument : NULL);
    text_add_string(out, spec->normalize ? "\n--normalize" : "");
    if (spec->divide_by > 0)
        text_format(out, "\n--divide-by=%.15g", spec->divide_by);
    text_add_string(out, settings->relative ? "\n--relative" : "");
    text_add_string(out, settings->invert ? "\n--invert" : "");
    if (browser->selection.pane != PANE_TREE)
        add_option(out, "pane", pane_names[browser->selection.pane]);
    if (browser->panes[browser->selection.pane].sort != current_pane(browser)->usual_sort)
        add_option(out, "sort", sort_key_names[browser->panes[browser->selection.pane].sort]);
    if (settings->names != NAMES_SHORT)
        add_option(out, "names", name_style_names[settings->names]);
}

/* The cursor is left out while it is still where it arrived. */
static void add_place(struct browser *browser, struct text *out)
{
    struct selection *selection = &browser->selection;
    bool in_tree = selection->pane == PANE_TREE || selection->pane == PANE_FLAME;
    struct cursor cursor;
    struct text name = {0};
    if (!browser_prepare(browser) || !browser_cursor(browser, &cursor))
        return;
    if (!in_tree && selection->group != NO_INDEX)
        group_add_name(&browser->session.view->groups, selection->group, &name);
    else if (in_tree && (selection->chosen || selection->zoom != TREE_ROOT))
        tree_add_name(&selection->tree, selection->node, &name);
    if (name.length)
        add_option(out, "cursor", text_string(&name));
    text_clear(&name);
    if (selection->pane == PANE_FLAME && selection->zoom != TREE_ROOT) {
        tree_add_name(&selection->tree, selection->zoom, &name);
        add_option(out, "zoom", text_string(&name));
    }
    text_free(&name);
}

/* With backslashes, so that it can be copied by hand from a terminal that has no clipboard. */
static void show_command(struct browser *browser, struct slice words)
{
    size_t width = (size_t)MAX(MIN(screen_size().width, PAGE_WIDTH) - 8, 0);
    fact_list *page = page_open(browser);
    facts_add_heading(page, "The command for this view");
    struct text *row = facts_add(page, " ");
    for (struct slice word; slice_take_field(&words, '\n', &word);) {
        if (row->length && row->length + word.length >= width) {
            text_add_string(row, " \\");
            row = facts_add(page, " ");
        }
        text_format(row, "%s%.*s", row->length ? " " : "", SLICE_ARGS(word));
    }
    text_add_string(facts_add_paragraph(page),
                    "It was sent to the terminal's clipboard, if the terminal allows that. Add "
                    "--top or --tree to print it as a report.");
}

void copy_command(struct browser *browser)
{
    const struct sources *sources = &browser->session.settings->sources;
    struct text command = {0};
    text_add_string(&command, "ncprof");
    add_view_options(browser, &command);
    add_place(browser, &command);
    if (progress_cancelled(&browser->session.progress)) {
        text_free(&command);
        return;
    }
    add_each(&command, "source-path", &browser->session.settings->source_paths);
    add_each(&command, "symbols", &sources->symbols);
    add_each(&command, "select", &sources->selections);
    if (sources->trim_path)
        add_option(&command, "trim-path", sources->trim_path);
    if (sources->format)
        add_option(&command, "input-format", sources->format);
    add_each(&command, "diff", &sources->bases);
    add_each(&command, "base", &sources->subtracted);
    add_each(&command, NULL, &sources->paths);
    show_command(browser, text_slice(&command));
    for (size_t i = 0; i < command.length; i++)
        if (command.bytes[i] == '\n')
            command.bytes[i] = ' ';
    terminal_copy(text_slice(&command));
    text_free(&command);
}
