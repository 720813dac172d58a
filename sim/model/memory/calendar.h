/* The memory system's future events, in order of cycle and then of arrival. Nearly all are due within a
 * thousand cycles, and go into a wheel with a list for each cycle. The rest, such as page faults, go into a
 * heap. */
#ifndef SMSIM_MEMORY_CALENDAR_H
#define SMSIM_MEMORY_CALENDAR_H

#include "base/cycles.h"
#include "base/heap.h"
#include "sim/model/memory/records.h"

enum { WHEEL_CYCLES = 2048 };

typedef struct {
    uint32_t next;
    uint32_t event;
} CalendarNode;

typedef struct {
    Cycle next_cycle; /* NEVER while it is empty */
    Cycle next_in_wheel;
    Cycle next_distant;
    uint32_t wheel_count;
    RecordPool nodes;
    RecordList *wheel;
    uint64_t used_slots[WHEEL_CYCLES / 64]; /* a bit for each list that is not empty */
    Heap distant; /* an item is the count of those added before it, and then the event */
    uint32_t distant_added;
} Calendar;

void calendar_init(Calendar *calendar);
void calendar_free(Calendar *calendar);

/* `cycle` is not before `now`, and every event before `now` has been taken. */
void calendar_add(Calendar *calendar, Cycle cycle, uint32_t event, Cycle now);
/* Returns the event at next_cycle. */
uint32_t calendar_take(Calendar *calendar);

/* NULL for the number 0. */
static inline const CalendarNode *calendar_node(const Calendar *calendar, uint32_t number)
{
    return number ? (const CalendarNode *)calendar->nodes.items + number : NULL;
}

/* For looking a few cycles ahead: the first of a cycle's events in the wheel, or NULL. */
static inline const CalendarNode *calendar_first_at(const Calendar *calendar, Cycle cycle)
{
    return calendar_node(calendar, calendar->wheel[cycle % WHEEL_CYCLES].first);
}

#endif
