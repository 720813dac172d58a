/* The parts of matrices that lanes hold, laid out as in the PTX manual's mma instruction. Lane 4g + t has
 * parts of row g of A and C, and of row g + 8 if there are 16. */
#ifndef SMSIM_EXEC_OPS_FRAGMENTS_H
#define SMSIM_EXEC_OPS_FRAGMENTS_H

#include "isa/exec/memory_log.h"
#include "isa/exec/ops/tiles.h"

enum { MOST_ROWS = 16, MOST_DEPTH = 256, MOST_FLOATS = 512 };
enum { SATURATES = 1, DIFFERS = 2, IS_SPARSE = 4, FIRST_OWN_FLAG = 8 };

/* in->kind holds the three types, a byte each, and then a sparse A's selector. in->other_value is the depth.
 */
ALWAYS_INLINE Element type_of(const ExecInstr *in, size_t operand)
{
    return (Element)(in->kind >> 8 * operand & 0xff);
}

static inline uint32_t registers_for(uint32_t elements, Element type)
{
    return elements * element_bits[type] / (32 * WARP_LANES);
}

/* A sparse A stores half of its elements. */
static inline uint32_t stored_depth(const ExecInstr *in)
{
    return in->other_value / (in->flags & IS_SPARSE ? 2 : 1);
}

/* A or B, row after row. Its elements are first the low bits of words, and are then decoded. */
typedef struct {
    union {
        alignas(32) uint32_t bits[MOST_ROWS * MOST_DEPTH];
        int32_t integers[MOST_ROWS * MOST_DEPTH];
    };
    float significands[MOST_FLOATS];
    int32_t exponents[MOST_FLOATS];
} Matrix;

typedef struct {
    Matrix elements;
    size_t rows;
    uint8_t depths[MOST_ROWS][MOST_DEPTH]; /* the row of B that each meets; a dense A fills only the first */
} MatrixA;

typedef uint32_t Sums[MOST_ROWS][COLUMNS];

ALWAYS_INLINE void decode_floats(Matrix *matrix, size_t count, Element type)
{
    for (size_t first = 0; first < count; first += WARP_LANES) {
        EACH_LANE (i) {
            Term term = term_of(type, matrix->bits[first + i]);
            matrix->significands[first + i] = term.significand;
            matrix->exponents[first + i] = term.exponent;
        }
    }
}

static inline void decode_integers(Matrix *matrix, size_t count, Element type)
{
    uint32_t mask = (uint32_t)low_bits(element_bits[type]),
             sign = type == S8 || type == S4 ? mask / 2 + 1 : 0;
    for (size_t first = 0; first < count; first += WARP_LANES) {
        EACH_LANE (i)
            matrix->bits[first + i] = ((matrix->bits[first + i] & mask) ^ sign) - sign;
    }
}

static inline void decode_elements(Matrix *matrix, size_t count, Element type)
{
    switch (type) {
    case FP16: decode_floats(matrix, count, FP16); break;
    case BF16: decode_floats(matrix, count, BF16); break;
    case TF32: decode_floats(matrix, count, TF32); break;
    case E4M3: decode_floats(matrix, count, E4M3); break;
    case E5M2: decode_floats(matrix, count, E5M2); break;
    default: decode_integers(matrix, count, type);
    }
}

/* A register holds 128 bits of each of eight rows of A or columns of B, a quad's lanes in turn. The element
 * at depth k of the i-th goes to out[i * across + k * along]. */
ALWAYS_INLINE void spread_elements(const Lanes *restrict words, size_t bits, uint32_t *restrict out,
                                   size_t across, size_t along)
{
    for (size_t i = 0; i < WARP_LANES / QUAD; i++) {
        for (size_t k = 0; k < 128 / bits; k++)
            out[i * across + k * along] = words->u[i * QUAD + k * bits / 32] >> k * bits % 32;
    }
}

ALWAYS_INLINE void spread_register(const Lanes *words, Element type, uint32_t *out, size_t across,
                                   size_t along)
{
    switch (element_bits[type]) {
    case 32: spread_elements(words, 32, out, across, along); break;
    case 16: spread_elements(words, 16, out, across, along); break;
    case 8: spread_elements(words, 8, out, across, along); break;
    default: spread_elements(words, element_bits[type], out, across, along);
    }
}

