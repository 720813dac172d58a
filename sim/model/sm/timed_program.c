#include "sim/model/sm/timed_program.h"

#include "base/alloc.h"
#include "base/tallies.h"
#include "sim/model/sm/effects.h"
#include "sim/model/sm/grid_signals.h"
#include "sim/model/sm/lsu.h"
#include "sim/model/sm/register_file.h"
#include "sim/model/sm/waits.h"

#include <string.h>

enum { SLOT_LISTS = 4, MAX_INSTRUCTION_SLOTS = 3 * (SASS_MAX_RESULTS + SASS_MAX_SOURCES) * SASS_RZ };

typedef struct {
    uint16_t slots[MAX_INSTRUCTION_SLOTS];
    uint32_t count;
    uint32_t ends[SLOT_LISTS]; /* of needs, overwrites, writes and releases */
} SlotDraft;

typedef enum { VALUE_SLOT, READER_SLOT } RegisterSlot;

static uint16_t number_slots(TimedProgram *timed, uint16_t *first, uint32_t count)
{
    if (*first == 0) {
        *first = (uint16_t)timed->slot_count;
        timed->slot_count += count;
    }
    return *first;
}

static uint16_t register_slot(TimedProgram *timed, uint32_t reg, RegisterSlot which)
{
    return (uint16_t)(number_slots(timed, &timed->register_slots[reg], 2) + which);
}

static void add_registers(TimedProgram *timed, SlotDraft *draft, const SassOperand *operands, size_t count,
                          RegisterSlot which)
{
    for (size_t i = 0; i < count; i++) {
        for (uint32_t r = 0; r < operands[i].count && !sass_is_constant_register(operands[i].reg); r++)
            draft->slots[draft->count++] = register_slot(timed, operands[i].reg + r, which);
    }
}

static void add_counters(TimedProgram *timed, SlotDraft *draft, uint64_t mask)
{
    for (mask &= low_bits(SASS_COUNTERS); mask;)
        draft->slots[draft->count++] = number_slots(timed, &timed->counter_slots[take_lowest_bit(&mask)], 1);
}

static bool reads_sources_late(const TimedInstr *instr)
{
    return instr->pipe == PIPE_LSU || instr->pipe == PIPE_TEX;
}

static bool follows_issue_hints(const TimedProgram *timed)
{
    const GpuConfig *config = timed->config;
    bool suit = sass_generation(config_sm_version(config))->scheduling == SCHEDULING_HINTS;
    return timed->program->has_issue_hints &&
           (config->sm_dependences == DEPENDENCES_AUTO ? suit
                                                       : config->sm_dependences == DEPENDENCES_CONTROL_BITS);
}

/* Some counters count groups of asynchronous operations. Returns the ring of those groups, or NO_RING. */
static uint8_t ring_of_groups(const TimedProgram *timed, const SassInstr *sass, uint64_t counters)
{
    if (sass->class == SASS_COUNTER_WAIT && sass->group == GROUP_OF_PRODUCTS)
        return PRODUCT_RING;
    return timed->copy_counters & counters   ? COPY_RING
           : timed->bulk_counters & counters ? BULK_RING
                                             : NO_RING;
}

static void bind_scoreboard(TimedProgram *timed, TimedInstr *instr, const RetimedInstr *retimed,
                            SlotDraft *draft)
{
    const SassInstr *sass = instr->sass;
    add_registers(timed, draft, sass->sources, sass->source_count, VALUE_SLOT);
    draft->ends[0] = draft->count;
    add_registers(timed, draft, sass->results, sass->result_count, VALUE_SLOT);
    /* The memory pipe is in order, so a load cannot overwrite what an earlier instruction in it has yet to
     * read. */
    if (!reads_sources_late(instr))
        add_registers(timed, draft, sass->results, sass->result_count, READER_SLOT);
    draft->ends[1] = draft->count;
    add_registers(timed, draft, sass->results, sass->result_count, VALUE_SLOT);
    draft->ends[2] = draft->count;
    if (reads_sources_late(instr))
        add_registers(timed, draft, sass->sources, sass->source_count, READER_SLOT);
    draft->ends[3] = draft->count;

    if (!sass_is_constant_register(sass->guard))
        instr->guard_slot = register_slot(timed, sass->guard, VALUE_SLOT);
    bool redirects = instr->may_branch || sass->class == SASS_BARRIER;
    instr->issue_gap_cycles = redirects ? timed->config->latency_branch_cycles : 0;
    if (follows_issue_hints(timed))
        instr->issue_gap_cycles = retimed ? retimed->gap_cycles : sass_hint_gap(sass->control);
    /* The register scoreboard covers every other use of DEPBAR. */
    if (sass->class == SASS_COUNTER_WAIT) {
        uint8_t ring = ring_of_groups(timed, sass, bit(sass->waited_counter));
        instr->waited_ring = ring == NO_RING ? COPY_RING : ring;
    }
}

