/* How many passes a banked array needs for one warp's access. */
#ifndef SMSIM_SM_BANKS_H
#define SMSIM_SM_BANKS_H

#include "sim/engine/rows/address_shapes.h"
#include "sim/model/config/gpu_config.h"
#include "traces/stream.h"

enum { MAX_BANKS = 256 };

typedef struct {
    uint32_t banks;
    uint32_t bank_bytes; /* a power of two */
    bool narrow_mode;    /* consecutive 4-byte words lie in different banks, however wide those are */
} BankLayout;

typedef enum {
    BANKS_LOAD,
    BANKS_STORE,
    BANKS_MATRIX, /* LDSM and STSM: each eight lanes are a pass of their own */
    BANKS_ATOMIC, /* lanes on one word take turns */
} BankUse;

typedef struct {
    uint32_t passes;
    uint32_t ideal_passes; /* what the same access would need without conflicts */
} BankCost;

/* The step has addresses and at least one lane. */
BankCost banks_cost(BankLayout layout, const WarpStep *step, uint32_t lane_bytes, BankUse use);

/* The same, but quicker for a shape of access that it has seen. One `seen` serves one layout. */
BankCost banks_cost_again(AddressShapes *seen, BankLayout layout, const WarpStep *step, uint32_t lane_bytes,
                          BankUse use);

/* The pass, from 0, that serves the first word of each active lane. This is slow, and for reports. */
void banks_assign_passes(BankLayout layout, const WarpStep *step, uint32_t lane_bytes, BankUse use,
                         uint8_t passes[WARP_LANES]);

static inline BankUse banks_use_of(const SassInstr *instr)
{
    if (instr->memory.matrices)
        return BANKS_MATRIX;
    if (instr->class == SASS_ATOMIC || instr->class == SASS_REDUCTION)
        return instr->memory.updates_once ? BANKS_STORE : BANKS_ATOMIC;
    return instr->class == SASS_STORE ? BANKS_STORE : BANKS_LOAD;
}

/* Each matrix takes its rows' addresses from eight lanes. */
static inline uint32_t banks_addressing_lanes(const SassInstr *instr, uint32_t lanes)
{
    enum { MATRIX_ROWS = 8 };
    return instr->memory.matrices ? lanes & (uint32_t)low_bits(instr->memory.matrices * (uint32_t)MATRIX_ROWS)
                                  : lanes;
}

static inline BankLayout banks_of_shared_memory(const GpuConfig *config, bool wide_banks)
{
    return (BankLayout){config->shared_banks, config->shared_bank_bytes,
                        config->shared_bank_mode == BANK_MODE_4_BYTE && !wide_banks};
}

#endif