static inline void read_a_fragment(const ExecInstr *in, const Lanes *next, MatrixA *a)
{
    size_t depth = stored_depth(in), run = 128U / element_bits[type_of(in, 0)];
    for (size_t k = 0; k < depth; k += run) {
        for (size_t row = 0; row < a->rows; row += 8)
            spread_register(next++, type_of(in, 0), &a->elements.bits[row * depth + k], depth, 1);
    }
}

/* Of every four units of a sparse row two are stored, each with two bits that say which it is. A unit is 16
 * bits, or a byte if the elements are no wider. One, two or four lanes of a quad hold those of its two rows.
 */
static inline size_t sparse_depth(const ExecWarp *warp, const ExecInstr *in, size_t row, size_t stored)
{
    size_t bits = element_bits[type_of(in, 0)], unit_bits = bits >= 16 ? 16 : 8;
    size_t unit = stored * bits / unit_bits, holders = stored_depth(in) * bits / unit_bits / 8;
    size_t holder = unit_bits == 16 ? unit / 8 : unit / 16 * 2 + row / 8;
    size_t field = unit_bits == 16 ? unit % 8 + row / 8 * 8 : unit % 16;
    size_t lane = row % 8 * QUAD + ((in->kind >> 24) * holders + holder) % QUAD;
    size_t chosen = vector_of(warp, &in->extra)->u[lane] >> 2 * field & 3;
    return ((unit / 2 * 4 + chosen) * unit_bits + stored * bits % unit_bits) / bits;
}

static inline void find_depths(const ExecWarp *warp, const ExecInstr *in, MatrixA *a)
{
    for (size_t row = 0; row < (in->flags & IS_SPARSE ? a->rows : 1); row++) {
        for (size_t k = 0; k < stored_depth(in); k++)
            a->depths[row][k] = (uint8_t)(in->flags & IS_SPARSE ? sparse_depth(warp, in, row, k) : k);
    }
}

static inline const uint8_t *depths_of(const ExecInstr *in, const MatrixA *a, size_t row)
{
    return a->depths[in->flags & IS_SPARSE ? row : 0];
}

/* No model of sparse products is published. Their stored elements are taken in blocks of the usual size. */
ALWAYS_INLINE void multiply_floats(const ExecWarp *warp, const ExecInstr *in, const MatrixA *a,
                                   const Matrix *b, Element type, Sums sums)
{
    uint32_t depth = stored_depth(in);
    Adder adder = adder_of(warp->launch->device->sm_version, type_of(in, 0), type, depth);
    for (size_t k = 0; k < depth; k += adder.block) {
        for (size_t row = 0; row < a->rows; row++) {
            Factors factors = {.a = &a->elements.significands[row * depth + k],
                               .a_exponents = &a->elements.exponents[row * depth + k],
                               .b = b->significands,
                               .b_exponents = b->exponents,
                               .b_rows = depths_of(in, a, row) + k};
            add_block(&adder, &factors, type, type, sums[row]);
        }
    }
}

ALWAYS_INLINE uint32_t integer_sum(const ExecInstr *in, uint32_t before, uint32_t products)
{
    uint32_t sum = before + products, overflows = ((sum ^ before) & (sum ^ products)) >> 31;
    return choose(overflows & ((in->flags & SATURATES) != 0), INT32_MAX + (before >> 31), sum);
}

static inline void multiply_integers(const ExecInstr *in, const MatrixA *a, const Matrix *b, Sums sums)
{
    bool differs = in->flags & DIFFERS;
    for (size_t row = 0, depth = stored_depth(in); row < a->rows; row++) {
        int32_t products[COLUMNS] = {0};
        for (size_t k = 0; k < depth; k++) {
            const int32_t *factors = &b->integers[depths_of(in, a, row)[k] * (size_t)COLUMNS];
            int32_t value = a->elements.integers[row * depth + k];
            EACH_COLUMN (j)
                products[j] += differs ? value ^ factors[j] : value * factors[j];
        }
        EACH_COLUMN (j)
            sums[row][j] = integer_sum(in, sums[row][j], (uint32_t)products[j]);
    }
}

