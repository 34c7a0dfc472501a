/* Names the stubs of an ELF file's procedure linkage table, which have no symbols: NAME@plt. */
#include "image.h"

#ifdef HAVE_LIBDW

#include <stdio.h>

#include "elf_sections.h"
#include "ncprof/base/encoding.h"

#define STUB_BYTES 16
#define FIRST_STUB_OFFSET 32 /* on AArch64 and RISC-V */
#define X86_JUMP "\xff\x25"  /* through the slot at the 32-bit distance that follows */
#define X86_JUMP_BYTES 6

/* The slots of the global offset table that hold other libraries' functions. */
struct slots {
    struct id_map by_address;
    VEC(struct slice) names;
    size_t first_lazy; /* those of .rela.plt, in the order of their stubs */
    size_t lazy_count;
};

static void read_slots(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, struct slots *slots)
{
    Elf_Scn *table = elf_getscn(elf, header->sh_link);
    GElf_Shdr table_header;
    if (!gelf_getshdr(table, &table_header))
        return;
    Elf_Data *symbols = elf_getdata(table, NULL);
    Elf_Data *relocations = elf_getdata(section, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        const char *name = NULL;
        if (gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            name = elf_strptr(elf, table_header.sh_link, symbol.st_name);
        if (name && name[0])
            id_map_add(&slots->by_address, relocation.r_offset, (uint32_t)slots->names.count);
        VEC_PUSH(&slots->names, slice_of(name ? name : ""));
    }
}

/* The name is finished by name_stubs. A stub whose function is chosen at run time has none. */
static void add_stub(struct image *image, const struct slots *slots, uint64_t address,
                     uint64_t size, size_t slot)
{
    struct slice name = slot < slots->names.count ? slots->names.items[slot] : SLICE("");
    symbol_table_add(&image->stubs,
                     (struct symbol){.address = address, .size = size, .name = name});
}

static void read_x86_stubs(struct image *image, Elf_Scn *section, const GElf_Shdr *header,
                           const struct slots *slots)
{
    Elf_Data *data = elf_getdata(section, NULL);
    struct slice code = data && data->d_buf ? (struct slice){data->d_buf, data->d_size} : SLICE("");
    size_t size = header->sh_entsize == STUB_BYTES / 2 ? STUB_BYTES / 2 : STUB_BYTES;
    for (size_t at = 0; at < code.length; at += size) {
        struct slice stub = slice_head(slice_from(code, at), size);
        size_t jump = slice_find(stub, X86_JUMP);
        uint32_t slot = NO_INDEX;
        if (jump != SLICE_NOT_FOUND && jump + X86_JUMP_BYTES <= stub.length) {
            int32_t distance = (int32_t)number_at(stub, jump + strlen(X86_JUMP), 4, false);
            slot = id_map_get(&slots->by_address,
                              header->sh_addr + at + jump + X86_JUMP_BYTES + (uint64_t)distance);
        }
        add_stub(image, slots, header->sh_addr + at, size, slot);
    }
}

/* Only where the stubs are of the usual size, which some kinds of hardening change. */
static void read_ordered_stubs(struct image *image, const GElf_Shdr *header,
                               const struct slots *slots)
{
    if (header->sh_size != FIRST_STUB_OFFSET + slots->lazy_count * STUB_BYTES)
        return;
    for (size_t i = 0; i < slots->lazy_count; i++)
        add_stub(image, slots, header->sh_addr + FIRST_STUB_OFFSET + i * STUB_BYTES, STUB_BYTES,
                 slots->first_lazy + i);
}

static void name_stubs(struct image *image)
{
    for (size_t i = 0; i < image->stubs.symbols.count; i++) {
        struct symbol *stub = &image->stubs.symbols.items[i];
        size_t length = stub->name.length + strlen("@plt");
        char *bytes = arena_allocate(&image->arena, length + 1);
        snprintf(bytes, length + 1, "%.*s@plt", SLICE_ARGS(stub->name));
        stub->name = stub->perf_name = (struct slice){bytes, length};
    }
    symbol_table_finish(&image->stubs);
}

void elf_read_stubs(struct image *image)
{
    struct slots slots = {0};
    GElf_Shdr header;
    struct slice name;
    for (Elf_Scn *section = NULL; (section = elf_next_section(image, section, &header, &name));) {
        if (header.sh_type != SHT_RELA || !(header.sh_flags & SHF_ALLOC))
            continue;
        size_t first = slots.names.count;
        read_slots(image->elf, section, &header, &slots);
        if (slice_is(name, ".rela.plt")) {
            slots.first_lazy = first;
            slots.lazy_count = slots.names.count - first;
        }
    }
    for (Elf_Scn *section = NULL; (section = elf_next_section(image, section, &header, &name));) {
        if (header.sh_type != SHT_PROGBITS || !slice_starts(name, ".plt"))
            continue;
        if (strcmp(image->architecture, "x86_64") == 0)
            read_x86_stubs(image, section, &header, &slots);
        else if (slice_ends(slice_of(image->architecture), "64") && slice_is(name, ".plt"))
            read_ordered_stubs(image, &header, &slots);
    }
    name_stubs(image);
    id_map_free(&slots.by_address);
    VEC_FREE(&slots.names);
}

#endif
