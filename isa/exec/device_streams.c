#include "isa/exec/device_streams.h"

#include "base/alloc.h"

Frontier *device_streams_find(const DeviceStreams *streams, uint64_t key)
{
    uint32_t place = map_get(&streams->places, key);
    return place ? streams->frontiers[place - 1] : NULL;
}

Frontier *device_streams_open(DeviceStreams *streams, uint64_t key)
{
    uint32_t *place = map_slot(&streams->places, key);
    if (!*place) {
        streams->frontiers =
            alloc_reserve(streams->frontiers, &streams->capacity, streams->count + 1, sizeof(Frontier *));
        streams->frontiers[streams->count++] = alloc_zeroed(1, sizeof(Frontier));
        *place = (uint32_t)streams->count;
    }
    return streams->frontiers[*place - 1];
}

bool device_streams_close(DeviceStreams *streams, uint64_t key)
{
    if (!device_streams_find(streams, key))
        return false;
    *map_slot(&streams->places, key) = 0;
    return true;
}

void device_streams_free(DeviceStreams *streams)
{
    for (size_t i = 0; i < streams->count; i++) {
        free(streams->frontiers[i]->children);
        free(streams->frontiers[i]);
    }
    free(streams->frontiers);
    map_free(&streams->places);
}

void frontier_add(Frontier *frontier, const Frontier *more)
{
    size_t old_count = frontier->count;
    frontier->children = alloc_resize(frontier->children, old_count + more->count + 1, sizeof(uint64_t));
    for (size_t i = 0; i < more->count; i++) {
        size_t same = 0;
        while (same < old_count && frontier->children[same] != more->children[i])
            same++;
        if (same == old_count)
            frontier->children[frontier->count++] = more->children[i];
    }
}
