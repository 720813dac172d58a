/* sm_120's QMMA and OMMA: one warp's product of 16 rows by 8 columns of eight-bit, six-bit or four-bit
 * numbers, with or without scales. The fragments are those of fragments.h.
 *
 * in->kind and in->other_value are as there, and in->value is the number of scales. in->extra has a sparse
 * A's positions and then A's scales; in->address has B's scales as its base, and their selectors. */
#include "isa/exec/ops/narrow_matrix.h"

#include "isa/exec/ops/fragments.h"
#include "isa/exec/ops/row_products.h"

enum { PACKS_NIBBLES = FIRST_OWN_FLAG, SCALES_ARE_E4M3 = 2 * FIRST_OWN_FLAG };

/* The elements of the g-th row or column that a register has: 128 bits from a quad's lanes. */
ALWAYS_INLINE void spread_quad(const Lanes *words, size_t g, uint32_t bits, uint32_t shift, uint32_t *out,
                               size_t step)
{
#pragma GCC unroll 32
    for (size_t k = 0; k < 128 / bits; k++)
        out[k * step] = words->u[g * QUAD + k * bits / 32] >> k * bits % 32 >> shift;
}

static void spread_fragment(const RowProduct *product, Element type, const Lanes *words, size_t g,
                            uint32_t *out, size_t step)
{
    if (has_packed_nibbles(product))
        spread_quad(words, g, 4, 0, out, step);
    else
        spread_quad(words, g, 8, shift_in_byte(product, type), out, step);
}

/* From its lowest bit: two bits for A's first byte and one for its pair of lanes, then two for B's first byte
 * and two for its lane. */
static uint32_t scale_selectors(const ExecWarp *warp, const ExecInstr *in)
{
    return vector_of(warp, &in->address.uniform)->u[0];
}

static void read_columns(const ExecWarp *warp, const ExecInstr *in, const RowProduct *product,
                         Columns *columns)
{
    size_t run = has_packed_nibbles(product) ? 32 : 16;
    uint32_t selectors = scale_selectors(warp, in);
    union {
        Lanes by_depth[MOST_COLUMN_DEPTH];
        uint32_t words[MOST_COLUMN_DEPTH * WARP_LANES];
    } bits;
    Lanes scales;
    memset(&bits, 0, product->depth * sizeof(Lanes));
    EACH_LANE (column)
        scales.u[column] =
            vector_of(warp, &in->address.base)->u[column % COLUMNS * QUAD + (selectors >> 5 & 3)] >>
            8 * (selectors >> 3 & 3);
    for (size_t k = 0; k < product->depth; k += run) {
        for (size_t column = 0; column < COLUMNS; column++)
            spread_fragment(product, product->b, source(warp, in, 1) + k / run, column,
                            &bits.words[k * WARP_LANES + column], WARP_LANES);
    }
    decode_columns(product, bits.by_depth, &scales, COLUMNS, false, columns);
}

static void read_row(const ExecWarp *warp, const ExecInstr *in, const RowProduct *product, size_t number,
                     Row *row)
{
    size_t run = has_packed_nibbles(product) ? 32 : 16, set = number / 8, quad = number % 8 * QUAD;
    union {
        Lanes vectors[MOST_STORED / WARP_LANES];
        uint32_t words[MOST_STORED];
    } bits = {0};
    for (size_t k = 0; k < product->stored; k += run)
        spread_fragment(product, product->a, source(warp, in, 0) + k / run * ROW_SETS + set, number % 8,
                        &bits.words[k], 1);
    const Lanes *extra = vector_of(warp, &in->extra);
    uint32_t selectors = scale_selectors(warp, in);
    uint32_t scales =
        product->scales ? extra[(in->flags & IS_SPARSE) != 0].u[quad + (selectors >> 1 & 2) + set] : 0;
    decode_row(product, bits.vectors, scales >> 8 * (selectors & 3), false, row);
    if (in->flags & IS_SPARSE)
        set_sparse_depths(row, product->stored,
                          (uint64_t)extra->u[quad + 2 + set] << 32 | extra->u[quad + set]);
}

