// tcgen05 and cluster launch control. Layouts and descriptors are those of the PTX manual's figures, and the
// expected sums are worked out on the host. With an argument, it makes that mistake instead.
#include "../../kernels/common/blackwell.cuh"
#include "check.cuh"

constexpr int LANES = 128, ROW_BYTES = 32, N = 32;

// Stores each cell's own lane and column, and loads 16 lanes in each of the other shapes.
__global__ void load_shapes(unsigned *out)
{
    unsigned base = claim_columns(32), at = own_lanes(base), *own = out + threadIdx.x * 8;
    for (int column = 0; column < 8; column++)
        store_cell(at + column, threadIdx.x * 100 + column);
    asm volatile("tcgen05.ld.sync.aligned.16x64b.x1.b32 {%0}, [%8];"
                 "tcgen05.ld.sync.aligned.16x128b.x1.b32 {%1, %2}, [%8];"
                 "tcgen05.ld.sync.aligned.16x256b.x1.b32 {%3, %4, %5, %6}, [%8];"
                 "tcgen05.ld.sync.aligned.16x32bx2.x1.b32 {%7}, [%8], 5; tcgen05.wait::ld.sync.aligned;"
                 : "=r"(own[0]), "=r"(own[1]), "=r"(own[2]), "=r"(own[3]), "=r"(own[4]), "=r"(own[5]),
                   "=r"(own[6]), "=r"(own[7])
                 : "r"(at));
    free_columns(base, 32);
}

static void check_load_shapes()
{
    unsigned *out = managed<unsigned>(LANES * 8);
    load_shapes<<<1, LANES>>>(out);
    finish_kernels();
    for (unsigned thread = 0; thread < LANES; thread++) {
        unsigned t = thread % 32, top = (thread - t) * 100, row = top + t / 4 * 100;
        const unsigned expected[] = {row + t % 2 * 800 + t / 2 % 2,
                                     row + t % 4,
                                     row + 800 + t % 4,
                                     row + t % 4 * 2,
                                     row + t % 4 * 2 + 1,
                                     row + 800 + t % 4 * 2,
                                     row + 800 + t % 4 * 2 + 1,
                                     top + t % 16 * 100 + t / 16 * 5};
        CHECK(memcmp(out + thread * 8, expected, sizeof expected) == 0, "thread %u", thread);
    }
}

enum Kind { F16, TF32, F8, I8, MX_F8, NV_F4 };

// Rows of 32 bytes; B has one for each column of the product. Each row has a word of scales.
struct Operands {
    uint8_t a[2 * LANES][ROW_BYTES], b[N][ROW_BYTES];
    unsigned a_scales[2 * LANES], b_scales[N];
    unsigned sums[2 * LANES][N];
};

#define SCALED_PRODUCT(kind)                                                                                 \
    asm volatile("{.reg .pred adds; setp.ne.u32 adds, %4, 0; tcgen05.mma.cta_group::%5.kind::" kind          \
                 " [%0], %1, %2, %3, [%6], [%7], adds;}" ::"r"(sums),                                        \
                 "l"(a), "l"(b), "r"(descriptor), "r"((unsigned)adds), "n"(Sms), "r"(scales),                \
                 "r"(scales + 4))

template <int Sms, Kind Type>
__device__ void queue_typed(unsigned sums, uint64_t a, uint64_t b, unsigned descriptor, unsigned scales,
                            bool adds)
{
    if constexpr (Type == F16)
        QUEUE_PRODUCT("f16", "%1", "l"(a));
    else if constexpr (Type == TF32)
        QUEUE_PRODUCT("tf32", "%1", "l"(a));
    else if constexpr (Type == F8)
        QUEUE_PRODUCT("f8f6f4", "%1", "l"(a));
    else if constexpr (Type == I8)
        QUEUE_PRODUCT("i8", "%1", "l"(a));
    else if constexpr (Type == MX_F8)
        SCALED_PRODUCT("mxf8f6f4.block_scale");
    else
        SCALED_PRODUCT("mxf4nvf4.block_scale.scale_vec::4X");
}

