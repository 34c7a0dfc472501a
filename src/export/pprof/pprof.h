/* The parts of the pprof export: the samples, and the tables that they refer to. A table holds
 * only what some sample uses, so nothing that a step removed is left in the file. */
#ifndef NCPROF_EXPORT_PPROF_PPROF_H
#define NCPROF_EXPORT_PPROF_PPROF_H

#include "../exporters.h"
#include "profile.pb-c.h"

#include "ncprof/base/varint.h"

/* The fields of the Profile message that are written one record at a time. */
enum record_field {
    RECORD_SAMPLE_TYPE = 1,
    RECORD_SAMPLE,
    RECORD_MAPPING,
    RECORD_LOCATION,
    RECORD_FUNCTION,
    RECORD_STRING,
};

/* whole.c: one metric as whole numbers, since pprof has no others. */
struct whole_column {
    struct slice unit; /* the metric's own, or a finer one */
    amount shortfall;  /* what rounding took from the last figure */
    bool rounded;      /* any figure so far */
    const struct metric *metric;
    const int64_t *values;
    struct scale scale;
    bool scaled; /* the figures are not the stored values */
    int64_t factor;
    struct weight sizes;  /* the sum of the absolute values so far */
    struct weight stored; /* running sums */
    struct weight written;
};

/* False if the metric has fractions that no finer unit can hold. */
bool whole_column_open(struct whole_column *column, const struct view *view, uint32_t metric,
                       struct error *error);
/* A sample's figure. What rounding leaves over is carried to the next, so that sums stay true. */
int64_t whole_column_next(struct whole_column *column, size_t sample, enum side side,
                          struct error *error);
/* Any other stored value, rounded by itself. */
int64_t whole_column_figure(const struct whole_column *column, int64_t stored, enum side side);

/* gzip.c: compresses into an output, on a second thread, as one gzip member: not every reader of
 * pprof goes on to a second. Taking and closing leave `bytes` empty; closing frees the writer. */
struct gzip_writer *gzip_writer_open(struct output *output);
void gzip_writer_take(struct gzip_writer *writer, struct text *bytes);
void gzip_writer_close(struct gzip_writer *writer, struct text *bytes);

struct pprof_writer {
    const struct view *view;
    struct error *error;
    struct gzip_writer *gzip;
    struct text pending;  /* not yet compressed */
    uint32_t mean_of;     /* how many profiles snapshot metrics are a mean of; 0 if they are not */
    value_vec remainders; /* for each value written, its exact sum less mean_of times it */
    struct interner strings;
    /* Each location written is a list of the view's frames; its id is its index plus one. A step
     * may leave only some of a location's inlined frames. */
    struct interner locations;
    index_vec frames; /* room for one of those */
};

void pprof_add_bytes(struct text *out, unsigned field, struct slice bytes);
void pprof_add_message(struct text *out, unsigned field, const ProtobufCMessage *message);

/* Packed messages that are joined read as one, so this adds fields to those written so far. */
void pprof_add_fields(struct pprof_writer *writer, const Pprof__Profile *fields);

/* Compresses what is pending, if there is enough of it. False once the error is set. */
bool pprof_drain(struct pprof_writer *writer);

/* The index in the file of one of the profile's strings. */
int64_t pprof_string(struct pprof_writer *writer, string_id string);

/* `columns` is by metric. */
void pprof_write_samples(struct pprof_writer *writer, struct whole_column *columns);

/* The id in the file of one of the profile's locations, with all its frames. */
uint32_t pprof_location(struct pprof_writer *writer, uint32_t index);
/* What pprof's format has no place for. Call it after the samples, and before the code. */
void pprof_write_additions(struct pprof_writer *writer, const struct whole_column *columns);

/* Writes the locations, functions and mappings. */
void pprof_write_code(struct pprof_writer *writer);

#endif
