/* The pprof loader. Records come in any order and refer to each other, so records.c gathers them
 * and resolve.c joins them up after the last byte. */
#ifndef NCPROF_FORMATS_PPROF_PPROF_H
#define NCPROF_FORMATS_PPROF_PPROF_H

#include "ncprof/base/limits.h"
#include "ncprof/formats/format.h"
#include "ncprof/io/wire.h"
#include "profile.pb-c.h"

#define CONCATENATED "two profiles are concatenated; name them apart to merge them"

/* Believable times since 1970, and durations, in nanoseconds. */
#define YEAR (INT64_C(365) * 24 * 3600 * 1000000000)
#define EARLIEST_TIME (20 * YEAR)
#define LATEST_TIME (200 * YEAR)
#define LONGEST_DURATION (20 * YEAR)

/* From the file's ids to indexes from 1. Most files number from 1, and get an array. */
struct id_table {
    index_vec small;
    struct id_map large;
};

#define SMALL_ID_LIMIT (UINT64_C(1) << 21)

struct raw_line {
    uint64_t function;
    uint32_t line;
    uint32_t column;
};

struct raw_location {
    uint64_t id;
    uint64_t mapping;
    uint64_t address;
    uint32_t first_line;
    uint32_t line_count;
};

/* Its function holds indexes into the file's string table. */
struct raw_function {
    uint64_t id;
    struct function function;
};

struct sample_time {
    int64_t time; /* in nanoseconds */
    bool is_known;
    bool is_end; /* of the time that the sample stands for */
};

/* Fields of one sample, joined. They are copied only if they do not lie together in the input. */
struct joined_bytes {
    struct slice bytes;
    struct text copy;
};

struct pprof_reader {
    struct loader *loader;
    struct builder *builder;
    struct error *error;
    index_vec strings;
    VEC(struct raw_function) functions;
    VEC(struct raw_location) locations;
    VEC(struct raw_line) lines;
    struct text rest; /* the records that are few, for protobuf-c */
    bool has_time;
    bool has_early_types; /* sample types before the first sample, and after it */
    bool has_late_types;

    /* A location is numbered when a sample first uses it, and metrics are named at the end. */
    struct id_table location_ids;
    uint32_t used_locations;
    struct sample sample; /* the one being read, with its stack and values */
    struct joined_bytes ids;
    index_vec stack;
    int64_t values[LIMIT_METRICS];
    size_t value_count;
    size_t metric_count; /* the first sample's count of values */
    uint64_t uneven_at;  /* the offset, plus one, of a sample with another count of values */

    /* Samples that repeat are summed for as long as enough of them do, since looking costs time. */
    bool keeps_samples_apart;
    size_t samples_read;
    size_t repeats; /* among the latest few thousand */
    struct interner id_bytes;
    index_vec stack_of_bytes;

    /* Until the end, a sample's label set is the number of its labels' bytes here. */
    struct interner label_bytes;
    struct joined_bytes labels;
    VEC(struct sample_time) times; /* by label set, up to the last that has one */
};

/* 0 if the id is absent. */
static inline uint32_t id_table_get(const struct id_table *table, uint64_t id)
{
    if (id < table->small.count)
        return table->small.items[id];
    return id < SMALL_ID_LIMIT ? 0 : id_map_get(&table->large, id) + 1;
}

void id_table_set(struct id_table *table, uint64_t id, uint32_t index);
void id_table_free(struct id_table *table);

/* False if the record is malformed, with or without the error set. */
bool pprof_read_sample(struct pprof_reader *reader, struct wire record, uint64_t offset);

uint32_t pprof_number_location(struct pprof_reader *reader, uint64_t id);

bool pprof_read_records(struct pprof_reader *reader);
string_id pprof_table_string(struct pprof_reader *reader, int64_t index);
struct slice pprof_table_text(struct pprof_reader *reader, int64_t index);
void pprof_resolve_code(struct pprof_reader *reader, const Pprof__Profile *rest);
void pprof_resolve_labels(struct pprof_reader *reader);
void pprof_resolve_metrics(struct pprof_reader *reader, const Pprof__Profile *rest);

/* times.c: labels that say when a sample was taken. Its values become events last of all. */
struct sample_time pprof_find_time(struct builder *builder, const struct label *labels,
                                   size_t count);
void pprof_resolve_times(struct pprof_reader *reader);

/* The comments, and what our own exports add. */
void pprof_resolve_additions(struct pprof_reader *reader, const Pprof__Profile *rest);

#endif
