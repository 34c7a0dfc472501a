/* A random profile with random steps, held in two forms: as the product holds it, and as plain
 * lists of named frames, to which the steps are applied in the most obvious way. */
#ifndef TESTS_UNIT_RANDOM_CASE_H
#define TESTS_UNIT_RANDOM_CASE_H

#include "ncprof/analysis/view.h"

#define RANDOM_CASE_DEPTH 160
#define RANDOM_CASE_FRAMES 400
#define RANDOM_CASE_LABELS 3
#define RANDOM_CASE_NAME 64

struct plain_frame {
    char name[RANDOM_CASE_NAME];
    const char *file;
    const char *module;
    unsigned line;
    unsigned address;
    bool is_code; /* neither a label's value nor the empty stack */
    bool inlined;
    bool marked; /* by the step being applied */
    char rows[GROUPING_COUNT][RANDOM_CASE_NAME];
};

struct plain_stack {
    const struct plain_frame *frames[RANDOM_CASE_DEPTH]; /* root first */
    size_t depth;                                        /* 0 once dropped */
};

struct plain_sample {
    struct plain_stack stack;
    const char *labels[RANDOM_CASE_LABELS]; /* a value for each of random_case_keys, or NULL */
    int64_t value;
    enum side side;
    bool waits;
    bool runs; /* neither, if it is unknown */
};

struct random_case {
    uint64_t seed;
    uint64_t random;
    struct plain_frame frames[RANDOM_CASE_FRAMES];
    size_t frame_count;
    VEC(struct plain_sample) samples; /* in the profile's order */
    struct weight whole;
    bool tells_stacks_apart[RANDOM_CASE_LABELS];
    bool comparison;
    bool modules_split;
    bool counts_waiting;
    bool threads_lead;
    bool rooted[RANDOM_CASE_LABELS];

    struct profile *profile;
    struct view_spec spec;
};

enum random_case_key {
    KEY_THREAD,
    KEY_STATE,
    KEY_BYTES
};

extern const char *const random_case_keys[RANDOM_CASE_LABELS];

struct random_case *random_case_new(uint64_t seed, size_t samples);
void random_case_free(struct random_case *random_case);

/* A number below `bound`. */
unsigned random_case_pick(struct random_case *random_case, size_t bound);

/* The frame like this one, which is added if it is new. */
const struct plain_frame *random_case_frame(struct random_case *random_case,
                                            struct plain_frame frame);

/* Adds a step to the spec and applies it to the plain samples. */
void random_case_add_step(struct random_case *random_case, enum step_kind kind);

/* A stack as a grouping sees it: a run of frames in one file or module is one. */
struct plain_stack plain_grouped(const struct plain_stack *stack, enum grouping grouping);

#endif
