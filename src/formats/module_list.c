#include "ncprof/formats/module_list.h"

#include "ncprof/base/limits.h"

void module_list_add(module_list *list, struct builder *builder, struct module module)
{
    if (builder_within(builder, list->count + 1, LIMIT_ITEMS, "modules"))
        VEC_PUSH(list, module);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct module *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->limit > b->limit) - (a->limit < b->limit);
}

void module_list_sort(module_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_ranges);
}

const struct module *module_list_before(const module_list *list, uint64_t address)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &list->items[low - 1] : NULL;
}
