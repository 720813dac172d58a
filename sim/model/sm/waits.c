/* All that a warp can wait for before it is ready to issue, in the order in which the hardware meets it.
 *
 * A wait NAME is a row of WAITS and two functions.
 *
 * NAME_applies says whether the wait lies between two instructions. Its answer may be computed once, when
 * the kernel is loaded, so it must depend only on those two and the configuration.
 *
 * NAME_wait says when the wait ends, and what its cycles are charged to. It is asked once for each
 * instruction that it applies to, and again after each wake if it parked the warp.
 *
 * Every path through the issue stage, observed or not, takes exactly the waits that apply. */
#include "sim/model/sm/waits.h"

#include "sim/model/sm/accounts.h"
#include "sim/model/sm/barrier.h"
#include "sim/model/sm/constant.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/effects.h"
#include "sim/model/sm/fetch.h"
#include "sim/model/sm/mbarrier.h"
#include "sim/model/sm/warpgroup.h"

#define WAITS(X)                                                                                             \
    X(issue_gap)        /* the stall count of the instruction just issued */                                 \
    X(hold)             /* a sleep, a fence or a barrier whose end is known */                               \
    X(taken_branch)     /* until its target can be fetched */                                                \
    X(reconvergence)    /* of the lanes that a branch may have parted */                                     \
    X(release)          /* by a barrier, or by another unit */                                               \
    X(fenced_stores)    /* to reach L2 */                                                                    \
    X(drain)            /* of an exited warp's memory operations */                                          \
    X(instruction)      /* to be fetched */                                                                  \
    X(warpgroup)        /* until its other warps have issued the products that it is about to wait for */    \
    X(scoreboard)       /* or dependence counters: the results that the next instruction needs */            \
    X(constant_operand) /* to be in the constant cache */                                                    \
    X(mbarrier_phase)   /* for a try_wait that would fail */

typedef struct {
    const TimedInstr *issued; /* NULL at the warp's start */
    const TimedInstr *next;   /* NULL at its end */
    const GpuConfig *config;
} Pair;

typedef struct {
    Cycle until; /* NEVER parks the warp; 0 is no wait */
    Stall stall;
    Parked woken_by; /* for a wait that can park */
} Wait;

/* What a wait is asked about. warp->instr is the next instruction, unless the warp has ended. */
typedef struct {
    Sm *sm;
    Warp *warp;
    const TimedInstr *issued;
    Cycle now;
} WaitingWarp;

static bool issue_gap_applies(Pair pair)
{
    return pair.issued;
}

static Wait issue_gap_wait(WaitingWarp it)
{
    return (Wait){it.now + it.issued->issue_gap_cycles, STALL_WAIT, PARKED_NOT};
}

static bool hold_applies(Pair pair)
{
    return pair.issued && effects_can_hold_warp(pair.issued);
}

static Wait hold_wait(WaitingWarp it)
{
    return (Wait){it.warp->hold_until, it.warp->hold_stall, PARKED_NOT};
}

static bool taken_branch_applies(Pair pair)
{
    return pair.issued && pair.next && pair.issued->may_branch && pair.next->pc != pair.issued->next_pc;
}

static Wait taken_branch_wait(WaitingWarp it)
{
    it.warp->fetch_from = it.now + it.sm->config->latency_taken_branch_cycles;
    return (Wait){it.warp->fetch_from, STALL_BRANCH_RESOLVING, PARKED_NOT};
}

static bool reconvergence_applies(Pair pair)
{
    return pair.issued && pair.issued->sass->opcode->flags & SASS_RECONVERGES &&
           pair.config->latency_reconvergence_cycles > pair.issued->issue_gap_cycles;
}

static Wait reconvergence_wait(WaitingWarp it)
{
    return (Wait){it.now + it.sm->config->latency_reconvergence_cycles, STALL_BRANCH_RESOLVING, PARKED_NOT};
}

static bool release_applies(Pair pair)
{
    return hold_applies(pair);
}

static Wait release_wait(WaitingWarp it)
{
    return (Wait){it.warp->is_blocked ? NEVER : 0, it.warp->hold_stall, PARKED_ON_RELEASE};
}

static bool fenced_stores_applies(Pair pair)
{
    return pair.issued && pair.issued->class == SASS_FENCE;
}

static Wait fenced_stores_wait(WaitingWarp it)
{
    it.warp->fencing &= it.warp->stores_in_flight != 0;
    return (Wait){it.warp->fencing ? NEVER : 0, STALL_MEMBAR, PARKED_ON_MEMORY};
}

static bool drain_applies(Pair pair)
{
    return !pair.next;
}

