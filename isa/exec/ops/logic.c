/* Moves, logic, shifts and bit fields. */
#include "isa/exec/lanes.h"

enum { SHIFTS_RIGHT = 1, WRAPS = 2, HIGH = 4, IS_SIGNED = 8, GIVES_SHIFT = 16, JOINS_WITH_AND = 32 };

static void run_mov(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put(warp, in, source(warp, in, 0), lanes);
}

static void run_wide_sel(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Words *a = source_words(warp, in, 0), *b = source_words(warp, in, 1);
    Words low[VECTORS], high[VECTORS];
    EACH_VECTOR (v) {
        Ints takes_a = mask_of(predicate(warp, in, 0), v);
        low[v] = blend(takes_a, a[v], b[v]);
        high[v] = blend(takes_a, a[VECTORS + v], b[VECTORS + v]);
    }
    put_pair(warp, in, low, high, lanes);
}

static void decode_mov(Decoder *d)
{
    bool is_wide = take_modifier(d, "64");
    skip_modifiers(d, "SPILL"); /* of a uniform register, for which there is no room */
    take_result(d, is_wide ? 2 : 1);
    take_source(d, is_wide ? AS_BITS_64 : AS_BITS);
    take_operand_named(d, "0xf"); /* all lanes of each quad */
    d->in->run = is_wide ? run_wide_sel : run_mov;
}

/* ptxas borrows the return address's two words as scratch. Here they are registers beyond the last. */
static void decode_rpcmov(Decoder *d)
{
    take_choice(d, "32", -1);
    int target = position_among(next_operand(d), "Rpc.LO|Rpc.HI");
    if (target < 0)
        take_result(d, 1);
    d->next_operand += target >= 0;
    int origin = position_among(next_operand(d), "Rpc.LO|Rpc.HI");
    if (origin < 0)
        take_source(d, AS_BITS);
    d->next_operand += origin >= 0;
    Operand word = {.file = FILE_REGISTERS, .index = SASS_RZ + (uint32_t)(target < 0 ? origin : target)};
    *(target < 0 ? &d->in->sources[0] : &d->in->result) = word;
    uint32_t *size = &d->program->file_sizes[FILE_REGISTERS];
    *size = max_u32(*size, SASS_RZ + 2);
    d->in->run = run_mov;
}

ALWAYS_INLINE void select_sources(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool is_plain)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    uint32_t first = predicate(warp, in, 0);
    Words result[VECTORS];
    EACH_VECTOR (v) {
        result[v] = is_plain
                        ? blend(mask_of(first, v), source_words(warp, in, 0)[v], source_words(warp, in, 1)[v])
                        : blend(mask_of(first, v), bits_vector(a, v), bits_vector(b, v));
        result[v] = !is_plain && in->flags ? flush_subnormals(result[v]) : result[v];
    }
    put_words(warp, in, result, lanes);
}

OPERATION(run_plain_sel, select_sources, true)
OPERATION(run_sel, select_sources, false)

static void decode_sel(Decoder *d)
{
    bool is_float = plain_opcode(d)[0] == 'F', is_wide = !is_float && take_modifier(d, "64");
    d->in->flags = is_float && take_modifier(d, "FTZ");
    take_result(d, is_wide ? 2 : 1);
    take_sources(d, is_float ? AS_FP32 : is_wide ? AS_BITS_64 : AS_BITS, 2);
    take_predicate(d);
    d->in->run = is_wide ? run_wide_sel : d->in->flags || has_signs(d->in) ? run_sel : run_plain_sel;
}

ALWAYS_INLINE uint32_t mix(uint32_t selector, uint32_t ones, uint32_t zeros)
{
    return zeros ^ (selector & (zeros ^ ones));
}

ALWAYS_INLINE void put_logic(ExecWarp *warp, const ExecInstr *in, const Words result[VECTORS], uint32_t lanes)
{
    put_words(warp, in, result, lanes);
    if (!wants_predicate(in, 0))
        return;
    uint32_t zero = 0, other = predicate(warp, in, 0);
    EACH_VECTOR (v)
        zero |= lanes_of(result[v] == 0, v);
    zero &= in->extends_zero ? warp->flags[FLAG_ZERO] : UINT32_MAX;
    put_predicate(warp, in, 0, in->flags & JOINS_WITH_AND ? ~zero & other : ~zero | other, lanes);
}

