/* --traces. */
#include "printer.h"

#include "ncprof/analysis/traces.h"

#define ROWS_AHEAD 16

static struct slice labels_of(struct printer *printer, const struct trace *row)
{
    text_clear(&printer->scratch);
    profile_label_set_text(printer->view->profile, trace_labels(printer->view, row->sample),
                           &printer->scratch);
    return text_slice(&printer->scratch);
}

/* For people each frame has a line, leaf first; for scripts the stack is one folded cell. */
static bool print_trace(struct printer *printer, const struct trace *row, uint32_t *buffer)
{
    bool folded = !printer->form->for_people;
    struct stack stack = view_stack(printer->view, row->sample, buffer);
    struct slice between = folded ? SLICE(";") : SLICE("\n    ");
    bool root_first = folded != printer->settings->invert;
    print_break(printer);
    print_figures(printer, &(struct row){.total = row->weight, .calls = CALLS_UNKNOWN});
    if (!folded)
        print_text(printer, labels_of(printer, row));
    print_break(printer);
    size_t start = print_separator(printer);
    text_add(printer->out, slice_from(between, 1));
    for (size_t i = 0; i < stack.depth; i++) {
        if (i)
            text_add(printer->out, between);
        print_name(printer, stack.items[root_first ? stack.depth - 1 - i : i]);
    }
    printer_guard(printer, start);
    if (folded)
        print_text(printer, labels_of(printer, row));
    return print_line_end(printer);
}

/* Sorted rows have their stacks all over memory. Fetched together, the waits overlap. */
static void prefetch_stacks(const struct view *view, const struct traces *traces, size_t first)
{
    for (size_t i = first; i < MIN(first + ROWS_AHEAD, traces->rows.count); i++)
        stacks_prefetch(view->samples->stacks,
                        view_sample(view, traces->rows.items[i].sample)->stack);
}

static bool print_traces(struct printer *printer)
{
    const char *heading = printer->settings->invert ? "STACK, root first" : "STACK, leaf first";
    struct traces traces = {.key = TRACES_BY_LABELS};
    bool going = traces_build(&traces, printer->view);
    traces_sort(&traces, printer->view);
    printer_choose_weights(printer);
    going =
        going && print_head(printer, &(struct headings){NULL, "stack\tlabels", "weight", heading});
    uint32_t *buffer = view_buffer(printer->view);
    size_t room = printer->settings->limit;
    for (size_t i = 0; going && room && i < traces.rows.count; i++) {
        if (i % ROWS_AHEAD == 0)
            prefetch_stacks(printer->view, &traces, i);
        if (settings_drop_row(printer->settings, printer->view,
                              &(struct row){.total = traces.rows.items[i].weight}))
            continue;
        room--;
        going = print_trace(printer, &traces.rows.items[i], buffer);
    }
    free(buffer);
    traces_free(&traces);
    return going;
}

const struct report traces_report = {"traces", .print = print_traces, .has_means = true,
                                     .drops_negative = true};
