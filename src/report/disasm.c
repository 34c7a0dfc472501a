/* --disasm. */
#include "listings.h"

#include <inttypes.h>

#include "ncprof/present/assembly_rows.h"
#include "ncprof/present/source.h"

#define CONTEXT_INSTRUCTIONS 5
#define ADDRESS_WIDTH 8

static bool print_instruction_fields(struct printer *printer, uint32_t group,
                                     const struct assembly_row *row)
{
    if (!row->instruction && !row->figures)
        return true;
    print_text(printer, printer_raw_name(printer, group));
    print_separator(printer);
    if (row->instruction)
        text_format(printer->out, "0x%" PRIx64, row->instruction->address);
    struct row none = {.group = group, .calls = CALLS_UNKNOWN};
    print_figures(printer, row->figures ? row->figures : &none);
    print_text(printer, row->text);
    print_separator(printer);
    if (row->line)
        text_add_integer(printer->out, row->line);
    return print_line_end(printer);
}

static bool print_assembly_row(struct printer *printer, const struct assembly_row *row)
{
    print_figures(printer, row->figures);
    print_separator(printer);
    if (row->instruction)
        text_format(printer->out, "%*" PRIx64 " %c ", ADDRESS_WIDTH, row->instruction->address,
                    row->is_target ? '>' : ' ');
    source_add_printable(printer->out, row->kind == ASSEMBLY_GAP ? SLICE("     ...") : row->text,
                         printer->settings->ascii);
    return print_line_end(printer);
}

static bool print_listing(struct printer *printer, const struct assembly *assembly,
                          const struct instruction_listing *listing, struct assembly_rows *rows)
{
    print_listing_head(printer, &listing->own);
    assembly_rows_build(rows, assembly, listing, &printer->settings->source_paths,
                        CONTEXT_INSTRUCTIONS);
    bool going = true;
    for (size_t i = 0; going && i < rows->list.count; i++)
        going = printer->form->for_people
                    ? print_assembly_row(printer, &rows->list.items[i])
                    : print_instruction_fields(printer, listing->own.group, &rows->list.items[i]);
    return going;
}

/* Why the first listing has no instructions, if none has any. */
static struct slice fault_of_all(const struct assembly *assembly, const uint32_t *order)
{
    struct slice first = {0};
    for (size_t i = 0; i < assembly->table.listings.count; i++) {
        const struct instruction_listing *listing = &assembly->table.listings.items[order[i]];
        for (size_t at = 0; at < listing->count; at++) {
            struct slice fault =
                assembly->bodies.list.items[place_body(listing->rows[at].place)].fault;
            if (!fault.length)
                return fault;
            first = first.length ? first : fault;
        }
    }
    return first;
}

static bool print_assembly(struct printer *printer, const struct assembly *assembly)
{
    size_t count = assembly->table.listings.count;
    const struct instruction_listing *listings = assembly->table.listings.items;
    uint32_t *order = printer_order_listings(printer, listings, sizeof *listings, count);
    struct slice fault = fault_of_all(assembly, order);
    if (fault.length)
        error_record(printer->error, "no instructions to show: %.*s", SLICE_ARGS(fault));
    bool going = !fault.length &&
                 print_head(printer, &(struct headings){"function\taddress", "instruction\tline",
                                                        NULL, " ADDRESS   INSTRUCTION"});
    struct assembly_rows rows = {0};
    size_t printed = 0;
    for (size_t i = 0; going && i < count && printed < printer->settings->limit; i++) {
        struct instruction_listing listing = listings[order[i]];
        struct instruction_row *kept =
            printer_kept_parts(printer, listing.rows, sizeof *kept, &listing.count);
        listing.rows = kept;
        printed += listing.count > 0;
        going = !listing.count || print_listing(printer, assembly, &listing, &rows);
        free(kept);
    }
    if (!printed) {
        print_no_match(printer);
    } else if (going) {
        print_break(printer);
        print_remark(printer, "A sample often lands just after the instruction that stalled. "
                              "> marks the target of a jump.");
    }
    assembly_rows_free(&rows);
    free(order);
    return going;
}

static bool print_disasm(struct printer *printer)
{
    bool *marks = printer_match(printer);
    if (!marks)
        return false;
    struct assembly assembly;
    bool going =
        assembly_build(&assembly, printer->view, marks) && print_assembly(printer, &assembly);
    assembly_free(&assembly);
    free(marks);
    return going;
}

const struct report disasm_report = {"disasm", .print = print_disasm, .has_means = true,
                                     .drops_negative = true};
