#include "isa/exec/tensor_map.h"
#include "sim/cuda/requests/status.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    FIRST_TF32_TYPE = 11,
    FIRST_PACKED_TYPE = 13,
    WIDEST_SWIZZLE = 3,
    LAST_SWIZZLE = 6,
    LONGEST_STEP = 8,
    ALIGNMENT = 16
};

/* NVIDIA's driver returns only a status, which leaves the user a dozen rules to guess from. So this names the
 * rule. */
static CudaStatus refuse(const char *rule)
{
    fprintf(stderr, "smsim: a tensor map was refused: %s\n", rule);
    return CUDA_INVALID_VALUE;
}

CudaStatus cuTensorMapReplaceAddress(TensorMap *map, void *address)
{
    if (!map || !address || (uintptr_t)address % ALIGNMENT)
        return refuse("its address must be a multiple of 16, and not null");
    map->address = (uintptr_t)address;
    return CUDA_SUCCESS;
}

static CudaStatus encode_axis(TensorMap *map, uint32_t axis, uint64_t size, uint64_t stride, uint32_t box,
                              uint32_t step)
{
    if (size - 1 > UINT32_MAX || box - 1 >= LARGEST_BOX || step - 1 >= LONGEST_STEP)
        return refuse("on each axis the size is 1 to 2^32, the box 1 to 256 and the element stride 1 to 8");
    if (stride % TENSOR_STRIDE_UNIT || stride >> 40)
        return refuse("each stride must be a multiple of 16 bytes, below 2^40");
    map->last_index[axis] = (uint32_t)(size - 1);
    map->box_last[axis] = (uint8_t)(box - 1);
    map->steps = (map->steps | (step - 1) << 3 * axis) & 0xffffff;
    if (axis) {
        map->strides[axis - 1] = (uint32_t)(stride / TENSOR_STRIDE_UNIT);
        map->stride_tops |= (uint32_t)(stride / TENSOR_STRIDE_UNIT >> 32) << 4 * (axis - 1);
    }
    return CUDA_SUCCESS;
}

CudaStatus cuTensorMapEncodeTiled(TensorMap *map, unsigned type, uint32_t axes, void *address,
                                  const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                                  const uint32_t *steps, unsigned interleave, unsigned swizzle,
                                  unsigned promotion, unsigned fill)
{
    /* By CUtensorMapDataType. */
    static const uint8_t types[] = {TENSOR_U8,      TENSOR_U16,  TENSOR_U32,       TENSOR_S32,
                                    TENSOR_U64,     TENSOR_S64,  TENSOR_F16,       TENSOR_F32,
                                    TENSOR_F64,     TENSOR_BF16, TENSOR_F32_FTZ,   TENSOR_F32,
                                    TENSOR_F32_FTZ, TENSOR_U4,   TENSOR_PADDED_U4, TENSOR_PADDED_U6};
    if (!map || !sizes || !box || !steps || (axes > 1 && !strides) || axes - 1 >= TENSOR_AXES)
        return refuse("it needs 1 to 5 axes, and no null pointers");
    if (type >= sizeof types || interleave > 2 || swizzle > LAST_SWIZZLE || promotion > 3 ||
        fill > (types[type] >= TENSOR_F16 && type < FIRST_PACKED_TYPE))
        return refuse("its type, interleave, swizzle, promotion or fill is not one that a GPU has for it");
    uint32_t unit = tensor_unit_elements(types[type]);
    if (sizes[0] % unit || box[0] % unit)
        return refuse(
            "a row of four-bit or six-bit numbers must have whole groups of 2, or of 16 if they are padded");
    /* The swizzles after the widest are as wide, and move more than 16 bytes as one. */
    unsigned atoms = swizzle > WIDEST_SWIZZLE ? swizzle - WIDEST_SWIZZLE : ATOMS_OF_16;
    swizzle -= atoms;
    uint64_t row_bytes = (uint64_t)box[0] / unit * tensor_unit_shared_bytes(types[type]);
    if (!interleave && (row_bytes % ALIGNMENT || (swizzle && row_bytes > 16U << swizzle)))
        return refuse("its box's rows must be a multiple of 16 bytes, and no wider than its swizzle");
    *map = (TensorMap){.last_axis = (axes - 1) & 7,
                       .type = types[type] & 15U,
                       .interleave = interleave & 3,
                       .swizzle = swizzle & 3,
                       .fills_with_nan = fill & 1,
                       .rounds_to_tf32 = type >= FIRST_TF32_TYPE && type < FIRST_PACKED_TYPE,
                       .atoms = atoms & 3};
    CudaStatus status = CUDA_SUCCESS;
    for (uint32_t axis = 0; axis < axes && !status; axis++)
        status = encode_axis(map, axis, sizes[axis], axis ? strides[axis - 1] : 0, box[axis], steps[axis]);
    return status ? status : cuTensorMapReplaceAddress(map, address);
}
