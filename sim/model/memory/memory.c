#include "sim/model/memory/memory.h"

void memory_init(Memory *memory, const GpuConfig *config, MemorySink sink)
{
    *memory = (Memory){.sink = sink};
    interconnect_init(&memory->interconnect, config);
}

void memory_free(Memory *memory)
{
    memory_use_whole(memory);
    interconnect_free(&memory->interconnect);
}

Cycle memory_accept(Memory *memory, uint32_t sm, const Request *request, L2Location location)
{
    return interconnect_send(&memory->interconnect, sm, request, location);
}

void memory_advance(Memory *memory, Cycle end)
{
    (void)memory;
    (void)end;
}

void memory_drain(Memory *memory)
{
    memory_advance(memory, NEVER);
}

void memory_use_share(Memory *memory, const GpuConfig *share, double misses_per_sector)
{
    memory_use_whole(memory);
    memory->whole = memory->interconnect;
    memory->uses_share = true;
    interconnect_init(&memory->interconnect, share);
    if (misses_per_sector >= 0)
        l2_limit_misses(memory_l2(memory), misses_per_sector);
}

void memory_use_whole(Memory *memory)
{
    if (!memory->uses_share)
        return;
    interconnect_free(&memory->interconnect);
    memory->interconnect = memory->whole;
    memory->uses_share = false;
}
