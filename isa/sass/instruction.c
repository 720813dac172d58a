#include "isa/sass/instruction.h"

#include "base/alloc.h"
#include "base/numeric.h"
#include "base/text.h"
#include "isa/sass/tcgen05.h"

#include <ctype.h>

const char *sass_parse_register(const char *text, uint16_t *reg)
{
    static const struct {
        const char *prefix;
        uint16_t first;
        uint16_t last;
        char constant_name;
    } files[] = {{"R", 0, SASS_RZ, 'Z'},
                 {"UR", SASS_UR0, SASS_URZ, 'Z'},
                 {"P", SASS_P0, SASS_PT, 'T'},
                 {"UP", SASS_UP0, SASS_UPT, 'T'}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!starts_with(text, files[i].prefix))
            continue;
        const char *digits = text + strlen(files[i].prefix);
        const char *end = digits;
        uint32_t number = 0;
        for (; is_digit(*end) && number <= SASS_RZ; end++)
            number = number * 10 + (uint32_t)(*end - '0');
        number += files[i].first;
        if (end == digits && *end == files[i].constant_name) {
            number = files[i].last;
            end++;
        }
        if (end == digits || number > files[i].last || isalnum((unsigned char)*end) || *end == '_')
            return NULL;
        *reg = (uint16_t)number;
        return end;
    }
    return NULL;
}

const char *sass_parse_traced_register(const char *text, uint32_t sm_version, uint16_t *reg)
{
    const char *zero = sm_version < SASS_BLACKWELL ? "UR63" : "UR255";
    if (!starts_with(text, zero) || isalnum((unsigned char)text[strlen(zero)]))
        return sass_parse_register(text, reg);
    *reg = SASS_URZ;
    return text + strlen(zero);
}

bool sass_has_modifier(const char *mnemonic, const char *modifier)
{
    size_t length = strlen(modifier);
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (strncmp(dot + 1, modifier, length) == 0 && (dot[length + 1] == '.' || dot[length + 1] == '\0'))
            return true;
    }
    return false;
}

/* A bundle starts with its control word, which is as long as an instruction. */
static uint32_t fall_through(uint32_t pc, uint32_t sm_version)
{
    const SassGeneration *generation = sass_generation(sm_version);
    uint32_t next = pc + generation->instruction_bytes;
    bool starts_bundle = generation->bundle_bytes && next % generation->bundle_bytes == 0;
    return starts_bundle ? next + generation->instruction_bytes : next;
}

void sass_instr_begin(SassInstr *instr, const SassOpcode *opcode, uint32_t pc, uint32_t sm_version)
{
    *instr = (SassInstr){
        .pc = pc,
        .next_pc = fall_through(pc, sm_version),
        .opcode = opcode,
        .class = opcode->class,
        .guard = SASS_PT,
        .has_constant = (opcode->flags & SASS_READS_CONSTANT) != 0,
        .control = {.stall = 1, .write_counter = SASS_NO_COUNTER, .read_counter = SASS_NO_COUNTER},
    };
}

bool sass_instr_add_result(SassInstr *instr, uint16_t reg)
{
    if (instr->result_count == SASS_MAX_RESULTS)
        return false;
    instr->results[instr->result_count++] = (SassOperand){.reg = reg, .count = 1};
    return true;
}

bool sass_instr_add_source(SassInstr *instr, SassOperand operand)
{
    if (instr->source_count == SASS_MAX_SOURCES)
        return false;
    operand.count = operand.count ? operand.count : 1;
    instr->sources[instr->source_count++] = operand;
    return true;
}

static uint8_t lane_bytes(const char *mnemonic)
{
    static const struct {
        const char *modifier;
        uint8_t bytes;
    } sizes[] = {{"128", 16},  {"64", 8},     {"U64", 8},   {"S64", 8},    {"F64", 8},
                 {"SD64", 8},  {"F32X4", 16}, {"F32X2", 8}, {"F16X8", 16}, {"BF16X8", 16},
                 {"F16X4", 8}, {"BF16X4", 8}, {"U16", 2},   {"S16", 2},    {"16", 2},
                 {"U8", 1},    {"S8", 1},     {"8", 1},     {"256", 32}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (sass_has_modifier(mnemonic, sizes[i].modifier))
            return sizes[i].bytes;
    }
    return 4;
}

