/* Commands that wait their turn, by a key such as a cycle or a priority. Among equals the oldest is first. */
#ifndef SMSIM_GPU_COMMAND_QUEUE_H
#define SMSIM_GPU_COMMAND_QUEUE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    size_t command;
} QueueEntry;

/* A binary heap. Zero-initialise it, and free `entries`. */
typedef struct {
    QueueEntry *entries;
    size_t count;
    size_t capacity;
} CommandQueue;

void command_queue_add(CommandQueue *queue, uint64_t key, size_t command);
size_t command_queue_take(CommandQueue *queue);

/* Both are at their greatest if the queue is empty. */
static inline QueueEntry command_queue_first(const CommandQueue *queue)
{
    return queue->count ? queue->entries[0] : (QueueEntry){UINT64_MAX, SIZE_MAX};
}

#endif
