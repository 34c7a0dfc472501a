/* The stacks of one process, held until its `Binary Images:` have been read. Only then is it known
 * where each frame's module was loaded, and whether its name can be trusted. */
#ifndef NCPROF_FORMATS_APPLE_STACK_TABLE_H
#define NCPROF_FORMATS_APPLE_STACK_TABLE_H

#include "frames.h"
#include "images.h"
#include "ncprof/model/call_tree.h"

/* A distinct frame, as the report spells it. It has no padding. */
struct held_frame {
    uint64_t address;
    uint64_t module_start;
    uint64_t symbol_offset;
    string_id name;
    string_id module;
    string_id file;
    uint32_t line;
};

/* The samples that end at one row. */
struct held_leaf {
    int64_t count;
    uint32_t call; /* NO_INDEX for an empty stack */
    uint32_t label_set;
    enum state state;
};

/* Start with only `builder` set. */
struct stack_table {
    struct builder *builder;
    VEC(struct held_frame) frames;
    struct hash_index frame_index;
    struct call_tree calls; /* whose locations are indexes into `frames` */
    VEC(struct held_leaf) leaves;
    module_list images;
    size_t stripped_notes;
};

uint32_t stack_table_frame(struct stack_table *table, const struct apple_frame *frame);

/* Adds the leaves to the builder's first metric, and leaves the table empty with nothing to free.
 */
void stack_table_flush(struct stack_table *table);

#endif
