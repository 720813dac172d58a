/* What the timing model pulls from: a kernel is a static program, blocks, and one stream of steps for each
 * warp.
 *
 * A step is a header word, then for STRIDED a base and a stride, for LISTED one address a lane, or for
 * TRANSFER a BulkTransfer:
 *
 *     63          32 31    30 29   28 27          0
 *     [   lanes     ][ space ][ form ][ instruction ]
 *
 * A barrier or a sleep whose operands are in registers has them in place of the base and the stride: the
 * barrier's number and its threads, or the nanoseconds. An address may carry marks (address_marks.h). */
#ifndef SMSIM_TRACES_STREAM_H
#define SMSIM_TRACES_STREAM_H

#include "base/numeric.h"
#include "base/text.h"
#include "isa/sass/address_marks.h"
#include "isa/sass/program.h"

typedef enum { ADDRESSES_NONE, ADDRESSES_STRIDED, ADDRESSES_LISTED, ADDRESSES_TRANSFER } AddressForm;

enum { STEP_INDEX_BITS = 28, STEP_SPACE_SHIFT = 30, STEP_MAX_WORDS = 1 + WARP_LANES };

typedef struct {
    uint32_t lanes; /* active and not predicated off */
    AddressForm form;
    MemorySpace space; /* never generic once there are addresses */
    /* STRIDED: the j-th active lane has addresses[0] + j * addresses[1]. LISTED: it has addresses[j]. */
    const uint64_t *addresses;
} WarpStep;

typedef struct WarpStream {
    const uint64_t *cursor;
    const uint64_t *end;
    /* Points the cursor at more whole steps, or returns false when the warp has none left. */
    bool (*refill)(struct WarpStream *stream);
    /* If set, it is called as each step issues, and may complete the step. */
    void (*issue)(struct WarpStream *stream, uint64_t cycle);
    /* If set: whether the step that was peeked, a try_wait on an mbarrier, would fail if it issued now. */
    bool (*would_wait)(struct WarpStream *stream);
    /* If set, it is told when the asynchronous copy that issued in that cycle will be complete. */
    void (*complete_copy)(struct WarpStream *stream, uint64_t issued, uint64_t done);
    uint64_t global_base; /* to add to its global addresses; see KernelReader */
    uint32_t sm;          /* where the warp runs; the model sets these */
    uint32_t place;
} WarpStream;

static inline uint64_t step_header(uint32_t index, uint32_t lanes, AddressForm form, MemorySpace space)
{
    return (uint64_t)lanes << 32 | (uint32_t)space << STEP_SPACE_SHIFT | (uint32_t)form << STEP_INDEX_BITS |
           index;
}

static inline uint32_t step_index(uint64_t header)
{
    return (uint32_t)(header & low_bits(STEP_INDEX_BITS));
}

static inline uint32_t step_lanes(uint64_t header)
{
    return (uint32_t)(header >> 32);
}

static inline AddressForm step_form(uint64_t header)
{
    return (AddressForm)(header >> STEP_INDEX_BITS & 3);
}

static inline uint32_t step_words(uint64_t header)
{
    if (step_form(header) == ADDRESSES_NONE)
        return 1;
    if (step_form(header) == ADDRESSES_STRIDED)
        return 3;
    return 1 + (step_form(header) == ADDRESSES_LISTED ? bit_count(step_lanes(header)) : BULK_TRANSFER_WORDS);
}

/* Gives the next instruction's index in the program. Returns false when the warp has ended. */
static inline bool warp_stream_peek(WarpStream *stream, uint32_t *index)
{
    if (stream->cursor == stream->end && !stream->refill(stream))
        return false;
    *index = step_index(*stream->cursor);
    return true;
}

static inline WarpStep step_view(const uint64_t *words)
{
    return (WarpStep){step_lanes(words[0]), step_form(words[0]),
                      (MemorySpace)(words[0] >> STEP_SPACE_SHIFT & 3), words + 1};
}

/* Of the j-th active lane. */
static inline uint64_t step_address(const WarpStep *step, uint32_t j)
{
    return step->form == ADDRESSES_LISTED ? step->addresses[j] : step->addresses[0] + j * step->addresses[1];
}

