#include "isa/exec/pacing.h"

#include "base/text.h"
#include "isa/exec/steering.h"
#include "isa/exec/update.h"

static bool has_opcode(const SassInstr *sass, const char *names)
{
    return position_among(sass->opcode->name, names) >= 0;
}

static bool is_access(const SassInstr *sass)
{
    return sass->class >= SASS_LOAD && sass->class <= SASS_REDUCTION;
}

static bool may_be_global(const SassInstr *sass)
{
    return is_access(sass) && sass->memory.space <= SPACE_GLOBAL && !sass->memory.read_only;
}

static bool may_be_shared(const SassInstr *sass)
{
    return is_access(sass) && (sass->memory.space == SPACE_SHARED || sass->memory.space == SPACE_GENERIC);
}

/* The driver's functions are reached by address or through a register. */
static bool may_call_driver(const SassInstr *sass)
{
    return has_opcode(sass, "JCAL|JMX") ||
           (has_opcode(sass, "CALL") && (strstr(sass->text, ".ABS") || sass->source_count));
}

/* printf and assert only add to the output. The driver's other functions allocate, launch or signal, but for
 * sm_120's copies to other blocks, which fault. */
static bool calls_more_than_output(const ExecProgram *program)
{
    bool calls = false;
    for (uint32_t i = 0; i < program->sass.count; i++)
        calls |= may_call_driver(program->sass.instrs[i]);
    const Cubin *cubin = &program->module->cubin;
    for (size_t i = 0; calls && i < cubin->symbol_count; i++) {
        const char *name = cubin->symbols[i].name;
        if (!cubin->symbols[i].section &&
            (position_among(name, "malloc|free") >= 0 ||
             (strstr(name, "cuda") && !starts_with(name, "__cuda_syscall_cp_async_bulk")) ||
             strstr(name, "cnp")))
            return true;
    }
    return false;
}

/* Whether it needs memory as it is now, or is there for another SM to see at once. */
static bool must_take_effect(const SassInstr *sass, const ExecInstr *in, bool has_fence)
{
    if (has_opcode(sass, "SUSTGA"))
        return true;
    if (!may_be_global(sass))
        return false;
    if (sass->syncs)
        return true;
    if (sass->class == SASS_LOAD)
        return sass->memory.strong && has_fence;
    if (sass->memory.is_surface)
        return true;
    if (sass->class == SASS_STORE)
        return sass->memory.strong;
    return has_fence || steering_returns_old_value(sass) || in->kind >= CAS ||
           (sass->class == SASS_ATOMIC && sass->memory.space == SPACE_GENERIC);
}

static bool writes_can_wait(const ExecProgram *program)
{
    bool has_fence = false, can_wait = !program->spans_grid && !program->changes_device;
    for (uint32_t i = 0; i < program->sass.count; i++)
        has_fence |=
            program->sass.instrs[i]->class == SASS_FENCE && program->sass.instrs[i]->memory.whole_gpu;
    for (uint32_t i = 0; can_wait && i < program->sass.count; i++)
        can_wait = !must_take_effect(program->sass.instrs[i], &program->code[i], has_fence);
    return can_wait;
}

typedef struct {
    bool shared_order_matters; /* the order of accesses to shared memory can change a path */
    bool has_cluster_work;
} KernelFacts;

static bool is_timed(const ExecProgram *program, uint32_t index, KernelFacts facts)
{
    const SassInstr *sass = program->sass.instrs[index];
    if (sass->class == SASS_BARRIER || sass->class == SASS_HOPPER_ASYNC || sass->class == SASS_ASYNC_COPY ||
        sass->class == SASS_SLEEP || program->traits[index] & TRAIT_READS_CLOCK ||
        has_opcode(sass, "ACQBULK"))
        return true;
    /* What follows a wait for wgmma may overwrite operands that the warpgroup's other warps read. */
    if (sass->class == SASS_COUNTER_WAIT && sass->group == GROUP_OF_PRODUCTS)
        return true;
    /* Its neighbours may use a block's shared memory until it has exited. */
    if (facts.has_cluster_work && has_opcode(sass, "EXIT"))
        return true;
    if (may_be_shared(sass) && facts.shared_order_matters &&
        (sass->class != SASS_LOAD || program->traits[index] & TRAIT_STEERING_LOAD ||
         steering_returns_old_value(sass)))
        return true;
    return may_call_driver(sass) ||
           (!program->writes_can_wait && (may_be_global(sass) || has_opcode(sass, "SUSTGA")));
}

/* Programs that lack a barrier often work on hardware, because all warps have read before the first one
 * writes, or have written before the first one reads. So a warp that changes between reading and writing
 * stops running ahead, and waits until the timing model has reached that instruction. */
static InstrPace pace_of(const ExecProgram *program, uint32_t index, KernelFacts facts)
{
    const SassInstr *sass = program->sass.instrs[index];
    InstrPace pace = {PACE_ANY | (is_timed(program, index, facts) ? PACE_TIMED : 0), (uint8_t)~PACE_ANY, 0};
    bool reads = sass->class == SASS_LOAD;
    if (may_be_shared(sass)) {
        pace.kinds |= reads ? PACE_READS_SHARED : PACE_WRITES_SHARED;
        pace.adds |= reads ? PACE_WRITES_SHARED : PACE_READS_SHARED;
    }
    if (may_be_global(sass)) {
        pace.kinds |= reads ? 0 : PACE_WRITES_GLOBAL;
        pace.adds |= reads ? PACE_WRITES_GLOBAL : 0;
    }
    pace.keeps &= (uint8_t) ~(pace.kinds & ~PACE_TIMED);
    if (sass->class == SASS_BARRIER || sass->async == ASYNC_CLUSTER_WAIT)
        pace.keeps = PACE_TIMED;
    /* The model holds the warp after these, and the executor does not know for how long. */
    if (sass->class == SASS_SLEEP || has_opcode(sass, "ACQBULK"))
        pace.adds |= PACE_ANY;
    return pace;
}

void pacing_analyse(ExecProgram *program)
{
    program->changes_device = calls_more_than_output(program);
    program->writes_can_wait = writes_can_wait(program);
    KernelFacts facts = {.shared_order_matters = program->shared_loads_steer};
    for (uint32_t i = 0; i < program->sass.count; i++) {
        const SassInstr *sass = program->sass.instrs[i];
        facts.shared_order_matters |= may_be_shared(sass) && steering_returns_old_value(sass);
        facts.has_cluster_work |= sass->async == ASYNC_CLUSTER_ARRIVE;
    }
    program->paces = alloc_zeroed(program->sass.count, sizeof(InstrPace));
    for (uint32_t i = 0; i < program->sass.count; i++)
        program->paces[i] = pace_of(program, i, facts);
}
