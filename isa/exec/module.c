#include "isa/exec/program.h"

#include "base/numeric.h"

enum {
    R_CUDA_32 = 1,
    R_CUDA_64 = 2,
    R_CUDA_G32 = 3,
    R_CUDA_G64 = 4,
    R_CUDA_FUNC_DESC_64 = 35,
    R_CUDA_UNUSED_CLEAR64 = 73,
    R_CUDA_UNIFIED = 102
};
enum { CODE_ALIGNMENT = 1024 };

static bool is_global_variable(const Cubin *cubin, const CubinSymbol *symbol)
{
    return symbol->is_object && symbol->section && cubin->sections[symbol->section].kind == SECTION_GLOBAL;
}

/* Each global variable is an allocation of its own, so that an overrun of it is seen. */
static bool place_in_memory(ExecModule *module, DeviceMemory *memory)
{
    const Cubin *cubin = &module->cubin;
    uint64_t code = CODE_START;
    bool fits = true;
    for (size_t i = 0; i < cubin->section_count; i++) {
        const CubinSection *section = &cubin->sections[i];
        if (section->kind == SECTION_CODE) {
            module->section_addresses[i] = code;
            code += round_up((uint32_t)section->size + 1, CODE_ALIGNMENT);
        } else if (section->kind == SECTION_CONSTANT && section->bank != 0) {
            module->section_addresses[i] = device_memory_allocate(memory, section->size, MEMORY_INTERNAL);
            fits &= module->section_addresses[i] != 0;
        }
    }
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const CubinSymbol *symbol = &cubin->symbols[i];
        uint64_t *address = &module->symbol_addresses[i];
        if (!symbol->section) {
            *address = EXTERNAL_START + i;
        } else if (is_global_variable(cubin, symbol)) {
            *address = device_memory_allocate(memory, symbol->size,
                                              symbol->is_managed ? MEMORY_MANAGED : MEMORY_INTERNAL);
            fits &= *address != 0;
        } else {
            *address = module->section_addresses[symbol->section] + symbol->offset;
        }
    }
    return fits;
}

/* The global variables, in order of section and offset. */
typedef struct {
    const CubinSymbol **symbols;
    size_t count;
} Variables;

/* Two that overlap are equal, so that a search for a byte finds the variable that holds it. */
static int by_place(const void *left, const void *right)
{
    const CubinSymbol *a = *(const CubinSymbol *const *)left, *b = *(const CubinSymbol *const *)right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    return a->offset < b->offset ? -(b->offset - a->offset >= a->size) : a->offset - b->offset >= b->size;
}

static Variables sorted_variables(const Cubin *cubin)
{
    Variables variables = {alloc_uninitialised(cubin->symbol_count, sizeof(CubinSymbol *)), 0};
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        if (is_global_variable(cubin, &cubin->symbols[i]) && cubin->symbols[i].size)
            variables.symbols[variables.count++] = &cubin->symbols[i];
    }
    qsort(variables.symbols, variables.count, sizeof(CubinSymbol *), by_place);
    return variables;
}

/* 0 if no variable holds that part of the section. */
static uint64_t address_in_section(const ExecModule *module, Variables variables, uint32_t section,
                                   uint64_t offset)
{
    if (module->cubin.sections[section].kind != SECTION_GLOBAL)
        return module->section_addresses[section] ? module->section_addresses[section] + offset : 0;
    const CubinSymbol *byte = &(CubinSymbol){.section = section, .offset = offset, .size = 1};
    const CubinSymbol **holder =
        bsearch(&byte, variables.symbols, variables.count, sizeof(CubinSymbol *), by_place);
    return holder ? exec_symbol_address(module, *holder) + offset - (*holder)->offset : 0;
}

static bool relocate(const ExecModule *module, const DeviceMemory *memory, Variables variables,
                     const CubinRelocation *relocation, SmsimError *error)
{
    uint32_t type = relocation->type;
    size_t bytes = type == R_CUDA_32 || type == R_CUDA_G32 ? 4 : 8;
    uint64_t place = address_in_section(module, variables, relocation->section, relocation->offset);
    const CubinSymbol *symbol = &module->cubin.symbols[relocation->symbol];
    if (type == R_CUDA_UNUSED_CLEAR64)
        return true;
    if ((type > R_CUDA_G64 && type != R_CUDA_FUNC_DESC_64 && type != R_CUDA_UNIFIED) ||
        !device_memory_find(memory, place, bytes))
        return bad_input(error, place_of(module->name), "Compile it without -rdc and -G.",
                         "the relocation of %s, of type %u, is not implemented", symbol->name, type);
    uint64_t value = 0;
    memcpy(&value, device_memory_at(memory, place), bytes);
    /* Outside a generic pointer, a constant is known by its offset in its bank. */
    bool in_bank = module->cubin.sections[symbol->section].kind == SECTION_CONSTANT && type < R_CUDA_G32;
    value += (in_bank ? symbol->offset : exec_symbol_address(module, symbol)) + relocation->addend;
    memcpy(device_memory_at(memory, place), &value, bytes);
    return true;
}

