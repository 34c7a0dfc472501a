#include "program.h"

#include <ctype.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"
#define DSYM_CONTENTS ".dSYM/Contents/Resources/DWARF/"
#define CHECKSUM_BLOCK_BYTES ((uint64_t)1 << 20)

bool is_same_build_id(struct slice recorded, struct slice own)
{
    size_t matched = 0;
    for (size_t i = 0; i < recorded.length; i++) {
        if (recorded.start[i] == '-')
            continue;
        int wanted = matched < own.length ? own.start[matched++] : '0';
        if (tolower((unsigned char)recorded.start[i]) != wanted)
            return false;
    }
    return own.length && matched == own.length;
}

static bool links_to(const struct image *code, const struct image *debug)
{
    if (!code->debug_link || debug->kind != IMAGE_ELF)
        return false;
    struct text block = {0};
    uLong checksum = 0;
    uint64_t size = (uint64_t)debug->status.st_size;
    for (uint64_t at = 0; at < size; at += CHECKSUM_BLOCK_BYTES) {
        text_clear(&block);
        image_read(debug, at, MIN(size - at, CHECKSUM_BLOCK_BYTES), &block);
        checksum = crc32(checksum, (const Bytef *)block.bytes, (uInt)block.length);
    }
    text_free(&block);
    return checksum == code->debug_checksum;
}

bool is_same_build(const struct image *a, const struct image *b)
{
    if (a->build_id.length || b->build_id.length)
        return slice_equal(text_slice(&a->build_id), text_slice(&b->build_id));
    return links_to(a, b) || links_to(b, a);
}

static int debug_worth(const struct image *image)
{
    return 2 * image->has_debug_info + !image->table.stripped;
}

bool program_take(struct program *program, struct image *image)
{
    if (!program->path)
        program->path = image->path;
    if (!program->code || (image->has_code && !program->code->has_code))
        program->code = image;
    if (!program->debug || debug_worth(image) > debug_worth(program->debug))
        program->debug = image;
    return program->code == image || program->debug == image;
}

bool search_wants(const struct search *search, const struct image *image)
{
    if (search->program->code)
        return is_same_build(search->program->code, image);
    return is_same_build_id(search->build_id, text_slice(&image->build_id));
}

void search_file(struct search *search, const char *format, ...)
{
    struct program *program = search->program;
    if (program->code && program->code->has_code && program->debug->has_debug_info)
        return;
    struct text path = {0};
    TEXT_FORMAT_REST(&path, format);
    struct error absent = {0};
    size_t before = search->images->count;
    size_t kept = before;
    images_open(search->images, text_string(&path), &absent);
    for (size_t i = before; i < search->images->count; i++)
        if (search_wants(search, search->images->items[i]) &&
            program_take(program, search->images->items[i]))
            kept = i + 1;
    images_truncate(search->images, kept);
    error_clear(&absent);
    text_free(&path);
}

/* A recorded id becomes part of a path, so it must be nothing but an id. */
static bool add_build_id_path(struct slice build_id, struct text *path)
{
    text_add_string(path, "/.build-id/");
    for (size_t i = 0; i < build_id.length; i++) {
        if (!isxdigit((unsigned char)build_id.start[i]))
            return false;
        text_add_string(path, i == 2 ? "/" : "");
        text_add_char(path, (char)tolower((unsigned char)build_id.start[i]));
    }
    return build_id.length > 2;
}

bool add_cache_path(struct slice build_id, struct text *path)
{
    const char *cache = getenv("PERF_BUILDID_DIR");
    const char *home = getenv("HOME");
    if (cache && cache[0])
        text_add_string(path, cache);
    else if (home)
        text_format(path, "%s/.debug", home);
    return path->length && add_build_id_path(build_id, path);
}