static MemorySpace space_of(uint32_t flags)
{
    if (flags & (SASS_IN_GLOBAL | SASS_IN_SURFACE))
        return SPACE_GLOBAL;
    if (flags & SASS_IN_SHARED)
        return SPACE_SHARED;
    return flags & SASS_IN_LOCAL ? SPACE_LOCAL : SPACE_GENERIC;
}

static void decode_cache_hints(SassMemory *memory, const char *mnemonic)
{
    /* ld.cs, ld.lu and L1::evict_first share these; the PTX manual has the first two evict first from L2 too.
     */
    bool streams = sass_has_modifier(mnemonic, "EF") || sass_has_modifier(mnemonic, "CS") ||
                   sass_has_modifier(mnemonic, "LU");
    memory->l2_eviction = streams || sass_has_modifier(mnemonic, "EFL2") ? EVICT_FIRST
                          : sass_has_modifier(mnemonic, "ELL2")          ? EVICT_LAST
                                                                         : EVICT_UNCHANGED;
    memory->l1_eviction = streams                             ? EVICT_FIRST
                          : sass_has_modifier(mnemonic, "EL") ? EVICT_LAST
                          : sass_has_modifier(mnemonic, "EU") ? EVICT_UNCHANGED
                                                              : EVICT_NORMAL;
    memory->no_allocate = sass_has_modifier(mnemonic, "NA");
    memory->l2_prefetch_bytes = sass_has_modifier(mnemonic, "LTC256B")   ? 256
                                : sass_has_modifier(mnemonic, "LTC128B") ? 128
                                : sass_has_modifier(mnemonic, "LTC64B")  ? 64
                                                                         : 0;
}

static uint8_t float_bytes(const char *mnemonic)
{
    return strstr(mnemonic, ".F64") ? 8 : strstr(mnemonic, ".F32") ? 4 : strstr(mnemonic, "F16") ? 2 : 0;
}

static SassMemory decode_access(const SassOpcode *opcode, const char *mnemonic)
{
    /* On Volta and Turing a plain load is ".SYS" too; only ".STRONG" makes the scope count. */
    bool coherent = sass_has_modifier(mnemonic, "STRONG") &&
                    (sass_has_modifier(mnemonic, "GPU") || sass_has_modifier(mnemonic, "SYS"));
    SassMemory memory = {
        .space = space_of(opcode->flags),
        .lane_bytes = lane_bytes(mnemonic),
        .strong = sass_has_modifier(mnemonic, "CV") || sass_has_modifier(mnemonic, "WT") ||
                  sass_has_modifier(mnemonic, "STRONG") || sass_has_modifier(mnemonic, "MMIO"),
        .bypasses_l1 = coherent || sass_has_modifier(mnemonic, "CG") || sass_has_modifier(mnemonic, "CV") ||
                       sass_has_modifier(mnemonic, "BYPASS") || sass_has_modifier(mnemonic, "MMIO"),
        .read_only = sass_has_modifier(mnemonic, "CONSTANT") || sass_has_modifier(mnemonic, "CI") ||
                     sass_has_modifier(mnemonic, "T") || sass_has_modifier(mnemonic, "P"),
        .float_bytes = float_bytes(mnemonic),
        .updates_once = sass_has_modifier(mnemonic, "POPC") || sass_has_modifier(mnemonic, "CAST"),
    };
    decode_cache_hints(&memory, mnemonic);
    if (opcode->flags & SASS_MATRIX_ROWS) {
        memory.lane_bytes = 16;
        memory.matrices = sass_has_modifier(mnemonic, "4") ? 4 : 1 + sass_has_modifier(mnemonic, "2");
        if (sass_has_modifier(mnemonic, "MT1616")) /* each has 16 rows */
            memory.matrices *= 2;
    }
    return memory;
}

