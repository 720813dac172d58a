#include "sim/studies/explain/producers.h"

#include "base/alloc.h"
#include "sim/studies/detail/causes.h"

#include <string.h>

typedef struct {
    const TimedInstr **instrs; /* in order of PC */
    uint32_t count;
} Code;

static int by_pc(const void *left, const void *right)
{
    const TimedInstr *a = *(const TimedInstr *const *)left, *b = *(const TimedInstr *const *)right;
    return a->pc != b->pc ? (a->pc > b->pc) - (a->pc < b->pc) : strcmp(a->sass->text, b->sass->text);
}

/* The nearest in one direction, which is what `step` gives; code.count or more if there is none. */
static uint32_t writer_of(Code code, uint32_t waiter, uint16_t slot, int step)
{
    uint32_t i = step > 0 ? waiter : waiter - 1;
    while (i < code.count && !slot_list_has(code.instrs[i]->writes, slot))
        i += (uint32_t)step;
    return i;
}

/* The latest before it or, in a loop that loads ahead, after it. */
static uint32_t result_behind(Code code, uint32_t waiter, Stall stall)
{
    SlotList needs = code.instrs[waiter]->needs;
    for (int step = -1; step <= 1; step += 2) {
        uint32_t latest = code.count;
        for (uint32_t i = 0; i < needs.count; i++) {
            uint32_t writer = writer_of(code, waiter, needs.slots[i], step);
            if (writer < code.count && result_can_stall(code.instrs[writer], code.instrs[waiter], stall) &&
                (latest == code.count || writer > latest))
                latest = writer;
        }
        if (latest < code.count)
            return latest;
    }
    return waiter;
}

static uint32_t find_producer(Code code, uint32_t waiter, Stall stall)
{
    if (!code.instrs[waiter]->counts[0]->stalls[stall])
        return waiter;
    if (stall == STALL_LONG_SCOREBOARD || stall == STALL_SHORT_SCOREBOARD)
        return result_behind(code, waiter, stall);
    return stall == STALL_BARRIER && waiter && code.instrs[waiter - 1]->class == SASS_BARRIER ? waiter - 1
                                                                                              : waiter;
}

static InstrProducers *find_producers(const TimedProgram *program)
{
    Code code = {alloc_zeroed(program->count + 1, sizeof(TimedInstr *)), program->count};
    for (uint32_t i = 0; i < code.count; i++)
        code.instrs[i] = program->instrs[i];
    qsort(code.instrs, code.count, sizeof(TimedInstr *), by_pc);
    InstrProducers *found = alloc_zeroed(code.count + 1, sizeof *found);
    for (uint32_t i = 0; i < code.count; i++) {
        for (Stall stall = 0; stall < STALL_COUNT; stall++)
            found[i].of_state[stall] = find_producer(code, i, stall);
    }
    free(code.instrs);
    return found;
}

static void receive(void *context, const Event *event)
{
    Producers *producers = context;
    if (event->kind != EVENT_LAUNCH_END)
        return;
    while (producers->launch_count <= event->kernel) {
        producers->launches =
            alloc_resize(producers->launches, producers->launch_count + 1, sizeof(InstrProducers *));
        producers->launches[producers->launch_count++] = NULL;
    }
    producers->launches[event->kernel] = find_producers(event->program);
}

static bool follows_no_warps(void *context, uint32_t kernel, uint32_t sm)
{
    (void)context, (void)kernel, (void)sm;
    return false;
}

void producers_init(Producers *producers)
{
    *producers = (Producers){.observer = {receive, producers, follows_no_warps}};
}

size_t producer_of(const Producers *producers, size_t launch, size_t instruction, Stall stall)
{
    return producers->launches[launch][instruction].of_state[stall];
}

void producers_free(Producers *producers)
{
    for (size_t i = 0; i < producers->launch_count; i++)
        free(producers->launches[i]);
    free(producers->launches);
}