static void initialise(const DeviceMemory *memory, uint64_t address, const CubinSection *section,
                       uint64_t offset, uint64_t bytes)
{
    if (section->data && offset <= section->size && bytes <= section->size - offset)
        memcpy(device_memory_at(memory, address), section->data + offset, bytes);
    else
        device_memory_zero(memory, address, bytes);
}

bool exec_module_reset(const ExecModule *module, const DeviceMemory *memory, SmsimError *error)
{
    const Cubin *cubin = &module->cubin;
    for (size_t i = 0; i < cubin->section_count; i++) {
        if (cubin->sections[i].kind == SECTION_CONSTANT && module->section_addresses[i])
            initialise(memory, module->section_addresses[i], &cubin->sections[i], 0, cubin->sections[i].size);
    }
    for (const CubinSymbol *symbol = cubin->symbols; symbol < cubin->symbols + cubin->symbol_count;
         symbol++) {
        const CubinSection *section = &cubin->sections[symbol->section];
        if (is_global_variable(cubin, symbol))
            initialise(memory, exec_symbol_address(module, symbol), section, symbol->offset, symbol->size);
    }
    Variables variables = sorted_variables(cubin);
    bool done = true;
    for (size_t i = 0; done && i < cubin->relocation_count; i++)
        done = relocate(module, memory, variables, &cubin->relocations[i], error);
    free(variables.symbols);
    return done;
}

void exec_module_visit_memory(const ExecModule *module, const DeviceMemory *memory,
                              void (*visit)(void *context, const Allocation *allocation), void *context)
{
    const Cubin *cubin = &module->cubin;
    for (size_t i = 0; i < cubin->section_count; i++) {
        if (cubin->sections[i].kind == SECTION_CONSTANT && module->section_addresses[i])
            visit(context, device_memory_below(memory, module->section_addresses[i]));
    }
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        if (is_global_variable(cubin, &cubin->symbols[i]) && module->symbol_addresses[i])
            visit(context, device_memory_below(memory, module->symbol_addresses[i]));
    }
}

const CubinKernel *exec_module_kernel_at(const ExecModule *module, uint64_t address)
{
    for (size_t i = 0; i < module->cubin.kernel_count; i++) {
        if (module->section_addresses[module->cubin.kernels[i].section] == address)
            return &module->cubin.kernels[i];
    }
    return NULL;
}

static void release(void *memory, const Allocation *allocation)
{
    device_memory_release(memory, allocation);
}

ExecModule *exec_module_open(Bytes image, const char *name, SmsimError *error)
{
    ExecModule *module = alloc_zeroed(1, sizeof *module);
    module->name = copy_string(name);
    if (!cubin_open(&module->cubin, image, name, error)) {
        exec_module_free(module);
        return NULL;
    }
    module->section_addresses = alloc_zeroed(module->cubin.section_count, sizeof(uint64_t));
    module->symbol_addresses = alloc_zeroed(module->cubin.symbol_count, sizeof(uint64_t));
    module->programs = alloc_zeroed(module->cubin.kernel_count, sizeof(ExecProgram *));
    return module;
}

ExecModule *exec_module_load(Bytes image, const char *name, DeviceMemory *memory, SmsimError *error)
{
    ExecModule *module = exec_module_open(image, name, error);
    if (!module)
        return NULL;
    if (!place_in_memory(module, memory))
        error_set(error, SMSIM_FAILED, place_of(name), "Make them smaller.",
                  "its device variables do not fit in memory");
    else if (exec_module_reset(module, memory, error))
        return module;
    exec_module_visit_memory(module, memory, release, memory);
    exec_module_free(module);
    return NULL;
}

void exec_module_free(ExecModule *module)
{
    for (size_t i = 0; module->programs && i < module->cubin.kernel_count; i++)
        exec_program_free(module->programs[i]);
    cubin_free(&module->cubin);
    free(module->programs);
    free(module->section_addresses);
    free(module->symbol_addresses);
    free(module->name);
    free(module);
}
