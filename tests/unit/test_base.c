/* Containers, patterns, errors and parallel loops. */
#include <sched.h>
#include <stdlib.h>

#include "ncprof/base/hash.h"
#include "ncprof/base/heap.h"
#include "ncprof/base/parallel.h"
#include "ncprof/base/pattern.h"
#include "ncprof/base/sort.h"
#include "unit.h"

#define MANY 50000

TEST(an_interner_numbers_keys_and_never_moves_them)
{
    struct interner interner = {0};
    assert_int_equal(interner_find(&interner, SLICE("")), NO_INDEX);
    assert_int_equal(interner_add(&interner, SLICE("")), 0);
    const char *first = interner.keys.items[0].start;
    for (int round = 0; round < 2; round++)
        for (uint32_t key = 1; key < MANY; key++)
            assert_int_equal(interner_add(&interner, BYTES_OF(key)), key);
    assert_ptr_equal(interner.keys.items[0].start, first);
    assert_int_equal(interner.keys.items[MANY - 1].start[sizeof(uint32_t)], '\0');
    assert_int_equal(interner_find(&interner, SLICE("\0")), NO_INDEX);
    interner_free(&interner);
}

TEST(every_byte_and_the_length_reach_the_hash)
{
    for (size_t length = 1; length < 100; length++) {
        char *bytes = allocate(length, 1);
        uint64_t plain = hash_bytes(bytes, length);
        assert_int_not_equal(plain, hash_bytes(bytes, length - 1));
        for (size_t at = 0; at < length; at++) {
            bytes[at] = 1;
            assert_int_not_equal(plain, hash_bytes(bytes, length));
            bytes[at] = 0;
        }
        free(bytes);
    }
}

TEST(an_id_map_takes_any_key)
{
    struct id_map map = {0};
    assert_int_equal(id_map_get(&map, 0), NO_INDEX);
    for (uint32_t i = 0; i < MANY; i++)
        assert_int_equal(id_map_add(&map, (uint64_t)i << 48, i), i);
    for (uint32_t i = 0; i < MANY; i++)
        assert_int_equal(id_map_add(&map, (uint64_t)i << 48, MANY), i);
    assert_int_equal(id_map_get(&map, UINT64_MAX), NO_INDEX);
    id_map_add(&map, UINT64_MAX, 7);
    assert_int_equal(id_map_get(&map, UINT64_MAX), 7);
    id_map_free(&map);
}

static bool is_itself(const void *context, uint32_t index)
{
    return *(const uint32_t *)context == index;
}

TEST(items_with_one_hash_stay_apart)
{
    struct hash_index index = {0};
    for (uint32_t item = 0; item < 200; item++)
        assert_int_equal(hash_index_find(&index, 0, is_itself, &item, item), item);
    for (uint32_t item = 0; item <= 200; item++)
        assert_int_equal(hash_index_find(&index, 0, is_itself, &item, NO_INDEX),
                         item < 200 ? item : NO_INDEX);
    hash_index_free(&index);
}

TEST(arena_pieces_are_aligned_and_do_not_overlap)
{
    struct arena arena = {0};
    unsigned char *pieces[22];
    for (int round = 0; round < 2; round++, arena_reset(&arena)) {
        for (size_t i = 0; i < COUNT_OF(pieces); i++)
            pieces[i] =
                memset(arena_allocate(&arena, ((size_t)1 << i) + 1), (int)i, ((size_t)1 << i) + 1);
        for (size_t i = 0; i < COUNT_OF(pieces); i++)
            assert_true((uintptr_t)pieces[i] % 8 == 0 && pieces[i][0] == i &&
                        pieces[i][(size_t)1 << i] == i);
    }
    arena_free(&arena);
}

TEST(a_heap_gives_the_heaviest_first)
{
    index_heap heap = {0};
    for (uint32_t i = 0; i < 101; i++)
        heap_push(&heap, i * 37 % 101, i * 37 % 101);
    for (uint32_t expected = 101; expected-- > 0;)
        assert_int_equal(heap_pop(&heap), expected);
    VEC_FREE(&heap);
}

static bool matches(const char *source, bool whole, struct slice subject)
{
    struct error error = {0};
    struct pattern *pattern = pattern_compile(slice_of(source), whole, &error);
    assert_non_null(pattern);
    bool found = pattern_matches(pattern, subject);
    assert_true(pattern_finish(pattern, slice_of(source), &error));
    return found;
}

TEST(patterns_read_as_in_pprof)
{
    assert_true(matches("(?i)^RUNTIME\\.(?:gc|mark)\\d", false, SLICE("runtime.gc2x")));
    assert_true(matches("\\Q(*T)\\E[[:punct:]]", false, SLICE("p.(*T).f")));
    assert_true(matches("tail", false, SLICE("\xff\0tail")));
    assert_true(matches("", false, SLICE("")));
    assert_false(matches("a$", false, SLICE("a\n")));
    assert_true(matches("new|new_array", true, SLICE("new_array")));
    assert_false(matches("new|free", true, SLICE("renew")));
}

TEST(a_bad_or_costly_pattern_says_why)
{
    struct error error = {0};
    assert_null(pattern_compile(SLICE("a("), false, &error));
    assert_true(slice_starts(text_slice(&error.message), "bad pattern 'a(': "));
    error_clear(&error);
    struct slice source = SLICE("^(a|aa)+$");
    struct pattern *pattern = pattern_compile(source, false, &error);
    assert_false(pattern_matches(
        pattern, SLICE("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab")));
    assert_false(pattern_finish(pattern, source, &error));
    assert_true(slice_contains(text_slice(&error.message), "takes too long"));
    error_clear(&error);
}

