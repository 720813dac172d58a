#include "isa/exec/wide_transfer.h"

#include "isa/exec/addresses.h"
#include "isa/exec/update.h"
#include "isa/exec/write_buffer.h"

enum { HALF_WORDS = WIDE_TRANSFER_WORDS / 2, ALL_WORDS = (1 << WIDE_TRANSFER_WORDS) - 1 };

/* A word that is left out takes no register. */
static size_t register_in_half(const ExecInstr *in, size_t word)
{
    return in->value == ALL_WORDS
               ? word % HALF_WORDS
               : bit_count((uint32_t)(in->value & low_bits((uint32_t)word)) >> (word - word % HALF_WORDS));
}

void wide_transfer_put(ExecWarp *warp, const ExecInstr *in, size_t lane,
                       const uint32_t words[WIDE_TRANSFER_WORDS])
{
    EACH_OF (word, in->value)
        vector_of(warp, word < HALF_WORDS ? &in->result : &in->extra)[register_in_half(in, word)].u[lane] =
            words[word];
}

static void run_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers from;
    locate(warp, in, lanes, false, &from);
    EACH_OF (i, lanes) {
        uint32_t words[WIDE_TRANSFER_WORDS];
        wide_transfer_put(warp, in, i, memcpy(words, from.at[i], sizeof words));
    }
}

static void store_bytes(const ExecWarp *warp, uint8_t *place, const uint32_t *data, size_t bytes)
{
    if (warp->launch->writes && access_is_global(warp, place))
        write_buffer_store(warp->launch->writes, place, data, bytes);
    else if (warp->block->log && access_is_global(warp, place))
        memcpy(memory_log_write(warp->block->log, place, bytes, PLAIN_STORE), data, bytes);
    else
        memcpy(place, data, bytes);
}

static void run_store(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers to;
    locate(warp, in, lanes, true, &to);
    size_t run = in->value == ALL_WORDS ? WIDE_TRANSFER_WORDS : 1;
    EACH_OF (i, lanes) {
        uint32_t words[WIDE_TRANSFER_WORDS] = {0};
        for (size_t word = 0; word < WIDE_TRANSFER_WORDS; word++)
            words[word] = source(warp, in, word / HALF_WORDS)[register_in_half(in, word)].u[i];
        for (size_t word = 0; word < WIDE_TRANSFER_WORDS; word += run) {
            if (in->value & bit((uint32_t)word))
                store_bytes(warp, to.at[i] + 4 * word, &words[word], 4 * run);
        }
    }
}

static void take_mask(Decoder *d, Operation run)
{
    d->in->bytes = WIDE_TRANSFER_BYTES;
    d->in->value = is_digit(next_operand(d)[0]) ? take_immediate(d) & ALL_WORDS : ALL_WORDS;
    d->in->run = run;
}

/* The upper half is named first. */
bool wide_transfer_decode_load(Decoder *d)
{
    if (!take_modifier(d, "256"))
        return false;
    take_extra_register(d, HALF_WORDS);
    take_result(d, HALF_WORDS);
    d->in->address = take_address(d, take_space(d));
    take_mask(d, run_load);
    return true;
}

bool wide_transfer_decode_store(Decoder *d)
{
    if (!take_modifier(d, "256"))
        return false;
    d->in->address = take_address(d, take_space(d));
    take_wide_source(d, HALF_WORDS);
    take_wide_source(d, HALF_WORDS);
    take_mask(d, run_store);
    return true;
}
