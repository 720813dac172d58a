#include "sim/engine/engine.h"

#include "base/alloc.h"
#include "sim/engine/windows.h"
#include "sim/model/gpu/deadlock.h"
#include "sim/model/gpu/front_end.h"
#include "sim/model/gpu/gpu_memory.h"

#include <inttypes.h>

enum { MAX_THREADS = 64 };

Inbox *gpu_new_inboxes(const GpuConfig *config)
{
    Inbox *inboxes = alloc_in_own_lines(config->gpu_sms, sizeof(Inbox));
    for (uint32_t sm = 0; sm < config->gpu_sms; sm++)
        inboxes[sm].earliest = NEVER;
    return inboxes;
}

void gpu_free_inboxes(Inbox *inboxes, const GpuConfig *config)
{
    for (uint32_t sm = 0; sm < config->gpu_sms; sm++) {
        free(inboxes[sm].replies);
        free(inboxes[sm].dues);
    }
    free(inboxes);
}

/* An observer, and a plug-in that does not say otherwise, must see the SMs in a fixed order. */
static uint32_t usable_threads(const Gpu *gpu)
{
    const GpuConfig *config = gpu->config;
    if (gpu->observer || !plugins_allow_threads(&config->plugins))
        return 1;
    return max_u32(1, min_u32(gpu->options->threads, min_u32(config->gpu_sms, MAX_THREADS)));
}

/* The cycle after the last in which anything moved, wherever the windows happened to end. */
static Cycle standstill(const Gpu *gpu)
{
    Cycle latest = 0;
    for (uint32_t sm = 0; sm < gpu->config->gpu_sms; sm++)
        latest = max_u64(latest, gpu->sms[sm] ? gpu->sms[sm]->latest_cycle : 0);
    return max_u64(latest, gpu->front_end.latest_cycle) + 1;
}

/* Returns the run's end. */
static Cycle stop_early(Gpu *gpu, Cycle end)
{
    static const RunEnd ends[] = {
        [STOP_CUT_SHORT] = RUN_CUT_SHORT, [STOP_DEADLOCK] = RUN_DEADLOCK, [STOP_FAULT] = RUN_FAULT};
    if (gpu->workload->stop) {
        gpu->result->end = ends[gpu->workload->stop];
    } else if (!gpu->interrupted && windows_next_event(gpu) == NEVER) {
        end = standstill(gpu);
        gpu->result->end = RUN_DEADLOCK;
        deadlock_report_waiting(gpu);
    } else {
        gpu->result->end = RUN_CUT_SHORT;
        Cycle cycles = front_end_kernel_cycles(gpu, end);
        error_set(gpu->error, SMSIM_FAILED, place_of(gpu->result->input),
                  cycles && cycles == gpu->options->max_cycles ? "Raise --max-cycles, or leave it out."
                                                               : "Run it again to the end.",
                  "cut short at cycle %" PRIu64 ", with %zu of %zu kernels finished", cycles,
                  gpu->front_end.progress.kernels_done, gpu->front_end.progress.kernels);
    }
    for (uint32_t sm = 0; sm < gpu->config->gpu_sms; sm++) {
        if (!gpu->sms[sm])
            continue;
        sm_stop(gpu->sms[sm], end);
        for (const Block *block = gpu->sms[sm]->finished; block; block = block->next)
            front_end_observe_block(gpu, block);
    }
    return end;
}

bool gpu_run(Workload *workload, const SmsimOptions *options, Probe probe, SmsimResult *result,
             SmsimError *error)
{
    const GpuConfig *config = &result->config.values;
    error->status = SMSIM_OK;
    Gpu gpu = {
        .config = config,
        .compiled_for = config_differs_in_compiled_key(config, &result->config.compiled_for)
                            ? &result->config.compiled_for
                            : config,
        .options = options,
        .observer = probe.observer,
        .sampler = probe.sampler,
        .workload = workload,
        .result = result,
        .error = error,
        .sms = alloc_zeroed(config->gpu_sms, sizeof(Sm *)),
        .sm_next_cycles = alloc_uninitialised(config->gpu_sms, sizeof(Cycle)),
        .inboxes = gpu_new_inboxes(config),
    };
    gpu.threads = usable_threads(&gpu);
    for (uint32_t sm = 0; sm < config->gpu_sms; sm++)
        gpu.sm_next_cycles[sm] = NEVER;
    gpu_memory_init(&gpu);

    Cycle end = front_end_init(&gpu) ? windows_run(&gpu, probe.window_cycles) : 0;
    for (uint32_t sm = 0; sm < config->gpu_sms; sm++) {
        gpu.sm_next_cycles[sm] = min_u64(gpu.sm_next_cycles[sm], gpu.inboxes[sm].earliest);
        if (gpu.sms[sm])
            inbox_empty_into(&gpu.inboxes[sm], gpu.sms[sm]);
    }
    bool has_result = error->status == SMSIM_OK || workload->stop;
    if (has_result && (workload->stop || !front_end_is_done(&gpu)))
        end = stop_early(&gpu, end);

    for (uint32_t sm = 0; sm < config->gpu_sms; sm++)
        sm_free(gpu.sms[sm]);
    front_end_free(&gpu, end);
    result_split_time(result);
    gpu_memory_free(&gpu);
    free(gpu.deliveries);
    gpu_free_inboxes(gpu.inboxes, config);
    free(gpu.sm_next_cycles);
    free(gpu.sms);
    return has_result && error->status != SMSIM_BAD_INPUT;
}
