/* Each key has a kernel that it must move, in the direction that its line of help implies. */
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"
#include "tests/support/transfer_cases.h"

/* Without fixed costs, short kernels show a change clearly. */
#define PLAIN "gpu.sms=1 gpu.launch_cycles=0 block.launch_cycles=1 tlb.miss_ns=0"
#define LEAST_SLOWDOWN 1.02

typedef struct {
    const char *listing;
    uint32_t warps;
    uint32_t repeat;
    uint32_t blocks;
    uint32_t copies;     /* of the listing in the code */
    char *(*make)(void); /* an input that is no listing */
} ProbeKernel;

#define RATE(opcode, sources)                                                                                \
    {                                                                                                        \
        FOUR(opcode, sources), 16, 50                                                                        \
    }
#define CHAIN(listing)                                                                                       \
    {                                                                                                        \
        listing, 1, 200                                                                                      \
    }
#define MANY(listing)                                                                                        \
    {                                                                                                        \
        listing, 16, 30                                                                                      \
    }
#define GRID(listing)                                                                                        \
    {                                                                                                        \
        listing, 16, 10, 8                                                                                   \
    }

#define FFMAS RATE("FFMA", "R0, R1, RZ")
#define IADDS RATE("IADD3", "R0, R1, RZ")
#define IMADS RATE("IMAD", "R0, R1, RZ")
#define HFMAS RATE("HFMA2", "R0, R1, RZ")
#define DFMAS RATE("DADD", "R0, R2")
#define HMMAS RATE("HMMA.16816.F32", "R0, R4, RZ")
#define HMMA_CHAIN CHAIN("HMMA.16816.F32 R8, R0, R4, R8\n")
#define ONE_BANK MANY("FFMA R8, R0, R2, R4\nFFMA R10, R6, R12, R14\n")
#define LONE_MIX                                                                                             \
    CHAIN("FADD R8, R0, R1\nIADD3 R9, R2, R3, RZ\nFADD R10, R0, R1\nIADD3 R11, R2, R3, RZ\n"                 \
          "FADD R12, R0, R1\nIADD3 R13, R2, R3, RZ\nFADD R14, R0, R1\nIADD3 R15, R2, R3, RZ\n")
#define SLOW_CHAIN "DADD R2, R2, R6\nDADD R2, R2, R6\nDADD R2, R2, R6\nFADD R1, R2, R1\n"
#define WGMMA(n) "HGMMA.64x" #n "x16.F32 R24, R4, gdesc[UR4], R24"
#define WGMMA_WAIT "WARPGROUP.DEPBAR.LE gsb0, 0x0\n"
#define SHARED_LOADS RATE("LDS", "[R0]")
#define SHARED_CHAIN(stride) CHAIN("LDS R0, [R0] // stride=" #stride "\n")
#define CONFLICTS(stride) RATE("LDS", "[R0] // stride=" #stride)
#define HITS(stride) RATE("LDG.E", "[R0.64] // stride=" #stride)
#define HIT_CHAIN CHAIN("LDG.E R0, [R0.64]\n")
#define MISS_CHAIN                                                                                           \
    {                                                                                                        \
        "LDG.E R0, [R0.64] // stream\n", 1, 50                                                               \
    }
#define PAGE_CHAIN CHAIN("LDG.E.STRONG.GPU R0, [R0.64] // stride=4096\n")
#define L2_READS GRID(FOUR("LDG.E.128.STRONG.GPU", "[R0.64]"))
#define L2_WRITES GRID("STG.E.128 [R0.64], R4\n")
#define READS GRID("LDG.E.128 R8, [R0.64] // stream\n")
#define SCATTERED_READS GRID("LDG.E R8, [R0.64] // stream stride=2048\n")
#define WRITES GRID("STG.E.128 [R0.64], R4 // stream\n")
#define LIGHT_COPY                                                                                           \
    {                                                                                                        \
        "LDG.E.128 R8, [R8.64] // stream\nSTG.E.128 [R2.64], R12 // stream\n", 1, 100                        \
    }
#define COPY GRID("LDG.E.128 R8, [R0.64] // stream\nSTG.E.128 [R2.64], R12 // stream\n")
#define SLOW_BLOCKS                                                                                          \
    {                                                                                                        \
        "MUFU.RCP R0, R0\n", 1, 20, 16                                                                       \
    }
#define CODE(kib)                                                                                            \
    {                                                                                                        \
        "FADD R8, R0, R1\nIADD3 R9, R0, R1, RZ\n", 1, 4, 1, (kib)*32                                         \
    }
#define MADE(function)                                                                                       \
    {                                                                                                        \
        .make = function                                                                                     \
    }

#define WIDE_PORTS                                                                                           \
    "interconnect.sm_read_bytes_per_cycle=512 interconnect.sm_write_bytes_per_cycle=512 "                    \
    "interconnect.sm_header_cycles=0 "
#define EIGHT_SMS "gpu.sms=8 "
#define TWO_PARTITIONS EIGHT_SMS "l2.partitions=2 "
#define SMALL_L2 EIGHT_SMS "l2.size_kib=64 "
#define ONE_CHANNEL "dram.channels=1 dram.bandwidth_gbs=100 "
#define SLOW_CHANNEL SMALL_L2 "l2.miss_entries=4 dram.channels=1 dram.bandwidth_gbs=32 "
#define SLOW_TURNS SLOW_CHANNEL "l2.write_back=at-once dram.write_to_read_ns=500 "
#define WITH_WGMMA "tensor.warpgroup_queue_entries=4 tensor.fp16_fma_per_core=1024 "