/* The same lanes with addresses of their own, which go in `room`. */
static inline WarpStep step_mapped(const WarpStep *step, uint64_t (*map)(uint64_t), uint64_t room[WARP_LANES])
{
    uint32_t count = bit_count(step->lanes);
    uint64_t uneven = 0;
    room[0] = room[1] = 0;
    for (uint32_t i = 0; i < count; i++) {
        room[i] = map(step_address(step, i));
        uneven |= i > 1 ? (room[i] - room[i - 1]) ^ (room[1] - room[0]) : 0;
    }
    if (!uneven)
        room[1] = count > 1 ? room[1] - room[0] : 0;
    return (WarpStep){step->lanes, uneven ? ADDRESSES_LISTED : ADDRESSES_STRIDED, step->space, room};
}

/* Consumes the step that was peeked. Its words stay valid until the next peek, and may be in `room`. */
static inline const uint64_t *warp_stream_take(WarpStream *stream, uint64_t cycle,
                                               uint64_t room[STEP_MAX_WORDS])
{
    if (stream->issue)
        stream->issue(stream, cycle);
    const uint64_t *words = stream->cursor;
    uint32_t count = step_words(*words);
    stream->cursor += count;
    if (count == 1 || step_view(words).space != SPACE_GLOBAL || !stream->global_base)
        return words;
    room[0] = words[0];
    if (step_form(*words) == ADDRESSES_STRIDED) {
        room[1] = words[1] + stream->global_base;
        room[2] = words[2];
        return room;
    }
    for (uint32_t i = 1; i < count; i++)
        room[i] = words[i] + stream->global_base;
    return room;
}

static inline void warp_stream_skip(WarpStream *stream)
{
    uint64_t room[STEP_MAX_WORDS];
    warp_stream_take(stream, 0, room);
}

enum { MAX_BLOCK_WARPS = 64 };

typedef struct TraceBlock TraceBlock;
typedef enum { HEADWAY_MADE, HEADWAY_UNKNOWN, HEADWAY_NONE } Headway;

/* Of a source whose warps can spin for ever; see standstill.h. Watching changes no step. */
typedef struct {
    void (*set)(TraceBlock *block, bool is_on);
    /* Since it was turned on. */
    Headway (*judge)(const TraceBlock *block, uint64_t held_warps);
    void (*describe)(const TraceBlock *block, Text *text);
} BlockWatch;

struct TraceBlock {
    uint32_t id[3];
    WarpStream *warps[MAX_BLOCK_WARPS]; /* as many as the launch has; a warp may be empty */
    /* Frees the block. Call it before closing the block's reader. */
    void (*release)(struct TraceBlock *block);
    /* Set if the source follows mbarriers. The model calls it as each update that takes time reaches the one
     * at this offset: the end of a bulk copy or of a lane's cp.async, or a lane's update from another block.
     */
    void (*deliver)(struct TraceBlock *block, uint32_t offset);
    const BlockWatch *watch; /* may be NULL */
};

/* How far a kernel's warps can wait for each other, or take work from each other. Parts of this size can be
 * run alone, in any order, or left out of the timing. */
typedef enum {
    SCOPE_BLOCK,   /* warps meet only in their own block: at barriers, mbarriers and flags in shared memory */
    SCOPE_CLUSTER, /* and in the other blocks of their cluster */
    SCOPE_GRID,    /* they may poll global memory, launch kernels, or store the time or their SM's number */
} Scope;

struct UntimedBlocks;

