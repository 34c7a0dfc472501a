#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "ncprof/sources/catalog.h"

/* Each test works in an empty folder of its own. */
static int enter_folder(void **state)
{
    const char *parent = getenv("TMPDIR");
    struct text path = {0};
    text_format(&path, "%s/ncprof-test-XXXXXX", parent ? parent : "/tmp");
    char *folder = copy_string(text_string(&path));
    text_free(&path);
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state)
{
    int result = chdir("/") || nftw(*state, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

static void write_file(const char *name, const char *content)
{
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
}

static struct catalog *open_here(void)
{
    struct error error = {0};
    struct catalog *catalog = catalog_open(".", NULL, &error);
    assert_non_null(catalog);
    return catalog;
}

static void an_export_is_grouped_without_opening_a_file(void **state)
{
    (void)state;
    write_file("a", "junk");
    write_file("b", "more junk");
    write_file("c", "junk");
    write_file("d", "");
    write_file("metadata.csv",
               "File,Name,ProfileType,Target,Duration,Labels,Zone,Version,StartTime\n"
               "a,p,CPU,web,seconds:10 nanos:5,null,,,1970-01-01T00:00:09Z\n"
               "b,p,CPU,web,,null,,,1970-01-01T00:00:02Z\n"
               "c,p,HEAP,shop,,null,,,\n");
    struct catalog *catalog = open_here();
    assert_true(catalog->exported);
    assert_int_equal(catalog->entries.count, 4);
    assert_string_equal(catalog->entries.items[0].path, "./a");
    assert_int_equal(catalog->entries.items[0].state, ENTRY_UNEXAMINED);
    assert_int_equal(catalog->entries.items[0].duration, 10000000005);
    assert_int_equal(catalog->entries.items[0].time, 9000000000);

    const uint32_t order[] = {2, 1, 0, 3};
    assert_memory_equal(catalog->order.items, order, sizeof order);
    assert_int_equal(catalog->groups.count, 3);
    assert_string_equal(catalog->groups.items[1].service, "web");
    assert_int_equal(catalog->groups.items[1].count, 2);
    assert_int_equal(catalog->groups.items[1].size, 13);
    catalog_free(catalog);
}

static void examining_settles_the_state_and_type(void **state)
{
    (void)state;
    write_file("bad", "");
    write_file("good", "main;work 3\n");
    struct catalog *catalog = open_here();
    struct sources sources = {0};
    assert_false(catalog_examine(catalog, 0, &sources, NULL));
    assert_int_equal(catalog->entries.items[0].state, ENTRY_UNREADABLE);
    assert_string_equal(catalog->entries.items[0].cause, "the file is empty");
    assert_true(catalog_examine(catalog, 1, &sources, NULL));
    assert_int_equal(catalog->entries.items[1].state, ENTRY_READABLE);

    catalog_group(catalog);
    assert_int_equal(catalog->groups.count, 2);
    assert_string_equal(catalog->groups.items[0].type, "samples");
    catalog_free(catalog);
}

static void the_chooser_is_for_a_folder_of_several_profiles(void **state)
{
    (void)state;
    struct sources sources = {0};
    VEC_PUSH(&sources.paths, ".");
    write_file("one", "main;work 3\n");
    write_file("notes", "some words\n");
    assert_null(catalog_folder_to_choose_from(&sources));
    write_file("two", "main;work 4\n");
    assert_string_equal(catalog_folder_to_choose_from(&sources), ".");
    VEC_PUSH(&sources.selections, "type=samples");
    assert_null(catalog_folder_to_choose_from(&sources));
    VEC_FREE(&sources.selections);
    VEC_FREE(&sources.paths);
}

static bool cancel(void *context, const char *activity, uint64_t done, uint64_t total)
{
    (void)context, (void)activity, (void)done, (void)total;
    return false;
}

static void cancelling_blames_no_file(void **state)
{
    (void)state;
    write_file("one", "main;work 3\n");
    write_file("two", "main;work 4\n");
    struct sources sources = {0};
    VEC_PUSH(&sources.paths, ".");
    struct progress progress;
    progress_start(&progress, cancel, NULL);
    struct error error = {0};
    assert_null(sources_open(&sources, &progress, &error));
    assert_string_equal(text_string(&error.message), "cancelled");

    struct catalog *catalog = open_here();
    catalog_examine(catalog, 0, &sources, &progress);
    assert_int_equal(catalog->entries.items[0].state, ENTRY_UNEXAMINED);
    catalog_free(catalog);
    error_clear(&error);
    VEC_FREE(&sources.paths);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(an_export_is_grouped_without_opening_a_file),
        IN_FOLDER(examining_settles_the_state_and_type),
        IN_FOLDER(the_chooser_is_for_a_folder_of_several_profiles),
        IN_FOLDER(cancelling_blames_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
