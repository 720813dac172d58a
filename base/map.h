/* A hash table from 64-bit keys to 32-bit values, in which an absent key reads as 0. Zero-initialise it. */
#ifndef SMSIM_BASE_MAP_H
#define SMSIM_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count;
    size_t capacity;
} Map;

uint32_t map_get(const Map *map, uint64_t key);
/* Adds the key if need be. The pointer holds until the next call. */
uint32_t *map_slot(Map *map, uint64_t key);
void map_free(Map *map);

#endif
