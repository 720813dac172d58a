#include "isa/exec/program.h"

#include "isa/exec/async_copy.h"
#include "isa/exec/cache_policy.h"
#include "isa/exec/decoder.h"
#include "isa/exec/pacing.h"
#include "isa/exec/peeks.h"
#include "isa/exec/roles.h"
#include "isa/exec/steering.h"
#include "isa/exec/write_buffer.h"

/* The code sections that a kernel may reach. */
typedef struct {
    ExecModule *module;
    const SassFunction **functions; /* by section */
    uint32_t *found;                /* in the order of finding */
    size_t count;
    SmsimError error;
} Reach;

static void reach_section(Reach *reach, uint32_t section)
{
    if (reach->functions[section] || reach->error.status)
        return;
    reach->functions[section] =
        cubin_function(&reach->module->cubin, section, reach->module->name, &reach->error);
    if (reach->functions[section])
        reach->found[reach->count++] = section;
}

/* NULL unless the instruction names its target, as in CALL.ABS.NOINC `(name). */
static const CubinSymbol *named_target(const Cubin *cubin, const SassInstr *call)
{
    const char *start = strstr(call->text, "`(");
    /* CALL.REL.NOINC R2 `(name) goes to an offset from that function. */
    if (!start || (start - call->text > 2 && is_digit(start[-2])))
        return NULL;
    char *name = copy_span(start + 2, strcspn(start + 2, ")"));
    const CubinSymbol *symbol = cubin_find_symbol(cubin, name);
    free(name);
    return symbol;
}

/* Functions have sections of their own only with -G or -rdc. A pointer can reach any of them. */
static void reach_callees(Reach *reach)
{
    const Cubin *cubin = &reach->module->cubin;
    bool calls_through_pointer = false;
    for (size_t done = 0; done < reach->count && !calls_through_pointer; done++) {
        const SassProgram *sass = &reach->functions[reach->found[done]]->program;
        for (uint32_t i = 0; i < sass->count; i++) {
            const SassInstr *call = sass->instrs[i];
            if (position_among(call->opcode->name, "CALL|JCAL|JMX") < 0 || strstr(call->text, "`($"))
                continue;
            const CubinSymbol *target = named_target(cubin, call);
            if (target)
                reach_section(reach, target->section);
            calls_through_pointer |= !target;
        }
    }
    for (uint32_t i = 0; calls_through_pointer && i < cubin->section_count; i++) {
        if (!cubin->sections[i].kernel)
            reach_section(reach, i);
    }
}

static void link_function(ExecProgram *program, const Reach *reach, uint32_t section)
{
    const SassFunction *function = reach->functions[section];
    program->functions[program->function_count++] =
        (LinkedFunction){function, program->module->section_addresses[section], program->sass.count, section};
    uint32_t pc_offset = program->sass.end_pc;
    for (uint32_t i = 0; i < function->program.count; i++)
        sass_program_add_copy(&program->sass, function->program.instrs[i], pc_offset);
}

static ExecProgram *link_program(const Reach *reach, const CubinKernel *kernel)
{
    const Cubin *cubin = &reach->module->cubin;
    ExecProgram *program = alloc_zeroed(1, sizeof *program);
    program->module = reach->module;
    program->kernel = kernel;
    program->uses_reserved_shared = kernel->uses_reserved_shared && cubin->sm_version >= SASS_BLACKWELL;
    program->allocator_bytes =
        program->uses_reserved_shared ? sass_generation(cubin->sm_version)->driver_shared_bytes : 0;
    program->functions = alloc_zeroed(reach->count, sizeof(LinkedFunction));
    link_function(program, reach, kernel->section);
    for (uint32_t i = 0; i < cubin->section_count; i++) {
        const CubinSection *section = &cubin->sections[i];
        if (reach->functions[i] && i != kernel->section)
            link_function(program, reach, i);
        if (section->kind == SECTION_CONSTANT && section->bank < CONSTANT_BANKS &&
            (!section->owner || section->owner == kernel->section))
            program->banks[section->bank] =
                (ConstantBank){program->module->section_addresses[i], (uint32_t)section->size};
    }
    const SassProgram *entry = &program->functions->function->program;
    program->sass.has_control_bits = entry->has_control_bits;
    program->sass.has_issue_hints = entry->has_issue_hints;
    program->sass.has_reuse_flags = entry->has_control_bits;
    return program;
}

