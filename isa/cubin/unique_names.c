/* A linked cubin can have several local symbols of one name, such as $str or a division's slow path, one from
 * each object. nvdisasm's listing refers to symbols only by name, and tells such symbols apart by suffixes
 * that it invents. So they are given unique names before nvdisasm sees them. */
#include "isa/cubin/cubin.h"

#include "base/checksum.h"
#include "base/text.h"

#include <gelf.h>

/* A copy of the image. Its string tables grow, and so are moved to its end. */
typedef struct {
    const Cubin *cubin;
    Bytes image;
    Bytes tables[2];
    size_t table_sections[2];
    bool *is_renamed; /* by section of code */
} Renaming;

static bool is_repeated(Map *seen, const char *name)
{
    return name[0] && (*map_slot(seen, checksum_of(name)))++;
}

/* Appends the new name to a string table. `field` is the offset in the image of the st_name or sh_name that
 * must point to it. */
static void rename_at(Renaming *renaming, size_t field, size_t table_section, const char *name, size_t number)
{
    const Cubin *cubin = renaming->cubin;
    if (table_section >= cubin->section_count || !cubin->sections[table_section].data)
        return;
    if (!renaming->image.size)
        bytes_add(&renaming->image, cubin->image.data, cubin->image.size);
    size_t which = renaming->tables[0].size && renaming->table_sections[0] != table_section;
    Bytes *table = &renaming->tables[which];
    if (!table->size)
        bytes_add(table, cubin->sections[table_section].data, cubin->sections[table_section].size);
    renaming->table_sections[which] = table_section;
    memcpy(renaming->image.data + field, &(uint32_t){(uint32_t)table->size}, sizeof(uint32_t));
    char *unique = text_format("%s__%zu_local", name, number);
    bytes_add(table, unique, strlen(unique) + 1);
    free(unique);
}

/* A function's sections and their symbols are named after the function, so all must get the same suffix: the
 * index of its code section. 0 for a section that keeps its name. */
static size_t suffix_of(const Renaming *renaming, size_t section)
{
    const Cubin *cubin = renaming->cubin;
    size_t code = cubin->sections[section].kind == SECTION_CODE ? section : cubin->sections[section].owner;
    return code < cubin->section_count && renaming->is_renamed[code] &&
                   ends_with(cubin->sections[section].name, cubin->sections[code].name + strlen(".text"))
               ? code
               : 0;
}

/* A global symbol keeps its name, as the program may ask for it. */
static void rename_symbols(Renaming *renaming, const GElf_Shdr *table, const uint8_t *entries)
{
    const Cubin *cubin = renaming->cubin;
    Map seen = {0};
    for (int takes_locals = 0; takes_locals < 2; takes_locals++) {
        for (size_t i = 0; i < cubin->symbol_count && i < table->sh_size / sizeof(Elf64_Sym); i++) {
            const CubinSymbol *symbol = &cubin->symbols[i];
            size_t entry = i * sizeof(Elf64_Sym);
            uint8_t info = entries[entry + offsetof(Elf64_Sym, st_info)];
            if ((ELF64_ST_BIND(info) == STB_LOCAL) != takes_locals)
                continue;
            bool is_section = ELF64_ST_TYPE(info) == STT_SECTION;
            size_t suffix = is_section || cubin->sections[symbol->section].symbol == i
                                ? suffix_of(renaming, symbol->section)
                                : 0;
            if (!suffix && !is_section && is_repeated(&seen, symbol->name))
                suffix = cubin->section_count + i;
            if (suffix && takes_locals)
                rename_at(renaming, table->sh_offset + entry, table->sh_link, symbol->name, suffix);
        }
    }
    map_free(&seen);
}

Bytes cubin_with_unique_names(const Cubin *cubin)
{
    Renaming renaming = {.cubin = cubin};
    GElf_Ehdr header = {0};
    size_t section_names = 0;
    gelf_getehdr(cubin->elf, &header);
    elf_getshdrstrndx(cubin->elf, &section_names);
    if (header.e_shoff > cubin->image.size ||
        cubin->section_count > (cubin->image.size - header.e_shoff) / sizeof(Elf64_Shdr))
        return (Bytes){0};
    Map seen = {0};
    renaming.is_renamed = alloc_zeroed(cubin->section_count, sizeof(bool));
    for (size_t i = 1; i < cubin->section_count; i++) {
        const CubinSection *section = &cubin->sections[i];
        renaming.is_renamed[i] = section->kind == SECTION_CODE && is_repeated(&seen, section->name);
    }
    map_free(&seen);
    for (size_t i = 1; i < cubin->section_count; i++) {
        const CubinSection *section = &cubin->sections[i];
        GElf_Shdr own;
        if (suffix_of(&renaming, i))
            rename_at(&renaming, header.e_shoff + i * sizeof own, section_names, section->name,
                      suffix_of(&renaming, i));
        if (gelf_getshdr(elf_getscn(cubin->elf, i), &own) && own.sh_type == SHT_SYMTAB && section->data)
            rename_symbols(&renaming, &own, section->data);
    }
    free(renaming.is_renamed);
    for (size_t i = 0; i < COUNT_OF(renaming.tables) && renaming.tables[i].size; i++) {
        const uint64_t place[] = {renaming.image.size, renaming.tables[i].size}; /* sh_offset and sh_size */
        memcpy(renaming.image.data + header.e_shoff + renaming.table_sections[i] * sizeof(Elf64_Shdr) +
                   offsetof(Elf64_Shdr, sh_offset),
               place, sizeof place);
        bytes_add(&renaming.image, renaming.tables[i].data, renaming.tables[i].size);
        free(renaming.tables[i].data);
    }
    return renaming.image;
}