static char *blocks_with_shared(uint32_t bytes, const char *body)
{
    return write_file("blocks.traceg", TRACE(((TraceLaunch){.blocks = 8, .shared_bytes = bytes}), body));
}

static char *slow_blocks_of_9_kib(void)
{
    return blocks_with_shared(9 * 1024, repeated("1 R0 MUFU.RCP 1 R0 0 0\n", 100));
}

/* A chain of loads that goes round `lines` addresses. */
static char *walk(uint32_t lines, uint64_t step)
{
    Text body = {0};
    for (uint32_t i = 0; i < 8 * lines; i++)
        text_append(&body, "1 R0 LDG.E 1 R0 4 1 0x%llx 4 0\n", 0x40000000ULL + i % lines * step);
    return write_file("walk.traceg", ONE_WARP(keep(text_take(&body))));
}

static char *walk_8_kib(void)
{
    return walk(64, 128);
}

static char *walk_read_only(void)
{
    return write_file("walk.traceg", replaced(read_file(walk_8_kib(), NULL), "LDG.E", "LDG.E.CONSTANT"));
}

static char *walk_scattered_lines(void)
{
    return walk(24, 37 * 4096 + 128);
}

static char *two_streams(void)
{
    const char *body = repeated("1 R0 MUFU.RCP 1 R0 0 0\n", 100);
    write_file("streams/kernel-1.traceg", TRACE((TraceLaunch){.stream = 1}, body));
    write_file("streams/kernel-2.traceg", TRACE((TraceLaunch){.stream = 2}, body));
    return scratch_path("streams");
}

static char *walk_after_a_copy(void)
{
    walk_8_kib();
    return write_file("kernelslist.g", "MemcpyHtoD,0x0000000040000000,8192\nwalk.traceg\n");
}

/* One instruction with the given stall count and the yield flag set, that waits on no counter. */
static char *with_stall_count(unsigned stall)
{
    return write_file(
        "control.sass",
        formatted(".headerflags @\"EF_CUDA_SM86\"\n%s",
                  repeated(formatted("FADD R8, R0, R1; /* 0x0000000000000000 */\n/* 0x%016llx */\n",
                                     (0x7e0ULL | stall) << 41),
                           100)));
}

static char *stalls_of_10(void)
{
    return with_stall_count(10);
}

static char *drains(void)
{
    return with_stall_count(0);
}

/* Chained loads of 4 KiB of constants, 32 bytes apart. */
static char *constant_table(void)
{
    Text text = {0};
    for (uint32_t i = 0; i < 512; i++)
        text_append(&text, "LDC R0, c[0x3][R0+0x%x] // stride=0\n", i % 128 * 32);
    return write_file("constants.sass", keep(text_take(&text)));
}

typedef struct {
    const char *key;
    const char *slow;
    const char *fast;
    ProbeKernel kernel;
    const char *also; /* settings for both runs */
} KeyCase;

