#include "ncprof/io/json.h"

#include <math.h>
#include <stdlib.h>

#include "ncprof/base/encoding.h"
#include "ncprof/base/number.h"

#define LONGEST_NUMBER 400

/* A decimal has nine places, which round rightly for any factor up to this. */
#define FINEST_DECIMAL_FACTOR 100000000

bool json_is_cut_short(struct slice text)
{
    struct error error = {0};
    struct json json = {.whole = text, .rest = text, .error = &error};
    json_skip(&json);
    bool failed = error.failed;
    error_clear(&error);
    return failed;
}

bool json_find_member(struct json *json, const char *key)
{
    struct slice name = {0};
    for (json_open(json, '{'); json_member(json, &name); json_skip(json))
        if (slice_is(name, key))
            return true;
    return false;
}

bool json_finds_key(struct json json, const char *key)
{
    struct error error = {0};
    json.error = &error;
    json_take(&json, '[');
    bool found = json_find_member(&json, key);
    error_clear(&error);
    return found;
}

/* By byte, because a document is often one line. */
bool json_fail(struct json *json, const char *cause)
{
    return error_at_byte(json->error, json->offset + json->whole.length - json->rest.length, "%s",
                         json->rest.length ? cause : "truncated: the JSON document is cut short");
}

uint64_t json_line(const struct json *json)
{
    uint64_t line = json->lines + 1;
    struct slice taken = slice_head(json->whole, json->whole.length - json->rest.length);
    for (size_t at; (at = slice_find(taken, "\n")) != SLICE_NOT_FOUND; line++)
        taken = slice_from(taken, at + 1);
    return line;
}

static bool take_null(struct json *json)
{
    return json_peek(json) == 'n' && slice_take_prefix(&json->rest, "null");
}

void json_open(struct json *json, char bracket)
{
    json->opened = (char)(take_null(json) ? 'n' : bracket);
    if (json->opened == bracket && !json_take(json, bracket))
        json_fail(json, bracket == '{' ? "expected a JSON object" : "expected a JSON array");
}

static inline bool goes_on(struct json *json, char closing)
{
    char opened = json->opened;
    json->opened = 0;
    if (opened == 'n' || json_take(json, closing) || json->error->failed)
        return false;
    return opened || json_take(json, ',') || json_fail(json, "bad JSON: expected a comma");
}

bool json_item(struct json *json)
{
    return goes_on(json, ']');
}

static bool is_escaped(const char *start, const char *at)
{
    bool escaped = false;
    for (; at > start && at[-1] == '\\'; at--)
        escaped = !escaped;
    return escaped;
}

/* What is between the quotes, with its escapes. */
static inline struct slice take_quoted(struct json *json)
{
    if (!json_take(json, '"')) {
        json_fail(json, "expected a JSON string");
        return SLICE("");
    }
    const char *start = json->rest.start, *end = start + json->rest.length;
    const char *quote = memchr(start, '"', json->rest.length);
    while (quote && is_escaped(start, quote))
        quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
    if (!quote) {
        json->rest = (struct slice){end, 0};
        json_fail(json, "bad JSON: a string has no end");
        return SLICE("");
    }
    json->rest = (struct slice){quote + 1, (size_t)(end - quote - 1)};
    return (struct slice){start, (size_t)(quote - start)};
}

bool json_member(struct json *json, struct slice *key)
{
    if (!goes_on(json, '}'))
        return false;
    *key = take_quoted(json);
    return json_take(json, ':') || json_fail(json, "bad JSON: expected a colon");
}

static bool ends_token(char c)
{
    return c == ',' || c == ']' || c == '}' || is_blank(c);
}

/* A number or a word. */
static struct slice take_token(struct json *json)
{
    struct slice text = json->rest;
    size_t length = 0;
    while (length < text.length && !ends_token(text.start[length]))
        length++;
    json->rest = slice_from(text, length);
    return slice_head(text, length);
}

