/* cuRAND's host API. A generator's state is in device memory, so each launch of a graph gets new numbers. */
#include "sim/cuda/libraries/curand.h"

#include "sim/cuda/libraries/calls.h"
#include "sim/cuda/stand_ins/random.h"

/* curandRngType_t and curandOrdering_t */
enum { PSEUDO_DEFAULT = 100, XORWOW, MRG32K3A = 121, MTGP32 = 141, MT19937, PHILOX = 161 };
enum { QUASI_DEFAULT = 200, SOBOL32, SCRAMBLED_SOBOL32, SOBOL64, SCRAMBLED_SOBOL64 };
enum { ORDER_BEST = 100, ORDER_DEFAULT, ORDER_SEEDED, ORDER_LEGACY, ORDER_DYNAMIC, ORDER_QUASI = 201 };

typedef struct {
    int type;
    RandomDraws draws;
    Stream *stream;
    RandomState *host_state; /* NULL for a generator on the device */
    uint64_t device_state;
} Generator;

static const int version[3] = {10, 3, 10};

/* The Mersenne twisters need NVIDIA's tables of parameters, so Philox stands in for them. */
static bool describe_type(int type, RandomDraws *draws)
{
    *draws = (RandomDraws){.generator = GENERATOR_PHILOX, .subsequences = PHILOX_SUBSEQUENCES, .setting = 1};
    if (type == PSEUDO_DEFAULT || type == XORWOW || type == MRG32K3A) {
        draws->generator = type == MRG32K3A ? GENERATOR_MRG32K3A : GENERATOR_XORWOW;
        draws->subsequences = type == MRG32K3A ? MRG_SUBSEQUENCES : XORWOW_SUBSEQUENCES;
    } else if (type >= QUASI_DEFAULT && type <= SCRAMBLED_SOBOL64) {
        draws->generator = type >= SOBOL64 ? GENERATOR_SOBOL64 : GENERATOR_SOBOL32;
        draws->subsequences = 1;
        draws->is_scrambled = type == SCRAMBLED_SOBOL32 || type == SCRAMBLED_SOBOL64;
    }
    return draws->generator != GENERATOR_PHILOX || type == PHILOX || type == MTGP32 || type == MT19937;
}

static RandStatus create(Generator **out, int type, bool is_on_host)
{
    Generator made = {.type = type};
    if (!out || !describe_type(type, &made.draws))
        return out ? RAND_TYPE_ERROR : RAND_NOT_INITIALIZED;
    if (!is_on_host && smsim_enter_runtime())
        return RAND_INITIALIZATION_FAILED;
    size_t bytes = random_state_bytes(&made.draws);
    Generator *generator = calloc(1, sizeof made + (is_on_host ? bytes : 0));
    if (!generator || (!is_on_host && cuMemAlloc_v2(&made.device_state, bytes))) {
        free(generator);
        return RAND_ALLOCATION_FAILED;
    }
    made.host_state = is_on_host ? (RandomState *)(generator + 1) : NULL;
    *generator = made;
    *out = generator;
    return RAND_SUCCESS;
}

RandStatus curandCreateGenerator(Generator **generator, int type)
{
    return create(generator, type, false);
}

RandStatus curandCreateGeneratorHost(Generator **generator, int type)
{
    return create(generator, type, true);
}

RandStatus curandDestroyGenerator(Generator *generator)
{
    if (!generator)
        return RAND_NOT_INITIALIZED;
    if (generator->device_state && !smsim_enter_runtime())
        cuMemFree_v2(generator->device_state);
    free(generator);
    return RAND_SUCCESS;
}

static bool is_quasirandom(const Generator *generator)
{
    return generator->type >= QUASI_DEFAULT;
}

RandStatus curandSetStream(Generator *generator, Stream *stream)
{
    if (generator)
        generator->stream = stream;
    return generator ? RAND_SUCCESS : RAND_NOT_INITIALIZED;
}

RandStatus curandSetPseudoRandomGeneratorSeed(Generator *generator, uint64_t seed)
{
    if (!generator || is_quasirandom(generator))
        return generator ? RAND_TYPE_ERROR : RAND_NOT_INITIALIZED;
    generator->draws.seed = seed;
    generator->draws.setting++;
    return RAND_SUCCESS;
}

RandStatus curandSetGeneratorOffset(Generator *generator, uint64_t offset)
{
    if (!generator || generator->type == MTGP32 || generator->type == MT19937)
        return generator ? RAND_TYPE_ERROR : RAND_NOT_INITIALIZED;
    generator->draws.offset = offset;
    generator->draws.setting++;
    return RAND_SUCCESS;
}

