#include "ncprof/analysis/groups.h"

#include <inttypes.h>

#include "ncprof/analysis/own.h"
#include "ncprof/base/parallel.h"
#include "ncprof/symbols/names.h"
#include "paired_modules.h"

#define BATCH_GROUPS 4096

const char *const grouping_names[] = {"functions", "lines",    "files",    "modules",
                                      "addresses", "packages", "generics", NULL};
const char *const name_style_names[] = {"full", "short", "raw", NULL};

/* What tells rows apart. Parts that the grouping ignores are 0. */
struct row_key {
    uint64_t address;
    uint32_t name;
    uint32_t module;
    string_id file;
    uint32_t line;
    uint64_t made_name;
};

struct grouper {
    struct groups *groups;
    uint32_t *name_of_function;
    uint32_t *name_of_module;
    uint32_t *group_of_name; /* plus one */
    struct interner keys;
    struct text scratch;
    struct id_map made_names; /* by function and module */
};

/* Two builds are compared by name alone, and their programs may be called anything. */
static bool modules_tell_apart(const struct profile *profile)
{
    return profile->recording.modules_split_functions && !profile_compares(profile);
}

/* But nearly every script has its own `run` or `<module>`, so one that kept its name counts. */
static bool module_tells_apart(const struct groups *groups, uint32_t module)
{
    return groups->paired_scripts ? groups->paired_scripts[module]
                                  : modules_tell_apart(groups->profile);
}

struct slice name_without_module(struct slice name)
{
    return slice_ends(name, ")") ? slice_head(name, slice_find_last(name, " (in ")) : name;
}

/* The " (in app.js:4)" by which a function's system name tells it from namesakes in its module. */
static struct slice place_in_module(const struct profile *profile, const struct function *function)
{
    struct slice name = profile_string(profile, function->name);
    struct slice system_name = profile_string(profile, function->system_name);
    struct slice place = slice_from(system_name, name.length);
    bool has_place = modules_tell_apart(profile) && slice_starts(place, " (in ") &&
                     slice_equal(slice_head(system_name, name.length), name);
    return has_place ? place : SLICE("");
}

/* What a name has in common with its counterpart in another build, or in an export, which demangles
 * it and may add its module. */
static struct slice comparable_name(const struct profile *profile, string_id raw,
                                    struct text *demangled, struct text *stable)
{
    text_clear(demangled);
    text_clear(stable);
    struct slice name = name_without_module(profile_demangle(profile, raw, demangled)
                                                ? text_slice(demangled)
                                                : profile_string(profile, raw));
    return name_make_stable(name, stable) ? text_slice(stable) : name;
}

/* Numbers the functions' names, and returns a bound on the numbers. */
static size_t number_names(const struct profile *profile, uint32_t *numbers,
                           struct progress *progress)
{
    struct interner names = {0};
    struct text demangled = {0}, stable = {0};
    interner_add(&names, SLICE("")); /* as among the strings, 0 is no name */
    size_t count = profile->functions.count;
    for (size_t i = 0; i < count && progress_step(progress, "reading names", i, count); i++) {
        const struct function *function = &profile->functions.items[i];
        numbers[i] =
            place_in_module(profile, function).length ? function->system_name : function->name;
        if (profile_compares(profile))
            numbers[i] =
                interner_add(&names, comparable_name(profile, numbers[i], &demangled, &stable));
    }
    interner_free(&names);
    text_free(&demangled);
    text_free(&stable);
    return profile->strings.keys.count;
}

static uint32_t *number_modules(const struct profile *profile)
{
    uint32_t *numbers = allocate(profile->modules.count, sizeof *numbers);
    struct interner names = {0};
    for (uint32_t i = 0; i < profile->modules.count; i++)
        numbers[i] = interner_add(&names, profile_module_name(profile, i));
    interner_free(&names);
    return numbers;
}

/* The number in groups.names of a frame's package, or of the generic that it is an instance of. It
 * is 0, for the empty name, if there is none. */
static uint32_t made_name(struct grouper *grouper, uint32_t frame)
{
    struct groups *groups = grouper->groups;
    const struct profile *profile = groups->profile;
    if (frame == NO_STACK || (groups->grouping != BY_PACKAGES && groups->grouping != BY_GENERICS))
        return 0;
    uint64_t key =
        id_pair(profile->frames.items[frame].function, profile_location(profile, frame)->module);
    uint32_t known = id_map_get(&grouper->made_names, key);
    if (known != NO_INDEX)
        return known;
    struct code_names code = frame_code_names(profile, frame);
    text_clear(&grouper->scratch);
    if (groups->grouping == BY_PACKAGES)
        code_package(&code, &grouper->scratch);
    else
        name_of_generic(code.function, &grouper->scratch);
    return id_map_add(&grouper->made_names, key,
                      interner_add(&groups->names, text_slice(&grouper->scratch)));
}

