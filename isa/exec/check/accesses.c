/* Loads, stores and atomics, each against the earlier accesses to its words. */
#include "isa/exec/check/check_state.h"
#include "isa/exec/ops/layouts.h"
#include "isa/exec/update.h"

#define MOST_HISTORY_BYTES (4ULL << 30)

static const char *const actions[] = {[TOUCH_READ] = "reads it",
                                      [TOUCH_WRITE] = "writes it",
                                      [TOUCH_ATOMIC] = "updates it",
                                      [TOUCH_SWAP] = "updates it",
                                      [TOUCH_SIGNAL] = "writes it",
                                      [TOUCH_REPEATED] = "writes it",
                                      [TOUCH_COPYING] = "starts a copy to it",
                                      [TOUCH_COPIED] = "copies to it"};

static History *history_of(const Step *step, CheckedBlock *owner)
{
    return owner ? &owner->shared : &step->launch->global;
}

static void report_pair(Step *step, const CheckedBlock *owner, uint64_t word, Touch earlier, Touch later)
{
    FindingKind kind = earlier.kind == TOUCH_COPYING ? FINDING_UNFINISHED_COPY
                       : owner                       ? FINDING_SHARED_RACE
                                                     : FINDING_GLOBAL_RACE;
    report_finding(step, kind, word * WORD_BYTES + lowest_bit(earlier.bytes & later.bytes),
                   (Party){earlier, actions[earlier.kind]}, (Party){later, actions[later.kind]});
}

static bool is_same_warp(const Touch *a, const Touch *b)
{
    return a->block == b->block && a->thread / WARP_LANES == b->thread / WARP_LANES;
}

static bool is_atomic(TouchKind kind)
{
    return kind >= TOUCH_ATOMIC && kind <= TOUCH_SIGNAL;
}

static uint32_t bits_of(uint32_t bytes)
{
    return (bytes * 0x204081U & 0x01010101U) * 0xff;
}

static inline void record_read(WordReads *reads, Touch touch)
{
    if (!is_same_warp(reads->latest, &touch))
        reads->latest[1] = reads->latest[0];
    reads->latest[0] = touch;
}

/* A volatile load is meant to meet other warps' writes, so it is not recorded. */
static void read_word(Step *step, CheckedBlock *owner, uint64_t word, Touch touch, bool is_volatile)
{
    History *history = history_of(step, owner);
    const WordWrites *writes = sparse_find(&history->writes, word, sizeof *writes);
    Touch written = writes ? writes->latest : (Touch){0};
    if (written.bytes & touch.bytes) {
        if (written.kind == TOUCH_SIGNAL) {
            order_acquire(step, &step->block->fenced);
            if (owner == step->block)
                copies_end_at_mbarrier(step, (uint32_t)(word * WORD_BYTES));
            return;
        }
        bool may_meet = written.kind == TOUCH_SWAP || written.kind == TOUCH_REPEATED ||
                        (is_volatile && written.kind == TOUCH_ATOMIC);
        if (written.kind == TOUCH_COPYING || (!may_meet && !order_comes_first(step, &written)))
            report_pair(step, owner, word, written, touch);
    }
    if (is_volatile)
        return;
    record_read(sparse_make(&history->reads, word, sizeof(WordReads)), touch);
}

/* Returns whether it is only a repeat of another thread's write. */
static bool meet_earlier_write(Step *step, const CheckedBlock *owner, uint64_t word, const WordWrites *writes,
                               Touch touch, const uint32_t *value)
{
    const Touch *earlier = &writes->latest;
    if (!(earlier->bytes & touch.bytes) || (is_atomic(earlier->kind) && is_atomic(touch.kind)) ||
        earlier->kind == TOUCH_SIGNAL)
        return false;
    bool is_other_lane = earlier->time == touch.time && earlier->index == touch.index &&
                         is_same_warp(earlier, &touch) && earlier->thread != touch.thread && value;
    if (earlier->kind == TOUCH_COPYING ? touch.kind == TOUCH_COPYING && is_same_warp(earlier, &touch)
                                       : !is_other_lane && order_comes_first(step, earlier))
        return false;
    bool has_value = earlier->kind == TOUCH_WRITE || earlier->kind == TOUCH_REPEATED;
    if (value && has_value && !((writes->value ^ *value) & bits_of(earlier->bytes & touch.bytes)))
        return true;
    report_pair(step, owner, word, *earlier, touch);
    return false;
}

