/* --peek. */
#include "listings.h"

#include "ncprof/analysis/edges.h"

static void print_edges(struct printer *printer, const struct neighbours *neighbours,
                        enum relation relation)
{
    struct slice word = relation == RELATION_CALLER ? SLICE("  caller") : SLICE("  callee");
    struct figures own = printer->figures;
    /* An edge's share is of the function's total. */
    printer->figures.denominator = view_denominator(printer->view, neighbours->own.total);
    printer->figures.certainty = certainty_of_edges(printer->view);
    for (size_t i = 0; i < neighbours->edges[relation].count; i++) {
        const struct row *row = &neighbours->edges[relation].items[i];
        print_field(printer, printer_raw_name(printer, neighbours->own.group));
        print_field(printer, slice_trim(word));
        print_field(printer, printer_raw_name(printer, row->group));
        print_figures(printer, row);
        print_aside(printer, word);
        if (printer->form->for_people) {
            print_separator(printer);
            print_name(printer, row->group);
        }
        print_line_end(printer);
    }
    printer->figures = own;
}

static void print_neighbours(struct printer *printer, const struct neighbours *neighbours)
{
    print_break(printer);
    print_edges(printer, neighbours, RELATION_CALLER);
    if (printer->form->for_people) {
        print_figures(printer, &neighbours->own);
        print_name_and_module(printer, neighbours->own.group);
        print_text(printer, neighbours_recur(neighbours) ? SLICE("[recursive]") : SLICE(""));
        print_line_end(printer);
    }
    print_edges(printer, neighbours, RELATION_CALLEE);
}

static void print_chosen(struct printer *printer, struct edges *edges)
{
    size_t count = edges->chosen.count, printed = 0;
    uint32_t *order = identity_order(count);
    rows_order(printer->view, edges->chosen.items, sizeof *edges->chosen.items, order, count,
               printer->figures.sort);
    for (size_t i = 0; i < count && printed < printer->settings->limit && !printer->error->failed;
         i++) {
        struct neighbours *neighbours = &edges->chosen.items[order[i]];
        if (weight_is_zero(neighbours->own.total) && neighbours->own.calls == CALLS_UNKNOWN &&
            !neighbours->edges[RELATION_CALLEE].count)
            continue;
        neighbours_sort(neighbours, printer->view, printer->figures.sort);
        print_neighbours(printer, neighbours);
        printed++;
    }
    if (!printed)
        print_no_match(printer);
    free(order);
}

/* Leaves out the functions that have no row in the flat profile, and the edges to them. */
static bool drop_rows(struct printer *printer, struct edges *edges)
{
    struct flat flat;
    bool done = printer_flat(printer, &flat);
    bool *kept = allocate(printer->view->groups.list.count, sizeof *kept);
    for (size_t i = 0; i < flat.rows.count; i++)
        kept[flat.rows.items[i].group] = true;
    for (size_t i = 0; i < edges->chosen.count; i++) {
        struct neighbours *neighbours = &edges->chosen.items[i];
        bool stays = kept[neighbours->own.group];
        if (!stays)
            neighbours->own = (struct row){.group = neighbours->own.group, .calls = CALLS_UNKNOWN};
        for (size_t relation = 0; relation < COUNT_OF(neighbours->edges); relation++) {
            row_list *rows = &neighbours->edges[relation];
            size_t count = 0;
            for (size_t at = 0; stays && at < rows->count; at++)
                if (kept[rows->items[at].group])
                    rows->items[count++] = rows->items[at];
            rows->count = count;
        }
    }
    free(kept);
    flat_free(&flat);
    return done;
}

static bool print_peek(struct printer *printer)
{
    static const enum column columns[] = {
        COLUMN_TOTAL,          COLUMN_TOTAL_SHARE, COLUMN_TOTAL_BEFORE, COLUMN_TOTAL_AFTER,
        COLUMN_SELF,           COLUMN_SELF_SHARE,  COLUMN_CALLS,        COLUMN_SELF_PER_CALL,
        COLUMN_TOTAL_PER_CALL, COLUMN_CHANGE,      COLUMN_COUNT};
    static const struct headings headings = {"function\trelation\tother", .total_field = "weight"};
    bool *marks = printer_match(printer);
    if (!marks)
        return false;
    struct edges edges;
    bool done = edges_build(&edges, printer->view, marks);
    if (done && settings_drop_rows(printer->settings))
        done = drop_rows(printer, &edges);
    printer_choose(printer, certainty_of_tables(printer->view), SORT_TOTAL, columns);
    struct certainty own = printer->figures.certainty;
    /* So that the columns leave room for the marks on edges. */
    printer->figures.certainty.self_estimated = certainty_of_edges(printer->view).self_estimated;
    done = done && print_head(printer, &headings);
    printer->figures.certainty = own;
    if (done)
        print_chosen(printer, &edges);
    edges_free(&edges);
    free(marks);
    return done;
}

const struct report peek_report = {"peek", print_peek, .needs_callers = true, .has_means = true,
                                   .drops_negative = true};
