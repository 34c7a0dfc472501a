#include "ncprof/analysis/own.h"

#include <stdatomic.h>

#include "ncprof/symbols/libraries.h"

#define FRAMES_TO_SURVEY 4096

enum answer {
    ANSWER_PENDING,
    ANSWER_NO,
    ANSWER_YES
};

/* Threads that race to fill in an answer all write the same one. */
struct ownership {
    struct libraries libraries;
    atomic_uchar *own_frames;
    atomic_uchar *library_modules;
    atomic_uchar *library_files; /* by string */
    atomic_uchar has_libraries;
};

struct ownership *ownership_new(const struct profile *profile)
{
    struct ownership *ownership = allocate(1, sizeof *ownership);
    libraries_start(&ownership->libraries);
    ownership->own_frames = allocate(profile->frames.count, sizeof(atomic_uchar));
    ownership->library_modules = allocate(profile->modules.count, sizeof(atomic_uchar));
    ownership->library_files = allocate(profile->strings.keys.count, sizeof(atomic_uchar));
    return ownership;
}

void ownership_free(struct ownership *ownership)
{
    if (!ownership)
        return;
    libraries_free(&ownership->libraries);
    free(ownership->own_frames);
    free(ownership->library_modules);
    free(ownership->library_files);
    free(ownership);
}

static enum answer recall(atomic_uchar *answer)
{
    return atomic_load_explicit(answer, memory_order_relaxed);
}

static void record(atomic_uchar *answer, bool yes)
{
    atomic_store_explicit(answer, yes ? ANSWER_YES : ANSWER_NO, memory_order_relaxed);
}

void groups_set_own(struct groups *groups, const bool *marks)
{
    for (size_t frame = 0; frame < groups->profile->frames.count; frame++)
        record(&groups->ownership->own_frames[frame], marks[frame]);
}

static bool table_says_own(const struct groups *groups, uint32_t frame)
{
    const struct profile *profile = groups->profile;
    const struct libraries *libraries = &groups->ownership->libraries;
    const struct location *location = profile_location(profile, frame);
    const struct function *function = profile_function(profile, frame);
    struct code_names code = frame_code_names(profile, frame);
    atomic_uchar *module = &groups->ownership->library_modules[location->module];
    atomic_uchar *file = &groups->ownership->library_files[function->file];
    if (recall(module) == ANSWER_PENDING)
        record(module, module_is_library(libraries, code.module));
    if (recall(file) == ANSWER_PENDING)
        record(file, file_is_library(libraries, code.file));
    if (recall(module) == ANSWER_YES || recall(file) == ANSWER_YES)
        return false;
    return location->unsymbolized ? code.module.length > 0 : !function_is_library(libraries, &code);
}

bool frame_is_own(const struct groups *groups, uint32_t frame)
{
    if (frame == NO_STACK || frame >= groups->profile->frames.count)
        return false;
    atomic_uchar *own = &groups->ownership->own_frames[frame];
    if (recall(own) == ANSWER_PENDING)
        record(own, table_says_own(groups, frame));
    return recall(own) == ANSWER_YES;
}

bool group_is_own(const struct groups *groups, uint32_t group)
{
    return frame_is_own(groups, groups->list.items[group].frame);
}

bool groups_have_libraries(const struct groups *groups)
{
    atomic_uchar *answer = &groups->ownership->has_libraries;
    if (recall(answer) == ANSWER_PENDING) {
        size_t count = groups->profile->frames.count, frame = NO_STACK + 1;
        while (frame < count && frame_is_own(groups, (uint32_t)frame))
            frame += count / FRAMES_TO_SURVEY + 1;
        record(answer, frame < count);
    }
    return recall(answer) == ANSWER_YES;
}
