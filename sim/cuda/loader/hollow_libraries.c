#include "sim/cuda/loader/hollow_libraries.h"

#include "sim/cuda/loader/detours.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The largest part of NPP has a few thousand functions. */
enum {
    MOST_FUNCTIONS = 8192,
    NAME_BYTES = 1 << 19,
    BUCKETS = 251,
    VERSIONS = 2,
    LARGEST_PAGE_BYTES = 1 << 16
};

/* The hollow library's only loaded segment. Its file ends after `symbol_count`, and the loader fills the rest
 * with zeros. */
typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    Elf64_Dyn dynamic[10];
    struct {
        Elf64_Verdef definition;
        Elf64_Verdaux name;
    } versions[VERSIONS];
    char names[NAME_BYTES]; /* starts with those of the versions */
    uint32_t bucket_count;
    uint32_t symbol_count;
    uint32_t buckets[BUCKETS];
    uint32_t chain[MOST_FUNCTIONS];
    Elf64_Versym symbol_versions[MOST_FUNCTIONS];
    Elf64_Sym symbols[MOST_FUNCTIONS];
} Layout;

struct Hollow {
    Hollow *next;
    const KnownLibrary *library;
    char *soname;
    char *installed;
    const struct link_map *loaded;
    Layout *layout; /* where the loader has put it */
    size_t name_bytes;
    Detour detours[MOST_FUNCTIONS];
    uint8_t (*jumps)[JUMP_BYTES];
};

static Hollow *hollows;

static uint32_t add_name(Hollow *hollow, Layout *layout, const char *name)
{
    size_t start = hollow->name_bytes, bytes = strlen(name) + 1;
    if (bytes > NAME_BYTES - start)
        return 0;
    memcpy(layout->names + start, name, bytes);
    hollow->name_bytes += bytes;
    return (uint32_t)start;
}

