#include "sim/engine/host_load.h"

#include "base/numeric.h"

#include <time.h>

enum { SECOND_NS = 1000000000, VERDICT_NS = SECOND_NS / 20, FIRST_REST_NS = SECOND_NS / 20 };
enum { LONGEST_REST_NS = 2 * SECOND_NS, LEAST_CORES_PERCENT = 130, QUESTIONS_PER_LOOK = 32 };

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec;
}

uint64_t host_now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

bool host_load_allows_threads(HostLoad *load)
{
    if (load->rests_until_ns && ++load->questions % QUESTIONS_PER_LOOK == 0 &&
        host_now_ns() >= load->rests_until_ns)
        load->rests_until_ns = 0;
    return !load->rests_until_ns;
}

void host_load_start(HostLoad *load)
{
    load->latest_wall_ns = host_now_ns();
    load->latest_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void host_load_measure(HostLoad *load)
{
    uint64_t wall_ns = load->latest_wall_ns, cpu_ns = load->latest_cpu_ns;
    host_load_start(load);
    host_load_add(load, load->latest_wall_ns - wall_ns, load->latest_cpu_ns - cpu_ns);
}

void host_load_add(HostLoad *load, uint64_t wall_ns, uint64_t cpu_ns)
{
    load->wall_ns += wall_ns;
    load->cpu_ns += cpu_ns;
    if (load->wall_ns < VERDICT_NS)
        return;
    bool gains = load->cpu_ns * 100 >= load->wall_ns * LEAST_CORES_PERCENT;
    load->rest_ns = gains ? 0 : min_u64(max_u64(2 * load->rest_ns, FIRST_REST_NS), LONGEST_REST_NS);
    load->rests_until_ns = gains ? 0 : load->latest_wall_ns + load->rest_ns;
    load->wall_ns = load->cpu_ns = 0;
}
