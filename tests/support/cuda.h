/* Building and running CUDA programs from a test. These skip the test where NVIDIA's tools are absent. */
#ifndef SMSIM_TESTS_CUDA_H
#define SMSIM_TESTS_CUDA_H

#include "tests/support/command.h"

#include <jansson.h>

#define TEST_PROGRAM(name) SOURCE_DIR "/tests/programs/" name
#define MEASURE (SOURCE_DIR "/validate/measure")
#define SAMPLE_PROGRAM(name) SOURCE_DIR "/kernels/samples/" name

void need_tools(uint32_t sm_version);

/* `flags` are separated by spaces, and go last on nvcc's command line. Builds are cached between runs, keyed
 * by their content. */
char *build_with(const char *source, const char *gpu, const char *flags);
char *build_for(const char *source, const char *gpu);
/* SMSIM_TEST_SEED, which makes the seeded programs try other cases; 0 without it. */
uint64_t test_seed(void);
/* Runs a self-checking program. */
void assert_passes(const char *program, const char *gpu);

/* Runs `smsim run` with these words, and returns its JSON. */
json_t *run_for_json(int exit_code, const char *const *words);
#define RESULT_OF(...) run_for_json(0, (const char *const[]){__VA_ARGS__, NULL})
uint64_t total_of(const json_t *result, const char *field);

#endif
