#include "sim/studies/detail/code_rows.h"

#include "base/alloc.h"
#include "base/json_text.h"

static json_t *registers_json(const SassOperand *operands, size_t count)
{
    json_t *registers = json_array();
    for (const SassOperand *operand = operands; operand < operands + count; operand++) {
        for (uint32_t i = 0; i < operand->count && !sass_is_constant_register(operand->reg); i++)
            json_array_append_new(registers, json_integer(operand->reg + i));
    }
    return registers;
}

static json_t *banks_json(const TimedInstr *instr)
{
    json_t *reads = json_array();
    for (const RegisterRead *read = instr->reads; read < instr->reads + instr->read_count; read++)
        json_array_append_new(reads, json_pack("[ii]", read->reg, read->bank));
    return reads;
}

static json_t *control_json(const TimedProgram *program, SassControl control)
{
    if (program->program->has_issue_hints)
        return json_pack("{si}", "hint", sass_hint_gap(control));
    if (!program->program->has_control_bits)
        return NULL;
    return json_pack("{si sb si si si si}", "stall", control.stall, "yield", control.yield, "write",
                     control.write_counter, "read", control.read_counter, "wait", control.wait_mask, "reuse",
                     control.reuse_mask);
}

static const char *kind_of(const SassInstr *sass)
{
    if (sass_async_is_bulk(sass->async))
        return "bulk";
    if (sass_async_is_queued(sass->async))
        return "queued";
    return sass_accesses_memory(sass) ? "memory" : sass->class == SASS_BRANCH ? "branch" : "other";
}

static void add_particulars(json_t *row, const TimedInstr *instr, StringSet *source_paths)
{
    const SassInstr *sass = instr->sass;
    if (sass->source_file && sass->source_file[0]) {
        json_set_count(row, "file",
                       string_set_add(source_paths, sass->source_file, strlen(sass->source_file)));
        json_set_count(row, "line", sass->source_line);
    }
    if (!sass_is_constant_register(sass->guard))
        json_set_count(row, "guard", sass->guard);
    if (sass->class == SASS_MMA)
        json_set_count(row, "multiplies", sass->mma.multiplies);
    if (sass_accesses_memory(sass)) {
        json_set_count(row, "lane_bytes", sass->memory.lane_bytes);
        json_set_count(row, "passes", instr->counts[0]->traffic.passes);
        json_set_count(row, "conflicts", instr->counts[0]->traffic.conflicts);
        json_set_count(row, "sectors", instr->counts[0]->traffic.sectors);
        json_set_count(row, "excess_sectors", instr->counts[0]->traffic.excess_sectors);
    }
}

static json_t *row_json(const TimedProgram *program, const TimedInstr *instr, StringSet *source_paths)
{
    const SassInstr *sass = instr->sass;
    json_t *stalls = json_array();
    uint64_t warp_cycles = 0;
    for (int stall = 0; stall < STALL_COUNT; stall++) {
        json_array_append_new(stalls, json_integer((json_int_t)instr->counts[0]->stalls[stall]));
        warp_cycles += instr->counts[0]->stalls[stall];
    }
    json_t *row = json_pack("{so ss ss so so so so so so*}", "text", json_printable(sass->text), "kind",
                            kind_of(sass), "gate", gate_name(instr->gate), "interval",
                            json_number_of((double)instr->interval / TICKS_PER_CYCLE), "stalls", stalls,
                            "writes", registers_json(sass->results, sass->result_count), "reads",
                            registers_json(sass->sources, sass->source_count), "banks", banks_json(instr),
                            "control", control_json(program, sass->control));
    json_set_count(row, "pc", instr->pc);
    json_set_count(row, "executed", instr->counts[0]->executed);
    json_set_count(row, "lanes", instr->counts[0]->thread_executed);
    json_set_count(row, "warp_cycles", warp_cycles);
    add_particulars(row, instr, source_paths);
    return row;
}

json_t *code_rows(const TimedProgram *program, StringSet *source_paths)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < program->count; i++)
        json_array_append_new(rows, row_json(program, program->instrs[i], source_paths));
    return rows;
}
