// Contexts, devices, memory, copies and textures through the driver API, and shared with the runtime. Each
// expected value is from the comments in cuda.h, or is worked out on the host.
#include "check.cuh"

#include <cuda.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define DRIVER(call) CHECK((call) == CUDA_SUCCESS)
#define REFUSED(status, call) CHECK((call) == CUDA_ERROR_##status)

constexpr size_t MIB = 1 << 20;
using Bytes = std::vector<uint8_t>;

__device__ int variable[5];

__global__ void add(int *values, int amount)
{
    values[threadIdx.x] += amount;
}

// It gives up in the end, so that a call that wrongly waits for it fails the test instead of hanging it.
__global__ void await_host(volatile int *flag)
{
    for (int i = 0; i < 1000 && !*flag; i++) {
    }
    *flag = *flag ? 2 : -1;
}

// Its path depends on an atomic's result, so a recording stores its memory.
__global__ void drain(int *queue)
{
    for (int item; (item = atomicAdd(queue, 1)) < queue[1];)
        queue[2 + item] = item;
}

__global__ void fetch(cudaTextureObject_t texture, float *out)
{
    out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 0.5f, 1.5f);
}

template <class T> static T *as(CUdeviceptr address)
{
    return (T *)address;
}

static int int_at(const void *pointer)
{
    int value = -1;
    CUDA(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDefault));
    return value;
}

static size_t free_bytes()
{
    size_t free = 0;
    DRIVER(cuMemGetInfo(&free, nullptr));
    return free;
}

static CUcontext current()
{
    CUcontext context = (CUcontext)1;
    DRIVER(cuCtxGetCurrent(&context));
    return context;
}

static CUcontext create(unsigned flags)
{
    CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
    DRIVER(cuCtxCreate(&context, nullptr, flags, 0));
#else
    DRIVER(cuCtxCreate(&context, flags, 0));
#endif
    return context;
}

