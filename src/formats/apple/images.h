/* The list under `Binary Images:`: where each program and library was loaded, and its UUID. */
#ifndef NCPROF_FORMATS_APPLE_IMAGES_H
#define NCPROF_FORMATS_APPLE_IMAGES_H

#include "ncprof/model/builder.h"

/* Those of one process. A zeroed list is empty. */
typedef VEC(struct module) image_vec;

/* False if the line is no row of the list. */
bool read_image(image_vec *images, struct builder *builder, struct slice line);
void sort_images(image_vec *images);

/* The last that starts at or before an address, in a sorted list; NULL if there is none. */
const struct module *image_before(const image_vec *images, uint64_t address);

/* A UUID as a build id: in lower case, with no dashes. 0 if the text is no UUID. */
string_id uuid_build_id(struct builder *builder, struct slice uuid);

#endif
