#include "activity.h"

#include "ncprof/analysis/own.h"
#include "ncprof/base/number.h"
#include "ncprof/model/primitives.h"

/* The share of a thread's samples from which a second activity is told. */
#define NOTABLE_SHARE 0.05

/* How much a function says of what a thread is for, from least to most. */
enum role {
    ROLE_UNASKED,
    ROLE_PRIMITIVE,
    ROLE_KERNEL,
    ROLE_LIBRARY,
    ROLE_OWN_ADDRESS,
    ROLE_OWN,
    ROLE_COUNT
};

struct group_tally {
    double size;   /* of the samples that hold the group */
    double height; /* the sum of each one's size times the group's distance from its leaf */
    uint32_t last; /* sample, plus one */
    enum role role;
};

void activity_finder_start(struct activity_finder *finder, const struct view *view, bool has_states)
{
    *finder = (struct activity_finder){
        .view = view,
        .has_states = has_states,
        .tallies = allocate(view->groups.list.count, sizeof *finder->tallies),
        .buffer = view_buffer(view),
        .locations = view_buffer(view)};
    wait_finder_start(&finder->waits, view->profile);
}

void activity_finder_free(struct activity_finder *finder)
{
    wait_finder_free(&finder->waits);
    VEC_FREE(&finder->tallied);
    free(finder->tallies);
    free(finder->buffer);
    free(finder->locations);
}

static enum role find_role(const struct activity_finder *finder, uint32_t index)
{
    const struct profile *profile = finder->view->profile;
    const struct group *group = &finder->view->groups.list.items[index];
    if (group->frame == NO_INDEX || group->frame == NO_STACK ||
        is_thread_primitive(profile, group->frame))
        return ROLE_PRIMITIVE;
    if (is_kernel_address(profile_location(profile, group->frame)->address))
        return group->unsymbolized ? ROLE_PRIMITIVE : ROLE_KERNEL;
    if (!group_is_own(&finder->view->groups, index))
        return group->unsymbolized ? ROLE_PRIMITIVE : ROLE_LIBRARY;
    return group->unsymbolized ? ROLE_OWN_ADDRESS : ROLE_OWN;
}

static enum role role_of(struct activity_finder *finder, uint32_t group)
{
    if (finder->tallies[group].role == ROLE_UNASKED)
        finder->tallies[group].role = find_role(finder, group);
    return finder->tallies[group].role;
}

static double size_of(const struct view *view, uint32_t sample)
{
    return (double)magnitude(view->values[sample]);
}

static enum state state_of(const struct activity_finder *finder, uint32_t sample)
{
    return finder->has_states ? view_sample(finder->view, sample)->state : STATE_UNKNOWN;
}

/* It goes by the stack as recorded, since a step may have hidden the call that waits. */
static enum wait_kind sample_wait(struct activity_finder *finder, uint32_t index)
{
    const struct sample *sample = view_sample(finder->view, index);
    if (!finder->has_states || sample->state == STATE_RUNNING)
        return WAIT_UNKNOWN;
    return wait_of(&finder->waits, sample,
                   stacks_read(finder->view->samples->stacks, sample->stack, finder->locations));
}

static void tally_sample(struct activity_finder *finder, uint32_t sample)
{
    struct stack stack = view_stack(finder->view, sample, finder->buffer);
    double size = size_of(finder->view, sample);
    for (size_t i = 0; i < stack.depth; i++) {
        struct group_tally *tally = &finder->tallies[stack.items[i]];
        if (tally->last == sample + 1)
            continue;
        if (!tally->last)
            VEC_PUSH(&finder->tallied, stack.items[i]);
        tally->last = sample + 1;
        tally->size += size;
        tally->height += size * (double)i;
    }
}

/* Of two groups that most samples hold, the callee is on no more of them than its caller. */
static bool is_deeper(const struct activity_finder *finder, uint32_t group, uint32_t than)
{
    if (group == NO_INDEX || than == NO_INDEX)
        return group != NO_INDEX;
    const struct group_tally *a = &finder->tallies[group], *b = &finder->tallies[than];
    return a->size != b->size ? a->size < b->size : a->height < b->height;
}

