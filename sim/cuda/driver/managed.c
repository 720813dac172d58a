/* Finds the host's touches of managed memory. A touched page has an entry in the process's page table, which
 * /proc/self/pagemap shows. After reporting it, the driver drops the entry. That loses no data, as the memory
 * is a shared file, and the next touch creates the entry again. Protecting the pages would not do, as system
 * calls fail on protected pages. */
#include "sim/cuda/driver/managed.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* On a read fault, Linux also maps those pages of the surrounding aligned 64 KiB that happen to be in memory.
 * So touches are reported in whole such windows, which are the same on every run. */
enum { WINDOW_BYTES = 64 << 10, ENTRIES_AT_ONCE = 4096, RANGES_AT_ONCE = 256 };
#define PAGE_IS_PRESENT (1ULL << 63)

static atomic_bool has_managed_memory;
static struct {
    bool is_current;
    ByteRange *ranges;
    size_t count;
    long faults_seen;
    uint64_t entries[ENTRIES_AT_ONCE];
} watched;

typedef struct {
    ByteRange *ranges;
    size_t count;
} Touches;

void managed_note_allocation(void)
{
    smsim_lock();
    watched.is_current = false;
    has_managed_memory = true;
    smsim_unlock();
}

static void list_allocations(void)
{
    RuntimeReply reply;
    void *ranges = NULL;
    watched.is_current = true;
    smsim_call_with((RuntimeRequest){.kind = REQUEST_MANAGED_RANGES}, NULL, &reply, &ranges);
    free(watched.ranges);
    watched.ranges = ranges;
    watched.count = reply.payload_bytes / sizeof(ByteRange);
    watched.faults_seen = -1;
}

static void add_window(Touches *touches, const ByteRange *allocation, uint64_t address)
{
    uint64_t start = address / WINDOW_BYTES * WINDOW_BYTES, end = start + WINDOW_BYTES;
    start = start > allocation->start ? start : allocation->start;
    end = end < allocation->start + allocation->bytes ? end : allocation->start + allocation->bytes;
    ByteRange *last = touches->count ? &touches->ranges[touches->count - 1] : NULL;
    if (last && last->start >= allocation->start && last->start + last->bytes >= start) {
        last->bytes = end - last->start;
        return;
    }
    if (touches->count % RANGES_AT_ONCE == 0) {
        ByteRange *grown = reallocarray(touches->ranges, touches->count + RANGES_AT_ONCE, sizeof *grown);
        if (!grown)
            return;
        touches->ranges = grown;
    }
    touches->ranges[touches->count++] = (ByteRange){start, end - start};
}

static void find_touches(Touches *touches, int page_map, const ByteRange *allocation)
{
    uint64_t page_bytes = (uint64_t)getpagesize();
    uint64_t end = (allocation->start + allocation->bytes + page_bytes - 1) / page_bytes;
    for (uint64_t page = allocation->start / page_bytes; page < end; page += ENTRIES_AT_ONCE) {
        size_t wanted = end - page < ENTRIES_AT_ONCE ? end - page : ENTRIES_AT_ONCE;
        ssize_t bytes =
            pread(page_map, watched.entries, wanted * sizeof(uint64_t), (off_t)(page * sizeof(uint64_t)));
        for (ssize_t i = 0; i < bytes / (ssize_t)sizeof(uint64_t); i++) {
            if (watched.entries[i] & PAGE_IS_PRESENT)
                add_window(touches, allocation, (page + (uint64_t)i) * page_bytes);
        }
    }
}

/* A cheap test: if the process has had no page fault since the last call, it has touched no new page. */
static bool may_have_touched(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    long seen = watched.faults_seen;
    watched.faults_seen = usage.ru_minflt + usage.ru_majflt;
    return watched.count && seen != watched.faults_seen;
}

void managed_report_touches(void)
{
    if (!has_managed_memory)
        return;
    Touches touches = {0};
    smsim_lock();
    while (!watched.is_current)
        list_allocations();
    bool looks = may_have_touched();
    int page_map = looks ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    for (size_t i = 0; page_map >= 0 && i < watched.count; i++)
        find_touches(&touches, page_map, &watched.ranges[i]);
    for (size_t i = 0; i < touches.count; i++)
        madvise(pointer_to(touches.ranges[i].start), touches.ranges[i].bytes, MADV_DONTNEED);
    smsim_unlock();
    if (page_map >= 0)
        close(page_map);
    else if (looks)
        smsim_report_gap(GAP_NOT_TIMED, "the host's use of managed memory, without /proc/self/pagemap,");
    if (touches.count)
        smsim_call_with((RuntimeRequest){.kind = REQUEST_HOST_TOUCHED,
                                         .payload_bytes = touches.count * sizeof(ByteRange)},
                        touches.ranges, NULL, NULL);
    free(touches.ranges);
}
