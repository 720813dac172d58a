#include "sim/cuda/device/facts.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/text.h"
#include "sim/cuda/attributes.h"

#include <inttypes.h>

_Static_assert((int)ATTRIBUTE_COUNT <= FACT_NAME && (int)FACT_GPU_LIMITS < MAX_DEVICE_FACTS,
               "the facts' numbers");

static uint64_t hash_of(const uint32_t *numbers, size_t count, uint64_t earlier)
{
    return checksum_add(earlier, numbers, count * sizeof *numbers);
}

void device_facts(const Config *config, DeviceFacts *facts)
{
    const GpuConfig *gpu = &config->values;
    Greeting greeting;
    device_describe(config, &greeting);
    *facts = (DeviceFacts){{0}};
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
        facts->values[i] = (uint32_t)greeting.attributes[i];
    facts->values[FACT_NAME] = checksum_of(greeting.name);
    facts->values[FACT_MEMORY_BYTES] = greeting.total_bytes;
    const uint32_t of_sm[] =
        {gpu->sm_max_threads, gpu->sm_max_blocks,   gpu->sm_registers,          gpu->sm_register_granularity,
         gpu->sm_schedulers,  gpu->shared_size_kib, gpu->shared_reserved_bytes, gpu->shared_granularity_bytes,
         gpu->l1_unified},
                   of_gpu[] = {gpu->gpu_sms, gpu->gpu_sms_per_tpc, gpu->gpu_gpcs, gpu->cluster_max_blocks};
    facts->values[FACT_OCCUPANCY] = facts->values[FACT_LAUNCH_LIMITS] = hash_of(
        gpu->shared_carveouts_kib.items, gpu->shared_carveouts_kib.count, hash_of(of_sm, COUNT_OF(of_sm), 0));
    facts->values[FACT_CLUSTER_OCCUPANCY] = facts->values[FACT_GPU_LIMITS] =
        hash_of(of_gpu, COUNT_OF(of_gpu), facts->values[FACT_OCCUPANCY]);
}

static bool differs(const Observations *observations, const DeviceFacts *facts, size_t fact)
{
    return observations->was_read[fact] && observations->values[fact] != facts->values[fact];
}

bool facts_hold_on(const Observations *observations, const Config *config)
{
    DeviceFacts facts;
    device_facts(config, &facts);
    for (size_t fact = 0; fact < MAX_DEVICE_FACTS; fact++) {
        if (differs(observations, &facts, fact))
            return false;
    }
    return observations->most_allocated_bytes <= facts.values[FACT_MEMORY_BYTES];
}

bool facts_warn_of_sizes(const Observations *observations, const Config *config, Place place,
                         Warnings *warnings)
{
    static const struct {
        uint32_t fact;
        const char *name;
    } sizes[] = {{ATTRIBUTE_SMS, "the number of SMs"},
                 {ATTRIBUTE_SM_THREADS, "the threads of an SM"},
                 {ATTRIBUTE_SM_BLOCKS, "the blocks of an SM"},
                 {ATTRIBUTE_SM_REGISTERS, "the registers of an SM"},
                 {ATTRIBUTE_SM_SHARED, "the shared memory of an SM"},
                 {ATTRIBUTE_BLOCK_SHARED_OPT_IN, "the shared memory of a block"},
                 {FACT_OCCUPANCY, "how many blocks fit on an SM"},
                 {FACT_CLUSTER_OCCUPANCY, "how many clusters fit on the GPU"}};
    DeviceFacts facts;
    device_facts(config, &facts);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint32_t fact = sizes[i].fact;
        if (!differs(observations, &facts, fact))
            continue;
        char *values = fact < ATTRIBUTE_COUNT ? text_format(" (%" PRIu64 " there, %" PRIu64 " here)",
                                                            observations->values[fact], facts.values[fact])
                                              : copy_string("");
        warnings_add(warnings, place,
                     "the program was recorded on another GPU, and read %s%s. A grid that it sized for that "
                     "GPU is replayed unchanged; run the program itself to size it for this one",
                     sizes[i].name, values);
        free(values);
        return true;
    }
    return false;
}
