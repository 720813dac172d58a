/* What a file of maxas has beside its instructions: a header in comments, and names for constants and
 * registers. What only maxas can work out, such as Perl code and registers that it allocates, is refused. */
#ifndef SMSIM_SASS_MAXAS_H
#define SMSIM_SASS_MAXAS_H

#include "base/map.h"
#include "base/text.h"

typedef enum { MAXAS_IN_CODE, MAXAS_IN_COMMENT, MAXAS_IN_CONSTANTS, MAXAS_IN_REGISTERS } MaxasPart;

/* Zero-initialise it. */
typedef struct {
    char *kernel; /* of the latest header, until it is taken */
    uint32_t sm_version;
    uint32_t registers;
    uint32_t shared_bytes;
    MaxasPart part;
    bool names_registers; /* so maxas, not the file, sets the reuse flags */
    Map operands_by_name; /* an offset in `operands`, plus one, by the name's checksum */
    Text operands;
} MaxasFile;

/* Notes a line of the header, such as "# Kernel: sgemm". */
void maxas_read_comment(MaxasFile *file, const char *comment);

/* Whether the line is a tag, such as <CONSTANT_MAPPING>, or lies between two. */
bool maxas_is_markup(const MaxasFile *file, const char *code);
bool maxas_read_markup(MaxasFile *file, char *code, Place place, SmsimError *error);

/* The instruction with its names replaced, or NULL if only maxas can read it. The caller frees it. */
char *maxas_expand(const MaxasFile *file, const char *instruction, Place place, SmsimError *error);
void maxas_free(MaxasFile *file);

#endif
