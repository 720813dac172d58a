/* Virtual memory management: addresses, memory, and mappings of one to the other. */
#ifndef SMSIM_CUDA_DRIVER_VIRTUAL_MEMORY_H
#define SMSIM_CUDA_DRIVER_VIRTUAL_MEMORY_H

#include "sim/cuda/driver/buffers.h"

typedef struct {
    AddressRun run; /* 0 bytes if nothing is mapped there */
    unsigned access;
    unsigned handle_types;
    unsigned long long block_id;
} MappingFacts;

/* For an address in a BUFFER_RESERVED. */
MappingFacts mapping_facts(uint64_t address);

#endif
