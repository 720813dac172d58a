// Bulk and tensor copies from L2 to shared memory, against their bytes, and the mbarrier that ends them.
#include "../common/hopper.cuh"
#include "../common/repeat.cuh"
#include "../common/tensor_maps.cuh"

constexpr int most_bytes = 2048, box_words = 32, row_words = 1024;
__constant__ CUtensorMap tensor_map;

enum Kind { no_copy, bulk_copy, tensor_copy };

// Each warp has its own buffer and barrier. In a step its first lane starts a copy, and all wait for it.
template <Kind What> struct WarpCopy {
    const char *from;
    unsigned *staged, barrier, bytes, phase = 0;

    __device__ explicit WarpCopy(Setup setup)
        : from(setup.memory + threadIdx.x / 32 * most_bytes), bytes(setup.parameter)
    {
        __shared__ alignas(128) unsigned buffers[busy_warps][most_bytes / 4];
        __shared__ uint64_t barriers[busy_warps];
        staged = buffers[threadIdx.x / 32];
        barrier = shared_address(&barriers[threadIdx.x / 32]);
        if (threadIdx.x % 32 == 0)
            asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(barrier)
                         : "memory");
    }
    __device__ void start_copy()
    {
        unsigned to = shared_address(staged);
        arrive_and_expect(barrier, bytes);
        if (What == bulk_copy)
            asm volatile(
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
                    "r"(to),
                "l"(from), "r"(bytes), "r"(barrier)
                : "memory");
        if (What == tensor_copy)
            copy_box(to, &tensor_map, threadIdx.x / 32 * box_words, 0, barrier);
    }
    __device__ void step(int)
    {
        if (threadIdx.x % 32 == 0)
            start_copy();
        wait_for_phase(barrier, phase++);
        // No lane may fall a whole phase behind.
        __syncwarp();
    }
    __device__ unsigned result()
    {
        return What == no_copy ? phase : staged[bytes / 4 - 1];
    }
};

static void describe_box(unsigned *numbers, unsigned rows)
{
    CUtensorMap map = map_of_boxes(numbers, row_words, most_bytes / 4 / box_words, box_words, rows,
                                   CU_TENSOR_MAP_SWIZZLE_NONE);
    CUDA(cudaMemcpyToSymbol(tensor_map, &map, sizeof map));
}

static void body()
{
    Array<unsigned> numbers(row_words * most_bytes / 4 / box_words, [](size_t i) { return i; });
    latency<WarpCopy<no_copy>, 4>("mbarrier_latency");
    require_results("an mbarrier", [](unsigned) { return outcome.steps; });
    for (int bytes : {128, 512, most_bytes}) {
        Setup setup = {bytes, (char *)(unsigned *)numbers};
        latency<WarpCopy<bulk_copy>, 4>("bulk_latency", bytes, setup);
        rate<WarpCopy<bulk_copy>, 4>("bulk_rate", bytes, "bytes/cycle", bytes, setup);
        require_results("a bulk copy",
                        [&](unsigned thread) { return (thread / 32 * most_bytes + bytes) / 4 - 1; });
    }
    for (int bytes : {128, 512, most_bytes}) {
        int rows = bytes / 4 / box_words;
        describe_box(numbers, rows);
        latency<WarpCopy<tensor_copy>, 4>("tensor_latency", bytes, {bytes});
        rate<WarpCopy<tensor_copy>, 4>("tensor_rate", bytes, "bytes/cycle", bytes, {bytes});
        require_results("a tensor copy", [&](unsigned thread) {
            return (rows - 1) * row_words + (thread / 32 + 1) * box_words - 1;
        });
    }
}

MICRO(hopper_tma, body)
