/* gmon.out: a histogram of the program counter, and counts of calls between addresses. */

#include "gmon.h"
#include "metrics.h"
#include "ncprof/base/number.h"
#include "ncprof/model/estimate/propagate.h"

#define MOST_HISTOGRAMS 256 /* over the same code */

struct gmon_tally {
    struct builder *builder;
    const struct symbol_table *table;
    uint32_t outside;  /* the index, after those of the symbols, of what none of them holds */
    uint32_t *node_of; /* by symbol, plus 1; 0 if it has none yet */
    double *ticks;     /* by symbol */
};

/* As in gprof, a function runs up to the next one, whatever size it claims. */
static uint32_t symbol_at(const struct gmon_tally *tally, uint64_t address)
{
    uint32_t symbol = symbol_table_before(tally->table, address);
    bool past_code = tally->table->end && address >= tally->table->end;
    return symbol == NO_INDEX || past_code ? tally->outside : symbol;
}

static uint32_t node_of(struct gmon_tally *tally, uint32_t index)
{
    if (!tally->node_of[index]) {
        struct site site = {.name = SLICE("[outside the program]")};
        if (index != tally->outside) {
            site.name = tally->table->symbols.items[index].name;
            site.address = tally->table->symbols.items[index].address;
        }
        tally->node_of[index] =
            builder_node(tally->builder, builder_site(tally->builder, &site), SIDE_AFTER) + 1;
    }
    return tally->node_of[index] - 1;
}

/* Shares a bin among the functions that overlap it. False if that has taken too many steps, which
 * only many coarse histograms can. */
static bool share_bin(struct gmon_tally *tally, const struct gmon_bin *bin, size_t *steps)
{
    const struct symbol *symbols = tally->table->symbols.items;
    uint32_t owner = symbol_at(tally, bin->start + 1);
    uint64_t at = bin->start;
    for (uint32_t next = symbol_table_before(tally->table, bin->start + 1) + 1;
         next < tally->outside && symbols[next].address < bin->limit; owner = next++) {
        uint64_t boundary = symbols[next].address / 2 * 2;
        tally->ticks[owner] += (double)(boundary - at) * bin->ticks_per_byte;
        at = boundary;
        if (!--*steps)
            return false;
    }
    tally->ticks[owner] += (double)(bin->limit - at) * bin->ticks_per_byte;
    return true;
}

/* gprof leaves the counting of calls out of its tables and its total. */
static bool is_profiler(const struct gmon_tally *tally, uint32_t index)
{
    static const char *const names[] = {"_gprof_mcount",     "mcount",    "_mcount", "__mcount",
                                        "__mcount_internal", "__mcleanup"};
    for (size_t i = 0; i < COUNT_OF(names) && index != tally->outside; i++)
        if (slice_is(tally->table->symbols.items[index].name, names[i]))
            return true;
    return false;
}

static void add_self(struct gmon_tally *tally, const struct gmon *gmon, amount tick_value)
{
    struct builder *builder = tally->builder;
    size_t steps = gmon->bins.count + MOST_HISTOGRAMS * (size_t)tally->outside + 1;
    for (size_t i = 0; i < gmon->bins.count && !builder->error->failed; i++)
        if (!share_bin(tally, &gmon->bins.items[i], &steps))
            builder_refuse(builder, MOST_HISTOGRAMS, "histograms over the same code");
    double overhead = 0;
    for (uint32_t i = 0; i <= tally->outside && !builder->error->failed; i++) {
        if (tally->ticks[i] == 0)
            continue;
        if (is_profiler(tally, i)) {
            overhead += tally->ticks[i];
            continue;
        }
        uint32_t node = node_of(tally, i);
        if (!builder->error->failed &&
            !round_to_integer(tally->ticks[i] * tick_value,
                              &builder->graph->values.items[GPROF_SAMPLED].self.items[node]))
            error_record(builder->error, "a function's self does not fit in 64 bits");
    }
    if (overhead >= 1)
        builder_note(
            builder,
            "as in gprof, mcount, which counts the calls, is left out: %.0f of the samples",
            overhead);
}

static void add_arcs(struct gmon_tally *tally, const struct gmon *gmon)
{
    size_t strays = 0;
    for (size_t i = 0; i < gmon->arcs.count && !tally->builder->error->failed; i++) {
        const struct gmon_arc *arc = &gmon->arcs.items[i];
        uint32_t from = symbol_at(tally, arc->caller);
        uint32_t to = symbol_at(tally, arc->callee);
        if (from == tally->outside || to == tally->outside) {
            strays++;
            continue;
        }
        uint32_t caller = node_of(tally, from), callee = node_of(tally, to);
        uint32_t index = caller == callee ? NO_INDEX : builder_arc(tally->builder, caller, callee);
        graph_count_calls(tally->builder, callee, index, arc->calls);
    }
    if (strays)
        builder_note(tally->builder,
                     "as in gprof, arcs with an end outside the program are left out: %zu", strays);
}

static void describe(struct builder *builder, const struct gmon *gmon)
{
    string_id layout = builder_format(builder, "%s, %u-bit, %s-endian", gmon->layout,
                                      8 * gmon->address_size, gmon->big_endian ? "big" : "little");
    builder_detail(builder, "layout", builder_text(builder, layout));
    if (gmon->has_block_counts)
        builder_note(builder, "the counts of basic blocks are left out");
}

static bool build(struct builder *builder, const struct gmon *gmon,
                  const struct symbol_table *table)
{
    size_t count = table->symbols.count;
    struct gmon_tally tally = {builder, table, (uint32_t)count,
                               allocate(count + 1, sizeof *tally.node_of),
                               allocate(count + 1, sizeof *tally.ticks)};
    int64_t factor = gprof_sampled_metric(builder, gmon->dimension);
    builder->graph->kind = GRAPH_ESTIMATED;
    builder->graph->propagated = true;
    describe(builder, gmon);
    add_self(&tally, gmon, (amount)factor / gmon->rate);
    add_arcs(&tally, gmon);
    graph_propagate(builder, 0);
    free(tally.node_of);
    free(tally.ticks);
    return !builder->error->failed && gprof_finish(builder, factor / gmon->rate);
}

static bool load(struct loader *loader)
{
    struct gmon gmon = {0};
    const struct symbol_table *table = NULL;
    struct slice bytes = input_rest(loader->input);
    if (!loader->error->failed && gmon_read(&gmon, bytes, loader->error))
        table = gmon_find_program(&gmon, loader);
    bool loaded = table && build(loader->builder, &gmon, table);
    gmon_free(&gmon);
    return loaded;
}

const struct format gmon_format = {
    .name = "gmon",
    .title = "gmon.out",
    .probe = gmon_probe,
    .load = load,
    .is_binary = true,
    .meaning = gprof_meaning,
};
