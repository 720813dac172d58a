/* Seeded random inputs for property tests. */
#ifndef SMSIM_TESTS_RANDOM_RUNS_H
#define SMSIM_TESTS_RANDOM_RUNS_H

#include "tests/support/simulate.h"

/* A few SMs of any generation, with some odd settings. */
Run random_gpu(uint64_t seed);
/* A folder of two kernels, which overlap if the seed is odd. */
char *random_workload(uint64_t seed);

#endif