static struct row_key key_of(struct grouper *grouper, uint32_t frame)
{
    const struct profile *profile = grouper->groups->profile;
    enum grouping grouping = grouper->groups->grouping;
    const struct location *location = profile_location(profile, frame);
    struct row_key key = {.made_name = made_name(grouper, frame)};
    if (grouping == BY_PACKAGES && frame != NO_STACK)
        return key;
    if (grouping == BY_GENERICS)
        grouping = BY_FUNCTIONS;
    if (grouping == BY_MODULES ||
        (grouping != BY_FILES && module_tells_apart(grouper->groups, location->module)))
        key.module = grouper->name_of_module[location->module];
    if (key.made_name)
        return key;
    if (grouping != BY_FUNCTIONS && grouping != BY_MODULES)
        key.file = profile_function(profile, frame)->file;
    if (grouping == BY_LINES || grouping == BY_ADDRESSES)
        key.line = profile->frames.items[frame].line;
    /* An edit above a function must not part its lines from their counterparts. */
    if (grouping == BY_LINES && key.line && profile_compares(profile))
        key.line += INT32_MAX - profile_function(profile, frame)->start_line; /* never 0 */
    if (grouping == BY_ADDRESSES)
        key.address = location->address;
    if (!grouping_spans_functions(grouping) || frame == NO_STACK)
        key.name = grouper->name_of_function[profile->frames.items[frame].function];
    return key;
}

static uint32_t find_group(struct grouper *grouper, uint32_t frame)
{
    struct groups *groups = grouper->groups;
    const struct profile *profile = groups->profile;
    uint32_t fresh = (uint32_t)groups->list.count;
    uint32_t group;
    if (groups->grouping == BY_FUNCTIONS && !modules_tell_apart(profile) &&
        !groups->paired_scripts) {
        uint32_t *known =
            &grouper
                 ->group_of_name[grouper->name_of_function[profile->frames.items[frame].function]];
        *known = *known ? *known : fresh + 1;
        group = *known - 1;
    } else {
        struct row_key key = key_of(grouper, frame);
        group = interner_add(&grouper->keys, BYTES_OF(key));
    }
    if (group == fresh) {
        const struct location *location = profile_location(profile, frame);
        VEC_PUSH(&groups->list, (struct group){.frame = frame,
                                               .function = profile->frames.items[frame].function,
                                               .module = location->module,
                                               .unsymbolized = location->unsymbolized &&
                                                               groups->grouping != BY_PACKAGES,
                                               .name = made_name(grouper, frame)});
    }
    if (frame_is_inlined(profile, frame))
        groups->list.items[group].inlined = true;
    else
        groups->list.items[group].not_inlined = true;
    return group;
}

void groups_build(struct groups *groups, const struct profile *profile, enum grouping grouping,
                  struct progress *progress)
{
    *groups = (struct groups){.profile = profile, .grouping = grouping, .progress = progress};
    groups->ownership = ownership_new(profile);
    interner_add(&groups->names, SLICE(""));
    struct grouper grouper = {.groups = groups, .name_of_module = number_modules(profile)};
    if (profile->recording.places_split_functions && profile_compares(profile))
        groups->paired_scripts = find_paired_modules(profile, grouper.name_of_module, progress);
    grouper.name_of_function = allocate(profile->functions.count, sizeof *grouper.name_of_function);
    grouper.group_of_name = allocate(number_names(profile, grouper.name_of_function, progress),
                                     sizeof *grouper.group_of_name);
    VEC_RESERVE(&groups->of_frame, profile->frames.count);
    VEC_RESERVE(&groups->list, profile->functions.count);
    size_t count = profile->frames.count;
    for (uint32_t frame = 0;
         frame < count && (frame == NO_STACK || progress_step(progress, "grouping", frame, count));
         frame++)
        VEC_PUSH(&groups->of_frame, find_group(&grouper, frame));
    VEC_PAD(&groups->of_frame, count);
    free(grouper.name_of_function);
    free(grouper.name_of_module);
    free(grouper.group_of_name);
    interner_free(&grouper.keys);
    text_free(&grouper.scratch);
    id_map_free(&grouper.made_names);
}

void groups_free(struct groups *groups)
{
    VEC_FREE(&groups->of_frame);
    VEC_FREE(&groups->list);
    interner_free(&groups->names);
    ownership_free(groups->ownership);
    groups->ownership = NULL;
    free(groups->paired_scripts);
    groups->paired_scripts = NULL;
}

