/* The lines of a report by `sample` or spindump, with the damage of pasting undone: wrapped rows
 * are joined. */
#ifndef NCPROF_FORMATS_APPLE_PASTE_H
#define NCPROF_FORMATS_APPLE_PASTE_H

#include "frames.h"
#include "ncprof/formats/format.h"

/* A row of a call tree is a margin, a count and a text. */
struct apple_line {
    struct slice raw;
    struct slice text;        /* trimmed; without the margin, and for a row without the count */
    struct apple_frame frame; /* of a row */
    uint64_t number;
    int64_t count;
    size_t column;  /* where the margin ends */
    uint32_t rules; /* how many of the `+ ! : |` that `sample` draws are in the margin */
    bool is_row;
    bool lacks_newline; /* and so is the last of the file */
    bool is_whole;      /* a row that ends as rows of its format do */
    bool is_broken;     /* it seems to go on in the next line, but joining them made no whole row */
};

/* Reads the text of a row, and returns whether it is all there. */
typedef bool row_parser(struct slice text, struct apple_frame *frame);

/* Start with only `loader` and `parse` set. */
struct paste {
    struct loader *loader;
    row_parser *parse;
    struct slice window; /* whole lines around `next`; in the end, all of a short report */
    bool has_ended;      /* the window reaches the end of the input */
    struct slice rest;   /* of the window, after `next` */
    struct apple_line next;
    bool has_next;
    struct text joined; /* holds the last line, if it was wrapped */
    bool wrap_known;
    size_t wrap_width;    /* 0 if lines were broken at blanks */
    uint64_t tried_until; /* the lines up to here have failed to join */
    size_t joined_rows;
};

/* The line is valid until the next call. False at the end, or once the error is set. */
bool paste_take(struct paste *paste, struct apple_line *line);

/* Notes what was repaired, and frees. */
void paste_finish(struct paste *paste);

/* Whether a line stands for rows that were left out, as `...` does. */
bool is_ellipsis(const struct apple_line *line);

/* For probes: whether some line that holds `mark` passes the test. */
bool paste_has_line(struct slice text, const char *mark,
                    bool (*passes)(const struct apple_line *line));

#endif
