/* The instructions in a session of cuda-gdb, as `disassemble` and `x/i` print them:
 *
 *     Dump of assembler code for function _Z5scalePf:
 *     => 0x00007fffd3259f10 <+16>:    S2R R0, SR_TID.X
 *        0x7fffd3259f20 <_Z5scalePf+32>:    MOV R3, 0x4
 *
 * All else that the session holds is skipped. */
#ifndef SMSIM_SASS_GDB_DUMP_H
#define SMSIM_SASS_GDB_DUMP_H

#include "base/line_reader.h"
#include "isa/sass/listing_line.h"

typedef struct {
    ListingLine line;
    char *text; /* which line.code begins as */
    uint64_t line_number;
    uint32_t function;
    uint32_t command; /* the prompts and headings before it */
} GdbInstruction;

typedef struct {
    GdbInstruction *instructions; /* by function, in the order in which they run */
    size_t count;
    size_t capacity;
    char **functions; /* NULL where the session names none */
    size_t function_count;
    size_t function_capacity;
} GdbDump;

bool gdb_dump_detect(const char *path);
/* Free the dump whatever this returns. */
bool gdb_dump_read(GdbDump *dump, LineReader *lines);
void gdb_dump_free(GdbDump *dump);

#endif
