/* A register-file cache in place of the reuse cache. Each warp keeps its latest registers, read or written,
 * and a hit needs no read of a bank.
 *     smsim sweep --plugin register_cache.c --vary register_cache.entries=0,2,6,16 INPUT */
#include <smsim_policy.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRIES };   /* parameters */
enum { EVICTIONS }; /* counters */
enum { MAX_ENTRIES = 64 };

typedef struct {
    uint8_t registers[MAX_ENTRIES]; /* the most recently used first */
    size_t count;
} Cache;

typedef struct {
    Cache *by_warp;
} State;

static void start(SmsimUnit *sm)
{
    State *state = sm->state;
    state->by_warp = calloc((size_t)sm->key(sm, "sm.max_threads") / 32, sizeof(Cache));
}

static void finish(SmsimUnit *sm)
{
    free(((State *)sm->state)->by_warp);
}

static void use(SmsimUnit *sm, Cache *cache, uint8_t reg)
{
    const uint8_t *found = memchr(cache->registers, reg, cache->count);
    if (!found && cache->count < (size_t)sm->parameters[ENTRIES])
        cache->count++;
    else if (!found && cache->count)
        sm->counters[EVICTIONS]++;
    if (!cache->count)
        return;
    memmove(cache->registers + 1, cache->registers,
            found ? (size_t)(found - cache->registers) : cache->count - 1);
    cache->registers[0] = reg;
}

static uint64_t read_registers(SmsimUnit *sm, const SmsimOperands *operands)
{
    Cache *cache = &((State *)sm->state)->by_warp[operands->warp_slot];
    if (operands->is_new_warp)
        cache->count = 0;
    uint64_t hits = 0;
    for (uint32_t i = 0; i < operands->source_count; i++)
        hits |= (uint64_t)(memchr(cache->registers, operands->sources[i], cache->count) != NULL) << i;
    for (uint32_t i = 0; i < operands->source_count; i++)
        use(sm, cache, operands->sources[i]);
    for (uint32_t i = 0; i < operands->destination_count; i++)
        use(sm, cache, operands->destinations[i]);
    return hits;
}

// clang-format off
SMSIM_PLUGIN(
    .name = "register_cache",
    .parameters = {
        [ENTRIES] = {.name = "entries", .value = 6, .min = 0, .max = MAX_ENTRIES,
                     .meaning = "Registers kept for each warp"}},
    .counters = {[EVICTIONS] = {"evictions", "Registers that made room for another"}},
    .state_bytes = sizeof(State),
    .is_thread_safe = true,
    .start = start,
    .finish = finish,
    .read_registers = read_registers);
