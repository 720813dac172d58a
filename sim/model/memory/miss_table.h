/* L2's lines and its miss entries (MSHRs). An entry stands for a line that has sectors on their way, and
 * lists the requests that wait for them. The slices share the storage; each counts the entries that it holds.
 */
#ifndef SMSIM_MEMORY_MISS_TABLE_H
#define SMSIM_MEMORY_MISS_TABLE_H

#include "sim/model/memory/records.h"
#include "sim/model/memory/request.h"

/* What L2 keeps beside a tag. A sector that comes from DRAM becomes valid when it arrives. One that is copied
 * from another partition is valid once it has been sent, and is `crossing` until the cycle `crossed`. */
typedef struct {
    uint64_t valid : LINE_SECTORS;
    uint64_t crossing : LINE_SECTORS;
    uint64_t dirty : LINE_SECTORS;
    uint64_t has_written_bytes : 1;
    uint64_t was_prefetched : 1; /* and has not been used since */
    uint64_t has_entry : 1;
    uint64_t unused : 1;
    uint64_t crossed_or_entry : 48; /* with has_entry, the entry's number; the entry then holds the cycle */
} L2Line;

/* Where the answer to a request goes. */
typedef struct {
    Ticket ticket;
    uint32_t copy_entry; /* if not 0, the answer fills the copy with this entry, and the ticket is unused */
    uint8_t sectors;     /* that were asked for */
    uint8_t partition;   /* the one that asked */
    bool is_far;         /* that partition is not the line's home */
    bool is_on_other_die;
    bool is_unanswered; /* a prefetch */
} Recipient;

typedef struct {
    uint32_t next;
    Recipient recipient;
    uint8_t awaited;
    Cycle not_before; /* because of the ports on its way */
} MissWaiter;

enum { NOT_COUNTED = UINT16_MAX };

typedef struct {
    uint32_t next;
    uint16_t slice; /* whose limit it counts against, or NOT_COUNTED for a copy's */
    uint8_t awaited;
    RecordList waiters;
    L2Line *line; /* NULL if the data bypasses the cache. The line may be evicted meanwhile */
    Cycle crossed;
    /* Of the latest waiter, if it is a copy. They serve only the host's prefetching. */
    const L2Line *copy_line;
    uint32_t copy_entry;
} MissEntry;

typedef struct {
    RecordPool entries;
    RecordPool waiters;
} MissTable;

static inline MissEntry *miss_entry(const MissTable *table, uint32_t number)
{
    return (MissEntry *)table->entries.items + number;
}

static inline MissWaiter *miss_waiter(const MissTable *table, uint32_t number)
{
    return (MissWaiter *)table->waiters.items + number;
}

static inline uint32_t line_entry(const L2Line *line)
{
    return line->has_entry ? (uint32_t)line->crossed_or_entry : 0;
}

static inline uint32_t line_awaited(const MissTable *table, const L2Line *line)
{
    return line->has_entry ? miss_entry(table, line_entry(line))->awaited : 0;
}

static inline Cycle line_crossed(const MissTable *table, const L2Line *line)
{
    return line->has_entry ? miss_entry(table, line_entry(line))->crossed : line->crossed_or_entry;
}

/* Returns the new entry. `line` has none yet, or is NULL. */
static inline uint32_t miss_table_open(MissTable *table, L2Line *line, uint32_t slice)
{
    uint32_t number = record_take(&table->entries, sizeof(MissEntry));
    MissEntry *entry = miss_entry(table, number);
    *entry = (MissEntry){.slice = (uint16_t)slice, .line = line};
    if (line) {
        entry->crossed = line->crossed_or_entry;
        line->has_entry = true;
        line->crossed_or_entry = number;
    }
    return number;
}

/* NULL if the entry has no line, or has lost it to an eviction. */
static inline L2Line *miss_table_line(const MissTable *table, uint32_t number)
{
    L2Line *line = miss_entry(table, number)->line;
    return line && line_entry(line) == number ? line : NULL;
}

/* `line` is what miss_table_line gives. */
static inline void miss_table_close(MissTable *table, uint32_t number, L2Line *line)
{
    if (line) {
        line->has_entry = false;
        line->crossed_or_entry = miss_entry(table, number)->crossed & LINE_READY_MASK;
    }
    record_return(&table->entries, number, sizeof(MissEntry));
}

static inline void miss_table_wait(MissTable *table, uint32_t entry, Recipient recipient, uint32_t awaited,
                                   Cycle not_before)
{
    uint32_t number = record_take(&table->waiters, sizeof(MissWaiter));
    *miss_waiter(table, number) = (MissWaiter){0, recipient, (uint8_t)awaited, not_before};
    record_list_append(&miss_entry(table, entry)->waiters, &table->waiters, number, sizeof(MissWaiter));
}

#endif
