/* The lines that all the text forms have around their records. */
#include "go_syntax.h"
#include "legacy.h"
#include "ncprof/formats/locate.h"
#include "ncprof/io/clean.h"

#define PROBED_LINES 200

bool legacy_take_number(struct slice *text, int64_t *value, const char *mark)
{
    struct slice rest = slice_trim_start(*text);
    if (!take_integer(&rest, value))
        return false;
    rest = slice_trim_start(rest);
    if (!slice_take_prefix(&rest, mark))
        return false;
    *text = rest;
    return true;
}

bool legacy_read_setting(struct slice line, const char *key, struct slice *value)
{
    if (!slice_take_prefix(&line, key))
        return false;
    line = slice_trim_start(line);
    *value = slice_trim(slice_from(line, 1));
    return slice_starts(line, "=");
}

void legacy_add_addresses(struct legacy *legacy, struct slice list,
                          enum legacy_adjustment adjustment)
{
    struct legacy_ending *ending = &legacy->ending;
    struct input *input = legacy->loader->input;
    uint64_t address;
    ending->record_line = input_line_number(input);
    ending->names_reach_root = false;
    if (input_lacks_newline(input))
        ending->stops_short = slice_take_suffix(&list, " 0x") || slice_take_suffix(&list, " 0");
    while ((list = slice_trim_start(list)).length && !legacy->builder->error->failed) {
        if (!take_hex(&list, &address) || (list.length && !is_blank(list.start[0]))) {
            loader_fail(legacy->loader, "a stack holds something that is not a 64-bit address");
            return;
        }
        legacy_add_address(legacy, address, adjustment);
        ending->outermost[0] = ending->outermost[1];
        ending->outermost[1] = address;
    }
}

/* Go explains each record in comments: ADDRESS NAME+OFFSET FILE:LINE. They list inlined calls too,
 * and so take the place of the record's addresses. */
static void read_go_frame(struct legacy *legacy, struct slice line)
{
    struct legacy_record *record = &VEC_LAST(&legacy->records);
    struct slice rest = line, offset;
    struct site site = {0};
    if (!take_hex(&rest, &site.address))
        return;
    size_t end = slice_find(rest, "+0x");
    site.name = slice_trim(slice_head(rest, end));
    rest = slice_from(rest, end);
    bool whole = slice_take_word(&rest, &offset) && parse_file_and_line(slice_trim(rest), &site);
    struct legacy_ending *ending = &legacy->ending;
    ending->has_go_names = true;
    ending->names_reach_root =
        (whole || !input_lacks_newline(legacy->loader->input)) &&
        (ending->outermost[0] - site.address <= 1 || ending->outermost[1] - site.address <= 1);
    if (!record->named) {
        record->first = legacy->stacks.count;
        record->depth = 0;
        record->named = true;
    }
    legacy_add_named(legacy, line, &site);
}

static void read_comment(struct legacy *legacy, struct slice comment)
{
    uint64_t line = input_line_number(legacy->loader->input);
    int64_t time;
    if (slice_take_prefix(&comment, "LastGC = ") && parse_integer(comment, &time) && time > 0)
        legacy->builder->recording->time = time; /* which is the moment that a Go heap shows */
    if (!legacy->records.count)
        return;
    if (legacy->ending.record_line + 1 == line)
        legacy->ending.record_line = line;
    if (slice_starts(comment, "0x")) {
        read_go_frame(legacy, comment);
    } else if (slice_take_prefix(&comment, "labels:")) {
        label_vec labels = {0};
        go_read_labels(legacy->builder, comment, &labels);
        VEC_LAST(&legacy->records).label_set =
            builder_labels(legacy->builder, labels.items, labels.count);
        VEC_FREE(&labels);
    }
}

/* As Java lists names: ID NAME (FILE:LINE), ID NAME (LIBRARY) or ID STATE. */
static bool read_java_name(struct legacy *legacy, struct slice line)
{
    struct site site = {0};
    if (!slice_starts(line, "0x") || !take_hex(&line, &site.address) || !line.length ||
        !is_blank(line.start[0]))
        return false;
    site.name = line = slice_trim(line);
    size_t open = slice_find_last(line, " (");
    if (open != SLICE_NOT_FOUND && slice_take_suffix(&line, ")")) {
        site.name = slice_trim(slice_head(line, open));
        if (!parse_file_and_line(slice_from(line, open + 2), &site))
            site.file = slice_base_name(slice_from(line, open + 2));
    } else if (slice_contains(line, "generated stub/JIT")) {
        site.name = SLICE("STUB");
    }
    legacy_name_address(legacy, &site);
    return true;
}

