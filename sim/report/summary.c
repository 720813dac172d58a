/* The one-screen summary of a run. */
#include "base/alloc.h"

#include "sim/model/gpu/occupancy.h"
#include "sim/model/stats/kernel_groups.h"
#include "sim/model/stats/metrics.h"
#include "sim/report/energy_report.h"
#include "sim/report/evidence.h"
#include "sim/report/findings_report.h"
#include "sim/report/plugin_text.h"
#include "sim/report/short_names.h"

#include <math.h>

enum {
    KERNEL_ROWS = 6,
    RANGE_ROWS = 6,
    STALL_ROWS = 5,
    PIPE_COLUMNS = 6,
    HOT_ROWS = 3,
    BAR_WIDTH = 20,
    NAME_WIDTH = 44,
    PLACE_WIDTH = 12,
    RANGE_WIDTH = 63,
    TITLE_WIDTH = 84,
    LABEL_WIDTH = 14
};
#define LABEL "%-14s"

static double percent(uint64_t part, uint64_t whole)
{
    return 100 * ratio((double)part, (double)whole);
}

static void append_clipped(Text *text, const char *name, int width)
{
    int length = (int)strlen(name);
    int shown = length <= width ? length : width - 3;
    while (shown > 0 && (name[shown] & 0xc0) == 0x80) /* not in the middle of a character */
        shown--;
    text_append(text, "%.*s%s\n", shown, name, shown < length ? "..." : "");
}

static void append_range(Text *text, const Kernel *kernel, int width)
{
    char *range = copy_string(kernel->range);
    text_make_printable(range);
    append_clipped(text, range, width);
    free(range);
}

static void append_heading(Text *text, const SmsimResult *result, const KernelResult *main_kernel,
                           size_t distinct)
{
    const GpuConfig *config = &result->config.values;
    text_append(text, LABEL "%s: %u SM%s at %g MHz, %s caches, dependences by %s\n", "GPU",
                result->config.name, config->gpu_sms, plural(config->gpu_sms), config->gpu_clock_mhz,
                result->cold_cache ? "cold" : "warm",
                main_kernel->used_control_bits ? "control bits" : "scoreboard");
    if (result->kernel_count > 1) {
        text_append(text, LABEL "%zu launches of %zu kernel%s\n", "Kernels", result->kernel_count, distinct,
                    plural(distinct));
        return;
    }
    const Kernel *kernel = &main_kernel->kernel;
    text_append(text, LABEL, "Kernel");
    append_clipped(text, main_kernel->demangled_name, TITLE_WIDTH);
    text_append(text, LABEL "%s block%s of %u threads, %u registers a thread, %s bytes of shared memory\n",
                "", grouped(kernel_grid_blocks(kernel)).text, plural(kernel_grid_blocks(kernel)),
                kernel_block_threads(kernel), kernel->registers, grouped(kernel->shared_bytes).text);
    if (kernel->range) {
        text_append(text, LABEL, "NVTX range");
        append_range(text, kernel, TITLE_WIDTH);
    }
}

static void append_launch_cost(Text *text, const SmsimResult *result, const KernelResult *main_kernel)
{
    uint64_t started = 0;
    bool all_equal = true;
    for (const KernelResult *kernel = result->kernels; kernel < result->kernels + result->kernel_count;
         kernel++) {
        started += kernel->started;
        all_equal &= !kernel->started || kernel->launch_cycles == main_kernel->launch_cycles;
    }
    if (all_equal)
        text_append(text, "; each launch takes %s", grouped(main_kernel->launch_cycles).text);
    else
        text_append(text, "; a launch takes %s on average",
                    grouped(result_launch_cycles(result) / started).text);
}

