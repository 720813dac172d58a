/* All of tcgen05 but its products, which are in ops/queued_product.c. */
#include "isa/exec/tensor_memory.h"

#include "isa/exec/mbarrier.h"
#include "isa/exec/small_float.h"

enum { GRANULES = TENSOR_COLUMNS / COLUMNS_IN_A_GRANULE };

/* With .cta_group::2 the even block claims for both, and the two take turns at an mbarrier. */
void tensor_memory_prepare_allocator(const ExecLaunch *launch, ExecBlock *block)
{
    const Cubin *cubin = &launch->program->module->cubin;
    /* CUDA 12 names each of the allocator's variables, and CUDA 13 only their structure. */
    static const struct {
        const char *symbol;
        uint32_t mbarrier, parity;
    } layouts[] = {{"__nv_reservedSMEM_tmem_allocation_pipeline_mbarrier", 0, 8},
                   {"__nv_reservedSMEM_tcgen05_partition", 8, 16}};
    uint64_t word = mbarrier_initial_word(1);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const CubinSymbol *start = cubin_find_symbol(cubin, layouts[i].symbol);
        if (!start || start->offset >= launch->shared_total ||
            launch->shared_total - start->offset <= layouts[i].parity)
            continue;
        memcpy(block->shared + start->offset + layouts[i].mbarrier, &word, sizeof word);
        block->shared[start->offset + layouts[i].parity] = block->rank % 2 == 0;
    }
}

bool tensor_memory_has(ExecWarp *warp, const ExecInstr *in, const ExecBlock *block, uint32_t address,
                       uint32_t columns)
{
    uint32_t first = tensor_column(address), end = first + columns;
    if (block->tensor_memory && end <= TENSOR_COLUMNS &&
        !(low_bits(divide_up(end, COLUMNS_IN_A_GRANULE)) & ~low_bits(first / COLUMNS_IN_A_GRANULE) &
          ~(uint64_t)block->tensor_memory->claimed))
        return true;
    exec_fault(warp, in, lowest_bit(warp->outcome.lanes),
               "Check the address, and the size that tcgen05.alloc is given.",
               "columns %u to %u of tensor memory are not allocated", first, end - 1);
    return false;
}

void tensor_memory_check_freed(ExecWarp *warp, const ExecInstr *in, uint32_t lane)
{
    uint32_t granules = bit_count(warp->block->tensor_memory->claimed);
    if (granules)
        exec_fault(
            warp, in, lane, "Call tcgen05.dealloc first; hardware fails with cudaErrorTensorMemoryLeak.",
            "the block ends with %u columns of tensor memory allocated", granules * COLUMNS_IN_A_GRANULE);
}

size_t tensor_memory_blocks(ExecWarp *warp, const ExecInstr *in, ExecBlock *blocks[2])
{
    blocks[0] = warp->block;
    if (!warp->launch->program->sass.instrs[in - warp->code]->on_pair)
        return 1;
    blocks[0] = cluster_block(warp->block, warp->block->rank & ~1U);
    blocks[1] = cluster_block(warp->block, warp->block->rank | 1U);
    if (blocks[0] && blocks[1])
        return 2;
    exec_fault(warp, in, lowest_bit(warp->outcome.lanes),
               "Launch it in clusters of an even size, and let both blocks wait before they exit.",
               "the other block of this .cta_group::2 pair %s",
               (warp->block->rank | 1U) < warp->launch->cluster_blocks ? "has exited" : "does not exist");
    return 0;
}

