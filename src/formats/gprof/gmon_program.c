/* A gmon.out holds no name or build id, so its addresses must show whether a program wrote it. */
#include <inttypes.h>

#include "gmon.h"
#include "ncprof/symbols/symbols.h"

/* A function counts its call within so many bytes of its start. */
#define LONGEST_PROLOGUE 96
#define ENOUGH_FITTING 0.9
#define TIE_BREAK 1e-9

enum fit {
    FIT_NONE,
    FIT_LIKELY,
    FIT_EXACT
};

/* The share of arcs that end in a prologue; with no arcs, of bins that lie in a function. */
static double share_fitting(const struct gmon *gmon, const struct symbol_table *table)
{
    size_t count = gmon->arcs.count ? gmon->arcs.count : gmon->bins.count;
    size_t fitting = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t address =
            gmon->arcs.count ? gmon->arcs.items[i].callee : gmon->bins.items[i].limit - 1;
        const struct symbol *symbol = symbol_table_find(table, address);
        fitting += symbol && (!gmon->arcs.count || address - symbol->address <= LONGEST_PROLOGUE);
    }
    return count ? (double)fitting / (double)count : 1;
}

/* C libraries profile up to etext, which they round up to a few bytes. */
static bool ends_at_etext(const struct gmon *gmon, const struct symbol_table *table)
{
    for (uint64_t step = table->glibc ? 4 : 1; step <= (table->glibc ? 4 : 16); step *= 2)
        if (table->etext && gmon->high == (table->etext + step - 1) / step * step)
            return true;
    return false;
}

/* glibc starts at the first byte of the program or at _start, unless the program says otherwise. */
static bool has_chosen_range(const struct gmon *gmon, const struct symbol_table *table)
{
    const struct symbol *first = symbol_table_find(table, gmon->low);
    return !gmon->high || (first && !slice_is(first->name, "_start"));
}

static enum fit judge(const struct gmon *gmon, const struct symbol_table *table, double fitting)
{
    if (table->stripped || !table->symbols.count)
        return FIT_NONE;
    if (ends_at_etext(gmon, table))
        return fitting > 1 - ENOUGH_FITTING ? FIT_EXACT : FIT_NONE;
    if (table->glibc && !has_chosen_range(gmon, table))
        return FIT_NONE;
    return fitting >= ENOUGH_FITTING ? FIT_LIKELY : FIT_NONE;
}

static void refuse(const struct gmon *gmon, const struct symbol_table *table, const char *path,
                   struct error *error)
{
    if (table->stripped || !table->symbols.count)
        error_record(error,
                     "%s is stripped of its symbols: pass a copy that has them, or its debug "
                     "file",
                     path);
    else if (table->glibc && !table->etext)
        error_record(error, "%s is the wrong program: it was not linked with -pg", path);
    else if (table->etext && gmon->high && !ends_at_etext(gmon, table))
        error_record(error,
                     "%s is the wrong program, or was rebuilt since it ran: its code ends at "
                     "0x%" PRIx64 ", and the profiled code at 0x%" PRIx64,
                     path, table->etext, gmon->high);
    else
        error_record(error,
                     "%s is the wrong program, or was rebuilt since it ran: the profile's "
                     "addresses do not match its functions",
                     path);
}

static struct slice folder_of(const char *path)
{
    struct slice folder = slice_of(path);
    folder.length -= slice_base_name(folder).length;
    slice_take_prefix(&folder, "./");
    return folder;
}

const struct symbol_table *gmon_find_program(const struct gmon *gmon, struct loader *loader)
{
    const struct symbols *symbols = loader->options->symbols;
    if (!symbols || !symbols_count(symbols)) {
        error_record(loader->error,
                     "a gmon.out holds no symbols: name the program too, as in `ncprof ./program "
                     "gmon.out`, or pass the output of `nm program` with --symbols");
        return NULL;
    }
    size_t chosen = 0;
    enum fit chosen_fit = FIT_NONE;
    double best = 0;
    for (size_t i = 0; i < symbols_count(symbols); i++) {
        double fitting = share_fitting(gmon, symbols_table(symbols, i));
        enum fit fit = judge(gmon, symbols_table(symbols, i), fitting);
        /* Two builds may fit equally, as in a comparison. The one beside the profile is meant. */
        bool beside = slice_equal(folder_of(symbols_path(symbols, i)), folder_of(loader->path));
        double score = 2 * (int)fit + fitting + (beside ? TIE_BREAK : 0);
        if (fit != FIT_NONE && score > best) {
            chosen = i;
            chosen_fit = fit;
            best = score;
        }
    }
    const char *path = symbols_path(symbols, chosen);
    if (chosen_fit == FIT_NONE) {
        refuse(gmon, symbols_table(symbols, chosen), path, loader->error);
        return NULL;
    }
    if (chosen_fit == FIT_LIKELY)
        builder_note(loader->builder,
                     "the profile does not end where the code of %s does, so it "
                     "is not certain that this is the program that ran",
                     path);
    builder_detail(loader->builder, "program", slice_of(path));
    return symbols_table(symbols, chosen);
}
