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
    if (!symbol.perf_name.length)
        symbol.perf_name = symbol.name;
    if (slice_is(symbol.name, "_text") || (slice_is(symbol.name, "_stext") && !table->text))
        table->text = symbol.address;
    table->is_kernel |= slice_is(symbol.name, "start_kernel");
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

static size_t leading_underscores(struct slice name)
{
    size_t count = 0;
    while (count < name.length && name.start[count] == '_')
        count++;
    return count;
}

/* Whether perf prefers an alias to one that came before it. It stretches the last of those with no
 * size up to the next symbol, and then goes by size, binding, underscores and length. */
static bool perf_prefers(const struct symbol *later, const struct symbol *earlier, bool is_last)
{
    bool sized = later->size || is_last;
    if (sized != (earlier->size > 0))
        return sized;
    if (later->weak != earlier->weak)
        return earlier->weak;
    if (later->local != earlier->local)
        return earlier->local;
    if (leading_underscores(later->name) != leading_underscores(earlier->name))
        return leading_underscores(later->name) < leading_underscores(earlier->name);
    return later->perf_name.length > earlier->perf_name.length;
}

static struct symbol join_aliases(const struct symbol *aliases, size_t count)
{
    const struct symbol *for_gprof = aliases, *for_perf = aliases;
    uint64_t size = aliases->size;
    for (size_t i = 1; i < count; i++) {
        if (rank(&aliases[i]) < rank(for_gprof))
            for_gprof = &aliases[i];
        if (perf_prefers(&aliases[i], for_perf, i + 1 == count))
            for_perf = &aliases[i];
        size = MAX(size, aliases[i].size);
    }
    struct symbol joined = *for_gprof;
    joined.perf_name = for_perf->perf_name;
    joined.size = size;
    return joined;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void symbol_table_finish(struct symbol_table *table)
{
    struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count;
    size_t sorted = 1; /* kallsyms is long, and in order already */
    while (sorted < count && symbols[sorted - 1].address <= symbols[sorted].address)
        sorted++;
    if (sorted < count)
        qsort(symbols, count, sizeof *symbols, compare_symbols);
    table->symbols.count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && symbols[end].address == symbols[first].address)
            end++;
        symbols[table->symbols.count++] = join_aliases(symbols + first, end - first);
    }
    table->is_kernel &= table->text != 0;
    table->finished = true;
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
    symbol->weak = *type == 'W' || *type == 'w';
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
        bool defined = parse_listing_line(line, &symbol, &type);
        symbol_table_mention(table, defined ? symbol.name
                                            : slice_from(line, slice_find_last(line, " ") + 1));
        if (!defined)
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
           error_set(error, "neither an ELF or Mach-O file nor an nm listing with functions in it; "
                            "for a program in "
                            "another format, pass the output of `nm PROGRAM` with --symbols");
}

void symbol_table_read_jit_map(struct symbol_table *table, struct slice map)
{
    struct id_map known = {0};
    struct slice line, start, size;
    while (slice_take_line(&map, &line)) {
        struct symbol symbol = {0};
        if (!slice_take_word(&line, &start) || !parse_hex(start, &symbol.address) ||
            !slice_take_word(&line, &size) || !parse_hex(size, &symbol.size) || !symbol.size)
            continue;
        symbol.name = symbol.perf_name = slice_trim(line);
        /* New code may take the place of old. */
        uint32_t index = id_map_add(&known, symbol.address, (uint32_t)table->symbols.count);
        VEC_PAD(&table->symbols, (size_t)index + 1);
        table->symbols.items[index] = symbol;
    }
    id_map_free(&known);
    symbol_table_finish(table);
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
