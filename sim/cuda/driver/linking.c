/* cuLink. Each input is assembled when it is added, so that its errors come then. */
#include "sim/cuda/driver/module_state.h"

/* CUjitInputType */
enum { INPUT_CUBIN, INPUT_PTX, INPUT_FATBIN, INPUT_OBJECT, INPUT_ARCHIVE, INPUT_NVVM };

typedef struct {
    Handle handle;
    JitSettings settings;
    Bytes request; /* the CodeHeader and the inputs so far */
    Bytes cubin;
} Link;

static bool append(Bytes *request, const void *data, size_t size)
{
    uint8_t *grown = realloc(request->data, request->size + size);
    if (!grown)
        return false;
    memcpy(grown + request->size, data, size);
    *request = (Bytes){.data = grown, .size = request->size + size};
    return true;
}

static CodeHeader header_for(const JitSettings *settings, const char *origin)
{
    CodeHeader header = code_header_for(settings->options, origin);
    header.rules.sm_version = settings->target ? settings->target : header.rules.sm_version;
    return header;
}

CudaStatus cuLinkCreate_v2(unsigned count, const int *options, void **values, Link **result)
{
    JitSettings settings = {0};
    CudaStatus status = result ? context_check() : CUDA_INVALID_VALUE;
    status = status ? status : jit_settings_read(&settings, (JitList){count, options, values});
    if (status)
        return status;
    CodeHeader header = header_for(&settings, NULL);
    Link *link = calloc(1, sizeof *link);
    if (!link || !append(&link->request, &header, sizeof header)) {
        free(link);
        return CUDA_OUT_OF_MEMORY;
    }
    link->settings = settings;
    handle_add(&link->handle, link, HANDLE_LINK, link);
    *result = link;
    return CUDA_SUCCESS;
}

static CudaStatus add_input(Link *link, LinkKind kind, Bytes content)
{
    size_t before = link->request.size;
    if (append(&link->request, &(LinkHeader){kind, content.size}, sizeof(LinkHeader)) &&
        append(&link->request, content.data, content.size))
        return CUDA_SUCCESS;
    link->request.size = before;
    return CUDA_OUT_OF_MEMORY;
}

static CudaStatus add_code(Link *link, int type, Bytes code, const char *name, JitList list)
{
    if (!handle_object(link, HANDLE_LINK))
        return CUDA_INVALID_HANDLE;
    if (type == INPUT_NVVM)
        return smsim_unsupported("CU_JIT_INPUT_NVVM");
    JitSettings own = link->settings;
    CudaStatus status = (unsigned)type < INPUT_NVVM ? jit_settings_read(&own, list) : CUDA_INVALID_VALUE;
    if (status)
        return status;
    if (type >= INPUT_OBJECT)
        return add_input(link, type == INPUT_OBJECT ? LINK_OBJECT : LINK_ARCHIVE, code);
    CodeHeader header = header_for(&own, name);
    Bytes payload = code_pack(&header, code, NULL), cubin = {0};
    status = code_send((RuntimeRequest){.kind = REQUEST_COMPILE}, payload, &link->settings, &cubin);
    status = status ? status : add_input(link, LINK_CUBIN, cubin);
    free(payload.data);
    free(cubin.data);
    return status;
}

CudaStatus cuLinkAddData_v2(Link *link, int type, void *data, size_t size, const char *name, unsigned count,
                            const int *options, void **values)
{
    if (!data || !size)
        return CUDA_INVALID_VALUE;
    Bytes code = {.data = data, .size = size};
    return add_code(link, type, code, name, (JitList){count, options, values});
}

CudaStatus cuLinkAddFile_v2(Link *link, int type, const char *path, unsigned count, const int *options,
                            void **values)
{
    Bytes code;
    CudaStatus status = code_file_open(path, &code);
    if (status)
        return status;
    status = add_code(link, type, code, path, (JitList){count, options, values});
    code_file_close(code);
    return status;
}

CudaStatus cuLinkComplete(Link *link, void **cubin, size_t *size)
{
    if (!handle_object(link, HANDLE_LINK))
        return CUDA_INVALID_HANDLE;
    CudaStatus status = link->cubin.data ? CUDA_SUCCESS
                                         : code_send((RuntimeRequest){.kind = REQUEST_LINK}, link->request,
                                                     &link->settings, &link->cubin);
    if (!status && size)
        *size = link->cubin.size;
    return status ? status : GIVE(cubin, link->cubin.data);
}

CudaStatus cuLinkDestroy(Link *link)
{
    if (!handle_object(link, HANDLE_LINK))
        return CUDA_INVALID_HANDLE;
    handle_remove(&link->handle);
    free(link->request.data);
    free(link->cubin.data);
    free(link);
    return CUDA_SUCCESS;
}

ALSO_NAMED(cuLinkCreate, cuLinkCreate_v2);
ALSO_NAMED(cuLinkAddData, cuLinkAddData_v2);
ALSO_NAMED(cuLinkAddFile, cuLinkAddFile_v2);