static void describe_segments(Layout *layout, uint16_t machine)
{
    layout->header =
        (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                     .e_type = ET_DYN,
                     .e_machine = machine,
                     .e_version = EV_CURRENT,
                     .e_phoff = offsetof(Layout, segments),
                     .e_ehsize = sizeof(Elf64_Ehdr),
                     .e_phentsize = sizeof(Elf64_Phdr),
                     .e_phnum = sizeof layout->segments / sizeof(Elf64_Phdr)};
    const uint64_t dynamic = offsetof(Layout, dynamic);
    layout->segments[0] = (Elf64_Phdr){PT_LOAD, PF_R | PF_W, .p_filesz = offsetof(Layout, buckets),
                                       .p_memsz = sizeof *layout, .p_align = LARGEST_PAGE_BYTES};
    layout->segments[1] = (Elf64_Phdr){PT_DYNAMIC,
                                       PF_R | PF_W,
                                       dynamic,
                                       dynamic,
                                       dynamic,
                                       sizeof layout->dynamic,
                                       sizeof layout->dynamic,
                                       sizeof(uint64_t)};
    layout->segments[2] = (Elf64_Phdr){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
}

/* ELF's first version definition is the file's own name. */
static void describe_tables(Hollow *hollow, Layout *layout, const char *version)
{
    for (size_t i = 0; i < VERSIONS; i++) {
        const char *name = i ? version : hollow->soname;
        layout->versions[i].name.vda_name = add_name(hollow, layout, name);
        layout->versions[i].definition = (Elf64_Verdef){.vd_version = VER_DEF_CURRENT,
                                                        .vd_flags = i ? 0 : VER_FLG_BASE,
                                                        .vd_ndx = (uint16_t)(i + 1),
                                                        .vd_cnt = 1,
                                                        .vd_hash = (uint32_t)elf_hash(name),
                                                        .vd_aux = sizeof(Elf64_Verdef),
                                                        .vd_next = i ? 0 : sizeof layout->versions[0]};
    }
    const Elf64_Dyn entries[] = {
        {DT_SONAME, {layout->versions[0].name.vda_name}},
        {DT_HASH, {offsetof(Layout, bucket_count)}},
        {DT_STRTAB, {offsetof(Layout, names)}},
        {DT_STRSZ, {NAME_BYTES}},
        {DT_SYMTAB, {offsetof(Layout, symbols)}},
        {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_VERSYM, {offsetof(Layout, symbol_versions)}},
        {DT_VERDEF, {offsetof(Layout, versions)}},
        {DT_VERDEFNUM, {VERSIONS}},
        {DT_NULL, {0}},
    };
    _Static_assert(sizeof entries == sizeof layout->dynamic, "the dynamic section's size");
    memcpy(layout->dynamic, entries, sizeof entries);
    layout->bucket_count = BUCKETS;
    layout->symbol_count = 1;
}

/* Writes every jump in advance. When a function is added later, other threads may be running this code, so it
 * cannot be made writable then. */
static bool write_jumps(Hollow *hollow)
{
    size_t bytes = MOST_FUNCTIONS * sizeof *hollow->jumps;
    char *code = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return false;
    hollow->jumps = (uint8_t(*)[JUMP_BYTES])code;
    for (size_t i = 0; i < MOST_FUNCTIONS; i++)
        jump_encode(hollow->jumps[i], &hollow->detours[i]);
    __builtin___clear_cache(code, code + bytes);
    return mprotect(code, bytes, PROT_READ | PROT_EXEC) == 0;
}

static void hollow_free(Hollow *hollow)
{
    if (hollow->jumps)
        munmap(hollow->jumps, MOST_FUNCTIONS * sizeof *hollow->jumps);
    free(hollow->soname);
    free(hollow->installed);
    free(hollow);
}

Hollow *hollow_make(HollowRequest request, int descriptor)
{
    Hollow *hollow = calloc(1, sizeof *hollow);
    Layout *layout = calloc(1, sizeof *layout);
    bool made = hollow && layout && (hollow->soname = strdup(request.soname)) && write_jumps(hollow);
    if (made) {
        hollow->library = request.library;
        hollow->installed = request.installed ? strdup(request.installed) : NULL;
        hollow->name_bytes = 1;
        describe_segments(layout, own_machine());
        describe_tables(hollow, layout, request.version);
        made = write(descriptor, layout, offsetof(Layout, buckets)) == offsetof(Layout, buckets);
    }
    free(layout);
    if (!made && hollow)
        hollow_free(hollow);
    return made ? hollow : NULL;
}

/* Another thread may be looking up a name, so the symbol is linked into its hash chain only once it is
 * complete. */
static void add_function(Hollow *hollow, const char *name, bool is_guess)
{
    Layout *layout = hollow->layout;
    uint32_t *bucket = &layout->buckets[elf_hash(name) % BUCKETS], index = layout->symbol_count;
    for (uint32_t i = *bucket; i; i = layout->chain[i]) {
        if (strcmp(layout->names + layout->symbols[i].st_name, name) == 0)
            return;
    }
    uint32_t offset = index < MOST_FUNCTIONS ? add_name(hollow, layout, name) : 0;
    if (!offset)
        return;
    detour_init(&hollow->detours[index], hollow->library, file_release(hollow->soname), name);
    hollow->detours[index].fellow = is_guess ? hollow->loaded : NULL;
    layout->symbols[index] = (Elf64_Sym){.st_name = offset,
                                         .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                         .st_shndx = 1, /* any but SHN_UNDEF */
                                         .st_value = (uintptr_t)hollow->jumps[index] - (uintptr_t)layout};
    layout->symbol_versions[index] = VERSIONS;
    layout->chain[index] = *bucket;
    layout->symbol_count++;
    __atomic_store_n(bucket, index, __ATOMIC_RELEASE);
}

/* Adds the functions that the image imports from this library. A symbol's version says which library it is
 * from. NCCL and a few others have no versions, so their functions are recognised by prefix. */
static void add_imports(Hollow *hollow, const Image *image)
{
    NeededVersion version = image_version_needed(image, hollow->soname);
    SymbolTable table = image_symbols(image, SHT_DYNSYM);
    for (size_t i = 0; i < table.count; i++) {
        const char *name = imported_symbol(&table, i);
        if (name && version.name && image_symbol_version(image, i) == version.number)
            add_function(hollow, name, false);
        else if (name && known_library_of_function(name) == hollow->library &&
                 image_symbol_version(image, i) <= VER_NDX_GLOBAL)
            add_function(hollow, name, true);
    }
}

/* Adds the installed library's exports, but only those with its prefix: cuSOLVER also exports some of
 * cuBLAS's names, and cuDNN some of C++'s. */
static void add_exports(Hollow *hollow, const Image *image)
{
    SymbolTable table = image_symbols(image, SHT_DYNSYM);
    for (size_t i = 0; i < table.count; i++) {
        const char *name = defined_function(&table, i);
        if (name && known_library_of_function(name) == hollow->library)
            add_function(hollow, name, false);
    }
}

void hollow_fill(Hollow *hollow, const struct link_map *loaded)
{
    hollow->loaded = loaded;
    hollow->layout = (Layout *)((char *)loaded->l_ld - offsetof(Layout, dynamic));
    hollow->next = hollows;
    hollows = hollow;
    Image image;
    if (hollow->installed && image_open(&image, hollow->installed)) {
        add_exports(hollow, &image);
        image_close(&image);
    }
    for (const struct link_map *object = loaded->l_prev; object; object = object->l_prev) {
        if (!image_open_loaded(&image, object))
            continue;
        add_imports(hollow, &image);
        image_close(&image);
    }
}

void hollows_serve(const Image *image)
{
    for (Hollow *hollow = hollows; hollow; hollow = hollow->next)
        add_imports(hollow, image);
}

/* The hollow library's jumps are not freed, as other destructors may still call it at exit. */
void hollows_forget(const struct link_map *object)
{
    Hollow **link = &hollows;
    while (*link && (*link)->loaded != object)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
}
