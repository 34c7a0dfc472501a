/* For the files that read ELF through libelf. */
#ifndef NCPROF_SYMBOLS_ELF_SECTIONS_H
#define NCPROF_SYMBOLS_ELF_SECTIONS_H

#include <gelf.h>

#include "image.h"

/* The section after `section`, or the first if that is NULL. NULL after the last. */
Elf_Scn *elf_next_section(const struct image *image, Elf_Scn *section, GElf_Shdr *header,
                          struct slice *name);

/* Call it once, before libdw opens the image. */
void prepare_debug_sections(struct image *image);

#endif