/* Chooses among the groups that were tallied, and clears their tallies. */
static void choose_functions(struct activity_finder *finder, double size, struct activity *activity)
{
    uint32_t deepest[ROLE_COUNT];
    for (enum role role = 0; role < ROLE_COUNT; role++)
        deepest[role] = NO_INDEX;
    for (size_t i = 0; i < finder->tallied.count; i++) {
        uint32_t group = finder->tallied.items[i];
        if (finder->tallies[group].size > size / 2 &&
            is_deeper(finder, group, deepest[role_of(finder, group)]))
            deepest[role_of(finder, group)] = group;
    }
    for (enum role role = ROLE_LIBRARY; role < ROLE_COUNT; role++)
        if (deepest[role] != NO_INDEX)
            activity->function = deepest[role];
    bool is_explained = activity->wait != WAIT_UNKNOWN;
    if (activity->function == NO_INDEX && !is_explained)
        activity->function =
            deepest[deepest[ROLE_KERNEL] != NO_INDEX ? ROLE_KERNEL : ROLE_PRIMITIVE];
    if (activity->state != STATE_IDLE &&
        is_deeper(finder, deepest[ROLE_LIBRARY], activity->function))
        activity->inner = deepest[ROLE_LIBRARY];
    for (size_t i = 0; i < finder->tallied.count; i++) {
        struct group_tally *tally = &finder->tallies[finder->tallied.items[i]];
        *tally = (struct group_tally){.role = tally->role};
    }
    finder->tallied.count = 0;
}

/* Of the samples in one state, those of the commonest wait. */
static struct activity activity_in(struct activity_finder *finder, const uint32_t *samples,
                                   size_t count, enum state state, uint32_t *heaviest)
{
    struct activity activity = {state, WAIT_UNKNOWN, NO_INDEX, NO_INDEX};
    double sizes[WAIT_COUNT] = {0}, largest = -1;
    for (size_t i = 0; i < count; i++)
        if (state_of(finder, samples[i]) == state)
            sizes[sample_wait(finder, samples[i])] += size_of(finder->view, samples[i]);
    for (enum wait_kind wait = 0; wait < WAIT_COUNT; wait++)
        if (sizes[wait] > sizes[activity.wait])
            activity.wait = wait;
    for (size_t i = 0; i < count; i++) {
        if (state_of(finder, samples[i]) != state ||
            sample_wait(finder, samples[i]) != activity.wait)
            continue;
        tally_sample(finder, samples[i]);
        if (size_of(finder->view, samples[i]) > largest) {
            largest = size_of(finder->view, samples[i]);
            *heaviest = samples[i];
        }
    }
    choose_functions(finder, sizes[activity.wait], &activity);
    return activity;
}

static uint32_t entry_of(struct activity_finder *finder, uint32_t sample)
{
    struct stack stack = view_stack(finder->view, sample, finder->buffer);
    for (size_t i = stack.depth; i-- > 0;)
        if (role_of(finder, stack.items[i]) != ROLE_PRIMITIVE)
            return stack.items[i];
    return NO_INDEX;
}

void find_activities(struct activity_finder *finder, const uint32_t *samples, size_t count,
                     struct thread *thread)
{
    const struct view *view = finder->view;
    int64_t *sizes = thread->states.of;
    double all = 0;
    for (size_t i = 0; i < count; i++) {
        weight_add_sample(&thread->weight, view, samples[i]);
        sizes[state_of(finder, samples[i])] += (int64_t)magnitude(view->values[samples[i]]);
        all += size_of(view, samples[i]);
    }
    enum state usual = STATE_RUNNING;
    for (int state = STATE_UNKNOWN; state < STATE_COUNT; state++)
        if (sizes[state] > sizes[usual])
            usual = (enum state)state;
    thread->usual = activity_in(finder, samples, count, usual, &thread->sample);

    enum state other = sizes[STATE_BLOCKED] > sizes[STATE_RUNNING] ? STATE_BLOCKED : STATE_RUNNING;
    if (other == usual)
        other = usual == STATE_RUNNING ? STATE_BLOCKED : STATE_RUNNING;
    uint32_t heaviest = 0;
    thread->other = (struct activity){STATE_UNSETTLED, WAIT_UNKNOWN, NO_INDEX, NO_INDEX};
    if ((double)sizes[other] >= NOTABLE_SHARE * all)
        thread->other = activity_in(finder, samples, count, other, &heaviest);

    bool is_goroutine = view->metric->subject == SUBJECT_THREADS && thread->label == NO_INDEX;
    thread->entry = is_goroutine ? entry_of(finder, thread->sample) : NO_INDEX;
}
