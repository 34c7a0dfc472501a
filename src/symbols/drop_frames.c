#include "ncprof/symbols/drop_frames.h"

#include <time.h>

#include "ncprof/base/date.h"
#include "ncprof/base/parallel.h"
#include "ncprof/base/pattern.h"
#include "ncprof/model/draft.h"
#include "ncprof/symbols/names.h"

#define DROPPED_WHOLE NO_INDEX
#define BATCH_SAMPLES 8192

/* The patterns come from the file, so all matching together has a budget of processor time. It
 * grows with the names, by many times what real patterns take. */
#define BUDGET_NANOSECONDS 250000000
#define BUDGET_NANOSECONDS_PER_BYTE 250
#define NAMES_BETWEEN_CHECKS 8

/* What is left of a sample's stack. */
struct cut {
    uint32_t count; /* of innermost locations that go */
    uint32_t leaf;
};

struct cutter {
    const struct sample_table *samples;
    uint32_t *remainders; /* by location: what is left of it */
    bool *affected;       /* by location: whether that is less than all */
    struct cut *cuts;     /* by sample; zeroed for one that stays whole */
};

struct slice simplified_name(struct slice name)
{
    slice_take_prefix(&name, ".");
    struct slice rest = name;
    while (rest.length && (rest.start[0] != '(' || slice_starts(rest, "(anonymous namespace)")))
        if (!slice_take_prefix(&rest, "operator()"))
            rest = slice_from(rest, 1);
    return slice_head(name, name.length - rest.length);
}

static int64_t processor_time(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

static bool *find_dropped_functions(const struct profile *profile, struct pattern *drop,
                                    struct pattern *keep, struct error *fault)
{
    bool *dropped = allocate(profile->functions.count, sizeof *dropped);
    struct text demangled = {0};
    int64_t deadline = processor_time() + BUDGET_NANOSECONDS;
    for (size_t i = NO_STACK + 1; i < profile->functions.count && !fault->failed; i++) {
        struct slice name = profile_string(profile, profile->functions.items[i].name);
        deadline += (int64_t)name.length * BUDGET_NANOSECONDS_PER_BYTE;
        text_clear(&demangled);
        name = simplified_name(name_demangle(name, &demangled) ? text_slice(&demangled) : name);
        dropped[i] = pattern_matches(drop, name) && !(keep && pattern_matches(keep, name));
        if (i % NAMES_BETWEEN_CHECKS == 0 && processor_time() > deadline)
            error_record(fault, "its pattern takes too long to match");
    }
    text_free(&demangled);
    return dropped;
}

/* What is left of a location without its outermost dropped frame and those inlined into that. */
static uint32_t remainder_of(struct builder *builder, uint32_t index, const bool *dropped)
{
    const struct profile *profile = draft_profile(builder);
    struct location location = profile->locations.items[index];
    uint32_t cut = location.frame_count;
    while (cut && !dropped[profile->frames.items[location.first_frame + cut - 1].function])
        cut--;
    if (!cut)
        return index;
    if (cut == location.frame_count)
        return DROPPED_WHOLE;
    VEC(struct frame) kept = {0};
    size_t count = location.frame_count - cut;
    VEC_APPEND(&kept, profile->frames.items + location.first_frame + cut, count);
    uint32_t remainder =
        builder_append_location(builder, location.module, location.address, kept.items, count);
    VEC_FREE(&kept);
    return remainder;
}

/* Matching frames at the root stay, or a stack could vanish altogether. */
static struct cut find_cut(const struct cutter *cutter, struct stack stack)
{
    while (stack.depth && cutter->affected[stack.items[stack.depth - 1]])
        stack.depth--;
    uint32_t count = (uint32_t)stack_up_to_last_marked(stack, cutter->affected);
    if (!count)
        return (struct cut){0};
    uint32_t remainder = cutter->remainders[stack.items[count - 1]];
    if (remainder == DROPPED_WHOLE)
        return (struct cut){count, stack.items[count]};
    return (struct cut){count - 1, remainder};
}

static void cut_batch(void *context, size_t worker, size_t begin, size_t end)
{
    (void)worker;
    const struct cutter *cutter = context;
    const struct sample_table *samples = cutter->samples;
    uint32_t *buffer = reallocate(NULL, stacks_deepest(samples->stacks), sizeof *buffer);
    for (size_t i = begin; i < end; i++)
        cutter->cuts[i] =
            find_cut(cutter, stacks_read(samples->stacks, samples->list.items[i].stack, buffer));
    free(buffer);
}

static void cut_stacks(struct builder *builder, const bool *dropped)
{
    struct sample_table *samples = &draft_profile(builder)->samples;
    size_t count = draft_profile(builder)->locations.count;
    struct cutter cutter = {samples, allocate(count, sizeof *cutter.remainders),
                            allocate(count, sizeof *cutter.affected), NULL};
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        cutter.remainders[i] = remainder_of(builder, i, dropped);
        cutter.affected[i] = cutter.remainders[i] != i;
        any |= cutter.affected[i];
    }
    size_t cut_count = any ? samples->list.count : 0;
    cutter.cuts = allocate(cut_count, sizeof *cutter.cuts);
    parallel_run(&(struct parallel_loop){
        .count = cut_count, .batch = BATCH_SAMPLES, .body = cut_batch, .context = &cutter});
    for (size_t i = 0; i < cut_count; i++) {
        stack_id *stack = &samples->list.items[i].stack;
        if (cutter.cuts[i].count || cutter.cuts[i].leaf)
            *stack = stacks_cut(samples->stacks, *stack, cutter.cuts[i].count, cutter.cuts[i].leaf);
    }
    free(cutter.remainders);
    free(cutter.affected);
    free(cutter.cuts);
}

void drop_frames(struct builder *builder, string_id drop, string_id keep)
{
    const struct profile *profile = draft_profile(builder);
    struct error fault = {0};
    struct pattern *drop_pattern = pattern_compile(profile_string(profile, drop), true, &fault);
    struct pattern *keep_pattern =
        keep ? pattern_compile(profile_string(profile, keep), true, &fault) : NULL;
    bool *dropped =
        fault.failed ? NULL : find_dropped_functions(profile, drop_pattern, keep_pattern, &fault);
    pattern_finish(drop_pattern, profile_string(profile, drop), &fault);
    pattern_finish(keep_pattern, profile_string(profile, keep), &fault);
    if (fault.failed)
        builder_note(builder, "drop_frames was not applied: %s", text_string(&fault.message));
    else if (dropped)
        cut_stacks(builder, dropped);
    error_clear(&fault);
    free(dropped);
}
