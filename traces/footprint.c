#include "traces/footprint.h"

#include "base/alloc.h"
#include "base/vectorised.h"

#include <string.h>

enum { MOST_LINES = 1 << 18, POSITION_BITS = 20, MOST_TRANSFER_ROWS = 1 << 16, MOST_ROW_BYTES = 1 << 20 };
enum { LINE_SECTORS = FOOTPRINT_LINE_BYTES / FOOTPRINT_SECTOR_BYTES };

static uint64_t sector_of(uint64_t address)
{
    return (address & low_bits(MARKED_ADDRESS_BITS)) / FOOTPRINT_SECTOR_BYTES;
}

/* Returns a mask with bit i set if address i is in a different sector from address i - 1. Bit 0 is set. */
VECTORISED static uint32_t new_sectors(const uint64_t *addresses, uint32_t count)
{
    uint64_t changes = 1;
    if (count == WARP_LANES) {
        /* The 31 comparisons are done as two overlapping runs of 16, which vectorise without a remainder. */
        for (uint64_t i = 1; i <= 16; i++)
            changes |= (uint64_t)(sector_of(addresses[i] ^ addresses[i - 1]) != 0) << i |
                       (uint64_t)(sector_of(addresses[i + 15] ^ addresses[i + 14]) != 0) << (i + 15);
        return (uint32_t)changes;
    }
    for (uint32_t i = 1; i < count; i++)
        changes |= (uint64_t)(sector_of(addresses[i] ^ addresses[i - 1]) != 0) << i;
    return (uint32_t)changes;
}

/* Whether strided lanes touch every sector from the first lane's up to the last's. */
static bool is_dense(uint64_t stride)
{
    return (stride & low_bits(MARKED_ADDRESS_BITS)) <= FOOTPRINT_SECTOR_BYTES;
}

uint64_t step_sectors(const uint64_t *step)
{
    WarpStep view = step_view(step);
    if (view.form == ADDRESSES_TRANSFER)
        return view.addresses[offsetof(BulkTransfer, shared_bytes) / sizeof(uint64_t)] /
               FOOTPRINT_SECTOR_BYTES;
    uint32_t count = bit_count(view.lanes);
    if (view.form == ADDRESSES_LISTED)
        return bit_count(new_sectors(view.addresses, count));
    uint64_t first = sector_of(view.addresses[0]), last = sector_of(step_address(&view, count - 1));
    return min_u64(max_u64(first, last) - min_u64(first, last) + 1, count);
}

/* What every line of one access gets. */
typedef struct {
    uint32_t block;
    uint8_t read; /* all ones or none */
    uint8_t written;
} Touch;

/* Neighbouring lanes mostly share a line, and then share an entry. The list must have room. */
static inline void add_sectors(TouchedLines *list, Touch touch, uint64_t line, uint8_t sectors)
{
    TouchedLine *last = &list->lines[list->count - (list->count > 0)];
    if (list->count && last->line == line && last->block == touch.block) {
        last->read |= sectors & touch.read;
        last->written |= sectors & touch.written;
    } else {
        list->lines[list->count++] =
            (TouchedLine){line, touch.block, sectors & touch.read, sectors & touch.written};
    }
}

static void make_room(TouchedLines *list, size_t more)
{
    list->lines = alloc_reserve(list->lines, &list->capacity, list->count + more, sizeof(TouchedLine));
}

static inline void add_run(TouchedLines *list, Touch touch, uint64_t first, uint64_t last)
{
    make_room(list, last / LINE_SECTORS - first / LINE_SECTORS + 1);
    uint32_t sectors = 15U << first % LINE_SECTORS & 15;
    for (uint64_t line = first / LINE_SECTORS; line < last / LINE_SECTORS; line++, sectors = 15)
        add_sectors(list, touch, line, (uint8_t)sectors);
    add_sectors(list, touch, last / LINE_SECTORS, (uint8_t)(sectors & ((2U << last % LINE_SECTORS) - 1)));
}