/* The tables that compilers use most, and what they compute. */
#define COMMON_TABLES(X)                                                                                     \
    X(0xc0, a &b)                                                                                            \
    X(0xfc, a | b)                                                                                           \
    X(0x3c, a ^ b)                                                                                           \
    X(0x33, ~b)                                                                                              \
    X(0x30, a & ~b)                                                                                          \
    X(0x0c, ~a &b)                                                                                           \
    X(0x80, a &b &c)                                                                                         \
    X(0xfe, a | b | c)                                                                                       \
    X(0x96, a ^ b ^ c)                                                                                       \
    X(0xf8, a | (b & c))                                                                                     \
    X(0xea, (a & b) | c)                                                                                     \
    X(0x78, a ^ (b & c))                                                                                     \
    X(0xe2, c ^ (b & (a ^ c)))

#define MIX(selector, ones, zeros) ((zeros) ^ ((selector) & ((zeros) ^ (ones))))
#define ENTRY(n) MIX(c, all_if(table >> ((n) + 1) & 1), all_if(table >> (n)&1))
#define LOGIC(name, expression)                                                                              \
    static void run_lop3_##name(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)                         \
    {                                                                                                        \
        __attribute__((unused)) uint32_t table = in->value;                                                  \
        Words result[VECTORS];                                                                               \
        EACH_VECTOR (v) {                                                                                    \
            __attribute__((unused)) Words a = source_words(warp, in, 0)[v],                                  \
                                          b = source_words(warp, in, 1)[v],                                  \
                                          c = source_words(warp, in, 2)[v];                                  \
            result[v] = (expression);                                                                        \
        }                                                                                                    \
        put_logic(warp, in, result, lanes);                                                                  \
    }
COMMON_TABLES(LOGIC)
LOGIC(any, MIX(a, MIX(b, ENTRY(6), ENTRY(4)), MIX(b, ENTRY(2), ENTRY(0))))

static uint32_t look_up(uint32_t table, uint32_t a, uint32_t b, uint32_t c)
{
    return MIX(a, MIX(b, ENTRY(6), ENTRY(4)), MIX(b, ENTRY(2), ENTRY(0)));
}

static Operation operation_for_table(uint32_t table)
{
    switch (table) {
#define CASE(number, expression)                                                                             \
    case number: return run_lop3_##number;
        COMMON_TABLES(CASE)
    default: return run_lop3_any;
    }
}

static void decode_lop3(Decoder *d)
{
    take_choice(d, "LUT", -1);
    d->in->flags = take_modifier(d, is_before_volta(d) ? "NZ" : "PAND") ? JOINS_WITH_AND : 0;
    take_predicate_results(d, 1);
    take_result(d, 1);
    take_sources(d, AS_BITS, 3);
    d->in->value = take_immediate(d);
    if (!is_before_volta(d))
        take_predicate(d);
    d->in->run = operation_for_table(d->in->value);
}

/* The older form has two inputs, each of which may be inverted. */
static void decode_lop(Decoder *d)
{
    int operation = take_choice(d, "AND|OR|XOR|PASS_B", -1);
    d->in->flags = take_modifier(d, "NZ") ? JOINS_WITH_AND : 0;
    take_predicate_results(d, d->in->flags ? 1 : 0);
    d->in->extends_zero = take_modifier(d, "X");
    take_result(d, 1);
    uint32_t inputs[] = {0xf0, 0xcc};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] ^= take_source(d, AS_INTEGER)->flip;
    const uint32_t tables[] = {inputs[0] & inputs[1], inputs[0] | inputs[1], inputs[0] ^ inputs[1],
                               inputs[1]};
    d->in->value = tables[operation] & 0xff;
    d->in->run = operation_for_table(d->in->value);
}

/* An input is a predicate or, as in->flags marks, a register's sign. */
static void run_plop3(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t inputs[3] = {0};
    for (size_t input = 0; input < 3; input++) {
        if (!(in->flags >> input & 1)) {
            inputs[input] = predicate(warp, in, input);
            continue;
        }
        EACH_LANE (i)
            inputs[input] |= lane_bit(i) & all_if(source(warp, in, input)->s[i] < 0);
    }
    put_predicate(warp, in, 0, look_up(in->value, inputs[0], inputs[1], inputs[2]), lanes);
    put_predicate(warp, in, 1, look_up(in->other_value, inputs[0], inputs[1], inputs[2]), lanes);
}

