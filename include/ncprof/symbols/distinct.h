/* Keeps shortened names apart. Where several names have been given the same spelling, each gets the
 * words in which it differs: `vector::push_back [int]` and `vector::push_back [Order]`. Import
 * paths get their folders back instead: `sync.(*Mutex).Lock` and `internal/sync.(*Mutex).Lock`.
 *
 * It knows only the names that it has been shown, so its cost is that of the rows on screen. */
#ifndef NCPROF_SYMBOLS_DISTINCT_H
#define NCPROF_SYMBOLS_DISTINCT_H

#include "ncprof/base/hash.h"
#include "ncprof/base/text.h"

/* A trie of the names' words, with a root for each spelling. Zeroed, it is empty. */
struct distinct_names {
    struct interner spellings;
    VEC(struct slice) lone; /* by spelling: its one name, or a null slice once it has several */
    struct arena lone_names;
    struct interner nodes; /* each is its parent's number and a word */
    index_vec children;    /* by node: how many; for a whole name, its place among its siblings */
    struct text key;
    bool outdated; /* a name that was spelt earlier would now get more words; the user clears it */
};

/* Appends to the `spelling` of `full` whatever tells it apart. False if no other name is spelt so.
 */
bool name_distinguish(struct distinct_names *names, struct slice full, struct text *spelling);

void distinct_names_free(struct distinct_names *names);

#endif