uint32_t *groups_add_label(struct groups *groups, string_id key)
{
    const struct profile *profile = groups->profile;
    uint32_t *frames = allocate(profile->label_sets.count, sizeof *frames);
    uint32_t first_frame = (uint32_t)groups->of_frame.count;
    struct label_numbers values = {.profile = profile};
    for (uint32_t set = 0; set < profile->label_sets.count; set++) {
        uint32_t label = profile_find_label(profile, set, key);
        frames[set] = first_frame + label_number(&values, label);
        if (frames[set] == groups->of_frame.count) {
            VEC_PUSH(&groups->of_frame, (uint32_t)groups->list.count);
            VEC_PUSH(&groups->list, (struct group){.frame = NO_INDEX, .label = label, .key = key});
        }
    }
    label_numbers_free(&values);
    return frames;
}

void spell_name(struct slice raw, enum name_style style, struct text *out)
{
    if (style == NAMES_SHORT) {
        struct text full = {0};
        name_shorten(name_demangle(raw, &full) ? text_slice(&full) : raw, NAME_SHORT_LEVEL, out);
        text_free(&full);
    } else if (style == NAMES_RAW || !name_demangle(raw, out)) {
        text_add(out, raw);
    }
}

static void add_label_name(const struct profile *profile, const struct group *group,
                           struct text *out)
{
    struct slice key = profile_string(profile, group->key);
    if (group->label == NO_INDEX) {
        text_format(out, "[no %.*s]", SLICE_ARGS(key));
        return;
    }
    if (group->key != profile->recording.thread_key)
        text_format(out, "%.*s=", SLICE_ARGS(key));
    profile_label_value(profile, &profile->labels.items[group->label], out);
}

static void add_or_else(struct text *out, struct slice name, const char *otherwise)
{
    text_add(out, name.length ? name : slice_of(otherwise));
}

void group_place(const struct groups *groups, uint32_t group, enum name_style style,
                 struct text *out)
{
    uint32_t frame = groups->list.items[group].frame;
    bool is_function = groups->grouping == BY_FUNCTIONS || groups->grouping == BY_GENERICS;
    if (frame != NO_INDEX && is_function && style != NAMES_RAW)
        text_add(out, place_in_module(groups->profile, group_function(groups, group)));
    if (frame == NO_INDEX || (groups->grouping != BY_LINES && groups->grouping != BY_ADDRESSES))
        return;
    const struct profile *profile = groups->profile;
    struct slice file = group_file(groups, group);
    uint32_t line = profile->frames.items[frame].line;
    if (file.length || line) {
        text_add_char(out, ' ');
        text_add(out, style == NAMES_SHORT ? slice_base_name(file) : file);
    }
    if (line)
        text_format(out, ":%" PRIu32, line);
    if (groups->grouping == BY_ADDRESSES && profile_location(profile, frame)->address)
        text_format(out, " 0x%" PRIx64, profile_location(profile, frame)->address);
}

const struct function *group_function(const struct groups *groups, uint32_t group)
{
    uint32_t frame = groups->list.items[group].frame;
    if (frame == NO_INDEX || (frame != NO_STACK && grouping_spans_functions(groups->grouping)))
        return NULL;
    return &groups->profile->functions.items[groups->list.items[group].function];
}

struct slice group_function_name(const struct groups *groups, uint32_t group)
{
    uint32_t made = groups->list.items[group].name;
    return made ? groups->names.keys.items[made]
                : profile_string(groups->profile, group_function(groups, group)->name);
}

void group_name(const struct groups *groups, uint32_t group, enum name_style style,
                struct text *out)
{
    const struct function *function = group_function(groups, group);
    if (function) {
        if (style != NAMES_FULL || groups->list.items[group].name)
            spell_name(group_function_name(groups, group), style, out);
        else if (!profile_demangle(groups->profile, function->name, out))
            text_add(out, profile_string(groups->profile, function->name));
        group_place(groups, group, style, out);
    } else if (group_is_label(groups, group)) {
        add_label_name(groups->profile, &groups->list.items[group], out);
    } else if (groups->grouping == BY_FILES) {
        add_or_else(out, group_file(groups, group), "[no file]");
    } else if (groups->grouping == BY_PACKAGES) {
        add_or_else(out, groups->names.keys.items[groups->list.items[group].name], "[no package]");
    } else {
        add_or_else(out, group_module(groups, group), "[no module]");
    }
}