static void decode_plop3(Decoder *d)
{
    take_choice(d, "LUT", -1);
    take_predicate_results(d, 2);
    for (size_t input = 0; input < 3; input++) {
        d->sources_taken = d->predicates_taken = input;
        d->in->flags |= (uint32_t)!next_is_predicate(d) << input;
        if (next_is_predicate(d))
            take_predicate(d);
        else
            take_wide_source(d, 1);
    }
    d->in->value = take_immediate(d);
    d->in->other_value = take_immediate(d);
    d->in->run = run_plop3;
}

/* The result starts at this bit of fill:fill:high:low:0:0. */
ALWAYS_INLINE uint32_t start_of_shifted(uint32_t flags, uint32_t width, uint32_t amount)
{
    uint32_t shift = choose(flags & WRAPS, amount & (width - 1), min_u32(amount, width));
    return (flags & HIGH ? 96 : 64) + choose(flags & SHIFTS_RIGHT, shift, 0 - shift);
}

/* Where every lane has one amount, it is two plain shifts of two of those words. */
static void run_shf_by_one_amount(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    static const Lanes zeros;
    const Words *low = source_words(warp, in, 0), *high = source_words(warp, in, 2),
                *none = (const Words *)&zeros;
    uint32_t start = start_of_shifted(in->flags, in->value, source(warp, in, 1)->u[0]), index = start / 32;
    Words result[VECTORS];
    if (in->flags & IS_SIGNED && index >= 3) {
        EACH_VECTOR (v)
            result[v] = (Words)((Ints)high[v] >> (index == 3 ? start % 32 : 31));
    } else {
        const Words *under = index == 2 ? low : index == 3 ? high : none;
        const Words *over = index == 1 ? low : index == 2 ? high : none;
        EACH_VECTOR (v)
            result[v] = under[v] >> start % 32 | over[v] << 1 << (31 - start % 32);
    }
    put_words(warp, in, result, lanes);
}

/* Shifts the pair high:low, and gives one word of it. */
static void run_shf(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *low = source(warp, in, 0), *amount = source(warp, in, 1), *high = source(warp, in, 2);
    uint32_t width = in->value, flags = in->flags, is_signed = all_if(flags & IS_SIGNED);
    Lanes result;
    EACH_LANE (i) {
        uint32_t start = start_of_shifted(flags, width, amount->u[i]);
        uint32_t fill = is_signed & all_if(high->s[i] < 0), index = start / 32;
        uint32_t under =
            choose(index == 2, low->u[i], choose(index == 3, high->u[i], fill & all_if(index > 3)));
        uint32_t over =
            choose(index == 1, low->u[i], choose(index == 2, high->u[i], fill & all_if(index > 2)));
        result.u[i] = under >> start % 32 | over << 1 << (31 - start % 32);
    }
    put(warp, in, &result, lanes);
}

static void decode_shf(Decoder *d)
{
    int type = take_choice(d, "U32|S32|U64|S64", is_before_volta(d) ? 0 : -1);
    d->in->value = type < 2 ? 32 : 64;
    d->in->flags = (take_choice(d, "L|R", -1) ? SHIFTS_RIGHT : 0U) | (take_modifier(d, "W") ? WRAPS : 0U) |
                   (take_modifier(d, "HI") ? HIGH : 0U) | (type % 2 ? IS_SIGNED : 0U);
    take_result(d, 1);
    take_sources(d, AS_BITS, 3);
    d->in->flags |= is_before_volta(d) && !(d->in->flags & SHIFTS_RIGHT) ? HIGH : 0;
    d->in->run = is_same_in_all_lanes(&d->in->sources[1]) ? run_shf_by_one_amount : run_shf;
}

/* The other modes of the PTX manual, as the plain selectors that they stand for. */
static const uint16_t permute_modes[][4] = {
    {0},
    {0x3210, 0x4321, 0x5432, 0x6543},
    {0x5670, 0x6701, 0x7012, 0x0123},
    {0x0000, 0x1111, 0x2222, 0x3333},
    {0x3210, 0x3211, 0x3222, 0x3333},
    {0x0000, 0x1110, 0x2210, 0x3210},
    {0x1010, 0x3232, 0x1010, 0x3232},
};

static void run_prmt(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *low = source(warp, in, 0), *high = source(warp, in, 2);
    Lanes selectors = *source(warp, in, 1), result = {0};
    for (size_t i = 0; in->kind && i < WARP_LANES; i++)
        selectors.u[i] = permute_modes[in->kind][selectors.u[i] % 4];
    for (uint32_t byte = 0; byte < 4; byte++) {
        EACH_LANE (i) {
            uint32_t selector = selectors.u[i] >> 4 * byte;
            uint32_t picked = choose(selector & 4, high->u[i], low->u[i]) >> selector % 4 * 8;
            result.u[i] |= (choose(selector & 8, all_if(picked & 0x80), picked) & 0xff) << 8 * byte;
        }
    }
    put(warp, in, &result, lanes);
}

