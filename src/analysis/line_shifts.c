#include "line_shifts.h"

#include "ncprof/analysis/parts.h"

/* What one side knows of a function in one file. */
struct version {
    uint32_t frame; /* any of them, or 0 if the side has none */
    bool several_files;
    bool several_starts;
    bool has_own_lines; /* that the other side lacks */
};

struct versions {
    struct version side[SIDE_COUNT];
};

struct aligner {
    const struct view *view;
    index_vec frames; /* of the marked groups */
    uint32_t *pair_of_frame;
    struct interner pair_keys;
    VEC(struct versions) pairs;
    struct id_map lines[SIDE_COUNT]; /* sets, of a pair's index and a line */
};

/* What a file's path has in common with its counterpart's: builds may have been made in different
 * folders, or with different versions of a module. */
static struct slice comparable_file(struct slice path)
{
    bool varies = slice_starts(path, "/") || slice_contains(path, ":") || slice_contains(path, "@");
    return varies ? slice_base_name(path) : path;
}

static void pair_frames(struct aligner *aligner, const bool *marks, struct frame_rows *of_frame)
{
    const struct profile *profile = aligner->view->profile;
    struct text key = {0};
    for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
        uint32_t group = aligner->view->groups.of_frame.items[frame];
        if (!marks[group])
            continue;
        const struct function *function = profile_function(profile, frame);
        text_clear(&key);
        text_add(&key, BYTES_OF(group));
        if (grouping_spans_functions(aligner->view->groups.grouping))
            text_add(&key, BYTES_OF(function->name));
        text_add(&key, comparable_file(profile_string(profile, function->file)));
        aligner->pair_of_frame[frame] = interner_add(&aligner->pair_keys, text_slice(&key));
        uint32_t row = (uint32_t)aligner->frames.count + 1;
        of_frame[frame] = (struct frame_rows){{row, row}, 0};
        VEC_PUSH(&aligner->frames, frame);
    }
    VEC_PAD(&aligner->pairs, aligner->pair_keys.keys.count);
    text_free(&key);
}

static uint64_t line_key(const struct aligner *aligner, uint32_t frame)
{
    return id_pair(aligner->pair_of_frame[frame], aligner->view->profile->frames.items[frame].line);
}

/* `rows` has one for each of the aligner's frames. */
static void note_sides(struct aligner *aligner, const struct row *rows)
{
    const struct profile *profile = aligner->view->profile;
    for (size_t i = 0; i < aligner->frames.count; i++)
        for (size_t side = 0; side < SIDE_COUNT; side++)
            if (rows[i].total.side[side])
                id_map_add(&aligner->lines[side], line_key(aligner, aligner->frames.items[i]), 0);
    for (size_t i = 0; i < aligner->frames.count; i++) {
        uint32_t frame = aligner->frames.items[i];
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            if (!rows[i].total.side[side])
                continue;
            struct version *version =
                &aligner->pairs.items[aligner->pair_of_frame[frame]].side[side];
            version->frame = version->frame ? version->frame : frame;
            version->several_starts |= profile_function(profile, frame)->start_line !=
                                       profile_function(profile, version->frame)->start_line;
            version->several_files |= profile_function(profile, frame)->file !=
                                      profile_function(profile, version->frame)->file;
            const struct id_map *other = &aligner->lines[SIDE_COUNT - 1 - side];
            version->has_own_lines |= id_map_get(other, line_key(aligner, frame)) == NO_INDEX;
        }
    }
}

static string_id build_of(const struct profile *profile, uint32_t frame)
{
    return profile->modules.items[profile_location(profile, frame)->module].build_id;
}

static struct source_line align(const struct aligner *aligner, uint32_t frame)
{
    const struct profile *profile = aligner->view->profile;
    const struct versions *pair = &aligner->pairs.items[aligner->pair_of_frame[frame]];
    struct version old = pair->side[SIDE_BEFORE], new = pair->side[SIDE_AFTER];
    struct source_line place = {profile->frames.items[frame].function,
                                profile->frames.items[frame].line};
    if (!new.frame || new.several_files || !place.line ||
        (build_of(profile, frame) && build_of(profile, frame) == build_of(profile, new.frame)))
        return place;
    place.function = profile->frames.items[new.frame].function;
    int64_t old_start = profile_function(profile, frame)->start_line;
    int64_t new_start = profile_function(profile, new.frame)->start_line;
    if (old_start && new_start && !new.several_starts) {
        int64_t line = place.line + new_start - old_start;
        place.line = line > 0 && line < NO_INDEX ? (uint32_t)line : 0;
    } else if (old.has_own_lines && new.has_own_lines) {
        place.line = 0;
    }
    return place;
}

struct source_line *old_lines_align(const struct view *view, const bool *marks)
{
    size_t count = view->profile->frames.count;
    struct aligner aligner = {view, .pair_of_frame = allocate(count, sizeof(uint32_t))};
    struct frame_rows *of_frame = allocate(count, sizeof *of_frame);
    pair_frames(&aligner, marks, of_frame);
    struct row *rows = parts_count(view, marks, of_frame, aligner.frames.count + 1, SELF_OF_FRAME);
    struct source_line *places = rows ? allocate(count, sizeof *places) : NULL;
    if (rows)
        note_sides(&aligner, rows + 1);
    for (size_t i = 0; rows && i < aligner.frames.count; i++)
        places[aligner.frames.items[i]] = align(&aligner, aligner.frames.items[i]);
    free(rows);
    free(of_frame);
    free(aligner.pair_of_frame);
    VEC_FREE(&aligner.frames);
    VEC_FREE(&aligner.pairs);
    interner_free(&aligner.pair_keys);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        id_map_free(&aligner.lines[side]);
    return places;
}
