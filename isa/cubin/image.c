#include "isa/cubin/image.h"

#include "base/numeric.h"
#include "isa/sass/opcodes.h"

#include <elf.h>

#define FATBIN_MAGIC "\x50\xed\x55\xba"

enum { MAGIC_BYTES = 4, LAST_PLAIN_MAXWELL = 52, KIND_PTX = 1, KIND_CUBIN = 2 };
enum { FLAG_LZ4 = 1 << 13, FLAG_ZSTD = 1 << 15, FLAG_SPECIFIC = 1 << 20, FLAG_FAMILY = 1 << 21 };

/* A fat binary is a header and a body, and that body is a list of entries, each a header and a body again. */
typedef struct {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t body_bytes;
} FatbinHeader;

/* The place of a variable-length field within an entry's header. */
typedef struct {
    uint32_t offset;
    uint32_t bytes;
} HeaderPart;

typedef struct {
    uint16_t kind;
    uint16_t version;
    uint32_t header_bytes;
    uint64_t body_bytes;
    uint32_t packed_bytes;   /* without the body's padding; 0 if it is not compressed */
    uint32_t options_offset; /* of the HeaderPart with ptxas's options, or 0 */
    uint32_t code_version;
    uint32_t sm_version;
    HeaderPart name;
    uint64_t flags;
    uint64_t unused;
    uint64_t unpacked_bytes;
} EntryHeader;

CodeFormat code_format(Bytes code)
{
    if (code.size < MAGIC_BYTES)
        return FORMAT_TEXT;
    return memcmp(code.data, FATBIN_MAGIC, MAGIC_BYTES) == 0 ? FORMAT_FATBIN
           : memcmp(code.data, ELFMAG, MAGIC_BYTES) == 0     ? FORMAT_ELF
                                                             : FORMAT_TEXT;
}

static uint64_t elf_bytes(const uint8_t *start)
{
    Elf64_Ehdr header;
    Elf64_Shdr section = {0};
    if (start[EI_CLASS] != ELFCLASS64)
        return EI_NIDENT;
    memcpy(&header, start, sizeof header);
    if (header.e_machine != EM_CUDA || header.e_shentsize != sizeof section || !header.e_shoff)
        return sizeof header;
    /* If the number of sections does not fit e_shnum, ELF keeps it in the first section header. */
    memcpy(&section, start + header.e_shoff, sizeof section);
    uint64_t sections = header.e_shnum ? header.e_shnum : section.sh_size;
    uint64_t end = max_u64(header.e_shoff + sections * sizeof section,
                           header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize);
    for (uint64_t i = 1; i < sections; i++) {
        memcpy(&section, start + header.e_shoff + i * sizeof section, sizeof section);
        /* Before linking, zero-initialised variables are in sections of NVIDIA's own types, which have no
         * data in the file. */
        if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
            end = max_u64(end, section.sh_offset + section.sh_size);
    }
    return end;
}

