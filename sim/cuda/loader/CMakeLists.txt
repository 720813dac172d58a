file(GLOB auditor_sources CONFIGURE_DEPENDS *.c)
add_stand_in(auditor libsmsim_auditor.so ${auditor_sources})
export_only(auditor "" "la_*")
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
target_link_libraries(auditor PRIVATE PkgConfig::ELF ${CMAKE_DL_LIBS})

add_stand_in(nvtx libnvToolsExt.so.1 nvtx/nvtx.c)
export_only(nvtx libnvToolsExt.so.1 "nvtx[A-Z]*; InitializeInjectionNvtx2")
target_link_libraries(nvtx PRIVATE cuda)

foreach(module sitecustomize.py _smsim_benchmarks.py _smsim_tools.py)
  configure_file(python/${module} "${CMAKE_BINARY_DIR}/runtime/python/${module}" COPYONLY)
  install(FILES python/${module} DESTINATION "${CMAKE_INSTALL_LIBDIR}/smsim/runtime/python")
endforeach()