static void append_time(Text *text, const SmsimResult *result, const KernelResult *main_kernel,
                        const Sample *sample)
{
    text_append(text, LABEL "%s (%.2f us)", "Cycles", grouped(sample->cycles).text,
                result_time_us(result, sample->cycles));
    if (result->kernels_overlapped)
        append_launch_cost(text, result, main_kernel);
    else
        text_append(text, ", of which launch %s", grouped(result_launch_cycles(result)).text);
    if (result->kernel_count == 1 && main_kernel->kernel.repeats > 1 && main_kernel->finished)
        text_append(text, "; %.2f a repeat",
                    (double)(sample->cycles - main_kernel->launch_cycles) / main_kernel->kernel.repeats);
    const Spread *spread = &result->spread;
    if (spread->runs)
        text_append(text, "\n" LABEL "%s to %s (%.1f%%) with small disturbances, over %u runs", "",
                    grouped(spread->least_cycles).text, grouped(spread->most_cycles).text,
                    percent(spread->most_cycles - spread->least_cycles, sample->cycles), spread->runs);
    Estimate estimate = result_total_estimate(result);
    if (estimate.method != ESTIMATE_NONE)
        text_append(
            text,
            "\n" LABEL
            "an ESTIMATE, give or take %.1f%%, as is all below; %.1f%% of the instructions were simulated",
            "", estimate_percent(estimate, sample->cycles),
            percent(estimate.simulated_instructions, sample->counters->warp_instructions));
    text_append(text, "\n" LABEL "%s warp instructions with %.1f lanes on average; IPC %.2f on a busy SM\n",
                "Instructions", grouped(sample->counters->warp_instructions).text,
                metric_value(sample, "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"),
                metric_value(sample, "sm__inst_executed.avg.per_cycle_active"));
}

static void append_evidence(Text *text, const Config *config)
{
    const Evidence *found = evidence_for(config);
    text_append(text, LABEL, "Accuracy");
    if (found)
        text_append(text, "%s%s was %.1f%% from hardware on average, over %u %s program%s%s\n",
                    evidence_is_own(found, config) ? "the built-in " : "its relative ", found->gpu,
                    found->mean_error_percent, found->programs, found->suite, plural(found->programs),
                    found->is_broad ? "" : "; expect more");
    else
        text_append(text, "unknown: there is no measured error for this generation\n");
    text_append(text, LABEL "%s\n", "", power_evidence_for(config)->sentence);
}

static void append_occupancy(Text *text, const SmsimResult *result, const KernelResult *kernel,
                             const Sample *sample)
{
    const Occupancy *occupancy = &kernel->occupancy;
    uint64_t blocks = kernel_grid_blocks(&kernel->kernel);
    text_append(text, LABEL "%.0f%% achieved, %.0f%% possible%s: %u block%s an SM, limited by %s\n",
                "Occupancy", metric_value(sample, "sm__warps_active.avg.pct_of_peak_sustained_active"),
                occupancy_percent(occupancy, sample->config),
                result->kernel_count > 1 ? " in the top kernel" : "", occupancy->blocks_per_sm,
                plural(occupancy->blocks_per_sm), limit_name(occupancy->limiter));
    if (blocks < sample->config->gpu_sms && !kernel->kernel.repeats)
        text_append(text, LABEL "its grid reaches only %s of the %u SMs\n", "", grouped(blocks).text,
                    sample->config->gpu_sms);
}

/* The index of the largest value that is not in *taken, which it then joins. */
static uint32_t take_largest(const uint64_t *values, uint32_t count, uint64_t *taken)
{
    uint32_t best = lowest_bit(~*taken);
    for (uint32_t i = best; i < count; i++)
        best = !(*taken & bit(i)) && values[i] > values[best] ? i : best;
    *taken |= bit(best);
    return best;
}

static void append_pipes(Text *text, const Sample *sample)
{
    text_append(text, LABEL "issue %.0f%%", "Pipe use",
                metric_value(sample, "sm__issue_active.avg.pct_of_peak_sustained_active"));
    uint64_t taken = 0;
    for (int column = 0; column < PIPE_COLUMNS; column++) {
        uint32_t pipe = take_largest(sample->counters->pipe_busy, PIPE_COUNT, &taken);
        if (sample->counters->pipe_busy[pipe])
            text_append(text, ", %s %.1f%%", pipe_name((Pipe)pipe), pipe_busy_percent(sample, pipe));
    }
    text_append(text, "\n");
}

