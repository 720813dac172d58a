cmake_minimum_required(VERSION 3.18)
file(STRINGS sim/include/smsim.h version_line REGEX "define SMSIM_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sim/include/smsim.h)
project(smsim VERSION ${version} DESCRIPTION "A cycle-approximate simulator of NVIDIA GPUs" LANGUAGES C)
include(GNUInstallDirs)

option(SMSIM_WERROR "Treat compiler warnings as errors" OFF)
option(SMSIM_WIDE_VECTORS "On x86-64, build the opcodes for AVX2 and AVX-512 too" ON)
option(SMSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# Fused multiply-adds would make cycle counts depend on the host's instruction set.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)
# Line tables serve profilers and stack traces. Tracking variables too would slow the build.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-g1>)
# Pairing up scalar code makes the issue loop longer. Loops are still vectorised.
add_compile_options(-fno-tree-slp-vectorize)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # GCC would clear a warp's state with a string instruction, which takes longer to start than memset takes.
  add_compile_options(-mstringop-strategy=libcall)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(SMSIM_WERROR)
  add_compile_options(-Werror)
endif()
if(SMSIM_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # Clang takes NULL + 0, the end of an empty array, for an overflow. Its check has no finer switch.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
  add_link_options(-fsanitize=address,undefined)
endif()

include(CheckIPOSupported)
check_ipo_supported(RESULT has_lto)
if(has_lto)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET zlib liblzma liblz4 libzstd libelf jansson icu-uc)

function(embed_files output script)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  add_custom_command(
    OUTPUT ${output}
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DOUTPUT=${output} -P "${PROJECT_SOURCE_DIR}/${script}"
    DEPENDS ${files} ${script} cmake/FileAsArray.cmake
    VERBATIM)
endfunction()
embed_files(builtin_configs.c cmake/EmbedConfigs.cmake configs/*.ini)
embed_files(stand_in_sources.c cmake/EmbedStandIns.cmake kernels/stand_ins/*)
embed_files(public_headers.c cmake/EmbedHeaders.cmake sim/include/*.h)
embed_files(web_files.c cmake/EmbedWeb.cmake sim/report/web/*.js sim/report/web/*.css sim/report/web/*.html)

include(cmake/Layers.cmake)

file(RELATIVE_PATH libraries_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH data_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/smsim")
set_source_files_properties(base/installation.c PROPERTIES COMPILE_DEFINITIONS
  "LIBRARIES_FROM_PROGRAM=\"${libraries_from_program}\";DATA_FROM_PROGRAM=\"${data_from_program}\"")

file(GLOB cli_sources CONFIGURE_DEPENDS sim/cli/*.c)
add_executable(smsim ${cli_sources})
target_link_libraries(smsim PRIVATE smsim_report)

# For everyone else. A shared library has had its link-time optimisation, so any compiler can use it, and it shows
# none of the names that are not in smsim.h.
add_library(shared_library SHARED ${layer_objects})
target_include_directories(shared_library INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sim/include>")
target_link_libraries(shared_library PRIVATE smsim_report)
target_link_options(shared_library PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/packaging/libsmsim.map")
set_target_properties(shared_library PROPERTIES OUTPUT_NAME smsim EXPORT_NAME smsim LINKER_LANGUAGE C
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(example_scheduler examples/scheduler.c)
target_link_libraries(example_scheduler PRIVATE shared_library)

# `--plugin` builds these when it needs them; here they get the warnings and the linter.
file(GLOB example_plugins CONFIGURE_DEPENDS examples/*.c)
list(FILTER example_plugins EXCLUDE REGEX "/scheduler.c$")
add_library(example_plugins OBJECT ${example_plugins})
target_include_directories(example_plugins PRIVATE sim/include)

# The measurement kit builds this for itself; here it gets the warnings and the linter.
add_executable(hash_kernels validate/kit/hash_kernels.c)

# `make playground` builds these as WebAssembly; here they get the warnings and the linter.
file(GLOB playground_sources CONFIGURE_DEPENDS sim/playground/*.c)
add_library(playground_objects OBJECT ${playground_sources})
target_link_libraries(playground_objects PRIVATE smsim_report)

add_subdirectory(sim/cuda)

foreach(target smsim hash_kernels example_scheduler example_plugins playground_objects)
  target_compile_options(${target} PRIVATE -Wpedantic -Wconversion)
endforeach()

include(packaging/Install.cmake)

pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
if(CRITERION_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
