// tcgen05: the latency and the interval of a product of FP16 matrices against N, on one SM and on a pair, and
// the latency of loads from tensor memory.
#include "../common/blackwell.cuh"
#include "../common/micro.cuh"

constexpr int rows = 128, depth = 16, widest = 256, batch = 64;

struct Timing {
    unsigned cycles, cell;
};

// A round is `Products` products, a commit and a wait for it.
template <int Sms, bool AIsShared, int Products>
__global__ void __cluster_dims__(Sms) __launch_bounds__(rows)
    time_products(Timing *out, unsigned n, int rounds)
{
    __shared__ alignas(128) unsigned ones[widest * depth / 2];
    for (unsigned i = threadIdx.x; i < sizeof ones / 4; i += blockDim.x)
        ones[i] = 0x3c003c00;
    unsigned barrier = prepare_commits(), sums = claim_columns<Sms>(2 * widest), own_a = sums + widest;
    for (int column = 0; column < depth / 2; column++)
        store_cell(own_lanes(own_a + column), 0x3c003c00);
    tensor_barrier<Sms>();
    uint64_t a = chunked_matrix(ones, rows), b = chunked_matrix(ones, n / Sms);
    unsigned descriptor = product_shape(Sms * rows, n) | float_sums, start = 0, end = 0;
    if (__shfl_sync(~0U, threadIdx.x / 32, 0) == 0) {
        // The first round fills the caches.
#pragma unroll 1
        for (int round = 0; round <= rounds; round++) {
            start = round == 1 ? end : start;
            if (blockIdx.x == 0 && is_elected()) {
#pragma unroll
                for (int i = 0; i < Products; i++)
                    AIsShared ? queue_product<Sms>(sums, a, b, descriptor, i > 0)
                              : queue_product<Sms>(sums, own_a, b, descriptor, i > 0);
                commit<Sms>(barrier);
            }
            wait_for_phase(barrier, round);
            end = now();
        }
    }
    tensor_barrier<Sms>();
    unsigned cell = load_cell(own_lanes(sums + n - 1));
    if (blockIdx.x + threadIdx.x == 0)
        *out = {end - start, cell};
    free_columns<Sms>(sums, 2 * widest);
}

template <int Sms, bool AIsShared, int Products> double round_cycles(unsigned n)
{
    Array<Timing> timing(1);
    int rounds = 4 * effort();
    time_products<Sms, AIsShared, Products><<<Sms, rows>>>(timing, n, rounds);
    Timing result = timing.read()[0];
    float sum, expected = Products * depth;
    memcpy(&sum, &result.cell, sizeof sum);
    require(sum == expected, "a product gives the right result");
    return (double)result.cycles / rounds;
}

template <int Sms, bool AIsShared> void products(const std::string &name)
{
    for (unsigned n : {32, 64, 128, 256}) {
        measure(name + "_latency", n, "cycles", [&] { return round_cycles<Sms, AIsShared, 1>(n); });
        measure(name + "_interval", n, "cycles", [&] {
            return (round_cycles<Sms, AIsShared, 2 * batch>(n) - round_cycles<Sms, AIsShared, batch>(n)) /
                   batch;
        });
    }
}

// Each load has its address from the one before.
template <int Words, int Loads> __global__ void __launch_bounds__(32) time_loads(Timing *out)
{
    unsigned address = claim_columns(32), cells[8] = {address}, start = 0, end = 0;
    for (int column = 0; column < Words; column++)
        store_cell(address + column, address);
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++) {
        start = now();
#pragma unroll
        for (int i = 0; i < Loads; i++)
            Words == 1 ? (void)(cells[0] = load_cell(cells[0])) : load_cells(cells[0], cells);
        end = now();
    }
    *out = {end - start, cells[0] - address};
    free_columns(address, 32);
}

template <int Words> void loads()
{
    measure("load_latency", Words, "cycles", [] {
        Array<Timing> timings(2);
        time_loads<Words, batch><<<1, 32>>>(timings);
        time_loads<Words, 2 * batch><<<1, 32>>>((Timing *)timings + 1);
        std::vector<Timing> both = timings.read();
        require(both[0].cell == 0 && both[1].cell == 0, "a load gives what was stored");
        return (double)(both[1].cycles - both[0].cycles) / batch;
    });
}

static void body()
{
    products<1, true>("shared_a");
    products<1, false>("tensor_a");
    products<2, true>("pair_shared_a");
    products<2, false>("pair_tensor_a");
    loads<1>();
    loads<8>();
}

MICRO(blackwell_tcgen05, body)
