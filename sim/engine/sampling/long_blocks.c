#include "sim/engine/sampling/long_blocks.h"

#include "sim/engine/sampling/busiest_sm.h"
#include "sim/engine/sampling/side_run.h"

enum { CALIBRATIONS = 2 };
/* The pilot takes this share of the launch, within limits. Where it can, it should pass the first wave, which
 * finds nothing in L2 that later ones share. */
#define PILOT_SHARE 0.2
#define PILOT_SHARE_WITH_TRAFFIC 0.4
#define LEAST_PILOT_EFFORT 2e6
#define LEAST_PILOT_EFFORT_PER_SM 40e3
#define MOST_PILOT_EFFORT 34e6
/* Beyond the first the miniature leaves out waves, and beyond the second it stops in a steady state. */
#define USUAL_MINIATURE_EFFORT 4e6
#define MOST_MINIATURE_EFFORT 12e6

typedef struct {
    Site site;
    const Survey *survey;
    uint32_t units_per_sm;
    uint32_t sms;         /* that get a unit */
    uint64_t pilot_units; /* as many for each SM */
    double pilot_effort;

    BusiestSm busiest;
    uint64_t *listed; /* the last of its units, which the miniature runs */
    size_t listed_count;
    Work listed_work;

    SideRun pilot;
    Milestone steady; /* what the pilot did in its second half */
    double sharing;   /* how many sectors the SMs then moved for each that DRAM did */
    bool is_warmed;   /* the miniature's reads all hit, as most of the whole GPU's do */
    GpuConfig miniature;
    uint64_t simulated_instructions;
} Study;

static Study begin_study(Site site, const Survey *survey)
{
    uint32_t per_sm = site.run->result.occupancy.blocks_per_sm;
    uint32_t sms = (uint32_t)min_u64(max_u64((survey->wave_units + per_sm / 2) / per_sm, 1), survey->units);
    const Work *work = &survey->outline.work;
    double share = work_has_much_traffic(work) ? PILOT_SHARE_WITH_TRAFFIC : PILOT_SHARE;
    double least = fmax(LEAST_PILOT_EFFORT, LEAST_PILOT_EFFORT_PER_SM * sms * survey->unit_blocks);
    return (Study){site,
                   survey,
                   per_sm,
                   sms,
                   survey->units / sms * sms,
                   .pilot_effort = fmax(fmin(share * work_effort(work), MOST_PILOT_EFFORT), least)};
}

double long_blocks_effort(Site site, const Survey *survey)
{
    Study study = begin_study(site, survey);
    double waves = fmax((double)survey->units / (double)survey->wave_units, 1);
    if (work_effort(&survey->outline.work) / waves < study.pilot_effort / 8)
        return INFINITY;
    return study.pilot_effort * (1 + (double)CALIBRATIONS / study.sms) +
           fmin(work_effort(&survey->outline.work) / study.sms, 2 * MOST_MINIATURE_EFFORT);
}

static bool run(Study *study, SideRequest request, SideRun *result)
{
    request.outline = &study->survey->outline;
    bool has_time = side_run(study->site, &request, result);
    study->simulated_instructions += result->counts.counters.warp_instructions;
    return has_time;
}

static uint32_t part_of(uint32_t whole, double share)
{
    return max_u32(1, (uint32_t)(share * whole + 0.5));
}

/* It has fewer slices and channels, not slower ones, which would make a request wait longer at the same load.
 * Data that many SMs read is fetched and stored once for them all, so an SM's share of DRAM and of L2's size
 * is that much larger. */
