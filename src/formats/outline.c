#include "ncprof/formats/outline.h"

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"

struct outline_row {
    size_t depth;
    uint32_t label_set;
    enum state state;
    bool is_frame;
    bool has_children;
};

struct outline_figure {
    int64_t total;
    int64_t children;
    int64_t stated_self;
    int64_t rounding;
    int64_t children_rounding;
};

void outline_start(struct outline *outline, struct builder *builder, size_t metric_count)
{
    *outline = (struct outline){.builder = builder, .metric_count = metric_count};
}

static struct outline_figure *last_figures(struct outline *outline)
{
    return outline->figures.items + outline->figures.count - outline->metric_count;
}

/* Returns a row's self. A total that its children exceed grows to hold them, so that the excess
 * comes out of the rows above and the profile's total stays right. */
static int64_t settle_self(struct outline *outline, struct outline_figure *figure, bool *exceeded)
{
    if (!VEC_LAST(&outline->rows).has_children)
        return figure->total;
    wide_integer remainder = (wide_integer)figure->total - (wide_integer)figure->children;
    wide_integer error = remainder - (wide_integer)figure->stated_self;
    if (MAX(error, -error) <=
        (wide_integer)figure->rounding + (wide_integer)figure->children_rounding)
        return figure->stated_self;
    if (remainder < 0 && figure->total >= 0) {
        *exceeded = true;
        figure->total = figure->children;
    }
    int64_t self = 0;
    if (__builtin_sub_overflow(figure->total, figure->children, &self))
        error_record(outline->builder->error, "the values of the call tree overflow");
    return self;
}

/* NO_INDEX if no frame is open. */
static uint32_t innermost(const struct outline *outline)
{
    return (uint32_t)outline->tree.calls.count - 1;
}

uint32_t outline_sample(struct outline *outline)
{
    stack_id stack = call_tree_stack(&outline->tree, outline->builder, innermost(outline));
    const struct outline_row *row = &VEC_LAST(&outline->rows);
    return builder_sample(outline->builder,
                          (struct sample){stack, .label_set = row->label_set, .state = row->state});
}

static void close_last_row(struct outline *outline)
{
    struct builder *builder = outline->builder;
    struct outline_figure *figures = last_figures(outline);
    uint32_t sample = NO_INDEX;
    bool exceeded = false;
    for (uint32_t metric = 0; metric < outline->metric_count && !builder->error->failed; metric++) {
        int64_t self = settle_self(outline, &figures[metric], &exceeded);
        if (self != 0) {
            if (sample == NO_INDEX)
                sample = outline_sample(outline);
            builder_add_value(builder, sample, metric, self);
        }
        if (outline->rows.count > 1) {
            struct outline_figure *parent = figures + metric - outline->metric_count;
            builder_add(builder, &parent->children, figures[metric].total);
            if (figures[metric].rounding)
                builder_add(builder, &parent->children_rounding, figures[metric].rounding);
        }
    }
    outline->exceeded += exceeded;
    outline->tree.calls.count -= VEC_LAST(&outline->rows).is_frame;
    outline->figures.count -= outline->metric_count;
    outline->rows.count--;
}

size_t outline_close(struct outline *outline, size_t depth)
{
    while (outline->rows.count && VEC_LAST(&outline->rows).depth >= depth)
        close_last_row(outline);
    return outline->rows.count;
}

void outline_add(struct outline *outline, size_t depth, uint32_t location, const int64_t *totals)
{
    struct outline_row row = {.depth = depth, .is_frame = location != OUTLINE_NO_FRAME};
    if (outline_close(outline, depth) > 0) {
        VEC_LAST(&outline->rows).has_children = true;
        row.label_set = VEC_LAST(&outline->rows).label_set;
    }
    if (!builder_within(outline->builder, outline->rows.count + 1, LIMIT_DEPTH, "levels in a tree"))
        return;
    VEC_PUSH(&outline->rows, row);
    if (row.is_frame)
        call_tree_add(&outline->tree, innermost(outline), location);
    for (size_t metric = 0; metric < outline->metric_count; metric++)
        VEC_PUSH(&outline->figures, (struct outline_figure){.total = totals[metric]});
}

void outline_label(struct outline *outline, uint32_t label_set)
{
    VEC_LAST(&outline->rows).label_set = label_set;
}

void outline_state(struct outline *outline, enum state state)
{
    VEC_LAST(&outline->rows).state = state;
}

void outline_round(struct outline *outline, uint32_t metric, int64_t rounding, int64_t self)
{
    last_figures(outline)[metric].rounding = rounding;
    last_figures(outline)[metric].stated_self = self;
}

void outline_move_frame(struct outline *outline, uint32_t location)
{
    if (outline->tree.calls.count)
        VEC_LAST(&outline->tree.calls).location = location;
}

bool outline_last_row_fits(const struct outline *outline, int64_t slack)
{
    if (outline->rows.count < 2)
        return true;
    const struct outline_figure *row =
        &outline->figures.items[outline->figures.count - outline->metric_count];
    const struct outline_figure *parent = row - outline->metric_count;
    wide_integer room = (wide_integer)parent->total - parent->stated_self - parent->children;
    return row->total <=
           room + parent->rounding + parent->children_rounding + row->rounding + slack;
}

bool outline_lacks_rows(const struct outline *outline, size_t levels, int64_t slack)
{
    for (size_t i = 0; i < MIN(levels, outline->rows.count); i++) {
        const struct outline_figure *figure = &outline->figures.items[i * outline->metric_count];
        wide_integer explained = (wide_integer)figure->stated_self + figure->children +
                                 figure->rounding + figure->children_rounding + slack;
        if (i + 1 < outline->rows.count)
            explained += (wide_integer)figure[outline->metric_count].total +
                         figure[outline->metric_count].rounding;
        if ((wide_integer)figure->total * 99 > explained * 100)
            return true;
    }
    return false;
}

void outline_finish(struct outline *outline)
{
    outline_close(outline, 0);
    if (outline->exceeded)
        builder_note(
            outline->builder,
            "%zu %s of the call tree had less than the rows below; those rows count in full",
            outline->exceeded, outline->exceeded == 1 ? "row" : "rows");
    VEC_FREE(&outline->rows);
    VEC_FREE(&outline->figures);
    call_tree_free(&outline->tree);
}
