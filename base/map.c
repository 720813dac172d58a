#include "base/map.h"

#include "base/alloc.h"
#include "base/numeric.h"

struct MapEntry {
    uint64_t key;
    uint32_t value;
    bool used;
};

static MapEntry *probe(const Map *map, uint64_t key)
{
    for (size_t i = scramble(key);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->used || entry->key == key)
            return entry;
    }
}

uint32_t map_get(const Map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : 0;
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 64;
    map->entries = alloc_zeroed(map->capacity, sizeof(MapEntry));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].used)
            *probe(map, old.entries[i].key) = old.entries[i];
    }
    free(old.entries);
}

uint32_t *map_slot(Map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    MapEntry *entry = probe(map, key);
    map->count += !entry->used;
    entry->key = key;
    entry->used = true;
    return &entry->value;
}

void map_free(Map *map)
{
    free(map->entries);
    *map = (Map){0};
}
