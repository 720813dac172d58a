/* One lane's call of a function of the driver's. Its arguments are in R4 and up, each 64-bit one in an even
 * pair. */
#ifndef SMSIM_EXEC_EXTERNAL_CALL_H
#define SMSIM_EXEC_EXTERNAL_CALL_H

#include "isa/exec/access.h"
#include "isa/exec/lanes.h"
#include "isa/exec/write_buffer.h"

enum { FIRST_ARGUMENT = 4 };

typedef struct {
    ExecWarp *warp;
    const ExecInstr *in;
    uint32_t lane;
    uint64_t next_value; /* printf's */
    uint32_t values_used;
} Call;

typedef void (*ExternalFunction)(Call *call);

static inline Lanes *arguments(const Call *call)
{
    return call->warp->files[FILE_REGISTERS] + FIRST_ARGUMENT;
}

static inline uint32_t word_argument(const Call *call, uint32_t word)
{
    return arguments(call)[word].u[call->lane];
}

static inline uint64_t pointer_argument(const Call *call, uint32_t word)
{
    return wide_lane(arguments(call) + word, call->lane);
}

static inline void give_back(const Call *call, uint64_t value)
{
    set_wide_lane(arguments(call), call->lane, value);
}

static inline uint64_t read_value(const Call *call, uint64_t address, uint32_t bytes)
{
    uint64_t value = 0;
    const uint8_t *place = access_locate(call->warp, call->in, call->lane,
                                         (Access){SPACE_GENERIC, address, bytes, false, false});
    memcpy(&value, place, bytes);
    global_read_done(call->warp, place, &value, bytes);
    return value;
}

static inline void write_value(const Call *call, uint64_t address, uint32_t bytes, uint64_t value)
{
    memcpy(
        access_locate(call->warp, call->in, call->lane, (Access){SPACE_GENERIC, address, bytes, true, false}),
        &value, bytes);
}

#endif
