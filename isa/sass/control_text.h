/* Control bits as assemblers write them before an instruction:
 *
 *     CuAssembler   [B0----5:R-:W2:Y:S04]   waits, read counter, write counter, yield, stall
 *     maxas         21:-:3:Y:4              the same; the waits are a mask, and counters start at 1
 *
 * CuAssembler's releases before 2022 begin with the reuse flags: [R---:B0----5:R-:W2:Y:S04]. */
#ifndef SMSIM_SASS_CONTROL_TEXT_H
#define SMSIM_SASS_CONTROL_TEXT_H

#include "base/error.h"
#include "isa/sass/control.h"

typedef enum { CONTROL_TEXT_NONE, CONTROL_TEXT_CUASSEMBLER, CONTROL_TEXT_MAXAS } ControlTextKind;

typedef struct {
    ControlTextKind kind;
    size_t length;
    SassControl control;
} ControlText;

/* Reads the code that begins `line`, if one does. Returns false for one that is malformed. */
bool sass_control_text_read(const char *line, ControlText *code, Place place, SmsimError *error);

#endif