static bool primary_is_active()
{
    unsigned flags;
    int is_active = -1;
    DRIVER(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    return is_active;
}

// Whether the call returns only when an earlier kernel of the stream is done.
template <class Call> static bool blocks(cudaStream_t stream, Call call)
{
    static volatile int *flag = managed<int>(1);
    *flag = 0;
    await_host<<<1, 1, 0, stream>>>(flag);
    call();
    bool blocked = *flag == -1;
    *flag = 1;
    finish_kernels();
    return blocked;
}

static void contexts()
{
    CUdeviceptr first, second;
    CUcontext popped, primary;
    int count = 0;
    REFUSED(NOT_INITIALIZED, cuDeviceGetCount(&count));
    REFUSED(INVALID_VALUE, cuInit(1));
    DRIVER(cuInit(0));
    CHECK(!cuDeviceGetCount(&count) && count == 1 && !cudaGetDeviceCount(&count) && !current());
    REFUSED(INVALID_CONTEXT, cuMemAlloc(&first, 4));
    REFUSED(INVALID_CONTEXT, cuCtxPopCurrent(&popped));
    CHECK(!primary_is_active());

    CUcontext outer = create(CU_CTX_SCHED_YIELD);
    size_t before = free_bytes();
    DRIVER(cuMemAlloc(&first, MIB));
    CUcontext inner = create(0);
    DRIVER(cuMemAlloc(&second, MIB));
    CHECK(!cuPointerGetAttribute(&popped, CU_POINTER_ATTRIBUTE_CONTEXT, first) && popped == outer);
    CHECK(!cudaMemset(as<int>(first), 1, 4) && current() == inner && !primary_is_active());
    std::thread([&] {
        CHECK(!current() && !cuCtxPushCurrent(outer) && int_at(as<int>(first)) == 0x01010101);
    }).join();
    DRIVER(cuCtxDestroy(inner));
    unsigned flags = 0;
    CHECK(current() == outer && free_bytes() == before - MIB && !cuCtxGetFlags(&flags));
    CHECK(flags == CU_CTX_SCHED_YIELD && int_at(as<int>(first)) == 0x01010101);
    REFUSED(INVALID_VALUE, cuMemFree(second));
    REFUSED(CONTEXT_IS_DESTROYED, cuCtxSetCurrent(inner));
    CHECK(!cuCtxPopCurrent(&popped) && popped == outer && !current() && !cuCtxDestroy(outer));

    CUDA(cudaFree(nullptr));
    CHECK(primary_is_active() && !cuDevicePrimaryCtxRetain(&primary, 0) && current() == primary);
    CHECK(!cuDevicePrimaryCtxRelease(0) && primary_is_active() && free_bytes() == before);
    REFUSED(INVALID_CONTEXT, cuCtxDestroy(primary));
    size_t limit = 0;
    CHECK(!cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096) && !cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    CHECK(limit == 4096 && !cudaDeviceReset() && !primary_is_active());
    REFUSED(CONTEXT_IS_DESTROYED, cuMemAlloc(&first, 4));
    CHECK(!cudaDeviceGetLimit(&limit, cudaLimitStackSize) && limit == 1024 && primary_is_active());
}

static void the_device()
{
    cudaDeviceProp p;
    memset(&p, 0xee, sizeof p);
    CUDA(cudaGetDeviceProperties(&p, 0));
#define SAME(field, name) CHECK((int)p.field == attribute((cudaDeviceAttr)CU_DEVICE_ATTRIBUTE_##name))
    SAME(maxGridSize[1], MAX_GRID_DIM_Y);
    SAME(multiProcessorCount, MULTIPROCESSOR_COUNT);
    SAME(maxTexture2DMipmap[1], MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT);
    SAME(maxTexture3DAlt[2], MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE);
    SAME(maxTextureCubemapLayered[1], MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS);
    SAME(maxSurfaceCubemapLayered[1], MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS);
    SAME(surfaceAlignment, SURFACE_ALIGNMENT);
    SAME(memoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH);
    SAME(persistingL2CacheMaxSize, MAX_PERSISTING_L2_CACHE_SIZE);
    SAME(regsPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR);
    SAME(sharedMemPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    SAME(accessPolicyMaxWindowSize, MAX_ACCESS_POLICY_WINDOW_SIZE);
    SAME(memoryPoolsSupported, MEMORY_POOLS_SUPPORTED);
    SAME(clusterLaunch, CLUSTER_LAUNCH);
#if CUDA_VERSION >= 13000
    SAME(hostNumaId, HOST_NUMA_ID);
#else
    SAME(memoryClockRate, MEMORY_CLOCK_RATE);
#endif
    CHECK(p.reserved[sizeof p.reserved / sizeof *p.reserved - 1] == 0);
    char name[256], cut[4];
    CUuuid uuid;
    size_t total = 0;
    CHECK(!cuDeviceGetName(name, sizeof name, 0) && !strcmp(name, p.name));
    CHECK(!cuDeviceGetName(cut, sizeof cut, 0) && cut == std::string(name, 3));
    CHECK(!cuDeviceGetUuid(&uuid, 0) && !memcmp(&uuid, &p.uuid, sizeof uuid));
    CHECK(!cuDeviceTotalMem(&total, 0) && total == p.totalGlobalMem);
    REFUSED(INVALID_DEVICE, cuDeviceTotalMem(&total, 1));
    const char *text = "";
    CHECK(!cuGetErrorName(CUDA_ERROR_NOT_FOUND, &text) && !strcmp(text, "CUDA_ERROR_NOT_FOUND"));
    CHECK(!cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text) && !strcmp(text, "out of memory"));
    CHECK(cuGetErrorString((CUresult)11, &text) == CUDA_ERROR_INVALID_VALUE && !text);
}

// The header's macros pick each function's version and variant, and the look-up must agree with them.
static void entry_points()
{
    void *found;
    CUdriverProcAddressQueryResult outcome;
#define FINDS(name)                                                                                          \
    CHECK(!cuGetProcAddress(#name, &found, CUDA_VERSION, 0, &outcome) && found == (void *)name)
    FINDS(cuInit);
    FINDS(cuMemAlloc);
    FINDS(cuMemcpy);
    FINDS(cuMemcpyHtoDAsync);
    FINDS(cuMemcpyBatchAsync);
    FINDS(cuLaunchKernel);
    FINDS(cuStreamBeginCapture);
    FINDS(cuIpcOpenMemHandle);
    CHECK(!cuGetProcAddress("cuCtxCreate", &found, 12050, 0, &outcome) && found == (void *)cuCtxCreate_v4);
    CHECK(!cudaGetDriverEntryPointByVersion("cuMemsetD8", &found, 12000, 0) && found == (void *)cuMemsetD8);
    CHECK(!cuGetProcAddress("cuMemAllocAsync", &found, 11010, 0, &outcome) && !found);
    CHECK(outcome == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
    CHECK(!cuGetProcAddress("cuMemAlloc_v2", &found, 12000, 0, &outcome) && !found);
    CHECK(outcome == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    REFUSED(INVALID_VALUE, cuGetProcAddress("cuInit", &found, 14000, 0, &outcome));
    REFUSED(NOT_SUPPORTED, cuGraphicsUnregisterResource(nullptr));
}

template <class T> static T pointer_attribute(CUpointer_attribute which, const void *pointer)
{
    T value{};
    DRIVER(cuPointerGetAttribute(&value, which, (CUdeviceptr)pointer));
    return value;
}

static void pointers()
{
    CUdeviceptr device, start;
    size_t pitch, bytes;
    char *pinned;
    void *symbol, *host;
    REFUSED(INVALID_VALUE, cuMemAlloc(&device, 0));
    REFUSED(INVALID_VALUE, cuMemAllocPitch(&device, &pitch, 100, 3, 2));
    DRIVER(cuMemAllocPitch(&device, &pitch, 100, 3, 4));
    CHECK(!cuMemGetAddressRange(&start, &bytes, device + 7) && start == device && bytes == 3 * pitch);
    CHECK(pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, as<char>(device)) ==
          CU_MEMORYTYPE_DEVICE);
    REFUSED(INVALID_VALUE, cuPointerGetAttribute(&host, CU_POINTER_ATTRIBUTE_HOST_POINTER, device));
    auto id = pointer_attribute<unsigned long long>(CU_POINTER_ATTRIBUTE_BUFFER_ID, as<char>(device));
    CHECK(!blocks(0, [&] { DRIVER(cuMemsetD8(device, 0, 4)); }));
    unsigned yes = 1;
    DRIVER(cuPointerSetAttribute(&yes, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
    CHECK(blocks(0, [&] { DRIVER(cuMemsetD8(device, 0, 4)); }));
    CHECK(!cudaFree(as<char>(device)) && !cuMemAlloc(&device, 3 * pitch));
    CHECK(pointer_attribute<unsigned long long>(CU_POINTER_ATTRIBUTE_BUFFER_ID, as<char>(device)) != id);

    DRIVER(cuMemHostAlloc((void **)&pinned, 10, CU_MEMHOSTALLOC_DEVICEMAP));
    CHECK(pointer_attribute<char *>(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, pinned + 3) == pinned + 3);
    CHECK(pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pinned) == CU_MEMORYTYPE_HOST);
    REFUSED(INVALID_VALUE, cuMemFree((CUdeviceptr)pinned));
    CHECK(pointer_attribute<int>(CU_POINTER_ATTRIBUTE_IS_MANAGED, managed<int>(1)) == 1);
    CUDA(cudaGetSymbolAddress(&symbol, variable));
    CHECK(pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, symbol) == CU_MEMORYTYPE_DEVICE);

    unsigned type = 9;
    CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *answers[] = {&type};
    REFUSED(INVALID_VALUE, cuPointerGetAttribute(&type, asked, (CUdeviceptr)&type));
    CHECK(!cuPointerGetAttributes(1, &asked, answers, (CUdeviceptr)&type) && type == 0);
}

// Two ranges share a page, one is on the stack, and the program forks.
static void registered_memory()
{
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    std::vector<int> own(6000, 1);
    int on_stack[4] = {5}, *device, *mapped[3];
    int *ranges[] = {&own[1], &own[4000], on_stack};
    size_t sizes[] = {3999 * 4, 1000 * 4, sizeof on_stack};
    CUDA(cudaMalloc(&device, 4));
    CUDA(cudaMemset(device, 1, 4));
    for (int i = 0; i < 3; i++) {
        DRIVER(cuMemHostRegister(ranges[i], sizes[i], CU_MEMHOSTREGISTER_DEVICEMAP));
        CHECK(!blocks(stream,
                      [&] { CUDA(cudaMemcpyAsync(ranges[i] + 1, device, 4, cudaMemcpyDefault, stream)); }));
        CHECK(ranges[i][1] == 0x01010101);
        CUDA(cudaHostGetDevicePointer(&mapped[i], ranges[i], 0));
        add<<<1, 1>>>(mapped[i], 10);
    }
    REFUSED(HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister(&own[0], 8, 0));
    add<<<1, 1>>>(mapped[0] + 2000, 20);
    add<<<1, 1>>>(mapped[0] + 3998, 30);
    finish_kernels();
    CHECK(own[1] == 11 && own[2001] == 21 && own[3999] == 31 && own[4000] == 11 && on_stack[0] == 15);
    CHECK(pointer_attribute<int *>(CU_POINTER_ATTRIBUTE_HOST_POINTER, mapped[1] + 2) == ranges[1] + 2);
    DRIVER(cuMemHostUnregister(on_stack));
    if (fork() == 0)
        _exit(own[4000] = 0);
    wait(nullptr);
    DRIVER(cuMemHostUnregister(ranges[0]));
    add<<<1, 1>>>(mapped[1], 100);
    DRIVER(cuMemHostUnregister(ranges[1]));
    CHECK(own[0] == 1 && own[2001] == 21 && own[3999] == 31 && own[4000] == 111 && on_stack[0] == 15);
}

// Random boxes move between every kind of memory, and between their copies on the host.
static void random_copies()
{
    enum {
        SIDE = 8,
        ROW = 4 * SIDE,
        TOTAL = ROW * SIDE * SIDE,
        PAGEABLE = 0,
        REGISTERED,
        PINNED,
        DEVICE,
        ARRAY,
        KINDS
    };
    Bytes own[2] = {Bytes(TOTAL), Bytes(TOTAL)}, expected[KINDS];
    void *places[KINDS] = {own[0].data(), own[1].data()};
    CUDA_ARRAY3D_DESCRIPTOR shape = {SIDE, SIDE, SIDE, CU_AD_FORMAT_SIGNED_INT16, 2};
    CUstream stream;
    DRIVER(cuStreamCreate(&stream, 0));
    DRIVER(cuMemHostRegister(places[REGISTERED], TOTAL, 0));
    DRIVER(cuMemAllocHost(&places[PINNED], TOTAL));
    DRIVER(cuMemAlloc((CUdeviceptr *)&places[DEVICE], TOTAL));
    DRIVER(cuArray3DCreate((CUarray *)&places[ARRAY], &shape));
    auto between = [&](int to, void *to_place, int from, void *from_place) {
        auto type = [](int kind) {
            return kind == ARRAY    ? CU_MEMORYTYPE_ARRAY
                   : kind == DEVICE ? CU_MEMORYTYPE_DEVICE
                                    : CU_MEMORYTYPE_HOST;
        };
        return CUDA_MEMCPY3D{0,
                             0,
                             0,
                             0,
                             type(from),
                             from_place,
                             (CUdeviceptr)from_place,
                             (CUarray)from_place,
                             nullptr,
                             ROW,
                             SIDE,
                             0,
                             0,
                             0,
                             0,
                             type(to),
                             to_place,
                             (CUdeviceptr)to_place,
                             (CUarray)to_place,
                             nullptr,
                             ROW,
                             SIDE,
                             ROW,
                             SIDE,
                             SIDE};
    };
    for (int kind = 0; kind < KINDS; kind++) {
        for (int i = 0; i < TOTAL; i++)
            expected[kind].push_back(random_bits());
        CUDA_MEMCPY3D whole = between(kind, places[kind], PAGEABLE, expected[kind].data());
        DRIVER(cuMemcpy3D(&whole));
    }
    for (int round = 0; round < 200; round++) {
        int to = random_bits() % KINDS, from = (to + 1 + random_bits() % (KINDS - 1)) % KINDS;
        CUDA_MEMCPY3D copy = between(to, places[to], from, places[from]);
        auto pick = [](size_t unit, size_t &size, size_t &to_start, size_t &from_start) {
            size_t count = 1 + random_bits() % SIDE;
            size = unit * count;
            to_start = unit * (random_bits() % (SIDE + 1 - count));
            from_start = unit * (random_bits() % (SIDE + 1 - count));
        };
        pick(4, copy.WidthInBytes, copy.dstXInBytes, copy.srcXInBytes);
        pick(1, copy.Height, copy.dstY, copy.srcY);
        pick(1, copy.Depth, copy.dstZ, copy.srcZ);
        DRIVER(round % 4 ? cuMemcpy3DAsync(&copy, stream) : cuMemcpy3D(&copy));
        DRIVER(round % 4 ? CUDA_SUCCESS : cuCtxSynchronize());
        DRIVER(round % 4 == 3 ? cuStreamSynchronize(stream) : CUDA_SUCCESS);
        for (size_t z = 0; z < copy.Depth; z++)
            for (size_t y = 0; y < copy.Height; y++)
                memcpy(&expected[to][((copy.dstZ + z) * SIDE + copy.dstY + y) * ROW + copy.dstXInBytes],
                       &expected[from][((copy.srcZ + z) * SIDE + copy.srcY + y) * ROW + copy.srcXInBytes],
                       copy.WidthInBytes);
    }
    for (int kind = 0; kind < KINDS; kind++) {
        Bytes got(TOTAL);
        CUDA_MEMCPY3D whole = between(PAGEABLE, got.data(), kind, places[kind]);
        CHECK(!cuMemcpy3D(&whole) && got == expected[kind], "kind %d", kind);
        whole.srcZ = 1;
        CHECK(kind < DEVICE || cuMemcpy3D(&whole) == CUDA_ERROR_INVALID_VALUE);
    }
    DRIVER(cuMemHostUnregister(places[REGISTERED]));
}

static void other_copies()
{
    CUstream stream;
    CUdeviceptr device;
    uint16_t got[8];
    DRIVER(cuStreamCreate(&stream, 0));
    DRIVER(cuMemAlloc(&device, MIB));
    DRIVER(cuMemsetD32(device, 0x00020001, 4));
    DRIVER(cuMemsetD2D16(device + 2, 8, 0x1234, 2, 2));
    REFUSED(INVALID_VALUE, cuMemsetD32(device + 2, 0, 1));
    REFUSED(INVALID_VALUE, cuMemsetD16(device, 0, MIB / 2 + 1));
    DRIVER(cuMemcpyDtoH(got, device, sizeof got));
    for (int i = 0; i < 8; i++)
        CHECK(got[i] == (i % 4 == 0 ? 1 : i % 4 == 3 ? 2 : 0x1234));
    CUDA_MEMCPY2D column = {4, 0, CU_MEMORYTYPE_DEVICE, nullptr, device, nullptr, 8,
                            0, 0, CU_MEMORYTYPE_HOST,   got,     0,      nullptr, 4,
                            4, 2};
    CHECK(!cuMemcpy2D(&column) && got[0] == 0x1234 && got[1] == 2 && got[2] == 0x1234 && got[3] == 2);

    // A small copy from pageable memory is staged, so its source is free at once.
    int value = 7;
    CHECK(!blocks(stream, [&] {
        DRIVER(cuMemcpyHtoDAsync(device, &value, 4, stream));
        value = 8;
    }));
    CHECK(int_at(as<int>(device)) == 7);
    CHECK(blocks(stream, [&] { DRIVER(cuMemcpyDtoHAsync(&value, device, 4, stream)); }) && value == 7);

    int sources[] = {21, 22};
    void *to[] = {as<int>(device), as<int>(device) + 1}, *from[] = {sources + 1, sources};
    size_t sizes[] = {4, 4}, first = 0, failed = 0;
    cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderDuringApiCall};
    cudaMemcpy3DBatchOp box = {{cudaMemcpyOperandTypePointer},
                               {cudaMemcpyOperandTypePointer},
                               {4, 2, 1},
                               cudaMemcpySrcAccessOrderStream};
    box.src.op.ptr.ptr = as<int>(device);
    box.dst.op.ptr = {as<int>(device) + 2, 8};
#if CUDA_VERSION >= 13000
    CUDA(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, stream));
    CUDA(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
#else
    CUDA(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, &failed, stream));
    CUDA(cudaMemcpy3DBatchAsync(1, &box, &failed, 0, stream));
    to[1] = nullptr;
    FAILS_WITH(cudaErrorInvalidValue,
               cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, &failed, stream));
    CHECK(failed == 1);
#endif
    DRIVER(cuStreamSynchronize(stream));
    CHECK(int_at(as<int>(device) + 2) == 22 && int_at(as<int>(device) + 4) == 21);
}

static uint64_t statistic(cudaMemPool_t pool, cudaMemPoolAttr which)
{
    uint64_t value = 1;
    CUDA(cudaMemPoolGetAttribute(pool, which, &value));
    return value;
}

static void pools()
{
    cudaStream_t one, other;
    cudaMemPool_t pool;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}};
    int *first, *second, *third;
    CUDA(cudaStreamCreate(&one));
    CUDA(cudaStreamCreate(&other));
    CHECK(!cudaMemPoolCreate(&pool, &properties) && !cudaDeviceSetMemPool(0, pool));
    blocks(one, [] {});
    size_t before = free_bytes();
    CHECK(!blocks(one, [&] {
        CUDA(cudaMallocAsync(&first, MIB, one));
        add<<<1, 1, 0, one>>>(first, 1);
        CUDA(cudaFreeAsync(first, one));
        CHECK(!cudaMallocAsync(&second, MIB, other) && second != first);
        CHECK(!cudaMallocAsync(&third, MIB, one) && third == first);
    }));
    CHECK(pointer_attribute<cudaMemPool_t>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, third) == pool);
    uint64_t held = statistic(pool, cudaMemPoolAttrReservedMemCurrent), threshold = UINT64_MAX, zero = 0;
    CHECK(statistic(pool, cudaMemPoolAttrUsedMemCurrent) == 2 * MIB && held >= 2 * MIB);
    CHECK(free_bytes() == before - held && !cudaFreeAsync(second, one) && !cudaFree(third));
    FAILS_WITH(cudaErrorInvalidValue, cudaFreeAsync(second, one));
    CUDA(cudaStreamSynchronize(one));
    CHECK(statistic(pool, cudaMemPoolAttrReservedMemCurrent) == 0 && free_bytes() == before);
    CHECK(statistic(pool, cudaMemPoolAttrUsedMemHigh) == 2 * MIB);
    CHECK(!cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero) &&
          !statistic(pool, cudaMemPoolAttrUsedMemHigh));

    // Ten times two thirds of the memory fit only if each takes the place of the last.
    size_t large = before / 3 * 2;
    CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    CHECK(!blocks(one, [&] {
        for (int i = 0; i < 10; i++)
            CHECK(!cudaMallocAsync(&first, large, one) && !cudaFreeAsync(first, one));
    }));
    CHECK(statistic(pool, cudaMemPoolAttrReservedMemCurrent) >= large);
    CHECK(!cudaMalloc(&first, large) && !statistic(pool, cudaMemPoolAttrReservedMemCurrent));
    FAILS_WITH(cudaErrorMemoryAllocation, cudaMallocAsync(&second, large, one));
    CHECK(!cudaFree(first) && !cudaMallocAsync(&first, MIB, one) && !cudaFreeAsync(first, one));
    CHECK(!cudaStreamSynchronize(one) && free_bytes() < before && !cudaMemPoolTrimTo(pool, 0));
    CHECK(free_bytes() == before && !cudaMemPoolDestroy(pool));
    FAILS_WITH(cudaErrorInvalidValue, cudaMemPoolTrimTo(pool, 0));
}