/* What we do not use is only checked for its brackets and quotes. */
void json_skip(struct json *json)
{
    size_t depth = 0;
    if (json_peek(json) == '"')
        take_quoted(json);
    else if (json_take(json, '{') || json_take(json, '['))
        depth = 1;
    else if (take_token(json).length == 0)
        json_fail(json, "bad JSON: expected a value");
    while (depth > 0 && !json->error->failed) {
        const char *at = json->rest.start, *end = at + json->rest.length;
        for (; depth > 0 && at < end && *at != '"'; at++)
            depth = depth + (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        json->rest = (struct slice){at, (size_t)(end - at)};
        if (depth > 0)
            take_quoted(json);
    }
}

struct slice json_spelled(struct json *json)
{
    char first = json_peek(json);
    if (first == '"')
        return take_quoted(json);
    if (is_digit(first) || first == '-')
        return take_token(json);
    json_skip(json);
    return SLICE("");
}

/* Takes what follows `\u`. Half a surrogate pair is no character. */
static bool take_code_point(struct slice *text, uint32_t *character)
{
    uint64_t high, low;
    if (text->length < 4 || !parse_hex(slice_head(*text, 4), &high))
        return false;
    *text = slice_from(*text, 4);
    *character = (uint32_t)high;
    if ((high & 0xf800) != 0xd800)
        return true;
    if (high >= 0xdc00 || !slice_take_prefix(text, "\\u") ||
        !parse_hex(slice_head(*text, 4), &low) || (low & 0xfc00) != 0xdc00)
        return false;
    *text = slice_from(*text, 4);
    *character = join_surrogates((uint32_t)high, (uint32_t)low);
    return true;
}

static bool unescape(struct slice text, struct text *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *end = text.start + text.length;
    text_clear(out);
    for (struct slice plain; slice_take_field(&text, '\\', &plain);) {
        text_add(out, plain);
        const char *letter =
            text.length ? memchr(letters, text.start[0], sizeof letters - 1) : NULL;
        uint32_t character;
        if (letter) {
            text_add_char(out, meanings[letter - letters]);
            text = slice_from(text, 1);
        } else if (slice_take_prefix(&text, "u") && take_code_point(&text, &character)) {
            text_add_utf8(out, character);
        } else if (plain.start + plain.length != end) {
            return false;
        }
    }
    return true;
}

/* JavaScript allows half a surrogate pair in a name, and paths may hold any bytes. Such a string is
 * kept as the file spells it. */
struct slice json_decode(struct json *json, struct slice spelled)
{
    if (json->error->failed || !slice_contains(spelled, "\\") || !unescape(spelled, &json->decoded))
        return spelled;
    return text_slice(&json->decoded);
}

struct slice json_string(struct json *json)
{
    return json_decode(json, take_null(json) ? SLICE("") : take_quoted(json));
}

/* Whole numbers, which are most of a profile, are read directly and stay exact past 2^53. */
static bool take_whole(struct json *json, int64_t *value)
{
    *value = 0;
    if (take_null(json) || json->error->failed)
        return true;
    struct slice start = json->rest;
    if (take_integer(&json->rest, value) && take_token(json).length == 0)
        return true;
    json->rest = start;
    return false;
}

amount json_number(struct json *json)
{
    int64_t whole;
    if (take_whole(json, &whole))
        return (amount)whole;
    char token[LONGEST_NUMBER + 1], *end;
    struct slice text = slice_head(take_token(json), LONGEST_NUMBER);
    memcpy(token, text.start, text.length);
    token[text.length] = '\0';
    double number = strtod(token, &end);
    if (end > token && !*end && isfinite(number))
        return number;
    json_fail(json, "expected a JSON number");
    return 0;
}

/* A fraction is read as a decimal too: a double cannot hold the nanoseconds of a date. */
int64_t json_scaled(struct json *json, int64_t factor)
{
    int64_t value = 0;
    struct decimal fraction;
    bool fits;
    if (take_whole(json, &value)) {
        fits = !__builtin_mul_overflow(value, factor, &value);
    } else {
        struct slice start = json->rest;
        if (factor <= FINEST_DECIMAL_FACTOR && parse_decimal(take_token(json), &fraction)) {
            fits = decimal_times(fraction, factor, &value);
        } else {
            json->rest = start;
            fits = round_product(json_number(json), factor, &value);
        }
    }
    if (!fits)
        json_fail(json, "a number overflows 64 bits");
    return fits ? value : 0;
}

int64_t json_integer(struct json *json)
{
    return json_scaled(json, 1);
}
