/* wgmma. Each of the four warps multiplies its own 16 rows of A by all of B. It reads both as it issues, but
 * its sums reach the registers only at the wait for their group. in->value is the number of columns. */
#include "isa/exec/access.h"
#include "isa/exec/ops/fragments.h"
#include "isa/exec/ops/layouts.h"
#include "isa/exec/tensor_map.h"

enum {
    A_IS_SHARED = FIRST_OWN_FLAG,
    NEGATES = 2 * A_IS_SHARED,
    TRANSPOSES = 4 * NEGATES, /* both for A, then B */
    CLOSES_GROUP = 4 * TRANSPOSES
};
enum { CORE_BYTES = 16, CORE_ROWS = 8, GROUP_WARPS = 4, MOST_COLUMNS = 256 };

/* A matrix descriptor of the PTX manual. A row runs along the depth, or across it if transposed. */
typedef struct {
    uint32_t start;
    uint32_t row_bytes;    /* of the swizzle, or of a core matrix */
    uint32_t next_rows;    /* from eight rows to the next eight */
    uint32_t next_columns; /* from a row's first row_bytes to its next */
    uint32_t first_line;
    bool is_transposed;
    Element type;
} SharedMatrix;

static SharedMatrix matrix_of(const ExecWarp *warp, const ExecInstr *in, size_t operand)
{
    uint64_t descriptor = wide_lane(source(warp, in, 1) + 2 * operand, 0), swizzle = descriptor >> 62;
    uint32_t leading = (descriptor >> 16 & 0x3fff) * CORE_BYTES,
             stride = (descriptor >> 32 & 0x3fff) * CORE_BYTES;
    bool is_transposed = in->flags & (uint32_t)TRANSPOSES << operand, swaps = is_transposed && !swizzle;
    return (SharedMatrix){.start = (descriptor & 0x3fff) * CORE_BYTES,
                          .row_bytes = swizzle ? 256U >> swizzle : CORE_BYTES,
                          .next_rows = swaps ? leading : stride,
                          .next_columns = swaps ? stride : leading,
                          .first_line = descriptor >> 49 & 7,
                          .is_transposed = is_transposed,
                          .type = type_of(in, operand)};
}

/* A core matrix is eight rows of 16 bytes, and fills one register. An operand's eight rows or columns have up
 * to four of them along the depth. */
typedef struct {
    SharedMatrix matrix;
    size_t count;
    Lanes rows; /* where the first eight rows' core matrices have their own rows, before the swizzle */
} Strips;

static void lay_out_strips(const ExecWarp *warp, const ExecInstr *in, size_t operand, uint32_t depth,
                           Strips *out)
{
    SharedMatrix matrix = out->matrix = matrix_of(warp, in, operand);
    uint32_t count = depth * element_bits[matrix.type] / (8U * CORE_BYTES),
             shift = lowest_bit(matrix.row_bytes);
    out->count = count;
    EACH_LANE (i) {
        uint32_t core = (uint32_t)i / CORE_ROWS & (count - 1), byte = core * CORE_BYTES;
        out->rows.u[i] =
            matrix.start + (uint32_t)i % CORE_ROWS * matrix.row_bytes +
            (matrix.is_transposed ? core * matrix.next_rows
                                  : (byte >> shift) * matrix.next_columns + (byte & (matrix.row_bytes - 1)));
    }
}

static void negate(Lanes *registers, size_t count, Element type)
{
    uint32_t signs = type == TF32 ? 0x80000000 : type <= BF16 ? 0x80008000 : type >= E4M3 ? 0x80808080 : 0;
    for (size_t r = 0; r < count; r++) {
        EACH_LANE (i)
            registers[r].u[i] ^= signs;
    }
}

/* A row that is out of bounds faults, or reads as zeros. */
static __attribute__((noinline)) void read_checked_rows(ExecWarp *warp, const ExecInstr *in,
                                                        const Strips *strips, Lanes *offsets,
                                                        Lanes out[MOST_MATRICES])
{
    uint8_t rows[WARP_LANES][CORE_BYTES];
    EACH_LANE (i) {
        Access row = {.space = SPACE_SHARED, .address = offsets->u[i], .bytes = CORE_BYTES};
        memcpy(rows[i], access_locate(warp, in, 0, row), CORE_BYTES);
        offsets->u[i] = (uint32_t)i * CORE_BYTES;
    }
    gather_matrices((const uint8_t *)rows, offsets->u, strips->count, strips->matrix.is_transposed, out);
}

