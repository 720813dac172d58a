/* What the one device says of itself. */
#ifndef SMSIM_CUDA_DRIVER_DEVICES_H
#define SMSIM_CUDA_DRIVER_DEVICES_H

#include "sim/cuda/driver/contexts.h"

typedef struct {
    uint8_t bytes[16];
} Uuid;

/* Also notes that the program has read every attribute. */
const Greeting *smsim_device_properties(void);

CudaStatus cuDeviceGetAttribute(int *value, int attribute, int device);
CudaStatus cuDeviceGetUuid_v2(Uuid *uuid, int device);
CudaStatus cuDeviceGetPCIBusId(char *text, int room, int device);
CudaStatus cuDeviceGetByPCIBusId(int *device, const char *text);
CudaStatus cuDeviceCanAccessPeer(int *can, int device, int peer);
CudaStatus cuDeviceGetP2PAttribute(int *value, int attribute, int from, int to);
CudaStatus cuDeviceGetTexture1DLinearMaxWidth(size_t *width, unsigned format, unsigned channels, int device);
CudaStatus cuDeviceGetHostAtomicCapabilities(unsigned *capabilities, const unsigned *operations,
                                             unsigned count, int device);

/* Reports the facts that the process read before it used the device. */
void devices_report_early_reads(void);

#endif
