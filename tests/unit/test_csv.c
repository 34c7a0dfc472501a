#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ncprof/io/csv.h"

/* Writes each field in brackets, a slash after each row, and ! for an unclosed quote. */
static void assert_reads_as(const char *csv, char separator, const char *expected)
{
    struct csv_row row = {0};
    struct text seen = {0};
    for (struct slice text = slice_of(csv); text.length;) {
        bool closed = csv_take_row(&text, separator, &row);
        for (size_t i = 0; i < row.fields.count; i++)
            text_format(&seen, "[%.*s]", SLICE_ARGS(csv_field(&row, i)));
        text_add_char(&seen, closed ? '/' : '!');
    }
    assert_string_equal(text_string(&seen), expected);
    text_free(&seen);
    csv_row_free(&row);
}

static void rows_and_empty_fields(void **state)
{
    (void)state;
    assert_reads_as("a,,b\r\n\r\nc,\n,", ',', "[a][][b]//[c][]/[][]/");
    assert_reads_as("1,5;x", ';', "[1,5][x]/");
}

static void quotes(void **state)
{
    (void)state;
    assert_reads_as("\"a,\"\"b\"\"\",\"\"\r\n\"two\nlines\"", ',', "[a,\"b\"][]/[two\nlines]/");
    assert_reads_as("5\" disk,x", ',', "[5\" disk][x]/");
    assert_reads_as("a,\"cut", ',', "[a][cut]!");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_and_empty_fields),
                                       cmocka_unit_test(quotes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
