/* The "-key = value" lines that start a trace. */
#ifndef SMSIM_ACCELSIM_HEADER_H
#define SMSIM_ACCELSIM_HEADER_H

#include "base/line_reader.h"
#include "traces/stream.h"

typedef struct {
    uint64_t shared_base; /* the windows that generic addresses fall into; 0 if not recorded */
    uint64_t local_base;
    uint32_t tracer_version;
    bool has_source_lines;
} TraceFormat;

/* Leaves `lines` before the body. The caller frees kernel->name, whatever this returns. */
bool accelsim_read_header(LineReader *lines, Kernel *kernel, TraceFormat *format);

/* The text after "key =", or NULL if the current line is another. */
const char *accelsim_value_of(const LineReader *lines, const char *key);

/* A shared address as the code has it, with the block's rank above the offset. */
static inline uint32_t accelsim_shared_address(const TraceFormat *format, uint64_t address)
{
    return (uint32_t)(address >= format->shared_base ? address - format->shared_base : address);
}

/* Reads "1,2,3" or "(1,2,3)". */
bool accelsim_parse_triple(const char *text, uint32_t triple[3]);

#endif
