/* One warp's matrix multiply-add. in->value is the number of rows. */
#include "isa/exec/ops/fragments.h"
#include "isa/exec/ops/layouts.h"
#include "isa/exec/ops/narrow_matrix.h"
#include "isa/exec/ops/rounding.h"

static void run_mma(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (skips_products(warp, in))
        return;
    warp->block->tiles_multiplied++;
    LeftFactor a;
    Lanes result[QUAD];
    take_left_factor(warp, in, source(warp, in, 0), in->value, &a);
    multiply_add(warp, in, &a, source(warp, in, 1), source(warp, in, 2), result);
    put_wide(warp, in, result, registers_for(in->value * COLUMNS, type_of(in, 2)), lanes);
}

/* The `pairs` pairs of registers from `first` on, with the operand's signs, in order of lane. */
ALWAYS_INLINE void read_doubles(const ExecWarp *warp, const ExecInstr *in, size_t operand, size_t first,
                                size_t pairs, double *out)
{
    Signed signs = signed_source(warp, in, operand);
    Lanes registers[QUAD] = {0};
    for (size_t r = 0; r < 2 * pairs; r++) {
        EACH_VECTOR (v) {
            Words bits = ((const Words *)&signs.lanes[2 * first + r])[v];
            if (r % 2)
                bits = (bits & signs.keep) ^ signs.flip;
            ((Words *)&registers[r])[v] = bits;
        }
    }
    pack_lanes(registers, pairs * sizeof(double), (uint8_t *)out);
}

/* In FP64 it is a chain of fused multiply-adds, in order of depth. */
static void run_double_mma(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    enum { MOST_DOUBLE_DEPTH = 16, DOUBLES = VECTOR_LANES / 2, ROW_VECTORS = COLUMNS / DOUBLES };
    double b[MOST_DOUBLE_DEPTH][COLUMNS], a[MATRIX_ROWS][QUAD], sums[MATRIX_ROWS][COLUMNS];
    size_t sets = in->value / MATRIX_ROWS, steps = in->other_value / QUAD;
    if (skips_products(warp, in))
        return;
    warp->block->tiles_multiplied++;
    for (size_t step = 0; step < steps; step++) {
        double columns[COLUMNS][QUAD];
        read_doubles(warp, in, 1, step, 1, (double *)columns);
        EACH_LANE (i)
            b[step * QUAD + i / COLUMNS][i % COLUMNS] = columns[i % COLUMNS][i / COLUMNS];
    }
    Lanes result[2 * QUAD];
    for (size_t set = 0; set < sets; set++) {
        read_doubles(warp, in, 2, 2 * set, 2, (double *)sums);
        for (size_t step = 0; step < steps; step++) {
            read_doubles(warp, in, 0, step * sets + set, 1, (double *)a);
#pragma GCC unroll 4
            for (size_t i = 0; i < (size_t)MATRIX_ROWS * ROW_VECTORS; i++) {
                Doubles sum = ((Doubles *)sums)[i];
                EACH_IN_QUAD (k)
                    sum = fused_doubles((Doubles)((Longs){0} + bits_of_double(a[i / ROW_VECTORS][k])),
                                        ((const Doubles *)b[step * QUAD + k])[i % ROW_VECTORS], sum);
                Ints is_nan = (Ints)(sum != sum); /* NOLINT(misc-redundant-expression) */
                ((Words *)sums)[i] =
                    blend(is_nan, (Words)((Longs){0} + canonical_double_bits(NAN)), (Words)sum);
            }
        }
        unpack_lanes((const uint8_t *)sums, 2 * sizeof(double), result + QUAD * set);
    }
    put_wide(warp, in, result, QUAD * sets, lanes);
}

enum { BY_ROWS = 1 };                    /* an operand's `part` */
enum { WIDENS_ADDEND = FIRST_OWN_FLAG }; /* C is FP16 and D is FP32 */

ALWAYS_INLINE uint32_t half_at(const Lanes *registers, size_t lane, size_t index)
{
    return registers[index / 2].u[lane] >> index % 2 * 16;
}

/* Volta: lanes 4q to 4q + 3 and the four that are 16 higher multiply 8 x 4 by 4 x 8. This gives those of
 * their rows of A, or columns of B, as Factors takes them. */
ALWAYS_INLINE void read_volta_factors(const ExecWarp *warp, const ExecInstr *in, size_t operand, size_t lane,
                                      size_t outer, uint32_t *out)
{
    bool along_k = (in->sources[operand].part == BY_ROWS) == (operand == 0);
    size_t quad = (lane & 12) + outer / QUAD * 16;
    for (size_t k = 0; k < QUAD; k++)
        out[k * COLUMNS] = along_k ? half_at(source(warp, in, operand), quad + outer % QUAD, k)
                                   : half_at(source(warp, in, operand), quad + k, outer % QUAD);
}

