/* Registered memory stays the program's own until the program asks for its device address. Its pages are then
 * copied to device memory, their "home", which is mapped in their place. The first and the last page may be
 * shared with other registrations, so each of those two has a separate home that all such registrations
 * map. */
#include "sim/cuda/driver/host_memory.h"

#include "sim/cuda/driver/memory.h"
#include "sim/cuda/driver/streams.h"

#include <alloca.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALL_ALLOCATION_FLAGS = 7, ALL_REGISTRATION_FLAGS = 15, IO_MEMORY = 4 };

/* Pages of the program that device memory has been mapped over. */
typedef struct Replaced {
    AddressRun pages;
    uint64_t home;
    unsigned uses;
    struct Replaced *next;
} Replaced;

static Replaced *replaced;
/* Moving a registration takes several calls to smsim, and each call releases the driver's lock. */
static pthread_mutex_t sharing = PTHREAD_MUTEX_INITIALIZER;

CudaStatus cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    uint64_t address = 0;
    CudaStatus status = pointer && flags <= ALL_ALLOCATION_FLAGS ? memory_check_call() : CUDA_INVALID_VALUE;
    if (!status && bytes)
        status = memory_allocate(&address, bytes, KIND_PINNED, flags);
    if (pointer)
        *pointer = pointer_to(address);
    return status;
}

CudaStatus cuMemAllocHost_v2(void **pointer, size_t bytes)
{
    return cuMemHostAlloc(pointer, bytes, 0);
}

CudaStatus cuMemFreeHost(void *pointer)
{
    CudaStatus status = memory_check_call();
    if (status || !pointer)
        return status;
    return buffer_at((uint64_t)pointer).kind == KIND_PINNED ? memory_free((uint64_t)pointer)
                                                            : CUDA_INVALID_VALUE;
}

CudaStatus cuMemHostGetFlags(unsigned *flags, const void *pointer)
{
    Buffer buffer = buffer_at((uint64_t)pointer);
    CudaStatus status = context_check();
    return status ? status : buffer.kind == KIND_PINNED ? GIVE(flags, buffer.flags) : CUDA_INVALID_VALUE;
}

static AddressRun pages_of(AddressRun run)
{
    uint64_t page = (uint64_t)getpagesize(), before = run.address % page;
    return (AddressRun){run.address - before, round_up(before + run.bytes, page)};
}

CudaStatus cuMemHostRegister_v2(void *start, size_t bytes, unsigned flags)
{
    CudaStatus status = memory_check_call();
    if (status)
        return status;
    Buffer buffer = {
        {(uint64_t)start, bytes}, BUFFER_REGISTERED, KIND_PINNED, flags, .context = context_current()};
    if (!start || bytes - 1 >= PTRDIFF_MAX || flags > ALL_REGISTRATION_FLAGS)
        return CUDA_INVALID_VALUE;
    if (flags & IO_MEMORY)
        return smsim_unsupported("cuMemHostRegister for another device's memory");
    if (smsim_is_device_address(start))
        return CUDA_ALREADY_REGISTERED;
    AddressRun pages = pages_of(buffer.run);
    bool exists = msync(pointer_to(pages.address), pages.bytes, MS_ASYNC) == 0;
    return exists ? buffer_add(buffer) : CUDA_INVALID_VALUE;
}

/* Moves the pages to their home in device memory. With a home of 0, it makes them private memory again. */
static __attribute__((noinline)) bool swap_pages(AddressRun pages, uint64_t home)
{
    void *own = pointer_to(pages.address);
    if (home) {
        memcpy(smsim_device_bytes(home), own, pages.bytes);
        return smsim_map_device_pages(own, pages.bytes, home);
    }
    void *copy = mmap(NULL, pages.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return copy != MAP_FAILED && mremap(memcpy(copy, own, pages.bytes), pages.bytes, pages.bytes,
                                        MREMAP_MAYMOVE | MREMAP_FIXED, own) == own;
}

/* The pages may be part of this thread's stack. A write between their copying and their remapping would be
 * lost, so swap_pages runs a whole page further down the stack. */
static bool replace_pages(AddressRun pages, uint64_t home)
{
    volatile char *gap = alloca((size_t)getpagesize());
    *gap = 0;
    bool is_replaced = swap_pages(pages, home);
    *gap = 0;
    return is_replaced;
}

/* Runs in a forked child. The mapped pages are shared, so the child would otherwise write to its parent's
 * memory. */
static void take_all_back(void)
{
    for (const Replaced *entry = replaced; entry; entry = entry->next)
        replace_pages(entry->pages, 0);
    replaced = NULL;
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, take_all_back);
}

/* A registration has three parts: the first page, the last page, and the pages between. The last two may be
 * empty. */
enum { PARTS = 3, MIDDLE = 2 };
static AddressRun part_of(AddressRun pages, int part)
{
    uint64_t page = (uint64_t)getpagesize(), rest = pages.bytes - page, last = rest ? page : 0;
    return part == MIDDLE ? (AddressRun){pages.address + page, rest - last}
           : part         ? (AddressRun){pages.address + rest, last}
                          : (AddressRun){pages.address, page};
}