static bool has_order(const Generator *generator, int order)
{
    if (is_quasirandom(generator))
        return order == ORDER_QUASI;
    if (order == ORDER_BEST || order == ORDER_DYNAMIC)
        return generator->type != MT19937 && (order == ORDER_BEST || !generator->host_state);
    return order == ORDER_DEFAULT || order == ORDER_LEGACY ||
           (order == ORDER_SEEDED && generator->draws.generator == GENERATOR_XORWOW);
}

RandStatus curandSetGeneratorOrdering(Generator *generator, int order)
{
    if (!generator || !has_order(generator, order))
        return generator ? RAND_OUT_OF_RANGE : RAND_NOT_INITIALIZED;
    if (generator->type == MRG32K3A)
        generator->draws.subsequences = order == ORDER_LEGACY ? XORWOW_SUBSEQUENCES : MRG_SUBSEQUENCES;
    generator->draws.setting++;
    return RAND_SUCCESS;
}

RandStatus curandSetQuasiRandomGeneratorDimensions(Generator *generator, unsigned dimensions)
{
    if (!generator || !is_quasirandom(generator))
        return generator ? RAND_TYPE_ERROR : RAND_NOT_INITIALIZED;
    if (dimensions - 1 >= SOBOL_DIMENSIONS)
        return RAND_OUT_OF_RANGE;
    generator->draws.subsequences = dimensions;
    generator->draws.setting++;
    return RAND_SUCCESS;
}

/* Nothing to do: the first call that generates numbers sets up the state. */
RandStatus curandGenerateSeeds(const Generator *generator)
{
    return generator ? RAND_SUCCESS : RAND_NOT_INITIALIZED;
}

static RandStatus generate(const char *name, Generator *generator, void *out, size_t count,
                           Distribution distribution, size_t bytes, double mean, double deviation)
{
    if (!generator)
        return RAND_NOT_INITIALIZED;
    RandomDraws draws = generator->draws;
    draws.distribution = distribution;
    draws.is_wide = bytes == sizeof(uint64_t);
    draws.mean = mean;
    draws.deviation = deviation;
    if (distribution == DRAW_BITS && draws.is_wide != (draws.generator == GENERATOR_SOBOL64))
        return RAND_TYPE_ERROR;
    if (!random_is_sound(&draws, count))
        return random_is_sound(&draws, 0) ? RAND_LENGTH_NOT_MULTIPLE : RAND_OUT_OF_RANGE;
    if (!count)
        return RAND_SUCCESS;
    LibraryCall call = {.kind = CALL_RANDOM,
                        .m = count,
                        .n = 1,
                        .batch = 1,
                        .random = draws,
                        .c.address = generator->device_state,
                        .d = scalar_view(out, draws.is_wide ? R_64F : R_32F)};
    if (generator->host_state)
        random_fill(&draws, generator->host_state, out, count);
    else if (call_submit(name, call, generator->stream))
        return RAND_LAUNCH_FAILURE;
    return RAND_SUCCESS;
}

#define PLAIN(name, distribution, Type)                                                                      \
    RandStatus curandGenerate##name(Generator *generator, void *out, size_t count)                           \
    {                                                                                                        \
        return generate(__func__, generator, out, count, distribution, sizeof(Type), 0, 0);                  \
    }
#define NORMAL(name, distribution, Type)                                                                     \
    RandStatus curandGenerate##name(Generator *generator, void *out, size_t count, Type mean,                \
                                    Type deviation)                                                          \
    {                                                                                                        \
        return generate(__func__, generator, out, count, distribution, sizeof(Type), mean, deviation);       \
    }

PLAIN(, DRAW_BITS, uint32_t)
PLAIN(LongLong, DRAW_BITS, uint64_t)
PLAIN(Uniform, DRAW_UNIFORM, float)
PLAIN(UniformDouble, DRAW_UNIFORM, double)
NORMAL(Normal, DRAW_NORMAL, float)
NORMAL(NormalDouble, DRAW_NORMAL, double)
NORMAL(LogNormal, DRAW_LOG_NORMAL, float)
NORMAL(LogNormalDouble, DRAW_LOG_NORMAL, double)

RandStatus curandGeneratePoisson(Generator *generator, void *out, size_t count, double mean)
{
    return generate(__func__, generator, out, count, DRAW_POISSON, sizeof(uint32_t), mean, 0);
}

RandStatus curandGeneratePoissonMethod(Generator *generator, void *out, size_t count, double mean, int method)
{
    (void)method;
    return curandGeneratePoisson(generator, out, count, mean);
}

RandStatus curandGetVersion(int *number)
{
    if (number)
        *number = version[0] * 1000 + version[1] * 100 + version[2];
    return number ? RAND_SUCCESS : RAND_OUT_OF_RANGE;
}

RandStatus curandGetProperty(unsigned property, int *value)
{
    return give_property(version, property, value) ? RAND_SUCCESS : RAND_OUT_OF_RANGE;
}
