#include "sim/model/gpu/copy_engines.h"

#include "base/alloc.h"
#include "sim/model/gpu/copy_traffic.h"

#include <math.h>

/* With no kernel beside it, a transfer moves in parts of about this many cycles. */
enum { PART_CYCLES = 2048, MOST_PARTS = 4096 };
/* An engine that waits for its lines in the memory system looks again after this long. */
enum { POLL_CYCLES = 32 };
/* Pageable memory passes through pinned buffers of this size, one filling while another empties. */
enum { STAGING_BYTES = 1 << 20 };

enum { LANE_LOCAL = DIRECTIONS, LANES };

typedef struct Job {
    size_t command;
    CopyProgress copy;
    PagePrefetch prefetch;
    bool uses_link;
    bool uses_host; /* its processor */
    Direction direction;
    Cycle next_cycle;
    struct Job *next;
} Job;

/* Engines that take the same kind of work, in order of arrival. */
typedef struct {
    uint32_t idle_engines;
    Job *waiting;
    Job *last_waiting;
    Job *active;
} Lane;

struct CopyEngines {
    const GpuConfig *config;
    HostMemory *host;
    CopyTraffic traffic;
    Port host_processor;
    double host_cycles_per_byte;
    Lane lanes[LANES];
    uint64_t used_streams; /* a bit for each that an active job has */
    uint64_t
        lead_parts; /* that an engine keeps in flight: enough to cover a read over the link or from DRAM */
    Cycle next_cycle;
};

CopyEngines *copy_engines_new(const GpuConfig *config, Memory *memory, HostMemory *host, bool cold_cache)
{
    CopyEngines *engines = alloc_uninitialised(1, sizeof *engines);
    *engines =
        (CopyEngines){.config = config,
                      .host = host,
                      .traffic = copy_traffic_of(config, memory, cold_cache),
                      .host_cycles_per_byte = config_cycles_of_ns(config, 1 / config->host_pageable_gbs),
                      .lanes = {[TO_DEVICE] = {.idle_engines = divide_up(config->copy_engines, 2)},
                                [TO_HOST] = {.idle_engines = config->copy_engines / 2},
                                [LANE_LOCAL] = {.idle_engines = config->copy_engines}},
                      .next_cycle = NEVER};
    Cycle lead_cycles =
        host->link.latency_cycles + config_whole_cycles_of_ns(config, config->dram_latency_ns);
    engines->lead_parts = 2 + lead_cycles / PART_CYCLES_BESIDE_KERNELS;
    return engines;
}

static void free_jobs(Job *job)
{
    for (Job *next = NULL; job; job = next) {
        next = job->next;
        free(job);
    }
}

void copy_engines_free(CopyEngines *engines)
{
    for (Lane *lane = engines->lanes; lane < engines->lanes + LANES; lane++) {
        free_jobs(lane->waiting);
        free_jobs(lane->active);
    }
    free(engines);
}

static void take_note(CopyEngines *engines, const Transfer *note)
{
    if (note->kind == TRANSFER_NOTE_SET_ASIDE)
        l2_set_aside(memory_l2(engines->traffic.memory), note->width);
    else if (note->kind == TRANSFER_NOTE_RESET_PERSISTING)
        l2_reset_persisting(memory_l2(engines->traffic.memory));
    else
        host_memory_note(engines->host, note);
}

/* Managed memory counts as where its first page is. */
static bool is_on_host(const HostRange *range, uint64_t address)
{
    return range && (!range->managed || managed_is_only_on_host(range->managed, address));
}

