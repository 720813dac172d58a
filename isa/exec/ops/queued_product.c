/* tcgen05.mma. The instruction descriptor, a run-time value, has the shape and the types.
 *
 * The sources are A, B and D. in->extra is the address of a sparse A's positions. in->address has the
 * descriptor as its base and, as its uniform part, the addresses of the scales or a mask of the lanes to
 * leave alone. in->kind is the MmaType, in->value the number of scales and in->other_value D's power of one
 * half. */
#include "isa/exec/ops/fragments.h"
#include "isa/exec/ops/row_products.h"
#include "isa/exec/tensor_memory.h"

enum { A_IS_SHARED = FIRST_OWN_FLAG, SHIFTS_A = 2 * FIRST_OWN_FLAG };
/* Bits of the descriptor; those for A are followed by those for B. */
enum { SATURATE_BIT = 3, NEGATE_BIT = 13, TRANSPOSE_BIT = 15, E8_SCALES_BIT = 23, DEEPER_BIT = 31 };
enum { NO_ELEMENT = FP64, MOST_CHUNK_ELEMENTS = 32, A_COLUMNS = PRODUCT_DEPTH_BYTES / TENSOR_CELL_BYTES };

typedef struct {
    ExecWarp *warp;
    const ExecInstr *in;
    uint32_t descriptor;
    ProductShape shape;
    RowProduct product;
    ExecBlock *blocks[2];
    uint32_t block_count;
    uint32_t rows;  /* of each block */
    uint32_t parts; /* as tcgen05_column_parts */
    SharedOperand shared[2];
} Job;

static bool descriptor_has(const Job *job, size_t number)
{
    return job->descriptor >> number & 1;
}

/* The manual has no 8-bit type with this code, but hardware runs it. */
enum { UNDEFINED_FP8 = 2 };

static Element factor_type(MmaType kind, uint32_t field)
{
    static const uint8_t types[][8] = {
        [MMA_FP16] = {FP16, BF16, TF32, NO_ELEMENT, NO_ELEMENT, NO_ELEMENT, NO_ELEMENT, NO_ELEMENT},
        [MMA_FP8] = {E4M3, E5M2, E4M3, E2M3, E3M2, E2M1, NO_ELEMENT, NO_ELEMENT},
        [MMA_INT8] = {U8, S8, NO_ELEMENT, NO_ELEMENT, NO_ELEMENT, NO_ELEMENT, NO_ELEMENT, NO_ELEMENT}};
    return (Element)(kind != MMA_FP4 ? types[kind][field & 7] : (field & 3) == 1 ? E2M1 : NO_ELEMENT);
}

static RowProduct product_of(const Job *job)
{
    static const uint8_t sums[] = {FP16, FP32, INT32, NO_ELEMENT};
    const ExecInstr *in = job->in;
    RowProduct product = {.a = factor_type(in->kind, job->descriptor >> 7),
                          .b = factor_type(in->kind, job->descriptor >> 10),
                          .sum = in->value ? FP32 : (Element)sums[job->descriptor >> 4 & 3],
                          .scales = in->value,
                          .scales_are_e4m3 = in->kind == MMA_FP4 && !descriptor_has(job, E8_SCALES_BIT),
                          .saturates = descriptor_has(job, SATURATE_BIT)};
    product.stored =
        8 * PRODUCT_DEPTH_BYTES / (in->kind == MMA_FP4 ? 4 : max_u32(element_bits[product.a], 8));
    product.depth = product.stored << job->shape.is_sparse;
    return product;
}

static bool is_valid(const Job *job, const SassInstr *sass)
{
    const RowProduct *product = &job->product;
    bool has_types = product->a != (Element)NO_ELEMENT && product->b != (Element)NO_ELEMENT &&
                     product->sum != (Element)NO_ELEMENT && (product->a == TF32) == (product->b == TF32) &&
                     (product->sum == INT32) == (job->in->kind == MMA_INT8);
    bool has_rows = job->rows == TENSOR_LANES || job->rows == TENSOR_LANES / 2 ||
                    (job->parts == 4 && sass->mma.keeps_weights);
    bool is_deeper_or_turned =
        job->in->kind == MMA_FP4 && (descriptor_has(job, DEEPER_BIT) || job->descriptor >> TRANSPOSE_BIT & 3);
    return has_types && has_rows && job->shape.n && job->shape.n <= 256 && !is_deeper_or_turned;
}

