/* Loads and stores. */
#include "isa/exec/byte_matrices.h"
#include "isa/exec/ops/layouts.h"
#include "isa/exec/ops/places.h"
#include "isa/exec/wide_transfer.h"
#include "isa/exec/write_buffer.h"

enum { IS_SIGNED = 1, TRANSPOSES = 2 };

static uint32_t take_size(Decoder *d)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 8, 16};
    int type = take_choice(d, "U8|S8|U16|S16|32|64|128", 4);
    d->in->bytes = sizes[type];
    d->in->flags = type < 4 && type % 2 ? IS_SIGNED : 0;
    return divide_up(d->in->bytes, 4);
}

/* Tiled code reads rows and broadcasts. Either lies within the span of one vector from its first lane. */
ALWAYS_INLINE bool load_words_from_windows(const Places *from, Words out[VECTORS])
{
    const Words *offsets = (const Words *)&from->offsets;
    Words steps[VECTORS], all_steps = {0};
    EACH_VECTOR (v) {
        steps[v] = offsets[v] - from->offsets.u[v * VECTOR_LANES];
        all_steps |= steps[v];
    }
    if (VECTOR_LANES == QUAD || any_bit(all_steps & (0U - VECTOR_BYTES)))
        return false;
    EACH_VECTOR (v)
        out[v] =
            permute_vector(*(const Words *)(from->host + from->offsets.u[v * VECTOR_LANES]), steps[v] >> 2);
    return true;
}

ALWAYS_INLINE void load_lane_by_lane(const Places *restrict from, size_t words, Lanes *restrict out)
{
    const uint8_t *host = from->host;
#pragma GCC unroll 8
    EACH_LANE (i) {
        for (size_t word = 0; word < words; word++)
            memcpy(&out[word].u[i], host + from->offsets.u[i] + 4 * word, 4);
        __asm__ volatile(""); /* the host's own gathers are slower than this loop */
    }
}

ALWAYS_INLINE void broadcast(const uint8_t *place, uint32_t bytes, Lanes *out)
{
    uint32_t values[QUAD];
    memcpy(values, place, bytes);
    for (size_t word = 0; word < bytes / 4; word++) {
        EACH_VECTOR (v)
            ((Words *)&out[word])[v] = splat(values[word]);
    }
}

ALWAYS_INLINE void load_wide(const Places *from, uint32_t bytes, Lanes *out)
{
    const uint32_t *offsets = from->offsets.u;
    if (offsets[0] == offsets[WARP_LANES - 1] && lanes_step_by(&from->offsets, 0)) {
        broadcast(from->host + offsets[0], bytes, out);
    } else if (bytes == 16) {
        gather_quads(from->host, offsets, out);
    } else if (is_coalesced(from, UINT32_MAX, bytes)) {
        unpack_lanes(from->host + offsets[0], bytes, out);
    } else {
        load_lane_by_lane(from, 2, out);
    }
}

ALWAYS_INLINE uint32_t short_value(const ExecInstr *in, const uint8_t *place, uint32_t bytes)
{
    uint32_t sign = in->flags & IS_SIGNED ? 1U << (8 * bytes - 1) : 0;
    uint16_t value = *place;
    if (bytes == 2)
        memcpy(&value, place, sizeof value);
    return (value ^ sign) - sign;
}

ALWAYS_INLINE void load_short(const ExecInstr *in, const Places *restrict from, uint32_t bytes,
                              Lanes *restrict out)
{
    if (is_coalesced(from, UINT32_MAX, bytes)) {
        const uint8_t *row = from->host + from->offsets.u[0];
        EACH_LANE (i)
            out->u[i] = short_value(in, row + i * bytes, bytes);
    } else {
        EACH_LANE (i)
            out->u[i] = short_value(in, from->host + from->offsets.u[i], bytes);
    }
}

ALWAYS_INLINE void load_places(ExecWarp *warp, const ExecInstr *in, const Places *from, uint32_t lanes,
                               uint32_t bytes)
{
    Words windows[VECTORS];
    if (bytes == 4 && load_words_from_windows(from, windows)) {
        put_words(warp, in, windows, lanes);
        return;
    }
    Lanes partial[QUAD], *out = lanes == UINT32_MAX ? slot_of(warp, in, RESULT_SLOT) : partial;
    if (bytes < 4)
        load_short(in, from, bytes, out);
    else if (bytes == 4)
        load_lane_by_lane(from, 1, out);
    else
        load_wide(from, bytes, out);
    if (lanes != UINT32_MAX)
        put_wide(warp, in, partial, (bytes + 3) / 4, lanes);
}

