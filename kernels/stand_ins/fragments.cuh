// A warp's WARP_M by WARP_N sums on tensor cores, for each generation's mma.sync. Every form takes its
// operands from rows in shared memory, a slice of k at a time. Macros: one of MATH_FP16, MATH_FP16_SUMS,
// MATH_TF32, MATH_INT8, MATH_FP8 and MATH_FP64; ROW_BYTES.
#pragma once

#include "tiles.cuh"

constexpr int row_chunks = ROW_BYTES / 16, strips = WARP_M / 16;

// The 16-byte chunks of a row are permuted, so that eight rows' are in different banks.
__device__ inline unsigned chunk_offset(unsigned row, unsigned chunk)
{
    return row * ROW_BYTES + (chunk ^ row / (8 / row_chunks) % row_chunks) * 16;
}

__device__ inline void load_chunk(unsigned (&to)[4], unsigned address)
{
    asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address));
}

#if defined MATH_FP64
// m8n8k4. A lane's chunk serves two of them, which only changes the order of k.
struct Fragments {
    static constexpr int slice_chunks = 4;
    unsigned a[WARP_M / 8][4], b[WARP_N / 8][4];

    __device__ void load(unsigned a_rows, unsigned b_rows, int slice, unsigned lane)
    {
        unsigned offset = chunk_offset(lane / 4, slice * slice_chunks + lane % 4);
#pragma unroll
        for (int i = 0; i < WARP_M / 8; i++)
            load_chunk(a[i], a_rows + offset + i * 8 * ROW_BYTES);
#pragma unroll
        for (int i = 0; i < WARP_N / 8; i++)
            load_chunk(b[i], b_rows + offset + i * 8 * ROW_BYTES);
    }
};

struct Sums {
    double at[WARP_M / 8][WARP_N / 8][2] = {};

    __device__ void add(const Fragments &from)
    {
#pragma unroll
        for (int i = 0; i < 2 * WARP_M * WARP_N / 64; i++) {
            int n = i % (WARP_N / 8), m = i / (WARP_N / 8) % (WARP_M / 8), k = i / (WARP_M * WARP_N / 64) * 2;
            asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(at[m][n][0]), "+d"(at[m][n][1])
                : "d"(__hiloint2double(from.a[m][k + 1], from.a[m][k])),
                  "d"(__hiloint2double(from.b[n][k + 1], from.b[n][k])));
        }
    }

    template <class To> __device__ void put(To &to, int strip, unsigned lane, float alpha) const
    {
#pragma unroll
        for (int i = 0; i < WARP_N / 4; i++) {
            const double *pair = at[strip * 2 + i % 2][i / 2];
            to.put(i % 2 * 8 + lane / 4, i / 2 * 8 + lane % 4 * 2, pair[0], pair[1], alpha);
        }
    }
};

#elif __CUDA_ARCH__ < 750
// Volta's m8n8k4 does four products, one in each pair of quads. Here they are the quarters of 16 by 16.
struct Fragments {
    static constexpr int slice_chunks = 1;
    unsigned a[strips][4], b[WARP_N / 16][4];

    __device__ void load(unsigned a_rows, unsigned b_rows, int slice, unsigned lane)
    {
        unsigned own = lane % 4 + lane / 16 * 4;
#pragma unroll
        for (int i = 0; i < strips; i++)
            load_chunk(a[i], a_rows + chunk_offset((lane & 8) + own, slice) + i * 16 * ROW_BYTES);
#pragma unroll
        for (int i = 0; i < WARP_N / 16; i++)
            load_chunk(b[i], b_rows + chunk_offset((lane & 4) * 2 + own, slice) + i * 16 * ROW_BYTES);
    }
};

struct Sums {
    float at[strips][WARP_N / 16][8] = {};

    __device__ void add(const Fragments &from)
    {
#pragma unroll
        for (int i = 0; i < 2 * strips * WARP_N / 16; i++) {
            int n = i % (WARP_N / 16), m = i / (WARP_N / 16) % strips, k = i / (strips * WARP_N / 16) * 2;
            float *d = at[m][n];
            asm("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0, %1, %2, %3, %4, %5, %6, %7}, "
                "{%8, %9}, {%10, %11}, {%0, %1, %2, %3, %4, %5, %6, %7};"
                : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]),
                  "+f"(d[7])
                : "r"(from.a[m][k]), "r"(from.a[m][k + 1]), "r"(from.b[n][k]), "r"(from.b[n][k + 1]));
        }
    }

    template <class To> __device__ void put(To &to, int strip, unsigned lane, float alpha) const
    {
#pragma unroll
        for (int i = 0; i < WARP_N / 2; i += 2)
            to.put((lane & 9) + lane / 16 * 4 + (i & 2), i / 8 * 16 + (lane & 4) * 2 + (lane & 2) + (i & 4),
                   at[strip][i / 8][i % 8], at[strip][i / 8][i % 8 + 1], alpha);
    }
};

