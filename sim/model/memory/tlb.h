/* The last level of address translation, which all SMs share. A cache flush leaves it as it is. */
#ifndef SMSIM_MEMORY_TLB_H
#define SMSIM_MEMORY_TLB_H

#include "sim/model/config/gpu_config.h"
#include "sim/model/memory/tags.h"

typedef struct {
    TagArray tags; /* an entry's data is the cycle in which its walk ends */
    uint32_t line_shift;
    Cycle walk_cycles;
    uint64_t latest_region;
    Cycle latest_walked;
} Tlb;

void tlb_init(Tlb *tlb, const GpuConfig *config);
void tlb_free(Tlb *tlb);

/* Returns by how much the request is held up. */
Cycle tlb_delay(Tlb *tlb, uint64_t line, Cycle arrival);
/* Gives the line an entry, in no time. */
void tlb_warm(Tlb *tlb, uint64_t line);

#endif
