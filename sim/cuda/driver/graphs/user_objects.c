#include "sim/cuda/driver/graphs/user_objects.h"

#include "sim/cuda/driver/host_calls.h"

#include <stdatomic.h>

enum { OBJECT_MARK = 0x55736572, NO_DESTRUCTOR_SYNC = 1, MOVES_REFERENCES = 1 };

struct UserObject {
    uint32_t mark;
    atomic_llong references;
    HostWork destructor;
};

typedef struct Reference {
    UserObject *object;
    long long count;
    struct Reference *next;
} Reference;

static bool is_count(unsigned count)
{
    return count - 1 < INT32_MAX;
}

static bool is_object(const UserObject *object)
{
    return object && object->mark == OBJECT_MARK;
}

CudaStatus cuUserObjectCreate(UserObject **object, void *data, void (*destroy)(void *), unsigned references,
                              unsigned flags)
{
    if (!object || !destroy || !is_count(references) || flags != NO_DESTRUCTOR_SYNC)
        return CUDA_INVALID_VALUE;
    *object = graph_allocate(1, sizeof **object);
    **object = (UserObject){OBJECT_MARK, references, {destroy, data, false}};
    return CUDA_SUCCESS;
}

CudaStatus cuUserObjectRetain(UserObject *object, unsigned count)
{
    if (!is_object(object) || !is_count(count))
        return CUDA_INVALID_VALUE;
    object->references += count;
    return CUDA_SUCCESS;
}

/* The destructor runs on the driver's thread, so that it can take a lock that the caller holds without a
 * deadlock. */
static void release(UserObject *object, long long count)
{
    if (atomic_fetch_sub(&object->references, count) > count)
        return;
    host_send(&object->destructor, (Order){.ordering = AFTER_NOTHING}, &(uint64_t){0});
    explicit_bzero(object, sizeof *object);
    free(object);
}

CudaStatus cuUserObjectRelease(UserObject *object, unsigned count)
{
    if (!is_object(object) || !is_count(count) || count > object->references)
        return CUDA_INVALID_VALUE;
    release(object, count);
    return CUDA_SUCCESS;
}

/* The link that points to the graph's reference to this object, or else the list's final link. */
static Reference **place_of_reference(Graph *graph, const UserObject *object)
{
    Reference **place = &graph->references;
    while (*place && (*place)->object != object)
        place = &(*place)->next;
    return place;
}

CudaStatus cuGraphRetainUserObject(Graph *graph, UserObject *object, unsigned count, unsigned flags)
{
    if (!is_graph(graph) || !is_object(object) || !is_count(count) || flags > MOVES_REFERENCES)
        return CUDA_INVALID_VALUE;
    Reference **place = place_of_reference(graph, object);
    *place = *place ? *place : graph_allocate(1, sizeof **place);
    (*place)->object = object;
    (*place)->count += count;
    object->references += flags ? 0 : count;
    return CUDA_SUCCESS;
}

CudaStatus cuGraphReleaseUserObject(Graph *graph, UserObject *object, unsigned count)
{
    Reference **place = is_graph(graph) ? place_of_reference(graph, object) : NULL;
    Reference *reference = place ? *place : NULL;
    if (!reference || !is_count(count) || count > reference->count)
        return CUDA_INVALID_VALUE;
    if (!(reference->count -= count)) {
        *place = reference->next;
        free(reference);
    }
    release(object, count);
    return CUDA_SUCCESS;
}

void references_share(Graph *copy, const Graph *graph)
{
    for (const Reference *reference = graph->references; reference; reference = reference->next) {
        Reference *twin = graph_allocate(1, sizeof *twin);
        *twin = (Reference){reference->object, reference->count, copy->references};
        copy->references = twin;
        twin->object->references += twin->count;
    }
}

void references_drop(Graph *graph)
{
    while (graph->references) {
        Reference *reference = graph->references;
        graph->references = reference->next;
        release(reference->object, reference->count);
        free(reference);
    }
}
