/* Lines and inlined calls from DWARF, indexed as they are asked for. It uses libdw directly and not
 * through libdwfl, whose standard callbacks ask debuginfod servers. */
#include "lookup.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "elf_sections.h"
#include "mapping_guard.h"

/* A stretch of code that belongs to a unit or a function. */
struct span {
    uint64_t start;
    uint64_t limit;
    uint32_t owner;
};

typedef VEC(struct span) span_vec;

/* A function with code, or a call that was inlined in one. */
struct scope {
    Dwarf_Die die;
    bool indexed;     /* a function: its calls have been found */
    span_vec inlined; /* of those calls, each before the ones inlined in it */
};

struct compile_unit {
    Dwarf_Die die;
    Dwarf_Die contents; /* the same, unless they were split into a file of their own */
    const char *end;    /* of the contents' bytes; NULL until they are indexed */
    VEC(struct scope) scopes;
    span_vec spans; /* of the functions */
};

struct debug_info {
    Dwarf *dwarf;
    VEC(struct compile_unit) units;
    span_vec spans; /* .debug_aranges will not do: Clang and Go write none */
    index_vec calls;
    struct text path;
    const char *fault; /* the first thing that could not be read, or NULL */
    bool is_spoiled;   /* a file changed under libdw, which must not be asked again */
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

static void note_fault(struct debug_info *info, const char *fault)
{
    info->fault = info->fault ? info->fault : fault;
}

static struct debug_info *debug_info_open(struct image *image)
{
    struct debug_info *info = allocate(1, sizeof *info);
    prepare_debug_sections(image);
    info->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    Dwarf_CU *at = NULL;
    Dwarf_Die die;
    int end = info->dwarf ? 0 : -1;
    while (!end && !(end = dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &die, NULL)))
        if (die.addr && add_spans(&info->spans, &die, info->units.count))
            VEC_PUSH(&info->units, (struct compile_unit){.die = die});
    if (end < 0)
        note_fault(info, dwarf_errmsg(-1));
    if (!info->units.count)
        note_fault(info, "it describes no code");
    sort_spans(&info->spans);
    return info;
}

/* Moves to the next entry in the file, whatever its depth; or past the children if `skip`. Clang
 * does not record where siblings are, so a walk level by level would read an entry once for each
 * level above it. False at the end of the unit. */
static bool next_entry(struct debug_info *info, const struct compile_unit *unit, Dwarf_Die *die,
                       bool skip)
{
    Dwarf_Die next = {0};
    int end = skip ? 1 : dwarf_child(die, &next);
    if (end > 0)
        end = dwarf_siblingof(die, &next);
    if (end < 0)
        note_fault(info, dwarf_errmsg(-1));
    if (end < 0 || !next.addr || (char *)next.addr <= (char *)die->addr)
        return false;
    char *entry = next.addr;
    while (entry < unit->end && *entry == 0) /* ends a list of children */
        entry++;
    *die = (Dwarf_Die){.addr = entry, .cu = die->cu};
    return entry < unit->end;
}

/* NULL if the unit claims to run past its section. */
static const char *end_of_unit(Dwarf_Die *unit)
{
    Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
    Dwarf_Off start = dwarf_dieoffset(unit) - dwarf_cuoffset(unit);
    Dwarf_Off end = 0;
    Dwarf_Die last;
    if (dwarf_nextcu(dwarf, start, &end, NULL, NULL, NULL, NULL) != 0 ||
        !dwarf_offdie(dwarf, end - 1, &last))
        return NULL;
    return (const char *)last.addr + 1;
}

static void add_scope(struct compile_unit *unit, span_vec *spans, Dwarf_Die *die)
{
    if (add_spans(spans, die, unit->scopes.count))
        VEC_PUSH(&unit->scopes, (struct scope){.die = *die});
}

/* Functions are defined at any depth: in namespaces, classes and other functions. */
static void index_unit(struct debug_info *info, struct compile_unit *unit)
{
    uint8_t type = 0;
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->contents, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && !unit->contents.addr)
        note_fault(info, "a .dwo file is missing");
    if (type != DW_UT_skeleton || !unit->contents.addr)
        unit->contents = unit->die;
    unit->end = end_of_unit(&unit->contents);
    if (!unit->end) {
        note_fault(info, "a unit is cut short");
        unit->end = unit->contents.addr;
    }
    Dwarf_Lines *lines;
    size_t line_count;
    if (dwarf_getsrclines(&unit->die, &lines, &line_count) != 0)
        note_fault(info, dwarf_errmsg(-1));
    int tag = 0;
    for (Dwarf_Die die = unit->contents;
         next_entry(info, unit, &die, tag == DW_TAG_inlined_subroutine);) {
        tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)))
            add_scope(unit, &unit->spans, &die);
    }
    sort_spans(&unit->spans);
}

