file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.c)
list(FILTER test_sources EXCLUDE REGEX "/tests/fuzz/")
add_executable(smsim_tests ${test_sources})
target_link_libraries(smsim_tests PRIVATE smsim_report PkgConfig::CRITERION)
target_compile_definitions(smsim_tests PRIVATE
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "SCRATCH_DIR=\"${CMAKE_CURRENT_BINARY_DIR}/scratch\""
  "RUNTIME_FOLDER=\"${CMAKE_BINARY_DIR}/runtime\""
  "EXAMPLE_SCHEDULER=\"$<TARGET_FILE:example_scheduler>\""
  "IS_SANITIZED=$<BOOL:${SMSIM_SANITIZE}>"
  "SMSIM_PROGRAM=\"$<TARGET_FILE:smsim>\"")
# Only these know the build's layout.
set_property(SOURCE cli/help.c docs/manual.c install/installed.c PROPERTY COMPILE_DEFINITIONS
  "BUILD_DIR=\"${CMAKE_BINARY_DIR}\"" "INSTALL_LIBDIR=\"${CMAKE_INSTALL_LIBDIR}\"")
# Criterion's macros trip the first two; tests leave most fields of a Run to their defaults.
target_compile_options(smsim_tests PRIVATE -Wno-missing-prototypes -Wno-shadow -Wno-missing-field-initializers)
# The tests themselves need no speed, and build sooner without it.
target_compile_options(smsim_tests PRIVATE -fno-lto -O1)
add_dependencies(smsim_tests smsim example_scheduler)
# A test that runs a program through the library looks for the stand-ins beside itself.
file(CREATE_LINK ../runtime "${CMAKE_CURRENT_BINARY_DIR}/runtime" SYMBOLIC)

add_test(NAME smsim_tests COMMAND smsim_tests)

add_subdirectory(fuzz)
