#include "sim/model/gpu/gpu_memory.h"

#include "sim/model/gpu/block_dispatch.h"
#include "sim/model/gpu/kernel_memory.h"

static void take_queued_reply(void *context, Ticket ticket, Cycle arrival, Cycle now)
{
    Gpu *gpu = context;
    inbox_add_reply(&gpu->inboxes[ticket.sm], ticket.id, arrival);
    if (ticket.kind == ACCESS_LOAD)
        return;
    KernelRun *run = gpu->front_end.runs[ticket.launch];
    run->last_store_done = max_u64(run->last_store_done, arrival);
    if (--run->stores_queued == 0)
        front_end_stores_done(gpu, run, now);
}

void gpu_memory_init(Gpu *gpu)
{
    gpu->host_memory = host_memory_new(gpu->config);
    memory_init(&gpu->memory, gpu->config, gpu->host_memory, (MemorySink){take_queued_reply, gpu});
    gpu->l2_layout = memory_l2(&gpu->memory)->layout;
    gpu->copy_engines =
        copy_engines_new(gpu->config, &gpu->memory, gpu->host_memory, gpu->options->cold_cache);
}

void gpu_memory_free(Gpu *gpu)
{
    copy_engines_free(gpu->copy_engines);
    host_memory_free(gpu->host_memory);
    memory_free(&gpu->memory);
}

void gpu_memory_send(Gpu *gpu, uint32_t sm, const Request *request, L2Location location)
{
    Cycle reply = RARELY(gpu->has_special_memory) ? kernel_memory_send(gpu, sm, request, location)
                                                  : memory_accept(&gpu->memory, sm, request, location);
    if (reply != QUEUED)
        inbox_add_reply(&gpu->inboxes[sm], request->id, reply);
    if (request->kind == ACCESS_LOAD)
        return;
    KernelRun *run = gpu->front_end.runs[request->launch];
    if (reply == QUEUED)
        run->stores_queued++;
    else
        run->last_store_done = max_u64(run->last_store_done, reply);
}