static GpuConfig miniature_of(const Study *study)
{
    const GpuConfig *whole = study->site.gpu->config;
    uint32_t sms = study->survey->unit_blocks, busy = min_u32(study->sms * sms, whole->gpu_sms);
    double share = 1.0 / study->sms, shared = fmin(share * study->sharing, 1);
    GpuConfig part = *whole;
    part.gpu_sms = sms;
    /* One SM would use the slices of only one partition. */
    part.gpu_gpcs = part.gpu_sms_per_tpc = part.l2_partitions = 1;
    /* So every miss is charged the mean way to its line's home. */
    part.dram_latency_ns += (1 - 1.0 / whole->l2_partitions) *
                            config_of_l2_cycles(whole, whole->interconnect_partition_latency_cycles) * 1000 /
                            whole->gpu_clock_mhz;
    part.l2_slices = part_of(whole->l2_slices, share);
    if (!study->is_warmed)
        part.l2_size_kib = max_u32(part_of(whole->l2_size_kib, shared), part.l2_slices * whole->l2_ways);
    part.profiler_dirty_kib = (uint32_t)(whole->profiler_dirty_kib * shared);
    part.l2_bytes_per_cycle *= share;
    part.dram_channels = part_of(whole->dram_channels, shared);
    part.dram_bandwidth_gbs *= (double)part.dram_channels / whole->dram_channels;
    part.interconnect_tpc_bytes_per_cycle /= divide_up(busy, config_tpcs(whole));
    part.interconnect_gpc_bytes_per_cycle *= fmin(share * config_gpcs(whole), 1);
    return part;
}

static bool run_pilot(Study *study)
{
    const Work *work = &study->survey->outline.work;
    if (!run(study,
             (SideRequest){.config = study->site.gpu->config,
                           .count = study->pilot_units,
                           .copies_l2 = true,
                           .enough_progress = study->pilot_effort * work_progress(work) / work_effort(work)},
             &study->pilot))
        return false;
    Milestone end = side_run_end(&study->pilot), middle = side_run_after(&study->pilot, end.cycle / 2);
    const Milestone *steady = &study->steady;
    study->steady = (Milestone){end.cycle - middle.cycle,           end.progress - middle.progress,
                                end.l2_reads - middle.l2_reads,     end.l2_writes - middle.l2_writes,
                                end.dram_reads - middle.dram_reads, end.dram_writes - middle.dram_writes};
    /* In powers of two, so that points which are compared mostly get the same miniature. */
    double sharing = (steady->l2_reads + steady->l2_writes) / (steady->dram_reads + steady->l2_writes + 1);
    study->sharing = exp2(floor(log2(fmax(sharing, 1)) + 0.75));
    const Outline *outline = &study->survey->outline;
    double bytes = outline->has_all_lines ? (double)outline->line_count * LINE_BYTES : INFINITY;
    if (site_is_live(study->site))
        bytes = fmin(bytes, study->listed_work.of[WORK_SECTORS] * SECTOR_BYTES);
    const GpuConfig *whole = study->site.gpu->config;
    study->is_warmed = study->sharing >= 4 && bytes <= 0.7 * whole->l2_size_kib * 1024 &&
                       work_effort(&study->listed_work) <= 4 * MOST_MINIATURE_EFFORT;
    study->miniature = miniature_of(study);
    return true;
}

static SideRequest request_for_miniature(const Study *study, const uint64_t *units, uint64_t count,
                                         double progress)
{
    return (SideRequest){.config = &study->miniature,
                         .units = units,
                         .count = count,
                         .warms_l2 = study->is_warmed,
                         .enough_progress = progress};
}

/* How the whole GPU compares with the miniature over the pilot. Its first half is the start, and no guide. */
typedef struct {
    double slowdown;
    double doubt; /* in that, as a share */
    double start_cycles;
    double miniature_start_cycles;
} Calibration;

static void compare(const Study *study, const SideRun *small, double *slowdowns, Calibration *calibration)
{
    double progress = fmin(side_run_end(&study->pilot).progress / study->sms, side_run_end(small).progress);
    double whole[3], part[3];
    for (int i = 0; i < 3; i++) {
        whole[i] = side_run_cycle_at(&study->pilot, progress * study->sms * (i + 2) / 4);
        part[i] = side_run_cycle_at(small, progress * (i + 2) / 4);
    }
    slowdowns[0] = ratio(whole[1] - whole[0], part[1] - part[0]);
    slowdowns[1] = ratio(whole[2] - whole[1], part[2] - part[1]);
    calibration->slowdown += ratio(whole[2] - whole[0], part[2] - part[0]) / CALIBRATIONS;
    calibration->start_cycles += whole[0] / CALIBRATIONS;
    calibration->miniature_start_cycles += part[0] / CALIBRATIONS;
}

