/* Branches, calls and convergence. */
#include "isa/exec/decoder.h"
#include "isa/exec/external.h"
#include "isa/exec/lanes.h"
#include "isa/exec/tensor_memory.h"

/* Hardware switches paths on a timer too, so a loop that never yields cannot starve the others. */
enum { TIME_SLICE_BRANCHES = 4096 };
enum { BRANCH_PLAIN, BRANCH_IF_UNIFORM, BRANCH_IF_CONVERGED, BRANCH_IF_DIVERGED };

static uint32_t take_convergence_barrier(Decoder *d)
{
    const char *name = next_operand(d);
    uint64_t number = 0;
    if (name[0] != 'B' || !text_to_u64(name + 1, &number) || number >= CONVERGENCE_BARRIERS)
        decode_problem(d, "the operand %s of %s", name, d->opcode);
    d->next_operand++;
    return (uint32_t)number % CONVERGENCE_BARRIERS;
}

static void take_second_guard(Decoder *d)
{
    if (next_is_predicate(d))
        take_predicate(d);
}

static uint32_t passing(const ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    return lanes & read_predicate(warp, in->predicates[0]);
}

static void run_bra(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    lanes = passing(warp, in, lanes);
    if (!lanes)
        return;
    if (lanes == warp->active && !warp->split_count) {
        warp->index = in->value;
        return;
    }
    bool backward = in->value < warp->index;
    flow_branch(warp, lanes, in->value);
    if (backward && warp->split_count && ++warp->backward_branches % TIME_SLICE_BRANCHES == 0)
        flow_yield(warp);
}

/* These send all active lanes the same way. Lanes that fail the guard count as having diverged. */
static void run_bra_together(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t needed = in->kind == BRANCH_IF_UNIFORM
                          ? warp->active
                          : warp->active | (source(warp, in, 0)->u[0] & warp->alive);
    if (in->flags ? passing(warp, in, lanes) != 0
                  : (passing(warp, in, lanes) == needed) != (in->kind == BRANCH_IF_DIVERGED))
        warp->index = in->value;
}

static void decode_bra(Decoder *d)
{
    d->in->kind = (uint32_t)take_choice(d, "|U|CONV|DIV", BRANCH_PLAIN);
    d->in->flags = d->in->kind == BRANCH_IF_UNIFORM && take_modifier(d, "ANY");
    take_second_guard(d);
    if (d->in->kind != BRANCH_PLAIN && next_operand(d)[0] != '`')
        take_source(d, AS_INTEGER);
    else
        imply_source(d, UINT32_MAX);
    /* "~URZ" is how all lanes are written. */
    if (d->in->sources[0].flip && d->in->sources[0].file == FILE_POOL) {
        d->sources_taken = 0;
        imply_source(d, UINT32_MAX);
    } else if (d->in->sources[0].flip) {
        decode_problem(d, "an inverted mask of BRA");
    }
    d->in->value = take_target(d);
    d->in->steers = d->in->kind != BRANCH_PLAIN;
    d->in->run = d->in->steers ? run_bra_together : run_bra;
}

/* Goes to address.offset plus a 64-bit register, lane by lane. */
static void run_jump(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *targets = source(warp, in, 0);
    for (uint32_t left = passing(warp, in, lanes); left;) {
        uint32_t first = lowest_bit(left);
        uint32_t together = 0;
        EACH_LANE (i)
            together |= wide_lane(targets, i) == wide_lane(targets, first) ? lane_bit(i) : 0;
        together &= left;
        left &= ~together;
        uint64_t address = wide_lane(targets, first) + (uint64_t)in->address.offset;
        uint32_t index = exec_program_index(warp->launch->program, address);
        if (index != NO_INSTRUCTION)
            flow_set_aside(warp, (Split){.lanes = together, .index = index});
        else if (!external_call(warp, in, together, address))
            exec_fault(warp, in, first, "Check the function pointers, and the stack for overruns.",
                       "a jump to %#llx, where there is no code", (unsigned long long)address);
    }
    flow_continue(warp);
}

