#include "ncprof/io/codec.h"

#include <errno.h>
#include <iconv.h>

/* iconv takes the byte order from the mark. */
static void *open_utf16(void)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    return (intptr_t)converter == -1 ? NULL : converter;
}

static enum codec_result step_utf16(void *state, struct codec_buffers *buffers)
{
    char *from = (char *)buffers->from.start;
    size_t left = buffers->from.length;
    size_t result = left ? iconv(state, &from, &left, &buffers->to, &buffers->room) : 0;
    buffers->from = (struct slice){from, left};
    return result == (size_t)-1 && errno == EILSEQ ? CODEC_DAMAGED
           : left                                  ? CODEC_MORE
                                                   : CODEC_COMPLETE;
}

static void close_utf16(void *state)
{
    iconv_close(state);
}

const struct codec utf16le_codec = {"UTF-16",   "\xff\xfe", "iconv",
                                    open_utf16, step_utf16, close_utf16};
const struct codec utf16be_codec = {"UTF-16",   "\xfe\xff", "iconv",
                                    open_utf16, step_utf16, close_utf16};
