#include "ncprof/cli/options.h"

#include <stddef.h>

#include "ncprof/base/date.h"
#include "ncprof/base/number.h"
#include "ncprof/base/pattern.h"
#include "ncprof/export/export.h"
#include "ncprof/formats/format.h"
#include "ncprof/report/report.h"

#define FIELD(name) offsetof(struct settings, name)

static void *field_of(struct settings *settings, const struct option_row *option)
{
    return (char *)settings + option->parameter;
}

/* Every way of applying an option has the same signature, and most need only part of it. */
#define APPLY(name)                                                           \
    static bool name(struct settings *settings __attribute__((unused)),       \
                     const struct option_row *option __attribute__((unused)), \
                     const char *value __attribute__((unused)),               \
                     struct error *error __attribute__((unused)))

APPLY(set_flag)
{
    *(bool *)field_of(settings, option) = true;
    return true;
}

APPLY(set_string)
{
    *(const char **)field_of(settings, option) = value;
    return true;
}

APPLY(add_string)
{
    VEC_PUSH((string_vec *)field_of(settings, option), value);
    return true;
}

APPLY(ignore)
{
    return true;
}

/* The field is an int, or an enum of that size. */
APPLY(set_choice)
{
    struct text list = {0};
    int i = 0;
    for (; option->choices[i] && strcmp(option->choices[i], value) != 0; i++)
        text_format(&list, "%s%s", i ? ", " : "", option->choices[i]);
    if (option->choices[i])
        *(int *)field_of(settings, option) = i;
    else
        error_record(error, "--%s cannot be '%s'; it is one of %s", option->name, value,
                     text_string(&list));
    text_free(&list);
    return option->choices[i] != NULL;
}

APPLY(set_basis)
{
    settings->spec.has_basis = true;
    return set_choice(settings, option, value, error);
}

APPLY(set_grouping)
{
    settings->has_grouping = true;
    return set_choice(settings, option, value, error);
}

APPLY(set_refresh)
{
    return (parse_duration(slice_of(value), &settings->refresh) &&
            settings->refresh >= NANOSECONDS_PER_SECOND / 10) ||
           error_set(error, "--refresh takes a count of seconds, at least 0.1, not '%s'", value);
}

APPLY(set_limit)
{
    int64_t limit;
    if (!parse_integer(slice_of(value), &limit) || limit < -1)
        return error_set(error, "--limit takes a count of rows, not '%s'", value);
    settings->limit = limit > 0 ? (size_t)limit : SIZE_MAX; /* pprof's default is -1 */
    return true;
}

APPLY(set_fail_over)
{
    struct slice number = slice_of(value);
    slice_take_suffix(&number, "%");
    struct decimal percent;
    if (!parse_decimal(number, &percent) || percent.digits < 0)
        return error_set(error, "--fail-over takes a percentage such as 5%%, not '%s'", value);
    settings->is_gate = true;
    settings->fail_over = (double)percent.digits / (double)power_of_ten(percent.places) / 100;
    return true;
}

APPLY(set_divisor)
{
    char *end;
    double divisor = strtod(value, &end);
    if (*end || !(divisor >= 1e-9 && divisor <= 1e18))
        return error_set(error, "--divide-by takes a number from 1e-9 to 1e18, not '%s'", value);
    settings->spec.divide_by = divisor;
    return true;
}

APPLY(set_unit)
{
    static const char *const usual[] = {"auto", "minimum", "unit"};
    settings->spec.unit = unit_named(slice_of(value));
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (strcmp(value, usual[i]) == 0)
            return true;
    return settings->spec.unit.family != UNIT_OTHER ||
           error_set(error, "--unit takes a unit such as ms, s, kB or MB, or auto, not '%s'",
                     value);
}

APPLY(set_seconds)
{
    int64_t seconds;
    if (!parse_integer(slice_of(value), &seconds) || seconds < -1)
        return error_set(error, "--seconds takes a whole count of seconds, not '%s'", value);
    settings->sources.seconds = MAX(seconds, 0); /* pprof's default is -1 */
    return true;
}

