/* Atomics and reductions, applied lane by lane. in->kind is the operation and in->value its type. */
#include "isa/exec/ops/layouts.h"
#include "isa/exec/ops/places.h"

static Update update_of(const ExecInstr *in)
{
    return (Update){in->kind, in->value, in->flags,
                    in->value == U64 || in->value == S64 || in->value == F64 ? 8 : 4};
}

static uint64_t lane_value(const ExecWarp *warp, const ExecInstr *in, size_t position, size_t lane)
{
    return in->bytes == 8 ? wide_lane(source(warp, in, position), lane) : source(warp, in, position)->u[lane];
}

/* Whether hardware leaves a generic atomic to the code that ptxas puts after it, which tests the predicate.
 * That code has a loop of compare-and-swap for what shared memory has no unit for, and a plain load and store
 * for local memory. Between the blocks of a cluster only FP32 and FP64 need the loop. */
static bool is_declined(const ExecWarp *warp, const ExecInstr *in, uint64_t address)
{
    Access access = access_resolved((Access){.space = SPACE_GENERIC, .address = address});
    if (access.space != SPACE_SHARED)
        return access.space == SPACE_LOCAL;
    if (access.address >> RANK_SHIFT != warp->block->rank)
        return in->value == F32 || in->value == F64;
    return in->value >= U64 && in->kind != EXCH && in->kind != CAS && in->kind != CAS_TEST;
}

/* Sets the predicate, and returns the lanes that it holds for. Only those access memory. */
static uint32_t accept_lanes(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t accepted = lanes;
    if (in->space == SPACE_GENERIC && wants_predicate(in, 0)) {
        Addresses addresses;
        compute_addresses(warp, &in->address, lanes, &addresses);
        EACH_OF (i, lanes)
            accepted &= ~(lane_bit(i) & all_if(is_declined(warp, in, addresses.at[i])));
    }
    warp->outcome.lanes = accepted;
    warp->outcome.changed_memory = false;
    put_predicate(warp, in, 0, accepted, lanes);
    return accepted;
}

/* A block that runs ahead cannot log these. A dry run drops them. */
static void write_lane(ExecWarp *warp, uint8_t *place, const void *value, size_t bytes)
{
    if (warp->block->log && access_is_global(warp, place))
        warp->block->log->is_spoiled |= !warp->block->log->is_dry;
    else
        memcpy(place, value, bytes);
}

static void update_lane_by_lane(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers places;
    locate(warp, in, lanes, true, &places);
    Lanes result[2] = {0};
    EACH_OF (i, lanes) {
        uint64_t old = 0, operand = lane_value(warp, in, 0, i);
        memcpy(&old, places.at[i], in->bytes);
        uint64_t updated =
            update_value(update_of(in), old, operand, lane_value(warp, in, 1, i)) & low_bits(8U * in->bytes);
        write_lane(warp, places.at[i], &updated, in->bytes);
        warp->outcome.changed_memory |= updated != old;
        set_wide_lane(result, i, in->kind == CAS_TEST ? old == operand : old);
    }
    put_wide(warp, in, result, in->bytes / 4U, lanes);
}

/* A vector is updated word by word, and so is an exchange of 128 bits. */
static void update_word_by_word(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers places;
    locate(warp, in, lanes, true, &places);
    const Lanes *operand = source(warp, in, 0), *replacement = source(warp, in, 1);
    Lanes result[4] = {0};
    EACH_OF (i, lanes) {
        uint32_t old[4], updated[4], differences = 0;
        memcpy(old, places.at[i], in->bytes);
        for (size_t word = 0; word < in->bytes / 4U; word++) {
            result[word].u[i] = old[word];
            differences |= old[word] ^ operand[word].u[i];
            updated[word] = in->kind == CAS
                                ? replacement[word].u[i]
                                : (uint32_t)update_value(update_of(in), old[word], operand[word].u[i], 0);
        }
        if (in->kind == CAS && differences)
            continue;
        write_lane(warp, places.at[i], updated, in->bytes);
        warp->outcome.changed_memory |= memcmp(old, updated, in->bytes) != 0;
    }
    put_wide(warp, in, result, in->bytes / 4U, lanes);
}

/* Lanes see each other's swaps, so they go in order. */
static void swap_words(ExecWarp *warp, const ExecInstr *in, const Places *places, uint32_t lanes)
{
    const Lanes *expected = source(warp, in, 0), *replacement = source(warp, in, 1);
    Lanes result = {0};
    EACH_OF (i, lanes) {
        uint32_t old = 0;
        memcpy(&old, places->host + places->offsets.u[i], sizeof old);
        bool matches = old == expected->u[i];
        if (matches)
            write_lane(warp, places->host + places->offsets.u[i], &replacement->u[i], sizeof old);
        warp->outcome.changed_memory |= matches && replacement->u[i] != old;
        result.u[i] = in->kind == CAS_TEST ? matches : old;
    }
    put(warp, in, &result, lanes);
}

