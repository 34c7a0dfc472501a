/* Reads a stream on a thread of its own, so that reading and decompressing overlap with parsing. */
#ifndef NCPROF_IO_READ_AHEAD_H
#define NCPROF_IO_READ_AHEAD_H

#include "ncprof/io/stream.h"

struct read_ahead;

#define READ_AHEAD_PIECE_BYTES (2 * STREAM_PIECE_BYTES)

/* NULL if there is no thread to be had. Until the reading ends or is stopped, the stream is the
 * thread's. */
struct read_ahead *read_ahead_start(struct stream *stream);

/* As stream_read, into room for READ_AHEAD_PIECE_BYTES. */
size_t read_ahead_take(struct read_ahead *ahead, char *to);
void read_ahead_stop(struct read_ahead *ahead);

#endif
