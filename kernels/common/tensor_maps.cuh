// The host's side of tensor copies.
#pragma once

#include "device.cuh"

#include <cuda.h>

// Of a matrix that is stored by rows.
template <class T>
CUtensorMap map_of_boxes(T *matrix, cuuint64_t columns, cuuint64_t rows, cuuint32_t box_columns,
                         cuuint32_t box_rows, CUtensorMapSwizzle swizzle)
{
    void *entry = nullptr;
#if CUDART_VERSION >= 12050
    CUDA(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000, cudaEnableDefault,
                                          nullptr));
#else
    CUDA(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &entry, cudaEnableDefault, nullptr));
#endif
    const cuuint64_t sizes[] = {columns, rows}, strides[] = {columns * sizeof(T)};
    const cuuint32_t box[] = {box_columns, box_rows}, steps[] = {1, 1};
    CUtensorMap map;
    if (!entry || ((decltype(cuTensorMapEncodeTiled) *)entry)(
                      &map, sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT32,
                      2, matrix, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
        CUDA(cudaErrorNotSupported);
    return map;
}
