/* What the JSON formats share: finding the document among other text. */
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

#endif