static void widen(SassOperand *operand, uint32_t count)
{
    if (operand->reg >= SASS_URZ || operand->reg == SASS_RZ)
        return;
    uint32_t left_in_file = (operand->reg < SASS_RZ ? SASS_RZ : SASS_URZ) - (uint32_t)operand->reg;
    operand->count = (uint8_t)min_u32(max_u32(operand->count, count), left_in_file);
}

static void widen_results(SassInstr *instr, uint32_t count)
{
    for (size_t i = 0; i < instr->result_count; i++)
        widen(&instr->results[i], count);
}

enum { ANY_SLOT = -1 };

static void widen_sources(SassInstr *instr, int slot, uint32_t count)
{
    for (size_t i = 0; i < instr->source_count; i++) {
        SassOperand *source = &instr->sources[i];
        if (!source->is_address && (slot == ANY_SLOT || source->slot == slot))
            widen(source, count);
    }
}

/* The sources are the coordinates, the data if any, and the handle. A formatted access (.P) has a register
 * for each channel. */
static void finish_surface_access(SassInstr *instr, const char *mnemonic)
{
    uint32_t coordinates = (strstr(mnemonic, ".3D")   ? 3U
                            : strstr(mnemonic, ".2D") ? 2U
                                                      : 1U) +
                           (strstr(mnemonic, "_ARRAY") != NULL);
    uint32_t data = !sass_has_modifier(mnemonic, "P")   ? divide_up(instr->memory.lane_bytes, 4)
                    : sass_has_modifier(mnemonic, "R")  ? 1
                    : sass_has_modifier(mnemonic, "RG") ? 2
                                                        : 4;
    instr->memory.is_surface = true;
    instr->memory.read_only = false;
    widen_results(instr, data);
    for (SassOperand *source = instr->sources; source < instr->sources + instr->source_count; source++) {
        source->is_address = instr->class == SASS_LOAD || source->slot != 1;
        widen(source, source->slot == 0 ? coordinates : source->is_address ? 1 : data);
    }
}

static void finish_access(SassInstr *instr, const char *mnemonic)
{
    instr->memory = decode_access(instr->opcode, mnemonic);
    if (instr->opcode->flags & SASS_IN_SURFACE) {
        finish_surface_access(instr, mnemonic);
        return;
    }
    uint32_t data = instr->memory.matrices ? instr->memory.matrices : divide_up(instr->memory.lane_bytes, 4);
    data = min_u32(data, 4); /* a 256-bit access names two groups of registers */
    widen_results(instr, data);
    widen_sources(instr, ANY_SLOT, data);
    /* ".E" makes the address 64-bit. LDGSTS names a 32-bit shared address before it. */
    for (size_t i = instr->source_count; sass_has_modifier(mnemonic, "E") && i-- > 0;) {
        if (instr->sources[i].is_address && instr->sources[i].reg <= SASS_RZ) {
            widen(&instr->sources[i], 2);
            break;
        }
    }
}

/* A CCTL that acts on one line is a load that returns nothing. */
static bool finish_line_control(SassInstr *instr, const char *mnemonic)
{
    static const struct {
        const char *modifier;
        CacheAction action;
        Eviction eviction;
    } kinds[] = {{"PF1", CACHE_PREFETCH_TO_L1, EVICT_UNCHANGED},
                 {"PF2", CACHE_PREFETCH_TO_L2, EVICT_UNCHANGED},
                 {"PML2", CACHE_PREFETCH_TO_L2, EVICT_LAST},
                 {"DML2", CACHE_APPLY_PRIORITY, EVICT_NORMAL},
                 {"RML2", CACHE_DISCARD, EVICT_UNCHANGED}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!sass_has_modifier(mnemonic, kinds[i].modifier))
            continue;
        instr->class = SASS_LOAD;
        finish_access(instr, mnemonic);
        instr->memory.space = starts_with(mnemonic, "CCTLL") ? SPACE_LOCAL : SPACE_GENERIC;
        instr->memory.lane_bytes = 1;
        instr->memory.action = kinds[i].action;
        instr->memory.l2_eviction = kinds[i].eviction;
        return true;
    }
    return false;
}