void touched_lines_add_sectors(TouchedLines *list, uint64_t first, uint64_t last, bool writes, uint64_t block)
{
    add_run(list,
            (Touch){(uint32_t)min_u64(block, MANY_BLOCKS), writes ? 0 : UINT8_MAX, writes ? UINT8_MAX : 0},
            first, last);
}

static OUT_OF_LINE void add_rows(TouchedLines *list, Touch touch, const uint64_t *words)
{
    BulkTransfer transfer;
    memcpy(&transfer, words, sizeof transfer);
    uint64_t rows = 1, index[BULK_OUTER_AXES] = {0};
    for (size_t axis = 0; axis < BULK_OUTER_AXES; axis++)
        rows = min_u64(rows * min_u64(transfer.counts[axis], MOST_TRANSFER_ROWS), MOST_TRANSFER_ROWS);
    uint64_t row_bytes = min_u64(transfer.row_bytes, MOST_ROW_BYTES / max_u64(rows, 1));
    for (uint64_t row = 0; row < rows && row_bytes; row++) {
        uint64_t start = transfer.global;
        for (size_t axis = 0; axis < BULK_OUTER_AXES; axis++)
            start += index[axis] * transfer.strides[axis];
        add_run(list, touch, sector_of(start),
                sector_of(start) + (start % FOOTPRINT_SECTOR_BYTES + row_bytes - 1) / FOOTPRINT_SECTOR_BYTES);
        for (size_t axis = 0; axis < BULK_OUTER_AXES && ++index[axis] == transfer.counts[axis]; axis++)
            index[axis] = 0;
    }
}

static OUT_OF_LINE uint64_t add_scattered(TouchedLines *list, Touch touch, const uint64_t *step)
{
    WarpStep view = step_view(step);
    uint32_t count = bit_count(view.lanes);
    uint64_t left = view.form == ADDRESSES_LISTED ? new_sectors(view.addresses, count) : low_bits(count);
    uint64_t sectors = view.form == ADDRESSES_LISTED ? bit_count((uint32_t)left) : step_sectors(step);
    make_room(list, count);
    /* Lanes of one line mostly get one entry, found by the line's low bits, and without a branch. */
    TouchedLine *entries = list->lines + list->count;
    uint8_t latest[2 * WARP_LANES] = {0};
    uint32_t added = 0;
    while (left) {
        uint64_t sector = sector_of(step_address(&view, take_lowest_bit(&left))),
                 line = sector / LINE_SECTORS;
        entries[added] = (TouchedLine){line, touch.block, 0, 0};
        uint8_t *known = &latest[line % sizeof latest];
        uint32_t index = entries[*known].line == line ? *known : added;
        *known = (uint8_t)index;
        added += index == added;
        entries[index].read |= (uint8_t)bit(sector % LINE_SECTORS) & touch.read;
        entries[index].written |= (uint8_t)bit(sector % LINE_SECTORS) & touch.written;
    }
    list->count += added;
    return sectors;
}

uint64_t touched_lines_add(TouchedLines *list, const SassInstr *instr, const uint64_t *step, uint64_t block)
{
    WarpStep view = step_view(step);
    bool is_bulk = view.form == ADDRESSES_TRANSFER;
    bool only_writes = is_bulk ? instr->async == ASYNC_BULK_STORE : instr->class == SASS_STORE;
    bool updates = is_bulk ? instr->async == ASYNC_BULK_REDUCE
                           : instr->class == SASS_ATOMIC || instr->class == SASS_REDUCTION;
    Touch touch = {(uint32_t)min_u64(block, MANY_BLOCKS), only_writes ? 0 : UINT8_MAX,
                   only_writes || updates ? UINT8_MAX : 0};
    if (is_bulk)
        add_rows(list, touch, view.addresses);
    if (is_bulk || instr->memory.action > CACHE_PREFETCH_TO_L2)
        return step_sectors(step);
    if (view.form == ADDRESSES_LISTED || !is_dense(view.addresses[1]))
        return add_scattered(list, touch, step);
    uint32_t last_lane = view.lanes == UINT32_MAX ? WARP_LANES - 1 : bit_count(view.lanes) - 1;
    uint64_t first = sector_of(view.addresses[0]),
             last = max_u64(first, sector_of(view.addresses[0] + last_lane * view.addresses[1]));
    add_run(list, touch, first, last);
    return last - first + 1;
}

