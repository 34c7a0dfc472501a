/* The bytes of a file or pipe: decompressed, in UTF-8 if they were UTF-16, without a byte-order
 * mark.
 *
 * A slice from here is valid until the next call that reads. Once the error is set, by anyone, the
 * input acts as if it had ended. */
#ifndef NCPROF_IO_INPUT_H
#define NCPROF_IO_INPUT_H

#include "ncprof/base/error.h"
#include "ncprof/base/progress.h"

struct input;

/* The descriptor stays the caller's, and must outlive the input. */
struct input *input_open(int descriptor, struct progress *progress, struct error *error);
void input_close(struct input *input);

/* Says that the rest is text, which then comes cleaned (clean.h). */
void input_clean(struct input *input);

/* What comes next, without taking it: at least `wanted` bytes, unless the input ends first. */
struct slice input_peek(struct input *input, size_t wanted);

/* Takes bytes that input_peek has shown. */
void input_skip(struct input *input, size_t length);

/* Takes a line, and drops its LF or CRLF. False at the end. */
bool input_line(struct input *input, struct slice *line);

/* Whether the line last taken ran to the end of the input, with no LF. It may or may not be whole.
 */
bool input_lacks_newline(const struct input *input);

/* Takes everything that is left. */
struct slice input_rest(struct input *input);

/* The number of the line last taken, from 1; and the count of bytes taken. */
uint64_t input_line_number(const struct input *input);
uint64_t input_offset(const struct input *input);

/* Whether the bytes differ from the file's own, by compression or encoding. */
bool input_is_decoded(const struct input *input);

#endif