/* Managed memory is written on the device, unless the copy is from there to pages that the host has. */
static void find_sides(CopyEngines *engines, CopyProgress *copy)
{
    const Transfer *transfer = &copy->transfer;
    bool is_copy = transfer->kind == TRANSFER_COPY;
    copy->reads_device = is_copy && !(transfer->detail & TRANSFER_FROM_HOST) &&
                         !is_on_host(host_memory_find(engines->host, transfer->from), transfer->from);
    if (transfer->detail & TRANSFER_TO_HOST)
        return;
    const HostRange *to = host_memory_find(engines->host, transfer->to);
    copy->writes_device = !is_on_host(to, transfer->to) || (to->managed && !copy->reads_device);
    if (copy->writes_device && to && to->managed)
        managed_overwrite_on_device(
            to->managed,
            (Span){transfer->to, transfer->to + (transfer->rows - 1) * transfer->to_pitch + transfer->width});
}

static void plan_copy(CopyEngines *engines, Job *job)
{
    CopyProgress *copy = &job->copy;
    Transfer *transfer = &copy->transfer;
    bool is_fill = transfer->kind == TRANSFER_FILL;
    transfer->rows = max_u64(transfer->rows, 1);
    copy->bytes = transfer->width * transfer->rows;
    if (transfer->to_pitch == transfer->width && (is_fill || transfer->from_pitch == transfer->width)) {
        transfer->width = copy->bytes;
        transfer->rows = 1;
    }
    find_sides(engines, copy);
    bool starts_on_device = is_fill || copy->reads_device;
    job->direction = copy->writes_device ? TO_DEVICE : TO_HOST;
    job->uses_link = starts_on_device != copy->writes_device && !engines->config->host_integrated;
    job->uses_host = transfer->detail & TRANSFER_PAGEABLE || (!starts_on_device && !copy->writes_device);
    /* The first buffer and the last overlap nothing. The slower stage is booked part by part. */
    if (job->uses_host && starts_on_device != copy->writes_device) {
        double engine_cycles = job->uses_link
                                   ? engines->host->link.cycles_per_byte
                                   : engines->traffic.dram_read_cycles + engines->traffic.dram_write_cycles;
        job->next_cycle += (Cycle)llround((double)min_u64(copy->bytes, STAGING_BYTES) *
                                          fmin(engine_cycles, engines->host_cycles_per_byte));
    }
    if (engines->config->host_integrated) {
        copy->reads_device = !is_fill;
        copy->writes_device = true;
    }
}

static Cycle lane_next_cycle(const Lane *lane)
{
    Cycle next = lane->waiting && lane->idle_engines ? lane->waiting->next_cycle : NEVER;
    for (const Job *job = lane->active; job; job = job->next)
        next = min_u64(next, job->next_cycle);
    return next;
}

bool copy_engines_start(CopyEngines *engines, const Transfer *transfer, size_t command, Cycle now)
{
    const GpuConfig *config = engines->config;
    if (transfer_is_note(transfer)) {
        take_note(engines, transfer);
        return false;
    }
    bool is_prefetch = transfer->kind > TRANSFER_FILL;
    if (!transfer->width || (is_prefetch && config->host_integrated))
        return false;
    Job *job = alloc_uninitialised(1, sizeof *job);
    *job = (Job){.command = command,
                 .copy = {.transfer = *transfer},
                 .next_cycle = now + config_whole_cycles_of_ns(config, config->copy_latency_ns)};
    if (is_prefetch) {
        job->direction = transfer->kind == TRANSFER_PREFETCH_TO_DEVICE ? TO_DEVICE : TO_HOST;
        job->prefetch = (PagePrefetch){{transfer->to, transfer->to + transfer->width}, job->direction, now};
        job->uses_link = true;
    } else {
        plan_copy(engines, job);
    }
    size_t number = !job->uses_link ? LANE_LOCAL : config->copy_engines == 1 ? TO_DEVICE : job->direction;
    Lane *lane = &engines->lanes[number];
    *(lane->waiting ? &lane->last_waiting->next : &lane->waiting) = job;
    lane->last_waiting = job;
    engines->next_cycle = min_u64(engines->next_cycle, max_u64(now, lane_next_cycle(lane)));
    return true;
}

