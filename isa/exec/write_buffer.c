#include "isa/exec/write_buffer.h"

#include "isa/exec/update.h"

enum { LINE_BYTES = 64, FIRST_SLOT_BITS = 8 };

/* Its stored bytes take effect first, and then its updates in order. */
struct BufferedLine {
    uint8_t *place;
    uint64_t stored; /* these two are masks of bytes */
    uint64_t updated;
    uint32_t first_update; /* numbered from 1 */
    uint32_t last_update;
    uint8_t data[LINE_BYTES];
};

struct BufferedUpdate {
    Reduction reduction;
    uint32_t offset;
    uint32_t next;
};

struct LooseUpdate {
    uint8_t *place;
    Reduction reduction;
};

static uint32_t offset_in_line(const uint8_t *place)
{
    return (uint32_t)((uintptr_t)place % LINE_BYTES);
}

static uint64_t byte_mask(uint32_t offset, size_t bytes)
{
    return UINT64_MAX >> (LINE_BYTES - bytes) << offset;
}

/* The slot that has the line, or the empty one where it belongs. */
static inline uint32_t *find_slot(const WriteBuffer *buffer, const uint8_t *line)
{
    size_t last = bit(buffer->slot_bits) - 1;
    size_t at = (uintptr_t)line / LINE_BYTES * 0x9e3779b97f4a7c15ULL >> (64 - buffer->slot_bits);
    while (buffer->slots[at] && buffer->lines[buffer->slots[at] - 1].place != line)
        at = (at + 1) & last;
    return &buffer->slots[at];
}

static inline const BufferedLine *find_line(const WriteBuffer *buffer, const uint8_t *line)
{
    bool is_near = (uintptr_t)line + LINE_BYTES > buffer->low && (uintptr_t)line < buffer->high;
    uint32_t number = is_near ? *find_slot(buffer, line) : 0;
    return number ? &buffer->lines[number - 1] : NULL;
}

static void grow(WriteBuffer *buffer)
{
    free(buffer->slots);
    buffer->slot_bits = max_u32(buffer->slot_bits + 1, FIRST_SLOT_BITS);
    buffer->slots = alloc_zeroed(bit(buffer->slot_bits), sizeof *buffer->slots);
    buffer->lines = alloc_reserve(buffer->lines, &buffer->line_capacity, bit(buffer->slot_bits) / 4,
                                  sizeof(BufferedLine));
    for (uint32_t i = 0; i < buffer->line_count; i++)
        *find_slot(buffer, buffer->lines[i].place) = i + 1;
}

static inline BufferedLine *claim_line(WriteBuffer *buffer, uint8_t *place)
{
    if (buffer->line_count && buffer->lines[buffer->line_count - 1].place == place)
        return &buffer->lines[buffer->line_count - 1];
    if (buffer->line_count >= bit(buffer->slot_bits) / 4)
        grow(buffer);
    uint32_t *slot = find_slot(buffer, place);
    if (*slot)
        return &buffer->lines[*slot - 1];
    buffer->low = buffer->line_count ? min_u64(buffer->low, (uintptr_t)place) : (uintptr_t)place;
    buffer->high = max_u64(buffer->high, (uintptr_t)place + LINE_BYTES);
    BufferedLine *line = &buffer->lines[buffer->line_count++];
    *slot = (uint32_t)buffer->line_count;
    line->place = place;
    line->stored = line->updated = 0;
    line->first_update = 0;
    return line;
}

static void add_update(WriteBuffer *buffer, BufferedLine *line, uint32_t offset, Reduction reduction)
{
    buffer->updates = alloc_reserve(buffer->updates, &buffer->update_capacity, buffer->update_count + 1,
                                    sizeof(BufferedUpdate));
    buffer->updates[buffer->update_count++] = (BufferedUpdate){reduction, offset, 0};
    *(line->first_update ? &buffer->updates[line->last_update - 1].next : &line->first_update) =
        (uint32_t)buffer->update_count;
    line->last_update = (uint32_t)buffer->update_count;
    line->updated |= byte_mask(offset, reduction.bytes);
}

static void reduce_in_line(WriteBuffer *buffer, uint8_t *place, Reduction reduction)
{
    uint32_t offset = offset_in_line(place);
    add_update(buffer, claim_line(buffer, place - offset), offset, reduction);
}

void write_buffer_reduce(WriteBuffer *buffer, uint8_t *place, Reduction reduction)
{
    if (!buffer->line_count) {
        reduce_in_line(buffer, place, reduction);
        return;
    }
    uintptr_t start = (uintptr_t)place, end = start + reduction.bytes;
    buffer->low = min_u64(buffer->low, start);
    buffer->high = max_u64(buffer->high, end);
    buffer->loose_low = buffer->loose_count ? min_u64(buffer->loose_low, start) : start;
    buffer->loose_high = max_u64(buffer->loose_high, end);
    buffer->loose =
        alloc_reserve(buffer->loose, &buffer->loose_capacity, buffer->loose_count + 1, sizeof(LooseUpdate));
    buffer->loose[buffer->loose_count++] = (LooseUpdate){place, reduction};
}

