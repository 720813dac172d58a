/* NVML's queries about the one device. Types and numbers are those of nvml.h. A process that only asks takes
 * no part in the run, so it may fork and its children may use the GPU. */
#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/devices.h"
#include "sim/cuda/driver/entry_points.h"

#include <stdatomic.h>
#include <stdio.h>
#include <strings.h>

typedef int Status;
enum { SUCCESS, UNINITIALIZED, INVALID_ARGUMENT, NOT_SUPPORTED, NOT_FOUND = 6, TOO_SMALL };
enum { CLOCK_MEMORY = 2, CLOCK_VIDEO = 3 };

/* cuDeviceGetUuid's, as NVML writes it. */
#define UUID "GPU-736d7369-6d00-4000-8000-000000000000"
/* The first release of the driver for CUDA 13.0, which is what the stand-in for the driver offers. */
#define DRIVER_RELEASE "580.65.06"

typedef struct {
    unsigned long long total, free, used;
} Memory;

typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} MemoryWithReserve;

typedef struct {
    unsigned gpu, memory;
} Utilization;

typedef struct {
    char short_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
} Pci;

static atomic_int users;
static char only_device;

static Status check(const void *device, const void *answer)
{
    return users <= 0 ? UNINITIALIZED : device == &only_device && answer ? SUCCESS : INVALID_ARGUMENT;
}

#define ANSWER(device, out, value) (check(device, out) ? check(device, out) : (*(out) = (value), SUCCESS))
#define SAME_AS(name, other) __typeof__(other) name __attribute__((alias(#other)))

static Status give_text(const void *device, char *out, unsigned room, const char *text)
{
    Status status = check(device, out);
    return status ? status : snprintf(out, room, "%s", text) < (long)room ? SUCCESS : TOO_SMALL;
}

static unsigned attribute(int number)
{
    return (unsigned)smsim_device_properties()->attributes[number];
}

Status nvmlInit_v2(void)
{
    smsim_device();
    users++;
    return SUCCESS;
}
SAME_AS(nvmlInit, nvmlInit_v2);
SAME_AS(nvmlInitWithFlags, nvmlInit_v2);

Status nvmlShutdown(void)
{
    return users > 0 && users-- ? SUCCESS : UNINITIALIZED;
}

const char *nvmlErrorString(unsigned status)
{
    static const char *const texts[] = {"Success",       "Uninitialized",           "Invalid Argument",
                                        "Not Supported", [NOT_FOUND] = "Not Found", "Insufficient Size"};
    return status <= TOO_SMALL && texts[status] ? texts[status] : "Unknown Error";
}

Status nvmlSystemGetDriverVersion(char *text, unsigned room)
{
    return give_text(&only_device, text, room, DRIVER_RELEASE);
}

Status nvmlSystemGetNVMLVersion(char *text, unsigned room)
{
    return give_text(&only_device, text, room, "13." DRIVER_RELEASE);
}

Status nvmlSystemGetCudaDriverVersion(int *version)
{
    return version ? (*version = DRIVER_VERSION, SUCCESS) : INVALID_ARGUMENT;
}
SAME_AS(nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion);

Status nvmlDeviceGetCount_v2(unsigned *count)
{
    return ANSWER(&only_device, count, 1);
}
SAME_AS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
    return ANSWER(index ? NULL : &only_device, device, &only_device);
}
SAME_AS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);

Status nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **device)
{
    return id && !id[strspn(id, "0:.")] ? nvmlDeviceGetHandleByIndex_v2(0, device) : NOT_FOUND;
}
SAME_AS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);

Status nvmlDeviceGetHandleByUUID(const char *uuid, void **device)
{
    return uuid && strcasecmp(uuid, UUID) == 0 ? nvmlDeviceGetHandleByIndex_v2(0, device) : NOT_FOUND;
}

Status nvmlDeviceGetName(const void *device, char *text, unsigned room)
{
    return give_text(device, text, room, smsim_device_properties()->name);
}

Status nvmlDeviceGetUUID(const void *device, char *text, unsigned room)
{
    return give_text(device, text, room, UUID);
}

