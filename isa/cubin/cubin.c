#include "isa/cubin/cubin.h"

#include "base/checksum.h"
#include "base/numeric.h"
#include "base/text.h"

#include <gelf.h>

enum {
    STO_CUDA_MANAGED = 0x04,
    STO_CUDA_ENTRY = 0x10,
    FIRST_NEW_ABI = 8, /* of CUDA 13, and of Blackwell's code from CUDA 12.8 on */
    EF_CUDA_SPECIFIC = 0x08,
    STT_CUDA_OBJECT = 13,
    SECTION_INFO_MASK = 0xffffff
};

/* Before CUDA 13, a code section's flags hold the count of its barriers. */
enum { BARRIERS_SHIFT = 20, BARRIERS_MASK = 0x7f };

/* The offset skips the note's header, its owner "NVIDIA Corp", and a version. */
enum { CUINFO_SOURCE_SM_OFFSET = 26 };

static void classify(CubinSection *section)
{
    const char *name = section->name;
    if (starts_with(name, ".text.")) {
        section->kind = SECTION_CODE;
    } else if (starts_with(name, ".nv.global")) {
        section->kind = SECTION_GLOBAL;
    } else if (starts_with(name, ".nv.shared.")) {
        section->kind = SECTION_SHARED;
    } else if (starts_with(name, ".nv.constant") && is_digit(name[strlen(".nv.constant")])) {
        section->kind = SECTION_CONSTANT;
        section->bank = (uint32_t)strtoul(name + strlen(".nv.constant"), NULL, 10);
    }
}

static bool read_section(Cubin *cubin, size_t index, size_t names)
{
    Elf_Scn *handle = elf_getscn(cubin->elf, index);
    GElf_Shdr header;
    if (!gelf_getshdr(handle, &header))
        return false;
    CubinSection *section = &cubin->sections[index];
    section->name = elf_strptr(cubin->elf, names, header.sh_name);
    section->size = header.sh_size;
    section->owner = header.sh_info & SECTION_INFO_MASK;
    if (!section->name)
        return false;
    classify(section);
    /* Blackwell's cubins repeat their sections in a second, portable form, named .nv.merc, which is not used.
     */
    if (header.sh_type == SHT_NOBITS || section->kind == SECTION_SHARED ||
        strcmp(section->name, ".nv.global") == 0 || starts_with(section->name, ".nv.merc."))
        return true;
    if (header.sh_offset > cubin->image.size || header.sh_size > cubin->image.size - header.sh_offset)
        return false;
    section->data = cubin->image.data + header.sh_offset;
    bool is_of_release_12 = strcmp(section->name, ".note.nv.cuver") == 0;
    cubin->release = is_of_release_12 ? 12 : cubin->release;
    if ((is_of_release_12 || strcmp(section->name, ".note.nv.cuinfo") == 0) &&
        section->size > CUINFO_SOURCE_SM_OFFSET)
        cubin->source_sm_version = section->data[CUINFO_SOURCE_SM_OFFSET];
    return true;
}

static uint32_t barriers_in_flags(const Cubin *cubin, uint32_t section)
{
    GElf_Shdr header = {0};
    gelf_getshdr(elf_getscn(cubin->elf, section), &header);
    return min_u32(header.sh_flags >> BARRIERS_SHIFT & BARRIERS_MASK, SASS_BARRIERS);
}

/* ELF's table of extended section indices, which a file has if a symbol's section does not fit st_shndx. NULL
 * if there is none. */
static Elf_Data *large_section_numbers(const Cubin *cubin)
{
    for (Elf_Scn *handle = NULL; (handle = elf_nextscn(cubin->elf, handle));) {
        GElf_Shdr header;
        if (gelf_getshdr(handle, &header) && header.sh_type == SHT_SYMTAB_SHNDX)
            return elf_getdata(handle, NULL);
    }
    return NULL;
}

