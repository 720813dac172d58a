/* cp.async, from global to shared memory. async_copy.c has the groups in which a warp waits for it. */
#include "isa/exec/deliveries.h"
#include "isa/exec/ops/places.h"
#include "isa/sass/address_marks.h"

enum { FILLS_WITH_ZEROS = 1 };

/* With .ZFILL, the source address's low bits say how many bytes at the end are zeros. */
static uint32_t zeros_at_end(const ExecInstr *in, uint64_t address)
{
    return in->flags & FILLS_WITH_ZEROS ? (uint32_t)address & (in->bytes - 1U) : 0;
}

/* Timing is given the sources, marked with their destinations. */
static void report_copy(ExecWarp *warp, const ExecInstr *in, uint32_t reading)
{
    Addresses from, to;
    compute_addresses(warp, &in->address, reading, &from);
    compute_addresses(warp, &in->shared_address, reading, &to);
    EACH_LANE (i)
        from.at[i] = ((from.at[i] - zeros_at_end(in, from.at[i])) & low_bits(MARKED_ADDRESS_BITS)) |
                     mark_of_shared_offset(to.at[i]);
    report_values(warp, &from, 0, SPACE_GLOBAL, reading);
}

static void read_lane_by_lane(ExecWarp *warp, const ExecInstr *in, uint32_t reading, uint8_t *packed)
{
    Addresses from;
    compute_addresses(warp, &in->address, reading, &from);
    EACH_OF (i, reading) {
        uint32_t zeros = zeros_at_end(in, from.at[i]), step = zeros ? 1 : in->bytes;
        uint8_t *own = memset(packed + i * in->bytes, 0, in->bytes);
        for (uint32_t done = 0; done < in->bytes - zeros; done += step) {
            const uint8_t *place = access_locate(
                warp, in, (uint32_t)i, (Access){SPACE_GLOBAL, from.at[i] - zeros + done, step, false, false});
            global_read_done(warp, place, memcpy(own + done, place, step), step);
        }
    }
}

static void read_sources(ExecWarp *warp, const ExecInstr *in, uint32_t reading, uint8_t *packed)
{
    Places from;
    bool is_together = find_places(warp, in, reading, in->bytes, false, &from);
    if (is_together) {
        LanePlaces places = lane_places(&from, reading, in->bytes);
        packed_gather(&places, packed);
        EACH_OF (i, warp->launch->writes && warp->launch->writes->line_count ? reading : 0)
            global_read_done(warp, from.host + from.offsets.u[i], packed + i * in->bytes, in->bytes);
    } else {
        read_lane_by_lane(warp, in, reading, packed);
    }
    if (!is_together || !warp->is_quiet)
        report_copy(warp, in, reading);
    warp->outcome.lanes = reading;
}

/* Its buffer is the packed data. */
static Delivery *delivery_to_shared(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    size_t packed_bytes = (size_t)WARP_LANES * in->bytes;
    Places to;
    if (find_in_shared(warp, &in->shared_address, lanes, in->bytes, &to)) {
        Delivery *delivery = delivery_new(0, packed_bytes + sizeof to.offsets);
        delivery->scattered = lane_places(&to, lanes, in->bytes);
        delivery->scattered.offsets = memcpy(delivery->buffer + packed_bytes, &to.offsets, sizeof to.offsets);
        return delivery;
    }
    Addresses addresses;
    Pointers out;
    compute_addresses(warp, &in->shared_address, lanes, &addresses);
    locate_lanes(warp, in, &addresses, (Access){SPACE_SHARED, 0, in->bytes, true, false}, lanes, &out);
    Delivery *delivery = delivery_new(WARP_LANES, packed_bytes);
    EACH_OF (i, lanes)
        delivery_add(delivery, out.at[i], delivery->buffer + i * in->bytes, in->bytes);
    return delivery;
}

/* A lane whose predicate is false writes zeros. */
static void run_copy(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t reading = lanes & predicate(warp, in, 0);
    Delivery *delivery = delivery_to_shared(warp, in, lanes);
    if (reading != lanes)
        memset(delivery->buffer, 0, (size_t)WARP_LANES * in->bytes);
    if (reading)
        read_sources(warp, in, reading, delivery->buffer);
    deliveries_join_group(warp, delivery, GROUP_OF_COPIES);
    if (!reading)
        deliveries_set_due(warp, warp->cycle, warp->cycle + 1);
}

static void decode_copy(Decoder *d)
{
    bool wide = take_space(d);
    d->in->space = SPACE_GLOBAL;
    d->in->bytes = (uint8_t)(4 << take_choice(d, "32|64|128", 0));
    d->in->flags = take_modifier(d, "ZFILL") ? FILLS_WITH_ZEROS : 0;
    d->in->shared_address = take_address(d, false);
    d->in->address = take_address(d, wide);
    if (next_is_predicate(d))
        take_predicate(d);
    d->in->run = run_copy;
}

OPCODE_TABLE(copy) = {{"LDGSTS", decode_copy}, {0}};
