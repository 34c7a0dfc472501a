/* What the JSON formats share: finding the document among other text, and the frames of scripts. */
#ifndef NCPROF_FORMATS_JSON_DOCUMENT_H
#define NCPROF_FORMATS_JSON_DOCUMENT_H

#include "ncprof/formats/format.h"
#include "ncprof/io/json.h"

/* Whether `fits` takes some member of the outermost object. The reader is at the member's value,
 * and is put back if the answer is no. */
typedef bool member_test(struct json *json, struct slice key);
bool document_probe(struct slice head, member_test *fits);

/* Takes all of the input, and goes to its first object. Call document_finish whatever the result.
 */
bool document_start(struct json *json, struct loader *loader);
/* Accounts for what follows the outermost object, and frees the reader. False on any error. */
bool document_finish(struct json *json, struct loader *loader);

/* Scripts reuse names freely, so a function's file is also its module, and tells namesakes apart. A
 * function with no name is named after its place. Lines and columns count from 1. */
uint32_t script_location(struct builder *builder, string_id name, string_id file, int64_t line,
                         int64_t column);

#endif
