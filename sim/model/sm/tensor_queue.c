#include "sim/model/sm/tensor_queue.h"

#include "isa/sass/tcgen05.h"
#include "sim/model/sm/mbarrier.h"
#include "sim/model/sm/warp.h"

enum { FP16_BYTES = 2, WIDEST_PRODUCT = 256 };

/* What each SM does for one entry of the queue. */
typedef struct {
    uint32_t early_bytes; /* of shared memory, read before the tensor cores can start */
    uint32_t streamed_bytes;
    Ticks core_time;
    uint32_t cells; /* of tensor memory, that it writes */
} Job;

static Ticks reading_time(const GpuConfig *config, const SassInstr *sass, uint32_t bytes)
{
    return ticks_of(bytes / config->tcgen05_operand_bytes_per_cycle /
                    (sass->on_pair ? config->tcgen05_pair_operand_rate : 1));
}

/* Every type has the same bytes of depth, and so takes the same time. Lanes without a row are not put to use.
 */
static Job product_job(const Sm *sm, const Warp *warp, ProductShape shape)
{
    const GpuConfig *config = sm->config;
    const SassInstr *sass = warp->instr->sass;
    uint32_t sms = 1U << sass->on_pair, rows = shape.m / sms, depth = PRODUCT_DEPTH_BYTES / FP16_BYTES;
    uint32_t lane_columns = shape.n / tcgen05_column_parts(sass, shape);
    Ticks busy = ticks_of((double)TENSOR_LANES * lane_columns * depth / config->tensor_cores /
                          config->tensor_fp16_fma_per_core);
    Counters *counters = sm_counters(sm, warp->block);
    counters->tensor_work += (uint64_t)shape.m * shape.n * depth;
    counters->pipe_busy[PIPE_TENSOR] += busy * config->sm_schedulers * sms;
    return (Job){.early_bytes = sass->mma.a_is_shared ? rows * PRODUCT_DEPTH_BYTES : 0,
                 .streamed_bytes = (shape.n / sms * PRODUCT_DEPTH_BYTES) << shape.is_sparse,
                 .core_time = max_u64(busy, ticks_of(config->tcgen05_least_cycles)),
                 .cells = rows * shape.n};
}

static Job job_of(const Sm *sm, const Warp *warp, const WarpStep *step)
{
    const SassInstr *sass = warp->instr->sass;
    if (sass->async == ASYNC_QUEUED_COPY)
        return (Job){0, sass->mma.shared_bytes, reading_time(sm->config, sass, sass->mma.shared_bytes),
                     sass->mma.shared_bytes / TENSOR_CELL_BYTES};
    if (sass->async == ASYNC_QUEUED_SHIFT)
        return (Job){0, 0, ticks_of(sm->config->tcgen05_least_cycles),
                     TENSOR_LANES * PRODUCT_DEPTH_BYTES / TENSOR_CELL_BYTES};
    if (step->form == ADDRESSES_STRIDED)
        return product_job(sm, warp, tcgen05_product_shape((uint32_t)step->addresses[0]));
    warp->block->launch->hid_products = true;
    return product_job(sm, warp,
                       (ProductShape){(uint32_t)TENSOR_LANES << sass->on_pair, WIDEST_PRODUCT, false});
}

static Cycle end_of_work(const TensorQueue *queue)
{
    return max_u64(port_free_cycle(&queue->cores), port_free_cycle(&queue->operand_reads));
}

static void commit(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const GpuConfig *config = sm->config;
    Cycle arrival = max_u64(now, end_of_work(&sm->tensor_queue)) + config->tcgen05_commit_cycles +
                    (warp->instr->sass->on_pair ? config->tcgen05_pair_commit_cycles : 0);
    warp->subcore->result_ready = arrival;
    mbarrier_tell_ranks(sm, warp->block, step, arrival, now);
}

void tensor_queue_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const GpuConfig *config = sm->config;
    const SassInstr *sass = warp->instr->sass;
    TensorQueue *queue = &sm->tensor_queue;
    if (sass->async == ASYNC_QUEUED_COMMIT) {
        commit(sm, warp, step, now);
        return;
    }
    Job job = job_of(sm, warp, step);
    uint32_t bytes = job.early_bytes + job.streamed_bytes;
    Cycle reads = port_reserve(&queue->operand_reads, now, reading_time(config, sass, bytes));
    Cycle start = port_reserve(
        &queue->cores, reads + reading_time(config, sass, job.early_bytes) / TICKS_PER_CYCLE, job.core_time);
    warp_hold(warp, queue_enter(&queue->waiting, config->tcgen05_queue_entries, start),
              STALL_MATH_PIPE_THROTTLE);
    warp->subcore->result_ready = end_of_work(queue);

    Counters *counters = sm_counters(sm, warp->block);
    counters->warpgroup_passes += divide_up(bytes, config->shared_banks * config->shared_bank_bytes)
                                  << sass->on_pair;
    counters->tensor_memory_accesses += job.cells << sass->on_pair;
}
