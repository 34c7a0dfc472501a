/* What Tab offers at the prompt: commands, their choices, metrics, labels and function names. */
#include "ncprof/analysis/flat.h"
#include "ncprof/ui/actions.h"

#define MOST_CHOICES 200

static void offer(struct completions *completions, struct slice typed, struct slice choice,
                  const char *ending)
{
    struct text whole = {0};
    text_add(&whole, choice);
    text_add_string(&whole, ending);
    bool fresh = slice_equal(slice_head(choice, typed.length), typed) &&
                 completions->choices.count < MOST_CHOICES;
    for (size_t i = 0; fresh && i < completions->choices.count; i++)
        fresh = !slice_equal(completions->choices.items[i], text_slice(&whole));
    if (fresh)
        VEC_PUSH(&completions->choices, arena_copy(&completions->arena, text_slice(&whole)));
    text_free(&whole);
}

/* Any part of a name will do, and the heaviest come first. Each is offered as an exact name. */
static void offer_functions(struct completions *completions, const struct view *view,
                            struct slice typed)
{
    slice_take_prefix(&typed, "=");
    char *part = slice_copy(typed);
    struct text name = {0}, choice = {0};
    struct flat flat;
    if (flat_build(&flat, view))
        flat_sort(&flat, view, SORT_TOTAL);
    for (size_t i = 0; i < flat.rows.count && completions->choices.count < MOST_CHOICES &&
                       progress_step(view->progress, "matching", i, flat.rows.count);
         i++) {
        text_clear(&name);
        group_name(&view->groups, flat.rows.items[i].group, NAMES_FULL, &name);
        if (!strcasestr(text_string(&name), part))
            continue;
        text_clear(&choice);
        text_add_char(&choice, '=');
        exact_add_grouping(&choice, view->spec.grouping);
        exact_add_name(&choice, text_slice(&name));
        offer(completions, SLICE(""), text_slice(&choice), "");
    }
    flat_free(&flat);
    text_free(&name);
    text_free(&choice);
    free(part);
}

static void offer_values(struct completions *completions, const struct view *view,
                         const struct option_row *option, struct slice typed)
{
    const struct profile *profile = view->profile;
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        offer(completions, typed, slice_of(option->choices[i]), "");
    for (size_t i = 0; option->value == VALUE_METRIC && i < profile->metrics.count; i++)
        offer(completions, typed, profile_string(profile, profile->metrics.items[i].name), "");
    struct id_map keys = {0};
    for (uint32_t i = 0; option->value == VALUE_LABEL && i < profile->labels.count; i++)
        if (id_map_add(&keys, profile->labels.items[i].key, i) == i)
            offer(completions, typed, profile_string(profile, profile->labels.items[i].key),
                  option->parameter == STEP_TAGROOT || option->parameter == STEP_TAGLEAF ? ""
                                                                                         : "=");
    id_map_free(&keys);
    if (option->value == VALUE_FUNCTION ||
        (option->value_name && command_pane(option) != PANE_COUNT))
        offer_functions(completions, view, typed);
}

void completions_find(struct completions *completions, struct browser *browser, struct slice line)
{
    struct slice rest = line;
    struct slice name = command_take_name(&rest);
    completions->chosen = SIZE_MAX;
    completions->of_commands = name.start + name.length == line.start + line.length;
    if (completions->of_commands) {
        completions->start = line.length - name.length;
        for (const struct option_row *option = browser->options->rows; option->name; option++)
            if ((option->place & PLACE_PROMPT) || command_pane(option) != PANE_COUNT)
                offer(completions, name, slice_of(option->name), option->value_name ? " " : "");
        return;
    }
    const struct option_row *option = option_find(browser->options, name, &(const char *){""});
    completions->start = line.length - rest.length;
    if (option)
        offer_values(completions, browser->session.view, option, rest);
}

void completions_free(struct completions *completions)
{
    VEC_FREE(&completions->choices);
    arena_free(&completions->arena);
}