#else
// From Turing on, every type takes 16 by 8 sums and 32 bytes of k in the same registers.
#define SUMS_2 "{%0, %1}"
#define SUMS_4 "{%0, %1, %2, %3}"
#define WHOLE(shape, types, sums)                                                                            \
    "mma.sync.aligned." shape ".row.col." types " " sums ", {%4, %5, %6, %7}, {%8, %9}, " sums ";"
#define PART(shape, types, sums, a, b)                                                                       \
    "mma.sync.aligned." shape ".row.col." types " " sums ", {" a "}, {" b "}, " sums ";"
#define HALVES(types, sums)                                                                                  \
    PART("m16n8k8", types, sums, "%4, %5", "%8") PART("m16n8k8", types, sums, "%6, %7", "%9")
#define BYTE_ROWS(sums, first, second)                                                                       \
    PART("m8n8k16", "s32.s8.s8.s32", sums, first, "%8") PART("m8n8k16", "s32.s8.s8.s32", sums, second, "%9")

#if defined MATH_INT8 && __CUDA_ARCH__ < 800
#define MMA BYTE_ROWS(SUMS_2, "%4", "%6") BYTE_ROWS("{%2, %3}", "%5", "%7")
#elif defined MATH_FP16_SUMS && __CUDA_ARCH__ < 800
#define MMA HALVES("f16.f16.f16.f16", SUMS_2)
#elif __CUDA_ARCH__ < 800
#define MMA HALVES("f32.f16.f16.f32", SUMS_4)
#elif defined MATH_INT8
#define MMA WHOLE("m16n8k32", "s32.s8.s8.s32", SUMS_4)
#elif defined MATH_FP8
#define MMA WHOLE("m16n8k32", "f32.e4m3.e4m3.f32", SUMS_4)
#elif defined MATH_TF32
#define MMA WHOLE("m16n8k8", "f32.tf32.tf32.f32", SUMS_4)
#elif defined MATH_FP16_SUMS
#define MMA WHOLE("m16n8k16", "f16.f16.f16.f16", SUMS_2)
#else
#define MMA WHOLE("m16n8k16", "f32.f16.f16.f32", SUMS_4)
#endif

__device__ inline void load_matrices(unsigned (&to)[4], unsigned address)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address));
}

struct Fragments {
    static constexpr int slice_chunks = 2;
    unsigned a[strips][4], b[WARP_N / 16][4];

    __device__ void load(unsigned a_rows, unsigned b_rows, int slice, unsigned lane)
    {
        a_rows += chunk_offset(lane % 16, slice * slice_chunks + lane / 16);
        b_rows += chunk_offset(lane % 8 + lane / 16 * 8, slice * slice_chunks + lane / 8 % 2);
#pragma unroll
        for (int i = 0; i < strips; i++)
            load_matrices(a[i], a_rows + i * 16 * ROW_BYTES);
#pragma unroll
        for (int i = 0; i < WARP_N / 16; i++)
            load_matrices(b[i], b_rows + i * 16 * ROW_BYTES);
    }
};

struct Sums {
    unsigned at[strips][WARP_N / 8][4] = {};

    __device__ void add(const Fragments &from)
    {
#pragma unroll
        for (int i = 0; i < strips * WARP_N / 8; i++) {
            // Back and forth, so that each product shares an operand with the one before.
            int n = i / strips, m = n % 2 ? strips - 1 - i % strips : i % strips;
            unsigned *d = at[m][n];
            const unsigned *a = from.a[m], *b = &from.b[n / 2][n % 2 * 2];
            asm(MMA
                : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
        }
    }

    __device__ static float value(const unsigned (&sums)[4], int i)
    {
#if defined MATH_FP16_SUMS
        Half half;
        half.bits = (unsigned short)(sums[i / 2] >> i % 2 * 16);
        return half;
#else
        return sum_of(sums[i]);
#endif
    }

    template <class To> __device__ void put(To &to, int strip, unsigned lane, float alpha) const
    {
#pragma unroll
        for (int i = 0; i < WARP_N / 2; i += 2)
            to.put((i & 2) * 4 + lane / 4, i / 4 * 8 + lane % 4 * 2, value(at[strip][i / 4], i & 2),
                   value(at[strip][i / 4], (i & 2) + 1), alpha);
    }
};
#endif
