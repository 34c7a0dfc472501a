#include "leaves.h"

#include <inttypes.h>

#include "frames.h"
#include "ncprof/base/number.h"

static uint64_t key_of(struct builder *builder, struct slice name, struct slice module)
{
    string_id first = builder_string(builder, name);
    return id_pair(first, builder_string(builder, module));
}

static void add_up_selves(struct leaf_check *check, struct builder *builder)
{
    for (uint32_t i = 0; i < builder_sample_count(builder); i++) {
        struct site leaf = builder_site_at(builder, builder_leaf(builder, i));
        uint32_t place = id_map_add(&check->places, key_of(builder, leaf.name, leaf.module),
                                    (uint32_t)check->selves.count);
        VEC_PAD(&check->selves, (size_t)place + 1);
        check->selves.items[place] += builder_values(builder, 0)[i];
    }
}

void leaf_check_row(struct leaf_check *check, struct builder *builder, struct slice row)
{
    struct slice word;
    int64_t stated = 0;
    if (!slice_take_last_word(&row, &word) || !parse_integer(word, &stated))
        return;
    struct slice name = slice_trim(row);
    struct slice module = SLICE("");
    /* The table sets its counts well apart; prose does not. Frames with no symbol it lists by
     * address, in ways that vary. */
    if ((!take_sample_module(&name, &module) && !slice_ends(row, "  ")) ||
        slice_starts(name, "???") || slice_starts(name, "0x"))
        return;
    if (!check->selves.count)
        add_up_selves(check, builder);
    uint32_t place = id_map_get(&check->places, key_of(builder, name, module));
    int64_t self = place == NO_INDEX ? 0 : check->selves.items[place];
    if (self != stated && check->differences++ == 0)
        text_format(&check->first_difference, "%.*s has %" PRId64 " there and %" PRId64 " here",
                    SLICE_EXCERPT(name), stated, self);
}

void leaf_check_finish(struct leaf_check *check, struct builder *builder)
{
    if (check->differences)
        builder_note(builder,
                     "self differs from the report's own \"Sort by top of stack\" for %zu %s, so "
                     "its call graph was probably cut or edited: %s",
                     check->differences, check->differences == 1 ? "function" : "functions",
                     text_string(&check->first_difference));
    id_map_free(&check->places);
    VEC_FREE(&check->selves);
    text_free(&check->first_difference);
}
