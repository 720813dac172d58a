/* Bulk copies of plain ranges, and stores that tell an mbarrier. */
#include "isa/exec/bulk.h"

#include "isa/sass/address_marks.h"

uint8_t *bulk_locate(ExecWarp *warp, const ExecInstr *in, Access range, uint32_t alignment)
{
    uint32_t lane = lowest_bit(warp->outcome.lanes);
    if (range.address % alignment == 0)
        return access_locate_range(warp, in, lane, range);
    exec_fault(warp, in, lane, "Align it; the PTX manual's cp.async.bulk gives the rules.",
               "misaligned bulk copy: the %s address %#llx is not a multiple of %u",
               range.space == SPACE_SHARED ? "shared" : "global", (unsigned long long)range.address,
               alignment);
    return NULL;
}

uint32_t bulk_ranks(const ExecWarp *warp, const ExecInstr *in, uint32_t address)
{
    if (in->kind != ASYNC_BULK_LOAD && in->kind != ASYNC_BULK_TO_PEER)
        return 0;
    return in->flags & MULTICASTS ? uniform_word(warp, in, 2, 0) >> 16
                                  : 1U << min_u32(address >> RANK_SHIFT, MAX_CLUSTER_BLOCKS);
}

void bulk_send(ExecWarp *warp, const ExecInstr *in, const BulkTransfer *transfer, uint32_t rank,
               Delivery *data)
{
    mbarrier_send(warp, in, lowest_bit(warp->outcome.lanes),
                  (MbarrierUpdate){.offset = bulk_told_rank(transfer, rank) << RANK_SHIFT |
                                             (transfer->mbarrier & SHARED_OFFSET_MASK),
                                   .transactions = 0 - (uint32_t)transfer->shared_bytes,
                                   .data = data});
}

/* With `copies_source`, the source is read now, as it may be gone when the data lands. */
static Delivery *delivery_of(const ExecInstr *in, uint8_t *to, const uint8_t *from, uint32_t bytes,
                             bool copies_source)
{
    Delivery *delivery = delivery_new(1, copies_source ? bytes : 0);
    delivery->how = (Update){in->value, in->other_value, false, in->bytes};
    if (to && from)
        delivery_add(delivery, to, copies_source ? memcpy(delivery->buffer, from, bytes) : from, bytes);
    return delivery;
}

void bulk_report(ExecWarp *warp, const BulkTransfer *transfer)
{
    memcpy(warp->outcome.values, transfer, sizeof *transfer);
    warp->outcome.is_transfer = true;
}

static Access side_of_copy(const ExecWarp *warp, const ExecInstr *in, size_t operand, bool is_shared,
                           uint32_t bytes)
{
    return (Access){is_shared ? SPACE_SHARED : SPACE_GLOBAL,
                    is_shared ? uniform_word(warp, in, operand, 0) : wide_lane(source(warp, in, operand), 0),
                    bytes, operand == 0, operand == 0};
}

/* The operands are the destination, with an mbarrier after it if it is shared; the source; and the size. */
static void run_bulk_copy(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    uint32_t bytes = (uniform_word(warp, in, 2, 0) & 0xffff) * BULK_ALIGNMENT;
    bool reads_global = in->kind == ASYNC_BULK_LOAD || in->kind == ASYNC_BULK_PREFETCH;
    bool writes_shared = in->kind == ASYNC_BULK_LOAD || in->kind == ASYNC_BULK_TO_PEER;
    Access to = side_of_copy(warp, in, 0, writes_shared, bytes),
           from = side_of_copy(warp, in, 1, !reads_global, bytes);
    BulkTransfer transfer = {.global = reads_global    ? from.address
                                       : writes_shared ? 0
                                                       : to.address,
                             .row_bytes = in->kind == ASYNC_BULK_TO_PEER ? 0 : bytes,
                             .counts = {1, 1, 1, 1},
                             .shared_bytes = bytes,
                             .mbarrier =
                                 writes_shared ? uniform_word(warp, in, 0, 1) & SHARED_OFFSET_MASK : 0,
                             .ranks = bulk_ranks(warp, in, (uint32_t)to.address)};
    const uint8_t *data =
        in->kind == ASYNC_BULK_PREFETCH || !bytes ? NULL : bulk_locate(warp, in, from, BULK_ALIGNMENT);
    for (uint64_t ranks = transfer.ranks; ranks;) {
        uint32_t rank = take_lowest_bit(&ranks);
        to.address = (uint64_t)rank << RANK_SHIFT | (to.address & SHARED_OFFSET_MASK);
        Delivery *delivery =
            delivery_of(in, data ? bulk_locate(warp, in, to, BULK_ALIGNMENT) : NULL, data, bytes, true);
        if (delivery->count)
            global_read_done(warp, data, delivery->buffer, bytes);
        bulk_send(warp, in, &transfer, rank, delivery);
    }
    if (data && !writes_shared)
        deliveries_join_group(warp,
                              delivery_of(in, bulk_locate(warp, in, to, BULK_ALIGNMENT), data, bytes, false),
                              GROUP_OF_BULK_STORES);
    bulk_report(warp, &transfer);
}

