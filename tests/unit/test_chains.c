/* Long chains that shed a few samples at each level, which the tree expands by a way of their own.
 */
#include "ncprof/analysis/tree.h"
#include "ncprof/model/builder.h"
#include "unit.h"

#define SAMPLES 3000
#define DEEPEST 120

static uint32_t named(struct builder *builder, const char *name)
{
    return builder_site(builder, &(struct site){.name = slice_of(name)});
}

static struct profile *chains(unsigned short seed)
{
    static const char *const names[] = {"a", "b", "c", "poll", "e"};
    unsigned short random[] = {seed, 1, 2};
    struct error error = {0};
    struct builder builder;
    builder_start(&builder, &error);
    builder_metric(&builder, SLICE("wall"), SLICE("ns"));
    builder.recording->files[SIDE_BEFORE] = 1;
    for (int i = 0; i < SAMPLES; i++) {
        uint32_t stack[DEEPEST];
        size_t depth = 0;
        do {
            stack[depth] = named(
                &builder, names[nrand48(random) % 50 ? depth % 4 : (size_t)nrand48(random) % 5]);
        } while (++depth < DEEPEST && nrand48(random) % 100);
        struct sample sample = {
            .stack = (seed % 2 ? builder_stack : builder_stack_from_root)(&builder, stack, depth),
            .side = nrand48(random) % 2 ? SIDE_BEFORE : SIDE_AFTER};
        builder_add_value(&builder, builder_append_sample(&builder, sample), 0,
                          1 + nrand48(random) % 9);
    }
    return builder_finish(&builder);
}

static void assert_node_is_its_members(const struct tree *tree, const struct node *node)
{
    struct node counted = {0};
    uint32_t *buffer = view_buffer(tree->view);
    for (size_t i = node->first_member; i < node->first_member + node->member_count; i++) {
        const struct member *member = &tree->members.items[i];
        assert_true(member->length >= node->depth);
        struct stack stack = tree_stack(tree, member->sample, buffer);
        assert_int_equal(*tree_level(tree, stack, node->depth), node->row.group);
        weight_add_sample(&counted.row.total, tree->view, member->sample);
        if (node->depth == (tree->inverted ? 1 : member->length))
            weight_add_sample(&counted.row.self, tree->view, member->sample);
        if (view_sample(tree->view, member->sample)->state == STATE_RUNNING)
            counted.busy += tree->view->values[member->sample];
        counted.has_children |= member->length > node->depth;
    }
    free(buffer);
    assert_memory_equal(&counted.row.total, &node->row.total, sizeof node->row.total);
    assert_memory_equal(&counted.row.self, &node->row.self, sizeof node->row.self);
    assert_int_equal(counted.busy, node->busy);
    assert_int_equal(counted.has_children, node->has_children);
}

TEST(every_node_holds_just_the_samples_on_its_path)
{
    for (unsigned short seed = 0; seed < 8; seed++) {
        struct error error = {0};
        struct profile *profile = chains(seed);
        struct view *view = view_open(profile, &(struct view_spec){0}, NULL, &error);
        struct tree tree;
        assert_true(seed < 4 || view_keep_stacks(view));
        assert_true(tree_build(&tree, view, seed % 2, SORT_TOTAL));
        size_t aligned = 0, visits = 0;
        for (uint32_t node = TREE_ROOT + 1; node < tree.nodes.count; node++)
            tree_expand(&tree, node);
        for (uint32_t node = TREE_ROOT + 1; node < tree.nodes.count; node++) {
            assert_node_is_its_members(&tree, tree_node(&tree, node));
            aligned += tree_node(&tree, node)->aligned;
            visits += tree_node(&tree, node)->member_count;
        }
        assert_int_equal(visits, profile->samples.locations);
        assert_true(aligned > 20);
        tree_free(&tree);
        view_free(view);
        profile_free(profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_node_holds_just_the_samples_on_its_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
