#include "sim/model/gpu/warming.h"

#include "sim/model/gpu/kernel_memory.h"

_Static_assert((int)FOOTPRINT_LINE_BYTES == LINE_BYTES && (int)FOOTPRINT_SECTOR_BYTES == SECTOR_BYTES,
               "a footprint's units");

/* A block is taken to run where it would in a first wave. */
static uint32_t sm_of(const Gpu *gpu, uint32_t block)
{
    const GpuConfig *config = gpu->config;
    if (config->block_die_batch && config->gpu_dies > 1) /* the first TPCs are in one die after another */
        return block / config->block_die_batch % config->gpu_dies * config->gpu_sms_per_tpc;
    return gpu->front_end.scheduler.sm_by_rank[block % config->gpu_sms];
}

static uint32_t partitions_of(const Gpu *gpu, uint32_t block)
{
    return (uint32_t)(block == MANY_BLOCKS ? low_bits(gpu->config->l2_partitions)
                                           : bit(l2_partition_of_sm(gpu->config, sm_of(gpu, block))));
}

/* L2's tags are seldom in the host's caches. Finding a set takes two loads, so it is fetched in two stages.
 */
enum { PREFETCH_DISTANCE = 8 };

static void prefetch_tags(Gpu *gpu, const TouchedLine *line, L2Location ahead[PREFETCH_DISTANCE], size_t step)
{
    const L2 *l2 = memory_l2(&gpu->memory);
    uint32_t last_partition = gpu->config->l2_partitions - 1;
    L2Location *location = &ahead[step % PREFETCH_DISTANCE];
    if (step >= PREFETCH_DISTANCE)
        l2_host_prefetch_set(l2, *location, last_partition - location->home);
    *location = l2_locate(&l2->layout, line->line);
    l2_host_prefetch_index(l2, *location, last_partition - location->home);
}

static void warm(void *context, const TouchedLine *lines, size_t count)
{
    Gpu *gpu = context;
    /* Between launches, a cold L2 would lose these lines before any block could use them. */
    bool will_be_flushed = gpu->options->cold_cache && !gpu->front_end.scheduler.resident_blocks;
    L2Location ahead[PREFETCH_DISTANCE];
    for (size_t i = 0; i < count; i++) {
        const TouchedLine *touched = &lines[i];
        if (i + 2 * PREFETCH_DISTANCE < count)
            prefetch_tags(gpu, touched + 2 * PREFETCH_DISTANCE, ahead, i);
        tlb_warm(memory_tlb(&gpu->memory), touched->line);
        if (gpu->config->l2_page_placement == PAGES_AT_FIRST_TOUCH && touched->block != MANY_BLOCKS)
            kernel_memory_touch(gpu, sm_of(gpu, touched->block), touched->line);
        if (kernel_memory_warm(gpu, touched->line, touched->written) && !will_be_flushed)
            l2_warm(memory_l2(&gpu->memory), touched->line, touched->read, touched->written,
                    partitions_of(gpu, touched->block));
    }
}

void warming_init(Gpu *gpu)
{
    if (!gpu->workload->footprint.sink.receive)
        gpu->workload->footprint.sink = (FootprintSink){warm, gpu};
}
