#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "ncprof/base/printable.h"
#include "ncprof/cli/options.h"
#include "ncprof/export/export.h"
#include "ncprof/present/facts.h"
#include "ncprof/report/report.h"
#include "ncprof/sources/catalog.h"
#include "ncprof/ui/run.h"
#include "ncprof/ui/terminal.h"

enum {
    EXIT_BAD_INPUT = 1,
    EXIT_BAD_USAGE = 2,
    EXIT_GREW = 3
};

#define QUIET_MILLISECONDS 200
#define REDRAW_MILLISECONDS 100

/* A line of progress on standard error, for work that is slow enough to need one. */
struct progress_line {
    int64_t due;
    bool shown;
};

void out_of_memory(void)
{
    terminal_rescue();
    fputs("ncprof: out of memory\n", stderr);
    _exit(EXIT_BAD_INPUT);
}

static bool show_progress(void *context, const char *activity, uint64_t done, uint64_t total)
{
    struct progress_line *line = context;
    int64_t now = milliseconds_now();
    if (now < line->due)
        return true;
    *line = (struct progress_line){now + REDRAW_MILLISECONDS, true};
    struct text words = {0};
    describe_progress(&words, activity, done, total);
    fprintf(stderr, "\rncprof: %-32s(Ctrl-C stops)", text_string(&words));
    text_free(&words);
    return true;
}

static void print_message(const char *kind, struct slice message)
{
    struct text shown = {0};
    text_format(&shown, "ncprof: %s", kind);
    for (struct slice line; slice_take_field(&message, '\n', &line);) {
        text_add_printable(&shown, line, false);
        text_add_char(&shown, '\n');
    }
    fputs(text_string(&shown), stderr);
    text_free(&shown);
}

/* A text report has them under its title, which is enough where that is read at once. */
static void print_warnings(const struct view *view, const struct settings *settings)
{
    bool is_seen = !settings->tsv && settings->export == UNCHOSEN && !settings->output &&
                   isatty(STDOUT_FILENO);
    fact_list notes = {0};
    if (!is_seen && settings->report != &info_report)
        facts_add_warnings(&notes, view);
    for (size_t i = 0; i < notes.count; i++)
        print_message("note: ", text_slice(&notes.items[i].value));
    facts_free(&notes);
}

/* Whether many files must be kept apart. Their sum takes far less memory. */
static bool needs_series(const struct settings *settings)
{
    for (size_t i = 0; i < settings->spec.steps.count; i++) {
        const struct step *step = &settings->spec.steps.items[i];
        bool by_label = step->kind == STEP_TAGFOCUS || step->kind == STEP_TAGIGNORE;
        bool adds_label = step->kind == STEP_TAGROOT || step->kind == STEP_TAGLEAF;
        if (step_is_timed(step->kind) || (by_label && !strchr(step->argument, '=')) ||
            ((by_label || adds_label) && strstr(step->argument, LABEL_FILE)))
            return true;
    }
    return settings->sort == SORT_GROWTH || settings->report == &timeline_report ||
           settings->report == &labels_report;
}

