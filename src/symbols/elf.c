/* Reads the headers and the symbol table of an ELF file. */
#include "program.h"

#ifdef HAVE_LIBDW

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <sys/stat.h>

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

/* Returns the fullest symbol table, or NULL. */
static Elf_Scn *read_sections(struct image *image)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    Elf_Scn *symbols = NULL;
    image->table.stripped = true;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(image->elf, names, header.sh_name);
        if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !symbols)) {
            symbols = section;
            image->table.stripped = header.sh_type == SHT_DYNSYM;
        } else if (header.sh_type == SHT_DYNAMIC) {
            read_dynamic_section(image, section, &header);
        } else if (header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR) {
            image->has_code = true;
        } else if (header.sh_type != SHT_NOBITS && name) {
            image->has_debug_info |= slice_ends(slice_of(name), "debug_info");
        }
    }
    return symbols;
}

static void read_segments(struct image *image)
{
    GElf_Phdr segment;
    image->first_address = UINT64_MAX;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        image->runnable |= segment.p_type == PT_INTERP;
        if (segment.p_type == PT_LOAD)
            image->first_address = MIN(image->first_address, segment.p_vaddr);
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
            continue;
        VEC_PUSH(&image->segments,
                 (struct segment){segment.p_vaddr, segment.p_memsz, segment.p_offset});
        image->table.end = MAX(image->table.end, segment.p_vaddr + segment.p_memsz);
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

static void read_symbols(struct image *image, Elf_Scn *section, unsigned machine)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    uint64_t address_mask = machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX; /* 1 marks Thumb code */
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *string = elf_strptr(image->elf, header.sh_link, entry.st_name);
        if (!string)
            continue;
        struct slice name = slice_of(string);
        symbol_table_mention(&image->table, name);
        /* A name may end in the version of its interface. */
        struct symbol symbol = {.address = entry.st_value & address_mask,
                                .size = entry.st_size,
                                .name = slice_head(name, slice_find(name, "@")),
                                .local = GELF_ST_BIND(entry.st_info) == STB_LOCAL};
        if (is_code_symbol(image->elf, &entry))
            symbol_table_add(&image->table, symbol);
    }
    symbol_table_finish(&image->table);
}

bool image_read_elf(struct image *image, struct error *error)
{
    struct stat status;
    if (fstat(image->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, "an ELF file must be a regular file, not a pipe");
    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(image->elf, &header))
        return error_set(error, "the ELF header is damaged or cut short");
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return error_set(error, "this ELF file is not a linked program or library");
    if (header.e_shoff >= (uint64_t)status.st_size)
        return error_set(error, "the ELF file is cut short");
    image->runnable = image->fixed = header.e_type == ET_EXEC;
    read_segments(image);
    read_symbols(image, read_sections(image), header.e_machine);
    image->debug_link = dwelf_elf_gnu_debuglink(image->elf, &image->debug_checksum);
    const void *id = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(image->elf, &id);
    for (ssize_t i = 0; i < length; i++)
        text_format(&image->build_id, "%02x", ((const unsigned char *)id)[i]);
    return true;
}

void image_close_elf(struct image *image)
{
    debug_info_free(image->debug_info);
    elf_end(image->elf);
}

#else

/* No ELF file ever opens, so the rest have nothing to do. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool image_read_elf(struct image *image, struct error *error)
{
    return error_set(error, "this ncprof was built without libdw, which reads ELF files; pass the "
                            "output of `nm PROGRAM` with --symbols");
}

void image_close_elf(struct image *image)
{
}

void debug_info_frames(struct image *image, uint64_t address, source_frame_vec *frames)
{
}

#endif
