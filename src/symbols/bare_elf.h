/* The least ELF file that holds some ranges of code. Given this, any objdump reads code from any
 * kind of program, many functions in one run, and spends no time on the program's symbols. */
#ifndef NCPROF_SYMBOLS_BARE_ELF_H
#define NCPROF_SYMBOLS_BARE_ELF_H

#include "ncprof/symbols/disassemble.h"

#define BARE_ELF_MOST_RANGES 4096

/* Each range is a section, in the order given. `machine` is ELF's number for the architecture. */
void bare_elf_write(struct text *out, uint16_t machine, struct code_range *const *ranges,
                    size_t count);

#endif
