#include "isa/exec/roles.h"

#include "isa/exec/decoder.h"

/* A plain instruction does not branch, synchronise, read the clock, use global memory or write shared
 * memory. */
static bool is_plain(const ExecInstr *in, const SassInstr *sass)
{
    if (in->steers || in->syncs || in->problem)
        return false;
    switch (sass->class) {
    case SASS_LOAD: return in->space == SPACE_SHARED || in->space == SPACE_LOCAL;
    case SASS_STORE: return in->space == SPACE_LOCAL;
    case SASS_CONVERGENCE: return strcmp(sass->opcode->name, "BSSY") == 0;
    case SASS_SPECIAL:
    case SASS_SHUFFLE:
    case SASS_CONSTANT_LOAD: return true;
    case SASS_NOP: return strcmp(sass->opcode->name, "NANOSLEEP") != 0;
    default: return sass->class <= SASS_UNIFORM;
    }
}

static uint16_t roles_of_access(const ExecInstr *in, const SassInstr *sass)
{
    uint16_t roles =
        (sass_async_polls(sass->async) ? ROLE_POLLS_MBARRIER : 0) | (sass->async ? ROLE_IS_ASYNC : 0);
    if (in->bytes && in->space != SPACE_GLOBAL && in->space != SPACE_LOCAL)
        roles |= sass->class == SASS_LOAD    ? ROLE_READS_SHARED
                 : sass->class == SASS_STORE ? ROLE_WRITES_SHARED
                                             : 0;
    if (sass->class == SASS_ATOMIC && (in->result.file != FILE_SINK || strstr(sass->text, ".CAS")))
        roles |= ROLE_TESTS_AND_SETS | (in->space == SPACE_SHARED ? 0 : ROLE_NEEDS_ORDER);
    return roles | (sass->memory.is_surface ? ROLE_NEEDS_ORDER : 0);
}

/* What a loop with this instruction may be waiting for. */
static uint16_t wait_in(const ExecProgram *program, uint32_t index)
{
    const SassInstr *sass = program->sass.instrs[index];
    bool polls =
        program->code[index].roles & ROLE_TESTS_AND_SETS || (sass->class == SASS_LOAD && sass->memory.strong);
    bool may_poll_unseen = sass->class == SASS_FENCE || sass->class == SASS_SLEEP ||
                           position_among(sass->opcode->name, "CALL|CAL|JCAL") >= 0;
    if (program->spans_grid && ((polls && sass->memory.space <= SPACE_GLOBAL) || may_poll_unseen ||
                                program->traits[index] & TRAIT_READS_CLOCK))
        return ROLE_WAITS_IN_BLOCK | ROLE_WAITS_FOR_GRID;
    return polls || sass->class == SASS_SLEEP || sass_async_polls(sass->async) ||
                   program->traits[index] & TRAIT_READS_CLOCK || strcmp(sass->opcode->name, "LDSLK") == 0
               ? ROLE_WAITS_IN_BLOCK
               : 0;
}

void roles_assign(ExecProgram *program)
{
    uint32_t count = program->sass.count, after_block_wait = 0, after_grid_wait = 0;
    for (uint32_t i = 0; i < count; i++) {
        ExecInstr *in = &program->code[i];
        const SassInstr *sass = program->sass.instrs[i];
        in->roles = roles_of_access(in, sass);
        uint16_t wait = wait_in(program, i);
        after_block_wait = wait & ROLE_WAITS_IN_BLOCK ? i + 1 : after_block_wait;
        after_grid_wait = wait & ROLE_WAITS_FOR_GRID ? i + 1 : after_grid_wait;
        in->class = (uint8_t)sass->class;
        in->untimed_run = program->unbuffered[i] && !in->steers ? program->unbuffered[i] : in->run;
        if (program->traits[i] & TRAIT_READS_CLOCK || strstr(sass->text, "SR_VIRT"))
            in->roles |= ROLE_NEEDS_ORDER;
        if (strcmp(sass->opcode->name, "BRA") == 0 && !in->problem && in->value <= i)
            in->roles |= (in->value < after_block_wait ? ROLE_WAITS_IN_BLOCK : 0) |
                         (in->value < after_grid_wait ? ROLE_WAITS_FOR_GRID : 0);
    }
    /* The last instruction is never plain, so that a warp which runs off the end of the code is noticed. */
    for (uint32_t i = count - (count > 0); i-- > 0;) {
        ExecInstr *in = &program->code[i];
        if (!is_plain(in, program->sass.instrs[i]) || in->roles & ROLE_NEEDS_ORDER ||
            in[1].plain_run == UINT16_MAX)
            continue;
        in->plain_run = (uint16_t)(in[1].plain_run + 1);
        in->roles |= in[1].plain_run ? in[1].roles & ROLE_READS_SHARED : 0;
    }
}
