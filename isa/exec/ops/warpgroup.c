/* wgmma. Each of the four warps multiplies its own 16 rows of A by all of B. It reads both as it issues, but
 * its sums reach the registers only at the wait for their group. in->value is the number of columns. */
#include "isa/exec/access.h"
#include "isa/exec/ops/fragments.h"
#include "isa/exec/tensor_map.h"

enum {
    A_IS_SHARED = FIRST_OWN_FLAG,
    NEGATES = 2 * A_IS_SHARED,
    TRANSPOSES = 4 * NEGATES, /* both for A, then B */
    CLOSES_GROUP = 4 * TRANSPOSES
};
enum { CORE_BYTES = 16, CORE_ROWS = 8, GROUP_WARPS = 4, MOST_COLUMNS = 256 };
enum { MOST_PRODUCTS_FOR_TIMING = 1 << 30 };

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

ALWAYS_INLINE void read_core_row(const uint32_t words[4], size_t bits, uint32_t *out, size_t step)
{
    for (size_t i = 0; i < (size_t)CORE_BYTES * 8 / bits; i++)
        out[i * step] = words[i * bits / 32] >> i * bits % 32;
}

/* Eight rows of A or columns of B, from `first` on. The element at depth k of the i-th goes to
 * out[i * across + k * along]. */
static void read_strip(ExecWarp *warp, const ExecInstr *in, const SharedMatrix *matrix, uint32_t first,
                       uint32_t depth, uint32_t *out, size_t across, size_t along)
{
    uint32_t run = CORE_BYTES * 8U / element_bits[matrix->type];
    const ExecLaunch *launch = warp->launch;
    for (uint32_t piece = 0; piece < CORE_ROWS * depth / run; piece++) {
        uint32_t i = matrix->is_transposed ? 0 : piece % CORE_ROWS,
                 k = matrix->is_transposed ? piece : piece / CORE_ROWS * run;
        uint32_t row = matrix->is_transposed ? k : first + i,
                 byte = (matrix->is_transposed ? first : k) / run * CORE_BYTES;
        uint32_t offset = swizzled(
            matrix->start + row / CORE_ROWS * matrix->next_rows + row % CORE_ROWS * matrix->row_bytes +
                byte / matrix->row_bytes * matrix->next_columns + byte % matrix->row_bytes,
            matrix->row_bytes, matrix->first_line);
        uint32_t words[CORE_BYTES / 4];
        memcpy(words,
               offset >= launch->shared_start && offset < launch->shared_end
                   ? warp->block->shared + offset
                   : access_locate(warp, in, 0,
                                   (Access){.space = SPACE_SHARED, .address = offset, .bytes = CORE_BYTES}),
               sizeof words);
        uint32_t *to = out + i * across + k * along;
        size_t step = matrix->is_transposed ? across : along;
        if (element_bits[matrix->type] == 16)
            read_core_row(words, 16, to, step);
        else
            read_core_row(words, element_bits[matrix->type], to, step);
    }
}

/* The sums that are still in the tensor core. Groups are numbered from 1, in the order that they close. */
typedef struct PendingProducts {
    uint64_t closed_groups;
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

static void add_product(ExecWarp *warp, const ExecInstr *in, const MatrixA *a, PendingProducts *pending)
{
    SharedMatrix shared_b = matrix_of(warp, in, 1);
    size_t registers = registers_for(MOST_ROWS * COLUMNS, type_of(in, 2));
    bool accumulates = predicate(warp, in, 0) && in->sources[2].file == FILE_REGISTERS;
    for (uint32_t strip = 0; strip < in->value / COLUMNS; strip++) {
        Matrix b;
        read_strip(warp, in, &shared_b, strip * COLUMNS, in->other_value, b.bits, 1, COLUMNS);
        decode_elements(&b, (size_t)in->other_value * COLUMNS, shared_b.type, in->flags & NEGATES << 1);
        size_t from = in->sources[2].index + strip * registers, to = in->result.index + strip * registers;
        Lanes sums[QUAD] = {0};
        /* A product goes on from the one before it without a wait. */
        for (size_t r = 0; accumulates && r < registers; r++)
            memcpy(&sums[r],
                   pending->groups[from + r] ? pending->sums[from + r]
                                             : warp->files[FILE_REGISTERS][from + r].u,
                   sizeof(Lanes));
        multiply_add(warp, in, a, &b, sums, sums);
        for (size_t r = 0; r < registers; r++) {
            memcpy(pending->sums[to + r], &sums[r], sizeof(Lanes));
            pending->groups[to + r] = pending->closed_groups + 1;
        }
    }
}

static void read_a(ExecWarp *warp, const ExecInstr *in, MatrixA *a)
{
    uint32_t depth = stored_depth(in);
    SharedMatrix shared_a = matrix_of(warp, in, 0);
    a->rows = MOST_ROWS;
    for (uint32_t row = 0; in->flags & A_IS_SHARED && row < MOST_ROWS; row += CORE_ROWS)
        read_strip(warp, in, &shared_a, warp->number % GROUP_WARPS * MOST_ROWS + row, depth,
                   &a->elements.bits[(size_t)row * depth], depth, 1);
    if (!(in->flags & A_IS_SHARED))
        read_a_fragment(warp, in, a);
    decode_elements(&a->elements, (size_t)MOST_ROWS * depth, shared_a.type,
                    in->flags & A_IS_SHARED ? in->flags & NEGATES : in->sources[0].flip);
    find_depths(warp, in, a);
}

/* Products are most of the cost of simulating a large GEMM, which cannot be sampled, and their values change
 * no timing. So --timing-only computes the first second's worth of them, and no more. */
static bool computes_product(ExecDevice *device, const ExecInstr *in)
{
    if (!device->may_skip_products)
        return true;
    if (device->products_computed < MOST_PRODUCTS_FOR_TIMING) {
        device->products_computed += (uint64_t)MOST_ROWS * in->value * in->other_value;
        return true;
    }
    if (!device->has_skipped_products && device->warnings)
        warnings_add(device->warnings, place_of("--timing-only"),
                     "wgmma's products were left out, so the program's own results are wrong");
    device->has_skipped_products = true;
    return false;
}

/* One into RZ only closes its group: that is how ptxas commits where no product is at hand. */
static void run_warpgroup_mma(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    PendingProducts *pending = pending_products(warp);
    if (in->result.file == FILE_REGISTERS && computes_product(warp->launch->device, in)) {
        MatrixA a;
        read_a(warp, in, &a);
        add_product(warp, in, &a, pending);
    }
    pending->closed_groups += (in->flags & CLOSES_GROUP) != 0;
}

/* in->value is the number of groups that may stay under way. */
static void run_wait(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    PendingProducts *pending = pending_products(warp);
    for (size_t r = 0; r < SASS_RZ; r++) {
        if (pending->groups[r] && pending->groups[r] + in->value <= pending->closed_groups) {
            memcpy(&warp->files[FILE_REGISTERS][r], pending->sums[r], sizeof(Lanes));
            pending->groups[r] = 0;
        }
    }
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
