/* A cost is the larger of two shares of the time: that for which the waste keeps a unit busy, and the part of
 * the warps' waits for that unit which falls to the waste. Flaws can overlap, so their costs do not add up.
 */
#include "sim/studies/detail/flaws.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/json_text.h"
#include "base/map.h"

#include <math.h>

#define LEAST_COST 0.1
#define LEAST_WASTE 0.25

typedef struct {
    const KernelResult *kernel;
    const KernelResult *code;
    const GpuConfig *gpu;
    Flaws flaws;
} Search;

typedef double (*Measure)(const Search *search, const InstructionResult *instr);

static double total(const Search *search, Measure measure)
{
    double sum = 0;
    for (size_t i = 0; i < search->code->instruction_count; i++)
        sum += measure(search, &search->code->instructions[i]);
    return sum;
}

/* The heaviest instruction of the heaviest line. Without source lines, each instruction stands alone. */
static const InstructionResult *heaviest(const Search *search, Measure measure)
{
    const KernelResult *code = search->code;
    Map numbers = {0};
    double *weights = alloc_zeroed(code->instruction_count, sizeof *weights);
    const InstructionResult **tops = alloc_zeroed(code->instruction_count, sizeof(InstructionResult *));
    size_t best = 0, count = 0;
    for (const InstructionResult *instr = code->instructions;
         instr < code->instructions + code->instruction_count; instr++) {
        uint32_t *number = map_slot(&numbers, checksum_of(instr->source_file) +
                                                  (instr->source_file[0] ? instr->source_line : instr->pc));
        *number = *number ? *number : (uint32_t)++count;
        size_t line = *number - 1;
        weights[line] += measure(search, instr);
        tops[line] = !tops[line] || measure(search, instr) > measure(search, tops[line]) ? instr : tops[line];
        best = weights[line] > weights[best] ? line : best;
    }
    const InstructionResult *found = tops[best];
    map_free(&numbers);
    free(weights);
    free(tops);
    return found;
}

static double waiting(const Search *search, Stall first, Stall second)
{
    const Counters *counters = &search->kernel->counters;
    return ratio((double)(counters->stalls[first] + counters->stalls[second]), (double)counters->warp_cycles);
}

static double share_of_sm_time(const Search *search, double cycles)
{
    return ratio(cycles, (double)search->kernel->counters.sm_active_cycles);
}

/* Takes over the evidence. */
static void add(Search *search, Flaw flaw, double cost)
{
    Flaws *flaws = &search->flaws;
    if (cost < LEAST_COST) {
        free(flaw.evidence);
        return;
    }
    flaw.percent = 100 * fmin(cost, 0.99);
    size_t place = flaws->count++;
    for (; place && flaws->all[place - 1].percent < flaw.percent; place--)
        flaws->all[place] = flaws->all[place - 1];
    flaws->all[place] = flaw;
}

static double lanes_of_a_warp(const Search *search)
{
    const Kernel *kernel = &search->kernel->kernel;
    return ratio(kernel_block_threads(kernel), kernel_block_warps(kernel));
}

/* A guard switches lanes off without a branch, and a uniform instruction has none. */
static double time_of_idle_lanes(const Search *search, const InstructionResult *instr)
{
    if (instr->is_guarded || instr->pipe == PIPE_UNIFORM || !instr->lanes)
        return 0;
    double lanes = ratio((double)instr->lanes, (double)instr->executed);
    return (double)instr->warp_cycles * fmax(0, 1 - lanes / lanes_of_a_warp(search));
}

static void look_for_divergence(Search *search)
{
    double cost = ratio(total(search, time_of_idle_lanes), (double)search->kernel->counters.warp_cycles);
    if (cost < LEAST_WASTE)
        return;
    const InstructionResult *instr = heaviest(search, time_of_idle_lanes);
    add(search,
        (Flaw){"divergence", "Divergence",
               "Give neighbouring threads the same path and the same number of rounds.",
               text_format("on average %.1f of a warp's 32 lanes run there",
                           ratio((double)instr->lanes, (double)instr->executed)),
               instr, 0},
        cost);
}

static double sectors(const Search *search, const InstructionResult *instr)
{
    (void)search;
    return (double)instr->traffic.sectors;
}

static double local_sectors(const Search *search, const InstructionResult *instr)
{
    return instr->space == SPACE_LOCAL ? sectors(search, instr) : 0;
}