static void index_function(struct debug_info *info, struct compile_unit *unit, uint32_t function)
{
    Dwarf_Die die = unit->scopes.items[function].die;
    Dwarf_Die after = die;
    bool is_last = !next_entry(info, unit, &after, true);
    span_vec inlined = {0};
    while (next_entry(info, unit, &die, false) &&
           (is_last || (char *)die.addr < (char *)after.addr))
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
            add_scope(unit, &inlined, &die);
    unit->scopes.items[function].inlined = inlined;
    unit->scopes.items[function].indexed = true;
}

/* The function that holds the address, and then the calls inlined in it. */
static void find_calls(struct debug_info *info, struct compile_unit *unit, uint64_t address)
{
    info->calls.count = 0;
    uint32_t function = find_owner(&unit->spans, address);
    if (function == NO_INDEX)
        return;
    if (!unit->scopes.items[function].indexed)
        index_function(info, unit, function);
    VEC_PUSH(&info->calls, function);
    const span_vec *inlined = &unit->scopes.items[function].inlined;
    for (size_t i = 0; i < inlined->count; i++) {
        struct span span = inlined->items[i];
        if (address - span.start < span.limit - span.start && span.owner != VEC_LAST(&info->calls))
            VEC_PUSH(&info->calls, span.owner);
    }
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

/* Valid until the next call. A relative path starts from where the unit was compiled. */
static struct slice whole_path(struct debug_info *info, struct compile_unit *unit, const char *file)
{
    struct slice path = optional_string(file);
    if (!path.length || slice_starts(path, "/"))
        return path;
    const char *folder = string_attribute(&unit->die, DW_AT_comp_dir);
    if (!folder || slice_starts(path, folder))
        return path;
    text_clear(&info->path);
    text_add_string(&info->path, folder);
    text_add_char(&info->path, '/');
    text_add(&info->path, path);
    return text_slice(&info->path);
}

static void add_frames(struct debug_info *info, struct compile_unit *unit, uint64_t address,
                       struct lookup *lookup)
{
    if (!unit->end)
        index_unit(info, unit);
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    dwarf_lineno(row, &line);
    struct source_frame frame = {.file = whole_path(info, unit, dwarf_linesrc(row, NULL, NULL)),
                                 .line = line_number(line)};
    find_calls(info, unit, address);
    if (!info->calls.count)
        lookup_add_frame(lookup, frame);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    for (size_t i = info->calls.count; i-- > 0;) {
        Dwarf_Die *call = &unit->scopes.items[info->calls.items[i]].die;
        name_frame(&frame, call);
        lookup_add_frame(lookup, frame);
        if (!i)
            break;
        const char *file =
            dwarf_filesrc(files, number_attribute(call, DW_AT_call_file), NULL, NULL);
        frame.file = whole_path(info, unit, file);
        frame.line = line_number(number_attribute(call, DW_AT_call_line));
    }
}

void debug_info_look_up(struct image *image, struct lookup *lookup)
{
    mapping_guard_begin();
    if (!image->debug_info)
        image->debug_info = debug_info_open(image);
    struct debug_info *info = image->debug_info;
    for (size_t i = 0; i < lookup->addresses.count && !info->is_spoiled; i++) {
        uint32_t unit = find_owner(&info->spans, lookup->addresses.items[i]);
        if (unit != NO_INDEX)
            add_frames(info, &info->units.items[unit], lookup->addresses.items[i], lookup);
        lookup_end_address(lookup);
    }
    if (!mapping_guard_end()) {
        info->is_spoiled = true;
        info->fault = "a .dwo or dwz file changed while it was being read";
        lookup->frames.count = lookup->ends.count = 0;
    }
    if (info->fault)
        error_record(
            &lookup->fault,
            "%s: its DWARF cannot all be read (%s), so lines and inlined calls are missing",
            image->path, info->fault);
}

void debug_info_free(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++) {
        struct compile_unit *unit = &info->units.items[i];
        for (size_t j = 0; j < unit->scopes.count; j++)
            VEC_FREE(&unit->scopes.items[j].inlined);
        VEC_FREE(&unit->scopes);
        VEC_FREE(&unit->spans);
    }
    VEC_FREE(&info->units);
    VEC_FREE(&info->spans);
    VEC_FREE(&info->calls);
    text_free(&info->path);
    dwarf_end(info->dwarf);
    free(info);
}

#endif
