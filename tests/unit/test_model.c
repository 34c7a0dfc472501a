/* Stack storage, the event log, the meaning of metrics and the states of samples. */
#include "fixture.h"
#include "unit.h"

#define STACKS 400
#define DEEPEST 3000

/* Stacks that share their roots, as real ones do, at depths on either side of any storage unit. */
static size_t draw_stack(unsigned short *random, uint32_t *items)
{
    size_t depth = 1 + (size_t)nrand48(random) % (nrand48(random) % 8 ? 200 : DEEPEST);
    for (size_t level = 0; level < depth; level++)
        items[depth - 1 - level] = (uint32_t)(level + (nrand48(random) % 100 ? 0 : 1));
    return depth;
}

TEST(a_stack_reads_back_as_it_was_given)
{
    unsigned short writing[] = {1, 2, 3}, reading[] = {1, 2, 3};
    uint32_t items[DEEPEST], buffer[DEEPEST];
    stack_id ids[STACKS];
    struct stacks *stacks = stacks_new();
    for (size_t i = 0; i < STACKS; i++)
        ids[i] = (i % 2 ? stacks_append
                        : stacks_intern)(stacks, (struct stack){items, draw_stack(writing, items)});
    for (size_t i = 0; i < STACKS; i++) {
        struct stack given = {items, draw_stack(reading, items)};
        struct stack read = stacks_read(stacks, ids[i], buffer);
        assert_int_equal(read.depth, given.depth);
        assert_int_equal(stacks_depth(stacks, ids[i]), given.depth);
        assert_memory_equal(read.items, items, given.depth * sizeof *items);
        assert_int_equal(stacks_leaf(stacks, ids[i]), items[0]);
        if (i % 2 == 0)
            assert_int_equal(stacks_intern(stacks, given), ids[i]);
    }
    stacks_free(stacks);
}

TEST(the_stacks_of_a_chain_share_their_memory)
{
    uint32_t items[DEEPEST];
    for (size_t i = 0; i < DEEPEST; i++)
        items[i] = (uint32_t)i;
    struct stacks *stacks = stacks_new();
    for (size_t depth = 1; depth <= DEEPEST; depth++)
        stacks_intern(stacks, (struct stack){items + DEEPEST - depth, depth});
    assert_true(stacks_stored(stacks) < DEEPEST * 64);
    stacks_free(stacks);
}

TEST(events_read_back_in_the_order_given)
{
    static const struct event events[] = {{INT64_MAX / 4, 0, 1, 7, 1},
                                          {INT64_MIN / 4, INT64_MAX / 4, -5, 0, 1},
                                          {1000, 10, INT64_MAX, UINT32_MAX - 1, 1},
                                          {1000, 10, INT64_MAX, 3, 1}};
    struct event_log log = {0};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        event_log_add(&log, &events[i]);
        event_log_add(&log, &(struct event){.weight = 9, .metric = 2});
    }
    struct event_cursor cursor = {&log, .metric = 1};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        assert_true(event_next(&cursor));
        assert_memory_equal(&cursor.event, &events[i], sizeof events[i]);
    }
    assert_false(event_next(&cursor));
    assert_int_equal(event_count(&log, 0), 0);
    event_log_free(&log);
}

TEST(the_parts_of_an_event_add_up_to_it)
{
    unsigned short random[] = {4, 5, 6};
    for (int round = 0; round < 1000; round++) {
        struct event event = {nrand48(random) % 100, nrand48(random) % 100,
                              jrand48(random) * (round % 2 ? 1 : INT64_C(1) << 31), 0, 0};
        int64_t sum = 0;
        for (int64_t from = 0, to; from < 200; from = to) {
            to = from + 1 + nrand48(random) % 30;
            sum += event_weight_in(&event, (struct interval){from, to});
        }
        assert_int_equal(sum, event.weight);
    }
}

TEST(a_metric_is_known_by_any_of_its_names)
{
    assert_int_equal(metric_meaning(SLICE("inuse_space")).kind, METRIC_LEVEL);
    assert_int_equal(metric_meaning(SLICE("goroutineleak")).kind, METRIC_LEVEL);
    assert_int_equal(metric_meaning(SLICE("alloc_space")).subject, SUBJECT_ALLOCATION);
    assert_int_equal(metric_meaning(SLICE("wall")).subject, SUBJECT_WALL);
    assert_int_equal(metric_meaning(SLICE("cpu")).kind, METRIC_AMOUNT);
    assert_int_equal(metric_meaning(SLICE("widgets")).subject, SUBJECT_UNKNOWN);
}

TEST(a_state_comes_from_the_file_then_the_callers_then_the_leaf)
{
    static const struct {
        const char *line;
        enum state state;
    } cases[] = {{"main;work 1", STATE_RUNNING},
                 {"main;read_config 1", STATE_RUNNING},
                 {"poll;work 1", STATE_RUNNING},
                 {"main;__psynch_mutexwait 1", STATE_BLOCKED},
                 {"main;mach_msg2_trap 1", STATE_IDLE},
                 {"start_wqthread 1", STATE_IDLE},
                 {"main;_dispatch_sync_f_slow;kevent_id 1", STATE_BLOCKED},
                 {"main;read 1 state=running", STATE_RUNNING},
                 {"main;lock 1 state=waiting", STATE_BLOCKED},
                 {"- 1", STATE_UNKNOWN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fixture fixture = fixture_of_threads(cases[i].line);
        assert_int_equal(view_sample(fixture.view, 0)->state, cases[i].state);
        fixture_free(&fixture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_reads_back_as_it_was_given),
        cmocka_unit_test(the_stacks_of_a_chain_share_their_memory),
        cmocka_unit_test(events_read_back_in_the_order_given),
        cmocka_unit_test(the_parts_of_an_event_add_up_to_it),
        cmocka_unit_test(a_metric_is_known_by_any_of_its_names),
        cmocka_unit_test(a_state_comes_from_the_file_then_the_callers_then_the_leaf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
