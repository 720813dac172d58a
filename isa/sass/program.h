/* A kernel's static instructions. A trace reveals them as it is read, so a program only ever grows. */
#ifndef SMSIM_SASS_PROGRAM_H
#define SMSIM_SASS_PROGRAM_H

#include "base/error.h"
#include "isa/sass/instruction.h"

typedef struct {
    SassInstr **instrs; /* each stays at its address */
    uint32_t count;
    size_t capacity;
    uint32_t end_pc;
    size_t text_bytes;
    bool has_control_bits;
    bool has_issue_hints; /* Kepler's control words, which work beside a scoreboard */
    bool has_reuse_flags;
} SassProgram;

/* Takes over the instruction's text and traced fields, and returns the instruction's index. */
uint32_t sass_program_add(SassProgram *program, const SassInstr *instr);
/* Adds a copy whose PC is moved by `pc_offset`. */
void sass_program_add_copy(SassProgram *program, const SassInstr *instr, uint32_t pc_offset);
bool sass_program_check_size(const SassProgram *program, Place place, SmsimError *error);
void sass_program_free(SassProgram *program);

enum { MAX_UNKNOWN_OPCODES = 64, MAX_MNEMONIC_LENGTH = 127 };

/* Opcodes that the table lacks, each with the place where it was first seen. */
typedef struct {
    char *names[MAX_UNKNOWN_OPCODES];
    char *places[MAX_UNKNOWN_OPCODES];
    size_t count;
} UnknownOpcodes;

/* The mnemonic's opcode. An unknown one is noted and stands in as an integer instruction. */
const SassOpcode *sass_opcode_or_stand_in(const char *mnemonic, uint32_t sm_version, Place place,
                                          UnknownOpcodes *unknown);
void unknown_opcodes_free(UnknownOpcodes *unknown);

#endif
