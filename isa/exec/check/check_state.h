/* For the checker's own files.
 *
 * A launch has one logical clock, which advances whenever a warp tells others what it has done. Each access
 * is stamped with it. A warp knows, for each warp of its block, the time up to which that warp's accesses
 * come before its own: a vector clock. Two accesses race if one writes and neither comes before the other. */
#ifndef SMSIM_CHECK_CHECK_STATE_H
#define SMSIM_CHECK_CHECK_STATE_H

#include "base/sparse.h"
#include "isa/exec/addresses.h"
#include "isa/exec/check/check.h"

enum { WORD_BYTES = 4, WHOLE_WORD = (1 << WORD_BYTES) - 1 };

typedef struct {
    uint32_t of_warps[MAX_EXEC_WARPS];
    /* Other blocks' accesses from before this time come first, if those blocks have published them. One
     * number stands for all blocks, so a flag is not told from another. That can hide a race, and never makes
     * one. */
    uint32_t horizon;
} Knowledge;

/* The times up to which a block has made its warps' accesses known to other blocks. */
typedef struct {
    uint32_t reads[MAX_EXEC_WARPS];
    uint32_t writes[MAX_EXEC_WARPS];
} Published;

typedef enum {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_ATOMIC,   /* or a volatile store. These do not race with each other */
    TOUCH_SWAP,     /* an atomic whose loop reads the word with a plain load first */
    TOUCH_SIGNAL,   /* a write that other warps poll for, and that orders what they do next */
    TOUCH_REPEATED, /* a write of the value that another warp wrote too, so their order does not matter */
    TOUCH_COPYING,  /* an asynchronous copy that nobody has waited for */
    TOUCH_COPIED
} TouchKind;

/* One thread's access to one word. */
typedef struct {
    uint32_t time;
    uint32_t block;
    uint32_t index; /* of the instruction */
    uint16_t thread;
    uint8_t bytes; /* a mask; 0 if there was no access */
    uint8_t kind;
} Touch;

typedef struct {
    Touch latest;
    uint32_t value;
    uint8_t written;   /* a mask of bytes, for shared memory */
    bool is_undefined; /* it got an undefined value, and `value` is the instruction that first read that */
    uint8_t undefined_kind;
} WordWrites;

/* Of two different warps, so that any writer finds one that is not its own. */
typedef struct {
    Touch latest[2];
} WordReads;

typedef struct {
    SparseArray writes;
    SparseArray reads;
} History;

/* Words of shared memory that an asynchronous copy is to write. */
typedef struct {
    uint32_t first_word;
    uint32_t words;
    uint32_t group;
} Destination;

typedef struct {
    Destination *all;
    size_t count;
    size_t capacity;
} Destinations;

/* Where an undefined value came from. */
typedef struct {
    FindingKind kind;
    Touch touch;
    uint64_t address; /* or the lane that a shuffle read */
} Origin;

typedef struct UndefinedValues UndefinedValues;

typedef struct {
    Knowledge knows;
    Destinations copies;
    UndefinedValues *undefined;  /* NULL while its registers hold none */
    uint32_t syncthreads;        /* that it has reached */
    uint32_t latest_syncthreads; /* the instruction */
    bool has_fenced;             /* since its last write to shared memory */
    bool awaits_cluster;
} CheckedWarp;

typedef struct {
    Knowledge released;
    uint32_t waiting;
    Touch first; /* to arrive */
} CheckedBarrier;

typedef struct {
    Knowledge released;
    Destinations copies;
} CheckedMbarrier;

typedef struct {
    Attachment attachment;
    uint32_t number;
    History shared;
    Knowledge fenced; /* by any of its warps, for whoever reads a flag */
    Knowledge exited;
    uint32_t open_barriers;
    CheckedBarrier barriers[SASS_BARRIERS];
    /* The latest thread in the code that leads straight to the exit, and what its warp had by then. */
    Touch finisher;
    uint32_t finishers_syncthreads;
    uint32_t finishers_latest_syncthreads;
    SparseArray mbarriers; /* pointers, by offset / 8 */
    CheckedWarp warps[];
} CheckedBlock;