Cycle copy_engines_next_cycle(const CopyEngines *engines)
{
    return engines->next_cycle;
}

static uint64_t part_bytes(const CopyEngines *engines, const Job *job, bool kernels_run)
{
    const CopyProgress *copy = &job->copy;
    double cycles_per_byte = fmax(job->uses_link ? engines->host->link.cycles_per_byte : 0,
                                  fmax(job->uses_host ? engines->host_cycles_per_byte : 0,
                                       engines->traffic.dram_read_cycles * copy->reads_device +
                                           engines->traffic.dram_write_cycles * copy->writes_device));
    uint64_t bytes = (uint64_t)((kernels_run ? PART_CYCLES_BESIDE_KERNELS : PART_CYCLES) / cycles_per_byte);
    if (!kernels_run)
        bytes = max_u64(bytes, copy->bytes / MOST_PARTS);
    return min_u64((bytes / LINE_BYTES + 1) * LINE_BYTES, copy->bytes - copy->moved);
}

static bool has_more(const Job *job)
{
    return job->copy.moved < job->copy.bytes || job->prefetch.left.start < job->prefetch.left.end;
}

/* Returns when the next part may follow. */
static Cycle move_part(CopyEngines *engines, Job *job, bool kernels_run, Cycle now)
{
    if (!job->copy.bytes) {
        Cycle next = host_memory_prefetch(engines->host, &job->prefetch, now);
        return has_more(job) ? next : max_u64(next, job->prefetch.arrival);
    }
    if (copy_traffic_is_behind(&engines->traffic, &job->copy, engines->lead_parts, now))
        return now + POLL_CYCLES;
    uint64_t bytes = part_bytes(engines, job, kernels_run);
    Cycle done = copy_traffic_move(&engines->traffic, &job->copy, bytes, kernels_run, now);
    if (job->uses_link)
        done = max_u64(done, host_link_send(&engines->host->link, job->direction, bytes, now));
    if (job->uses_host) {
        port_reserve(&engines->host_processor, now, ticks_of((double)bytes * engines->host_cycles_per_byte));
        done = max_u64(done, port_free_cycle(&engines->host_processor));
    }
    return max_u64(done, now);
}

static size_t advance_lane(CopyEngines *engines, Lane *lane, Cycle now, bool kernels_run)
{
    for (Job **link = &lane->active;; link = &(*link)->next) {
        if (!*link) {
            if (!lane->idle_engines || !lane->waiting || lane->waiting->next_cycle > now)
                return NO_TRANSFER;
            lane->idle_engines--;
            *link = lane->waiting;
            lane->waiting = lane->waiting->next;
            (*link)->next = NULL;
            (*link)->copy.stream = (uint16_t)lowest_bit(~engines->used_streams);
            engines->used_streams |= bit((*link)->copy.stream);
        }
        Job *job = *link;
        while (job->next_cycle <= now && has_more(job))
            job->next_cycle = move_part(engines, job, kernels_run, now);
        if (job->next_cycle <= now && copy_traffic_is_behind(&engines->traffic, &job->copy, 0, now))
            job->next_cycle = now + POLL_CYCLES;
        if (job->next_cycle <= now) {
            size_t command = job->command;
            *link = job->next;
            lane->idle_engines++;
            engines->used_streams &= ~bit(job->copy.stream);
            free(job);
            return command;
        }
    }
}

size_t copy_engines_advance(CopyEngines *engines, Cycle now, bool kernels_run)
{
    if (now < engines->next_cycle)
        return NO_TRANSFER;
    Cycle next = NEVER;
    for (Lane *lane = engines->lanes; lane < engines->lanes + LANES; lane++) {
        size_t finished = advance_lane(engines, lane, now, kernels_run);
        if (finished != NO_TRANSFER)
            return finished;
        next = min_u64(next, lane_next_cycle(lane));
    }
    engines->next_cycle = next;
    return NO_TRANSFER;
}
