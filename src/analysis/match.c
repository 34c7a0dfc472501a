#include "ncprof/analysis/match.h"

#include "ncprof/analysis/step.h"
#include "ncprof/base/parallel.h"
#include "ncprof/base/pattern.h"
#include "ncprof/symbols/drop_frames.h"
#include "ncprof/symbols/names.h"

#define BATCH_ITEMS 2048

enum verdict {
    UNTRIED,
    MISSES,
    HITS
};

/* What one thread matches with. */
struct matcher {
    const struct groups *groups;
    unsigned parts;
    /* Verdicts by string, which the threads share. Two that race for one reach the same. */
    atomic_uchar *names;
    atomic_uchar *paths;
    struct pattern *pattern;
    struct text scratch;
};

typedef bool item_test(struct matcher *matcher, uint32_t item);

struct marking {
    struct matcher shared;
    struct slice source;
    item_test *test;
    size_t count;
    bool *marks;
    struct pattern *patterns[MAX_WORKERS];
};

static bool spelling_matches(struct matcher *matcher, struct slice name)
{
    return pattern_matches(matcher->pattern, name) ||
           (matcher->parts & MATCH_SIMPLIFIED_NAME &&
            pattern_matches(matcher->pattern, simplified_name(name)));
}

static bool name_matches(struct matcher *matcher, string_id id)
{
    const struct profile *profile = matcher->groups->profile;
    text_clear(&matcher->scratch);
    return spelling_matches(matcher, profile_string(profile, id)) ||
           (profile_demangle(profile, id, &matcher->scratch) &&
            spelling_matches(matcher, text_slice(&matcher->scratch)));
}

static bool path_matches(struct matcher *matcher, string_id id)
{
    return pattern_matches(matcher->pattern, profile_string(matcher->groups->profile, id));
}

static bool try_once(struct matcher *matcher, item_test *test, atomic_uchar *verdicts, string_id id)
{
    unsigned char verdict = id ? atomic_load_explicit(&verdicts[id], memory_order_relaxed) : MISSES;
    if (verdict == UNTRIED) {
        verdict = test(matcher, id) ? HITS : MISSES;
        atomic_store_explicit(&verdicts[id], verdict, memory_order_relaxed);
    }
    return verdict == HITS;
}

static bool group_matches(struct matcher *matcher, uint32_t group)
{
    const struct groups *groups = matcher->groups;
    struct text *name = &matcher->scratch;
    text_clear(name);
    group_name(groups, group, NAMES_RAW, name);
    if (pattern_matches(matcher->pattern, text_slice(name)))
        return true;
    /* A generic's name is demangled already. */
    const struct function *function = group_function(groups, group);
    text_clear(name);
    if (!function || groups->list.items[group].name ||
        !profile_demangle(groups->profile, function->name, name))
        return false;
    group_place(groups, group, NAMES_FULL, name);
    return pattern_matches(matcher->pattern, text_slice(name));
}

static bool frame_matches(struct matcher *matcher, uint32_t frame)
{
    const struct profile *profile = matcher->groups->profile;
    unsigned parts = matcher->parts;
    if (frame == NO_STACK)
        return false;
    if (frame >= profile->frames.count)
        return parts & MATCH_NAME && group_matches(matcher, matcher->groups->of_frame.items[frame]);
    const struct function *function = profile_function(profile, frame);
    const struct module *module = &profile->modules.items[profile_location(profile, frame)->module];
    return (parts & MATCH_NAME &&
            try_once(matcher, name_matches, matcher->names, function->name)) ||
           (parts & MATCH_FILE &&
            try_once(matcher, path_matches, matcher->paths, function->file)) ||
           (parts & MATCH_MODULE && try_once(matcher, path_matches, matcher->paths, module->path));
}

/* It ticks for each item, since a pattern can be slow on any one. */
static void mark_batch(void *context, size_t worker, size_t begin, size_t end)
{
    struct marking *marking = context;
    struct matcher matcher = marking->shared;
    if (!marking->patterns[worker])
        marking->patterns[worker] = pattern_compile(marking->source, false, &(struct error){0});
    matcher.pattern = marking->patterns[worker];
    if (!matcher.pattern)
        out_of_memory(); /* it has compiled before */
    for (size_t i = begin;
         i < end && progress_tick(matcher.groups->progress, "matching", i, marking->count); i++)
        marking->marks[i] = marking->test(&matcher, (uint32_t)i);
    text_free(&matcher.scratch);
}

uint32_t *match_exact_names(const struct groups *groups, enum grouping grouping,
                            const struct interner *names)
{
    struct groups other = {0};
    if (grouping != groups->grouping)
        groups_build(&other, groups->profile, grouping, groups->progress);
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

static bool *mark_by_pattern(struct marking *marking, struct error *error)
{
    const struct groups *groups = marking->shared.groups;
    marking->patterns[0] = pattern_compile(marking->source, false, error);
    if (!marking->patterns[0])
        return suggest_exact_name(groups, marking->source, error);
    marking->marks = allocate(marking->count, sizeof *marking->marks);
    parallel_run(&(struct parallel_loop){marking->count, BATCH_ITEMS, mark_batch, marking,
                                         groups->progress, .activity = "matching"});
    bool finished = true;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        finished &= pattern_finish(marking->patterns[i], marking->source, error);
    if (finished)
        return marking->marks;
    free(marking->marks);
    return NULL;
}

bool *match_frames(const struct groups *groups, struct slice argument, unsigned parts,
                   struct error *error)
{
    if (slice_take_prefix(&argument, "="))
        return mark_exact(groups, argument, parts);
    size_t strings = groups->profile->strings.keys.count;
    struct matcher matcher = {groups, parts, .names = allocate(strings, sizeof(atomic_uchar)),
                              .paths = allocate(strings, sizeof(atomic_uchar))};
    bool *marks = mark_by_pattern(
        &(struct marking){matcher, argument, frame_matches, .count = groups->of_frame.count},
        error);
    free(matcher.names);
    free(matcher.paths);
    return marks;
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
    return mark_by_pattern(
        &(struct marking){{.groups = groups}, argument, group_matches, .count = groups->list.count},
        error);
}
