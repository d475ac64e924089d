option(CLCOLL_REQUIRE_OCLGRIND "Fail if the tests cannot run under Oclgrind" OFF)

find_library(OCLGRIND_LIBRARY oclgrind)
find_library(OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
find_path(OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)

if(NOT (OCLGRIND_LIBRARY AND OCLGRIND_ICD AND OCLGRIND_INCLUDE_DIR))
    if(CLCOLL_REQUIRE_OCLGRIND)
        message(FATAL_ERROR "Oclgrind not found: install oclgrind and liboclgrind-dev")
    endif()
    clcoll_add_skipped_test(oclgrind "Oclgrind (oclgrind, liboclgrind-dev) was not found")
    return()
endif()

add_library(clcoll_oclgrind_plugin MODULE plugin.cpp)
target_compile_features(clcoll_oclgrind_plugin PRIVATE cxx_std_20)
target_compile_options(clcoll_oclgrind_plugin PRIVATE -fno-rtti) # As Oclgrind is built.
target_include_directories(clcoll_oclgrind_plugin SYSTEM PRIVATE ${OCLGRIND_INCLUDE_DIR})
target_link_libraries(clcoll_oclgrind_plugin PRIVATE ${OCLGRIND_LIBRARY} OpenCL::OpenCL)
# Oclgrind unloads plugins with each context, and the one instance must outlive them.
target_link_options(clcoll_oclgrind_plugin PRIVATE LINKER:-z,nodelete)

add_library(clcoll_oclgrind_late_calls MODULE late_calls.cpp)
target_compile_features(clcoll_oclgrind_late_calls PRIVATE cxx_std_20)
target_link_libraries(clcoll_oclgrind_late_calls PRIVATE ${CMAKE_DL_LIBS})

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/vendors/oclgrind.icd "${OCLGRIND_ICD}\n")
set(simulator
    OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors
    LD_PRELOAD=$<TARGET_FILE:clcoll_oclgrind_late_calls>
    CLCOLL_DEVICE=Oclgrind)
set(simulator ${simulator} PARENT_SCOPE)
set(environment ${simulator} OCLGRIND_PLUGINS=$<TARGET_FILE:clcoll_oclgrind_plugin> OCLGRIND_DATA_RACES=1)
clcoll_add_suite(oclgrind skeletons "[oclgrind],[kernels][skeletons]" ${environment})
clcoll_add_suite(oclgrind operations
    "[oclgrind],[kernels]~[skeletons]~[algorithms]~[random_functions]~[random_pipelines]" ${environment})
# Cases tagged [simulated] need the simulator's checks, but are not worth a posing CPU's builds.
clcoll_add_suite(oclgrind algorithms "[oclgrind],[kernels][algorithms],[simulated]" ${environment})

set(only_in CONFIGURATIONS full)
if(range-v3_FOUND)
    clcoll_add_suite(oclgrind random "[oclgrind],[random_functions],[random_pipelines]" ${environment})
endif()
