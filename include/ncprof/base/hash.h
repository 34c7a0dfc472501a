/* Hash tables. Each is empty when zeroed, and none orders its contents by hash. */
#ifndef NCPROF_BASE_HASH_H
#define NCPROF_BASE_HASH_H

#include "ncprof/base/arena.h"
#include "ncprof/base/slice.h"
#include "ncprof/base/vec.h"

#define NO_INDEX UINT32_MAX

uint64_t hash_bytes(const void *bytes, size_t length);

static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
    a ^= UINT64_C(0x9e3779b97f4a7c15);
    b ^= UINT64_C(0xd6e8feb86659fd93);
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    uint64_t product = (a ^ a >> 32) * UINT64_C(0xd6e8feb86659fd93) + b;
    product = (product ^ product >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ product >> 32;
#endif
}

/* The address of the code differs from run to run, so a file cannot be made to collide. */
static inline uint64_t hash_seed(void)
{
    return (uint64_t)(uintptr_t)&hash_bytes * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t hash_words(uint64_t a, uint64_t b)
{
    return hash_mix(hash_mix(a ^ hash_seed(), b ^ hash_seed()), 0);
}

struct hash_slot {
    uint32_t hash;
    uint32_t entry; /* an index plus one, so that a zeroed slot is empty */
};

/* Finds items by hash in an array that the caller keeps. */
struct hash_index {
    struct hash_slot *slots;
    size_t capacity;
    size_t count;
};

/* Whether item `index` is the one that `context` describes. */
typedef bool hash_matcher(const void *context, uint32_t index);

static inline bool hash_is_crowded(size_t count, size_t capacity)
{
    return count * 3 >= capacity * 2;
}

void hash_index_grow(struct hash_index *table);
/* Makes room for this many in all. */
void hash_index_reserve(struct hash_index *table, size_t count);

static inline struct hash_slot *hash_index_slot(const struct hash_index *table, uint32_t hash,
                                                hash_matcher *matches, const void *context)
{
    for (size_t at = hash;; at++) {
        struct hash_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->entry || (slot->hash == hash && matches(context, slot->entry - 1)))
            return slot;
    }
}

/* The index of the matching item. Failing that, records `fresh` (unless it is NO_INDEX) and returns
 * it. It is inline so that the matcher can be. */
static inline uint32_t hash_index_find(struct hash_index *table, uint64_t hash,
                                       hash_matcher *matches, const void *context, uint32_t fresh)
{
    if (hash_is_crowded(table->count, table->capacity))
        hash_index_grow(table);
    struct hash_slot *slot = hash_index_slot(table, (uint32_t)hash, matches, context);
    if (!slot->entry && fresh != NO_INDEX) {
        *slot = (struct hash_slot){(uint32_t)hash, fresh + 1};
        table->count++;
    }
    return slot->entry - 1;
}

/* For finding many items at once: start on each one's memory before any of it is needed. */
static inline void hash_index_prefetch(const struct hash_index *table, uint64_t hash)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[(uint32_t)hash & (table->capacity - 1)]);
}

/* The first item with this hash, which need not match, or NO_INDEX. */
uint32_t hash_index_guess(const struct hash_index *table, uint64_t hash);

void hash_index_free(struct hash_index *table);

/* Numbers distinct byte strings 0, 1, 2... and keeps a copy of each, followed by NUL, that never
 * moves. A struct without padding makes a good key too. */
struct interner {
    VEC(struct slice) keys;
    struct hash_index index;
    struct arena arena;
};

/* A key that is new gets the number that `keys.count` had before the call. */
uint32_t interner_add(struct interner *interner, struct slice key);

/* NO_INDEX if the key was never added. */
uint32_t interner_find(const struct interner *interner, struct slice key);
void interner_free(struct interner *interner);

#define BYTES_OF(object) ((struct slice){(const char *)&(object), sizeof(object)})

/* From 64-bit keys to indexes. */
struct id_map {
    struct id_slot *slots;
    size_t capacity;
    size_t count;
};

/* NO_INDEX if the key is absent. */
uint32_t id_map_get(const struct id_map *map, uint64_t key);

/* The key's index. A key that is absent gets `fresh`. */
uint32_t id_map_add(struct id_map *map, uint64_t key, uint32_t fresh);
void id_map_free(struct id_map *map);

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
