/* Lines and inlined calls from DWARF, indexed as they are asked for. It uses libdw directly and not
 * through libdwfl, whose standard callbacks ask debuginfod servers. */
#include "program.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdw.h>

/* A stretch of code that belongs to a unit or a function. */
struct span {
    uint64_t start;
    uint64_t limit;
    uint32_t owner;
};

typedef VEC(struct span) span_vec;

struct compile_unit {
    Dwarf_Die die;
    Dwarf_Die contents; /* the same, unless they were split into a file of their own */
    bool indexed;
    VEC(Dwarf_Die) functions;
    span_vec spans;
};

struct debug_info {
    Dwarf *dwarf;
    VEC(struct compile_unit) units;
    span_vec spans; /* .debug_aranges will not do: Clang and Go write none */
    VEC(Dwarf_Die) calls;
};

/* False if it has no code. Linkers leave the address 0 on the code that they discard. */
static bool add_spans(span_vec *spans, Dwarf_Die *die, size_t owner)
{
    size_t before = spans->count;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr limit;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &limit)) > 0;)
        if (start && start < limit)
            VEC_PUSH(spans, (struct span){start, limit, (uint32_t)owner});
    return spans->count > before;
}

/* Of equal spans, the one that came first in the file ends up last, where find_owner looks. */
static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->owner < b->owner) - (a->owner > b->owner);
}

static void sort_spans(span_vec *spans)
{
    if (spans->count)
        qsort(spans->items, spans->count, sizeof *spans->items, compare_spans);
}

static uint32_t find_owner(const span_vec *spans, uint64_t address)
{
    size_t after = 0;
    for (size_t step = spans->count; step; step /= 2)
        while (after + step <= spans->count && spans->items[after + step - 1].start <= address)
            after += step;
    const struct span *span = after ? &spans->items[after - 1] : NULL;
    return span && address < span->limit ? span->owner : NO_INDEX;
}

static struct debug_info *debug_info_open(Elf *elf)
{
    struct debug_info *info = allocate(1, sizeof *info);
    info->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *at = NULL;
    Dwarf_Die die;
    while (info->dwarf && dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &die, NULL) == 0) {
        if (die.addr && add_spans(&info->spans, &die, info->units.count))
            VEC_PUSH(&info->units, (struct compile_unit){.die = die});
    }
    sort_spans(&info->spans);
    return info;
}

/* Functions are defined at any depth: in namespaces, classes and other functions. */
static void index_unit(struct compile_unit *unit)
{
    uint8_t type = 0;
    if (dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->contents, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton || !unit->contents.addr)
        unit->contents = unit->die;
    VEC(Dwarf_Die) parents = {0};
    VEC_PUSH(&parents, unit->contents);
    while (parents.count) {
        Dwarf_Die die = parents.items[--parents.count];
        for (int end = dwarf_child(&die, &die); !end; end = dwarf_siblingof(&die, &die)) {
            int tag = dwarf_tag(&die);
            if (tag == DW_TAG_subprogram && add_spans(&unit->spans, &die, unit->functions.count))
                VEC_PUSH(&unit->functions, die);
            if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&die) > 0)
                VEC_PUSH(&parents, die);
        }
    }
    VEC_FREE(&parents);
    sort_spans(&unit->spans);
    unit->indexed = true;
}

/* Moves `scope` to its block or inlined call that holds the address. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope))
        if (dwarf_tag(scope) != DW_TAG_subprogram && dwarf_haspc(scope, address) > 0)
            return true;
    return false;
}

/* The function that holds the address, and then the calls inlined in it. */
static void find_calls(struct debug_info *info, struct compile_unit *unit, uint64_t address)
{
    info->calls.count = 0;
    uint32_t function = find_owner(&unit->spans, address);
    if (function == NO_INDEX)
        return;
    Dwarf_Die scope = unit->functions.items[function];
    VEC_PUSH(&info->calls, scope);
    while (enter_scope(&scope, address))
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            VEC_PUSH(&info->calls, scope);
}

static struct slice optional_string(const char *string)
{
    return slice_of(string ? string : "");
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* 0 if it is absent. */
static uint32_t number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value);
    return (uint32_t)value;
}

static void name_frame(struct source_frame *frame, Dwarf_Die *call)
{
    const char *name = string_attribute(call, DW_AT_linkage_name);
    if (!name)
        name = string_attribute(call, DW_AT_MIPS_linkage_name);
    frame->mangled = name != NULL;
    frame->name = optional_string(name ? name : string_attribute(call, DW_AT_name));
    frame->start_line = number_attribute(call, DW_AT_decl_line);
}

static void move_to_call_site(struct source_frame *frame, struct compile_unit *unit,
                              Dwarf_Die *call)
{
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    frame->file =
        optional_string(dwarf_filesrc(files, number_attribute(call, DW_AT_call_file), NULL, NULL));
    frame->line = number_attribute(call, DW_AT_call_line);
}

void debug_info_frames(struct image *image, uint64_t address, source_frame_vec *frames)
{
    if (!image->debug_info)
        image->debug_info = debug_info_open(image->elf);
    struct debug_info *info = image->debug_info;
    uint32_t owner = find_owner(&info->spans, address);
    if (owner == NO_INDEX)
        return;
    struct compile_unit *unit = &info->units.items[owner];
    if (!unit->indexed)
        index_unit(unit);
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    dwarf_lineno(row, &line);
    struct source_frame frame = {.file = optional_string(dwarf_linesrc(row, NULL, NULL)),
                                 .folder = string_attribute(&unit->die, DW_AT_comp_dir),
                                 .line = (uint32_t)line};
    find_calls(info, unit, address);
    if (!info->calls.count)
        VEC_PUSH(frames, frame);
    for (size_t i = info->calls.count; i-- > 0;) {
        name_frame(&frame, &info->calls.items[i]);
        VEC_PUSH(frames, frame);
        if (i)
            move_to_call_site(&frame, unit, &info->calls.items[i]);
    }
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++) {
        VEC_FREE(&info->units.items[i].functions);
        VEC_FREE(&info->units.items[i].spans);
    }
    VEC_FREE(&info->units);
    VEC_FREE(&info->spans);
    VEC_FREE(&info->calls);
    dwarf_end(info->dwarf);
    free(info);
}

#endif
