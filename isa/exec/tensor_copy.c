/* Copies between a box of a tensor in global memory and packed rows in shared memory. */
#include "isa/exec/bulk.h"
#include "isa/exec/tensor_map.h"

enum { SHARED_ALIGNMENT = 128, LONGEST_ROW_BYTES = LARGEST_BOX * 8, CHOSEN_ROWS = 4 };

/* Along one axis, the box has `count` elements, of which those from `first` up to `end` are in the tensor. */
typedef struct {
    uint32_t count;
    uint32_t first;
    uint32_t end;
    uint64_t stride;
} Axis;

typedef struct {
    TensorMap map;
    uint32_t element_bytes; /* along the first axis, an element is a unit of tensor_map.h */
    uint32_t row_bytes;     /* in shared memory */
    Axis axes[TENSOR_AXES];
    uint64_t origin;          /* where the box's first element would be */
    const Lanes *chosen_rows; /* of a gather or a scatter, whose origin is in row 0; otherwise NULL */
} Box;

static void lay_out_axis(Box *box, uint32_t number, int64_t start)
{
    const TensorMap *map = &box->map;
    int64_t step = number ? (map->steps >> 3 * number & 7) + 1 : 1,
            unit = number ? 1 : tensor_unit_elements(map->type),
            size = ((int64_t)map->last_index[number] + 1) / unit;
    start /= unit;
    uint64_t stride =
        number ? ((uint64_t)(map->stride_tops >> 4 * (number - 1) & 15) << 32 | map->strides[number - 1]) *
                     TENSOR_STRIDE_UNIT
               : box->element_bytes;
    Axis *axis = &box->axes[number];
    *axis = (Axis){.count = divide_up(map->box_last[number] + 1U, (uint32_t)(step * unit)),
                   .stride = stride * (uint64_t)step};
    axis->first = start < 0 ? (uint32_t)min_u64((uint64_t)((step - 1 - start) / step), axis->count) : 0;
    axis->end =
        start < size ? (uint32_t)min_u64((uint64_t)((size - start + step - 1) / step), axis->count) : 0;
    box->origin += (uint64_t)start * stride;
}

static bool read_box(ExecWarp *warp, const ExecInstr *in, const Lanes *corner, Box *box)
{
    const uint8_t *map = bulk_locate(warp, in,
                                     (Access){.space = SPACE_GLOBAL,
                                              .address = wide_lane(source(warp, in, 1), 0),
                                              .bytes = sizeof box->map},
                                     TENSOR_MAP_ALIGNMENT);
    if (!map)
        return false;
    global_read_done(warp, map, memcpy(&box->map, map, sizeof box->map), sizeof box->map);
    box->element_bytes = box->map.type < TENSOR_TYPES ? tensor_unit_bytes(box->map.type) : 0;
    box->row_bytes = box->element_bytes
                         ? divide_up(box->map.box_last[0] + 1U, tensor_unit_elements(box->map.type)) *
                               tensor_unit_shared_bytes(box->map.type)
                         : 0;
    uint32_t row_bytes = box->row_bytes, lane = lowest_bit(warp->outcome.lanes);
    if (!box->map.address || !row_bytes || row_bytes % BULK_ALIGNMENT ||
        box->map.last_axis + 1U != in->other_value) {
        exec_fault(warp, in, lane, "Make it with cuTensorMapEncodeTiled, and pass it as a __grid_constant__.",
                   "the tensor map is not one of %u dimensions", in->other_value);
        return false;
    }
    if (box->map.interleave || (box->map.swizzle && row_bytes != 16U << box->map.swizzle)) {
        exec_fault(warp, in, lane, "The manual's page on running programs lists what is covered.",
                   "a tensor map that is interleaved, or whose box is narrower than its swizzle, is not "
                   "implemented");
        return false;
    }
    if (box->map.atoms == ATOMS_OF_32_FLIPPED ||
        (box->map.type > TENSOR_U4 && in->kind != ASYNC_BULK_LOAD && in->kind != ASYNC_BULK_PREFETCH)) {
        exec_fault(warp, in, lane, "The manual's page on running programs lists what is covered.",
                   "a swizzle that flips 8 bytes, or a store of padded elements, is not implemented");
        return false;
    }
    box->origin = box->map.address;
    for (uint32_t number = 0; number < TENSOR_AXES; number++) {
        box->axes[number] = (Axis){.count = 1, .end = 1};
        if (number < in->other_value)
            lay_out_axis(box, number, number && in->flags & CHOOSES_ROWS ? 0 : corner[number].s[0]);
    }
    box->chosen_rows = in->flags & CHOOSES_ROWS ? corner + 1 : NULL;
    if (box->chosen_rows)
        box->axes[1] = (Axis){CHOSEN_ROWS, 0, CHOSEN_ROWS, box->axes[1].stride};
    return true;
}

