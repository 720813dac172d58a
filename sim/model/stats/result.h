/* The result of a run. The reports read nothing else. */
#ifndef SMSIM_STATS_RESULT_H
#define SMSIM_STATS_RESULT_H

#include "base/findings.h"
#include "sim/model/config/config.h"
#include "sim/model/stats/block_fit.h"
#include "sim/model/stats/energy.h"
#include "traces/stream.h"

typedef struct {
    uint32_t pc;
    uint32_t source_line;
    char *source_file; /* without its folder; empty if unknown */
    char *text;
    uint64_t executed;
    uint64_t warp_cycles;
    uint64_t stalls[STALL_COUNT];
    uint64_t lanes; /* summed over its executions */
    bool is_guarded;
    MemorySpace space;
    SassClass class;
    Pipe pipe;
    Ticks pipe_busy;
    Traffic traffic;
} InstructionResult;

/* The instructions of one source line together. */
typedef struct {
    char *path;       /* as the input gives it */
    const char *file; /* its last part */
    uint32_t line;
    uint64_t code_checksum; /* of its opcodes, in any order */
    uint64_t executed;
    uint64_t warp_cycles;
} LineResult;

typedef enum { ESTIMATE_NONE, ESTIMATE_FROM_WAVES, ESTIMATE_FROM_SMS, ESTIMATE_FROM_LAUNCH } EstimateMethod;

/* Of a run with --sample. */
typedef struct {
    EstimateMethod method;
    uint64_t simulated_instructions;
    double uncertainty_cycles; /* half of a 95% interval */
} Estimate;

/* Over a run and its repeats with --seeds. */
typedef struct {
    uint32_t runs; /* 0 without */
    Cycle least_cycles;
    Cycle most_cycles;
    double least_joules;
    double most_joules;
} Spread;

typedef struct {
    Kernel kernel; /* owns its name and range; has no source */
    char *demangled_name;
    size_t parent; /* the launch, from 1, that launched it on the device; 0 if the host did */
    Occupancy occupancy;
    bool started;
    bool finished;
    bool used_control_bits;
    Cycle start_cycle;
    Cycle end_cycle;
    Cycle launch_cycles;
    Counters counters;
    Estimate estimate;
    PaidTime paid_time;
    Spread spread;
    uint32_t tenant;                 /* which of the inputs that share the GPU it belongs to */
    InstructionResult *instructions; /* every one in PC order, or the few with the most warp-cycles */
    size_t instruction_count;
    LineResult *lines; /* by file and number; none where the input has no source lines */
    size_t line_count;
} KernelResult;

/* What the reports say of a launch with kernel.stand_in. */
#define STAND_IN_MEANING "timed with an open kernel that is not NVIDIA's code"

typedef enum { RUN_COMPLETE, RUN_CUT_SHORT, RUN_DEADLOCK, RUN_FAULT } RunEnd;

struct SmsimResult {
    Config config;
    char *input;
    RunEnd end;
    bool cold_cache;
    bool serial;
    bool per_instruction;
    bool kernels_overlapped;
    bool records_waits;  /* the input says where the host and the streams waited for each other */
    bool has_read_input; /* a program, from its standard input */
    int exit_code;
    uint64_t stopped_after; /* launches, if --stop-after ended the program */
    char *fault;            /* its place and cause; NULL if there was none */
    KernelResult *kernels;  /* in launch order */
    size_t kernel_count;
    Warnings warnings;
    bool was_checked;
    Findings findings;
    UnknownOpcodes unknown; /* timed as integer instructions */
    Spread spread;
    double unlimited_clock_mhz; /* if gpu.power_limit_w has lowered the clock; otherwise 0 */
    double wall_seconds;
};

void kernel_result_free(KernelResult *kernel);
void counters_add(Counters *sum, const Counters *more);
void counters_scale(Counters *counters, double factor);
Estimate result_total_estimate(const SmsimResult *result);
/* Its uncertainty, rounded up to a tenth of a percent, so that no estimate reads as exact. */
double estimate_percent(Estimate estimate, Cycle cycles);
Counters result_total_counters(const SmsimResult *result);
/* Summed over the kernels, whether or not their launches overlap. */
Cycle result_launch_cycles(const SmsimResult *result);
/* As smsim_result_cycles, of one of the inputs that share the GPU. */
Cycle result_tenant_cycles(const SmsimResult *result, uint32_t tenant);
/* Sets each kernel's paid_time, once all have ended. */
void result_split_time(SmsimResult *result);
/* Of one kernel, or of them all if that is NULL. */
Energy result_energy(const SmsimResult *result, const KernelResult *kernel);
double result_joules(const SmsimResult *result, const KernelResult *kernel);
double result_watts(const SmsimResult *result, const KernelResult *kernel);
Stall largest_stall(const uint64_t stalls[STALL_COUNT]);

static inline Cycle kernel_cycles(const KernelResult *kernel)
{
    return kernel->end_cycle - kernel->start_cycle;
}

static inline double result_time_us(const SmsimResult *result, Cycle cycles)
{
    return (double)cycles / result->config.values.gpu_clock_mhz;
}

#endif
