/* A register steers if its value can reach the goal, such as a branch or an address. That is worked out
 * backwards, as liveness is. */
#include "isa/exec/steering.h"

#include "base/numeric.h"
#include "base/text.h"
#include "isa/exec/dataflow.h"
#include "isa/exec/device_runtime.h"
#include "isa/exec/driver_constants.h"

typedef struct {
    uint64_t words[(SASS_REGISTER_COUNT + 63) / 64];
} Registers;

typedef enum { GOAL_BRANCH_OR_ADDRESS, GOAL_BRANCH, GOAL_OUTPUT, GOAL_SLEEP } Goal;

typedef struct {
    const ExecProgram *program;
    Goal goal;
    Registers *before; /* by instruction: those that steer */
    bool *is_landing;  /* a return or an indirect branch may go there */
    Registers at_landings;
    bool own_memory_steers; /* a load of shared or local memory does, and so the data of stores there */
    bool changed;
} Analysis;

static void add(Registers *set, uint32_t reg)
{
    set->words[reg / 64] |= sass_is_constant_register(reg) ? 0 : bit(reg % 64);
}

static bool join(Registers *set, const Registers *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        added |= more->words[i] & ~set->words[i];
        set->words[i] |= more->words[i];
    }
    return added;
}

static bool is_opcode(const SassInstr *sass, const char *name)
{
    return strcmp(sass->opcode->name, name) == 0;
}

static Registers steering_after(const Analysis *analysis, uint32_t index)
{
    const ExecProgram *program = analysis->program;
    const SassInstr *sass = program->sass.instrs[index];
    Registers after = analysis->before[index + 1];
    if (is_opcode(sass, "BRA") && program->code[index].value < program->sass.count)
        join(&after, &analysis->before[program->code[index].value]);
    else if (sass->syncs || (sass->class == SASS_BRANCH && !is_opcode(sass, "EXIT")))
        join(&after, &analysis->at_landings);
    return after;
}

/* Returns whether any of them steers. */
static bool remove_results(Registers *set, const Dataflow *flow, bool is_guarded)
{
    bool steers = false;
    for (const SassOperand *result = flow->results; result < flow->results + flow->result_count; result++) {
        for (uint32_t reg = result->reg; reg < result->reg + result->count; reg++) {
            steers |= (set->words[reg / 64] & bit(reg % 64)) != 0;
            set->words[reg / 64] &= is_guarded ? UINT64_MAX : ~bit(reg % 64);
        }
    }
    return steers;
}

static bool all_sources_steer(const SassInstr *sass)
{
    switch (sass->class) {
    case SASS_BRANCH:
    case SASS_CONVERGENCE:
    case SASS_BARRIER:
    case SASS_SLEEP:
    case SASS_HOPPER_ASYNC:
    case SASS_ASYNC_COPY:
    case SASS_TEXTURE:
    case SASS_CONSTANT_LOAD: return true;
    default: return false;
    }
}

static bool is_goal(Goal goal, const SassInstr *sass)
{
    if (goal == GOAL_BRANCH_OR_ADDRESS)
        return all_sources_steer(sass);
    if (goal == GOAL_BRANCH)
        return sass->class == SASS_BRANCH;
    if (goal == GOAL_SLEEP)
        return sass->class == SASS_SLEEP;
    return sass->class >= SASS_STORE && sass->class <= SASS_REDUCTION && sass->memory.space <= SPACE_GLOBAL;
}

static uint8_t trait_of_reaching(Goal goal, const SassInstr *sass)
{
    if (goal == GOAL_BRANCH_OR_ADDRESS)
        return sass->class == SASS_LOAD ? TRAIT_STEERS | TRAIT_STEERING_LOAD : TRAIT_STEERS;
    if (goal == GOAL_SLEEP)
        return TRAIT_REACHES_SLEEP;
    return goal == GOAL_BRANCH ? TRAIT_REACHES_BRANCH : TRAIT_REACHES_OUTPUT;
}

static void step_back(Analysis *analysis, uint32_t index)
{
    const SassInstr *sass = analysis->program->sass.instrs[index];
    Dataflow flow = dataflow_of(analysis->program, index);
    Registers set = steering_after(analysis, index);
    bool steers = remove_results(&set, &flow, sass->guard != SASS_PT),
         is_own = sass_accesses_memory(sass) && sass->memory.space != SPACE_GLOBAL;
    bool addresses_count = analysis->goal == GOAL_BRANCH_OR_ADDRESS;
    if (steers)
        analysis->program->traits[index] |= trait_of_reaching(analysis->goal, sass);
    if (steers && sass->class == SASS_LOAD) {
        analysis->changed |= is_own && !analysis->own_memory_steers;
        analysis->own_memory_steers |= is_own;
    }
    steers |=
        is_goal(analysis->goal, sass) || (is_own && sass->class != SASS_LOAD && analysis->own_memory_steers);
    for (const SassOperand *source = flow.sources; source < flow.sources + flow.source_count; source++) {
        for (uint32_t part = 0; part < source->count && (steers || (source->is_address && addresses_count));
             part++)
            add(&set, source->reg + part);
    }
    if (steers || (sass_accesses_memory(sass) && addresses_count))
        add(&set, sass->guard);
    analysis->changed |= join(&analysis->before[index], &set);
    if (analysis->is_landing[index])
        analysis->changed |= join(&analysis->at_landings, &set);
}

