/* cp.async, and the groups in which a warp waits for it and for bulk stores. */
#include "isa/exec/async_copy.h"

#include "isa/exec/addresses.h"
#include "isa/exec/deliveries.h"
#include "isa/sass/address_marks.h"

enum { FILLS_WITH_ZEROS = 1, ANY_COUNTER = (1 << SASS_COUNTERS) - 1 };

/* With .ZFILL, the source address's low bits say how many bytes at the end are zeros. A false predicate makes
 * all of them zeros. */
static void read_sources(ExecWarp *warp, const ExecInstr *in, Addresses *from, uint32_t reading,
                         uint8_t *buffer)
{
    memset(buffer, 0, (size_t)WARP_LANES * in->bytes);
    EACH_OF (i, reading) {
        uint32_t zeros = in->flags & FILLS_WITH_ZEROS ? (uint32_t)(from->at[i] % in->bytes) : 0;
        from->at[i] -= zeros;
        uint32_t step = zeros ? 1 : in->bytes;
        for (uint32_t done = 0; done < in->bytes - zeros; done += step) {
            const uint8_t *place = access_locate(
                warp, in, (uint32_t)i, (Access){SPACE_GLOBAL, from->at[i] + done, step, false, false});
            global_read_done(warp, place, memcpy(buffer + i * in->bytes + done, place, step), step);
        }
    }
}

static void run_copy(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Addresses from, to;
    Pointers out;
    compute_addresses(warp, &in->address, lanes, &from);
    compute_addresses(warp, &in->shared_address, lanes, &to);
    locate_lanes(warp, in, &to, (Access){SPACE_SHARED, 0, in->bytes, true, false}, lanes, &out);
    uint32_t reading = lanes & predicate(warp, in, 0);
    Delivery *delivery = delivery_new(WARP_LANES, (size_t)WARP_LANES * in->bytes);
    read_sources(warp, in, &from, reading, delivery->buffer);
    EACH_OF (i, lanes)
        delivery_add(delivery, out.at[i], delivery->buffer + i * in->bytes, in->bytes);
    deliveries_join_group(warp, delivery, GROUP_OF_COPIES);
    if (!reading) {
        deliveries_set_due(warp, warp->cycle, warp->cycle + 1);
        return;
    }
    EACH_LANE (i)
        from.at[i] = (from.at[i] & low_bits(MARKED_ADDRESS_BITS)) | mark_of_shared_offset(to.at[i]);
    warp->outcome.lanes = reading;
    report_values(warp, &from, 0, SPACE_GLOBAL, reading);
}

static void decode_copy(Decoder *d)
{
    bool wide = take_space(d);
    d->in->bytes = (uint8_t)(4 << take_choice(d, "32|64|128", 0));
    d->in->flags = take_modifier(d, "ZFILL") ? FILLS_WITH_ZEROS : 0;
    d->in->shared_address = take_address(d, false);
    d->in->address = take_address(d, wide);
    if (next_is_predicate(d))
        take_predicate(d);
    d->in->run = run_copy;
}

static void run_commit(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    warp->copies.closed_groups[in->kind]++;
}

static void decode_commit(Decoder *d)
{
    d->modifier_count = 0;
    d->in->kind = decoded_sass(d)->group;
    d->in->run = run_commit;
}

static void wait_for_counters(ExecWarp *warp, uint32_t counters, uint32_t groups_left)
{
    const ExecProgram *program = warp->launch->program;
    for (int kind = 0; warp->copies.first && kind < GROUP_OF_PRODUCTS; kind++) {
        if (counters & program->group_counters[kind])
            deliveries_complete_groups(warp, (SassGroup)kind, groups_left);
    }
}

/* in->kind is a mask of the counter that may stay at in->value, and in->flags one of those that must reach 0.
 */
static void run_wait(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    wait_for_counters(warp, in->kind, in->value);
    wait_for_counters(warp, in->flags, 0);
}

static void decode_wait(Decoder *d)
{
    const SassInstr *sass = decoded_sass(d);
    for (const char *list = strchr(sass->text, '{'); list && *list; list++)
        d->in->flags |= is_digit(*list) ? 1U << (*list - '0') : 0;
    d->in->kind = (uint32_t)bit(sass->waited_counter);
    d->in->value = sass->immediate;
    d->modifier_count = 0;
    d->next_operand = d->operand_count;
    d->in->run = run_wait;
}

static void run_after_waiting(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const ExecProgram *program = warp->launch->program;
    size_t index = (size_t)(in - program->code);
    wait_for_counters(warp, program->sass.instrs[index]->control.wait_mask, 0);
    const Wrapped *wrapped = &program->after_waiting[index];
    if (lanes || wrapped->steers)
        wrapped->run(warp, in, lanes);
}

void async_copy_add_waits(ExecProgram *program)
{
    uint32_t named = 0;
    for (uint32_t i = 0; i < program->sass.count; i++) {
        const SassInstr *sass = program->sass.instrs[i];
        if (sass->class != SASS_ASYNC_COMMIT)
            continue;
        uint32_t counters =
            (uint32_t)(bit(sass->control.write_counter) | bit(sass->control.read_counter)) & ANY_COUNTER;
        named |= counters;
        program->group_counters[sass->group] |= counters ? counters : ANY_COUNTER;
    }
    if (!named)
        return;
    program->after_waiting = alloc_zeroed(program->sass.count, sizeof(Wrapped));
    for (uint32_t i = 0; i < program->sass.count; i++) {
        ExecInstr *in = &program->code[i];
        if (!(program->sass.instrs[i]->control.wait_mask & named))
            continue;
        program->after_waiting[i] = (Wrapped){.run = in->run, .steers = in->steers};
        in->run = run_after_waiting;
        in->steers = true;
    }
}

const OpcodeRow async_copy_opcodes[] = {
    {"LDGSTS", decode_copy}, {"LDGDEPBAR|UTMACMDFLUSH", decode_commit}, {"DEPBAR", decode_wait}, {0}};