static void add_symbol(Cubin *cubin, const char *name, const GElf_Sym *entry, uint32_t section_number)
{
    uint32_t number = (uint32_t)cubin->symbol_count++;
    unsigned type = GELF_ST_TYPE(entry->st_info);
    CubinSection *section = &cubin->sections[section_number];
    bool is_function = type == STT_FUNC && section_number;
    cubin->symbols[number] = (CubinSymbol){
        .name = name,
        .section = section_number,
        .offset = entry->st_value,
        .size = entry->st_size,
        .is_object = type == STT_OBJECT || type == STT_CUDA_OBJECT,
        .is_managed = entry->st_other & STO_CUDA_MANAGED,
        .is_kernel = is_function && entry->st_other & STO_CUDA_ENTRY && !section->kernel,
    };
    uint32_t *first_of_name = map_slot(&cubin->symbols_by_name, checksum_of(name));
    *first_of_name = *first_of_name ? *first_of_name : number + 1;
    if (is_function && (!section->symbol || !entry->st_value))
        section->symbol = number;
    if (!cubin->symbols[number].is_kernel)
        return;
    cubin->kernels[cubin->kernel_count++] =
        (CubinKernel){.name = name,
                      .symbol = number,
                      .section = section_number,
                      .barriers = barriers_in_flags(cubin, section_number)};
    section->kernel = (uint32_t)cubin->kernel_count;
}

static bool read_symbols(Cubin *cubin, Elf_Scn *handle, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(handle, NULL);
    if (!data || cubin->symbols)
        return false;
    Elf_Data *large_numbers = large_section_numbers(cubin);
    size_t count = data->d_size / sizeof(Elf64_Sym);
    cubin->symbols = alloc_zeroed(count, sizeof(CubinSymbol));
    cubin->kernels = alloc_zeroed(count, sizeof(CubinKernel));
    for (uint32_t i = 0; i < count; i++) {
        GElf_Sym entry;
        uint32_t large_number = 0;
        const char *name = gelf_getsymshndx(data, large_numbers, (int)i, &entry, &large_number)
                               ? elf_strptr(cubin->elf, header->sh_link, entry.st_name)
                               : NULL;
        if (!name)
            return false;
        uint32_t section = entry.st_shndx == SHN_XINDEX ? large_number : entry.st_shndx;
        add_symbol(cubin, name, &entry, section < cubin->section_count ? section : 0);
    }
    return true;
}

static bool read_relocations(Cubin *cubin, Elf_Scn *handle, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(handle, NULL);
    if (!data || header->sh_info >= cubin->section_count)
        return false;
    const CubinSection *target = &cubin->sections[header->sh_info];
    bool has_addends = header->sh_type == SHT_RELA;
    size_t count = data->d_size / (has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel));
    for (int i = 0; (size_t)i < count && (target->kind == SECTION_GLOBAL || target->kind == SECTION_CONSTANT);
         i++) {
        GElf_Rela entry = {0};
        GElf_Rel plain = {0};
        if (has_addends ? !gelf_getrela(data, i, &entry) : !gelf_getrel(data, i, &plain))
            return false;
        if (!has_addends)
            entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
        if (GELF_R_SYM(entry.r_info) >= cubin->symbol_count || entry.r_offset >= target->size)
            return false;
        cubin->relocations = alloc_reserve(cubin->relocations, &cubin->relocation_capacity,
                                           cubin->relocation_count + 1, sizeof(CubinRelocation));
        cubin->relocations[cubin->relocation_count++] =
            (CubinRelocation){header->sh_info, entry.r_offset, (uint32_t)GELF_R_TYPE(entry.r_info),
                              (uint32_t)GELF_R_SYM(entry.r_info), (uint64_t)entry.r_addend};
    }
    return true;
}

/* Reads either the symbol table or the other tables. Read the symbols first, as the others refer to them. */
static bool read_tables(Cubin *cubin, bool symbols)
{
    bool ok = true;
    for (size_t i = 1; ok && i < cubin->section_count; i++) {
        const CubinSection *section = &cubin->sections[i];
        Elf_Scn *handle = elf_getscn(cubin->elf, i);
        GElf_Shdr header;
        gelf_getshdr(handle, &header);
        CubinKernel *kernel = symbols ? NULL : cubin_kernel_in(cubin, section->owner);
        if (symbols)
            ok = header.sh_type != SHT_SYMTAB || read_symbols(cubin, handle, &header);
        else if (header.sh_type == SHT_REL || header.sh_type == SHT_RELA)
            ok = read_relocations(cubin, handle, &header);
        else if (kernel && section->kind == SECTION_SHARED)
            kernel->shared_bytes = (uint32_t)section->size;
        else if (kernel ? starts_with(section->name, ".nv.info.") : strcmp(section->name, ".nv.info") == 0)
            ok = cubin_read_attributes(cubin, section, kernel);
    }
    return ok && cubin->symbols;
}

