/* The part of an instruction line that is the same each time it runs: "1 R4 LDG.E 1 R2 4". */
#ifndef SMSIM_ACCELSIM_STATIC_FIELDS_H
#define SMSIM_ACCELSIM_STATIC_FIELDS_H

#include "base/line_reader.h"
#include "traces/mbarrier_steps.h"
#include "traces/workload.h"

typedef enum { TAIL_NONE, TAIL_ADDRESSES, TAIL_BULK_COPY, TAIL_MBARRIER, TAIL_BARRIER_VALUES } TailKind;

/* How to read the rest of the line, which changes each time. */
typedef struct {
    TailKind kind;
    SassAsync async;
    uint32_t width;
    uint32_t immediate;
    uint32_t listed_results;
    uint32_t listed_sources;
    MbarrierStep mbarrier; /* an amount of 0 means that a register has it */
    bool reaches_other_blocks;
} LineTail;

typedef struct {
    SassInstr instr;
    LineTail tail;
    const char *end; /* of the static part, after its last digit */
} StaticFields;

enum { MAX_BULK_BYTES = 1 << 20 };

/* Whether timing depends on it. */
static inline bool accelsim_uses_immediate(const SassInstr *instr)
{
    return instr->class == SASS_BARRIER || instr->class == SASS_COUNTER_WAIT || instr->class == SASS_SLEEP ||
           instr->async == ASYNC_FREE_REGISTERS || instr->async == ASYNC_CLAIM_REGISTERS;
}

/* On success the caller owns the instruction's text and traced fields. */
bool accelsim_decode_static_fields(const LineReader *lines, const char *cursor, uint32_t pc,
                                   uint32_t sm_version, UnknownOpcodes *unknown, StaticFields *fields);

#endif
