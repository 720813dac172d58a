#include "isa/sass/function.h"

#include "base/alloc.h"
#include "base/numeric.h"

#include <string.h>

/* How many instructions or labels to look through. It bounds the work for each label of a long function. */
enum { LONGEST_PADDING = 64 };

static void drop_last_instruction(SassProgram *program)
{
    SassInstr *last = program->instrs[--program->count];
    free(last->text);
    free(last);
}

static uint32_t count_without_nops(const SassProgram *program, uint32_t count, uint32_t most_nops)
{
    while (count && most_nops-- && strcmp(program->instrs[count - 1]->opcode->name, "NOP") == 0)
        count--;
    return count;
}

/* The assembler ends a function with a branch to itself and pads it with NOPs; none of that ever runs. */
static void drop_padding(SassProgram *program)
{
    uint32_t count = count_without_nops(program, program->count, UINT32_MAX);
    if (count < 2 || strcmp(program->instrs[count - 1]->opcode->name, "BRA") != 0 ||
        program->instrs[count - 1]->guard != SASS_PT)
        return;
    uint32_t end = max_u32(count_without_nops(program, count - 1, UINT32_MAX), 1);
    const SassInstr *before = program->instrs[end - 1];
    if (before->class != SASS_BRANCH || before->guard != SASS_PT)
        return;
    while (program->count > end)
        drop_last_instruction(program);
}

static uint32_t registers_named(const SassOperand *operands, size_t count)
{
    uint32_t registers = 0;
    for (size_t i = 0; i < count; i++) {
        if (operands[i].reg < SASS_RZ)
            registers = max_u32(registers, (uint32_t)operands[i].reg + operands[i].count);
    }
    return registers;
}

void sass_function_free(SassFunction *function)
{
    for (size_t i = 0; i < function->label_count; i++)
        free(function->labels[i].name);
    free(function->labels);
    free(function->name);
    free(function->steps);
    sass_program_free(&function->program);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const SassLabel *)left)->name, ((const SassLabel *)right)->name);
}

void sass_function_add_label(SassFunction *function, const char *label)
{
    function->labels = alloc_reserve(function->labels, &function->label_capacity, function->label_count + 1,
                                     sizeof(SassLabel));
    function->labels[function->label_count++] = (SassLabel){copy_string(label), function->program.end_pc};
}

bool sass_function_has_ended(const SassFunction *function)
{
    uint32_t count = count_without_nops(&function->program, function->program.count, LONGEST_PADDING);
    if (!count)
        return false;
    const SassInstr *last = function->program.instrs[count - 1];
    if (last->guard != SASS_PT)
        return false;
    if (strcmp(last->opcode->name, "BRA") != 0)
        return strcmp(last->opcode->name, "EXIT") == 0 || strcmp(last->opcode->name, "RET") == 0;
    /* The assembler's last branch is to itself. */
    size_t label = function->label_count;
    while (label && function->label_count - label < LONGEST_PADDING &&
           function->labels[label - 1].pc > last->pc)
        label--;
    return label && function->labels[label - 1].pc == last->pc &&
           strstr(last->text, function->labels[label - 1].name);
}

void sass_function_set_shared(SassFunction *function, uint64_t section_bytes)
{
    enum { MOST_BYTES = 1 << 24 };
    uint32_t bytes = (uint32_t)min_u64(section_bytes, MOST_BYTES);
    function->shared_bytes =
        bytes - min_u32(bytes, sass_generation(function->sm_version)->driver_shared_bytes);
}

void sass_function_finish(SassFunction *function)
{
    SassProgram *program = &function->program;
    drop_padding(program);
    if (function->labels)
        qsort(function->labels, function->label_count, sizeof(SassLabel), by_name);
    for (uint32_t i = 0; i < program->count; i++) {
        const SassInstr *instr = program->instrs[i];
        function->registers =
            max_u32(function->registers, max_u32(registers_named(instr->results, instr->result_count),
                                                 registers_named(instr->sources, instr->source_count)));
    }
}

const SassLabel *sass_function_label(const SassFunction *function, const char *name)
{
    SassLabel key = {.name = (char *)name};
    return function->labels ? bsearch(&key, function->labels, function->label_count, sizeof key, by_name)
                            : NULL;
}
