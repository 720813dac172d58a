# The layers of docs/architecture.md, from the bottom up. Each is a static library that links only those below it.

# add_layer(NAME [HOT] FOLDERS folder... [GENERATED file...] [USES target...]) makes smsim_NAME.
# A HOT layer runs for each simulated instruction, and gets link-time optimisation. Each program that links it then
# compiles it again, so the other layers go without.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer HOT "" "FOLDERS;GENERATED;USES")
  list(TRANSFORM layer_FOLDERS APPEND "/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${layer_FOLDERS})
  add_library(smsim_${name} STATIC ${sources} ${layer_GENERATED})
  target_link_libraries(smsim_${name} PUBLIC ${layer_USES})
  target_compile_options(smsim_${name} PRIVATE -Wpedantic -Wconversion)
  if(NOT layer_HOT)
    set_target_properties(smsim_${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
    target_compile_options(smsim_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
  set(layer_objects ${layer_objects} $<TARGET_OBJECTS:smsim_${name}> PARENT_SCOPE)
endfunction()

# supc++ is the part of the C++ runtime that demangles names.
add_layer(base HOT FOLDERS base USES PkgConfig::LIBRARIES Threads::Threads supc++ m ${CMAKE_DL_LIBS})
target_include_directories(smsim_base PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/sim/include")

add_layer(isa FOLDERS isa/sass isa/cubin USES smsim_base)
add_layer(streams HOT FOLDERS traces USES smsim_isa)
add_layer(rows HOT FOLDERS sim/engine/rows USES smsim_base)
add_layer(model HOT FOLDERS sim/model/* GENERATED builtin_configs.c USES smsim_streams smsim_rows)
add_layer(engine HOT FOLDERS sim/engine sim/engine/sampling USES smsim_model)
add_layer(trace_files HOT FOLDERS traces/accelsim traces/native traces/listing traces/input USES smsim_streams)
add_layer(executor HOT FOLDERS isa/exec isa/exec/ops isa/exec/check traces/live USES smsim_trace_files)
add_layer(device FOLDERS sim/cuda sim/cuda/stand_ins sim/cuda/device GENERATED stand_in_sources.c
  USES smsim_executor smsim_engine)
add_layer(runs FOLDERS sim GENERATED public_headers.c USES smsim_device)
add_layer(studies FOLDERS sim/studies/* USES smsim_runs)
add_layer(report FOLDERS sim/report GENERATED web_files.c USES smsim_studies)

file(GLOB opcode_sources CONFIGURE_DEPENDS isa/exec/ops/*.c)
# Without errno and floating-point traps to keep, the loops over lanes vectorise.
set_source_files_properties(${opcode_sources} PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-ftree-slp-vectorize")

if(SMSIM_WIDE_VECTORS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(isa/exec/decoder.c PROPERTIES COMPILE_DEFINITIONS HAS_WIDE_VECTORS)

  # add_opcode_build(NAME FLAGS flag... SOURCES file...) builds the opcodes again for wider vectors.
  function(add_opcode_build name)
    cmake_parse_arguments(PARSE_ARGV 1 build "" "" "FLAGS;SOURCES")
    string(TOUPPER ${name} upper_name)
    add_library(opcodes_${name} OBJECT ${build_SOURCES})
    target_include_directories(opcodes_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_compile_definitions(opcodes_${name} PRIVATE SMSIM_FOR_${upper_name})
    target_compile_options(opcodes_${name} PRIVATE -Wpedantic -Wconversion -mavx2 -mfma -mf16c -mbmi -mbmi2 ${build_FLAGS})
    set_target_properties(opcodes_${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF EXPORT_COMPILE_COMMANDS OFF)
    target_sources(smsim_executor PRIVATE $<TARGET_OBJECTS:opcodes_${name}>)
  endfunction()

  add_opcode_build(avx2 SOURCES ${opcode_sources})
  list(FILTER opcode_sources EXCLUDE REGEX "/(carry|fields|locks|video)\\.c$")
  add_opcode_build(avx512 FLAGS -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512 SOURCES ${opcode_sources})
endif()
