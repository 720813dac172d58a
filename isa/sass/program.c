#include "isa/sass/program.h"

#include "base/alloc.h"
#include "base/input_limits.h"
#include "base/numeric.h"

#include <string.h>

uint32_t sass_program_add(SassProgram *program, const SassInstr *instr)
{
    program->instrs =
        alloc_reserve(program->instrs, &program->capacity, program->count + 1, sizeof(SassInstr *));
    SassInstr *copy = alloc_uninitialised(1, sizeof *copy);
    *copy = *instr;
    program->instrs[program->count] = copy;
    program->end_pc = max_u32(program->end_pc, instr->next_pc);
    program->text_bytes += strlen(instr->text) + (instr->traced_fields ? strlen(instr->traced_fields) : 0);
    return program->count++;
}

bool sass_program_check_size(const SassProgram *program, Place place, SmsimError *error)
{
    return input_limit_check(MOST_KERNEL_INSTRUCTIONS, program->count, place, error) &&
           input_limit_check(MOST_KEPT_TEXT_BYTES, program->text_bytes, place, error);
}

void sass_program_add_copy(SassProgram *program, const SassInstr *instr, uint32_t pc_offset)
{
    SassInstr copy = *instr;
    copy.text = copy_string(instr->text);
    copy.traced_fields = instr->traced_fields ? copy_string(instr->traced_fields) : NULL;
    copy.pc += pc_offset;
    copy.next_pc += pc_offset;
    sass_program_add(program, &copy);
}

void sass_program_free(SassProgram *program)
{
    for (uint32_t i = 0; i < program->count; i++) {
        free(program->instrs[i]->text);
        free(program->instrs[i]->traced_fields);
        free(program->instrs[i]);
    }
    free(program->instrs);
    *program = (SassProgram){0};
}

const SassOpcode *sass_opcode_or_stand_in(const char *mnemonic, uint32_t sm_version, Place place,
                                          UnknownOpcodes *unknown)
{
    static const SassOpcode stand_in = {"?", 0, 0, SASS_INT, 0};
    size_t length = strcspn(mnemonic, ".");
    const SassOpcode *opcode = sass_opcode_find(mnemonic, length, sm_version);
    if (opcode)
        return opcode;
    for (size_t i = 0; i < unknown->count; i++) {
        if (strlen(unknown->names[i]) == length && strncmp(unknown->names[i], mnemonic, length) == 0)
            return &stand_in;
    }
    if (unknown->count < MAX_UNKNOWN_OPCODES) {
        char where[1024];
        place_format(place, where, sizeof where);
        unknown->names[unknown->count] = copy_span(mnemonic, length);
        unknown->places[unknown->count++] = copy_string(where);
    }
    return &stand_in;
}

void unknown_opcodes_free(UnknownOpcodes *unknown)
{
    for (size_t i = 0; i < unknown->count; i++) {
        free(unknown->names[i]);
        free(unknown->places[i]);
    }
    unknown->count = 0;
}
