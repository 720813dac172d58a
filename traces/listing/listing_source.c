#include "traces/listing/listing_source.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/map.h"

enum { BUFFER_WORDS = 96, ARRAY_SPACING_BITS = 40, NEWEST_SM_VERSION = 90 };

typedef struct {
    KernelReader reader;
    const Kernel *kernel;
    uint32_t next_block;
} ListingReader;

typedef struct {
    WarpStream stream;
    const Kernel *kernel;
    uint64_t grid_warp;
    uint32_t repeat;
    uint32_t index;
    uint64_t words[BUFFER_WORDS];
} ListingWarp;

typedef struct {
    TraceBlock block;
    ListingWarp warps[];
} ListingBlock;

/* Each base register points at an array of its own, and each thread of the grid has one element of it. */
static uint64_t first_lane_address(const ListingWarp *warp, const SassListingStep *step, MemorySpace space)
{
    uint64_t address = (uint64_t)step->address_offset;
    if (space != SPACE_GLOBAL)
        return address;
    uint64_t grid_warps = kernel_grid_blocks(warp->kernel) * kernel_block_warps(warp->kernel);
    uint64_t row = warp->grid_warp + (step->stream ? warp->repeat * grid_warps : 0);
    return address + ((uint64_t)(step->address_register + 1) << ARRAY_SPACING_BITS) +
           row * WARP_LANES * step->stride_bytes;
}

static uint64_t *write_step(const ListingWarp *warp, const SassFunction *function, uint64_t *out)
{
    const SassInstr *instr = function->program.instrs[warp->index];
    const SassListingStep *step = &function->steps[warp->index];
    bool constant = instr->class == SASS_CONSTANT_LOAD;
    if (!sass_accesses_memory(instr) && !constant) {
        *out = step_header(warp->index, step->lanes, ADDRESSES_NONE, SPACE_GENERIC);
        return out + 1;
    }
    MemorySpace space = instr->memory.space == SPACE_GENERIC ? SPACE_GLOBAL : instr->memory.space;
    out[0] = step_header(warp->index, step->lanes, ADDRESSES_STRIDED, space);
    out[1] = constant ? instr->constant_address : first_lane_address(warp, step, space);
    out[2] = space == SPACE_LOCAL
                 ? 0
                 : step->stride_bytes; /* a local address is an offset in the lane's own stack */
    return out + 3;
}

static bool refill(WarpStream *stream)
{
    ListingWarp *warp = (ListingWarp *)stream;
    const SassFunction *function = warp->kernel->source;
    uint64_t *out = warp->words;
    while (warp->repeat < warp->kernel->repeats && out + 3 <= warp->words + BUFFER_WORDS) {
        out = write_step(warp, function, out);
        if (++warp->index == function->program.count) {
            warp->index = 0;
            warp->repeat++;
        }
    }
    stream->cursor = warp->words;
    stream->end = out;
    return out != warp->words;
}

static void release(TraceBlock *block)
{
    free(block);
}

static bool next_block(KernelReader *base, TraceBlock **block)
{
    ListingReader *reader = (ListingReader *)base;
    *block = NULL;
    if (reader->next_block == reader->kernel->grid[0])
        return true;
    uint32_t warps = kernel_block_warps(reader->kernel);
    ListingBlock *made = alloc_zeroed(1, sizeof *made + warps * sizeof(ListingWarp));
    made->block.id[0] = reader->next_block;
    made->block.release = release;
    for (uint32_t i = 0; i < warps; i++) {
        made->warps[i].stream.refill = refill;
        made->warps[i].kernel = reader->kernel;
        made->warps[i].grid_warp = (uint64_t)reader->next_block * warps + i;
        made->block.warps[i] = &made->warps[i].stream;
    }
    reader->next_block++;
    *block = &made->block;
    return true;
}

static void close_reader(KernelReader *reader)
{
    free(reader);
}

static KernelReader *open_reader(const Kernel *kernel, Workload *workload, SmsimError *error)
{
    (void)workload;
    (void)error;
    const SassFunction *function = kernel->source;
    ListingReader *reader = alloc_zeroed(1, sizeof *reader);
    reader->reader =
        (KernelReader){.program = &function->program, .next_block = next_block, .close = close_reader};
    reader->kernel = kernel;
    return &reader->reader;
}

/* Scores code for a GPU; never 0. Code no newer than the GPU beats newer code, and within each of those the
 * version nearest to the GPU's wins. */
static uint32_t fitness(uint32_t code_version, uint32_t gpu_version)
{
    return code_version <= gpu_version ? UINT16_MAX + 1 + code_version : UINT16_MAX + 1 - code_version;
}

/* cuobjdump lists a function once for each generation that the program was built for. */
static Map best_fitness_by_name(const SassListing *listing, uint32_t gpu_version)
{
    Map best = {0};
    for (const SassFunction *function = listing->functions; function < listing->functions + listing->count;
         function++) {
        uint32_t *slot = map_slot(&best, checksum_of(function->name));
        *slot = max_u32(*slot, fitness(function->sm_version, gpu_version));
    }
    return best;
}

static bool add_functions(Workload *workload, const char *path, const SmsimOptions *options,
                          uint32_t gpu_version, SmsimError *error)
{
    if (options->listing_warps > MAX_BLOCK_WARPS)
        return bad_input(error, place_of("--warps"), "Use --blocks for more.", "a block has at most %d warps",
                         MAX_BLOCK_WARPS);
    Map best = best_fitness_by_name(&workload->listing, gpu_version);
    for (size_t i = 0; i < workload->listing.count; i++) {
        const SassFunction *function = &workload->listing.functions[i];
        if (fitness(function->sm_version, gpu_version) < map_get(&best, checksum_of(function->name)))
            continue;
        Kernel kernel = {
            .name = copy_string(function->name),
            .path = copy_string(path),
            .grid = {max_u32(options->listing_blocks, 1), 1, 1},
            .block = {max_u32(options->listing_warps, 1) * WARP_LANES, 1, 1},
            .registers = function->registers,
            .shared_bytes = function->shared_bytes,
            .sm_version = function->sm_version,
            .repeats = max_u32(options->listing_repeat, 1),
            .open = open_reader,
            .source = function,
        };
        workload_add(workload, (Command){.kind = COMMAND_KERNEL, .kernel = kernel});
    }
    map_free(&best);
    return true;
}

bool listing_add_kernels(Workload *workload, const char *path, const SmsimOptions *options,
                         uint32_t default_sm_version, SmsimError *error)
{
    bool names_gpu = options->gpu || options->config;
    return sass_listing_read_from_user(&workload->listing, path, default_sm_version, names_gpu,
                                       &workload->unknown, &workload->warnings, error) &&
           add_functions(workload, path, options, names_gpu ? default_sm_version : NEWEST_SM_VERSION, error);
}

bool listing_add_cubin(Workload *workload, const char *path, const SmsimOptions *options, SmsimError *error)
{
    Cubin cubin;
    bool read = cubin_read_file(&cubin, path, error);
    for (size_t i = 0; read && i < cubin.listing.count; i++) {
        SassFunction *function = &cubin.listing.functions[i];
        const CubinKernel *kernel = cubin_find_kernel(&cubin, function->name);
        if (kernel) {
            function->registers = max_u32(function->registers, kernel->registers);
            sass_function_set_shared(function, kernel->shared_bytes);
        }
    }
    workload->listing = cubin.listing;
    workload->unknown = cubin.unknown;
    cubin.listing = (SassListing){0};
    cubin.unknown.count = 0;
    cubin_free(&cubin);
    return read && add_functions(workload, path, options, NEWEST_SM_VERSION, error);
}
