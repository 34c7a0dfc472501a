#include <math.h>

#include "fixture.h"
#include "ncprof/analysis/edges.h"
#include "ncprof/analysis/lines.h"
#include "ncprof/analysis/summary.h"
#include "ncprof/analysis/traces.h"
#include "unit.h"

static void assert_neighbours(struct fixture *fixture, const char *name, const char *callers,
                              const char *callees, bool recurs)
{
    struct edges edges;
    assert_true(edges_build_one(&edges, fixture->view, fixture_group(fixture, name)));
    struct neighbours *own = edges.chosen.items;
    neighbours_sort(own, fixture->view, SORT_TOTAL);
    assert_string_equal(rows_text(fixture, &own->edges[RELATION_CALLER]), callers);
    assert_string_equal(rows_text(fixture, &own->edges[RELATION_CALLEE]), callees);
    assert_int_equal(neighbours_recur(own), recurs);
    edges_free(&edges);
}

TEST(recursion_counts_once)
{
    struct fixture fixture = fixture_of("a;b;a;b;b 10\nc 1\n");
    assert_string_equal(flat_text(&fixture, SORT_TOTAL), "b 10/10, a 0/10, c 1/1");
    assert_neighbours(&fixture, "b", "a 10/10", "a 0/10", true);
    assert_neighbours(&fixture, "c", "", "", false);
    fixture_free(&fixture);
}

TEST(negative_values_sort_by_size_and_the_total_is_absolute)
{
    struct fixture fixture = fixture_of("main;grew 5\nmain;shrank -8\n- 3\n");
    assert_string_equal(flat_text(&fixture, SORT_SELF),
                        "shrank -8/-8, grew 5/5, [no stack] 3/3, main 0/-3");
    assert_true(view_total(fixture_step(&fixture, STEP_FOCUS, "grew")) == 16);
    fixture_free(&fixture);
}

TEST(lines_of_a_recursive_function_exceed_its_total)
{
    struct fixture fixture = fixture_of("walk:3;walk:3;walk:7 10\nwalk:3;visit:1 2\n");
    bool *marks = groups_mark_one(&fixture.view->groups, fixture_group(&fixture, "walk"));
    struct lines lines;
    assert_true(lines_build(&lines, fixture.view, marks));
    const struct listing *listing = lines.listings.items;
    assert_int_equal(listing->count, 2);
    assert_int_equal(listing->own.total.side[SIDE_AFTER], 12);
    assert_int_equal(listing->lines[0].row.total.side[SIDE_AFTER], 12);
    assert_int_equal(listing->lines[1].row.total.side[SIDE_AFTER], 10);
    assert_int_equal(listing_hottest(listing, fixture.view)->line, 3);
    lines_free(&lines);
    free(marks);
    fixture_free(&fixture);
}

TEST(stacks_are_drawn_by_weight)
{
    struct fixture fixture = fixture_of("a 10\nb 70\nc 20\n");
    struct traces stacks = {0};
    assert_true(traces_build(&stacks, fixture.view));
    traces_sort(&stacks, fixture.view);
    size_t draws[3] = {0};
    for (int i = 0; i < 100; i++)
        draws[traces_row_at(&stacks, fixture.view, (i + 0.5) / 100)]++;
    assert_true(draws[0] == 70 && draws[1] == 20 && draws[2] == 10);
    assert_int_equal(traces_row_at(&stacks, fixture.view, 1), 2);
    traces_free(&stacks);
    fixture_free(&fixture);
}

TEST(waiting_goes_by_the_whole_name_of_the_original_leaf)
{
    struct fixture fixture =
        fixture_of_threads("run;poll 60\npoll;work 10\nrun;lock 25 state=waiting\nrun;polling 5\n");
    struct summary summary;
    assert_true(summary_build(&summary, fixture_step(&fixture, STEP_HIDE, "=poll")));
    assert_int_equal(summary.waiting.side[SIDE_AFTER], 85);
    fixture_step(&fixture, STEP_NO_WAITING, "");
    assert_string_equal(flat_text(&fixture, SORT_SELF), "work 10/10, polling 5/5, run 0/5");
    fixture_free(&fixture);
}

static enum change change_of(const struct view *view, int64_t before, int64_t after)
{
    struct weight weight = {{[SIDE_AFTER] = after, [SIDE_BEFORE] = before}};
    return row_change(view, weight, weight);
}

