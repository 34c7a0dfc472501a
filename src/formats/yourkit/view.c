/* Makes samples from the rows of a call tree, and graph nodes from those of a method list. */
#include "view.h"

#include "ncprof/model/states.h"

struct view_metric {
    const char *name;
    const char *unit;
    enum yourkit_column total;
    enum yourkit_column self;
    int64_t factor;
    bool in_lists;
};

/* The last one that a view has is its default. */
static const struct view_metric metrics[MAX_VIEW_METRICS] = {
    {"samples", "count", YOURKIT_SAMPLES, YOURKIT_OTHER, 1, false},
    {"alloc_objects", "count", YOURKIT_OBJECTS, YOURKIT_OWN_OBJECTS, 1, true},
    {"alloc_space", "bytes", YOURKIT_SIZE, YOURKIT_OWN_SIZE, 1, true},
    {"time", "nanoseconds", YOURKIT_TIME, YOURKIT_OWN_TIME, 1000000, true},
};

struct view_method {
    uint32_t function;
    uint32_t location; /* with no line */
};

struct open_method {
    size_t depth;
    struct view_method method;
};

/* Times count for most, then detail, and then a title that says what the names are. */
enum {
    RANK_NAMED = 1,
    RANK_HOT_SPOTS = 2,
    RANK_METHOD_LIST = 4,
    RANK_TREE = 6,
    RANK_TREE_BY_THREAD = 8,
    RANK_TIMED = 16
};

int yourkit_shape_rank(const struct view_shape *shape)
{
    const bool *has = shape->has;
    bool timed = has[YOURKIT_TIME] || (has[YOURKIT_OWN_TIME] && !shape->tree);
    bool named = has[YOURKIT_CALL_TREE] || has[YOURKIT_METHOD];
    if (!(named || has[YOURKIT_NAME]) || (has[YOURKIT_CALL_TREE] && !shape->tree) ||
        !(timed || has[YOURKIT_OBJECTS] || has[YOURKIT_SIZE]))
        return 0;
    int detail = has[YOURKIT_OWN_TIME] ? RANK_METHOD_LIST : RANK_HOT_SPOTS;
    if (shape->tree)
        detail = shape->by_thread ? RANK_TREE_BY_THREAD : RANK_TREE;
    return (timed ? RANK_TIMED : 0) + detail + (named ? RANK_NAMED : 0);
}

static bool refuse(struct error *error, const struct view_shape *shape)
{
    if (shape->has[YOURKIT_CLASS])
        return error_set(error, "this YourKit view lists allocated classes, not methods; export "
                                "the call tree of allocations");
    if (shape->has[YOURKIT_CALL_TREE] && !shape->tree)
        return error_set(error,
                         "this YourKit call tree has no Level column; export it as CSV or XML");
    return error_set(error, "this YourKit view has no methods with times or allocations; export a "
                            "call tree or a method list");
}

bool yourkit_start(struct export_view *view, struct loader *loader, const struct view_shape *shape)
{
    struct builder *builder = loader->builder;
    if (yourkit_shape_rank(shape) == 0)
        return refuse(loader->error, shape);
    *view = (struct export_view){.loader = loader, .shape = *shape};
    view->shape.has[YOURKIT_OTHER] = false;
    for (const struct view_metric *metric = metrics; metric < metrics + COUNT_OF(metrics);
         metric++) {
        if (shape->has[metric->total] ? shape->tree || metric->in_lists
                                      : !shape->tree && view->shape.has[metric->self]) {
            builder->recording->default_metric =
                builder_metric(builder, slice_of(metric->name), slice_of(metric->unit));
            view->metrics[view->metric_count++] = metric;
        }
    }
    builder_detail(builder, "view", shape->tree ? SLICE("call tree") : SLICE("method list"));
    if (shape->tree) {
        outline_start(&view->outline, builder, view->metric_count);
        if (shape->has[YOURKIT_CALLS])
            builder_metric(builder, SLICE("calls"), SLICE("count"));
    } else if (view->metric_count) {
        const struct view_metric *last = view->metrics[view->metric_count - 1];
        builder->graph->kind = GRAPH_LIST;
        builder->graph->self_unknown = !shape->has[last->self];
        builder->graph->total_unknown = !shape->has[last->total];
    }
    return true;
}