typedef struct KernelReader {
    /* Holds every instruction of the blocks read so far. */
    const SassProgram *program;
    /* Sets *block to NULL after the last one. */
    bool (*next_block)(struct KernelReader *reader, TraceBlock **block);
    void (*close)(struct KernelReader *reader);
    /* These four are for a live kernel. The first executes blocks without timing (untimed_blocks.h). It
     * returns NULL or, if their warps spin for ever, who waits for what, which the caller frees. */
    char *(*run_blocks)(struct KernelReader *reader, const struct UntimedBlocks *blocks);
    /* Gives a second reader of the launch, whose effects and faults stay in a copy of the device, or NULL. */
    struct KernelReader *(*open_dry)(struct KernelReader *reader);
    /* The next block is then this one, which is the first of its cluster. */
    void (*seek)(struct KernelReader *reader, uint64_t block);
    /* Two launches with one key make the same steps. It is 0 if a value in memory can change them. */
    uint64_t (*steps_key)(const struct KernelReader *reader);
    /* Set by a caller that reads addresses only through warp_stream_take. Streams may then have a global
     * base. */
    bool allows_bases;
    Scope scope;
    bool only_tells_time; /* it is SCOPE_GRID only so that the times which it stores are right */
    /* Set if recorded warps repeat a wait until it ends. After this call they do not, so that the streams of
     * this block can be read outside the model, one after another. Call it for a whole cluster. */
    void (*drop_waits)(TraceBlock *block);

    /* The rest is for the model's threads. Streams are read while next_block and release run on another. */
    bool is_for_model;
    Scope stream_scope;    /* warp streams within this scope share state, and are read in a fixed order */
    bool needs_one_thread; /* streams also share state with next_block and release */
    /* Set if streams hold back their writes, output and faults until `commit`. Call `resume` before the first
     * stream is read, and again after a commit or after the host has had a turn. No stream is read meanwhile.
     */
    void (*commit)(struct KernelReader *reader);
    void (*resume)(struct KernelReader *reader, uint32_t sms);
} KernelReader;

typedef struct Workload Workload;

/* As cudaAccessProperty. */
typedef enum { PROPERTY_NORMAL, PROPERTY_STREAMING, PROPERTY_PERSISTING } AccessProperty;

/* An access policy window: how L2 treats a launch's global accesses in one range. */
typedef struct {
    uint64_t start;
    uint64_t bytes;  /* 0 if there is none */
    float hit_ratio; /* the share of the range that gets `hit`, from 0 to 1 */
    AccessProperty hit;
    AccessProperty miss;
} L2Window;

/* What a launch can ask for beyond its sizes. Zeros ask for nothing. */
typedef struct {
    uint32_t cluster[3]; /* its blocks then come cluster by cluster, in order of rank */
    uint32_t carveout;   /* the preferred share of the most shared memory, in percent, plus one */
    uint32_t wide_banks;
    L2Window window;
} LaunchChoices;

enum { STAND_IN_WORDS = 6 };

typedef struct Kernel {
    char *name;
    char *path;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_bytes;
    uint32_t registers;
    uint32_t barriers; /* named barriers that a block uses; 0 where that is not known */
    uint32_t sm_version;
    uint64_t stream;
    LaunchChoices choices;
    uint32_t repeats; /* a listing's; otherwise 0 */
    uint32_t variant; /* tells a running program's kernels of one name apart, such as Triton's; otherwise 0 */
    char *range;      /* the NVTX ranges and PyTorch's operator that it was launched in; may be NULL */
    /* A call to a closed library. It has no steps and no `open`, and the words say what it computes. */
    bool stand_in;
    uint64_t problem[STAND_IN_WORDS];

    /* The reader keeps `error` and sets it on any later failure; for a refill's, when the block is released.
     */
    KernelReader *(*open)(const struct Kernel *kernel, Workload *workload, SmsimError *error);
    const void *source;
} Kernel;

static inline uint32_t kernel_block_threads(const Kernel *kernel)
{
    return kernel->block[0] * kernel->block[1] * kernel->block[2];
}

static inline uint32_t kernel_block_warps(const Kernel *kernel)
{
    return divide_up(kernel_block_threads(kernel), WARP_LANES);
}

/* 0 in a launch without clusters. */
static inline uint32_t kernel_cluster_blocks(const Kernel *kernel)
{
    return kernel->choices.cluster[0] * kernel->choices.cluster[1] * kernel->choices.cluster[2];
}

/* Of a kernel whose code does not reach beyond its block or cluster. */
static inline Scope kernel_least_scope(const Kernel *kernel)
{
    return kernel_cluster_blocks(kernel) > 1 ? SCOPE_CLUSTER : SCOPE_BLOCK;
}

static inline uint64_t kernel_grid_blocks(const Kernel *kernel)
{
    return (uint64_t)kernel->grid[0] * kernel->grid[1] * kernel->grid[2];
}

#endif
