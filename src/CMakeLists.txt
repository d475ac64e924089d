file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS *.cl)
set(embedded_kernels "${CMAKE_CURRENT_BINARY_DIR}/generated/kernels/kernels.hpp")
add_custom_command(
    OUTPUT "${embedded_kernels}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${CMAKE_CURRENT_SOURCE_DIR}" "-DOUTPUT=${embedded_kernels}"
            -P "${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake"
    DEPENDS ${kernel_files} "${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake"
    COMMENT "Embedding the kernels"
    VERBATIM)

add_subdirectory(page)
add_subdirectory(inspect/report)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(clcoll ${sources} "${embedded_kernels}")
add_library(clcoll::clcoll ALIAS clcoll)

# Parsing Boost and the standard library anew for each small file is most of the build and of the lint. Each folder
# is one unit, which also lets tests/layers.sh see what each calls.
foreach(source IN LISTS sources)
    string(REGEX MATCH "^[a-z]+" layer ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
endforeach()

set_target_properties(clcoll PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD ${CLCOLL_UNITY_BUILD}
    UNITY_BUILD_MODE GROUP
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(clcoll PUBLIC cxx_std_20)
target_include_directories(clcoll
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
    PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}/generated")
if(NOT PROJECT_IS_TOP_LEVEL)
    # As with an installed clcoll, a user's warning flags do not apply to its headers.
    target_include_directories(clcoll SYSTEM INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
endif()
target_compile_definitions(clcoll PRIVATE CL_TARGET_OPENCL_VERSION=120 BOOST_COMPUTE_MAX_CL_VERSION=102)
# Position-independent code may otherwise inline none of its own functions.
target_compile_options(clcoll PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>")
target_link_libraries(clcoll PUBLIC Boost::headers PRIVATE OpenCL::OpenCL Zydis::Zydis Threads::Threads ${CMAKE_DL_LIBS})
include(${PROJECT_SOURCE_DIR}/cmake/Backtrace.cmake)
# Only its headers, so that users' programs need not link it.
target_link_libraries(clcoll PRIVATE "$<BUILD_INTERFACE:fmt::fmt-header-only>")
target_link_libraries(clcoll PRIVATE "$<BUILD_INTERFACE:clcoll_page>" "$<BUILD_INTERFACE:clcoll_report_scripts>")
# GCC sees an overread in every move of a boost::container::small_vector.
target_compile_options(clcoll PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>")
clcoll_check_warnings(clcoll)