static int64_t read_number(struct export_view *view, const struct view_row *row,
                           enum yourkit_column column, int64_t factor)
{
    int64_t value = 0;
    struct slice cell = row->cells[column];
    const char *fault = view->shape.has[column]
                            ? yourkit_number(cell, view->shape.grouped_digits, factor, &value)
                            : NULL;
    if (fault)
        error_record_at(view->loader->error, "line", row->line, "\"%.*s\" %s", SLICE_EXCERPT(cell),
                        fault);
    return value;
}

/* A method is one function, even though a tree tells its file only later, in the rows under it. */
static struct view_method find_method(struct export_view *view, struct slice name)
{
    struct builder *builder = view->loader->builder;
    uint32_t index = interner_add(&view->names, name);
    if (index == view->methods.count) {
        struct function function = {.name = builder_string(builder, name)};
        struct frame frame = {.function = builder_append_function(builder, function)};
        VEC_PUSH(&view->methods,
                 (struct view_method){frame.function,
                                      builder_append_location(builder, 0, 0, &frame, 1)});
    }
    return view->methods.items[index];
}

/* A row gives the line in its caller, so the caller's frame moves from line to line. */
static void move_caller(struct export_view *view, struct slice file, uint32_t line)
{
    if (!view->open.count)
        return;
    struct builder *builder = view->loader->builder;
    struct view_method caller = VEC_LAST(&view->open).method;
    struct frame frame = {.function = caller.function, .line = line};
    if (file.length)
        builder_set_file(builder, caller.function, file);
    outline_move_frame(&view->outline,
                       line ? builder_location(builder, 0, 0, &frame, 1) : caller.location);
}

/* What is left of a method's time when it closes belongs to none of its lines. */
static void close_methods(struct export_view *view, size_t depth)
{
    for (; view->open.count && VEC_LAST(&view->open).depth >= depth; view->open.count--) {
        outline_close(&view->outline, VEC_LAST(&view->open).depth + 1);
        move_caller(view, SLICE(""), 0);
        outline_close(&view->outline, VEC_LAST(&view->open).depth);
    }
}

static void label_thread(struct export_view *view, struct slice name)
{
    struct builder *builder = view->loader->builder;
    if (name.length == 0 || slice_is_ignoring_case(name, "<All threads>"))
        return;
    struct label label = builder_text_label(builder, LABEL_THREAD, name);
    outline_label(&view->outline, builder_labels(builder, &label, 1));
}

/* A row's count of calls leaves out its children's, so it is no total for the outline. */
static void add_calls(struct export_view *view, int64_t calls)
{
    if (calls)
        builder_add_value(view->loader->builder, outline_sample(&view->outline),
                          (uint32_t)view->metric_count, calls);
}

/* Time by the clock may be spent waiting; any other is on a processor. */
static enum state state_of_method(const struct name_cell *cell)
{
    if (!cell->wall_time)
        return STATE_RUNNING;
    return is_known_wait(cell->method) ? STATE_UNSETTLED : STATE_UNKNOWN;
}

static void add_tree_row(struct export_view *view, const struct view_row *row, struct slice name)
{
    int64_t totals[MAX_VIEW_METRICS];
    for (size_t i = 0; i < view->metric_count; i++)
        totals[i] = read_number(view, row, view->metrics[i]->total, view->metrics[i]->factor);
    close_methods(view, row->depth);
    bool root = outline_close(&view->outline, row->depth) == 0;
    bool thread = view->open.count == 0 && yourkit_take_thread(&name);
    struct name_cell cell = thread ? (struct name_cell){0} : yourkit_tree_cell(name);
    view->wall_time |= cell.wall_time;
    move_caller(view, cell.file, cell.line);
    if (cell.method.length == 0) {
        outline_add(&view->outline, row->depth, OUTLINE_NO_FRAME, totals);
        if (thread || root)
            label_thread(view, name);
        return;
    }
    struct view_method method = find_method(view, cell.method);
    outline_add(&view->outline, row->depth, method.location, totals);
    if (!view->loader->error->failed)
        outline_state(&view->outline, state_of_method(&cell));
    VEC_PUSH(&view->open, (struct open_method){row->depth, method});
    add_calls(view, read_number(view, row, YOURKIT_CALLS, 1));
}