/* Returns how many it has. */
ALWAYS_INLINE uint32_t unpack_chunk(const uint8_t *chunk, const RowProduct *product, Element type,
                                    uint32_t out[MOST_CHUNK_ELEMENTS])
{
    uint8_t bytes[CHUNK_BYTES];
    uint16_t halves[CHUNK_BYTES / 2];
    if (type == TF32) {
        memcpy(out, chunk, CHUNK_BYTES);
    } else if (element_bits[type] == 16) {
        memcpy(halves, chunk, CHUNK_BYTES);
        for (size_t i = 0; i < COUNT_OF(halves); i++)
            out[i] = halves[i];
    } else if (has_packed_nibbles(product)) {
        for (size_t i = 0; i < MOST_CHUNK_ELEMENTS; i++)
            out[i] = (uint32_t)chunk[i / 2] >> i % 2 * 4;
    } else {
        if (element_bits[type] < 8)
            small_unpack_sixteen(chunk, element_bits[type], bytes);
        else
            memcpy(bytes, chunk, CHUNK_BYTES);
        for (size_t i = 0; i < CHUNK_BYTES; i++)
            out[i] = bytes[i];
    }
    return product->stored / (PRODUCT_DEPTH_BYTES / CHUNK_BYTES);
}

/* Some rows of A or columns of B. The element at depth k of the i-th goes to out[i * across + k * along]. */
typedef struct {
    size_t operand;
    const ExecBlock *block;
    uint32_t first;
    uint32_t count;
    size_t across;
    size_t along;
} Strip;

ALWAYS_INLINE void read_shared(const Job *job, Strip strip, uint32_t *out)
{
    const SharedOperand *matrix = &job->shared[strip.operand];
    const RowProduct *product = &job->product;
    Element type = strip.operand ? product->b : product->a;
    uint32_t depth = strip.operand ? product->depth : product->stored, elements[MOST_CHUNK_ELEMENTS];
    if (!descriptor_has(job, TRANSPOSE_BIT + strip.operand)) {
        for (uint32_t i = 0; i < strip.count; i++) {
            for (uint32_t k = 0, byte = 0; k < depth; byte += CHUNK_BYTES) {
                uint32_t count =
                    unpack_chunk(shared_operand_chunk(matrix, strip.block, strip.first + i, byte), product,
                                 type, elements);
                for (uint32_t j = 0; j < count; j++)
                    out[i * strip.across + k++ * strip.along] = elements[j];
            }
        }
        return;
    }
    uint32_t in_chunk = product->stored / (PRODUCT_DEPTH_BYTES / CHUNK_BYTES);
    for (uint32_t k = 0; k < depth; k++) {
        for (uint32_t i = 0, chunk = strip.first / in_chunk, j = strip.first % in_chunk; i < strip.count;
             j = 0) {
            unpack_chunk(shared_operand_chunk(matrix, strip.block, k, chunk++ * CHUNK_BYTES), product, type,
                         elements);
            for (; j < in_chunk && i < strip.count; j++)
                out[i++ * strip.across + k * strip.along] = elements[j];
        }
    }
}

static const uint32_t *cells_at(const ExecBlock *block, uint32_t address, uint32_t lane)
{
    return &block->tensor_memory->cells[tensor_lane(address, lane)][tensor_column(address)];
}

static void read_tensor_row(const Job *job, const uint32_t *cells, uint32_t *out)
{
    uint32_t bits = 8 * PRODUCT_DEPTH_BYTES / job->product.stored,
             shift = shift_in_byte(&job->product, job->product.a);
    for (uint32_t k = 0; k < job->product.stored; k++)
        out[k] = cells[k * bits / 32] >> k * bits % 32 >> shift;
}

static uint32_t positions_address(const Job *job)
{
    return vector_of(job->warp, &job->in->extra)->u[0] +
           (job->product.stored <= 16 ? job->descriptor & 3 : 0);
}

