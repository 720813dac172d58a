/* The execution units of units.def: which one an instruction takes, at what rate and with what latency. */
#ifndef SMSIM_SM_UNITS_H
#define SMSIM_SM_UNITS_H

#include "isa/sass/instruction.h"
#include "sim/model/config/gpu_config.h"
#include "sim/model/stats/counters.h"

/* A gate is what an instruction must find open to issue: its pipe's input, or room in its queue. */
typedef enum __attribute__((packed)) {
#define UNIT(id, ...) GATE_##id,
#define WORK(...)
#include "sim/model/sm/units.def"
#undef UNIT
#undef WORK
    GATE_COUNT
} GateId;

/* The way from the dispatch unit to where an instruction executes. The first two read their operands at
 * once. The others go through a queue, and have a file of their own. */
typedef enum __attribute__((packed)) {
    ROUTE_PIPE,        /* each sub-core has one */
    ROUTE_SHARED_PIPE, /* all sub-cores share one */
    ROUTE_LSU,
    ROUTE_CONSTANT,
    ROUTE_TEXTURE,
    ROUTE_WARPGROUP /* a wgmma's way to the tensor core */
} IssueRoute;

typedef struct {
    Pipe pipe;
    Stall throttle;
    IssueRoute route;
    bool sends_requests;
} Unit;

/* How one instruction uses its unit. */
typedef struct {
    GateId gate;
    Unit unit;
    Ticks interval;  /* before the unit takes another */
    Ticks busy_time; /* the share of a sub-core's time that it takes from its whole pipe */
    uint32_t latency_cycles;
    Stall result_stall; /* what a reader is charged while it waits; STALL_WAIT marks a fixed latency */
} UnitUse;

static inline Unit unit_behind(GateId gate, const GpuConfig *config)
{
    const Unit units[GATE_COUNT] = {
#define UNIT(id, name, pipe, throttle, route, sends_requests) {pipe, STALL_##throttle, route, sends_requests},
#define WORK(...)
#include "sim/model/sm/units.def"
#undef UNIT
#undef WORK
    };
    return units[gate];
}

const char *gate_name(GateId gate);
UnitUse units_use_of(const SassInstr *sass, const GpuConfig *config);
/* Of a split FP32 pipe; its gate is then that of the heavy half. */
bool units_takes_both_halves(const SassInstr *sass, const GpuConfig *config);
/* What the GPU would need to run the instruction at all, or NULL. */
const char *units_missing(const SassInstr *sass, const GpuConfig *config);
uint32_t units_sleep_cycles(const GpuConfig *config, uint64_t ns);

#endif