/* The strip-th eight rows of A or columns of B, as the registers that mma would take. */
static void read_strip(ExecWarp *warp, const ExecInstr *in, const Strips *strips, uint32_t strip,
                       Lanes out[MOST_MATRICES])
{
    const SharedMatrix *matrix = &strips->matrix;
    uint32_t byte = strip * CORE_BYTES, row_bytes = matrix->row_bytes, first_line = matrix->first_line;
    uint32_t start = matrix->is_transposed
                         ? (byte >> lowest_bit(row_bytes)) * matrix->next_columns + (byte & (row_bytes - 1))
                         : strip * matrix->next_rows;
    uint32_t low = warp->launch->shared_start, size = warp->launch->shared_end - low, is_outside = 0;
    Lanes offsets;
    EACH_LANE (i) {
        offsets.u[i] = swizzled(strips->rows.u[i] + start, row_bytes, first_line);
        is_outside |= offsets.u[i] - low >= size;
    }
    if (is_outside)
        read_checked_rows(warp, in, strips, &offsets, out);
    else
        gather_matrices(warp->block->shared, offsets.u, strips->count, matrix->is_transposed, out);
}

/* The sums that are still in the tensor core. Groups are numbered from 1, in the order that they close. */
typedef struct PendingProducts {
    uint64_t
        groups[SASS_RZ]; /* for each register, that of the last product into it; 0 once it is delivered */
    uint32_t sums[][WARP_LANES];
} PendingProducts;

static PendingProducts *pending_products(ExecWarp *warp)
{
    if (!warp->products)
        warp->products = alloc_zeroed(
            1, sizeof(PendingProducts) + warp->launch->program->file_sizes[FILE_REGISTERS] * sizeof(Lanes));
    return warp->products;
}

static void add_product(ExecWarp *warp, const ExecInstr *in, LeftFactor *a, PendingProducts *pending)
{
    Strips strips;
    lay_out_strips(warp, in, 1, in->other_value, &strips);
    size_t registers = registers_for(MOST_ROWS * COLUMNS, type_of(in, 2));
    bool accumulates = predicate(warp, in, 0) && in->sources[2].file == FILE_REGISTERS;
    for (uint32_t strip = 0; strip < in->value / COLUMNS; strip++) {
        Lanes b[MOST_MATRICES], before[QUAD], after[QUAD];
        read_strip(warp, in, &strips, strip, b);
        if (in->flags & NEGATES << 1)
            negate(b, strips.count, type_of(in, 1));
        size_t from = in->sources[2].index + strip * registers, to = in->result.index + strip * registers;
        /* A product goes on from the one before it without a wait. */
        for (size_t r = 0; r < registers; r++) {
            const void *sums = !accumulates                ? warp->launch->pool->u
                               : pending->groups[from + r] ? pending->sums[from + r]
                                                           : warp->files[FILE_REGISTERS][from + r].u;
            put_register(&before[r], FILE_REGISTERS, sums, UINT32_MAX);
        }
        multiply_add(warp, in, a, b, before, after);
        for (size_t r = 0; r < registers; r++) {
            EACH_VECTOR (v)
                ((Words *)pending->sums[to + r])[v] = ((const Words *)&after[r])[v];
            pending->groups[to + r] = warp->product_groups + 1;
        }
    }
}

static void read_a(ExecWarp *warp, const ExecInstr *in, Lanes registers[QUAD])
{
    if (in->flags & A_IS_SHARED) {
        Strips strips;
        lay_out_strips(warp, in, 0, stored_depth(in), &strips);
        for (uint32_t set = 0; set < ROW_SETS; set++) {
            Lanes cores[MOST_MATRICES];
            read_strip(warp, in, &strips, warp->number % GROUP_WARPS * ROW_SETS + set, cores);
            registers[set] = cores[0];
            registers[ROW_SETS + set] = cores[1];
        }
    } else {
        memcpy(registers, source(warp, in, 0), QUAD * sizeof(Lanes));
    }
    if (in->flags & A_IS_SHARED ? in->flags & NEGATES : in->sources[0].flip)
        negate(registers, QUAD, type_of(in, 0));
}

