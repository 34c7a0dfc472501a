/* The reports: tables of a view, printed as text or TSV. */
#ifndef NCPROF_REPORT_REPORT_H
#define NCPROF_REPORT_REPORT_H

#include "ncprof/analysis/gate.h"
#include "ncprof/present/output.h"
#include "ncprof/present/settings.h"

struct printer;

struct report {
    const char *name;
    bool (*print)(struct printer *printer); /* false if cancelled */
    bool needs_callers;
    bool has_means;      /* --mean applies */
    bool drops_negative; /* --drop-negative does */
};

extern const struct report top_report, tree_report, peek_report, traces_report, list_report,
    disasm_report, labels_report, threads_report, timeline_report, info_report, summary_report;

/* Prints settings->report. False with the output's error set. */
bool report_print(struct view *view, const struct settings *settings, struct output *output);
/* Prints a gate's verdict, and the rows that fail it. */
bool report_print_gate(const struct settings *settings, const struct gate *gate,
                       struct output *output);

#endif
