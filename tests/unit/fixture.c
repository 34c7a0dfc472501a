#include "fixture.h"

#include "ncprof/analysis/flat.h"
#include "ncprof/base/number.h"
#include "unit.h"

static void add_labels(struct builder *builder, struct slice words, struct sample *sample)
{
    struct label labels[4];
    size_t count = 0;
    for (struct slice word, key; count < COUNT_OF(labels) && slice_take_word(&words, &word);) {
        if (slice_is(word, "before")) {
            sample->side = SIDE_BEFORE;
            builder->recording->files[SIDE_BEFORE] = 1;
            continue;
        }
        slice_take_field(&word, '=', &key);
        labels[count++] = (struct label){.key = builder_string(builder, key),
                                         .text = builder_string(builder, word)};
    }
    sample->label_set = builder_labels(builder, labels, count);
}

void fixture_add_lines(struct builder *builder, const char *lines)
{
    for (struct slice rest = slice_of(lines), line, stack, number; slice_take_line(&rest, &line);) {
        int64_t value = 0;
        assert_true(slice_take_word(&line, &stack) && slice_take_word(&line, &number) &&
                    parse_integer(number, &value));
        index_vec locations = {0};
        for (struct slice frame; !slice_is(stack, "-") && slice_take_field(&stack, ';', &frame);) {
            struct site site = {0};
            slice_take_field(&frame, ':', &site.name);
            parse_integer(frame, &site.line);
            VEC_PUSH(&locations, builder_site(builder, &site));
        }
        struct sample sample = {
            .stack = builder_stack_from_root(builder, locations.items, locations.count)};
        add_labels(builder, line, &sample);
        builder_add_value(builder, builder_sample(builder, sample), 0, value);
        VEC_FREE(&locations);
    }
}

static struct fixture build(const char *lines, bool threads)
{
    struct error error = {0};
    struct builder builder;
    builder_start(&builder, &error);
    builder_metric(&builder, SLICE("samples"), SLICE("count"));
    fixture_add_lines(&builder, lines);
    if (threads) {
        builder_metric_at(&builder, 0)->subject = SUBJECT_WALL;
        builder.recording->thread_key = builder_string(&builder, SLICE(LABEL_THREAD));
        builder.recording->main_thread = builder_string(&builder, SLICE("main"));
    }
    struct fixture fixture = {.profile = builder_finish(&builder)};
    assert_non_null(fixture.profile);
    fixture_open(&fixture);
    return fixture;
}

struct fixture fixture_of(const char *lines)
{
    return build(lines, false);
}

struct fixture fixture_of_threads(const char *lines)
{
    return build(lines, true);
}

struct view *fixture_open(struct fixture *fixture)
{
    struct error error = {0};
    view_free(fixture->view);
    fixture->view = view_open(fixture->profile, &fixture->spec, NULL, &error);
    assert_text(&error.message, "");
    return fixture->view;
}

struct view *fixture_step(struct fixture *fixture, enum step_kind kind, const char *argument)
{
    steps_add(&fixture->spec.steps, kind, slice_of(argument));
    return fixture_open(fixture);
}

void fixture_free(struct fixture *fixture)
{
    view_free(fixture->view);
    profile_free(fixture->profile);
    steps_free(&fixture->spec.steps);
    text_free(&fixture->text);
}

uint32_t fixture_group(const struct fixture *fixture, const char *name)
{
    uint32_t found = NO_INDEX;
    for (uint32_t group = 0; group < fixture->view->groups.list.count; group++) {
        struct text own = {0};
        group_name(&fixture->view->groups, group, NAMES_RAW, &own);
        found = slice_is(text_slice(&own), name) ? group : found;
        text_free(&own);
    }
    assert_int_not_equal(found, NO_INDEX);
    return found;
}

static void add_row(struct text *out, const struct view *view, const struct row *row)
{
    group_name(&view->groups, row->group, NAMES_RAW, out);
    text_add_char(out, ' ');
    text_add_exact(out, view_amount(view, row->self));
    text_add_char(out, '/');
    text_add_exact(out, view_amount(view, row->total));
    if (row->calls != CALLS_UNKNOWN)
        text_format(out, " x%d", (int)row->calls);
}

const char *rows_text(struct fixture *fixture, const row_list *rows)
{
    text_clear(&fixture->text);
    for (size_t i = 0; i < rows->count; i++) {
        text_add_string(&fixture->text, i ? ", " : "");
        add_row(&fixture->text, fixture->view, &rows->items[i]);
    }
    return text_string(&fixture->text);
}

const char *flat_text(struct fixture *fixture, enum sort_key sort)
{
    struct flat flat;
    assert_true(flat_build(&flat, fixture->view));
    flat_sort(&flat, fixture->view, sort);
    const char *text = rows_text(fixture, &flat.rows);
    flat_free(&flat);
    return text;
}

const char *tree_text(struct fixture *fixture, const struct tree *tree)
{
    text_clear(&fixture->text);
    for (uint32_t at = TREE_ROOT; (at = tree_next_row(tree, at)) != NO_INDEX;) {
        const struct node *node = tree_node(tree, at);
        text_add_repeated(&fixture->text, ' ', node->depth - 1);
        add_row(&fixture->text, tree->view, &node->row);
        text_add_string(&fixture->text, node->has_children && !node->open ? " +\n" : "\n");
    }
    return text_string(&fixture->text);
}

const char *path_text(struct fixture *fixture, const struct tree *tree, uint32_t node)
{
    text_clear(&fixture->text);
    for (uint32_t depth = 1; depth <= tree_node(tree, node)->depth; depth++) {
        const struct node *ancestor = tree_node(tree, node);
        while (ancestor->depth > depth)
            ancestor = tree_node(tree, ancestor->parent);
        text_add_string(&fixture->text, depth > 1 ? ";" : "");
        group_name(&tree->view->groups, ancestor->row.group, NAMES_RAW, &fixture->text);
    }
    return text_string(&fixture->text);
}