struct code_names frame_code_names(const struct profile *profile, uint32_t frame)
{
    const struct function *function = profile_function(profile, frame);
    const struct module *module = &profile->modules.items[profile_location(profile, frame)->module];
    struct slice name = profile_string(profile, function->name);
    return (struct code_names){
        name, function->file ? profile_string(profile, function->file) : script_in_name(name),
        profile_string(profile, module->path)};
}

struct slice group_module(const struct groups *groups, uint32_t group)
{
    return profile_module_name(groups->profile, groups->list.items[group].module);
}

struct slice group_file(const struct groups *groups, uint32_t group)
{
    if (group_is_label(groups, group) || groups->grouping == BY_MODULES ||
        groups->grouping == BY_PACKAGES)
        return SLICE("");
    return profile_string(groups->profile,
                          profile_function(groups->profile, groups->list.items[group].frame)->file);
}

void group_key(const struct groups *groups, uint32_t group, struct text *out)
{
    group_name(groups, group, NAMES_RAW, out);
    if (!group_function(groups, group) ||
        !module_tells_apart(groups, groups->list.items[group].module))
        return;
    struct slice module = group_module(groups, group);
    struct slice place = place_in_module(groups->profile, group_function(groups, group));
    if (place.length)
        text_add(out, place);
    else
        text_format(out, " (in %.*s)", SLICE_ARGS(module));
}

struct look_up {
    const struct groups *groups;
    const struct interner *names;
    uint32_t *found;
};

static void look_up_batch(void *context, size_t worker, size_t begin, size_t end)
{
    (void)worker;
    const struct look_up *look_up = context;
    const struct groups *groups = look_up->groups;
    const struct interner *names = look_up->names;
    uint32_t *found = look_up->found;
    struct text name = {0};
    for (uint32_t group = (uint32_t)begin;
         group < end && progress_step(groups->progress, "matching", group, groups->list.count);
         group++) {
        text_clear(&name);
        group_key(groups, group, &name);
        found[group] = interner_find(names, text_slice(&name));
        for (int style = 0; style < 2 && found[group] == NO_INDEX; style++) {
            text_clear(&name);
            group_name(groups, group, style ? NAMES_FULL : NAMES_RAW, &name);
            found[group] = interner_find(names, text_slice(&name));
        }
    }
    text_free(&name);
}

uint32_t *groups_look_up(const struct groups *groups, const struct interner *names)
{
    struct look_up look_up = {groups, names, allocate(groups->list.count, sizeof(uint32_t))};
    parallel_run(&(struct parallel_loop){groups->list.count, BATCH_GROUPS, look_up_batch, &look_up,
                                         groups->progress, .activity = "matching"});
    return look_up.found;
}

uint32_t *groups_translate(const struct groups *from, const struct groups *to)
{
    uint32_t *counterparts = allocate(from->list.count, sizeof *counterparts);
    bool same_frames = from->profile == to->profile;
    struct interner keys = {0};
    index_vec group_of_key = {0};
    struct text key = {0};
    for (uint32_t group = 0;
         group < to->list.count && progress_step(to->progress, "matching", group, to->list.count);
         group++) {
        if (same_frames && !group_is_label(to, group))
            continue;
        text_clear(&key);
        group_key(to, group, &key);
        if (interner_add(&keys, text_slice(&key)) == group_of_key.count)
            VEC_PUSH(&group_of_key, group);
    }
    for (uint32_t group = 0; group < from->list.count &&
                             progress_step(to->progress, "matching", group, from->list.count);
         group++) {
        if (same_frames && !group_is_label(from, group)) {
            counterparts[group] = to->of_frame.items[from->list.items[group].frame];
            continue;
        }
        text_clear(&key);
        group_key(from, group, &key);
        uint32_t found = interner_find(&keys, text_slice(&key));
        counterparts[group] = found < group_of_key.count ? group_of_key.items[found] : NO_INDEX;
    }
    interner_free(&keys);
    VEC_FREE(&group_of_key);
    text_free(&key);
    return counterparts;
}

enum grouping usual_grouping(const struct profile *profile)
{
    if (profile->recording.modules_split_functions)
        return BY_FUNCTIONS;
    for (size_t i = 0; i < profile->frames.count; i++)
        if (profile->frames.items[i].line)
            return BY_FUNCTIONS;
    struct id_map files = {0};
    bool differ = false;
    for (size_t i = 0; i < profile->functions.count && !differ; i++) {
        const struct function *function = &profile->functions.items[i];
        differ =
            function->file && id_map_add(&files, function->name, function->file) != function->file;
    }
    id_map_free(&files);
    return differ ? BY_LINES : BY_FUNCTIONS;
}