/* Neighbouring lines have neighbouring places, which keeps a stream of them in the host's cache. */
static uint32_t *position_of(const Footprint *footprint, uint64_t line)
{
    return &footprint->positions[(line + (line >> POSITION_BITS) * 0x9e3779b1) & low_bits(POSITION_BITS)];
}

static OUT_OF_LINE void make_room_for_a_line(Footprint *footprint)
{
    TouchedLines *held = &footprint->held;
    if (held->count == MOST_LINES) {
        footprint_drain(footprint);
        return;
    }
    held->capacity = max_u64(2 * held->capacity, 1024);
    held->lines = alloc_resize(held->lines, held->capacity, sizeof(TouchedLine));
    footprint->last_uses = alloc_resize(footprint->last_uses, held->capacity, sizeof(uint32_t));
}

/* Touching the latest line again changes no time, so it does not matter how a run of touches is split up. */
void footprint_add_lines(Footprint *footprint, const TouchedLine *lines, size_t count)
{
    TouchedLines *held = &footprint->held;
    if (count && !footprint->positions)
        footprint->positions = alloc_zeroed(bit(POSITION_BITS), sizeof(uint32_t));
    for (const TouchedLine *touched = lines; touched < lines + count; touched++) {
        uint32_t *position = position_of(footprint, touched->line), at = *position;
        if (at < held->count && held->lines[at].line == touched->line) {
            TouchedLine *earlier = &held->lines[at];
            earlier->read |= touched->read;
            earlier->written |= touched->written;
            earlier->block |= earlier->block == touched->block ? 0 : MANY_BLOCKS;
            footprint->now += footprint->last_uses[at] != footprint->now;
        } else {
            if (held->count == held->capacity)
                make_room_for_a_line(footprint);
            at = *position = (uint32_t)held->count++;
            held->lines[at] = *touched;
            footprint->now++;
        }
        footprint->last_uses[at] = footprint->now;
        if (footprint->now == UINT32_MAX)
            footprint_drain(footprint);
    }
}

void footprint_add_access(Footprint *footprint, const SassInstr *instr, const uint64_t *step, uint64_t block)
{
    footprint->latest.count = 0;
    touched_lines_add(&footprint->latest, instr, step, block);
    footprint_add_lines(footprint, footprint->latest.lines, footprint->latest.count);
}

/* A radix sort of the held lines' positions. The caller frees the result. */
static TouchedLine *in_order_of_last_use(const Footprint *footprint)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    size_t count = footprint->held.count;
    uint64_t *room = alloc_uninitialised(2 * count, sizeof *room), *keys = room, *sorted = room + count;
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)footprint->last_uses[i] << 32 | i;
    for (uint32_t shift = 32; shift < 64 && footprint->now >> (shift - 32); shift += DIGIT_BITS) {
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(keys[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            sorted[starts[(keys[i] >> shift) % DIGITS]++] = keys[i];
        uint64_t *free_half = keys;
        keys = sorted;
        sorted = free_half;
    }
    TouchedLine *lines = alloc_uninitialised(count, sizeof *lines);
    for (size_t i = 0; i < count; i++)
        lines[i] = footprint->held.lines[(uint32_t)keys[i]];
    free(room);
    return lines;
}

void footprint_drain(Footprint *footprint)
{
    TouchedLines *held = &footprint->held;
    TouchedLine *sorted = footprint->now == held->count ? NULL : in_order_of_last_use(footprint);
    if (held->count)
        footprint->sink.receive(footprint->sink.context, sorted ? sorted : held->lines, held->count);
    free(sorted);
    held->count = footprint->now = 0;
}

void footprint_free(Footprint *footprint)
{
    free(footprint->held.lines);
    free(footprint->latest.lines);
    free(footprint->positions);
    free(footprint->last_uses);
}
