/* A CPU profiler may record its own signal handler just above each leaf. pprof takes any caller
 * that nearly every leaf shares for the handler, though a program with one hot loop has such a
 * caller too. So we first ask the symbols and the memory map. */
#include "legacy.h"
#include "ncprof/symbols/symbols.h"

/* One record in so many may have another caller. */
#define RECORDS_PER_EXCEPTION 32

static uint32_t caller_of(const struct legacy *legacy, const struct legacy_record *record)
{
    return record->depth < 2 ? NO_INDEX : legacy->stacks.items[record->first + 1];
}

static uint32_t find_common_caller(const struct legacy *legacy)
{
    size_t count = legacy->records.count;
    size_t *shares = allocate(legacy->places.count + 1, sizeof *shares);
    uint32_t common = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        uint32_t caller = caller_of(legacy, &legacy->records.items[i]);
        if (caller != NO_INDEX && ++shares[caller] >= count - count / RECORDS_PER_EXCEPTION)
            common = caller;
    }
    free(shares);
    return common;
}

static bool has_any(struct slice text, const char *parts)
{
    for (struct slice rest = slice_of(parts), part; slice_take_word(&rest, &part);)
        if (text.length && memmem(text.start, text.length, part.start, part.length))
            return true;
    return false;
}

static uint32_t copy_module(struct builder *to, const struct builder *from, struct module module)
{
    module.path = builder_string(to, builder_text(from, module.path));
    module.build_id = builder_string(to, builder_text(from, module.build_id));
    return module.path ? builder_module(to, module) : 0;
}

/* The profile's own addresses are named only when it is whole, so this one is looked up in a
 * profile of its own. Any fault there is reported later. */
static string_id name_from_symbols(struct legacy *legacy, uint64_t address)
{
    struct symbols *symbols = legacy->loader->options->symbols;
    struct error error = {0};
    struct builder scratch;
    if (!symbols)
        return 0;
    builder_start(&scratch, &error);
    for (size_t i = 0; i < legacy->map.modules.count; i++)
        copy_module(&scratch, legacy->builder, legacy->map.modules.items[i]);
    uint32_t module =
        copy_module(&scratch, legacy->builder, memory_map_find(&legacy->map, address));
    uint32_t location = builder_location(&scratch, module, address, NULL, 0);
    symbols_resolve(symbols, &(struct symbol_request){0}, &scratch);
    string_id name = builder_string(legacy->builder, builder_site_at(&scratch, location).name);
    profile_free(builder_finish(&scratch));
    error_clear(&error);
    return name;
}

static bool module_is(const struct legacy *legacy, struct module module, const char *parts)
{
    return has_any(slice_base_name(builder_text(legacy->builder, module.path)), parts);
}

/* Where the profiler is a shared library, the handler is in that or in the system's. */
static bool is_outside_profiler(const struct legacy *legacy, uint64_t address)
{
    struct module module = memory_map_find(&legacy->map, address);
    bool shared = false;
    for (size_t i = 0; i < legacy->map.modules.count; i++)
        shared |= module_is(legacy, legacy->map.modules.items[i], "libprofiler _and_profiler");
    return shared && module.path &&
           !module_is(legacy, module, "profiler libc. libc- libpthread ld-musl libsystem [vdso]");
}

static bool may_be_handler(struct legacy *legacy, const struct legacy_place *place)
{
    string_id name = place->name ? place->name : name_from_symbols(legacy, place->address);
    if (!name)
        return !is_outside_profiler(legacy, place->address);
    return has_any(builder_text(legacy->builder, name),
                   "prof_handler ProfileHandler ProfileData SignalHandler sighandler sigprof "
                   "sigtramp sigreturn sigaction __restore killpg");
}

void legacy_remove_signal_handler(struct legacy *legacy)
{
    uint32_t common = find_common_caller(legacy);
    memory_map_finish(&legacy->map, legacy->builder);
    if (common == NO_INDEX || !may_be_handler(legacy, &legacy->places.items[common]))
        return;
    for (size_t i = 0; i < legacy->records.count; i++)
        if (caller_of(legacy, &legacy->records.items[i]) == common)
            legacy_remove_caller(legacy, &legacy->records.items[i]);
    builder_note(legacy->builder, "a caller shared by nearly every leaf was taken for the signal "
                                  "handler and removed, as pprof does");
}
