/* Text for people: printable text, shell words, units and numbers. */
#include <locale.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"
#include "ncprof/base/printable.h"
#include "ncprof/base/units.h"
#include "unit.h"

/* `add` is one of the text_add functions. */
#define assert_adds(expected, add, ...) \
    do {                                \
        struct text added = {0};        \
        add(&added, __VA_ARGS__);       \
        assert_text(&added, expected);  \
    } while (0)

#define WIDE "\xe6\x97\xa5"
#define ACUTE "\xcc\x81"

TEST(unsafe_text_is_spelled_out)
{
    static const char *const cases[][2] = {
        {"a\tb\n\r\x1b[2J\x7f", "a\\tb\\n\\r\\x1b[2J\\x7f"},
        {"\xc2\x9b", "\\u009b"},
        {"\xe2\x80\xae\xe2\x80\xac\xef\xbb\xbf", "\\u202e\\u202c\\ufeff"},
        {"\xff\xc0\x80", "\\xff\\xc0\\x80"},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"},
        {"cut\xe6\x97", "cut\\xe6\\x97"},
        {WIDE "e" ACUTE, WIDE "e" ACUTE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_adds(cases[i][1], text_add_printable, slice_of(cases[i][0]), false);
    assert_adds("a\\x00b", text_add_printable, SLICE("a\0b"), false);
    assert_adds("\\u65e5\\U0001f525", text_add_printable, SLICE(WIDE "\xf0\x9f\x94\xa5"), true);
}

TEST(no_byte_slips_through_at_any_offset)
{
    for (int byte = 0; byte < 256; byte++) {
        for (size_t at = 0; at < 17; at++) {
            char raw[] = "~~~~~~~~    ~~~~~";
            raw[at] = (char)byte;
            struct text shown = {0};
            text_add_printable(&shown, (struct slice){raw, sizeof raw - 1}, false);
            assert_int_equal(shown.length == sizeof raw - 1, byte >= ' ' && byte <= '~');
            text_free(&shown);
        }
    }
}

TEST(widths_are_in_columns)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8") && !setlocale(LC_CTYPE, "en_US.UTF-8"))
        skip();
    struct slice text = SLICE("a" WIDE "e" ACUTE "z");
    assert_int_equal(printable_width(text), 5);
    assert_true(slice_is(printable_head(text, 2), "a"));
    assert_true(slice_is(printable_head(text, 4), "a" WIDE "e" ACUTE));
    assert_true(slice_is(printable_tail(text, 3), "e" ACUTE "z"));
    assert_true(slice_equal(printable_tail(text, 9), text));
    assert_int_equal(printable_head(text, 0).length + printable_tail(text, 0).length, 0);
}

TEST(shell_words_are_quoted_only_as_needed)
{
    static const char *const cases[][2] = {
        {"--by=lines", "--by=lines"},
        {"", "''"},
        {"=main", "'=main'"},
        {"a b$(c)`d`*", "'a b$(c)`d`*'"},
        {"it's", "'it'\\''s'"},
        {"^a\\.b", "'^a\\.b'"},
        {"~", "'~'"},
        {"a\n'\x1b", "$'a\\012\\047\\033'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_adds(cases[i][1], text_add_shell_word, slice_of(cases[i][0]));
}

TEST(amounts_take_the_unit_that_suits_them)
{
    static const struct {
        amount value;
        const char *unit, *text;
    } cases[] = {
        {0, "ns", "0"},           {999, "nanosecond", "999ns"},   {1250, "MS", "1.25s"},
        {999999, "ns", "1.00ms"}, {118.4, "Seconds", "118.4s"},   {-310, "microseconds", "-310us"},
        {10, "hours", "10.0h"},   {1024, "bytes", "1.00kB"},      {1000, "bytes", "1000B"},
        {310, "MiB", "310MB"},    {4e15, "bytes", "3.55PB"},      {11838, "count", "11,838"},
        {2.5, "", "2.50"},        {999999.6, "objects", "1.00M"}, {9e18, "mem holes", "9.00E"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_adds(cases[i].text, text_add_amount, cases[i].value,
                    unit_named(slice_of(cases[i].unit)));
    assert_int_equal(unit_named(SLICE("steps")).family, UNIT_OTHER);
}

TEST(exact_figures_shares_and_times)
{
    assert_adds("-4000000000000001", text_add_exact, -4000000000000001.0);
    assert_adds("0.125", text_add_exact, 0.125);
    assert_adds("0", text_add_exact, -1e-12);
    assert_adds("-9,223,372,036,854,775,808", text_add_grouped, INT64_MIN);
    assert_adds("1,005", text_add_grouped, 1005);
    assert_adds("0%", text_add_percent, 0);
    assert_adds("<0.1%", text_add_percent, 1e-9);
    assert_adds("-52.4%", text_add_percent, -0.5244);
    assert_adds("99.9%", text_add_percent, 0.999999);
    assert_adds("100%", text_add_percent, 1);
    assert_adds("2001-09-09 01:46:40 UTC", text_add_time, INT64_C(1000000000000000000));
}

TEST(numbers_that_do_not_fit_are_not_taken)
{
    int64_t integer;
    uint64_t hex;
    struct slice text = SLICE("9223372036854775808");
    assert_false(take_integer(&text, &integer));
    assert_int_equal(text.length, 19);
    assert_true(parse_integer(SLICE("-9223372036854775807"), &integer) && integer == -INT64_MAX);
    assert_false(parse_integer(SLICE("-"), &integer) || parse_integer(SLICE("12x"), &integer));
    assert_true(parse_hex(SLICE("0xFFFFffffFFFFffff"), &hex) && hex == UINT64_MAX);
    assert_false(parse_hex(SLICE("10000000000000000"), &hex) || parse_hex(SLICE("0x"), &hex));
    assert_false(round_to_integer(0x1p63, &integer));
    assert_true(round_to_integer(-2.5, &integer) && integer == -3);
    assert_true(round_product(1700000000000001.25, 1000, &integer) &&
                integer == 1700000000000001250);
    assert_false(round_product(1e16, 1000, &integer));
    assert_true(round_quotient((wide_integer)INT64_MAX * 3, 3, &integer) && integer == INT64_MAX);
    assert_true(round_quotient(-5, 2, &integer) && integer == -3);
    assert_false(round_quotient((wide_integer)INT64_MAX + 1, 1, &integer));
}

TEST(decimals_are_exact)
{
    struct decimal number;
    int64_t product;
    struct slice text = SLICE("-.29s");
    assert_true(take_decimal(&text, &number) && slice_is(text, "s"));
    assert_true(decimal_times(number, 100, &product) && product == -29);
    assert_true(parse_decimal(SLICE("1.0000000019"), &number) && number.places == 9);
    assert_true(decimal_times(number, 1000000000, &product) && product == 1000000001);
    assert_false(decimal_times((struct decimal){INT64_MAX, 1}, 100, &product));
    assert_false(parse_decimal(SLICE("1."), &number) || parse_decimal(SLICE("1,5"), &number));
}

TEST(formatting_grows_the_text)
{
    struct text text = {0};
    for (int width = 1; width < 200; width++)
        text_format(&text, "%*d", width, 7);
    assert_int_equal(text.length, 199 * 200 / 2);
    assert_int_equal(strlen(text_string(&text)), text.length);
    assert_true(slice_ends(text_slice(&text), " 7"));
    text_free(&text);
}

TEST(slices_give_up_lines_words_and_fields)
{
    struct slice text = SLICE(" one  two three \r\n\nlast"), line, word;
    assert_true(slice_take_line(&text, &line));
    assert_true(slice_take_word(&line, &word) && slice_is(word, "one"));
    assert_true(slice_take_last_word(&line, &word) && slice_is(word, "three"));
    assert_true(slice_is(slice_trim(line), "two"));
    assert_true(slice_take_line(&text, &line) && !line.length);
    assert_true(slice_take_line(&text, &line) && slice_is(line, "last"));
    assert_false(slice_take_line(&text, &line));
    assert_int_equal(slice_find(SLICE("a\0::b::"), "::"), 2);
    assert_int_equal(slice_find_last(SLICE("a\0::b::"), "::"), 5);
    assert_true(slice_is(slice_base_name(SLICE("c:\\src/x\\y.c")), "y.c"));
    assert_true(slice_compare(SLICE("ab"), SLICE("a\xff")) < 0 &&
                slice_compare(SLICE("ab"), SLICE("a")) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsafe_text_is_spelled_out),
        cmocka_unit_test(no_byte_slips_through_at_any_offset),
        cmocka_unit_test(widths_are_in_columns),
        cmocka_unit_test(shell_words_are_quoted_only_as_needed),
        cmocka_unit_test(amounts_take_the_unit_that_suits_them),
        cmocka_unit_test(exact_figures_shares_and_times),
        cmocka_unit_test(numbers_that_do_not_fit_are_not_taken),
        cmocka_unit_test(decimals_are_exact),
        cmocka_unit_test(formatting_grows_the_text),
        cmocka_unit_test(slices_give_up_lines_words_and_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
