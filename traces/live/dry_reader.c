#include "traces/live/dry_reader.h"

#include "base/checksum.h"
#include "isa/exec/device_runtime.h"
#include "traces/live/live_state.h"

/* The launch again, on a copy of the device. */
typedef struct {
    LiveLaunch source;
    ExecDevice device;
    Warnings warnings;
} DryLaunch;

static void free_dry_launch(const LiveLaunch *source, bool has_run)
{
    (void)has_run;
    DryLaunch *dry = (DryLaunch *)source;
    device_memory_close(&dry->device.memory);
    exec_device_free_output(&dry->device);
    warnings_free(&dry->warnings);
    free(dry);
}

KernelReader *live_open_dry(KernelReader *base)
{
    const LiveReader *reader = (const LiveReader *)base;
    DeviceMemory memory;
    if (!reader->launch || device_runtime_may_launch(reader->launch->program) ||
        !device_memory_fork(&reader->device->memory, &memory))
        return NULL;
    DryLaunch *dry = alloc_zeroed(1, sizeof *dry);
    dry->device = *reader->device;
    dry->device.memory = memory;
    dry->device.is_dry = true;
    dry->device.host_may_write = NULL;
    dry->device.services = NULL;
    dry->device.checker = NULL;
    dry->device.printed = dry->device.failed_assertions = (Text){0};
    dry->device.warnings = &dry->warnings;
    dry->source = (LiveLaunch){.device = &dry->device,
                               .request = reader->source->request,
                               .command = reader->source->command,
                               .resident_blocks = reader->source->resident_blocks,
                               .closed = free_dry_launch};
    return live_open(reader->kernel, &dry->source);
}

void live_seek(KernelReader *base, uint64_t block)
{
    LiveReader *reader = (LiveReader *)base;
    reader->next_block = min_u64(block, kernel_grid_blocks(reader->kernel));
}

/* Whether a value from memory can affect a branch or an address. Loads from shared memory count, because an
 * asynchronous copy fills it from global memory without passing through a register. */
static bool memory_can_steer(const ExecProgram *program)
{
    for (uint32_t i = 0; i < program->sass.count; i++) {
        const SassInstr *sass = program->sass.instrs[i];
        bool reads =
            sass->class == SASS_TEXTURE || (sass_accesses_memory(sass) && sass->memory.space != SPACE_LOCAL);
        if (reads && program->traits[i] & TRAIT_STEERS)
            return true;
    }
    return program->spans_grid;
}

uint64_t live_steps_key(const KernelReader *base)
{
    const LiveReader *reader = (const LiveReader *)base;
    const LaunchRequest *request = &reader->source->request;
    const ExecProgram *program = request->program;
    if (!reader->launch || memory_can_steer(program))
        return 0;
    const CubinSection *code = &program->module->cubin.sections[program->kernel->section];
    uint64_t key = checksum_add(checksum_of(program->kernel->name), code->data, code->size);
    key = checksum_add(key, request->grid, sizeof request->grid);
    key = checksum_add(key, request->block, sizeof request->block);
    key = checksum_add(key, request->cluster, sizeof request->cluster);
    key = checksum_add(key, &request->dynamic_shared_bytes, sizeof request->dynamic_shared_bytes);
    key = checksum_add(key, request->parameters, program->kernel->parameter_bytes);
    for (const ConstantBank *bank = program->banks + 1; bank < program->banks + CONSTANT_BANKS; bank++) {
        if (bank->bytes)
            key = checksum_add(key, device_memory_at(&reader->device->memory, bank->address), bank->bytes);
    }
    return key | 1;
}
