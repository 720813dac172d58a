# What `cmake --install` and CPack take. No installed file names the prefix, so an installation can move.
include(CMakePackageConfigHelpers)
set(data "${CMAKE_INSTALL_DATADIR}/smsim")
set(cmake_files "${CMAKE_INSTALL_LIBDIR}/cmake/smsim")

# All that is installed, without the tests.
add_custom_target(product DEPENDS smsim shared_library)

install(TARGETS smsim)

install(TARGETS shared_library EXPORT smsim INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES sim/include/smsim.h sim/include/smsim_policy.h TYPE INCLUDE)
install(EXPORT smsim NAMESPACE smsim:: FILE smsimConfig.cmake DESTINATION "${cmake_files}")
write_basic_package_version_file(smsimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/smsimConfigVersion.cmake" DESTINATION "${cmake_files}")
file(RELATIVE_PATH headers_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(packaging/smsim.pc.in smsim.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/smsim.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# These keep their places in the source tree, so the manual's links and commands work there too.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md CITATION.cff LICENSE DESTINATION "${data}")
install(DIRECTORY configs docs examples kernels validate DESTINATION "${data}" USE_SOURCE_PERMISSIONS
  PATTERN record EXCLUDE PATTERN pictures.js EXCLUDE)
install(DIRECTORY traces/samples DESTINATION "${data}/traces" PATTERN record EXCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packaging/commands.roff)
file(READ packaging/commands.roff commands)
configure_file(packaging/smsim.1.in smsim.1 @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/smsim.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES packaging/smsim.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME smsim)
# Debian's zsh looks in the second under /usr, and in the first under /usr/local.
foreach(folder site-functions vendor-completions)
  install(FILES packaging/smsim.zsh DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${folder}" RENAME _smsim)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The smsim project")
set(CPACK_PACKAGE_DESCRIPTION "It replays the SASS of real kernels through a model of a GPU, and says how many
cycles they take and where each cycle went. It needs no GPU. Running CUDA
programs needs NVIDIA's CUDA 12 or 13 tools and g++; replaying traces does not.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# cuBLAS's stand-in opens it when it is first needed, so dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/runtime")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS g++)
include(CPack)