static double local_passes(const Search *search, const InstructionResult *instr)
{
    return local_sectors(search, instr) > 0 ? (double)instr->traffic.passes : 0;
}

/* A spill goes to a fixed place on the stack, whose pointer is R1. */
static double indexed_sectors(const Search *search, const InstructionResult *instr)
{
    return strstr(instr->text, "[R1]") || strstr(instr->text, "[R1+") ? 0 : local_sectors(search, instr);
}

static void look_for_local_memory(Search *search)
{
    double share = ratio(total(search, local_sectors), total(search, sectors));
    if (share < LEAST_COST)
        return;
    bool is_array = total(search, indexed_sectors) > 0;
    add(search,
        (Flaw){is_array ? "local_array" : "spills",
               is_array ? "An array in local memory" : "Registers spilled to local memory",
               is_array ? "An array whose index is not known at compile time cannot be in registers. Unroll "
                          "its loops, or use shared memory."
                        : "Keep fewer values alive at once, or allow more registers with __launch_bounds__ "
                          "or -maxrregcount.",
               text_format("%.0f%% of the sectors that it loads and stores are local", 100 * share),
               heaviest(search, is_array ? indexed_sectors : local_sectors), 0},
        fmax(share * waiting(search, STALL_LONG_SCOREBOARD, STALL_LG_THROTTLE),
             share_of_sm_time(search, total(search, local_passes) * search->gpu->l1_pass_cycles)));
}

static double double_time(const Search *search, const InstructionResult *instr)
{
    bool is_double =
        instr->class == SASS_FP64 || (instr->class == SASS_CONVERT64 && strstr(instr->text, "F2F"));
    return is_double ? (double)instr->pipe_busy / TICKS_PER_CYCLE / search->gpu->sm_schedulers : 0;
}

static double widenings(const Search *search, const InstructionResult *instr)
{
    (void)search;
    return strstr(instr->text, "F2F.F64.F32") ? (double)instr->executed : 0;
}

static double narrowings(const Search *search, const InstructionResult *instr)
{
    (void)search;
    return strstr(instr->text, "F2F.F32.F64") ? (double)instr->executed : 0;
}

/* Code that means to use doubles does not keep turning floats into them and back. */
static void look_for_accidental_doubles(Search *search)
{
    double widened = total(search, widenings), narrowed = total(search, narrowings);
    if (widened == 0 || narrowed < LEAST_WASTE * widened)
        return;
    add(search,
        (Flaw){"accidental_fp64", "Arithmetic in double precision",
               "A literal such as 0.5 is a double; write 0.5f.",
               text_format("floats are made doubles and back %s times", grouped((uint64_t)narrowed).text),
               heaviest(search, double_time), 0},
        share_of_sm_time(search, total(search, double_time)));
}

static double shared_passes(const Search *search, const InstructionResult *instr)
{
    return sectors(search, instr) > 0 ? 0 : (double)instr->traffic.passes;
}

static double conflicts(const Search *search, const InstructionResult *instr)
{
    return shared_passes(search, instr) > 0 ? (double)instr->traffic.conflicts : 0;
}

static void look_for_bank_conflicts(Search *search)
{
    double wasted = total(search, conflicts), share = ratio(wasted, total(search, shared_passes));
    if (share < LEAST_WASTE)
        return;
    add(search,
        (Flaw){"bank_conflicts", "Bank conflicts", "Pad the array's rows, or swizzle the index.",
               text_format("they are %.0f%% of the passes through shared memory", 100 * share),
               heaviest(search, conflicts), 0},
        fmax(share * waiting(search, STALL_SHORT_SCOREBOARD, STALL_MIO_THROTTLE),
             share_of_sm_time(search, wasted * search->gpu->shared_pass_cycles)));
}

static double excess_sectors(const Search *search, const InstructionResult *instr)
{
    return local_sectors(search, instr) > 0 ? 0 : (double)instr->traffic.excess_sectors;
}

