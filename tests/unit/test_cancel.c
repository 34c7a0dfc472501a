/* Each key is cancelled at each of its ticks in turn, and must leave the browser as it was. */
#include <curses.h>
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"
#include "ncprof/cli/options.h"
#include "ncprof/symbols/names.h"
#include "ncprof/ui/run.h"
#include "ncprof/ui/turn.h"
#include "unit.h"

#define FEW_FUNCTIONS 24
/* No loop over this many is split between threads, so each of its ticks is reported. */
#define MANY_FUNCTIONS 2000
#define NEVER SIZE_MAX

struct trial {
    struct settings settings;
    struct browser browser;
    struct checkpoint checkpoint;
    const char *activity; /* whose ticks count; NULL for all */
    size_t ticks;
    size_t cancel_at[2];
};

static const struct scenario {
    const char *before;
    const char *keys;
} scenarios[] = {
    {"", "2"},
    {"4k", "3"},
    {"2G", "4"},
    {"", "5"},
    {"", "6"},
    {"", "7"},
    {"", "t"},
    {"j", "i"},
    {"2G", "1"},
    {"4j", "i"},
    {"", "-"},
    {"i", "-"},
    {"G", " "},
    {"G", ":hide read2\r"},
    {"-", "e"},
    {"-", "*"},
    {"k\t", "m"},
    {"2G", ":sort name\r"},
    {"k", ":sort name\r"},
    {"3jj", ":sort name\r"},
    {"3j", "\r"},
    {"2G:sort name\r", ":hide 1\\(\r"},
    {"4", ":focus read\r"},
    {"k", "f"},
    {"k", "F"},
    {"2j", "C"},
    {"2jjd", "u"},
    {"2jjdu", "U"},
    {"2jm", "uMr"},
    {"/read1\r2", "b"},
    {"6jj", ":by packages\r"},
    {"", ":by generics\r"},
    {"", ":tagfocus thread=one\r"},
    {"M", ":own read\r"},
    {"", ":peek read7\r"},
    {"", ":focus read1\t"},
    {"-", "/read17\r"},
    {"2/read1\r", "n"},
    {"2/read1\r", "/read2\r"},
    {"6", "/read2\r"},
    {"4", "/read2\r"},
    {"5", "A"},
    {"7", "h"},
    {"7", "+"},
    {"7j", "s"},
    {"7 h", "\r"},
    {"7 h", "D"},
};

/* Mangled C++ functions, three deep, in two threads and with times. */
static struct profile *make_profile(size_t functions)
{
    struct error error = {0};
    struct builder builder;
    struct text line = {0};
    builder_start(&builder, &error);
    builder_metric(&builder, SLICE("samples"), SLICE("count"));
    for (size_t i = 0; i < functions; i++) {
        text_clear(&line);
        text_add_string(&line, "main");
        const size_t path[] = {i % 2, 2 + i % 4, i};
        for (size_t level = 0; level < COUNT_OF(path); level++)
            text_format(&line, ";_ZN3app%dread%zuIiEEvv:%zu",
                        snprintf(NULL, 0, "read%zu", path[level]), path[level], 10 + level);
        text_format(&line, " 0 thread=%s\n", i % 3 ? "one" : "two");
        fixture_add_lines(&builder, text_string(&line));
    }
    for (uint32_t i = 0; i < 4 * functions; i++)
        builder_add_event(&builder, &(struct event){.start = (int64_t)i * 1000000,
                                                    .sample = (uint32_t)(i % functions),
                                                    .weight = 1 + i % 3});
    text_free(&line);
    struct profile *profile = builder_finish(&builder);
    assert_non_null(profile);
    return profile;
}

static bool count_tick(void *context, const char *activity, uint64_t done, uint64_t total)
{
    (void)done, (void)total;
    struct trial *trial = context;
    if (trial->activity && strcmp(activity, trial->activity) != 0)
        return true;
    size_t tick = trial->ticks++;
    return tick != trial->cancel_at[0] && tick != trial->cancel_at[1];
}