Bytes code_at(const void *start)
{
    Bytes code = {.data = (uint8_t *)start, .size = strnlen(start, MAGIC_BYTES)};
    FatbinHeader header;
    switch (code_format(code)) {
    case FORMAT_TEXT: code.size = strlen(start); break;
    case FORMAT_ELF: code.size = elf_bytes(start); break;
    case FORMAT_FATBIN:
        memcpy(&header, start, sizeof header);
        code.size = header.header_bytes + header.body_bytes;
        break;
    }
    return code;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

ImageRules image_rules(uint32_t sm_version)
{
    return (ImageRules){sm_version, !is_set("CUDA_FORCE_PTX_JIT"), !is_set("CUDA_DISABLE_PTX_JIT")};
}

/* A cubin for a Jetson runs on no other GPU. */
static bool is_tegra(uint32_t sm_version)
{
    return sm_version == 53 || sm_version == 62 || sm_version == 72 || sm_version == 87 || sm_version == 101;
}

static bool runs_on(Image image, uint32_t sm_version)
{
    /* The oldest PTX that CUDA 12 writes is mostly valid for Kepler too. */
    if (sm_version < SASS_MAXWELL)
        return image.is_ptx ? image.sm_version <= LAST_PLAIN_MAXWELL
                            : image.sm_version == KEPLER_TARGET && sm_version >= SASS_KEPLER;
    if (image.is_specific || (!image.is_ptx && is_tegra(image.sm_version)))
        return image.sm_version == sm_version;
    bool is_portable = image.is_ptx && !image.is_for_family;
    return image.sm_version <= sm_version && (is_portable || image.sm_version / 10 == sm_version / 10);
}

static int specificity(Image image)
{
    return image.is_specific ? 2 : image.is_for_family;
}

bool image_is_better(ImageRules rules, Image image, Image other)
{
    if (!image.sm_version || !(image.is_ptx ? rules.takes_ptx : rules.takes_cubins) ||
        !runs_on(image, rules.sm_version))
        return false;
    if (!other.sm_version || image.is_ptx != other.is_ptx)
        return !other.sm_version || other.is_ptx;
    return image.sm_version != other.sm_version ? image.sm_version > other.sm_version
                                                : specificity(image) > specificity(other);
}

/* Takes up to `size` bytes from the start of `rest`. */
static Bytes take_bytes(Bytes *rest, uint64_t size)
{
    Bytes taken = {.data = rest->data, .size = min_u64(size, rest->size)};
    rest->data += taken.size;
    rest->size -= taken.size;
    return taken;
}

Bytes fatbin_take(Bytes *fatbins)
{
    FatbinHeader header = {0};
    memcpy(&header, fatbins->data, min_u64(sizeof header, fatbins->size));
    take_bytes(fatbins, max_u64(header.header_bytes, sizeof header));
    return take_bytes(fatbins, header.body_bytes);
}

static Bytes ptxas_options_in(Bytes header, uint32_t options_offset)
{
    HeaderPart part = {0};
    if (options_offset && options_offset <= header.size - sizeof part)
        memcpy(&part, header.data + options_offset, sizeof part);
    take_bytes(&header, part.offset);
    return take_bytes(&header, part.bytes);
}

bool fatbin_take_entry(Bytes *entries, FatbinEntry *entry)
{
    EntryHeader header;
    if (entries->size < sizeof header)
        return false;
    memcpy(&header, entries->data, sizeof header);
    Bytes head = take_bytes(entries, max_u64(header.header_bytes, sizeof header));
    Bytes body = take_bytes(entries, header.body_bytes);
    bool is_code = header.kind == KIND_PTX || header.kind == KIND_CUBIN;
    *entry = (FatbinEntry){
        .image = {is_code ? header.sm_version : 0, header.kind == KIND_PTX, header.flags & FLAG_SPECIFIC,
                  header.flags & FLAG_FAMILY},
        .whole = {.data = head.data, .size = head.size + body.size},
        .ptxas_options = ptxas_options_in(head, header.options_offset),
        .packing = header.flags & FLAG_LZ4    ? PACKING_LZ4
                   : header.flags & FLAG_ZSTD ? PACKING_ZSTD
                   : header.packed_bytes      ? PACKING_UNKNOWN
                                              : PACKING_NONE,
        .unpacked_bytes = header.unpacked_bytes,
    };
    entry->body = take_bytes(&body, entry->packing ? header.packed_bytes : body.size);
    return true;
}

FatbinEntry fatbin_choose(ImageRules rules, Bytes entries)
{
    FatbinEntry best = {0};
    for (FatbinEntry entry; fatbin_take_entry(&entries, &entry);)
        best = image_is_better(rules, entry.image, best.image) ? entry : best;
    return best;
}

bool fatbin_write_choice(ImageRules rules, Bytes fatbin, FILE *out)
{
    Bytes entries = fatbin_take(&fatbin), counted = entries;
    FatbinEntry chosen = fatbin_choose(rules, entries), entry;
    FatbinHeader whole = {.version = 1, .header_bytes = sizeof whole};
    memcpy(&whole.magic, FATBIN_MAGIC, MAGIC_BYTES);
    while (fatbin_take_entry(&counted, &entry))
        whole.body_bytes += entry.whole.data == chosen.whole.data ? entry.whole.size : sizeof(EntryHeader);
    fwrite(&whole, sizeof whole, 1, out);
    while (fatbin_take_entry(&entries, &entry)) {
        EntryHeader header;
        memcpy(&header, entry.whole.data, sizeof header);
        header.header_bytes = sizeof header;
        header.body_bytes = 0;
        if (entry.whole.data == chosen.whole.data)
            fwrite(entry.whole.data, 1, entry.whole.size, out);
        else
            fwrite(&header, sizeof header, 1, out);
    }
    return chosen.image.sm_version != 0;
}