/* An exited warp leaves its block's barriers at once, without waiting for its memory operations. */
static Wait drain_wait(WaitingWarp it)
{
    barrier_leave(it.sm, it.warp, it.now);
    return (Wait){it.warp->loads_in_flight ? NEVER : it.warp->drained, STALL_DRAIN, PARKED_ON_MEMORY};
}

/* Within a cache line, a warp that issues one instruction a cycle cannot outrun a buffer that has more
 * entries than a fetch takes cycles. */
static bool instruction_applies(Pair pair)
{
    const GpuConfig *config = pair.config;
    bool fetch_keeps_up =
        config->sm_dispatch_units == 1 && config->icache_fetch_cycles < config->icache_buffer_entries;
    return pair.next && (!pair.issued || !fetch_keeps_up || taken_branch_applies(pair) ||
                         pair.issued->pc / CODE_LINE_BYTES != pair.next->pc / CODE_LINE_BYTES);
}

static Wait instruction_wait(WaitingWarp it)
{
    return (Wait){fetch_instruction(it.sm, it.warp, it.now), STALL_NO_INSTRUCTION, PARKED_ON_CODE};
}

static bool warpgroup_applies(Pair pair)
{
    return pair.next && pair.next->waited_ring == PRODUCT_RING;
}

static Wait warpgroup_wait(WaitingWarp it)
{
    return (Wait){warpgroup_holds_back(it.warp) ? NEVER : 0, STALL_GMMA, PARKED_ON_WARPGROUP};
}

static bool scoreboard_applies(Pair pair)
{
    return pair.next && dependences_exist(pair.next);
}

static Wait scoreboard_wait(WaitingWarp it)
{
    Slot longest = dependences_check(it.warp, it.sm->config);
    return (Wait){slot_free_cycle(longest), slot_stall(longest), PARKED_ON_MEMORY};
}

/* An LDC looks its constant up after it has issued. */
static bool constant_operand_applies(Pair pair)
{
    return pair.next && pair.next->sass->has_constant && pair.next->class != SASS_CONSTANT_LOAD;
}

static Wait constant_operand_wait(WaitingWarp it)
{
    return (Wait){constant_operand_ready(it.sm, it.warp, it.now), STALL_IMC_MISS, PARKED_ON_CODE};
}

static bool mbarrier_phase_applies(Pair pair)
{
    return pair.next && pair.next->sass->async == ASYNC_TRY_WAIT;
}

static Wait mbarrier_phase_wait(WaitingWarp it)
{
    return (Wait){mbarrier_holds_back(it.sm, it.warp, it.now) ? NEVER : 0, STALL_LONG_SCOREBOARD,
                  PARKED_ON_MBARRIER};
}

/* All that follows is derived from the list. */

#define NUMBER(name) WAIT_##name,
enum { WAITS(NUMBER) WAIT_COUNT };
_Static_assert(WAIT_COUNT <= 8 * sizeof(WaitSet), "a bit for each wait");

WaitSet waits_between(const TimedInstr *issued, const TimedInstr *next, const GpuConfig *config)
{
    Pair pair = {issued, next, config};
    uint64_t waits = 0;
#define ADD_IF_IT_APPLIES(name) waits |= name##_applies(pair) ? bit(WAIT_##name) : 0;
    WAITS(ADD_IF_IT_APPLIES)
    return (WaitSet)waits;
}

/* Returns false if the warp parks. `waits_left` includes this one. */
static IN_LINE bool take(WaitingWarp it, Wait wait, WaitSet waits_left, bool is_observed)
{
    if (wait.woken_by && wait.until == NEVER) {
        it.warp->waits_left = waits_left;
        it.warp->parked_after = it.issued;
        warp_park(it.warp, wait.woken_by, wait.stall);
        return false;
    }
    accounts_charge_wait(it.sm, it.warp, wait.until, wait.stall, is_observed);
    return true;
}

static IN_LINE bool take_each(WaitingWarp it, WaitSet waits, bool is_observed)
{
#define TAKE(name)                                                                                           \
    if (waits & (WaitSet)bit(WAIT_##name) &&                                                                 \
        !take(it, name##_wait(it), waits & (WaitSet)~low_bits(WAIT_##name), is_observed))                    \
        return false;
    WAITS(TAKE)
    return true;
}

/* Most instructions have only the first wait. Given that set as a constant, the compiler drops the tests for
 * the others. */
bool waits_take(Sm *sm, Warp *warp, const TimedInstr *issued, WaitSet waits, Cycle now, bool is_observed)
{
    enum { ONLY_THE_FIRST = 1 };
    WaitingWarp it = {sm, warp, issued, now};
    return waits == ONLY_THE_FIRST ? take_each(it, ONLY_THE_FIRST, is_observed)
                                   : take_each(it, waits, is_observed);
}
