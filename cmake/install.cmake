# The shared library, which holds all that it needs of CUDA, and its CMake and pkg-config packages.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(warpfold_shared SHARED $<TARGET_OBJECTS:warpfold>)
# It holds its own helpers from libgcc.a, since nvcc may link a caller with an older GCC, which lacks some.
target_link_libraries(warpfold_shared PRIVATE $<TARGET_PROPERTY:warpfold,LINK_LIBRARIES> gcc)
target_link_options(warpfold_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                                            LINKER:--no-undefined)
target_include_directories(warpfold_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(warpfold_shared INTERFACE cxx_std_17)
set_target_properties(warpfold_shared PROPERTIES
  OUTPUT_NAME warpfold
  EXPORT_NAME warpfold
  LINKER_LANGUAGE CXX
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

install(TARGETS warpfold_shared EXPORT warpfold)
install(DIRECTORY include/warpfold TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/warpfold)
install(EXPORT warpfold FILE warpfold-config.cmake NAMESPACE warpfold:: DESTINATION ${package_folder})
write_basic_package_version_file(warpfold-config-version.cmake COMPATIBILITY SameMinorVersion)

# The paths are relative to the file, so the tree may be installed under any prefix, or moved.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/warpfold.pc.in warpfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/warpfold-config-version.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/warpfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
