/* Running the library from a test. Results live until the test's process ends. */
#ifndef SMSIM_TESTS_SIMULATE_H
#define SMSIM_TESTS_SIMULATE_H

#include "sim/run.h"
#include "tests/support/files.h"

typedef struct {
    const char *gpu;
    const char *set; /* "key=value key=value" */
    uint32_t warps;
    uint32_t blocks;
    uint32_t repeat;
    SmsimOptions options;
    Probe probe;
} Run;

Config *load_config(const char *gpu, const char *set);

/* May return NULL. */
SmsimResult *try_simulate(const char *input, Run run, SmsimError *error);
/* Asserts success, and that every kernel's states add up to its warp-cycles. */
SmsimResult *simulate(const char *input, Run run);
SmsimResult *simulate_text(const char *text, Run run);
uint64_t cycles_of_text(const char *text, Run run);
/* Asserts that the input is refused, and returns "place: cause". */
char *refusal(const char *input, Run run);

/* A listing of four instructions that do not depend on each other. */
#define FOUR(opcode, sources)                                                                                \
    opcode " R8, " sources "\n" opcode " R12, " sources "\n" opcode " R16, " sources "\n" opcode             \
           " R20, " sources "\n"

/* The steady-state cycles of one repeat of a listing. It is the difference between runs with more and fewer
 * repeats, so the launch and cold misses cancel. */
double cycles_per_repeat(const char *listing, Run run);

/* The result as text, without anything that depends on the host or on the input's path. */
char *outcome_text(const SmsimResult *result);
char *warnings_text(const SmsimResult *result);

typedef struct {
    Event *events;
    size_t count;
    SmsimResult *result;
} Timeline;

Timeline record_timeline(const char *input, Run run);
/* Cycles between the issues of two of warp 0's instructions, counted from 0 in the order of issue. */
Cycle issue_distance(const char *listing, Run run, size_t first, size_t second);

#endif
