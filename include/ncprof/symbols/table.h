/* The functions of one program, by address, as its symbol table or an nm listing gives them. A
 * zeroed table is empty. Its owner frees `symbols`. */
#ifndef NCPROF_SYMBOLS_TABLE_H
#define NCPROF_SYMBOLS_TABLE_H

#include "ncprof/base/error.h"
#include "ncprof/base/hash.h"

struct symbol {
    uint64_t address;
    uint64_t size; /* 0 if unknown: it then runs to the next symbol */
    struct slice name;
    struct slice perf_name; /* as perf spells it, if that differs; once finished, the alias that
                               perf prefers */
    uint32_t order;         /* in the file; the table sets this */
    bool local;
    bool weak;
};

struct symbol_table {
    VEC(struct symbol) symbols; /* once finished: in order of address, and one to an address */
    uint64_t end;               /* of the code, or 0 if unknown */
    uint64_t etext;             /* the linker's symbol of that name, or 0 */
    uint64_t text;              /* the address of `_text`, or else of `_stext`, or 0 */
    bool glibc;                 /* the program starts as those of the GNU C library do */
    bool stripped;              /* only the exported functions are left */
    bool is_kernel;
    bool finished;
};

/* The name is borrowed. Symbols that only mark a place are not kept. */
void symbol_table_add(struct symbol_table *table, struct symbol symbol);

/* Learns from a name that the program uses or defines. */
void symbol_table_mention(struct symbol_table *table, struct slice name);

/* Sorts, and chooses among aliases as gprof does. */
void symbol_table_finish(struct symbol_table *table);

/* Fills and finishes a table from the output of nm or from kallsyms, which must outlive it. */
bool symbol_table_read_listing(struct symbol_table *table, struct slice listing,
                               struct error *error);

/* The same from a perf-PID.map, where a JIT lists its functions as "START SIZE NAME". */
void symbol_table_read_jit_map(struct symbol_table *table, struct slice map);

/* The index of the last symbol at or before the address, or NO_INDEX. */
uint32_t symbol_table_before(const struct symbol_table *table, uint64_t address);

/* The symbol that holds the address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

#endif
