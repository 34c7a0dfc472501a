#include "ncprof/analysis/match.h"

#include "ncprof/analysis/step.h"
#include "ncprof/base/pattern.h"
#include "ncprof/symbols/drop_frames.h"
#include "ncprof/symbols/names.h"

enum verdict {
    UNTRIED,
    MISSES,
    HITS
};

struct matcher {
    const struct profile *profile;
    struct pattern *pattern;
    unsigned parts;
    unsigned char *names; /* verdicts, by string */
    unsigned char *paths;
    struct text scratch;
};

static bool spelling_matches(struct matcher *matcher, struct slice name)
{
    return pattern_matches(matcher->pattern, name) ||
           (matcher->parts & MATCH_SIMPLIFIED_NAME &&
            pattern_matches(matcher->pattern, simplified_name(name)));
}

static bool name_matches(struct matcher *matcher, string_id id)
{
    if (id && matcher->names[id] == UNTRIED) {
        struct slice name = profile_string(matcher->profile, id);
        text_clear(&matcher->scratch);
        bool hits = spelling_matches(matcher, name) ||
                    (name_demangle(name, &matcher->scratch) &&
                     spelling_matches(matcher, text_slice(&matcher->scratch)));
        matcher->names[id] = hits ? HITS : MISSES;
    }
    return matcher->names[id] == HITS;
}

static bool path_matches(struct matcher *matcher, string_id id)
{
    if (id && matcher->paths[id] == UNTRIED)
        matcher->paths[id] =
            pattern_matches(matcher->pattern, profile_string(matcher->profile, id)) ? HITS : MISSES;
    return matcher->paths[id] == HITS;
}

static bool frame_matches(struct matcher *matcher, uint32_t frame)
{
    const struct profile *profile = matcher->profile;
    const struct function *function = profile_function(profile, frame);
    const struct module *module = &profile->modules.items[profile_location(profile, frame)->module];
    return (matcher->parts & MATCH_NAME && name_matches(matcher, function->name)) ||
           (matcher->parts & MATCH_FILE && path_matches(matcher, function->file)) ||
           (matcher->parts & MATCH_MODULE && path_matches(matcher, module->path));
}

static bool group_matches(const struct groups *groups, uint32_t group, struct pattern *pattern,
                          struct text *scratch)
{
    text_clear(scratch);
    group_name(groups, group, NAMES_RAW, scratch);
    if (pattern_matches(pattern, text_slice(scratch)))
        return true;
    text_clear(scratch);
    if (!group_function(groups, group) ||
        !name_demangle(group_function_name(groups, group), scratch))
        return false;
    group_place(groups, group, NAMES_FULL, scratch);
    return pattern_matches(pattern, text_slice(scratch));
}

static bool *conclude(bool *marks, struct pattern *pattern, struct slice source,
                      struct error *error)
{
    if (!pattern_finish(pattern, source, error)) {
        free(marks);
        return NULL;
    }
    return marks;
}

uint32_t *match_exact_names(const struct groups *groups, enum grouping grouping,
                            const struct interner *names)
{
    struct groups other = {0};
    if (grouping != groups->grouping)
        groups_build(&other, groups->profile, grouping);
    uint32_t *own = groups_look_up(groups, names);
    uint32_t *others = other.profile ? groups_look_up(&other, names) : NULL;
    uint32_t *numbers = allocate(groups->of_frame.count, sizeof *numbers);
    for (size_t frame = 0; frame < groups->of_frame.count; frame++)
        numbers[frame] = others && frame < other.of_frame.count
                             ? others[other.of_frame.items[frame]]
                             : own[groups->of_frame.items[frame]];
    free(own);
    free(others);
    groups_free(&other);
    return numbers;
}

static bool *mark_exact(const struct groups *groups, struct slice list, unsigned parts)
{
    enum grouping grouping = exact_take_grouping(&list);
    struct interner names = {0};
    exact_names(list, &names, NULL);
    if (parts == MATCH_MODULE && grouping != BY_PACKAGES)
        grouping = BY_MODULES;
    uint32_t *numbers = match_exact_names(groups, grouping, &names);
    bool *marks = allocate(groups->of_frame.count, sizeof *marks);
    for (size_t frame = 0; frame < groups->of_frame.count; frame++)
        marks[frame] = numbers[frame] != NO_INDEX;
    free(numbers);
    interner_free(&names);
    return marks;
}

/* For a pattern that did not compile: it may be a name that was pasted. Returns no marks. */
static bool *suggest_exact_name(const struct groups *groups, struct slice name, struct error *error)
{
    struct text list = {0};
    exact_add_name(&list, name);
    bool *marks = mark_exact(groups, text_slice(&list), MATCH_NAME);
    if (memchr(marks, true, groups->of_frame.count))
        text_format(&error->message, "; for the function of that very name, write '=%s'",
                    text_string(&list));
    free(marks);
    text_free(&list);
    return NULL;
}

bool *match_frames(const struct groups *groups, struct slice argument, unsigned parts,
                   struct error *error)
{
    if (slice_take_prefix(&argument, "="))
        return mark_exact(groups, argument, parts);
    const struct profile *profile = groups->profile;
    struct matcher matcher = {
        .profile = profile, .pattern = pattern_compile(argument, false, error), .parts = parts};
    if (!matcher.pattern)
        return suggest_exact_name(groups, argument, error);
    matcher.names = allocate(profile->strings.keys.count, 1);
    matcher.paths = allocate(profile->strings.keys.count, 1);
    bool *marks = allocate(groups->of_frame.count, sizeof *marks);
    for (uint32_t frame = NO_STACK + 1; frame < groups->of_frame.count; frame++) {
        if (frame < profile->frames.count)
            marks[frame] = frame_matches(&matcher, frame);
        else if (parts & MATCH_NAME)
            marks[frame] = group_matches(groups, groups->of_frame.items[frame], matcher.pattern,
                                         &matcher.scratch);
    }
    free(matcher.names);
    free(matcher.paths);
    text_free(&matcher.scratch);
    return conclude(marks, matcher.pattern, argument, error);
}

bool *match_groups(const struct groups *groups, struct slice argument, struct error *error)
{
    if (slice_take_prefix(&argument, "=")) {
        bool *frames = mark_exact(groups, argument, MATCH_NAME);
        bool *marks = allocate(groups->list.count, sizeof *marks);
        for (size_t frame = 0; frame < groups->of_frame.count; frame++)
            marks[groups->of_frame.items[frame]] |= frames[frame];
        free(frames);
        return marks;
    }
    struct pattern *pattern = pattern_compile(argument, false, error);
    if (!pattern)
        return suggest_exact_name(groups, argument, error);
    bool *marks = allocate(groups->list.count, sizeof *marks);
    struct text scratch = {0};
    for (uint32_t group = 0; group < groups->list.count; group++)
        marks[group] = group_matches(groups, group, pattern, &scratch);
    text_free(&scratch);
    return conclude(marks, pattern, argument, error);
}
