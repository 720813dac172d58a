#include "isa/cubin/fatbin.h"

#include "base/numeric.h"
#include "isa/cubin/cubin.h"

#include <lz4.h>
#include <zstd.h>

#define DAMAGE_REMEDY "Build it again with CUDA 12 or 13."

enum { MOST_UNPACKED_BYTES = INT32_MAX, MOST_TARGETS_NAMED = 24 };

bool fatbin_unpack(Jit *jit, const FatbinEntry *entry, Bytes *plain)
{
    *plain = (Bytes){0};
    if (entry->packing == PACKING_NONE) {
        bytes_add(plain, entry->body.data, entry->body.size);
        return true;
    }
    if (entry->packing == PACKING_UNKNOWN)
        return bad_code(jit, CODE_IS_DAMAGED, DAMAGE_REMEDY, "its code is compressed in an unknown way");
    if (max_u64(entry->unpacked_bytes, entry->body.size) > MOST_UNPACKED_BYTES)
        return bad_code(jit, CODE_IS_DAMAGED, "Split it into several files.", "its code has over 2 GiB");
    size_t size = entry->unpacked_bytes;
    *plain = (Bytes){alloc_uninitialised(size, 1), size, size};
    size_t made = entry->packing == PACKING_ZSTD
                      ? ZSTD_decompress(plain->data, size, entry->body.data, entry->body.size)
                      : (size_t)LZ4_decompress_safe((const char *)entry->body.data, (char *)plain->data,
                                                    (int)entry->body.size, (int)size);
    return made == size || bad_code(jit, CODE_IS_DAMAGED, DAMAGE_REMEDY, "its compressed code is damaged");
}

static bool report_no_image(Jit *jit, const char *present)
{
    uint32_t sm_version = jit->rules.sm_version;
    char remedy[192];
    snprintf(remedy, sizeof remedy, "Compile it with -arch=%s_%u, %s.",
             sm_version < SASS_MAXWELL ? "compute" : "sm", max_u32(sm_version, SASS_MAXWELL),
             !jit->rules.takes_cubins ? "or unset CUDA_FORCE_PTX_JIT"
             : !jit->rules.takes_ptx  ? "or unset CUDA_DISABLE_PTX_JIT"
                                      : "or choose another GPU with --gpu");
    return bad_code(jit, CODE_IS_FOR_OTHER_GPUS, remedy, "it has no code that an sm_%u GPU runs, only %s",
                    sm_version, present);
}

static bool report_targets(Jit *jit, Bytes entries)
{
    Text present = {0};
    FatbinEntry entry;
    for (int named = 0; named < MOST_TARGETS_NAMED && fatbin_take_entry(&entries, &entry);) {
        if (entry.image.sm_version)
            text_append(&present, "%s%s_%u%s", named++ ? ", " : "", entry.image.is_ptx ? "compute" : "sm",
                        entry.image.sm_version, image_suffix(entry.image));
    }
    report_no_image(jit, present.length ? present.data : "code of other kinds");
    free(present.data);
    return false;
}

/* nvcc leaves its -maxrregcount beside the PTX, for the driver. 0 if there is none. */
static uint32_t max_registers_in(Bytes options)
{
    static const char name[] = "maxrregcount";
    char *text = copy_span((const char *)options.data, options.size), *found = strstr(text, name);
    found = found ? found + strlen(name) : NULL;
    uint32_t registers = found ? (uint32_t)strtoul(found + strspn(found, "= "), NULL, 10) : 0;
    free(text);
    return registers;
}

static bool from_fatbin(Jit *jit, Bytes entries, bool is_relocatable, Bytes *cubin)
{
    FatbinEntry entry = fatbin_choose(jit->rules, entries);
    if (!entry.image.sm_version)
        return report_targets(jit, entries);
    if (!entry.image.is_ptx)
        return fatbin_unpack(jit, &entry, cubin);
    Bytes ptx;
    uint32_t asked_for = jit->options.max_registers;
    jit->options.max_registers = asked_for ? asked_for : max_registers_in(entry.ptxas_options);
    bool done = fatbin_unpack(jit, &entry, &ptx) && jit_assemble(jit, ptx, is_relocatable, cubin);
    jit->options.max_registers = asked_for;
    free(ptx.data);
    return done;
}