static void load_pointers(ExecWarp *warp, const ExecInstr *in, const Pointers *from, uint32_t lanes)
{
    Lanes result[QUAD];
    EACH_LANE (i) {
        for (size_t word = 0; word < in->bytes / 4U; word++)
            memcpy(&result[word].u[i], from->at[i] + 4 * word, 4);
        if (in->bytes < 4)
            result->u[i] = short_value(in, from->at[i], in->bytes);
    }
    put_wide(warp, in, result, divide_up(in->bytes, 4), lanes);
}

/* Maxwell's generic accesses end with a guess at whether they are to shared memory; the address tells. */
static void skip_space_hint(Decoder *d)
{
    d->next_operand += is_before_volta(d) && next_is_predicate(d);
}

static __attribute__((noinline)) void load_anywhere(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers from;
    locate(warp, in, lanes, false, &from);
    load_pointers(warp, in, &from, lanes);
}

/* A store to global memory that must not take effect yet. */
static void hold_back(const ExecWarp *warp, uint8_t *place, const void *data, size_t bytes)
{
    if (warp->launch->writes)
        write_buffer_store(warp->launch->writes, place, data, bytes);
    else
        memcpy(memory_log_write(warp->block->log, place, bytes, PLAIN_STORE), data, bytes);
}

static __attribute__((noinline)) void store_anywhere(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers to;
    locate(warp, in, lanes, true, &to);
    EACH_OF (i, lanes) {
        uint32_t data[QUAD];
        for (size_t word = 0; word < divide_up(in->bytes, 4); word++)
            data[word] = source(warp, in, 0)[word].u[i];
        if ((warp->launch->writes || warp->block->log) && access_is_global(warp, to.at[i]))
            hold_back(warp, to.at[i], data, in->bytes);
        else
            memcpy(to.at[i], data, in->bytes);
    }
}

static __attribute__((noinline)) void hold_back_lanes(const ExecWarp *warp, const LanePlaces *places,
                                                      const uint8_t *packed, bool is_one_run)
{
    if (is_one_run) {
        hold_back(warp, places->host + places->offsets[0], packed, (size_t)WARP_LANES * places->bytes);
    } else if (warp->launch->writes) {
        EACH_OF (i, places->lanes)
            hold_back(warp, places->host + places->offsets[i], packed + i * places->bytes, places->bytes);
    } else {
        memcpy(memory_log_write_lanes(warp->block->log, places, PLAIN_STORE), packed,
               (size_t)WARP_LANES * places->bytes);
    }
}

ALWAYS_INLINE void store_places(ExecWarp *warp, const ExecInstr *in, const Places *to, uint32_t lanes,
                                uint32_t bytes)
{
    LanePlaces places = lane_places(to, lanes, bytes);
    uint8_t packed[MOST_PACKED_BYTES];
    pack_lanes(source(warp, in, 0), bytes, packed);
    if (to->is_logged || (to->is_global && warp->launch->writes))
        hold_back_lanes(warp, &places, packed, is_coalesced(to, lanes, bytes));
    else if (is_coalesced(to, lanes, bytes))
        memcpy(to->host + to->offsets.u[0], packed, (size_t)WARP_LANES * bytes);
    else
        packed_scatter(&places, packed);
}

ALWAYS_INLINE void transfer(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t bytes, bool writes,
                            bool is_shared)
{
    Places places;
    if (!(is_shared ? find_and_report_shared(warp, in, lanes, bytes, &places)
                    : find_places(warp, in, lanes, bytes, writes, &places)))
        (writes ? store_anywhere : load_anywhere)(warp, in, lanes);
    else if (writes)
        store_places(warp, in, &places, lanes, bytes);
    else
        load_places(warp, in, &places, lanes, bytes);
}

static __attribute__((noinline)) void hold_back_row(const ExecWarp *warp, const ExecInstr *in, uint8_t *row)
{
    uint8_t packed[MOST_PACKED_BYTES];
    const void *data = source(warp, in, 0);
    if (in->bytes != 4) {
        pack_lanes(source(warp, in, 0), in->bytes == 8 ? 8 : 16, packed);
        data = packed;
    }
    hold_back(warp, row, data, (size_t)WARP_LANES * in->bytes);
}

