// The latency and the rate of each MMA shape.
#include "../common/mma_timing.cuh"

struct DoubleProduct {
    double one, c[2];

    __device__ explicit DoubleProduct(Setup setup)
        : one(1 + setup.zero), c{1.0 * setup.zero, 2.0 * setup.zero}
    {
    }
    __device__ void step(int)
    {
#if __CUDA_ARCH__ >= 800
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
                     : "+d"(c[0]), "+d"(c[1])
                     : "d"(one));
#endif
    }
    __device__ unsigned result()
    {
        return (unsigned)(c[0] + c[1]);
    }
};

static void body()
{
    need_version(70);
    constexpr int half_ones = 0x3c003c00, byte_ones = 0x01010101;
    shape<Half884>("m8n8k4_f16", half_ones, halves, 4);
    shape<Half1688>("m16n8k8_f16", half_ones, halves, 8);
    shape<HalfToFloat1688>("m16n8k8_f16_f32", half_ones, floats, 8);
    shape<Half16816>("m16n8k16_f16", half_ones, halves, 16);
    shape<HalfToFloat16816>("m16n8k16_f16_f32", half_ones, floats, 16);
    shape<Bfloat16816>("m16n8k16_bf16", 0x3f803f80, floats, 16);
    shape<Tf32_1688>("m16n8k8_tf32", 0x3f800000, floats, 8);
    shape<Byte8816>("m8n8k16_s8", byte_ones, integers, 16);
    shape<Byte16832>("m16n8k32_s8", byte_ones, integers, 32);
    if (device_version() < 80)
        return;
    latency<DoubleProduct, 16>("m8n8k4_f64_latency");
    require_results("m8n8k4_f64", [](unsigned) { return 2 * 4 * outcome.steps; });
    rate<Several<DoubleProduct, 4>, 16>("m8n8k4_f64_rate", 0, "multiplies/cycle", 8 * 8 * 4);
}

MICRO(tensor_cores, body)
