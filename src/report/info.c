/* --info. */
#include "printer.h"

#include "ncprof/present/facts.h"

#define KEY_WIDTH 14

static bool print_info(struct printer *printer)
{
    struct summary summary;
    view_need_stacks(printer->view);
    if (!summary_build(&summary, printer->view))
        return false;
    fact_list facts;
    facts_build(&facts, printer->view, &summary, !printer->form->for_people);
    if (!printer->form->for_people)
        print_head(printer, &(struct headings){.fields_before = "key\tvalue"});
    for (size_t i = 0; i < facts.count; i++) {
        struct slice key = slice_of(facts.items[i].key);
        print_text(printer, key);
        if (printer->form->for_people && key.length < KEY_WIDTH)
            text_add_repeated(printer->out, ' ', KEY_WIDTH - key.length);
        print_text(printer, text_slice(&facts.items[i].value));
        print_line_end(printer);
    }
    facts_free(&facts);
    return !printer->error->failed;
}

const struct report info_report = {"info", .print = print_info};
