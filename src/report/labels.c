/* --labels. */
#include "printer.h"

#include "ncprof/analysis/label_table.h"

static void print_busy(struct printer *printer, const struct label_row *row)
{
    struct text *cell = &printer->scratch;
    bool known = busy_share(&row->states) >= 0;
    text_clear(cell);
    if (known)
        view_exact(printer->view, row->busy, cell);
    print_field(printer, text_slice(cell));
    text_clear(cell);
    text_add_char(cell, '(');
    text_add_percent(cell, busy_share(&row->states));
    text_add_string(cell, " busy)");
    if (known)
        print_aside(printer, text_slice(cell));
}

static struct slice value_of(struct printer *printer, const struct label *label)
{
    text_clear(&printer->scratch);
    profile_label_value(printer->view->profile, label, &printer->scratch);
    return text_slice(&printer->scratch);
}

static bool print_label(struct printer *printer, const struct label_row *row, bool starts_key)
{
    const struct label *label = &printer->view->profile->labels.items[row->label];
    struct slice key = profile_string(printer->view->profile, label->key);
    if (starts_key) {
        print_break(printer);
        print_remark(printer, "%s:", key.start);
    }
    print_field(printer, key);
    print_field(printer, value_of(printer, label));
    print_figures(printer, &(struct row){.total = row->weight, .calls = CALLS_UNKNOWN});
    print_aside(printer, value_of(printer, label));
    if (metric_counts_waiting(printer->view->metric))
        print_busy(printer, row);
    return print_line_end(printer);
}

static bool print_labels(struct printer *printer)
{
    const char *busy = metric_counts_waiting(printer->view->metric) ? "busy" : NULL;
    struct label_table table;
    bool going = label_table_build(&table, printer->view);
    printer_choose_weights(printer);
    going = going && print_head(printer, &(struct headings){"key\tvalue", busy, "weight", "VALUE"});
    if (!table.rows.count)
        print_remark(printer, "No sample in this view has a label");
    size_t printed = 0; /* of the key at hand */
    for (size_t i = 0; going && i < table.rows.count; i++) {
        const struct label_row *row = &table.rows.items[i];
        if (i && row->key_rank != row[-1].key_rank)
            printed = 0;
        if (printed < printer->settings->limit &&
            !settings_drop_row(printer->settings, printer->view,
                               &(struct row){.total = row->weight}))
            going = print_label(printer, row, printed++ == 0);
    }
    label_table_free(&table);
    return going;
}

const struct report labels_report = {"labels", .print = print_labels, .has_means = true,
                                     .drops_negative = true};
