find_package(Catch2 REQUIRED)
find_package(range-v3 QUIET)

# These loop over millions of elements on the host. The others spend their time compiling, so are not optimised.
set(optimised_sources skeletons_test.cpp)
if(range-v3_FOUND)
    list(APPEND optimised_sources random_functions_test.cpp random_pipelines_test.cpp)
else()
    clcoll_add_skipped_test(default.range_v3_cases "range-v3 (librange-v3-dev) was not found")
endif()

add_library(clcoll_test_support OBJECT support/main.cpp support/profile.cpp support/ranks.cpp support/subprocess.cpp)
target_include_directories(clcoll_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(clcoll_test_support PUBLIC CL_TARGET_OPENCL_VERSION=120 BOOST_COMPUTE_MAX_CL_VERSION=102)
target_compile_options(clcoll_test_support PUBLIC -O0 -Wall -Wextra)
target_link_libraries(clcoll_test_support PUBLIC clcoll::clcoll Catch2::Catch2 OpenCL::OpenCL Threads::Threads
    fmt::fmt-header-only)
set_target_properties(clcoll_test_support PROPERTIES UNITY_BUILD ${CLCOLL_UNITY_BUILD})

add_executable(clcoll_tests
    access_log_test.cpp
    aggregates_test.cpp
    algorithm_faults_test.cpp
    algorithm_limits_test.cpp
    arrays_test.cpp
    arrow_test.cpp
    atomics_test.cpp
    axis_folds_test.cpp
    bits_test.cpp
    chains_test.cpp
    comparators_test.cpp
    compiled_functions_test.cpp
    concurrency_test.cpp
    context_test.cpp
    division_test.cpp
    draws_test.cpp
    drop_ins_test.cpp
    elements_test.cpp
    expressions_test.cpp
    extreme_floats_test.cpp
    faults_test.cpp
    functions_test.cpp
    fuse_test.cpp
    fusion_test.cpp
    grouping_test.cpp
    handwritten_test.cpp
    host_algorithms_test.cpp
    host_containers_test.cpp
    host_structs_test.cpp
    iterate_on_device_test.cpp
    iterate_test.cpp
    joins_test.cpp
    limits_test.cpp
    lines_test.cpp
    loop_faults_test.cpp
    loops_test.cpp
    math_test.cpp
    matmul_test.cpp
    modest_devices_test.cpp
    monoid_test.cpp
    neighbours_test.cpp
    operators_test.cpp
    order_statistics_test.cpp
    overlaps_test.cpp
    own_operators_test.cpp
    parallel_for_test.cpp
    parts_test.cpp
    private_places_test.cpp
    process_test.cpp
    random_indices_test.cpp
    random_programs_test.cpp
    random_shapes_test.cpp
    ranges_test.cpp
    reductions_test.cpp
    references_test.cpp
    row_kernels_test.cpp
    scans_test.cpp
    scheduler_test.cpp
    segments_test.cpp
    selections_test.cpp
    shapes_test.cpp
    shared_updates_test.cpp
    sharing_test.cpp
    short_floats_test.cpp
    side_effects_test.cpp
    small_calls_test.cpp
    sorts_test.cpp
    sparse_test.cpp
    steady_scans_test.cpp
    stencils_test.cpp
    store_paths_test.cpp
    streaming_test.cpp
    struct_fields_test.cpp
    timeline_test.cpp
    variance_test.cpp
    views_test.cpp
    watch_test.cpp
    worker_threads_test.cpp
    oclgrind/detector_test.cpp
    oclgrind/exit_test.cpp
    unit/build_notice_test.cpp
    unit/codegen_test.cpp
    unit/graph_test.cpp
    unit/ir_test.cpp
    unit/plan_cache_test.cpp
    unit/schedule_test.cpp
    unit/scoped_text_test.cpp
    ${optimised_sources})
target_link_libraries(clcoll_tests PRIVATE clcoll_test_support)
if(range-v3_FOUND)
    target_sources(clcoll_tests PRIVATE range_v3_test.cpp)
    target_link_libraries(clcoll_tests PRIVATE range-v3::range-v3)
endif()
if(CLCOLL_MPI)
    target_sources(clcoll_tests PRIVATE ranks_test.cpp)
    target_compile_definitions(clcoll_test_support PUBLIC TEST_HAS_MPI)
    target_link_libraries(clcoll_test_support PUBLIC clcoll::mpi)
endif()
add_library(clcoll_llvm_stand_in MODULE support/llvm_stand_in.cpp)
add_dependencies(clcoll_tests clcoll_llvm_stand_in)
target_precompile_headers(clcoll_tests PRIVATE support/checks.hpp)
set_source_files_properties(${optimised_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# Test files instantiate much the same templates, so they too compile faster in groups.
if(CLCOLL_UNITY_BUILD)
    include(isolate_in_unity.cmake)
    clcoll_isolate_in_unity(clcoll_tests)
    # It tests CLCOLL_STRUCT in the global namespace.
    set_source_files_properties(elements_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
# A file with options of its own is left out of the groups, which the lint's build does not want.
if(NOT CMAKE_UNITY_BUILD)
    set_source_files_properties(${optimised_sources} PROPERTIES COMPILE_OPTIONS -O1)
endif()

# Few machines have a locale with a decimal comma installed, so make one where that is possible.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
if(NOT EXISTS ${locales})
    file(MAKE_DIRECTORY ${locales})
    execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${locales}/de_DE OUTPUT_QUIET ERROR_QUIET)
endif()

set(program clcoll_tests)
# Runs the cases of `program` that match `tags` in one of the profiles of support/profile.hpp. Further arguments are
# environment variables. `launcher`, if set, is the command that starts the program, and `only_in` limits it to
# some configurations of ctest.
set(caches ${CMAKE_CURRENT_BINARY_DIR}/caches)
function(clcoll_add_suite profile name tags)
    add_test(NAME ${profile}.${name} COMMAND ${launcher} $<TARGET_FILE:${program}> "${tags}" ${only_in})
    set(environment CLCOLL_TEST_PROFILE=${profile} CLCOLL_CACHE_DIR=${caches}/clcoll POCL_CACHE_DIR=${caches}/pocl
        LOCPATH=${locales} ${ARGN})
    set_tests_properties(${profile}.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS ${profile} TIMEOUT 900
        SKIP_RETURN_CODE 77)
endfunction()

# The same for one file's cases. Those tagged [needs_SOMETHING] may be skipped, so each such tag gets a suite of its
# own, and ctest reports the others as passed.
function(clcoll_add_area_suites profile area tags)
    file(READ ${area}_test.cpp text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${area}_test.cpp)
    string(REGEX MATCHALL "\\[needs_[a-z0-9_]+\\]" needs "${text}")
    list(REMOVE_DUPLICATES needs)
    set(others ${tags})
    foreach(need IN LISTS needs)
        string(REGEX MATCH "[a-z0-9_]+" name ${need})
        clcoll_add_suite(${profile} ${area}.${name} "[${area}]${need}" ${ARGN})
        string(APPEND others "~${need}")
    endforeach()
    clcoll_add_suite(${profile} ${area} ${others} ${ARGN})
endfunction()

# Each file's cases carry its name as a tag. Those tagged [kernels] as well are repeated in the other profiles.
get_target_property(areas clcoll_tests SOURCES)
list(FILTER areas INCLUDE REGEX "^[a-z0-9_]+_test\\.cpp$")
list(TRANSFORM areas REPLACE "_test\\.cpp$" "")
list(REMOVE_ITEM areas parts ranks)
# PoCL compiles a kernel a second time to hand over its binary, so suites that do not test the disk cache go without.
set(no_disk_cache CLCOLL_CACHE_DIR=)
foreach(area IN LISTS areas)
    if(area MATCHES "^(concurrency|context|host_algorithms|process|timeline)$")
        clcoll_add_area_suites(default ${area} "[${area}]~[slow]")
    else()
        clcoll_add_area_suites(default ${area} "[${area}]~[slow]" ${no_disk_cache})
    endif()
endforeach()
# Their functions are so cheap that the drop-ins would always choose the host.
foreach(area host_containers host_structs overlaps comparators)
    clcoll_add_suite(default ${area}.on_device "[${area}]" ${no_disk_cache} CLCOLL_REQUIRE_DEVICE=1)
endforeach()
foreach(area build_notice codegen graph ir plan_cache schedule scoped_text)
    clcoll_add_suite(no_device ${area} "[${area}]" OCL_ICD_VENDORS=${CMAKE_CURRENT_SOURCE_DIR}/unit/)
endforeach()
clcoll_add_suite(portable skeletons "[kernels][skeletons]" ${no_disk_cache})
clcoll_add_suite(portable math "[math]~[needs_pocl]" ${no_disk_cache})
clcoll_add_suite(integrated_gpu borrowing "[integrated],[overlaps],[streaming][kernels]" ${no_disk_cache}
    CLCOLL_REQUIRE_DEVICE=1)
foreach(profile two_devices three_devices)
    clcoll_add_suite(${profile} axes "[random_shapes],a sparse matrix is transposed*,a block is overwritten*")
endforeach()
clcoll_add_suite(two_devices parts "[parts]")
clcoll_add_suite(three_devices parts "[parts]")
set_property(TEST three_devices.parts PROPERTY DEPENDS two_devices.parts) # Which builds the kernels.
if(CLCOLL_MPI)
    foreach(ranks 2 3)
        set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
        clcoll_add_suite(ranks ${ranks} "[parts],[ranks]" ${mpi_test_environment})
        set_property(TEST ranks.${ranks} PROPERTY DEPENDS two_devices.parts)
    endforeach()
    unset(launcher)
endif()

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_BINARY_DIR}/src/CMakeFiles/clcoll.dir
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME skips
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/skips.sh $<TARGET_FILE:clcoll_tests> $<TARGET_FILE:clcoll_stress>)
add_test(NAME without_range_v3 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without_range_v3.sh
    ${CMAKE_COMMAND} ${CMAKE_CTEST_COMMAND} ${PROJECT_SOURCE_DIR})
add_test(NAME spir_builtins COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/spir_builtins.sh ${CMAKE_CXX_COMPILER}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_subdirectory(compiled)
add_subdirectory(ecosystem)
add_subdirectory(misuse)
add_subdirectory(oclgrind)
add_subdirectory(manual) # After oclgrind, whose driver it uses.
add_subdirectory(pages)
add_subdirectory(rusticl)
add_subdirectory(stress)

# These run with `ctest -C full`. They take as long as all the rest, since every profile builds its own kernels.
set(only_in CONFIGURATIONS full)
clcoll_add_suite(default slow "[slow]")
foreach(profile portable gpu_skeletons)
    clcoll_add_suite(${profile} operations "[kernels]~[skeletons]~[algorithms]")
endforeach()
clcoll_add_suite(gpu_skeletons skeletons "[kernels][skeletons]" ${no_disk_cache})
clcoll_add_suite(gpu_skeletons algorithms "[kernels][algorithms]")
clcoll_add_suite(gpu_skeletons stencils "[stencils]~[kernels]")
# On a CPU this would all but repeat the default profile.
clcoll_add_suite(portable algorithms "[algorithms]" CLCOLL_TEST_NEEDS_GPU=1)
list(REMOVE_ITEM areas sharing)
foreach(area IN LISTS areas)
    clcoll_add_area_suites(two_devices ${area} "[${area}]")
    clcoll_add_area_suites(three_devices ${area} "[${area}]")
endforeach()
