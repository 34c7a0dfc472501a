#include "ncprof/analysis/growth.h"

#define FEWEST_FILES 3

/* What one group has in the files of a quarter. */
struct extremes {
    int64_t sum; /* in the file at hand */
    int64_t least;
    int64_t most;
    uint32_t files; /* that it is in */
    uint32_t last_sample;
    uint32_t last_file;
};

struct quarters {
    const struct view *view;
    uint32_t *first_sample; /* by file, plus one */
    uint32_t *next_sample;  /* by sample, plus one */
    index_vec files;        /* those that the view has, in order of time */
    index_vec seen;         /* the groups of the file at hand */
    uint32_t *buffer;
};

bool view_has_growth(const struct view *view)
{
    const struct profile *profile = view->profile;
    return view->metric->kind == METRIC_LEVEL && !profile_compares(profile) &&
           profile->recording.files[SIDE_AFTER] >= FEWEST_FILES &&
           profile->series.count >= FEWEST_FILES &&
           profile->series.items[0].time < VEC_LAST(&profile->series).time;
}

static void add_file(struct quarters *quarters, uint32_t file, struct extremes *groups)
{
    const struct view *view = quarters->view;
    quarters->seen.count = 0;
    for (uint32_t at = quarters->first_sample[file]; at; at = quarters->next_sample[at - 1]) {
        struct stack stack = view_stack(view, at - 1, quarters->buffer);
        for (size_t i = 0; i < stack.depth; i++) {
            struct extremes *group = &groups[stack.items[i]];
            if (group->last_file != file + 1)
                VEC_PUSH(&quarters->seen, stack.items[i]);
            group->sum += group->last_sample != at ? view->values[at - 1] : 0;
            group->last_sample = at;
            group->last_file = file + 1;
        }
    }
    for (size_t i = 0; i < quarters->seen.count; i++) {
        struct extremes *group = &groups[quarters->seen.items[i]];
        int64_t level = group->sum / view->profile->series.items[file].count;
        group->least = group->files++ ? MIN(group->least, level) : level;
        group->most = MAX(group->most, level);
        group->sum = 0;
    }
}

static void list_samples(struct quarters *quarters)
{
    const struct profile *profile = quarters->view->profile;
    for (uint32_t i = 0; i < profile->samples.list.count; i++) {
        const struct series_file *file = profile_file_of(profile, i);
        if (!file || !quarters->view->values[i])
            continue;
        quarters->next_sample[i] = quarters->first_sample[file - profile->series.items];
        quarters->first_sample[file - profile->series.items] = i + 1;
    }
    /* Where no step has chosen among the files, one that holds nothing is a level of 0. */
    bool has_all = profile->recording.files[SIDE_AFTER] ==
                   quarters->view->recorded->recording.files[SIDE_AFTER];
    for (uint32_t file = 0; file < profile->series.count; file++)
        if (has_all || quarters->first_sample[file])
            VEC_PUSH(&quarters->files, file);
}

bool growth_measure(struct row *rows, const struct view *view)
{
    if (!view_has_growth(view))
        return true;
    size_t groups = view->groups.list.count;
    struct quarters quarters = {view, allocate(view->profile->series.count, sizeof(uint32_t)),
                                allocate(view->samples->list.count, sizeof(uint32_t)),
                                .buffer = view_buffer(view)};
    struct extremes *early = allocate(groups, sizeof *early),
                    *late = allocate(groups, sizeof *late);
    list_samples(&quarters);
    size_t count = quarters.files.count, quarter = (count + 3) / 4;
    for (size_t i = 0; i < quarter && progress_tick(view->progress, "counting", i, quarter); i++) {
        add_file(&quarters, quarters.files.items[i], early);
        add_file(&quarters, quarters.files.items[count - 1 - i], late);
    }
    for (size_t group = 0; group < groups; group++)
        if (late[group].files == quarter && late[group].least > early[group].most &&
            !group_is_label(&view->groups, (uint32_t)group))
            rows[group].growth = late[group].least - early[group].most;
    free(early);
    free(late);
    free(quarters.first_sample);
    free(quarters.next_sample);
    free(quarters.buffer);
    VEC_FREE(&quarters.files);
    VEC_FREE(&quarters.seen);
    return !progress_cancelled(view->progress);
}

amount growth_amount(const struct view *view, const struct row *row)
{
    return (amount)row->growth / view_divisor(view);
}

amount growth_rank(const struct view *view, const struct row *row)
{
    amount growth = growth_amount(view, row);
    return growth > 0 ? growth * growth / (growth + view_size(view, row->total)) : 0;
}
