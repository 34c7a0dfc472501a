/* The form for scripts: one line of field names, and exact figures between tabs. */
#include "printer.h"

#include "ncprof/base/number.h"

/* Self and total are promised to be there, even if they are empty. */
static bool shows(const struct figures *figures, enum column column)
{
    return column_key(column) &&
           (column == COLUMN_SELF || column == COLUMN_TOTAL || column_applies(figures, column));
}

static void print_word(struct printer *printer, const char *word)
{
    if (!word)
        return;
    print_separator(printer);
    text_add_string(printer->out, word);
}

static void head(struct printer *printer, const struct headings *headings)
{
    print_word(printer, headings->fields_before);
    for (size_t i = 0; i < printer->column_count; i++) {
        bool renamed = printer->columns[i] == COLUMN_TOTAL && headings->total_field;
        print_word(printer, renamed ? headings->total_field : column_key(printer->columns[i]));
    }
    if (printer->figures.certainty.total_estimated)
        print_word(printer, "estimated");
    print_word(printer, headings->fields_after);
}

static void figures(struct printer *printer, const struct row *row)
{
    const struct figures *chosen = &printer->figures;
    for (size_t i = 0; i < printer->column_count; i++) {
        print_separator(printer);
        column_exact(chosen, printer->columns[i], row, printer->out);
    }
    if (chosen->certainty.total_estimated && chosen->certainty.self_estimated)
        print_word(printer, "all");
    else if (chosen->certainty.total_estimated)
        print_word(printer, column_is_estimate(chosen, COLUMN_TOTAL, row) ? "total" : "");
}

/* No spreadsheet can parse -[NSView draw] as a formula, so such a name stays as it is. */
static bool is_objective_c_method(struct slice cell)
{
    if (!slice_take_prefix(&cell, "-[") && !slice_take_prefix(&cell, "+["))
        return false;
    for (size_t i = 0; i < cell.length; i++)
        if (strchr("|!=+-*/&^\"'<>,@%{#\\", cell.start[i]))
            return false;
    return slice_contains(slice_head(cell, slice_find(cell, "]")), " ");
}

/* Puts an apostrophe before a cell that a spreadsheet would run. */
static void guard(struct text *out, size_t start)
{
    struct slice cell = slice_trim_start(slice_from(text_slice(out), start));
    struct decimal number;
    if (!cell.length || !strchr("=+-@\"", cell.start[0]) || parse_decimal(cell, &number) ||
        is_objective_c_method(cell))
        return;
    text_extend(out, 1);
    memmove(out->bytes + start + 1, out->bytes + start, out->length - start - 1);
    out->bytes[start] = '\'';
}

const struct form tsv_form = {false, {"\t", 1}, shows, head, figures, guard};