// The product twice over. For the second time, an FP16 A is first copied to tensor memory.
template <int Sms, Kind Type> __global__ void __cluster_dims__(Sms) multiply(Operands *in, unsigned types)
{
    __shared__ alignas(128) uint4 a[2][LANES], b[2][N / Sms];
    __shared__ alignas(128) unsigned scale_words[2][32][4];
    unsigned row = blockIdx.x * LANES + threadIdx.x;
    for (int chunk = 0; chunk < 2; chunk++) {
        a[chunk][threadIdx.x] = ((uint4 *)in->a[row])[chunk];
        if (threadIdx.x < N / Sms)
            b[chunk][threadIdx.x] = ((uint4 *)in->b[blockIdx.x * N / Sms + threadIdx.x])[chunk];
    }
    scale_words[0][threadIdx.x % 32][threadIdx.x / 32] = in->a_scales[row];
    scale_words[1][threadIdx.x % 32][threadIdx.x / 32] = in->b_scales[threadIdx.x % N];
    unsigned done = prepare_commits(), sums = claim_columns<Sms>(2 * N), spare = sums + N;
    if (row == 0) {
        uint64_t a_matrix = chunked_matrix(a, LANES), b_matrix = chunked_matrix(b, N / Sms);
        unsigned descriptor = product_shape(Sms * LANES, N) | types;
        for (int i = 0; i < 2; i++)
            asm volatile("tcgen05.cp.cta_group::%2.32x128b.warpx4 [%0], %1;" ::"r"(spare + 4 * i),
                         "l"(chunked_matrix(scale_words[i], 32)), "n"(Sms));
        queue_typed<Sms, Type>(sums, a_matrix, b_matrix, descriptor, spare, false);
        if (Type == F16) {
            asm volatile("tcgen05.cp.cta_group::%2.128x256b [%0], %1;" ::"r"(spare + 8), "l"(a_matrix),
                         "n"(Sms));
            queue_product<Sms>(sums, spare + 8, b_matrix, descriptor, true);
        } else {
            queue_typed<Sms, Type>(sums, a_matrix, b_matrix, descriptor, spare, true);
        }
        commit<Sms>(done);
    }
    __syncwarp();
    wait_for_phase(done, 0);
    asm volatile("tcgen05.fence::after_thread_sync;");
    for (int column = 0; column < N; column += 8)
        load_cells(own_lanes(sums + column), &in->sums[row][column]);
    free_columns<Sms>(sums, 2 * N);
}

// The codes of 0, 1, 2 and 3, and of the sign.
struct Format {
    int bits;
    unsigned codes[4], sign;
};
constexpr Format fp16 = {16, {0, 0x3c00, 0x4000, 0x4200}, 0x8000},
                 bf16 = {16, {0, 0x3f80, 0x4000, 0x4040}, 0x8000},
                 tf32 = {32, {0, 0x3f800000, 0x40000000, 0x40400000}, 0x80000000},
                 e4m3 = {8, {0, 0x38, 0x40, 0x44}, 0x80}, e5m2 = {8, {0, 0x3c, 0x40, 0x42}, 0x80},
                 u8 = {8, {0, 1, 2, 3}, 0}, e2m1 = {4, {0, 2, 4, 5}, 8};

static void fill_row(uint8_t *bytes, int *values, const Format &format)
{
    for (int k = 0; k < ROW_BYTES * 8 / format.bits; k++) {
        unsigned size = random_bits() % 4, sign = random_bits() % 2 * format.sign;
        values[k] = sign ? -(int)size : (int)size;
        ((unsigned *)bytes)[k * format.bits / 32] |= (format.codes[size] | sign) << k * format.bits % 32;
    }
}

// Each byte is 1, 2 or 4, as E8M0 or as E4M3.
static unsigned random_scales(Kind type, int *values)
{
    unsigned word = 0;
    for (int i = 0; i < 4; i++) {
        unsigned power = type >= MX_F8 ? random_bits() % 3 : 0;
        values[i] = 1 << power;
        word |= (type == NV_F4 ? 0x38 + 8 * power : 127 + power) << 8 * i;
    }
    return word;
}

template <int Sms, Kind Type>
void check_product(const Format &a_format, const Format &b_format, unsigned types)
{
    static int a[2 * LANES][64], b[N][64], a_scales[2 * LANES][4], b_scales[N][4];
    Operands *in = managed<Operands>(1);
    for (int i = 0; i < Sms * LANES; i++)
        fill_row(in->a[i], a[i], a_format), in->a_scales[i] = random_scales(Type, a_scales[i]);
    for (int j = 0; j < N; j++)
        fill_row(in->b[j], b[j], b_format), in->b_scales[j] = random_scales(Type, b_scales[j]);
    multiply<Sms, Type><<<Sms, LANES>>>(in, types);
    finish_kernels();
    for (int i = 0; i < Sms * LANES * N; i++) {
        int sum = 0, row = i / N, column = i % N;
        for (int k = 0; k < ROW_BYTES * 8 / a_format.bits; k++) {
            int block = Type == NV_F4 ? k / 16 : 0;
            sum += 2 * a[row][k] * a_scales[row][block] * b[column][k] * b_scales[column][block];
        }
        unsigned got = in->sums[row][column];
        CHECK((Type == I8 ? (int)got : bits_as<float>(got)) == sum, "kind %d on %d SMs at %d", Type, Sms, i);
    }
}

template <int Sms> void check_products()
{
    constexpr unsigned a_type = 1 << 7, b_type = 1 << 10, integer_sums = 2 << 4, e8m0_scales = 1 << 23;
    check_product<Sms, F16>(fp16, fp16, float_sums);
    check_product<Sms, F16>(bf16, bf16, float_sums | a_type | b_type);
    check_product<Sms, TF32>(tf32, tf32, float_sums | 2 * a_type | 2 * b_type);
    check_product<Sms, F8>(e4m3, e5m2, float_sums | b_type);
    check_product<Sms, I8>(u8, u8, integer_sums);
    check_product<Sms, MX_F8>(e5m2, e4m3, a_type | e8m0_scales);
    check_product<Sms, NV_F4>(e2m1, e2m1, a_type | b_type);
}

