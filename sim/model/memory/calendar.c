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
    free(calendar->distant);
}

static bool is_earlier(const DistantEvent *a, const DistantEvent *b)
{
    return a->cycle != b->cycle ? a->cycle < b->cycle : a->order < b->order;
}

OUT_OF_LINE static void add_distant(Calendar *calendar, Cycle cycle, uint32_t event)
{
    DistantEvent added = {cycle, calendar->distant_added++, event};
    DistantEvent *heap = calendar->distant = alloc_reserve(calendar->distant, &calendar->distant_capacity,
                                                           calendar->distant_count + 1, sizeof added);
    size_t at = calendar->distant_count++;
    for (; at > 0 && is_earlier(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
    calendar->next_distant = heap[0].cycle;
}

OUT_OF_LINE static uint32_t take_distant(Calendar *calendar)
{
    DistantEvent *heap = calendar->distant;
    uint32_t event = heap[0].event;
    size_t count = --calendar->distant_count, at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    calendar->next_distant = count ? heap[0].cycle : NEVER;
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