static int print_about(const struct settings *settings, struct error *error)
{
    struct output output;
    if (!output_open(&output, NULL, NULL, error))
        return EXIT_BAD_INPUT;
    if (settings->request == REQUEST_VERSION)
        text_add_string(&output.buffer, PACKAGE_STRING "\n");
    else if (settings->request == REQUEST_KEYS)
        write_keys(&output.buffer);
    else
        write_help(&output.buffer);
    return output_close(&output) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static bool write_view(struct view *view, struct settings *settings, struct error *error)
{
    if (settings->export != UNCHOSEN) {
        enum name_style names =
            settings->names == UNCHOSEN ? NAMES_FULL : (enum name_style)settings->names;
        return export_view(
            view,
            &(struct export_request){(size_t)settings->export, settings->output, names, settings},
            error);
    }
    struct output output;
    if (!output_open(&output, settings->output, &settings->sources, error))
        return false;
    settings->report = settings->report ? settings->report : &top_report;
    report_print(view, settings, &output);
    return output_close(&output);
}

/* Beside another report or an export, the verdict goes to standard error. */
static bool write_gate(struct view *view, struct settings *settings, const struct gate *gate,
                       struct error *error)
{
    bool is_alone = !settings->report && settings->export == UNCHOSEN;
    struct output output;
    if (!(is_alone || write_view(view, settings, error)) ||
        !output_open(&output, is_alone ? settings->output : NULL, &settings->sources, error))
        return false;
    if (!is_alone)
        output.descriptor = STDERR_FILENO;
    report_print_gate(settings, gate, &output);
    return output_close(&output);
}

static int run_gate(struct view *view, struct settings *settings, struct error *error)
{
    struct gate gate;
    int status = EXIT_SUCCESS;
    if (!gate_judge(&gate, view, settings->fail_over, settings->relative, error))
        status = EXIT_BAD_USAGE;
    else if (!write_gate(view, settings, &gate, error))
        status = EXIT_BAD_INPUT;
    else if (gate_fails(&gate))
        status = EXIT_GREW;
    gate_free(&gate);
    return status;
}

static struct profile *load(const struct sources *sources, struct error *error)
{
    struct progress_line line = {
        .due = isatty(STDERR_FILENO) ? milliseconds_now() + QUIET_MILLISECONDS : INT64_MAX};
    struct progress progress;
    progress_start(&progress, show_progress, &line);
    struct profile *profile = sources_open(sources, &progress, error);
    if (line.shown)
        fprintf(stderr, "\r%54s\r", "");
    return profile;
}

static int browse(struct profile *profile, const char *folder, struct settings *settings,
                  struct error *error)
{
    enum browser_end end = browser_run(profile, folder, settings, &option_table, error);
    if (end == BROWSER_QUIT)
        return EXIT_SUCCESS;
    return end == BROWSER_BAD_SETTINGS ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}

static int run(struct settings *settings, struct error *error)
{
    bool browsing = !settings->report && settings->export == UNCHOSEN && !settings->output &&
                    !settings->tsv && !settings->is_gate && isatty(STDOUT_FILENO);
    const char *folder = browsing ? catalog_folder_to_choose_from(&settings->sources) : NULL;
    settings->sources.wants_series = browsing || needs_series(settings);
    if (settings->refresh && !(browsing && sources_are_live(&settings->sources))) {
        error_record(error, "--refresh is for browsing one URL");
        return EXIT_BAD_USAGE;
    }
    if (folder)
        return browse(NULL, folder, settings, error);
    struct profile *profile = load(&settings->sources, error);
    if (!profile)
        return EXIT_BAD_INPUT;
    if (settings->spec.normalize && !profile_compares(profile) &&
        !steps_have(&settings->spec.steps, STEP_DIFF_TIME))
        error_record(error, "--normalize is for a comparison: add --diff=BASE");
    bool usable = !error->failed && settings_choose_metric(settings, profile, error) &&
                  settings_check_basis(&settings->spec, profile, error);
    if (usable && browsing)
        return browse(profile, NULL, settings, error);
    struct view *view = usable ? view_open(profile, &settings->spec, NULL, error) : NULL;
    int status = EXIT_BAD_USAGE;
    if (view && settings->is_gate)
        status = run_gate(view, settings, error);
    else if (view)
        status = write_view(view, settings, error) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    if (status == EXIT_SUCCESS || status == EXIT_GREW)
        print_warnings(view, settings);
    view_free(view);
    profile_free(profile);
    return status;
}

int main(int count, char **arguments)
{
    prepare_allocator();
    /* Only the character set: numbers are read and written the same everywhere. */
    setlocale(LC_CTYPE, "");
    signal(SIGXFSZ, SIG_IGN);
    struct error error = {0};
    struct settings settings;
    settings_start(&settings);
    bool parsed = parse_arguments(&settings, count, arguments, &error);
    int status = EXIT_BAD_USAGE;
    for (size_t i = 0; parsed && i < settings.notes.count; i++)
        print_message("note: ", slice_of(settings.notes.items[i]));
    if (parsed && settings.request == REQUEST_PROFILE)
        status = run(&settings, &error);
    else if (parsed)
        status = print_about(&settings, &error);
    if (error.failed)
        print_message("", text_slice(&error.message));
    if (!parsed)
        fputs("Try 'ncprof --help'.\n", stderr);
    error_clear(&error);
    settings_free(&settings);
    return status;
}
