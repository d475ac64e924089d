find_program(CLCOLL_CTAGS NAMES ctags-universal universal-ctags uctags)
if(CLCOLL_CTAGS)
    add_test(NAME manual.reference COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check_reference.sh
        ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} ${CLCOLL_CTAGS})
else()
    clcoll_add_skipped_test(manual.reference "Universal Ctags (universal-ctags) was not found")
endif()

add_executable(clcoll_manual main.cpp)
target_include_directories(clcoll_manual PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(clcoll_manual PRIVATE CL_TARGET_OPENCL_VERSION=120 BOOST_COMPUTE_MAX_CL_VERSION=102)
target_compile_options(clcoll_manual PRIVATE -O0 -Wno-unused-result)
target_link_libraries(clcoll_manual PRIVATE clcoll::clcoll OpenCL::OpenCL)
# The lint's build reads only main.cpp.
if(CMAKE_UNITY_BUILD)
    return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
if(CLCOLL_FFT)
    target_link_libraries(clcoll_manual PRIVATE clcoll::fft)
else()
    list(FILTER pages EXCLUDE REGEX "/fft\\.md$")
endif()
# An edit that moves no snippet leaves the source as it is, and so compiles nothing.
add_custom_command(
    OUTPUT snippets.stamp
    BYPRODUCTS snippets.cpp
    COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk ${pages} > snippets.draft
    COMMAND ${CMAKE_COMMAND} -E copy_if_different snippets.draft snippets.cpp
    COMMAND ${CMAKE_COMMAND} -E touch snippets.stamp
    DEPENDS extract.awk ${pages}
    COMMENT "Extracting the manual's snippets"
    VERBATIM)
target_sources(clcoll_manual PRIVATE snippets.stamp snippets.cpp)

# Runs the snippets of one place. Further arguments are environment variables.
function(clcoll_add_snippets place)
    add_test(NAME manual.${place} COMMAND ${launcher} $<TARGET_FILE:clcoll_manual> ${place})
    set(environment CLCOLL_CACHE_DIR=${caches}/clcoll POCL_CACHE_DIR=${caches}/pocl ${ARGN})
    set_tests_properties(manual.${place} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

clcoll_add_snippets(device)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/no_vendors)
clcoll_add_snippets(no_platform OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no_vendors)
set_property(TEST manual.no_platform PROPERTY ENVIRONMENT_MODIFICATION OCL_ICD_FILENAMES=unset:)
if(simulator)
    clcoll_add_snippets(simulator ${simulator})
endif()
if(CLCOLL_MPI)
    target_compile_definitions(clcoll_manual PRIVATE TEST_HAS_MPI)
    target_link_libraries(clcoll_manual PRIVATE clcoll::mpi)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2)
    clcoll_add_snippets(two_ranks ${mpi_test_environment} ${simulator})
endif()
