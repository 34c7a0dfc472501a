/* The program behind a module of a loaded profile: its instructions, functions and lines. One
 * thread uses it at a time. */
#ifndef NCPROF_SYMBOLS_CODE_H
#define NCPROF_SYMBOLS_CODE_H

#include "ncprof/model/profile.h"
#include "ncprof/symbols/table.h"

struct code;

/* A line of 0 is unknown. The strings last until the code is closed. */
struct code_line {
    struct slice file; /* of the innermost inlined function */
    uint32_t line;
    struct slice outer_file; /* of the function that holds the instruction */
    uint32_t outer_line;
};

/* Opens the program that gave the module its symbols, or else a file with its build id at its own
 * path or in perf's cache. It serves every mapping of that file. NULL with the error set. */
struct code *code_open(const struct profile *profile, uint32_t module, struct error *error);

const char *code_path(const struct code *code);
/* "x86_64", "x86_64h", "i386", "arm64", "arm64e", "arm", "riscv64", or empty. */
const char *code_architecture(const struct code *code);

/* The program's own address for that of a location in `module`. The rest take such addresses. */
uint64_t code_address(const struct code *code, const struct module *module, uint64_t sampled);

/* The function that holds the address, with a size that is never 0. False if there is none. */
bool code_function(const struct code *code, uint64_t address, struct symbol *function);

/* Appends instructions. False if the file lacks them, as a debug file does. */
bool code_bytes(const struct code *code, uint64_t address, uint64_t size, struct text *out);

/* Ask for many at once: with a Mach-O file, each call runs another program. */
void code_lines(struct code *code, const uint64_t *addresses, size_t count,
                struct code_line *lines);

/* `code` may be NULL. */
void code_close(struct code *code);

#endif
