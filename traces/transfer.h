/* Data that moves outside kernels, and notes that tell the model where memory lies. */
#ifndef SMSIM_TRACES_TRANSFER_H
#define SMSIM_TRACES_TRANSFER_H

#include <stdbool.h>
#include <stdint.h>

/* Trace files store these numbers, so they must not change. */
typedef enum {
    TRANSFER_COPY,
    TRANSFER_FILL,
    TRANSFER_PREFETCH_TO_DEVICE,
    TRANSFER_PREFETCH_TO_HOST,
    /* The rest are notes, which take no time. */
    TRANSFER_NOTE_PINNED,
    TRANSFER_NOTE_MANAGED,
    TRANSFER_NOTE_FREED,
    TRANSFER_NOTE_ADVICE,     /* detail: an Advice */
    TRANSFER_NOTE_HOST_READ,  /* of managed memory */
    TRANSFER_NOTE_HOST_WROTE, /* also when a write cannot be ruled out */
    TRANSFER_NOTE_DISCARDED,
    TRANSFER_NOTE_SET_ASIDE, /* width: the bytes of L2 for persisting lines */
    TRANSFER_NOTE_RESET_PERSISTING,
    TRANSFER_KINDS
} TransferKind;

/* Flags in the `detail` of a copy or a fill. FROM_HOST and TO_HOST mean that this side is in the host's
 * memory, and its address is ignored. For any other side, earlier notes say which kind of memory the address
 * is in. */
enum { TRANSFER_FROM_HOST = 1, TRANSFER_TO_HOST = 2, TRANSFER_PAGEABLE = 4 };

typedef enum {
    ADVICE_READ_MOSTLY,
    ADVICE_NOT_READ_MOSTLY,
    ADVICE_PREFER_DEVICE,
    ADVICE_PREFER_HOST,
    ADVICE_PREFER_NEITHER,
    ADVICE_ACCESSED_BY_DEVICE,
    ADVICE_NOT_ACCESSED_BY_DEVICE,
    ADVICE_ATTACH_TO_HOST,
    ADVICE_ATTACH_TO_DEVICE,
    ADVICE_KINDS
} Advice;

enum { TRANSFER_NUMBERS = 8 };
#define TRANSFER_MOST_BYTES (1ULL << 40)
#define TRANSFER_ADDRESS_END (1ULL << 56)

/* Every kind but a copy or a fill applies to the `width` bytes at `to`. */
typedef union {
    struct {
        uint64_t kind;
        uint64_t to;
        uint64_t width; /* bytes */
        uint64_t detail;
        uint64_t from;
        uint64_t rows;
        uint64_t to_pitch;
        uint64_t from_pitch;
    };
    uint64_t numbers[TRANSFER_NUMBERS]; /* as a file stores it */
} Transfer;

static inline bool transfer_is_note(const Transfer *transfer)
{
    return transfer->kind >= TRANSFER_NOTE_PINNED;
}

/* The model accepts only transfers that pass this check. */
static inline bool transfer_is_valid(const Transfer *transfer)
{
    uint64_t rows = transfer->rows ? transfer->rows : 1, most_pitch = TRANSFER_MOST_BYTES / rows;
    return transfer->kind < TRANSFER_KINDS && transfer->detail < ADVICE_KINDS &&
           transfer->to < TRANSFER_ADDRESS_END && transfer->from < TRANSFER_ADDRESS_END &&
           rows <= TRANSFER_MOST_BYTES && transfer->width <= most_pitch && transfer->to_pitch <= most_pitch &&
           transfer->from_pitch <= most_pitch;
}

#endif
