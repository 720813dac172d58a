/* tcgen05, as the executor and the timing model both see it. Layouts are those of the PTX manual.
 *
 * A step of a queued product has its instruction descriptor in place of a base. That of a commit has the
 * mbarrier's offset and a mask of ranks, and that of a claim or a release a number of columns. */
#ifndef SMSIM_SASS_TCGEN05_H
#define SMSIM_SASS_TCGEN05_H

#include "isa/sass/instruction.h"

/* An address in tensor memory has the lane in its upper half, and the column in its lower. */
enum { TENSOR_LANES = 128, TENSOR_COLUMNS = 512, COLUMNS_IN_A_GRANULE = 32, TENSOR_CELL_BYTES = 4 };

/* Every product takes this much of each row of A. Dense ones take as much of each column of B. */
enum { PRODUCT_DEPTH_BYTES = 32 };

typedef struct {
    uint32_t m; /* of both SMs, for a pair */
    uint32_t n;
    bool is_sparse;
} ProductShape;

static inline ProductShape tcgen05_product_shape(uint32_t descriptor)
{
    return (ProductShape){(descriptor >> 24 & 31) * 16, (descriptor >> 17 & 63) * 8, descriptor >> 2 & 1};
}

/* Rows that leave lanes free can be repeated on them, each copy with its own part of the columns. Otherwise
 * 64 rows take half of each quarter of the lanes. */
static inline uint32_t tcgen05_column_parts(const SassInstr *instr, ProductShape shape)
{
    uint32_t rows = shape.m >> instr->on_pair;
    bool repeats = instr->mma.keeps_weights || (instr->on_pair && !shape.is_sparse);
    return !repeats ? 1 : rows == TENSOR_LANES / 2 ? 2 : rows == TENSOR_LANES / 4 ? 4 : 1;
}

/* tcgen05.cp's source. Fewer rows than tensor memory has lanes are repeated, or else go to each quarter. */
typedef struct {
    const char *modifier;
    uint32_t rows;
    uint32_t row_bytes;
} CopyShape;

CopyShape tcgen05_copy_shape(const char *mnemonic);
/* That each lane of an LDTM or STTM moves. */
uint32_t tcgen05_access_registers(const char *mnemonic);

#endif
