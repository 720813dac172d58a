# What a simulated program loads in place of NVIDIA's libraries. They run in that program, so they have no sanitizer.
function(set_stand_in_flags target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -fno-sanitize=all -Wpedantic -Wconversion -Wno-missing-prototypes)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
endfunction()

function(add_stand_in target file_name)
  add_library(${target} SHARED ${ARGN})
  set_stand_in_flags(${target})
  target_link_options(${target} PRIVATE -fno-sanitize=all "LINKER:-Bsymbolic,-z,defs")
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file_name} SUFFIX ""
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/runtime")
  add_dependencies(smsim ${target})
  install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/smsim/runtime")
endfunction()

# Shows only the symbols that match the patterns, under a version's name unless that is "".
function(export_only target version patterns)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  file(CONFIGURE OUTPUT "${script}" CONTENT "${version} { global: ${patterns}; local: *; };\n")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
endfunction()

file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS driver/*.c)
add_stand_in(cuda libcuda.so.1 ${driver_sources} "${PROJECT_SOURCE_DIR}/isa/cubin/image.c")
# It is preloaded, and so also takes the place of the C library's clocks, sleeps and waits with a deadline.
export_only(cuda "" "cu[A-Z]*; smsim_*; clock*; time; timespec_get; gettimeofday; *sleep; sched_yield; syscall; pthread_*; sem_*")

file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
foreach(release 12 13)
  add_stand_in(cudart${release} libcudart.so.${release} ${runtime_sources})
  export_only(cudart${release} libcudart.so.${release} "cuda*; __cuda*")
  target_compile_definitions(cudart${release} PRIVATE CUDA_RELEASE=${release})
  target_link_libraries(cudart${release} PRIVATE cuda)
endforeach()

add_subdirectory(loader)
add_subdirectory(libraries)
