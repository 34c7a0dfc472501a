/* The inside of a builder, for the model itself and for the passes that resolve symbols. Loaders
 * do not include this. */
#ifndef NCPROF_MODEL_DRAFT_H
#define NCPROF_MODEL_DRAFT_H

#include "ncprof/model/builder.h"

struct draft {
    struct profile *profile;
    struct interner module_keys;
    struct hash_index function_index;
    struct hash_index location_index;
    struct hash_index label_index;
    struct id_map node_index;
    struct id_map arc_index;
    VEC(struct skipped_lines) skipped;
    index_vec scratch;
};

static inline struct profile *draft_profile(const struct builder *builder)
{
    return builder->draft->profile;
}

/* Gives an unsymbolized location its frames. */
void draft_resolve_location(struct builder *builder, uint32_t location, const struct frame *frames,
                            size_t count);
/* Works out all that follows from what was added. */
void draft_complete(struct builder *builder);

#endif