static void run_narrow_mma(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (skips_products(warp, in))
        return;
    warp->block->tiles_multiplied++;
    RowProduct product = {type_of(in, 0),
                          type_of(in, 1),
                          type_of(in, 2),
                          stored_depth(in),
                          in->other_value,
                          in->value,
                          in->flags & SCALES_ARE_E4M3,
                          false};
    Columns columns;
    Row row;
    read_columns(warp, in, &product, &columns);
    set_dense_depths(&row);
    bool is_packed = product.sum == FP16;
    const Lanes *before = source(warp, in, 2);
    Lanes after[QUAD] = {0}, sums = {0};
    for (size_t number = 0; number < MOST_ROWS; number++) {
        size_t set = number / 8, quad = number % 8 * QUAD;
        for (size_t j = 0; j < COLUMNS; j++)
            sums.u[j] = is_packed ? before[set].u[quad + j / 2] >> j % 2 * 16
                                  : before[2 * set + j % 2].u[quad + j / 2];
        read_row(warp, in, &product, number, &row);
        add_row_products(&product, &row, &columns, COLUMNS, &sums);
        for (size_t j = 0; j < COLUMNS; j++)
            after[is_packed ? set : 2 * set + j % 2].u[quad + j / 2] |= sums.u[j]
                                                                        << (is_packed ? j % 2 * 16 : 0);
    }
    put_wide(warp, in, after, is_packed ? 2 : QUAD, lanes);
}

static void take_scales(Decoder *d)
{
    ExecInstr *in = d->in;
    bool packs = in->flags & PACKS_NIBBLES;
    in->flags |= take_choice(d, packs ? "E8|UE4M3" : "E8", -1) ? SCALES_ARE_E4M3 : 0U;
    in->value = !packs ? 1 : take_modifier(d, "4X") ? 4 : 2;
    take_extra_register(d, 1);
    in->address.base = in->extra;
    take_extra_register(d, 1);
    in->address.uniform = in->extra;
}

void FOR_HOST(narrow_matrix_decode)(Decoder *d)
{
    ExecInstr *in = d->in;
    bool packs = d->opcode[0] == 'O', is_sparse = take_modifier(d, "SP"), is_scaled = take_modifier(d, "SF");
    in->flags = (is_sparse ? IS_SPARSE : 0U) | (packs ? PACKS_NIBBLES : 0U);
    in->other_value = 16U << take_choice(d, "16816|16832|16864|168128", -1);
    Element sum = take_choice(d, "F16|F32", -1) ? FP32 : FP16;
    for (uint32_t operand = 0; operand < 2; operand++)
        in->kind |= (uint32_t)(E4M3 + take_choice(d, packs ? "||||E2M1" : "E4M3|E5M2|E2M3|E3M2|E2M1", -1))
                    << 8 * operand;
    in->kind |= sum << 16;
    uint32_t bits = packs ? 4 : 8, row_bits = stored_depth(in) * bits;
    if ((row_bits != 256 && (row_bits != 128 || in->flags)) || (packs && (!is_scaled || sum == FP16))) {
        decode_problem(d, "this form of %s", d->opcode);
        return;
    }
    take_result(d, sum == FP16 ? 2 : QUAD);
    take_wide_source(d, row_bits / 64);
    take_wide_source(d, in->other_value * bits / 128);
    take_wide_source(d, sum == FP16 ? 2 : QUAD);
    if (is_sparse || is_scaled)
        take_extra_register(d, (uint32_t)is_sparse + is_scaled);
    Operand of_a = in->extra;
    in->address = (Address){.base.file = FILE_POOL, .uniform.file = FILE_POOL};
    if (is_scaled)
        take_scales(d);
    in->extra = of_a;
    take_operand_named(d, "0x0"); /* every lane has positions, so this selector has no other value */
    in->run = run_narrow_mma;
}

OPCODE_TABLE(narrow_matrix) = {{"OMMA", FOR_HOST(narrow_matrix_decode)}, {0}};
