#include "sim/model/sm/retiming.h"

#include "base/alloc.h"
#include "sim/model/sm/units.h"

#include <string.h>

#define NOBODY UINT32_MAX

/* An instruction on one of the two GPUs. Its `issue` adds up the gaps before it. */
typedef struct {
    GateId gate;
    Pipe pipe;
    uint32_t interval_cycles;
    uint32_t latency_cycles;
    bool has_fixed_latency;
    int64_t issue;
} Timing;

typedef struct {
    Timing old;
    Timing new;
} Timings;

/* One pass over the code in order of address. */
typedef struct {
    const SassProgram *program;
    const GpuConfig *compiled_for;
    const GpuConfig *config;
    Retiming *retiming;
    Timings *timings;
    uint32_t writers[SASS_REGISTER_COUNT]; /* the latest, if stall counts cover its result */
    uint32_t pipe_users[GATE_COUNT];
} Pass;

/* What is known of the wait before one instruction. */
typedef struct {
    int64_t earliest;
    bool is_explained; /* a result or a pipe needs all of the compiler's stall count */
} Wait;

static Timing timing_on(const SassInstr *sass, const GpuConfig *config)
{
    UnitUse use = units_use_of(sass, config);
    /* The compiler spaces all memory instructions alike. */
    if (use.unit.route == ROUTE_LSU) {
        use.gate = GATE_SHARED;
        use.interval = ticks_of(config->lsu_address_cycles);
    }
    return (Timing){.gate = use.gate,
                    .pipe = use.unit.pipe,
                    .interval_cycles = (uint32_t)min_u64(use.interval / TICKS_PER_CYCLE, UINT32_MAX),
                    .latency_cycles = use.latency_cycles,
                    .has_fixed_latency = use.result_stall == STALL_WAIT};
}

