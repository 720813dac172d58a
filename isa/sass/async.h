/* Hopper's and Blackwell's asynchronous operations, as the executor and the timing model both see them. */
#ifndef SMSIM_SASS_ASYNC_H
#define SMSIM_SASS_ASYNC_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ASYNC_NONE,
    ASYNC_UPDATE, /* of an mbarrier */
    ASYNC_TEST,
    ASYNC_TRY_WAIT,
    ASYNC_ARRIVE_AFTER_COPIES,
    ASYNC_REMOTE_STORE,
    ASYNC_BULK_LOAD,
    ASYNC_BULK_TO_PEER,
    ASYNC_BULK_STORE,
    ASYNC_BULK_REDUCE,
    ASYNC_BULK_PREFETCH,
    ASYNC_CLUSTER_ARRIVE,
    ASYNC_CLUSTER_WAIT,
    ASYNC_FREE_REGISTERS,
    ASYNC_CLAIM_REGISTERS,
    ASYNC_FILL,           /* of shared memory; its step has the bytes and the offset */
    ASYNC_CANCEL_CLUSTER, /* cluster launch control; its step has the mbarrier's offset and a mask of ranks */
    /* The rest are tcgen05's. The first four go through one queue, in order. */
    ASYNC_QUEUED_PRODUCT,
    ASYNC_QUEUED_COPY,
    ASYNC_QUEUED_SHIFT,
    ASYNC_QUEUED_COMMIT,
    ASYNC_CLAIM_COLUMNS, /* of tensor memory */
    ASYNC_FREE_COLUMNS,
    ASYNC_RELINQUISH, /* the right to claim them */
} SassAsync;

/* Operations gather in groups, which a warp closes and later waits for. */
typedef enum { GROUP_OF_COPIES, GROUP_OF_BULK_STORES, GROUP_OF_PRODUCTS, GROUP_KINDS } SassGroup;

SassAsync sass_decode_async(const char *mnemonic);

static inline bool sass_async_is_bulk(SassAsync kind)
{
    return kind >= ASYNC_BULK_LOAD && kind <= ASYNC_BULK_PREFETCH;
}

static inline bool sass_async_is_queued(SassAsync kind)
{
    return kind >= ASYNC_QUEUED_PRODUCT && kind <= ASYNC_QUEUED_COMMIT;
}

static inline bool sass_async_is_tcgen05(SassAsync kind)
{
    return kind >= ASYNC_QUEUED_PRODUCT;
}

static inline bool sass_async_polls(SassAsync kind)
{
    return kind == ASYNC_TEST || kind == ASYNC_TRY_WAIT;
}

/* In code, a shared address has its block's rank in the cluster above its offset. In a step, those bits are 0
 * for the warp's own block, and otherwise the rank plus one. */
enum { MAX_CLUSTER_BLOCKS = 16, RANK_SHIFT = 24, SHARED_OFFSET_MASK = (1 << RANK_SHIFT) - 1 };

static inline uint64_t remote_step_address(uint64_t address)
{
    return address + (1U << RANK_SHIFT);
}

enum { BULK_OUTER_AXES = 4 };

/* What a bulk copy moves: rows of global memory, without the part of its box that is out of bounds. */
typedef struct {
    uint64_t global;
    uint64_t row_bytes; /* 0 if it has no global side */
    uint64_t counts[BULK_OUTER_AXES];
    uint64_t strides[BULK_OUTER_AXES];
    uint64_t shared_bytes;
    uint64_t mbarrier; /* its offset; a copy for a pair adds PAIR_TELLS_EVEN or PAIR_TELLS_ODD */
    uint64_t ranks;    /* a mask of the blocks that get the data, and whose mbarriers are told */
} BulkTransfer;

enum { BULK_TRANSFER_WORDS = sizeof(BulkTransfer) / sizeof(uint64_t) };
enum { PAIR_TELLS_EVEN = 2 << RANK_SHIFT, PAIR_TELLS_ODD = 3 << RANK_SHIFT };

/* The block whose mbarrier is told of the data that goes to `rank`. */
static inline uint32_t bulk_told_rank(const BulkTransfer *transfer, uint32_t rank)
{
    return transfer->mbarrier & PAIR_TELLS_EVEN ? (rank & ~1U) | (transfer->mbarrier >> RANK_SHIFT & 1)
                                                : rank;
}

#endif
