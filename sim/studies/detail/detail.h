/* What the reports on one SM draw from: for a few launches, all that the warps of one SM did in a window of
 * cycles. A launch's cycles count from when its first block can start. */
#ifndef SMSIM_DETAIL_DETAIL_H
#define SMSIM_DETAIL_DETAIL_H

#include "base/map.h"
#include "base/text.h"
#include "sim/model/sm/events.h"

#include "sim/model/stats/result.h"

#include <jansson.h>

enum {
    MAX_DETAILED_LAUNCHES = 8,
    DEFAULT_WINDOW_CYCLES = 20000,
    MAX_WINDOW_ISSUES = 30000,
    MAX_WINDOW_WAITS = 100000
};
#define NO_RECORD UINT32_MAX

/* Zeros choose the first launch of each kernel, the SM that gets its first block, and its first cycles. Of
 * more kernels than there is room for, those whose first launches took longest are kept. */
typedef struct {
    uint32_t launches[MAX_DETAILED_LAUNCHES]; /* from 0 */
    uint32_t launch_count;
    bool names_sm;
    uint32_t sm;
    Cycle first_cycle;
    Cycle cycles;
} WindowChoice;

typedef struct {
    const TimedInstr *instr; /* only until the launch ends */
    uint32_t row;            /* in the launch's code, from then on */
    uint32_t lanes;
    Cycle cycle;
    Cycle start;
    Cycle ready; /* of its result, else when it is done with its unit; NEVER if the run ended first */
    Cycle sources_read;
    GateId gate;
    uint32_t operands_late_cycles;
    uint32_t pattern; /* NO_RECORD unless it has addresses */
    uint64_t lowest_address;
    Traffic traffic;
} IssueRecord;

/* How an earlier instruction of the warp holds the next one back. */
typedef enum {
    CAUSE_NONE,
    CAUSE_GAP,
    CAUSE_RESULT,
    CAUSE_SOURCES,
    CAUSE_GROUP,
    CAUSE_ITSELF,
    CAUSE_SATURATION
} Cause;

/* Cycles in which a warp did not issue, for one reason. */
typedef struct {
    const TimedInstr *instr;
    uint32_t row;
    Stall stall;
    Cycle from;
    Cycle until;
    Cause cause;
    uint32_t producer; /* among the warp's issues, or NO_RECORD */
} WaitRecord;

typedef struct {
    uint64_t block;
    uint32_t index;
    uint32_t subcore;
    uint32_t place;
    Cycle start;
    Cycle end;
    IssueRecord *issues; /* some are from before the window, as a wait can be for them */
    size_t issue_count;
    size_t issue_capacity;
    WaitRecord *waits;
    size_t wait_count;
    size_t wait_capacity;
} WarpRecord;

/* An access's addresses, relative to its lowest, by active lane. */
typedef struct {
    uint64_t offsets[WARP_LANES];
    uint8_t passes[WARP_LANES]; /* in shared memory */
    uint32_t count;
    MemorySpace space;
} Pattern;

/* Blocks that held one of an SM's block slots, one after the other. */
typedef struct {
    uint32_t sm;
    uint32_t slot;
    uint32_t blocks;
    Cycle start;
    Cycle end;
} BlockRun;

typedef struct {
    BlockRun *runs;
    size_t count;
    size_t capacity;
    uint32_t blocks_per_run;
    Map latest_run; /* by SM and slot, from 1 */
} BlockHistory;

typedef struct {
    uint32_t number;
    char *name;
    Cycle origin;
    Cycle length; /* set when it ends */
    bool wide_banks;
    uint32_t sm; /* NO_RECORD until it has a block */
    Cycle first;
    Cycle end;
    bool is_full; /* a limit ended the window */

    WarpRecord **warps; /* in order of start */
    size_t warp_count;
    size_t warp_capacity;
    Map resident; /* by sub-core and place, from 1 */
    size_t issues;
    size_t waits;
    Cycle latest_issue;

    Pattern *patterns;
    size_t pattern_count;
    size_t pattern_capacity;
    Map pattern_by_hash;
    BlockHistory blocks;
    json_t *code;           /* NULL until the launch ends */
    KernelResult profile;   /* has only the instructions and lines, but all of them */
    StringSet source_paths; /* the rows' "file" is an index here */
} LaunchDetail;

typedef struct {
    WindowChoice choice;
    const GpuConfig *config;                          /* only during the run */
    LaunchDetail launches[2 * MAX_DETAILED_LAUNCHES]; /* with room for those that are running */
    size_t count;
    Map seen_kernels; /* by their names' checksums */
    Observer observer;
} Detail;

/* Give detail->observer to the run. The detail must not move until it is freed. */
void detail_init(Detail *detail, const WindowChoice *choice);
void detail_free(Detail *detail);

static inline const json_t *detail_row(const LaunchDetail *launch, uint32_t row)
{
    return json_array_get(launch->code, row);
}

/* The number by which the hardware and the reports know a warp on its SM. */
static inline uint32_t detail_warp_slot(const WarpRecord *warp, const GpuConfig *config)
{
    return warp->place * config->sm_schedulers + warp->subcore;
}

#endif
