/* Holds each SM to fewer blocks than would fit. Fewer warps hide less latency, but each has more of L1.
 *     smsim sweep --plugin throttle.c --vary throttle.blocks=1..8 INPUT */
#include <smsim_policy.h>

enum { BLOCKS };                    /* parameters */
enum { BLOCKS_DONE, BLOCK_CYCLES }; /* counters */

static uint32_t limit(SmsimUnit *gpu, const SmsimBlock *block, uint32_t sm)
{
    (void)block;
    (void)sm;
    return (uint32_t)gpu->parameters[BLOCKS];
}

static void count_block(SmsimUnit *gpu, const SmsimFinishedBlock *block)
{
    gpu->counters[BLOCKS_DONE]++;
    gpu->counters[BLOCK_CYCLES] += block->end_cycle - block->start_cycle;
}

// clang-format off
SMSIM_PLUGIN(
    .name = "throttle",
    .parameters = {
        [BLOCKS] = {.name = "blocks", .value = 2, .min = 1, .max = 255,
                    .meaning = "The most blocks of one launch on an SM"}},
    .counters = {
        [BLOCKS_DONE] = {"blocks_done", "Blocks that finished"},
        [BLOCK_CYCLES] = {"block_cycles", "Their times on an SM, summed"}},
    .is_thread_safe = true,
    .throttle_blocks = limit,
    .block_done = count_block);