/* A coalesced access is one check of bounds and one move. in->general does any other. */
ALWAYS_INLINE void transfer_row(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t bytes,
                                bool writes, bool is_shared)
{
    bool is_logged = false;
    uint8_t *row = lanes != UINT32_MAX ? NULL
                   : is_shared         ? find_shared_row(warp, in, bytes, bytes)
                                       : find_coalesced(warp, in, bytes, writes, &is_logged);
    const uint8_t *same =
        !row && is_shared && !writes && lanes == UINT32_MAX ? find_shared_row(warp, in, bytes, 0) : NULL;
    if (same) {
        broadcast(same, bytes, slot_of(warp, in, RESULT_SLOT));
    } else if (!row) {
        in->general(warp, in, lanes);
    } else if (!writes) {
        unpack_lanes(row, bytes, slot_of(warp, in, RESULT_SLOT));
        if (is_logged)
            memory_log_load(warp->block->log, row, (size_t)WARP_LANES * bytes);
    } else if (is_logged || (!is_shared && warp->launch->writes)) {
        hold_back_row(warp, in, row);
    } else {
        pack_lanes(source(warp, in, 0), bytes, row);
    }
}

/* Defines an operation for each size, and a table of them by the size's logarithm. */
#define TRANSFERS(name, writes, is_shared)                                                                   \
    OPERATION(run_##name##_1, transfer, 1, writes, is_shared)                                                \
    OPERATION(run_##name##_2, transfer, 2, writes, is_shared)                                                \
    OPERATION(run_##name##_4, transfer, 4, writes, is_shared)                                                \
    OPERATION(run_##name##_8, transfer, 8, writes, is_shared)                                                \
    OPERATION(run_##name##_16, transfer, 16, writes, is_shared)                                              \
    OPERATION(run_##name##_row_4, transfer_row, 4, writes, is_shared)                                        \
    OPERATION(run_##name##_row_8, transfer_row, 8, writes, is_shared)                                        \
    OPERATION(run_##name##_row_16, transfer_row, 16, writes, is_shared)                                      \
    static const Transfer name[] = {{run_##name##_1, NULL},                                                  \
                                    {run_##name##_2, NULL},                                                  \
                                    {run_##name##_4, run_##name##_row_4},                                    \
                                    {run_##name##_8, run_##name##_row_8},                                    \
                                    {run_##name##_16, run_##name##_row_16}};

typedef struct {
    Operation general;
    Operation row;
} Transfer;

TRANSFERS(any_loads, false, false)
TRANSFERS(shared_loads, false, true)
TRANSFERS(any_stores, true, false)
TRANSFERS(shared_stores, true, true)

static void choose_transfer(ExecInstr *in, const Transfer *any, const Transfer *shared)
{
    Transfer chosen = (has_short_shared_address(in) ? shared : any)[lowest_bit(in->bytes)];
    bool may_be_row = chosen.row && (has_short_shared_address(in) || in->space <= SPACE_GLOBAL);
    in->general = chosen.general;
    in->run = may_be_row ? chosen.row : chosen.general;
}

static void decode_load(Decoder *d)
{
    if (wide_transfer_decode_load(d))
        return;
    bool wide = take_space(d);
    take_result(d, take_size(d));
    d->in->address = take_address(d, wide);
    skip_space_hint(d);
    choose_transfer(d->in, any_loads, shared_loads);
}

static void decode_store(Decoder *d)
{
    if (wide_transfer_decode_store(d))
        return;
    d->in->address = take_address(d, take_space(d));
    take_wide_source(d, take_size(d));
    skip_space_hint(d);
    choose_transfer(d->in, any_stores, shared_stores);
}

static bool find_in_bank(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, Places *out)
{
    const DeviceMemory *memory = &warp->launch->device->memory;
    ConstantBank bank = warp->launch->banks[in->value];
    SplitAddresses addresses;
    if (bank.bytes < in->bytes || !split_addresses(warp, &in->address, lanes, &addresses) ||
        addresses.segment)
        return false;
    out->host = device_memory_at(memory, bank.address);
    return take_offsets(addresses.low, addresses.first, lanes, 0, bank.bytes - in->bytes, in->bytes,
                        &out->offsets);
}

/* A kernel can write a bank through its global address. */
static void note_use_of_bank(ExecWarp *warp, const ExecInstr *in)
{
    const Allocation *bank = allocation_at(warp, in, warp->launch->banks[in->value].address);
    if (bank)
        warp->block->log->unlogged_loads |= device_memory_bit(&warp->launch->device->memory, bank);
}

static void load_constant_lane_by_lane(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Addresses addresses;
    Pointers from;
    compute_addresses(warp, &in->address, lanes, &addresses);
    EACH_LANE (i)
        from.at[i] = access_locate_constant(warp, in, has_lane(lanes, i) ? (uint32_t)i : lowest_bit(lanes),
                                            in->value, (uint32_t)addresses.at[i]);
    load_pointers(warp, in, &from, lanes);
}

static void run_constant_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (!warp->is_quiet && !(in->address.base.file == FILE_POOL &&
                             (in->address.uniform.file == FILE_POOL || in->result.file == FILE_UNIFORM))) {
        Addresses addresses;
        compute_addresses(warp, &in->address, lanes, &addresses);
        EACH_LANE (i)
            addresses.at[i] = in->value << 16 | (addresses.at[i] & 0xffff);
        report_values(warp, &addresses, 0, SPACE_GLOBAL, lanes);
    }
    if (warp->block->log)
        note_use_of_bank(warp, in);
    Places from;
    if (!find_in_bank(warp, in, lanes, &from))
        load_constant_lane_by_lane(warp, in, lanes);
    else if (in->bytes == 4)
        load_places(warp, in, &from, lanes, 4);
    else
        load_places(warp, in, &from, lanes, in->bytes);
}

static void run_fixed_word_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put_same(warp, in, source(warp, in, 0)->u[0], lanes);
}

static void run_fixed_pair_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put_same_wide(warp, in, wide_lane(source(warp, in, 0), 0), lanes);
}

static void decode_constant_load(Decoder *d)
{
    ExecInstr *in = d->in;
    take_result(d, take_size(d));
    if (!strchr(next_operand(d), 'R') && (in->bytes == 4 || in->bytes == 8)) {
        take_source(d, in->bytes == 8 ? AS_INTEGER_64 : AS_BITS);
        in->run = in->bytes == 8 ? run_fixed_pair_load : run_fixed_word_load;
    } else {
        in->address = take_constant_address(d, &in->value);
        in->run = run_constant_load;
    }
}

/* Each eight lanes address the rows of one 8 x 8 matrix. Lane 4r + c holds elements 2c and 2c + 1 of row r.
 */
static uint8_t *matrix_element(const Pointers *rows, const ExecInstr *in, size_t matrix, size_t lane,
                               size_t half)
{
    size_t row = lane / QUAD, column = lane % QUAD * 2 + half;
    return in->flags & TRANSPOSES ? rows->at[matrix * MATRIX_ROWS + column] + 2 * row
                                  : rows->at[matrix * MATRIX_ROWS + row] + 2 * column;
}

static void run_matrix_transfer(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    bool stores = in->kind;
    uint32_t addressing = lanes & (uint32_t)low_bits(in->value * MATRIX_ROWS);
    Addresses addresses;
    Pointers rows;
    compute_addresses(warp, &in->address, lanes, &addresses);
    report_addresses(warp, &addresses, (Access){.space = SPACE_SHARED}, lanes);
    locate_lanes(warp, in, &addresses, (Access){SPACE_SHARED, 0, MATRIX_ROW_BYTES, stores, false}, addressing,
                 &rows);
    Lanes result[4];
    for (size_t matrix = 0; matrix < in->value; matrix++) {
        EACH_LANE (i) {
            for (size_t half = 0; half < 2; half++) {
                uint8_t *element = matrix_element(&rows, in, matrix, i, half);
                if (stores)
                    memcpy(element, (const uint8_t *)&source(warp, in, 0)[matrix].u[i] + 2 * half, 2);
                else
                    memcpy((uint8_t *)&result[matrix].u[i] + 2 * half, element, 2);
            }
        }
    }
    if (!stores)
        put_wide(warp, in, result, in->value, lanes);
}

/* Only the lanes that address a row are checked, but timing is given the addresses of all. */
static bool find_matrix_rows(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, Places *rows)
{
    if (lanes != UINT32_MAX ||
        !find_in_shared(warp, &in->address, (uint32_t)low_bits(in->value * MATRIX_ROWS), MATRIX_ROW_BYTES,
                        rows))
        return false;
    if (!warp->is_quiet && in->value == MOST_MATRICES) {
        report_offsets(warp, &rows->offsets, warp->launch->shared_start, SPACE_SHARED, lanes);
    } else if (!warp->is_quiet) {
        Addresses addresses;
        compute_addresses(warp, &in->address, lanes, &addresses);
        report_addresses(warp, &addresses, (Access){.space = SPACE_SHARED}, lanes);
    }
    return true;
}

static void run_matrix_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Places rows;
    if (!find_matrix_rows(warp, in, lanes, &rows)) {
        run_matrix_transfer(warp, in, lanes);
        return;
    }
    bool has_room = in->value == MOST_MATRICES || !(in->flags & TRANSPOSES);
    Lanes spare[MOST_MATRICES];
    gather_matrices(rows.host, rows.offsets.u, in->value, in->flags & TRANSPOSES,
                    has_room ? slot_of(warp, in, RESULT_SLOT) : spare);
    if (!has_room)
        put_wide(warp, in, spare, in->value, lanes);
}

/* Not transposed, a register is its matrix's rows in order. */
static void run_matrix_store(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Places rows;
    if (in->flags & TRANSPOSES || !find_matrix_rows(warp, in, lanes, &rows)) {
        run_matrix_transfer(warp, in, lanes);
        return;
    }
    LanePlaces places = lane_places(&rows, (uint32_t)low_bits(in->value * MATRIX_ROWS), MATRIX_ROW_BYTES);
    packed_scatter(&places, (const uint8_t *)source(warp, in, 0));
}

static void decode_matrix_transfer(Decoder *d)
{
    ExecInstr *in = d->in;
    if (!take_modifier(d, "16")) {
        byte_matrices_decode(d);
        return;
    }
    in->space = SPACE_SHARED;
    in->kind = d->opcode[0] == 'S';
    in->flags = take_choice(d, "M88|MT88", -1) ? TRANSPOSES : 0;
    in->value = 1U << take_choice(d, "1|2|4", 0);
    if (!in->kind)
        take_result(d, in->value);
    in->address = take_address(d, false);
    if (in->kind)
        take_wide_source(d, in->value);
    in->run = in->kind ? run_matrix_store : run_matrix_load;
}

/* It changes no value, and never faults. Without in->bytes it acts on a whole cache. */
static void run_line_control(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    if (!in->bytes)
        return;
    Addresses addresses;
    compute_addresses(warp, &in->address, lanes, &addresses);
    Access first = {.space = in->space, .address = addresses.at[lowest_bit(lanes)]};
    if (access_resolved(first).space != SPACE_SHARED)
        report_addresses(warp, &addresses, first, lanes);
}

static void decode_cache_control(Decoder *d)
{
    if (decoded_sass(d)->memory.action != CACHE_ACCESS) {
        d->in->address = take_address(d, take_space(d));
        d->in->bytes = 1;
    }
    d->modifier_count = 0;
    d->next_operand = d->operand_count;
    d->in->run = run_line_control;
}

static void run_qspc(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Addresses addresses;
    compute_addresses(warp, &in->address, lanes, &addresses);
    uint32_t inside = 0;
    EACH_LANE (i) {
        Access access = access_resolved((Access){.address = addresses.at[i]});
        bool is_foreign = access.space == SPACE_SHARED && !in->any_block &&
                          access.address >> RANK_SHIFT != warp->block->rank;
        inside |= lane_bit(i) & all_if(access.space == in->space && !is_foreign);
    }
    put_predicate(warp, in, 0, inside, lanes);
}

static void decode_qspc(Decoder *d)
{
    static const MemorySpace spaces[] = {SPACE_GLOBAL, SPACE_LOCAL, SPACE_SHARED, SPACE_SHARED};
    d->in->any_block = has_modifier(d, "D");
    d->in->space = (uint8_t)spaces[take_choice(d, "G|L|S|D", -1)];
    take_predicate_results(d, 1);
    take_operand_named(d, "RZ");
    d->in->address = take_address(d, take_modifier(d, "E"));
    d->in->run = run_qspc;
}

OPCODE_TABLE(transfer) = {
    {"LD|LDG|LDS|LDL", decode_load},
    {"ST|STG|STS|STL", decode_store},
    {"LDC|ULDC|LDCU", decode_constant_load},
    {"LDSM|STSM", decode_matrix_transfer},
    {"CCTL|CCTLL", decode_cache_control},
    {"QSPC", decode_qspc},
    {0},
};
