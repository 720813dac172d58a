// The latency and the rate of sm_120a's products of FP8 and FP4, without and with block scaling.
#include "../common/mma_timing.cuh"

// `one` is a register of scales that are all 1.
#define SCALED(Name, Depth, one, text)                                                                       \
    struct Name {                                                                                            \
        static constexpr int since = 120, multiplies = 16 * 8 * Depth, sum_registers = 4;                    \
        __device__ static void run(unsigned (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2])         \
        {                                                                                                    \
            asm volatile("mma.sync.aligned.m16n8k" #Depth ".row.col." text                                   \
                         " " LARGE(C4) ", %10, {0, 0}, %10, {0, 0};"                                         \
                         : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])                                    \
                         : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]), "r"(one));      \
        }                                                                                                    \
    }

MMA(Fp8, 120, 16 * 8 * 32, 4, "m16n8k32.row.col.kind::f8f6f4.f32.e4m3.e4m3.f32 " LARGE(C4));
SCALED(ScaledFp8, 32, 0x7f7f7f7f, "kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e4m3.f32.ue8m0");
SCALED(ScaledFp4, 64, 0x38383838, "kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3");

static void body()
{
    shape<Fp8>("m16n8k32_e4m3", 0x38383838, floats, 32);
    shape<ScaledFp8>("m16n8k32_mxf8", 0x38383838, floats, 32);
    shape<ScaledFp4>("m16n8k64_nvf4", 0x22222222, floats, 64);
}

MICRO(blackwell_scaled_mma, body)