/* The index is 0, and so are the codes for the default compute mode and for full performance. */
Status nvmlDeviceGetIndex(const void *device, unsigned *index)
{
    return ANSWER(device, index, 0);
}
SAME_AS(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex);
SAME_AS(nvmlDeviceGetComputeMode, nvmlDeviceGetIndex);
SAME_AS(nvmlDeviceGetPerformanceState, nvmlDeviceGetIndex);
/* These take a list to fill after the count. The program's processes are not listed. */
SAME_AS(nvmlDeviceGetComputeRunningProcesses, nvmlDeviceGetIndex);
SAME_AS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetIndex);
SAME_AS(nvmlDeviceGetComputeRunningProcesses_v3, nvmlDeviceGetIndex);
SAME_AS(nvmlDeviceGetGraphicsRunningProcesses, nvmlDeviceGetIndex);
SAME_AS(nvmlDeviceGetGraphicsRunningProcesses_v2, nvmlDeviceGetIndex);
SAME_AS(nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlDeviceGetIndex);

Status nvmlDeviceGetPciInfo_v3(const void *device, Pci *pci)
{
    return ANSWER(device, pci,
                  ((Pci){"0000:00:00.0", .device_id = attribute(ATTRIBUTE_PCI_IDS),
                         .subsystem_id = attribute(ATTRIBUTE_PCI_SUBSYSTEM_IDS), .id = "00000000:00:00.0"}));
}

Status nvmlDeviceGetCudaComputeCapability(const void *device, unsigned *major, unsigned *minor)
{
    Status status = ANSWER(device, major, attribute(ATTRIBUTE_MAJOR));
    return status ? status : ANSWER(device, minor, attribute(ATTRIBUTE_MINOR));
}

Status nvmlDeviceGetMemoryBusWidth(const void *device, unsigned *bits)
{
    return ANSWER(device, bits, attribute(ATTRIBUTE_BUS_BITS));
}

Status nvmlDeviceGetClockInfo(const void *device, unsigned clock, unsigned *mhz)
{
    unsigned khz = attribute(clock == CLOCK_MEMORY ? ATTRIBUTE_MEMORY_CLOCK_KHZ : ATTRIBUTE_CLOCK_KHZ);
    return clock >= CLOCK_VIDEO ? NOT_SUPPORTED : ANSWER(device, mhz, khz / 1000);
}
SAME_AS(nvmlDeviceGetMaxClockInfo, nvmlDeviceGetClockInfo);
SAME_AS(nvmlDeviceGetApplicationsClock, nvmlDeviceGetClockInfo);

Status nvmlDeviceGetMemoryInfo(const void *device, Memory *memory)
{
    Greeting now;
    smsim_device_now(&now);
    return ANSWER(device, memory,
                  ((Memory){now.total_bytes, now.total_bytes - now.taken_bytes, now.taken_bytes}));
}

Status nvmlDeviceGetMemoryInfo_v2(const void *device, MemoryWithReserve *memory)
{
    Memory plain = {0};
    nvmlDeviceGetMemoryInfo(device, &plain);
    return ANSWER(device, memory,
                  ((MemoryWithReserve){memory->version, plain.total, 0, plain.free, plain.used}));
}

/* The GPU counts as fully used while it has unfinished work. */
Status nvmlDeviceGetUtilizationRates(const void *device, Utilization *utilization)
{
    Greeting now;
    smsim_device_now(&now);
    return ANSWER(device, utilization, ((Utilization){now.is_busy ? 100 : 0, 0}));
}

/* Scripts log these without expecting a failure. */
static Status read_missing_sensor(const void *device, unsigned *value)
{
    static atomic_bool was_noted;
    if (!atomic_exchange(&was_noted, true))
        fputs("smsim: note: NVML's sensors read 0, as the simulated GPU has none\n", stderr);
    return ANSWER(device, value, 0);
}
SAME_AS(nvmlDeviceGetPowerUsage, read_missing_sensor);
SAME_AS(nvmlDeviceGetFanSpeed, read_missing_sensor);

Status nvmlDeviceGetTemperature(const void *device, unsigned sensor, unsigned *degrees)
{
    return sensor ? INVALID_ARGUMENT : read_missing_sensor(device, degrees);
}
