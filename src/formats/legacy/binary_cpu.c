/* The CPU profiles of gperftools, early Go and Google's Java agent. In machine words: a header
 * (0, 3, language, period, 0), records (count, depth, addresses) and an end (0, 1, 0). Text
 * follows: a memory map, or Java's names. */
#include "legacy.h"
#include "ncprof/base/encoding.h"
#include "ncprof/base/limits.h"

#define HEADER_WORDS 5
#define PROFILE_MARK "--- profile" /* ends a list of names */

struct word_layout {
    size_t size;
    bool big_endian;
};

struct binary_header {
    struct word_layout words;
    int64_t period; /* in nanoseconds */

    /* `pprof --raw` writes the records again: adjusted, with a period of 1 and no end mark. */
    bool rewritten;
};

static uint64_t word_at(struct word_layout words, struct slice bytes, size_t index)
{
    return number_at(bytes, index * words.size, words.size, words.big_endian);
}

static bool find_words(struct slice head, struct word_layout *words)
{
    for (unsigned kind = 0; kind < 4; kind++) {
        *words = (struct word_layout){.size = kind < 2 ? 8 : 4, .big_endian = kind % 2};
        if (head.length >= HEADER_WORDS * words->size && word_at(*words, head, 0) == 0 &&
            word_at(*words, head, 1) == 3 && word_at(*words, head, 2) <= 1 &&
            word_at(*words, head, 3) > 0 && word_at(*words, head, 4) == 0)
            return true;
    }
    return false;
}

static enum match probe(struct slice head)
{
    struct word_layout words;
    if (slice_starts(head, LEGACY_NAMES_MARK)) {
        head = slice_from(head, slice_find(head, "\n" PROFILE_MARK "\n"));
        head = slice_from(head, strlen("\n" PROFILE_MARK "\n"));
    }
    return find_words(head, &words) ? MATCH_SURE : MATCH_NO;
}

/* False at the end of the records. A program that is killed leaves them cut short. */
static bool read_record(struct legacy *legacy, const struct binary_header *header)
{
    struct input *input = legacy->loader->input;
    struct word_layout words = header->words;
    bool adjusted = header->rewritten || legacy->addresses_are_ids;
    struct slice bytes = input_peek(input, 2 * words.size);
    if (header->rewritten && !bytes.length)
        return false;
    uint64_t depth = bytes.length < 2 * words.size ? 0 : word_at(words, bytes, 1);
    if (depth > LIMIT_DEPTH)
        return error_at_byte(legacy->loader->error, input_offset(input),
                             "a stack is deeper than the limit of %d frames", LIMIT_DEPTH);
    size_t size = (2 + depth) * words.size;
    bytes = input_peek(input, size);
    if (bytes.length < size) {
        builder_cut_short(
            legacy->builder,
            "its end mark and memory map are missing, as when the program does not exit normally");
        input_skip(input, bytes.length);
        return false;
    }
    uint64_t count = word_at(words, bytes, 0);
    bool end = count == 0 && depth == 1 && word_at(words, bytes, 2) == 0;
    if (!end) {
        struct legacy_record *record = legacy_add_record(legacy);
        if (count > INT64_MAX || __builtin_mul_overflow(count, header->period, &record->values[1]))
            return error_at_byte(legacy->loader->error, input_offset(input),
                                 "a count of samples is too large");
        record->values[0] = (int64_t)count;
        for (size_t i = 0; i < depth; i++)
            legacy_add_address(legacy, word_at(words, bytes, 2 + i),
                               adjusted ? ADJUST_NONE : ADJUST_CALLERS);
    }
    input_skip(input, size);
    return !end;
}

static void add_metrics(struct legacy *legacy, const struct binary_header *header)
{
    int64_t samples = 0;
    for (size_t i = 0; i < legacy->records.count; i++)
        builder_add(legacy->builder, &samples, legacy->records.items[i].values[0]);
    legacy_metric(legacy, "samples", "count")->samples[SIDE_AFTER] = samples;
    if (header->rewritten)
        return;
    legacy_metric(legacy, "cpu", "nanoseconds")->samples[SIDE_AFTER] = samples;
    builder_set_period(legacy->builder, header->period, "cpu", "nanoseconds");
}

static void read_names(struct legacy *legacy)
{
    struct input *input = legacy->loader->input;
    struct slice line;
    if (!slice_starts(input_peek(input, strlen(LEGACY_NAMES_MARK)), LEGACY_NAMES_MARK))
        return;
    while (input_line(input, &line) && !slice_is(line, PROFILE_MARK))
        if (!legacy_read_listed_name(legacy, line))
            builder_skip_line(legacy->builder, input_line_number(input), "of the list of names");
}

static bool read_header(struct legacy *legacy, struct binary_header *header)
{
    struct loader *loader = legacy->loader;
    struct word_layout *words = &header->words;
    struct slice head = input_peek(loader->input, HEADER_WORDS * sizeof(uint64_t));
    uint64_t offset = input_offset(loader->input);
    if (!find_words(head, words))
        return error_at_byte(loader->error, offset, "not the header of a binary CPU profile");
    if (__builtin_mul_overflow(word_at(*words, head, 3), 1000, &header->period))
        return error_at_byte(loader->error, offset, "the sampling period is too large");
    header->rewritten = offset && word_at(*words, head, 3) == 1;
    legacy->addresses_are_ids = word_at(*words, head, 2) == 1;
    input_skip(loader->input, HEADER_WORDS * words->size);
    return true;
}

static bool load(struct loader *loader)
{
    struct legacy legacy = {.loader = loader, .builder = loader->builder};
    struct binary_header header;
    read_names(&legacy);
    if (!read_header(&legacy, &header))
        return legacy_finish(&legacy);
    while (read_record(&legacy, &header))
        continue;
    for (struct slice line; input_line(loader->input, &line);)
        if (!legacy_read_trailer(&legacy, slice_trim(line)))
            loader_skip_line(loader, line, "of the text after the samples");
    if (!legacy.addresses_are_ids && !header.rewritten) {
        legacy_remove_signal_handler(&legacy);
        legacy_remove_signal_handler(&legacy);
        for (size_t i = 0; i < legacy.records.count; i++)
            legacy_remove_repeated_leaf(&legacy, &legacy.records.items[i]);
    }
    add_metrics(&legacy, &header);
    legacy_drop_signal_handlers(&legacy);
    return legacy_finish(&legacy);
}

const struct format binary_cpu_format = {
    .name = "binary-cpu",
    .title = "gperftools CPU profile",
    .probe = probe,
    .load = load,
    .is_binary = true,
    .meaning = "A timer interrupts the program after each period of CPU time, and the stack of the "
               "running thread is recorded. Time spent waiting is not seen.",
};
