# `cmake --install`: the command, the libraries, the public headers, and the files for find_package(ranvier).
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ranvier)

# CUDA's runtime is seldom on the system's search path.
set_target_properties(ranvier_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ranvier_command)
install(TARGETS ranvier ranvier_kernels EXPORT ranvier INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY host/include/ranvier TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT ranvier NAMESPACE ranvier:: FILE ranvier-targets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/ranvier-config.cmake.in ranvier-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(ranvier-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ranvier-config.cmake ${PROJECT_BINARY_DIR}/ranvier-config-version.cmake
  DESTINATION ${package_folder})
