#include "ncprof/symbols/table.h"

#include "ncprof/base/number.h"

/* Sections, the assembler's labels, and the marks between code and data on ARM and RISC-V. */
static bool is_mark(struct slice name)
{
    return !name.length || slice_starts(name, ".text") || slice_starts(name, ".L") ||
           slice_starts(name, "$x") || slice_starts(name, "$d") || slice_starts(name, "$a") ||
           slice_starts(name, "$t");
}

void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
    symbol.order = (uint32_t)table->symbols.count;
    if (slice_is(symbol.name, "etext") || slice_is(symbol.name, "_etext") ||
        slice_is(symbol.name, "__etext"))
        table->etext = symbol.address;
    else if (!symbol.local || !is_mark(symbol.name))
        VEC_PUSH(&table->symbols, symbol);
}

void symbol_table_mention(struct symbol_table *table, struct slice name)
{
    table->glibc |= slice_starts(name, "__libc_start_main");
}

/* Of aliases, the lowest ranks first: global names, then those that are not reserved. */
static int rank(const struct symbol *symbol)
{
    return 4 * symbol->local + slice_starts(symbol->name, "_") + slice_starts(symbol->name, "__");
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    return (a->order > b->order) - (a->order < b->order);
}

void symbol_table_finish(struct symbol_table *table)
{
    struct symbol *symbols = table->symbols.items;
    if (!table->symbols.count)
        return;
    qsort(symbols, table->symbols.count, sizeof *symbols, compare_symbols);
    size_t last = 0;
    for (size_t i = 1; i < table->symbols.count; i++) {
        if (symbols[i].address == symbols[last].address)
            symbols[last].size = MAX(symbols[last].size, symbols[i].size);
        else
            symbols[++last] = symbols[i];
    }
    table->symbols.count = last + 1;
}

/* "ADDRESS [SIZE] TYPE NAME", and with nm -l a tab and a place in the source. */
static bool parse_listing_line(struct slice line, struct symbol *symbol, char *type)
{
    struct slice word;
    if (!slice_take_word(&line, &word) || word.length < 4 || !parse_hex(word, &symbol->address) ||
        !slice_take_word(&line, &word))
        return false;
    if (word.length > 1 && (!parse_hex(word, &symbol->size) || !slice_take_word(&line, &word)))
        return false;
    line = slice_trim(line);
    if (word.length != 1 || !slice_take_field(&line, '\t', &symbol->name))
        return false;
    *type = word.start[0];
    symbol->local = *type == 't';
    return true;
}

/* The code ends at the first data past the last function. Weak symbols do not count as functions
 * here, since nm marks weak data with the same letter. */
static uint64_t end_of_code(const value_vec *data, uint64_t last_function)
{
    uint64_t end = 0;
    for (size_t i = 0; i < data->count; i++) {
        uint64_t address = (uint64_t)data->items[i];
        if (address > last_function && (!end || address < end))
            end = address;
    }
    return end;
}

bool symbol_table_read_listing(struct symbol_table *table, struct slice listing,
                               struct error *error)
{
    value_vec data = {0};
    uint64_t last_function = 0;
    struct slice line;
    while (slice_take_line(&listing, &line)) {
        struct symbol symbol = {0};
        char type;
        symbol_table_mention(table, slice_from(line, slice_find_last(line, " ") + 1));
        if (!parse_listing_line(line, &symbol, &type))
            continue;
        if (type == 'T' || type == 't')
            last_function = MAX(last_function, symbol.address);
        if (type && strchr("TtWwi", type))
            symbol_table_add(table, symbol);
        else if (type && strchr("BbDdRr", type))
            VEC_PUSH(&data, (int64_t)symbol.address);
    }
    table->end = end_of_code(&data, last_function);
    VEC_FREE(&data);
    symbol_table_finish(table);
    return table->symbols.count ||
           error_set(error,
                     "neither an ELF file nor an nm listing with functions in it; for a program in "
                     "another format, pass the output of `nm PROGRAM` with --symbols");
}

uint32_t symbol_table_before(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0;
    size_t high = table->symbols.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (uint32_t)low - 1 : NO_INDEX;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    uint32_t index = symbol_table_before(table, address);
    if (index == NO_INDEX)
        return NULL;
    const struct symbol *symbol = &table->symbols.items[index];
    if (symbol->size)
        return address - symbol->address < symbol->size ? symbol : NULL;
    if (table->end)
        return address < table->end ? symbol : NULL;
    /* Nothing bounds the last function, but a far address is surely another module's. */
    return index + 1 < table->symbols.count || address - symbol->address < 0x10000 ? symbol : NULL;
}
