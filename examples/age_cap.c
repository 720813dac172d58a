/* A DRAM scheduler: FR-FCFS, but requests that have waited too long go first, row hit or not. That gives up
 * some row hits to bound the wait. With a cap of 0 it is FCFS.
 *     smsim sweep --plugin age_cap.c --vary age_cap.cycles=0,100,1000 INPUT */
#include <smsim_policy.h>

enum { CYCLES };               /* parameters */
enum { DECISIONS, OVERRULED }; /* counters */

static size_t schedule(SmsimUnit *channel, const SmsimDramQueue *queue)
{
    size_t usual = queue->first_ready(queue, UINT64_MAX);
    uint64_t deadline = queue->requests[0]->arrival_cycle + (uint64_t)channel->parameters[CYCLES];
    size_t choice = queue->cycle >= deadline ? 0 : usual;
    channel->counters[DECISIONS]++;
    channel->counters[OVERRULED] += choice != usual;
    return choice;
}

// clang-format off
SMSIM_PLUGIN(
    .name = "age_cap",
    .parameters = {
        [CYCLES] = {.name = "cycles", .value = 200, .min = 0, .max = 1e9,
                    .meaning = "The wait after which the oldest request goes first"}},
    .counters = {
        [DECISIONS] = {"decisions", "Times that a channel chose a request"},
        [OVERRULED] = {"overruled", "Those in which FR-FCFS would have chosen another"}},
    .is_thread_safe = true,
    .dram_schedule = schedule);
