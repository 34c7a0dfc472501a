#include "fixture.h"
#include "ncprof/base/limits.h"
#include "unit.h"

struct work {
    struct builder builder;
    struct error error;
};

static struct builder *start(struct work *work)
{
    work->error = (struct error){0};
    builder_start(&work->builder, &work->error);
    builder_metric(&work->builder, SLICE("cpu"), SLICE("ns"));
    return &work->builder;
}

static void assert_refused(struct work *work, const char *cause)
{
    assert_null(builder_finish(&work->builder));
    assert_non_null(strstr(text_string(&work->error.message), cause));
    error_clear(&work->error);
}

TEST(what_is_added_twice_is_stored_once)
{
    struct fixture fixture = fixture_of("a;b:1 2\na;b:1 3\na;b:2 1\na;b:1 4 k=v\n- 1\n- 1\n");
    const struct profile *profile = fixture.profile;
    assert_int_equal(profile->functions.count, 1 + 2);
    assert_int_equal(profile->locations.count, 1 + 3);
    assert_int_equal(profile->samples.list.count, 4);
    assert_int_equal(profile->samples.values.items[0].items[0], 5);
    assert_int_equal(profile->metrics.items[0].total[SIDE_AFTER], 12);
    fixture_free(&fixture);
}

TEST(a_late_metric_starts_at_zero_and_is_not_the_default_while_it_is)
{
    struct work work;
    struct builder *builder = start(&work);
    fixture_add_lines(builder, "a 7\n");
    assert_int_equal(builder_metric(builder, SLICE("late"), SLICE("")), 1);
    assert_int_equal(builder_metric(builder, SLICE("cpu"), SLICE("ns")), 0);
    builder_scale_metric(builder, 0, (struct ratio){1000, 1});
    struct profile *profile = builder_finish(builder);
    assert_int_equal(profile->samples.values.items[0].items[0], 7000);
    assert_int_equal(profile->samples.values.items[1].items[0], 0);
    assert_int_equal(profile->recording.default_metric, 0);
    assert_int_equal(profile->notes.count, 1);
    profile_free(profile);
}

TEST(notes_are_kept_once_and_skipped_lines_are_counted)
{
    struct work work;
    struct builder *builder = start(&work);
    for (uint64_t line = 12; line < 15; line++) {
        builder_note(builder, "odd %d", 1);
        builder_skip_line(builder, line, "with no count");
    }
    struct profile *profile = builder_finish(builder);
    assert_int_equal(profile->notes.count, 2);
    assert_string_equal(profile_string(profile, profile->notes.items[1]).start,
                        "skipped 3 lines with no count, the first at line 12");
    profile_free(profile);
}

TEST(overflow_is_refused)
{
    struct work work;
    fixture_add_lines(start(&work), "a 9223372036854775807\na 1\n");
    assert_refused(&work, "overflow");
    fixture_add_lines(start(&work), "a 9223372036854775807\nb -1\n");
    assert_refused(&work, "overflow");
    fixture_add_lines(start(&work), "a 4611686018427387904\n");
    builder_scale_metric(&work.builder, 0, (struct ratio){2, 1});
    assert_refused(&work, "overflow");
}

TEST(inlined_frames_count_towards_the_depth_limit)
{
    struct work work;
    struct builder *builder = start(&work);
    struct frame frames[1000] = {0};
    uint32_t stack[LIMIT_DEPTH / COUNT_OF(frames) + 1];
    uint32_t location = builder_location(builder, 0, 1, frames, COUNT_OF(frames));
    for (size_t i = 0; i < COUNT_OF(stack); i++)
        stack[i] = location;
    builder_sample(builder,
                   (struct sample){.stack = builder_stack(builder, stack, COUNT_OF(stack))});
    assert_refused(&work, "past the limit of 1,000,000 frames in one stack");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_added_twice_is_stored_once),
        cmocka_unit_test(a_late_metric_starts_at_zero_and_is_not_the_default_while_it_is),
        cmocka_unit_test(notes_are_kept_once_and_skipped_lines_are_counted),
        cmocka_unit_test(overflow_is_refused),
        cmocka_unit_test(inlined_frames_count_towards_the_depth_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
