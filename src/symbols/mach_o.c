/* Reads the load commands and the symbol table of a Mach-O file, as <mach-o/loader.h>,
 * <mach-o/fat.h> and <mach-o/nlist.h> lay them out. Only little-endian programs are read. */
#include <fcntl.h>

#include "image.h"
#include "ncprof/base/encoding.h"

#define MAGIC_32 0xfeedface
#define MAGIC_64 0xfeedfacf
#define UNIVERSAL_MAGIC_32 0xcafebabe
#define UNIVERSAL_MAGIC_64 0xcafebabf
/* A Java class has the same magic number, and then a version of at least 45. */
#define MOST_ARCHITECTURES 32

enum {
    FILE_OBJECT = 1,
    FILE_PROGRAM = 2,
    FILE_DSYM = 10
};

enum {
    COMMAND_SEGMENT_32 = 0x1,
    COMMAND_SYMBOLS = 0x2,
    COMMAND_SYMBOL_GROUPS = 0xb,
    COMMAND_SEGMENT_64 = 0x19,
    COMMAND_UUID = 0x1b,
    COMMAND_FUNCTION_STARTS = 0x26,
};

#define NAME_BYTES 16
#define UUID_BYTES 16
#define PROTECTION_EXECUTE 4
#define SECTION_HAS_INSTRUCTIONS 0x80000400
#define SYMBOL_EXTERNAL 0x01
#define SYMBOL_PRIVATE 0x10
#define SYMBOL_IN_SECTION 0x0e

struct section {
    uint64_t end;
    bool is_code;
};

struct mach_o {
    uint64_t start; /* in a universal file */
    size_t word;    /* 4 or 8 bytes */
    VEC(struct section) sections;
    uint64_t symbols, symbol_count;
    uint64_t strings, strings_size;
    uint64_t starts, starts_size; /* where the functions start, which stripping leaves */
};

/* Takes a field. What is missing reads as 0. */
static uint64_t take_field(struct slice *bytes, size_t size, bool big_endian)
{
    uint64_t value = bytes->length >= size ? number_at(*bytes, 0, size, big_endian) : 0;
    *bytes = slice_from(*bytes, size);
    return value;
}

static uint64_t take(struct slice *bytes, size_t size)
{
    return take_field(bytes, size, false);
}

static struct slice take_name(struct slice *bytes)
{
    struct slice name = slice_head(*bytes, NAME_BYTES);
    *bytes = slice_from(*bytes, NAME_BYTES);
    return slice_head(name, name.length ? strnlen(name.start, name.length) : 0);
}

/* 0 if the file is not universal. */
static size_t count_architectures(struct slice head)
{
    uint64_t magic = take_field(&head, 4, true);
    uint64_t count = take_field(&head, 4, true);
    bool universal = magic == UNIVERSAL_MAGIC_32 || magic == UNIVERSAL_MAGIC_64;
    return universal && count <= MOST_ARCHITECTURES ? count : 0;
}

bool is_mach_o(struct slice head)
{
    size_t architectures = count_architectures(head);
    uint64_t magic = take(&head, 4);
    return architectures || magic == MAGIC_32 || magic == MAGIC_64;
}

static const char *architecture_name(uint64_t type, uint64_t subtype)
{
    subtype &= 0xffffff;
    switch (type) {
    case 0x7:
        return "i386";
    case 0xc:
        return "arm";
    case 0x1000007:
        return subtype == 8 ? "x86_64h" : "x86_64";
    case 0x100000c:
        return subtype == 2 ? "arm64e" : "arm64";
    default:
        return "";
    }
}