static const KeyCase sm_cases[] = {
    {"gpu.sms", "1", "2", {FOUR("FFMA", "R0, R1, RZ"), 16, 50, 2}},
    {"gpu.launch_cycles", "2000", "1000", FFMAS},
    {"gpu.max_concurrent_kernels", "1", "2", MADE(two_streams)},
    {"block.launch_cycles", "200", "100", SLOW_BLOCKS, "sm.max_blocks=1"},
    {"block.dispatch_interval_cycles", "100", "1", SLOW_BLOCKS},
    {"block.warp_launch_cycles", "100", "1", FFMAS},
    {"sm.max_threads", "128", "256", SLOW_BLOCKS},
    {"sm.max_blocks", "4", "8", SLOW_BLOCKS},
    {"sm.registers", "4096", "8192", MADE(slow_blocks_of_9_kib)},
    {"sm.register_granularity", "2048", "256", MADE(slow_blocks_of_9_kib), "sm.registers=8192"},
    {"sm.schedulers", "2", "4", FFMAS},
    /* An active set of one warp cannot hide a latency. */
    {"sm.scheduler_policy", "two-level", "gto", MANY("FFMA R0, R0, R1, RZ\n"),
     "sm.active_warps=1 latency.fp32_cycles=8"},
    {"sm.active_warps", "1", "4", MANY("FFMA R0, R0, R1, RZ\n"),
     "sm.scheduler_policy=two-level latency.fp32_cycles=8"},
    {"sm.dispatch_units", "1", "2", LONE_MIX,
     "sm.int32_lanes=128 sm.register_banks=16 icache.buffer_entries=8"},
    {"sm.issue_cycles", "2", "1", FFMAS},
    {"sm.dependences", "control-bits", "scoreboard", MADE(stalls_of_10)},
    {"sm.register_banks", "2", "8", ONE_BANK},
    {"sm.register_bank_map", "modulo", "kepler", MANY(FOUR("FFMA", "R0, R4, RZ")),
     "sm.register_banks=4 sm.reuse_cache=false"},
    {"sm.operand_collectors", "1", "4", MANY("FFMA R8, R0, R2, R4\nFFMA R9, R1, R3, R5\n"),
     "sm.reuse_cache=false sm.register_read_cycles=1"},
    {"sm.register_read_cycles", "1", "3", MANY("FFMA R8, R0, R2, R4\nFFMA R9, R1, R3, R5\n"),
     "sm.reuse_cache=false"},
    {"sm.reuse_cache", "false", "true", RATE("FFMA", "R0.reuse, R2.reuse, R4.reuse")},
    {"sm.fp32_lanes", "64", "128", FFMAS},
    {"sm.fp32_split", "true", "false", IMADS},
    {"sm.int32_lanes", "32", "64", IADDS},
    {"sm.light_alu_lanes", "0", "128", RATE("MOV", "R0")},
    {"sm.int32_pipe", "fma", "alu", MANY(FOUR("IADD3", "R0, R1, RZ") FOUR("IMAD", "R0, R1, RZ"))},
    {"sm.compare_rate", "0.5", "1", RATE("SEL", "R0, R1, P0")},
    {"sm.shift_rate", "0.5", "1", RATE("SHF.L.U32", "R0, R1, RZ")},
    {"sm.imad_pipe", "xu", "fma", IMADS},
    {"sm.imad_rate", "0.5", "1", IMADS},
    {"sm.wide_imad_rate", "0.5", "1", RATE("IMAD.WIDE", "R0, R1, RZ")},
    {"sm.wide_imad_issue_cycles", "8", "1", RATE("IMAD.WIDE", "R0, R1, RZ")},
    {"sm.fp64_rate", "0.5", "1", DFMAS},
    {"sm.fp16_lanes", "32", "64", HFMAS},
    {"sm.fp16_pipe", "fma", "own", MANY(FOUR("HFMA2", "R0, R1, RZ") FOUR("IMAD", "R0, R1, RZ"))},
    {"sm.fp64_lanes", "2", "4", DFMAS},
    /* A lone warp can use all of a shared unit, but only its own quarter of a divided one. */
    {"sm.fp64_shared", "false", "true", CHAIN(FOUR("DADD", "R0, R2"))},
    {"sm.popcount_lanes", "8", "32", RATE("POPC", "R0")},
    {"sm.sfu_lanes", "8", "16", RATE("MUFU.RCP", "R0")},
    {"sm.uniform_lanes", "32", "64", MANY("UMOV UR4, 0x1\nUMOV UR5, 0x1\n")},
    {"sm.branch_lanes", "8", "64", MANY("BRA 0x0\n")},
    {"sm.special_lanes", "8", "64", RATE("S2R", "SR_CTAID.X")},
    {"sm.special_shared", "false", "true", CHAIN(FOUR("S2R", "SR_CTAID.X")), "sm.special_lanes=4"},
    {"latency.int32_cycles", "8", "4", CHAIN("IADD3 R0, R0, R1, RZ\n")},
    {"latency.fp32_cycles", "8", "4", CHAIN("FADD R0, R0, R1\n")},
    {"latency.imad_cycles", "8", "4", CHAIN("IMAD R0, R0, R1, RZ\n")},
    {"latency.fp16_cycles", "10", "5", CHAIN("HADD2 R0, R0, R1\n")},
    {"latency.fp64_cycles", "96", "48", CHAIN("DADD R0, R0, R2\n")},
    {"latency.uniform_cycles", "8", "4", CHAIN("UIADD3 UR4, UR4, 0x1, URZ\n")},
    {"latency.cross_pipe_cycles", "4", "1", CHAIN("IADD3 R0, R0, R1, RZ\nFADD R0, R0, R1\n")},
    {"latency.guard_cycles", "18", "9", CHAIN("ISETP.GE.AND P0, PT, R0, R1, PT\n@P0 IADD3 R0, R0, R1, RZ\n")},
    {"latency.sfu_cycles", "30", "15", CHAIN("MUFU.RCP R0, R0\n")},
    {"latency.special_register_cycles", "40", "20", CHAIN("S2R R0, SR_TID.X\nIADD3 R1, R0, R0, RZ\n")},
    {"latency.special_to_uniform_cycles", "20", "0", CHAIN("S2UR UR4, SR_CTAID.X\nMOV R1, UR4\n")},
    {"latency.shuffle_cycles", "44", "22", CHAIN("SHFL.BFLY PT, R0, R0, 0x1, 0x1f\n")},
    {"latency.branch_cycles", "40", "20", CHAIN("BRA 0x0\n")},
    {"latency.taken_branch_cycles", "40", "20", CHAIN("NOP\nBRA 0x0\n")},
    {"latency.reconvergence_cycles", "40", "20", CHAIN("BSYNC B0\nNOP\n")},
    {"latency.barrier_cycles", "44", "22", MANY("BAR.SYNC 0x0\n")},
    {"latency.block_fence_cycles", "44", "22", CHAIN("MEMBAR.SC.CTA\n")},
    {"latency.drain_cycles", "90", "45", MADE(drains), "sm.dependences=control-bits"},
    {"tensor.cores", "4", "8", HMMAS},
    {"tensor.fp16_fma_per_core", "128", "256", HMMAS},
    {"tensor.fp32_accumulate_rate", "0.5", "1", HMMAS},
    {"tensor.mma_sync_rate", "0.5", "1", HMMAS},
    {"tensor.fp64_fma_per_core", "8", "16", RATE("DMMA.884", "R0, R2, RZ")},
    {"tensor.least_cycles", "64", "4", HMMAS},
    {"tensor.base_latency_cycles", "60", "30", HMMA_CHAIN},
    {"tensor.step_latency_cycles", "40", "20", HMMA_CHAIN},
    /* With room in the queue, the warp's own arithmetic overlaps the products. */
    {"tensor.warpgroup_queue_entries",
     "1",
     "8",
     {WGMMA(128) "\n" WGMMA(128) "\n" WGMMA(128) "\n" WGMMA(128) ", gsb0\n" SLOW_CHAIN SLOW_CHAIN WGMMA_WAIT,
      1, 20},
     WITH_WGMMA},
    {"tensor.warpgroup_least_cycles", "40", "20", {WGMMA(8) "\n", 4, 100}, WITH_WGMMA},
    {"tensor.warpgroup_latency_cycles", "128", "64", {WGMMA(8) ", gsb0\n" WGMMA_WAIT, 4, 100}, WITH_WGMMA},
    {"texture.units", "2", "4", RATE("TEX", "R0")},
    {"texture.latency_cycles", "180", "90", CHAIN("TEX R0, R0\n")},
    {"icache.buffer_entries", "1", "3", LONE_MIX},
    {"icache.fetch_cycles", "8", "2", LONE_MIX},
    {"icache.l0_size_kib", "4", "16", CODE(8), "icache.l0_prefetch_lines=0"},
    {"icache.l0_prefetch_lines", "0", "8", CODE(8), "icache.l0_size_kib=4"},
    {"icache.l1_size_kib", "4", "16", CODE(8), "icache.l0_size_kib=1 icache.l1_prefetch_lines=0"},
    {"icache.l1_latency_cycles", "40", "20", CODE(8), "icache.l0_size_kib=4 icache.l0_prefetch_lines=0"},
    {"icache.l1_prefetch_lines", "0", "32", CODE(8), "icache.launch_prefetch_kib=0"},
    {"icache.launch_prefetch_kib", "0", "16", CODE(8)},
    /* A loop a little larger than an LRU cache misses everywhere if there is one set, and only in the sets
     * that overflow if there are many. */
    {"icache.ways", "64", "1", CODE(9), "icache.l0_size_kib=8 icache.l0_prefetch_lines=0"},
    {"constant.size_kib", "2", "8", MADE(constant_table)},
    {"constant.line_bytes", "32", "128", MADE(constant_table)},
    {"constant.latency_cycles", "52", "26", MADE(constant_table)},
    {"constant.miss_cycles", "160", "80", MADE(constant_table)},
    {"constant.parameters_from_l2", "true", "false", CHAIN("MOV R1, c[0x0][0x28]\n")},
};

