#include "ncprof/model/metric.h"

#include "ncprof/base/alloc.h"

/* The first row that fits is taken. It lists the spellings of one metric, the usual one first; or,
 * after a star, a part of many names. */
static const struct {
    const char *names;
    enum metric_kind kind;
    enum metric_subject subject;
} known[] = {
    {"samples,sample", METRIC_AMOUNT, SUBJECT_UNKNOWN},
    {"cpu,cpu-clock,task-clock,cpu-time,cpu_time,cpu time", METRIC_AMOUNT, SUBJECT_CPU},
    {"wall,wall-time,wall_time,wall time", METRIC_AMOUNT, SUBJECT_WALL},
    {"goroutine,goroutines", METRIC_LEVEL, SUBJECT_THREADS},
    {"goroutineleak", METRIC_LEVEL, SUBJECT_THREADS},
    {"thread,threads", METRIC_LEVEL, SUBJECT_THREADS},
    {"threadcreate", METRIC_LEVEL, SUBJECT_UNKNOWN},
    {"inuse_space,heap-live-size,heap-space", METRIC_LEVEL, SUBJECT_MEMORY},
    {"heap-live-samples", METRIC_LEVEL, SUBJECT_MEMORY},
    {"space", METRIC_LEVEL, SUBJECT_MEMORY},
    {"objects", METRIC_LEVEL, SUBJECT_MEMORY},
    {"alloc_space,alloc-space,alloc-size,alloc_size", METRIC_COUNTER, SUBJECT_ALLOCATION},
    {"alloc_objects", METRIC_COUNTER, SUBJECT_ALLOCATION},
    {"contentions", METRIC_COUNTER, SUBJECT_BLOCKING},
    {"delay", METRIC_COUNTER, SUBJECT_BLOCKING},
    {"*inuse", METRIC_LEVEL, SUBJECT_MEMORY},
    {"*wall", METRIC_AMOUNT, SUBJECT_WALL},
    {"*alloc", METRIC_AMOUNT, SUBJECT_ALLOCATION},
    {"*delay", METRIC_AMOUNT, SUBJECT_BLOCKING},
    {"*contention", METRIC_AMOUNT, SUBJECT_BLOCKING},
    {"*clock", METRIC_AMOUNT, SUBJECT_UNKNOWN},
    {"*lock", METRIC_AMOUNT, SUBJECT_BLOCKING},
};

struct metric_meaning metric_meaning(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        struct slice names = slice_of(known[i].names),
                     usual = slice_head(names, slice_find(names, ","));
        if (slice_take_prefix(&names, "*") && slice_contains(name, names.start))
            return (struct metric_meaning){name, known[i].kind, known[i].subject};
        for (struct slice spelling; slice_take_field(&names, ',', &spelling);)
            if (slice_equal_ignoring_case(name, spelling))
                return (struct metric_meaning){usual, known[i].kind, known[i].subject};
    }
    return (struct metric_meaning){name, METRIC_AMOUNT, SUBJECT_UNKNOWN};
}
