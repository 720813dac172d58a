#include "sim/model/stats/result.h"

#include "base/alloc.h"
#include "base/tallies.h"
#include "sim/model/stats/metrics.h"
#include "sim/model/stats/plugin_counts.h"

#include <math.h>
#include <stdlib.h>

void counters_add(Counters *sum, const Counters *more)
{
    tallies_add(sum, more, sizeof *sum);
}

void counters_scale(Counters *counters, double factor)
{
    tallies_scale(counters, factor, sizeof *counters);
}

Estimate result_total_estimate(const SmsimResult *result)
{
    /* Launches that are estimated from one another share their error, so the errors are added plainly. */
    Estimate total = {0};
    for (size_t i = 0; i < result->kernel_count; i++) {
        const Estimate *estimate = &result->kernels[i].estimate;
        total.method = total.method ? total.method : estimate->method;
        total.simulated_instructions += estimate->simulated_instructions;
        total.uncertainty_cycles += estimate->uncertainty_cycles;
    }
    return total;
}

double estimate_percent(Estimate estimate, Cycle cycles)
{
    return fmax(ceil(1000 * ratio(estimate.uncertainty_cycles, (double)cycles)), 1) / 10;
}

Counters result_total_counters(const SmsimResult *result)
{
    Counters total = {0};
    for (size_t i = 0; i < result->kernel_count; i++)
        counters_add(&total, &result->kernels[i].counters);
    return total;
}

Cycle result_launch_cycles(const SmsimResult *result)
{
    Cycle cycles = 0;
    for (size_t i = 0; i < result->kernel_count; i++)
        cycles += result->kernels[i].launch_cycles;
    return cycles;
}

Stall largest_stall(const uint64_t stalls[STALL_COUNT])
{
    int largest = 0;
    for (int stall = 1; stall < STALL_COUNT; stall++)
        largest = stalls[stall] > stalls[largest] ? stall : largest;
    return (Stall)largest;
}

Energy result_energy(const SmsimResult *result, const KernelResult *kernel)
{
    if (kernel)
        return energy_of(&result->config.values, &kernel->counters, kernel->paid_time);
    PaidTime time = {0};
    for (size_t i = 0; i < result->kernel_count; i++) {
        time.cycles += result->kernels[i].paid_time.cycles;
        time.sm_cycles += result->kernels[i].paid_time.sm_cycles;
    }
    Counters counters = result_total_counters(result);
    return energy_of(&result->config.values, &counters, time);
}

double result_joules(const SmsimResult *result, const KernelResult *kernel)
{
    Energy energy = result_energy(result, kernel);
    return energy_sum(&energy);
}

double result_watts(const SmsimResult *result, const KernelResult *kernel)
{
    return energy_watts(&result->config.values, result_joules(result, kernel),
                        kernel ? kernel_cycles(kernel) : smsim_result_cycles(result));
}

uint64_t smsim_result_warp_instructions(const SmsimResult *result)
{
    return result_total_counters(result).warp_instructions;
}

size_t smsim_result_kernels(const SmsimResult *result)
{
    return result->kernel_count;
}

const char *smsim_result_kernel_name(const SmsimResult *result, size_t kernel)
{
    return kernel < result->kernel_count ? result->kernels[kernel].demangled_name : NULL;
}

const char *smsim_result_kernel_range(const SmsimResult *result, size_t kernel)
{
    return kernel < result->kernel_count ? result->kernels[kernel].kernel.range : NULL;
}

bool smsim_result_is_stand_in(const SmsimResult *result, size_t kernel)
{
    return kernel < result->kernel_count && result->kernels[kernel].kernel.stand_in;
}

double smsim_result_value(const SmsimResult *result, size_t kernel, const char *name)
{
    if (kernel >= result->kernel_count && kernel != SMSIM_WHOLE_RUN)
        return NAN;
    const KernelResult *one = kernel == SMSIM_WHOLE_RUN ? NULL : &result->kernels[kernel];
    Counters counters = kernel != SMSIM_WHOLE_RUN ? one->counters : result_total_counters(result);
    Sample sample = {&result->config.values, &counters,
                     one ? kernel_cycles(one) : smsim_result_cycles(result)};
    for (int stall = 0; stall < STALL_COUNT; stall++) {
        if (strcmp(name, stall_name((Stall)stall)) == 0)
            return (double)counters.stalls[stall];
    }
    if (strcmp(name, "energy_j") == 0)
        return result_joules(result, one);
    if (strcmp(name, "power_w") == 0)
        return result_watts(result, one);
    return strcmp(name, "cycles") == 0              ? (double)sample.cycles
           : strcmp(name, "warp_instructions") == 0 ? (double)counters.warp_instructions
           : strcmp(name, "warp_cycles") == 0       ? (double)counters.warp_cycles
           : metric_index(name) < metric_count      ? metric_value(&sample, name)
                                               : plugin_count_named(&sample.config->plugins, &counters, name);
}

int smsim_result_exit_code(const SmsimResult *result)
{
    return result->exit_code;
}

const char *smsim_result_warning(const SmsimResult *result, size_t index)
{
    return index < result->warnings.count ? result->warnings.messages[index] : NULL;
}

void kernel_result_free(KernelResult *kernel)
{
    for (size_t i = 0; i < kernel->instruction_count; i++) {
        free(kernel->instructions[i].text);
        free(kernel->instructions[i].source_file);
    }
    for (size_t i = 0; i < kernel->line_count; i++)
        free(kernel->lines[i].path);
    free(kernel->lines);
    free(kernel->instructions);
    free(kernel->kernel.name);
    free(kernel->kernel.range);
    free(kernel->demangled_name);
}

void smsim_result_free(SmsimResult *result)
{
    if (!result)
        return;
    for (size_t i = 0; i < result->kernel_count; i++)
        kernel_result_free(&result->kernels[i]);
    free(result->kernels);
    free(result->input);
    free(result->fault);
    warnings_free(&result->warnings);
    findings_free(&result->findings);
    unknown_opcodes_free(&result->unknown);
    free(result);
}
