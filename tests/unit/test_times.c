/* The events that the JFR and pprof loaders give. */
#include <inttypes.h>

#include "ncprof/base/date.h"
#include "ncprof/formats/load.h"
#include "unit.h"

static struct profile *load_fixture(const char *name)
{
    struct slice here = SLICE(__FILE__);
    struct text path = {0};
    struct error error = {0};
    here.length -= slice_base_name(here).length;
    text_format(&path, "%.*s../fixtures/%s", SLICE_ARGS(here), name);
    struct profile *profile = load_file(text_string(&path), &(struct load_options){0}, &error);
    assert_string_equal(text_string(&error.message), "");
    error_clear(&error);
    text_free(&path);
    return profile;
}

TEST(jfr_samples_are_moments_and_waits_are_intervals)
{
    struct profile *profile = load_fixture("jfr/work.jfr.gz");
    const struct recording *recording = &profile->recording;
    int64_t *sums = allocate(profile->metrics.count, sizeof *sums);
    int64_t first = INT64_MAX, last = 0;
    size_t intervals = 0;
    for (uint32_t metric = 0; metric < profile->metrics.count; metric++) {
        for (struct event_cursor cursor = {&profile->events, .metric = metric};
             event_next(&cursor);) {
            const struct event *event = &cursor.event;
            bool waits = profile_metric_unit(profile, event->metric).family == UNIT_TIME;
            assert_int_equal(event->length, waits && event->length ? event->weight : 0);
            sums[event->metric] += event->weight;
            intervals += event->length > 0;
            first = MIN(first, event->start);
            last = MAX(last, event->start + event->length);
        }
    }
    for (size_t i = 0; i < profile->metrics.count; i++)
        assert_int_equal(sums[i], profile->metrics.items[i].total[SIDE_AFTER]);
    assert_true(intervals > 0);
    assert_true(first >= recording->time && last <= recording->time + recording->duration);
    assert_true(last - first > recording->duration / 2);
    free(sums);
    profile_free(profile);
}

TEST(pprof_labels_give_moments_and_ends)
{
    struct profile *profile = load_fixture("pprof/timed.pprof.bin");
    const int64_t millisecond = NANOSECONDS_PER_SECOND / 1000;
    struct text seen = {0};
    for (uint32_t metric = 0; metric < profile->metrics.count; metric++)
        for (struct event_cursor cursor = {&profile->events, .metric = metric};
             event_next(&cursor);)
            text_format(&seen, "%" PRId64 " at %" PRId64 "+%" PRId64 ", ", cursor.event.weight,
                        (cursor.event.start - profile->recording.time) / millisecond,
                        cursor.event.length / millisecond);
    assert_text(&seen, "30 at 2000+0, 40 at 3000+0, 50 at 0+10000, 500 at 1500+500, ");
    assert_int_equal(profile->metrics.items[0].total[SIDE_AFTER], 120);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jfr_samples_are_moments_and_waits_are_intervals),
        cmocka_unit_test(pprof_labels_give_moments_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
