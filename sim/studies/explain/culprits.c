#include "sim/studies/explain/culprits.h"

#include "base/alloc.h"
#include "base/map.h"

typedef struct {
    InstructionResult instr;
    uint64_t weight;
} Suspect;

static void add_execution(Suspect *suspect, const InstructionResult *more, uint64_t weight)
{
    Traffic *traffic = &suspect->instr.traffic;
    suspect->weight += weight;
    suspect->instr.executed += more->executed;
    *traffic = (Traffic){traffic->passes + more->traffic.passes, traffic->conflicts + more->traffic.conflicts,
                         traffic->sectors + more->traffic.sectors,
                         traffic->excess_sectors + more->traffic.excess_sectors,
                         traffic->l2_sectors + more->traffic.l2_sectors};
}

/* The caller frees the array. */
static uint64_t *weigh_instructions(const Explanation *explanation, const KernelResult *launch,
                                    const WhatIf *what_if)
{
    size_t number = (size_t)(launch - explanation->baseline->kernels);
    uint64_t *weights = alloc_zeroed(launch->instruction_count + 1, sizeof *weights);
    for (size_t i = 0; i < launch->instruction_count; i++) {
        size_t blamed = what_if->blame == BLAME_STALL
                            ? producer_of(&explanation->producers, number, i, (Stall)what_if->which)
                            : i;
        weights[blamed] += blame_weight(what_if, &launch->instructions[i]);
    }
    return weights;
}

static Suspect *gather(const Explanation *explanation, size_t kernel, const WhatIf *what_if, size_t *count)
{
    const SmsimResult *baseline = explanation->baseline;
    size_t capacity = 0;
    Suspect *suspects = alloc_reserve(NULL, &capacity, 1, sizeof *suspects);
    Map numbers = {0};
    *count = 0;
    for (const KernelResult *launch = baseline->kernels; launch < baseline->kernels + baseline->kernel_count;
         launch++) {
        if (!group_has(&explanation->kernels[kernel], launch))
            continue;
        uint64_t *weights = weigh_instructions(explanation, launch, what_if);
        for (size_t i = 0; i < launch->instruction_count; i++) {
            const InstructionResult *instr = &launch->instructions[i];
            uint32_t *number = weights[i] ? map_slot(&numbers, instr->pc) : NULL;
            if (number && *number) {
                add_execution(&suspects[*number - 1], instr, weights[i]);
            } else if (number) {
                suspects = alloc_reserve(suspects, &capacity, *count + 1, sizeof *suspects);
                suspects[(*count)++] = (Suspect){*instr, weights[i]};
                *number = (uint32_t)*count;
            }
        }
        free(weights);
    }
    map_free(&numbers);
    return suspects;
}

static int compare_places(const InstructionResult *a, const InstructionResult *b)
{
    int files = strcmp(a->source_file, b->source_file);
    uint32_t left = a->source_file[0] ? a->source_line : a->pc,
             right = b->source_file[0] ? b->source_line : b->pc;
    return files ? files : (left > right) - (left < right);
}

static int by_place_and_weight(const void *left, const void *right)
{
    const Suspect *a = left, *b = right;
    int places = compare_places(&a->instr, &b->instr),
        weights = (a->weight < b->weight) - (a->weight > b->weight);
    return places ? places : weights ? weights : (a->instr.pc > b->instr.pc) - (a->instr.pc < b->instr.pc);
}

static void offer(Culprit *culprits, size_t *count, Culprit culprit)
{
    size_t place = *count;
    for (; place > 0 && culprits[place - 1].percent < culprit.percent; place--) {
        if (place < MAX_CULPRITS)
            culprits[place] = culprits[place - 1];
    }
    if (place < MAX_CULPRITS)
        culprits[place] = culprit;
    *count = min_u64(*count + 1, MAX_CULPRITS);
}

size_t find_culprits(const Explanation *explanation, size_t kernel, const WhatIf *what_if,
                     Culprit culprits[MAX_CULPRITS])
{
    size_t count = 0, found = 0;
    Suspect *suspects = gather(explanation, kernel, what_if, &count);
    qsort(suspects, count, sizeof *suspects, by_place_and_weight);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += (double)suspects[i].weight;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double weight = 0;
        for (; end < count && compare_places(&suspects[first].instr, &suspects[end].instr) == 0; end++)
            weight += (double)suspects[end].weight;
        offer(culprits, &found,
              (Culprit){suspects[first].instr, (uint32_t)(end - first), 100 * ratio(weight, total)});
    }
    free(suspects);
    return found;
}