void accesses_write_word(Step *step, CheckedBlock *owner, uint64_t word, Touch touch, const uint32_t *value)
{
    History *history = history_of(step, owner);
    WordWrites *writes = sparse_make(&history->writes, word, sizeof *writes);
    if (meet_earlier_write(step, owner, word, writes, touch, value) && touch.kind == TOUCH_WRITE)
        touch.kind = TOUCH_REPEATED;
    bool may_meet_reads =
        touch.kind == TOUCH_SWAP || touch.kind == TOUCH_SIGNAL || touch.kind == TOUCH_REPEATED;
    const WordReads *reads = may_meet_reads ? NULL : sparse_find(&history->reads, word, sizeof *reads);
    for (size_t i = 0; reads && i < COUNT_OF(reads->latest); i++) {
        if (reads->latest[i].bytes & touch.bytes && !order_comes_first(step, &reads->latest[i]))
            report_pair(step, owner, word, reads->latest[i], touch);
    }
    writes->latest = touch;
    writes->written |= touch.bytes;
    writes->is_undefined = false;
    writes->value = (writes->value & ~bits_of(touch.bytes)) | (value ? *value & bits_of(touch.bytes) : 0);
}

static bool is_locking(const SassInstr *sass)
{
    return strcmp(sass->opcode->name, "LDSLK") == 0 || strcmp(sass->opcode->name, "STSCUL") == 0;
}

static bool is_volatile(const SassInstr *sass)
{
    return sass->memory.strong || sass->memory.bypasses_l1;
}

/* Code has no mark on a volatile access to shared memory, so the first write after a fence is taken for one.
 */
static TouchKind kind_of(const Step *step, bool is_shared)
{
    const SassInstr *sass = step->sass;
    uint32_t operation = step->in->kind;
    if (is_shared && !step->in->space && wants_predicate(step->in, 0) && sass->class == SASS_ATOMIC)
        return TOUCH_SWAP; /* the hardware may leave it to a loop */
    if (sass->opcode->name[0] != 'A' && sass->opcode->name[0] != 'R' && is_locking(sass))
        return TOUCH_SWAP;
    if (sass->class == SASS_LOAD)
        return TOUCH_READ;
    if (is_shared && step->warp->has_fenced)
        return TOUCH_SIGNAL;
    if (sass->class == SASS_STORE)
        return is_volatile(sass) ? TOUCH_ATOMIC : TOUCH_WRITE;
    if (is_shared && (operation == ARRIVE || operation == AND || operation == OR))
        return TOUCH_SIGNAL;
    return operation == CAS || operation == CAS_TEST ? TOUCH_SWAP : TOUCH_ATOMIC;
}

/* The compiler may widen a load over bytes that it ignores, so one defined byte is enough. */
static bool is_undefined_shared(CheckedBlock *owner, uint64_t address, uint32_t bytes, Origin *origin)
{
    uint32_t mask = (uint32_t)low_bits(min_u32(bytes, WORD_BYTES)) << address % WORD_BYTES;
    for (uint64_t at = address; at < address + bytes; at += WORD_BYTES) {
        const WordWrites *writes = sparse_find(&owner->shared.writes, at / WORD_BYTES, sizeof *writes);
        if (!writes || !(writes->written & mask))
            continue;
        if (!writes->is_undefined)
            return false;
        *origin = (Origin){writes->undefined_kind, writes->latest,
                           writes->undefined_kind == FINDING_UNWRITTEN_SHARED ? address : UINT64_MAX};
        origin->touch.index = writes->value;
    }
    return true;
}

