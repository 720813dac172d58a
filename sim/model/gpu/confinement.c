#include "sim/model/gpu/confinement.h"

static bool have_common_sms(const Tenant *a, const Tenant *b)
{
    return a->first_sm < b->first_sm + b->sms && b->first_sm < a->first_sm + a->sms;
}

/* The inputs that have a kernel running on this one's SMs, itself among them. */
static uint32_t contenders(const Gpu *gpu, const Tenant *tenant)
{
    uint32_t running = 0;
    for (const KernelRun *other = gpu->front_end.running; other; other = other->next)
        running |= have_common_sms(tenant, other->tenant) ? (uint32_t)bit(other->tenant->number) : 0;
    return 1 + bit_count(running & ~(uint32_t)bit(tenant->number));
}

Confinement confinement_of(const Gpu *gpu, const KernelRun *run)
{
    const GpuConfig *config = gpu->config;
    const Tenant *tenant = run->tenant;
    if (tenant)
        return (Confinement){.first_sm = tenant->first_sm,
                             .sms = tenant->sms,
                             .most_blocks =
                                 max_u32(run->result.occupancy.blocks_per_sm / contenders(gpu, tenant), 1)};
    /* A sample runs on a part of the GPU, which may lack a die. */
    uint32_t dies = min_u32(config->gpu_dies, config_gpcs(config));
    if (!config->block_die_batch || dies == 1 || !run->next_block)
        return (Confinement){0};
    uint64_t unit = run->next_block->number / max_u32(run->launch.cluster_blocks, 1);
    return (Confinement){.die = (uint32_t)(unit / config->block_die_batch % dies) + 1};
}

void confinement_admit(Gpu *gpu, const KernelRun *run)
{
    const Workload *workload = gpu->workload;
    uint32_t *least = &gpu->front_end.scheduler.least_carveout_bytes;
    for (size_t i = 0; i < workload->tenant_count; i++) {
        const Tenant *other = &workload->tenants[i];
        if (other != run->tenant && have_common_sms(other, run->tenant))
            *least = max_u32(*least, run->result.occupancy.carveout_bytes);
    }
}
