/* An .nv.info section is a list of records. The names are those that nvdisasm prints for them.
 *
 *     [format][attribute][16-bit value, or the size of the data that follows] */
#include "isa/cubin/cubin.h"

#include "base/numeric.h"

enum { FORMAT_SIZED = 4, RECORD_HEADER_BYTES = 4, MAX_PARAMETER_BYTES = 32764 };
enum {
    EIATTR_MAX_THREADS = 0x05,
    EIATTR_PARAM_CBANK = 0x0a,
    EIATTR_REQNTID = 0x10,
    EIATTR_FRAME_SIZE = 0x11,
    EIATTR_MIN_STACK_SIZE = 0x12,
    EIATTR_KPARAM_INFO = 0x17,
    EIATTR_REGCOUNT = 0x2f,
    EIATTR_CTA_PER_CLUSTER = 0x3d,
    EIATTR_EXPLICIT_CLUSTER = 0x3e,
    EIATTR_RESERVED_SMEM_USED = 0x41,
    EIATTR_KPARAM_INFO_V2 = 0x45,
    EIATTR_NUM_BARRIERS = 0x4c,
};

static void add_parameter(CubinKernel *kernel, uint32_t ordinal, CubinParameter parameter)
{
    if (ordinal >= kernel->parameter_count) {
        kernel->parameters = alloc_resize(kernel->parameters, ordinal + 1, sizeof parameter);
        memset(kernel->parameters + kernel->parameter_count, 0,
               (ordinal + 1 - kernel->parameter_count) * sizeof parameter);
        kernel->parameter_count = ordinal + 1;
    }
    kernel->parameters[ordinal] = parameter;
    kernel->parameter_bytes = max_u32(kernel->parameter_bytes, parameter.offset + parameter.bytes);
}

static void apply_to_kernel(CubinKernel *kernel, uint8_t attribute, const uint32_t words[3])
{
    switch (attribute) {
    case EIATTR_MAX_THREADS:
    case EIATTR_REQNTID: kernel->max_threads = words[0] * words[1] * words[2]; break;
    case EIATTR_PARAM_CBANK: kernel->parameter_start = words[1] & 0xffff; break;
    case EIATTR_KPARAM_INFO:
        add_parameter(kernel, words[1] & 0xffff, (CubinParameter){words[1] >> 16, words[2] >> 18});
        break;
    case EIATTR_KPARAM_INFO_V2:
        add_parameter(kernel, words[1] & 0xffff, (CubinParameter){words[1] >> 16, words[2] & 0xffff});
        break;
    case EIATTR_CTA_PER_CLUSTER: memcpy(kernel->cluster, words, sizeof kernel->cluster); break;
    case EIATTR_EXPLICIT_CLUSTER: kernel->needs_clusters = true; break;
    case EIATTR_RESERVED_SMEM_USED: kernel->uses_reserved_shared = true; break;
    case EIATTR_NUM_BARRIERS: kernel->barriers = min_u32(words[0] & 0xff, SASS_BARRIERS); break;
    default: break;
    }
}

/* Applies a record of the module's own .nv.info section. The first word of such a record is the symbol of the
 * function that it describes. */
static void apply_to_module(Cubin *cubin, uint8_t attribute, const uint32_t words[3])
{
    CubinKernel *kernel =
        words[0] < cubin->symbol_count ? cubin_kernel_in(cubin, cubin->symbols[words[0]].section) : NULL;
    if (!kernel || kernel->symbol != words[0])
        return;
    if (attribute == EIATTR_REGCOUNT)
        kernel->registers = min_u32(words[1], SASS_RZ);
    else if (attribute == EIATTR_FRAME_SIZE)
        kernel->frame_bytes = words[1];
    else if (attribute == EIATTR_MIN_STACK_SIZE && words[1] != UINT32_MAX)
        kernel->stack_bytes = words[1];
}

bool cubin_read_attributes(Cubin *cubin, const CubinSection *section, CubinKernel *kernel)
{
    for (uint64_t at = 0; section->data && at + RECORD_HEADER_BYTES <= section->size;) {
        const uint8_t *record = section->data + at;
        uint32_t value = record[2] | (uint32_t)record[3] << 8, size = record[0] == FORMAT_SIZED ? value : 0;
        at += RECORD_HEADER_BYTES + size;
        if (at > section->size)
            return false;
        uint32_t words[3] = {size ? 0 : value};
        memcpy(words, record + RECORD_HEADER_BYTES, min_u32(size, sizeof words));
        if (kernel)
            apply_to_kernel(kernel, record[1], words);
        else
            apply_to_module(cubin, record[1], words);
    }
    return !kernel || kernel->parameter_bytes <= MAX_PARAMETER_BYTES;
}