static void add_held_registers(TimedProgram *timed, SlotDraft *draft, const SassOperand *operands,
                               size_t count)
{
    for (const SassOperand *operand = operands; operand < operands + count; operand++) {
        for (uint32_t reg = operand->reg; reg < operand->reg + operand->count; reg++) {
            if (timed->retiming->is_held[reg] && !sass_is_constant_register(reg))
                draft->slots[draft->count++] = register_slot(timed, reg, VALUE_SLOT);
        }
    }
}

static void bind_control_bits(TimedProgram *timed, TimedInstr *instr, const RetimedInstr *retimed,
                              SlotDraft *draft)
{
    const SassInstr *sass = instr->sass;
    SassControl control = sass->control;
    uint64_t waits = control.wait_mask;
    bool counts = sass->class == SASS_COUNTER_WAIT;
    instr->waited_ring = ring_of_groups(timed, sass, counts ? bit(sass->waited_counter) : waits);
    counts &= instr->waited_ring == NO_RING;
    if (counts && sass->immediate > 0)
        instr->waited_ring = sass->waited_counter;
    else if (counts)
        waits |= bit(sass->waited_counter);
    if (instr->ring == NO_RING &&
        timed->counted_counters & ~(timed->copy_counters | timed->bulk_counters) & bit(control.write_counter))
        instr->ring = control.write_counter;

    add_counters(timed, draft, waits);
    if (retimed)
        add_held_registers(timed, draft, sass->sources, sass->source_count);
    if (retimed && timed->retiming->is_held[sass->guard] && !sass_is_constant_register(sass->guard))
        instr->guard_slot = register_slot(timed, sass->guard, VALUE_SLOT);
    draft->ends[0] = draft->ends[1] = draft->count;
    add_counters(timed, draft, bit(control.write_counter));
    if (retimed && retimed->held_cycles) {
        add_held_registers(timed, draft, sass->results, sass->result_count);
        instr->latency_cycles = retimed->held_cycles;
    }
    draft->ends[2] = draft->count;
    add_counters(timed, draft, bit(control.read_counter));
    draft->ends[3] = draft->count;
    instr->issue_gap_cycles = retimed ? retimed->gap_cycles
                                      : sass_control_issue_gap(control, config_sm_version(timed->config),
                                                               timed->config->latency_drain_cycles);
    instr->yield = control.yield ? NO_WARP : 0;
    /* Whatever holds a counter has a variable latency. */
    if (instr->result_stall == STALL_WAIT && control.write_counter != SASS_NO_COUNTER)
        instr->result_stall = STALL_SHORT_SCOREBOARD;
}

static bool is_read_already(const SassInstr *sass, const SassOperand *source)
{
    for (const SassOperand *earlier = sass->sources; earlier < source; earlier++) {
        if (earlier->reg == source->reg && earlier->count >= source->count)
            return true;
    }
    return false;
}

