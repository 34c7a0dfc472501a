#include "ncprof/ui/names.h"

#include "ncprof/analysis/own.h"
#include "ncprof/base/printable.h"
#include "ncprof/symbols/names.h"

#define LONGEST_WHOLE_NAME 16384
#define MOST_NAME_ROWS 6
/* The whole name has one row of the screen in this many, at most. */
#define ROWS_FOR_A_NAME_ROW 8
#define LEAST_QUALIFIER 8
#define LEAST_ROOM_TO_MARK 20

/* True if it is the start of `out` that should give way: "…Reader.read" says more than "read". */
static bool fit_function(struct browser *browser, struct slice raw, int room, struct text *out)
{
    int style = browser->session.settings->names;
    struct text full = {0}, cleaned = {0}, longer = {0};
    spell_name(raw, style == NAMES_RAW ? NAMES_RAW : NAMES_FULL, &full);
    int last = style == NAMES_RAW ? 0 : NAME_SHORTEST_LEVEL;
    bool shared = false;
    for (int level = style == NAMES_SHORT ? NAME_TYPED_LEVEL : 0; level <= last; level++) {
        text_clear(&longer);
        text_add(&longer, text_slice(out));
        text_clear(out);
        name_shorten_again(text_slice(&full), &cleaned, level, out);
        bool may_show =
            level + 1 >= last || screen_width_of(&browser->chrome.screen, text_slice(out)) <= room;
        if (level && may_show && (level < last || shared))
            shared = name_distinguish(&browser->names, text_slice(&full), out);
        if (screen_width_of(&browser->chrome.screen, text_slice(out)) <= room)
            break;
    }
    bool unqualified =
        !slice_contains(text_slice(out), ".") && !slice_contains(text_slice(out), "::");
    bool cut = unqualified && (int)out->length + LEAST_QUALIFIER <= room &&
               slice_ends(text_slice(&longer), text_string(out));
    if (cut) {
        text_clear(out);
        text_add(out, text_slice(&longer));
    }
    text_free(&full);
    text_free(&cleaned);
    text_free(&longer);
    return cut;
}

/* A row may stand for frames of both kinds. */
static struct slice inlined_mark(const struct view *view, uint32_t group)
{
    const struct group *row = &view->groups.list.items[group];
    if (!row->inlined || steps_have(&view->spec.steps, STEP_NO_INLINES))
        return SLICE("");
    return row->not_inlined ? SLICE(" [~i]") : SLICE(" [i]");
}

/* In colour, the flame graph tells own code by its ground. */
static bool stands_out(const struct browser *browser, enum style style, uint32_t group)
{
    const struct groups *groups = &browser->session.view->groups;
    return !(style >= STYLE_FLAME_1 && browser->chrome.screen.colour) &&
           group_is_own(groups, group) && groups_have_libraries(groups);
}

void draw_name(struct browser *browser, struct pen *pen, enum style style, uint32_t group)
{
    const struct groups *groups = &browser->session.view->groups;
    struct screen *screen = &browser->chrome.screen;
    struct text name = {0}, place = {0};
    if (search_has_group(&browser->search, group) && style < STYLE_FLAME_1)
        style = STYLE_MATCH;
    pen->bold = stands_out(browser, style, group);
    if (group_function(groups, group)) {
        group_place(groups, group, NAMES_SHORT, &place);
        if (pen_room(pen) >= LEAST_ROOM_TO_MARK)
            text_add(&place, inlined_mark(browser->session.view, group));
        int place_width = MIN(screen_width_of(screen, text_slice(&place)), pen_room(pen) * 2 / 3);
        int room = pen_room(pen) - place_width;
        bool cut = fit_function(browser, group_function_name(groups, group), room, &name);
        struct pen name_pen = pen_take(pen, MIN(screen_width_of(screen, text_slice(&name)), room));
        (cut ? pen_text_end : pen_text)(&name_pen, style, text_slice(&name));
        pen->bold = false;
        pen_text_end(pen, style == STYLE_PLAIN ? STYLE_DIM : style, text_slice(&place));
    } else {
        group_name(groups, group, NAMES_FULL, &name);
        bool label = group_is_label(groups, group);
        (label ? pen_text : pen_text_end)(pen, label && style == STYLE_PLAIN ? STYLE_ACCENT : style,
                                          text_slice(&name));
        pen->bold = false;
    }
    text_free(&name);
    text_free(&place);
}

void add_whole_name(const struct browser *browser, uint32_t group, struct text *out)
{
    struct text name = {0};
    group_name(&browser->session.view->groups, group,
               browser->session.settings->names == NAMES_RAW ? NAMES_RAW : NAMES_FULL, &name);
    text_add_printable(out, slice_head(text_slice(&name), LONGEST_WHOLE_NAME),
                       browser->chrome.screen.ascii_text);
    text_free(&name);
}

int rows_for_whole_name(struct slice name)
{
    struct area screen = screen_size();
    int width = MAX(screen.width - 1, 2);
    int needed = ((int)printable_width(name) + width - 1) / width;
    return MAX(MIN(needed, MIN(MOST_NAME_ROWS, screen.height / ROWS_FOR_A_NAME_ROW)), 1);
}
