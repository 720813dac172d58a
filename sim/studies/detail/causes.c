#include "sim/studies/detail/causes.h"

/* A consumer in another pipe, or a guard, gets a fixed-latency result a little after it is ready. */
enum { LONGEST_FORWARDING_CYCLES = 32 };

bool slot_list_has(SlotList list, uint16_t slot)
{
    for (uint32_t i = 0; i < list.count; i++) {
        if (list.slots[i] == slot)
            return true;
    }
    return false;
}

/* A result that comes `in_order` may be overwritten without a wait. */
static bool holds_back(SlotList held, const TimedInstr *waiter, bool in_order)
{
    for (uint32_t i = 0; i < held.count; i++) {
        uint16_t slot = held.slots[i];
        if (slot == waiter->guard_slot || slot_list_has(waiter->needs, slot) ||
            (!in_order && slot_list_has(waiter->overwrites, slot)))
            return true;
    }
    return false;
}

bool result_can_stall(const TimedInstr *earlier, const TimedInstr *waiter, Stall stall)
{
    return earlier->result_stall == stall &&
           holds_back(earlier->writes, waiter, stall == STALL_WAIT || earlier->holder == waiter->holder);
}

/* Returns how this earlier instruction could have caused the wait, and sets when it stopped doing so. */
static Cause link_to(const IssueRecord *issue, const WaitRecord *wait, Cycle *until)
{
    const TimedInstr *earlier = issue->instr;
    *until = issue->ready;
    if (wait->stall == STALL_DRAIN)
        return earlier->result_stall == STALL_LONG_SCOREBOARD ? CAUSE_RESULT : CAUSE_NONE;
    if (result_can_stall(earlier, wait->instr, wait->stall))
        return CAUSE_RESULT;
    /* A DEPBAR lets its latest groups stay in flight, so a group that ends after the wait is not its cause.
     */
    if (earlier->ring != NO_RING && earlier->ring == wait->instr->waited_ring && issue->ready <= wait->until)
        return CAUSE_GROUP;
    *until = issue->sources_read;
    return holds_back(earlier->releases, wait->instr, false) ? CAUSE_SOURCES : CAUSE_NONE;
}

static void find_last_to_finish(WaitRecord *wait, const WarpRecord *warp)
{
    Cycle slack = wait->stall == STALL_WAIT ? LONGEST_FORWARDING_CYCLES : 0;
    Cycle latest = wait->from - min_u64(wait->from, slack);
    for (size_t i = warp->issue_count; i-- && warp->issue_count - i <= ISSUES_LOOKED_BACK;) {
        const IssueRecord *issue = &warp->issues[i];
        Cycle until = max_u64(issue->ready, issue->sources_read);
        Cause cause = until > latest ? link_to(issue, wait, &until) : CAUSE_NONE;
        if (cause != CAUSE_NONE && until > latest) {
            latest = until;
            wait->cause = cause;
            wait->producer = (uint32_t)i;
        }
    }
}

static void blame_previous(WaitRecord *wait, const WarpRecord *warp, Cause cause)
{
    wait->cause = cause;
    wait->producer = (uint32_t)warp->issue_count - 1;
}

void cause_find(WaitRecord *wait, const WarpRecord *warp, bool saturated)
{
    bool needs_request = wait->stall == STALL_LG_THROTTLE || wait->stall == STALL_TEX_THROTTLE ||
                         (wait->stall == STALL_MIO_THROTTLE && wait->instr->gate == GATE_CONSTANT);
    wait->cause = saturated && needs_request ? CAUSE_SATURATION : CAUSE_NONE;
    wait->producer = NO_RECORD;
    if (!warp->issue_count)
        return;
    const IssueRecord *previous = &warp->issues[warp->issue_count - 1];
    switch (wait->stall) {
    case STALL_WAIT:
        if (wait->until <= previous->cycle + previous->instr->issue_gap_cycles)
            blame_previous(wait, warp, CAUSE_GAP);
        else
            find_last_to_finish(wait, warp);
        break;
    case STALL_SHORT_SCOREBOARD:
    case STALL_LONG_SCOREBOARD:
    case STALL_GMMA:
    case STALL_DRAIN: find_last_to_finish(wait, warp); break;
    case STALL_BARRIER:
    case STALL_MEMBAR:
    case STALL_BRANCH_RESOLVING:
    case STALL_SLEEPING: blame_previous(wait, warp, CAUSE_ITSELF); break;
    default: break;
    }
}

const char *cause_name(Cause cause)
{
    static const char *const names[] = {"none", "gap", "result", "sources", "group", "itself", "saturation"};
    return names[cause];
}