/* pprof's -mean_delay. */
APPLY(set_mean_delay)
{
    settings->metric = "delay";
    settings->spec.mean = true;
    return true;
}

APPLY(set_input_format)
{
    settings->sources.format = value;
    if (format_named(value))
        return true;
    struct text list = {0};
    list_format_names(&list);
    error_record(error, "--input-format cannot be '%s'; it is one of %s", value,
                 text_string(&list));
    text_free(&list);
    return false;
}

static const struct report *const reports[] = {&top_report,    &tree_report,    &peek_report,
                                               &traces_report, &list_report,    &disasm_report,
                                               &labels_report, &threads_report, &timeline_report,
                                               &info_report,   &summary_report};

/* So that a slip is bad usage, and is met before a long load. */
static bool check_pattern(const struct option_row *option, const char *value, struct error *error)
{
    if (value && *value != '=')
        pattern_free(pattern_compile(slice_of(value), false, error));
    if (error->failed)
        error_add_context(error, option->name);
    return !error->failed;
}

APPLY(set_report)
{
    if (settings->report && strcmp(settings->report->name, option->name) != 0)
        return error_set(error, "--%s and --%s are both reports; choose one",
                         settings->report->name, option->name);
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (strcmp(reports[i]->name, option->name) == 0)
            settings->report = reports[i];
    settings->report_pattern = value;
    return check_pattern(option, value, error);
}

/* As in pprof, an empty pattern is no step. An empty tagroot is one: it takes the threads away. */
APPLY(append_step)
{
    if (!value || *value || option->parameter == STEP_TAGROOT)
        steps_add(&settings->spec.steps, (enum step_kind)option->parameter,
                  slice_of(value ? value : ""));
    return true;
}

APPLY(add_timed_step)
{
    if (parse_interval(slice_of(value), &(struct interval){0}, error))
        return append_step(settings, option, value, error);
    error_add_context(error, option->name);
    return false;
}

APPLY(set_request)
{
    if (value && strcmp(value, "keys") != 0)
        return error_set(error, "--help takes no value but 'keys'");
    settings->request = value ? REQUEST_KEYS : (enum request)option->parameter;
    return true;
}

static const char *const format_names[] = {"text", "tsv", NULL};

#define CLI PLACE_COMMAND_LINE
#define BOTH PLACE_BOTH

