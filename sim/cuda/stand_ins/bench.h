/* A GPU of its own, on which an open kernel runs alone. */
#ifndef SMSIM_CUDA_STAND_INS_BENCH_H
#define SMSIM_CUDA_STAND_INS_BENCH_H

#include "sim/cuda/stand_ins/plans.h"
#include "sim/model/stats/result.h"

/* The first blocks of a plan. */
typedef struct {
    Plan plan;
    uint32_t blocks;
    bool is_warm; /* its operands start in L2 */
} Trial;

/* Plain data, so that the cache can hold it. */
typedef struct {
    uint32_t registers, shared_bytes, barriers;
    bool used_control_bits;
    Occupancy occupancy;
    Cycle cycles, launch_cycles;
    Counters counters;
} Measurement;

typedef struct {
    const Config *config;
    bool is_cold;
    const char *caller; /* the place of errors */
    /* To check a kernel: called before it runs and after. Its multiply-adds are then executed too. */
    void (*inspect)(void *context, uint8_t *const operands[3], bool has_run);
    void *context;
} Bench;

/* Each trial has a new device, so that its addresses and its time do not depend on those before it. */
bool bench_measure(const Bench *bench, const Trial *trial, Measurement *measurement, SmsimError *error);

#endif