/* As the terminal does, a cancel takes the keys that were typed ahead with it. */
static void press(struct trial *trial, const char *keys, size_t cancel_at, size_t again_at)
{
    struct browser *browser = &trial->browser;
    trial->ticks = 0;
    trial->cancel_at[0] = cancel_at;
    trial->cancel_at[1] = again_at;
    progress_start(&browser->session.progress, count_tick, trial);
    for (; *keys && trial->ticks <= cancel_at; keys++) {
        struct key key = {.code = *keys == '\r' ? KEY_CODE_ENTER : *keys};
        key.code = *keys == '\t' ? KEY_CODE_TAB : key.code;
        turn_take_key(browser, &trial->checkpoint, key);
    }
    while (!turn_show(browser, &trial->checkpoint))
        continue;
}

static void start(struct trial *trial, size_t functions, const char *keys)
{
    struct error error = {0};
    *trial = (struct trial){0};
    settings_start(&trial->settings);
    trial->settings.spec.metric = 0;
    browser_start(&trial->browser, NULL, &trial->settings, &option_table);
    screen_start(&trial->browser.chrome.screen, true);
    assert_true(
        browser_change(&trial->browser, make_profile(functions), &trial->settings.spec, &error));
    press(trial, "", NEVER, NEVER);
    for (; *keys; keys++)
        press(trial, (char[]){*keys, '\0'}, NEVER, NEVER);
}

static void finish(struct trial *trial)
{
    checkpoint_free(&trial->checkpoint);
    browser_finish(&trial->browser);
    settings_free(&trial->settings);
}

/* All but the bottom line, with a mark on each row that has the cursor. */
static void read_screen(struct text *out)
{
    text_clear(out);
    for (int row = 0; row < LINES - 1; row++) {
        text_add_char(out, mvinch(row, 1) & A_REVERSE ? '>' : ' ');
        screen_read_row(row, out);
        text_add_char(out, '\n');
    }
}

static void expect_screen(struct text *wanted, const struct scenario *scenario, size_t tick)
{
    struct text shown = {0};
    read_screen(&shown);
    if (!slice_equal(text_slice(&shown), text_slice(wanted))) {
        fprintf(stderr, "%s\nin place of\n%s\n", text_string(&shown), text_string(wanted));
        fail_msg("scenario %td, cancelled at tick %zu", scenario - scenarios, tick);
    }
    text_free(&shown);
}

static void cancel_at_each_tick(const struct scenario *scenario)
{
    struct trial trial;
    struct text before = {0}, after = {0};
    start(&trial, FEW_FUNCTIONS, scenario->before);
    read_screen(&before);
    press(&trial, scenario->keys, NEVER, NEVER);
    read_screen(&after);
    size_t ticks = trial.ticks;
    finish(&trial);
    if (!ticks || slice_equal(text_slice(&before), text_slice(&after)))
        fail_msg("scenario %td does nothing", scenario - scenarios);
    for (size_t tick = 0; tick < ticks; tick++) {
        start(&trial, FEW_FUNCTIONS, scenario->before);
        press(&trial, scenario->keys, tick, NEVER);
        assert_string_equal(text_string(&trial.browser.session.message), "Cancelled");
        expect_screen(&before, scenario, tick);
        /* A cancelled Tab leaves its line at the prompt. */
        press(&trial, trial.browser.chrome.prompt.kind ? "\t" : scenario->keys, NEVER, NEVER);
        expect_screen(&after, scenario, tick);
        finish(&trial);
    }
    text_free(&before);
    text_free(&after);
}

TEST(a_cancelled_key_changes_nothing_and_works_when_pressed_again)
{
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        cancel_at_each_tick(&scenarios[i]);
}

TEST(cancelling_the_way_back_stalls_the_pane_until_the_next_key)
{
    struct trial trial;
    struct text before = {0};
    size_t stalls = 0;
    for (size_t tick = 0; tick < FEW_FUNCTIONS; tick++) {
        start(&trial, FEW_FUNCTIONS, "2j");
        read_screen(&before);
        press(&trial, ":sort name\r", 1, 2 + tick);
        stalls += trial.browser.stalled;
        press(&trial, " ", NEVER, NEVER);
        expect_screen(&before, scenarios, tick);
        finish(&trial);
    }
    assert_true(stalls > 0);
    text_free(&before);
}

