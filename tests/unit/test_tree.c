#include "fixture.h"
#include "ncprof/analysis/tree_edits.h"
#include "ncprof/analysis/tree_overview.h"
#include "ncprof/analysis/tree_paths.h"
#include "ncprof/analysis/tree_search.h"
#include "unit.h"

static const char *const server = "main;serve;parse 30\n"
                                  "main;serve;render;copy 40\n"
                                  "main;serve 5\n"
                                  "main;load;copy 20\n"
                                  "collect 5\n";

static struct tree tree_of(struct view *view, bool inverted)
{
    struct tree tree;
    assert_true(tree_build(&tree, view, inverted, SORT_TOTAL));
    return tree;
}

static void open_everything(struct tree *tree)
{
    for (uint32_t node = TREE_ROOT; node != NO_INDEX; node = tree_next_row(tree, node))
        tree_open(tree, node);
}

/* Frees the fixture. */
static void assert_hot_path(struct fixture fixture, const char *expected)
{
    struct tree tree = tree_of(fixture.view, false);
    assert_string_equal(path_text(&fixture, &tree, tree_hot_path(&tree, TREE_ROOT)), expected);
    tree_free(&tree);
    fixture_free(&fixture);
}

TEST(opening_sorting_and_closing)
{
    struct fixture fixture = fixture_of(server);
    struct tree tree = tree_of(fixture.view, false);
    assert_string_equal(tree_text(&fixture, &tree), "main 0/95 +\ncollect 5/5\n");
    open_everything(&tree);
    tree_sort(&tree, SORT_SELF);
    assert_string_equal(tree_text(&fixture, &tree), "collect 5/5\n"
                                                    "main 0/95\n"
                                                    " serve 5/75\n"
                                                    "  parse 30/30\n"
                                                    "  render 0/40\n"
                                                    "   copy 40/40\n"
                                                    " load 0/20\n"
                                                    "  copy 20/20\n");
    tree_close_all(&tree, TREE_ROOT);
    tree_open(&tree, tree_child(&tree, TREE_ROOT, 1));
    assert_string_equal(tree_text(&fixture, &tree),
                        "collect 5/5\nmain 0/95\n serve 5/75 +\n load 0/20 +\n");
    tree_free(&tree);
    fixture_free(&fixture);
}

TEST(the_inverted_tree_starts_at_the_leaves)
{
    struct fixture fixture = fixture_of(server);
    struct tree tree = tree_of(fixture.view, true);
    tree_open(&tree, tree_child(&tree, TREE_ROOT, 0));
    assert_string_equal(tree_text(&fixture, &tree), "copy 60/60\n"
                                                    " render 0/40 +\n"
                                                    " load 0/20 +\n"
                                                    "parse 30/30 +\n"
                                                    "collect 5/5\n"
                                                    "serve 5/5 +\n");
    tree_free(&tree);
    fixture_free(&fixture);
}

TEST(the_hot_path_follows_the_weight)
{
    assert_hot_path(fixture_of(server), "main;serve;render;copy");
    assert_hot_path(fixture_of("main;work 60\nmain;work;helper 40\n"), "main;work");
    assert_hot_path(fixture_of("main;freed -50\nmain;kept 10\n"), "main;freed");
    assert_hot_path(fixture_of(""), "");
}

TEST(the_hot_path_stops_where_the_weight_scatters)
{
    struct text lines = {0};
    for (int i = 0; i < 25; i++)
        text_format(&lines, "main;dispatch;case%d 4\n", i);
    assert_hot_path(fixture_of(text_string(&lines)), "main;dispatch");
    text_free(&lines);
}

TEST(the_hot_path_of_a_comparison_is_what_grew)
{
    assert_hot_path(fixture_of("a;big 900 before\na;big 500\nb;small 10 before\nb;small 40\n"),
                    "b;small");
    assert_hot_path(fixture_of("a;x 90 before\na;x 50\nb;y 100 before\nb;y 99\n"), "a;x");
}

TEST(the_hot_path_leads_to_busy_work_or_else_to_the_main_thread)
{
    assert_hot_path(fixture_of_threads("start;poll 100 thread=main\n"
                                       "run;poll 70 thread=pool\nrun;hash 30 thread=pool\n"),
                    "pool;run;hash");
    assert_hot_path(fixture_of_threads("run;poll 999 thread=a\nrun;hash 2 thread=a\n"
                                       "start;loop;poll 1000 thread=main\n"),
                    "main;start;loop;poll");
}

TEST(threads_go_main_first_then_busiest)
{
    struct fixture fixture = fixture_of_threads("poll 90 thread=a\nwork 10 thread=a\n"
                                                "work 50 thread=b\npoll 20 thread=main\n");
    struct tree tree = tree_of(fixture.view, false);
    assert_string_equal(tree_text(&fixture, &tree), "main 0/20 +\nb 0/50 +\na 0/100 +\n");
    tree_free(&tree);
    tree = tree_of(fixture_step(&fixture, STEP_TAGROOT, ""), false);
    assert_string_equal(tree_text(&fixture, &tree), "poll 110/110\nwork 60/60\n");
    tree_free(&tree);
    fixture_free(&fixture);
}

/* Opens the server's hot path and closes `load`, and carries that over to the fixture, which is
 * freed. */