static void decode_jump(Decoder *d)
{
    bool relative = take_choice(d, "ABS|REL", d->opcode[0] == 'B') == 1;
    skip_modifiers(d, "NOINC|NODEC");
    take_second_guard(d);
    if (next_operand(d)[0] != '`')
        take_source(d, AS_INTEGER_64);
    bool is_number = next_operand(d)[0] != '`';
    uint64_t base = next_operand(d)[0] ? take_code_address(d) : 0;
    if (relative && is_number)
        base += exec_program_address(d->program, d->index) + INSTRUCTION_BYTES;
    d->in->address.offset = (int64_t)base;
    d->in->run = run_jump;
}

static void run_exit(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    lanes = passing(warp, in, lanes);
    warp->active &= ~lanes;
    warp->alive &= ~lanes;
    if (!warp->alive) {
        barrier_leave_block(warp);
        if (warp->block->tensor_memory && !warp->block->running)
            tensor_memory_check_freed(warp, in, lowest_bit(lanes));
    } else if (warp->split_count) {
        for (uint32_t barrier = 0; barrier < CONVERGENCE_BARRIERS; barrier++)
            flow_check_bsync(warp, barrier);
        flow_check_warpsync(warp);
        flow_continue(warp);
    }
}

static void decode_exit(Decoder *d)
{
    take_second_guard(d);
    d->in->run = run_exit;
}

static void run_bssy(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    warp->convergence[in->value] |= passing(warp, in, lanes);
}

static void run_bsync(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    lanes = passing(warp, in, lanes);
    if (lanes == warp->active && (warp->convergence[in->value] & warp->alive & ~lanes) == 0) {
        warp->convergence[in->value] = 0;
        return;
    }
    warp->convergence[in->value] |= lanes;
    flow_set_aside(warp, (Split){lanes, warp->index, SPLIT_AT_BSYNC, in->value});
    flow_check_bsync(warp, in->value);
    flow_continue(warp);
}

static void run_break(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    warp->convergence[in->value] &= ~passing(warp, in, lanes);
    flow_check_bsync(warp, in->value);
}

static void decode_convergence(Decoder *d)
{
    static const Operation operations[] = {run_bssy, run_bsync, run_break};
    d->in->run = operations[position_among(d->opcode, "BSSY|BSYNC|BREAK")];
    skip_modifiers(d, "RECONVERGENT|RELIABLE"); /* what the compiler has proved about the lanes */
    take_second_guard(d);
    d->in->value = take_convergence_barrier(d);
    if (d->in->run == run_bssy) /* the address is for debuggers: lanes go on from their BSYNC */
        take_code_address(d);
}

enum { FROM_BARRIER = 1, TO_BARRIER = 2, CLEARS = 4 };

static void run_bmov(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t mask = in->flags & FROM_BARRIER ? warp->convergence[in->other_value]
                                             : source(warp, in, 0)->u[lowest_bit(lanes)];
    if (in->flags & CLEARS)
        warp->convergence[in->other_value] = 0;
    if (in->flags & TO_BARRIER)
        warp->convergence[in->value] = mask;
    else
        put_same(warp, in, mask, lanes);
}

static void decode_bmov(Decoder *d)
{
    ExecInstr *in = d->in;
    take_choice(d, "32", -1);
    in->flags = take_modifier(d, "CLEAR") ? CLEARS : 0;
    if (next_operand(d)[0] == 'B') {
        in->flags |= TO_BARRIER;
        in->value = take_convergence_barrier(d);
    } else {
        take_result(d, 1);
    }
    if (next_operand(d)[0] == 'B') {
        in->flags |= FROM_BARRIER;
        in->other_value = take_convergence_barrier(d);
    } else {
        take_source(d, AS_BITS);
    }
    in->run = run_bmov;
}

static void run_warpsync(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (!warp->split_count && in->kind == WARPSYNC_PLAIN && lanes == warp->active)
        return;
    const Lanes *masks = source(warp, in, 0);
    while (lanes) {
        uint32_t mask = masks->u[lowest_bit(lanes)];
        uint32_t together = lanes_equal_to(masks, mask) & lanes;
        flow_set_aside(warp, (Split){together, warp->index, SPLIT_AT_WARPSYNC, mask});
        lanes &= ~together;
    }
    flow_check_warpsync(warp);
    flow_continue(warp);
}