static void read_segment(struct image *image, struct slice command)
{
    struct mach_o *file = image->mach_o;
    struct slice name = take_name(&command);
    struct segment segment = {.address = take(&command, file->word)};
    segment.size = take(&command, file->word);
    segment.offset = file->start + take(&command, file->word);
    take(&command, file->word); /* the size in the file */
    take(&command, 4);          /* the most protection that it may be given */
    if (take(&command, 4) & PROTECTION_EXECUTE)
        VEC_PUSH(&image->segments, segment);
    if (slice_is(name, "__TEXT"))
        image->first_address = segment.address;
    uint64_t count = take(&command, 4);
    take(&command, 4); /* flags */
    for (; count && command.length; count--) {
        image->has_debug_info |= slice_is(take_name(&command), "__debug_info");
        take_name(&command);
        struct section section = {.end = take(&command, file->word)};
        section.end += take(&command, file->word);
        command = slice_from(command, 4 * sizeof(uint32_t)); /* its offset and its relocations */
        section.is_code = take(&command, 4) & SECTION_HAS_INSTRUCTIONS;
        command = slice_from(command, 4 + file->word); /* reserved */
        VEC_PUSH(&file->sections, section);
    }
}

static void read_command(struct image *image, uint64_t type, struct slice command)
{
    struct mach_o *file = image->mach_o;
    if (type == COMMAND_SEGMENT_32 || type == COMMAND_SEGMENT_64) {
        read_segment(image, command);
    } else if (type == COMMAND_UUID) {
        image_set_build_id(image, slice_head(command, UUID_BYTES));
    } else if (type == COMMAND_SYMBOLS) {
        file->symbols = file->start + take(&command, 4);
        file->symbol_count = take(&command, 4);
        file->strings = file->start + take(&command, 4);
        file->strings_size = take(&command, 4);
    } else if (type == COMMAND_SYMBOL_GROUPS) {
        take(&command, 4);
        image->table.stripped =
            take(&command, 4) <= 1; /* strip leaves one local symbol of its own */
    } else if (type == COMMAND_FUNCTION_STARTS) {
        file->starts = file->start + take(&command, 4);
        file->starts_size = take(&command, 4);
    }
}

static bool read_commands(struct image *image, struct text *buffer, struct error *error)
{
    struct mach_o *file = image->mach_o;
    image_read(image, file->start, 6 * sizeof(uint32_t), buffer);
    struct slice header = text_slice(buffer);
    uint64_t magic = take(&header, 4);
    uint64_t processor = take(&header, 4);
    image->architecture = architecture_name(processor, take(&header, 4));
    uint64_t type = take(&header, 4);
    uint64_t count = take(&header, 4);
    uint64_t size = take(&header, 4);
    file->word = magic == MAGIC_64 ? 8 : 4;
    text_clear(buffer);
    if ((magic != MAGIC_32 && magic != MAGIC_64) ||
        !image_read(image, file->start + 6 * sizeof(uint32_t) + file->word, size, buffer))
        return error_at_byte(error, file->start, "the Mach-O header is damaged or cut short");
    if (type == FILE_OBJECT)
        return error_set(error, "this Mach-O file is not a linked program or library");
    for (struct slice commands = text_slice(buffer); count; count--) {
        struct slice command = commands;
        uint64_t kind = take(&command, 4);
        uint64_t length = take(&command, 4);
        if (length < 8 || length > commands.length)
            return error_at_byte(error, file->start, "the Mach-O load commands are damaged");
        read_command(image, kind, slice_head(command, length - 8));
        commands = slice_from(commands, length);
    }
    image->runnable = type == FILE_PROGRAM;
    image->has_code = type != FILE_DSYM;
    image->table.stripped &= image->has_code;
    return file->strings + file->strings_size <= (uint64_t)image->status.st_size ||
           error_set(error, "the Mach-O file is cut short");
}

static bool read_architecture(struct image *image, uint64_t start, struct error *error)
{
    image->kind = IMAGE_MACH_O;
    image->mach_o = allocate(1, sizeof *image->mach_o);
    image->mach_o->start = start;
    struct text buffer = {0};
    bool whole = read_commands(image, &buffer, error);
    text_free(&buffer);
    return whole;
}