/* The source is a number of granules, and the result the first of them. */
static void run_claim(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    ExecBlock *blocks[2];
    size_t count = tensor_memory_blocks(warp, in, blocks);
    uint32_t granules = uniform_word(warp, in, 0, 0), taken = 0, first = 0;
    if (granules - 1 >= GRANULES || granules & (granules - 1)) {
        exec_fault(warp, in, lowest_bit(lanes), "Ask for 32, 64, 128, 256 or 512.",
                   "tcgen05.alloc of %u columns", granules * COLUMNS_IN_A_GRANULE);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!blocks[i]->tensor_memory)
            blocks[i]->tensor_memory = alloc_zeroed(1, sizeof(TensorMemory));
        taken |= blocks[i]->tensor_memory->claimed;
    }
    while (first < GRANULES && taken >> first & low_bits(granules))
        first += granules;
    put_predicate(warp, in, 0, all_if(first < GRANULES), lanes);
    put_same(warp, in, first, lanes);
    if (first == GRANULES)
        return;
    for (size_t i = 0; i < count; i++)
        blocks[i]->tensor_memory->claimed |= (uint32_t)low_bits(granules) << first;
    report_operands(warp, (uint64_t)granules * COLUMNS_IN_A_GRANULE, 0);
}

/* The source is a mask of the granules that stay. */
static void run_release(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    TensorMemory *memory = warp->block->tensor_memory;
    if (!memory)
        return;
    uint32_t freed = memory->claimed & ~uniform_word(warp, in, 0, 0);
    memory->claimed &= ~freed;
    report_operands(warp, (uint64_t)bit_count(freed) * COLUMNS_IN_A_GRANULE, 0);
}

static void decode_allocator(Decoder *d)
{
    bool claims = take_choice(d, "AND|FIND_AND_SET", -1);
    if (claims) {
        take_choice(d, "ALIGN", -1);
        skip_modifiers(d, "2CTA");
        take_predicate_results(d, 1);
        take_result(d, 1);
    } else {
        take_operand_named(d, "URZ");
    }
    take_source(d, AS_BITS);
    d->in->run = claims ? run_claim : run_release;
}

/* For LDTM and STTM, in->kind is the shape, in->value the number of registers and in->flags whether a
 * register has the low halves of two cells. */
enum { BY_32_BITS, BY_64_BITS, BY_128_BITS, BY_256_BITS, LOWER_THREADS, UPPER_THREADS };

typedef struct {
    uint32_t lane;
    uint32_t column;
} Cell;

ALWAYS_INLINE Cell cell_of(uint32_t shape, uint32_t thread, uint32_t reg)
{
    switch (shape) {
    case BY_32_BITS: return (Cell){thread, reg};
    case BY_64_BITS: return (Cell){thread / 4 + thread % 2 * 8, 2 * reg + thread / 2 % 2};
    case BY_128_BITS: return (Cell){thread / 4 + reg % 2 * 8, reg / 2 * 4 + thread % 4};
    case BY_256_BITS: return (Cell){thread / 4 + reg / 2 % 2 * 8, reg / 4 * 8 + thread % 4 * 2 + reg % 2};
    default: return (Cell){thread % 16, reg};
    }
}

static uint32_t address_of(const ExecWarp *warp, const ExecInstr *in)
{
    return vector_of(warp, &in->address.uniform)->u[0] + (uint32_t)in->address.offset;
}

ALWAYS_INLINE void move_cells(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool stores)
{
    uint32_t address = address_of(warp, in), width = in->flags ? 2 : 1;
    if (!tensor_memory_has(warp, in, warp->block, address,
                           (cell_of(in->kind, WARP_LANES - 1, in->value - 1).column + 1) * width))
        return;
    lanes &= in->kind == LOWER_THREADS ? 0xffff : in->kind == UPPER_THREADS ? 0xffff0000 : UINT32_MAX;
    Lanes *registers = slot_of(warp, in, stores ? 0 : RESULT_SLOT);
    size_t step =
        in->files[stores ? 0 : RESULT_SLOT] == FILE_REGISTERS; /* RZ stands for any number of them */
    EACH_OF (thread, lanes) {
        for (uint32_t reg = 0; reg < in->value; reg++) {
            Cell place = cell_of(in->kind, (uint32_t)thread, reg);
            uint32_t lane = tensor_lane(address, warp->number % WARPGROUP_WARPS * QUARTER_LANES + place.lane);
            uint32_t *cell =
                &warp->block->tensor_memory->cells[lane][tensor_column(address) + place.column * width];
            uint32_t *word = &registers[reg * step].u[thread];
            if (!stores) {
                *word = width == 2 ? (cell[0] & 0xffff) | cell[1] << 16 : *cell;
            } else if (width == 2) {
                cell[0] = *word & 0xffff;
                cell[1] = *word >> 16;
            } else {
                *cell = *word;
            }
        }
    }
}

