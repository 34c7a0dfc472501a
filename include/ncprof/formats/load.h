/* One input, from bytes to a profile: recognise, load, resolve symbols, drop frames. */
#ifndef NCPROF_FORMATS_LOAD_H
#define NCPROF_FORMATS_LOAD_H

#include "ncprof/formats/format.h"

/* "-" is standard input. Returns a profile for the caller to free, or NULL with the error set to
 * "PATH: where: cause". Several threads may load at once. */
struct profile *load_file(const char *path, const struct load_options *options,
                          struct error *error);

/* Whether a folder is one recording, which load_file takes as it does a file. */
bool is_recording_folder(const char *path);

/* What messages call the input at `path`. */
const char *input_name(const char *path);

/* The same from an open descriptor, which stays the caller's. `path` names it. */
struct profile *load_descriptor(int descriptor, const char *path,
                                const struct load_options *options, struct error *error);

#endif
