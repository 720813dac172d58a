/* A wait is charged to the instruction that waits, but a programmer wants the load or barrier behind it. A
 * report's window can follow each warp to find it; a whole run has only the code to go by. */
#ifndef SMSIM_EXPLAIN_PRODUCERS_H
#define SMSIM_EXPLAIN_PRODUCERS_H

#include "sim/model/sm/events.h"

typedef struct {
    uint32_t of_state[STALL_COUNT];
} InstrProducers;

typedef struct {
    Observer observer; /* to be given to the run */
    InstrProducers **launches;
    size_t launch_count;
} Producers;

void producers_init(Producers *producers);
/* The instruction that this one waits for in a state, or itself if the code does not tell. Instructions are
 * counted in order of PC. */
size_t producer_of(const Producers *producers, size_t launch, size_t instruction, Stall stall);
void producers_free(Producers *producers);

#endif