static void check_value_read(Step *step, size_t lane, CheckedBlock *owner, Access access, Touch touch)
{
    Origin origin = {owner ? FINDING_UNWRITTEN_SHARED : FINDING_UNWRITTEN_GLOBAL, touch, access.address};
    if (owner ? !is_undefined_shared(owner, access.address, access.bytes, &origin)
              : !unwritten_holds(step->launch->checker, &step->exec->launch->device->memory, access.address,
                                 access.bytes))
        return;
    if (step->sass->class != SASS_LOAD)
        report_finding(step, origin.kind, access.address, (Party){touch, actions[TOUCH_ATOMIC]}, (Party){0});
    else if (!step->sass->memory.matrices)
        undefined_note_result(step, lane, origin);
}

static void pass_on_undefined(const Step *step, size_t lane, CheckedBlock *owner, Access access)
{
    Origin origin = {0};
    if (access.bytes != WORD_BYTES || !has_lane(undefined_data(step, &origin), lane))
        return;
    WordWrites *writes = sparse_make(&owner->shared.writes, access.address / WORD_BYTES, sizeof *writes);
    writes->is_undefined = true;
    writes->undefined_kind = (uint8_t)origin.kind;
    writes->value = origin.touch.index;
}

static void check_lane(Step *step, size_t lane, CheckedBlock *owner, Access access, TouchKind kind)
{
    const SassInstr *sass = step->sass;
    const DeviceMemory *memory = &step->exec->launch->device->memory;
    Touch touch = touch_of(step, lane, kind);
    if (sass->class == SASS_LOAD || (sass->class != SASS_STORE && step->in->kind != EXCH))
        check_value_read(step, lane, owner, access, touch);
    if (kind != TOUCH_READ && !owner)
        check_note_written(step->launch->checker, memory, access.address, access.bytes);
    touch.bytes =
        (uint8_t)(low_bits(min_u32(access.bytes, WORD_BYTES)) << access.address % WORD_BYTES & WHOLE_WORD);
    bool has_value = sass->class == SASS_STORE && !sass->memory.matrices && access.bytes <= MOST_LANE_BYTES;
    for (uint32_t i = 0; i < divide_up(access.bytes, WORD_BYTES); i++) {
        uint64_t word = access.address / WORD_BYTES + i;
        uint32_t value =
            has_value ? source(step->exec, step->in, 0)[i].u[lane] << access.address % WORD_BYTES * 8 : 0;
        if (kind == TOUCH_READ)
            read_word(step, owner, word, touch, is_volatile(sass));
        else
            accesses_write_word(step, owner, word, touch, has_value ? &value : NULL);
    }
    if (has_value && owner && step->warp->undefined)
        pass_on_undefined(step, lane, owner, access);
}

/* The commonest access by far: a load of whole words that the block has written before a barrier. It records
 * those lanes, and returns the others. An aligned access lies within one page of the history. */
static uint32_t read_settled_words(const Step *step, const Addresses *addresses, uint32_t lanes,
                                   uint32_t words)
{
    History *history = &step->block->shared;
    const uint32_t *knows = step->warp->knows.of_warps;
    Touch touch = touch_of(step, 0, TOUCH_READ);
    uint32_t first_thread = touch.thread, others = 0;
    uint64_t settled = UINT64_MAX;
    EACH_OF (lane, lanes) {
        uint64_t word = addresses->at[lane] / WORD_BYTES;
        if (word == settled)
            continue;
        const WordWrites *writes =
            word & (words - 1) ? NULL : sparse_find(&history->writes, word, sizeof *writes);
        bool is_settled = writes;
        for (uint32_t i = 0; i < words && is_settled; i++) {
            const Touch *written = &writes[i].latest;
            is_settled = (written->kind == TOUCH_WRITE || written->kind == TOUCH_COPIED) &&
                         !writes[i].is_undefined && written->block == touch.block &&
                         written->time <= knows[written->thread / WARP_LANES];
        }
        if (!is_settled) {
            others |= lane_bit(lane);
            continue;
        }
        WordReads *reads = sparse_make(&history->reads, word, sizeof *reads);
        touch.thread = (uint16_t)(first_thread + lane);
        for (uint32_t i = 0; i < words; i++)
            record_read(&reads[i], touch);
        settled = word;
    }
    return others;
}