/* One into RZ only closes its group: that is how ptxas commits where no product is at hand. */
static void run_warpgroup_mma(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    PendingProducts *pending = pending_products(warp);
    if (in->result.file == FILE_REGISTERS &&
        computes_product(warp, in, (uint64_t)MOST_ROWS * in->value * in->other_value)) {
        Lanes registers[QUAD];
        LeftFactor a;
        read_a(warp, in, registers);
        take_left_factor(warp, in, registers, MOST_ROWS, &a);
        add_product(warp, in, &a, pending);
        warp->block->tiles_multiplied += in->value / COLUMNS;
    }
    if (in->flags & CLOSES_GROUP) {
        warp->product_groups++;
        barrier_check_warpgroup(warp);
    }
}

/* in->value is the number of groups that may stay under way. */
static void run_wait(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    PendingProducts *pending = pending_products(warp);
    for (size_t r = 0; r < SASS_RZ; r++) {
        if (pending->groups[r] && pending->groups[r] + in->value <= warp->product_groups) {
            memcpy(&warp->files[FILE_REGISTERS][r], pending->sums[r], sizeof(Lanes));
            pending->groups[r] = 0;
        }
    }
    /* With timing, the model has held the warp back. */
    if (!warp->block->is_timed && warp->product_groups > in->value)
        barrier_await_warpgroup(warp, warp->product_groups - in->value);
}

static void run_arrive(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)warp, (void)in, (void)lanes;
}

static void decode_warpgroup(Decoder *d)
{
    d->in->run = take_choice(d, "ARRIVE|DEPBAR", -1) ? run_wait : run_arrive;
    if (d->in->run == run_wait) {
        take_choice(d, "LE", -1);
        take_operand_named(d, "gsb0");
        d->in->value = take_immediate(d);
    }
}

static void take_shape(Decoder *d)
{
    for (size_t i = 0; i < d->modifier_count; i++) {
        char *end = NULL;
        if (!d->modifiers[i] || !starts_with(d->modifiers[i], "64x"))
            continue;
        uint64_t columns = strtoull(d->modifiers[i] + strlen("64x"), &end, 10),
                 depth = strtoull(end + (*end != 0), NULL, 10);
        if (columns % COLUMNS == 0 && columns <= MOST_COLUMNS &&
            depth * element_bits[type_of(d->in, 0)] == (d->in->flags & IS_SPARSE ? 512 : 256)) {
            d->in->value = (uint32_t)columns;
            d->in->other_value = (uint32_t)depth;
            d->modifiers[i] = NULL;
        }
    }
}

static void decode_warpgroup_mma(Decoder *d)
{
    ExecInstr *in = d->in;
    take_matrix_types(d);
    take_shape(d);
    uint32_t sum_registers = registers_for(MOST_ROWS * in->value, type_of(in, 2));
    take_result(d, sum_registers);
    if (in->result.file == FILE_UNIFORM || in->result.index + sum_registers > SASS_RZ || !in->value)
        decode_problem(d, "this form of %s", d->opcode);
    if (starts_with(next_operand(d), "gdesc")) {
        in->flags |= A_IS_SHARED;
        imply_source(d, 0);
    } else {
        take_signed_sources(d, registers_for(MOST_ROWS * stored_depth(in), type_of(in, 0)));
    }
    in->flags |= take_register_block(d, "gdesc", 4, "negA|negB|tnspA|tnspB") * NEGATES;
    if (in->flags & 3 * TRANSPOSES && element_bits[type_of(in, 0)] != 16)
        decode_problem(d, "a transposed operand of this type");
    take_wide_source(d, sum_registers);
    if (in->sources[2].index + sum_registers > SASS_RZ)
        decode_problem(d, "this form of %s", d->opcode);
    if (next_is_predicate(d))
        take_predicate(d);
    take_sparsity(d);
    in->flags |= take_operand_named(d, "gsb0") ? CLOSES_GROUP : 0U;
    in->run = run_warpgroup_mma;
}

OPCODE_TABLE(warpgroup) = {
    {"HGMMA|QGMMA|IGMMA|BGMMA", decode_warpgroup_mma}, {"WARPGROUP", decode_warpgroup}, {0}};
