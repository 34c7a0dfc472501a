/* What holds for any profile and any steps. */
#include "ncprof/analysis/flat.h"
#include "ncprof/analysis/tree_search.h"
#include "oracle.h"
#include <math.h>

#include "unit.h"

#define SEEDS 150

/* Enough for a pass to be shared between threads. */
#define MANY_SAMPLES 12000

static struct view *open_view(const struct random_case *random_case)
{
    struct error error = {0};
    struct view *view = view_open(random_case->profile, &random_case->spec, NULL, &error);
    if (!view)
        fail_msg("%s", text_string(&error.message));
    return view;
}

static void assert_view_has(const struct oracle *expected, struct view *view,
                            const struct random_case *random_case)
{
    struct oracle actual = {0};
    oracle_read(&actual, view);
    assert_oracles_agree(expected, &actual, random_case);
    oracle_free(&actual);
}

static void assert_counts_agree(const struct random_case *random_case, bool kept)
{
    struct oracle expected = {0};
    struct view *view = open_view(random_case);
    oracle_count(&expected, random_case);
    assert_true(!kept || view_keep_stacks(view));
    assert_view_has(&expected, view, random_case);
    view_free(view);
    oracle_free(&expected);
}

/* The random profiles have no times; test_time has the properties of those steps. */
static void add_step(struct random_case *random_case, enum step_kind kind)
{
    random_case_add_step(random_case, step_is_timed(kind) ? STEP_FOCUS : kind);
}

static struct random_case *random_random_case(uint64_t seed, unsigned most_steps)
{
    struct random_case *random_case = random_case_new(seed, seed % 60);
    random_case->spec.grouping = random_case_pick(random_case, GROUPING_COUNT);
    for (unsigned steps = random_case_pick(random_case, most_steps + 1); steps > 0; steps--)
        add_step(random_case, random_case_pick(random_case, STEP_KIND_COUNT));
    return random_case;
}

TEST(tables_agree_with_a_naive_count_under_every_grouping)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_case *random_case = random_random_case(seed, 0);
        for (random_case->spec.grouping = 0; random_case->spec.grouping < GROUPING_COUNT;
             random_case->spec.grouping++)
            assert_counts_agree(random_case, random_case_pick(random_case, 2));
        random_case_free(random_case);
    }
}

TEST(every_pair_of_steps_agrees)
{
    for (uint64_t seed = 0; seed < (uint64_t)GROUPING_COUNT * STEP_KIND_COUNT * STEP_KIND_COUNT;
         seed++) {
        struct random_case *random_case = random_case_new(seed, 25);
        random_case->spec.grouping = (enum grouping)(seed / STEP_KIND_COUNT / STEP_KIND_COUNT);
        add_step(random_case, seed % STEP_KIND_COUNT);
        assert_counts_agree(random_case, true);
        add_step(random_case, seed / STEP_KIND_COUNT % STEP_KIND_COUNT);
        assert_counts_agree(random_case, false);
        random_case_free(random_case);
    }
}

TEST(profiles_counted_on_several_threads_agree)
{
    static const enum step_kind kinds[] = {STEP_HIDE, STEP_COLLAPSE_RECURSION, STEP_TAGROOT};
    for (uint64_t seed = 0; seed <= COUNT_OF(kinds); seed++) {
        struct random_case *random_case = random_case_new(seed + 1, MANY_SAMPLES);
        random_case->spec.grouping = seed == 1 ? BY_FILES : BY_FUNCTIONS;
        if (seed)
            add_step(random_case, kinds[seed - 1]);
        assert_counts_agree(random_case, seed == 1);
        random_case_free(random_case);
    }
}

TEST(popping_steps_restores_the_tables)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_case *random_case = random_random_case(seed, 0);
        step_list *steps = &random_case->spec.steps;
        struct oracle history[6] = {0};
        while (steps->count < COUNT_OF(history)) {
            assert_counts_agree(random_case, false);
            struct view *view = open_view(random_case);
            oracle_read(&history[steps->count], view);
            view_free(view);
            for (size_t before = steps->count; steps->count == before;)
                add_step(random_case, random_case_pick(random_case, STEP_KIND_COUNT));
        }
        while (steps->count) {
            free(steps->items[--steps->count].argument);
            struct view *view = open_view(random_case);
            assert_view_has(&history[steps->count], view, random_case);
            view_free(view);
            oracle_free(&history[steps->count]);
        }
        random_case_free(random_case);
    }
}

TEST(kept_and_streamed_stacks_agree)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_case *random_case = random_random_case(seed, 3);
        struct view *streamed = open_view(random_case), *kept = open_view(random_case);
        uint32_t *buffer = view_buffer(streamed), *other = view_buffer(kept);
        assert_true(view_keep_stacks(kept));
        for (size_t sample = 0; sample < random_case->samples.count; sample++) {
            struct stack a = view_stack(streamed, sample, buffer),
                         b = view_stack(kept, sample, other);
            assert_int_equal(a.depth, b.depth);
            assert_memory_equal(a.items, b.items, a.depth * sizeof *a.items);
            assert_int_equal(view_frames(kept, sample, buffer).depth,
                             random_case->samples.items[sample].stack.depth);
        }
        free(buffer);
        free(other);
        view_free(streamed);
        view_free(kept);
        random_case_free(random_case);
    }
}

static int64_t size_of(const struct row *row, bool self)
{
    struct weight weight = self ? row->self : row->total;
    return llabs(weight.side[SIDE_AFTER] - weight.side[SIDE_BEFORE]);
}