/* Variable-latency instructions read their operands later, in cycles that the others leave free. */
static void bind_register_reads(const TimedProgram *timed, TimedInstr *instr, RegisterRead *reads)
{
    const SassInstr *sass = instr->sass;
    const GpuConfig *config = timed->config;
    /* An instruction that holds its pipe for longer also has longer to read. */
    Cycle read_cycles = max_u64(config->sm_register_read_cycles, instr->interval / TICKS_PER_CYCLE);
    instr->read_time = (uint32_t)min_u64(read_cycles * BANK_TIME_PER_CYCLE, UINT32_MAX);
    for (uint32_t i = 0; i < sass->source_count && instr->result_stall == STALL_WAIT; i++) {
        const SassOperand *source = &sass->sources[i];
        if (source->reg >= SASS_RZ || is_read_already(sass, source))
            continue;
        /* Where the source has no reuse flags, assume that the compiler set every one that helps. */
        bool flagged =
            source->reuse || sass->control.reuse_mask & bit(source->slot) || !timed->program->has_reuse_flags;
        bool keeps = flagged && config->sm_reuse_cache && source->slot < SASS_OPERAND_SLOTS;
        uint32_t first_bank = config->sm_register_bank_map == BANK_MAP_KEPLER
                                  ? (source->reg & 1U) | (source->reg >> 1 & 2U)
                                  : source->reg;
        for (uint32_t part = 0; part < source->count; part++) {
            uint32_t bank = (first_bank + part) % config->sm_register_banks;
            reads[instr->read_count++] = (RegisterRead){
                .reg = (uint8_t)(source->reg + part),
                .bank = (uint8_t)bank,
                .slot = (uint8_t)min_u32(source->slot, SASS_OPERAND_SLOTS),
                .sought = (uint16_t)(part < config->sm_register_banks ? source->reg : NEVER_KEPT),
                .kept = (uint16_t)(keeps ? source->reg : NOTHING_KEPT),
            };
        }
    }
}

static bool joins_group(const SassInstr *sass)
{
    return sass->class == SASS_ASYNC_COPY || sass->mma.warpgroup || sass->async == ASYNC_BULK_STORE ||
           sass->async == ASYNC_BULK_REDUCE;
}

static void bind_unit(TimedInstr *instr, const GpuConfig *config)
{
    UnitUse use = units_use_of(instr->sass, config);
    bool is_split = config->sm_fp32_split && (use.gate == GATE_FMA || use.gate == GATE_FMA_HEAVY);
    instr->gate = use.gate;
    instr->heavy_gate = is_split ? GATE_FMA_HEAVY : use.gate;
    instr->may_take_light = is_split && use.gate == GATE_FMA;
    instr->pipe = use.unit.pipe & UINT8_MAX;
    instr->route = use.unit.route;
    instr->throttle = (uint8_t)use.unit.throttle;
    instr->interval = use.interval;
    instr->busy_time = use.busy_time;
    instr->latency_cycles = use.latency_cycles;
    instr->result_stall = use.result_stall & UINT8_MAX;
}

/* Copies the instruction and its lists into one allocation. */
static TimedInstr *keep(const TimedProgram *timed, const TimedInstr *instr, const RegisterRead *reads,
                        const SlotDraft *draft)
{
    uint32_t more_pairs = register_file_pairs(timed->config) - 1;
    uint32_t count_slots = round_up(timed->threads, 2); /* which aligns what follows */
    TimedInstr *kept =
        alloc_aligned(1, sizeof *kept + count_slots * sizeof(InstrCounts *) + more_pairs * sizeof(BankReads) +
                             instr->read_count * sizeof(RegisterRead) + draft->count * sizeof(uint16_t));
    *kept = *instr;
    BankReads *more_bank_reads = (BankReads *)(kept->counts + count_slots);
    uint16_t *slots = (uint16_t *)(more_bank_reads + more_pairs);
    SlotList *lists[SLOT_LISTS] = {&kept->needs, &kept->overwrites, &kept->writes, &kept->releases};
    for (uint32_t i = 0, from = 0; i < SLOT_LISTS; i++) {
        *lists[i] = (SlotList){slots, draft->ends[i] - from};
        while (from < draft->ends[i])
            *slots++ = draft->slots[from++];
    }
    kept->reads = memcpy(slots, reads, instr->read_count * sizeof(RegisterRead));
    kept->bank_reads = register_file_bank_reads(kept, 0);
    for (uint32_t pair = 0; pair < more_pairs; pair++)
        more_bank_reads[pair] = register_file_bank_reads(kept, pair + 1);
    kept->more_bank_reads = more_bank_reads;
    return kept;
}