/* With elements of 16 bits or more, two rows that are eight apart share their two lanes' cells. */
static uint64_t sparse_positions(const Job *job, const ExecBlock *block, uint32_t lane)
{
    uint32_t address = positions_address(job), shift = lane & 8 ? 16 : 0;
    if (job->product.stored > 16)
        return (uint64_t)cells_at(block, address, lane)[1] << 32 | cells_at(block, address, lane)[0];
    return (*cells_at(block, address, lane & ~8U) >> shift & 0xffff) |
           *cells_at(block, address, lane | 8U) >> shift << 16;
}

static uint32_t scales_address(const Job *job, size_t operand)
{
    return vector_of(job->warp, &job->in->address.uniform)[operand].u[0] & ~(3U << 30);
}

/* Each quarter of the lanes has all the scales that it needs, 32 rows or columns to a column of cells. */
static uint32_t scales_of(const Job *job, const ExecBlock *block, size_t operand, uint32_t quarter,
                          uint32_t index)
{
    uint32_t first_byte = job->descriptor >> (operand ? 4 : 29) & 3;
    return cells_at(block, scales_address(job, operand),
                    quarter * QUARTER_LANES + index % QUARTER_LANES)[index / QUARTER_LANES] >>
           8 * first_byte;
}

static uint32_t quarter_rows(const Job *job)
{
    return job->rows * job->parts / 4;
}

static void read_rows(const Job *job, const ExecBlock *block, uint32_t quarter, Row rows[QUARTER_LANES])
{
    union {
        Lanes vectors[QUARTER_LANES][MOST_STORED / WARP_LANES];
        uint32_t words[QUARTER_LANES * MOST_STORED];
    } bits = {0};
    uint32_t count = quarter_rows(job), first = quarter * count % job->rows;
    if (job->in->flags & A_IS_SHARED)
        read_shared(job, (Strip){0, block, first, count, MOST_STORED, 1}, bits.words);
    for (uint32_t i = 0, lane = quarter * QUARTER_LANES; i < count; i++, lane++) {
        if (!(job->in->flags & A_IS_SHARED))
            read_tensor_row(job, cells_at(block, uniform_word(job->warp, job->in, 0, 0), lane),
                            &bits.words[(size_t)i * MOST_STORED]);
        uint32_t scales = job->product.scales ? scales_of(job, block, 0, quarter, first + i) : 0;
        decode_row(&job->product, bits.vectors[i], scales, descriptor_has(job, NEGATE_BIT), &rows[i]);
        if (job->shape.is_sparse)
            set_sparse_depths(&rows[i], job->product.stored, sparse_positions(job, block, lane));
        else
            set_dense_depths(&rows[i]);
    }
}

typedef union {
    Lanes by_depth[MOST_COLUMN_DEPTH];
    uint32_t words[MOST_COLUMN_DEPTH * WARP_LANES];
} ColumnBits;

/* Each block of a pair has half of B. */
static void read_columns(const Job *job, uint32_t first, uint32_t count, ColumnBits *bits)
{
    uint32_t in_block = job->shape.n / job->block_count;
    memset(bits, 0, job->product.depth * sizeof(Lanes));
    for (uint32_t done = 0, part = 0; done < count; done += part) {
        uint32_t column = first + done;
        part = min_u32(count - done, in_block - column % in_block);
        read_shared(job, (Strip){1, job->blocks[column / in_block], column % in_block, part, 1, WARP_LANES},
                    &bits->words[done]);
    }
}

static void scale_down(const Job *job, Lanes *sums)
{
    float factor = ldexpf(1, -(int)job->in->other_value);
    EACH_LANE (i)
        sums->u[i] =
            job->product.sum == FP16
                ? narrow_bits(&fp16_format, narrow_value(&fp16_format, sums->u[i]) * factor, FE_TONEAREST)
                : bits_of_float(sums->f[i] * factor);
}

/* Up to 32 columns of one block's D. */
typedef struct {
    uint32_t block;
    uint32_t first; /* within its part */
    uint32_t count;
} Panel;

