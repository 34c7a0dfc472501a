/* The one row writer. A report says what its cells are, and a form lays them out as text or TSV. */
#ifndef NCPROF_REPORT_PRINTER_H
#define NCPROF_REPORT_PRINTER_H

#include "ncprof/analysis/flat.h"
#include "ncprof/present/columns.h"
#include "ncprof/report/report.h"

struct printer {
    struct view *view;
    const struct settings *settings;
    const struct form *form;
    struct output *output;
    struct text *out;
    struct error *error;
    bool line_started;
    size_t line_width; /* that names are shortened to fit; 0 to leave them whole */
    struct figures figures;
    enum column columns[COLUMN_COUNT];
    size_t widths[COLUMN_COUNT]; /* of those, in text */
    size_t column_count;
    struct text scratch;
    struct slice *names;       /* printable, by group, once used */
    struct slice *short_names; /* by group, under --names=short */
    struct arena name_arena;
};

/* A report's headings. The figures stand between its fields in TSV, and before all else in text. */
struct headings {
    const char *fields_before; /* between tabs; either may be NULL */
    const char *fields_after;
    const char *total_field; /* NULL for "total" */
    const char *text;        /* NULL for that of the grouping */
};

struct form {
    bool for_people;
    struct slice separator;
    bool (*shows)(const struct figures *figures, enum column column);
    /* All that comes before the first row, without the last line's end. */
    void (*head)(struct printer *printer, const struct headings *headings);
    /* `row` may be NULL, for blanks. */
    void (*figures)(struct printer *printer, const struct row *row);
    /* Is told of a cell of text from the profile, which starts at this offset. May be NULL. */
    void (*guard)(struct text *out, size_t start);
};

extern const struct form text_form, tsv_form;

void printer_start(struct printer *printer, struct view *view, const struct settings *settings,
                   struct output *output);
/* Frees it. False if the error is set. */
bool printer_finish(struct printer *printer);

/* The flat profile, without the rows that settings_drop_row leaves out. As flat_build otherwise. */
bool printer_flat(struct printer *printer, struct flat *flat);
/* Chooses those of the columns, which end in COLUMN_COUNT, that apply. */
void printer_choose(struct printer *printer, struct certainty certainty, enum sort_key usual_sort,
                    const enum column *columns);
/* The same for rows that have only a weight. */
void printer_choose_weights(struct printer *printer);
/* Marks the groups that the report's pattern matches. NULL, with the error set, if it is bad. */
bool *printer_match(struct printer *printer);
/* A group's name as it is, valid until the next; and printable, valid to the end. */
struct slice printer_raw_name(struct printer *printer, uint32_t group);
struct slice printer_name(struct printer *printer, uint32_t group);

/* These two are false once output has failed. */
bool print_head(struct printer *printer, const struct headings *headings);
bool print_line_end(struct printer *printer);
void print_figures(struct printer *printer, const struct row *row);
/* Starts a cell for the caller to fill, and returns its offset for printer_guard. */
size_t print_separator(struct printer *printer);
void printer_guard(struct printer *printer, size_t start);
/* A cell of any text: in both forms, only for scripts, and only for people. */
void print_text(struct printer *printer, struct slice raw);
void print_field(struct printer *printer, struct slice raw);
void print_aside(struct printer *printer, struct slice raw);
/* Adds a group's name to the cell that has been started, within the rest of the line. */
void print_name(struct printer *printer, uint32_t group);
void print_name_and_module(struct printer *printer, uint32_t group);
void print_title(struct printer *printer);
/* A line, and the end of one, that are only for people. */
PRINTF_LIKE(2) void print_remark(struct printer *printer, const char *format, ...);
void print_break(struct printer *printer);

/* Prints rows 0 to `count` in order, on all cores. `print_row` must not use printer_name. */
typedef void row_printer(struct printer *printer, const void *table, size_t row);
bool print_rows(struct printer *printer, size_t count, row_printer *print_row, const void *table);
/* As many as the limit allows. */
bool print_flat_rows(struct printer *printer, const struct flat *flat);

#endif