static TimedInstr *bind(TimedProgram *timed, uint32_t index)
{
    const SassInstr *sass = timed->program->instrs[index];
    const RetimedInstr *retimed =
        timed->retiming && index < timed->retiming->count ? &timed->retiming->instrs[index] : NULL;
    TimedInstr instr = {
        .class = sass->class,
        .may_branch = sass->class == SASS_BRANCH || sass->syncs,
        .follower_index = NO_FOLLOWER,
        .tracks_registers = !timed->uses_control_bits || retimed,
        .ring = joins_group(sass) ? (uint8_t)(COPY_RING + sass->group) : NO_RING,
        .waited_ring = NO_RING,
        .groups_left =
            (uint8_t)(sass->class == SASS_COUNTER_WAIT ? min_u32(sass->immediate, RING_SLOTS - 2) : 0),
        .guard_slot = NO_SLOT,
        .signal = grid_signal_of(sass),
        .constant_address = sass->constant_address,
        .pc = sass->pc,
        .next_pc = sass->next_pc,
        .sass = sass,
    };
    bind_unit(&instr, timed->config);
    lsu_bind(&instr, timed->config);
    RegisterRead reads[SASS_MAX_SOURCES * UINT8_MAX];
    bind_register_reads(timed, &instr, reads);
    SlotDraft draft;
    draft.count = 0;
    if (timed->uses_control_bits)
        bind_control_bits(timed, &instr, retimed, &draft);
    else
        bind_scoreboard(timed, &instr, retimed, &draft);
    instr.holder = (uint8_t)slot_holder(instr.result_stall, instr.pipe);
    if (instr.ring != NO_RING)
        number_slots(timed, &timed->ring_slots[instr.ring], RING_SLOTS);
    if (instr.waited_ring != NO_RING)
        number_slots(timed, &timed->ring_slots[instr.waited_ring], RING_SLOTS);

    TimedInstr *bound = keep(timed, &instr, reads, &draft);
    bound->effects = effects_of(bound, timed->config);
    timed->claims_columns |= sass->async == ASYNC_CLAIM_COLUMNS;
    timed->runs_on_pairs |= sass->on_pair;
    return bound;
}

void timed_program_init(TimedProgram *timed, const SassProgram *program, const GpuConfig *config,
                        const GpuConfig *compiled_for, bool uses_control_bits, uint32_t threads)
{
    *timed = (TimedProgram){.config = config,
                            .program = program,
                            .uses_control_bits = uses_control_bits,
                            .threads = threads,
                            .slot_count = 1};
    if (compiled_for != config && (uses_control_bits || follows_issue_hints(timed)))
        timed->retiming = retiming_new(program, compiled_for, config);
    /* This needs the whole program, which a source with control bits has from the start. */
    for (uint32_t i = 0; program->has_control_bits && i < program->count; i++) {
        const SassInstr *sass = program->instrs[i];
        if (sass->class == SASS_ASYNC_COMMIT && sass->group == GROUP_OF_COPIES)
            timed->copy_counters |= (uint8_t)bit(sass->control.write_counter);
        if (sass->class == SASS_ASYNC_COMMIT && sass->group == GROUP_OF_BULK_STORES)
            timed->bulk_counters |=
                (uint8_t)(bit(sass->control.write_counter) | bit(sass->control.read_counter));
        if (sass->class == SASS_COUNTER_WAIT && sass->group != GROUP_OF_PRODUCTS && sass->immediate > 0)
            timed->counted_counters |= (uint8_t)bit(sass->waited_counter);
    }
}

static void link_to_follower(const TimedProgram *timed, uint32_t index)
{
    TimedInstr *instr = timed->instrs[index];
    instr->follower = timed->instrs[index + 1];
    instr->follower_index = index + 1;
    instr->waits_before_follower = waits_between(instr, instr->follower, timed->config);
}

static void give_counts(TimedProgram *timed, uint32_t first, uint32_t thread)
{
    timed->count_arrays = alloc_reserve(timed->count_arrays, &timed->count_array_capacity,
                                        timed->count_array_count + 1, sizeof(InstrCounts *));
    /* An unused one at each end keeps the arrays apart. */
    InstrCounts *counts = alloc_in_own_lines(timed->count - first + 2, sizeof *counts);
    timed->count_arrays[timed->count_array_count++] = counts;
    for (uint32_t i = first; i < timed->count; i++)
        timed->instrs[i]->counts[thread] = ++counts;
}

