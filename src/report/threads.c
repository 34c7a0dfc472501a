/* --threads. */
#include "printer.h"

#include "ncprof/present/threads.h"

/* A longer name pushes its own row's last cell to the right, and no other's. */
#define WIDEST_NAME 44

static size_t name_width(struct printer *printer, const struct thread_table *table, size_t count)
{
    size_t widest = strlen("THREAD");
    for (size_t i = 0; i < count; i++) {
        text_clear(&printer->scratch);
        describe_thread_row(printer->view, table, &table->rows.items[i], &printer->scratch);
        if (printer->scratch.length <= WIDEST_NAME)
            widest = MAX(widest, printer->scratch.length);
    }
    return widest;
}

static void print_padded(struct printer *printer, struct slice raw, size_t width)
{
    print_text(printer, raw);
    if (printer->form->for_people && raw.length < width)
        text_add_repeated(printer->out, ' ', width - raw.length);
}

static bool print_thread_row(struct printer *printer, const struct thread_table *table,
                             const struct thread_row *row, size_t width)
{
    const struct view *view = printer->view;
    bool for_people = printer->form->for_people;
    enum state state = thread_row_leader(table, row)->usual.state;
    struct row figures = {.total = row->weight, .calls = CALLS_UNKNOWN};
    int names = printer->settings->names;
    if (names == UNCHOSEN)
        names = for_people ? NAMES_SHORT : NAMES_FULL;
    struct text cell = {0};
    if (for_people)
        print_figures(printer, &figures);
    if (for_people && table->has_states)
        print_padded(printer, slice_of(state_word(state)), STATE_WORD_WIDTH);
    if (row->count)
        text_add_integer(&cell, row->count);
    print_field(printer, text_slice(&cell));
    text_clear(&cell);
    describe_thread_row(view, table, row, &cell);
    print_padded(printer, text_slice(&cell), width);
    print_field(printer, slice_of(state == STATE_UNKNOWN ? "" : state_word(state)));
    text_clear(&cell);
    describe_row_doing(view, table, row, (enum name_style)names, &cell);
    print_text(printer, text_slice(&cell));
    if (!for_people)
        print_figures(printer, &figures);
    text_free(&cell);
    return print_line_end(printer);
}

static bool print_threads(struct printer *printer)
{
    struct thread_table table;
    struct text words = {0};
    bool going = thread_table_build(&table, printer->view);
    size_t count = MIN(table.rows.count, printer->settings->limit);
    size_t width = name_width(printer, &table, count);
    text_format(&words, "%s%-*s  DOING", table.has_states ? "STATE    " : "", (int)width, "THREAD");
    printer_choose_weights(printer);
    going = going && print_head(printer, &(struct headings){"count\tthread\tstate\tdoing", NULL,
                                                            "weight", text_string(&words)});
    for (size_t i = 0; going && i < count; i++)
        going = print_thread_row(printer, &table, &table.rows.items[i], width);
    text_clear(&words);
    if (table.rows.count)
        describe_thread_counts(printer->view, &table, &words);
    else
        text_add_string(&words, "No sample in this view has a thread");
    print_remark(printer, "%s", text_string(&words));
    text_clear(&words);
    describe_suspects(&table, &words);
    if (words.length)
        print_remark(printer, "%s", text_string(&words));
    text_free(&words);
    thread_table_free(&table);
    return going;
}

const struct report threads_report = {"threads", .print = print_threads};