static const KeyCase memory_cases[] = {
    {"lsu.lanes", "8", "16", SHARED_LOADS},
    {"lsu.shuffle_lanes", "8", "32", MANY(FOUR("SHFL.BFLY PT,", "R0, 0x1, 0x1f"))},
    {"lsu.queue_entries", "1", "8", {FOUR("LDS", "[R0] // stride=128") SLOW_CHAIN, 1, 50}},
    {"lsu.address_cycles", "16", "4", SHARED_LOADS},
    {"lsu.register_bytes_per_cycle", "16", "64", RATE("LDS.128", "[R0]")},
    {"lsu.release_cycles", "22", "11", CHAIN("STS [R0], R1\nMOV R1, R2\n")},
    {"lsu.pass_latency_cycles", "4", "2", SHARED_CHAIN(32)},
    {"lsu.replay_cycles", "10", "0", SHARED_CHAIN(8)},
    {"lsu.shuffle_passes", "4", "1", MANY(FOUR("SHFL.BFLY PT,", "R0, 0x1, 0x1f"))},
    {"shared.size_kib", "32", "100", MADE(slow_blocks_of_9_kib)},
    {"shared.carveouts_kib", "96", "0", MADE(walk_8_kib), "l1.size_kib=100 shared.reserved_bytes=0"},
    {"shared.adapts_carveout", "false", "true", MADE(walk_8_kib), "l1.size_kib=104"},
    {"shared.reserved_bytes", "16384", "0", MADE(slow_blocks_of_9_kib)},
    {"shared.granularity_bytes", "32768", "128", MADE(slow_blocks_of_9_kib)},
    {"shared.banks", "32", "33", CONFLICTS(128)},
    {"shared.bank_bytes", "4", "8", CONFLICTS(32)},
    /* At this stride each lane has a wide bank of its own, but two share a narrow one. */
    {"shared.bank_mode", "4-byte", "wide", CONFLICTS(264), "shared.bank_bytes=8 shared.pass_cycles=4"},
    {"shared.pass_cycles", "2", "1", CONFLICTS(32)},
    {"shared.latency_cycles", "46", "23", SHARED_CHAIN(4)},
    {"shared.atomic_passes", "4", "2", MANY("ATOMS.ADD R8, [R0], R1 // stride=0\n")},
    {"l1.size_kib", "4", "16", MADE(walk_8_kib), "l1.unified=false"},
    {"l1.unified", "true", "false",
     MANY(FOUR("LDS", "[R0] // stride=32") "LDG.E R24, [R2.64] // stride=64\n")},
    {"l1.caches_global", "false", "true", HIT_CHAIN},
    {"l1.ways", "1", "32", MADE(walk_scattered_lines), "l1.unified=false l1.size_kib=4"},
    {"l1.fetch_bytes", "32", "128", {"LDG.E R0, [R0.64] // stream stride=1\n", 1, 64}},
    {"l1.read_only_kib", "4", "16", MADE(walk_read_only), "l1.read_only_loads=true"},
    {"l1.read_only_loads", "true", "false", CHAIN("LDG.E.CONSTANT R0, [R0.64]\n"), "l1.read_only_kib=48"},
    {"l1.latency_cycles", "66", "33", HIT_CHAIN},
    {"l1.pass_cycles", "4", "1", HITS(4)},
    {"l1.request_cycles", "8", "0", HITS(4)},
    {"l1.banked", "true", "false", HITS(128)},
    {"l1.transfer_bytes", "32", "128", {"STG.E [R0.64], R4\n" FOUR("LDS", "[R2] // stride=16"), 16, 20}},
    {"l1.tags_per_pass", "1", "4", HITS(132)},
    {"l1.store_merge_cycles", "0", "100", GRID("STG.E [R0.64], R4 // stride=12\n")},
    {"l1.misses_in_order",
     "true",
     "false",
     {"LDG.E R0, [R0.64] // stream\n", 8, 100},
     "l2.partitions=2 interconnect.partition_latency_cycles=2000"},
    {"l1.stores_drop_pending_lines", "true", "false",
     CHAIN("LDG.E R8, [R0.64]\nSTG.E.U8 [R0.64], R4\nFADD R9, R8, R8\n")},
    {"l1.local_write_back", "false", "true", GRID("STL [R1], R4 // stride=0\n")},
    {"interconnect.sm_header_cycles", "8", "2", L2_WRITES},
    {"interconnect.partition_write_bytes_per_cycle", "32", "512", L2_WRITES, TWO_PARTITIONS},
    {"l2.dirty_fraction", "0.1", "1", WRITES, SLOW_CHANNEL "l2.size_kib=1024"},
    {"l2.fp64_atomic_cycles", "16", "4", GRID("RED.E.ADD.F64.RN [R0.64], R4\n")},
    {"l2.float_atomic_repeat_cycles", "6", "3", GRID("RED.E.ADD.F32.FTZ.RN [R0.64], R4 // stride=0\n")},
    {"dram.ecc_block_bytes", "128", "0", READS, "dram.channels=1 dram.bandwidth_gbs=8"},
    {"profiler.replays", "false", "true", {"LDG.E R0, [R0.64] // stream\n", 1, 4}, "tlb.miss_ns=500"},
    {"profiler.dirty_kib", "1024", "0", READS, SLOW_CHANNEL "l2.size_kib=512"},
    {"l1.max_pending_requests", "16", "256", READS},
    {"interconnect.sm_read_bytes_per_cycle", "32", "64", L2_READS},
    {"interconnect.sm_write_bytes_per_cycle", "32", "64", L2_WRITES},
    {"interconnect.tpc_bytes_per_cycle", "32", "128", L2_READS, EIGHT_SMS},
    {"interconnect.gpc_bytes_per_cycle", "32", "128", L2_READS, EIGHT_SMS},
    {"gpu.sms_per_tpc", "4", "1", L2_READS, EIGHT_SMS},
    {"gpu.gpcs", "1", "4", L2_READS, EIGHT_SMS "interconnect.gpc_bytes_per_cycle=128"},
    /* DRAM keeps its own time, so a faster clock counts more cycles. */
    {"gpu.clock_mhz", "2000", "1000", MISS_CHAIN},
    {"interconnect.die_bytes_per_cycle", "8", "512", READS, TWO_PARTITIONS "gpu.dies=2"},
    {"interconnect.die_latency_cycles",
     "400",
     "100",
     {"LDG.E R0, [R0.64] // stream stride=128\n", 1, 50},
     TWO_PARTITIONS "gpu.dies=2"},
    {"interconnect.partition_bytes_per_cycle", "32", "512", L2_READS, TWO_PARTITIONS},
    {"interconnect.partition_latency_cycles",
     "300",
     "150",
     {"LDG.E R0, [R0.64] // stream stride=128\n", 1, 50},
     TWO_PARTITIONS},
    {"tlb.entries",
     "8",
     "256",
     {"LDG.E.STRONG.GPU R0, [R0.64] // stride=1048576\n", 1, 10},
     "tlb.miss_ns=500 tlb.entry_mib=1 tlb.l1_entry_kib=4"},
    {"tlb.entry_mib", "1", "32", {"LDG.E R0, [R0.64] // stream stride=32768\n", 1, 10}, "tlb.miss_ns=500"},
    {"tlb.walkers",
     "1",
     "32",
     {"LDG.E R0, [R0.64] // stride=1048576\n", 1, 1},
     "tlb.miss_ns=500 tlb.entry_mib=1"},
    {"tlb.l1_entries", "4", "32", PAGE_CHAIN, "tlb.l1_miss_cycles=100 tlb.l1_entry_kib=4"},
    {"tlb.l1_entry_kib", "4", "2048", PAGE_CHAIN, "tlb.l1_miss_cycles=100"},
    {"tlb.l1_miss_cycles", "100", "10", PAGE_CHAIN, "tlb.l1_entry_kib=4"},
    {"l2.miss_entries", "1", "64", READS, EIGHT_SMS},
    {"l2.write_back", "at-once", "on-eviction", L2_WRITES, EIGHT_SMS ONE_CHANNEL "l2.miss_entries=4"},
    {"tlb.miss_ns", "1000", "500", HIT_CHAIN},
    {"l2.size_kib", "4", "16", MADE(walk_8_kib), "l1.caches_global=false l2.slices=1"},
    {"l2.max_clock_mhz", "800", "1600", L2_READS},
    {"l2.min_clock_mhz", "0", "100000", L2_READS},
    {"l2.link_has_own_port", "false", "true", READS,
     TWO_PARTITIONS "l2.bytes_per_cycle=32 l2.slice_bytes_per_cycle=0.1"},
    /* Half of the lines are a trip away. */
    {"l2.partitions", "2", "1", {"LDG.E R0, [R0.64] // stream stride=128\n", 1, 50}, EIGHT_SMS},
    {"l2.coherent_copies", "false", "true", CHAIN("LDG.E.STRONG.GPU R0, [R0.64] // stride=4096\n"),
     TWO_PARTITIONS},
    {"l2.slices", "2", "32", GRID("RED.E.ADD [R0.64], R4\n"), EIGHT_SMS},
    {"l2.ways", "1", "32", MADE(walk_scattered_lines), "l1.caches_global=false l2.slices=1 l2.size_kib=4"},
    {"l2.latency_cycles", "400", "200", MISS_CHAIN},
    {"l2.sm_clock_cycles", "0", "100", MISS_CHAIN, "l2.max_clock_mhz=500"},
    {"l2.bytes_per_cycle", "128", "1024", L2_READS, EIGHT_SMS},
    {"l2.slice_bytes_per_cycle", "32", "64", GRID(FOUR("LDG.E.128.STRONG.GPU", "[R0.64]")),
     EIGHT_SMS "l2.slice_interleave_bytes=1048576"},
    {"l2.fetch_bytes", "32", "128", {"LDG.E R0, [R0.64] // stream stride=1\n", 1, 64}},
    {"l2.slice_interleave_bytes", "1048576", "256", L2_READS, EIGHT_SMS},
    {"l2.partition_interleave_bytes", "1048576", "4096", L2_READS,
     TWO_PARTITIONS "interconnect.partition_bytes_per_cycle=4096 l2.slices=2 l2.bytes_per_cycle=128"},
    {"l2.store_header_cycles", "16", "1", L2_WRITES, EIGHT_SMS},
    {"l2.atomic_cycles", "2", "1", GRID("RED.E.ADD [R0.64], R4 // stride=0\n")},
    {"l2.filled_by_copies", "false", "true", MADE(walk_after_a_copy)},
    {"dram.bandwidth_gbs", "224", "448", READS, EIGHT_SMS},
    /* At one bandwidth, more channels bring more banks to open rows in. */
    {"dram.channels", "1", "16", SCATTERED_READS, EIGHT_SMS},
    {"dram.interleave_bytes", "1048576", "512", READS, EIGHT_SMS},
    {"dram.latency_ns", "330", "165", MISS_CHAIN},
    {"dram.banks", "2", "16", SCATTERED_READS, ONE_CHANNEL},
    {"dram.row_bytes", "2048", "16384", SCATTERED_READS, ONE_CHANNEL},
    {"dram.row_cycle_ns", "90", "45", SCATTERED_READS, ONE_CHANNEL},
    {"dram.overhead_fraction", "0.5", "0", READS, EIGHT_SMS},
    {"dram.ecc_write_bursts", "4", "0", WRITES, SLOW_CHANNEL},
    {"dram.scheduler", "fcfs", "frfcfs", READS, SLOW_CHANNEL},
    {"dram.read_queue_entries", "1", "64", READS, SLOW_CHANNEL},
    {"dram.write_queue_entries", "2", "64", COPY, SLOW_CHANNEL},
    {"dram.write_high_fraction", "0.02", "1", LIGHT_COPY, SLOW_TURNS "dram.write_low_fraction=0"},
    {"dram.write_low_fraction", "0.25", "0", LIGHT_COPY, SLOW_TURNS "dram.write_high_fraction=0.25"},
    {"dram.writes_when_idle", "true", "false", LIGHT_COPY, SLOW_TURNS},
    {"dram.refresh", "all-bank", "none", READS, SLOW_CHANNEL},
    {"dram.standard", "lpddr4", "gddr6", SCATTERED_READS, ONE_CHANNEL},
    {"dram.bank_groups", "4", "1", READS,
     SLOW_CHANNEL "dram.read_queue_entries=1 dram.banks=1 dram.row_bytes=65536"},
    {"dram.precharge_ns", "400", "15", SCATTERED_READS, ONE_CHANNEL},
    {"dram.activate_to_read_ns", "100", "15", MISS_CHAIN},
    {"dram.activate_to_write_ns", "400", "10", WRITES, SLOW_CHANNEL},
    {"dram.activate_gap_ns", "20", "4", SCATTERED_READS, ONE_CHANNEL},
    {"dram.group_activate_gap_ns", "80", "4", SCATTERED_READS, ONE_CHANNEL},
    {"dram.four_activates_ns", "80", "16", SCATTERED_READS, ONE_CHANNEL},
    {"dram.read_to_data_ns", "50", "14", MISS_CHAIN},
    {"dram.write_to_data_ns", "200", "4", COPY, SLOW_CHANNEL},
    {"dram.standard_access_ns", "0", "30", MISS_CHAIN},
    {"dram.read_to_precharge_ns", "100", "2", SCATTERED_READS, ONE_CHANNEL},
    {"dram.write_recovery_ns", "400", "15", WRITES, SLOW_CHANNEL},
    {"dram.bus_turn_ns", "200", "2", COPY, SLOW_CHANNEL},
    {"dram.write_to_read_ns", "200", "5", COPY, SLOW_CHANNEL},
    {"dram.group_write_to_read_ns", "200", "5", COPY, SLOW_CHANNEL},
    {"dram.refresh_interval_ns", "500", "5000", READS, SLOW_CHANNEL "dram.refresh=all-bank"},
    {"dram.refresh_ns", "500", "100", READS, SLOW_CHANNEL "dram.refresh=all-bank"},
    {"dram.bank_refresh_ns", "1000", "50", MISS_CHAIN},
    {"ideal.banks", "false", "true", CONFLICTS(128)},
    {"ideal.coalescing", "false", "true", HITS(128)},
};

