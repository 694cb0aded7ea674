# Installation. Every installed file finds the others by a relative path, so a prefix can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS ptxx EXPORT ptxx INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(folder IN LISTS ptxx_include_folders)
  install(DIRECTORY ${folder}/ptxx TYPE INCLUDE)
endforeach()

if(TARGET ptxx_cli)
  file(RELATIVE_PATH command_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(ptxx_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${command_to_library}")
  install(TARGETS ptxx_cli)
endif()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ptxx)
get_target_property(library_type ptxx TYPE)
configure_file(cmake/ptxx-config.cmake.in ptxx-config.cmake @ONLY)
write_basic_package_version_file(ptxx-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT ptxx NAMESPACE ptxx:: FILE ptxx-targets.cmake DESTINATION ${config_folder})
install(FILES ${PROJECT_BINARY_DIR}/ptxx-config.cmake ${PROJECT_BINARY_DIR}/ptxx-config-version.cmake
        DESTINATION ${config_folder})

# A plain `pkg-config --libs` leaves private dependencies out, and a static library cannot be linked without them.
if(library_type STREQUAL STATIC_LIBRARY)
  set(pc_requires "Requires: fmt >= 9")
  set(pc_libraries "-pthread -ldl")
endif()
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ptxx.pc.in ptxx.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ptxx.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
