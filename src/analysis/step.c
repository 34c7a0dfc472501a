#include "ncprof/analysis/step.h"

#include "ncprof/base/date.h"

const char *step_name(enum step_kind kind)
{
    static const char *const names[STEP_KIND_COUNT] = {
        [STEP_FOCUS] = "focus",
        [STEP_IGNORE] = "ignore",
        [STEP_HIDE] = "hide",
        [STEP_SHOW] = "show",
        [STEP_SHOW_FROM] = "show-from",
        [STEP_PRUNE_FROM] = "prune-from",
        [STEP_COLLAPSE] = "collapse",
        [STEP_TAGFOCUS] = "tagfocus",
        [STEP_TAGIGNORE] = "tagignore",
        [STEP_TAGROOT] = "tagroot",
        [STEP_TAGLEAF] = "tagleaf",
        [STEP_PATH] = "path",
        [STEP_COLLAPSE_MODULE] = "collapse-module",
        [STEP_COLLAPSE_RECURSION] = "collapse-recursion",
        [STEP_NO_WAITING] = "no-waiting",
        [STEP_MINE] = "mine",
        [STEP_NO_INLINES] = "noinlines",
        [STEP_TIME] = "time",
        [STEP_DIFF_TIME] = "diff-time",
    };
    return names[kind];
}

void steps_add(step_list *steps, enum step_kind kind, struct slice argument)
{
    VEC_PUSH(steps, (struct step){kind, slice_copy(argument)});
}

void steps_copy(step_list *to, const step_list *from)
{
    *to = (step_list){0};
    for (size_t i = 0; i < from->count; i++)
        steps_add(to, from->items[i].kind, slice_of(from->items[i].argument));
}

void steps_free(step_list *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        free(steps->items[i].argument);
    VEC_FREE(steps);
}

bool steps_have(const step_list *steps, enum step_kind kind)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].kind == kind)
            return true;
    return false;
}

void steps_replace_timed(step_list *steps, const step_list *timed)
{
    size_t kept = 0;
    for (size_t i = 0; i < steps->count; i++) {
        if (step_is_timed(steps->items[i].kind))
            free(steps->items[i].argument);
        else
            steps->items[kept++] = steps->items[i];
    }
    steps->count = kept;
    for (size_t i = 0; i < timed->count; i++)
        steps_add(steps, timed->items[i].kind, slice_of(timed->items[i].argument));
}

bool parse_interval(struct slice text, struct interval *span, struct error *error)
{
    size_t colon = slice_find(text, ":");
    struct slice from = slice_trim(slice_head(text, colon)),
                 to = slice_trim(slice_from(text, colon + 1));
    *span = (struct interval){0, INT64_MAX};
    if (colon == SLICE_NOT_FOUND || (from.length && !parse_duration(from, &span->from)) ||
        (to.length && !parse_duration(to, &span->to)))
        return error_set(error,
                         "'%.*s' is no range of time: write FROM:TO, as in 1.5s:2s or 8m:, with "
                         "ns, us, ms, s, m or h",
                         SLICE_EXCERPT(text));
    return span->from < span->to ||
           error_set(error, "the range '%.*s' ends before it starts", SLICE_EXCERPT(text));
}

void text_add_interval(struct text *out, struct interval span)
{
    text_add_duration(out, span.from);
    text_add_char(out, ':');
    if (span.to < INT64_MAX)
        text_add_duration(out, span.to);
}

void exact_add_grouping(struct text *out, enum grouping grouping)
{
    if (grouping != BY_FUNCTIONS)
        text_format(out, "%s:", grouping_names[grouping]);
}

void exact_add_name(struct text *out, struct slice name)
{
    struct slice rest = name;
    if (exact_take_grouping(&rest) != BY_FUNCTIONS || slice_starts(name, "*"))
        text_add_char(out, '\\');
    for (size_t i = 0; i < name.length; i++) {
        char c = name.start[i];
        if (c == ';' || c == '\\' || c == '\0')
            text_add_char(out, '\\');
        text_add_char(out, c ? c : '0');
    }
}

enum grouping exact_take_grouping(struct slice *list)
{
    for (enum grouping grouping = BY_LINES; grouping < GROUPING_COUNT; grouping++) {
        struct slice rest = *list;
        if (slice_take_prefix(&rest, grouping_names[grouping]) && !slice_starts(rest, "::") &&
            slice_take_prefix(&rest, ":")) {
            *list = rest;
            return grouping;
        }
    }
    return BY_FUNCTIONS;
}

bool exact_take_name(struct slice *list, struct text *name)
{
    if (!list->length)
        return false;
    text_clear(name);
    size_t at = 0;
    for (; at < list->length && list->start[at] != ';'; at++) {
        bool escaped = list->start[at] == '\\' && at + 1 < list->length;
        at += escaped;
        text_add_char(name, escaped && list->start[at] == '0' ? '\0' : list->start[at]);
    }
    *list = slice_from(*list, at + 1);
    return true;
}

void exact_names(struct slice list, struct interner *names, index_vec *order)
{
    struct text name = {0};
    while (exact_take_name(&list, &name)) {
        uint32_t number = interner_add(names, text_slice(&name));
        if (order)
            VEC_PUSH(order, number);
    }
    text_free(&name);
}