typedef struct {
    const char *key;
    const char *slow;
    const char *fast;
    const char *kernel;
} ProgramCase;

/* Their kernels are in probes.cu. */
static const ProgramCase hopper_cases[] = {
    {"mbarrier.latency_cycles", "300", "30", "copy"},
    {"mbarrier.patience_cycles", "2000", "1000", "wait_in_vain"},
    {"tma.queue_entries", "1", "32", "copy_and_work"},
    {"tma.interval_cycles", "128", "32", "copy"},
    {"tma.latency_cycles", "400", "100", "copy"},
    {"tma.request_cycles", "16", "1", "copy"},
    {"tma.row_cycles", "200", "0", "copy_rows"},
    {"tma.max_pending_requests", "8", "512", "copy"},
    {"cluster.latency_cycles", "400", "200", "read_neighbour"},
    {"cluster.bytes_per_cycle", "0.2", "20", "read_neighbour"},
    {"cluster.barrier_cycles", "800", "200", "read_neighbour"},
    {"cluster.multicast_cycles", "800", "200", "multicast"},
};

/* Their kernels are in blackwell_probes.cu. */
static const ProgramCase blackwell_cases[] = {
    {"tcgen05.memory_columns", "512", "1024", "hold_columns"},
    {"tcgen05.load_latency_cycles", "80", "40", "load"},
    {"tcgen05.load_bytes_per_cycle", "32", "256", "load"},
    {"tcgen05.queue_entries", "1", "32", "multiply_and_work"},
    {"tcgen05.operand_bytes_per_cycle", "32", "128", "multiply"},
    {"tcgen05.pair_operand_rate", "0.25", "1", "multiply_on_pair"},
    {"tcgen05.least_cycles", "100", "18", "multiply"},
    {"tcgen05.commit_cycles", "600", "60", "multiply"},
    {"tcgen05.pair_commit_cycles", "600", "0", "multiply_on_pair"},
    {"cluster.cancel_cycles", "800", "200", "cancel"},
};