/* The kernel and what it calls, disassembled. NULL on failure. */
static ExecProgram *gather_program(ExecModule *module, const CubinKernel *kernel, SmsimError *error)
{
    size_t sections = module->cubin.section_count;
    Reach reach = {.module = module,
                   .functions = alloc_zeroed(sections, sizeof(SassFunction *)),
                   .found = alloc_uninitialised(sections, sizeof(uint32_t))};
    reach_section(&reach, kernel->section);
    const SassFunction *entry = reach.functions[kernel->section];
    if (entry && (entry->program.has_control_bits || entry->program.has_issue_hints))
        reach_callees(&reach);
    else if (!reach.error.status)
        error_set(&reach.error, SMSIM_BAD_INPUT, place_of(module->name),
                  "Install the nvdisasm of the CUDA release that built it.", "nvdisasm gave no code for %s",
                  kernel->name);
    ExecProgram *program = reach.error.status ? NULL : link_program(&reach, kernel);
    if (!program)
        *error = reach.error;
    free(reach.functions);
    free(reach.found);
    return program;
}

static bool is_opcode(const SassInstr *instr, const char *name)
{
    return strcmp(instr->opcode->name, name) == 0;
}

static bool gives_way(const SassInstr *instr)
{
    return instr->class == SASS_SLEEP || is_opcode(instr, "YIELD");
}

/* Whether running it again can give another result because of another warp. */
static bool may_poll(const SassInstr *instr)
{
    bool atomic_result = instr->class == SASS_ATOMIC && instr->memory.space != SPACE_SHARED;
    return atomic_result || sass_async_polls(instr->async) || instr->class == SASS_FENCE ||
           gives_way(instr) || is_opcode(instr, "LDSLK") ||
           (instr->class == SASS_LOAD && instr->memory.strong);
}

static void find_dependence_on_timing(ExecProgram *program)
{
    SassInstr **instrs = program->sass.instrs;
    uint32_t after_poll = 0;
    uint32_t after_yield = 0;
    program->in_waiting_loop = alloc_zeroed(program->sass.count, sizeof(bool));
    for (uint32_t i = 0; i < program->sass.count; i++) {
        after_poll = may_poll(instrs[i]) ? i + 1 : after_poll;
        after_yield = gives_way(instrs[i]) ? i + 1 : after_yield;
        uint32_t loop_start =
            is_opcode(instrs[i], "BRA") && !program->code[i].problem ? program->code[i].value : i;
        program->depends_on_timing |= (loop_start < i && loop_start < after_poll) ||
                                      instrs[i]->class == SASS_SLEEP || sass_async_polls(instrs[i]->async) ||
                                      program->traits[i] & TRAIT_READS_CLOCK ||
                                      strstr(instrs[i]->text, "SR_VIRT");
        for (uint32_t j = loop_start; j < i && loop_start < after_yield; j++)
            program->in_waiting_loop[j] = true;
    }
}

/* Whether the instructions from `first` to `last` can go round until another block has written something. */
static bool loop_polls_global(const ExecProgram *program, uint32_t first, uint32_t last)
{
    bool tests_memory = false, reloads = false;
    for (uint32_t i = first; i <= last; i++) {
        const SassInstr *instr = program->sass.instrs[i];
        bool tests = (instr->class == SASS_LOAD || instr->class == SASS_ATOMIC) &&
                     instr->memory.space <= SPACE_GLOBAL && !instr->memory.read_only &&
                     program->traits[i] & TRAIT_REACHES_BRANCH;
        if (tests && (instr->class == SASS_ATOMIC || instr->memory.strong))
            return true;
        tests_memory |= tests;
        reloads |= instr->class == SASS_SLEEP || (instr->class == SASS_FENCE && instr->memory.whole_gpu);
    }
    return tests_memory && reloads;
}

/* cuda::barrier sleeps for a share of the time that it has waited. Its registers are soon reused, and may
 * seem to be stored: a 16-bit move keeps the upper half, and a guarded write may not happen. */
