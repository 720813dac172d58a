#include "sim/model/sm/coalescer.h"

#include "base/vectorised.h"
#include "sim/model/sm/lanes.h"

#include <string.h>

enum { WORD_BYTES = 4, LOCAL_OFFSET_BITS = 24 };

OUT_OF_LINE static uint32_t search_for(const Coalesced *out, uint64_t line)
{
    uint32_t index = 0;
    while (index < out->count && out->lines[index].line != line)
        index++;
    return index;
}

static inline uint32_t hash_of(uint64_t line)
{
    return (uint32_t)((line * 0x9e3779b97f4a7c15ULL) >> 56);
}

/* The host cannot predict whether a line is new, so a new one is added without a branch. */
static inline LineAccess *line_for(Coalesced *out, uint64_t line)
{
    uint8_t *known = &out->by_hash[hash_of(line)];
    out->lines[out->count] = (LineAccess){.line = line, .updates = 1};
    uint32_t index = min_u32(*known - 1U, out->count);
    if (RARELY(out->lines[index].line != line))
        index = search_for(out, line);
    *known = (uint8_t)(index + 1);
    out->count += index == out->count;
    return &out->lines[index];
}

static inline void add_to_sector(Coalesced *out, uint64_t address, uint32_t bytes)
{
    LineAccess *access = line_for(out, address / LINE_BYTES);
    uint32_t sector = address % LINE_BYTES / SECTOR_BYTES;
    access->bytes[sector] |= (uint32_t)((bit(bytes) - 1) << address % SECTOR_BYTES);
    access->sectors |= (uint8_t)bit(sector);
}

static inline void add_bytes(Coalesced *out, uint64_t address, uint32_t bytes)
{
    for (uint32_t room; RARELY(bytes > (room = SECTOR_BYTES - address % SECTOR_BYTES)); bytes -= room) {
        add_to_sector(out, address, room);
        address += room;
    }
    if (bytes)
        add_to_sector(out, address, bytes);
}

/* For a range that is the whole access, so that no line comes twice. */
static void add_range(Coalesced *out, uint64_t address, uint32_t bytes)
{
    out->count = 0;
    for (uint32_t here; bytes; address += here, bytes -= here) {
        here = min_u32(bytes, LINE_BYTES - address % LINE_BYTES);
        out->lines[out->count++] = line_access_of(address, here);
    }
}

static void start(Coalesced *out)
{
    out->count = 0;
    memset(out->by_hash, 0, sizeof out->by_hash);
}

void coalesce_global(Coalesced *out, const WarpStep *step, uint32_t lane_bytes)
{
    uint32_t active = bit_count(step->lanes);
    if (is_uniform(step) || is_contiguous(step, lane_bytes)) {
        add_range(out, step->addresses[0], is_uniform(step) ? lane_bytes : active * lane_bytes);
        return;
    }
    start(out);
    uint64_t storage[WARP_LANES];
    const uint64_t *addresses = active_addresses(step, storage);
    for (uint32_t i = 0; i < active;) {
        uint64_t first = addresses[i], end = first + lane_bytes;
        for (i++; i < active && addresses[i] == end; i++)
            end += lane_bytes;
        add_bytes(out, first, (uint32_t)(end - first));
    }
}

/* A bit for each byte of `columns` that is not zero. */
static inline uint32_t sectors_of_columns(uint32_t columns)
{
    return ((((columns & 0x7f7f7f7f) + 0x7f7f7f7f) | columns) & 0x80808080) * 0x00204081 >> 28;
}

uint32_t coalesce_words(Coalesced *out, const WarpStep *step)
{
    uint64_t storage[WARP_LANES], lines[WARP_LANES + 1];
    const uint64_t *addresses = active_addresses(step, storage);
    uint32_t columns[WARP_LANES + 1], count = 0;
    uint8_t by_hash[COALESCER_HASHES], depths[LINE_BYTES / WORD_BYTES] = {0};
    memset(by_hash, UINT8_MAX, sizeof by_hash);
    for (const uint64_t *end = addresses + bit_count(step->lanes); addresses < end; addresses++) {
        uint64_t line = *addresses / LINE_BYTES, column = *addresses % LINE_BYTES / WORD_BYTES;
        lines[count] = line;
        columns[count] = 0;
        uint32_t index = min_u32(by_hash[hash_of(line)], count);
        if (RARELY(lines[index] != line)) {
            for (index = 0; lines[index] != line;)
                index++;
        }
        by_hash[hash_of(line)] = (uint8_t)index;
        count += index == count;
        depths[column] += (uint8_t)(~columns[index] >> column & 1);
        columns[index] |= 1U << column;
    }
    out->count = count;
    for (uint32_t i = 0; i < count; i++) {
        out->lines[i].line = lines[i];
        out->lines[i].sectors = (uint8_t)sectors_of_columns(columns[i]);
    }
    uint8_t deepest = 0;
#pragma GCC unroll 1
    for (size_t column = 0; column < sizeof depths; column++)
        deepest = depths[column] > deepest ? depths[column] : deepest;
    return deepest;
}

