/* The times that the JSON formats give their samples. */
#include <inttypes.h>
#include <unistd.h>

#include "ncprof/formats/load.h"
#include "unit.h"

/* Loads a document that has ' for ", and checks that its events add up to its samples. */
static struct profile *load(const char *document)
{
    int ends[2];
    struct text text = {0};
    struct error error = {0};
    for (const char *at = document; *at; at++)
        text_add_char(&text, *at == '\'' ? '"' : *at);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text.bytes, text.length), text.length);
    close(ends[1]);
    struct profile *profile = load_descriptor(ends[0], "-", &(struct load_options){0}, &error);
    close(ends[0]);
    text_free(&text);
    assert_non_null(profile);
    for (uint32_t metric = 0; profile->events.count && metric < profile->metrics.count; metric++) {
        for (uint32_t sample = 0; sample < profile->samples.list.count; sample++) {
            int64_t sum = 0;
            for (struct event_cursor cursor = {&profile->events, .metric = metric};
                 event_next(&cursor);)
                if (cursor.event.sample == sample)
                    sum += cursor.event.weight;
            assert_int_equal(sum, profile->samples.values.items[metric].items[sample]);
        }
    }
    return profile;
}

/* `expected` has "LEAF START+LENGTH=WEIGHT" for each event of the default metric. */
static void assert_events(const char *document, const char *expected)
{
    struct profile *profile = load(document);
    struct text seen = {0};
    struct event_cursor cursor = {&profile->events, .metric = profile->recording.default_metric};
    while (event_next(&cursor)) {
        struct event event = cursor.event;
        uint32_t leaf =
            stacks_leaf(profile->samples.stacks, profile->samples.list.items[event.sample].stack);
        string_id name =
            profile_function(profile, profile->locations.items[leaf].first_frame)->name;
        text_format(&seen, "%s%s %" PRId64 "+%" PRId64 "=%" PRId64, seen.length ? ", " : "",
                    profile_string(profile, name).start, event.start, event.length, event.weight);
    }
    assert_text(&seen, expected);
    profile_free(profile);
}

TEST(v8_samples_are_moments_in_order)
{
    assert_events("{'nodes':[{'id':1,'callFrame':{'functionName':'a'}},"
                  "{'id':2,'callFrame':{'functionName':'b'}}],"
                  "'startTime':10,'endTime':20,'samples':[1,2,1],'timeDeltas':[1,5,-2]}",
                  "a 11000+0=3000, a 14000+0=2000, b 16000+0=4000");
}

TEST(v8_lines_get_their_shares_of_uneven_samples)
{
    struct profile *profile =
        load("{'nodes':[{'id':1,'callFrame':{'functionName':'a','url':'a.js'},'positionTicks':"
             "[{'line':2,'ticks':1},{'line':3,'ticks':3}]}],"
             "'startTime':0,'endTime':100,'samples':[1,1,1,1],'timeDeltas':[0,1,90,2]}");
    assert_true(profile->events.count > 8);
    assert_int_equal(profile->samples.values.items[1].items[0], 25000);
    assert_int_equal(profile->samples.values.items[1].items[1], 75000);
    profile_free(profile);
}

#define FRAMES "{'shared':{'frames':[{'name':'a'},{'name':'b'}]},'profiles':["
#define EVENTED                                                                                   \
    "{'unit':'microseconds','startValue':0,'endValue':9,'events':[{'type':'O','frame':0,'at':1}," \
    "{'type':'O','frame':1,'at':2},{'type':'C','frame':1,'at':4.5}]}"

TEST(speedscope_has_intervals_if_every_thread_has_times)
{
    assert_events(FRAMES EVENTED "]}", "a 1000+1000=1000, b 2000+2500=2500, a 4500+4500=4500");
    assert_events(FRAMES EVENTED ",{'unit':'seconds','samples':[[0]]}]}", "");
}

TEST(each_stretch_of_a_span_is_an_interval)
{
    assert_events("[{'ph':'X','name':'b','ts':2,'dur':1},{'ph':'X','name':'a','ts':1,'dur':5}]",
                  "a 1000+1000=1000, b 2000+1000=1000, a 3000+3000=3000");
}

TEST(firefox_rows_are_moments)
{
    assert_events(
        "{'meta':{'preprocessedProfileVersion':55},'threads':[{'stringArray':['a'],"
        "'funcTable':{'name':[0]},'frameTable':{'func':[0]},'stackTable':{'frame':[0]},"
        "'samples':{'stack':[0,0],'timeDeltas':[2,0.5],'weight':[1,3],'threadCPUDelta':[7,9]}}]}",
        "a 2000000+0=1, a 2500000+0=3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v8_samples_are_moments_in_order),
        cmocka_unit_test(v8_lines_get_their_shares_of_uneven_samples),
        cmocka_unit_test(speedscope_has_intervals_if_every_thread_has_times),
        cmocka_unit_test(each_stretch_of_a_span_is_an_interval),
        cmocka_unit_test(firefox_rows_are_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