// No allocation is handed out while a stream has yet to use it.
static void random_pool_use()
{
    enum { STREAMS = 3, SLOTS = 12, ROUNDS = 150 };
    cudaStream_t streams[STREAMS];
    int *live[SLOTS] = {}, *seen, expected[ROUNDS] = {}, marks[SLOTS];
    CUDA(cudaMallocHost(&seen, sizeof expected));
    memset(seen, 0, sizeof expected);
    for (cudaStream_t &stream : streams)
        CUDA(cudaStreamCreate(&stream));
    for (int round = 0; round < ROUNDS; round++) {
        int slot = random_bits() % SLOTS;
        cudaStream_t stream = streams[slot % STREAMS];
        if (live[slot]) {
            CUDA(cudaMemcpyAsync(seen + round, live[slot], 4, cudaMemcpyDefault, stream));
            CUDA(cudaFreeAsync(live[slot], stream));
            expected[round] = marks[slot];
            live[slot] = nullptr;
        } else {
            CUDA(cudaMallocAsync(&live[slot], 4 + random_bits() % 2000, stream));
            DRIVER(cuMemsetD32Async((CUdeviceptr)live[slot], marks[slot] = round + 1, 1, stream));
        }
        CUDA(random_bits() % 20 ? cudaSuccess : cudaStreamSynchronize(stream));
    }
    CHECK(!cudaDeviceSynchronize() && !memcmp(seen, expected, sizeof expected));
}