TEST(the_first_cause_is_kept)
{
    struct error error = {0};
    assert_false(error_at(&error, 12, "no %s", "count"));
    assert_false(error_set(&error, "a consequence"));
    error_add_context(&error, "cpu.txt");
    assert_text(&error.message, "cpu.txt: line 12: no count");
}

static void count_visits(void *context, size_t worker, size_t begin, size_t end)
{
    for (unsigned char *visits = context; worker < MAX_WORKERS && begin < end; begin++)
        visits[begin]++;
}

TEST(a_parallel_loop_visits_each_item_once)
{
    static const size_t counts[] = {0, 1, 64, 65, MANY};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        unsigned char *visits = allocate(MANY + 1, 1);
        assert_true(parallel_run(
            &(struct parallel_loop){counts[i], 64, count_visits, visits, .activity = ""}));
        for (size_t at = 0; at <= MANY; at++)
            assert_int_equal(visits[at], at < counts[i]);
        free(visits);
    }
}

/* Few letters and long shared prefixes, so that names often agree, or end within one another. */
static struct slice random_name(unsigned short *seed, struct arena *arena)
{
    static const size_t prefixes[] = {0, 0, 5, 6, 255, 700};
    static const char letters[] = {'\0', 'a', '\xff'};
    struct text name = {0};
    text_add_repeated(&name, 'a', prefixes[(size_t)nrand48(seed) % COUNT_OF(prefixes)]);
    for (long left = nrand48(seed) % 9; left; left--)
        text_add_char(&name, letters[(size_t)nrand48(seed) % COUNT_OF(letters)]);
    struct slice copy = arena_copy(arena, text_slice(&name));
    text_free(&name);
    return copy;
}

TEST(names_sort_by_their_bytes_and_then_their_ties)
{
    unsigned short seed[] = {1, 2, 3};
    for (uint32_t count = 0; count < MANY / 4; count += 1 + count / 2) {
        struct arena arena = {0};
        struct named *items = allocate(count, sizeof *items);
        bool *seen = allocate(count, sizeof *seen);
        for (uint32_t i = 0; i < count; i++)
            items[i] = (struct named){random_name(seed, &arena), (uint32_t)jrand48(seed), i};
        sort_named(items, count, NULL);
        for (size_t i = 0; i < count; i++) {
            int order = i ? slice_compare(items[i - 1].name, items[i].name) : -1;
            assert_true(order < 0 || (order == 0 && items[i - 1].tie <= items[i].tie));
            assert_false(seen[items[i].index]);
            seen[items[i].index] = true;
        }
        free(seen);
        free(items);
        arena_free(&arena);
    }
}

struct stuck_loop {
    struct progress progress;
    atomic_bool is_stuck;
};

static void stick_in_other_thread(void *context, size_t worker, size_t begin, size_t end)
{
    (void)begin, (void)end;
    struct stuck_loop *stuck = context;
    if (worker)
        stuck->is_stuck = true;
    while (worker ? !progress_cancelled(&stuck->progress) : !stuck->is_stuck)
        sched_yield();
}

static bool cancel_once_stuck(void *context, const char *activity, uint64_t done, uint64_t total)
{
    (void)activity, (void)done, (void)total;
    return !((struct stuck_loop *)context)->is_stuck;
}

TEST(a_parallel_loop_reports_while_it_waits_for_another_thread)
{
    if (parallel_workers() < 2)
        skip();
    struct stuck_loop stuck = {0};
    progress_start(&stuck.progress, cancel_once_stuck, &stuck);
    assert_false(parallel_run(&(struct parallel_loop){2, 1, stick_in_other_thread, &stuck,
                                                      &stuck.progress, .activity = ""}));
}

static void note_cores(void *context, size_t worker, size_t begin, size_t end)
{
    (void)worker, (void)end;
    ((size_t *)context)[begin] = parallel_workers();
}

TEST(fewer_workers_get_more_cores_each)
{
    size_t cores[MAX_WORKERS];
    for (size_t workers = 1; workers <= parallel_workers(); workers++) {
        parallel_run(
            &(struct parallel_loop){MAX_WORKERS, 1, note_cores, cores, .most_workers = workers});
        for (size_t i = 0; i < MAX_WORKERS; i++)
            assert_int_equal(cores[i], parallel_workers() / workers);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interner_numbers_keys_and_never_moves_them),
        cmocka_unit_test(every_byte_and_the_length_reach_the_hash),
        cmocka_unit_test(an_id_map_takes_any_key),
        cmocka_unit_test(items_with_one_hash_stay_apart),
        cmocka_unit_test(arena_pieces_are_aligned_and_do_not_overlap),
        cmocka_unit_test(a_heap_gives_the_heaviest_first),
        cmocka_unit_test(patterns_read_as_in_pprof),
        cmocka_unit_test(a_bad_or_costly_pattern_says_why),
        cmocka_unit_test(the_first_cause_is_kept),
        cmocka_unit_test(a_parallel_loop_visits_each_item_once),
        cmocka_unit_test(fewer_workers_get_more_cores_each),
        cmocka_unit_test(names_sort_by_their_bytes_and_then_their_ties),
        cmocka_unit_test(a_parallel_loop_reports_while_it_waits_for_another_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
