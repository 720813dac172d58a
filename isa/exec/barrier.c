/* A block's named barriers. They complete by the same rules as in the timing model. */
#include "isa/exec/cluster.h"
#include "isa/exec/lanes.h"

enum { REDUCE_NONE, REDUCE_POPC, REDUCE_AND, REDUCE_OR };
enum { ARRIVE_ONLY = 1, HAS_REGISTERS = 2, BOTH_IN_ONE_REGISTER = 4 };

static void release_if_complete(ExecBlock *block, ExecBarrier *barrier)
{
    if (!barrier->arrived || !((barrier->expected && barrier->arrivals >= barrier->expected) ||
                               (block->running & ~barrier->arrived) == 0))
        return;
    uint32_t result = barrier->reduction == REDUCE_AND ? barrier->votes == barrier->voters : barrier->votes;
    for (uint64_t waiting = barrier->waiting; waiting;) {
        ExecWarp *warp = &block->warps[take_lowest_bit(&waiting)];
        warp->at_barrier = false;
        warp->barrier_result = result;
    }
    *barrier = (ExecBarrier){0};
    block->open_barriers &= ~(1U << (barrier - block->barriers));
}

void barrier_check_warpgroup(const ExecWarp *warp)
{
    ExecBlock *block = warp->block;
    uint32_t least = UINT32_MAX;
    EACH_OF (other, block->running & warpgroup_of(warp->number))
        least = min_u32(least, block->warps[other].product_groups);
    EACH_OF (waiting, block->waiting_for_warpgroup & warpgroup_of(warp->number)) {
        if (block->warps[waiting].awaited_product_groups <= least) {
            block->warps[waiting].at_barrier = false;
            block->waiting_for_warpgroup &= ~(1U << waiting);
        }
    }
}

void barrier_await_warpgroup(ExecWarp *warp, uint32_t product_groups)
{
    warp->awaited_product_groups = product_groups;
    warp->at_barrier = true;
    warp->block->waiting_for_warpgroup |= 1U << warp->number;
    barrier_check_warpgroup(warp);
}

void barrier_leave_block(ExecWarp *warp)
{
    ExecBlock *block = warp->block;
    block->running &= ~(1U << warp->number);
    EACH_OF (id, block->open_barriers)
        release_if_complete(block, &block->barriers[id]);
    if (block->waiting_for_warpgroup)
        barrier_check_warpgroup(warp);
    if (block->cluster)
        cluster_count_arrivals(block);
}

static bool others_are_about_to_arrive(const ExecWarp *warp)
{
    for (uint32_t i = 0; i < warp->split_count; i++) {
        if (warp->splits[i].state == SPLIT_BEFORE_BARRIER)
            return true;
    }
    return false;
}

static void run_bar(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t id = source(warp, in, 0)->u[lowest_bit(lanes)] % SASS_BARRIERS;
    uint32_t threads =
        source(warp, in, 1)->u[lowest_bit(lanes)] >> (in->flags & BOTH_IN_ONE_REGISTER ? 16 : 0) & 0xfff;
    ExecBarrier *barrier = &warp->block->barriers[id];
    barrier->reduction = in->kind;
    barrier->voters += bit_count(lanes);
    barrier->votes += bit_count(lanes & read_predicate(warp, in->predicates[0]));
    /* A warp whose lanes come by different BAR instructions arrives once, with the last of them. */
    if (others_are_about_to_arrive(warp)) {
        warp->outcome.lanes = 0;
        flow_set_aside(warp, (Split){warp->active, warp->index, SPLIT_AFTER_BARRIER, 0});
        flow_continue(warp);
        return;
    }
    if (warp->split_count)
        flow_release(warp, SPLIT_AFTER_BARRIER);
    if (in->flags & HAS_REGISTERS)
        report_operands(warp, id, threads);
    warp->block->open_barriers |= 1U << id;
    barrier->arrived |= 1U << warp->number;
    barrier->arrivals++;
    barrier->expected = divide_up(threads, WARP_LANES);
    warp->at_barrier = !(in->flags & ARRIVE_ONLY);
    barrier->waiting |= (uint32_t)warp->at_barrier << warp->number;
    release_if_complete(warp->block, barrier);
}

/* __syncthreads, which names its barrier and no count. */
static void run_plain_bar(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (warp->split_count) {
        run_bar(warp, in, lanes);
        return;
    }
    ExecBlock *block = warp->block;
    uint32_t id = source(warp, in, 0)->u[0] % SASS_BARRIERS, own = 1U << warp->number;
    ExecBarrier *barrier = &block->barriers[id];
    block->open_barriers |= 1U << id;
    barrier->reduction = barrier->expected = 0;
    barrier->arrived |= own;
    barrier->waiting |= own;
    barrier->arrivals++;
    warp->at_barrier = true;
    if (!(block->running & ~barrier->arrived))
        release_if_complete(block, barrier);
}

static void decode_bar(Decoder *d)
{
    ExecInstr *in = d->in;
    int mode = take_choice(d, "SYNC|ARV|RED", -1);
    in->kind = mode == 2 ? (uint32_t)take_choice(d, "|POPC|AND|OR", -1) : REDUCE_NONE;
    skip_modifiers(d, "DEFER_BLOCKING");
    take_source(d, AS_BITS);
    bool has_count = next_operand(d)[0] && !next_is_predicate(d);
    if (has_count)
        take_source(d, AS_BITS);
    else
        imply_source(d, 0);
    if (in->kind != REDUCE_NONE)
        take_predicate(d);
    int registers = (in->sources[0].file != FILE_POOL) + (in->sources[1].file != FILE_POOL);
    in->flags = (mode == 1 ? ARRIVE_ONLY : 0U) | (registers ? HAS_REGISTERS : 0U) |
                (registers == 2 ? BOTH_IN_ONE_REGISTER : 0U);
    in->is_barrier = true;
    in->run = has_count || in->flags || in->kind ? run_bar : run_plain_bar;
}

static void run_b2r(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put_same(warp, in, warp->barrier_result, lanes);
    put_predicate(warp, in, 0, warp->barrier_result ? UINT32_MAX : 0, lanes);
}

static void decode_b2r(Decoder *d)
{
    take_choice(d, "RESULT", -1);
    take_result(d, 1);
    take_predicate_results(d, 1);
    d->in->run = run_b2r;
}

const OpcodeRow barrier_opcodes[] = {{"BAR", decode_bar}, {"B2R", decode_b2r}, {0}};
