/* Reads the headers and the symbol table of an ELF file. */
#include "lookup.h"

#ifdef HAVE_LIBDW

#include <elfutils/libdwelf.h>

#include "elf_sections.h"

Elf_Scn *elf_next_section(const struct image *image, Elf_Scn *section, GElf_Shdr *header,
                          struct slice *name)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    section = elf_nextscn(image->elf, section);
    if (!gelf_getshdr(section, header))
        return NULL;
    const char *string = elf_strptr(image->elf, names, header->sh_name);
    *name = slice_of(string ? string : "");
    return section;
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
    image->table.stripped = true;
    GElf_Shdr header;
    struct slice name;
    for (Elf_Scn *section = NULL; (section = elf_next_section(image, section, &header, &name));) {
        if (header.sh_type == SHT_SYMTAB)
            image->table.stripped = false;
        else if (header.sh_type == SHT_DYNAMIC)
            read_dynamic_section(image, section, &header);
        else if (header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR)
            image->has_code = true;
        else if (header.sh_type != SHT_NOBITS && slice_ends(name, "debug_info"))
            image->has_debug_info = true;
    }
}

/* A debug file has lost its segments' offsets. Linkers put each at the first place, after the one
 * before, that has the alignment of its address. */
static void read_segments(struct image *image)
{
    GElf_Phdr segment;
    uint64_t used = 0;
    image->first_address = UINT64_MAX;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        image->runnable |= segment.p_type == PT_INTERP;
        if (segment.p_type != PT_LOAD)
            continue;
        if (!image->has_code && used)
            segment.p_offset = used + (segment.p_vaddr - used) % MAX(segment.p_align, 1);
        used = segment.p_offset + segment.p_memsz;
        image->first_address = MIN(image->first_address, segment.p_vaddr);
        if (!(segment.p_flags & PF_X))
            continue;
        VEC_PUSH(&image->segments,
                 (struct segment){segment.p_vaddr, segment.p_memsz, segment.p_offset});
        image->table.end = MAX(image->table.end, segment.p_vaddr + segment.p_memsz);
    }
}

static const char *architecture_name(const GElf_Ehdr *header)
{
    switch (header->e_machine) {
    case EM_X86_64:
        return "x86_64";
    case EM_386:
        return "i386";
    case EM_AARCH64:
        return "arm64";
    case EM_ARM:
        return "arm";
    case EM_RISCV:
        return header->e_ident[EI_CLASS] == ELFCLASS64 ? "riscv64" : "";
    default:
        return "";
    }
}

static bool is_code_symbol(Elf *elf, const GElf_Sym *symbol)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    GElf_Shdr header;
    return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
           gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) &&
           header.sh_flags & SHF_EXECINSTR;
}

static void read_symbols(struct image *image, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    /* On ARM the lowest bit marks Thumb code. */
    uint64_t address_mask = strcmp(image->architecture, "arm") == 0 ? ~UINT64_C(1) : UINT64_MAX;
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *string = elf_strptr(image->elf, header->sh_link, entry.st_name);
        if (!string)
            continue;
        struct slice name = slice_of(string);
        symbol_table_mention(&image->table, name);
        /* A name may end in the version of its interface, which perf keeps. */
        struct symbol symbol = {.address = entry.st_value & address_mask,
                                .size = entry.st_size,
                                .name = slice_head(name, slice_find(name, "@")),
                                .perf_name = name,
                                .local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
                                .weak = GELF_ST_BIND(entry.st_info) == STB_WEAK};
        if (is_code_symbol(image->elf, &entry))
            symbol_table_add(&image->table, symbol);
    }
}

void elf_read_symbols(struct image *image)
{
    GElf_Shdr header;
    struct slice name;
    for (Elf_Scn *section = NULL; (section = elf_next_section(image, section, &header, &name));)
        if (header.sh_type == (image->table.stripped ? SHT_DYNSYM : SHT_SYMTAB))
            read_symbols(image, section, &header);
    symbol_table_finish(&image->table);
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

bool elf_read_headers(struct image *image, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    image->elf = elf_begin(image->descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(image->elf, &header))
        return error_set(error, "the ELF header is damaged or cut short");
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return error_set(error, "this ELF file is not a linked program or library");
    if (header.e_shoff >= (uint64_t)image->status.st_size)
        return error_set(error, "the ELF file is cut short");
    image->runnable = image->fixed = header.e_type == ET_EXEC;
    image->architecture = architecture_name(&header);
    read_sections(image);
    read_segments(image);
    image->debug_link = dwelf_elf_gnu_debuglink(image->elf, &image->debug_checksum);
    const void *id = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(image->elf, &id);
    image_set_build_id(image, (struct slice){id, (size_t)MAX(length, 0)});
    return true;
}

void elf_close(struct image *image)
{
    debug_info_free(image->debug_info);
    elf_end(image->elf);
}

#else

/* No ELF file ever opens, so the rest have nothing to do. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool elf_read_headers(struct image *image, struct error *error)
{
    return error_set(error, "this ncprof was built without libdw, which reads ELF files; pass the "
                            "output of `nm PROGRAM` with --symbols");
}

void elf_close(struct image *image)
{
}

void elf_read_symbols(struct image *image)
{
}

void elf_read_stubs(struct image *image)
{
}

void debug_info_look_up(struct image *image, struct lookup *lookup)
{
}

#endif
