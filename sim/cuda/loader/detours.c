#include "sim/cuda/loader/detours.h"

#include "sim/cuda/loader/answers.h"
#include "sim/cuda/loader/image.h"
#include "sim/cuda/loader/loader.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* A detour's first target, in assembly. It saves the argument registers, calls detour_bind, and jumps to the
 * address that it returns. */
extern __attribute__((visibility("hidden"))) char first_call[];

/* clang-format off */
#if defined(__x86_64__)
__asm__(".pushsection .text\n .p2align 4\n first_call:\n .cfi_startproc\n"
        "endbr64\n"
        "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
        ".irp r, rdi, rsi, rdx, rcx, r8, r9, rax, r10\n push %\\r\n .endr\n"
        "sub $128, %rsp\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups %xmm\\n, 16*\\n(%rsp)\n .endr\n"
        "mov %r11, %rdi\n call detour_bind\n mov %rax, %r11\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups 16*\\n(%rsp), %xmm\\n\n .endr\n"
        "add $128, %rsp\n"
        ".irp r, r10, rax, r9, r8, rcx, rdx, rsi, rdi\n pop %\\r\n .endr\n"
        "pop %rbp\n .cfi_def_cfa %rsp, 8\n"
        "jmp *%r11\n"
        ".cfi_endproc\n .popsection");
#else
__asm__(".pushsection .text\n .p2align 4\n first_call:\n .cfi_startproc\n"
        "hint 34\n" /* bti c */
        "stp x29, x30, [sp, -224]!\n .cfi_def_cfa_offset 224\n .cfi_offset 29, -224\n .cfi_offset 30, -216\n"
        "mov x29, sp\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8\n str x\\n, [sp, 16 + 8*\\n]\n .endr\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n str q\\n, [sp, 96 + 16*\\n]\n .endr\n"
        "mov x0, x17\n bl detour_bind\n mov x16, x0\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n ldr q\\n, [sp, 96 + 16*\\n]\n .endr\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8\n ldr x\\n, [sp, 16 + 8*\\n]\n .endr\n"
        "ldp x29, x30, [sp], 224\n .cfi_def_cfa_offset 0\n .cfi_restore 29\n .cfi_restore 30\n"
        "br x16\n"
        ".cfi_endproc\n .popsection");
#endif
/* clang-format on */

void jump_encode(uint8_t code[JUMP_BYTES], const Detour *detour)
{
    uint64_t address = (uintptr_t)detour;
#if defined(__x86_64__)
    /* movabs $detour, %r11; jmp *(%r11) */
    static const uint8_t jump[JUMP_BYTES] = {0x49, 0xbb, [10] = 0x41, 0xff, 0x23};
    enum { ADDRESS_AT = 2 };
#else
    /* ldr x17, .+12; ldr x16, [x17]; br x16 */
    static const uint32_t jump[JUMP_BYTES / 4] = {0x58000071, 0xf9400230, 0xd61f0200};
    enum { ADDRESS_AT = 12 };
#endif
    memcpy(code, jump, JUMP_BYTES);
    memcpy(code + ADDRESS_AT, &address, sizeof address);
}

bool near_jump_encode(uint8_t code[NEAR_JUMP_BYTES], uintptr_t from, uintptr_t to)
{
#if defined(__x86_64__)
    int64_t distance = (int64_t)(to - from - NEAR_JUMP_BYTES), reach = INT32_MAX;
    uint32_t word = (uint32_t)distance;
    *code++ = 0xe9; /* jmp */
#else
    int64_t distance = (int64_t)(to - from), reach = 1 << 27;
    uint32_t word = 0x14000000 | ((uint32_t)distance >> 2 & 0x3ffffff); /* b */
#endif
    memcpy(code, &word, sizeof word);
    return distance > -reach && distance < reach;
}

static void *pointer_at(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): the loader gives addresses as numbers */
}

bool code_write(uintptr_t address, const uint8_t *code, size_t bytes)
{
    size_t before = address % getauxval(AT_PAGESZ);
    char *start = pointer_at(address);
    if (mprotect(start - before, before + bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    memcpy(start, code, bytes);
    __builtin___clear_cache(start, start + bytes);
    return mprotect(start - before, before + bytes, PROT_READ | PROT_EXEC) == 0;
}

void detour_init(Detour *detour, const KnownLibrary *library, unsigned release, const char *name)
{
    *detour = (Detour){.target = first_call, .name = strdup(name), .library = library, .release = release};
}

/* An auditor is loaded in a linker namespace of its own, but the stand-ins must be loaded in the
 * program's. */
static void *stand_in_function(const KnownLibrary *library, unsigned release, const char *name)
{
    char *path = stand_in_path(library, release);
    void *handle = path ? dlmopen(LM_ID_BASE, path, RTLD_NOW) : NULL;
    free(path);
    return handle ? dlsym(handle, name) : NULL;
}

static void *own_function(const struct link_map *object, const char *name)
{
    while (object->l_prev)
        object = object->l_prev;
    void *function = NULL;
    for (Image image; object && !function; object = object->l_next) {
        if (!image_open_loaded(&image, object))
            continue;
        SymbolTable table = image_symbols(&image, SHT_DYNSYM);
        const Elf64_Sym *symbol = find_function(&table, name);
        function = symbol ? pointer_at(object->l_addr + symbol->st_value) : NULL;
        image_close(&image);
    }
    return function;
}

static _Noreturn void stop(const char *how, const char *first, const char *second)
{
    void (*function)(const char *, const char *) = NULL;
    *(void **)&function = stand_in_function(known_library_of_file(DRIVER_FILE), 0, how);
    if (function)
        function(first, second);
    fprintf(stderr, "smsim: error: cannot load the stand-in for CUDA's driver: %s\n", dlerror());
    _exit(1);
}

__attribute__((used, visibility("hidden"))) void *detour_bind(Detour *detour)
{
    const KnownLibrary *library = detour->library;
    void *target = detour->fellow ? own_function(detour->fellow, detour->name)
                                  : stand_in_function(library, detour->release, detour->name);
    target = target ? target : answer_to(detour->name);
    if (target) {
        detour->target = target;
        return target;
    }
    if (!library->stand_in)
        stop("smsim_stop_at_call", library->title, detour->name);
    char cause[512];
    if (library->treatment == HAS_STAND_IN || has_stand_ins(detour->release)) {
        snprintf(cause, sizeof cause, "cannot load the stand-in for %s: %s", library->title, dlerror());
        stop("smsim_refuse", cause, "Install smsim again.");
    }
    snprintf(cause, sizeof cause, "it needs %s.%u, for %.100s", library->stand_in, detour->release,
             detour->name);
    stop("smsim_refuse", cause, OTHER_RELEASE_REMEDY);
}
