/* Finding labels, and numbering their distinct values. */
#ifndef NCPROF_MODEL_LABELS_H
#define NCPROF_MODEL_LABELS_H

#include "ncprof/model/profile.h"

/* An index into profile.labels: the set's first label with this key, or NO_INDEX. */
uint32_t profile_find_label(const struct profile *profile, uint32_t label_set, string_id key);

/* The text of the set's label with this key; 0 if it has none, or the key is 0. */
string_id profile_label_text(const struct profile *profile, uint32_t label_set, string_id key);

/* The key with this name, if any label has it; else 0. */
string_id profile_find_key(const struct profile *profile, struct slice name);

/* "its labels are thread, queue", or that there are none. */
void profile_list_keys(const struct profile *profile, struct text *out);

/* "key=value, key=value". */
void profile_label_set_text(const struct profile *profile, uint32_t label_set, struct text *out);

/* Numbers equal labels alike, from 0. Start with only `profile` set. */
struct label_numbers {
    const struct profile *profile;
    index_vec labels; /* the first of each number */
    struct hash_index index;
};

/* `label` may be NO_INDEX, which gets a number too. */
uint32_t label_number(struct label_numbers *numbers, uint32_t label);
void label_numbers_free(struct label_numbers *numbers);

#endif
