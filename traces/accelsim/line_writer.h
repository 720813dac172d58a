/* Turns steps into instruction lines, as Accel-Sim's tracer would have written them. */
#ifndef SMSIM_ACCELSIM_LINE_WRITER_H
#define SMSIM_ACCELSIM_LINE_WRITER_H

#include "base/text.h"
#include "traces/stream.h"

/* The generic windows that the header names. Accel-Sim takes all between the two for shared memory. */
#define WRITTEN_SHARED_BASE 0xfe0000000000ULL
#define WRITTEN_LOCAL_BASE (WRITTEN_SHARED_BASE + ((uint64_t)MAX_CLUSTER_BLOCKS << RANK_SHIFT))

/* Zero-initialise all but the program. */
typedef struct {
    const SassProgram *program;
    bool has_clusters;
    uint32_t rank;   /* of the block being written */
    char **operands; /* each instruction's registers and opcode, once it has come up */
    uint32_t operand_count;
    bool wrote_mbarrier;
} LineWriter;

void line_writer_add(LineWriter *writer, const uint64_t *words, Text *out);
void line_writer_free(LineWriter *writer);

#endif
