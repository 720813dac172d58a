// Which warps share a scheduler, and in what order it serves them.
#include "../common/micro.cuh"

constexpr int warps = 16, chains = 8, length = 256, laps = 8;

// The chosen warps could each use their scheduler fully. Each notes when it ends a lap.
__global__ void race(unsigned *lap_ends, float *results, unsigned chosen, float one)
{
    __shared__ unsigned stamps[warps][laps + 1];
    float sums[chains];
    for (int i = 0; i < chains; i++)
        sums[i] = i * one;
    unsigned warp = threadIdx.x / 32;
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++) {
        __syncthreads();
        stamps[warp][0] = now();
#pragma unroll 1
        for (int lap = chosen >> warp & 1 ? 1 : laps + 1; lap <= laps; lap++) {
#pragma unroll
            for (int i = 0; i < length; i++)
                asm volatile("add.rn.f32 %0, %0, %1;" : "+f"(sums[i % chains]) : "f"(one));
            stamps[warp][lap] = now();
        }
    }
    __syncthreads();
    if (threadIdx.x % 32 < laps)
        lap_ends[warp * laps + threadIdx.x % 32] =
            chosen >> warp & 1 ? stamps[warp][threadIdx.x % 32 + 1] - stamps[0][0] : 0;
    results[threadIdx.x] = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

static std::vector<unsigned> lap_ends_of(unsigned chosen)
{
    Array<unsigned> lap_ends(warps * laps);
    Array<float> results(warps * 32);
    race<<<1, warps * 32>>>(lap_ends, results, chosen, 1);
    require(results.read()[0] == 28 + 2 * laps * length, "warp 0 makes every addition");
    return lap_ends.read();
}

static void body()
{
    // Twice the time of warp 0 alone means that warp x has the same scheduler.
    for (int other = 0; other < warps; other++) {
        measure("with_warp_0", other, "cycles", [&] {
            std::vector<unsigned> ends = lap_ends_of(1 | 1U << other);
            return std::max(ends[laps - 1], ends[other * laps + laps - 1]);
        });
    }
    // Under round robin the laps end together; a greedy scheduler lets some warps run ahead.
    std::vector<unsigned> ends = lap_ends_of(0x1111);
    for (int warp = 0; warp < warps; warp += 4) {
        for (int lap = 0; lap < laps; lap++)
            report("lap_end_of_warp_" + std::to_string(warp), lap + 1, "cycles", ends[warp * laps + lap]);
    }
}

MICRO(scheduler, body)
