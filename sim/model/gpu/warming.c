#include "sim/model/gpu/warming.h"

#include "sim/model/gpu/kernel_memory.h"

_Static_assert((int)FOOTPRINT_LINE_BYTES == LINE_BYTES && (int)FOOTPRINT_SECTOR_BYTES == SECTOR_BYTES,
               "a footprint's units");

/* A block is taken to run where it would in a first wave. */
static uint32_t partitions_of(const Gpu *gpu, uint32_t block)
{
    if (block == MANY_BLOCKS)
        return (uint32_t)low_bits(gpu->config->l2_partitions);
    uint32_t sm = gpu->front_end.scheduler.sm_by_rank[block % gpu->config->gpu_sms];
    return (uint32_t)bit(l2_partition_of_sm(gpu->config, sm));
}

static void warm(void *context, const TouchedLine *lines, size_t count)
{
    Gpu *gpu = context;
    for (const TouchedLine *touched = lines; touched < lines + count; touched++) {
        tlb_warm(memory_tlb(&gpu->memory), touched->line);
        if (kernel_memory_warm(gpu, touched->line, touched->written) && !gpu->options->cold_cache)
            l2_warm(memory_l2(&gpu->memory), touched->line, touched->read, touched->written,
                    partitions_of(gpu, touched->block));
    }
}

void warming_init(Gpu *gpu)
{
    if (!gpu->workload->footprint.sink.receive)
        gpu->workload->footprint.sink = (FootprintSink){warm, gpu};
}
