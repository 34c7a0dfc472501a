/* Where the modules of a process lay in its memory, as a report lists them. */
#ifndef NCPROF_FORMATS_MODULE_LIST_H
#define NCPROF_FORMATS_MODULE_LIST_H

#include "ncprof/model/builder.h"

/* A zeroed list is empty. */
typedef VEC(struct module) module_list;

void module_list_add(module_list *list, struct builder *builder, struct module module);
void module_list_sort(module_list *list);

/* The last that starts at or before an address, in a sorted list; NULL if there is none. */
const struct module *module_list_before(const module_list *list, uint64_t address);

#endif
