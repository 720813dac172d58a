#include "sim/cuda/driver/buffers.h"

#include <search.h>

typedef struct {
    const Context *context;
    Buffer *found;
    size_t count;
} Gathering;

static void *tree;
static size_t buffer_count;
static unsigned long long last_id;

/* Orders ranges by address. Overlapping ranges compare equal, so a search finds any overlap. */
static int by_place(const void *left, const void *right)
{
    const AddressRun *a = left, *b = right;
    return a->address < b->address ? -(b->address - a->address >= a->bytes)
                                   : a->address - b->address >= b->bytes;
}

CudaStatus buffer_add(Buffer buffer)
{
    Buffer *added = malloc(sizeof buffer);
    if (!added)
        return CUDA_OUT_OF_MEMORY;
    *added = buffer;
    smsim_lock();
    added->id = ++last_id;
    Buffer **place = tsearch(added, &tree, by_place);
    CudaStatus status = !place            ? CUDA_OUT_OF_MEMORY
                        : *place != added ? CUDA_ALREADY_REGISTERED
                                          : CUDA_SUCCESS;
    buffer_count += !status;
    smsim_unlock();
    if (status)
        free(added);
    return status;
}

Buffer *buffer_over(uint64_t address, uint64_t bytes)
{
    Buffer **place = tfind(&(AddressRun){address, bytes}, &tree, by_place);
    return place ? *place : NULL;
}

Buffer buffer_at(uint64_t address)
{
    smsim_lock();
    const Buffer *found = buffer_over(address, 1);
    Buffer copy = found ? *found : (Buffer){.kind = KIND_NONE};
    smsim_unlock();
    return copy;
}

Buffer buffer_describe(uint64_t address)
{
    Buffer buffer = buffer_at(address);
    void *answer = NULL;
    if (!buffer.use && smsim_is_device_address(pointer_to(address)))
        smsim_call_with((RuntimeRequest){.kind = REQUEST_DESCRIBE, .value = address}, NULL, NULL, &answer);
    const Described *described = answer;
    if (described && described->kind != KIND_NONE)
        buffer = (Buffer){described->whole, BUFFER_UNLISTED, (uint32_t)described->kind,
                          .id = described->whole.address, .context = context_current()};
    free(answer);
    return buffer;
}

bool buffer_take(uint64_t address, BufferUse use, Buffer *taken)
{
    smsim_lock();
    Buffer *found = buffer_over(address, 1);
    bool is_it = found && found->run.address == address && found->use == use;
    if (is_it) {
        *taken = *found;
        tdelete(found, &tree, by_place);
        free(found);
        buffer_count--;
    }
    smsim_unlock();
    return is_it;
}

static void gather(const void *node, VISIT visit, void *data)
{
    const Buffer *buffer = *(const Buffer *const *)node;
    Gathering *gathering = data;
    if ((visit == postorder || visit == leaf) && buffer->context == gathering->context)
        gathering->found[gathering->count++] = *buffer;
}

Buffer *buffers_of(const Context *context, size_t *count)
{
    smsim_lock();
    Gathering gathering = {context, calloc(buffer_count + 1, sizeof(Buffer)), 0};
    if (gathering.found)
        twalk_r(tree, gather, &gathering);
    smsim_unlock();
    *count = gathering.count;
    return gathering.found;
}
