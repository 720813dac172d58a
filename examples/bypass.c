/* Keeps streaming loads out of L1, by their PC. Either name the instruction, as --per-instruction lists it,
 * or let each SM learn which loads bring in lines that are not used again.
 *     smsim run --plugin bypass.c --set bypass.pc=0x120 INPUT */
#include <smsim_policy.h>

enum { PC, MIN_REUSE_PERCENT };
enum { ENTRIES = 256, TRAINING_LINES = 64, PROBE_INTERVAL = 32 };

typedef struct {
    uint64_t misses;
    uint64_t lines;  /* that it brought in */
    uint64_t reused; /* of those */
} History;

static uint64_t entry_of(uint32_t pc)
{
    return pc / 8 % ENTRIES;
}

static SmsimInsertion insert(SmsimUnit *sm, const SmsimAccess *access)
{
    if (sm->parameters[PC] >= 0)
        return access->pc == sm->parameters[PC] ? SMSIM_BYPASS : SMSIM_INSERT;
    History *history = (History *)sm->state + entry_of(access->pc);
    /* Some lines are always let in, or a load that starts to be reused would never be found out. */
    if (history->lines < TRAINING_LINES || ++history->misses % PROBE_INTERVAL == 0)
        return SMSIM_INSERT;
    double reuse_percent = 100.0 * (double)history->reused / (double)history->lines;
    return reuse_percent < sm->parameters[MIN_REUSE_PERCENT] ? SMSIM_BYPASS : SMSIM_INSERT;
}

/* A line's note is the entry of the load that brought it in, plus one, until its first hit. */
static void touch(SmsimUnit *sm, const SmsimAccess *access, SmsimLine *line, bool is_hit)
{
    History *table = sm->state;
    if (!is_hit) {
        table[entry_of(access->pc)].lines++;
        line->note = entry_of(access->pc) + 1;
    } else if (line->note) {
        table[line->note - 1].reused++;
        line->note = 0;
    }
}

// clang-format off
SMSIM_PLUGIN(
    .name = "bypass",
    .parameters = {
        [PC] = {.name = "pc", .value = -1, .min = -1, .max = UINT32_MAX,
                .meaning = "The load that bypasses L1; -1 learns which should"},
        [MIN_REUSE_PERCENT] = {.name = "min_reuse_percent", .value = 10, .min = 0, .max = 100, .is_real = true,
                               .meaning = "A load bypasses if fewer of its lines are hit again"}},
    .state_bytes = ENTRIES * sizeof(History),
    .is_thread_safe = true,
    .l1_insert = insert,
    .l1_touch = touch);
