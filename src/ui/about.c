/* The pages of help, of the profile's details, and of a row's explanation. */
#include "ncprof/ui/actions.h"

static void add_legend(const struct browser *browser, fact_list *page)
{
    static const struct {
        enum glyph glyph;
        const char *meaning;
    } legend[] = {
        {GLYPH_OPEN, "An open node. An only child stands straight below it, not indented"},
        {GLYPH_CLOSED, "A closed node"},
        {GLYPH_LEAF, "A node that calls nothing"},
        {GLYPH_LEFT, "The tree has slid sideways, and this row belongs further left"},
        {GLYPH_RECURSION, "Recursion"},
        {GLYPH_NARROW, "Frames too narrow for the flame graph; the cursor still visits them"},
    };
    facts_add_heading(page, "Marks");
    for (size_t i = 0; i < COUNT_OF(legend); i++)
        text_add_string(facts_add(page, screen_glyph(&browser->chrome.screen, legend[i].glyph)),
                        legend[i].meaning);
    text_add_string(facts_add(page, "~"), "An estimate; x says why");
}

void show_help(struct browser *browser)
{
    if (browser->selection.pane == PANE_PAGE) {
        browser_go_back(browser);
        return;
    }
    fact_list *page = page_open(browser);
    facts_add_heading(page, "Help");
    text_add_string(facts_add_paragraph(page),
                    "Self is what a function spends in its own code. Total adds all that it calls. "
                    "Steps cut away what you do not want to see; u undoes them.");
    for (const struct action *action = browser->actions; action->keys; action++) {
        if (action->section)
            facts_add_heading(page, action->section);
        if (action->help)
            text_add_string(facts_add(page, action->keys), action->help);
    }
    add_legend(browser, page);
    facts_add_heading(page, "Commands, after :");
    for (const struct option_row *option = browser->options->rows; option->name; option++) {
        if (!(option->place & PLACE_PROMPT))
            continue;
        struct text *help = facts_add(page, option->name);
        text_format(help, "%s%s%s", option->value_name ? option->value_name : "",
                    option->value_name ? ": " : "", option->help);
        for (size_t i = 0; option->choices && option->choices[i]; i++)
            text_format(help, "%s%s", i ? ", " : ": ", option->choices[i]);
    }
    text_add_string(facts_add_paragraph(page),
                    "RE is a regular expression; =NAME means exactly that function. "
                    "An export takes its file after the format, as in :export pprof out.pb.gz");
}

static void add_facts(fact_list *page, const fact_list *facts, bool notes)
{
    for (size_t i = 0; i < facts->count; i++)
        if ((strcmp(facts->items[i].key, "note") == 0) == notes)
            text_add(facts_add(page, notes ? "!" : facts->items[i].key),
                     text_slice(&facts->items[i].value));
}

void show_info(struct browser *browser)
{
    fact_list facts;
    facts_build(&facts, browser->session.view, &browser->session.summary, false);
    fact_list *page = page_open(browser);
    facts_add_heading(page, "Health");
    add_facts(page, &facts, true);
    if (!browser->session.note_count)
        text_add_string(facts_add_paragraph(page),
                        "Nothing was repaired or skipped, and nothing looks wrong.");
    facts_add_heading(page, "Details");
    add_facts(page, &facts, false);
    facts_free(&facts);
}

void explain_row(struct browser *browser)
{
    struct explainer explainer = {
        browser->session.view, .relative = browser->session.settings->relative,
        .tree = &browser->selection.tree, .node = browser->selection.node};
    struct cursor *cursor = &explainer.cursor;
    if (!browser_cursor(browser, cursor)) {
        session_say(&browser->session, "There is no row to explain");
        return;
    }
    explainer.figures =
        cursor->figures ? *cursor->figures : pane_figures(browser, cursor->certainty);
    explainer.view = explainer.figures.view;
    if (cursor->kind == CURSOR_CALLER || cursor->kind == CURSOR_CALLEE)
        explainer.neighbours = browser->lists.edges.chosen.items;
    else if (cursor->kind == CURSOR_FUNCTION && cursor->row.calls != CALLS_UNKNOWN)
        explainer.neighbours = neighbours_of(browser, cursor->row.group);
    explainer.page = page_open(browser);
    explain(&explainer);
}
