/* What the driver puts in constant bank 0, before the parameters. NVIDIA does not document it: each offset is
 * the one that ptxas reads for the PTX special register or conversion of that meaning. */
#ifndef SMSIM_EXEC_DRIVER_CONSTANTS_H
#define SMSIM_EXEC_DRIVER_CONSTANTS_H

#include <stdint.h>

typedef enum {
    DRIVER_UNKNOWN,
    DRIVER_BLOCK_X,
    DRIVER_BLOCK_Y,
    DRIVER_BLOCK_Z,
    DRIVER_GRID_X,
    DRIVER_GRID_Y,
    DRIVER_GRID_Z,
    DRIVER_SHARED_WINDOW,
    DRIVER_SHARED_WINDOW_HIGH,
    DRIVER_LOCAL_WINDOW,
    DRIVER_LOCAL_WINDOW_HIGH,
    DRIVER_STACK_TOP,
    DRIVER_DYNAMIC_SHARED_BYTES,
    DRIVER_GRID_NUMBER,
    DRIVER_BANK_0,
    DRIVER_BANK_0_HIGH,
    DRIVER_PARAMETERS,
    DRIVER_PARAMETERS_HIGH,
    DRIVER_LAST_PARAMETER_OFFSET, /* of its last byte, in bank 0 */
    DRIVER_LAST_PARAMETER,
    DRIVER_LAST_PARAMETER_HIGH,
    DRIVER_USER_BANK,
    DRIVER_USER_BANK_HIGH,
    DRIVER_WORKSPACE, /* of a cooperative launch */
    DRIVER_WORKSPACE_HIGH,
    DRIVER_SMS,
    DRIVER_SHARED_BYTES,
    DRIVER_HAS_CLUSTERS,
    DRIVER_CLUSTER_BLOCKS,
    DRIVER_CLUSTER_X,
    DRIVER_CLUSTER_Y,
    DRIVER_CLUSTER_Z,
    DRIVER_CLUSTER_INVERSE_X,
    DRIVER_CLUSTER_INVERSE_Y,
    DRIVER_CLUSTER_INVERSE_Z,
    DRIVER_CLUSTERS_X,
    DRIVER_CLUSTERS_Y,
    DRIVER_CLUSTERS_Z,
    DRIVER_ZERO,
    /* The rest describe the driver's share of shared memory. */
    DRIVER_RESERVED_BYTES,
    DRIVER_RESERVED_END,
    DRIVER_RESERVED_SCRATCH,
    DRIVER_VALUE_COUNT
} DriverValue;

DriverValue driver_value_at(uint32_t sm_version, uint32_t offset);

static inline uint32_t driver_constant_bytes(uint32_t sm_version)
{
    return sm_version >= 100 ? 0x380 : sm_version >= 90 ? 0x210 : sm_version >= 70 ? 0x160 : 0x140;
}

#endif
