#include "ncprof/present/fit.h"

#include "ncprof/base/printable.h"
#include "ncprof/symbols/names.h"

#define ELLIPSIS ".."

/* Each level leaves out more of a function's name, and none of its line or address. */
static void shorten_to_fit(const struct groups *groups, uint32_t group, struct name_room room,
                           struct text *printable)
{
    const struct function *function = group_function(groups, group);
    struct text full = {0}, cleaned = {0}, name = {0};
    spell_name(profile_string(groups->profile, function->name), room.style, &full);
    for (int level = 0; level <= NAME_SHORTEST_LEVEL; level++) {
        text_clear(&name);
        name_shorten_again(text_slice(&full), &cleaned, level, &name);
        group_place(groups, group, NAMES_SHORT, &name);
        text_clear(printable);
        text_add_printable(printable, text_slice(&name), room.ascii);
        if (printable_width(text_slice(printable)) <= room.columns)
            break;
    }
    text_free(&full);
    text_free(&cleaned);
    text_free(&name);
}

static void add_cut(struct text *out, struct slice name, size_t columns, bool keeps_start)
{
    if (columns <= strlen(ELLIPSIS))
        return;
    if (keeps_start)
        text_add(out, printable_head(name, columns - strlen(ELLIPSIS)));
    text_add_string(out, ELLIPSIS);
    if (!keeps_start)
        text_add(out, printable_tail(name, columns - strlen(ELLIPSIS)));
}

/* A file, a line and an address are known by their ends. */
static bool is_known_by_start(const struct groups *groups, uint32_t group)
{
    return group_is_label(groups, group) ||
           (groups->grouping == BY_FUNCTIONS && !group_is_unsymbolized(groups, group));
}

void fit_group_name(const struct groups *groups, uint32_t group, struct name_room room,
                    struct text *out)
{
    struct text name = {0}, printable = {0};
    group_name(groups, group, room.style, &name);
    text_add_printable(&printable, text_slice(&name), room.ascii);
    if (printable_width(text_slice(&printable)) > room.columns && room.style != NAMES_RAW &&
        group_function(groups, group))
        shorten_to_fit(groups, group, room, &printable);
    if (printable_width(text_slice(&printable)) <= room.columns)
        text_add(out, text_slice(&printable));
    else
        add_cut(out, text_slice(&printable), room.columns, is_known_by_start(groups, group));
    text_free(&name);
    text_free(&printable);
}
