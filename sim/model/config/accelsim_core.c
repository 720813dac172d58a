/* The GPU's size and the SM's pipes. */
#include "base/alloc.h"
#include "sim/model/config/accelsim_keys.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

enum {
    WARP_THREADS = 32,
    SPECIALIZED_UNITS = 8,
    DEFAULT_CORES_PER_CLUSTER = 3,
    DEFAULT_CONCURRENT_KERNELS = 32
};
enum { LATENCY, INTERVAL };

static void import_size(Import *import)
{
    if (import_takes(import, "-gpgpu_n_clusters"))
        import_set(import, "gpu.sms",
                   import_number(import) *
                       import_number_or(import, "-gpgpu_n_cores_per_cluster", DEFAULT_CORES_PER_CLUSTER));
    if (import_takes(import, "-gpgpu_shader_core_pipeline")) {
        double numbers[2] = {0};
        import_read(import, "N:N*", "threads and warp size, as in 2048:32", numbers);
        if (numbers[1] != WARP_THREADS)
            import_refuse(import, "warps of 32 threads");
        import_set(import, "sm.max_threads", numbers[0]);
    }
    static const char *const same[][2] = {{"-gpgpu_shader_cta", "sm.max_blocks"},
                                          {"-gpgpu_shader_registers", "sm.registers"},
                                          {"-gpgpu_num_sched_per_core", "sm.schedulers"},
                                          {"-gpgpu_max_insn_issue_per_warp", "sm.dispatch_units"}};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        if (import_takes(import, same[i][0]))
            import_set(import, same[i][1], import_number(import));
    }
    if (import_is_given(import, "-gpgpu_num_reg_banks") &&
        import_flag_or(import, "-gpgpu_sub_core_model", false) &&
        import_takes(import, "-gpgpu_num_reg_banks"))
        import_set(import, "sm.register_banks", import_number(import) / import->config->values.sm_schedulers);
}

/* A configuration file that is silent on these two means Accel-Sim's defaults, which are far from a GPU's. */
static void import_launches(Import *import)
{
    bool has_file = import->options->files_read > 0;
    import->source = NULL;
    if (import_takes(import, "-gpgpu_kernel_launch_latency") || has_file)
        import_set(import, "gpu.launch_cycles",
                   import->source ? import_cycles(import, import_number(import)) : 0);
    import->source = NULL;
    if (import_takes(import, "-gpgpu_concurrent_kernel_sm") || has_file) {
        double most = import_number_or(import, "-gpgpu_max_concurrent_kernel", DEFAULT_CONCURRENT_KERNELS);
        import_set(import, "gpu.max_concurrent_kernels", import->source && import_flag(import) ? most : 1);
    }
}

static void import_scheduler(Import *import)
{
    if (!import_is_given(import, "-gpgpu_scheduler"))
        return;
    const char *policy = accelsim_options_find(import->options, "-gpgpu_scheduler")->value;
    if (starts_with_any_case(policy, "two_level_active") && import_takes(import, "-gpgpu_scheduler")) {
        double active_warps = 0;
        import_read(import, "*:N*", "two_level_active:WARPS:0:1", &active_warps);
        import_set_text(import, "sm.scheduler_policy", "two-level");
        import_set(import, "sm.active_warps", active_warps);
    } else if ((strcasecmp(policy, "lrr") == 0 || strcasecmp(policy, "gto") == 0) &&
               import_takes(import, "-gpgpu_scheduler")) {
        import_set_text(import, "sm.scheduler_policy", policy);
    }
}

static bool takes_timing(Import *import, const char *unit, double timing[2])
{
    char *name = text_format("-trace_opcode_latency_initiation_%s", unit);
    bool taken = import_takes(import, name);
    free(name);
    timing[LATENCY] = timing[INTERVAL] = 1;
    if (taken)
        import_read(import, "N,N", "a latency and an interval, as in 4,2", timing);
    if (timing[INTERVAL] < 1)
        import_refuse(import, "an interval of at least 1");
    return taken && !import->failed;
}

static void set_lanes(Import *import, const char *key, double units, const double timing[2])
{
    import_set(import, key, fmax(1, units * WARP_THREADS / import_cycles(import, timing[INTERVAL])));
}

