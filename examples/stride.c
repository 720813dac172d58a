/* A stride prefetcher for L1. For each load instruction of each warp it remembers the last address. Once the
 * same step has repeated, it fetches the lines that are a few steps ahead.
 *     smsim run --plugin stride.c --set stride.degree=4 INPUT */
#include <smsim_policy.h>

enum { DEGREE, DISTANCE }; /* parameters */
enum { STEADY_LOADS };     /* counters */
enum { ENTRIES = 1021 };

typedef struct {
    uint32_t pc;
    uint32_t warp_slot;
    uint64_t address;
    uint64_t stride;
} Entry;

static void prefetch(SmsimUnit *sm, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    Entry *table = sm->state;
    Entry *entry = &table[(access->pc / 8 * 64 + access->warp_slot) % ENTRIES];
    bool is_known = entry->pc == access->pc && entry->warp_slot == access->warp_slot;
    if (is_known && entry->address == access->address)
        return;
    uint64_t stride = is_known ? access->address - entry->address : 0;
    bool is_steady = stride != 0 && stride == entry->stride;
    *entry = (Entry){access->pc, access->warp_slot, access->address, stride};
    if (!is_steady)
        return;
    sm->counters[STEADY_LOADS]++;
    uint64_t first = (uint64_t)sm->parameters[DISTANCE], count = (uint64_t)sm->parameters[DEGREE];
    for (uint64_t step = first; step < first + count; step++)
        smsim_prefetch(prefetches, access->address + step * stride, access->sectors);
}

// clang-format off
SMSIM_PLUGIN(
    .name = "stride",
    .parameters = {
        [DEGREE] = {.name = "degree", .value = 2, .min = 0, .max = 32, .meaning = "Lines to fetch at once"},
        [DISTANCE] = {.name = "distance", .value = 1, .min = 1, .max = 64, .meaning = "Strides to the first"}},
    .counters = {[STEADY_LOADS] = {"steady_loads", "Loads whose stride repeated"}},
    .state_bytes = ENTRIES * sizeof(Entry),
    .is_thread_safe = true,
    .l1_prefetch = prefetch);
