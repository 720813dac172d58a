/* What an SM has to do at a later cycle, apart from issuing and taking replies. */
#ifndef SMSIM_SM_AGENDA_H
#define SMSIM_SM_AGENDA_H

#include "base/alloc.h"
#include "sim/model/sm/block.h"

typedef enum { DUE_MBARRIER, DUE_CLUSTER_RELEASE, DUE_PRODUCT, DUE_GRID_RELEASE } DueKind;

typedef struct {
    Cycle cycle;
    DueKind kind;
    bool is_remote;
    Block *block;
    uint32_t offset; /* of the mbarrier, or the released launch's number */
    uint16_t group_slot;
    Warp *warp;
    const TimedInstr *instr;
} Due;

typedef struct {
    Due *items; /* latest first */
    size_t count;
    size_t capacity;
} Agenda;

/* Within a cycle the SM's own items come first, so that the order does not depend on when a window ended. */
static inline void agenda_add(Agenda *agenda, Due due)
{
    agenda->items = alloc_reserve(agenda->items, &agenda->capacity, agenda->count + 1, sizeof due);
    Due *place = agenda->items + agenda->count++;
    for (;
         place > agenda->items && 2 * place[-1].cycle + place[-1].is_remote <= 2 * due.cycle + due.is_remote;
         place--)
        *place = place[-1];
    *place = due;
}

static inline Cycle agenda_next(const Agenda *agenda)
{
    return agenda->count ? agenda->items[agenda->count - 1].cycle : NEVER;
}

static inline void agenda_forget_block(Agenda *agenda, const Block *block)
{
    size_t kept = 0;
    for (size_t i = 0; i < agenda->count; i++) {
        if (agenda->items[i].block != block)
            agenda->items[kept++] = agenda->items[i];
    }
    agenda->count = kept;
}

#endif