/* For counts, two standard errors are 2 * sqrt(before + after). */
TEST(a_change_within_two_standard_errors_is_noise)
{
    struct fixture fixture = fixture_of("a 10000 before\na 10000\n");
    struct metric *metric = fixture.profile->metrics.items;
    assert_int_equal(change_of(fixture.view, 100, 101), CHANGE_GREW);
    metric->samples[SIDE_BEFORE] = metric->samples[SIDE_AFTER] = 10000;
    assert_int_equal(change_of(fixture.view, 40, 60), CHANGE_NOISE);
    assert_int_equal(change_of(fixture.view, 40, 61), CHANGE_GREW);
    assert_int_equal(change_of(fixture.view, 61, 40), CHANGE_SHRANK);
    assert_int_equal(change_of(fixture.view, 0, 2), CHANGE_NOISE);
    assert_int_equal(change_of(fixture.view, 0, 5), CHANGE_NEW);
    assert_int_equal(change_of(fixture.view, 5, 0), CHANGE_GONE);
    metric->samples[SIDE_BEFORE] = metric->samples[SIDE_AFTER] = 1000;
    assert_int_equal(change_of(fixture.view, 400, 600), CHANGE_NOISE);
    assert_true(fabs(sampling_margin(fixture.view, (struct weight){{1000, 0}}) - 200) < 1e-6);
    fixture_free(&fixture);
}

TEST(normalizing_scales_after_to_before)
{
    struct fixture fixture = fixture_of("a 30 before\nb 70 before\na 100\nb 100\n");
    assert_string_equal(flat_text(&fixture, SORT_NAME), "a 70/70, b 30/30");
    fixture.spec.normalize = true;
    assert_true(view_total(fixture_open(&fixture)) == 100);
    assert_string_equal(flat_text(&fixture, SORT_NAME), "a 20/20, b -20/-20");
    fixture_free(&fixture);
}

TEST(levels_are_averaged)
{
    struct fixture fixture = fixture_of("a 10\n");
    fixture.profile->metrics.items[0].kind = METRIC_LEVEL;
    fixture.profile->recording.files[SIDE_AFTER] = 4;
    fixture_open(&fixture);
    assert_string_equal(flat_text(&fixture, SORT_SELF), "a 2.5/2.5");
    fixture_free(&fixture);
}

/* The samples differ from the graph on purpose, to show which of the two a figure comes from. */
static struct fixture fixture_of_graph(void)
{
    static const struct {
        const char *name;
        int64_t self, total, calls, recursive_calls;
    } nodes[] = {{"main", 10, 100, CALLS_UNKNOWN, 0},
                 {"sort", 60, 80, 4, 7},
                 {"swap", 30, 30, 30, 0},
                 {"idle", 0, 0, 1, 0}};
    static const struct {
        uint32_t caller, callee;
        int64_t value, calls;
    } arcs[] = {{0, 1, 80, 4}, {0, 2, 10, 10}, {1, 2, 20, 20}, {0, 3, 0, 1}};
    struct error error = {0};
    struct builder builder;
    builder_start(&builder, &error);
    builder_metric(&builder, SLICE("time"), SLICE("ns"));
    struct graph *graph = builder.graph;
    struct graph_values *values = graph->values.items;
    graph->kind = GRAPH_ESTIMATED;
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        builder_node(&builder,
                     builder_site(&builder, &(struct site){.name = slice_of(nodes[i].name)}),
                     SIDE_AFTER);
        values->self.items[i] = nodes[i].self;
        values->total.items[i] = nodes[i].total;
        graph->nodes.items[i].calls = nodes[i].calls;
        graph->nodes.items[i].recursive_calls = nodes[i].recursive_calls;
    }
    for (size_t i = 0; i < COUNT_OF(arcs); i++) {
        builder_arc(&builder, arcs[i].caller, arcs[i].callee);
        values->arcs.items[i] = arcs[i].value;
        graph->arcs.items[i].calls = arcs[i].calls;
    }
    fixture_add_lines(&builder, "main 10\nmain;sort 60\nmain;sort;swap 15\nmain;swap 15\n");
    struct fixture fixture = {.profile = builder_finish(&builder)};
    fixture_open(&fixture);
    return fixture;
}