/* Where the swizzle puts an offset of shared memory. */
static uint32_t swizzled_in_box(const Box *box, uint32_t offset)
{
    uint32_t span = 16U << box->map.swizzle, atom = span < 128 || !box->map.atoms   ? 16
                                                    : box->map.atoms == ATOMS_OF_64 ? 64
                                                                                    : 32;
    return offset ^ (offset / 128 * atom & (span - atom));
}

/* A transfer has evenly spaced rows, so the chosen ones are timed as if they were spread over their range. */
static void spread_chosen_rows(const Box *box, BulkTransfer *transfer)
{
    uint32_t least = UINT32_MAX, most = 0, count = 0;
    for (const Lanes *row = box->chosen_rows; row < box->chosen_rows + CHOSEN_ROWS; row++) {
        if (row->u[0] > box->map.last_index[1])
            continue;
        least = min_u32(least, row->u[0]);
        most = max_u32(most, row->u[0]);
        count++;
    }
    transfer->global += count ? least * box->axes[1].stride : 0;
    transfer->counts[0] = count;
    transfer->strides[0] *= count > 1 ? (most - least) / (count - 1) : 0;
    transfer->row_bytes = count ? transfer->row_bytes : 0;
}

/* Its shared_bytes are what an mbarrier counts, which leaves out any padding. */
static BulkTransfer transfer_of(const Box *box)
{
    BulkTransfer transfer = {.global = box->origin, .shared_bytes = box->element_bytes};
    bool is_outside = false;
    for (size_t number = 0; number < TENSOR_AXES; number++) {
        const Axis *axis = &box->axes[number];
        is_outside |= axis->end <= axis->first;
        transfer.global += axis->first * axis->stride;
        transfer.shared_bytes *= axis->count;
        if (number) {
            transfer.counts[number - 1] = axis->end - min_u32(axis->first, axis->end);
            transfer.strides[number - 1] = axis->stride;
        }
    }
    transfer.row_bytes =
        is_outside ? 0 : (uint64_t)(box->axes[0].end - box->axes[0].first) * box->element_bytes;
    if (box->chosen_rows)
        spread_chosen_rows(box, &transfer);
    return transfer;
}

/* The part of the row that is in the tensor, or NULL. */
static uint8_t *locate_row(ExecWarp *warp, const ExecInstr *in, const Box *box, uint32_t row, uint32_t bytes)
{
    uint64_t address = box->origin + box->axes[0].first * box->axes[0].stride;
    if (!bytes)
        return NULL;
    for (const Axis *axis = box->axes + 1; axis < box->axes + in->other_value; axis++) {
        if (!axis->count)
            return NULL;
        uint32_t index = row < axis->count ? row : row % axis->count;
        if (box->chosen_rows)
            index = box->chosen_rows[index].u[0];
        if (box->chosen_rows ? index > box->map.last_index[1] : index < axis->first || index >= axis->end)
            return NULL;
        address += index * axis->stride;
        row = row < axis->count ? 0 : row / axis->count;
    }
    return bulk_locate(warp, in, (Access){SPACE_GLOBAL, address, bytes, in->kind != ASYNC_BULK_LOAD, false},
                       BULK_ALIGNMENT);
}