/* Their cases and steps are in tests/programs/transfers.cu. */
static const struct {
    const char *key;
    const char *slow;
    const char *fast;
    const char *name;
    const char *step;
} transfer_cases[] = {
    {"host.link_latency_ns", "800", "400", "mapped", "chase on host"},
    {"host.pageable_gbs", "4", "8", "copies", "pageable"},
    {"copy.engines", "1", "2", "copies", "both ways"},
    {"copy.latency_ns", "8000", "1000", "copies", "pinned"},
    {"managed.demand_paging", "true", "false", "migration", "after a read"},
    {"managed.fault_ns", "40000", "20000", "migration", "after a read"},
    {"managed.block_ns", "20000", "10000", "migration", "after a read"},
    {"managed.batch_faults", "1", "256", "migration", "first"},
    {"managed.prefetch_percent", "100", "1", "migration", "first"},
    {"l2.persisting_fraction", "0", "0.5", "persisting", "persisting"},
    {"l2.max_window_mib", "0", "1", "persisting", "persisting"},
    {"graph.launch_ns", "3000", "1000", "graphs", "graph"},
    {"graph.kernel_ns", "2000", "1000", "graphs", "graph"},
    {"graph.conditional_ns", "4000", "1000", "graphs", "condition"},
};

/* What a program is told, where an H100 says otherwise. */
static const struct {
    const char *key;
    const char *value;
    const char *told;
} told_cases[] = {
    {"gpu.description", "Paper GPU", "name Paper GPU"},
    {"gpu.compute_capability", "9.1", "version 9.1,"},
    {"host.integrated", "true", "integrated 1,"},
    {"host.link_gbs", "0.1", "a megabyte in 10 ms"},
    {"gpu.stream_priorities", "3", " priorities to -2,"},
    {"dram.size_gib", "3", " 3 GiB,"},
    {"dram.bus_bits", "96", " 96 bits,"},
    {"cluster.max_blocks", "0", "clusters 0,"},
};

