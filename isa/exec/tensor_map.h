/* A CUtensorMap. NVIDIA calls it opaque; these are the bits that ptxas changes for each field of PTX's
 * tensormap.replace. */
#ifndef SMSIM_EXEC_TENSOR_MAP_H
#define SMSIM_EXEC_TENSOR_MAP_H

#include <stdint.h>

enum { TENSOR_AXES = 5, TENSOR_STRIDE_UNIT = 16, TENSOR_MAP_ALIGNMENT = 64, LARGEST_BOX = 256 };

/* Beyond a tensor's edge a copy can repeat these 16 bits, which make a NaN of any type. */
enum { OUT_OF_BOUNDS_NAN = 0x7ff7 };

typedef enum {
    TENSOR_U8,
    TENSOR_U16,
    TENSOR_U32,
    TENSOR_S32,
    TENSOR_U64,
    TENSOR_S64,
    TENSOR_F16,
    TENSOR_F32,
    TENSOR_F32_FTZ,
    TENSOR_F64,
    TENSOR_BF16,
    TENSOR_U4, /* these three are Blackwell's */
    TENSOR_PADDED_U4,
    TENSOR_PADDED_U6,
    TENSOR_TYPES
} TensorType;

/* What a swizzle moves as one. */
typedef enum { ATOMS_OF_16, ATOMS_OF_32, ATOMS_OF_32_FLIPPED, ATOMS_OF_64 } SwizzleAtoms;

typedef struct {
    uint64_t address;
    uint32_t : 4;
    uint32_t last_axis : 3;
    uint32_t type : 4;
    uint32_t interleave : 2;
    uint32_t swizzle : 2; /* rows of 16 << this bytes, or none */
    uint32_t fills_with_nan : 1;
    uint32_t rounds_to_tf32 : 1;
    uint32_t : 2;
    uint32_t atoms : 2; /* a SwizzleAtoms */
    uint32_t : 11;
    uint32_t strides[TENSOR_AXES - 1]; /* of the outer axes, in TENSOR_STRIDE_UNIT */
    uint32_t stride_tops;              /* four more bits of each */
    uint32_t last_index[TENSOR_AXES];
    uint32_t steps : 24; /* three bits an axis: the step between a box's elements, less one */
    uint8_t box_last[TENSOR_AXES];
    uint8_t unused[68];
} TensorMap;

_Static_assert(sizeof(TensorMap) == 128, "the size of a CUtensorMap");

/* A copy moves whole units. Most are one element; a padded one is 16, and takes 16 bytes of shared memory. */
static inline uint32_t tensor_unit_elements(uint32_t type)
{
    return type == TENSOR_U4 ? 2 : type > TENSOR_U4 ? 16 : 1;
}

static inline uint32_t tensor_unit_bytes(uint32_t type)
{
    static const uint8_t bytes[TENSOR_TYPES] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 1, 8, 12};
    return bytes[type];
}

static inline uint32_t tensor_unit_shared_bytes(uint32_t type)
{
    return type > TENSOR_U4 ? 16 : tensor_unit_bytes(type);
}

/* Each 16 bytes of shared memory move within their row, by the number of their 128. */
static inline uint32_t swizzled(uint32_t offset, uint32_t row_bytes, uint32_t first_line)
{
    return offset ^ ((offset / 128 - first_line) * 16 & (row_bytes - 16));
}

#endif
