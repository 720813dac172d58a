/* Loads and reductions of a launch that has a write buffer. ops/transfer.c puts its stores there. */
#include "base/vectorised.h"
#include "isa/exec/addresses.h"
#include "isa/exec/update.h"
#include "isa/exec/wide_transfer.h"
#include "isa/exec/write_buffer.h"

static inline void run_unbuffered(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    warp->launch->program->unbuffered[in - warp->code](warp, in, lanes);
}

/* Where the address would be in the host's memory. It is only compared, so it need not be valid. */
static inline uintptr_t host_address(const ExecWarp *warp, uint64_t address)
{
    return (uintptr_t)warp->launch->device->memory.host + (address - DEVICE_MEMORY_START);
}

/* Gives a lane that has loaded from memory what the buffer has for its address. */
static OUT_OF_LINE void forward(ExecWarp *warp, const ExecInstr *in, uint32_t lane, uint64_t address)
{
    const uint8_t *place = device_memory_at(&warp->launch->device->memory, address);
    uint32_t words[WIDE_TRANSFER_WORDS] = {0};
    if (address % in->bytes || !write_buffer_touches(warp->launch->writes, place, in->bytes))
        return;
    memcpy(words, place, in->bytes);
    if (!write_buffer_overlay(warp->launch->writes, place, words, in->bytes))
        return;
    if (in->bytes == WIDE_TRANSFER_BYTES) {
        wide_transfer_put(warp, in, lane, words);
        return;
    }
    const char *text = warp->launch->program->sass.instrs[in - warp->code]->text;
    uint32_t sign =
        in->bytes < 4 && strstr(text, in->bytes == 1 ? ".S8" : ".S16") ? 1U << (8 * in->bytes - 1) : 0;
    words[0] = (words[0] ^ sign) - sign;
    Lanes *result = vector_of(warp, &in->result);
    for (uint32_t word = 0; word < divide_up(in->bytes, 4); word++)
        result[word].u[lane] = words[word];
}

static inline bool may_be_buffered(const ExecWarp *warp, uint64_t address, uint64_t bytes)
{
    const WriteBuffer *buffer = warp->launch->writes;
    return host_address(warp, address) < buffer->high && host_address(warp, address) + bytes > buffer->low;
}

static OUT_OF_LINE void load_generic(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Addresses addresses;
    compute_addresses(warp, &in->address, lanes, &addresses);
    run_unbuffered(warp, in, lanes);
    EACH_OF (i, lanes) {
        if (may_be_buffered(warp, addresses.at[i], in->bytes))
            forward(warp, in, (uint32_t)i, addresses.at[i]);
    }
}

static OUT_OF_LINE void load_global(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    enum { LONGEST_STRIDE_TESTED_WHOLE = 64 };
    run_unbuffered(warp, in, lanes);
    const ExecOutcome *outcome = &warp->outcome;
    const uint64_t *values = outcome->values;
    if (outcome->strided && values[1] <= LONGEST_STRIDE_TESTED_WHOLE) {
        uint64_t bytes = values[1] * (bit_count(lanes) - 1) + in->bytes;
        if (!may_be_buffered(warp, values[0], bytes) ||
            !write_buffer_touches(warp->launch->writes,
                                  device_memory_at(&warp->launch->device->memory, values[0]), bytes))
            return;
    }
    uint64_t position = 0;
    EACH_OF (i, lanes) {
        uint64_t address = outcome->strided ? values[0] + position * values[1] : values[position];
        if (may_be_buffered(warp, address, in->bytes))
            forward(warp, in, (uint32_t)i, address);
        position++;
    }
}

static void run_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const WriteBuffer *buffer = warp->launch->writes;
    if (!buffer || !buffer->line_count)
        run_unbuffered(warp, in, lanes);
    else if (in->space == SPACE_GLOBAL)
        load_global(warp, in, lanes);
    else
        load_generic(warp, in, lanes);
}

/* A vector is updated word by word. */
VECTORISED static void reduce(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Pointers places;
    locate(warp, in, lanes, true, &places);
    put_predicate(warp, in, 0, lanes, lanes);
    warp->outcome.changed_memory = true;
    const Lanes *operand = source(warp, in, 0);
    bool is_wide = in->value == U64 || in->value == S64 || in->value == F64;
    Reduction reduction = {0, is_wide ? 8 : 4, (uint8_t)in->kind, (uint8_t)in->value, in->flags};
    EACH_OF (i, lanes) {
        for (size_t at = 0; at < in->bytes; at += reduction.bytes) {
            reduction.operand = is_wide ? wide_lane(operand, i) : operand[at / 4].u[i];
            if (access_is_global(warp, places.at[i]))
                write_buffer_reduce(warp->launch->writes, places.at[i] + at, reduction);
            else
                reduction_apply(reduction, places.at[i] + at);
        }
    }
}

static void run_reduction(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (warp->launch->writes ? reduce : run_unbuffered)(warp, in, lanes);
}

void write_buffer_add_hooks(ExecProgram *program)
{
    program->unbuffered = alloc_zeroed(program->sass.count, sizeof(Operation));
    for (uint32_t i = 0; program->writes_can_wait && i < program->sass.count; i++) {
        const SassInstr *sass = program->sass.instrs[i];
        ExecInstr *in = &program->code[i];
        if (sass->class < SASS_LOAD || sass->class > SASS_REDUCTION || sass->class == SASS_STORE ||
            sass->memory.space > SPACE_GLOBAL || sass->memory.read_only || sass->memory.is_surface ||
            sass->memory.action != CACHE_ACCESS || in->problem || !in->bytes)
            continue;
        program->unbuffered[i] = in->run;
        in->run = sass->class == SASS_LOAD ? run_load : run_reduction;
    }
}