bool cubin_read_header(Bytes image, CubinHeader *header)
{
    Elf64_Ehdr elf;
    if (image.size < sizeof elf)
        return false;
    memcpy(&elf, image.data, sizeof elf);
    bool new_format = elf.e_ident[EI_ABIVERSION] >= FIRST_NEW_ABI;
    header->sm_version = elf.e_flags >> (new_format ? 8 : 0) & 0xff;
    header->release = new_format ? 13 : 12;
    header->is_specific =
        new_format && header->sm_version >= SASS_BLACKWELL && elf.e_flags & EF_CUDA_SPECIFIC;
    header->source_sm_version = new_format ? header->sm_version : elf.e_flags >> 16 & 0xff;
    header->is_relocatable = elf.e_type == ET_REL;
    return memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 && elf.e_ident[EI_CLASS] == ELFCLASS64 &&
           elf.e_machine == EM_CUDA;
}

static bool read_elf(Cubin *cubin)
{
    CubinHeader header;
    if (!cubin_read_header(cubin->image, &header))
        return false;
    elf_version(EV_CURRENT);
    cubin->elf = elf_memory((char *)cubin->image.data, cubin->image.size);
    size_t names = 0;
    if (!cubin->elf || elf_getshdrnum(cubin->elf, &cubin->section_count) != 0 ||
        elf_getshdrstrndx(cubin->elf, &names) != 0)
        return false;
    cubin->release = header.release;
    cubin->sm_version = header.sm_version;
    cubin->source_sm_version = header.source_sm_version;
    cubin->sections = alloc_zeroed(cubin->section_count, sizeof(CubinSection));
    for (size_t i = 0; i < cubin->section_count; i++) {
        if (!read_section(cubin, i, names))
            return false;
    }
    return read_tables(cubin, true) && read_tables(cubin, false);
}

bool cubin_open(Cubin *cubin, Bytes image, const char *name, SmsimError *error)
{
    *cubin = (Cubin){.image = image};
    bool is_read = read_elf(cubin);
    Bytes renamed = is_read ? cubin_with_unique_names(cubin) : (Bytes){0};
    if (renamed.size) {
        cubin_free(cubin);
        cubin->image = renamed;
        is_read = read_elf(cubin);
    }
    return is_read || bad_input(error, place_of(name),
                                "Make one with `nvcc -cubin`, or extract one with `cuobjdump -xelf all`.",
                                "this is not a cubin, or it is damaged");
}

void cubin_free(Cubin *cubin)
{
    cubin_free_disassembly(cubin);
    map_free(&cubin->symbols_by_name);
    for (size_t i = 0; i < cubin->kernel_count; i++)
        free(cubin->kernels[i].parameters);
    free(cubin->kernels);
    free(cubin->relocations);
    free(cubin->symbols);
    free(cubin->sections);
    elf_end(cubin->elf);
    free(cubin->image.data);
    sass_listing_free(&cubin->listing);
    unknown_opcodes_free(&cubin->unknown);
    *cubin = (Cubin){0};
}

const CubinSymbol *cubin_find_symbol(const Cubin *cubin, const char *name)
{
    uint32_t number = map_get(&cubin->symbols_by_name, checksum_of(name));
    return number && strcmp(cubin->symbols[number - 1].name, name) == 0 ? &cubin->symbols[number - 1] : NULL;
}

const CubinKernel *cubin_find_kernel(const Cubin *cubin, const char *name)
{
    const CubinSymbol *symbol = cubin_find_symbol(cubin, name);
    return symbol && symbol->is_kernel ? cubin_kernel_in(cubin, symbol->section) : NULL;
}
