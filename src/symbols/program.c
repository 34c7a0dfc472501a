#include "program.h"

#ifdef HAVE_LIBDW

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "debug_info.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define SMALLEST_PAGE 4096

struct image {
    int descriptor;
    Elf *elf;
    GElf_Ehdr header;
    struct text build_id;
    Elf_Scn *symbols;
    Elf_Scn *exported_symbols;
    struct slice library_name;
    bool has_code; /* a debug file keeps only the headers of the code */
    bool has_debug_info;
    bool runnable;
    VEC(GElf_Phdr) segments; /* those that are loaded */
};

struct program {
    struct image *code;
    struct image *debug; /* may be the same */
    struct debug_info *debug_info;
};

static void image_free(struct image *image)
{
    if (!image)
        return;
    elf_end(image->elf);
    close(image->descriptor);
    text_free(&image->build_id);
    VEC_FREE(&image->segments);
    free(image);
}

static void read_dynamic_section(struct image *image, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *name = NULL;
        if (entry.d_tag == DT_SONAME)
            name = elf_strptr(image->elf, header->sh_link, entry.d_un.d_val);
        if (name)
            image->library_name = slice_of(name);
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            image->runnable = true;
    }
}

static void read_sections(struct image *image)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(image->elf, names, header.sh_name);
        if (header.sh_type == SHT_SYMTAB)
            image->symbols = section;
        else if (header.sh_type == SHT_DYNSYM)
            image->exported_symbols = section;
        else if (header.sh_type == SHT_DYNAMIC)
            read_dynamic_section(image, section, &header);
        else if (header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR)
            image->has_code = true;
        else if (header.sh_type != SHT_NOBITS && name && slice_ends(slice_of(name), "debug_info"))
            image->has_debug_info = true;
    }
}

static void read_image(struct image *image)
{
    image->runnable = image->header.e_type == ET_EXEC;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            VEC_PUSH(&image->segments, segment);
        image->runnable |= segment.p_type == PT_INTERP;
    }
    read_sections(image);
    const void *id = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(image->elf, &id);
    for (ssize_t i = 0; i < length; i++)
        text_format(&image->build_id, "%02x", ((const unsigned char *)id)[i]);
}

static bool begin_image(struct image *image, struct error *error)
{
    struct stat status;
    if (fstat(image->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, "an ELF file must be a regular file, not a pipe");
    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->descriptor, ELF_C_READ_MMAP, NULL);
    if (!gelf_getehdr(image->elf, &image->header))
        return error_set(error, "the ELF header is damaged or cut short");
    if (image->header.e_type != ET_EXEC && image->header.e_type != ET_DYN)
        return error_set(error, "this ELF file is not a linked program or library");
    if (image->header.e_shoff >= (uint64_t)status.st_size)
        return error_set(error, "the ELF file is cut short");
    read_image(image);
    return true;
}

static struct image *image_open(const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        error_record(error, "%s", strerror(errno));
        return NULL;
    }
    struct image *image = allocate(1, sizeof *image);
    image->descriptor = descriptor;
    if (begin_image(image, error))
        return image;
    image_free(image);
    return NULL;
}

static bool links_to(const struct image *code, const struct image *debug)
{
    GElf_Word checksum;
    size_t size;
    if (!dwelf_elf_gnu_debuglink(code->elf, &checksum))
        return false;
    const char *bytes = elf_rawfile(debug->elf, &size);
    return bytes && crc32_z(0, (const unsigned char *)bytes, size) == checksum;
}

static bool same_build(const struct image *a, const struct image *b)
{
    if (a->build_id.length || b->build_id.length)
        return slice_equal(text_slice(&a->build_id), text_slice(&b->build_id));
    return links_to(a, b) || links_to(b, a);
}

PRINTF_LIKE(2) static void try_debug_file(struct program *program, const char *format, ...)
{
    if (program->debug != program->code)
        return;
    struct text path = {0};
    TEXT_FORMAT_REST(&path, format);
    struct error absent = {0};
    struct image *image = image_open(text_string(&path), &absent);
    if (image && (image->has_debug_info || image->symbols) && same_build(program->code, image))
        program->debug = image;
    else
        image_free(image);
    error_clear(&absent);
    text_free(&path);
}

