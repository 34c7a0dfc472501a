/* The one reader of JSON. It walks a document in place: a tree would be over ten times the size of
 * a profile, and libraries limit its depth.
 *
 * After an error every container seems to end and every value is zero, so callers check once. A
 * null counts as an empty or zero value of any type. */
#ifndef NCPROF_IO_JSON_H
#define NCPROF_IO_JSON_H

#include "ncprof/base/error.h"
#include "ncprof/base/units.h"

struct json {
    struct slice whole;
    struct slice rest; /* save it to come back to a value */
    struct error *error;
    uint64_t offset; /* of `whole` in the input, and the lines before it */
    uint64_t lines;
    char opened; /* '{' or '[' before a container's first item, 'n' if it was null; else 0 */
    struct text decoded; /* the caller frees it */
};

/* Whether the text ends inside the object or array with which it starts. */
bool json_is_cut_short(struct slice text);

/* Whether the next value is an object with this key; or an array whose first item is one. */
bool json_finds_key(struct json json, const char *key);

/* Sets the error, with the place. Returns false. */
bool json_fail(struct json *json, const char *cause);

/* The line that the reader is on, from 1. It takes counting. */
uint64_t json_line(const struct json *json);

/* The first character of the next value; 0 at the end. */
static inline char json_peek(struct json *json)
{
    if (!json->rest.length || (unsigned char)json->rest.start[0] <= ' ')
        json->rest = slice_trim_start(json->rest);
    return (char)(json->rest.length && !json->error->failed ? json->rest.start[0] : 0);
}

/* Takes the next character, if it is this one. */
static inline bool json_take(struct json *json, char wanted)
{
    if (json_peek(json) != wanted)
        return false;
    json->rest.start++;
    json->rest.length--;
    return true;
}

/* Enters an object or an array, by its opening bracket. Then each call of json_member or
 * json_item goes to a value, which the caller must take, or leaves the container and is false. */
void json_open(struct json *json, char bracket);
bool json_member(struct json *json, struct slice *key);
bool json_item(struct json *json);

/* Enters an object, and goes to the value of this key. If there is none, it leaves the object. */
bool json_find_member(struct json *json, const char *key);

/* Takes any value. A string or number comes as the file spells it, less quotes, and all else empty.
 */
struct slice json_spelled(struct json *json);

/* Both undo escapes, and are valid until either is called again. */
struct slice json_decode(struct json *json, struct slice spelled);
struct slice json_string(struct json *json);
amount json_number(struct json *json);

/* The next number times `factor`, rounded. */
int64_t json_scaled(struct json *json, int64_t factor);
int64_t json_integer(struct json *json);
void json_skip(struct json *json);

#endif
