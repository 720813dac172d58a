/* On a miss in L1, fetch the same sectors of the next lines too. */
#include <smsim_policy.h>

enum { LINES };  /* parameters */
enum { MISSES }; /* counters */

static void prefetch(SmsimUnit *sm, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    if (!access->missed)
        return;
    sm->counters[MISSES]++;
    for (uint64_t i = 1; i <= (uint64_t)sm->parameters[LINES]; i++)
        smsim_prefetch(prefetches, access->address + i * SMSIM_LINE_BYTES, access->sectors);
}

// clang-format off
SMSIM_PLUGIN(
    .name = "next_line",
    .parameters = {[LINES] = {.name = "lines", .value = 1, .min = 0, .max = 32, .meaning = "Lines to fetch"}},
    .counters = {[MISSES] = {"misses", "Lines in which a load missed"}},
    .l1_prefetch = prefetch);