/* The places where GDB looks. A link is a file's name, and is not followed into other folders. */
static void find_debug_file(struct program *program, const char *path)
{
    const char *id = text_string(&program->code->build_id);
    if (id[0])
        try_debug_file(program, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(program->code->elf, &checksum);
    char *folder = realpath(path, NULL);
    if (link && folder && !strchr(link, '/')) {
        folder[slice_find_last(slice_of(folder), "/")] = '\0';
        try_debug_file(program, "%s/%s", folder, link);
        try_debug_file(program, "%s/.debug/%s", folder, link);
        try_debug_file(program, DEBUG_FOLDER "%s/%s", folder, link);
    }
    free(folder);
}

struct program *program_open(const char *path, struct error *error)
{
    struct image *image = image_open(path, error);
    if (!image)
        return NULL;
    struct program *program = allocate(1, sizeof *program);
    program->code = program->debug = image;
    if (!image->has_debug_info)
        find_debug_file(program, path);
    return program;
}

static int debug_worth(const struct image *image)
{
    return 2 * image->has_debug_info + (image->symbols != NULL);
}

bool program_join(struct program *program, struct program *other)
{
    if (!same_build(program->code, other->code))
        return false;
    struct image *images[] = {program->code, program->debug, other->code, other->debug};
    if (!program->code->has_code)
        program->code = other->code;
    if (debug_worth(other->debug) > debug_worth(program->debug))
        program->debug = other->debug;
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        bool seen = i % 2 && images[i] == images[i - 1];
        if (!seen && images[i] != program->code && images[i] != program->debug)
            image_free(images[i]);
    }
    free(other);
    return true;
}

static bool is_in_code(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) &&
           header.sh_flags & SHF_EXECINSTR;
}

static void read_symbol_section(const struct image *image, Elf_Scn *section,
                                struct symbol_table *table)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        unsigned type = GELF_ST_TYPE(entry.st_info);
        const char *name = elf_strptr(image->elf, header.sh_link, entry.st_name);
        if (!name)
            continue;
        symbol_table_mention(table, slice_of(name));
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
            !is_in_code(image->elf, &entry))
            continue;
        struct symbol symbol = {.address = entry.st_value,
                                .size = entry.st_size,
                                .name = slice_of(name),
                                .local = GELF_ST_BIND(entry.st_info) == STB_LOCAL};
        /* On ARM the lowest bit tells Thumb code; a name may end in the version of its interface.
         */
        if (image->header.e_machine == EM_ARM)
            symbol.address &= ~UINT64_C(1);
        symbol.name = slice_head(symbol.name, slice_find(symbol.name, "@"));
        symbol_table_add(table, symbol);
    }
}

void program_describe(const struct program *program, struct identity *identity,
                      struct symbol_table *table)
{
    const struct image *code = program->code;
    *identity = (struct identity){text_slice(&code->build_id), code->library_name,
                                  !code->runnable || code->library_name.length};
    const struct image *image = program->debug->symbols ? program->debug : code;
    read_symbol_section(image, image->symbols ? image->symbols : image->exported_symbols, table);
    table->stripped = !image->symbols;
    for (size_t i = 0; i < code->segments.count; i++) {
        const GElf_Phdr *segment = &code->segments.items[i];
        if (segment->p_flags & PF_X)
            table->end = MAX(table->end, segment->p_vaddr + segment->p_memsz);
    }
    symbol_table_finish(table);
}

/* A debug file has lost its segments' offsets. A mapping is then taken to start at the first page
 * of the file, or else of the segment. */
static uint64_t address_in_segment(const struct image *image, const GElf_Phdr *segment,
                                   const struct module *mapping, uint64_t address)
{
    if (image->header.e_type == ET_EXEC || (!mapping->start && !mapping->offset))
        return address;
    uint64_t into_mapping = address - mapping->start;
    if (image->has_code)
        return into_mapping + mapping->offset - segment->p_offset + segment->p_vaddr;
    const GElf_Phdr *first = mapping->offset ? segment : &image->segments.items[0];
    return into_mapping + first->p_vaddr / SMALLEST_PAGE * SMALLEST_PAGE;
}

bool program_address(const struct program *program, const struct module *mapping, uint64_t *address)
{
    for (size_t i = 0; i < program->code->segments.count; i++) {
        const GElf_Phdr *segment = &program->code->segments.items[i];
        uint64_t own = address_in_segment(program->code, segment, mapping, *address);
        if (segment->p_flags & PF_X && own - segment->p_vaddr < segment->p_memsz) {
            *address = own;
            return true;
        }
    }
    return false;
}

void program_frames(struct program *program, uint64_t address, source_frame_vec *frames)
{
    if (!program->debug_info)
        program->debug_info = debug_info_open(program->debug->elf);
    debug_info_frames(program->debug_info, address, frames);
}

void program_free(struct program *program)
{
    if (!program)
        return;
    debug_info_free(program->debug_info);
    if (program->debug != program->code)
        image_free(program->debug);
    image_free(program->code);
    free(program);
}

#else

/* No program ever opens, so the rest have nothing to do. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

struct program *program_open(const char *path, struct error *error)
{
    error_record(error, "this ncprof was built without libdw, which reads ELF files; pass the "
                        "output of `nm PROGRAM` with --symbols");
    return NULL;
}

bool program_join(struct program *program, struct program *other)
{
    return false;
}

void program_describe(const struct program *program, struct identity *identity,
                      struct symbol_table *table)
{
}

bool program_address(const struct program *program, const struct module *mapping, uint64_t *address)
{
    return false;
}

void program_frames(struct program *program, uint64_t address, source_frame_vec *frames)
{
}

void program_free(struct program *program)
{
}

#endif
