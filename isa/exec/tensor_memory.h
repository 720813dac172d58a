/* Tensor memory, and the matrices in shared memory that tcgen05 reads.
 *
 * Each block has a whole tensor memory to itself here. The timing model makes a claim wait until its SM has
 * the columns. Queued operations take effect as they issue; only their commit takes time. */
#ifndef SMSIM_EXEC_TENSOR_MEMORY_H
#define SMSIM_EXEC_TENSOR_MEMORY_H

#include "isa/exec/bulk.h"
#include "isa/sass/tcgen05.h"

enum { QUARTER_LANES = TENSOR_LANES / 4, CHUNK_BYTES = 16 };

typedef struct TensorMemory {
    uint32_t claimed; /* a mask of granules */
    /* The spare columns keep a column's cells in different sets of the host's cache. */
    uint32_t cells[TENSOR_LANES][TENSOR_COLUMNS + 16];
} TensorMemory;

/* ptxas's allocator keeps its state in the driver's share of shared memory, which the driver sets up. */
void tensor_memory_prepare_allocator(const ExecLaunch *launch, ExecBlock *block);
/* For the last warp of a block that has had tensor memory, as it exits. */
void tensor_memory_check_freed(ExecWarp *warp, const ExecInstr *in, uint32_t lane);

static inline uint32_t tensor_column(uint32_t address)
{
    return address & 0xffff;
}

/* Each quarter of the lanes is wired to one sub-core, so an address only says where in a quarter. */
static inline uint32_t tensor_lane(uint32_t address, uint32_t lane)
{
    return lane - lane % QUARTER_LANES + (lane + (address >> 16)) % QUARTER_LANES;
}

/* Faults, and returns false, unless the block has claimed that many columns from the address on. */
bool tensor_memory_has(ExecWarp *warp, const ExecInstr *in, const ExecBlock *block, uint32_t address,
                       uint32_t columns);
/* The warp's own block or, for .2CTA, the two of its pair. Returns how many, or 0 after a fault. */
size_t tensor_memory_blocks(ExecWarp *warp, const ExecInstr *in, ExecBlock *blocks[2]);
/* In each quarter, every lane but the last gets eight columns of the lane after it. */
void tensor_memory_shift(ExecWarp *warp, const ExecInstr *in, ExecBlock *block, uint32_t address);

/* A matrix descriptor of the PTX manual. A line runs along the depth, or across it if transposed. */
typedef struct {
    ExecWarp *warp;
    const ExecInstr *in;
    uint32_t start;
    uint32_t line_bytes; /* of the swizzle, or of a chunk */
    uint32_t atom_bytes; /* that the swizzle moves as one */
    uint32_t group_lines;
    uint32_t next_group;
    uint32_t next_bytes; /* from a line's first line_bytes to its next */
    uint32_t first_line;
} SharedOperand;

/* Faults, and returns false, if the descriptor is not one that is implemented. */
bool shared_operand_open(ExecWarp *warp, const ExecInstr *in, uint64_t descriptor, bool is_transposed,
                         SharedOperand *operand);

static inline const uint8_t *shared_operand_chunk(const SharedOperand *operand, const ExecBlock *block,
                                                  uint32_t line, uint32_t byte)
{
    uint32_t offset = operand->start + (line >> lowest_bit(operand->group_lines)) * operand->next_group +
                      (line & (operand->group_lines - 1)) * operand->line_bytes +
                      (byte >> lowest_bit(operand->line_bytes)) * operand->next_bytes +
                      (byte & (operand->line_bytes - 1));
    offset ^= (offset / 128 - operand->first_line) * operand->atom_bytes &
              (operand->line_bytes - operand->atom_bytes);
    const ExecLaunch *launch = operand->warp->launch;
    if (offset >= launch->shared_start && offset < launch->shared_end)
        return block->shared + offset;
    return access_locate(operand->warp, operand->in, lowest_bit(operand->warp->outcome.lanes),
                         (Access){.space = SPACE_SHARED, .address = offset, .bytes = CHUNK_BYTES});
}

#endif
