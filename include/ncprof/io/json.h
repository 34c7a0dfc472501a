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
    char opened; /* '{' or '[' before a container's first item, 'n' if it was null; else 0 */
    struct text decoded; /* the caller frees it */
};

/* Whether the text ends inside the object or array with which it starts. */
bool json_is_cut_short(struct slice text);

/* Whether the next value is an object with this key; or an array whose first item is one. */
bool json_finds_key(struct json json, const char *key);

/* Sets the error, with the place. Returns false. */
bool json_fail(struct json *json, const char *cause);

/* The first character of the next value; 0 at the end. */
char json_peek(struct json *json);

/* Enters an object or an array, by its opening bracket. Then each call of json_member or
 * json_item goes to a value, which the caller must take, or leaves the container and is false. */
void json_open(struct json *json, char bracket);
bool json_member(struct json *json, struct slice *key);
bool json_item(struct json *json);

/* Valid until the next string is taken. */
struct slice json_string(struct json *json);
amount json_number(struct json *json);

/* The next number times `factor`, rounded. */
int64_t json_scaled(struct json *json, int64_t factor);
int64_t json_integer(struct json *json);
void json_skip(struct json *json);

#endif
