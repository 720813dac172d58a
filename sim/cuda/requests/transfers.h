/* Requests that move data, or set a limit of the device. protocol.h explains the comment beside each. */
#ifndef SMSIM_CUDA_REQUESTS_TRANSFERS_H
#define SMSIM_CUDA_REQUESTS_TRANSFERS_H

#include <stdbool.h>
#include <stdint.h>

/* A range is copy.width bytes at copy.to, in one managed allocation. */
#define TRANSFER_REQUESTS(X)                                                                                 \
    X(REQUEST_COPY, serve_copy)   /* copy; order */                                                          \
    X(REQUEST_LIMIT, serve_limit) /* id: cudaLimit; value: a new one, plus one -> value */                   \
    X(REQUEST_RESET_PERSISTING, serve_reset_persisting)                                                      \
    X(REQUEST_MANAGED_RANGES, serve_managed_ranges) /* -> a ByteRange for each allocation */                 \
    X(REQUEST_HOST_TOUCHED, serve_host_touched)     /* ByteRanges */                                         \
    X(REQUEST_ADVISE, serve_advise)                 /* range; id: ADVISED_ to set; value: to clear */        \
    X(REQUEST_ADVICE, serve_advice)                 /* range -> value: the ADVISED_ of all its pages */      \
    X(REQUEST_MANAGE, serve_manage)                 /* range; id: ManagedAction; order */

/* A source or destination of 0 is the program's own memory, which smsim cannot reach. The driver then moves
 * the bytes itself, after the reply. */
typedef struct {
    uint64_t to;
    uint64_t from;
    uint64_t to_pitch;
    uint64_t from_pitch;
    uint64_t to_slice_pitch; /* bytes; these two matter only with a depth */
    uint64_t from_slice_pitch;
    uint64_t width; /* bytes, for a fill too */
    uint64_t height;
    uint64_t depth; /* 0 counts as 1 */
    uint64_t fill;
    uint8_t fill_bytes; /* of an element: 1, 2, 4 or 8; 0 counts as 1 */
    bool fills;
    bool always_waits; /* cudaDeviceSyncMemops */
    /* Timed as a copy of pageable memory. If `from` is 0, the request's payload holds the source's rows
     * without padding. */
    bool is_staged;
    bool is_registered; /* the side at address 0 is registered memory, so it is timed as pinned memory */
} Copy;

typedef struct {
    uint64_t start;
    uint64_t bytes;
} ByteRange;

/* The cudaMemAdvise settings of a page of managed memory. */
enum {
    ADVISED_READ_MOSTLY = 1,
    ADVISED_DEVICE = 2, /* the preferred location */
    ADVISED_HOST = 4,
    ADVISED_ACCESS_BY_DEVICE = 8,
    ADVISED_ACCESS_BY_HOST = 16,
    PREFETCHED_TO_DEVICE = 32,
    PREFETCHED_TO_HOST = 64,
};

typedef enum {
    MANAGED_PREFETCH_TO_DEVICE,
    MANAGED_PREFETCH_TO_HOST,
    MANAGED_DISCARD,
    MANAGED_ATTACH_TO_DEVICE,
    MANAGED_ATTACH_TO_HOST,
    MANAGED_ACTIONS
} ManagedAction;

/* CUaccessPolicyWindow */
typedef struct {
    uint64_t start;
    uint64_t bytes;
    float hit_ratio;
    uint32_t hit_property;
    uint32_t miss_property;
} AccessWindow;

#endif
