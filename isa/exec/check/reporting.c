/* Turns a case into a finding, or counts it with the one at the same lines. */
#include "base/checksum.h"
#include "isa/exec/check/check_state.h"
#include "isa/exec/coordinates.h"

#include <inttypes.h>

static FindingSide side_of(const ExecLaunch *launch, Party party)
{
    const SassInstr *sass = launch->program->sass.instrs[party.touch.index];
    FindingSide side = {.action = party.action,
                        .file = sass->source_file ? copy_string(sass->source_file) : NULL,
                        .line = sass->source_line,
                        .pc = sass->pc,
                        .instruction = copy_string(sass->text)};
    split_number(party.touch.block, launch->grid, side.block);
    split_number(party.touch.thread, launch->block, side.thread);
    return side;
}

static char *location_of(const ExecLaunch *launch, FindingKind kind, uint64_t address)
{
    if (address == UINT64_MAX)
        return NULL;
    if (kind == FINDING_SHARED_RACE || kind == FINDING_UNWRITTEN_SHARED || kind == FINDING_UNFINISHED_COPY)
        return text_format("byte %" PRIu64 " of shared memory",
                           address - min_u64(address, launch->shared_start));
    if (kind == FINDING_WRONG_LANES)
        return text_format("lane %" PRIu64 ", which takes no part", address);
    if (kind != FINDING_GLOBAL_RACE && kind != FINDING_UNWRITTEN_GLOBAL)
        return NULL;
    const Allocation *found = device_memory_find(&launch->device->memory, address, 1);
    return found ? text_format("byte %" PRIu64 " of an allocation of %" PRIu64 " bytes",
                               address - found->address, found->bytes)
                 : text_format("address %#" PRIx64, address);
}

static uint64_t key_of(const ExecProgram *program, Party party)
{
    const SassInstr *sass = program->sass.instrs[party.touch.index];
    return !party.action ? 0
                         : scramble(sass->source_file ? checksum_of(sass->source_file) + sass->source_line
                                                      : sass->pc + 1);
}

void report_finding(Step *step, FindingKind kind, uint64_t address, Party first, Party second)
{
    if (step->reported >> kind & 1)
        return;
    step->reported |= 1U << kind;
    const ExecLaunch *launch = step->exec->launch;
    const ExecProgram *program = launch->program;
    Findings *findings = step->launch->checker->findings;
    /* A sum, so that either line may come first. */
    uint64_t key =
        checksum_of(program->kernel->name) + ((key_of(program, first) + key_of(program, second)) << 8) + kind;
    uint32_t *number = map_slot(&step->launch->checker->finding_numbers, key);
    if (*number || findings->count == MOST_FINDINGS) {
        ++*(*number ? &findings->all[*number - 1].count : &findings->unlisted_cases);
        return;
    }
    findings->all = alloc_reserve(findings->all, &findings->capacity, findings->count + 1, sizeof(Finding));
    Finding *finding = &findings->all[findings->count++];
    *number = (uint32_t)findings->count;
    *finding = (Finding){.kind = kind,
                         .kernel = demangle(program->kernel->name),
                         .launch = step->launch->number,
                         .location = location_of(launch, kind, address),
                         .count = 1,
                         .side_count = 1,
                         .sides = {side_of(launch, first)}};
    if (second.action)
        finding->sides[finding->side_count++] = side_of(launch, second);
}
