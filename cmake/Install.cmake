# What `cmake --install` puts down: the library, its headers, clcoll-info, a CMake package and clcoll.pc.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/clcoll)
set(pkg_config_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
get_target_property(library_type clcoll TYPE)

install(TARGETS clcoll EXPORT clcoll_targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/clcoll TYPE INCLUDE)
install(EXPORT clcoll_targets NAMESPACE clcoll:: FILE clcollTargets.cmake DESTINATION ${package_dir})

# Each has an export of its own, so that only those who ask for it need what it needs.
foreach(component mpi fft)
    if(NOT TARGET clcoll_${component})
        continue()
    endif()
    if(library_type STREQUAL "SHARED_LIBRARY")
        set_property(TARGET clcoll_${component} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
    endif()
    install(TARGETS clcoll_${component} EXPORT clcoll_${component}_targets)
    install(EXPORT clcoll_${component}_targets NAMESPACE clcoll:: DESTINATION ${package_dir})
endforeach()

if(CLCOLL_BUILD_TOOLS)
    if(library_type STREQUAL "SHARED_LIBRARY")
        file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
        set_property(TARGET clcoll-info APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
    endif()
    install(TARGETS clcoll-info)
endif()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/clcollConfig.cmake.in clcollConfig.cmake
    INSTALL_DESTINATION ${package_dir})
# Before 1.0, a new minor version may change the interface.
write_basic_package_version_file(clcollConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/clcollConfig.cmake ${PROJECT_BINARY_DIR}/clcollConfigVersion.cmake
    DESTINATION ${package_dir})

# clcoll.pc names folders relative to itself, so that the prefix can move.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
get_target_property(pc_boost_includedir Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
cmake_path(GET OpenCL_LIBRARY PARENT_PATH opencl_libdir)
set(link_dependencies "-L${opencl_libdir} -lOpenCL -lZydis -pthread")
# A static library's dependencies are public, so that linking works without `--static`.
if(library_type STREQUAL "STATIC_LIBRARY")
    set(pc_public_libs ${link_dependencies})
else()
    set(pc_private_libs ${link_dependencies})
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/clcoll.pc.in clcoll.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/clcoll.pc DESTINATION ${pkg_config_dir})