static void add_to_quarter(const Job *job, Panel panel, uint32_t quarter, const Row *rows,
                           const Columns *columns)
{
    const ExecInstr *in = job->in;
    uint32_t address = uniform_word(job->warp, in, 2, 0);
    uint32_t spared =
        in->value ? 0 : vector_of(job->warp, &in->address.uniform)[4 * panel.block + quarter].u[0];
    for (uint32_t i = 0; i < quarter_rows(job); i++) {
        uint32_t lane = tensor_lane(address, quarter * QUARTER_LANES + i);
        uint32_t *cells =
            &job->blocks[panel.block]->tensor_memory->cells[lane][tensor_column(address) + panel.first];
        if (spared >> lane % QUARTER_LANES & 1)
            continue;
        Lanes sums = {0};
        if (predicate(job->warp, in, 0))
            memcpy(&sums, cells, panel.count == WARP_LANES ? sizeof sums : panel.count * sizeof *cells);
        if (in->other_value)
            scale_down(job, &sums);
        add_row_products(&job->product, &rows[i], columns, panel.count, &sums);
        memcpy(cells, &sums, panel.count * sizeof *cells);
    }
}

static void add_to_panel(const Job *job, Panel panel, uint32_t part, Row rows[4][QUARTER_LANES])
{
    ColumnBits bits;
    Columns columns;
    Lanes decoded_with = {0};
    uint32_t quarters = 4 / job->parts;
    read_columns(job, part * job->shape.n / job->parts + panel.first, panel.count, &bits);
    for (uint32_t quarter = part * quarters; quarter < (part + 1) * quarters; quarter++) {
        Lanes scales = {0};
        for (uint32_t i = 0; job->product.scales && i < panel.count; i++)
            scales.u[i] = scales_of(job, job->blocks[panel.block], 1, quarter, panel.first + i);
        if (quarter % quarters == 0 || memcmp(scales.u, decoded_with.u, sizeof scales.u) != 0)
            decode_columns(&job->product, bits.by_depth, &scales, panel.count,
                           descriptor_has(job, NEGATE_BIT + 1), &columns);
        decoded_with = scales;
        add_to_quarter(job, panel, quarter, rows[quarter], &columns);
    }
}

static void multiply_in_block(const Job *job, uint32_t block)
{
    Row rows[4][QUARTER_LANES];
    for (uint32_t quarter = 0; quarter < 4; quarter++)
        read_rows(job, job->blocks[block], quarter, rows[quarter]);
    for (uint32_t part = 0, width = job->shape.n / job->parts; part < job->parts; part++) {
        for (uint32_t first = 0; first < width; first += WARP_LANES)
            add_to_panel(job, (Panel){block, first, min_u32(width - first, WARP_LANES)}, part, rows);
    }
    job->warp->block->tiles_multiplied += job->rows * job->shape.n / (MOST_ROWS * COLUMNS);
}

static bool has_columns(const Job *job, const ExecBlock *block)
{
    ExecWarp *warp = job->warp;
    const ExecInstr *in = job->in;
    uint32_t width = job->shape.n / job->parts;
    return tensor_memory_has(warp, in, block, uniform_word(warp, in, 2, 0), width) &&
           (in->flags & A_IS_SHARED ||
            tensor_memory_has(warp, in, block, uniform_word(warp, in, 0, 0), A_COLUMNS)) &&
           (!job->shape.is_sparse ||
            tensor_memory_has(warp, in, block, positions_address(job), job->product.stored > 16 ? 2 : 1)) &&
           (!in->value ||
            (tensor_memory_has(warp, in, block, scales_address(job, 0), job->rows / QUARTER_LANES) &&
             tensor_memory_has(warp, in, block, scales_address(job, 1), divide_up(width, QUARTER_LANES))));
}

static void warn_of_undefined_type(const Job *job)
{
    ExecWarp *warp = job->warp;
    if (job->in->kind != MMA_FP8 ||
        ((job->descriptor >> 7 & 7) != UNDEFINED_FP8 && (job->descriptor >> 10 & 7) != UNDEFINED_FP8))
        return;
    /* A block that runs ahead on another thread must not touch the warnings, so it runs again in its turn. */
    if (warp->block->log)
        warp->block->log->is_spoiled = true;
    else if (warp->launch->device->warnings)
        warnings_add(
            warp->launch->device->warnings, exec_place(warp, job->in),
            "an 8-bit tcgen05.mma has the undefined type code 2. It was taken for E4M3, whose code is 0");
}