static bool only_paces_a_wait(const ExecProgram *program, uint32_t index)
{
    return program->traits[index] & TRAIT_REACHES_SLEEP &&
           strstr(program->sass.instrs[index]->text, "SR_GLOBALTIMER");
}

static void find_scope(ExecProgram *program)
{
    steering_trace_results(program);
    uint32_t count = program->sass.count;
    bool reads_clock = false, stores_time = false, time_steers = false, calls = false,
         calls_by_address = false;
    for (uint32_t i = 0; i < count && !program->spans_grid; i++) {
        const SassInstr *instr = program->sass.instrs[i];
        bool goes_back = is_opcode(instr, "BRA") && !program->code[i].problem && program->code[i].value < i;
        reads_clock |= program->traits[i] & TRAIT_READS_CLOCK;
        calls |= position_among(instr->opcode->name, "CALL|CAL|JCAL") >= 0;
        calls_by_address |= strstr(instr->text, "CALL.ABS") || is_opcode(instr, "JCAL");
        bool is_stored_time = program->traits[i] & TRAIT_READS_CLOCK &&
                              program->traits[i] & TRAIT_REACHES_OUTPUT && !only_paces_a_wait(program, i);
        stores_time |= is_stored_time;
        time_steers |= is_stored_time && program->traits[i] & TRAIT_STEERS;
        program->spans_grid = (goes_back && loop_polls_global(program, program->code[i].value, i)) ||
                              strstr(instr->text, "SR_VIRT");
    }
    /* A function may be called from a loop, and printf may be given the time. */
    program->spans_grid |=
        calls && (loop_polls_global(program, 0, count - 1) || (reads_clock && calls_by_address));
    program->only_tells_time = stores_time && !time_steers && !program->spans_grid;
    program->spans_grid |= stores_time;
}

const ExecProgram *exec_module_program(ExecModule *module, const CubinKernel *kernel, SmsimError *error)
{
    ExecProgram **slot = &module->programs[kernel - module->cubin.kernels];
    if (*slot)
        return *slot;
    ExecProgram *program = *slot = gather_program(module, kernel, error);
    if (!program)
        return NULL;
    decode_program(program);
    peeks_make_tests(program);
    steering_analyse(program);
    find_dependence_on_timing(program);
    if (program->depends_on_timing)
        find_scope(program);
    pacing_analyse(program);
    write_buffer_add_hooks(program);
    cache_policy_find_registers(program);
    async_copy_add_waits(program);
    roles_assign(program);
    return program;
}

void exec_program_free(ExecProgram *program)
{
    if (!program)
        return;
    for (uint32_t i = 0; i < program->sass.count; i++)
        free(program->code[i].problem);
    sass_program_free(&program->sass);
    map_free(&program->pool_places);
    free(program->in_waiting_loop);
    free(program->traits);
    free(program->paces);
    free(program->unbuffered);
    free(program->check_hooks);
    free(program->after_waiting);
    free(program->functions);
    free(program->code);
    free(program->pool);
    free(program);
}

/* An older generation's address may be that of a control word, and then stands for the instruction after it.
 */
static uint64_t position_at(uint64_t offset, uint32_t sm_version)
{
    uint64_t word = offset / sizeof(uint64_t), bundle_words = sm_version < SASS_MAXWELL ? 8 : 4;
    if (offset % (sm_version < SASS_VOLTA ? sizeof(uint64_t) : INSTRUCTION_BYTES))
        return UINT64_MAX;
    return sm_version < SASS_VOLTA ? word - word / bundle_words - (word % bundle_words != 0)
                                   : offset / INSTRUCTION_BYTES;
}

uint32_t exec_program_index(const ExecProgram *program, uint64_t address)
{
    for (size_t i = 0; i < program->function_count; i++) {
        const LinkedFunction *linked = &program->functions[i];
        uint64_t position = position_at(address - linked->address, program->module->cubin.sm_version);
        if (position < linked->function->program.count)
            return linked->first_index + (uint32_t)position;
    }
    return NO_INSTRUCTION;
}

const LinkedFunction *exec_program_function(const ExecProgram *program, uint32_t index)
{
    const LinkedFunction *linked = program->functions + program->function_count - 1;
    while (linked->first_index > index)
        linked--;
    return linked;
}