static void decode_warpsync(Decoder *d)
{
    d->in->kind = (uint32_t)take_choice(d, "|EXCLUSIVE|COLLECTIVE", WARPSYNC_PLAIN);
    if (take_modifier(d, "ALL"))
        imply_source(d, UINT32_MAX);
    else
        take_source(d, AS_BITS);
    if (d->in->kind == WARPSYNC_COLLECTIVE)
        d->in->value = take_target(d);
    d->in->run = run_warpsync;
}

static void run_endcollective(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)in;
    while (lanes) {
        Split split = {.index = warp->after_collective[lowest_bit(lanes)]};
        EACH_LANE (i)
            split.lanes |= warp->after_collective[i] == split.index ? lane_bit(i) & lanes : 0;
        flow_set_aside(warp, split);
        lanes &= ~split.lanes;
    }
    flow_continue(warp);
}

static void run_yield(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (passing(warp, in, lanes))
        flow_yield(warp);
}

static void run_nanosleep(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (in->sources[0].file != FILE_POOL || in->flags)
        report_operands(warp, source(warp, in, 0)->u[lowest_bit(lanes)], 0);
    flow_yield(warp);
}

static void decode_nanosleep(Decoder *d)
{
    skip_modifiers(d, "WARP|SYNCS");
    d->in->flags = !is_digit(next_operand(d)[0]);
    take_source(d, AS_BITS);
    d->in->run = run_nanosleep;
}

static void run_trap(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    exec_fault(warp, in, lowest_bit(lanes),
               "Look for __trap(), or a grid synchronisation without a cooperative launch.",
               "the kernel trapped");
}

static void decode_trap(Decoder *d)
{
    take_choice(d, "TRAP|INT", -1);
    d->next_operand = d->operand_count;
    d->in->run = run_trap;
}

static void run_lepc(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put_same_wide(warp, in, (uint64_t)in->address.offset, lanes);
}

static void decode_lepc(Decoder *d)
{
    take_result(d, 2);
    d->in->address.offset =
        (int64_t)(next_operand(d)[0] ? take_code_address(d) : exec_program_address(d->program, d->index));
    d->in->run = run_lepc;
}

static void decode_yield(Decoder *d)
{
    take_second_guard(d);
    d->in->run = d->opcode[0] == 'Y' ? run_yield : run_endcollective;
}

void run_nothing(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)warp;
    (void)in;
    (void)lanes;
}

/* Each access takes effect at once and in order, so fences have only a cost in time.
 */
static void decode_timing_only(Decoder *d)
{
    d->modifier_count = 0;
    d->next_operand = d->operand_count;
    d->in->run = run_nothing;
}

static void run_register_count(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put_predicate(warp, in, 0, UINT32_MAX, lanes);
}

/* Every warp here has all the registers that the code names, so a claim succeeds; timing makes it wait. */
static void decode_register_count(Decoder *d)
{
    take_choice(d, "DEALLOC|TRY_ALLOC", -1);
    take_choice(d, "CTAPOOL", -1);
    take_predicate_results(d, 1);
    take_immediate(d);
    d->in->run = run_register_count;
}

const OpcodeRow control_opcodes[] = {
    {"BRA", decode_bra},
    {"BRX|BRXU|JMP|JMX|JMXU|CALL|RET", decode_jump},
    {"EXIT", decode_exit},
    {"BSSY|BSYNC|BREAK", decode_convergence},
    {"BMOV", decode_bmov},
    {"WARPSYNC", decode_warpsync},
    {"YIELD|ENDCOLLECTIVE", decode_yield},
    {"NANOSLEEP", decode_nanosleep},
    {"BPT", decode_trap},
    {"USETMAXREG", decode_register_count},
    {"LEPC|ULEPC", decode_lepc},
    {"NOP|MEMBAR|FENCE|ERRBAR|CGAERRBAR|TEXDEPBAR|PMTRIG|PREEXIT|ACQBULK|ACQSHMINIT|UVIRTCOUNT|"
     "UTMACCTL",
     decode_timing_only},
    {0},
};