void search_by_build_id(struct search *search)
{
    /* In the caches of old versions of perf, an entry is the file itself. */
    static const char *const entries[] = {"/elf", "/debug", "/vdso", ""};
    struct text path = {0};
    if (add_cache_path(search->build_id, &path))
        for (size_t i = 0; i < COUNT_OF(entries); i++)
            search_file(search, "%s%s", text_string(&path), entries[i]);
    text_clear(&path);
    const struct image *code = search->program->code;
    if (add_build_id_path(code ? text_slice(&code->build_id) : search->build_id, &path))
        search_file(search, DEBUG_FOLDER "%s.debug", text_string(&path));
    text_free(&path);
}

/* Shop has Shop.dSYM, and Shop.app/Contents/MacOS/Shop has Shop.app.dSYM. */
static void search_for_dsym(struct search *search, struct slice path)
{
    struct slice name = slice_base_name(path);
    for (; path.length; path = slice_head(path, slice_find_last(path, "/")))
        search_file(search, "%.*s" DSYM_CONTENTS "%.*s", SLICE_ARGS(path), SLICE_ARGS(name));
}

/* The places where GDB looks. A link is a file's name, and is not followed into other folders. */
static void follow_debug_link(struct search *search, struct slice path, const char *link)
{
    struct slice folder = slice_head(path, slice_find_last(path, "/"));
    if (!link || strchr(link, '/'))
        return;
    search_file(search, "%.*s/%s", SLICE_ARGS(folder), link);
    search_file(search, "%.*s/.debug/%s", SLICE_ARGS(folder), link);
    search_file(search, DEBUG_FOLDER "%.*s/%s", SLICE_ARGS(folder), link);
}

void search_beside(struct search *search, const char *path)
{
    const struct image *code = search->program->code;
    char *whole = code ? realpath(path, NULL) : NULL;
    if (whole && code->kind == IMAGE_MACH_O)
        search_for_dsym(search, slice_of(whole));
    else if (whole)
        follow_debug_link(search, slice_of(whole), code->debug_link);
    free(whole);
}

void program_read_symbols(const struct program *program)
{
    struct image *image = program_symbol_image(program);
    if (image->kind == IMAGE_ELF && !image->table.finished)
        elf_read_symbols(image);
    if (image->kind == IMAGE_MACH_O && !image->table.finished)
        mach_o_read_symbols(image);
    if (program->code->kind == IMAGE_ELF && !program->code->stubs.finished)
        elf_read_stubs(program->code);
}

const struct symbol *program_symbol(const struct program *program, uint64_t address)
{
    const struct symbol *stub = symbol_table_find(&program->code->stubs, address);
    return stub ? stub : symbol_table_find(&program_symbol_image(program)->table, address);
}

static uint64_t address_in_segment(const struct image *image, const struct segment *segment,
                                   enum address_kind kind, const struct module *module,
                                   uint64_t address)
{
    uint64_t offset = address - module->start + module->offset;
    if (kind == ADDRESS_RELATIVE || image->kind == IMAGE_MACH_O)
        return offset + image->first_address;
    if (kind == ADDRESS_MAPPED && (image->fixed || (!module->start && !module->offset)))
        return address;
    return offset - segment->offset + segment->address;
}

bool program_address(const struct program *program, const struct symbol_request *request,
                     const struct module *module, uint64_t *address)
{
    const struct image *image = program->code;
    const struct symbol_table *table = &program_symbol_image(program)->table;
    if (table->is_kernel && request->addresses != ADDRESS_RELATIVE) {
        /* Each boot puts the kernel at another address. */
        if (request->kernel_text)
            *address += table->text - request->kernel_text;
        return true;
    }
    for (size_t i = 0; i < image->segments.count; i++) {
        const struct segment *segment = &image->segments.items[i];
        uint64_t own = address_in_segment(image, segment, request->addresses, module, *address);
        if (own - segment->address < segment->size) {
            *address = own;
            return true;
        }
    }
    /* A listing does not say how the file is mapped. Either its addresses are absolute, or they are
     * offsets in the file, as GNU ld lays out position-independent code. */
    if (image->kind == IMAGE_LISTING && !image->fixed && !symbol_table_find(table, *address))
        *address += module->offset - module->start;
    return image->kind == IMAGE_LISTING;
}
