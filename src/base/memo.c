#include "ncprof/base/memo.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "ncprof/base/alloc.h"

struct memo_entry {
    size_t length;
    char bytes[];
};

struct memo {
    _Atomic(struct memo_entry *) *entries;
    size_t count;
    size_t most_bytes;
    atomic_size_t bytes;
};

struct memo *memo_new(size_t count, size_t most_bytes)
{
    struct memo *memo = allocate(1, sizeof *memo);
    memo->entries = allocate(count, sizeof *memo->entries);
    memo->count = count;
    memo->most_bytes = most_bytes;
    return memo;
}

void memo_keep(struct memo *memo, size_t number, struct slice text)
{
    if (!memo || memo->bytes >= memo->most_bytes)
        return;
    size_t size = sizeof(struct memo_entry) + text.length;
    struct memo_entry *entry = reallocate(NULL, 1, size), *none = NULL;
    entry->length = text.length;
    if (text.length)
        memcpy(entry->bytes, text.start, text.length);
    if (atomic_compare_exchange_strong(&memo->entries[number], &none, entry))
        memo->bytes += size;
    else
        free(entry);
}

bool memo_recall(struct memo *memo, size_t number, struct slice *text)
{
    const struct memo_entry *entry = memo ? memo->entries[number] : NULL;
    if (entry)
        *text = (struct slice){entry->bytes, entry->length};
    return entry != NULL;
}

void memo_free(struct memo *memo)
{
    if (!memo)
        return;
    for (size_t i = 0; memo->bytes && i < memo->count; i++)
        free(memo->entries[i]);
    free((void *)memo->entries);
    free(memo);
}
