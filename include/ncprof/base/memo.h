/* Texts that were costly to make, kept by number. Any thread may keep or recall one. */
#ifndef NCPROF_BASE_MEMO_H
#define NCPROF_BASE_MEMO_H

#include "ncprof/base/slice.h"

struct memo;

/* For the numbers below `count`. It keeps no more once it holds `most_bytes`. */
struct memo *memo_new(size_t count, size_t most_bytes);

/* Copies the text, unless the number has one. In these three, the memo may be NULL. */
void memo_keep(struct memo *memo, size_t number, struct slice text);
/* False if nothing is kept. The text lasts as long as the memo. */
bool memo_recall(struct memo *memo, size_t number, struct slice *text);
void memo_free(struct memo *memo);

#endif
