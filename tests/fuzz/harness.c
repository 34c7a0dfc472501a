#include "harness.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ncprof/base/printable.h"
#include "ncprof/export/export.h"
#include "ncprof/formats/load.h"
#include "ncprof/model/merge.h"
#include "ncprof/report/report.h"
#include "ncprof/symbols/symbols.h"

#define ROWS 200

/* The program that seeds/small.gmon.bin describes. */
#define FUNCTIONS 8
#define FIRST_ADDRESS 0x800000
#define FUNCTION_BYTES 64

static void require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "harness: expected that %s\n", promise);
    abort();
}

void out_of_memory(void)
{
    fputs("harness: out of memory\n", stderr);
    abort();
}

/* Takes a number below `count` out of `choice`. */
static size_t pick(size_t *choice, size_t count)
{
    size_t picked = *choice % count;
    *choice /= count;
    return picked;
}

static FILE *memory_file(const uint8_t *bytes, size_t length)
{
#ifdef __linux__
    FILE *file = fdopen(memfd_create("input", MFD_CLOEXEC), "w");
#else
    FILE *file = tmpfile();
#endif
    require(file && pwrite(fileno(file), bytes, length, 0) == (ssize_t)length,
            "the input can be stored");
    return file;
}

static struct symbols *make_symbols(void)
{
    struct text listing = {0};
    for (int i = 0; i < FUNCTIONS; i++)
        text_format(&listing, "%016x T _Z2f%dv\n", FIRST_ADDRESS + i * FUNCTION_BYTES, i);
    text_format(&listing, "%016x T etext\n", FIRST_ADDRESS + FUNCTIONS * FUNCTION_BYTES);
    struct symbols *symbols = symbols_new();
    require(symbols_add_listing(symbols, "listing", text_slice(&listing), &(struct error){0}),
            "the listing is accepted");
    text_free(&listing);
    return symbols;
}

static void require_cause(bool succeeded, struct error *error)
{
    require(succeeded != (error->failed && error->message.length),
            "a failure, and only a failure, has a message");
    error_clear(error);
}

static void require_plain(struct slice printed)
{
    for (uint32_t c; take_character(&printed, &c);)
        require((c >= ' ' && c < 0x7f) || c == '\n' || c == '\t' || (c >= 0xa0 && c != 0x202e),
                "a report holds no control character");
    require(!printed.length, "a report is UTF-8");
}

static void print_reports(struct view *view, struct settings *settings)
{
    static const struct report *const reports[] = {&top_report,    &tree_report, &peek_report,
                                                   &traces_report, &list_report, &labels_report,
                                                   &info_report};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        struct error error = {0};
        struct output output;
        output_collect(&output, &error);
        settings->report = reports[i];
        require_cause(report_print(view, settings, &output), &error);
        require_plain(text_slice(&output.buffer));
        text_free(&output.buffer);
    }
}

static void write_exports(struct view *view, const struct settings *settings)
{
    for (size_t i = 0; export_names[i]; i++) {
        struct error error = {0};
        struct export_request request = {i, "/dev/null", (enum name_style)settings->names,
                                         settings};
        require_cause(export_view(view, &request, &error), &error);
    }
}

static void show(const struct profile *profile, struct settings *settings)
{
    struct error error = {0};
    struct view *view = settings_choose_metric(settings, profile, &error)
                            ? view_open(profile, &settings->spec, NULL, &error)
                            : NULL;
    require_cause(view != NULL, &error);
    if (!view)
        return;
    print_reports(view, settings);
    write_exports(view, settings);
    view_free(view);
}

/* Showing costs more than loading, so each input gets one shape, which `choice` picks. */
static void show_shaped(const struct profile *profile, size_t choice)
{
    struct settings settings;
    settings_start(&settings);
    settings.report_pattern = "^.?.?[a-m]";
    settings.limit = ROWS;
    settings.names = (int)pick(&choice, NAME_STYLE_COUNT);
    if (pick(&choice, 2)) {
        settings.tsv = (int)pick(&choice, 2);
        settings.invert = pick(&choice, 2);
        settings.metric = "0";
        settings.spec.grouping = (enum grouping)pick(&choice, GROUPING_COUNT);
        steps_add(&settings.spec.steps, (enum step_kind)pick(&choice, STEP_KIND_COUNT),
                  slice_of("a"));
    }
    show(profile, &settings);
    settings_free(&settings);
}

static struct profile *load(const uint8_t *bytes, size_t length, const struct load_options *options)
{
    struct error error = {0};
    FILE *file = memory_file(bytes, length);
    struct profile *profile = load_descriptor(fileno(file), "input", options, &error);
    fclose(file);
    require_cause(profile != NULL, &error);
    return profile;
}

/* Takes both profiles. */
static struct profile *combine(struct profile *first, struct profile *second, enum merge_role role)
{
    struct error error = {0};
    struct merge *merge =
        merge_start(2, role == MERGE_SUBTRACTED ? MERGE_SUBTRACTION : MERGE_SERIES, &error);
    merge_add(merge, first, "first", MERGE_ADDED);
    merge_add(merge, second, "second", role);
    struct profile *profile = merge_finish(merge);
    require_cause(profile != NULL, &error);
    return profile;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    /* A loader may hand its input to another program, which is not ours to test. */
    setenv("PATH", "/nonexistent", 1);
    const char *format = getenv("NCPROF_FUZZ_FORMAT");
    struct load_options options = {.format = format && *format ? format : NULL};
    require(!options.format || format_named(format), "NCPROF_FUZZ_FORMAT names a format");
    size_t choice = (size_t)((length * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
    if (pick(&choice, 2) || (options.format && strcmp(format, "gmon") == 0))
        options.symbols = make_symbols();

    struct profile *profile = load(bytes, length, &options);
    if (profile && pick(&choice, 3) == 0) {
        struct profile *second = load(bytes, length - pick(&choice, 2) * (length / 4), &options);
        if (second)
            profile =
                combine(profile, second, (enum merge_role)pick(&choice, MERGE_SUBTRACTED + 1));
    }
    if (profile) {
        show_shaped(profile, choice);
        profile_free(profile);
    }
    symbols_free(options.symbols);
    return 0;
}
