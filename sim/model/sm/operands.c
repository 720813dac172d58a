#include "sim/model/sm/operands.h"

enum { MAX_SHOWN_REGISTERS = 64 };

static uint32_t list_registers(const SassOperand *operands, size_t count, uint8_t *registers, uint32_t most)
{
    uint32_t listed = 0;
    for (const SassOperand *operand = operands; operand < operands + count; operand++) {
        for (uint32_t reg = operand->reg;
             reg < operand->reg + operand->count && reg < SASS_RZ && listed < most; reg++)
            registers[listed++] = (uint8_t)reg;
    }
    return listed;
}

/* An instruction with a variable latency has no timed reads, but the plug-in still sees its registers. */
static uint32_t list_sources(const TimedInstr *instr, uint8_t sources[MAX_SHOWN_REGISTERS])
{
    if (!instr->read_count)
        return list_registers(instr->sass->sources, instr->sass->source_count, sources, MAX_SHOWN_REGISTERS);
    uint32_t count = min_u32(instr->read_count, MAX_SHOWN_REGISTERS);
    for (uint32_t i = 0; i < count; i++)
        sources[i] = instr->reads[i].reg;
    return count;
}

OUT_OF_LINE Cycle operands_read_through_hook(Sm *sm, Warp *warp, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    Subcore *subcore = warp->subcore;
    uint8_t sources[MAX_SHOWN_REGISTERS], destinations[SASS_RZ];
    SmsimOperands operands = {
        .cycle = now,
        .sm = sm->index,
        .subcore = subcore->index,
        .warp_slot = warp->stream->place,
        .pc = instr->pc,
        .pipe = pipe_name(instr->pipe),
        .sources = sources,
        .destinations = destinations,
        .source_count = list_sources(instr, sources),
        .destination_count =
            list_registers(instr->sass->results, instr->sass->result_count, destinations, SASS_RZ),
        .reused = register_file_look_up_reuse(&subcore->registers, instr, warp->reuse_owner),
        .is_new_warp = !warp->has_read_registers,
    };
    warp->has_read_registers = true;
    uint64_t cached = policy_read_registers(sm->policies, &operands, sm_counters(sm, warp->block));
    return register_file_read_banks(&subcore->registers, instr, cached, now);
}
