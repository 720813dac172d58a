/* The time in which kernels run. They may overlap, and copies and the host's delays may lie between them. */
#include "base/alloc.h"
#include "sim/model/stats/result.h"

#include <math.h>

#define ALL_TENANTS UINT32_MAX

/* A kernel's start or end. */
typedef struct {
    Cycle cycle;
    size_t kernel;
    int change; /* in the number of running kernels */
} Edge;

static int by_cycle(const void *left, const void *right)
{
    const Edge *a = left, *b = right;
    return a->cycle != b->cycle ? (a->cycle > b->cycle) - (a->cycle < b->cycle) : b->change - a->change;
}

/* In order of time. The caller frees them. */
static Edge *edges_of(const SmsimResult *result, uint32_t tenant, size_t *count)
{
    Edge *edges = alloc_uninitialised(2 * result->kernel_count + 1, sizeof *edges);
    *count = 0;
    for (size_t i = 0; i < result->kernel_count; i++) {
        const KernelResult *kernel = &result->kernels[i];
        if (!kernel->started || (tenant != ALL_TENANTS && kernel->tenant != tenant))
            continue;
        edges[(*count)++] = (Edge){kernel->start_cycle, i, 1};
        edges[(*count)++] = (Edge){kernel->end_cycle, i, -1};
    }
    qsort(edges, *count, sizeof *edges, by_cycle);
    return edges;
}

Cycle result_tenant_cycles(const SmsimResult *result, uint32_t tenant)
{
    size_t count = 0;
    Edge *edges = edges_of(result, tenant, &count);
    Cycle total = 0;
    int64_t running = 0;
    for (size_t i = 0; i < count; running += edges[i++].change)
        total += running ? edges[i].cycle - edges[i - 1].cycle : 0;
    free(edges);
    return total;
}

uint64_t smsim_result_cycles(const SmsimResult *result)
{
    return result_tenant_cycles(result, ALL_TENANTS);
}

/* Kernels that share an SM each count its cycles, but it is clocked only once. */
static void split_sm_cycles(SmsimResult *result)
{
    double counted = (double)result_total_counters(result).sm_active_cycles;
    double most = (double)smsim_result_cycles(result) * result->config.values.gpu_sms;
    for (KernelResult *kernel = result->kernels; kernel < result->kernels + result->kernel_count; kernel++)
        kernel->paid_time.sm_cycles =
            (double)kernel->counters.sm_active_cycles * fmin(ratio(most, counted), 1);
}

void result_split_time(SmsimResult *result)
{
    size_t count = 0;
    Edge *edges = edges_of(result, ALL_TENANTS, &count);
    /* What a kernel would have paid by now, had it run since the GPU was last idle. */
    double paid = 0;
    int64_t running = 0;
    for (size_t i = 0; i < count; running += edges[i++].change) {
        paid = running ? paid + (double)(edges[i].cycle - edges[i - 1].cycle) / (double)running : 0;
        result->kernels[edges[i].kernel].paid_time.cycles -= edges[i].change * paid;
    }
    free(edges);
    split_sm_cycles(result);
}