void bulk_take_modifiers(Decoder *d)
{
    d->in->kind = decoded_sass(d)->async;
    d->in->value = strstr(d->opcode, "RED") ? (uint32_t)take_choice(d, "ADD|MIN|MAX|INC|DEC|AND|OR|XOR", -1)
                                            : PLAIN_COPY;
    d->in->flags = take_modifier(d, "MULTICAST") ? MULTICASTS : 0;
    skip_modifiers(d, "L2");
}

void bulk_skip_cache_hint(Decoder *d)
{
    d->next_operand += starts_with(next_operand(d), "desc[");
}

static void take_element_type(Decoder *d)
{
    static const uint8_t sizes[] = {4, 4, 8, 8, 4, 8, 2, 2};
    d->in->other_value =
        take_modifier(d, "U64") ? U64 : (uint32_t)take_choice(d, "32|S32|64|S64|F32|F64|F16|BF16", U32);
    d->in->bytes = sizes[d->in->other_value];
    skip_modifiers(d, "RN");
}

static void decode_bulk_copy(Decoder *d)
{
    bulk_take_modifiers(d);
    take_element_type(d);
    skip_modifiers(d, "S|G");
    if (d->in->kind == ASYNC_BULK_PREFETCH)
        imply_source(d, 0);
    else
        take_register_block(d, "", 2, "");
    take_register_block(d, "", 2, "");
    take_source(d, AS_BITS);
    bulk_skip_cache_hint(d);
    d->in->run = run_bulk_copy;
}

/* A pair of registers holds the data's address and the mbarrier's. Timing is given the mbarrier's, marked
 * with the other. */
static void run_remote_store(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Addresses pairs, mbarriers;
    compute_addresses(warp, &in->address, lanes, &pairs);
    EACH_LANE (i)
        mbarriers.at[i] = remote_step_address(pairs.at[i] >> 32) | mark_of_shared_offset(pairs.at[i]);
    report_values(warp, &mbarriers, 0, SPACE_SHARED, lanes);
    EACH_OF (i, lanes) {
        uint32_t data[4];
        for (size_t word = 0; word < in->bytes / 4U; word++)
            data[word] = source(warp, in, 0)[word].u[i];
        uint8_t *place = access_locate(warp, in, (uint32_t)i,
                                       (Access){SPACE_SHARED, (uint32_t)pairs.at[i], in->bytes, true, true});
        mbarrier_send(
            warp, in, (uint32_t)i,
            (MbarrierUpdate){.offset = (uint32_t)(pairs.at[i] >> 32),
                             .transactions = 0U - in->bytes,
                             .data = delivery_of(in, place, (const uint8_t *)data, in->bytes, true)});
    }
}

static void decode_remote_store(Decoder *d)
{
    bulk_take_modifiers(d);
    take_element_type(d);
    d->in->bytes = d->in->value == PLAIN_COPY && take_modifier(d, "128") ? 16 : d->in->bytes;
    d->in->address = take_address(d, true);
    take_wide_source(d, d->in->bytes / 4U);
    d->in->run = run_remote_store;
}

/* st.bulk writes zeros; its size is in units of eight bytes. */
static void run_fill(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    Access range = {SPACE_SHARED, vector_of(warp, &in->address.uniform)->u[0] + (uint32_t)in->address.offset,
                    min_u32(uniform_word(warp, in, 0, 0), WINDOW_BYTES) * (uint32_t)sizeof(uint64_t), true,
                    false};
    uint8_t *place = range.bytes ? bulk_locate(warp, in, range, sizeof(uint64_t)) : NULL;
    if (!place)
        return;
    memset(place, 0, range.bytes);
    report_operands(warp, range.bytes, range.address & SHARED_OFFSET_MASK);
}

static void decode_fill(Decoder *d)
{
    take_choice(d, "64", -1);
    d->in->address.offset = take_named_address(d, "", 1, &d->in->address.uniform);
    take_operand_named(d, "URZ");
    take_source(d, AS_BITS);
    d->in->run = run_fill;
}

const OpcodeRow bulk_opcodes[] = {{"UMEMSETS", decode_fill},
                                  {"UBLKCP|UBLKRED|UBLKPF", decode_bulk_copy},
                                  {"STAS|REDAS", decode_remote_store},
                                  {0}};
