#include "ncprof/io/read_ahead.h"

#include <stdlib.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/parallel.h"

#define PIECES 8

/* A ring of pieces; an empty one marks the end. */
struct read_ahead {
    struct stream *stream;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t filled;
    size_t taken;
    bool stopping;
    size_t lengths[PIECES];
    char (*pieces)[READ_AHEAD_PIECE_BYTES];
};

static void *fill(void *argument)
{
    struct read_ahead *ahead = argument;
    for (bool more = true; more;) {
        size_t slot = ahead->filled % PIECES;
        size_t length = stream_read(ahead->stream, ahead->pieces[slot], READ_AHEAD_PIECE_BYTES);
        pthread_mutex_lock(&ahead->lock);
        ahead->lengths[slot] = length;
        ahead->filled++;
        pthread_cond_signal(&ahead->changed);
        while (length && !ahead->stopping && ahead->filled - ahead->taken == PIECES)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        more = length && !ahead->stopping;
        pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

static void release(struct read_ahead *ahead)
{
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead->pieces);
    free(ahead);
}

struct read_ahead *read_ahead_start(struct stream *stream)
{
    struct read_ahead *ahead = allocate(1, sizeof *ahead);
    ahead->stream = stream;
    ahead->pieces = reallocate(NULL, PIECES, sizeof *ahead->pieces);
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    if (thread_start(&ahead->thread, fill, ahead))
        return ahead;
    release(ahead);
    return NULL;
}

size_t read_ahead_take(struct read_ahead *ahead, char *to)
{
    stream_report_progress(ahead->stream);
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled == ahead->taken)
        if (!await_briefly(&ahead->changed, &ahead->lock))
            stream_report_progress(ahead->stream);
    size_t slot = ahead->taken % PIECES;
    size_t length = ahead->lengths[slot];
    memcpy(to, ahead->pieces[slot], length);
    ahead->taken += length > 0;
    /* Waking the thread for each piece would cost more than the piece does. */
    if (ahead->filled - ahead->taken <= PIECES / 2)
        pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    return length;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    stream_abandon(ahead->stream);
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    release(ahead);
}
