/* Policies: the decisions of the modelled GPU that a plug-in can take over. A plug-in is one C file that
 * defines some of these hooks and ends with SMSIM_PLUGIN. It needs no library.
 *
 * A compiled plug-in works with later releases. For that, a structure that is passed by pointer may gain
 * fields only at its end, and SMSIM_POLICY_REVISION then rises. Those that come in arrays can never change:
 * SmsimWarp, SmsimLine, SmsimParameter and SmsimCounter. Nor can the SMSIM_MAX_ sizes of arrays. */
#ifndef SMSIM_POLICY_H
#define SMSIM_POLICY_H

#include "smsim.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SMSIM_POLICY_REVISION 1

/* A PC, SM, warp or block that does not exist, such as the warp of a write-back. */
#define SMSIM_NONE UINT32_MAX
/* Addresses from here on are smsim's own, for code, constants and local memory. */
#define SMSIM_PRIVATE_ADDRESSES (UINT64_C(1) << 62)

enum {
    SMSIM_LINE_BYTES = 128,
    SMSIM_SECTOR_BYTES = 32,
    SMSIM_ALL_SECTORS = 0xf,
    SMSIM_MAX_PARAMETERS = 16,
    SMSIM_MAX_COUNTERS = 16,
    SMSIM_MAX_PREFETCHES = 32
};

/* ---- Units ---- */

typedef enum { SMSIM_GPU, SMSIM_SM, SMSIM_L2_SLICE, SMSIM_DRAM_CHANNEL } SmsimUnitKind;

/* The piece of hardware that calls a hook. All of a plug-in's hooks in one unit share its state, so a warp
 * scheduler can use what the L1 hooks of its SM have seen. Units advance in turns of many cycles, so calls
 * are in order of time only within a unit. */
typedef struct SmsimUnit {
    void *state;              /* `state_bytes` of it, zeroed; it lasts from one launch to the next */
    const double *parameters; /* in the order of the plug-in's list */
    uint64_t *counters;       /* likewise; add to them, and smsim charges that to the launch being served */
    SmsimUnitKind kind;
    uint32_t index; /* among the units of its kind */
    void *context;  /* the plug-in's */
    /* The value of a numeric key, such as unit->key(unit, "l1.size_kib"); NAN if there is none. It searches
     * by name, so call it from `start`. */
    double (*key)(const struct SmsimUnit *unit, const char *name);
} SmsimUnit;

/* ---- Warp scheduling, in an SM ---- */

#define SMSIM_ISSUE_NOTHING SIZE_MAX
enum { SMSIM_MAX_IDLE_CYCLES = 1000 };

/* Called in each cycle in which a sub-core has a warp that could issue. Returns an index into issue->warps,
 * or SMSIM_ISSUE_NOTHING to leave the cycle empty. Any other index out of range counts as the last. After
 * SMSIM_MAX_IDLE_CYCLES refusals in a row, a refusal issues the oldest warp, until the hook picks one again.
 */
typedef size_t (*SmsimScheduleHook)(SmsimUnit *unit, const SmsimIssue *issue);

/* ---- A register-file cache, in an SM ---- */

typedef struct {
    uint64_t cycle;
    uint32_t sm;
    uint32_t subcore;
    uint32_t warp_slot; /* the warp's place in its SM, below sm.max_threads / 32 */
    uint32_t pc;
    const char *pipe;       /* as in SmsimWarp */
    const uint8_t *sources; /* the general registers that are read; a 64-bit operand is two of them */
    const uint8_t *destinations;
    uint32_t source_count; /* at most 64 */
    uint32_t destination_count;
    uint64_t reused;  /* a bit for each source that the GPU's own reuse cache holds */
    bool is_new_warp; /* this is the warp's first instruction, so the slot's old values are stale */
} SmsimOperands;

/* Called for each instruction as it issues. Returns a bit for each source that needs no read of a register
 * bank. Returning `reused` gives the GPU as it is. Bits past the last source are ignored. */
typedef uint64_t (*SmsimRegisterHook)(SmsimUnit *unit, const SmsimOperands *operands);

/* ---- Caches: L1 in an SM, and L2 in a slice ---- */

typedef enum {
    SMSIM_LOAD,
    SMSIM_STORE,
    SMSIM_ATOMIC,
    SMSIM_PREFETCH /* by a prefetcher or an instruction; no warp waits for it */
} SmsimAccessKind;

/* What one instruction asks of one line. */
typedef struct {
    uint64_t cycle;
    uint64_t address; /* of the line's first byte */
    uint32_t sectors; /* a bit for each of the line's four */
    uint32_t missed;  /* those of them that are neither in the cache nor on their way; for prefetchers */
    SmsimAccessKind kind;
    uint32_t pc; /* these three are SMSIM_NONE if no warp asked, as for a copy from the host */
    uint32_t sm;
    uint32_t warp_slot;  /* as in SmsimOperands */
    bool was_prefetched; /* the first use of a line that this cache's prefetcher fetched; for prefetchers */
    uint32_t line_index; /* for L1's prefetcher: which of the instruction's lines this is, from 0 */
} SmsimAccess;

