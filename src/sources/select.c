/* --select=KEY=VALUE. Every key must match, in any one of the values given for it. */
#include "ncprof/base/printable.h"
#include "private.h"

#define MOST_OFFERS 24

static struct slice key_of(const char *selection)
{
    return (struct slice){selection, strcspn(selection, "=")};
}

bool selections_check(const string_vec *selections, struct error *error)
{
    for (size_t i = 0; i < selections->count; i++) {
        const char *selection = selections->items[i];
        if (selection[0] == '=' || !strchr(selection, '='))
            return error_set(error, "--select=%s: write KEY=VALUE, as in --select=type=CPU",
                             selection);
    }
    return true;
}

bool selections_have_key(const string_vec *selections, const char *key)
{
    for (size_t i = 0; i < selections->count; i++)
        if (slice_is(key_of(selections->items[i]), key))
            return true;
    return false;
}

/* Empty if the entry has no such key. */
static struct slice entry_value(const struct catalog_entry *entry, struct slice key)
{
    const char *const own[][2] = {{"service", entry->service},
                                  {"type", entry->type},
                                  {"zone", entry->zone},
                                  {"version", entry->version}};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (slice_is(key, own[i][0]) && *own[i][1])
            return slice_of(own[i][1]);
    for (struct slice labels = slice_of(entry->labels), line, name;
         slice_take_line(&labels, &line);)
        if (slice_take_field(&line, '=', &name) && slice_equal(name, key))
            return line;
    return SLICE("");
}

static bool key_matches(const string_vec *selections, struct slice key, struct slice value)
{
    bool is_type = slice_is(key, "type");
    if (is_type && !value.length)
        return true;
    for (size_t i = 0; i < selections->count; i++) {
        if (!slice_equal(key_of(selections->items[i]), key))
            continue;
        const char *wanted = selections->items[i] + key.length + 1;
        if (is_type ? slice_is_ignoring_case(value, wanted) : slice_is(value, wanted))
            return true;
    }
    return false;
}

bool selections_match(const string_vec *selections, const struct catalog_entry *entry)
{
    for (size_t i = 0; i < selections->count; i++) {
        struct slice key = key_of(selections->items[i]);
        if (!key_matches(selections, key, entry_value(entry, key)))
            return false;
    }
    return true;
}

/* The options that choose the entry's group, by these keys. */
static void add_options(struct text *text, const struct catalog_entry *entry,
                        const struct interner *keys, bool exported)
{
    for (size_t i = 0; i < keys->keys.count; i++) {
        struct slice key = keys->keys.items[i];
        struct slice value = entry_value(entry, key);
        if (!value.length && !(exported && slice_is(key, "service")))
            continue;
        text_format(text, "%s--select=%.*s=", text->length ? " " : "", SLICE_ARGS(key));
        if (value.length)
            text_add_shell_word(text, value);
    }
}

static int compare_offers(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* There is an offer for each file, and equal ones are the same pointer. */
static void add_offers(struct text *text, const char **offers, size_t count)
{
    qsort((void *)offers, count, sizeof *offers, compare_offers);
    size_t groups = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && offers[end] == offers[first])
            end++;
        if (groups++ < MOST_OFFERS)
            text_format(text, "%s%s (%zu file%s)", first ? ", " : "", offers[first], end - first,
                        end - first == 1 ? "" : "s");
    }
    if (groups > MOST_OFFERS)
        text_format(text, " and %zu more groups", groups - MOST_OFFERS);
}

void text_add_offers(struct text *text, const struct gathered *gathered, uint32_t folder,
                     const string_vec *selections)
{
    struct interner keys = {0};
    interner_add(&keys, SLICE("service"));
    interner_add(&keys, SLICE("type"));
    for (size_t i = 0; i < selections->count; i++)
        interner_add(&keys, key_of(selections->items[i]));

    struct interner groups = {0};
    string_vec offers = {0};
    struct text options = {0};
    for (size_t i = 0; i < gathered->files.count; i++) {
        const struct source_file *file = &gathered->files.items[i];
        if (file->entry.state == ENTRY_UNREADABLE || (folder != NO_INDEX && file->folder != folder))
            continue;
        text_clear(&options);
        add_options(&options, &file->entry, &keys,
                    file->folder != NO_INDEX && gathered->folders.items[file->folder]->exported);
        if (options.length)
            VEC_PUSH(&offers, keep_string(&groups, text_slice(&options)));
    }
    if (offers.count)
        add_offers(text, offers.items, offers.count);
    else
        text_add_string(text, "nothing, as no file has a service, zone, version or label");
    text_free(&options);
    VEC_FREE(&offers);
    interner_free(&groups);
    interner_free(&keys);
}
