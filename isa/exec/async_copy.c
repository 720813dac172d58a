/* The groups in which a warp waits for cp.async and for bulk stores. */
#include "isa/exec/async_copy.h"

#include "isa/exec/deliveries.h"

enum { ANY_COUNTER = (1 << SASS_COUNTERS) - 1 };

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
    WarpCopies *copies = &warp->copies;
    for (int kind = 0; kind < GROUP_OF_PRODUCTS; kind++) {
        if (!(counters & program->group_counters[kind]))
            continue;
        uint32_t awaited = copies->closed_groups[kind] - min_u32(copies->closed_groups[kind], groups_left);
        copies->awaited_groups[kind] = max_u32(copies->awaited_groups[kind], awaited);
        if (copies->first)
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

void async_copy_wait_before(ExecWarp *warp, uint32_t index)
{
    const ExecProgram *program = warp->launch->program;
    if (program->after_waiting && program->after_waiting[index].run)
        wait_for_counters(warp, program->sass.instrs[index]->control.wait_mask, 0);
}

static void run_after_waiting(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const ExecProgram *program = warp->launch->program;
    uint32_t index = (uint32_t)(in - program->code);
    async_copy_wait_before(warp, index);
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
    {"LDGDEPBAR|UTMACMDFLUSH", decode_commit}, {"DEPBAR", decode_wait}, {0}};