struct CheckedLaunch {
    Checker *checker;
    uint32_t number;
    uint32_t now;
    History global;
    SparseArray published; /* by block */
};

typedef struct Unwritten Unwritten;

struct Checker {
    Findings *findings;
    Warnings *warnings;
    Map finding_numbers;
    Map unwritten_numbers; /* by allocation's address */
    Unwritten *unwritten;
    size_t unwritten_count;
    size_t unwritten_capacity;
};

/* A warp at an instruction. */
typedef struct {
    ExecWarp *exec;
    const ExecInstr *in;
    const SassInstr *sass;
    uint32_t index;
    uint32_t lanes;
    CheckedLaunch *launch;
    CheckedBlock *block;
    CheckedWarp *warp;
    uint32_t reported;        /* a mask of the kinds of finding that it has counted */
    uint32_t undefined_lanes; /* of its result */
    Origin origin;
} Step;

static inline Touch touch_of(const Step *step, size_t lane, TouchKind kind)
{
    return (Touch){step->launch->now, step->block->number,
                   step->index,       (uint16_t)((size_t)step->exec->number * WARP_LANES + lane),
                   WHOLE_WORD,        (uint8_t)kind};
}

/* blocks.c. Each makes its record if there is none yet. */
CheckedBlock *checked_block(ExecBlock *block, const ExecLaunch *launch);
CheckedMbarrier *checked_mbarrier(CheckedBlock *block, uint32_t offset);
void history_free(History *history);

/* order.c */
bool order_comes_first(const Step *step, const Touch *earlier);
void order_release(Step *step, Knowledge *to);
void order_acquire(Step *step, const Knowledge *from);
/* To other blocks. Writes need a fence, and reads only something that others can see afterwards. */
void order_publish(Step *step, bool with_writes);
void order_acquire_from_flags(Step *step);

/* accesses.c */
void accesses_check(Step *step);
/* Checks and records a write of one word. `owner` is NULL for global memory. */
void accesses_write_word(Step *step, CheckedBlock *owner, uint64_t word, Touch touch, const uint32_t *value);

/* copies.c */
void copies_check_start(Step *step);
void copies_check_bulk(Step *step);
/* For a tcgen05.commit or a try_cancel, which tell the mbarriers that their steps name. */
void copies_check_reply(Step *step);
void copies_check_fill(Step *step);
void copies_check_remote_store(Step *step);
void copies_hand_to_mbarrier(Step *step);
void copies_end_awaited(Step *step);
void copies_end_at_mbarrier(Step *step, uint32_t offset);

/* synchronisation.c. Only the last two come after their instruction. */
void sync_check_barrier(Step *step);
void sync_check_mask(Step *step);
void sync_check_finisher(Step *step);
void sync_note_exit(Step *step);
void sync_note_mbarrier_update(Step *step);
void sync_note_mbarrier_test(Step *step, const Addresses *addresses);
void sync_open_barriers(Step *step);

/* undefined.c. Code may read unwritten memory or an absent lane, as long as it drops the value. */
void undefined_note_result(Step *step, size_t lane, Origin origin);
void undefined_follow_shuffle(Step *step);
/* The lanes in which a store's data is undefined, and why. */
uint32_t undefined_data(const Step *step, Origin *origin);
/* Reports a use, and passes the sources' state on to the results. Call it before the instruction runs. */
void undefined_follow(Step *step);

/* unwritten.c */
bool unwritten_holds(const Checker *checker, const DeviceMemory *memory, uint64_t address, uint32_t bytes);

/* reporting.c. `address` is that of the memory, for the kinds that have one. */
typedef struct {
    Touch touch;
    const char *action; /* NULL if there is no such side */
} Party;

void report_finding(Step *step, FindingKind kind, uint64_t address, Party first, Party second);

#endif
