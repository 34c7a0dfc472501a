#include "ncprof/analysis/own.h"

#include <stdatomic.h>

#include "ncprof/analysis/match.h"
#include "ncprof/symbols/libraries.h"

#define FRAMES_TO_SURVEY 256
#define FIRST_KERNEL_ADDRESS UINT64_C(0xffff000000000000)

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
    atomic_uchar has_virtual_machine;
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

bool groups_choose_own(struct groups *groups, const char *pattern, struct error *error)
{
    if (!pattern || !*pattern)
        return true;
    bool *marks = match_frames(groups, slice_of(pattern), MATCH_ANY_PART, error);
    if (!marks) {
        error_add_context(error, "own");
        return false;
    }
    for (size_t frame = 0; frame < groups->profile->frames.count; frame++)
        record(&groups->ownership->own_frames[frame], marks[frame]);
    free(marks);
    return true;
}

/* Whether any of a spread of frames passes a test. */
static bool survey(const struct groups *groups, atomic_uchar *answer,
                   bool (*test)(const struct groups *groups, uint32_t frame))
{
    if (recall(answer) == ANSWER_PENDING) {
        size_t count = groups->profile->frames.count, frame = NO_STACK + 1;
        while (frame < count && !test(groups, (uint32_t)frame))
            frame += count / FRAMES_TO_SURVEY + 1;
        record(answer, frame < count);
    }
    return recall(answer) == ANSWER_YES;
}

static bool runs_in_virtual_machine(const struct groups *groups, uint32_t frame)
{
    struct code_names code = frame_code_names(groups->profile, frame);
    enum language language = code_language(&code);
    return language != LANGUAGE_NATIVE && language != LANGUAGE_GO;
}

/* Among Java or scripts, a bare name from nowhere is a built-in or a stub. */
static bool is_built_in(const struct groups *groups, const struct code_names *code)
{
    bool is_method = slice_contains(code->function, ".") && !slice_starts(code->function, ".") &&
                     !slice_starts(code->function, "/");
    return !code->file.length && !code->module.length && !is_method &&
           survey(groups, &groups->ownership->has_virtual_machine, runs_in_virtual_machine);
}

static bool is_in_library_file(const struct groups *groups, uint32_t frame, struct slice path)
{
    string_id file = profile_function(groups->profile, frame)->file;
    if (!file)
        return file_is_library(&groups->ownership->libraries, path);
    atomic_uchar *answer = &groups->ownership->library_files[file];
    if (recall(answer) == ANSWER_PENDING)
        record(answer, file_is_library(&groups->ownership->libraries, path));
    return recall(answer) == ANSWER_YES;
}

static bool table_says_own(const struct groups *groups, uint32_t frame)
{
    const struct libraries *libraries = &groups->ownership->libraries;
    const struct location *location = profile_location(groups->profile, frame);
    struct code_names code = frame_code_names(groups->profile, frame);
    /* `go install` builds a program among its dependencies. */
    if (slice_starts(code.function, "main.") && slice_ends(code.file, ".go"))
        return true;
    atomic_uchar *module = &groups->ownership->library_modules[location->module];
    if (recall(module) == ANSWER_PENDING)
        record(module, module_is_library(libraries, code.module));
    if (recall(module) == ANSWER_YES || location->address >= FIRST_KERNEL_ADDRESS ||
        is_in_library_file(groups, frame, code.file))
        return false;
    if (location->unsymbolized)
        return code.module.length > 0;
    return !function_is_library(libraries, &code) && !is_built_in(groups, &code);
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

static bool frame_is_library(const struct groups *groups, uint32_t frame)
{
    return !frame_is_own(groups, frame);
}

bool groups_have_libraries(const struct groups *groups)
{
    return survey(groups, &groups->ownership->has_libraries, frame_is_library);
}
