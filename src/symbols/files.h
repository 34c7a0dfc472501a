/* What `struct symbols` holds. */
#ifndef NCPROF_SYMBOLS_FILES_H
#define NCPROF_SYMBOLS_FILES_H

#include <pthread.h>

#include "program.h"

/* A file in a folder that the user named. */
struct candidate {
    struct slice path;
    struct slice build_id;
};

struct symbols {
    image_vec images;
    VEC(struct program) programs;
    pthread_mutex_t lock; /* for the images' debug information */
    VEC(struct candidate) candidates;
    struct arena strings;
};

/* Whether it is named as a JIT names its list of functions: perf-PID.map. */
bool is_jit_map(struct slice path);

#endif
