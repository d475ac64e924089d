set(environment
    "CLCOLL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
    "CXX=${CMAKE_CXX_COMPILER}"
    "CXXFLAGS=${CMAKE_CXX_FLAGS}"
    ${mpi_test_environment})

function(clcoll_add_install_test name)
    add_test(NAME install.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
        ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} $<CONFIG> ${CMAKE_INSTALL_LIBDIR} ${PROJECT_VERSION})
    set_tests_properties(install.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

clcoll_add_install_test(consumers)
clcoll_add_install_test(subdirectory)

find_package(Git QUIET)
if(Git_FOUND)
    clcoll_add_install_test(fetched)
else()
    clcoll_add_skipped_test(install.fetched "git was not found")
endif()

find_program(CLCOLL_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(CLCOLL_DPKG_SHLIBDEPS)
    clcoll_add_install_test(deb)
else()
    clcoll_add_skipped_test(install.deb "dpkg-shlibdeps (dpkg-dev) was not found")
endif()

# Never built here: it gives the linter compile commands for the consumer.
add_library(clcoll_consumer_source OBJECT EXCLUDE_FROM_ALL consumer/handles.cpp consumer/main.cpp)
target_link_libraries(clcoll_consumer_source PRIVATE clcoll::clcoll OpenCL::OpenCL)
if(CLCOLL_MPI)
    target_sources(clcoll_consumer_source PRIVATE consumer/ranks.cpp)
    target_link_libraries(clcoll_consumer_source PRIVATE clcoll::mpi)
endif()
if(CLCOLL_FFT)
    target_sources(clcoll_consumer_source PRIVATE consumer/spectrum.cpp)
endif()
set_property(TARGET clcoll_consumer_source PROPERTY UNITY_BUILD OFF)
