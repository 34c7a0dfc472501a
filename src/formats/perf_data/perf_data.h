/* perf.data, as linux/perf_event.h and perf's perf.data-file-format.txt define it.
 *
 * Each processor has its own buffer, so a sample may come before the mapping that explains it, and
 * the names of events and the build ids come last. The file is therefore read once, from start to
 * end, into a struct perf_file. Its records are then replayed in order of time. */
#ifndef NCPROF_FORMATS_PERF_DATA_PERF_DATA_H
#define NCPROF_FORMATS_PERF_DATA_PERF_DATA_H

#include "../perf/events.h"
#include "fields.h"

/* The fields that a sample may have. */
enum {
    SAMPLE_IP = 1 << 0,
    SAMPLE_TID = 1 << 1,
    SAMPLE_TIME = 1 << 2,
    SAMPLE_ADDR = 1 << 3,
    SAMPLE_READ = 1 << 4,
    SAMPLE_CALLCHAIN = 1 << 5,
    SAMPLE_ID = 1 << 6,
    SAMPLE_CPU = 1 << 7,
    SAMPLE_PERIOD = 1 << 8,
    SAMPLE_STREAM_ID = 1 << 9,
    SAMPLE_BRANCH_STACK = 1 << 11,
    SAMPLE_REGS_USER = 1 << 12,
    SAMPLE_STACK_USER = 1 << 13,
    SAMPLE_IDENTIFIER = 1 << 16,
};

/* In a call chain, these say whose addresses follow. */
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_GUEST_USER ((uint64_t)-2560)
#define LOWEST_CONTEXT ((uint64_t)-4095)

#define MAGIC_BYTES 8
#define RECORD_HEADER_BYTES 8
#define SHORTEST_ATTRIBUTE 64
#define BUILD_ID_BYTES 20

#define KERNEL_PATH "[kernel.kallsyms]"
#define JIT_MAP_PREFIX "/tmp/perf-"

/* How one event was recorded. */
struct perf_attribute {
    uint32_t type;
    uint64_t config;
    uint64_t period; /* 0 if a frequency was asked for */
    uint64_t sample_fields;
    uint64_t read_fields;
    bool is_inherited;
    bool has_trailers; /* records other than samples end in a time and ids */
    string_id name;    /* 0 until the file gives it */
};

/* What is mapped, wherever that is. Processes that map the same part of a file share one.
 * It has no padding, since it is compared by its bytes. */
struct perf_region {
    uint64_t length; /* 0 for generated code, whose symbols go by addresses in memory */
    uint64_t offset;
    uint64_t inode;
    uint64_t kernel_start; /* the kernel's symbols go by address too, so its regions never move */
    string_id path;
    string_id build_id;  /* if the mapping's own record has it */
    string_id function;  /* for code that the kernel generated, which has a name and no file */
    uint32_t generation; /* of the inode; 0 if unknown */
};

struct perf_mapping {
    uint64_t start;
    uint64_t limit;
    uint32_t region; /* NO_INDEX for memory that holds no code */
};

enum __attribute__((packed)) perf_record_kind {
    PERF_SAMPLE,
    PERF_MAP,
    PERF_MAP_KERNEL,
    PERF_RENAME,
    PERF_EXEC,
    PERF_FORK,
    PERF_EXISTING_THREAD, /* a fork that perf made up, for a thread that was there before it */
};

struct perf_record {
    int64_t time;
    union {
        int64_t period;
        struct {
            int32_t pid, tid;
        } parent;
    };
    int32_t pid, tid;
    uint32_t item; /* a chain, a mapping, or the string of a thread's name */
    uint16_t attribute;
    enum perf_record_kind kind;
    bool has_time; /* else its time is that of the record before */
};

struct perf_file {
    struct builder *builder;
    struct error *error;
    bool big_endian;
    bool has_parts; /* its samples are in files beside it */