static Replaced **link_to(uint64_t host_address)
{
    Replaced **link = &replaced;
    while (*link && (*link)->pages.address != host_address)
        link = &(*link)->next;
    return link;
}

static CudaStatus share_part(AddressRun pages, uint64_t on_device, bool has_own_home)
{
    Replaced **link = link_to(pages.address);
    if (!*link) {
        Replaced *entry = calloc(1, sizeof *entry);
        uint64_t home = on_device;
        if (!entry || (has_own_home && range_reserve_aligned(&home, pages.bytes, pages.bytes))) {
            free(entry);
            return CUDA_OUT_OF_MEMORY;
        }
        *entry = (Replaced){.pages = pages, .home = home};
        *link = entry;
        if (!replace_pages(pages, home))
            return CUDA_OUT_OF_MEMORY;
    }
    (*link)->uses++;
    return has_own_home ? memory_alias((AddressRun){on_device, pages.bytes}, (*link)->home) : CUDA_SUCCESS;
}

static void take_part_back(AddressRun pages, uint64_t on_device)
{
    Replaced **link = link_to(pages.address), *entry = *link;
    bool has_own_home = entry && entry->home != on_device;
    if (has_own_home)
        memory_alias((AddressRun){on_device, pages.bytes}, on_device);
    if (!entry || --entry->uses)
        return;
    replace_pages(pages, 0);
    if (has_own_home)
        range_unreserve(entry->home);
    *link = entry->next;
    free(entry);
}

static CudaStatus share(const Buffer *registration)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    AddressRun pages = pages_of(registration->run);
    Buffer mirror = {{0, pages.bytes},
                     BUFFER_OF_REGISTRATION,
                     KIND_PINNED,
                     registration->flags,
                     .owner = pointer_to(pages.address)};
    CudaStatus status = memory_allocate_buffer(&mirror);
    smsim_clock_stop();
    for (int i = 0; i < PARTS && !status; i++) {
        AddressRun part = part_of(pages, i);
        if (part.bytes)
            status = share_part(part, mirror.run.address + (part.address - pages.address), i != MIDDLE);
    }
    smsim_clock_start();
    smsim_lock();
    Buffer *listed = buffer_over(registration->run.address, 1);
    if (listed && !status)
        listed->device_pages = mirror.run.address;
    smsim_unlock();
    return status;
}

uint64_t registration_on_device(const Buffer *registration, uint64_t host_address)
{
    return registration->device_pages
               ? registration->device_pages + (host_address - pages_of(registration->run).address)
               : 0;
}

CudaStatus registration_share(uint64_t host_address, uint64_t *address)
{
    pthread_mutex_lock(&sharing);
    Buffer registration = buffer_at(host_address);
    CudaStatus status = registration.use != BUFFER_REGISTERED ? CUDA_INVALID_VALUE
                        : registration.device_pages           ? CUDA_SUCCESS
                                                              : share(&registration);
    registration = buffer_at(host_address);
    pthread_mutex_unlock(&sharing);
    *address = registration_on_device(&registration, host_address);
    return status;
}

CudaStatus registration_end(uint64_t start)
{
    Buffer registration, mirror;
    if (!buffer_take(start, BUFFER_REGISTERED, &registration))
        return buffer_at(start).use == BUFFER_REGISTERED ? CUDA_INVALID_VALUE : CUDA_NOT_REGISTERED;
    CudaStatus status = smsim_synchronize();
    if (!buffer_take(registration.device_pages, BUFFER_OF_REGISTRATION, &mirror))
        return status;
    AddressRun pages = pages_of(registration.run);
    pthread_mutex_lock(&sharing);
    smsim_clock_stop();
    for (int i = 0; i < PARTS; i++) {
        AddressRun part = part_of(pages, i);
        if (part.bytes)
            take_part_back(part, mirror.run.address + (part.address - pages.address));
    }
    smsim_clock_start();
    pthread_mutex_unlock(&sharing);
    return memory_free_buffer(&mirror);
}

CudaStatus cuMemHostUnregister(void *start)
{
    CudaStatus status = memory_check_call();
    return status ? status : registration_end((uint64_t)start);
}

CudaStatus cuMemHostGetDevicePointer_v2(uint64_t *address, const void *pointer, unsigned flags)
{
    CudaStatus status = address && !flags ? context_check() : CUDA_INVALID_VALUE;
    if (status)
        return status;
    Buffer buffer = buffer_describe((uint64_t)pointer);
    if (buffer.use == BUFFER_REGISTERED)
        return registration_share((uint64_t)pointer, address);
    return buffer.kind == KIND_PINNED || buffer.kind == KIND_MANAGED ? GIVE(address, (uint64_t)pointer)
                                                                     : CUDA_INVALID_VALUE;
}

ALSO_NAMED(cuMemHostRegister, cuMemHostRegister_v2);