static void run_prmt_by_one_selector(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t selectors = source(warp, in, 1)->u[0];
    Words result[VECTORS] = {0};
#pragma GCC unroll 4
    for (uint32_t byte = 0; byte < 4; byte++, selectors >>= 4) {
        const Words *from = source_words(warp, in, selectors & 4 ? 2 : 0);
        uint32_t up = 24 - selectors % 4 * 8, down = selectors & 8 ? 31 : 24 - 8 * byte;
        EACH_VECTOR (v)
            result[v] |= (Words)((Ints)(from[v] << up) >> down) & 0xffU << 8 * byte;
    }
    put_words(warp, in, result, lanes);
}

static void decode_prmt(Decoder *d)
{
    d->in->kind = (uint32_t)take_choice(d, "IDX|F4E|B4E|RC8|ECL|ECR|RC16", 0);
    take_result(d, 1);
    take_sources(d, AS_BITS, 3);
    d->in->run =
        !d->in->kind && is_same_in_all_lanes(&d->in->sources[1]) ? run_prmt_by_one_selector : run_prmt;
}

/* Unlike bit_count and the host's own instructions, these two become vectors. */
ALWAYS_INLINE uint32_t ones_in(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 0x3f;
}

ALWAYS_INLINE uint32_t leading_one(uint32_t bits, uint32_t flags)
{
    bits ^= all_if(flags & IS_SIGNED) & all_if(bits >> 31);
    /* Without the bit below the leading one, the conversion cannot round up to the next exponent. */
    uint32_t field = bits_of_float((float)(int32_t)(bits & ~(bits >> 1))) >> 23;
    uint32_t position = choose(bits >> 31, 31, field - 127);
    return choose(flags & GIVES_SHIFT, 31 - position, position) | all_if(!bits);
}

enum { COUNT_ONES, REVERSE, FIND_LEADING_ONE };

static void run_bit_scan(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), mask = signed_source(warp, in, 1);
    Lanes result;
    EACH_LANE (i)
        result.u[i] = integer_lane(a, i) & integer_lane(mask, i);
    if (in->kind == COUNT_ONES) {
        EACH_LANE (i)
            result.u[i] = ones_in(result.u[i]);
    } else if (in->kind == REVERSE) {
        EACH_LANE (i)
            result.u[i] = reverse_bits(result.u[i]);
    } else {
        EACH_LANE (i)
            result.u[i] = leading_one(result.u[i], in->flags);
    }
    put(warp, in, &result, lanes);
    put_predicate(warp, in, 0, ~lanes_equal_to(&result, UINT32_MAX), lanes);
}

static void decode_bit_scan(Decoder *d)
{
    d->in->kind = (uint32_t)position_among(plain_opcode(d), "POPC|BREV|FLO");
    take_result(d, 1);
    if (d->in->kind == FIND_LEADING_ONE) {
        d->in->flags =
            (take_modifier(d, "U32") ? 0U : IS_SIGNED) | (take_modifier(d, "SH") ? GIVES_SHIFT : 0U);
        take_predicate_results(d, 1);
    }
    take_source(d, AS_INTEGER);
    if (next_operand(d)[0]) /* Kepler's POPC has a mask */
        take_source(d, AS_INTEGER);
    else
        imply_source(d, UINT32_MAX);
    d->in->run = run_bit_scan;
}

static uint32_t field_size(uint32_t size, uint32_t flags)
{
    return flags & WRAPS ? size % 32 : min_u32(size, 32);
}

static void run_bmsk(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *start = source(warp, in, 0), *size = source(warp, in, 1);
    Lanes result;
    EACH_LANE (i)
        result.u[i] =
            (uint32_t)(low_bits(field_size(size->u[i], in->flags)) << field_size(start->u[i], in->flags));
    put(warp, in, &result, lanes);
}

static void run_sgxt(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *a = source(warp, in, 0), *size = source(warp, in, 1);
    Lanes result;
    EACH_LANE (i) {
        uint32_t kept = (uint32_t)low_bits(field_size(size->u[i], in->flags));
        bool negative = in->flags & IS_SIGNED && a->u[i] & (kept ^ kept >> 1);
        result.u[i] = (a->u[i] & kept) | (~kept & all_if(negative));
    }
    put(warp, in, &result, lanes);
}

