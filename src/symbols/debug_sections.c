/* libdw reads and decompresses every section that it knows when it opens a file. With the C
 * library's debug file that is most of the time that a recording takes to open. */
#include "image.h"

#ifdef HAVE_LIBDW

#include "elf_sections.h"
#include "ncprof/base/limits.h"

#ifdef HAVE_ISAL

#include <isa-l/igzip_lib.h>

#define MOST_INFLATION 1032 /* that deflate can reach */

/* ISA-L is faster than libelf's zlib. A section that it cannot read is left to libelf. */
static void inflate_section(struct image *image, Elf_Scn *section, GElf_Shdr *header)
{
    GElf_Chdr compression;
    Elf_Data *data = gelf_getchdr(section, &compression) ? elf_getdata(section, NULL) : NULL;
    if (!data || compression.ch_type != ELFCOMPRESS_ZLIB || data->d_size > LIMIT_WHOLE_BYTES ||
        compression.ch_size > MIN(LIMIT_WHOLE_BYTES, MOST_INFLATION * (uint64_t)data->d_size))
        return;
    size_t start = gelf_fsize(image->elf, ELF_T_CHDR, 1, EV_CURRENT);
    uint8_t *bytes = arena_allocate(&image->arena, compression.ch_size);
    struct inflate_state *state = allocate(1, sizeof *state);
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = (uint8_t *)data->d_buf + start;
    state->avail_in = (uint32_t)(data->d_size - start);
    state->next_out = bytes;
    state->avail_out = (uint32_t)compression.ch_size;
    if (isal_inflate_stateless(state) == ISAL_DECOMP_OK && !state->avail_out) {
        data->d_buf = bytes;
        data->d_size = compression.ch_size;
        data->d_type = ELF_T_BYTE;
        header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        gelf_update_shdr(section, header);
    }
    free(state);
}

#endif

static bool is_unused(struct slice name)
{
    static const char *const unused[] = {"_loc",   "_loclists", "_macro",    "_macinfo",
                                         "_frame", "_pubnames", "_pubtypes", "_aranges"};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (slice_is(name, unused[i]))
            return true;
    return false;
}

void prepare_debug_sections(struct image *image)
{
    GElf_Shdr header;
    struct slice name;
    for (Elf_Scn *section = NULL; (section = elf_next_section(image, section, &header, &name));) {
        if (!slice_take_prefix(&name, ".debug"))
            continue;
        if (is_unused(name)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
            continue;
        }
#ifdef HAVE_ISAL
        if (header.sh_flags & SHF_COMPRESSED)
            inflate_section(image, section, &header);
#endif
    }
}

#endif