static void prepare_loaded_row(const ExecWarp *warp, const Box *box, uint16_t *row, const uint8_t *inside,
                               uint32_t inside_bytes)
{
    uint32_t bytes = box->axes[0].count * box->element_bytes;
    for (uint32_t i = 0; i < box->row_bytes / 2; i++)
        row[i] = box->map.fills_with_nan ? OUT_OF_BOUNDS_NAN : 0;
    if (inside)
        global_read_done(
            warp, inside,
            memcpy((uint8_t *)row + box->axes[0].first * box->axes[0].stride, inside, inside_bytes),
            inside_bytes);
    for (uint32_t i = 0; box->map.rounds_to_tf32 && i < bytes / 2; i += 2) {
        float value = 0;
        memcpy(&value, row + i, sizeof value);
        uint32_t bits = tf32_bits(value, FE_TONEAREST);
        memcpy(row + i, &bits, sizeof bits);
    }
    for (size_t unit = box->axes[0].count; bytes != box->row_bytes && unit--;)
        memmove((uint8_t *)row + unit * BULK_ALIGNMENT, (uint8_t *)row + unit * box->element_bytes,
                box->element_bytes);
}

/* A load reads the tensor now, into an image of what shared memory will hold. */
static Delivery *deliver_to_shared(ExecWarp *warp, const ExecInstr *in, const Box *box,
                                   const BulkTransfer *transfer, Access packed)
{
    uint32_t start = packed.address & SHARED_OFFSET_MASK, row_bytes = box->row_bytes;
    uint8_t *place = bulk_locate(warp, in, packed, SHARED_ALIGNMENT);
    uint32_t bytes = place ? packed.bytes : 0;
    Delivery *delivery = delivery_new(1, bytes);
    uint8_t *image = delivery->buffer;
    for (uint32_t done = 0, number = 0; done < bytes; done += row_bytes, number++) {
        uint16_t prepared[LONGEST_ROW_BYTES / 2];
        const uint8_t *row = locate_row(warp, in, box, number, (uint32_t)transfer->row_bytes);
        if (!row || transfer->row_bytes != row_bytes || box->map.rounds_to_tf32 ||
            may_have_held_writes(warp, row, row_bytes)) {
            prepare_loaded_row(warp, box, prepared, row, (uint32_t)transfer->row_bytes);
            row = (const uint8_t *)prepared;
        }
        /* A swizzled row lies within 128 bytes, so all its pieces move alike. */
        uint32_t moved = swizzled_in_box(box, start + done) ^ (start + done);
        for (uint32_t at = 0; at < row_bytes; at += BULK_ALIGNMENT)
            memcpy(image + done + (at ^ moved), row + at, BULK_ALIGNMENT);
    }
    if (place)
        delivery_add(delivery, place, image, bytes);
    return delivery;
}

/* A store reads shared memory only as it completes. */
static Delivery *deliver_from_shared(ExecWarp *warp, const ExecInstr *in, const Box *box,
                                     const BulkTransfer *transfer, Access packed)
{
    uint32_t start = packed.address & SHARED_OFFSET_MASK, row_bytes = box->row_bytes;
    uint32_t inside_start = (uint32_t)(box->axes[0].first * box->axes[0].stride),
             inside_end = inside_start + (uint32_t)transfer->row_bytes;
    uint8_t *place = bulk_locate(warp, in, packed, SHARED_ALIGNMENT);
    uint32_t bytes = place ? packed.bytes : 0;
    Delivery *delivery = delivery_new(bytes / BULK_ALIGNMENT, 0);
    for (uint32_t done = 0; done < bytes; done += row_bytes) {
        uint8_t *inside = locate_row(warp, in, box, done / row_bytes, (uint32_t)transfer->row_bytes);
        for (uint32_t at = 0; inside && at < row_bytes; at += BULK_ALIGNMENT) {
            uint8_t *piece = place + (swizzled_in_box(box, start + done + at) - start);
            uint32_t first = max_u32(at, inside_start), end = min_u32(at + BULK_ALIGNMENT, inside_end);
            if (first < end)
                delivery_add(delivery, inside + (first - inside_start), piece + (first - at), end - first);
        }
    }
    return delivery;
}