static const struct option_row rows[] = {
    {"top", NULL, set_report, 0, CLI, .help = "Self and total for each function",
     .section = "Reports"},
    {"tree", NULL, set_report, 0, CLI, .help = "The call tree"},
    {"peek", "RE", set_report, 0, CLI, .help = "Callers and callees of the matching functions"},
    {"traces", NULL, set_report, 0, CLI, .help = "Whole stacks, heaviest first"},
    {"list", "RE", set_report, 0, CLI, .help = "Source lines of the matching functions"},
    {"disasm", "RE", set_report, 0, CLI, .help = "Instructions of the matching functions"},
    {"threads", NULL, set_report, 0, CLI, .help = "What each thread does, with like ones counted"},
    {"labels", NULL, set_report, 0, CLI, .help = "Threads and other labels, with their weights"},
    {"timeline", NULL, set_report, 0, CLI,
     .help = "Weight over time, or for each file of a series"},
    {"summary", NULL, set_report, 0, CLI, .help = "At most 50 lines to paste into a bug report"},
    {"info", NULL, set_report, 0, CLI, .help = "The profile's details and health"},
    {"fail-over", "N%", set_fail_over, 0, CLI,
     .help = "Exit 3 if anything grew by over N% of the old total"},

    {"format", "FORM", set_choice, FIELD(tsv), CLI, "A report's form", format_names,
     .section = "Shape"},
    {"sort", "KEY", set_choice, FIELD(sort), BOTH, "The order of rows", .choices = sort_key_names},
    {"limit", "N", set_limit, 0, CLI,
     .help = "Print only the first N rows, or the N heaviest of a tree"},
    {"invert", NULL, set_flag, FIELD(invert), BOTH, .help = "Start the tree at the leaves"},
    {"metric", "NAME", set_string, FIELD(metric), BOTH, "The metric to show, by name or number",
     .value = VALUE_METRIC},
    {"by", "GROUPING", set_grouping, FIELD(spec.grouping), BOTH, "What a row is",
     .choices = grouping_names},
    {"names", "STYLE", set_choice, FIELD(names), BOTH, "How names are spelled",
     .choices = name_style_names},
    {"own", "RE", set_string, FIELD(spec.own), BOTH, "Take only matching frames for your own code",
     .value = VALUE_FUNCTION},
    {"relative", NULL, set_flag, FIELD(relative), BOTH,
     .help = "Give shares of what the steps leave"},
    {"unit", "UNIT", set_unit, 0, CLI,
     .help = "Write times or sizes in one unit, such as ms or MB"},
    {"divide-by", "N", set_divisor, 0, CLI, .help = "Divide every figure by N"},
    {"mean", NULL, set_flag, FIELD(spec.mean), CLI,
     .help = "Divide each figure by its count, the first metric"},
    {"drop-negative", NULL, set_flag, FIELD(drop_negative), CLI,
     .help = "Leave the rows that shrank out of a report or a picture"},

    {"focus", "RE", append_step, STEP_FOCUS, BOTH, "Keep samples with a matching frame",
     .value = VALUE_FUNCTION, .section = "Steps, applied in the order given"},
    {"ignore", "RE", append_step, STEP_IGNORE, BOTH, "Drop samples with a matching frame",
     .value = VALUE_FUNCTION},
    {"hide", "RE", append_step, STEP_HIDE, BOTH, "Merge matching frames into their callers",
     .value = VALUE_FUNCTION},
    {"show", "RE", append_step, STEP_SHOW, BOTH, "Hide every frame that does not match",
     .value = VALUE_FUNCTION},
    {"show-from", "RE", append_step, STEP_SHOW_FROM, BOTH, "Start stacks at their outermost match",
     .value = VALUE_FUNCTION},
    {"prune-from", "RE", append_step, STEP_PRUNE_FROM, BOTH,
     "End stacks at their innermost matching function", .value = VALUE_FUNCTION},
    {"collapse", "RE", append_step, STEP_COLLAPSE, BOTH,
     "End stacks at their outermost matching function", .value = VALUE_FUNCTION},
    {"tagfocus", "[KEY=]VALUES", append_step, STEP_TAGFOCUS, BOTH,
     "Keep samples by label: patterns, or a range like 1kb:4mb", .value = VALUE_LABEL},
    {"tagignore", "[KEY=]VALUES", append_step, STEP_TAGIGNORE, BOTH, "Drop samples by label",
     .value = VALUE_LABEL},
    {"tagroot", "KEY", append_step, STEP_TAGROOT, BOTH,
     "Make a label the first level; if empty, merge the threads", .value = VALUE_LABEL},
    {"tagleaf", "KEY", append_step, STEP_TAGLEAF, BOTH, "Make a label the last frame of each stack",
     .value = VALUE_LABEL},
    {"path", "PATH", append_step, STEP_PATH, BOTH,
     .help = "Keep stacks that start a;b;c or, as *;b;c, end so"},
    {"collapse-module", "RE", append_step, STEP_COLLAPSE_MODULE, BOTH,
     .help = "Make each run of frames in a matching module one"},
    {"collapse-recursion", NULL, append_step, STEP_COLLAPSE_RECURSION, BOTH,
     .help = "Fold recursion, direct and indirect"},
    {"no-waiting", NULL, append_step, STEP_NO_WAITING, BOTH,
     .help = "Drop samples of threads that are blocked or idle"},
    {"mine", NULL, append_step, STEP_MINE, BOTH,
     .help = "Charge runtime and libraries to your own code"},
    {"noinlines", NULL, append_step, STEP_NO_INLINES, BOTH,
     .help = "Charge inlined calls to the function they are in"},

    {"time", "FROM:TO", add_timed_step, STEP_TIME, BOTH,
     .help = "Keep a range of time, such as 2s:3.5s or 8m:"},
    {"diff-time", "FROM:TO", add_timed_step, STEP_DIFF_TIME, BOTH,
     .help = "Compare a range of time with the rest"},

    {"diff", "BASE", add_string, FIELD(sources.bases), BOTH, "Compare with BASE (repeatable)",
     .section = "Inputs"},
    {"base", "BASE", add_string, FIELD(sources.subtracted), CLI,
     .help = "Subtract BASE, as pprof's -base does"},
    {"normalize", NULL, set_flag, FIELD(spec.normalize), BOTH,
     .help = "In a comparison, compare shares"},
    {"per", "BASIS", set_basis, FIELD(spec.basis), BOTH, "Compare rates, or totals",
     .choices = basis_names},
    {"select", "KEY=VALUE", add_string, FIELD(sources.selections), CLI,
     .help = "Choose among a folder's files (repeatable)"},
    {"symbols", "FILE", add_string, FIELD(sources.symbols), CLI,
     .help = "A program, dSYM, nm listing or folder (repeatable)"},
    {"source-path", "DIR", add_string, FIELD(source_paths), BOTH,
     .help = "Where source files are (repeatable)"},
    {"trim-path", "DIR", set_string, FIELD(sources.trim_path), CLI,
     .help = "Take DIR off the start of source files' paths"},
    {"seconds", "N", set_seconds, 0, CLI, .help = "Ask a live endpoint to record for N seconds"},
    {"input-format", "NAME", set_input_format, 0, CLI,
     .help = "Read as this format, whatever the content"},

    {"export", "FORMAT", set_choice, FIELD(export), BOTH, "Write the view for another tool",
     export_names, .section = "Output"},
    {"output", "FILE", set_string, FIELD(output), CLI,
     .help = "Write the report or export to FILE; also -o"},

    {"pane", "NAME", set_choice, FIELD(pane), BOTH, "The pane to open in", pane_names,
     .section = "Screen"},
    {"cursor", "NAME", set_string, FIELD(cursor), CLI,
     .help = "Open on this function, or on the path A;B;C"},
    {"zoom", "NAME", set_string, FIELD(zoom), CLI, .help = "Zoom the flame graph to it at first"},
    {"refresh", "SECONDS", set_refresh, 0, CLI,
     .help = "Fetch a live endpoint this often, as a series"},
    {"ascii", NULL, set_flag, FIELD(ascii), CLI, .help = "Show only ASCII"},
    {"mouse", NULL, set_flag, FIELD(mouse), CLI, .help = "Answer to clicks and the wheel"},

    {"help", "[keys]", set_request, REQUEST_HELP, CLI, "Print this, or the browser's keys",
     .section = "About"},
    {"version", NULL, set_request, REQUEST_VERSION, CLI, .help = "Print the version"},

    /* These are pprof's, and have no help. All but the first ask for what ncprof always does. */
    {"mean-delay", NULL, set_mean_delay, 0, CLI, .help = NULL},
    {"symbolize", "MODE", ignore, 0, CLI, .help = NULL},
    {"trim", "[false]", ignore, 0, CLI, .help = NULL},
    {"nodefraction", "N", ignore, 0, CLI, .help = NULL},
    {"edgefraction", "N", ignore, 0, CLI, .help = NULL},
    {0},
};

static const struct option_alias aliases[] = {
    {"o", "output", NULL},
    {"h", "help", NULL},
    {"text", "top", NULL},
    {"tags", "labels", NULL},
    {"cum", "sort", "total"},
    {"flat", "sort", "self"},
    {"nodecount", "limit", NULL},
    {"sample-index", "metric", NULL},
    {"inuse-space", "metric", "inuse_space"},
    {"inuse-objects", "metric", "inuse_objects"},
    {"alloc-space", "metric", "alloc_space"},
    {"alloc-objects", "metric", "alloc_objects"},
    {"contentions", "metric", "contentions"},
    {"total-delay", "metric", "delay"},
    {"granularity", "by", NULL},
    {"functions", "by", "functions"},
    {"lines", "by", "lines"},
    {"files", "by", "files"},
    {"addresses", "by", "addresses"},
    {"relative-percentages", "relative", NULL},
    {"diff-base", "diff", NULL},
    {"proto", "export", "pprof"},
    {0},
};

const struct option_table option_table = {rows, aliases};
