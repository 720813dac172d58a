#include "isa/exec/memory_log.h"

#include "isa/exec/update.h"

enum { ENTRY_ALIGNMENT = 8 };

/* The header of one access in the log. If `lanes` is not 0, 32 offsets and the lanes' packed data follow it.
 * Otherwise the access is to a range, whose data follows. */
typedef struct {
    uint8_t *host;
    uint32_t bytes;
    uint32_t lanes;
    uint32_t size; /* up to the next entry */
    bool is_load;
    Update how;
} Entry;

static LanePlaces places_of(const Entry *entry)
{
    return (LanePlaces){entry->host, (const uint32_t *)(entry + 1), entry->lanes, entry->bytes};
}

static uint8_t *data_of(Entry *entry)
{
    return (uint8_t *)(entry + 1) + (entry->lanes ? sizeof(Lanes) : 0);
}

void memory_log_start(MemoryLog *log, uint64_t logged_allocations, bool is_dry)
{
    *log = (MemoryLog){.entries = log->entries,
                       .capacity = log->capacity,
                       .logged_allocations = is_dry ? 0 : logged_allocations,
                       .is_dry = is_dry};
}

void memory_log_free(MemoryLog *log)
{
    free(log->entries);
    *log = (MemoryLog){0};
}

static uint8_t *add_entry(MemoryLog *log, const LanePlaces *places, bool is_load, Update how)
{
    uint32_t size =
        round_up(places->lanes ? (uint32_t)sizeof(Lanes) + WARP_LANES * places->bytes : places->bytes,
                 ENTRY_ALIGNMENT) +
        (uint32_t)sizeof(Entry);
    log->entries = alloc_reserve(log->entries, &log->capacity, log->size + size, 1);
    Entry *entry = (Entry *)(log->entries + log->size);
    *entry = (Entry){places->host, places->bytes, places->lanes, size, is_load, how};
    if (places->lanes)
        memcpy(entry + 1, places->offsets, sizeof(Lanes));
    log->size += log->is_dry ? 0 : size;
    log->has_loads |= is_load;
    return data_of(entry);
}

void memory_log_load(MemoryLog *log, uint8_t *place, size_t bytes)
{
    memcpy(add_entry(log, &(LanePlaces){.host = place, .bytes = (uint32_t)bytes}, true, PLAIN_STORE), place,
           bytes);
}

void memory_log_load_lanes(MemoryLog *log, const LanePlaces *places)
{
    packed_gather(places, add_entry(log, places, true, PLAIN_STORE));
}

/* Takes the host's page fault for a new page now, in parallel, rather than during the serial replay. */
static void touch_page(const MemoryLog *log, const uint8_t *place, size_t bytes)
{
    enum { PAGE_BYTES = 4096 };
    if (log->is_dry)
        return;
    if ((uintptr_t)place % PAGE_BYTES < bytes)
        (void)*(const volatile uint8_t *)place;
    prefetch_bytes(place, min_u64(bytes, MOST_PACKED_BYTES));
}

uint8_t *memory_log_write(MemoryLog *log, uint8_t *place, size_t bytes, Update how)
{
    touch_page(log, place, bytes);
    return add_entry(log, &(LanePlaces){.host = place, .bytes = (uint32_t)bytes}, false, how);
}

uint8_t *memory_log_write_lanes(MemoryLog *log, const LanePlaces *places, Update how)
{
    touch_page(log, places->host + places->offsets[lowest_bit(places->lanes)],
               (size_t)WARP_LANES * places->bytes);
    return add_entry(log, places, false, how);
}

static void exchange(uint8_t *restrict a, uint8_t *restrict b, size_t bytes)
{
    enum { PIECE_BYTES = 32 };
    uint8_t piece[PIECE_BYTES];
    for (; bytes >= PIECE_BYTES; a += PIECE_BYTES, b += PIECE_BYTES, bytes -= PIECE_BYTES) {
        memcpy(piece, a, PIECE_BYTES);
        memcpy(a, b, PIECE_BYTES);
        memcpy(b, piece, PIECE_BYTES);
    }
    for (size_t i = 0; i < bytes; i++) {
        piece[0] = a[i];
        a[i] = b[i];
        b[i] = piece[0];
    }
}

/* If it may have to be undone, a write leaves the old values in its entry. */
static bool replay_entry(Entry *entry, bool may_be_undone)
{
    LanePlaces places = places_of(entry);
    uint8_t *data = data_of(entry);
    bool is_store = entry->how.operation == EXCH;
    if (entry->is_load)
        return entry->lanes ? packed_equal(&places, data) : memcmp(entry->host, data, entry->bytes) == 0;
    if (entry->lanes && is_store && !may_be_undone)
        packed_scatter(&places, data);
    else if (entry->lanes)
        packed_update(&places, entry->how, data);
    else if (!is_store)
        range_update(entry->host, entry->bytes, entry->how, data, data);
    else if (may_be_undone)
        exchange(entry->host, data, entry->bytes);
    else
        memcpy(entry->host, data, entry->bytes);
    return true;
}

static void undo_before(MemoryLog *log, size_t end)
{
    size_t *starts = alloc_uninitialised(end / sizeof(Entry) + 1, sizeof *starts), count = 0;
    for (size_t at = 0; at < end; at += ((Entry *)(log->entries + at))->size)
        starts[count++] = at;
    while (count--) {
        Entry *entry = (Entry *)(log->entries + starts[count]);
        LanePlaces places = places_of(entry);
        if (!entry->is_load && entry->lanes)
            packed_restore(&places, data_of(entry));
        else if (!entry->is_load)
            memcpy(entry->host, data_of(entry), entry->bytes);
    }
    free(starts);
}

bool memory_log_replay(MemoryLog *log, uint64_t written)
{
    /* The program may be watching pinned memory, and must not see a value that is then taken back. */
    if (log->is_spoiled || log->unlogged_loads & written || (log->writes_pinned && log->has_loads))
        return false;
    for (size_t at = 0; at < log->size; at += ((Entry *)(log->entries + at))->size) {
        if (!replay_entry((Entry *)(log->entries + at), log->has_loads)) {
            undo_before(log, at);
            return false;
        }
    }
    return true;
}