static void assert_carries_over(struct fixture to, const char *cursor_path, const char *rows)
{
    struct fixture from = fixture_of(server);
    struct tree old = tree_of(from.view, false), new = tree_of(to.view, false);
    uint32_t cursor = tree_hot_path(&old, TREE_ROOT);
    for (uint32_t node = cursor; (node = tree_node(&old, node)->parent) != TREE_ROOT;)
        tree_open_by_hand(&old, node);
    tree_close_by_hand(&old, tree_heaviest_place(&old, fixture_group(&from, "load")));
    uint32_t *groups = groups_translate(&from.view->groups, &to.view->groups);
    tree_carry_over(&old, &new, groups, &cursor, 1);
    tree_lay_out(&new, &(struct thread_table){0}, cursor, 20);
    assert_string_equal(path_text(&to, &new, cursor), cursor_path);
    assert_string_equal(tree_text(&to, &new), rows);
    free(groups);
    tree_free(&old);
    tree_free(&new);
    fixture_free(&from);
    fixture_free(&to);
}

TEST(edits_and_the_cursor_survive_a_step)
{
    struct fixture fixture = fixture_of(server);
    fixture_step(&fixture, STEP_HIDE, "serve");
    assert_carries_over(
        fixture, "main;render;copy",
        "main 5/95\n render 0/40\n  copy 40/40\n parse 30/30\n load 0/20 +\ncollect 5/5\n");
    fixture = fixture_of(server);
    fixture_step(&fixture, STEP_IGNORE, "render");
    assert_carries_over(fixture, "main;serve",
                        "main 0/55\n serve 5/35\n  parse 30/30\n load 0/20 +\ncollect 5/5\n");
}

TEST(the_cursor_survives_a_reload)
{
    assert_carries_over(fixture_of("idle;nap 9\nmain;serve;render;copy 1\n"),
                        "main;serve;render;copy",
                        "idle 0/9\n nap 9/9\nmain 0/1\n serve 0/1\n  render 0/1\n   copy 1/1\n");
}

TEST(a_step_expands_only_the_way_to_the_cursor)
{
    struct fixture fixture = fixture_of(server);
    struct tree old = tree_of(fixture.view, false), new = tree_of(fixture.view, false);
    uint32_t cursor = tree_heaviest_place(&old, fixture_group(&fixture, "load"));
    tree_lay_out(&old, &(struct thread_table){0}, cursor, 20);
    uint32_t *groups = groups_translate(&fixture.view->groups, &fixture.view->groups);
    tree_carry_over(&old, &new, groups, &cursor, 1);
    assert_int_equal(old.nodes.count, 9);
    assert_int_equal(new.nodes.count, 5);
    free(groups);
    tree_free(&old);
    tree_free(&new);
    fixture_free(&fixture);
}

TEST(the_heaviest_nodes_come_after_their_parents)
{
    struct fixture fixture = fixture_of(server);
    struct tree tree = tree_of(fixture.view, false);
    index_vec nodes = {0};
    assert_false(tree_heaviest(&tree, TREE_ROOT, 5, &nodes));
    assert_int_equal(nodes.count, 5);
    assert_string_equal(path_text(&fixture, &tree, nodes.items[3]), "main;serve;render;copy");
    assert_string_equal(path_text(&fixture, &tree, nodes.items[4]), "main;serve;parse");
    nodes.count = 0;
    assert_true(tree_heaviest(&tree, TREE_ROOT, 8, &nodes));
    VEC_FREE(&nodes);
    tree_free(&tree);
    fixture_free(&fixture);
}

TEST(search_goes_first_to_the_most_matching_weight)
{
    struct fixture fixture = fixture_of("a;other 90\na;copy 5\nb;copy 20\n");
    struct tree tree = tree_of(fixture.view, false);
    bool *marks = groups_mark_one(&fixture.view->groups, fixture_group(&fixture, "copy"));
    struct tree_search search;
    assert_true(tree_search_start(&search, &tree, marks));
    assert_string_equal(path_text(&fixture, &tree, tree_search_heaviest(&tree, &search)), "b;copy");
    tree_search_free(&search);
    free(marks);
    tree_free(&tree);
    fixture_free(&fixture);
}

TEST(a_very_deep_stack_needs_no_recursion)
{
    struct text line = {0};
    for (int i = 0; i < 100000; i++)
        text_add_string(&line, "even;odd;");
    text_add_string(&line, "leaf 1");
    struct fixture fixture = fixture_of(text_string(&line));
    struct tree tree = tree_of(fixture.view, false);
    uint32_t end = tree_hot_path(&tree, TREE_ROOT);
    assert_int_equal(tree_node(&tree, end)->depth, 200001);
    tree_open_ancestors(&tree, end);
    tree_close_all(&tree, TREE_ROOT);
    assert_string_equal(tree_text(&fixture, &tree), "even 0/1 +\n");
    tree_free(&tree);
    fixture_free(&fixture);
    text_free(&line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opening_sorting_and_closing),
        cmocka_unit_test(the_inverted_tree_starts_at_the_leaves),
        cmocka_unit_test(the_hot_path_follows_the_weight),
        cmocka_unit_test(the_hot_path_stops_where_the_weight_scatters),
        cmocka_unit_test(the_hot_path_of_a_comparison_is_what_grew),
        cmocka_unit_test(the_hot_path_leads_to_busy_work_or_else_to_the_main_thread),
        cmocka_unit_test(threads_go_main_first_then_busiest),
        cmocka_unit_test(edits_and_the_cursor_survive_a_step),
        cmocka_unit_test(the_cursor_survives_a_reload),
        cmocka_unit_test(a_step_expands_only_the_way_to_the_cursor),
        cmocka_unit_test(the_heaviest_nodes_come_after_their_parents),
        cmocka_unit_test(search_goes_first_to_the_most_matching_weight),
        cmocka_unit_test(a_very_deep_stack_needs_no_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