#define ONLY_A_LABEL "gpu.validation"
/* It needs a program of its own: see the suite device_launch. */
#define TESTED_APART "gpu.device_launch_ns"
/* These do not simply slow a kernel down: see the suites dies, seeds and power_limit. */
#define OF_STUDIES "<gpu.dies><l2.page_placement><block.die_batch><gpu.seed><gpu.power_limit_w>"

/* The suite energy tries each. */
static bool is_of_energy(const char *key)
{
    return starts_with(key, "energy.") || starts_with(key, "power.") || strstr(key, "pj");
}

Test(every_key, has_a_case_here)
{
    Text names = {0};
    for (size_t i = 0; i < COUNT_OF(sm_cases); i++)
        text_append(&names, "<%s>", sm_cases[i].key);
    for (size_t i = 0; i < COUNT_OF(memory_cases); i++)
        text_append(&names, "<%s>", memory_cases[i].key);
    for (size_t i = 0; i < COUNT_OF(hopper_cases); i++)
        text_append(&names, "<%s>", hopper_cases[i].key);
    for (size_t i = 0; i < COUNT_OF(blackwell_cases); i++)
        text_append(&names, "<%s>", blackwell_cases[i].key);
    for (size_t i = 0; i < COUNT_OF(told_cases); i++)
        text_append(&names, "<%s>", told_cases[i].key);
    for (size_t i = 0; i < COUNT_OF(transfer_cases); i++)
        text_append(&names, "<%s>", transfer_cases[i].key);
    const char *covered =
        formatted("%s<%s><%s>" OF_STUDIES, (char *)keep(text_take(&names)), ONLY_A_LABEL, TESTED_APART);
    for (const ConfigKey *key = config_keys; key < config_keys + CONFIG_KEY_COUNT; key++)
        cr_expect(is_of_energy(key->name) || strstr(covered, formatted("<%s>", key->name)),
                  "add %s to a table in this file", key->name);
}