TEST(a_cancelled_export_writes_no_file)
{
    char folder[] = "/tmp/ncprof-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct text path = {0}, command = {0};
    text_format(&path, "%s/out", folder);
    static const char *const kinds[] = {"pprof", "folded", "speedscope", "svg"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        text_clear(&command);
        text_format(&command, ":export %s %s\r", kinds[i], text_string(&path));
        struct trial trial;
        start(&trial, FEW_FUNCTIONS, "");
        size_t tick = 0;
        for (;; tick++) {
            press(&trial, text_string(&command), tick, NEVER);
            if (trial.ticks <= tick)
                break;
            assert_int_not_equal(access(text_string(&path), F_OK), 0);
        }
        assert_true(tick > 0);
        assert_int_equal(unlink(text_string(&path)), 0);
        finish(&trial);
    }
    assert_int_equal(rmdir(folder), 0);
    text_free(&path);
    text_free(&command);
}

TEST(work_on_every_name_ticks_every_few_names)
{
    static const struct {
        const char *keys;
        const char *activity;
    } works[] = {{"2:sort name\r", "reading names"},
                 {":focus absent\t", "matching"},
                 {"/absent", "matching"},
                 {":hide absent\r", "matching"},
                 {"f", "matching"},
                 {"M", "matching"},
                 {":by packages\r", "grouping"},
                 {"2/absent", "searching"}};
    for (size_t i = 0; i < COUNT_OF(works); i++) {
        struct trial trial;
        start(&trial, MANY_FUNCTIONS, "");
        trial.activity = works[i].activity;
        press(&trial, works[i].keys, NEVER, NEVER);
        /* Besides those of carrying the selection over to a new view. */
        size_t others =
            trial.browser.session.generation > 1 && strcmp(trial.activity, "matching") == 0 ? 2 : 0;
        assert_in_range(trial.ticks, (1 + others) * (MANY_FUNCTIONS / PROGRESS_STRIDE), NEVER);
        finish(&trial);
    }
}

TEST(a_loader_that_has_read_its_file_can_still_be_cancelled)
{
    struct trial trial = {.cancel_at = {0, NEVER}};
    struct progress progress;
    struct error error = {0};
    struct builder builder;
    progress_start(&progress, count_tick, &trial);
    builder_start(&builder, &error);
    builder.progress = &progress;
    for (uint64_t address = 1; address <= BUILDER_TICK_ITEMS; address++)
        builder_site(&builder, &(struct site){.address = address});
    assert_null(builder_finish(&builder));
    assert_text(&error.message, "cancelled");
}

TEST(a_kept_name_is_the_one_that_demangling_gives)
{
    struct fixture fixture = fixture_of("main;_Z3addii;_Zbroken;__Z3addii@plt;a..b$LT$c$GT$ 1\n");
    const struct profile *profile = fixture.profile;
    profile_keep_demangled(fixture.profile);
    for (size_t round = 0; round < 2; round++) {
        for (string_id id = 0; id < profile->strings.keys.count; id++) {
            struct text kept = {0}, fresh = {0};
            text_add_string(&kept, "before ");
            text_add_string(&fresh, "before ");
            assert_int_equal(profile_demangle(profile, id, &kept),
                             name_demangle(profile_string(profile, id), &fresh));
            assert_text(&kept, text_string(&fresh));
            text_free(&fresh);
        }
    }
    fixture_free(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cancelled_key_changes_nothing_and_works_when_pressed_again),
        cmocka_unit_test(cancelling_the_way_back_stalls_the_pane_until_the_next_key),
        cmocka_unit_test(a_cancelled_export_writes_no_file),
        cmocka_unit_test(work_on_every_name_ticks_every_few_names),
        cmocka_unit_test(a_loader_that_has_read_its_file_can_still_be_cancelled),
        cmocka_unit_test(a_kept_name_is_the_one_that_demangling_gives),
    };
    setenv("LINES", "24", true);
    setenv("COLUMNS", "80", true);
    FILE *nowhere = fopen("/dev/null", "r+");
    SCREEN *screen = nowhere ? newterm("vt100", nowhere, nowhere) : NULL;
    if (!screen) {
        fputs("curses does not know the terminal type vt100\n", stderr);
        return EXIT_FAILURE;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    endwin();
    delscreen(screen);
    fclose(nowhere);
    return failures;
}
