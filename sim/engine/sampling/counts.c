#include "sim/engine/sampling/counts.h"

#include "base/tallies.h"

/* InstrCounts is aligned for the simulation's sake, which a copy does not need. */
struct CountedInstruction {
    uint32_t index;
    uint32_t pc;
    uint64_t counts[sizeof(InstrCounts) / sizeof(uint64_t)];
};

void counts_scale(Counters *counters, double by_work, double by_time)
{
    Counters before = *counters;
    counters_scale(counters, by_work);
    tallies_scale(&before, by_time, sizeof before);
    counters->sm_active_cycles = before.sm_active_cycles;
    counters->warp_cycles = before.warp_cycles;
    memcpy(counters->stalls, before.stalls, sizeof before.stalls);
}

void counts_scale_instruction(InstrCounts *counts, double by_work, double by_time)
{
    InstrCounts before = *counts;
    tallies_scale(counts, by_work, sizeof *counts);
    tallies_scale(before.stalls, by_time, sizeof before.stalls);
    memcpy(counts->stalls, before.stalls, sizeof before.stalls);
}

void launch_counts_take_instructions(LaunchCounts *counts, const KernelRun *run)
{
    const TimedProgram *program = &run->launch.program;
    size_t ran = 0;
    for (uint32_t i = 0; i < program->count; i++)
        ran += program->instrs[i]->counts[0]->executed != 0;
    counts->instructions = alloc_uninitialised(ran + 1, sizeof(CountedInstruction));
    for (uint32_t i = 0; i < program->count; i++) {
        if (!program->instrs[i]->counts[0]->executed)
            continue;
        CountedInstruction *copy = &counts->instructions[counts->instruction_count++];
        copy->index = i;
        copy->pc = program->instrs[i]->pc;
        memcpy(copy->counts, program->instrs[i]->counts[0], sizeof copy->counts);
    }
}

/* A trace without its code knows only the instructions of the blocks that were read, in order of appearance.
 */
Counters launch_counts_give(const LaunchCounts *counts, KernelRun *run, double by_work, double by_time)
{
    TimedProgram *program = &run->launch.program;
    timed_program_update(program);
    for (size_t i = 0; i < counts->instruction_count; i++) {
        const CountedInstruction *copy = &counts->instructions[i];
        if (copy->index >= program->count || program->instrs[copy->index]->pc != copy->pc)
            continue;
        InstrCounts *own = program->instrs[copy->index]->counts[0];
        memcpy(own, copy->counts, sizeof copy->counts);
        if (by_work != 1 || by_time != 1)
            counts_scale_instruction(own, by_work, by_time);
    }
    Counters counters = counts->counters;
    counts_scale(&counters, by_work, by_time);
    return counters;
}

void launch_counts_free(LaunchCounts *counts)
{
    free(counts->instructions);
    *counts = (LaunchCounts){0};
}