static void find_what_reaches(ExecProgram *program, Goal goal)
{
    uint32_t count = program->sass.count;
    Analysis analysis = {.program = program,
                         .goal = goal,
                         .before = alloc_zeroed(count + 1, sizeof(Registers)),
                         .is_landing = alloc_zeroed(count + 1, sizeof(bool))};
    for (uint32_t i = 0; i < count; i++) {
        SassClass class = program->sass.instrs[i]->class;
        analysis.is_landing[i + 1] |= class == SASS_BRANCH;
        if (class == SASS_BRANCH || class == SASS_CONVERGENCE)
            analysis.is_landing[min_u32(program->code[i].value, count)] = true;
    }
    do {
        analysis.changed = false;
        for (uint32_t i = count; i-- > 0;)
            step_back(&analysis, i);
    } while (analysis.changed);
    free(analysis.before);
    free(analysis.is_landing);
}

bool steering_returns_old_value(const SassInstr *sass)
{
    for (uint32_t i = 0; sass->class == SASS_ATOMIC && i < sass->result_count; i++) {
        if (sass->results[i].reg < SASS_RZ)
            return true;
    }
    return is_opcode(sass, "LDSLK") || (sass->class == SASS_ATOMIC && strstr(sass->text, ".CAST"));
}

static bool reads_sm_count(const ExecProgram *program)
{
    for (const PoolEntry *entry = program->pool; entry < program->pool + program->pool_count; entry++) {
        if (entry->is_constant && entry->value < driver_constant_bytes(program->module->cubin.sm_version) &&
            driver_value_at(program->module->cubin.sm_version, entry->value) == DRIVER_SMS)
            return true;
    }
    return false;
}

void steering_trace_results(ExecProgram *program)
{
    find_what_reaches(program, GOAL_BRANCH);
    find_what_reaches(program, GOAL_OUTPUT);
    find_what_reaches(program, GOAL_SLEEP);
}

/* Any product may have written what a load from tensor memory reads. */
static void pass_through_tensor_memory(ExecProgram *program)
{
    uint8_t steers = 0;
    for (uint32_t i = 0; i < program->sass.count; i++)
        steers |=
            program->sass.instrs[i]->class == SASS_TENSOR_MEMORY ? program->traits[i] & TRAIT_STEERS : 0;
    for (uint32_t i = 0; i < program->sass.count; i++)
        program->traits[i] |= program->sass.instrs[i]->async == ASYNC_QUEUED_PRODUCT ? steers : 0;
}

void steering_analyse(ExecProgram *program)
{
    program->traits = alloc_zeroed(program->sass.count, 1);
    find_what_reaches(program, GOAL_BRANCH_OR_ADDRESS);
    program->sees_order = reads_sm_count(program);
    pass_through_tensor_memory(program);
    /* Its children run beside it, and none of them may be lost with a block that is passed over. */
    program->depends_on_timing = program->spans_grid = device_runtime_may_launch(program);
    for (uint32_t i = 0; i < program->sass.count; i++) {
        const SassInstr *sass = program->sass.instrs[i];
        /* Its blocks take over each other's work. */
        if (sass->async == ASYNC_CANCEL_CLUSTER)
            program->depends_on_timing = program->spans_grid = program->cancels_clusters = true;
        if (strstr(sass->text, "SR_CLOCK") || strstr(sass->text, "SR_GLOBALTIMER"))
            program->traits[i] |= TRAIT_READS_CLOCK;
        program->sees_order |= program->traits[i] & TRAIT_READS_CLOCK || strstr(sass->text, "SR_VIRT") ||
                               steering_returns_old_value(sass) || sass->async == ASYNC_TEST;
        if (!(program->traits[i] & TRAIT_STEERING_LOAD) || sass->memory.space == SPACE_LOCAL ||
            sass->memory.read_only)
            continue;
        program->global_loads_steer |= sass->memory.space != SPACE_SHARED;
        program->shared_loads_steer |= sass->memory.space != SPACE_GLOBAL;
        program->reads_flags |= sass->memory.strong;
    }
}
