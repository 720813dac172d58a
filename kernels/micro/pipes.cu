// The latency and the rate of each arithmetic pipe, alone and in pairs.
#include "../common/repeat.cuh"

// Each step's result is the next one's first operand. The other two are fixed.
#define CHAIN(Name, Type, kind, start, factor, addend, text)                                                 \
    struct Name {                                                                                            \
        Type value, a, b;                                                                                    \
        __device__ explicit Name(Setup setup)                                                                \
            : value(start + setup.zero * threadIdx.x), a(factor + setup.zero), b(addend + setup.zero)        \
        {                                                                                                    \
        }                                                                                                    \
        __device__ void step(int)                                                                            \
        {                                                                                                    \
            asm volatile(text : "+" kind(value) : kind(a), kind(b));                                         \
        }                                                                                                    \
        __device__ unsigned result()                                                                         \
        {                                                                                                    \
            return (unsigned)value;                                                                          \
        }                                                                                                    \
    }

CHAIN(Ffma, float, "f", 0, 1, 1, "fma.rn.f32 %0, %0, %1, %2;");
CHAIN(Fadd, float, "f", 0, 0, 1, "add.rn.f32 %0, %0, %2;");
CHAIN(Dfma, double, "d", 0, 1, 1, "fma.rn.f64 %0, %0, %1, %2;");
CHAIN(Imad, unsigned, "r", 0, 1, 1, "mad.lo.u32 %0, %0, %1, %2;");
CHAIN(Shift, unsigned, "r", 1, 0, 32, "shf.l.wrap.b32 %0, %1, %0, %2;");
CHAIN(Permute, unsigned, "r", 1, 0, 0x3210, "prmt.b32 %0, %0, %1, %2;");
CHAIN(Rsqrt, float, "f", 1, 0, 0, "rsqrt.approx.ftz.f32 %0, %0;");
CHAIN(Popcount, unsigned, "r", 1, 0, 0, "popc.b32 %0, %0;");
CHAIN(Shuffle, unsigned, "r", 1, 0, 0, "shfl.sync.idx.b32 %0, %0, %0, 31, 0xffffffff;");
#if __CUDA_ARCH__ >= 530
// Two registers, as the banks cannot read three in every cycle.
CHAIN(Hfma2, unsigned, "r", 0x3c003c00, 0, 0, "fma.rn.f16x2 %0, %0, %0, %2;");
#else
CHAIN(Hfma2, unsigned, "r", 1, 0, 0, "");
#endif

// Three operands, all of them changing, which the compiler can neither merge nor give to another pipe.
struct Iadd3 {
    unsigned values[3];

    __device__ explicit Iadd3(Setup setup) : values{threadIdx.x + setup.zero, 1 + setup.zero, 2 + setup.zero}
    {
    }
    __device__ void step(int i)
    {
        asm volatile("{.reg .u32 t; add.u32 t, %0, %1; add.u32 %0, t, %2;}"
                     : "+r"(values[i % 2])
                     : "r"(values[1 - i % 2]), "r"(values[2]));
    }
    __device__ unsigned result()
    {
        return values[0] + values[1];
    }
};

// Before Maxwell an add has two operands.
struct Iadd2 : Iadd3 {
    using Iadd3::Iadd3;
    __device__ void step(int i)
    {
        asm volatile("add.u32 %0, %0, %1;" : "+r"(values[i % 2]) : "r"(values[1 - i % 2]));
    }
};

struct Clamp : Fadd {
    using Fadd::Fadd;
    __device__ void step(int i)
    {
        if (i % 2)
            asm volatile("min.f32 %0, %0, %1;" : "+f"(value) : "f"(b));
        else
            asm volatile("max.f32 %0, %0, %1;" : "+f"(value) : "f"(a));
    }
};

template <class First, class Second> struct Pair {
    Several<First, 4> first;
    Several<Second, 4> second;

    __device__ explicit Pair(Setup setup) : first(setup), second(setup)
    {
    }
    __device__ void step(int i)
    {
        i % 2 ? second.step(i / 2) : first.step(i / 2);
    }
    __device__ unsigned result()
    {
        return first.result() + second.result();
    }
};

// `Chains` must cover the latency, so that the last warp to finish still fills the pipe.
template <class Step, int Chains = 4, class Expected> void pipe(const std::string &name, Expected expected)
{
    latency<Step>(name + "_latency");
    require_results(name, expected);
    rate<Several<Step, Chains>>(name + "_rate", 0, "lanes/cycle", 32);
}

template <class First, class Second> void pair(const std::string &name)
{
    rate<Pair<First, Second>>(name + "_rate", 0, "lanes/cycle", 32);
}

static void body()
{
    auto counts_steps = [](unsigned) { return outcome.steps; };
    auto stays_one = [](unsigned) { return 1; };
    pipe<Ffma>("ffma", counts_steps);
    pipe<Fadd>("fadd", counts_steps);
    pipe<Dfma>("dfma", counts_steps);
    pipe<Imad>("imad", counts_steps);
    auto sums = [](unsigned thread) {
        unsigned values[2] = {thread, 1};
        for (unsigned i = 0; i < outcome.steps; i++)
            values[i % 2] += values[1 - i % 2] + (device_version() < 50 ? 0 : 2);
        return values[0] + values[1];
    };
    device_version() < 50 ? pipe<Iadd2>("iadd", sums) : pipe<Iadd3>("iadd", sums);
    pipe<Shift>("shift", stays_one);
    pipe<Permute>("permute", stays_one);
    pipe<Rsqrt>("rsqrt", stays_one);
    pipe<Popcount>("popcount", stays_one);
    pipe<Shuffle, 8>("shuffle", stays_one);
    pair<Ffma, Shift>("ffma_with_shift");
    pair<Ffma, Imad>("ffma_with_imad");
    pair<Imad, Shift>("imad_with_shift");
    pair<Ffma, Dfma>("ffma_with_dfma");
    pair<Ffma, Rsqrt>("ffma_with_rsqrt");
    pair<Rsqrt, Shuffle>("rsqrt_with_shuffle");
    // From sm_120 on, light instructions such as this have a pipe of their own.
    if (device_version() >= 120)
        rate<Several<Clamp, 4>>("clamp_rate", 0, "lanes/cycle", 32);
    if (device_version() >= 53) {
        pipe<Hfma2>("hfma2", [](unsigned) { return 0x3c003c00; });
        pair<Ffma, Hfma2>("ffma_with_hfma2");
    }
}

MICRO(pipes, body)