static void expect_slower(const char *key, double slow_cycles, double fast_cycles)
{
    cr_expect_gt(slow_cycles, fast_cycles * LEAST_SLOWDOWN, "%s: %.0f cycles should be more than %.0f", key,
                 slow_cycles, fast_cycles);
}

static double cycles_with(const KeyCase *probe, const char *input, const char *value)
{
    const ProbeKernel *kernel = &probe->kernel;
    const char *set = formatted(PLAIN " sm.dependences=scoreboard %s %s=%s", probe->also ? probe->also : "",
                                probe->key, value);
    return (double)smsim_result_cycles(
        simulate(input, (Run){"rtx3070", set, kernel->warps, kernel->blocks, kernel->repeat,
                              .options.cold_cache = starts_with(probe->key, "profiler.")}));
}

static void try_cases(const KeyCase *cases, size_t count)
{
    for (const KeyCase *probe = cases; probe < cases + count; probe++) {
        const ProbeKernel *kernel = &probe->kernel;
        const char *input =
            kernel->make ? kernel->make()
                         : write_file("input.sass", repeated(kernel->listing, max_u32(kernel->copies, 1)));
        expect_slower(probe->key, cycles_with(probe, input, probe->slow),
                      cycles_with(probe, input, probe->fast));
    }
}

Test(every_key, of_the_sm_moves_its_kernel)
{
    try_cases(sm_cases, COUNT_OF(sm_cases));
}

Test(every_key, of_memory_moves_its_kernel)
{
    skip_if_sanitized();
    try_cases(memory_cases, COUNT_OF(memory_cases));
}

static double program_cycles(const char *gpu, const char *program, const ProgramCase *probe,
                             const char *value)
{
    const char *setting = formatted("%s=%s", probe->key, value);
    return (double)total_of(RESULT_OF("--gpu", gpu, "--set=gpu.launch_cycles=0", "--set=gpu.sms=2", "--set",
                                      setting, "--", program, probe->kernel),
                            "cycles");
}

static void try_program(const char *gpu, const char *program, const ProgramCase *cases, size_t count)
{
    for (const ProgramCase *probe = cases; probe < cases + count; probe++)
        expect_slower(probe->key, program_cycles(gpu, program, probe, probe->slow),
                      program_cycles(gpu, program, probe, probe->fast));
}

Test(every_key, of_tensor_memory_moves_its_program)
{
    try_program("b200", build_for(SOURCE_DIR "/tests/config/blackwell_probes.cu", "b200"), blackwell_cases,
                COUNT_OF(blackwell_cases));
}

Test(every_key, that_needs_a_program_moves_it_or_is_told_to_it)
{
    const char *program = build_for(SOURCE_DIR "/tests/config/probes.cu", "h100");
    try_program("h100", program, hopper_cases, COUNT_OF(hopper_cases));
    const char *unchanged = exits_with(0, SMSIM("run", "--gpu", "h100", "--", program, "describe")).out;
    for (size_t i = 0; i < COUNT_OF(told_cases); i++) {
        const char *setting = formatted("%s=%s", told_cases[i].key, told_cases[i].value);
        const char *told =
            exits_with(0, SMSIM("run", "--gpu", "h100", "--set", setting, "--", program, "describe")).out;
        assert_contains(told, told_cases[i].told);
        cr_assert_null(strstr(unchanged, told_cases[i].told));
    }
}

static double transfer_ns(size_t index, const char *value)
{
    const char *set = formatted("l2.size_kib=256 %s=%s", transfer_cases[index].key, value);
    return nanoseconds_of(run_transfer_case(NULL, transfer_cases[index].name, set, NULL),
                          transfer_cases[index].step);
}

Test(every_key, of_transfers_and_graphs_moves_a_programs_events)
{
    skip_if_sanitized();
    for (size_t i = 0; i < COUNT_OF(transfer_cases); i++)
        expect_slower(transfer_cases[i].key, transfer_ns(i, transfer_cases[i].slow),
                      transfer_ns(i, transfer_cases[i].fast));
}

Test(every_key, that_is_only_a_label_is_printed)
{
    assert_contains(exits_with(0, SMSIM("config", "t4", "--set", (ONLY_A_LABEL "=by eye"))).out,
                    "validation = by eye");
}
