// What a listing cannot do on B200. The argument picks one.
#include "../../kernels/common/blackwell.cuh"

#include <string>

__global__ void hold_columns()
{
    unsigned address = claim_columns(256);
    __nanosleep(2000);
    free_columns(address, 256);
}

template <int Sms> __global__ void __cluster_dims__(Sms) multiply(int products, unsigned work_ns)
{
    __shared__ alignas(128) char zeros[128 * 32];
    unsigned barrier = prepare_commits(), sums = claim_columns<Sms>(32);
    uint64_t matrix = chunked_matrix(zeros, 128);
    if (blockIdx.x == 0 && is_elected()) {
        for (int i = 0; i < products; i++)
            queue_product<Sms>(sums, matrix, matrix, product_shape(Sms * 128, 32) | float_sums, false);
        commit<Sms>(barrier);
    }
    __syncwarp();
    if (work_ns)
        __nanosleep(work_ns);
    wait_for_phase(barrier, 0);
    free_columns<Sms>(sums, 32);
}

__global__ void load(unsigned *out)
{
    unsigned address = claim_columns(32), cells[8] = {};
    for (int i = 0; i < 32; i++)
        load_cells(address + cells[0], cells);
    *out = cells[0];
    free_columns(address, 32);
}

__global__ void cancel()
{
    __shared__ uint4 reply;
    unsigned barrier = prepare_commits();
    arrive_and_expect(barrier, sizeof reply);
    asm volatile(
        "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [%0], [%1];" ::
            "r"(shared_address(&reply)),
        "r"(barrier)
        : "memory");
    wait_for_phase(barrier, 0);
}

int main(int, char **argv)
{
    std::string probe = argv[1];
    unsigned *memory;
    cudaMalloc(&memory, sizeof *memory);
    if (probe == "hold_columns")
        hold_columns<<<8, 32>>>();
    else if (probe == "multiply" || probe == "multiply_and_work")
        multiply<1><<<1, 32>>>(32, probe == "multiply" ? 0 : 1000);
    else if (probe == "multiply_on_pair")
        multiply<2><<<2, 32>>>(32, 0);
    else if (probe == "load")
        load<<<1, 32>>>(memory);
    else
        cancel<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
