/* The tables that cuRAND's host API makes for its device API. */
#include "sim/cuda/driver/stop.h"
#include "sim/cuda/libraries/curand.h"
#include "sim/cuda/stand_ins/generators.h"

#include <pthread.h>
#include <string.h>

enum { VECTORS_32 = 101, SCRAMBLED_VECTORS_32, VECTORS_64, SCRAMBLED_VECTORS_64 };

static struct {
    uint32_t narrow_vectors[SOBOL_DIMENSIONS][32];
    uint64_t vectors[SOBOL_DIMENSIONS][SOBOL_BITS];
    uint32_t narrow_scrambles[SOBOL_DIMENSIONS];
    uint64_t scrambles[SOBOL_DIMENSIONS];
} sobol;

static void fill_sobol(void)
{
    SobolDimension dimension = {0};
    for (uint32_t i = 0; i < SOBOL_DIMENSIONS; i++) {
        sobol_next_dimension(&dimension);
        memcpy(sobol.vectors[i], dimension.directions, sizeof dimension.directions);
        for (int bit = 0; bit < 32; bit++)
            sobol.narrow_vectors[i][bit] = (uint32_t)(dimension.directions[bit] >> 32);
        sobol.scrambles[i] = sobol_scramble(i);
        sobol.narrow_scrambles[i] = (uint32_t)(sobol.scrambles[i] >> 32);
    }
}

static RandStatus give_table(void **out, void *table, bool is_valid)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!out || !is_valid)
        return RAND_OUT_OF_RANGE;
    pthread_once(&once, fill_sobol);
    *out = table;
    return RAND_SUCCESS;
}

RandStatus curandGetDirectionVectors32(void **vectors, int set)
{
    return give_table(vectors, sobol.narrow_vectors, set == VECTORS_32 || set == SCRAMBLED_VECTORS_32);
}

RandStatus curandGetDirectionVectors64(void **vectors, int set)
{
    return give_table(vectors, sobol.vectors, set == VECTORS_64 || set == SCRAMBLED_VECTORS_64);
}

RandStatus curandGetScrambleConstants32(void **constants)
{
    return give_table(constants, sobol.narrow_scrambles, true);
}

RandStatus curandGetScrambleConstants64(void **constants)
{
    return give_table(constants, sobol.scrambles, true);
}

/* Not supported, as the layout of its histogram is private to NVIDIA's headers. */
void curandCreatePoissonDistribution(void)
{
    smsim_stop_at_call("cuRAND", __func__);
}

void curandDestroyDistribution(void)
{
    smsim_stop_at_call("cuRAND", __func__);
}