TEST(a_graph_shows_its_own_figures)
{
    struct fixture fixture = fixture_of_graph();
    assert_string_equal(flat_text(&fixture, SORT_CALLS),
                        "swap 30/30 x30, sort 60/80 x4, idle 0/0 x1, main 10/100");
    assert_string_equal(flat_text(&fixture, SORT_SELF_PER_CALL),
                        "sort 60/80 x4, swap 30/30 x30, main 10/100, idle 0/0 x1");
    assert_neighbours(&fixture, "sort", "main 60/80 x4", "swap 20/20 x20", true);
    assert_neighbours(&fixture, "idle", "main 0/0 x1", "", false);
    struct certainty certainty = certainty_of_tables(fixture.view);
    assert_true(!certainty.self_estimated && certainty.total_estimated && certainty.has_calls);
    fixture_free(&fixture);
}

TEST(after_a_step_a_graph_shows_estimates)
{
    struct fixture fixture = fixture_of_graph();
    struct certainty certainty = certainty_of_tables(fixture_step(&fixture, STEP_FOCUS, "sort"));
    assert_true(certainty.self_estimated && certainty.total_estimated && !certainty.has_calls);
    assert_string_equal(flat_text(&fixture, SORT_SELF), "sort 60/75, swap 15/15, main 0/75");
    fixture_free(&fixture);
}

static bool cancel(void *context, const char *activity, uint64_t done, uint64_t total)
{
    (void)context, (void)activity, (void)done, (void)total;
    return false;
}

TEST(a_cancelled_estimate_is_not_kept)
{
    struct fixture fixture = fixture_of_graph();
    struct progress progress;
    progress_start(&progress, cancel, NULL);
    fixture.profile->estimate = allocate(1, sizeof *fixture.profile->estimate);
    fixture.view->progress = &progress;
    view_need_stacks(fixture.view);
    assert_ptr_equal(fixture.view->samples, &fixture.profile->samples);
    fixture.view->progress = NULL;
    view_need_stacks(fixture.view);
    assert_ptr_equal(fixture.view->samples, fixture.profile->estimate);
    assert_true(fixture.view->samples->list.count > 0);
    fixture_free(&fixture);
}

TEST(a_cancelled_pass_says_so)
{
    struct fixture fixture = fixture_of("a;b 1\n");
    struct progress progress;
    progress_start(&progress, cancel, NULL);
    fixture.view->progress = &progress;
    struct tree tree;
    assert_false(tree_build(&tree, fixture.view, false, SORT_TOTAL));
    tree_free(&tree);
    fixture.view->progress = NULL;
    assert_string_equal(flat_text(&fixture, SORT_SELF), "b 1/1, a 0/1");
    fixture_free(&fixture);
}

TEST(exact_names_survive_being_listed)
{
    const struct slice names[] = {SLICE("files:x"),   SLICE("a;b\\"), SLICE("*"),
                                  SLICE("nul\0byte"), SLICE("\\0"),   SLICE("lines::read")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct text list = {0}, name = {0};
        exact_add_name(&list, names[i]);
        text_add_string(&list, ";next");
        struct slice rest = text_slice(&list);
        assert_false(slice_starts(rest, PATH_ANY_CALLERS));
        assert_int_equal(exact_take_grouping(&rest), BY_FUNCTIONS);
        assert_true(exact_take_name(&rest, &name) && slice_equal(text_slice(&name), names[i]));
        assert_true(slice_is(rest, "next"));
        text_free(&list);
        text_free(&name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once),
        cmocka_unit_test(negative_values_sort_by_size_and_the_total_is_absolute),
        cmocka_unit_test(lines_of_a_recursive_function_exceed_its_total),
        cmocka_unit_test(stacks_are_drawn_by_weight),
        cmocka_unit_test(waiting_goes_by_the_whole_name_of_the_original_leaf),
        cmocka_unit_test(a_change_within_two_standard_errors_is_noise),
        cmocka_unit_test(normalizing_scales_after_to_before),
        cmocka_unit_test(levels_are_averaged),
        cmocka_unit_test(a_graph_shows_its_own_figures),
        cmocka_unit_test(after_a_step_a_graph_shows_estimates),
        cmocka_unit_test(a_cancelled_estimate_is_not_kept),
        cmocka_unit_test(a_cancelled_pass_says_so),
        cmocka_unit_test(exact_names_survive_being_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
