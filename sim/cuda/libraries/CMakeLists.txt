# cuBLAS, cuBLASLt, cuRAND and NVML. Their releases differ only in version.c.
function(add_library_objects target)
  add_library(${target} OBJECT ${ARGN})
  set_stand_in_flags(${target})
endfunction()

# The routines are built twice: with sizes of 32 bits, and as the _64 forms.
set(routines blas_copies.c blas_gemm.c blas_matrices.c blas_triangles.c blas_vectors.c)
add_library_objects(library_calls calls.c)
add_library_objects(blas_common blas_types.c)
add_library_objects(blas_routines ${routines} blas_factors.c blas_handle.c blas_legacy.c blas_unsupported.c)
add_library_objects(blas_wide_routines ${routines})
target_compile_definitions(blas_wide_routines PRIVATE HAS_WIDE_SIZES)
set_target_properties(blas_wide_routines PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library_objects(lt_routines lt_algorithms.c lt_descriptors.c lt_library.c lt_matmul.c lt_unsupported.c)

function(add_closed_library name release patterns)
  add_stand_in(${name}${release} lib${name}.so.${release} ${ARGN})
  export_only(${name}${release} lib${name}.so.${release} "${patterns}")
  target_compile_definitions(${name}${release} PRIVATE CUDA_RELEASE=${release})
  target_link_libraries(${name}${release} PRIVATE library_calls cuda m)
endfunction()

foreach(release 12 13)
  add_closed_library(cublas ${release} "cublas[!L]*; cublasLogger*" version.c)
  target_link_libraries(cublas${release} PRIVATE blas_common blas_routines blas_wide_routines)
  add_closed_library(cublasLt ${release} "cublasLt*" version.c)
  target_link_libraries(cublasLt${release} PRIVATE blas_common lt_routines)
endforeach()
add_closed_library(curand 10 "curand*" curand.c curand_tables.c ../stand_ins/random.c ../stand_ins/generators.c)

add_stand_in(nvml libnvidia-ml.so.1 nvml.c nvml_unsupported.c)
export_only(nvml "" "nvml*")
target_link_libraries(nvml PRIVATE cuda)