bool legacy_read_trailer(struct legacy *legacy, struct slice line)
{
    bool known = (legacy->addresses_are_ids && read_java_name(legacy, line)) ||
                 memory_map_read_line(&legacy->map, legacy->builder, line);
    legacy->ending.has_trailer |= known;
    return known;
}

enum match legacy_probe(struct slice head, legacy_header_test *is_header)
{
    struct slice line;
    if (has_nul(head))
        return MATCH_NO;
    /* Only a list of names makes a long preface. */
    size_t lines = slice_starts(head, LEGACY_NAMES_MARK) ? SIZE_MAX : PROBED_LINES;
    while (lines-- && slice_take_line(&head, &line))
        if (is_header(slice_trim(line)))
            return MATCH_SURE;
    return MATCH_NO;
}

/* The scripts append <ADDRESS> to tell namesakes apart. */
static struct slice without_address(struct slice name)
{
    size_t open = slice_find_last(name, "<");
    struct slice suffix = slice_from(name, open);
    uint64_t address;
    bool found = slice_take_prefix(&suffix, "<") && slice_take_suffix(&suffix, ">") &&
                 suffix.length >= 8 && parse_hex(suffix, &address);
    return found ? slice_head(name, open) : name;
}

bool legacy_read_listed_name(struct legacy *legacy, struct slice line)
{
    struct site site = {0};
    if (!slice_starts(line, "0x") || !take_hex(&line, &site.address))
        return slice_starts(line, "---") || slice_starts(line, "binary=");
    site.name = slice_trim(line);
    size_t end = slice_find(site.name, "--");
    if (!slice_ends(slice_head(site.name, end), "operator"))
        site.name = slice_head(site.name, end);
    site.name = without_address(site.name);
    if (!slice_starts(site.name, "0x") && !slice_starts(site.name, "0000"))
        legacy_name_address(legacy, &site);
    return true;
}

struct slice legacy_find_header(struct legacy *legacy, legacy_header_test *is_header,
                                const char *form)
{
    bool names = false;
    legacy->is_header = is_header;
    for (struct slice line; input_line(legacy->loader->input, &line);) {
        line = slice_trim(line);
        if (is_header(line))
            return line;
        names |= slice_is(line, LEGACY_NAMES_MARK);
        if (!slice_starts(line, "#") && !(names && legacy_read_listed_name(legacy, line)))
            loader_skip_line(legacy->loader, line, "before the profile's header");
    }
    error_record(legacy->loader->error, "no line has the form `%s`", form);
    return SLICE("");
}

bool legacy_next_line(struct legacy *legacy, struct slice *line)
{
    while (input_line(legacy->loader->input, line)) {
        *line = slice_trim(*line);
        if (slice_take_prefix(line, "#"))
            read_comment(legacy, slice_trim_start(*line));
        else if (line->length)
            return true;
    }
    return false;
}

static bool has_only_figures(struct slice line)
{
    for (size_t i = 0; i < line.length; i++)
        if (!is_digit(line.start[i]) && !is_blank(line.start[i]) && !strchr(":[]t*", line.start[i]))
            return false;
    return true;
}

void legacy_read_other(struct legacy *legacy, struct slice line)
{
    if (legacy->is_header(line))
        loader_fail(legacy->loader, "a second profile starts here: save each in a file of its own");
    else if (input_lacks_newline(legacy->loader->input) && has_only_figures(line) &&
             !legacy->ending.has_trailer)
        legacy->ending.stops_short = true;
    else if (!legacy_read_trailer(legacy, line))
        loader_skip_line(legacy->loader, line, "with neither a sample nor a mapping");
}

static bool lacks_listed_names(const struct legacy *legacy)
{
    for (size_t i = 0; legacy->addresses_are_ids && i < legacy->places.count; i++)
        if (!legacy->places.items[i].name)
            return true;
    return false;
}

void legacy_check_ending(struct legacy *legacy, const char *evidence)
{
    const struct legacy_ending *ending = &legacy->ending;
    struct input *input = legacy->loader->input;
    bool in_record = legacy->records.count && ending->record_line == input_line_number(input);
    bool lacks_names = in_record && ending->has_go_names && !ending->names_reach_root;
    if (!evidence && lacks_listed_names(legacy))
        evidence = "the list of names that ends it lacks some";
    if (!evidence && (ending->stops_short || lacks_names))
        evidence = "its last record stops short";
    if (!evidence)
        return;
    builder_cut_short(legacy->builder, "%s", evidence);
    if (lacks_names || (in_record && input_lacks_newline(input)))
        legacy->records.count--;
}
