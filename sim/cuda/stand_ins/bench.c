#include "sim/cuda/stand_ins/bench.h"

#include "isa/exec/tensor_map.h"
#include "kernels/stand_ins/arguments.h"
#include "sim/cuda/stand_ins/builds.h"
#include "sim/engine/engine.h"
#include "traces/live/live_kernel.h"

enum { STACK_BYTES = 1024, SWIZZLE_128 = 3 };

static void do_nothing(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)warp, (void)in, (void)lanes;
}

/* Only the time is wanted, and the products would cost the host more than all the rest. */
static void skip_multiply_adds(const ExecProgram *program)
{
    for (uint32_t i = 0; i < program->sass.count; i++) {
        const SassInstr *sass = program->sass.instrs[i];
        ExecInstr *in = &program->code[i];
        bool does_more =
            in->problem || in->steers || (program->after_waiting && program->after_waiting[i].run);
        if (!does_more &&
            (sass->class == SASS_MMA || starts_with(sass->text, "FFMA ") || starts_with(sass->text, "DFMA ")))
            in->run = do_nothing;
    }
}

typedef struct {
    const Bench *bench;
    const Trial *trial;
    ExecDevice device;
    uint64_t operands[4]; /* A, B, D and the tensor maps */
    double bytes[4];
    SmsimError *error;
} Rig;

static bool allocate_operands(Rig *rig)
{
    plan_operand_bytes(&rig->trial->plan, rig->bytes);
    rig->bytes[3] = 2 * sizeof(TensorMap);
    for (size_t i = 0; i < COUNT_OF(rig->operands); i++) {
        rig->operands[i] =
            device_memory_allocate(&rig->device.memory, max_u64((uint64_t)rig->bytes[i], 1), MEMORY_DEVICE);
        if (!rig->operands[i])
            return run_failure(rig->error, place_of(rig->bench->caller),
                               "Raise `ulimit -v`, or leave the call out with --kernel.",
                               "there is no room for the operands of its open kernel");
    }
    return true;
}

static void inspect(const Rig *rig, bool has_run)
{
    uint8_t *operands[3];
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = device_memory_at(&rig->device.memory, rig->operands[i]);
    if (rig->bench->inspect)
        rig->bench->inspect(rig->bench->context, operands, has_run);
}

static TensorMap map_of_rows(const Plan *plan, uint64_t address, uint64_t rows, uint32_t box_rows)
{
    uint32_t row_bytes = (uint32_t)plan->steps * plan->kernel.box_row_bytes;
    return (TensorMap){.address = address,
                       .last_axis = 1,
                       .type = TENSOR_U8,
                       .swizzle = SWIZZLE_128,
                       .strides = {row_bytes / TENSOR_STRIDE_UNIT},
                       .last_index = {row_bytes - 1, (uint32_t)rows - 1},
                       .box_last = {(uint8_t)(plan->kernel.box_row_bytes - 1), (uint8_t)(box_rows - 1)}};
}

static KernelArguments arguments_for(const Rig *rig)
{
    const Plan *plan = &rig->trial->plan;
    const OpenKernel *kernel = &plan->kernel;
    KernelArguments arguments = {rig->operands[0],
                                 rig->operands[1],
                                 rig->operands[2],
                                 rig->operands[3],
                                 (uint32_t)plan->tiles_m,
                                 (uint32_t)plan->tiles_n,
                                 (uint32_t)plan->steps,
                                 1,
                                 plan->reads_d};
    if (kernel->box_row_bytes) {
        uint32_t a_rows = kernel->a_step_bytes / kernel->box_row_bytes;
        uint32_t b_rows = kernel->b_step_bytes / kernel->box_row_bytes;
        TensorMap maps[] = {map_of_rows(plan, arguments.a, plan->batch * plan->tiles_m * a_rows, a_rows),
                            map_of_rows(plan, arguments.b, plan->batch * plan->tiles_n * b_rows,
                                        b_rows / kernel->cluster_blocks)};
        memcpy(device_memory_at(&rig->device.memory, arguments.maps), maps, sizeof maps);
    }
    return arguments;
}