static void append_memory(Text *text, const Sample *sample)
{
    double sectors = metric_value(sample, "l1tex__t_sectors.sum");
    if (sectors > 0) {
        text_append(
            text,
            LABEL "%.1f sectors a request; hit rate L1 %.0f%%, L2 %.0f%%; DRAM %.1f GB/s (%.0f%% of peak)\n",
            "Memory", sectors / metric_value(sample, "l1tex__t_requests.sum"),
            metric_value(sample, "l1tex__t_sector_hit_rate.pct"),
            metric_value(sample, "lts__t_sector_hit_rate.pct"),
            metric_value(sample, "dram__bytes.sum.per_second") / 1e9,
            metric_value(sample, "dram__throughput.avg.pct_of_peak_sustained_elapsed"));
    }
    uint64_t passes = (uint64_t)metric_value(sample, "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum");
    uint64_t conflicts = (uint64_t)metric_value(sample, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum");
    if (passes)
        text_append(text, LABEL "%s passes, of which %s (%.0f%%) are bank conflicts\n", "Shared memory",
                    grouped(passes).text, grouped(conflicts).text, percent(conflicts, passes));
}

static void append_host_memory(Text *text, const Counters *counters)
{
    const double mebibyte = 1 << 20;
    uint64_t link_bytes = counters->link_read_bytes + counters->link_write_bytes;
    if (!link_bytes && !counters->page_faults)
        return;
    text_append(text, LABEL "%.2f MiB crossed the link", "Host memory", (double)link_bytes / mebibyte);
    if (counters->page_faults)
        text_append(text, "; %s page fault%s moved %.2f MiB of managed memory",
                    grouped(counters->page_faults).text, plural(counters->page_faults),
                    (double)counters->migrated_bytes / mebibyte);
    text_append(text, "\n");
}

static void append_stalls(Text *text, const Counters *counters)
{
    text_append(text, "\nWhere the warps' cycles went\n");
    uint64_t taken = 0;
    for (int row = 0; row < STALL_ROWS; row++) {
        Stall stall = (Stall)take_largest(counters->stalls, STALL_COUNT, &taken);
        double share = percent(counters->stalls[stall], counters->warp_cycles);
        if (counters->stalls[stall])
            text_append(text, "  %5.1f%% %-*.*s %-18s %s\n", share, BAR_WIDTH,
                        (int)lround(share * BAR_WIDTH / 100), "####################", stall_name(stall),
                        stall_meaning(stall));
    }
}

static void append_instructions(Text *text, const KernelResult *kernel, size_t rows)
{
    text_append(text, "  %6s %-6s %11s %12s  %-18s %s\n", "share", "PC", "executed", "cycles each", "mostly",
                "instruction");
    for (size_t i = 0; i < min_u64(rows, kernel->instruction_count); i++) {
        const InstructionResult *row = &kernel->instructions[i];
        text_append(text, "  %5.1f%% %04x   %11s %12.1f  %-18s ",
                    percent(row->warp_cycles, kernel->counters.warp_cycles), row->pc,
                    grouped(row->executed).text, ratio((double)row->warp_cycles, (double)row->executed),
                    stall_name(largest_stall(row->stalls)));
        char *labelled = row->source_file[0]
                             ? text_format("%s:%u  %s", row->source_file, row->source_line, row->text)
                             : NULL;
        append_clipped(text, labelled ? labelled : row->text,
                       labelled ? NAME_WIDTH + PLACE_WIDTH : NAME_WIDTH);
        free(labelled);
    }
}

static void append_kernel_table(Text *text, const KernelGroup *groups, size_t count)
{
    text_append(text, "\n  %12s %8s %13s  %-18s %s\n", "cycles", "launches", "instructions", "mostly",
                "kernel");
    for (size_t i = 0; i < min_u64(count, KERNEL_ROWS); i++) {
        const KernelResult *longest = groups[i].longest;
        text_append(text, "  %12s %8zu %13s  %-18s ", grouped(groups[i].cycles).text, groups[i].launches,
                    grouped(groups[i].counters.warp_instructions).text,
                    longest->kernel.stand_in ? "(a stand-in)"
                                             : stall_name(largest_stall(groups[i].counters.stalls)));
        char *name = kernel_short_name(longest->demangled_name, NAME_WIDTH);
        append_clipped(text, name, NAME_WIDTH);
        free(name);
    }
    if (count > KERNEL_ROWS)
        text_append(text, "  and %zu more; --json lists every launch\n", count - KERNEL_ROWS);
}

static void append_range_table(Text *text, const SmsimResult *result)
{
    size_t count = 0;
    KernelGroup *groups = group_ranges(result, &count);
    if (count)
        text_append(text, "\n  %12s %8s %13s  %s\n", "cycles", "launches", "instructions",
                    "NVTX range or operator");
    for (size_t i = 0; i < min_u64(count, RANGE_ROWS); i++) {
        text_append(text, "  %12s %8zu %13s  ", grouped(groups[i].cycles).text, groups[i].launches,
                    grouped(groups[i].counters.warp_instructions).text);
        append_range(text, &groups[i].longest->kernel, RANGE_WIDTH);
    }
    if (count > RANGE_ROWS)
        text_append(text, "  and %zu more\n", count - RANGE_ROWS);
    free(groups);
}

static void append_details(Text *text, const SmsimResult *result, const KernelGroup *groups, size_t count)
{
    if (result->kernel_count > 1) {
        append_kernel_table(text, groups, count);
        append_range_table(text, result);
    }
    for (size_t i = 0; result->per_instruction && i < result->kernel_count; i++) {
        if (result->kernels[i].kernel.stand_in)
            continue;
        text_append(text, "\nLaunch %zu: ", i + 1);
        append_clipped(text, result->kernels[i].demangled_name, TITLE_WIDTH);
        append_instructions(text, &result->kernels[i], SIZE_MAX);
    }
    if (result->kernel_count == 1 && !result->per_instruction && !result->kernels[0].kernel.stand_in) {
        text_append(text, "\nInstructions that warps waited longest to issue\n");
        append_instructions(text, &result->kernels[0], HOT_ROWS);
    }
}

static void append_stand_ins(Text *text, const KernelGroup *groups, size_t count)
{
    const KernelGroup *longest = NULL;
    size_t launches = 0;
    for (const KernelGroup *group = groups; group < groups + count; group++) {
        if (!group->longest->kernel.stand_in)
            continue;
        longest = longest ? longest : group;
        launches += group->launches;
    }
    if (launches == 1)
        text_append(text, "\nStand-in: %.60s is " STAND_IN_MEANING ".\n", longest->longest->demangled_name);
    else if (launches)
        text_append(text, "\nStand-ins: %zu launches, such as %.60s,\nare " STAND_IN_MEANING ".\n", launches,
                    longest->longest->demangled_name);
}

static void append_notes(Text *text, const SmsimResult *result)
{
    if (result->stopped_after)
        text_append(text, "\n--stop-after ended the program after %s launch%s.\n",
                    grouped(result->stopped_after).text, result->stopped_after == 1 ? "" : "es");
    if (result->kernels_overlapped && !result->records_waits)
        text_append(text, "\nKernels overlap on their stream ids alone: the input records no "
                          "synchronisation. --serial runs\none at a time.\n");
    if (result->unknown.count)
        text_append(text, "\nApproximate: %zu unknown opcode%s timed as integer instructions.\n",
                    result->unknown.count, plural(result->unknown.count));
    if (result->end != RUN_COMPLETE)
        text_append(text, "\nIncomplete: the run %s.\n",
                    result->end == RUN_DEADLOCK ? "deadlocked"
                    : result->end == RUN_FAULT  ? "stopped at a fault"
                                                : "was cut short");
}

char *smsim_result_summary(const SmsimResult *result)
{
    Text text = {0};
    if (result->kernel_count == 0) {
        text_append(&text, LABEL "%s\n" LABEL "none ran\n", "GPU", result->config.name, "Kernels");
        if (result->was_checked)
            findings_append(&text, &result->findings);
        return text_take(&text);
    }
    size_t count = 0;
    KernelGroup *groups = group_kernels(result, &count);
    const KernelResult *main_kernel = count ? groups[0].longest : &result->kernels[0];
    Counters counters = result_total_counters(result);
    Sample sample = {&result->config.values, &counters, smsim_result_cycles(result)};

    append_heading(&text, result, main_kernel, count);
    append_time(&text, result, main_kernel, &sample);
    append_occupancy(&text, result, main_kernel, &sample);
    append_pipes(&text, &sample);
    append_memory(&text, &sample);
    append_host_memory(&text, &counters);
    energy_append_summary(&text, result, LABEL_WIDTH);
    append_evidence(&text, &result->config);
    plugins_append_summary(&text, &sample.config->plugins, &counters);
    append_stalls(&text, &counters);
    append_details(&text, result, groups, count);
    append_stand_ins(&text, groups, count);
    append_notes(&text, result);
    if (result->was_checked)
        findings_append(&text, &result->findings);
    free(groups);
    return text_take(&text);
}