typedef enum {
    SMSIM_INSERT,           /* as the most recently used line, with the priority that the code asks for */
    SMSIM_INSERT_AS_LRU,    /* as the next to be evicted, unless it is hit first */
    SMSIM_INSERT_PROTECTED, /* as with PTX's evict_last; in L1, until a plain load hits it */
    SMSIM_BYPASS            /* the data passes through, and no line is evicted */
} SmsimInsertion;

/* Called when the cache is about to allocate a line. Only loads can bypass; for other accesses SMSIM_BYPASS
 * counts as SMSIM_INSERT_AS_LRU. Any other answer counts as SMSIM_INSERT. */
typedef SmsimInsertion (*SmsimInsertHook)(SmsimUnit *unit, const SmsimAccess *access);

typedef struct {
    uint64_t addresses[SMSIM_MAX_PREFETCHES];
    uint32_t sectors[SMSIM_MAX_PREFETCHES];
    uint32_t count;
} SmsimPrefetches;

/* Asks for these sectors of the line that holds `address`. */
static inline void smsim_prefetch(SmsimPrefetches *prefetches, uint64_t address, uint32_t sectors)
{
    if (prefetches->count < SMSIM_MAX_PREFETCHES) {
        prefetches->addresses[prefetches->count] = address;
        prefetches->sectors[prefetches->count++] = sectors;
    }
}

/* Called after each load has looked its line up, hit or miss; never for a prefetch. It may call
 * smsim_prefetch. A prefetch uses the ports, miss entries and bandwidth that a load would. It is dropped if
 * no miss entry is free or if its address is not in global memory, and it never faults. */
typedef void (*SmsimPrefetchHook)(SmsimUnit *unit, const SmsimAccess *access, SmsimPrefetches *prefetches);

/* These are SmsimReplacement's two functions, with the unit and the access. Together they take the place of
 * LRU and of the code's eviction priorities. */
typedef size_t (*SmsimEvictHook)(SmsimUnit *unit, const SmsimAccess *access, SmsimLine *lines, size_t count);
typedef void (*SmsimTouchHook)(SmsimUnit *unit, const SmsimAccess *access, SmsimLine *line, bool is_hit);

/* ---- Address mapping ---- */

/* A mapping is a function of the address and the parameters alone, so its unit has no state and its counts
 * are not kept. `place` holds the built-in answer, to be changed. Each number is taken modulo its count.
 * Lines that are given one place stay distinct. */
typedef struct {
    uint32_t slice; /* within a partition */
    uint32_t set;
    uint32_t slices;
    uint32_t sets;
    uint32_t partition; /* the home, which reads and writes the line in DRAM */
    uint32_t partitions;
} SmsimL2Place;

typedef struct {
    uint32_t channel;
    uint32_t bank;
    uint64_t row;
    uint32_t channels;
    uint32_t banks; /* of a channel */
    uint32_t row_bytes;
} SmsimDramPlace;

typedef void (*SmsimL2MapHook)(const SmsimUnit *unit, uint64_t address, SmsimL2Place *place);
typedef void (*SmsimDramMapHook)(const SmsimUnit *unit, uint64_t address, SmsimDramPlace *place);

/* ---- DRAM scheduling, in a channel ---- */

typedef struct {
    uint64_t address;
    uint64_t arrival_cycle;
    uint64_t row;
    uint32_t bank;
    uint32_t sectors; /* a bit for each */
    uint32_t pc;      /* these three as in SmsimAccess */
    uint32_t sm;
    uint32_t warp_slot;
    bool is_write;
} SmsimDramRequest;

enum { SMSIM_DRAM_QUEUE_LIMIT = 64 };

/* In a mask, bit i stands for requests[i]. */
typedef struct SmsimDramQueue {
    uint64_t cycle;
    const SmsimDramRequest *const *requests; /* oldest first */
    size_t count;                            /* from 1 to SMSIM_DRAM_QUEUE_LIMIT */
    uint64_t row_hits;                       /* the requests for the row that their bank opened last */
    /* FR-FCFS among the requests of a mask, or among all if it has none: the one that the timing rules let
     * start first, and the oldest of those. It closes no row that a request of the mask hits. */
    size_t (*first_ready)(const struct SmsimDramQueue *queue, uint64_t among);
} SmsimDramQueue;

/* Called when a channel's bus can take another request. The channel switches between reads and writes by its
 * watermarks, and shows the queue whose turn it is. Returns an index into `requests`; one out of range counts
 * as the last. The bus waits until that request can start. If the queue changes before then, the hook is
 * asked again. */
typedef size_t (*SmsimDramHook)(SmsimUnit *unit, const SmsimDramQueue *queue);

/* ---- Block placement and throttling, in the GPU's block scheduler ---- */

