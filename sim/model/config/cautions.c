#include "sim/model/config/cautions.h"

#include "base/alloc.h"

/* Four times the area is twice the distance across it. */
enum { FAR_LARGER = 4 };

static const struct {
    int size, latency;
} caches[] = {
    {KEY_INDEX_l1_size_kib, KEY_INDEX_l1_latency_cycles},
    {KEY_INDEX_shared_size_kib, KEY_INDEX_shared_latency_cycles},
    {KEY_INDEX_l2_size_kib, KEY_INDEX_l2_latency_cycles},
    {KEY_INDEX_icache_l1_size_kib, KEY_INDEX_icache_l1_latency_cycles},
    {KEY_INDEX_constant_size_kib, KEY_INDEX_constant_latency_cycles},
};

static uint64_t whole_value(const GpuConfig *values, int key)
{
    uint32_t value = 0;
    memcpy(&value, (const char *)values + config_keys[key].offset, sizeof value);
    return value;
}

void config_add_cautions(const Config *config, Warnings *warnings)
{
    const GpuConfig *own = &config->values, *real = &config->compiled_for;
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        int size = caches[i].size, latency = caches[i].latency;
        if (whole_value(real, size) && whole_value(own, size) >= FAR_LARGER * whole_value(real, size) &&
            whole_value(own, latency) <= whole_value(real, latency))
            warnings_add(
                warnings, place_of(config_keys[size].name),
                "it is %d or more times that of %s, at no more latency. A real array of that size would "
                "be slower, so the gain is an upper bound; raise %s to allow for that",
                FAR_LARGER, config->base, config_keys[latency].name);
    }
}
