/* On sm_90 an mbarrier's word is:
 *
 *        63    62             43 42 41           21 20               1 0
 *     [phase][ -pending count   ][ ][ transactions ][ -expected count ][ ] */
#include "isa/exec/mbarrier.h"

#include "isa/exec/addresses.h"
#include "isa/exec/deliveries.h"

enum {
    COUNT_BITS = 20,
    PENDING_SHIFT = 43,
    TRANSACTION_BITS = 21,
    TRANSACTION_SHIFT = 21,
    EXPECTED_SHIFT = 1
};
enum { REPLACES, ARRIVES, TESTS };
enum { DROPS_OUT = 1, MAY_WAIT = 2, IS_SM80 = 4, GIVES_LANES = 8 };
/* The amounts in in->value, for arrivals, and in in->other_value, for transactions. */
enum { NONE, ONE, FROM_REGISTER, MINUS_ONE, MINUS_REGISTER };

static uint32_t amount(uint32_t how, uint32_t operand)
{
    const uint32_t amounts[] = {0, 1, operand, UINT32_MAX, 0 - operand};
    return amounts[how];
}

static MbarrierUpdate update_of(const ExecInstr *in, uint64_t address, uint32_t operand)
{
    return (MbarrierUpdate){.offset = (uint32_t)address,
                            .arrivals = amount(in->value, operand),
                            .transactions = amount(in->other_value, operand),
                            .drops_out = in->flags & DROPS_OUT,
                            .is_sm80 = in->flags & IS_SM80};
}

static uint64_t updated(uint64_t old, MbarrierUpdate update)
{
    if (update.is_sm80)
        return mbarrier_arrive_sm80(old);
    uint64_t expected =
        ((old >> EXPECTED_SHIFT) + (update.drops_out ? update.arrivals : 0)) & low_bits(COUNT_BITS);
    uint64_t pending = ((old >> PENDING_SHIFT) + update.arrivals) & low_bits(COUNT_BITS);
    uint64_t outstanding = ((old >> TRANSACTION_SHIFT) + update.transactions) & low_bits(TRANSACTION_BITS);
    uint64_t kept = (old & bit(63)) | expected << EXPECTED_SHIFT;
    if (pending || outstanding)
        return kept | pending << PENDING_SHIFT | outstanding << TRANSACTION_SHIFT;
    return (kept ^ bit(63)) | expected << PENDING_SHIFT;
}

uint64_t mbarrier_initial_word(uint32_t arrivals)
{
    uint64_t negated = (0 - arrivals) & low_bits(COUNT_BITS);
    return negated << PENDING_SHIFT | negated << EXPECTED_SHIFT;
}

static uint64_t word_at(const uint8_t *place)
{
    uint64_t word = 0;
    memcpy(&word, place, sizeof word);
    return word;
}

static void apply(uint8_t *place, MbarrierUpdate update)
{
    delivery_complete(update.data, NULL);
    if (update.copier)
        deliveries_complete_before(update.copier, GROUP_OF_COPIES, update.copies);
    uint64_t word = updated(word_at(place), update);
    memcpy(place, &word, sizeof word);
}

void mbarrier_send(ExecWarp *warp, const ExecInstr *in, uint32_t lane, MbarrierUpdate update)
{
    uint8_t *place =
        access_locate(warp, in, lane, (Access){SPACE_SHARED, update.offset, sizeof(uint64_t), true, true});
    ExecBlock *block = cluster_block(warp->block, update.offset >> RANK_SHIFT);
    update.offset &= SHARED_OFFSET_MASK;
    /* Without timing, data lands when the program looks for it. */
    if (!(warp->block->is_timed || update.data) || !block || place != block->shared + update.offset) {
        apply(place, update);
        return;
    }
    block->updates =
        alloc_reserve(block->updates, &block->update_capacity, block->update_count + 1, sizeof update);
    block->updates[block->update_count++] = update;
}

bool mbarrier_deliver(ExecBlock *block, uint32_t offset)
{
    MbarrierUpdate *end = block->updates + block->update_count;
    for (MbarrierUpdate *update = block->updates; update < end; update++) {
        if (update->offset == offset) {
            apply(block->shared + offset, *update);
            memmove(update, update + 1, (size_t)(end - update - 1) * sizeof *update);
            block->update_count--;
            return true;
        }
    }
    return false;
}

static bool other_lanes_can_run(const ExecWarp *warp)
{
    for (uint32_t i = 0; i < warp->split_count; i++) {
        if (warp->splits[i].state == SPLIT_READY)
            return true;
    }
    return false;
}

static uint32_t lanes_past_their_phase(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers places;
    locate(warp, in, lanes, false, &places);
    uint32_t past = 0;
    EACH_OF (i, lanes) {
        while (!warp->block->is_timed &&
               mbarrier_deliver(warp->block,
                                (uint32_t)((uintptr_t)places.at[i] - (uintptr_t)warp->block->shared)))
            continue;
        past |= lane_bit(i) & all_if(word_at(places.at[i]) >> 63 != source(warp, in, 0)->u[i] >> 31);
    }
    return past;
}

