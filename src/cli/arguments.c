/* Reads the command line, and writes --help, from the table of options. */
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/cli/options.h"
#include "ncprof/export/export.h"
#include "ncprof/formats/format.h"
#include "ncprof/report/report.h"

#define HELP_COLUMN 27

static bool parse_option(struct settings *settings, char ***cursor, char **end, struct error *error)
{
    const char *argument = **cursor;
    struct slice name = slice_of(argument + (argument[1] == '-' ? 2 : 1));
    size_t equals = slice_find(name, "=");
    const char *value = equals == SLICE_NOT_FOUND ? NULL : name.start + equals + 1;
    const struct option_row *option = option_find(&option_table, slice_head(name, equals), &value);
    const char *nearest = option ? NULL : nearest_to_pprof_flag(slice_head(name, equals));
    if (nearest)
        return error_set(error, "there is no option %s, which is pprof's; %s", argument, nearest);
    if (!option)
        return error_set(error, "there is no option %s", argument);
    if (!value && option_needs_value(option) && *cursor + 1 < end)
        value = *++*cursor;
    return option_apply(option, value, settings, error);
}

/* pprof takes these with any output, so they are no error where they cannot apply. */
static void set_aside_unused_options(struct settings *settings)
{
    const struct report *report = settings->report;
    bool is_picture = settings->export != UNCHOSEN && export_is_picture((size_t)settings->export);
    if (settings->spec.mean && !(report && report->has_means)) {
        VEC_PUSH(&settings->notes, "--mean has no effect on this output, which holds sums");
        settings->spec.mean = false;
    }
    if (settings->drop_negative && !(report && report->drops_negative) && !is_picture) {
        VEC_PUSH(&settings->notes, "--drop-negative has no effect on this output");
        settings->drop_negative = false;
    }
    if (!sources_complete_urls(&settings->sources) && settings->sources.seconds)
        VEC_PUSH(&settings->notes, "--seconds has no effect without a URL; --time=FROM:TO chooses "
                                   "a part of a recording");
}

static bool check_usage(const struct settings *settings, struct error *error)
{
    const struct sources *sources = &settings->sources;
    if (!sources->paths.count)
        return error_set(error, sources->bases.count
                                    ? "name the profile to compare too: --diff OLD NEW"
                                    : "name a profile to open, or - for standard input");
    if (settings->report && settings->export != UNCHOSEN)
        return error_set(error, "--%s and --export both write output; choose one",
                         settings->report->name);
    if (settings->tsv && settings->export != UNCHOSEN)
        return error_set(error, "--format is for reports; --export names its own format");
    if (settings->spec.normalize && sources->subtracted.count)
        return error_set(error, "--normalize works with --diff, not with --base");
    if (settings->spec.mean && settings->is_gate)
        return error_set(error, "--fail-over judges sums, so it cannot take --mean");
    if (settings->spec.mean && (settings->spec.normalize || settings->spec.has_basis))
        return error_set(error,
                         "--mean takes both sides as they are, without --normalize or --per");
    return true;
}

/* As perf and gprof do; but not if a profile seems to be waiting on standard input. */
static void default_to_usual_file(struct sources *sources)
{
    struct stat input;
    bool redirected =
        fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISREG(input.st_mode));
    if (sources->paths.count || sources->bases.count || redirected)
        return;
    if (access("perf.data", F_OK) == 0) {
        VEC_PUSH(&sources->paths, "perf.data");
    } else if (access(GMON_NAME, F_OK) == 0) {
        VEC_PUSH(&sources->paths, GMON_NAME);
        if (!sources->symbols.count && access("a.out", F_OK) == 0)
            VEC_PUSH(&sources->paths, "a.out");
    }
}

bool parse_arguments(struct settings *settings, int count, char **arguments, struct error *error)
{
    settings->sources.program = arguments[0];
    bool options_ended = false;
    for (char **cursor = arguments + 1, **end = arguments + count; cursor < end; cursor++) {
        if (options_ended || (*cursor)[0] != '-' || !(*cursor)[1])
            VEC_PUSH(&settings->sources.paths, *cursor);
        else if (strcmp(*cursor, "--") == 0)
            options_ended = true;
        else if (!parse_option(settings, &cursor, end, error))
            return false;
    }
    if (settings->request != REQUEST_PROFILE)
        return true;
    /* A listing is already by line, and its pattern is meant for functions. */
    if ((settings->report == &list_report || settings->report == &disasm_report) &&
        !grouping_spans_functions(settings->spec.grouping))
        settings->spec.grouping = BY_FUNCTIONS;
    /* The browser has neither of these. */
    if ((settings->spec.mean || settings->drop_negative) && !settings->report &&
        settings->export == UNCHOSEN && !settings->is_gate)
        settings->report = &top_report;
    default_to_usual_file(&settings->sources);
    if (!check_usage(settings, error))
        return false;
    set_aside_unused_options(settings);
    return true;
}

static void write_option(const struct option_row *option, struct text *out)
{
    size_t start = out->length;
    text_format(out, "  --%s", option->name);
    if (option_needs_value(option))
        text_format(out, "=%s", option->value_name);
    else if (option->value_name)
        text_format(out, "[=%s", option->value_name + 1);
    text_add_repeated(out, ' ', HELP_COLUMN - MIN(out->length - start, HELP_COLUMN - 1));
    text_add_string(out, option->help);
    if (option->choices) {
        text_add_string(out, ":\n");
        text_add_repeated(out, ' ', HELP_COLUMN);
    }
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        text_format(out, "%s%s", i ? "|" : "", option->choices[i]);
    text_add_char(out, '\n');
}

void write_help(struct text *out)
{
    text_add_string(out, "Usage: ncprof [OPTION]... FILE|DIR|URL|-...\n\n"
                         "Browses a profile on a terminal; with output redirected, prints --top.\n"
                         "Several inputs are merged. A program among them supplies symbols.\n");
    for (const struct option_row *option = option_table.rows; option->name; option++) {
        if (option->section)
            text_format(out, "\n%s:\n", option->section);
        if (option->help)
            write_option(option, out);
    }
    text_add_string(
        out,
        "\nRE is a regular expression, tried on a frame's function. --focus, --ignore, --hide,\n"
        "--show and --show-from also try it on the file and module.\n"
        "=NAME in its place means exactly that function. pprof's spellings work too:\n"
        "-top, -cum, -focus=, -show_from=, -sample_index=, -diff_base= and the like.\n\nFormats: ");
    list_format_names(out);
    text_add_char(out, '\n');
}
