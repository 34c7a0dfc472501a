/* --list. */
#include "listings.h"

#include "ncprof/present/source.h"

#define CONTEXT_LINES 5

static bool print_line_fields(struct printer *printer, const struct source_row *row)
{
    if (!row->figures)
        return true;
    print_text(printer, printer_raw_name(printer, row->figures->row.group));
    print_text(printer, profile_string(printer->view->profile, row->figures->file));
    print_separator(printer);
    text_add_integer(printer->out, row->line);
    print_figures(printer, &row->figures->row);
    print_text(printer, slice_trim(row->text));
    return print_line_end(printer);
}

static bool print_source_row(struct printer *printer, const struct source_row *row)
{
    if (!printer->form->for_people)
        return print_line_fields(printer, row);
    print_figures(printer, row->figures ? &row->figures->row : NULL);
    if (row->kind == SOURCE_FILE) {
        print_text(printer, row->text);
    } else if (row->kind == SOURCE_GAP || !row->line) {
        print_text(printer, row->kind == SOURCE_GAP ? SLICE("   ...") : SLICE("     ?"));
    } else {
        text_format(printer->out, "  %6u  ", (unsigned)row->line);
        source_add_printable(printer->out, row->text, printer->settings->ascii);
    }
    return print_line_end(printer);
}

static bool print_listing(struct printer *printer, const struct listing *listing)
{
    print_listing_head(printer, &listing->own);
    struct source source;
    source_build(&source, printer->view, listing, &printer->settings->source_paths, CONTEXT_LINES);
    bool going = true;
    for (size_t i = 0; going && i < source.rows.count; i++)
        going = print_source_row(printer, &source.rows.items[i]);
    source_free(&source);
    return going;
}

static bool print_list(struct printer *printer)
{
    bool *marks = printer_match(printer);
    if (!marks)
        return false;
    struct lines lines;
    bool going = lines_build(&lines, printer->view, marks);
    free(marks);
    size_t count = lines.listings.count;
    uint32_t *order =
        printer_order_listings(printer, lines.listings.items, sizeof *lines.listings.items, count);
    going = going && print_head(printer, &(struct headings){"function\tfile\tline", "source", NULL,
                                                            "  LINE"});
    size_t printed = 0;
    for (size_t i = 0; going && i < count && printed < printer->settings->limit; i++) {
        struct listing listing = lines.listings.items[order[i]];
        struct line_row *kept =
            printer_kept_parts(printer, listing.lines, sizeof *kept, &listing.count);
        listing.lines = kept;
        printed += listing.count > 0;
        going = !listing.count || print_listing(printer, &listing);
        free(kept);
    }
    if (!printed)
        print_no_match(printer);
    free(order);
    lines_free(&lines);
    return going;
}

const struct report list_report = {"list", .print = print_list, .has_means = true,
                                   .drops_negative = true};
