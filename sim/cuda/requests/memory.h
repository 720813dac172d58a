/* Requests about allocations. protocol.h explains the comment beside each. */
#ifndef SMSIM_CUDA_REQUESTS_MEMORY_H
#define SMSIM_CUDA_REQUESTS_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#define MEMORY_REQUESTS(X)                                                                                   \
    X(REQUEST_ALLOCATE, serve_allocate)     /* id: kind; value: bytes -> value: address */                   \
    X(REQUEST_FREE, serve_free)             /* value: address */                                             \
    X(REQUEST_DESCRIBE, serve_describe)     /* value: address -> Described */                                \
    X(REQUEST_FREE_BYTES, serve_free_bytes) /* -> bytes */                                                   \
    X(REQUEST_CHARGE, serve_charge)         /* value: signed bytes */                                        \
    X(REQUEST_RESERVE, serve_reserve)       /* id: log2 of the alignment; value: bytes -> value: address */  \
    X(REQUEST_UNRESERVE, serve_unreserve)   /* value: address */                                             \
    X(REQUEST_BACK, serve_back)             /* an AddressRun */                                              \
    X(REQUEST_UNBACK, serve_unback)         /* value: address; order */                                      \
    X(REQUEST_FINISHED, serve_finished)     /* commands -> a byte for each: 1 if it has finished */          \
    X(REQUEST_SET_RUNS, serve_set_runs)     /* AddressRuns: a reservation, then its usable parts */          \
    X(REQUEST_ALIAS, serve_alias)           /* value: the memory's first address; an AddressRun */

/* As MemoryKind. */
enum { KIND_DEVICE, KIND_PINNED, KIND_MANAGED, KIND_NONE };

/* As MemoryRun. */
typedef struct {
    uint64_t address;
    uint64_t bytes;
} AddressRun;

typedef struct {
    AddressRun whole;
    uint64_t kind;
} Described;

#endif
