/* --fail-over. */
#include "printer.h"

#define TOTAL_NAME "[total]"

static void print_verdict(struct printer *printer, const struct gate *gate)
{
    struct text allowed = {0};
    text_format(&allowed, "%g%% of the old total (", gate->allowed * 100);
    text_add_amount(&allowed, gate->old_total * gate->allowed, printer->view->unit);
    print_remark(printer, "%s by more than %s), beyond noise",
                 gate_fails(gate) ? "Failed: these rows grew" : "Passed: nothing grew",
                 text_string(&allowed));
    text_free(&allowed);
}

static bool print_grown(struct printer *printer, const struct gate *gate)
{
    static const enum column columns[] = {
        COLUMN_SELF,         COLUMN_SELF_SHARE,  COLUMN_TOTAL, COLUMN_TOTAL_SHARE,
        COLUMN_TOTAL_BEFORE, COLUMN_TOTAL_AFTER, COLUMN_COUNT};
    printer_choose(printer, gate->grown.certainty, SORT_SELF, columns);
    bool going = print_head(printer, &(struct headings){.fields_after = "function\tmodule"});
    if (gate->total_grew) {
        print_figures(printer, &(struct row){.total = gate->left, .calls = CALLS_UNKNOWN});
        print_text(printer, SLICE(TOTAL_NAME));
        print_field(printer, SLICE(""));
        print_line_end(printer);
    }
    return going && print_flat_rows(printer, &gate->grown);
}

bool report_print_gate(const struct settings *settings, const struct gate *gate,
                       struct output *output)
{
    struct printer printer;
    printer_start(&printer, gate->view, settings, output);
    if (gate_fails(gate) || !printer.form->for_people)
        print_grown(&printer, gate);
    else
        print_title(&printer);
    print_verdict(&printer, gate);
    return printer_finish(&printer);
}