static void look_for_uncoalesced_accesses(Search *search)
{
    double share = ratio(total(search, excess_sectors), total(search, sectors));
    if (share < LEAST_WASTE)
        return;
    const InstructionResult *instr = heaviest(search, excess_sectors);
    const Traffic *traffic = &instr->traffic;
    const Counters *counters = &search->kernel->counters;
    add(search,
        (Flaw){
            "uncoalesced", "Uncoalesced accesses",
            "Have neighbouring lanes touch neighbouring addresses, through shared memory if need be.",
            text_format("a warp touches %.3g sectors there, where %.3g would do",
                        ratio((double)traffic->sectors, (double)instr->executed),
                        ratio((double)(traffic->sectors - traffic->excess_sectors), (double)instr->executed)),
            instr, 0},
        share * (waiting(search, STALL_LONG_SCOREBOARD, STALL_LG_THROTTLE) +
                 ratio((double)counters->stalls[STALL_DRAIN], (double)counters->warp_cycles)));
}

/* The time that SMs have no block is measured, as blocks of a last wave run faster on a GPU that is less
 * full. */
static void look_at_grid(Search *search)
{
    const KernelResult *kernel = search->kernel;
    uint64_t blocks = kernel_grid_blocks(&kernel->kernel), sms = search->gpu->gpu_sms;
    uint64_t wave = sms * kernel->occupancy.blocks_per_sm;
    double idle = 1 - ratio((double)kernel->counters.sm_active_cycles,
                            (double)sms * (double)(kernel_cycles(kernel) - kernel->launch_cycles));
    if (kernel->kernel.repeats || !wave || blocks % sms == 0)
        return;
    if (blocks < sms) {
        add(search,
            (Flaw){"small_grid", "Too small a grid",
                   "Launch more blocks, with less work or fewer threads in each.",
                   text_format("it reaches only %s of the %s SMs", grouped(blocks).text, grouped(sms).text),
                   NULL, 0},
            1 - ratio((double)blocks, (double)sms));
        return;
    }
    uint64_t unit = blocks > wave ? wave : sms;
    char *evidence = blocks > wave
                         ? text_format("the GPU holds %s blocks at once, and the last wave has only %s",
                                       grouped(wave).text, grouped(blocks % wave).text)
                         : text_format("%s blocks do not divide evenly among %s SMs", grouped(blocks).text,
                                       grouped(sms).text);
    add(search,
        (Flaw){"partial_wave", "A partial last wave",
               "Launch a multiple of the number of SMs, or many more and smaller blocks.", evidence, NULL, 0},
        fmin(idle, 1 - ratio((double)blocks, (double)(blocks + unit - blocks % unit))));
}

Flaws flaws_find(const KernelResult *kernel, const KernelResult *code, const GpuConfig *gpu)
{
    Search search = {.kernel = kernel, .code = code, .gpu = gpu};
    if (!kernel->finished || !code->instruction_count)
        return search.flaws;
    look_for_divergence(&search);
    look_for_local_memory(&search);
    look_for_accidental_doubles(&search);
    look_for_bank_conflicts(&search);
    look_for_uncoalesced_accesses(&search);
    look_at_grid(&search);
    return search.flaws;
}

char *flaw_heading(const Flaw *flaw)
{
    Text text = {0};
    text_append(&text, "%s", flaw->title);
    if (flaw->instr && flaw->instr->source_file[0])
        text_append(&text, " at %s:%u", flaw->instr->source_file, flaw->instr->source_line);
    else if (flaw->instr)
        text_append(&text, " at PC %04x", flaw->instr->pc);
    text_append(&text, ", costing about %.0f%% of its time:", flaw->percent);
    return text_take(&text);
}

json_t *flaws_json(const Flaws *flaws)
{
    json_t *all = json_array();
    for (const Flaw *flaw = flaws->all; flaw < flaws->all + flaws->count; flaw++) {
        char *heading = flaw_heading(flaw);
        char *sentence = text_format("%s %s.", heading, flaw->evidence);
        free(heading);
        json_t *object = json_pack("{ss sf so ss}", "kind", flaw->id, "percent", flaw->percent, "text",
                                   json_printable(sentence), "advice", flaw->advice);
        free(sentence);
        if (flaw->instr)
            json_object_update_new(
                object, json_pack("{so sI sI}", "file", json_printable(flaw->instr->source_file), "line",
                                  (json_int_t)flaw->instr->source_line, "pc", (json_int_t)flaw->instr->pc));
        json_array_append_new(all, object);
    }
    return all;
}

void flaws_free(Flaws *flaws)
{
    for (size_t i = 0; i < flaws->count; i++)
        free(flaws->all[i].evidence);
}
