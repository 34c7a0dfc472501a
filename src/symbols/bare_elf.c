/* The file is its header, the sections' headers, their names, and the code. */
#include "bare_elf.h"

#define IDENTITY "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0" /* 64 bits, little-endian */
#define NAMES "\0.text\0.shstrtab\0"
#define HEADER_BYTES 64 /* of the file, and of a section */

enum {
    TYPE_EXECUTABLE = 2,
    NAME_OF_CODE = 1, /* offsets in NAMES */
    NAME_OF_NAMES = 7,
    SECTION_OF_PROGRAM = 1,
    SECTION_OF_STRINGS = 3,
    FLAGS_OF_CODE = 6, /* loaded and executable */
};

struct section {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
};

static void add_number(struct text *out, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++, number >>= 8)
        text_add_char(out, (char)number);
}

static void add_section(struct text *out, struct section section)
{
    add_number(out, section.name, 4);
    add_number(out, section.type, 4);
    add_number(out, section.flags, 8);
    add_number(out, section.address, 8);
    add_number(out, section.offset, 8);
    add_number(out, section.size, 8);
    text_add_repeated(out, '\0', 24); /* link, info, alignment and entry size */
}

void bare_elf_write(struct text *out, uint16_t machine, struct code_range *const *ranges,
                    size_t count)
{
    size_t sections = count + 2; /* the first is empty, and the second holds the names */
    text_add(out, SLICE(IDENTITY));
    add_number(out, TYPE_EXECUTABLE, 2);
    add_number(out, machine, 2);
    add_number(out, 1, 4);            /* version */
    text_add_repeated(out, '\0', 16); /* no entry point, no segments */
    add_number(out, HEADER_BYTES, 8); /* where the sections' headers are */
    add_number(out, 0, 4);            /* flags */
    add_number(out, HEADER_BYTES, 2);
    add_number(out, 0, 4); /* size and count of the segments' headers */
    add_number(out, HEADER_BYTES, 2);
    add_number(out, sections, 2);
    add_number(out, 1, 2); /* the section of names */

    uint64_t offset = HEADER_BYTES * (1 + sections);
    add_section(out, (struct section){0});
    add_section(out, (struct section){NAME_OF_NAMES, SECTION_OF_STRINGS, .offset = offset,
                                      .size = SLICE(NAMES).length});
    offset += SLICE(NAMES).length;
    for (size_t i = 0; i < count; i++) {
        add_section(out, (struct section){NAME_OF_CODE, SECTION_OF_PROGRAM, FLAGS_OF_CODE,
                                          ranges[i]->address, offset, ranges[i]->bytes.length});
        offset += ranges[i]->bytes.length;
    }
    text_add(out, SLICE(NAMES));
    for (size_t i = 0; i < count; i++)
        text_add(out, ranges[i]->bytes);
}
