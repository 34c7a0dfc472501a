/* What the JSON formats share: finding the document among other text, and labelling threads. */
#ifndef NCPROF_FORMATS_JSON_DOCUMENT_H
#define NCPROF_FORMATS_JSON_DOCUMENT_H

#include "ncprof/formats/format.h"
#include "ncprof/io/json_stream.h"

/* From the first line that starts an object, or an array of objects. Empty if there is none. */
struct slice document_find(struct slice text);

/* Whether `fits` takes some member of the outermost object. The reader is at the member's value,
 * and is put back if the answer is no. */
typedef bool member_test(struct json *json, struct slice key);
bool document_probe(struct slice head, member_test *fits);

/* Takes all of the input, and goes to its first object. Call document_finish whatever the result.
 */
bool document_start(struct json *json, struct loader *loader);
/* Accounts for what follows the outermost object, and frees the reader. False on any error. */
bool document_finish(struct json *json, struct loader *loader);

/* The same pair for a document that is not held whole. */
bool document_start_stream(struct json_stream *stream, struct loader *loader);
bool document_finish_stream(struct json_stream *stream, struct loader *loader);

struct thread_names {
    struct slice thread, process, pid, tid, state;
};

/* A label set of those that are not empty. */
uint32_t document_thread_labels(struct builder *builder, const struct thread_names *names);

#endif
