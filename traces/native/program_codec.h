/* A static program in a trace. It is stored as its source gave it, as text, so that later releases decode it
 * with what they know. */
#ifndef SMSIM_NATIVE_PROGRAM_CODEC_H
#define SMSIM_NATIVE_PROGRAM_CODEC_H

#include "base/bytes.h"
#include "base/text.h"
#include "isa/sass/program.h"

void program_write(Bytes *out, const SassProgram *program, uint32_t sm_version);
/* `source_files` comes to own the file names. Damage sets in->failed; only a program over a limit is an
 * error. */
bool program_read(ByteCursor *in, SassProgram *program, StringSet *source_files, UnknownOpcodes *unknown,
                  Place place, SmsimError *error);

#endif