    VEC(struct perf_attribute) attributes;
    struct id_map attribute_of_id;
    VEC(struct perf_record) records;
    struct interner chains; /* each an array of uint64_t that starts with a context */
    VEC(struct perf_mapping) mappings;
    struct interner regions; /* struct perf_region */
    struct id_map build_ids; /* from path to id, both strings */
    uint64_t kernel_text;    /* the address of _text, or 0 */
    int64_t clock_offset;    /* as in struct perf_events */
    uint64_t samples;
    uint64_t lost_records;
    uint64_t lost_samples;
    const char *needs_perf; /* what it holds that only perf can decode, or NULL */

    /* Only for reading. */
    VEC(uint64_t) chain;
    size_t listed_ids;
    size_t stored_addresses;
    struct interner counters; /* those that samples read */
    VEC(uint64_t) counts;     /* by counter, its last value */
    bool keeps_bytes;         /* in case perf needs them, and cannot open the input itself */
    struct text bytes;
};

/* A record as the file has it. */
struct raw_record {
    uint64_t offset; /* in the file; if it was compressed, that of the record that held it */
    uint32_t type;
    uint16_t misc;
    struct fields body;
};

/* What the processor was running. */
enum perf_mode {
    MODE_UNKNOWN,
    MODE_KERNEL,
    MODE_USER,
    MODE_HYPERVISOR,
    MODE_GUEST_KERNEL,
    MODE_GUEST_USER,
    MODE_MASK = 7,
};

static inline enum perf_mode perf_mode_of(const struct raw_record *record)
{
    return record->misc & MODE_MASK;
}

static inline struct fields perf_fields(const struct perf_file *file, struct slice bytes)
{
    return (struct fields){bytes, file->big_endian, false};
}

/* file.c: the sections of a file, and its stream of records. Each sets the error on failure. */

bool perf_file_has_magic(struct slice head);
void perf_file_read(struct perf_file *file, struct input *input);
/* One of the files beside the main one, which hold nothing but records. */
void perf_file_read_part(struct perf_file *file, struct input *input);
void perf_file_free(struct perf_file *file);

/* header.c: what describes the recording, from a section or, in pipe mode, from a record. */

void perf_add_attribute(struct perf_file *file, struct fields fields, struct fields ids);
void perf_read_feature(struct perf_file *file, uint64_t feature, struct fields fields);
void perf_read_build_id(struct perf_file *file, struct raw_record *record);
/* The bytes of a build id, in hexadecimal. */
string_id perf_build_id(struct builder *builder, struct slice bytes);
/* The event's name in the file, or else the usual one. */
struct slice perf_attribute_name(const struct perf_file *file, uint32_t index);

/* records.c and samples.c */

void perf_read_record(struct perf_file *file, struct raw_record *record);
void perf_read_sample(struct perf_file *file, struct raw_record *record);
/* For the caller to fill in, before adding another. One that has no time follows the one before. */
struct perf_record *perf_add_record(struct perf_file *file, enum perf_record_kind kind,
                                    uint64_t time);
#define UNKNOWN_TIME UINT64_MAX

/* modules.c: the builder's modules for the file's regions, each made when it is first needed. */

struct perf_module {
    uint32_t module; /* 0 until it is made */
    uint64_t start;  /* of the mapping that it was made from */
    bool is_relocatable;
};

/* Start it zeroed, but for the first two. The owner frees `by_region`. */
struct perf_module_table {
    struct loader *loader;
    const struct perf_file *file;
    VEC(struct perf_module) by_region;
};

struct perf_region perf_region_of(const struct perf_file *file, const struct perf_mapping *mapping);
/* Also moves the address to where the module has it. */
uint32_t perf_module_of(struct perf_module_table *table, const struct perf_mapping *mapping,
                        uint64_t *address);

/* replay.c */

/* Adds the file's samples to the profile. */
void perf_replay(struct loader *loader, const struct perf_file *file);

/* script.c */

/* Adds them as `perf script` prints them. `path` is NULL where the file has kept its bytes. False,
 * with no error, if perf is not installed. */
bool perf_run_script(struct loader *loader, const struct perf_file *file, const char *path);

#endif
