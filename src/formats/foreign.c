#include <ctype.h>

#include "ncprof/base/printable.h"
#include "ncprof/formats/format.h"
#include "ncprof/io/clean.h"
#include "ncprof/io/json.h"

#define LOOK_AHEAD 16384
#define WHOLE_LOOK ((size_t)4 << 20) /* for the end of a JSON document */
#define LONGEST_QUOTED_TEXT 1024
#define QUOTED_COLUMNS 240

#define USE_SAMPLE "not a profile; record one with `sample PID`"
#define USE_SOURCE "; open the profile that it was made from"
#define USE_CPUPROFILE "record a .cpuprofile instead, as with `node --cpu-prof`"
#define USE_JFR "record with `jcmd PID JFR.start duration=30s filename=app.jfr`"

static const char spoiled_gzip[] =
    "a gzip file that was spoiled by being converted as text; fetch it again as binary, as with "
    "`curl -o FILE` in place of a redirection";
static const char mach_o[] = "a Mach-O program, not a profile";
static const char windows_trace[] =
    "a Windows ETL trace; open it in PerfView and save its stacks for speedscope";
static const char flame_graph[] =
    "a flame graph drawn in HTML; open the folded stacks or the recording that it was drawn from";
static const char web_page[] =
    "an HTML page, not a profile; a download may have got a login or error page in its place";
static const char error_reply[] = "a server's error message in JSON, not a profile; fetch it again";
static const char crash_report[] = "an Apple crash report, " USE_SAMPLE;
static const char tar_archive[] =
    "a tar archive; unpack it with `tar xf`, and open the files or their folder";
static const char windows_program[] = "a Windows (PE) program, not a profile";
static const char svg_picture[] = "an SVG picture, such as a flame graph" USE_SOURCE;
static const char jfr_report[] = "the output of `jfr print`; open the .jfr file itself";
static const char other_json[] = "JSON, but not of a kind that holds a profile";
static const char memory_map[] = "a report from Apple's `vmmap`, " USE_SAMPLE;

struct binary_signature {
    size_t offset;
    const char *bytes;
    size_t length;
    const char *advice;
};

#define AT(offset, literal) offset, literal, sizeof(literal) - 1

static const struct binary_signature magics[] = {
    {AT(0, "\x1f\xef\xbf\xbd"), spoiled_gzip},
    {AT(0, "\x1f\xc2\x8b"), spoiled_gzip},     /* read as Latin-1 */
    {AT(0, "\x1f\xe2\x80\xb9"), spoiled_gzip}, /* as Windows-1252 */
    {AT(0, "\x1f\xc3\xaf"), spoiled_gzip},     /* as code page 437 or 850 */
    {AT(0, "\x1f?\x08"), spoiled_gzip},
    {AT(0, "PK\3\4"), "a zip archive; unpack it with `unzip`, and open the files or their folder"},
    {AT(257, "ustar\0"), tar_archive},
    {AT(257, "ustar  \0"), tar_archive},
    {AT(0, "7z\xbc\xaf\x27\x1c"), "a 7-Zip archive; unpack it with `7z x`"},
    {AT(0, "\3757zXZ\0"), "compressed with xz; run `xz -dc FILE | ncprof -`"},
    {AT(4, "1AY&SY"), "compressed with bzip2; run `bzip2 -dc FILE | ncprof -`"},
    {AT(0, "\177ELF"), "an ELF program or core dump, not a profile"},
    {AT(0, "\xcf\xfa\xed\xfe"), mach_o},
    {AT(0, "\xce\xfa\xed\xfe"), mach_o},
    {AT(0, "\xca\xfe\xba\xbe"), "a Mach-O program or a Java class, not a profile"},
    {AT(0, "MZ\x90\0"), windows_program},
    {AT(0, "MZx\0"), windows_program},
    {AT(0, "\x89PNG"), "a PNG picture" USE_SOURCE},
    {AT(0, "%PDF-"), "a PDF document" USE_SOURCE},
    {AT(0, "SQLite format 3\0"), "an SQLite database; export stacks with the tool that wrote it"},
    {AT(0, "JAVA PROFILE 1.0"), "a Java hprof dump; open it in a heap analyser, or " USE_JFR},
    {AT(0, "nBpRoFiLeR"), "a VisualVM or NetBeans snapshot; " USE_JFR},
    {AT(0, "memray\0"), "a Memray capture; read it with `memray flamegraph`"},
    {AT(0, "Nettrace"),
     "a .NET nettrace file; convert it with `dotnet-trace convert --format Speedscope FILE`"},
    {AT(0, "\x81rforpl\xff"),
     "LLVM's raw counters, which hold no stacks; read them with `llvm-profdata`"},
    {AT(72, "\2\0\2\xc0"), windows_trace}, /* the header of its first event */
    {AT(72, "\2\0\1\xc0"), windows_trace},
};