/* Call this before looking for a range in the lines. */
static inline void gather_loose_updates(WriteBuffer *buffer, const uint8_t *place, size_t bytes)
{
    if ((uintptr_t)place >= buffer->loose_high || (uintptr_t)place + bytes <= buffer->loose_low)
        return;
    for (size_t i = 0; i < buffer->loose_count; i++)
        reduce_in_line(buffer, buffer->loose[i].place, buffer->loose[i].reduction);
    buffer->loose_count = 0;
    buffer->loose_low = buffer->loose_high = 0;
}

static inline void store_in_line(WriteBuffer *buffer, uint8_t *place, const uint8_t *data, size_t bytes)
{
    uint32_t offset = offset_in_line(place);
    BufferedLine *line = claim_line(buffer, place - offset);
    uint64_t mask = byte_mask(offset, bytes);
    if (line->updated & mask) {
        /* It must come after those updates. */
        for (uint32_t i = 0; i < bytes; i++)
            add_update(buffer, line, offset + i, (Reduction){data[i], 1, EXCH, U32, false});
        return;
    }
    line->stored |= mask;
    if (bytes == LINE_BYTES)
        memcpy(line->data, data, LINE_BYTES);
    else if (bytes == sizeof(uint32_t))
        memcpy(line->data + offset, data, sizeof(uint32_t));
    else
        memcpy(line->data + offset, data, bytes);
}

void write_buffer_store(WriteBuffer *buffer, uint8_t *place, const void *data, size_t bytes)
{
    gather_loose_updates(buffer, place, bytes);
    for (size_t done = 0, part = 0; done < bytes; done += part) {
        part = min_u64(bytes - done, LINE_BYTES - offset_in_line(place + done));
        store_in_line(buffer, place + done, (const uint8_t *)data + done, part);
    }
}

void reduction_apply(Reduction reduction, uint8_t *place)
{
    Update how = {reduction.operation, reduction.type, reduction.flushes, reduction.bytes};
    if (reduction.bytes == sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, place, sizeof word);
        word = (uint32_t)update_value(how, word, reduction.operand, 0);
        memcpy(place, &word, sizeof word);
        return;
    }
    uint64_t value = 0;
    memcpy(&value, place, reduction.bytes);
    value = update_value(how, value, reduction.operand, 0);
    memcpy(place, &value, reduction.bytes);
}

static inline void apply_stores(const BufferedLine *line, uint8_t *to)
{
    if (line->stored == UINT64_MAX) {
        memcpy(to, line->data, LINE_BYTES);
        return;
    }
    for (uint64_t left = line->stored; left;) {
        uint32_t first = lowest_bit(left), bytes = lowest_bit(~(left >> first));
        memcpy(to + first, line->data + first, bytes);
        left &= ~byte_mask(first, bytes);
    }
}

static void apply_updates(const WriteBuffer *buffer, const BufferedLine *line, uint8_t *to)
{
    for (uint32_t number = line->first_update; number; number = buffer->updates[number - 1].next)
        reduction_apply(buffer->updates[number - 1].reduction, to + buffer->updates[number - 1].offset);
}

bool write_buffer_overlay(WriteBuffer *buffer, const uint8_t *place, void *copy, size_t bytes)
{
    gather_loose_updates(buffer, place, bytes);
    bool found = false;
    for (size_t done = 0, part = 0; done < bytes; done += part) {
        uint32_t offset = offset_in_line(place + done);
        part = min_u64(bytes - done, LINE_BYTES - offset);
        const BufferedLine *line = find_line(buffer, place + done - offset);
        uint64_t mask = byte_mask(offset, part);
        if (!line || !((line->stored | line->updated) & mask))
            continue;
        uint8_t seen[LINE_BYTES];
        memcpy(seen, line->place, LINE_BYTES);
        apply_stores(line, seen);
        if (line->updated & mask)
            apply_updates(buffer, line, seen);
        memcpy((uint8_t *)copy + done, seen + offset, part);
        found = true;
    }
    return found;
}

bool write_buffer_touches(WriteBuffer *buffer, const uint8_t *place, size_t bytes)
{
    gather_loose_updates(buffer, place, bytes);
    for (const uint8_t *line = place - offset_in_line(place); line < place + bytes; line += LINE_BYTES) {
        if (find_line(buffer, line))
            return true;
    }
    return false;
}

void write_buffer_commit(WriteBuffer *buffer)
{
    enum { PREFETCH_DISTANCE = 8 };
    if (!buffer->line_count)
        return;
    for (size_t i = 0; i < buffer->line_count; i++) {
        const BufferedLine *line = &buffer->lines[i];
        if (i + PREFETCH_DISTANCE < buffer->line_count)
            __builtin_prefetch(line[PREFETCH_DISTANCE].place, 1);
        apply_stores(line, line->place);
        apply_updates(buffer, line, line->place);
    }
    for (size_t i = 0; i < buffer->loose_count; i++)
        reduction_apply(buffer->loose[i].reduction, buffer->loose[i].place);
    memset(buffer->slots, 0, bit(buffer->slot_bits) * sizeof *buffer->slots);
    buffer->low = buffer->high = buffer->loose_low = buffer->loose_high = 0;
    buffer->line_count = buffer->update_count = buffer->loose_count = 0;
}

void write_buffer_free(WriteBuffer *buffer)
{
    free(buffer->slots);
    free(buffer->lines);
    free(buffer->updates);
    free(buffer->loose);
}
