#include "sim/engine/sampling/waves.h"

#include "sim/engine/sampling/counts.h"

enum { MOST_WAVES = 2048 };

bool waves_plan(WaveSample *sample, const Survey *survey)
{
    uint64_t units = survey->wave_units * ((survey->units - 1) / survey->wave_units / MOST_WAVES + 1);
    size_t count = (survey->units - 1) / units + 1;
    *sample = (WaveSample){.waves = alloc_zeroed(count, sizeof(Wave)),
                           .count = count,
                           .blocks_in_wave = units * survey->unit_blocks,
                           .unit_blocks = survey->unit_blocks,
                           .unseen_share = survey->outline.unseen_share};
    for (size_t i = 0; i < count; i++) {
        Wave *wave = &sample->waves[i];
        wave->work =
            survey_work(survey, i * units, min_u64((i + 1) * units, survey->units), &wave->longest_cost);
        wave->longest_cost *= (double)survey->wave_units;
    }
    sample->effort = wave_plan_choose(sample->waves, count);
    for (size_t i = 0; i < count; i++) {
        if (!sample->waves[i].is_simulated)
            return true;
    }
    return false;
}

void waves_free(WaveSample *sample)
{
    free(sample->waves);
    *sample = (WaveSample){0};
}

/* Sectors that are used again are counted each time, hence the margin. Managed pages move with any access. */
uint64_t blocks_to_warm_l2(Site site, const Work *work, uint64_t blocks)
{
    enum { MARGIN = 6 };
    const double most_dry_effort = 16e6;
    const Gpu *gpu = site.gpu;
    double share =
        gpu->host_memory->managed_bytes
            ? 1
            : ratio(MARGIN * 1024.0 * gpu->config->l2_size_kib / SECTOR_BYTES, work->of[WORK_SECTORS]);
    if (site_is_timing_only(site) && site_is_live(site))
        share = fmin(share, most_dry_effort / work_effort(work));
    uint64_t unit = max_u32(site.run->launch.cluster_blocks, 1);
    return (uint64_t)ceil(fmin(share, 1) * (double)blocks / (double)unit) * unit;
}

static bool other_kernel_has_room(Site site)
{
    for (const KernelRun *other = site.gpu->front_end.running; other; other = other->next) {
        if (other != site.run && (other->blocks_in_flight || other->placeholders.held.count))
            return true;
    }
    return false;
}

static void skip_waves(WaveSample *sample, Site site, size_t first)
{
    Work work = {0};
    uint64_t blocks = 0;
    for (const Wave *wave = &sample->waves[first]; !wave->is_simulated; wave++) {
        work_add(&work, &wave->work, 1);
        blocks += sample->blocks_in_wave;
    }
    work_add(&sample->skipped, &work, 1);
    untimed_pass(site, blocks, blocks_to_warm_l2(site, &work, blocks));
    site.gpu->front_end.progress.blocks_done += blocks;
}

static void measure_dram_bytes(WaveSample *sample, Site site, Wave *wave)
{
    gpu_settle(site.gpu, site.now);
    const Counters *counters = &site.run->result.counters;
    DramBytes so_far = {(double)counters->dram_read_bytes, (double)counters->dram_write_bytes};
    wave->dram = (DramBytes){so_far.read - sample->dram.read, so_far.written - sample->dram.written};
    sample->dram = so_far;
}

/* Blocks that outlive a skip would miss the time in which they share the SMs with what was skipped. So
 * nothing is skipped while another kernel's are there, or one that may be the last to end. */
static void end_wave(WaveSample *sample, Site site, size_t number)
{
    double mean_cycle = sample->sum_of_cycles / (double)sample->blocks_in_wave;
    if (number)
        sample->waves[sample->previous].cycles = mean_cycle - sample->previous_mean_cycle;
    sample->previous = number;
    sample->previous_mean_cycle = mean_cycle;
    sample->sum_of_cycles = 0;
    measure_dram_bytes(sample, site, &sample->waves[number]);
    Wave *next = &sample->waves[number + 1];
    sample->waves[number].was_disturbed = sample->outlasting_blocks || other_kernel_has_room(site);
    next->is_simulated |= sample->waves[number].was_disturbed;
    if (!next->is_simulated)
        skip_waves(sample, site, number + 1);
}

