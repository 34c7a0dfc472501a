#include "ncprof/base/hash.h"

/* It holds an index plus one, so that a zeroed slot is empty. */
struct id_slot {
    uint64_t key;
    uint32_t entry;
};

static uint64_t load(const unsigned char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

__attribute__((always_inline)) static inline uint64_t hash_inline(const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    uint64_t salt = hash_seed();
    uint64_t hash = salt + length;
    uint64_t a = 0, b = 0;
    if (length >= 16) {
        const unsigned char *last = at + length - 16;
        for (; at < last; at += 16)
            hash = hash_mix(load(at, 8) ^ salt, load(at + 8, 8) ^ hash);
        a = load(last, 8);
        b = load(last + 8, 8);
    } else if (length >= 8) {
        a = load(at, 8);
        b = load(at + length - 8, 8);
    } else if (length >= 4) {
        a = load(at, 4);
        b = load(at + length - 4, 4);
    } else if (length) {
        a = (uint64_t)at[0] << 16 | (uint64_t)at[length / 2] << 8 | at[length - 1];
    }
    return hash_mix(hash_mix(a ^ salt, b ^ hash), length);
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
    return hash_inline(bytes, length);
}

static void resize(struct hash_index *table, size_t capacity)
{
    struct hash_slot *slots = allocate(capacity, sizeof *slots);
    for (size_t i = 0; i < table->capacity; i++) {
        if (!table->slots[i].entry)
            continue;
        size_t at = table->slots[i].hash & (capacity - 1);
        while (slots[at].entry)
            at = (at + 1) & (capacity - 1);
        slots[at] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
}

void hash_index_grow(struct hash_index *table)
{
    resize(table, table->capacity ? table->capacity * (table->capacity < 65536 ? 4 : 2) : 16);
}

void hash_index_reserve(struct hash_index *table, size_t count)
{
    size_t capacity = 16;
    while (hash_is_crowded(count, capacity))
        capacity *= 2;
    if (capacity > table->capacity)
        resize(table, capacity);
}

static bool is_any(const void *context, uint32_t index)
{
    (void)context;
    (void)index;
    return true;
}

uint32_t hash_index_guess(const struct hash_index *table, uint64_t hash)
{
    return table->slots ? hash_index_slot(table, (uint32_t)hash, is_any, NULL)->entry - 1
                        : NO_INDEX;
}

void hash_index_free(struct hash_index *table)
{
    free(table->slots);
    *table = (struct hash_index){0};
}

struct wanted_key {
    const struct interner *interner;
    struct slice key;
};

static inline bool is_wanted_key(const void *context, uint32_t index)
{
    const struct wanted_key *wanted = context;
    return slice_equal(wanted->interner->keys.items[index], wanted->key);
}

uint32_t interner_add(struct interner *interner, struct slice key)
{
    if (interner->keys.count >= NO_INDEX - 1)
        out_of_memory();
    uint32_t fresh = (uint32_t)interner->keys.count;
    struct wanted_key wanted = {interner, key};
    uint32_t index = hash_index_find(&interner->index, hash_inline(key.start, key.length),
                                     is_wanted_key, &wanted, fresh);
    if (index == fresh)
        VEC_PUSH(&interner->keys, arena_copy(&interner->arena, key));
    return index;
}

uint32_t interner_find(const struct interner *interner, struct slice key)
{
    if (!interner->keys.count)
        return NO_INDEX;
    struct wanted_key wanted = {interner, key};
    return hash_index_slot(&interner->index, (uint32_t)hash_inline(key.start, key.length),
                           is_wanted_key, &wanted)
               ->entry -
           1;
}

void interner_free(struct interner *interner)
{
    VEC_FREE(&interner->keys);
    hash_index_free(&interner->index);
    arena_free(&interner->arena);
}

static struct id_slot *find_id(const struct id_map *map, uint64_t key)
{
    for (size_t at = (size_t)hash_words(key, 0);; at++) {
        struct id_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->entry || slot->key == key)
            return slot;
    }
}

uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count ? find_id(map, key)->entry - 1 : NO_INDEX;
}

uint32_t id_map_add(struct id_map *map, uint64_t key, uint32_t fresh)
{
    if (hash_is_crowded(map->count, map->capacity)) {
        struct id_map old = *map;
        map->capacity = MAX(old.capacity * 2, 16);
        map->slots = allocate(map->capacity, sizeof *map->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].entry)
                *find_id(map, old.slots[i].key) = old.slots[i];
        free(old.slots);
    }
    struct id_slot *slot = find_id(map, key);
    if (!slot->entry) {
        *slot = (struct id_slot){key, fresh + 1};
        map->count++;
    }
    return slot->entry - 1;
}

void id_map_free(struct id_map *map)
{
    free(map->slots);
    *map = (struct id_map){0};
}
