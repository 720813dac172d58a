/* Each lane addresses a row of 16 bytes, and a register takes eight rows' worth. in->value is the number of
 * registers, and in->other_value the bits of a number in memory. */
#include "isa/exec/byte_matrices.h"

#include "isa/exec/addresses.h"
#include "isa/exec/small_float.h"

enum { REGISTER_ROWS = 8, ROW_BYTES = 16, MOST_REGISTERS = 4 };
enum { PLAIN_8_BY_16, TRANSPOSED_16_BY_16, TRANSPOSED_16_BY_8 };

/* Where one byte of a lane's register lies among the rows. */
static size_t place_of_byte(uint32_t shape, size_t reg, size_t lane, size_t byte)
{
    size_t group = lane / 4, member = lane % 4;
    if (shape == PLAIN_8_BY_16)
        return (reg * REGISTER_ROWS + group) * ROW_BYTES + 4 * member + byte;
    if (shape == TRANSPOSED_16_BY_16)
        return (reg / 2 * 16 + 4 * member + byte) * ROW_BYTES + group + reg % 2 * 8;
    return (reg * REGISTER_ROWS + 2 * member + byte % 2) * ROW_BYTES + group + byte / 2 * 8;
}

static void locate_rows(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool writes, Pointers *rows)
{
    Addresses addresses;
    compute_addresses(warp, &in->address, lanes, &addresses);
    report_addresses(warp, &addresses, (Access){.space = SPACE_SHARED}, lanes);
    locate_lanes(warp, in, &addresses, (Access){SPACE_SHARED, 0, ROW_BYTES, writes, false},
                 lanes & (uint32_t)low_bits(in->value * REGISTER_ROWS), rows);
}

static void run_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers rows;
    locate_rows(warp, in, lanes, false, &rows);
    uint8_t bytes[WARP_LANES * ROW_BYTES] = {0};
    for (size_t row = 0; row < (size_t)in->value * REGISTER_ROWS; row++)
        small_unpack_sixteen(rows.at[row], in->other_value, &bytes[row * ROW_BYTES]);
    Lanes result[MOST_REGISTERS] = {0};
    for (size_t reg = 0; reg < in->value; reg++) {
        for (size_t i = 0; i < (size_t)4 * WARP_LANES; i++)
            result[reg].u[i / 4] |= (uint32_t)bytes[place_of_byte(in->kind, reg, i / 4, i % 4)] << i % 4 * 8;
    }
    put_wide(warp, in, result, in->value, lanes);
}

static void run_store(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers rows;
    locate_rows(warp, in, lanes, true, &rows);
    for (size_t reg = 0; reg < in->value; reg++) {
        for (size_t i = 0; i < (size_t)4 * WARP_LANES; i++) {
            size_t place = place_of_byte(in->kind, reg, i / 4, i % 4);
            rows.at[place / ROW_BYTES][place % ROW_BYTES] =
                (uint8_t)(source(warp, in, 0)[reg].u[i / 4] >> i % 4 * 8);
        }
    }
}

void byte_matrices_decode(Decoder *d)
{
    ExecInstr *in = d->in;
    bool stores = d->opcode[0] == 'S';
    in->space = SPACE_SHARED;
    in->other_value = 8 - 2 * (uint32_t)take_choice(d, stores ? "8" : "8|U6x16P32TO8|U4x16P64TO8", -1);
    in->kind = (uint32_t)take_choice(d, stores ? "||MT168" : "M816|MT1616", -1);
    in->value =
        in->kind == TRANSPOSED_16_BY_16 ? 2U << take_choice(d, "1|2", 0) : 1U << take_choice(d, "1|2|4", 0);
    if (!stores)
        take_result(d, in->value);
    in->address = take_address(d, false);
    if (stores)
        take_wide_source(d, in->value);
    in->run = stores ? run_store : run_load;
}