/* Rows that tie on their figures go by the function's name, whatever follows it in the row's. */
static void assert_in_order(const struct view *view, const struct row *a, const struct row *b,
                            enum sort_key key)
{
    for (int figure = 0; key != SORT_NAME && figure < 2; figure++) {
        bool self = (key == SORT_SELF) == (figure == 0);
        assert_true(size_of(a, self) >= size_of(b, self));
        if (size_of(a, self) > size_of(b, self))
            return;
    }
    struct text names[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        uint32_t group = i ? b->group : a->group;
        const struct function *function = group_function(&view->groups, group);
        if (function && key != SORT_NAME)
            text_add(&names[i], profile_string(view->profile, function->name));
        else
            group_name(&view->groups, group, NAMES_FULL, &names[i]);
    }
    assert_true(strcmp(text_string(&names[0]), text_string(&names[1])) <= 0);
    text_free(&names[0]);
    text_free(&names[1]);
}

static void assert_flat_sorts(const struct view *view, enum sort_key key)
{
    struct flat flat, resorted;
    assert_true(flat_build(&flat, view) && flat_build(&resorted, view));
    flat_sort(&flat, view, key);
    flat_sort(&resorted, view, (key + 1) % (SORT_NAME + 1));
    flat_sort(&resorted, view, key);
    for (size_t i = 0; i < flat.rows.count; i++) {
        const struct row *row = &flat.rows.items[i];
        assert_int_equal(row->group, resorted.rows.items[i].group);
        if (i) {
            assert_in_order(view, row - 1, row, key);
            double self = view_size(view, row->self);
            assert_true(fabs(row->running - row[-1].running - self) <= 1e-9 * row->running);
        }
    }
    flat_free(&flat);
    flat_free(&resorted);
}

/* Returns the rows in order, for the caller to free. */
static index_vec open_all(struct tree *tree)
{
    index_vec rows = {0};
    for (uint32_t node = TREE_ROOT; (node = tree_next_row(tree, node)) != NO_INDEX;) {
        tree_open(tree, node);
        VEC_PUSH(&rows, node);
    }
    return rows;
}

static void assert_tree_sorts(struct view *view, bool inverted, enum sort_key key)
{
    struct tree tree;
    assert_true(tree_build(&tree, view, inverted, (key + 1) % (SORT_NAME + 1)));
    index_vec rows = open_all(&tree);
    tree_sort(&tree, key);
    for (size_t i = 0; i < rows.count; i++) {
        const struct node *node = tree_node(&tree, rows.items[i]);
        uint32_t next = tree_sibling(&tree, rows.items[i], 1);
        assert_int_equal(tree_child(&tree, node->parent, node->rank), rows.items[i]);
        if (next != NO_INDEX && !(tree_has_threads(&tree) && node->depth == 1))
            assert_in_order(view, &node->row, &tree_node(&tree, next)->row, key);
    }
    VEC_FREE(&rows);
    tree_free(&tree);
}

TEST(sorting_is_a_total_order)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_case *random_case = random_random_case(seed, 1);
        struct view *view = open_view(random_case);
        for (enum sort_key key = SORT_SELF; key <= SORT_NAME; key++) {
            assert_flat_sorts(view, key);
            assert_tree_sorts(view, seed % 2, key);
        }
        view_free(view);
        random_case_free(random_case);
    }
}

/* The search runs first, on a closed tree. Then all is opened to see what it should have found. */
static void assert_search_visits_all(struct view *view, bool inverted, int direction)
{
    bool *marks = mark_chosen(view);
    struct tree tree;
    struct tree_search search;
    assert_true(tree_build(&tree, view, inverted, SORT_TOTAL));
    assert_true(tree_search_start(&search, &tree, marks));
    index_vec found = {0};
    uint32_t first = tree_search_next(&tree, &search, TREE_ROOT, direction);
    for (uint32_t node = first; node != NO_INDEX && (node != first || !found.count);
         node = tree_search_next(&tree, &search, node, direction)) {
        assert_true(found.count < tree.nodes.count);
        VEC_PUSH(&found, node);
    }
    uint32_t heaviest = tree_search_heaviest(&tree, &search);
    assert_true(found.count ? marks[tree_node(&tree, heaviest)->row.group] : heaviest == NO_INDEX);
    index_vec rows = open_all(&tree);
    size_t matches = 0;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t node = rows.items[direction > 0 ? i : rows.count - 1 - i];
        if (marks[tree_node(&tree, node)->row.group])
            assert_true(matches < found.count && found.items[matches++] == node);
    }
    assert_int_equal(matches, found.count);
    VEC_FREE(&rows);
    VEC_FREE(&found);
    tree_search_free(&search);
    tree_free(&tree);
    free(marks);
}

TEST(search_visits_every_match_in_order_both_ways)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random_case *random_case = random_random_case(seed, 2);
        struct view *view = open_view(random_case);
        for (int way = 0; way < 4; way++)
            assert_search_visits_all(view, way / 2, way % 2 ? 1 : -1);
        view_free(view);
        random_case_free(random_case);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_agree_with_a_naive_count_under_every_grouping),
        cmocka_unit_test(every_pair_of_steps_agrees),
        cmocka_unit_test(profiles_counted_on_several_threads_agree),
        cmocka_unit_test(popping_steps_restores_the_tables),
        cmocka_unit_test(kept_and_streamed_stacks_agree),
        cmocka_unit_test(sorting_is_a_total_order),
        cmocka_unit_test(search_visits_every_match_in_order_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