static bool calibrate(Study *study, Calibration *calibration)
{
    enum { SAMPLES = 2 * CALIBRATIONS, SPARE_WAVES = 2 };
    double slowdowns[SAMPLES], progress = side_run_end(&study->pilot).progress / study->sms;
    double unit_progress = work_progress(&study->survey->outline.work) / (double)study->survey->units;
    uint64_t count = min_u64(study->pilot_units / study->sms,
                             (uint64_t)(SPARE_WAVES * progress / unit_progress) + study->units_per_sm);
    uint64_t *units = alloc_uninitialised(count, sizeof *units);
    bool ok = true;
    *calibration = (Calibration){0};
    for (size_t i = 0; i < CALIBRATIONS && ok; i++) {
        for (uint64_t j = 0; j < count; j++)
            units[j] = j * study->sms + (2 * i + 1) * study->sms / (2 * CALIBRATIONS);
        SideRun small;
        if ((ok = run(study, request_for_miniature(study, units, count, progress), &small)))
            compare(study, &small, &slowdowns[2 * i], calibration);
        side_run_free(&small);
    }
    free(units);
    double variance = 0;
    for (size_t i = 0; i < SAMPLES && ok; i++)
        variance += pow(ratio(slowdowns[i], calibration->slowdown) - 1, 2) / (SAMPLES - 1);
    /* A correction that is large is less likely to hold for the rest of the launch. */
    double correction = log(calibration->slowdown), noise = variance / SAMPLES;
    calibration->doubt = hypot(student_t(SAMPLES - 1) * sqrt(noise), 0.2 * correction);
    /* And one that is no larger than its own noise is mostly that. */
    calibration->slowdown = exp(correction * ratio(correction * correction, correction * correction + noise));
    return ok && isfinite(correction);
}

/* The last of the busiest SM's units: two waves and the rest, or more if they are cheap. */
static void list_units(Study *study)
{
    study->busiest = busiest_sm(study->survey, study->sms, study->units_per_sm);
    double each = work_effort(&study->survey->outline.work) / (double)study->survey->units;
    size_t count = study->busiest.count, wave = study->units_per_sm;
    while (count >= 3 * wave && (double)count * each > USUAL_MINIATURE_EFFORT)
        count -= wave;
    study->listed = study->busiest.units + study->busiest.count - count;
    study->listed_count = count;
    for (const uint64_t *unit = study->listed; unit < study->listed + count; unit++)
        work_add(&study->listed_work, &survey_cell(study->survey, *unit)->work, 1);
}

/* The miniature's time for all that the busiest SM gets. What it did not run goes at the pace that it had
 * while it was full, in cycles for each unit of progress. */
static Interval extend(const Study *study, const SideRun *timed, double *pace)
{
    const Work *listed = &study->listed_work;
    Milestone end = side_run_end(timed);
    Milestone full = timed->was_stopped || timed->last_dispatch < end.cycle / 4
                         ? end
                         : side_run_after(timed, timed->last_dispatch);
    *pace = ratio(full.cycle, full.progress);
    double drift = fabs(*pace - ratio(side_run_cycle_at(timed, full.progress / 2), full.progress / 2));
    double rest = work_progress(listed) * (study->busiest.cost / work_cost(listed) - 1);
    if (!timed->was_stopped)
        return (Interval){end.cycle + rest * *pace, rest * drift / 2};
    rest += fmax(work_progress(listed) - end.progress, 0);
    return (Interval){end.cycle + rest * *pace,
                      rest * (drift + *pace * (timed->mix_distance + LEAST_UNCERTAINTY))};
}

/* From 0 to 1: how far the memory system, which the SMs share, set the pilot's pace. */
static double saturation(const Study *study)
{
    const GpuConfig *config = study->site.gpu->config;
    const Milestone *steady = &study->steady;
    double dram = (steady->dram_reads + steady->dram_writes) * config_cycles_of_ns(config, 1) /
                  config->dram_bandwidth_gbs;
    double l2 = (steady->l2_reads + steady->l2_writes) / config->l2_bytes_per_cycle;
    return fmin(fmax((ratio(fmax(dram, l2) * SECTOR_BYTES, steady->cycle) - 0.5) / 0.3, 0), 1);
}