static Kernel kernel_of(const LiveLaunch *launch, const char *caller)
{
    const LaunchRequest *request = &launch->request;
    const Cubin *cubin = &request->program->module->cubin;
    const CubinKernel *code = request->program->kernel;
    Kernel kernel = {.name = copy_string(caller),
                     .path = copy_string(caller),
                     .grid = {request->grid[0], 1, 1},
                     .block = {request->block[0], 1, 1},
                     .shared_bytes = exec_static_shared_bytes(cubin, code) + request->dynamic_shared_bytes,
                     .registers = code->registers,
                     .barriers = code->barriers,
                     .sm_version = cubin->sm_version,
                     .open = live_open_kernel,
                     .source = launch};
    memcpy(kernel.choices.cluster, request->cluster, sizeof request->cluster);
    return kernel;
}

static void simulate(const Rig *rig, const LiveLaunch *launch, Measurement *measurement)
{
    SmsimOptions options = {.cold_cache = rig->bench->is_cold};
    Workload workload;
    workload_init(&workload, &options, rig->error);
    workload.records_waits = true;
    for (size_t i = 0; i < COUNT_OF(rig->operands) && rig->trial->is_warm; i++)
        workload_add(&workload, (Command){.kind = COMMAND_COPY_TO_DEVICE,
                                          .address = rig->operands[i],
                                          .bytes = (uint64_t)rig->bytes[i]});
    workload_add(&workload,
                 (Command){.kind = COMMAND_KERNEL, .kernel = kernel_of(launch, rig->bench->caller)});
    SmsimResult *result = alloc_zeroed(1, sizeof *result);
    result->config = *rig->bench->config;
    result->input = copy_string(rig->bench->caller);
    if (gpu_run(&workload, &options, (Probe){0}, result, rig->error)) {
        const KernelResult *run = &result->kernels[0];
        *measurement = (Measurement){
            run->kernel.registers, run->kernel.shared_bytes, run->kernel.barriers, run->used_control_bits,
            run->occupancy,        kernel_cycles(run),       run->launch_cycles,   run->counters};
    }
    if (rig->device.fault.status)
        *rig->error = rig->device.fault;
    smsim_result_free(result);
    workload_free(&workload);
}

static bool run_program(Rig *rig, const ExecProgram *program, Measurement *measurement)
{
    const OpenKernel *kernel = &rig->trial->plan.kernel;
    if (kernel->only_multiplies && !rig->bench->inspect)
        skip_multiply_adds(program);
    KernelArguments arguments = arguments_for(rig);
    LiveLaunch launch = {.device = &rig->device,
                         .request = {.program = program,
                                     .grid = {rig->trial->blocks, 1, 1},
                                     .block = {kernel->threads, 1, 1},
                                     .dynamic_shared_bytes = kernel->dynamic_shared_bytes,
                                     .number = 1,
                                     .parameters = (uint8_t *)&arguments}};
    for (int axis = 0; axis < 3 && kernel->cluster_blocks > 1; axis++)
        launch.request.cluster[axis] = axis ? 1 : kernel->cluster_blocks;
    inspect(rig, false);
    simulate(rig, &launch, measurement);
    inspect(rig, true);
    return rig->error->status == SMSIM_OK;
}

bool bench_measure(const Bench *bench, const Trial *trial, Measurement *measurement, SmsimError *error)
{
    const GpuConfig *gpu = &bench->config->values;
    Warnings warnings = {0};
    Rig rig = {bench, trial,
               .device = {.sm_version = config_sm_version(gpu),
                          .clock_mhz = gpu->gpu_clock_mhz,
                          .sms = gpu->gpu_sms,
                          .sm_warps = config_max_warps(gpu),
                          .reserved_shared_bytes = gpu->shared_reserved_bytes,
                          .stack_limit_bytes = STACK_BYTES,
                          .warnings = &warnings},
               .error = error};
    Bytes cubin = {0};
    ExecModule *module =
        device_memory_open(&rig.device.memory, MAPPED_PRIVATELY, error) && allocate_operands(&rig) &&
                open_kernel_build(&trial->plan.kernel, rig.device.sm_version, bench->caller, &cubin, error)
            ? exec_module_load(cubin, bench->caller, &rig.device.memory, error)
            : NULL;
    const ExecProgram *program =
        module ? exec_module_program(module, cubin_find_kernel(&module->cubin, OPEN_KERNEL_NAME), error)
               : NULL;
    bool is_measured = program && run_program(&rig, program, measurement);
    if (module)
        exec_module_free(module);
    device_memory_close(&rig.device.memory);
    warnings_free(&warnings);
    return is_measured;
}