static void store_rows(ExecWarp *warp, const ExecInstr *in, const Box *box, const BulkTransfer *transfer,
                       Access packed)
{
    static const uint8_t update_types[TENSOR_TYPES] = {U32,       U32, U32, S32, U64,      S64,
                                                       FP16_PAIR, F32, F32, F64, BF16_PAIR};
    Delivery *delivery = deliver_from_shared(warp, in, box, transfer, packed);
    delivery->how = (Update){in->value, update_types[box->map.type], box->map.type == TENSOR_F32_FTZ,
                             (uint8_t)box->element_bytes};
    deliveries_join_group(warp, delivery, GROUP_OF_BULK_STORES);
}

/* The first operand has a shared address and an mbarrier, where the copy has them, and then the box's corner.
 */
static uint32_t words_before_corner(const ExecInstr *in)
{
    return in->kind == ASYNC_BULK_LOAD ? 2 : in->kind != ASYNC_BULK_PREFETCH;
}

static void run_tensor_copy(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    Box box;
    if (!read_box(warp, in, source(warp, in, 0) + words_before_corner(in), &box))
        return;
    BulkTransfer transfer = transfer_of(&box);
    Access packed = {
        SPACE_SHARED, uniform_word(warp, in, 0, 0),
        (uint32_t)min_u64(transfer.shared_bytes / box.element_bytes * tensor_unit_shared_bytes(box.map.type),
                          UINT32_MAX),
        false, false};
    transfer.ranks = bulk_ranks(warp, in, (uint32_t)packed.address);
    transfer.mbarrier = transfer.ranks ? uniform_word(warp, in, 0, 1) & SHARED_OFFSET_MASK : 0;
    if (transfer.ranks && in->flags & TELLS_PAIR)
        transfer.mbarrier |=
            uniform_word(warp, in, 0, 1) >> RANK_SHIFT & 1 ? PAIR_TELLS_ODD : PAIR_TELLS_EVEN;
    for (uint64_t ranks = transfer.ranks; ranks;) {
        uint32_t rank = take_lowest_bit(&ranks);
        Access to = {SPACE_SHARED, (uint64_t)rank << RANK_SHIFT | (packed.address & SHARED_OFFSET_MASK),
                     packed.bytes, true, true};
        bulk_send(warp, in, &transfer, rank, deliver_to_shared(warp, in, &box, &transfer, to));
    }
    if (in->kind == ASYNC_BULK_STORE || in->kind == ASYNC_BULK_REDUCE)
        store_rows(warp, in, &box, &transfer, packed);
    bulk_report(warp, &transfer);
}

static void decode_tensor_copy(Decoder *d)
{
    bulk_take_modifiers(d);
    d->in->flags |= take_modifier(d, "2CTA") ? TELLS_PAIR : 0U;
    d->in->other_value = 1 + (uint32_t)take_choice(d, "1D|2D|3D|4D|5D", -1);
    d->in->flags |= d->in->other_value == 2 && take_modifier(d, "GATHER4|SCATTER4") ? CHOOSES_ROWS : 0U;
    uint32_t coordinates = d->in->flags & CHOOSES_ROWS ? 1 + CHOSEN_ROWS : d->in->other_value;
    take_register_block(d, "", words_before_corner(d->in) + coordinates, "");
    take_register_block(d, "", 2, "");
    if (d->in->flags & MULTICASTS)
        take_source(d, AS_BITS);
    bulk_skip_cache_hint(d);
    d->in->run = run_tensor_copy;
}

const OpcodeRow tensor_copy_opcodes[] = {{"UTMALDG|UTMASTG|UTMAREDG|UTMAPF", decode_tensor_copy}, {0}};
