#include "sim/cuda/loader/image.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The linker defines this symbol at the library's own ELF header. */
extern __attribute__((visibility("hidden")))
const Elf64_Ehdr __ehdr_start; /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

uint16_t own_machine(void)
{
    return __ehdr_start.e_machine;
}

bool image_open(Image *image, const char *path)
{
    elf_version(EV_CURRENT);
    image->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (image->descriptor < 0)
        return false;
    image->elf = elf_begin(image->descriptor, ELF_C_READ_MMAP, NULL);
    const Elf64_Ehdr *header = elf64_getehdr(image->elf);
    if (header && header->e_machine == own_machine())
        return true;
    image_close(image);
    return false;
}

const char *loaded_path(const struct link_map *object)
{
    return object->l_name[0] ? object->l_name : "/proc/self/exe";
}

bool image_open_loaded(Image *image, const struct link_map *object)
{
    if (!image_open(image, loaded_path(object)))
        return false;
    if (object->l_addr + image_segment(image, PT_DYNAMIC).p_vaddr == (uintptr_t)object->l_ld)
        return true;
    image_close(image);
    return false;
}

void image_close(Image *image)
{
    elf_end(image->elf);
    close(image->descriptor);
}

GElf_Phdr image_segment(const Image *image, uint32_t type)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type == type)
            return segment;
    }
    return (GElf_Phdr){0};
}

bool image_has_code_at(const Image *image, uint64_t address, uint64_t bytes)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && offset <= segment.p_filesz &&
            bytes <= segment.p_filesz - offset)
            return true;
    }
    return false;
}

bool image_has_section(const Image *image, const char *name)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(image->elf, &names);
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header);) {
        const char *own = elf_strptr(image->elf, names, header.sh_name);
        if (own && strcmp(own, name) == 0)
            return true;
    }
    return false;
}

/* The data of the first section of this type. *strings gets the index of its string table. */
static Elf_Data *section_data(const Image *image, uint32_t type, size_t *strings)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header);) {
        *strings = header.sh_link;
        if (header.sh_type == type)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

/* The name in the first dynamic entry with this tag. If `wanted` is not NULL, only that name matches. */
static const char *dynamic_name(const Image *image, int64_t tag, const char *wanted)
{
    size_t strings = 0;
    Elf_Data *data = section_data(image, SHT_DYNAMIC, &strings);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *name = entry.d_tag == tag ? elf_strptr(image->elf, strings, entry.d_un.d_val) : NULL;
        if (name && (!wanted || strcmp(name, wanted) == 0))
            return name;
    }
    return NULL;
}

const char *image_soname(const Image *image)
{
    return dynamic_name(image, DT_SONAME, NULL);
}

bool image_needs(const Image *image, const char *library)
{
    return dynamic_name(image, DT_NEEDED, library) != NULL;
}

SymbolTable image_symbols(const Image *image, uint32_t type)
{
    size_t strings = 0;
    Elf_Data *data = section_data(image, type, &strings),
             *names = data ? elf_getdata(elf_getscn(image->elf, strings), NULL) : NULL;
    if (!names || !data->d_buf || !names->d_buf || !names->d_size ||
        ((const char *)names->d_buf)[names->d_size - 1])
        return (SymbolTable){0};
    return (SymbolTable){data->d_buf, data->d_size / sizeof(Elf64_Sym), names->d_buf, names->d_size};
}

static const char *name_of(const SymbolTable *table, const Elf64_Sym *symbol)
{
    return symbol->st_name && symbol->st_name < table->name_bytes ? table->names + symbol->st_name : NULL;
}

const char *defined_function(const SymbolTable *table, size_t index)
{
    const Elf64_Sym *symbol = &table->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
               ? name_of(table, symbol)
               : NULL;
}

const char *imported_symbol(const SymbolTable *table, size_t index)
{
    return table->symbols[index].st_shndx == SHN_UNDEF ? name_of(table, &table->symbols[index]) : NULL;
}

const Elf64_Sym *find_function(const SymbolTable *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        const char *own = defined_function(table, i);
        if (own && strcmp(own, name) == 0)
            return &table->symbols[i];
    }
    return NULL;
}

NeededVersion image_version_needed(const Image *image, const char *library)
{
    size_t strings = 0;
    Elf_Data *data = section_data(image, SHT_GNU_verneed, &strings);
    GElf_Verneed need;
    GElf_Vernaux version;
    for (int at = 0; gelf_getverneed(data, at, &need); at += (int)need.vn_next) {
        const char *file = elf_strptr(image->elf, strings, need.vn_file);
        if (file && strcmp(file, library) == 0 && gelf_getvernaux(data, at + (int)need.vn_aux, &version))
            return (NeededVersion){elf_strptr(image->elf, strings, version.vna_name), version.vna_other};
        if (!need.vn_next || need.vn_next > data->d_size)
            break;
    }
    return (NeededVersion){0};
}

uint16_t image_symbol_version(const Image *image, size_t index)
{
    size_t strings = 0;
    GElf_Versym number = 0;
    gelf_getversym(section_data(image, SHT_GNU_versym, &strings), (int)index, &number);
    return number & INT16_MAX;
}
