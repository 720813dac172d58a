/* Special registers. */
#include "isa/exec/decoder.h"
#include "isa/exec/lanes.h"

#define SPECIAL_NAMES                                                                                        \
    "SR_TID.X|SR_TID.Y|SR_TID.Z|SR_LANEID|SR_EQMASK|SR_LTMASK|SR_LEMASK|SR_GTMASK|SR_GEMASK|SR_CTAID.X|SR_"  \
    "CTAID.Y|"                                                                                               \
    "SR_CTAID.Z|SR_CLOCKLO|SR_CLOCKHI|SR_GLOBALTIMERLO|SR_GLOBALTIMERHI|SR_VIRTUALSMID|SR_VIRTID|SR_"        \
    "VIRTCFG|"                                                                                               \
    "SR_SMEMSZ|SR_SWINHI|SR_LMEMHIOFF|SR_CgaCtaId|SR_SWINLO|SR_CgaSize|SRZ"

typedef enum {
    TID_X,
    TID_Y,
    TID_Z,
    LANE_ID,
    EQ_MASK,
    LT_MASK,
    LE_MASK,
    GT_MASK,
    GE_MASK,
    CTAID_X,
    CTAID_Y,
    CTAID_Z,
    CLOCK,
    CLOCK_HIGH,
    TIMER,
    TIMER_HIGH,
    SM_ID,
    WARP_ID,
    WARP_SLOTS,
    SHARED_SIZE,
    SHARED_WINDOW_HIGH,
    STACK_BOTTOM,
    RANK,
} Special;

static uint64_t warp_value(const ExecWarp *warp, Special which)
{
    const ExecDevice *device = warp->launch->device;
    bool is_older = warp->launch->program->module->cubin.sm_version < SASS_VOLTA;
    switch (which) {
    case CTAID_X:
    case CTAID_Y:
    case CTAID_Z: return warp->block->id[which - CTAID_X];
    case CLOCK:
    case CLOCK_HIGH: return warp->cycle >> (which == CLOCK ? 0 : 32);
    case TIMER:
    case TIMER_HIGH:
        return (uint64_t)((double)warp->cycle * 1000 / device->clock_mhz) >> (which == TIMER ? 0 : 32);
    case SM_ID: return warp->sm;
    case WARP_ID: return warp->place << 8 | (is_older ? warp->sm << 20 : 0);
    case WARP_SLOTS: return device->sm_warps << 8 | (is_older ? device->sms << 20 : 0);
    case SHARED_SIZE: return warp->launch->shared_total;
    case SHARED_WINDOW_HIGH: return SHARED_WINDOW >> 32;
    case STACK_BOTTOM: return STACK_TOP - warp->launch->stack_bytes;
    case RANK: return warp->block->rank;
    default: return 0; /* the window's low word, SRZ, and which of a launch's two cluster sizes it has */
    }
}

static void run_warp_value(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint64_t value = warp_value(warp, (Special)in->kind);
    if (in->flags)
        put_same_wide(warp, in, value, lanes);
    else
        put_same(warp, in, (uint32_t)value, lanes);
}

static void run_thread_id(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put_from_lanes(warp, in, &warp->launch->thread_ids[3 * warp->number + in->kind], lanes);
}

static void run_lane_value(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    /* Each mask is the lane's own bit times a factor, plus a term. */
    static const uint32_t masks[][2] = {
        {1, 0}, {1, UINT32_MAX}, {2, UINT32_MAX}, {0U - 2, 0}, {UINT32_MAX, 0}};
    const uint32_t *mask = masks[in->kind == LANE_ID ? 0 : in->kind - EQ_MASK];
    Lanes result;
    EACH_LANE (i)
        result.u[i] = in->kind == LANE_ID ? (uint32_t)i : lane_bit(i) * mask[0] + mask[1];
    put_from_lanes(warp, in, &result, lanes);
}

static void decode_special(Decoder *d)
{
    d->in->flags = d->opcode[0] == 'C' && !is_before_volta(d) && !take_modifier(d, "32");
    take_result(d, d->in->flags ? 2 : 1);
    int which = position_among(next_operand(d), SPECIAL_NAMES);
    if (which < 0)
        decode_problem(d, "the special register %s", next_operand(d));
    d->next_operand++;
    d->in->kind = (uint32_t)which;
    d->in->run = which <= TID_Z ? run_thread_id : which <= GE_MASK ? run_lane_value : run_warp_value;
}

const OpcodeRow special_opcodes[] = {{"S2R|S2UR|CS2R|CS2UR", decode_special}, {0}};
