#include "isa/exec/driver_constants.h"

#include "base/alloc.h"

static const struct {
    uint16_t offset;
    uint8_t first_sm;
    uint8_t last_sm;
    DriverValue value;
} places[] = {
    {0x20, 35, 37, DRIVER_SHARED_WINDOW},
    {0x24, 35, 37, DRIVER_LOCAL_WINDOW},
    {0x28, 35, 37, DRIVER_BLOCK_X},
    {0x2c, 35, 37, DRIVER_BLOCK_Y},
    {0x30, 35, 37, DRIVER_BLOCK_Z},
    {0x34, 35, 37, DRIVER_GRID_X},
    {0x38, 35, 37, DRIVER_GRID_Y},
    {0x3c, 35, 37, DRIVER_GRID_Z},
    {0x44, 35, 37, DRIVER_STACK_TOP},
    {0xdc, 35, 37, DRIVER_GRID_NUMBER},
    {0xf0, 35, 37, DRIVER_USER_BANK},
    {0xf4, 35, 37, DRIVER_USER_BANK_HIGH},
    {0x114, 35, 37, DRIVER_DYNAMIC_SHARED_BYTES},
    {0x00, 50, 62, DRIVER_SHARED_WINDOW},
    {0x04, 50, 62, DRIVER_LOCAL_WINDOW},
    {0x08, 50, 62, DRIVER_BLOCK_X},
    {0x0c, 50, 62, DRIVER_BLOCK_Y},
    {0x10, 50, 62, DRIVER_BLOCK_Z},
    {0x14, 50, 62, DRIVER_GRID_X},
    {0x18, 50, 62, DRIVER_GRID_Y},
    {0x1c, 50, 62, DRIVER_GRID_Z},
    {0x20, 50, 62, DRIVER_STACK_TOP},
    {0x28, 50, 62, DRIVER_GRID_NUMBER},
    {0x2c, 50, 62, DRIVER_ZERO},
    {0x34, 50, 62, DRIVER_WORKSPACE_HIGH},
    {0x38, 50, 62, DRIVER_WORKSPACE},
    {0xd0, 50, 62, DRIVER_USER_BANK},
    {0xd4, 50, 62, DRIVER_USER_BANK_HIGH},
    {0xfc, 50, 62, DRIVER_DYNAMIC_SHARED_BYTES},
    {0x100, 60, 62, DRIVER_SHARED_WINDOW_HIGH},
    {0x104, 60, 62, DRIVER_LOCAL_WINDOW_HIGH},
    {0x108, 60, 62, DRIVER_ZERO}, /* SMs keep their own numbers */
    {0x10c, 60, 62, DRIVER_SMS},
    {0x00, 70, 90, DRIVER_BLOCK_X},
    {0x04, 70, 90, DRIVER_BLOCK_Y},
    {0x08, 70, 90, DRIVER_BLOCK_Z},
    {0x0c, 70, 90, DRIVER_GRID_X},
    {0x10, 70, 90, DRIVER_GRID_Y},
    {0x14, 70, 90, DRIVER_GRID_Z},
    {0x18, 70, 90, DRIVER_SHARED_WINDOW},
    {0x1c, 70, 90, DRIVER_SHARED_WINDOW_HIGH},
    {0x20, 70, 90, DRIVER_LOCAL_WINDOW},
    {0x24, 70, 90, DRIVER_LOCAL_WINDOW_HIGH},
    {0x28, 70, 90, DRIVER_STACK_TOP},
    {0x2c, 70, 90, DRIVER_DYNAMIC_SHARED_BYTES},
    {0x30, 70, 90, DRIVER_GRID_NUMBER},
    {0x34, 70, 90, DRIVER_ZERO},
    {0x40, 70, 89, DRIVER_BANK_0},
    {0x44, 70, 89, DRIVER_BANK_0_HIGH},
    {0x44, 90, 90, DRIVER_WORKSPACE_HIGH},
    {0x48, 90, 90, DRIVER_WORKSPACE},
    {0x50, 70, 89, DRIVER_USER_BANK},
    {0x54, 70, 89, DRIVER_USER_BANK_HIGH},
    {0x68, 90, 90, DRIVER_RESERVED_END},
    {0x6c, 90, 90, DRIVER_RESERVED_SCRATCH},
    {0x8c, 70, 89, DRIVER_WORKSPACE_HIGH},
    {0x90, 70, 89, DRIVER_WORKSPACE},
    {0xd0, 90, 90, DRIVER_USER_BANK},
    {0xd4, 90, 90, DRIVER_USER_BANK_HIGH},
    {0x10c, 70, 90, DRIVER_SMS},
    {0x114, 70, 75, DRIVER_LAST_PARAMETER_OFFSET},
    {0x114, 80, 90, DRIVER_RESERVED_BYTES},
    {0x118, 80, 89, DRIVER_ZERO}, /* the default cache policy */
    {0x11c, 80, 89, DRIVER_ZERO},
    {0x120, 80, 89, DRIVER_RESERVED_END},
    {0x124, 80, 89, DRIVER_RESERVED_SCRATCH},
    {0x128, 80, 89, DRIVER_ZERO}, /* a fence between aliases need not reach other GPUs */
    {0x12c, 80, 89, DRIVER_LAST_PARAMETER_OFFSET},
    {0x13c, 90, 90, DRIVER_SHARED_BYTES},
    {0x140, 90, 90, DRIVER_HAS_CLUSTERS},
    {0x144, 90, 90, DRIVER_CLUSTER_X},
    {0x148, 90, 90, DRIVER_CLUSTER_Y},
    {0x14c, 90, 90, DRIVER_CLUSTER_Z},
    {0x150, 90, 90, DRIVER_CLUSTER_INVERSE_X},
    {0x154, 90, 90, DRIVER_CLUSTER_INVERSE_Y},
    {0x158, 90, 90, DRIVER_CLUSTER_INVERSE_Z},
    {0x15c, 90, 90, DRIVER_CLUSTERS_X},
    {0x160, 90, 90, DRIVER_CLUSTERS_Y},
    {0x164, 90, 90, DRIVER_CLUSTERS_Z},
    {0x188, 90, 90, DRIVER_CLUSTER_BLOCKS},
    {0x18c, 90, 90, DRIVER_ZERO}, /* as 0x128 */
    {0x198, 90, 90, DRIVER_PARAMETERS},
    {0x19c, 90, 90, DRIVER_PARAMETERS_HIGH},
    {0x1a0, 90, 90, DRIVER_LAST_PARAMETER},
    {0x1a4, 90, 90, DRIVER_LAST_PARAMETER_HIGH},
    {0x208, 90, 90, DRIVER_ZERO},
    {0x20c, 90, 90, DRIVER_ZERO},
};

DriverValue driver_value_at(uint32_t sm_version, uint32_t offset)
{
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (places[i].offset == offset && sm_version >= places[i].first_sm && sm_version <= places[i].last_sm)
            return places[i].value;
    }
    return DRIVER_UNKNOWN;
}