typedef struct {
    uint64_t cycle;
    uint64_t block;          /* in its launch, in order of dispatch */
    uint32_t launch;         /* counted from 0 */
    uint32_t position[3];    /* blockIdx */
    uint32_t grid[3];        /* gridDim */
    uint32_t warps;          /* of a block */
    uint32_t blocks_per_sm;  /* the launch's occupancy */
    uint32_t cluster_blocks; /* 0 without clusters */
    uint32_t sms;
    const uint32_t *resident; /* by SM: how many of this launch's blocks it holds */
} SmsimBlock;

/* Called for every SM when the next block or cluster would fit. Returns how many of the launch's blocks that
 * SM may hold. If the limits hold the block back, it is asked again when another ends. On an empty GPU,
 * limits that leave the block no room are ignored. */
typedef uint32_t (*SmsimThrottleHook)(SmsimUnit *unit, const SmsimBlock *block, uint32_t sm);

/* Called when the next block fits on some SM. `room` says how many more each SM can take, and `usual` is the
 * built-in choice. Returns an SM with room. Any other answer, such as SMSIM_NONE, holds the block back until
 * another ends; on an empty GPU that ends the run with an error. For a cluster, only the SMs of its GPC have
 * room, and its later blocks cannot be held back. */
typedef uint32_t (*SmsimPlaceHook)(SmsimUnit *unit, const SmsimBlock *block, const uint32_t *room,
                                   uint32_t usual);

typedef struct {
    uint64_t start_cycle;
    uint64_t end_cycle;
    uint64_t block;
    uint32_t launch;
    uint32_t sm;
    uint64_t note; /* what `block_note` returned; 0 without that hook */
} SmsimFinishedBlock;

/* The SM calls the first as a block ends, and the block scheduler then calls the second. That is how what the
 * SM's hooks have seen, such as a miss rate, reaches a throttler. */
typedef uint64_t (*SmsimBlockNoteHook)(SmsimUnit *unit, const SmsimFinishedBlock *block);
typedef void (*SmsimBlockDoneHook)(SmsimUnit *unit, const SmsimFinishedBlock *block);

/* ---- The plug-in ---- */

/* Users set it as PLUGIN.NAME. Every plug-in also has PLUGIN.enabled. */
typedef struct {
    const char *name; /* lower-case letters, digits and underscores */
    double value;     /* the default */
    double min;
    double max;
    const char *meaning;
    bool is_real; /* otherwise only whole numbers are accepted */
} SmsimParameter;

/* Results show it as PLUGIN.NAME. */
typedef struct {
    const char *name;
    const char *meaning;
} SmsimCounter;

/* Leave out what you do not need. The strings must outlive every result. */
typedef struct {
    uint32_t size;     /* sizeof(SmsimPlugin) */
    uint32_t revision; /* SMSIM_POLICY_REVISION, so that an earlier release refuses it; may be 0 */
    const char *name;
    SmsimParameter parameters[SMSIM_MAX_PARAMETERS];
    SmsimCounter counters[SMSIM_MAX_COUNTERS];
    size_t state_bytes; /* for each unit */
    void *context;
    /* Set this if the hooks write only to their unit. Otherwise the run uses one thread. */
    bool is_thread_safe;
    /* Called before a unit's first hook and after its last, for state that needs more than zeros. */
    void (*start)(SmsimUnit *unit);
    void (*finish)(SmsimUnit *unit);

    SmsimScheduleHook schedule_warp;
    SmsimRegisterHook read_registers;
    SmsimInsertHook l1_insert;
    SmsimPrefetchHook l1_prefetch;
    SmsimEvictHook l1_evict;
    SmsimTouchHook l1_touch;
    SmsimInsertHook l2_insert;
    SmsimPrefetchHook l2_prefetch;
    SmsimEvictHook l2_evict;
    SmsimTouchHook l2_touch;
    SmsimL2MapHook l2_map;
    SmsimDramMapHook dram_map;
    SmsimDramHook dram_schedule;
    SmsimThrottleHook throttle_blocks;
    SmsimPlaceHook place_block;
    SmsimBlockNoteHook block_note;
    SmsimBlockDoneHook block_done;
} SmsimPlugin;

/* Ends a plug-in's file: SMSIM_PLUGIN(.name = "mine", .l1_prefetch = prefetch); */
#define SMSIM_PLUGIN(...)                                                                                    \
    __attribute__((visibility("default"))) extern const SmsimPlugin smsim_plugin;                            \
    const SmsimPlugin smsim_plugin = {                                                                       \
        .size = sizeof(SmsimPlugin), .revision = SMSIM_POLICY_REVISION, __VA_ARGS__}

/* For a program that links the library: adds a plug-in of its own, whose parameters smsim_config_set then
 * reaches. It takes the place of an earlier one of the same name. A refused plug-in changes nothing. */
bool smsim_config_use_plugin(SmsimConfig *config, const SmsimPlugin *plugin, SmsimError *error);

#ifdef __cplusplus
}
#endif

#endif
