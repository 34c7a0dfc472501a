#include "ncprof/formats/format.h"
#include "ncprof/io/clean.h"

#define FIRST_LOOK_BYTES ((size_t)64 << 10)
#define LONGEST_LOOK_BYTES ((size_t)4 << 20)

/* clang-format off */
const struct format *const formats[] = {
    &pprof_format,
    &jfr_format,
    &pstats_format,
    &perf_data_format,
    &gmon_format,
    &binary_cpu_format,
    &yourkit_snapshot_format,
    &xctrace_format,
    &spindump_format,
    &sample_format,
    &instruments_format,
    &callgrind_format,
    &gprof_format,
    &pstats_table_format,
    &perf_format,
    &chrome_format,
    &contention_format,
    &cpuprofile_format,
    &firefox_format,
    &go_counts_format,
    &go_traceback_format,
    &heap_text_format,
    &heapprofile_format,
    &java_heap_format,
    &jemalloc_format,
    &speedscope_format,
    &threadz_format,
    &yourkit_format,
    &foreign_format,
    &folded_format,
    NULL,
};
/* clang-format on */

const struct format *format_named(const char *name)
{
    for (const struct format *const *format = formats; *format; format++)
        if (strcmp((*format)->name, name) == 0)
            return *format;
    return NULL;
}

static void list_formats(struct text *out, bool by_title)
{
    for (const struct format *const *format = formats; *format; format++)
        if ((*format)->title)
            text_format(out, "%s%s", format > formats ? ", " : "",
                        by_title ? (*format)->title : (*format)->name);
}

void list_format_names(struct text *out)
{
    list_formats(out, false);
}

enum match format_match(struct slice head, const struct format **best)
{
    struct text cleaned = {0};
    struct slice text = clean_head(head, &cleaned);
    enum match strongest = MATCH_NO;
    for (const struct format *const *format = formats; *format && strongest != MATCH_SURE;
         format++) {
        enum match match = (*format)->probe((*format)->is_binary ? head : text);
        if (match > strongest) {
            strongest = match;
            *best = *format;
        }
    }
    text_free(&cleaned);
    return strongest;
}

const struct format *format_recognise(struct input *input, struct error *error)
{
    const struct format *best = NULL;
    struct slice head = slice_head(input_peek(input, FIRST_LOOK_BYTES), FIRST_LOOK_BYTES);
    if (format_match(head, &best) != MATCH_SURE && head.length == FIRST_LOOK_BYTES) {
        head = slice_head(input_peek(input, LONGEST_LOOK_BYTES), LONGEST_LOOK_BYTES);
        format_match(head, &best);
    }
    if (!slice_trim(head).length)
        error_record(error, "the file is empty%s", head.length ? " but for blank space" : "");
    if (!best && !error->failed) {
        error_record(error, "not a profile in a format that ncprof knows");
        foreign_quote(&error->message, head);
        text_add_string(&error->message, ". ncprof reads: ");
        list_formats(&error->message, true);
    }
    return error->failed ? NULL : best;
}
