/* The bytes of a descriptor, with its wrappings removed. One thread at a time reads a stream. */
#ifndef NCPROF_IO_STREAM_H
#define NCPROF_IO_STREAM_H

#include "ncprof/base/error.h"
#include "ncprof/base/progress.h"

struct stream;

/* A stream is read in pieces of at least this size. */
#define STREAM_PIECE_BYTES ((size_t)64 << 10)

/* Reads far enough to tell the wrappings. The descriptor stays the caller's. */
struct stream *stream_open(int descriptor, struct progress *progress);
void stream_close(struct stream *stream);

/* The count of bytes read: 0 at the end, and after a fault. */
size_t stream_read(struct stream *stream, char *to, size_t room);
const struct error *stream_fault(const struct stream *stream);
bool stream_is_decoded(const struct stream *stream);

/* Any thread may call these. The first is false if the load was cancelled; the second makes a read
 * that is waiting on a pipe give up. */
bool stream_report_progress(struct stream *stream);
void stream_abandon(struct stream *stream);

#endif
