# Each file in targets/ is one libFuzzer program, fuzz_NAME. Every build compiles them, so that they get the warnings and
# the linter; only Clang's sanitizer build can link them.
file(GLOB target_sources CONFIGURE_DEPENDS targets/*.c)
add_library(fuzz_harness STATIC harness.c ../support/smt_frames.c)
target_link_libraries(fuzz_harness PUBLIC smsim_report)

if(NOT (SMSIM_SANITIZE AND CMAKE_C_COMPILER_ID MATCHES "Clang"))
  add_library(fuzz_targets OBJECT ${target_sources})
  target_link_libraries(fuzz_targets PRIVATE fuzz_harness)
  return()
endif()

# Only what reads input reports its coverage, as the model would be several times slower for the tests of this build.
set(parsers
  isa/cubin/*.c isa/sass/*.c base/byte_source.c base/csv.c base/json_reader.c base/line_reader.c
  base/text_source.c sim/model/config/*.c sim/cuda/device/linkage.c sim/model/stats/difference.c sim/model/stats/line_pairs.c
  sim/model/stats/result_file.c sim/studies/sweep/plan*.c sim/studies/validate/figures.c sim/studies/validate/kernel_names.c
  sim/studies/validate/profile*.c traces/accelsim/*.c
  traces/listing/*.c traces/mbarrier_replay.c traces/native/*.c)
list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/")
file(GLOB_RECURSE parser_sources CONFIGURE_DEPENDS ${parsers})
set_source_files_properties(${parser_sources} TARGET_DIRECTORY smsim PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers DEPENDS smsim)
foreach(source ${target_sources})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(fuzz_${name} "${source}")
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
