/* --trim-path. */
#include "private.h"

static struct slice without_prefix(struct slice path, const char *prefixes)
{
    for (struct slice list = slice_of(prefixes), prefix; slice_take_field(&list, ':', &prefix);) {
        if (!prefix.length)
            continue;
        slice_take_suffix(&prefix, "/");
        struct slice rest = slice_from(path, prefix.length);
        if (slice_equal(slice_head(path, prefix.length), prefix) && slice_take_prefix(&rest, "/"))
            return rest;
    }
    return path;
}

void trim_source_paths(struct profile *profile, const char *prefixes)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        string_id *file = &profile->functions.items[i].file;
        *file = interner_add(&profile->strings,
                             without_prefix(profile_string(profile, *file), prefixes));
    }
}
