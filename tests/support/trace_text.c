#include "tests/support/trace_text.h"

#include "base/numeric.h"
#include "tests/support/random.h"

#include <inttypes.h>

static void write_header(Text *text, TraceLaunch launch)
{
    text_append(
        text,
        "-kernel name = test\n-kernel id = 1\n-grid dim = (%u,1,1)\n-block dim = (%u,1,1)\n-shmem = %u\n"
        "-nregs = 32\n-binary version = 86\n-cuda stream id = %u\n-shmem base_addr = 0x7f0000000000\n"
        "-local mem base_addr = 0x7f0001000000\n-accelsim tracer version = 5\n\n",
        launch.blocks, launch.warps * 32, launch.shared_bytes, launch.stream);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

char *trace_text(TraceLaunch launch, const char *const *bodies)
{
    launch.blocks = max_u32(launch.blocks, 1);
    launch.warps = max_u32(launch.warps, 1);
    Text text = {0};
    write_header(&text, launch);
    for (uint32_t block = 0; block < launch.blocks; block++) {
        text_append(&text, "#BEGIN_TB\nthread block = %u,0,0\n", block);
        for (uint32_t warp = 0; warp < launch.warps; warp++) {
            text_append(&text, "warp = %u\ninsts = %zu\n", warp, count_lines(bodies[warp]));
            uint32_t pc = 0;
            for (const char *line = bodies[warp]; *line; line = strchr(line, '\n') + 1, pc += 16)
                text_append(&text, "%04x ffffffff %.*s\n", pc, (int)strcspn(line, "\n"), line);
        }
        text_append(&text, "#END_TB\n");
    }
    return keep(text_take(&text));
}

typedef struct {
    const char *opcode;
    uint32_t results;
    uint32_t sources;
    uint32_t lane_bytes;
} Shape;

static const Shape shapes[] = {
    {"FFMA", 1, 3, 0},          {"FFMA", 1, 3, 0},        {"IADD3", 1, 2, 0},      {"IMAD.WIDE", 1, 3, 0},
    {"ISETP.GE.AND", 0, 2, 0},  {"DFMA", 1, 3, 0},        {"HFMA2", 1, 3, 0},      {"MUFU.RCP", 1, 1, 0},
    {"HMMA.1688.F32", 1, 3, 0}, {"S2R", 1, 0, 0},         {"UMOV", 0, 0, 0},       {"BRA", 0, 0, 0},
    {"SHFL.BFLY", 0, 2, 0},     {"TEX", 1, 1, 0},         {"LDC", 1, 1, 0},        {"BAR.SYNC", 0, 0, 0},
    {"MEMBAR.SC.GPU", 0, 0, 0}, {"LDG.E", 1, 1, 4},       {"LDG.E.128", 1, 1, 16}, {"LDG.E.U8", 1, 1, 1},
    {"STG.E.64", 0, 2, 8},      {"LDS", 1, 1, 4},         {"STS.128", 0, 2, 16},   {"ATOMS.ADD", 1, 2, 4},
    {"RED.E.ADD", 0, 2, 4},     {"ATOMG.E.ADD", 0, 3, 4}, {"LDL", 1, 1, 4},        {"STL", 0, 2, 4},
};

static void write_addresses(Text *text, Random *random, uint32_t lane_bytes, uint32_t lanes, bool listed)
{
    uint64_t address = 0x100000 + (uint64_t)random_below(random, 1 << 14) * lane_bytes;
    uint32_t stride = random_below(random, 2) ? lane_bytes : random_below(random, 40) * lane_bytes;
    bool scattered = random_below(random, 3) == 0;
    text_append(text, " %d 0x%" PRIx64, listed ? 0 : 1 + scattered, address);
    if (!listed && !scattered)
        text_append(text, " %u", stride);
    for (uint32_t lane = 1; lane < bit_count(lanes) && (listed || scattered); lane++) {
        int64_t step = scattered ? ((int64_t)random_below(random, 400) - 200) * lane_bytes : stride;
        address += (uint64_t)step;
        if (listed)
            text_append(text, " 0x%" PRIx64, address);
        else
            text_append(text, " %" PRId64, step);
    }
}

/* The instruction depends only on its index in the program. Its lanes and addresses also depend on the
 * warp. */
static void write_random_line(Text *text, RandomTrace how, uint32_t index, uint32_t grid_warp)
{
    Random program = {how.seed << 32 | index};
    Random data = {random_bits(&program) + grid_warp};
    Shape shape = random_item(&program, shapes);
    uint32_t lanes = random_below(&data, 4) ? UINT32_MAX : (uint32_t)random_bits(&data) | 1;
    text_append(text, "%04x %08x %u", index * 16 + index / 50 * 4096, lanes, shape.results);
    if (shape.results)
        text_append(text, " R%u", random_below(&program, 6) * 4);
    text_append(text, " %s %u", shape.opcode, shape.sources);
    for (uint32_t i = 0; i < shape.sources; i++)
        text_append(text, " R%u", random_below(&program, 12) * 2);
    text_append(text, " %u", shape.lane_bytes);
    if (shape.lane_bytes)
        write_addresses(text, &data, shape.lane_bytes, lanes, how.listed_addresses);
    text_append(text, " 0\n");
}

char *random_trace(RandomTrace how, uint64_t *warp_instructions)
{
    Random random = {how.seed};
    TraceLaunch launch = {1 + random_below(&random, 12), 1 + random_below(&random, 8),
                          random_below(&random, 3) * 20000, 0};
    uint32_t length = how.length ? how.length : 10 + random_below(&random, 90);
    uint32_t warps = launch.blocks * launch.warps;
    Text text = {0};
    write_header(&text, launch);
    for (uint32_t line = 0; line < length * warps; line++) {
        uint32_t warp = how.raw ? warps - 1 - line % warps : line / length;
        uint32_t index = how.raw ? line / warps : line % length;
        if (how.raw)
            text_append(&text, "%u 0 0 %u ", warp / launch.warps, warp % launch.warps);
        if (!how.raw && index == 0 && warp % launch.warps == 0)
            text_append(&text, "#BEGIN_TB\nthread block = %u,0,0\n", warp / launch.warps);
        if (!how.raw && index == 0)
            text_append(&text, "warp = %u\ninsts = %u\n", warp % launch.warps, length);
        write_random_line(&text, how, index, warp);
        if (!how.raw && (line + 1) % (length * launch.warps) == 0)
            text_append(&text, "#END_TB\n");
    }
    if (warp_instructions)
        *warp_instructions = (uint64_t)length * warps;
    return keep(text_take(&text));
}