static void set_latency(Import *import, const char *key, const double timing[2])
{
    import_set(import, key, import_cycles(import, timing[LATENCY] + PIPE_STAGES));
}

/* Without units of their own, integers go to the FP32 units and FP64 to the SFUs. */
static void import_pipes(Import *import)
{
    double timing[2], schedulers = import->config->values.sm_schedulers;
    if (takes_timing(import, "sp", timing)) {
        set_lanes(import, "sm.fp32_lanes", import_number_or(import, "-gpgpu_num_sp_units", schedulers),
                  timing);
        set_latency(import, "latency.fp32_cycles", timing);
        set_latency(import, "latency.fp16_cycles", timing);
        import_set(import, "latency.cross_pipe_cycles", 0);
    }
    if (takes_timing(import, "int", timing)) {
        double units = import_number_or(import, "-gpgpu_num_int_units", 0);
        set_lanes(import, "sm.int32_lanes",
                  units > 0 ? units : import_number_or(import, "-gpgpu_num_sp_units", schedulers), timing);
        import_set_text(import, "sm.int32_pipe", units > 0 ? "alu" : "fma");
        set_latency(import, "latency.int32_cycles", timing);
        set_latency(import, "latency.imad_cycles", timing);
    }
    if (takes_timing(import, "dp", timing)) {
        double units = import_number_or(import, "-gpgpu_num_dp_units", 0);
        set_lanes(import, "sm.fp64_lanes",
                  units > 0 ? units : import_number_or(import, "-gpgpu_num_sfu_units", schedulers), timing);
        set_latency(import, "latency.fp64_cycles", timing);
    }
    if (takes_timing(import, "sfu", timing)) {
        set_lanes(import, "sm.sfu_lanes", import_number_or(import, "-gpgpu_num_sfu_units", schedulers),
                  timing);
        set_latency(import, "latency.sfu_cycles", timing);
    }
}

/* One of Accel-Sim's units stands for all the tensor cores of a sub-core. */
static void set_tensor_units(Import *import, double units)
{
    const GpuConfig *base = &import->config->compiled_for;
    import_set(import, "tensor.cores", units * fmax(1, (double)base->tensor_cores / base->sm_schedulers));
}

static void import_specialized_unit(Import *import, unsigned number)
{
    enum { ENABLED, UNITS, NUMBERS = 5 };
    char name[32], operation[16];
    snprintf(name, sizeof name, "-specialized_unit_%u", number);
    snprintf(operation, sizeof operation, "spec_op_%u", number);
    if (!import_takes(import, name))
        return;
    double unit[NUMBERS] = {0}, timing[2];
    import_read(import, "N,N,N,N,N,*", "five numbers and a name, as in 1,4,4,4,4,BRA", unit);
    if (import->failed || unit[ENABLED] == 0)
        return;
    const char *kind = skip_blanks(strrchr(import->source->value, ',') + 1);
    if (strcasecmp(kind, "TENSOR") == 0) {
        set_tensor_units(import, unit[UNITS]);
    } else if (strcasecmp(kind, "BRA") == 0 && takes_timing(import, operation, timing)) {
        set_lanes(import, "sm.branch_lanes", unit[UNITS], timing);
    } else if (strcasecmp(kind, "TEX") == 0 && takes_timing(import, operation, timing)) {
        set_latency(import, "texture.latency_cycles", timing);
    } else if (strcasecmp(kind, "UDP") == 0 && takes_timing(import, operation, timing)) {
        set_lanes(import, "sm.uniform_lanes", unit[UNITS], timing);
        set_latency(import, "latency.uniform_cycles", timing);
    } else {
        accelsim_options_find(import->options, name)->used = false;
    }
}

void import_core_keys(Import *import)
{
    import_size(import);
    import_launches(import);
    import_scheduler(import);
    import_pipes(import);
    if (import_takes(import, "-gpgpu_num_tensor_core_units"))
        set_tensor_units(
            import, import_flag_or(import, "-gpgpu_tensor_core_avail", true) ? import_number(import) : 0);
    for (unsigned number = 1; number <= SPECIALIZED_UNITS; number++)
        import_specialized_unit(import, number);
}