/* Each step gives two registers. Its sums are taken in runs of eight lanes. */
ALWAYS_INLINE void general_volta_step(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, Element addend,
                                      Element type)
{
    static const uint8_t in_order[QUAD] = {0, 1, 2, 3};
    size_t count = type == FP16 ? 4 : 2;
    Matrix a, b;
    Lanes sums[QUAD];
    const Lanes *c = source(warp, in, 2);
    for (size_t own = 0; own < count; own++) {
        EACH_LANE (lane) {
            size_t i = in->value * count + own;
            size_t row = lane / 16 * QUAD + (type == FP16 ? lane % QUAD : (lane & 1) + (i & 2));
            size_t column = type == FP16 ? i : (i & 4) + (lane & 2) + (i & 1);
            size_t place = (own * WARP_LANES + lane / COLUMNS * COLUMNS) * QUAD + lane % COLUMNS;
            read_volta_factors(warp, in, 0, lane, row, &a.bits[place]);
            read_volta_factors(warp, in, 1, lane, column, &b.bits[place]);
            sums[own].u[lane] =
                addend == FP16 ? half_at(c, lane / QUAD * QUAD + row % QUAD, column % QUAD) : c[own].u[lane];
        }
    }
    decode_floats(&a, count * WARP_LANES * QUAD, FP16);
    decode_floats(&b, count * WARP_LANES * QUAD, FP16);
    Adder adder = adder_of(warp->launch->device->sm_version, FP16, addend, QUAD);
    for (size_t first = 0; first < count * WARP_LANES; first += COLUMNS) {
        size_t place = first * QUAD;
        Factors factors = {&a.significands[place],
                           &b.significands[place],
                           &a.exponents[place],
                           &b.exponents[place],
                           in_order,
                           .a_has_columns = true};
        add_block(&adder, &factors, addend, type, &sums[first / WARP_LANES].u[first % WARP_LANES]);
    }
    for (size_t r = 0; type == FP16 && r < 2; r++) {
        EACH_LANE (i)
            sums[r].u[i] = sums[2 * r].u[i] | sums[2 * r + 1].u[i] << 16;
    }
    put_wide(warp, in, sums, 2, lanes);
}

/* Afterwards a lane has the four depths of one row of A or column of B, however the operand was laid out. */
static bool decode_volta_factors(const ExecWarp *warp, const ExecInstr *in, size_t operand, Pairs out[2])
{
    const Words *given = source_words(warp, in, operand);
    Lanes turned[2];
    if ((in->sources[operand].part == BY_ROWS) != (operand == 0)) {
        EACH_VECTOR (v) {
            Words own = lane_numbers(v), depths[QUAD];
            EACH_IN_QUAD (k)
                depths[k] = blend((own & 2) != 0, quad_lane(given[VECTORS + v], k), quad_lane(given[v], k)) >>
                            (own & 1) * 16;
            for (size_t r = 0; r < 2; r++)
                ((Words *)&turned[r])[v] = (depths[2 * r] & 0xffff) | depths[2 * r + 1] << 16;
        }
        given = (const Words *)turned;
    }
    int16_t bias = operand ? 0 : FP32_BIAS;
    return decode_register((const Lanes *)given, FP16, bias, &out[0]) &&
           decode_register((const Lanes *)given + 1, FP16, bias, &out[1]);
}

/* The lanes' i-th sums, in the quick way of tiles.h. */
ALWAYS_INLINE Floats volta_sum(const Adder *adder, const Pairs a[2], const Pairs b[2], uint32_t i, size_t v,
                               Element type, Floats addend, Extremes *seen)
{
    Words own = lane_numbers(v), row = own, column = splat(i), products = {0};
    if (type == FP32) {
        row = (own & 1) + (i & 2);
        column = (own & 2) + (i & 1);
    }
    size_t b_vector = v % (VECTORS / 2) + i / QUAD * (VECTORS / 2);
    Shorts largest = least_exponents(adder);
#pragma GCC unroll 2
    for (size_t r = 0; r < 2; r++)
        largest = max_shorts(largest,
                             (Shorts)permute_quads(((const Words *)&a[r].exponents)[v], row) +
                                 (Shorts)permute_quads(((const Words *)&b[r].exponents)[b_vector], column));
    Floats scale = scale_of_block(adder, largest, addend, type, seen);
    EACH_IN_QUAD (k)
        products += (Words)ints_of(
            (Floats)permute_quads(((const Words *)&a[k / 2].values[k % 2])[v], row) *
            (Floats)permute_quads(((const Words *)&b[k / 2].values[k % 2])[b_vector], column) * scale);
    return sum_of_block(adder, products, addend, scale, type, seen);
}