OPERATION(run_load, move_cells, false)
OPERATION(run_store, move_cells, true)

static void take_tensor_address(Decoder *d)
{
    d->in->address.offset = take_named_address(d, "tmem", 1, &d->in->address.uniform);
}

static void decode_access(Decoder *d)
{
    ExecInstr *in = d->in;
    bool stores = d->opcode[0] == 'S';
    in->kind = (uint32_t)take_choice(
        d, "32dp32bit|16dp64bit|16dp128bit|16dp256bit|16dp32bit_t0_t15|16dp32bit_t16_t31", 0);
    in->value = decoded_sass(d)->immediate;
    in->flags = take_modifier(d, stores ? "EXPAND16BIT" : "PACK16BIT");
    take_modifier(d, "x1|x2|x4|x8|x16|x32|x64|x128");
    if (!stores)
        take_result(d, in->value);
    take_tensor_address(d);
    if (stores)
        take_wide_source(d, in->value);
    in->run = stores ? run_store : run_load;
}

bool shared_operand_open(ExecWarp *warp, const ExecInstr *in, uint64_t descriptor, bool is_transposed,
                         SharedOperand *operand)
{
    enum { WIDE_ATOMS = 1 };
    uint32_t swizzle = (uint32_t)(descriptor >> 61), leading = (descriptor >> 16 & 0x3fff) * CHUNK_BYTES,
             stride = (descriptor >> 32 & 0x3fff) * CHUNK_BYTES;
    bool swaps = is_transposed && !swizzle;
    *operand = (SharedOperand){.warp = warp,
                               .in = in,
                               .start = (descriptor & 0x3fff) * CHUNK_BYTES,
                               .line_bytes = swizzle == WIDE_ATOMS ? 128
                                             : swizzle             ? 256U >> swizzle / 2
                                                                   : CHUNK_BYTES,
                               .atom_bytes = swizzle == WIDE_ATOMS ? 2 * CHUNK_BYTES : CHUNK_BYTES,
                               .group_lines = swizzle == WIDE_ATOMS ? 4 : 8,
                               .next_group = swaps ? leading : stride,
                               .next_bytes = swaps ? stride : leading,
                               .first_line = descriptor >> 49 & 7};
    if ((swizzle == WIDE_ATOMS || swizzle % 2 == 0) && !(descriptor >> 52 & 1))
        return true;
    exec_fault(warp, in, lowest_bit(warp->outcome.lanes),
               "The PTX manual's shared memory descriptor for tcgen05 gives the fields.",
               "the matrix descriptor %#llx has an invalid swizzle, or an absolute leading dimension",
               (unsigned long long)descriptor);
    return false;
}

/* For UTCCP, in->kind is the shape, in->value its rows, in->other_value their bytes, and in->flags the bits
 * of a number that is to get a byte of its own. */
enum { ONE_IN_EACH_QUARTER, REPEATS_ROWS, REPEATS_QUARTERS };

static void copy_row(const ExecInstr *in, const SharedOperand *from, const ExecBlock *block, uint32_t row,
                     uint32_t *cells)
{
    for (uint32_t byte = 0; byte < in->other_value; byte += CHUNK_BYTES) {
        uint8_t *to = (uint8_t *)cells + byte;
        small_unpack_sixteen(shared_operand_chunk(from, block, row, byte), in->flags, to);
        for (size_t i = 0; in->flags == 4 && i < CHUNK_BYTES; i++)
            to[i] <<= 2; /* a product takes it from the middle of the byte */
    }
}