/* F2F names the result type first. The others name each side by its kind, and leave out a 32-bit one. */
static void finish_conversion(SassInstr *instr, const char *mnemonic)
{
    bool wide_float = sass_has_modifier(mnemonic, "F64");
    bool wide_integer = sass_has_modifier(mnemonic, "S64") || sass_has_modifier(mnemonic, "U64");
    bool wide_result = wide_float;
    bool wide_source = wide_float;
    mnemonic += mnemonic[0] == 'U';
    if (starts_with(mnemonic, "I2F")) {
        wide_source = wide_integer;
    } else if (starts_with(mnemonic, "F2I")) {
        wide_result = wide_integer;
    } else if (strstr(mnemonic, ".F64.F32") || strstr(mnemonic, ".F64.F16") ||
               strstr(mnemonic, ".F64.BF16")) {
        wide_source = false;
    } else if (strstr(mnemonic, "32.F64") || strstr(mnemonic, "16.F64")) {
        wide_result = false;
    }
    widen_results(instr, wide_result ? 2 : 1);
    widen_sources(instr, ANY_SLOT, wide_source ? 2 : 1);
    if (wide_result || wide_source)
        instr->class = SASS_CONVERT64;
}

/* The accumulators stay in the tensor core from one wgmma to the next, so they are no dependence. */
static void finish_warpgroup_mma(SassInstr *instr)
{
    enum { REGISTER_BYTES = 4 * WARP_LANES };
    SassMma *mma = &instr->mma;
    const SassOperand *first = instr->sources;
    bool a_is_in_registers =
        instr->source_count && first->reg < SASS_RZ && first->reg != instr->results[0].reg;
    mma->shared_bytes += a_is_in_registers ? 0U : mma->a_registers * (uint32_t)REGISTER_BYTES;
    instr->source_count = a_is_in_registers;
    widen_sources(instr, 0, mma->a_registers);
    instr->group = GROUP_OF_PRODUCTS;
}

uint32_t sass_texture_channels(const char *operand)
{
    uint32_t mask = operand[0] == '0' ? (uint32_t)strtoul(operand, NULL, 0) : 0;
    for (size_t i = 0; i < 4 && !operand[strspn(operand, "RGBA")]; i++)
        mask |= strchr(operand, "RGBA"[i]) ? 1U << i : 0;
    return mask & 15 ? mask & 15 : 15;
}

static void finish_asynchronous(SassInstr *instr, const char *mnemonic)
{
    instr->async = instr->class == SASS_HOPPER_ASYNC ? sass_decode_async(mnemonic) : ASYNC_NONE;
    if (instr->async == ASYNC_BULK_STORE || instr->async == ASYNC_BULK_REDUCE ||
        starts_with(mnemonic, "UTMACMDFLUSH"))
        instr->group = GROUP_OF_BULK_STORES;
    instr->on_pair = sass_has_modifier(mnemonic, "2CTA");
    if (instr->async == ASYNC_QUEUED_PRODUCT)
        instr->mma = sass_decode_queued_mma(mnemonic);
    instr->mma.keeps_weights = instr->async == ASYNC_QUEUED_PRODUCT && sass_has_modifier(mnemonic, "WS");
    if (instr->async == ASYNC_QUEUED_COPY)
        instr->mma.shared_bytes = tcgen05_copy_shape(mnemonic).rows * tcgen05_copy_shape(mnemonic).row_bytes;
    if (instr->async == ASYNC_REMOTE_STORE)
        instr->memory.lane_bytes = lane_bytes(mnemonic);
    if (starts_with(mnemonic, "WARPGROUP.DEPBAR")) {
        instr->class = SASS_COUNTER_WAIT;
        instr->group = GROUP_OF_PRODUCTS;
    }
    /* This sleep ends when the mbarrier changes. The model times that wait at the SYNCS before it. */
    if (instr->class == SASS_SLEEP && sass_has_modifier(mnemonic, "SYNCS"))
        instr->class = SASS_NOP;
}

