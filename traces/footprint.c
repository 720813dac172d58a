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
    TouchedLine *last = list->count ? &list->lines[list->count - 1] : NULL;
    if (last && last->line == line && last->block == touch.block) {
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

void touched_lines_add(TouchedLines *list, const SassInstr *instr, const uint64_t *step, uint64_t block)
{
    WarpStep view = step_view(step);
    bool is_bulk = view.form == ADDRESSES_TRANSFER;
    bool only_writes = is_bulk ? instr->async == ASYNC_BULK_STORE : instr->class == SASS_STORE;
    bool updates = is_bulk ? instr->async == ASYNC_BULK_REDUCE
                           : instr->class == SASS_ATOMIC || instr->class == SASS_REDUCTION;
    Touch touch = {(uint32_t)(block < MANY_BLOCKS ? block : block % MANY_BLOCKS), only_writes ? 0 : UINT8_MAX,
                   only_writes || updates ? UINT8_MAX : 0};
    if (is_bulk) {
        add_rows(list, touch, view.addresses);
        return;
    }
    uint32_t count = bit_count(view.lanes);
    if (!count || instr->memory.action > CACHE_PREFETCH_TO_L2)
        return;
    uint64_t first = sector_of(view.addresses[0]);
    if (view.form == ADDRESSES_STRIDED && is_dense(view.addresses[1])) {
        add_run(list, touch, first, max_u64(first, sector_of(step_address(&view, count - 1))));
        return;
    }
    make_room(list, count);
    for (uint64_t left = view.form == ADDRESSES_LISTED ? new_sectors(view.addresses, count) : low_bits(count);
         left;) {
        uint64_t sector = sector_of(step_address(&view, take_lowest_bit(&left)));
        add_sectors(list, touch, sector / LINE_SECTORS, (uint8_t)bit(sector % LINE_SECTORS));
    }
}

/* Neighbouring lines have neighbouring places, which keeps a stream of them in the host's cache. */
static uint32_t *position_of(const Footprint *footprint, uint64_t line)
{
    return &footprint->positions[(line + (line >> POSITION_BITS) * 0x9e3779b1) & low_bits(POSITION_BITS)];
}

static void close_gaps(Footprint *footprint)
{
    TouchedLines *held = &footprint->held;
    size_t kept = 0;
    for (size_t i = 0; i < held->count; i++) {
        held->lines[kept] = held->lines[i];
        kept += (held->lines[i].read | held->lines[i].written) != 0;
    }
    held->count = kept;
}

static OUT_OF_LINE void make_room_for_a_line(Footprint *footprint)
{
    TouchedLines *held = &footprint->held;
    close_gaps(footprint);
    if (held->count >= MOST_LINES)
        footprint_drain(footprint);
    for (size_t i = 0; i < held->count; i++)
        *position_of(footprint, held->lines[i].line) = (uint32_t)i;
    if (2 * held->count >= held->capacity) {
        held->capacity = max_u64(2 * held->capacity, 1024);
        held->lines = alloc_resize(held->lines, held->capacity, sizeof(TouchedLine));
    }
}

void footprint_add_lines(Footprint *footprint, const TouchedLine *lines, size_t count)
{
    TouchedLines *held = &footprint->held;
    if (count && !footprint->positions)
        footprint->positions = alloc_zeroed(bit(POSITION_BITS), sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        TouchedLine touched = lines[i];
        uint32_t *position = position_of(footprint, touched.line);
        TouchedLine *earlier = *position < held->count ? &held->lines[*position] : NULL;
        if (earlier && earlier->line == touched.line) {
            touched.read |= earlier->read;
            touched.written |= earlier->written;
            touched.block = earlier->block == touched.block ? touched.block : MANY_BLOCKS;
            earlier->read = earlier->written = 0;
            held->count -= *position + 1 == held->count;
        }
        if (held->count == held->capacity)
            make_room_for_a_line(footprint);
        *position = (uint32_t)held->count;
        held->lines[held->count++] = touched;
    }
}

void footprint_add_access(Footprint *footprint, const SassInstr *instr, const uint64_t *step, uint64_t block)
{
    footprint->latest.count = 0;
    touched_lines_add(&footprint->latest, instr, step, block);
    footprint_add_lines(footprint, footprint->latest.lines, footprint->latest.count);
}

void footprint_drain(Footprint *footprint)
{
    close_gaps(footprint);
    if (footprint->held.count)
        footprint->sink.receive(footprint->sink.context, footprint->held.lines, footprint->held.count);
    footprint->held.count = 0;
}

void footprint_free(Footprint *footprint)
{
    free(footprint->held.lines);
    free(footprint->latest.lines);
    free(footprint->positions);
}
