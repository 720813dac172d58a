#include "sim/model/gpu/command_queue.h"

#include "base/alloc.h"

#include <stdbool.h>

static bool precedes(QueueEntry a, QueueEntry b)
{
    return a.key != b.key ? a.key < b.key : a.command < b.command;
}

void command_queue_add(CommandQueue *queue, uint64_t key, size_t command)
{
    queue->entries = alloc_reserve(queue->entries, &queue->capacity, queue->count + 1, sizeof(QueueEntry));
    QueueEntry added = {key, command};
    size_t place = queue->count++;
    for (; place && precedes(added, queue->entries[(place - 1) / 2]); place = (place - 1) / 2)
        queue->entries[place] = queue->entries[(place - 1) / 2];
    queue->entries[place] = added;
}

size_t command_queue_take(CommandQueue *queue)
{
    QueueEntry *entries = queue->entries, last = entries[--queue->count];
    size_t first = entries[0].command, place = 0;
    for (size_t child = 1; child < queue->count; place = child, child = 2 * child + 1) {
        child += child + 1 < queue->count && precedes(entries[child + 1], entries[child]);
        if (!precedes(entries[child], last))
            break;
        entries[place] = entries[child];
    }
    entries[place] = last;
    return first;
}