ALWAYS_INLINE void update_places(ExecWarp *warp, const ExecInstr *in, const Places *found, uint32_t lanes,
                                 uint32_t bytes)
{
    LanePlaces places = lane_places(found, lanes, bytes);
    bool gives_result = in->result.file != FILE_SINK;
    if (found->is_logged && !gives_result) {
        pack_lanes(source(warp, in, 0), bytes,
                   memory_log_write_lanes(warp->block->log, &places, update_of(in)));
        return;
    }
    uint8_t packed[MOST_PACKED_BYTES];
    pack_lanes(source(warp, in, 0), bytes, packed);
    if (found->is_logged) /* only a dry run gets here */
        packed_gather(&places, packed);
    else
        warp->outcome.changed_memory = packed_update(&places, update_of(in), packed);
    if (gives_result) {
        Lanes result[QUAD];
        unpack_lanes(packed, bytes, result);
        put_wide(warp, in, result, bytes / 4, lanes);
    }
}

static void run_atomic(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    lanes = accept_lanes(warp, in, lanes);
    if (!lanes)
        return;
    bool swaps = in->kind == CAS || in->kind == CAS_TEST;
    Places places;
    if ((swaps && in->bytes != 4) ||
        !(has_short_shared_address(in) ? find_and_report_shared(warp, in, lanes, in->bytes, &places)
                                       : find_places(warp, in, lanes, in->bytes, true, &places)))
        (in->bytes > update_of(in).element_bytes ? update_word_by_word : update_lane_by_lane)(warp, in,
                                                                                              lanes);
    else if (swaps)
        swap_words(warp, in, &places, lanes);
    else if (in->bytes == 4)
        update_places(warp, in, &places, lanes, 4);
    else
        update_places(warp, in, &places, lanes, in->bytes);
}

/* Blackwell's ATOMS.CAST gives its verdict as the predicate, and has no other result. */
static void run_swap_for_predicate(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    run_atomic(warp, in, lanes);
    put_predicate(warp, in, 0, ~lanes_equal_to(slot_of(warp, in, RESULT_SLOT), 0), lanes);
}

static void take_type(Decoder *d)
{
    static const struct {
        const char *name;
        uint8_t type, bytes;
    } vectors[] = {{"F32x2", F32, 8},        {"F32x4", F32, 16},       {"F16x4", FP16_PAIR, 8},
                   {"F16x8", FP16_PAIR, 16}, {"BF16x4", BF16_PAIR, 8}, {"BF16x8", BF16_PAIR, 16},
                   {"128", U32, 16}};
    ExecInstr *in = d->in;
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        bool is_exchange = in->kind == EXCH || in->kind == CAS;
        if ((vectors[i].type == U32) == is_exchange && take_modifier(d, vectors[i].name)) {
            in->value = vectors[i].type;
            in->bytes = vectors[i].bytes;
            return;
        }
    }
    in->value = take_modifier(d, "U64") ? U64 : (uint32_t)take_choice(d, UPDATE_TYPES, U32);
    in->bytes = update_of(in).element_bytes;
}

static void decode_atomic(Decoder *d)
{
    ExecInstr *in = d->in;
    bool wide = take_space(d);
    bool counts_lanes = take_modifier(d, "POPC") && take_modifier(d, "INC");
    in->kind = counts_lanes ? ADD : (uint32_t)take_choice(d, UPDATE_OPERATIONS, -1);
    take_type(d);
    in->run = run_atomic;
    in->flags = take_modifier(d, "FTZ");
    skip_modifiers(d, "RN|SPIN");
    if (d->opcode[0] == 'A') {
        take_predicate_results(d, 1);
        if (in->kind == CAS_TEST && next_operand(d)[0] == '[')
            in->run = run_swap_for_predicate;
        else
            take_result(d, in->bytes / 4U);
    }
    in->address = take_address(d, wide);

    if (counts_lanes)
        imply_source(d, 1);
    else if (in->kind != ARRIVE)
        take_wide_source(d, in->bytes / 4U);
    if (in->kind == CAS || in->kind == CAS_TEST)
        take_wide_source(d, in->bytes / 4U);
}

OPCODE_TABLE(atomic) = {{"ATOM|ATOMG|ATOMS|RED|REDG", decode_atomic}, {0}};
