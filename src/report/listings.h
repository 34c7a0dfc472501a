/* What --list, --disasm and --peek share: each prints a listing for every function that matches. */
#ifndef NCPROF_REPORT_LISTINGS_H
#define NCPROF_REPORT_LISTINGS_H

#include "printer.h"

/* Chooses the columns, and returns the order of listings, which start with a row and are `stride`
 * bytes apart. The caller frees it. */
uint32_t *printer_order_listings(struct printer *printer, const void *listings, size_t stride,
                                 size_t count);
/* A copy, for the caller to free, of those of a listing's lines or instructions that the settings
 * keep. Each starts with its row. */
void *printer_kept_parts(const struct printer *printer, const void *parts, size_t stride,
                         size_t *count);
void print_listing_head(struct printer *printer, const struct row *own);
void print_no_match(struct printer *printer);

#endif
