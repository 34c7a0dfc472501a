#include "leaves.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"

void read_leaf_row(leaf_row_vec *rows, struct builder *builder, struct slice line)
{
    struct slice word;
    struct apple_frame frame;
    int64_t count = 0;
    if (!slice_take_last_word(&line, &word) || !parse_integer(word, &count) || count < 0)
        return;
    parse_sample_frame(slice_trim(line), &frame);
    /* The table sets its counts well apart; prose does not. */
    if (!frame.site.module.length && !frame.site.address && !slice_ends(line, "  "))
        return;
    frame.site.name = builder_text(builder, builder_string(builder, frame.site.name));
    frame.site.module = builder_text(builder, builder_string(builder, frame.site.module));
    frame.site.file = SLICE("");
    if (builder_within(builder, rows->count + 1, LIMIT_ITEMS, "functions"))
        VEC_PUSH(rows, (struct leaf_row){frame.site, frame.module_start, count});
}

/* `places` leads from a name and a module to an index in `selves`. */
static void add_up_selves(const struct stack_table *stacks, struct id_map *places,
                          value_vec *selves)
{
    for (size_t i = 0; i < stacks->leaves.count; i++) {
        const struct held_leaf *leaf = &stacks->leaves.items[i];
        if (leaf->call == NO_INDEX)
            continue;
        const struct held_frame *frame =
            &stacks->frames.items[stacks->calls.calls.items[leaf->call].location];
        uint32_t place =
            id_map_add(places, id_pair(frame->name, frame->module), (uint32_t)selves->count);
        VEC_PAD(selves, (size_t)place + 1);
        builder_add(stacks->builder, &selves->items[place], leaf->count);
    }
}

/* Frames with no symbol are left out, since the table lists them in ways that vary. */
void check_leaf_rows(const leaf_row_vec *rows, const struct stack_table *stacks)
{
    struct builder *builder = stacks->builder;
    struct id_map places = {0};
    value_vec selves = {0};
    struct text first = {0};
    size_t differences = 0;
    if (rows->count)
        add_up_selves(stacks, &places, &selves);
    for (size_t i = 0; i < rows->count; i++) {
        const struct leaf_row *row = &rows->items[i];
        uint32_t place = id_map_get(&places, id_pair(builder_string(builder, row->site.name),
                                                     builder_string(builder, row->site.module)));
        int64_t self = place < selves.count ? selves.items[place] : 0;
        if (row->site.name.length && self != row->count && differences++ == 0)
            text_format(&first, "%.*s has %" PRId64 " there and %" PRId64 " here",
                        SLICE_EXCERPT(row->site.name), row->count, self);
    }
    if (differences)
        builder_note(builder,
                     "self differs from the report's own \"" LEAVES_TITLE "\" for %zu %s, so "
                     "its call graph was probably cut or edited: %s",
                     differences, differences == 1 ? "function" : "functions", text_string(&first));
    id_map_free(&places);
    VEC_FREE(&selves);
    text_free(&first);
}

static uint32_t locate_row(struct builder *builder, const struct leaf_row *row)
{
    if (!row->module_start)
        return builder_site(builder, &row->site);
    struct module module = {.start = row->module_start,
                            .path = builder_string(builder, row->site.module)};
    return builder_location(builder, builder_module(builder, module), row->site.address, NULL, 0);
}

void list_leaf_rows(const leaf_row_vec *rows, struct builder *builder)
{
    builder->graph->kind = GRAPH_LIST;
    builder->graph->total_unknown = true;
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t node = builder_node(builder, locate_row(builder, &rows->items[i]), SIDE_AFTER);
        if (builder->error->failed)
            return;
        struct graph_values *values = &builder->graph->values.items[0];
        builder_add(builder, &values->self.items[node], rows->items[i].count);
        values->total.items[node] = values->self.items[node];
        builder_add(builder, &builder_metric_at(builder, 0)->samples[SIDE_AFTER],
                    rows->items[i].count);
    }
    builder_note(builder, "there is no call graph, only \"" LEAVES_TITLE "\", which leaves out "
                          "callers, threads and functions of under 5 samples");
}
