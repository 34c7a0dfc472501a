/* Names the kernel's addresses from kallsyms, where that is known to be of the recorded kernel, and
 * those of its vDSO from our own. */
#include <stdio.h>
#include <sys/utsname.h>
#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>
#endif

#include "ncprof/base/encoding.h"
#include "ncprof/base/number.h"
#include "ncprof/base/replace.h"
#include "resolution.h"

#define NOTE_HEADER_BYTES 12
#define NOTE_BUILD_ID 3
#define NOTE_ALIGNED(size) (((size) + 3) / 4 * 4)

static void read_running_build_id(struct image *kernel)
{
    bool big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    read_regular_file("/sys/kernel/notes", &kernel->names);
    for (struct slice notes = text_slice(&kernel->names); notes.length >= NOTE_HEADER_BYTES;) {
        uint64_t name_size = number_at(notes, 0, 4, big_endian);
        uint64_t size = number_at(notes, 4, 4, big_endian);
        bool is_id = number_at(notes, 8, 4, big_endian) == NOTE_BUILD_ID &&
                     slice_starts(slice_from(notes, NOTE_HEADER_BYTES), "GNU");
        notes = slice_from(notes, NOTE_HEADER_BYTES + NOTE_ALIGNED(name_size));
        if (is_id)
            image_set_build_id(kernel, slice_head(notes, size));
        notes = slice_from(notes, NOTE_ALIGNED(size));
    }
}

/* 0 if it is hidden, as all addresses are under kptr_restrict. */
static uint64_t text_address(struct slice kallsyms)
{
    size_t end = slice_find(kallsyms, " T _text\n");
    if (end == SLICE_NOT_FOUND)
        end = slice_find(kallsyms, " T _stext\n");
    struct slice before = slice_head(kallsyms, end);
    struct slice word;
    uint64_t address = 0;
    if (end != SLICE_NOT_FOUND && slice_take_last_word(&before, &word))
        parse_hex(word, &address);
    return address;
}

/* By build id, or else by release. It leaves the running kernel's id in `running`. */
static bool is_running(const struct resolution *resolution, struct image *running)
{
    struct slice recorded = resolution->kernel_id;
    struct slice release = profile_string(resolution->profile, resolution->request->kernel_release);
    struct utsname system;
    read_running_build_id(running);
    if (recorded.length)
        return is_same_build_id(recorded, text_slice(&running->build_id));
    return uname(&system) == 0 && slice_is(release, system.release);
}

/* The copy that came with the recording, or else the running kernel's. A release does not tell
 * builds apart, so without an id the kernel must also lie where it lay. */
static struct slice live_kallsyms(struct resolution *resolution, bool running)
{
    const struct symbol_request *request = resolution->request;
    struct text *kallsyms = &resolution->kallsyms;
    pthread_mutex_lock(&resolution->kernel_lock);
    if (!resolution->kallsyms_sought && request->kallsyms)
        read_regular_file(profile_string(resolution->profile, request->kallsyms).start, kallsyms);
    if (!resolution->kallsyms_sought && !kallsyms->length && running) {
        read_regular_file("/proc/kallsyms", kallsyms);
        if (!resolution->kernel_id.length &&
            text_address(text_slice(kallsyms)) != request->kernel_text)
            text_clear(kallsyms);
    }
    resolution->kallsyms_sought = true;
    pthread_mutex_unlock(&resolution->kernel_lock);
    return text_slice(kallsyms);
}

/* The kernel takes many times longer to print its list than a file takes to read. The copy may be
 * of another boot: it serves if the recording says where its own kernel lay. */
static void read_cached_kallsyms(const struct symbol_request *request, struct slice build_id,
                                 struct text *kallsyms)
{
    struct text path = {0};
    if (request->kernel_text && !request->kallsyms && add_cache_path(build_id, &path)) {
        text_add_string(&path, "/kallsyms");
        read_regular_file(text_string(&path), kallsyms);
    }
    text_free(&path);
}

/* "[ext4]" for /lib/modules/6.1/ext4.ko.xz. False if it is no module of the kernel. */
static bool add_module_mark(struct slice path, uint64_t start, struct text *mark)
{
    struct slice name = slice_base_name(path);
    if (slice_take_prefix(&name, "[") && slice_take_suffix(&name, "]") && start > INT64_MAX)
        text_format(mark, "\t[%.*s]", SLICE_ARGS(name));
    else if (slice_ends(name, ".ko") || slice_contains(name, ".ko."))
        text_format(mark, "\t[%.*s]", SLICE_ARGS(slice_head(name, slice_find(name, ".ko"))));
    for (size_t i = 0; i < mark->length; i++)
        if (mark->bytes[i] == '-')
            mark->bytes[i] = '_';
    return mark->length > 0;
}

/* The kernel's own lines come before those of its modules, which have a tab. */
static struct slice core_lines(struct slice kallsyms)
{
    size_t tab = slice_find(kallsyms, "\t");
    if (tab == SLICE_NOT_FOUND)
        return kallsyms;
    return slice_head(kallsyms, slice_find_last(slice_head(kallsyms, tab), "\n") + 1);
}

/* Where the first line with a higher address starts, or the first that has the same if `inclusive`.
 */
