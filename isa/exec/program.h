/* A cubin loaded on the device, and its kernels made ready to run. */
#ifndef SMSIM_EXEC_PROGRAM_H
#define SMSIM_EXEC_PROGRAM_H

#include "base/map.h"
#include "isa/cubin/cubin.h"
#include "isa/exec/device_memory.h"
#include "isa/exec/instr.h"

enum { CONSTANT_BANKS = 18, USER_BANK = 3, INSTRUCTION_BYTES = 16 };
/* Before Volta the address of code has 32 bits. */
#define CODE_START 0x10000000ULL
/* Calls to the driver's functions, such as vprintf, go to these addresses, by the symbol's number. */
#define EXTERNAL_START 0x0f000000ULL
#define NO_INSTRUCTION UINT32_MAX

typedef struct {
    uint64_t address;
    uint32_t bytes;
} ConstantBank;

typedef struct ExecProgram ExecProgram;
typedef struct CheckHooks CheckHooks;
typedef struct InstrPace InstrPace;

typedef struct {
    Cubin cubin;
    char *name;
    uint64_t *section_addresses;
    uint64_t *symbol_addresses;
    ExecProgram **programs; /* by kernel, each made on first use */
} ExecModule;

/* Takes over the image. Returns NULL on failure. */
ExecModule *exec_module_load(Bytes image, const char *name, DeviceMemory *memory, SmsimError *error);
/* The same, but the caller gives it its addresses. */
ExecModule *exec_module_open(Bytes image, const char *name, SmsimError *error);
void exec_module_free(ExecModule *module);
/* Calls `visit` for each allocation that exec_module_load made. It may release them. */
void exec_module_visit_memory(const ExecModule *module, const DeviceMemory *memory,
                              void (*visit)(void *context, const Allocation *allocation), void *context);
/* The kernel that device code means by a function's address, or NULL. */
const CubinKernel *exec_module_kernel_at(const ExecModule *module, uint64_t address);
/* Gives every variable its initial value again. */
bool exec_module_reset(const ExecModule *module, const DeviceMemory *memory, SmsimError *error);

static inline uint64_t exec_symbol_address(const ExecModule *module, const CubinSymbol *symbol)
{
    return module->symbol_addresses[symbol - module->cubin.symbols];
}

/* One code section's place in a program. */
typedef struct {
    const SassFunction *function;
    uint64_t address;
    uint32_t first_index;
    uint32_t section;
} LinkedFunction;

/* An operand that is the same for all warps: an immediate, or a word of a constant bank. */
typedef struct {
    bool is_constant;
    uint32_t value; /* or bank << 16 | offset */
} PoolEntry;

enum {
    TRAIT_STEERING_LOAD = 1, /* its value can reach a branch or an address */
    TRAIT_READS_CLOCK = 2,
    TRAIT_REACHES_BRANCH = 4, /* its result can reach a branch */
    TRAIT_REACHES_OUTPUT = 8, /* its result can be stored to global memory */
    TRAIT_STEERS = 16,        /* like TRAIT_STEERING_LOAD, but for any instruction's result */
    TRAIT_REACHES_SLEEP = 32, /* its result can set the length of a NANOSLEEP */
};

/* What an instruction does, where its `run` has more to do first or afterwards. */
typedef struct {
    Operation run;
    bool steers;
} Wrapped;

struct ExecProgram {
    const ExecModule *module;
    const CubinKernel *kernel;
    LinkedFunction *functions; /* the kernel, then those that it may call */
    size_t function_count;
    SassProgram sass;
    ExecInstr *code; /* one for each of those */

    PoolEntry *pool;
    size_t pool_count;
    size_t pool_capacity;
    Map pool_places;
    uint32_t file_sizes[FILE_COUNT];
    ConstantBank banks[CONSTANT_BANKS];
    bool uses_reserved_shared;
    uint32_t allocator_bytes; /* at the start of shared memory, for the state of tensor memory's allocator */
    bool cancels_clusters;    /* through cluster launch control */
    uint32_t group_counters[GROUP_KINDS]; /* masks of the counters that stand for each kind of group */
    Wrapped *after_waiting;               /* by instruction; see async_copy.h */
    Operation *unbuffered;                /* likewise; see write_buffer.h */
    CheckHooks *check_hooks;              /* likewise; see check/check.h */
    /* It reads a clock or may wait for another warp through memory, so timing can change its path. */
    bool depends_on_timing;
    bool *in_waiting_loop; /* by instruction: inside a loop that yields or sleeps */

    bool spans_grid;      /* it is of SCOPE_GRID (traces/stream.h) */
    bool only_tells_time; /* and only because it stores what a clock reads */

    uint8_t *traits; /* by instruction */
    bool sees_order; /* it reads a clock, its place on the GPU, or an atomic's result */
    bool global_loads_steer;
    bool shared_loads_steer;
    bool reads_flags; /* one of those loads expects other threads to write its address */

    InstrPace *paces;     /* by instruction; see pacing.h */
    bool writes_can_wait; /* no other block needs them at once, so they can go through a WriteBuffer */
    bool changes_device;  /* it may allocate, free or launch */
};

/* Returns NULL on failure. The module owns the program. */
const ExecProgram *exec_module_program(ExecModule *module, const CubinKernel *kernel, SmsimError *error);
void exec_program_free(ExecProgram *program);

/* NO_INSTRUCTION if there is none at the address. */
uint32_t exec_program_index(const ExecProgram *program, uint64_t address);
const LinkedFunction *exec_program_function(const ExecProgram *program, uint32_t index);

static inline uint64_t exec_program_address(const ExecProgram *program, uint32_t index)
{
    const LinkedFunction *function = exec_program_function(program, index);
    return function->address + function->function->program.instrs[index - function->first_index]->pc;
}

#endif
