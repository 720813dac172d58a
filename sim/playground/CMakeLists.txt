# The model as WebAssembly: a project of its own, for emcmake. `make playground` builds it.
cmake_minimum_required(VERSION 3.18)
project(smsim_playground LANGUAGES C)
get_filename_component(ROOT "${PROJECT_SOURCE_DIR}/../.." ABSOLUTE)
set(LIBRARIES "" CACHE PATH "Has the sources of jansson, libzstd and xz-utils, each in a folder of that name")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O2 -ffp-contract=off)

set(jansson "${LIBRARIES}/jansson")
set(zstd "${LIBRARIES}/libzstd/lib")
set(xz "${LIBRARIES}/xz-utils/src")
file(GLOB library_sources "${jansson}/src/*.c" "${zstd}/common/*.c" "${zstd}/decompress/*.c" "${xz}/liblzma/check/crc*_small.c")
add_library(libraries STATIC ${library_sources})
target_compile_definitions(libraries PRIVATE HAVE_STDINT_H HAVE_INTTYPES_H HAVE_STDBOOL_H HAVE_SMALL)
target_compile_options(libraries PRIVATE -w)
# Jansson's settings for Android are those of any plain POSIX system.
file(CONFIGURE OUTPUT jansson_private_config.h CONTENT "")
target_include_directories(libraries SYSTEM PUBLIC "${jansson}/src" "${jansson}/android" "${zstd}" "${xz}/liblzma/api"
  PRIVATE "${PROJECT_BINARY_DIR}" "${xz}/common" "${xz}/liblzma/common")

file(GLOB_RECURSE configs CONFIGURE_DEPENDS "${ROOT}/configs/*.ini")
add_custom_command(OUTPUT builtin_configs.c DEPENDS ${configs} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${ROOT}" -DOUTPUT=builtin_configs.c -P "${ROOT}/cmake/EmbedConfigs.cmake")

set(patterns base/* isa/sass/* traces/* traces/native/* traces/listing/* traces/accelsim/*fields
  sim/model/*/* sim/engine/* sim/engine/rows/*
  sim/studies/detail/* sim/report/config_report sim/report/energy_report sim/report/evidence sim/report/findings_report sim/report/result_json
  sim/report/line_checksums sim/report/run_json sim/report/short_names sim/report/window_json)
list(TRANSFORM patterns REPLACE ".+" "${ROOT}/\\0.c")
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/base/(byte_source|text_source|installation|process|team)\\.c$")
add_library(model STATIC ${sources} builtin_configs.c)
target_include_directories(model PUBLIC "${ROOT}" "${ROOT}/sim/include")
target_link_libraries(model PUBLIC libraries)

add_executable(smsim simulate.c missing_functions.c no_helpers.c plain_text.c)
target_link_libraries(smsim PRIVATE model)
# DEFAULT_TO_CXX brings the part of the C++ runtime that demangles names. Above -O1, the linker needs Debian's own Node.js.
target_link_options(smsim PRIVATE -O1 -sDEFAULT_TO_CXX -sMODULARIZE -sEXPORT_NAME=loadModel -sENVIRONMENT=worker -sALLOW_MEMORY_GROWTH
  -sDYNAMIC_EXECUTION=0 -sEXPORTED_FUNCTIONS=_playground_simulate -sEXPORTED_RUNTIME_METHODS=ccall,FS -sTOTAL_STACK=4194304
  "--js-library=${PROJECT_SOURCE_DIR}/imports.js")