void coalesce_atomic(Coalesced *out, const WarpStep *step, uint32_t lane_bytes)
{
    coalesce_global(out, step, lane_bytes);
    if (is_contiguous(step, lane_bytes))
        return;
    uint64_t storage[WARP_LANES];
    const uint64_t *addresses = active_addresses(step, storage);
    for (uint32_t i = 0, active = bit_count(step->lanes); i < active; i++) {
        uint32_t updates = 1;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            updates += addresses[earlier] == addresses[i];
        LineAccess *access = &out->lines[search_for(out, addresses[i] / LINE_BYTES)];
        access->updates = (uint8_t)max_u32(access->updates, updates);
    }
}

uint32_t coalesced_deepest_column(const Coalesced *lines)
{
    /* A byte of a line's mask covers two columns. */
    uint8_t even[sizeof lines->lines->bytes] = {0}, odd[sizeof even] = {0}, deepest = 0;
    for (const LineAccess *line = lines->lines; line < lines->lines + lines->count; line++) {
        const uint8_t *pairs = (const uint8_t *)line->bytes;
#pragma GCC unroll 1
        for (size_t i = 0; i < sizeof even; i++) {
            even[i] = (uint8_t)(even[i] + ((pairs[i] & 0x0f) != 0));
            odd[i] = (uint8_t)(odd[i] + ((pairs[i] & 0xf0) != 0));
        }
    }
#pragma GCC unroll 1
    for (size_t i = 0; i < sizeof even; i++) {
        uint8_t deeper = even[i] > odd[i] ? even[i] : odd[i];
        deepest = deeper > deepest ? deeper : deepest;
    }
    return deepest;
}

bool coalesce_ideally(Coalesced *lines, uint64_t element, uint32_t sectors)
{
    uint32_t kept = divide_up(sectors, LINE_SECTORS);
    if (lines_sector_count(lines->lines, lines->count) <= sectors)
        return false;
    uint64_t first = element % (lines->count / kept) * kept;
    for (uint32_t i = 0; i < kept; i++) {
        LineAccess access = {.line = lines->lines[first + i].line,
                             .updates = lines->lines[first + i].updates};
        for (uint32_t sector = 0; sector < LINE_SECTORS && i * LINE_SECTORS + sector < sectors; sector++) {
            access.bytes[sector] = WHOLE_SECTOR;
            access.sectors |= (uint8_t)bit(sector);
        }
        lines->lines[i] = access;
    }
    lines->count = kept;
    return true;
}

void coalesce_local(Coalesced *out, const WarpStep *step, uint32_t lane_bytes, uint64_t warp_number)
{
    uint64_t first_line = FIRST_PRIVATE_LINE | warp_number << LOCAL_OFFSET_BITS;
    uint32_t words = divide_up(lane_bytes, WORD_BYTES);
    if (step->lanes == UINT32_MAX && is_uniform(step) && lane_bytes >= WORD_BYTES) {
        uint64_t line = first_line + (step->addresses[0] & low_bits(LOCAL_OFFSET_BITS)) / WORD_BYTES;
        add_range(out, line * LINE_BYTES, words * LINE_BYTES);
        return;
    }
    start(out);
    uint64_t storage[WARP_LANES];
    const uint64_t *addresses = active_addresses(step, storage);
    for (uint64_t lanes = step->lanes; lanes; addresses++) {
        uint64_t offset = *addresses & low_bits(LOCAL_OFFSET_BITS);
        uint64_t address =
            (first_line + offset / WORD_BYTES) * LINE_BYTES + (uint64_t)take_lowest_bit(&lanes) * WORD_BYTES;
        if (lane_bytes < WORD_BYTES)
            add_bytes(out, address + (offset % WORD_BYTES & ~(lane_bytes - 1)), lane_bytes);
        for (uint64_t word = 0; lane_bytes >= WORD_BYTES && word < words; word++)
            add_bytes(out, address + word * LINE_BYTES, WORD_BYTES);
    }
}