void timed_program_update(TimedProgram *timed)
{
    if (timed->program->count > timed->capacity) {
        timed->capacity = 2 * (size_t)timed->program->count;
        TimedInstr **larger = alloc_uninitialised(timed->capacity, sizeof(TimedInstr *));
        for (uint32_t i = 0; i < timed->count; i++)
            larger[i] = timed->instrs[i];
        timed->outgrown[timed->outgrown_count++] = timed->instrs;
        timed->instrs = larger;
    }
    uint32_t first = timed->count;
    for (; timed->count < timed->program->count; timed->count++)
        timed->instrs[timed->count] = bind(timed, timed->count);
    for (uint32_t i = first + 1; i < timed->count; i++)
        link_to_follower(timed, i - 1);
    for (uint32_t thread = 0; first < timed->count && thread < timed->threads; thread++)
        give_counts(timed, first, thread);
}

void timed_program_merge_counts(TimedProgram *timed)
{
    for (uint32_t i = 0; i < timed->count; i++) {
        for (uint32_t thread = 1; thread < timed->threads; thread++)
            tallies_add(timed->instrs[i]->counts[0], timed->instrs[i]->counts[thread], sizeof(InstrCounts));
    }
}

void timed_program_scale_counts(TimedProgram *timed, double factor)
{
    for (uint32_t i = 0; i < timed->count; i++)
        tallies_scale(timed->instrs[i]->counts[0], factor, sizeof(InstrCounts));
}

/* An operand with a reuse flag spares a later instruction its read. */
static uint32_t register_accesses(const TimedProgram *timed, const SassInstr *sass)
{
    uint32_t accesses = 0;
    for (const SassOperand *source = sass->sources; source < sass->sources + sass->source_count; source++) {
        bool is_kept =
            timed->config->sm_reuse_cache && (source->reuse || sass->control.reuse_mask & bit(source->slot));
        accesses += source->reg < SASS_RZ && !is_kept && !is_read_already(sass, source) ? source->count : 0;
    }
    for (const SassOperand *result = sass->results; result < sass->results + sass->result_count; result++)
        accesses += result->reg < SASS_RZ ? result->count : 0;
    return accesses;
}

static void add_work(const TimedProgram *timed, const TimedInstr *instr, Counters *counters)
{
    enum { FP16_BITS = 16 };
    const InstrCounts *counts = instr->counts[0];
    const SassMma *mma = &instr->sass->mma;
    counters->register_accesses += counts->thread_executed * register_accesses(timed, instr->sass);
    if (instr->class == SASS_TENSOR_MEMORY)
        counters->tensor_memory_accesses += counts->thread_executed * instr->sass->immediate;
    if (instr->pipe == PIPE_NONE)
        return;
    counters->pipe_instructions[instr->pipe] += counts->executed;
    counters->pipe_busy[instr->pipe] += counts->executed * instr->busy_time;
    uint64_t multiplies = counts->thread_executed / WARP_LANES * mma->multiplies;
    if (instr->pipe == PIPE_TENSOR)
        counters->tensor_work += multiplies * mma->input_bits / FP16_BITS;
    else
        counters->pipe_lanes[instr->pipe] += instr->class == SASS_MMA ? multiplies : counts->thread_executed;
}

void timed_program_add_counts(const TimedProgram *timed, Counters *counters)
{
    for (uint32_t i = 0; i < timed->count; i++) {
        const TimedInstr *instr = timed->instrs[i];
        counters->warp_instructions += instr->counts[0]->executed;
        counters->thread_instructions += instr->counts[0]->thread_executed;
        for (int stall = 0; stall < STALL_COUNT; stall++)
            counters->stalls[stall] += instr->counts[0]->stalls[stall];
        add_work(timed, instr, counters);
    }
}

void timed_program_free(TimedProgram *timed)
{
    for (uint32_t i = 0; i < timed->count; i++)
        free(timed->instrs[i]);
    for (uint32_t i = 0; i < timed->outgrown_count; i++)
        free(timed->outgrown[i]);
    for (size_t i = 0; i < timed->count_array_count; i++)
        free(timed->count_arrays[i]);
    free(timed->count_arrays);
    free(timed->instrs);
    free(timed->retiming);
    *timed = (TimedProgram){0};
}