static size_t first_line_above(struct slice sorted, uint64_t address, bool inclusive)
{
    size_t low = 0, high = sorted.length;
    while (low < high) {
        size_t start = slice_find_last(slice_head(sorted, low + (high - low) / 2), "\n") + 1;
        struct slice rest = slice_from(sorted, start), line = {0};
        uint64_t own = 0;
        slice_take_line(&rest, &line);
        take_hex(&line, &own);
        if (own > address || (inclusive && own == address))
            high = start;
        else
            low = sorted.length - rest.length;
    }
    return low;
}

/* The aliases of the symbol at or before an address. */
static struct slice lines_before(struct slice sorted, uint64_t address)
{
    sorted.length = first_line_above(sorted, address, false);
    struct slice last = slice_from(sorted, slice_find_last(slice_trim_end(sorted), "\n") + 1);
    take_hex(&last, &address);
    return slice_from(sorted, first_line_above(sorted, address, true));
}

/* The kernel's own list is long and in order of address, so only the lines that matter are read.
 * `text` is the address of `_text` in the list. */
static void add_sampled_lines(const struct resolution *resolution, const struct target *target,
                              struct slice sorted, uint64_t text, struct text *listing)
{
    uint64_t recorded_text = resolution->request->kernel_text;
    uint64_t shift = recorded_text ? text - recorded_text : 0;
    struct id_map added = {0};
    text_add(listing, lines_before(sorted, text));
    for (size_t i = 0; i < target->places.count; i++) {
        uint32_t location = target->places.items[i].location;
        struct slice lines =
            lines_before(sorted, resolution->profile->locations.items[location].address + shift);
        uint32_t fresh = (uint32_t)added.count;
        if (id_map_add(&added, (uint64_t)(lines.start - sorted.start), fresh) == fresh)
            text_add(listing, lines);
    }
    id_map_free(&added);
}

/* A module may lie elsewhere each time it is loaded, so its functions must lie in its mapping. */
static void add_module_lines(struct slice kallsyms, const char *mark, const struct module *module,
                             struct text *listing)
{
    struct slice line;
    kallsyms = slice_from(kallsyms, core_lines(kallsyms).length);
    while (slice_take_line(&kallsyms, &line)) {
        uint64_t address = 0;
        if (slice_ends(line, mark) &&
            parse_hex(slice_head(line, slice_find(line, " ")), &address) &&
            address >= module->start && address < module->limit)
            text_format(listing, "%.*s\n", SLICE_ARGS(line));
    }
}

void search_kallsyms(struct resolution *resolution, const struct target *target,
                     struct search *search)
{
    const struct module *module = &resolution->profile->modules.items[target->module];
    bool is_core = slice_starts(target->path, KERNEL_MODULE_NAME);
    struct text mark = {0};
    if (!is_core && !add_module_mark(target->path, module->start, &mark))
        return;
    struct image *running = images_add(search->images, "");
    bool runs = is_running(resolution, running);
    struct image *image = images_add(search->images, "kallsyms");
    image->fixed = true;
    if (is_core)
        read_cached_kallsyms(resolution->request,
                             runs ? text_slice(&running->build_id) : target->build_id,
                             &image->names);
    struct slice listing = text_slice(&image->names);
    uint64_t text = text_address(listing);
    if (!text || (!target->build_id.length && text != resolution->request->kernel_text))
        listing = live_kallsyms(resolution, runs);
    text = text_address(listing);
    struct text wanted = {0};
    if (is_core)
        add_sampled_lines(resolution, target, core_lines(listing), text, &wanted);
    else
        add_module_lines(listing, text_string(&mark), module, &wanted);
    text_free(&image->names);
    image->names = wanted;
    struct error empty = {0};
    if (text && (is_core || text == resolution->request->kernel_text) &&
        symbol_table_read_listing(&image->table, text_slice(&image->names), &empty))
        *search->program = (struct program){image->path, image, image};
    image->table.is_kernel = is_core;
    error_clear(&empty);
    text_free(&mark);
}

/* Empty if there is none. The table of sections comes last. */
static struct slice own_vdso(void)
{
#ifdef __linux__
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(*-int-to-ptr)
    if (header)
        return (struct slice){(const char *)header,
                              header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
#endif
    return SLICE("");
}

void search_own_vdso(const struct resolution *resolution, const struct target *target,
                     struct search *search)
{
    /* A 32-bit process has another vDSO. */
    bool same_kind = resolution->profile->modules.items[target->module].start > UINT32_MAX;
    bool trusted = !target->build_id.length && same_kind &&
                   is_running(resolution, images_add(search->images, ""));
    struct slice vdso = own_vdso();
    FILE *copy = tmpfile();
    if (!copy)
        return;
    struct text path = {0};
    struct error absent = {0};
    text_format(&path, "/proc/self/fd/%d", fileno(copy));
    if (write_all(fileno(copy), vdso, &absent) &&
        images_open(search->images, text_string(&path), &absent)) {
        struct image *image = VEC_LAST(search->images);
        image->is_temporary = true;
        if (trusted || search_wants(search, image))
            program_take(search->program, image);
    }
    fclose(copy);
    error_clear(&absent);
    text_free(&path);
}
