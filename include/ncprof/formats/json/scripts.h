/* The functions of scripts, whose files are also their modules (model/namesakes.h). */
#ifndef NCPROF_FORMATS_JSON_SCRIPTS_H
#define NCPROF_FORMATS_JSON_SCRIPTS_H

#include "ncprof/model/builder.h"

/* The line and column of its start count from 1, and are 0 if unknown. */
struct script_function {
    string_id name;
    string_id file;
    uint32_t line;
    uint32_t column;
};

/* Start with only `builder` set. */
struct scripts {
    struct builder *builder;
    struct interner functions;
    VEC(struct script_code) code; /* by function */
};

/* The path that a file: URL stands for. Any other text stays as it is. */
string_id script_file(struct builder *builder, struct slice url);

uint32_t scripts_add(struct scripts *scripts, struct script_function function);
uint32_t scripts_location(struct scripts *scripts, uint32_t function, int64_t line);
void scripts_free(struct scripts *scripts);

#endif
