#include "traces/footprint.h"

#include "base/alloc.h"

#include <string.h>

enum { MOST_ENTRIES = 1 << 18, MOST_TRANSFER_ROWS = 1 << 16, MOST_ROW_BYTES = 1 << 20 };

static void touch(Footprint *footprint, TouchedLine touched)
{
    if (footprint->count == MOST_ENTRIES)
        footprint_drain(footprint);
    uint32_t *position = map_slot(&footprint->positions, touched.line);
    if (*position) {
        TouchedLine *earlier = &footprint->lines[*position - 1];
        touched.read |= earlier->read;
        touched.written |= earlier->written;
        touched.block = earlier->block == touched.block ? touched.block : MANY_BLOCKS;
        earlier->read = earlier->written = 0;
        footprint->count -= *position == footprint->count;
    }
    footprint->lines =
        alloc_reserve(footprint->lines, &footprint->capacity, footprint->count + 1, sizeof touched);
    footprint->lines[footprint->count++] = touched;
    *position = (uint32_t)footprint->count;
}

/* Neighbouring lanes mostly share a line, so the line in `open` is touched only when they leave it. */
static void touch_sector(Footprint *footprint, TouchedLine *open, uint64_t address, bool reads, bool writes)
{
    if (address / FOOTPRINT_LINE_BYTES != open->line && (open->read | open->written)) {
        touch(footprint, *open);
        open->read = open->written = 0;
    }
    open->line = address / FOOTPRINT_LINE_BYTES;
    uint8_t sector = (uint8_t)bit(address % FOOTPRINT_LINE_BYTES / FOOTPRINT_SECTOR_BYTES);
    open->read |= reads ? sector : 0;
    open->written |= writes ? sector : 0;
}

static void touch_rows(Footprint *footprint, TouchedLine *open, SassAsync kind, const uint64_t *words)
{
    BulkTransfer transfer;
    memcpy(&transfer, words, sizeof transfer);
    uint64_t rows = 1;
    for (size_t axis = 0; axis < BULK_OUTER_AXES; axis++)
        rows = min_u64(rows * min_u64(transfer.counts[axis], MOST_TRANSFER_ROWS), MOST_TRANSFER_ROWS);
    uint64_t row_bytes = min_u64(transfer.row_bytes, MOST_ROW_BYTES / max_u64(rows, 1));
    for (uint64_t row = 0; row < rows && row_bytes; row++) {
        uint64_t start = address_without_marks(transfer.global);
        for (uint64_t axis = 0, rest = row; axis < BULK_OUTER_AXES; rest /= transfer.counts[axis++])
            start += rest % transfer.counts[axis] * transfer.strides[axis];
        for (uint64_t at = 0; at < start % FOOTPRINT_SECTOR_BYTES + row_bytes; at += FOOTPRINT_SECTOR_BYTES)
            touch_sector(footprint, open, start + at, kind != ASYNC_BULK_STORE,
                         kind == ASYNC_BULK_STORE || kind == ASYNC_BULK_REDUCE);
    }
}

void footprint_add_access(Footprint *footprint, const SassInstr *instr, const uint64_t *step, uint64_t block)
{
    TouchedLine open = {.block = (uint32_t)(block % MANY_BLOCKS)};
    WarpStep view = step_view(step);
    if (view.form == ADDRESSES_TRANSFER) {
        touch_rows(footprint, &open, instr->async, view.addresses);
    } else if (instr->class != SASS_CONSTANT_LOAD && instr->memory.action <= CACHE_PREFETCH_TO_L2) {
        bool writes =
            instr->class == SASS_STORE || instr->class == SASS_ATOMIC || instr->class == SASS_REDUCTION;
        for (uint32_t i = 0, lanes = bit_count(view.lanes); i < lanes; i++)
            touch_sector(footprint, &open, address_without_marks(step_address(&view, i)),
                         instr->class != SASS_STORE, writes);
    }
    if (open.read | open.written)
        touch(footprint, open);
}

void footprint_drain(Footprint *footprint)
{
    size_t kept = 0;
    for (size_t i = 0; i < footprint->count; i++) {
        if (footprint->lines[i].read | footprint->lines[i].written)
            footprint->lines[kept++] = footprint->lines[i];
    }
    if (kept)
        footprint->sink.receive(footprint->sink.context, footprint->lines, kept);
    footprint->count = 0;
    map_free(&footprint->positions);
}

void footprint_free(Footprint *footprint)
{
    free(footprint->lines);
    map_free(&footprint->positions);
}