/* A method can have two rows, as a bridge method and its target do. One calls the other, so their
 * totals do not add. */
static void add_list_row(struct export_view *view, const struct view_row *row, struct slice name)
{
    struct builder *builder = view->loader->builder;
    struct name_cell cell = yourkit_list_cell(name);
    if (cell.method.length == 0) {
        builder_skip_line(builder, row->line, "with no method");
        return;
    }
    view->wall_time |= cell.wall_time;
    struct view_method method = find_method(view, cell.method);
    builder_set_file(builder, method.function, cell.file);
    uint32_t node = builder_node(builder, method.location, SIDE_AFTER);
    for (size_t i = 0; i < view->metric_count && !builder->error->failed; i++) {
        const struct view_metric *columns = view->metrics[i];
        struct graph_values *values = &builder->graph->values.items[i];
        int64_t total = read_number(view, row, columns->total, columns->factor);
        builder_add(builder, &values->self.items[node],
                    read_number(view, row, columns->self, columns->factor));
        values->total.items[node] = view->shape.has[columns->total]
                                        ? MAX(values->total.items[node], total)
                                        : values->self.items[node];
    }
    if (row->cells[YOURKIT_CALLS].length && !builder->error->failed)
        builder_add_calls(builder, &builder->graph->nodes.items[node].calls,
                          read_number(view, row, YOURKIT_CALLS, 1));
}

void yourkit_add_row(struct export_view *view, const struct view_row *row)
{
    enum yourkit_column column = YOURKIT_CALL_TREE;
    while (column < YOURKIT_NAME && !view->shape.has[column])
        column++;
    if (view->shape.tree)
        add_tree_row(view, row, row->cells[column]);
    else
        add_list_row(view, row, row->cells[column]);
}

static void count_samples(struct builder *builder)
{
    uint32_t index = builder_find_metric(builder, SLICE("samples"));
    if (index == NO_INDEX)
        return;
    int64_t count = 0;
    for (size_t i = 0; i < builder_sample_count(builder); i++)
        builder_add(builder, &count, builder_values(builder, index)[i]);
    builder_metric_at(builder, index)->samples[SIDE_AFTER] = count;
    builder_metric_at(builder, builder->recording->default_metric)->samples[SIDE_AFTER] = count;
}

/* A thread has no self, so its methods add up to it, but for their rounding. */
static bool lacks_last_rows(const struct export_view *view)
{
    const int64_t rounding = 10;
    bool root_is_thread = view->outline.rows.count > view->open.count;
    return root_is_thread &&
           outline_lacks_rows(&view->outline, 1, rounding * view->metrics[0]->factor);
}

bool yourkit_finish(struct export_view *view)
{
    if (!view->loader)
        return false;
    struct builder *builder = view->loader->builder;
    if (view->shape.tree) {
        if (lacks_last_rows(view))
            builder_cut_short(builder, "the methods of its last thread do not add up to it");
        close_methods(view, 0);
        outline_finish(&view->outline);
    }
    if (!view->methods.count)
        error_record(builder->error, "this YourKit view is empty: it has no row for a method");
    interner_free(&view->names);
    VEC_FREE(&view->methods);
    VEC_FREE(&view->open);
    count_samples(builder);
    if (view->wall_time)
        builder_metric_at(builder, builder->recording->default_metric)->subject = SUBJECT_WALL;
    return !builder->error->failed;
}
