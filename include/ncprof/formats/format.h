/* The table of input formats, and what a loader is given. A new format defines one `struct format`,
 * declared here and listed in formats.c. */
#ifndef NCPROF_FORMATS_FORMAT_H
#define NCPROF_FORMATS_FORMAT_H

#include "ncprof/io/input.h"
#include "ncprof/model/builder.h"
#include "ncprof/symbols/symbols.h"

struct load_options {
    const char *format;      /* by name; NULL to go by content */
    struct symbols *symbols; /* NULL if none were given */
    struct progress *progress;
};

/* The input, the builder and the loader share one error. */
struct loader {
    const char *path; /* "-" for standard input */
    struct input *input;
    struct builder *builder;
    struct error *error;
    const struct load_options *options;

    /* A loader may say here how its addresses are to be named. */
    struct symbol_request symbols;

    /* A loader may set these to patterns for pprof's drop_frames rule, applied after symbols. */
    string_id drop_frames;
    string_id keep_frames;
};

/* Counts the line last taken as left out, unless it is blank or a code fence. */
void loader_skip_line(struct loader *loader, struct slice line, const char *reason);
/* Sets the error, at the line last taken. */
#define loader_fail(loader, ...) \
    error_at((loader)->error, input_line_number((loader)->input), __VA_ARGS__)

/* The first sure format in the table is taken; failing that, the first possible one. */
enum match {
    MATCH_NO,
    MATCH_POSSIBLE,
    MATCH_SURE
};

struct format {
    const char *name;  /* for --input-format and --info */
    const char *title; /* for lists of what we read; NULL if we only name it and refuse */

    /* `head` is the start of the input, perhaps cut in mid-line: 64 KiB at first, and more if no
     * format is sure of that. Text is clean (io/clean.h). Every probe may see every file, so say no
     * cheaply. */
    enum match (*probe)(struct slice head);

    /* Reads the input from its first byte. False with the error set; the file's name is added
     * later. */
    bool (*load)(struct loader *loader);

    /* Where a recording may be a folder: opens the file in it that `load` reads, or returns -1. */
    int (*open_folder)(const char *path);

    /* For `x`: plain sentences on what the profiler measures, and what it cannot see. */
    const char *meaning;
    /* For `x`, where people misread the file's own lines: says how to read that of a location. */
    void (*explain_line)(const struct profile *profile, const struct location *location,
                         int64_t count, struct text *out);
    bool is_binary; /* so that it is not cleaned */
    bool modules_split_functions;
};

/* Ends in NULL. */
extern const struct format *const formats[];

extern const struct format pprof_format;
extern const struct format jfr_format;
extern const struct format perf_data_format;
extern const struct format gmon_format;
extern const struct format binary_cpu_format;
extern const struct format yourkit_snapshot_format;
extern const struct format spindump_format;
extern const struct format sample_format;
extern const struct format instruments_format;
extern const struct format callgrind_format;
extern const struct format gprof_format;
extern const struct format pstats_format;
extern const struct format pstats_table_format;
extern const struct format perf_format;
extern const struct format chrome_format;
extern const struct format contention_format;
extern const struct format cpuprofile_format;
extern const struct format firefox_format;
extern const struct format go_counts_format;
extern const struct format go_traceback_format;
extern const struct format heap_text_format;
extern const struct format heapprofile_format;
extern const struct format java_heap_format;
extern const struct format jemalloc_format;
extern const struct format speedscope_format;
extern const struct format threadz_format;
extern const struct format xctrace_format;
extern const struct format yourkit_format;
extern const struct format foreign_format;
extern const struct format folded_format;

/* Appends `. It says: "..."`, if all of an input is a short text, such as a server's reply. */
void foreign_quote(struct text *out, struct slice whole);

/* NULL if there is none. */
const struct format *format_named(const char *name);

/* The names of the formats that we read, between commas. */
void list_format_names(struct text *out);

/* How well the best format fits the start of an input. Sets `best` unless none does. */
enum match format_match(struct slice head, const struct format **best);

/* Peeks at the input. NULL, with the error set, if no format takes it. */
const struct format *format_recognise(struct input *input, struct error *error);

#endif
