#include "sim/model/memory/l2_layout.h"

#include "sim/model/memory/request.h"
#include "sim/model/memory/tags.h"
#include "sim/model/policies/hooks.h"

uint32_t l2_slice_lines(const GpuConfig *config)
{
    return config->l2_size_kib * (1024 / LINE_BYTES) / config->l2_slices;
}

L2Layout l2_layout_of(const GpuConfig *config)
{
    return (L2Layout){.partition_slices = divisor_of(config->l2_slices / config->l2_partitions),
                      .partitions = divisor_of(config->l2_partitions),
                      .sets = divisor_of(tags_sets(l2_slice_lines(config), config->l2_ways)),
                      .stripe_shift = lowest_bit(config->l2_slice_interleave_bytes / LINE_BYTES),
                      .partition_shift = lowest_bit(config->l2_partition_interleave_bytes / LINE_BYTES),
                      .mapped_by = policy_is_set(config, HOOK_L2_MAPPING) ? config : NULL};
}

OUT_OF_LINE static L2Location ask_policy(const L2Layout *layout, uint64_t line, L2Location usual)
{
    SmsimL2Place place = {.slice = usual.slice,
                          .set = usual.set,
                          .slices = layout->partition_slices.value,
                          .sets = layout->sets.value,
                          .partition = usual.home,
                          .partitions = layout->partitions.value};
    policy_map_l2(layout->mapped_by, line * LINE_BYTES, &place);
    return (L2Location){place.set, (uint16_t)place.slice, (uint16_t)place.partition};
}

L2Location l2_locate(const L2Layout *layout, uint64_t line)
{
    Dealt place = interleave_stripes(line, layout->stripe_shift, layout->partition_slices);
    L2Location location = {interleave(place.round, layout->sets).bucket, (uint16_t)place.bucket, 0};
    if (layout->partitions.value > 1)
        location.home = (uint16_t)interleave(line >> layout->partition_shift, layout->partitions).bucket;
    return RARELY(layout->mapped_by) ? ask_policy(layout, line, location) : location;
}