/* A separately compiled program that was not linked for this GPU is linked now, from each object's best
 * image. */
static bool link_objects(Jit *jit, Bytes objects, Bytes *cubin)
{
    LinkInput *inputs = NULL;
    size_t count = 0, capacity = 0;
    bool done = true;
    for (; done && objects.size; count++) {
        inputs = alloc_reserve(inputs, &capacity, count + 1, sizeof *inputs);
        inputs[count] = (LinkInput){.kind = LINK_CUBIN};
        done = from_fatbin(jit, fatbin_take(&objects), true, &inputs[count].content);
    }
    done = done && jit_link(jit, inputs, count, cubin);
    for (size_t i = 0; i < count; i++)
        free(inputs[i].content.data);
    free(inputs);
    return done;
}

/* A cubin outside a fat binary is used even if CUDA_FORCE_PTX_JIT is set. */
static bool from_cubin(Jit *jit, Bytes code, Bytes *cubin)
{
    CubinHeader header;
    if (!cubin_read_header(code, &header))
        return bad_code(jit, CODE_IS_DAMAGED, "Make one with `nvcc -cubin`.", "this ELF file is not a cubin");
    uint32_t sm_version = jit->rules.sm_version < SASS_KEPLER ? KEPLER_TARGET : jit->rules.sm_version;
    Image image = {.sm_version = header.sm_version, .is_specific = header.is_specific};
    if (!image_is_better((ImageRules){sm_version, true, false}, image, (Image){0})) {
        char present[16];
        snprintf(present, sizeof present, "sm_%u%s", header.sm_version, image_suffix(image));
        return report_no_image(jit, present);
    }
    bytes_add(cubin, code.data, code.size);
    return true;
}

static bool from_text(Jit *jit, Bytes text, bool is_relocatable, Bytes *cubin)
{
    if (!text.size || !memmem(text.data, text.size, ".version", strlen(".version")))
        return bad_code(jit, CODE_IS_DAMAGED, "Give what `nvcc -cubin`, `-fatbin` or `-ptx` writes.",
                        "its code is no cubin, fat binary or PTX");
    if (!jit->rules.takes_ptx)
        return bad_code(jit, CODE_PTX_IS_DISABLED, "Unset CUDA_DISABLE_PTX_JIT.", "its code is PTX");
    return jit_assemble(jit, text, is_relocatable, cubin);
}

static bool convert(Jit *jit, Bytes code, bool is_relocatable, Bytes *cubin)
{
    *cubin = (Bytes){0};
    if (code_format(code) == FORMAT_TEXT)
        return from_text(jit, code, is_relocatable, cubin);
    if (code_format(code) == FORMAT_ELF)
        return from_cubin(jit, code, cubin);
    Bytes entries = fatbin_take(&code);
    bool has_objects = !is_relocatable && code_format(code) == FORMAT_FATBIN;
    return has_objects && !fatbin_choose(jit->rules, entries).image.sm_version
               ? link_objects(jit, code, cubin)
               : from_fatbin(jit, entries, is_relocatable, cubin);
}

bool code_to_object(Jit *jit, Bytes code, Bytes *cubin)
{
    return convert(jit, code, true, cubin);
}

bool code_to_cubin(Jit *jit, Bytes code, Bytes *cubin)
{
    CubinHeader header;
    if (!convert(jit, code, false, cubin))
        return false;
    if (!cubin_read_header(*cubin, &header) || !header.is_relocatable)
        return true;
    LinkInput alone = {LINK_CUBIN, *cubin};
    bool done = jit_link(jit, &alone, 1, cubin);
    free(alone.content.data);
    return done;
}

bool fatbin_cubin_for(const Bytes *fatbins, uint32_t sm_version, const char *name, Bytes *cubin,
                      SmsimError *error)
{
    Jit jit = {.rules = image_rules(sm_version), .name = name, .error = error};
    bool done = code_to_cubin(&jit, *fatbins, cubin);
    free(jit.log.data);
    return done;
}
