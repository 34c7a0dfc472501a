/* The list under `Binary Images:`: where each program and library was loaded, and its UUID. */
#ifndef NCPROF_FORMATS_APPLE_IMAGES_H
#define NCPROF_FORMATS_APPLE_IMAGES_H

#include "ncprof/formats/module_list.h"

/* False if the line is no row of the list. */
bool read_image(module_list *images, struct builder *builder, struct slice line);

/* A UUID as a build id: in lower case, with no dashes. 0 if the text is no UUID. */
string_id uuid_build_id(struct builder *builder, struct slice uuid);

#endif
