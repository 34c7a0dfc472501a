/* Swift's mangling changes with each release, so it is left to Swift's own demangler. */
#include <errno.h>

#include "ncprof/base/process.h"
#include "ncprof/model/draft.h"
#include "resolution.h"
#include "spelling.h"

static bool is_swift(struct slice name)
{
    slice_take_prefix(&name, "_");
    if (!slice_take_prefix(&name, "$s") && !slice_take_prefix(&name, "$S"))
        return false;
    /* It goes on with the length of a module's name, or with a type of the standard library. */
    if (!is_one_of(byte_at(name, 0), DIGITS "sSB") || name.length < strlen("1a1byyF"))
        return false;
    for (size_t i = 0; i < name.length; i++)
        if (!is_word(name.start[i]) && name.start[i] != '.')
            return false;
    return true;
}

/* The simplified names are those that Apple's own reports have. */
static bool run_demangler(struct slice names, struct text *output, struct error *error)
{
    static const char *const commands[][4] = {
        {"swift-demangle", "--simplified", NULL},
        {"swift", "demangle", "--simplified", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        error_clear(error);
        if (process_filter(commands[i], names, output, error) || errno != ENOENT)
            return !error->failed;
    }
    error_clear(error);
    return error_set(error, "install Swift, whose swift-demangle reads them");
}

void demangle_swift_names(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    index_vec functions = {0};
    struct text names = {0}, output = {0};
    struct error error = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        struct slice name = profile_string(profile, profile->functions.items[i].name);
        if (is_swift(name)) {
            VEC_PUSH(&functions, i);
            slice_take_prefix(&name, "_");
            text_format(&names, "%.*s\n", SLICE_ARGS(name));
        }
    }
    if (functions.count && !run_demangler(text_slice(&names), &output, &error))
        builder_note(builder, "Swift names are left mangled: %s", text_string(&error.message));
    struct slice lines = error.failed ? SLICE("") : text_slice(&output);
    struct slice line;
    for (size_t i = 0; i < functions.count && slice_take_line(&lines, &line); i++) {
        struct function *function = &profile->functions.items[functions.items[i]];
        if (!line.length || line.length > LONGEST_DEMANGLED_NAME)
            continue;
        function->system_name = function->name;
        function->name = builder_string(builder, line);
    }
    VEC_FREE(&functions);
    text_free(&names);
    text_free(&output);
    error_clear(&error);
}
