// Programs that mislead a sampler which takes blocks or launches of one size to be alike.
//
//     hard_to_sample CASE [SCALE]
//
// SCALE, in percent, sets the amount of work. Each case checks its results.
#include "../common/array.cuh"

#include <functional>
#include <map>
#include <string>

constexpr int threads = 256;
static int scale = 100;
static size_t wrong;

static int scaled(int amount)
{
    return std::max((int)((int64_t)amount * scale / 100), 1);
}

template <class Expected> static void expect(const unsigned *array, size_t count, Expected expected_at)
{
    finish_kernels();
    std::vector<unsigned> values(count);
    CUDA(cudaMemcpy(values.data(), array, count * sizeof(unsigned), cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < count; i += count / 4096 | 1)
        wrong += values[i] != expected_at(i);
}

__host__ __device__ inline unsigned churned(unsigned value, int rounds)
{
    for (int i = 0; i < rounds; i++)
        value = value * value + 12345 + i;
    return value;
}

// How many rounds each block does.
struct Profile {
    int rounds, slope, heavy_block, heavy_rounds, spread;

    __host__ __device__ int of(int block) const
    {
        int extra = spread ? spread / (1 + scrambled(block) % 256) : 0;
        return block == heavy_block ? heavy_rounds : rounds + slope * block / 64 + extra;
    }
};

__global__ void churn(unsigned *out, Profile profile)
{
    out[global_thread()] = churned(global_thread(), profile.of(blockIdx.x));
}

__global__ void pick(unsigned *out, const unsigned *in, unsigned stride, unsigned mask)
{
    out[global_thread()] = in[global_thread() * stride & mask];
}

__global__ void shuffle_banks(unsigned *out, unsigned stride)
{
    __shared__ unsigned words[32 * threads];
    volatile unsigned *own = &words[threadIdx.x * stride];
    *own = global_thread();
    for (int i = 0; i < 32; i++)
        *own = *own + 1;
    out[global_thread()] = *own;
}

// Each thread goes through the array in steps of the grid.
__global__ void stream_through(unsigned *out, const unsigned *in, size_t count, int rounds)
{
    for (size_t i = global_thread(); i < count; i += gridDim.x * blockDim.x)
        out[i] = churned(in[i] + i, rounds);
}

// A block visits its cell's neighbours in a cube, so those at the faces have less to do.
__host__ __device__ inline int neighbours(int cell, int side)
{
    int count = 1;
    for (int axis = 0; axis < 3; axis++, cell /= side)
        count *= cell % side == 0 || cell % side == side - 1 ? 2 : 3;
    return count;
}

__global__ void visit_cells(unsigned *out, const unsigned *in, int side, int pairs)
{
    __shared__ unsigned others[threads];
    unsigned sum = 0;
    for (int i = 0; i < neighbours(blockIdx.x, side); i++) {
        others[threadIdx.x] = in[(blockIdx.x + i) % gridDim.x * threads + threadIdx.x] + 1;
        __syncthreads();
        for (int j = 0; j < pairs; j++)
            sum += __float2uint_rn(rsqrtf(others[j % threads]));
        __syncthreads();
    }
    out[global_thread()] = sum;
}

static void run_profile(int blocks, Profile profile)
{
    Array<unsigned> out((size_t)blocks * threads);
    churn<<<blocks, threads>>>(out, profile);
    expect(out, out.host.size(), [&](size_t i) { return churned(i, profile.of(i / threads)); });
}

// The same kernel and sizes, and the same instructions, with `stride_of(launch)` between neighbours' loads.
template <class Stride> static void run_picks(int launches, Stride stride_of)
{
    constexpr unsigned count = 4 << 20, blocks = 256;
    Array<unsigned> in(count, [](size_t i) { return i; }), out(blocks * threads);
    for (int i = 0; i < launches; i++)
        pick<<<blocks, threads>>>(out, in, stride_of(i), count - 1);
    expect(out, blocks * threads, [&](size_t i) { return i * stride_of(launches - 1) % count; });
}

// The same work on data that L2 holds, and then on data that it does not.
static void run_moving_window()
{
    constexpr unsigned count = 16 << 20, blocks = 512, size = blocks * threads;
    Scratch in(count * sizeof(unsigned));
    Array<unsigned> out(size);
    for (int i = 0, launches = scaled(240); i < launches; i++)
        pick<<<blocks, threads>>>(out, (unsigned *)in.start + (i < launches / 2 ? 0 : i * size % count), 1,
                                  ~0U);
    expect(out, size, [](size_t) { return 0U; });
}

static void run_banks()
{
    Array<unsigned> out(64 * threads);
    for (int i = 0, launches = scaled(120); i < launches; i++)
        shuffle_banks<<<64, threads>>>(out, i < launches * 3 / 4 ? 1 : 8);
    expect(out, 64 * threads, [](size_t i) { return i + 32; });
}

template <class Rounds> static void run_repeats(int launches, Rounds rounds_of)
{
    Array<unsigned> out(64 * threads);
    for (int i = 0; i < launches; i++)
        churn<<<64, threads>>>(out, {rounds_of(i), 0, -1});
    expect(out, 64 * threads, [&](size_t i) { return churned(i, rounds_of(launches - 1)); });
}

// Each stream computes a piece of its own and, with `copies`, takes it to the host.
static void run_streams(int streams, int blocks, int rounds, bool copies)
{
    size_t piece = (size_t)blocks * threads;
    Array<unsigned> out(streams * piece);
    unsigned *pinned = nullptr;
    CUDA(cudaMallocHost(&pinned, streams * piece * sizeof(unsigned)));
    for (int i = 0; i < streams; i++) {
        cudaStream_t stream;
        CUDA(cudaStreamCreate(&stream));
        if (copies)
            CUDA(cudaMemcpyAsync(out + i * piece, pinned + i * piece, piece * 4, cudaMemcpyDefault, stream));
        churn<<<blocks, threads, 0, stream>>>(out + i * piece, {rounds, 0, -1});
        if (copies)
            CUDA(cudaMemcpyAsync(pinned + i * piece, out + i * piece, piece * 4, cudaMemcpyDefault, stream));
    }
    expect(out, streams * piece, [&](size_t i) { return churned(i % piece, rounds); });
}

static void run_persistent(size_t count, int rounds)
{
    Scratch in(count * sizeof(unsigned)), out(count * sizeof(unsigned));
    stream_through<<<4 * device().multiProcessorCount, threads>>>((unsigned *)out.start, (unsigned *)in.start,
                                                                  count, rounds);
    expect((unsigned *)out.start, count, [&](size_t i) { return churned(i, rounds); });
}

static void run_cells()
{
    int side = (int)cbrt(8.5 * device().multiProcessorCount) + 1, cells = side * side * side,
        pairs = scaled(256);
    Array<unsigned> in(cells * threads), out(cells * threads);
    visit_cells<<<cells, threads>>>(out, in, side, pairs);
    expect(out, cells * threads, [&](size_t i) { return (unsigned)(neighbours(i / threads, side) * pairs); });
}

// A grid that reads back what the one before it wrote, of which the end is still in L2.
static void run_handover()
{
    unsigned blocks = scaled(24000), count = blocks * threads;
    Array<unsigned> first(count), second(count);
    churn<<<blocks, threads>>>(first, {16, 0, -1});
    pick<<<2048, threads>>>(second, first + count - std::min(count, 1U << 17), 97,
                            std::min(count, 1U << 17) - 1);
    expect(first, count, [](size_t i) { return churned(i, 16); });
}

int main(int argc, char **argv)
{
    const std::map<std::string, std::function<void()>> cases = {
        {"stride", [] { run_picks(scaled(160), [](int i) { return i < scaled(100) ? 1 : 32; }); }},
        {"pingpong", [] { run_picks(scaled(160), [](int i) { return i % 4 == 3 ? 32 : 1; }); }},
        {"window", run_moving_window},
        {"banks", run_banks},
        {"last_is_long", [] { run_repeats(40, [](int i) { return i < 39 ? 20 : scaled(2000); }); }},
        {"growing", [] { run_repeats(scaled(150), [](int i) { return 20 + i / 2; }); }},
        {"repeats", [] { run_repeats(scaled(300), [](int) { return 20; }); }},
        {"streams", [] { run_streams(8, 1, scaled(10000), false); }},
        {"wide_streams", [] { run_streams(3, scaled(6000), 40, false); }},
        {"pipeline", [] { run_streams(4, scaled(4000), 60, true); }},
        {"rising",
         [] {
             run_profile(scaled(6000), {1, 2, -1});
         }},
        {"falling",
         [] {
             run_profile(scaled(6000), {1 + scaled(6000) / 32, -2, -1});
         }},
        {"hub",
         [] {
             run_profile(scaled(12000), {32, 0, scaled(6000), scaled(150000)});
         }},
        {"late_hub",
         [] {
             run_profile(scaled(12000), {32, 0, scaled(11000), scaled(20000)});
         }},
        {"power_law",
         [] {
             run_profile(scaled(8000), {8, 0, -1, 0, 3000});
         }},
        {"persistent", [] { run_persistent(scaled(4 << 20), 200); }},
        {"persistent_copy", [] { run_persistent(scaled(48 << 20), 0); }},
        {"cells", run_cells},
        {"handover", run_handover},
    };
    auto chosen = cases.find(argc > 1 ? argv[1] : "");
    if (chosen == cases.end() || (argc > 2 && (scale = atoi(argv[2])) < 1)) {
        fprintf(stderr, "Usage: hard_to_sample CASE [SCALE], where CASE is one of:");
        for (const auto &entry : cases)
            fprintf(stderr, " %s", entry.first.c_str());
        fprintf(stderr, "\n");
        return 2;
    }
    chosen->second();
    printf("%s\n", wrong ? "FAILED" : "passed");
    return wrong != 0;
}