static inline void multiply_any_elements(const ExecWarp *warp, const ExecInstr *in, const MatrixA *a,
                                         const Matrix *b, const Lanes *before, Lanes *after)
{
    union {
        alignas(32) Sums of_rows;
        uint32_t of_lanes[MOST_ROWS / 8][WARP_LANES][2];
    } sums = {0};
    bool is_packed = type_of(in, 2) == FP16;
    for (size_t set = 0; set < a->rows / 8; set++) {
        const Lanes *low = is_packed ? &before[set] : &before[2 * set], *high = low + !is_packed;
        EACH_LANE (i) {
            sums.of_lanes[set][i][0] = low->u[i];
            sums.of_lanes[set][i][1] = high->u[i] >> 16 * is_packed;
        }
    }
    if (type_of(in, 2) == FP32)
        multiply_floats(warp, in, a, b, FP32, sums.of_rows);
    else if (is_packed)
        multiply_floats(warp, in, a, b, FP16, sums.of_rows);
    else
        multiply_integers(in, a, b, sums.of_rows);
    for (size_t set = 0; set < a->rows / 8; set++) {
        if (is_packed) {
            EACH_LANE (i)
                after[set].u[i] = sums.of_lanes[set][i][0] | sums.of_lanes[set][i][1] << 16;
        } else {
            EACH_LANE (i) {
                after[2 * set].u[i] = sums.of_lanes[set][i][0];
                after[2 * set + 1].u[i] = sums.of_lanes[set][i][1];
            }
        }
    }
}

/* An A that is to be multiplied by one B or by several. Each way decodes it when it first needs it. */
typedef struct {
    const Lanes *registers; /* along the depth, and within that by set of eight rows */
    size_t rows;
    bool has_tile;
    bool has_elements;
    Tile tile;
    MatrixA elements;
} LeftFactor;

/* A dry run wants only paths and addresses, so it leaves out the products that cannot change those. */
static inline bool skips_products(const ExecWarp *warp, const ExecInstr *in)
{
    return (warp->launch->device->is_dry || (warp->block->log && warp->block->log->is_dry)) &&
           (warp->launch->device->may_skip_products ||
            !(warp->launch->program->traits[in - warp->code] & TRAIT_STEERS));
}

/* Products are most of the cost of simulating a large GEMM, and their values change no timing.
 * So --timing-only computes the first second's worth of them, and no more. */
static inline bool computes_product(const ExecWarp *warp, const ExecInstr *in, uint64_t multiplies)
{
    enum { MOST_PRODUCTS_FOR_TIMING = 1 << 30 };
    ExecDevice *device = warp->launch->device;
    if (skips_products(warp, in))
        return false;
    if (!device->may_skip_products || device->has_skipped_products)
        return !device->may_skip_products;
    /* Which products come first depends on the order of the blocks. */
    if (warp->block->log) {
        warp->block->log->is_spoiled = true;
        return false;
    }
    if (device->products_computed < MOST_PRODUCTS_FOR_TIMING) {
        device->products_computed += multiplies;
        return true;
    }
    if (device->warnings)
        warnings_add(device->warnings, place_of("--timing-only"),
                     "%s's products were left out, so the program's own results are wrong",
                     in->class == SASS_MMA ? "wgmma" : "tcgen05");
    device->has_skipped_products = true;
    return false;
}

static inline size_t registers_in_depth(const ExecInstr *in)
{
    return stored_depth(in) * element_bits[type_of(in, 0)] / 128U;
}

static inline void take_left_factor(const ExecWarp *warp, const ExecInstr *in, const Lanes *registers,
                                    size_t rows, LeftFactor *a)
{
    Element type = type_of(in, 0);
    a->registers = registers;
    a->rows = rows;
    a->has_elements = false;
    a->has_tile = !(in->flags & IS_SPARSE) && type_of(in, 2) != INT32 && rows == MOST_ROWS;
    if (!a->has_tile)
        return;
    Tile *tile = &a->tile;
    size_t expansion = element_bits[type] == 8 ? 2 : 1;
    tile->adder = adder_of(warp->launch->device->sm_version, type, type_of(in, 2), in->other_value);
    tile->halves = type == TF32 ? 1 : 2;
    tile->count = registers_in_depth(in) * expansion;
    tile->in_block = tile->adder.block / QUAD >> (tile->halves - 1);
    a->has_tile = tile->in_block;
    for (size_t r = 0; r < registers_in_depth(in) * ROW_SETS; r++)
        a->has_tile &=
            decode_register(&registers[r], type, FP32_BIAS, &tile->a[r % ROW_SETS][r / ROW_SETS * expansion]);
}