static bool open_job(Job *job)
{
    ExecWarp *warp = job->warp;
    const SassInstr *sass = warp->launch->program->sass.instrs[job->in - warp->code];
    job->shape = tcgen05_product_shape(job->descriptor);
    job->product = product_of(job);
    job->rows = job->shape.m >> sass->on_pair;
    job->parts = tcgen05_column_parts(sass, job->shape);
    if (!is_valid(job, sass)) {
        exec_fault(warp, job->in, lowest_bit(warp->outcome.lanes),
                   "The PTX manual's instruction descriptor for tcgen05.mma gives the fields.",
                   "the instruction descriptor %#x has a shape or a type that this kind of tcgen05.mma lacks",
                   job->descriptor);
        return false;
    }
    warn_of_undefined_type(job);
    for (size_t operand = job->in->flags & A_IS_SHARED ? 0 : 1; operand < 2; operand++) {
        if (!shared_operand_open(warp, job->in, wide_lane(source(warp, job->in, operand), 0),
                                 descriptor_has(job, TRANSPOSE_BIT + operand), &job->shared[operand]))
            return false;
    }
    job->block_count = (uint32_t)tensor_memory_blocks(warp, job->in, job->blocks);
    return job->block_count && has_columns(job, job->blocks[0]) &&
           has_columns(job, job->blocks[job->block_count - 1]);
}

static void run_queued_product(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    Job job = {.warp = warp, .in = in, .descriptor = vector_of(warp, &in->address.base)->u[0]};
    if (!open_job(&job))
        return;
    report_operands(warp, job.descriptor, 0);
    bool computes = computes_product(warp, in, (uint64_t)job.shape.m * job.shape.n * job.product.stored);
    for (uint32_t block = 0; block < job.block_count; block++) {
        if (computes)
            multiply_in_block(&job, block);
        if (in->flags & SHIFTS_A)
            tensor_memory_shift(warp, in, job.blocks[block], uniform_word(warp, in, 0, 0));
    }
}

static void take_scales_or_mask(Decoder *d)
{
    ExecInstr *in = d->in;
    in->address.uniform = (Operand){.file = FILE_POOL};
    if (starts_with(next_operand(d), "tmem")) {
        in->value = in->kind != MMA_FP4 ? 1 : take_modifier(d, "4X|BLOCK16") ? 4 : 2;
        take_named_address(d, "tmem", 2, &in->address.uniform);
    } else if (starts_with(next_operand(d), "UR") && !decoded_sass(d)->mma.keeps_weights) {
        take_extra_register(d, decoded_sass(d)->on_pair ? 8 : 4);
        in->address.uniform = in->extra;
    }
    if (in->value ? in->kind != MMA_FP4 && in->kind != MMA_FP8 : in->kind == MMA_FP4)
        decode_problem(d, "this form of %s", d->opcode);
}

/* A collector buffer only spares a read, so its suffixes change no value. */
static void decode_queued_product(Decoder *d)
{
    ExecInstr *in = d->in;
    in->kind = decoded_sass(d)->mma.type;
    in->flags =
        (decoded_sass(d)->mma.a_is_shared ? A_IS_SHARED : 0U) | (take_modifier(d, "ASHIFT") ? SHIFTS_A : 0U);
    skip_modifiers(d, "2CTA|WS");
    take_register_block(d, in->flags & A_IS_SHARED ? "gdesc" : "tmem", 2, "A_KEEP|A_REUSE");
    take_register_block(d, "gdesc", 2, "B_KEEP|B_REUSE|BUFFER1|BUFFER2|BUFFER3");
    take_register_block(d, "tmem", 1, "");
    Operand positions;
    take_named_address(d, "tmem", 1, &positions);
    take_named_address(d, "idesc", 1, &in->address.base);
    take_scales_or_mask(d);
    in->extra = positions;
    take_predicate(d);
    in->other_value = next_operand(d)[0] ? take_immediate(d) % 16 : 0;
    in->run = run_queued_product;
}

OPCODE_TABLE(queued_product) = {{"UTCHMMA|UTCQMMA|UTCMXQMMA|UTCOMMA|UTCIMMA", decode_queued_product}, {0}};