static void run_copy(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    ExecBlock *blocks[2];
    SharedOperand from;
    uint32_t address = address_of(warp, in);
    size_t count = shared_operand_open(warp, in, wide_lane(source(warp, in, 0), 0), false, &from)
                       ? tensor_memory_blocks(warp, in, blocks)
                       : 0;
    for (size_t i = 0;
         i < count && tensor_memory_has(warp, in, blocks[i], address, in->other_value / TENSOR_CELL_BYTES);
         i++) {
        for (uint32_t lane = 0; lane < TENSOR_LANES;
             lane += in->kind == ONE_IN_EACH_QUARTER ? QUARTER_LANES : 1) {
            uint32_t row = in->kind == ONE_IN_EACH_QUARTER ? lane / QUARTER_LANES
                           : in->kind == REPEATS_QUARTERS
                               ? lane / (2 * QUARTER_LANES) * QUARTER_LANES + lane % QUARTER_LANES
                               : lane % in->value;
            copy_row(in, &from, blocks[i], row,
                     &blocks[i]->tensor_memory->cells[tensor_lane(address, lane)][tensor_column(address)]);
        }
    }
}

static void decode_copy(Decoder *d)
{
    ExecInstr *in = d->in;
    CopyShape shape = tcgen05_copy_shape(decoded_sass(d)->text);
    take_modifier(d, shape.modifier);
    skip_modifiers(d, "T|S|2CTA");
    in->kind = shape.rows == 4                  ? ONE_IN_EACH_QUARTER
               : strstr(shape.modifier, "lw01") ? REPEATS_QUARTERS
                                                : REPEATS_ROWS;
    in->value = shape.rows;
    in->other_value = shape.row_bytes;
    in->flags = 8 - 2 * (uint32_t)take_choice(d, "|U6x16P32|U4x16P64", 0);
    take_tensor_address(d);
    take_register_block(d, "gdesc", 2, "");
    in->run = run_copy;
}

void tensor_memory_shift(ExecWarp *warp, const ExecInstr *in, ExecBlock *block, uint32_t address)
{
    if (!tensor_memory_has(warp, in, block, address, PRODUCT_DEPTH_BYTES / TENSOR_CELL_BYTES))
        return;
    for (size_t lane = 0, column = tensor_column(address); lane < TENSOR_LANES; lane++) {
        if (lane % QUARTER_LANES)
            memcpy(&block->tensor_memory->cells[lane - 1][column], &block->tensor_memory->cells[lane][column],
                   PRODUCT_DEPTH_BYTES);
    }
}

static void run_shift(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    ExecBlock *blocks[2];
    for (size_t i = 0, count = tensor_memory_blocks(warp, in, blocks); i < count; i++)
        tensor_memory_shift(warp, in, blocks[i], address_of(warp, in));
}

static void decode_shift(Decoder *d)
{
    skip_modifiers(d, "2CTA");
    take_choice(d, "DOWN", -1);
    take_tensor_address(d);
    d->in->run = run_shift;
}

static void run_commit(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t address = address_of(warp, in), offset = address & SHARED_OFFSET_MASK;
    uint32_t ranks = in->flags ? uniform_word(warp, in, 0, 0) & 0xffff
                               : 1U << min_u32(address >> RANK_SHIFT, MAX_CLUSTER_BLOCKS);
    /* Programs tell blocks that a stage is free even when those have no more to load, and may have exited. */
    EACH_OF (rank, ranks) {
        if (rank >= warp->launch->cluster_blocks || cluster_block(warp->block, rank))
            mbarrier_send(warp, in, lowest_bit(lanes),
                          (MbarrierUpdate){.offset = (uint32_t)rank << RANK_SHIFT | offset, .arrivals = 1});
    }
    report_operands(warp, offset, ranks);
}

static void decode_commit(Decoder *d)
{
    skip_modifiers(d, "2CTA");
    d->in->flags = take_modifier(d, "MULTICAST");
    d->in->address.offset = take_named_address(d, "", 1, &d->in->address.uniform);
    take_operand_named(d, "URZ");
    if (d->in->flags)
        take_source(d, AS_BITS);
    d->in->run = run_commit;
}

const OpcodeRow tensor_memory_opcodes[] = {{"UTCATOMSWS", decode_allocator}, {"LDTM|STTM", decode_access},
                                           {"UTCCP", decode_copy},           {"UTCSHIFT", decode_shift},
                                           {"UTCBAR", decode_commit},        {0}};
