#include "sim/model/memory/calendar.h"

void calendar_init(Calendar *calendar)
{
    *calendar = (Calendar){.next_cycle = NEVER,
                           .next_in_wheel = NEVER,
                           .next_distant = NEVER,
                           .wheel = alloc_zeroed(WHEEL_CYCLES, sizeof(RecordList))};
}

void calendar_free(Calendar *calendar)
{
    free(calendar->nodes.items);
    free(calendar->wheel);
    free(calendar->distant.entries);
}

OUT_OF_LINE static void add_distant(Calendar *calendar, Cycle cycle, uint32_t event)
{
    heap_add(&calendar->distant, cycle, (uint64_t)calendar->distant_added++ << 32 | event);
    calendar->next_distant = heap_first(&calendar->distant).key;
}

OUT_OF_LINE static uint32_t take_distant(Calendar *calendar)
{
    uint32_t event = (uint32_t)heap_take(&calendar->distant);
    calendar->next_distant = heap_first(&calendar->distant).key;
    return event;
}

void calendar_add(Calendar *calendar, Cycle cycle, uint32_t event, Cycle now)
{
    calendar->next_cycle = min_u64(calendar->next_cycle, cycle);
    if (RARELY(cycle - now >= WHEEL_CYCLES)) {
        add_distant(calendar, cycle, event);
        return;
    }
    uint32_t slot = cycle % WHEEL_CYCLES, number = record_take(&calendar->nodes, sizeof(CalendarNode));
    ((CalendarNode *)calendar->nodes.items)[number].event = event;
    record_list_append(&calendar->wheel[slot], &calendar->nodes, number, sizeof(CalendarNode));
    calendar->used_slots[slot / 64] |= bit(slot % 64);
    calendar->wheel_count++;
    calendar->next_in_wheel = min_u64(calendar->next_in_wheel, cycle);
}

/* The wheel must not be empty. */
static Cycle first_used_from(const Calendar *calendar, Cycle cycle)
{
    for (;; cycle = (cycle | 63) + 1) {
        uint64_t later = calendar->used_slots[cycle % WHEEL_CYCLES / 64] >> cycle % 64;
        if (later)
            return cycle + lowest_bit(later);
    }
}

static uint32_t take_from_wheel(Calendar *calendar)
{
    uint32_t slot = calendar->next_in_wheel % WHEEL_CYCLES;
    const CalendarNode *node =
        record_list_pop(&calendar->wheel[slot], &calendar->nodes, sizeof(CalendarNode));
    calendar->wheel_count--;
    if (!calendar->wheel[slot].first) {
        calendar->used_slots[slot / 64] &= ~bit(slot % 64);
        calendar->next_in_wheel =
            calendar->wheel_count ? first_used_from(calendar, calendar->next_in_wheel) : NEVER;
    }
    return node->event;
}

uint32_t calendar_take(Calendar *calendar)
{
    /* Among the events of one cycle, the distant ones were added first. */
    uint32_t event = RARELY(calendar->next_distant <= calendar->next_in_wheel) ? take_distant(calendar)
                                                                               : take_from_wheel(calendar);
    calendar->next_cycle = min_u64(calendar->next_in_wheel, calendar->next_distant);
    return event;
}