/* Text is told by its first word and by up to two phrases, all in lower case. The first row that
 * fits is taken. */
struct text_signature {
    const char *start;
    const char *phrases[2];
    const char *advice;
};

static const struct text_signature marked[] = {
    {"go 1.",
     {" trace"},
     "a Go execution trace; get a profile from it with `go tool trace -pprof=sched FILE`"},
    {"version https://git-lfs", {0}, "a Git LFS pointer; get the real file with `git lfs pull`"},
    {"{\\rtf", {0}, "rich text (RTF); save it again as plain text"},
    {"http/", {"\ncontent-"}, "an HTTP reply with its headers; fetch it again without them"},
    {"404 page not found", {0}, "a server's \"404 page not found\", not a profile; check the URL"},
    {"could not enable cpu profiling",
     {0},
     "Go's reply that another CPU profile was under way; fetch it again when that ends"},
    {"v8-version,", {0}, "a V8 tick log; read it with `node --prof-process`, or " USE_CPUPROFILE},
    {"digraph ", {"->"}, "a Graphviz drawing" USE_SOURCE},
    {"desc:",
     {"\ntime_unit:"},
     "Massif output; record with `valgrind --tool=massif --xtree-memory=full "
     "--xtree-memory-file=heap.kcg`, and open heap.kcg"},

    {"<", {"<!doctype svg"}, svg_picture},
    {"<", {"<html", "flame"}, flame_graph},
    {"<", {"<html", "yourkit"}, "a YourKit export in HTML; export it again as CSV or XML"},
    {"<", {"<html"}, web_page},
    {"<", {"<!doctype html"}, web_page},
    {"<", {"<body"}, web_page},
    {"<", {"<svg"}, svg_picture},
    {"<", {"<error>", "<code>"}, "a server's error message in XML, not a profile; fetch it again"},

    {"{",
     {"\"meta\"", "\"interval\""},
     "a raw Gecko profile; open it at profiler.firefox.com, and download it from there"},
    {"{",
     {"\"string_table\"", "\"debug_id\""},
     "samply's list of symbols; name only the profile, and leave this beside it"},
    {"{",
     {"\"snapshot\"", "\"node_fields\""},
     "a V8 heap snapshot, which is a graph of objects; record with `node --heap-prof` instead"},
    {"{", {"\"resourceprofiles\""}, "OpenTelemetry (OTLP) profiles; export them as pprof instead"},
    {"{", {"\"flamebearer\""}, "Pyroscope's flame graph JSON; export it as pprof instead"},
    {"{", {"\"recording\"", "\"events\""}, jfr_report},
    {"{", {"\"bug_type\""}, crash_report},
    {"{", {"\"error"}, error_reply},
    {"{", {"\"message\""}, error_reply},
    {"{", {"\":"}, other_json},
    {"[", {"{", "\":"}, other_json},

    {"",
     {"\n\x0cservice.name\x12"},
     "OpenTelemetry (OTLP) data; export the profiles as pprof instead"},
    {"",
     {"# samples: ", "  symbol"},
     "the text of `perf report`; open perf.data itself, or the output of `perf script`"},
    {"",
     {"performance counter stats for"},
     "the totals of `perf stat`, which hold no stacks; record with `perf record -g`"},
    {"", {" flat  flat% ", " cum%"}, "a report that pprof printed" USE_SOURCE},
    {"", {"type: ", "\n-----------+-----"}, "the text of `pprof -traces`" USE_SOURCE},
    {"", {"periodtype: ", "\nsamples:"}, "the text of `pprof -raw`" USE_SOURCE},
    {"", {"profile data file '", "events recorded:"}, "the text of callgrind_annotate" USE_SOURCE},
    {"jdk.", {"  starttime = "}, jfr_report},
    {"", {"full thread dump ", "java.lang.thread.state"}, "a Java thread dump; " USE_JFR},
    {"", {"\nexception type: ", "crashed"}, crash_report},
    {"", {"\nleaks report version"}, "a report from Apple's `leaks`, " USE_SAMPLE},
    {"", {"\nanalysis tool:", "/vmmap"}, memory_map},
    {"", {"virtual memory map of process"}, memory_map},
    {"", {"\nanalysis tool:", "/heap"}, "a report from Apple's `heap`, " USE_SAMPLE},
};

