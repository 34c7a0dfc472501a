/* The builder's modules for a file's regions. Processes that load a file at different addresses
 * share one module, and so its locations are looked up once. */
#include <unistd.h>

#ifdef __linux__
#include <linux/fs.h>
#include <sys/syscall.h>
#endif

#include "perf_data.h"

#include "ncprof/base/regular.h"

struct perf_region perf_region_of(const struct perf_file *file, const struct perf_mapping *mapping)
{
    struct perf_region region;
    memcpy(&region, file->regions.keys.items[mapping->region].start, sizeof region);
    return region;
}

/* A program that is linked again often gets the same inode, but in a new generation. */
static bool is_inode_reused(const char *path, uint32_t generation)
{
    bool reused = false;
#ifdef FS_IOC_GETVERSION
    int descriptor = generation ? open_regular(path, NULL) : -1;
    long current = 0; /* the request's type; file systems fill in only an int */
    uint32_t filled;
    if (descriptor < 0)
        return false;
    /* The request is too large for the int that musl's ioctl takes. */
    if (syscall(SYS_ioctl, descriptor, FS_IOC_GETVERSION, &current) == 0) {
        memcpy(&filled, &current, sizeof filled);
        reused = filled != generation;
    }
    close(descriptor);
#else
    (void)path;
    (void)generation;
#endif
    return reused;
}

static struct perf_module make_module(const struct perf_module_table *table,
                                      const struct perf_mapping *mapping)
{
    struct perf_region region = perf_region_of(table->file, mapping);
    struct module module = {.offset = region.offset, .path = region.path};
    if (region.length) {
        module.start = mapping->start;
        module.limit = mapping->limit;
    }
    string_id listed = id_map_get(&table->file->build_ids, region.path);
    module.build_id = region.build_id || listed == NO_INDEX ? region.build_id : listed;
    uint32_t index = builder_module(table->loader->builder, module);
    const char *path = builder_text(table->loader->builder, region.path).start;
    if (region.inode && (module.build_id || !is_inode_reused(path, region.generation)))
        symbol_request_set_inode(&table->loader->symbols, index, region.inode);
    return (struct perf_module){index, module.start, region.length > 0};
}

uint32_t perf_module_of(struct perf_module_table *table, const struct perf_mapping *mapping,
                        uint64_t *address)
{
    VEC_PAD(&table->by_region, table->file->regions.keys.count);
    struct perf_module *module = &table->by_region.items[mapping->region];
    if (!module->module)
        *module = make_module(table, mapping);
    if (module->is_relocatable)
        *address += module->start - mapping->start;
    return module->module;
}
