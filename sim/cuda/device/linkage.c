#include "sim/cuda/device/linkage.h"

#include "base/alloc.h"
#include "base/numeric.h"
#include "base/text.h"
#include "isa/sass/generations.h"
#include "sim/cuda/loader/loader.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* What a scan of the program's ELF sections has found. */
typedef struct {
    Linkage *linkage;
    const char *other_runtime; /* a libcudart that has no stand-in */
    bool is_dynamic;
    bool has_device_code;
    bool names_runtime; /* a symbol table has one of its entry points */
    Elf_Scn *constants;
} Findings;

static void read_libraries(Elf *elf, Elf_Scn *section, size_t strings, Findings *findings)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
        findings->is_dynamic |= name != NULL;
        findings->linkage->links_cuda |= name && starts_with(name, "libcuda");
        if (name && starts_with(name, "libcudart.so.") && !starts_with(name, "libcudart.so.12") &&
            !starts_with(name, "libcudart.so.13"))
            findings->other_runtime = name;
    }
}

static bool has_symbol(Elf *elf, Elf_Scn *section, size_t strings, const char *wanted)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        if (name && strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

static bool has_real_runtime(const Findings *findings)
{
    const Elf_Data *data = elf_getdata(findings->constants, NULL);
    return data && data->d_buf &&
           memmem(data->d_buf, data->d_size, REAL_RUNTIME_MARK, strlen(REAL_RUNTIME_MARK));
}

/* The newest sm_version in the program's fat binaries; Blackwell's, whose timing is less sure, only if there
 * is no other. It only picks the default GPU, so an unexpected header just ends the search. */
static uint32_t newest_target(const Elf_Data *data)
{
    typedef struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t body_bytes;
    } Container;
    typedef struct {
        uint32_t kind, header_bytes;
        uint64_t body_bytes;
        uint32_t unused[3], sm_version;
    } Entry;
    uint32_t newest = 0, first_blackwell = 0;
    for (size_t at = 0; data && data->d_buf && at + sizeof(Entry) <= data->d_size;) {
        Container container;
        Entry entry;
        memcpy(&container, (const char *)data->d_buf + at, sizeof container);
        memcpy(&entry, (const char *)data->d_buf + at, sizeof entry);
        if (container.magic == 0xba55ed50 || container.magic == 0) {
            at += container.magic ? max_u32(container.header_bytes, sizeof container) : sizeof(uint64_t);
        } else if (entry.header_bytes >= sizeof entry && entry.body_bytes < data->d_size) {
            if (entry.sm_version < SASS_BLACKWELL)
                newest = max_u32(newest, entry.sm_version);
            else if (!first_blackwell || entry.sm_version < first_blackwell)
                first_blackwell = entry.sm_version;
            at += entry.header_bytes + entry.body_bytes;
        } else {
            break;
        }
    }
    return newest ? newest : first_blackwell;
}

static void read_sections(Elf *elf, Findings *findings)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && strcmp(name, ".nv_fatbin") == 0) {
            findings->has_device_code = findings->linkage->links_cuda = true;
            findings->linkage->newest_sm_version = newest_target(elf_getdata(section, NULL));
        } else if (name && strcmp(name, ".rodata") == 0) {
            findings->constants = section;
        } else if (header.sh_type == SHT_DYNAMIC) {
            read_libraries(elf, section, header.sh_link, findings);
        } else if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
            findings->names_runtime |= has_symbol(elf, section, header.sh_link, "__cudaRegisterFatBinary");
        }
    }
}

static bool check_sections(Elf *elf, const char *path, Linkage *linkage, SmsimError *error)
{
    Findings findings = {.linkage = linkage};
    read_sections(elf, &findings);
    if (findings.other_runtime)
        return bad_input(error, place_of(path), OTHER_RELEASE_REMEDY, "it needs %s", findings.other_runtime);
    if (findings.has_device_code && !findings.is_dynamic)
        return bad_input(error, place_of(path), "Link it again without -static.",
                         "it loads no shared library, so neither CUDA's driver nor smsim can serve it");
    return !findings.has_device_code || findings.names_runtime || !has_real_runtime(&findings) ||
           bad_input(error, place_of(path), STRIPPED_REMEDY, STRIPPED_RUNTIME);
}

bool linkage_check(const char *path, Linkage *linkage, SmsimError *error)
{
    *linkage = (Linkage){0};
    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool ok = !elf || check_sections(elf, path, linkage, error);
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}
