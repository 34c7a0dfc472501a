#include "ncprof/model/labels.h"

#define MOST_KEYS_LISTED 20

struct wanted_label {
    const struct label_numbers *numbers;
    uint32_t label;
};

uint32_t profile_find_label(const struct profile *profile, uint32_t label_set, string_id key)
{
    struct label_set set = profile->label_sets.items[label_set];
    for (uint32_t label = set.first; label < set.first + set.count; label++)
        if (profile->labels.items[label].key == key)
            return label;
    return NO_INDEX;
}

string_id profile_label_text(const struct profile *profile, uint32_t label_set, string_id key)
{
    uint32_t label = key ? profile_find_label(profile, label_set, key) : NO_INDEX;
    return label == NO_INDEX ? 0 : profile->labels.items[label].text;
}

string_id profile_find_key(const struct profile *profile, struct slice name)
{
    string_id key = interner_find(&profile->strings, name);
    for (size_t i = 0; key != NO_INDEX && i < profile->labels.count; i++)
        if (profile->labels.items[i].key == key)
            return key;
    return 0;
}

void profile_list_keys(const struct profile *profile, struct text *out)
{
    struct id_map seen = {0};
    text_add_string(out, profile->labels.count ? "its labels are " : "it has no labels");
    for (size_t i = 0; i < profile->labels.count && seen.count < MOST_KEYS_LISTED; i++) {
        uint32_t fresh = (uint32_t)seen.count;
        string_id key = profile->labels.items[i].key;
        if (id_map_add(&seen, key, fresh) == fresh)
            text_format(out, "%s%s", fresh ? ", " : "", profile_string(profile, key).start);
    }
    id_map_free(&seen);
}

void profile_label_set_text(const struct profile *profile, uint32_t label_set, struct text *out)
{
    struct label_set set = profile->label_sets.items[label_set];
    size_t start = out->length;
    for (uint32_t i = set.first; i < set.first + set.count; i++) {
        const struct label *label = &profile->labels.items[i];
        text_add_string(out, out->length > start ? ", " : "");
        text_add(out, profile_string(profile, label->key));
        text_add_char(out, '=');
        profile_label_value(profile, label, out);
    }
}

static bool is_wanted_label(const void *context, uint32_t number)
{
    const struct wanted_label *wanted = context;
    uint32_t known = wanted->numbers->labels.items[number];
    if (known == NO_INDEX || wanted->label == NO_INDEX)
        return known == wanted->label;
    const struct label *labels = wanted->numbers->profile->labels.items;
    return label_equal(&labels[known], &labels[wanted->label]);
}

uint32_t label_number(struct label_numbers *numbers, uint32_t label)
{
    struct wanted_label wanted = {numbers, label};
    uint64_t hash = label == NO_INDEX ? 0 : label_hash(&numbers->profile->labels.items[label], 0);
    uint32_t number = hash_index_find(&numbers->index, hash, is_wanted_label, &wanted,
                                      (uint32_t)numbers->labels.count);
    if (number == numbers->labels.count)
        VEC_PUSH(&numbers->labels, label);
    return number;
}

void label_numbers_free(struct label_numbers *numbers)
{
    VEC_FREE(&numbers->labels);
    hash_index_free(&numbers->index);
}
