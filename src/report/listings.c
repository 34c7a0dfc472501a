#include "listings.h"

uint32_t *printer_order_listings(struct printer *printer, const void *listings, size_t stride,
                                 size_t count)
{
    static const enum column columns[] = {COLUMN_SELF,        COLUMN_TOTAL,
                                          COLUMN_TOTAL_SHARE, COLUMN_TOTAL_BEFORE,
                                          COLUMN_TOTAL_AFTER, COLUMN_COUNT};
    printer_choose(printer, certainty_of_samples(printer->view), SORT_TOTAL, columns);
    uint32_t *order = identity_order(count);
    rows_order(printer->view, listings, stride, order, count, printer->figures.sort);
    return order;
}

void *printer_kept_parts(const struct printer *printer, const void *parts, size_t stride,
                         size_t *count)
{
    char *copy = allocate(*count, stride);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        const void *part = (const char *)parts + i * stride;
        if (!settings_drop_row(printer->settings, printer->view, part))
            memcpy(copy + kept++ * stride, part, stride);
    }
    *count = kept;
    return copy;
}

void print_listing_head(struct printer *printer, const struct row *own)
{
    if (!printer->form->for_people)
        return;
    print_line_end(printer);
    print_figures(printer, own);
    print_text(printer, printer_raw_name(printer, own->group));
    print_line_end(printer);
}

void print_no_match(struct printer *printer)
{
    print_remark(printer, "Nothing in this view matches '%s'", printer->settings->report_pattern);
}