bool mbarrier_would_wait(ExecWarp *warp)
{
    const ExecInstr *in = &warp->code[warp->index];
    uint32_t lanes = warp->active & read_predicate(warp, in->guard);
    return lanes && !in->problem && !other_lanes_can_run(warp) &&
           lanes_past_their_phase(warp, in, lanes) != lanes;
}

static void run_test(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t past = lanes_past_their_phase(warp, in, lanes);
    put_predicate(warp, in, 0, past, lanes);
    if (past != lanes && in->flags & MAY_WAIT && other_lanes_can_run(warp))
        flow_yield(warp);
}

/* With .TMASK, the lanes that arrive at one mbarrier get its upper word from before any of them did, and
 * their mask as the lower. ptxas works out each lane's own count from those. */
static void share_first_words(const Addresses *addresses, uint32_t lanes, Lanes words[2])
{
    EACH_OF (i, lanes) {
        uint32_t alike = 0;
        EACH_LANE (other)
            alike |= lane_bit(other) & lanes & all_if(addresses->at[other] == addresses->at[i]);
        words[0].u[i] = alike;
        words[1].u[i] = words[1].u[lowest_bit(alike)];
    }
}

static void run_update(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Addresses addresses;
    Pointers places;
    compute_addresses(warp, &in->address, lanes, &addresses);
    locate(warp, in, lanes, true, &places);
    const Lanes *operand = source(warp, in, 0);
    Lanes before[2] = {0};

    EACH_OF (i, lanes) {
        uint64_t replacement = in->kind == REPLACES ? wide_lane(operand, i) : 0;
        MbarrierUpdate update = update_of(in, addresses.at[i], operand->u[i]);
        set_wide_lane(before, i, word_at(places.at[i]));
        if (in->kind == REPLACES)
            memcpy(places.at[i], &replacement, sizeof replacement);
        else if (in->any_block && addresses.at[i] >> RANK_SHIFT != warp->block->rank)
            mbarrier_send(warp, in, (uint32_t)i, update);
        else
            apply(places.at[i], update);
    }
    if (in->flags & GIVES_LANES)
        share_first_words(&addresses, lanes, before);
    put_wide(warp, in, before, 2, lanes);
}

static void take_mbarrier(Decoder *d)
{
    d->in->space = SPACE_SHARED;
    d->in->bytes = sizeof(uint64_t);
    d->in->address = take_address(d, false);
}

static void decode_syncs(Decoder *d)
{
    ExecInstr *in = d->in;
    in->run = run_test;
    if (take_modifier(d, "CCTL")) { /* it only drops a cached copy */
        skip_modifiers(d, "IV|IVALL");
        if (next_operand(d)[0])
            take_mbarrier(d);
        else
            in->run = run_nothing;
        return;
    }
    in->kind = (uint32_t)take_choice(d, "EXCH|ARRIVE|PHASECHK", -1);
    in->flags = (take_modifier(d, "TRYWAIT") ? MAY_WAIT : 0U) | (take_modifier(d, "OPTOUT") ? DROPS_OUT : 0U);
    in->any_block = take_modifier(d, "RED");
    in->flags |= take_modifier(d, "TMASK") ? GIVES_LANES : 0U;
    skip_modifiers(d, "64|TRANS64");
    if (in->kind == ARRIVES) {
        static const uint8_t amounts[][2] = {{ONE, FROM_REGISTER},  {ONE, NONE},
                                             {FROM_REGISTER, NONE}, {NONE, ONE},
                                             {NONE, FROM_REGISTER}, {NONE, MINUS_REGISTER}};
        const uint8_t *chosen = amounts[take_choice(d, "A1TR|A1T0|ART0|A0T1|A0TR|A0TX", 0)];
        in->value = chosen[0];
        in->other_value = chosen[1];
    }
    if (in->kind == TESTS) {
        take_predicate_results(d, 1);
    } else {
        take_result(d, 2);
        in->run = run_update;
    }
    take_mbarrier(d);
    take_wide_source(d, in->kind == REPLACES ? 2 : 1);
}

static void run_arrive_after_copies(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Addresses addresses;
    compute_addresses(warp, &in->address, lanes, &addresses);
    report_addresses(warp, &addresses, (Access){.space = SPACE_SHARED}, lanes);
    EACH_OF (i, lanes) {
        MbarrierUpdate update = update_of(in, own_shared_address(warp->block, addresses.at[i]), 0);
        update.copier = warp;
        update.copies = warp->copies.made;
        mbarrier_send(warp, in, (uint32_t)i, update);
    }
}

static void decode_arrives(Decoder *d)
{
    take_choice(d, "LDGSTSBAR", -1);
    take_choice(d, "64", -1);
    int counter = take_choice(d, "|ARVCNT|TRANSCNT", 0);
    d->in->flags = counter ? 0 : IS_SM80;
    d->in->value = counter == 1 ? ONE : NONE;
    d->in->other_value = counter == 2 ? MINUS_ONE : NONE;
    take_mbarrier(d);
    d->in->run = run_arrive_after_copies;
}

const OpcodeRow mbarrier_opcodes[] = {{"SYNCS", decode_syncs}, {"ARRIVES", decode_arrives}, {0}};