static void keep_within_memory(const Step *step)
{
    History *history = &step->launch->global;
    if ((history->writes.page_count * sizeof(WordWrites) + history->reads.page_count * sizeof(WordReads)) *
            SPARSE_PAGE_ITEMS <
        MOST_HISTORY_BYTES)
        return;
    history_free(history);
    warnings_add(
        step->launch->checker->warnings, place_of("--check"),
        "%.200s touches too much global memory to remember it all, so a race between accesses that are far "
        "apart in time may be missed",
        step->exec->launch->program->kernel->name);
}

static void pass_on_order(Step *step, bool is_shared, TouchKind kind)
{
    if (is_shared && kind != TOUCH_READ)
        step->warp->has_fenced = false;
    if (kind == TOUCH_SIGNAL)
        order_release(step, &step->block->fenced);
    else if (is_atomic(kind) && !is_shared)
        order_publish(step, false);
    else if (kind != TOUCH_READ)
        step->launch->now++; /* so that only the lanes of this one store have its time */
}

void accesses_check(Step *step)
{
    const ExecInstr *in = step->in;
    const SassInstr *sass = step->sass;
    uint32_t lanes =
        sass->memory.matrices ? step->lanes & (uint32_t)low_bits(in->value * MATRIX_ROWS) : step->lanes;
    Addresses addresses;
    compute_addresses(step->exec, &in->address, step->lanes, &addresses);
    Access given = {in->space, addresses.at[lowest_bit(step->lanes)],
                    sass->memory.matrices ? MATRIX_ROW_BYTES : in->bytes, false, in->any_block};
    bool is_shared = access_resolved(given).space == SPACE_SHARED;
    TouchKind kind = kind_of(step, is_shared);
    bool sees_flags = sass->class == SASS_ATOMIC ? in->result.file != FILE_SINK
                                                 : sass->class == SASS_LOAD && is_volatile(sass);
    if (sees_flags && (!is_shared || step->exec->block->cluster))
        order_acquire_from_flags(step);
    else if (sees_flags)
        order_acquire(step, &step->block->fenced);
    if (kind == TOUCH_READ && in->space == SPACE_SHARED && !step->exec->block->cluster &&
        given.bytes >= WORD_BYTES)
        lanes = read_settled_words(step, &addresses, lanes, given.bytes / WORD_BYTES);
    size_t previous = WARP_LANES;
    EACH_OF (lane, lanes) {
        given.address = addresses.at[lane];
        if (kind == TOUCH_READ && previous < WARP_LANES && given.address == addresses.at[previous]) {
            step->undefined_lanes |= lane_bit(lane) & all_if(has_lane(step->undefined_lanes, previous));
            continue;
        }
        previous = lane;
        Access access = access_resolved(given);
        ExecBlock *owner = access.space == SPACE_SHARED ? access_block(step->exec, access) : NULL;
        access.address &= owner ? SHARED_OFFSET_MASK : UINT64_MAX;
        /* The driver sets up the allocator's state, and ptxas's code orders its use. */
        if (owner && access.address < step->exec->launch->program->allocator_bytes)
            continue;
        if (owner ? access.address < step->exec->launch->shared_end : access.space == SPACE_GLOBAL)
            check_lane(step, lane, owner ? checked_block(owner, step->exec->launch) : NULL, access, kind);
    }
    pass_on_order(step, is_shared, kind);
    keep_within_memory(step);
}
