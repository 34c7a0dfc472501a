/* A memory map, as /proc/PID/maps has it or in brief:
 *
 *     00400000-00fcb000 r-xp 00000000 08:01 1531 /bin/server
 *     00400000-00fcb000: /bin/server (@1000) BUILDID
 */
#include "legacy.h"

#define LONGEST_PATH 4096

static bool take_range(struct slice *line, struct module *module)
{
    struct slice rest = *line;
    if (!take_hex(&rest, &module->start) || !slice_take_prefix(&rest, "-") ||
        !take_hex(&rest, &module->limit) || module->limit < module->start)
        return false;
    slice_take_prefix(&rest, ":");
    if (rest.length && !is_blank(rest.start[0]))
        return false;
    *line = slice_trim_start(rest);
    return true;
}

/* Takes the permissions if they are there. */
static bool take_executable(struct slice *line)
{
    struct slice rest = *line, word;
    if (!slice_take_word(&rest, &word) || word.length < 3 || word.length > 4)
        return true;
    for (size_t i = 0; i < word.length; i++)
        if (!word.start[i] || !strchr("-rwxps", word.start[i]))
            return true;
    *line = rest;
    return slice_contains(word, "x");
}

/* The offset, the device and the inode. */
static bool take_file_position(struct slice *line, uint64_t *offset)
{
    struct slice rest = *line, position, device, inode;
    if (!slice_take_word(&rest, &position) || !slice_take_word(&rest, &device) ||
        !slice_take_word(&rest, &inode) || !slice_contains(device, ":") ||
        !is_digit(inode.start[0]) || !parse_hex(position, offset))
        return false;
    *line = rest;
    return true;
}

static void take_brief_ending(struct builder *builder, struct slice *line, struct module *module)
{
    struct slice rest = *line, word;
    uint64_t number;
    if (slice_take_last_word(&rest, &word) && slice_trim(rest).length &&
        parse_hex(slice_head(word, 8), &number)) {
        module->build_id = builder_string(builder, word);
        *line = rest;
    }
    rest = *line;
    if (slice_take_last_word(&rest, &word) && slice_take_prefix(&word, "(@") &&
        slice_take_suffix(&word, ")") && parse_hex(word, &module->offset))
        *line = rest;
}

static bool read_variable(struct memory_map *map, struct builder *builder, struct slice line)
{
    size_t equals = slice_find(line, "=");
    struct slice name = slice_trim(slice_head(line, equals));
    if (equals == SLICE_NOT_FOUND || !name.length || slice_contains(name, " "))
        return false;
    uint32_t variable = interner_add(&map->variables, name);
    VEC_PAD(&map->values, (size_t)variable + 1);
    struct slice value = slice_head(slice_trim(slice_from(line, equals + 1)), LONGEST_PATH);
    map->values.items[variable] = builder_string(builder, value);
    return true;
}

static string_id path_of(const struct memory_map *map, struct builder *builder, struct slice path)
{
    struct slice name = slice_head(path, slice_find(path, "/"));
    uint32_t variable =
        slice_take_prefix(&name, "$") ? interner_find(&map->variables, name) : NO_INDEX;
    if (variable == NO_INDEX)
        return builder_string(builder, path);
    return builder_format(builder, "%s%.*s",
                          builder_text(builder, map->values.items[variable]).start,
                          SLICE_ARGS(slice_from(path, name.length + 1)));
}

bool memory_map_read_line(struct memory_map *map, struct builder *builder, struct slice line)
{
    struct module module = {0};
    if (slice_contains(line, "--- Memory map: ---") || slice_contains(line, "MAPPED_LIBRARIES:"))
        return true;
    if (read_variable(map, builder, line))
        return true;
    if (!take_range(&line, &module)) {
        /* A log puts FILE:LINE] first. */
        line = slice_trim_start(slice_from(line, slice_find(line, "] ") + 1));
        if (!take_range(&line, &module))
            return false;
    }
    if (!take_executable(&line))
        return true;
    if (!take_file_position(&line, &module.offset))
        take_brief_ending(builder, &line, &module);
    module.path = path_of(map, builder, slice_trim(line));
    module_list_add(&map->modules, builder, module);
    return true;
}

/* Code that was moved to huge pages leaves a nameless mapping just before the rest of its file. */
static void adopt_huge_pages(const struct builder *builder, struct module *module,
                             const struct module *next)
{
    uint64_t size = module->limit - module->start;
    bool nameless =
        !module->path || slice_starts(builder_text(builder, module->path), "/anon_hugepage");
    if (nameless && module->limit == next->start && next->offset >= size)
        *module = (struct module){module->start, module->limit, next->offset - size, next->path,
                                  .build_id = next->build_id};
}

void memory_map_finish(struct memory_map *map, struct builder *builder)
{
    struct module *modules = map->modules.items;
    size_t count = map->modules.count;
    module_list_sort(&map->modules);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count)
            adopt_huge_pages(builder, &modules[i], &modules[i + 1]);
        if (modules[i].path)
            builder_module(builder, modules[i]);
    }
}

struct module memory_map_find(const struct memory_map *map, uint64_t address)
{
    const struct module *module = module_list_before(&map->modules, address);
    return module && address < module->limit ? *module : (struct module){0};
}
