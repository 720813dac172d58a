/* Sending code to smsim, with the options and logs of the driver's compiler. */
#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/module_state.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRAPPER_MAGIC = 0x466243b1 };

/* CUjit_option. The others ask for what ptxas does anyway, or concern link-time optimisation, which CUDA 12
 * has moved to nvJitLink. */
enum {
    JIT_MAX_REGISTERS = 0,
    JIT_THREADS_PER_BLOCK = 1,
    JIT_WALL_TIME = 2,
    JIT_INFO_LOG = 3,
    JIT_INFO_LOG_BYTES = 4,
    JIT_ERROR_LOG = 5,
    JIT_ERROR_LOG_BYTES = 6,
    JIT_OPTIMIZATION_LEVEL = 7,
    JIT_TARGET = 9,
    JIT_DEBUG_INFO = 11,
    JIT_LOG_VERBOSE = 12,
    JIT_CACHE_MODE = 14,
    JIT_GLOBAL_SYMBOL_COUNT = 19,
    JIT_MIN_BLOCKS = 31,
    JIT_MAX_THREADS = 32,
    JIT_OVERRIDE_DIRECTIVES = 33,
    JIT_OPTION_COUNT = 35
};
enum { HIGHEST_PTXAS_LEVEL = 3, TARGET_VERSION_MASK = 0xffff };
enum { WARP_THREADS = 32, REGISTER_STEP = 8, THREAD_REGISTERS = 255 };

/* The most registers a thread may have for a block of this size to fit. 0 if that is no limit. */
static uint32_t registers_for(uint32_t threads)
{
    uint32_t warps = (threads - 1) / WARP_THREADS + 1;
    uint32_t registers =
        (uint32_t)smsim_device()->attributes[ATTRIBUTE_BLOCK_REGISTERS] / WARP_THREADS / warps;
    return registers > THREAD_REGISTERS ? 0 : registers / REGISTER_STEP * REGISTER_STEP;
}

static CudaStatus read_option(JitSettings *settings, int option, void **value)
{
    JitOptions *options = &settings->options;
    JitLog *log = option < JIT_ERROR_LOG ? &settings->information : &settings->errors;
    uint32_t number = (uint32_t)(uintptr_t)*value;
    switch (option) {
    case JIT_MAX_REGISTERS: options->max_registers = number; break;
    case JIT_THREADS_PER_BLOCK:
        options->max_registers = options->max_registers ? options->max_registers : registers_for(number);
        break;
    /* A float of 0: the program's clocks stand still while smsim compiles. */
    case JIT_WALL_TIME: *value = NULL; break;
    case JIT_INFO_LOG:
    case JIT_ERROR_LOG: log->text = *value; break;
    case JIT_INFO_LOG_BYTES:
    case JIT_ERROR_LOG_BYTES:
        log->room = number;
        log->size_value = value;
        break;
    case JIT_OPTIMIZATION_LEVEL: options->optimisation = number < HIGHEST_PTXAS_LEVEL ? number + 1 : 0; break;
    case JIT_TARGET: settings->target = number & TARGET_VERSION_MASK; break;
    case JIT_DEBUG_INFO: options->for_debugging = number; break;
    case JIT_LOG_VERBOSE: options->is_verbose = number; break;
    case JIT_CACHE_MODE:
        options->load_caching = number;
        return number > LOADS_USE_L1 ? CUDA_INVALID_VALUE : CUDA_SUCCESS;
    case JIT_GLOBAL_SYMBOL_COUNT:
        return number ? smsim_unsupported("CU_JIT_GLOBAL_SYMBOL_NAMES") : CUDA_SUCCESS;
    case JIT_MIN_BLOCKS: options->min_blocks = number; break;
    case JIT_MAX_THREADS: options->max_threads = number; break;
    case JIT_OVERRIDE_DIRECTIVES: options->overrides_directives = number; break;
    default: return (unsigned)option < JIT_OPTION_COUNT ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CudaStatus jit_settings_read(JitSettings *settings, JitList list)
{
    CudaStatus status = list.count && (!list.options || !list.values) ? CUDA_INVALID_VALUE : CUDA_SUCCESS;
    for (unsigned i = 0; !status && i < list.count; i++)
        status = read_option(settings, list.options[i], &list.values[i]);
    return status;
}

static void log_add(JitLog *log, const char *text, size_t length)
{
    if (log->text && log->used < log->room) {
        size_t left = log->room - 1 - log->used;
        length = length < left ? length : left;
        if (length)
            memcpy(log->text + log->used, text, length);
        log->used += length;
        log->text[log->used] = '\0';
    }
    if (log->size_value)
        *log->size_value = pointer_to(log->used);
}

CodeHeader code_header_for(JitOptions options, const char *origin)
{
    const int32_t *attributes = smsim_device()->attributes;
    CodeHeader header = {
        .rules = image_rules((uint32_t)(attributes[ATTRIBUTE_MAJOR] * 10 + attributes[ATTRIBUTE_MINOR])),
        .options = options};
    snprintf(header.origin, sizeof header.origin, "%s", origin ? origin : "");
    return header;
}

Bytes code_in_memory(const void *start)
{
    uint32_t magic = 0;
    memcpy(&magic, start, strnlen(start, sizeof magic));
    return code_at(magic == WRAPPER_MAGIC ? ((const FatbinWrapper *)start)->fatbin : start);
}

CudaStatus code_file_open(const char *path, Bytes *code)
{
    struct stat facts;
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return path ? CUDA_FILE_NOT_FOUND : CUDA_INVALID_VALUE;
    void *data = fstat(descriptor, &facts) == 0
                     ? mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                     : MAP_FAILED;
    close(descriptor);
    if (data == MAP_FAILED)
        return CUDA_INVALID_IMAGE;
    *code = (Bytes){.data = data, .size = (size_t)facts.st_size};
    return CUDA_SUCCESS;
}

void code_file_close(Bytes code)
{
    munmap(code.data, code.size);
}

Bytes code_pack(const CodeHeader *header, Bytes code, const void *const *objects)
{
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    if (!stream)
        return (Bytes){0};
    smsim_clock_stop();
    fwrite(header, sizeof *header, 1, stream);
    if (code_format(code) != FORMAT_FATBIN) {
        fwrite(code.data, 1, code.size, stream);
    } else if (!fatbin_write_choice(header->rules, code, stream)) {
        for (; objects && *objects; objects++)
            fatbin_write_choice(header->rules, code_at(*objects), stream);
    }
    bool failed = ferror(stream);
    failed |= fclose(stream) != 0;
    smsim_clock_start();
    if (!failed)
        return (Bytes){.data = (uint8_t *)data, .size = size};
    free(data);
    return (Bytes){0};
}

CudaStatus code_send(RuntimeRequest request, Bytes payload, JitSettings *settings, Bytes *cubin)
{
    if (!payload.data)
        return CUDA_OUT_OF_MEMORY;
    RuntimeReply reply;
    void *answer = NULL;
    request.payload_bytes = payload.size;
    CudaStatus status = smsim_call_with(request, payload.data, &reply, &answer);
    if (settings) {
        log_add(&settings->information, answer, status ? 0 : reply.bytes);
        log_add(&settings->errors, answer, status ? reply.bytes : 0);
    }
    if (status || !cubin) {
        free(answer);
        return status;
    }
    size_t size = reply.payload_bytes - reply.bytes;
    *cubin = (Bytes){.data = memmove(answer, (char *)answer + reply.bytes, size), .size = size};
    return CUDA_SUCCESS;
}
