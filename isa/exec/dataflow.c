#include "isa/exec/dataflow.h"

#include "base/text.h"

static SassOperand predicate_operand(Predicate predicate)
{
    return (SassOperand){.reg = (uint16_t)(SASS_P0 + predicate.index), .count = 1};
}

Dataflow dataflow_of(const ExecProgram *program, uint32_t index)
{
    const SassInstr *sass = program->sass.instrs[index];
    const ExecInstr *in = &program->code[index];
    Dataflow flow = {.source_count = sass->source_count};
    memcpy(flow.sources, sass->sources, sizeof sass->sources);
    for (const SassOperand *result = sass->results; result < sass->results + sass->result_count; result++) {
        if (result->reg < SASS_P0 || result->reg > SASS_UPT)
            flow.results[flow.result_count++] = *result;
    }
    for (size_t i = 0; i < COUNT_OF(in->predicate_results); i++) {
        if (in->predicate_results[i].index != PREDICATE_SINK)
            flow.results[flow.result_count++] = predicate_operand(in->predicate_results[i]);
    }
    for (size_t i = 0; i < COUNT_OF(in->predicates); i++)
        flow.sources[flow.source_count++] = predicate_operand(in->predicates[i]);
    /* These move any of the predicates at once, and R2P leaves the others as they were. */
    bool sets_all = ends_with(sass->opcode->name, "R2P") || ends_with(sass->opcode->name, "R2UP");
    if (sets_all || ends_with(sass->opcode->name, "P2R") || ends_with(sass->opcode->name, "P2UR")) {
        SassOperand all = {.reg = sass->opcode->name[0] == 'U' ? SASS_UP0 : SASS_P0,
                           .count = SASS_PT - SASS_P0};
        flow.sources[flow.source_count++] = all;
        flow.results[flow.result_count] = all;
        flow.result_count += sets_all;
    }
    return flow;
}
