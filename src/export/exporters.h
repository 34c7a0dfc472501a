/* What the export formats share. An exporter reports failure through its output's error, and
 * refuses what its format cannot hold before it writes anything. */
#ifndef NCPROF_EXPORT_EXPORTERS_H
#define NCPROF_EXPORT_EXPORTERS_H

#include "ncprof/analysis/traces.h"
#include "ncprof/export/export.h"
#include "ncprof/present/output.h"

typedef void exporter(struct view *view, const struct export_request *request,
                      struct output *output);
exporter export_pprof, export_folded, export_speedscope, export_svg;

/* What a reader must be told about a profile that has no real stacks; else NULL. */
const char *export_caveat(const struct profile *profile);

/* Tells of progress at every so many items. False once the export has failed or been cancelled. */
bool export_goes_on(const struct view *view, size_t done, size_t total, struct error *error);

/* The view's distinct stacks, for a format that writes frames as text. Groups that it spells alike
 * are one. The caller sets the first two and the table's key, and zeroes the rest. */
struct spelled_traces {
    void (*spell)(const void *context, uint32_t group, struct text *out);
    const void *context;
    struct traces traces;
    struct interner spellings;
    uint32_t *of_group; /* its number among the spellings */
    uint32_t *buffer;   /* for reading a stack */
};

/* Free them even after a failure. */
bool spelled_traces_build(struct spelled_traces *spelled, struct view *view, struct error *error);
void spelled_traces_free(struct spelled_traces *spelled);

static inline struct slice spelling_of(const struct spelled_traces *spelled, uint32_t group)
{
    return spelled->spellings.keys.items[spelled->of_group[group]];
}

#endif
