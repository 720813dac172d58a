#include "isa/cubin/nvrtc.h"

#include "base/files.h"
#include "base/text.h"
#include "isa/cubin/toolkit.h"
#include "isa/sass/opcodes.h"

#include <dlfcn.h>

/* Each returns 0 on success. */
typedef struct {
    int (*version)(int *major, int *minor);
    int (*create)(void **program, const char *text, const char *name, int header_count,
                  const char *const *header_texts, const char *const *header_names);
    int (*compile)(void *program, int count, const char *const *options);
    int (*cubin_size)(void *program, size_t *size);
    int (*cubin)(void *program, void *cubin);
    int (*destroy)(void **program);
} Nvrtc;

/* The library stays loaded. It opens its built-in headers by name, so they are loaded for it from its folder.
 */
static bool load(const char *path, Nvrtc *nvrtc)
{
    void *library = dlopen(path, RTLD_LAZY);
    int major = 0, minor = 0;
    if (!library || !(*(void **)&nvrtc->version = dlsym(library, "nvrtcVersion")) ||
        nvrtc->version(&major, &minor))
        return false;
    char *name = text_format("libnvrtc-builtins.so.%d.%d", major, minor), *builtins = path_beside(path, name);
    dlopen(builtins, RTLD_LAZY);
    free(builtins);
    free(name);
    return (*(void **)&nvrtc->create = dlsym(library, "nvrtcCreateProgram")) &&
           (*(void **)&nvrtc->compile = dlsym(library, "nvrtcCompileProgram")) &&
           (*(void **)&nvrtc->cubin_size = dlsym(library, "nvrtcGetCUBINSize")) &&
           (*(void **)&nvrtc->cubin = dlsym(library, "nvrtcGetCUBIN")) &&
           (*(void **)&nvrtc->destroy = dlsym(library, "nvrtcDestroyProgram"));
}

static StringSet options_for(const NvrtcSource *source, uint32_t sm_version)
{
    StringSet options = {0};
    char *list = text_format("-arch=sm_%u%s,-std=c++17,-w", sm_version, sass_specific_suffix(sm_version));
    char *macros = copy_string(source->macros);
    for (char *rest = list, *option; (option = strsep(&rest, ","));)
        string_set_add(&options, option, strlen(option));
    for (char *rest = macros, *macro; (macro = strsep(&rest, ","));) {
        char *option = text_format("-D%s", macro);
        string_set_add(&options, option, strlen(option));
        free(option);
    }
    free(macros);
    free(list);
    return options;
}

static bool compile_with(const Nvrtc *nvrtc, const NvrtcSource *source, const StringSet *options,
                         Bytes *cubin)
{
    void *program = NULL;
    size_t size = 0;
    if (nvrtc->create(&program, source->text, "kernel.cu", (int)source->header_count, source->header_texts,
                      source->header_names))
        return false;
    bool compiled = !nvrtc->compile(program, (int)options->count, (const char *const *)options->strings) &&
                    !nvrtc->cubin_size(program, &size) && size &&
                    !nvrtc->cubin(program, bytes_room(cubin, size));
    cubin->size = compiled ? size : 0;
    nvrtc->destroy(&program);
    return compiled;
}

bool nvrtc_compile(const NvrtcSource *source, uint32_t sm_version, Bytes *cubin)
{
    StringSet options = options_for(source, sm_version);
    bool compiled = false;
    char *path = NULL;
    for (size_t i = 0; !compiled && (path = toolkit_find_library("libnvrtc.so.1[23]", i)); i++) {
        Nvrtc nvrtc;
        compiled = load(path, &nvrtc) && compile_with(&nvrtc, source, &options, cubin);
        free(path);
    }
    string_set_free(&options);
    return compiled;
}
