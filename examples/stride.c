/* A stride prefetcher for L1. For each line of each load of each warp it remembers the last address. Once the
 * same step has repeated, it fetches what lies a few steps ahead.
 *     smsim run --plugin stride.c --set stride.degree=4 INPUT */
#include <smsim_policy.h>

enum { DEGREE, DISTANCE }; /* parameters */
enum { STEADY_LOADS };     /* counters */
enum { ENTRIES = 1021 };

typedef struct {
    uint64_t key;
    uint64_t address;
    uint64_t stride;
} Entry;

static void prefetch(SmsimUnit *sm, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    /* A stride can be less than a line, so it is measured from the first sector. */
    uint32_t first_sector = (uint32_t)__builtin_ctz(access->sectors);
    uint64_t address = access->address + (uint64_t)first_sector * SMSIM_SECTOR_BYTES;
    uint64_t key = (uint64_t)access->pc << 32 | access->warp_slot << 16 | access->line_index;
    Entry *entry = (Entry *)sm->state + key % ENTRIES;
    if (entry->key == key && entry->address == address)
        return;
    uint64_t stride = entry->key == key ? address - entry->address : 0;
    bool is_steady = stride != 0 && stride == entry->stride;
    *entry = (Entry){key, address, stride};
    if (!is_steady)
        return;
    sm->counters[STEADY_LOADS]++;
    uint64_t first = (uint64_t)sm->parameters[DISTANCE], count = (uint64_t)sm->parameters[DEGREE];
    for (uint64_t step = first; step < first + count; step++) {
        uint64_t ahead = address + step * stride, sector = ahead % SMSIM_LINE_BYTES / SMSIM_SECTOR_BYTES;
        smsim_prefetch(prefetches, ahead, access->sectors >> first_sector << sector);
    }
}

// clang-format off
SMSIM_PLUGIN(
    .name = "stride",
    .parameters = {
        [DEGREE] = {.name = "degree", .value = 2, .min = 0, .max = 32, .meaning = "Steps to fetch at once"},
        [DISTANCE] = {.name = "distance", .value = 1, .min = 1, .max = 64, .meaning = "Steps to the first"}},
    .counters = {[STEADY_LOADS] = {"steady_loads", "Lines of loads whose stride repeated"}},
    .state_bytes = ENTRIES * sizeof(Entry),
    .is_thread_safe = true,
    .l1_prefetch = prefetch);