static void decode_field(Decoder *d)
{
    d->in->flags = (take_modifier(d, "U32") ? 0U : IS_SIGNED) | (take_modifier(d, "W") ? WRAPS : 0U);
    take_result(d, 1);
    take_sources(d, AS_BITS, 2);
    d->in->run = ends_with(d->opcode, "BMSK") ? run_bmsk : run_sgxt;
}

/* These two move predicates to and from one byte of a register. in->kind is the first predicate. */
static void run_p2r(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *base = source(warp, in, 0), *mask = source(warp, in, 1);
    Lanes packed = {0}, result;
    for (uint32_t p = 0; p < PREDICATE_TRUE; p++) {
        EACH_LANE (i)
            packed.u[i] |= (uint32_t)has_lane(warp->predicates[in->kind + p], i) << p;
    }
    EACH_LANE (i)
        result.u[i] = mix((mask->u[i] & 0xff) << in->value, packed.u[i] << in->value, base->u[i]);
    put(warp, in, &result, lanes);
}

static void run_r2p(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *packed = source(warp, in, 0), *mask = source(warp, in, 1);
    lanes |= all_if(in->kind);
    for (uint32_t p = 0; p < PREDICATE_TRUE; p++) {
        uint32_t ones = 0, written = 0;
        EACH_LANE (i) {
            ones |= lane_bit(i) & all_if(packed->u[i] >> (in->sources[0].part + p) & 1);
            written |= lane_bit(i) & all_if(mask->u[i] >> p & 1);
        }
        warp->predicates[in->kind + p] = mix(written & lanes, ones, warp->predicates[in->kind + p]);
    }
}

/* The condition code is saved the same way: as "CC" on Maxwell, and as bits 12 to 15 of "PR" on Kepler. */
static void run_flag_move(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Lanes word = *source(warp, in, 0);
    for (Flag flag = 0; flag < FLAG_SECOND_CARRY; flag++) {
        uint32_t place = 1U << (in->value + flag), ones = 0;
        EACH_LANE (i) {
            ones |= lane_bit(i) & all_if(word.u[i] & place);
            word.u[i] = mix(place, all_if(has_lane(warp->flags[flag], i)), word.u[i]);
        }
        warp->flags[flag] = in->flags ? warp->flags[flag] : mix(lanes, ones, warp->flags[flag]);
    }
    put(warp, in, &word, lanes);
}

static void decode_predicate_move(Decoder *d)
{
    bool packs = ends_with(d->opcode, "R");
    d->in->kind = d->opcode[0] == 'U' ? FIRST_UNIFORM_PREDICATE : 0;
    if (packs) {
        d->in->value = 8 * (uint32_t)take_choice(d, "B0|B1|B2|B3", 0);
        take_result(d, 1);
    }
    bool of_flags = take_operand_named(d, "CC");
    take_operand_named(d, d->in->kind ? "UPR" : "PR");
    if (next_operand(d)[0])
        take_source(d, packs ? AS_BITS : AS_PART);
    else
        imply_source(d, 0);
    if (of_flags || (is_before_volta(d) && strcmp(next_operand(d), "0xf000") == 0)) {
        d->in->value += d->in->sources[0].part + (of_flags ? 0U : 12U);
        d->in->flags = packs;
        d->in->run = run_flag_move;
        take_operand_named(d, of_flags ? "0xf" : "0xf000");
        return;
    }

    if (next_operand(d)[0])
        take_source(d, AS_BITS);
    else
        imply_source(d, 0xff);
    d->in->run = packs ? run_p2r : run_r2p;
}

OPCODE_TABLE(logic) = {
    {"MOV|UMOV", decode_mov},
    {"RPCMOV", decode_rpcmov},
    {"SEL|USEL|FSEL|UFSEL", decode_sel},
    {"LOP3|ULOP3", decode_lop3},
    {"LOP", decode_lop},
    {"PLOP3|UPLOP3", decode_plop3},
    {"SHF|USHF", decode_shf},
    {"PRMT|UPRMT", decode_prmt},
    {"POPC|UPOPC|BREV|UBREV|FLO|UFLO", decode_bit_scan},
    {"BMSK|UBMSK|SGXT|USGXT", decode_field},
    {"P2R|UP2UR|R2P|UR2UP", decode_predicate_move},
    {0},
};
