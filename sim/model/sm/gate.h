/* A gate is what an instruction must find open to issue: its pipe's input, or room in its queue. */
#ifndef SMSIM_SM_GATE_H
#define SMSIM_SM_GATE_H

typedef enum {
    GATE_ALU,
    GATE_FMA,       /* where FP32 is split: either half */
    GATE_FMA_HEAVY, /* only the heavy half */
    GATE_FP16,
    GATE_FP64,
    GATE_TENSOR,
    GATE_UNIFORM,
    GATE_CBU,
    GATE_XU,
    GATE_ADU,
    GATE_SHARED,
    GATE_CONSTANT,
    GATE_GLOBAL,
    GATE_TEXTURE,
    GATE_NONE,
    GATE_COUNT
} GateId;

#endif