ALWAYS_INLINE bool quick_volta_step(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, Element type)
{
    Pairs a[2], b[2];
    if (!decode_volta_factors(warp, in, 0, a) || !decode_volta_factors(warp, in, 1, b))
        return false;
    Adder adder = adder_of(warp->launch->device->sm_version, FP16, type, QUAD);
    Extremes seen = {.least_sum = splat(UINT32_MAX)};
    Lanes result[2];
    for (uint32_t r = 0, i = 2 * in->value; r < 2; r++, i++) {
        for (size_t v = 0; v < VECTORS; v++) {
            Words before = ((const Words *)&source(warp, in, 2)[r])[v], *after = &((Words *)&result[r])[v];
            Floats halves[2];
            widen_fp16(before, halves);
            if (type == FP32)
                *after = (Words)volta_sum(&adder, a, b, i, v, FP32, (Floats)before, &seen);
            else
                *after = nearest_fp16(volta_sum(&adder, a, b, 2 * i, v, FP16, halves[0], &seen)) |
                         nearest_fp16(volta_sum(&adder, a, b, 2 * i + 1, v, FP16, halves[1], &seen)) << 16;
        }
    }
    if (!is_within_range(&seen))
        return false;
    put_wide(warp, in, result, 2, lanes);
    return true;
}

static void run_volta_step(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (skips_products(warp, in) || (type_of(in, 2) == FP16      ? quick_volta_step(warp, in, lanes, FP16)
                                     : in->flags & WIDENS_ADDEND ? false
                                                                 : quick_volta_step(warp, in, lanes, FP32)))
        return;
    if (type_of(in, 2) == FP16)
        general_volta_step(warp, in, lanes, FP16, FP16);
    else if (in->flags & WIDENS_ADDEND)
        general_volta_step(warp, in, lanes, FP16, FP32);
    else
        general_volta_step(warp, in, lanes, FP32, FP32);
}

static void decode_volta_step(Decoder *d, Element sum)
{
    d->in->flags |= take_choice(d, sum == FP16 ? "F16" : "F32|F16", -1) ? WIDENS_ADDEND : 0U;
    d->in->value = (uint32_t)take_choice(d, sum == FP16 ? "STEP0|STEP1" : "STEP0|STEP1|STEP2|STEP3", -1);
    take_result(d, 2);
    for (int operand = 0; operand < 3; operand++)
        take_wide_source(d, 2);
    d->in->run = run_volta_step;
}

static void decode_mma(Decoder *d)
{
    if (d->opcode[0] == 'Q' && is_blackwell_or_later(d)) {
        FOR_HOST(narrow_matrix_decode)(d);
        return;
    }
    static const uint16_t shapes[][2] = {{8, 4},    {8, 16},  {8, 32},  {8, 128}, {16, 4},
                                         {16, 8},   {16, 16}, {16, 32}, {16, 64}, {16, 128},
                                         {16, 256}, {8, 4},   {16, 4},  {16, 8},  {16, 16}};
    const uint16_t *shape = shapes[take_choice(
        d, "884|8816|8832|88128|1684|1688|16816|16832|16864|168128|168256|8x8x4|16x8x4|16x8x8|16x8x16", -1)];
    ExecInstr *in = d->in;
    take_matrix_types(d);
    if (d->opcode[0] == 'H' && shape[0] == 8) {
        decode_volta_step(d, type_of(in, 2));
        return;
    }
    in->value = shape[0];
    in->other_value = shape[1];
    uint32_t sum_registers = registers_for(shape[0] * COLUMNS, type_of(in, 2));
    take_result(d, sum_registers);
    void (*take)(Decoder *, uint32_t) = type_of(in, 0) == FP64 ? take_signed_sources : take_wide_source;
    take(d, registers_for(shape[0] * stored_depth(in), type_of(in, 0)));
    take(d, registers_for(shape[1] * COLUMNS, type_of(in, 1)));
    take(d, sum_registers);
    take_sparsity(d);
    /* Only a listing that no compiler made has a shape that its types lack. */
    uint32_t row_bits = stored_depth(in) * element_bits[type_of(in, 0)];
    if (type_of(in, 0) == FP64 ? shape[1] > 16 || in->flags : row_bits % 128 || row_bits > 256)
        decode_problem(d, "this form of %s", d->opcode);
    if (type_of(in, 0) == FP64)
        take_vector_rounding(d, run_double_mma);
    else
        in->run = run_mma;
}

OPCODE_TABLE(matrix) = {{"HMMA|QMMA|IMMA|BMMA|DMMA", decode_mma}, {0}};
