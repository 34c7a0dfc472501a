/* The names that `samply record --unstable-presymbolicate` saves beside a profile. */
#include <ctype.h>
#include <unistd.h>

#include "firefox.h"

#include "ncprof/base/regular.h"

#define UUID_DIGITS 32

struct sidecar {
    struct firefox *firefox;
    index_vec strings;
    index_vec symbols; /* of one library: strings */
};

/* One id is spelled in two ways: with dashes in lower case, and in capitals with a last 0. */
string_id firefox_debug_id(struct builder *builder, struct slice spelled)
{
    struct text digits = {0};
    for (size_t i = 0; i < spelled.length; i++)
        if (spelled.start[i] != '-')
            text_add_char(&digits, (char)tolower((unsigned char)spelled.start[i]));
    struct slice id = text_slice(&digits);
    if (id.length == UUID_DIGITS + 1)
        slice_take_suffix(&id, "0");
    string_id string = builder_string(builder, id);
    text_free(&digits);
    return string;
}

static uint32_t take_from(struct json *json, const index_vec *table)
{
    uint64_t index = (uint64_t)json_integer(json);
    if (index < table->count)
        return table->items[index];
    json_fail(json, "this index is past the end of its table");
    return 0;
}

/* A symbol's `frames` are those of one address only, and wrong for the others. */
static void read_symbols(struct sidecar *sidecar, struct json json)
{
    sidecar->symbols.count = 0;
    if (!json_find_member(&json, "symbol_table"))
        return;
    for (json_open(&json, '['); json_item(&json); json_skip(&json)) {
        struct json row = json;
        string_id name = json_find_member(&row, "symbol") ? take_from(&row, &sidecar->strings) : 0;
        VEC_PUSH(&sidecar->symbols, name);
    }
}

/* `json` is at the library's object. */
static void read_library(struct sidecar *sidecar, struct json json)
{
    struct json member = json;
    if (!json_find_member(&member, "debug_id"))
        return;
    string_id id = firefox_debug_id(sidecar->firefox->builder, json_spelled(&member));
    read_symbols(sidecar, json);
    if (!json_find_member(&json, "known_addresses"))
        return;
    for (json_open(&json, '['); json_item(&json);) {
        json_open(&json, '[');
        uint32_t address = json_item(&json) ? (uint32_t)json_integer(&json) : 0;
        string_id name = json_item(&json) ? take_from(&json, &sidecar->symbols) : 0;
        if (json_item(&json))
            json_fail(&json, "expected an address and a symbol");
        id_map_add(&sidecar->firefox->sidecar_names, id_pair(id, address), name);
    }
}

static void read_sidecar(struct sidecar *sidecar, struct slice text, struct error *error)
{
    struct builder *builder = sidecar->firefox->builder;
    const struct json start = {.whole = text, .rest = text, .error = error};
    struct json json = start;
    json_skip(&json); /* which finds a file that is cut short */
    json = start;
    if (json_find_member(&json, "string_table"))
        for (json_open(&json, '['); json_item(&json);)
            VEC_PUSH(&sidecar->strings, builder_string(builder, json_string(&json)));
    text_free(&json.decoded);
    json = start;
    if (json_find_member(&json, "data"))
        for (json_open(&json, '['); json_item(&json); json_skip(&json))
            read_library(sidecar, json);
}

void firefox_read_sidecar(struct firefox *firefox, const char *path)
{
    struct slice stem = slice_of(path), base = slice_base_name(stem);
    stem.length -= slice_from(base, slice_find_last(base, ".")).length;
    struct text name = {0};
    text_format(&name, "%.*s.syms.json", SLICE_ARGS(stem));
    int descriptor = open_regular(text_string(&name), NULL);
    if (descriptor >= 0) {
        struct error *error = firefox->builder->error;
        struct sidecar sidecar = {.firefox = firefox};
        struct input *input = input_open(descriptor, NULL, error);
        read_sidecar(&sidecar, input_rest(input), error);
        if (error->failed)
            error_add_context(error, text_string(&name));
        input_close(input);
        close(descriptor);
        VEC_FREE(&sidecar.strings);
        VEC_FREE(&sidecar.symbols);
    }
    text_free(&name);
}
