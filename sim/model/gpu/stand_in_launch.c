#include "sim/model/gpu/stand_in_launch.h"

#include "sim/model/gpu/placeholders.h"
#include "sim/model/gpu/stand_in_timer.h"

void stand_in_launch_begin(Gpu *gpu, KernelRun *run)
{
    StandInTimer *timer = gpu->workload->stand_in_timer;
    if (!timer)
        error_set(gpu->error, SMSIM_BAD_INPUT, place_of(run->kernel->path), "Leave it out with --kernel.",
                  "%.200s stands in for a library's kernel, which cannot be timed here",
                  run->result.demangled_name);
    const KernelResult *alone = timer ? timer->time(timer, run->kernel, gpu->error) : NULL;
    if (!alone) {
        run->all_blocks_read = true;
        return;
    }
    KernelResult *result = &run->result;
    memcpy(result->kernel.grid, alone->kernel.grid, sizeof result->kernel.grid);
    memcpy(result->kernel.block, alone->kernel.block, sizeof result->kernel.block);
    result->kernel.shared_bytes = alone->kernel.shared_bytes;
    result->kernel.registers = alone->kernel.registers;
    result->kernel.barriers = alone->kernel.barriers;
    result->kernel.choices = alone->kernel.choices;
    result->occupancy = alone->occupancy;
    result->counters = alone->counters;
    result->estimate = alone->estimate;
    result->used_control_bits = alone->used_control_bits;
    placeholders_begin(gpu, run, kernel_cycles(alone) - alone->launch_cycles, UINT64_MAX);
}

void stand_in_launch_close(KernelRun *run)
{
    if (!run->result.finished)
        run->result.counters = (Counters){0};
}