bool mach_o_read_headers(image_vec *images, struct error *error)
{
    struct image *first = VEC_LAST(images);
    struct text table = {0};
    image_read(first, 0, 8, &table);
    size_t count = count_architectures(text_slice(&table));
    bool wide = count && number_at(text_slice(&table), 0, 4, true) == UNIVERSAL_MAGIC_64;
    size_t entry_bytes = wide ? 32 : 20;
    bool whole = image_read(first, 8, count * entry_bytes, &table) ||
                 error_set(error, "the Mach-O file is cut short");
    if (!count)
        whole = read_architecture(first, 0, error);
    for (size_t i = 0; i < count && whole; i++) {
        struct image *image = first;
        if (i) {
            image = images_add(images, first->path);
            image->descriptor = fcntl(first->descriptor, F_DUPFD_CLOEXEC, 0);
            image->status = first->status;
        }
        /* An entry starts with the processor's type and subtype. */
        uint64_t start = number_at(text_slice(&table), 8 + i * entry_bytes + 8, wide ? 8 : 4, true);
        whole = read_architecture(image, MIN(start, INT64_MAX), error);
    }
    text_free(&table);
    return whole;
}

static void add_symbol(struct image *image, struct slice *entries)
{
    const struct mach_o *file = image->mach_o;
    uint64_t string = take(entries, 4);
    uint64_t type = take(entries, 1);
    uint64_t section = take(entries, 1) - 1;
    take(entries, 2); /* the description */
    uint64_t address = take(entries, file->word);
    if ((type & ~(uint64_t)(SYMBOL_EXTERNAL | SYMBOL_PRIVATE)) != SYMBOL_IN_SECTION ||
        section >= file->sections.count || string >= image->names.length)
        return;
    struct section home = file->sections.items[section];
    struct slice name = slice_of(text_string(&image->names) + string);
    slice_take_prefix(&name, "_");
    if (home.is_code && address < home.end && address != image->first_address)
        symbol_table_add(&image->table, (struct symbol){.address = address,
                                                        .size = home.end - address,
                                                        .name = name,
                                                        .local = !(type & SYMBOL_EXTERNAL)});
}

/* A symbol has no size. It ends where the next function starts, whether that has a name or not. */
static void end_at_function_starts(struct image *image)
{
    struct text deltas = {0};
    image_read(image, image->mach_o->starts, image->mach_o->starts_size, &deltas);
    uint64_t start = image->first_address;
    unsigned shift = 0;
    for (size_t i = 0; i < deltas.length && shift < 64; i++) {
        start += (uint64_t)(deltas.bytes[i] & 0x7f) << shift;
        shift = deltas.bytes[i] & 0x80 ? shift + 7 : 0;
        uint32_t before = shift ? NO_INDEX : symbol_table_before(&image->table, start - 1);
        if (before != NO_INDEX) {
            struct symbol *symbol = &image->table.symbols.items[before];
            symbol->size = MIN(symbol->size, start - symbol->address);
        }
    }
    text_free(&deltas);
}

void mach_o_read_symbols(struct image *image)
{
    const struct mach_o *file = image->mach_o;
    struct text table = {0};
    image_read(image, file->strings, file->strings_size, &image->names);
    image_read(image, file->symbols, file->symbol_count * (8 + file->word), &table);
    for (struct slice entries = text_slice(&table); entries.length;)
        add_symbol(image, &entries);
    text_free(&table);
    symbol_table_finish(&image->table);
    struct symbol *symbols = image->table.symbols.items;
    for (size_t i = 0; i + 1 < image->table.symbols.count; i++)
        symbols[i].size = MIN(symbols[i].size, symbols[i + 1].address - symbols[i].address);
    if (image->has_code)
        end_at_function_starts(image);
}

void mach_o_close(struct image *image)
{
    if (image->mach_o)
        VEC_FREE(&image->mach_o->sections);
    free(image->mach_o);
}