// Only the time that a commit takes lets the other warps see each phase before the next has ended.
__global__ void follow_phases(unsigned *out)
{
    unsigned barrier = prepare_commits(), phase = 0;
    __syncthreads();
#pragma unroll 1
    for (; phase < 6; phase++) {
        if (threadIdx.x == 0)
            commit(barrier);
        __syncwarp();
        wait_for_phase(barrier, phase);
    }
    atomicAdd(out, phase);
}

static void check_phases()
{
    unsigned *out = managed<unsigned>(1);
    follow_phases<<<1, LANES>>>(out);
    finish_kernels();
    CHECK(*out == 6 * LANES);
}

// Moves four rows of a matrix to four others. The third of them lies outside it, and so is zeros.
__global__ void move_rows(const __grid_constant__ CUtensorMap map)
{
    __shared__ alignas(128) unsigned rows[4][8];
    unsigned barrier = prepare_commits();
    arrive_and_expect(barrier, sizeof rows);
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cta.global.tile::gather4.mbarrier::complete_tx::bytes [%0], "
        "[%1, {8, 5, 0, 99, 2}], [%2];" ::"r"(shared_address(rows)),
        "l"(&map), "r"(barrier)
        : "memory");
    wait_for_phase(barrier, 0);
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group [%1, {0, 7, 1, 3, -1}], [%0];"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"r"(shared_address(rows)),
        "l"(&map)
        : "memory");
}

static void check_chosen_rows()
{
    unsigned *matrix = managed<unsigned>(8 * 16);
    for (unsigned i = 0; i < 8 * 16; i++)
        matrix[i] = i;
    const cuuint64_t sizes[] = {16, 8}, strides[] = {16 * sizeof *matrix};
    const cuuint32_t box[] = {8, 1}, steps[] = {1, 1};
    CUtensorMap map;
    CHECK(!cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, matrix, sizes, strides, box, steps,
                                  {}, {}, {}, {}));
    move_rows<<<1, 1>>>(map);
    finish_kernels();
    for (unsigned i = 0; i < 8 * 16; i++) {
        unsigned row = i % 16 < 8 ? i / 16 : 0, column = 8 + i % 16;
        CHECK(matrix[i] == (row == 7 ? 5 * 16 + column : row == 1 ? column : row == 3 ? 0 : i), "at %u", i);
    }
}

// Each block does its own work, and then that of blocks which have not started.
__global__ void take_work(unsigned *visits, unsigned *blocks_started)
{
    extern __shared__ uint4 reply[];
    unsigned barrier = prepare_commits(), work = blockIdx.x, has_work = 1;
    atomicAdd(blocks_started, 1);
    for (unsigned phase = 0; has_work; phase++) {
        atomicAdd(&visits[work], 1);
        arrive_and_expect(barrier, sizeof *reply);
        asm volatile(
            "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [%0], "
            "[%1];" ::"r"(shared_address(reply)),
            "r"(barrier)
            : "memory");
        wait_for_phase(barrier, phase);
        asm volatile("{.reg .b128 reply; .reg .pred p; ld.shared.b128 reply, [%2];"
                     "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, reply; selp.u32 %0, 1, 0, p;"
                     "@p clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %1, reply;"
                     "fence.proxy.async.shared::cta;}"
                     : "=r"(has_work), "+r"(work)
                     : "r"(shared_address(reply))
                     : "memory");
    }
}

static void check_launch_control()
{
    constexpr int works = 1000, most_shared_bytes = 200 << 10;
    unsigned *visits, *started = managed<unsigned>(1), counts[works];
    CUDA(cudaMalloc(&visits, sizeof counts));
    CUDA(cudaMemset(visits, 0, sizeof counts));
    CUDA(cudaFuncSetAttribute(take_work, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes));
    take_work<<<works, 1, most_shared_bytes>>>(visits, started);
    CUDA(cudaMemcpy(counts, visits, sizeof counts, cudaMemcpyDeviceToHost));
    for (int i = 0; i < works; i++)
        CHECK(counts[i] == 1, "work %d was done %u times", i, counts[i]);
    fprintf(stderr, "%u blocks started\n", *started);
}

__global__ void make_mistake(int which, unsigned *out)
{
    unsigned base = claim_columns(which == 0 ? 96 : 32);
    if (which == 1)
        *out = load_cell(base + 32);
    if (which == 2 && threadIdx.x == 0)
        queue_product(base, chunked_matrix(nullptr, 0), 0, product_shape(96, 32) | float_sums, false);
    __syncwarp();
    if (which != 3)
        free_columns(base, 32);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        make_mistake<<<1, 32>>>(atoi(argv[1]), managed<unsigned>(1));
        return cudaDeviceSynchronize() != cudaSuccess;
    }
    check_load_shapes();
    check_products<1>();
    check_products<2>();
    check_phases();
    check_chosen_rows();
    check_launch_control();
    return verdict();
}
