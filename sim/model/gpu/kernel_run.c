#include "sim/model/gpu/kernel_run.h"

#include "base/alloc.h"
#include "sim/model/gpu/code_profile.h"
#include "sim/model/sm/units.h"

static bool choose_control_bits(const Kernel *kernel, const SassProgram *program, const GpuConfig *config,
                                Warnings *warnings)
{
    if (config->sm_dependences == DEPENDENCES_CONTROL_BITS && !program->has_control_bits)
        warnings_add(warnings, place_of("sm.dependences"),
                     "the input has no control bits, so a scoreboard is used");
    return program->has_control_bits && config_takes_control_bits(config, kernel->sm_version);
}

static bool check_instructions(const KernelRun *run, const SassProgram *program, uint32_t first,
                               const GpuConfig *config, SmsimError *error)
{
    for (uint32_t i = first; i < program->count; i++) {
        const SassInstr *instr = program->instrs[i];
        const char *unit = units_missing(instr, config);
        if (unit)
            return bad_input(error, place_of(run->kernel->path),
                             "Choose a GPU of the code's generation, or compile the kernel for this one.",
                             "this GPU has no %s, which %.80s needs at PC %#06x: %.200s", unit,
                             run->result.demangled_name, instr->pc, instr->text);
    }
    return true;
}

bool kernel_run_check_units(const KernelRun *run, const GpuConfig *config, SmsimError *error)
{
    Workload *workload = run->source;
    /* Reading a trace twice is worth it only for code that is newer than the GPU. */
    if (workload->feed || run->kernel->sm_version <= config_sm_version(config))
        return true;
    KernelReader *reader = run->kernel->open(run->kernel, workload, error);
    if (!reader)
        return false;
    bool ok = check_instructions(run, reader->program, 0, config, error);
    /* A source that has control bits has the whole program from the start. */
    for (bool more = !reader->program->has_control_bits; ok && more;) {
        TraceBlock *block = NULL;
        uint32_t known = reader->program->count;
        ok = reader->next_block(reader, &block) &&
             check_instructions(run, reader->program, known, config, error);
        more = block != NULL;
        if (block)
            block->release(block);
    }
    reader->close(reader);
    return ok;
}

bool kernel_run_open(KernelRun *run, const GpuConfig *config, SmsimError *error)
{
    Workload *workload = run->source;
    run->reader = workload_open_for_timing(workload, run->kernel, error);
    if (!run->reader)
        return false;
    const SassProgram *program = run->reader->program;
    run->result.used_control_bits = choose_control_bits(run->kernel, program, config, &workload->warnings);
    timed_program_init(&run->launch.program, program, config, run->compiled_for,
                       run->result.used_control_bits, run->threads);
    run->launch.sm_counters = alloc_in_own_lines(run->threads, sizeof(ThreadShare));
    run->has_used_sm = alloc_zeroed(config->gpu_sms, sizeof(bool));
    return true;
}

bool kernel_run_read_block(KernelRun *run, const GpuConfig *config, SmsimError *error)
{
    TraceBlock *trace = NULL;
    if (!run->gives_no_more && !run->reader->next_block(run->reader, &trace))
        return false;
    run->all_blocks_read = trace == NULL;
    if (trace && !check_instructions(run, run->reader->program, run->launch.program.count, config, error)) {
        trace->release(trace);
        return false;
    }
    if (trace) {
        for (uint32_t warp = 0; run->launch.address_base && warp < run->launch.block_warps; warp++)
            trace->warps[warp]->global_base += run->launch.address_base;
        timed_program_update(&run->launch.program);
        run->next_block = block_new(&run->launch, trace);
        run->next_block->may_claim_columns = run->launch.program.claims_columns;
        run->next_block->number = run->blocks_read++;
        if (run->launch.cluster_blocks)
            block_join_cluster(run->next_block, run->latest_cluster);
        run->latest_cluster = run->next_block->cluster;
    }
    return true;
}

uint64_t kernel_run_instructions(const KernelRun *run)
{
    uint64_t instructions = 0;
    for (uint32_t i = 0; i < run->launch.program.count; i++) {
        for (uint32_t thread = 0; thread < run->threads; thread++)
            instructions += run->launch.program.instrs[i]->counts[thread]->executed;
    }
    return instructions;
}

static void warn_of_approximations(const KernelRun *run, Warnings *warnings)
{
    Place place = place_of(run->kernel->path);
    if (run->launch.guessed_barrier)
        warnings_add(
            warnings, place,
            "the input does not say which named barrier each warp uses, so some were released by guess");
    if (run->launch.hid_products)
        warnings_add(warnings, place,
                     "the input does not give the shapes of its tcgen05 products, so each is timed as the "
                     "largest, and waits for them are not timed");
    if (run->launch.hid_transfers)
        warnings_add(warnings, place,
                     "the input does not say what its bulk copies move, so their transfers and the waits for "
                     "them are not timed");
}

void kernel_run_close(KernelRun *run, Cycle end, bool per_instruction, Warnings *warnings)
{
    KernelResult *result = &run->result;
    result->start_cycle = min_u64(result->start_cycle, end);
    result->end_cycle = end;
    result->launch_cycles = min_u64(result->launch_cycles, end - result->start_cycle);
    free(run->placeholders.held.entries);
    if (run->next_block)
        block_free(run->next_block);
    if (!run->reader)
        return;
    for (uint32_t thread = 0; thread < run->threads; thread++)
        counters_add(&result->counters, &run->launch.sm_counters[thread].counters);
    free(run->launch.sm_counters);
    free(run->has_used_sm);
    timed_program_add_counts(&run->launch.program, &result->counters);
    code_profile_keep(result, &run->launch.program, per_instruction);
    warn_of_approximations(run, warnings);
    timed_program_free(&run->launch.program);
    run->reader->close(run->reader);
}
