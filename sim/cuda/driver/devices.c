#include "sim/cuda/driver/devices.h"

#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/arrays.h"

#include <stdatomic.h>
#include <stdio.h>

enum { ALL_FACTS = 0, NAME_FACT = 200, MEMORY_FACT };

static _Atomic bool was_read[MEMORY_FACT + 1], has_early_reads;

static void report_read(unsigned fact)
{
    if (!smsim_lasting_error())
        smsim_call((RuntimeRequest){.kind = REQUEST_NOTE_READ, .id = fact}, NULL);
}

/* Tells smsim that the program has read this fact. Some programs ask before every launch, so each fact is
 * reported only once. */
static const Greeting *note_read(unsigned fact)
{
    bool is_new = !atomic_exchange(&was_read[fact], true);
    if (is_new && connection_has_joined())
        report_read(fact);
    else if (is_new)
        has_early_reads = true;
    return smsim_device();
}

void devices_report_early_reads(void)
{
    if (!has_early_reads || !atomic_exchange(&has_early_reads, false))
        return;
    for (unsigned fact = 0; fact <= MEMORY_FACT; fact++) {
        if (was_read[fact])
            report_read(fact);
    }
}

const Greeting *smsim_device_properties(void)
{
    return note_read(ALL_FACTS);
}

CudaStatus cuDeviceGet(int *device, int ordinal)
{
    return device_check(ordinal) ? device_check(ordinal) : GIVE(device, 0);
}

CudaStatus cuDeviceGetCount(int *count)
{
    return device_check(0) ? device_check(0) : GIVE(count, 1);
}

static CudaStatus give_text(char *out, int room, const char *text)
{
    if (!out || room <= 0)
        return CUDA_INVALID_VALUE;
    snprintf(out, (size_t)room, "%s", text);
    return CUDA_SUCCESS;
}

CudaStatus cuDeviceGetName(char *name, int room, int device)
{
    return device_check(device) ? device_check(device) : give_text(name, room, note_read(NAME_FACT)->name);
}

/* The same for every GPU and every run. */
CudaStatus cuDeviceGetUuid_v2(Uuid *uuid, int device)
{
    static const Uuid own = {{'s', 'm', 's', 'i', 'm', 0, 0x40, 0, 0x80}};
    return device_check(device) ? device_check(device) : GIVE(uuid, own);
}

ALSO_NAMED(cuDeviceGetUuid, cuDeviceGetUuid_v2);

CudaStatus cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    return device_check(device) ? device_check(device) : GIVE(bytes, note_read(MEMORY_FACT)->total_bytes);
}

CudaStatus cuDeviceGetAttribute(int *value, int attribute, int device)
{
    CudaStatus status =
        attribute > 0 && attribute < ATTRIBUTE_COUNT ? device_check(device) : CUDA_INVALID_VALUE;
    return status ? status : GIVE(value, note_read((unsigned)attribute)->attributes[attribute]);
}

CudaStatus cuDeviceComputeCapability(int *major, int *minor, int device)
{
    CudaStatus status = cuDeviceGetAttribute(major, ATTRIBUTE_MAJOR, device);
    return status ? status : cuDeviceGetAttribute(minor, ATTRIBUTE_MINOR, device);
}

/* A CUdevprop is these attributes in a row. */
CudaStatus cuDeviceGetProperties(int *properties, int device)
{
    CudaStatus status = properties ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
    for (int attribute = ATTRIBUTE_BLOCK_THREADS; !status && attribute <= ATTRIBUTE_TEXTURE_ALIGNMENT;
         attribute++)
        status = cuDeviceGetAttribute(properties++, attribute, device);
    return status;
}

CudaStatus cuDeviceGetTexture1DLinearMaxWidth(size_t *width, unsigned format, unsigned channels, int device)
{
    int most = 0;
    CudaStatus status = smsim_texel_format(format, channels).channels
                            ? cuDeviceGetAttribute(&most, ATTRIBUTE_TEXTURE_LINEAR, device)
                            : CUDA_INVALID_VALUE;
    return status ? status : GIVE(width, (size_t)most);
}

/* The PCI domain, bus and device are 0, as in the device's attributes. */
CudaStatus cuDeviceGetPCIBusId(char *text, int room, int device)
{
    return device_check(device) ? device_check(device) : give_text(text, room, "0000:00:00.0");
}

CudaStatus cuDeviceGetByPCIBusId(int *device, const char *text)
{
    if (!text || !strchr(text, ':') || text[strspn(text, "0123456789abcdefABCDEF:.")])
        return CUDA_INVALID_VALUE;
    return cuDeviceGet(device, text[strspn(text, "0:.")] != 0);
}

/* A device is not its own peer. */
CudaStatus cuDeviceCanAccessPeer(int *can, int device, int peer)
{
    return device_check(device | peer) ? device_check(device | peer) : GIVE(can, 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): there are no two devices to give an answer for */
CudaStatus cuDeviceGetP2PAttribute(int *value, int attribute, int from, int to)
{
    (void)value, (void)attribute, (void)from, (void)to;
    return device_check(0) ? device_check(0) : CUDA_INVALID_DEVICE;
}

CudaStatus cuDeviceGetExecAffinitySupport(int *is_supported, unsigned type, int device)
{
    CudaStatus status = type ? CUDA_INVALID_VALUE : device_check(device);
    return status ? status : GIVE(is_supported, 0);
}

/* The link to the host has no atomics of its own. */
CudaStatus cuDeviceGetHostAtomicCapabilities(unsigned *capabilities, const unsigned *operations,
                                             unsigned count, int device)
{
    CudaStatus status = capabilities && operations && count ? device_check(device) : CUDA_INVALID_VALUE;
    if (!status)
        memset(capabilities, 0, count * sizeof *capabilities);
    return status;
}

/* These do nothing, as on hardware when no profiler is attached. */
CudaStatus cuProfilerStart(void)
{
    return context_check();
}

ALSO_NAMED(cuProfilerStop, cuProfilerStart);