/* The miniature's L2 has seen none of what the other SMs fetched, so the misses are the pilot's. */
static void take_misses_of_pilot(const Study *study, Counters *counters, double by_work)
{
    if (study->sharing < 2)
        return;
    Milestone end = side_run_end(&study->pilot);
    double reads = (double)counters->l2_sectors[ACCESS_LOAD],
           writes = (double)counters->l2_sectors[ACCESS_STORE];
    double later_reads = fmax(reads * by_work - end.l2_reads, 0);
    double missed =
        (end.dram_reads + later_reads * ratio(study->steady.dram_reads, study->steady.l2_reads)) / by_work;
    counters->dram_read_bytes = (uint64_t)(missed * SECTOR_BYTES);
    counters->l2_hit_sectors = (uint64_t)(fmax(reads - missed, 0) + writes);
    double kept = study->site.gpu->config->l2_size_kib * 512.0 / by_work;
    counters->dram_write_bytes =
        max_u64(counters->dram_write_bytes, (uint64_t)fmax(writes * SECTOR_BYTES - kept, 0));
}

static LongBlocks combine(const Study *study, Calibration calibration, const SideRun *timed)
{
    const Outline *outline = &study->survey->outline;
    double pace = 0, bound = saturation(study), slowdown = calibration.slowdown;
    Interval small = extend(study, timed, &pace);
    /* The miniature's few channels are a noisy guide to a saturated DRAM. If the launch streams on as the
     * pilot did, the pilot's own pace is as good a one. */
    if (study->sharing < 2 && study->pilot.mix_distance <= LIKE_MIX)
        slowdown +=
            bound / 2 * (ratio(study->steady.cycle * study->sms, study->steady.progress * pace) - slowdown);
    /* And when the other SMs have ended, the busiest has their bandwidth too. */
    double mean_cost = (work_cost(&outline->work) - outline->work.of[WORK_OVERHANG]) / study->sms;
    double excess = fmax(1 - mean_cost / study->busiest.cost, 0);
    double cycles = calibration.start_cycles +
                    slowdown * (small.cycles * (1 - excess * bound) - calibration.miniature_start_cycles);
    double doubt = hypot(hypot(calibration.doubt, study->busiest.doubt),
                         hypot(excess * bound / 2, outline->unseen_share));
    /* What SMs share in L2 changes as the grid goes on, and that matters as far as DRAM sets the pace. */
    doubt = hypot(doubt, study->sharing < 2 ? 0 : 5 * LEAST_UNCERTAINTY * bound);
    doubt = hypot(hypot(doubt, small.uncertainty / small.cycles), 3 * LEAST_UNCERTAINTY);
    Milestone end = side_run_end(timed);
    LongBlocks estimate = {{cycles, doubt * cycles},
                           study->simulated_instructions,
                           timed->counts,
                           work_progress(&outline->work) / end.progress,
                           cycles * (1 - excess * (1 - bound)) * study->sms / end.cycle};
    take_misses_of_pilot(study, &estimate.counts.counters, estimate.by_work);
    return estimate;
}

static bool time_busiest_sm(Study *study, SideRun *timed)
{
    double effort = work_effort(&study->listed_work);
    SideRequest request =
        request_for_miniature(study, study->listed, study->listed_count,
                              effort > 2 * MOST_MINIATURE_EFFORT
                                  ? MOST_MINIATURE_EFFORT * work_progress(&study->listed_work) / effort
                                  : INFINITY);
    request.needs_usual_mix = request.is_observed = true;
    return run(study, request, timed);
}

bool long_blocks_estimate(Site site, const Survey *survey, LongBlocks *estimate)
{
    Study study = begin_study(site, survey);
    list_units(&study);
    Calibration calibration;
    SideRun timed = {0};
    bool has_estimate =
        run_pilot(&study) && calibrate(&study, &calibration) && time_busiest_sm(&study, &timed);
    if (has_estimate) {
        *estimate = combine(&study, calibration, &timed);
        timed.counts = (LaunchCounts){0};
    }
    side_run_free(&timed);
    side_run_free(&study.pilot);
    free(study.busiest.units);
    return has_estimate;
}