static void finish_mma(SassInstr *instr, const char *mnemonic)
{
    instr->mma = sass_decode_mma(mnemonic);
    widen_results(instr, instr->mma.accumulator_registers);
    if (instr->mma.warpgroup) {
        finish_warpgroup_mma(instr);
        return;
    }
    widen_sources(instr, 0, instr->mma.a_registers);
    widen_sources(instr, 1, instr->mma.b_registers);
    widen_sources(instr, 2, instr->mma.accumulator_registers);
    if (instr->mma.is_scaled && sass_has_modifier(mnemonic, "SP")) /* A's positions, and then its scales */
        widen_sources(instr, 3, 2);
}

/* LDTM and STTM. The address is in a uniform register, and is the same for all lanes. */
static void finish_tensor_memory_access(SassInstr *instr, const char *mnemonic)
{
    uint32_t registers = tcgen05_access_registers(mnemonic);
    widen_results(instr, registers);
    widen_sources(instr, ANY_SLOT, registers);
    instr->immediate = registers;
}

static bool has_wide_operands(const SassInstr *instr, const char *mnemonic)
{
    bool compares = ends_with(instr->opcode->name, "ISETP") || ends_with(instr->opcode->name, "IMNMX");
    return instr->class == SASS_FP64 || instr->opcode->flags & SASS_TWO_FLOATS ||
           sass_has_modifier(mnemonic, "64") ||
           (compares && (sass_has_modifier(mnemonic, "U64") || sass_has_modifier(mnemonic, "S64")));
}

void sass_instr_finish(SassInstr *instr, const char *mnemonic)
{
    instr->syncs = instr->opcode->first_sm < SASS_MAXWELL && ends_with(mnemonic, ".S");
    instr->gives_upper_half = instr->class == SASS_IMAD &&
                              (sass_has_modifier(mnemonic, "WIDE") || sass_has_modifier(mnemonic, "HI")) &&
                              !starts_with(mnemonic, "IDP");
    finish_asynchronous(instr, mnemonic);
    if (instr->class == SASS_CACHE_CONTROL && finish_line_control(instr, mnemonic))
        return;
    if (sass_accesses_memory(instr) || instr->class == SASS_CONSTANT_LOAD) {
        finish_access(instr, mnemonic);
    } else if (instr->opcode->flags & SASS_CONVERTS) {
        finish_conversion(instr, mnemonic);
    } else if (instr->class == SASS_MMA) {
        finish_mma(instr, mnemonic);
    } else if (instr->class == SASS_TENSOR_MEMORY) {
        finish_tensor_memory_access(instr, mnemonic);
    } else if (instr->class == SASS_UNIFORM && sass_has_modifier(mnemonic, "128")) {
        widen_results(instr, 4);
    } else if (instr->class == SASS_FENCE || instr->class == SASS_CACHE_CONTROL) {
        instr->memory.whole_gpu = !sass_has_modifier(mnemonic, "CTA") && !sass_has_modifier(mnemonic, "SM");
        instr->memory.invalidates_l1 = strstr(mnemonic, ".IVALL") != NULL;
    } else if (instr->class == SASS_BARRIER) {
        instr->barrier.arrive_only = sass_has_modifier(mnemonic, "ARV");
    } else if (has_wide_operands(instr, mnemonic)) {
        widen_results(instr, 2);
        widen_sources(instr, ANY_SLOT, 2);
    } else if (sass_has_modifier(mnemonic, "WIDE")) {
        widen_results(instr, 2);
        widen_sources(instr, 2, 2);
    } else if (sass_has_modifier(mnemonic, "U4TO8") ||
               (instr->opcode->flags & SASS_PAIR_RESULT && !sass_has_modifier(mnemonic, "32"))) {
        widen_results(instr, 2);
    }
}
