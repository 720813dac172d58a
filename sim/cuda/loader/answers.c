#include "sim/cuda/loader/answers.h"

#include "sim/cuda/loader/known_libraries.h"

#include <stdlib.h>
#include <string.h>

/* A Python wheel's file has only the major version. Programs refuse a library older than their headers, so
 * the minor version is then high. */
enum { UNKNOWN_MINOR = 99, CUPTI_NOT_SUPPORTED = 27 };

typedef struct {
    unsigned major, minor, patch;
} Version;

static Version cudnn = {9, UNKNOWN_MINOR, 0}, nccl = {2, UNKNOWN_MINOR, 0};

static Version version_of_file(const char *path)
{
    char *rest = strstr(basename(path), ".so.");
    Version version = {(unsigned)strtoul(rest + strlen(".so."), &rest, 10), UNKNOWN_MINOR, 0};
    if (*rest == '.')
        version.minor = (unsigned)strtoul(rest + 1, &rest, 10);
    if (*rest == '.')
        version.patch = (unsigned)strtoul(rest + 1, &rest, 10);
    return version;
}

void answers_note_library(const char *soname, const char *installed)
{
    Version *version = strstr(soname, "libcudnn.") ? &cudnn : strstr(soname, "libnccl.") ? &nccl : NULL;
    char *real = version && installed ? realpath(installed, NULL) : NULL;
    if (version && file_release(soname))
        *version = version_of_file(real && file_release(real) ? real : soname);
    free(real);
}

static size_t cudnn_version(void)
{
    return cudnn.major * (cudnn.major < 9 ? 1000UL : 10000UL) + cudnn.minor * 100UL + cudnn.patch;
}

/* `property` is a libraryPropertyType. */
static int cudnn_property(unsigned property, int *value)
{
    *value = (int)(property == 0 ? cudnn.major : property == 1 ? cudnn.minor : cudnn.patch);
    return 0;
}

static int nccl_version(int *version)
{
    *version = (int)(nccl.major * 10000 + nccl.minor * 100 + nccl.patch);
    return 0;
}

static int cupti_explain(int status, const char **text)
{
    (void)status;
    *text = "CUPTI_ERROR_NOT_SUPPORTED";
    return 0;
}

/* Profilers carry on without the GPU's activity, as they do where a user may not profile. */
static int cupti_decline(void)
{
    return CUPTI_NOT_SUPPORTED;
}

void *answer_to(const char *name)
{
    typedef void (*Function)(void);
    static const struct {
        const char *name;
        Function function;
    } answers[] = {
        {"cudnnGetVersion", (Function)cudnn_version},      {"cudnnGetProperty", (Function)cudnn_property},
        {"ncclGetVersion", (Function)nccl_version},        {"cuptiGetResultString", (Function)cupti_explain},
        {"cuptiGetErrorMessage", (Function)cupti_explain},
    };
    union {
        Function function;
        void *address;
    } found = {strncmp(name, "cupti", strlen("cupti")) == 0 ? (Function)cupti_decline : NULL};
    for (size_t i = 0; i < sizeof answers / sizeof answers[0]; i++)
        found.function = strcmp(name, answers[i].name) == 0 ? answers[i].function : found.function;
    return found.address;
}
