#include "sim/model/gpu/code_profile.h"

#include "base/alloc.h"
#include "base/files.h"
#include "isa/sass/statement.h"

enum { HOT_INSTRUCTIONS = 5 };

static int by_pc(const void *left, const void *right)
{
    const InstructionResult *a = left;
    const InstructionResult *b = right;
    return a->pc != b->pc ? (a->pc > b->pc) - (a->pc < b->pc) : strcmp(a->text, b->text);
}

static int by_warp_cycles(const void *left, const void *right)
{
    const InstructionResult *a = left;
    const InstructionResult *b = right;
    return a->warp_cycles != b->warp_cycles
               ? (a->warp_cycles < b->warp_cycles) - (a->warp_cycles > b->warp_cycles)
               : by_pc(a, b);
}

static int by_line(const void *left, const void *right)
{
    const InstructionResult *a = left;
    const InstructionResult *b = right;
    int files = strcmp(path_base_name(a->source_file), path_base_name(b->source_file));
    return files ? files : (a->source_line > b->source_line) - (a->source_line < b->source_line);
}

static char *printable_copy(const char *text)
{
    char *copy = copy_string(text);
    text_make_printable(copy);
    return copy;
}

static void keep_lines(KernelResult *result, InstructionResult *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, by_line);
    size_t lines = 0;
    for (size_t i = 0; i < count; i++)
        lines += rows[i].source_file[0] && (!lines || by_line(&rows[i], &rows[i - 1]) != 0);
    if (!lines)
        return;
    result->lines = alloc_uninitialised(lines, sizeof(LineResult));
    for (const InstructionResult *row = rows; row < rows + count; row++) {
        if (!row->source_file[0])
            continue;
        if (!result->line_count || by_line(row, row - 1) != 0) {
            char *path = printable_copy(row->source_file);
            result->lines[result->line_count++] =
                (LineResult){.path = path, .file = path_base_name(path), .line = row->source_line};
        }
        LineResult *line = &result->lines[result->line_count - 1];
        line->executed += row->executed;
        line->warp_cycles += row->warp_cycles;
        line->code_checksum += sass_mnemonic_checksum(row->text);
    }
}

void code_profile_keep(KernelResult *result, const TimedProgram *program, bool all)
{
    InstructionResult *rows = alloc_uninitialised(program->count, sizeof *rows);
    for (uint32_t i = 0; i < program->count; i++) {
        const TimedInstr *instr = program->instrs[i];
        rows[i] = (InstructionResult){.pc = instr->pc,
                                      .source_line = instr->sass->source_line,
                                      .source_file =
                                          (char *)(instr->sass->source_file ? instr->sass->source_file : ""),
                                      .text = instr->sass->text,
                                      .executed = instr->counts[0]->executed,
                                      .lanes = instr->counts[0]->thread_executed,
                                      .is_guarded = !sass_is_constant_register(instr->sass->guard),
                                      .space = instr->sass->memory.space,
                                      .class = instr->class,
                                      .pipe = instr->pipe,
                                      .pipe_busy = instr->counts[0]->executed * instr->busy_time,
                                      .traffic = instr->counts[0]->traffic};
        for (int stall = 0; stall < STALL_COUNT; stall++) {
            rows[i].stalls[stall] = instr->counts[0]->stalls[stall];
            rows[i].warp_cycles += instr->counts[0]->stalls[stall];
        }
    }
    keep_lines(result, rows, program->count);
    qsort(rows, program->count, sizeof *rows, all ? by_pc : by_warp_cycles);
    result->instruction_count = all ? program->count : min_u32(program->count, HOT_INSTRUCTIONS);
    /* Shrinking `rows` in place would leave a gap in the heap for each launch. */
    result->instructions = alloc_uninitialised(result->instruction_count, sizeof *rows);
    for (size_t i = 0; i < result->instruction_count; i++) {
        result->instructions[i] = rows[i];
        result->instructions[i].text = printable_copy(rows[i].text);
        result->instructions[i].source_file = printable_copy(path_base_name(rows[i].source_file));
    }
    free(rows);
}