static const CUmemAllocationProp on_device = {
    CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
static const CUmemAccessDesc may_write = {on_device.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
constexpr size_t GRANULE = 2 * MIB;

static void map(CUdeviceptr address, CUmemGenericAllocationHandle handle)
{
    DRIVER(cuMemMap(address, GRANULE, 0, handle, 0));
    DRIVER(cuMemSetAccess(address, GRANULE, &may_write, 1));
}

// Two granules, of which the first is mapped.
static int *half_mapped()
{
    CUdeviceptr range;
    CUmemGenericAllocationHandle handle;
    DRIVER(cuMemAddressReserve(&range, 2 * GRANULE, 0, 0, 0));
    DRIVER(cuMemCreate(&handle, GRANULE, &on_device, 0));
    map(range, handle);
    return as<int>(range);
}

static void virtual_memory()
{
    size_t granule = 0, before = free_bytes(), bytes;
    CUdeviceptr range, next, huge[8], start;
    CUmemGenericAllocationHandle handles[2], retained;
    CHECK(!cuMemGetAllocationGranularity(&granule, &on_device, CU_MEM_ALLOC_GRANULARITY_MINIMUM) &&
          granule == GRANULE);
    for (CUdeviceptr &address : huge)
        CHECK(!cuMemAddressReserve(&address, 90ULL << 30, 1 << 30, 0, 0) && address % (1 << 30) == 0);
    CHECK(!cuMemAddressReserve(&range, GRANULE, 0, 0, 0) && free_bytes() == before);
    REFUSED(INVALID_VALUE, cuMemCreate(handles, MIB, &on_device, 0));
    for (auto &handle : handles)
        DRIVER(cuMemCreate(&handle, GRANULE, &on_device, 0));
    CHECK(!cuMemAddressReserve(&next, GRANULE, 0, range + GRANULE, 0) && next == range + GRANULE);
    DRIVER(cuMemMap(range, GRANULE, 0, handles[0], 0));
    REFUSED(INVALID_VALUE, cuMemsetD8(range, 0, 1));
    REFUSED(INVALID_VALUE, cuMemMap(range, GRANULE, 0, handles[1], 0));
    REFUSED(INVALID_VALUE, cuMemSetAccess(range, 2 * GRANULE, &may_write, 1));
    DRIVER(cuMemSetAccess(range, GRANULE, &may_write, 1));
    map(next, handles[1]);
    CHECK(free_bytes() == before - 2 * GRANULE);
    CHECK(!cuMemGetAddressRange(&start, &bytes, next + 5) && start == next && bytes == GRANULE);

    // A fill and a warp span the two, and another range shows them the other way round.
    int *seam = as<int>(next);
    DRIVER(cuMemsetD32(range, 5, GRANULE / 2));
    add<<<1, 32>>>(seam - 16, 1);
    map(huge[3] + GRANULE, handles[0]);
    map(huge[3], handles[1]);
    add<<<1, 1>>>(as<int>(huge[3]), 10);
    CHECK(int_at(seam) == 16 && int_at(seam + 16) == 5 && int_at(as<int>(huge[3] + 2 * GRANULE) - 1) == 6);
    DRIVER(cuMemsetD8(huge[3] + GRANULE, 0, MIB));
    CHECK(int_at(as<int>(range)) == 0);

    // Memory keeps its content while it is unmapped, and lasts while it has a handle or a mapping.
    REFUSED(INVALID_VALUE, cuMemAddressFree(range, GRANULE));
    CHECK(!cuMemUnmap(range, 2 * GRANULE) && !cuMemUnmap(huge[3], 2 * GRANULE) && !cuMemRelease(handles[0]));
    CHECK(pointer_attribute<int>(CU_POINTER_ATTRIBUTE_MAPPED, seam) == 0);
    map(range, handles[1]);
    CHECK(!cuMemRelease(handles[1]) && int_at(as<int>(range)) == 16 && free_bytes() == before - GRANULE);
    CHECK(!cuMemRetainAllocationHandle(&retained, as<int>(range) + 9) && retained == handles[1]);
    CHECK(!cuMemRelease(retained) && !cuMemUnmap(range, GRANULE) && free_bytes() == before);
    REFUSED(INVALID_VALUE, cuMemRelease(retained));
    CHECK(!cuMemAddressFree(range, GRANULE) && !cuMemAddressFree(next, GRANULE));
    for (CUdeviceptr address : huge)
        DRIVER(cuMemAddressFree(address, 90ULL << 30));
}

static void textures()
{
    CUmipmappedArray levels;
    CUarray level;
    CUDA_ARRAY3D_DESCRIPTOR shape = {8, 4, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1}, read;
    DRIVER(cuMipmappedArrayCreate(&levels, &shape, 99));
    REFUSED(INVALID_VALUE, cuMipmappedArrayGetLevel(&level, levels, 4));
    CHECK(!cuMipmappedArrayGetLevel(&level, levels, 3) && !cuArray3DGetDescriptor(&read, level));
    CHECK(read.Width == 1 && read.Height == 1 && read.Depth == 0);
    uint8_t texels[2][4] = {{}, {0, 51, 102, 255}};
    DRIVER(cuMipmappedArrayGetLevel(&level, levels, 1));
    CUDA(cudaMemcpy2DToArray((cudaArray_t)level, 0, 0, texels, 4, 4, 2, cudaMemcpyHostToDevice));

    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_MIPMAPPED_ARRAY};
    resource.res.mipmap.hMipmappedArray = levels;
    CUDA_TEXTURE_DESC sampling = {{CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_CLAMP}};
    sampling.borderColor[0] = 0.5f;
    CUDA_RESOURCE_VIEW_DESC view = {CU_RES_VIEW_FORMAT_UINT_1X8, 8, 4, 0, 1, 1};
    CUtexObject texture;
    float *out = managed<float>(5);
    DRIVER(cuTexObjectCreate(&texture, &resource, &sampling, &view));
    fetch<<<1, 5>>>(texture, out);
    finish_kernels();
    CHECK(out[0] == 0 && fabsf(out[1] - 0.2f) < 1e-6f && out[3] == 1 && out[4] == 0.5f);
    cudaTextureDesc described;
    cudaResourceDesc place;
    CHECK(!cudaGetTextureObjectTextureDesc(&described, texture) && described.borderColor[0] == 0.5f);
    CHECK(described.readMode == cudaReadModeNormalizedFloat &&
          described.addressMode[0] == cudaAddressModeBorder);
    CHECK(!cudaGetTextureObjectResourceDesc(&place, texture) && (void *)place.res.mipmap.mipmap == levels);
    CHECK(!cuTexObjectDestroy(texture) && !cuMipmappedArrayDestroy(levels));
    REFUSED(INVALID_HANDLE, cuArray3DGetDescriptor(&read, level));
    shape.Flags = CUDA_ARRAY3D_CUBEMAP;
    REFUSED(INVALID_VALUE, cuArray3DCreate(&level, &shape));
}

static void a_reset_spares_pools_and_mappings()
{
    int *pooled, *mapped = half_mapped();
    CUDA(cudaMallocAsync(&pooled, 4, 0));
    CHECK(!cudaMemset(pooled, 1, 4) && !cudaMemset(mapped, 2, 4) && !cudaDeviceReset());
    CHECK(int_at(pooled) == 0x01010101 && int_at(mapped) == 0x02020202);
}

int main(int count, char **words)
{
    std::string which = count > 1 ? words[1] : "";
    if (which.empty()) {
        for (auto check :
             {contexts, the_device, entry_points, pointers, registered_memory, random_copies, other_copies,
              pools, random_pool_use, virtual_memory, textures, a_reset_spares_pools_and_mappings})
            check();
        return verdict();
    }
    int *pooled, start[] = {0, 200};
    CUDA(cudaMallocAsync(&pooled, 100, 0));
    if (which == "freed")
        CUDA(cudaFreeAsync(pooled, 0));
    if (which == "queue") {
        int *queue = half_mapped();
        CUDA(cudaMemcpy(queue, start, sizeof start, cudaMemcpyHostToDevice));
        drain<<<2, 32>>>(queue);
    } else {
        add<<<1, which == "freed" ? 1 : 32>>>(which == "unmapped" ? half_mapped() + GRANULE / 4 - 16 : pooled,
                                              1);
    }
    finish_kernels();
    return verdict();
}