static inline bool multiply_quickly(const ExecInstr *in, Tile *tile, const Lanes *b, const Lanes *before,
                                    Lanes *after)
{
    bool is_fit = true;
    for (size_t r = 0; r < registers_in_depth(in); r++) {
        Lanes grouped;
        group_columns(&b[r], &grouped);
        is_fit &= decode_register(&grouped, type_of(in, 1), 0,
                                  &tile->b[element_bits[type_of(in, 1)] == 8 ? 2 * r : r]);
    }
    return is_fit && multiply_tile(tile, type_of(in, 2), before, after);
}

static inline void multiply_dense_integers(const ExecInstr *in, const LeftFactor *a, const Lanes *b,
                                           const Lanes *before, Lanes *restrict after)
{
    size_t sets = a->rows / 8;
    Lanes products[TILE_SUMS] = {0};
    for (size_t r = 0; r < registers_in_depth(in); r++) {
        Lanes grouped;
        group_columns(&b[r], &grouped);
        multiply_integer_registers(
            (const Lanes *[]){&a->registers[r * sets], &a->registers[(r + 1) * sets - 1]},
            (Element[]){type_of(in, 0), type_of(in, 1)}, &grouped, products);
    }
    for (size_t r = 0; r < 2 * sets; r++) {
        EACH_LANE (i)
            after[r].u[i] = integer_sum(in, before[r].u[i], products[r].u[i]);
    }
}

static __attribute__((noinline, unused)) void multiply_generally(const ExecWarp *warp, const ExecInstr *in,
                                                                 LeftFactor *a, const Lanes *b,
                                                                 const Lanes *before, Lanes *after)
{
    if (!a->has_elements) {
        a->elements.rows = a->rows;
        read_a_fragment(in, a->registers, &a->elements);
        decode_elements(&a->elements.elements, a->rows * stored_depth(in), type_of(in, 0));
        find_depths(warp, in, &a->elements);
        a->has_elements = true;
    }
    Matrix right;
    for (size_t k = 0; k < in->other_value; k += 128U / element_bits[type_of(in, 1)])
        spread_register(b++, type_of(in, 1), &right.bits[k * COLUMNS], 1, COLUMNS);
    decode_elements(&right, (size_t)in->other_value * COLUMNS, type_of(in, 1));
    multiply_any_elements(warp, in, &a->elements, &right, before, after);
}

/* Adds A times eight columns of B to the sums in `before`, which is not `after`. Lane 4g + t holds parts of
 * column g of B, and the sums of columns 2t and 2t + 1. */
static inline void multiply_add(const ExecWarp *warp, const ExecInstr *in, LeftFactor *a, const Lanes *b,
                                const Lanes *before, Lanes *after)
{
    if (type_of(in, 2) == INT32 && type_of(in, 0) != BIT && !(in->flags & IS_SPARSE) &&
        element_bits[type_of(in, 0)] == element_bits[type_of(in, 1)])
        multiply_dense_integers(in, a, b, before, after);
    else if (!a->has_tile || !multiply_quickly(in, &a->tile, b, before, after))
        multiply_generally(warp, in, a, b, before, after);
}

static inline void take_matrix_types(Decoder *d)
{
    Element types[3] = {FP64, FP64, d->opcode[0] == 'D' ? FP64 : INT32};
    d->in->flags = take_modifier(d, "SP") ? IS_SPARSE : 0;
    if (d->opcode[0] == 'H' || d->opcode[0] == 'Q')
        types[2] = take_choice(d, "F16|F32", -1) ? FP32 : FP16;
    if (d->opcode[0] == 'H') {
        types[0] = types[1] = (Element)take_choice(d, "|BF16|TF32", FP16);
    } else if (d->opcode[0] == 'B') {
        types[0] = types[1] = BIT;
        d->in->flags |= take_choice(d, "AND|XOR", -1) ? DIFFERS : 0U;
        take_choice(d, "POPC", -1);
    } else if (d->opcode[0] != 'D') {
        for (size_t i = 0; i < 2; i++)
            types[i] = (Element)(d->opcode[0] == 'Q' ? E4M3 + take_choice(d, "E4M3|E5M2", -1)
                                                     : U8 + take_choice(d, "U8|S8|U4|S4", -1));
        d->in->flags |= take_modifier(d, "SAT") ? SATURATES : 0U;
    }
    d->in->kind = types[0] | types[1] << 8 | types[2] << 16;
}

static inline void take_sparsity(Decoder *d)
{
    if (!(d->in->flags & IS_SPARSE))
        return;
    take_extra_register(d, 1);
    if (is_digit(next_operand(d)[0]))
        d->in->kind |= take_immediate(d) % QUAD << 24;
}

#endif
