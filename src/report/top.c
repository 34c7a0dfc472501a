/* --top. */
#include "printer.h"

#include "ncprof/analysis/flat.h"

#define ROWS_AHEAD 32

/* Sorted rows have their names all over memory. Fetched together, the waits overlap. */
static void prefetch_names(const struct view *view, const struct flat *flat, size_t first)
{
    for (size_t i = first; i < MIN(first + ROWS_AHEAD, flat->rows.count); i++) {
        const struct function *function = group_function(&view->groups, flat->rows.items[i].group);
        if (function)
            __builtin_prefetch(profile_string(view->profile, function->name).start);
    }
}

static void print_flat_row(struct printer *printer, const void *table, size_t index)
{
    const struct row *row = &((const struct flat *)table)->rows.items[index];
    if (index % ROWS_AHEAD == 0)
        prefetch_names(printer->view, table, index);
    print_figures(printer, row);
    print_name_and_module(printer, row->group);
    print_line_end(printer);
}

bool print_flat_rows(struct printer *printer, const struct flat *flat)
{
    return print_rows(printer, MIN(flat->rows.count, printer->settings->limit), print_flat_row,
                      flat);
}

static bool print_top(struct printer *printer)
{
    static const enum column columns[] = {
        COLUMN_SELF,        COLUMN_SELF_SHARE, COLUMN_RUNNING,       COLUMN_SELF_BEFORE,
        COLUMN_SELF_AFTER,  COLUMN_TOTAL,      COLUMN_TOTAL_SHARE,   COLUMN_TOTAL_BEFORE,
        COLUMN_TOTAL_AFTER, COLUMN_CALLS,      COLUMN_SELF_PER_CALL, COLUMN_TOTAL_PER_CALL,
        COLUMN_CHANGE,      COLUMN_GROWTH,     COLUMN_COUNT};
    struct flat flat;
    bool going = printer_flat(printer, &flat);
    enum sort_key sort = flat.certainty.self_unknown ? SORT_TOTAL : SORT_SELF;
    printer_choose(printer, flat.certainty, sort, columns);
    flat_sort(&flat, printer->view, printer->figures.sort);
    going = going && print_head(printer, &(struct headings){.fields_after = "function\tmodule"});
    going = going && print_flat_rows(printer, &flat);
    flat_free(&flat);
    return going;
}

const struct report top_report = {"top", .print = print_top, .has_means = true,
                                  .drops_negative = true};