static const char *find_magic(struct slice head)
{
    for (const struct binary_signature *row = magics; row < magics + COUNT_OF(magics); row++) {
        struct slice found = slice_head(slice_from(head, row->offset), row->length);
        if (slice_equal(found, (struct slice){row->bytes, row->length}))
            return row->advice;
    }
    return NULL;
}

static bool has_marks(struct slice text, const struct text_signature *marks)
{
    if (!slice_starts(slice_trim_start(text), marks->start))
        return false;
    for (size_t i = 0; i < COUNT_OF(marks->phrases); i++)
        if (marks->phrases[i] && !slice_contains(text, marks->phrases[i]))
            return false;
    return true;
}

static const char *guess(struct slice head)
{
    char lower[LOOK_AHEAD];
    struct slice text = {lower, MIN(head.length, sizeof lower)};
    for (size_t i = 0; i < text.length; i++)
        lower[i] = (char)tolower((unsigned char)head.start[i]);
    for (size_t i = 0; i < COUNT_OF(marked); i++)
        if (has_marks(text, &marked[i]))
            return marked[i].advice;
    return NULL;
}

/* A guess is never sure, because a real profile may be pasted inside any text. */
static enum match probe_foreign(struct slice head)
{
    if (find_magic(head))
        return MATCH_SURE;
    return guess(head) ? MATCH_POSSIBLE : MATCH_NO;
}

void foreign_quote(struct text *out, struct slice whole)
{
    if (whole.length > LONGEST_QUOTED_TEXT || !is_text(whole))
        return;
    struct text words = {0};
    for (struct slice word; slice_take_word(&whole, &word);) {
        text_add_string(&words, words.length ? " " : "");
        text_add_printable(&words, word, false);
    }
    struct slice shown = printable_head(text_slice(&words), QUOTED_COLUMNS);
    text_format(out, ". It says: \"%.*s%s\"", SLICE_ARGS(shown),
                shown.length < words.length ? "..." : "");
    text_free(&words);
}

static bool refuse_foreign(struct loader *loader)
{
    struct slice head = input_peek(loader->input, WHOLE_LOOK);
    const char *advice = find_magic(head);
    if (!advice)
        advice = guess(head);
    if (advice == other_json && head.length < WHOLE_LOOK && json_is_cut_short(head))
        advice = "JSON that is cut short: truncated before anything says what it holds";
    if (loader->error->failed)
        return false;
    error_record(loader->error, "this is %s", advice ? advice : "not a known kind of file");
    foreign_quote(&loader->error->message, head);
    return false;
}

const struct format foreign_format = {
    .name = "foreign",
    .probe = probe_foreign,
    .load = refuse_foreign,
};
