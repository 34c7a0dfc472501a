/* One profile of a listing, as it is stored: its bytes and its cells of metadata.csv. */
#ifndef NCPROF_FETCH_ENTRY_H
#define NCPROF_FETCH_ENTRY_H

#include <jansson.h>

#include "ncprof/base/text.h"

#define METADATA_HEADINGS "File,Name,ProfileType,Target,Duration,Labels,Zone,Version,StartTime"
#define METADATA_COLUMNS 9

struct entry {
    struct text name;    /* as a reader of the Name cell gets it; tells profiles apart */
    struct text details; /* the cells after Name, each after its comma */
    struct text bytes;
};

/* False if the profile's bytes are missing or not base64. Free the entry either way. */
bool entry_read(struct entry *entry, const json_t *profile);
void entry_free(struct entry *entry);

/* Completes a line of metadata.csv that holds its File cell. */
void entry_end_row(const struct entry *entry, struct text *row);

/* A hash that is the same in every run. */
uint64_t fingerprint(struct slice bytes);

#endif