static void end_grid(const WaveSample *sample, Site site)
{
    KernelRun *run = site.run;
    Interval skipped = wave_plan_estimate(sample->waves, sample->count);
    run->skipped_cycles = (Cycle)llround(fmax(skipped.cycles, 0));
    run->dispatch_end = site.now + run->skipped_cycles;
    run->result.estimate =
        (Estimate){ESTIMATE_FROM_WAVES, 0, hypot(skipped.uncertainty, sample->unseen_share * skipped.cycles)};
}

void waves_block_sent(WaveSample *sample, Site site)
{
    uint64_t sent = site.run->blocks_read;
    size_t number = (sent - 1) / sample->blocks_in_wave;
    if (number >= sample->count)
        return;
    sample->sum_of_cycles += (double)(site.now - site.run->first_dispatch);
    sample->outlasting_blocks += sample->waves[number].may_outlast;
    if (sent == kernel_grid_blocks(site.run->kernel) && work_instructions(&sample->skipped) > 0)
        end_grid(sample, site);
    else if (sent % sample->blocks_in_wave == 0 && number + 1 < sample->count)
        end_wave(sample, site, number);
}

void waves_block_done(WaveSample *sample, const Block *block)
{
    size_t number = block->number / sample->blocks_in_wave;
    sample->outlasting_blocks -= number < sample->count && sample->waves[number].may_outlast;
}

static void scale_memory_counts(const WaveSample *sample, Counters *counters, double factor)
{
    DramBytes skipped = wave_plan_dram_bytes(sample->waves, sample->count);
    uint64_t read = counters->dram_read_bytes, written = counters->dram_write_bytes;
    counters_scale(counters, factor);
    counters->dram_read_bytes = read + (uint64_t)skipped.read;
    counters->dram_write_bytes = written + (uint64_t)skipped.written;
}

/* The SMs are all busy in the time that is skipped, so what counts cycles grows with that time. */
void waves_scale_counts(const WaveSample *sample, KernelRun *run, const GpuConfig *config)
{
    if (run->result.estimate.method == ESTIMATE_NONE)
        return;
    /* After a skip, the last blocks meet other neighbours on their SMs than in a full run. */
    double *uncertainty = &run->result.estimate.uncertainty_cycles;
    *uncertainty = hypot(*uncertainty, 7 * LEAST_UNCERTAINTY * (double)(run->end - run->dispatch_end));
    Work simulated = {0};
    for (const Wave *wave = sample->waves; wave < sample->waves + sample->count; wave++)
        work_add(&simulated, &wave->work, wave->is_simulated);
    double by_work = 1 + ratio(work_instructions(&sample->skipped), work_instructions(&simulated));
    Counters *in_sms = &run->launch.sm_counters[0].counters;
    for (uint32_t thread = 1; thread < run->threads; thread++) {
        counters_add(in_sms, &run->launch.sm_counters[thread].counters);
        run->launch.sm_counters[thread].counters = (Counters){0};
    }
    double by_time =
        1 + ratio((double)run->skipped_cycles * config->gpu_sms, (double)in_sms->sm_active_cycles);
    counts_scale(in_sms, by_work, by_time);
    scale_memory_counts(sample, &run->result.counters,
                        simulated.of[WORK_SECTORS] > 0
                            ? 1 + sample->skipped.of[WORK_SECTORS] / simulated.of[WORK_SECTORS]
                            : by_work);
    for (uint32_t i = 0; i < run->launch.program.count; i++) {
        InstrCounts *counts = run->launch.program.instrs[i]->counts[0];
        run->result.estimate.simulated_instructions += counts->executed;
        counts_scale_instruction(counts, by_work, by_time);
    }
}