static int64_t result_cycles(const Timing *writer, const Timing *reader, bool is_guard,
                             const GpuConfig *config)
{
    return (int64_t)writer->latency_cycles + (is_guard ? config->latency_guard_cycles
                                              : writer->pipe != reader->pipe
                                                  ? config->latency_cross_pipe_cycles
                                                  : 0);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* By smsim's latencies, `later` had to issue `old_need` cycles after `earlier` on the old GPU. If the
 * compiler left fewer, its own figure is the true one. So the distance only shrinks by as much as the need
 * does. */
static void keep_apart(Wait *wait, const Timings *earlier, const Timings *later, int64_t old_need,
                       int64_t new_need)
{
    int64_t distance = later->old.issue - earlier->old.issue;
    wait->is_explained |= distance <= old_need;
    wait->earliest =
        most(wait->earliest, earlier->new.issue + least(distance, old_need) - most(old_need - new_need, 0));
}

static void wait_for_register(Pass *pass, Wait *wait, uint32_t index, uint32_t reg, bool is_guard)
{
    uint32_t source = pass->writers[reg];
    if (source == NOBODY || sass_is_constant_register(reg))
        return;
    const Timings *writer = &pass->timings[source], *reader = &pass->timings[index];
    int64_t old_need = result_cycles(&writer->old, &reader->old, is_guard, pass->compiled_for);
    keep_apart(wait, writer, reader, old_need,
               result_cycles(&writer->new, &reader->new, is_guard, pass->config));
    uint32_t *held = &pass->retiming->instrs[source].held_cycles;
    int64_t overestimate = most(old_need - (reader->old.issue - writer->old.issue), 0);
    *held = (uint32_t)least(*held, most(writer->new.latency_cycles - overestimate, 1));
}

static Wait wait_before(Pass *pass, uint32_t index)
{
    const SassInstr *sass = pass->program->instrs[index];
    const Timings *timings = &pass->timings[index];
    Wait wait = {0};
    for (const SassOperand *source = sass->sources; source < sass->sources + sass->source_count; source++) {
        for (uint32_t part = 0; part < source->count; part++)
            wait_for_register(pass, &wait, index, source->reg + part, false);
    }
    wait_for_register(pass, &wait, index, sass->guard, true);
    uint32_t user = pass->pipe_users[timings->old.gate];
    if (user != NOBODY) {
        const Timings *earlier = &pass->timings[user];
        keep_apart(&wait, earlier, timings, earlier->old.interval_cycles,
                   earlier->new.gate == timings->new.gate ? earlier->new.interval_cycles : 0);
    }
    return wait;
}

/* A branch's target is not known here, and may read any result that is on its way. */
static int64_t when_results_are_safe(const Pass *pass, uint32_t index)
{
    Wait wait = {0};
    for (uint32_t reg = 0; reg < SASS_REGISTER_COUNT; reg++) {
        const Timings *writer = pass->writers[reg] == NOBODY ? NULL : &pass->timings[pass->writers[reg]];
        if (writer)
            keep_apart(&wait, writer, &pass->timings[index], writer->old.latency_cycles,
                       writer->new.latency_cycles);
    }
    return wait.earliest;
}

static uint32_t compiled_gap(const Pass *pass, const SassInstr *sass)
{
    return pass->program->has_issue_hints
               ? sass_hint_gap(sass->control)
               : sass_control_issue_gap(sass->control, config_sm_version(pass->config),
                                        pass->config->latency_drain_cycles);
}

/* A second dispatch unit can take every other instruction, if it goes to another pipe. */
static int64_t shortest_gap(const Pass *pass, uint32_t next, int64_t old_gap)
{
    const Timings *timings = pass->timings;
    bool gains_pairs = pass->config->sm_dispatch_units > pass->compiled_for->sm_dispatch_units &&
                       timings[next - 1].new.gate != timings[next].new.gate &&
                       (next < 2 || timings[next - 2].new.issue < timings[next - 1].new.issue);
    return gains_pairs ? 0 : least(old_gap, 1);
}

static int64_t branch_change(const Pass *pass, const SassInstr *sass)
{
    return sass->class == SASS_BRANCH || sass->class == SASS_BARRIER || sass->syncs
               ? (int64_t)pass->config->latency_branch_cycles - pass->compiled_for->latency_branch_cycles
               : 0;
}

static void forget_earlier_code(Pass *pass)
{
    memset(pass->writers, 0xff, sizeof pass->writers);
    memset(pass->pipe_users, 0xff, sizeof pass->pipe_users);
}

/* Sets the gap between an instruction and the next. */
static void retime_gap(Pass *pass, uint32_t index)
{
    const SassInstr *sass = pass->program->instrs[index];
    Timings *timings = &pass->timings[index], *next = timings + 1;
    int64_t gap = compiled_gap(pass, sass), earliest = 0;
    next->old.issue = timings->old.issue + gap;
    if (sass->class == SASS_BRANCH)
        earliest = when_results_are_safe(pass, index + 1);
    if (sass->class == SASS_BRANCH && sass->guard == SASS_PT)
        forget_earlier_code(pass);
    Wait wait = index + 1 < pass->program->count ? wait_before(pass, index + 1) : (Wait){0};
    if (branch_change(pass, sass))
        gap = most(gap + branch_change(pass, sass), 1);
    else if ((wait.is_explained || gap == 1) && sass->class != SASS_BRANCH)
        gap = shortest_gap(pass, index + 1, gap);
    next->new.issue = most(timings->new.issue + gap, most(earliest, wait.earliest));
    pass->retiming->instrs[index].gap_cycles = (uint32_t)(next->new.issue - timings->new.issue);
}

static bool has_become_slower(const Pass *pass, const Timings *timings)
{
    return timings->new.latency_cycles > timings->old.latency_cycles || !timings->new.has_fixed_latency ||
           pass->config->latency_cross_pipe_cycles > pass->compiled_for->latency_cross_pipe_cycles ||
           pass->config->latency_guard_cycles > pass->compiled_for->latency_guard_cycles;
}

static void note_results(Pass *pass, uint32_t index)
{
    const SassInstr *sass = pass->program->instrs[index];
    const Timings *timings = &pass->timings[index];
    bool is_counted = timings->old.has_fixed_latency && sass->control.write_counter == SASS_NO_COUNTER;
    bool is_held = is_counted && sass->result_count && has_become_slower(pass, timings);
    for (const SassOperand *result = sass->results; result < sass->results + sass->result_count; result++) {
        for (uint32_t reg = result->reg; reg < result->reg + result->count; reg++) {
            pass->writers[reg] = is_counted ? index : NOBODY;
            pass->retiming->is_held[reg] |= is_held;
        }
    }
    pass->retiming->instrs[index].held_cycles = is_held ? timings->new.latency_cycles : 0;
    bool is_spaced =
        timings->old.has_fixed_latency || timings->old.pipe == PIPE_XU || timings->old.pipe == PIPE_LSU;
    pass->pipe_users[timings->old.gate] = is_spaced ? index : NOBODY;
}

Retiming *retiming_new(const SassProgram *program, const GpuConfig *compiled_for, const GpuConfig *config)
{
    Pass pass = {.program = program,
                 .compiled_for = compiled_for,
                 .config = config,
                 .retiming = alloc_zeroed(1, sizeof(Retiming) + program->count * sizeof(RetimedInstr)),
                 .timings = alloc_zeroed(program->count + 1, sizeof(Timings))};
    pass.retiming->count = program->count;
    forget_earlier_code(&pass);
    for (uint32_t i = 0; i < program->count; i++)
        pass.timings[i] =
            (Timings){timing_on(program->instrs[i], compiled_for), timing_on(program->instrs[i], config)};
    for (uint32_t i = 0; i < program->count; i++) {
        note_results(&pass, i);
        retime_gap(&pass, i);
    }
    free(pass.timings);
    return pass.retiming;
}
