option(CLCOLL_BENCH_CUDA "Compare with CUB, Thrust and plain CUDA kernels, if CUDA is found" ON)
option(CLCOLL_BENCH_CUDA_MATH
    "Compare with cuBLAS and cuSPARSE, if found; the program then needs their shared libraries to start" ON)
option(CLCOLL_BENCH_CLBLAST "Compare with CLBlast, if found" ON)
option(CLCOLL_BENCH_BOOST_COMPUTE "Compare with Boost.Compute" ON)
option(CLCOLL_BENCH_TBB "Compare with TBB, if found; the program then needs its shared library to start" ON)
option(CLCOLL_BENCH_RANGE_V3 "Compare with range-v3, if found" ON)
option(CLCOLL_BENCH_VQSORT "Compare with Highway's vqsort, if found; the program then needs its shared libraries" ON)
option(CLCOLL_BENCH_OPENBLAS "Compare with OpenBLAS, if found; the program then needs its shared library" ON)
option(CLCOLL_BENCH_UNTIMED "Build quickly, only to check results: without optimising, and without CUDA" OFF)
set(CLCOLL_BENCH_MARCH native CACHE STRING "-march of the host's loops; set it to run them on another machine")

find_package(nlohmann_json 3.9 CONFIG QUIET)
find_package(CLI11 2 CONFIG QUIET)
if(NOT nlohmann_json_FOUND OR NOT CLI11_FOUND)
    message(STATUS "Skipping the benchmarks: they need nlohmann-json3-dev and libcli11-dev")
    return()
endif()

include_directories(${CMAKE_CURRENT_SOURCE_DIR})

set(native_flags -O3 -march=${CLCOLL_BENCH_MARCH} -fopenmp-simd)
if(CLCOLL_BENCH_UNTIMED)
    add_compile_options(-O0)
    list(REMOVE_ITEM native_flags -O3)
    set(CLCOLL_BENCH_CUDA OFF)
    if(CLCOLL_UNITY_BUILD)
        set(CMAKE_UNITY_BUILD ON)
        set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
    endif()
endif()

add_library(clcoll_bench_native_cosine STATIC libraries/native/clcoll_cosine.cpp)
target_compile_options(clcoll_bench_native_cosine PRIVATE ${native_flags})
target_link_libraries(clcoll_bench_native_cosine PRIVATE clcoll::clcoll)

# What both programs use: the harness, the rows and clcoll's side of them.
add_library(clcoll_bench_common STATIC
    harness/json.cpp
    harness/options.cpp
    harness/program.cpp
    harness/table.cpp
    harness/timing.cpp
    libraries/clcoll.cpp
    libraries/clcoll_algorithms.cpp
    libraries/clcoll_host_memory.cpp
    libraries/clcoll_lines.cpp
    libraries/clcoll_matrices.cpp
    libraries/clcoll_programs.cpp
    libraries/clcoll_tables.cpp
    libraries/clcoll_whole_programs.cpp
    rows/algorithms.cpp
    rows/dense.cpp
    rows/host_memory.cpp
    rows/lines.cpp
    rows/math.cpp
    rows/pipelines.cpp
    rows/programs.cpp
    rows/sparse.cpp
    rows/tables.cpp
    rows/whole_programs.cpp)
target_link_libraries(clcoll_bench_common
    PUBLIC clcoll::clcoll Threads::Threads
    PRIVATE clcoll_bench_native_cosine CLI11::CLI11 nlohmann_json::nlohmann_json)

add_library(clcoll_bench_native STATIC
    libraries/native/serial.cpp
    libraries/native/serial_matrices.cpp
    libraries/native/serial_programs.cpp
    libraries/native/vector_math.cpp)
target_compile_features(clcoll_bench_native PRIVATE cxx_std_20)
target_compile_options(clcoll_bench_native PRIVATE ${native_flags})
# A square root that may set errno keeps its loop from being vectorised.
set_source_files_properties(libraries/native/serial_programs.cpp PROPERTIES COMPILE_OPTIONS -fno-math-errno)
set_source_files_properties(libraries/native/vector_math.cpp PROPERTIES
    COMPILE_OPTIONS "-ffast-math;$<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprefer-vector-width=512>")
# Clang cannot vectorise the scan as it is asked to, and warns.
set_source_files_properties(libraries/native/serial.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)

add_executable(clcoll_bench main.cpp libraries/host.cpp libraries/memcpy.cpp libraries/peers.cpp libraries/python.cpp)
target_compile_definitions(clcoll_bench PRIVATE BENCH_PYTHON_PEER="${CMAKE_CURRENT_SOURCE_DIR}/libraries/python_peer.py")
target_link_libraries(clcoll_bench PRIVATE clcoll_bench_common)

if(CLCOLL_BENCH_BOOST_COMPUTE)
    target_sources(clcoll_bench PRIVATE libraries/boost_compute.cpp)
    target_compile_definitions(clcoll_bench PRIVATE BENCH_HAS_BOOST_COMPUTE CL_TARGET_OPENCL_VERSION=120)
    target_link_libraries(clcoll_bench PRIVATE Boost::headers OpenCL::OpenCL)
endif()

if(CLCOLL_BENCH_CLBLAST)
    find_path(CLCOLL_CLBLAST_INCLUDE_DIR clblast.h)
    # The archive first, so that the program starts on a machine without CLBlast.
    find_library(CLCOLL_CLBLAST_LIBRARY NAMES libclblast.a clblast)
    if(CLCOLL_CLBLAST_INCLUDE_DIR AND CLCOLL_CLBLAST_LIBRARY)
        target_sources(clcoll_bench PRIVATE libraries/clblast.cpp)
        target_include_directories(clcoll_bench SYSTEM PRIVATE ${CLCOLL_CLBLAST_INCLUDE_DIR})
        target_compile_definitions(clcoll_bench PRIVATE BENCH_HAS_CLBLAST CL_TARGET_OPENCL_VERSION=120)
        target_link_libraries(clcoll_bench PRIVATE ${CLCOLL_CLBLAST_LIBRARY} OpenCL::OpenCL)
    endif()
endif()

if(CLCOLL_BENCH_TBB)
    find_package(TBB CONFIG QUIET)
    if(TBB_FOUND)
        target_sources(clcoll_bench_native PRIVATE
            libraries/native/tbb.cpp libraries/native/tbb_matrices.cpp libraries/native/tbb_programs.cpp)
        target_link_libraries(clcoll_bench_native PRIVATE TBB::tbb)
        target_compile_definitions(clcoll_bench PRIVATE BENCH_HAS_TBB)
    endif()
endif()

if(CLCOLL_BENCH_RANGE_V3)
    find_package(range-v3 CONFIG QUIET)
    if(range-v3_FOUND)
        target_sources(clcoll_bench_native PRIVATE libraries/native/range_v3.cpp)
        target_link_libraries(clcoll_bench_native PRIVATE range-v3::range-v3)
        target_compile_definitions(clcoll_bench PRIVATE BENCH_HAS_RANGE_V3)
    endif()
endif()

find_package(PkgConfig QUIET)
function(clcoll_add_host_peer name package)
    string(TOUPPER ${name} upper)
    if(CLCOLL_BENCH_${upper} AND PkgConfig_FOUND)
        pkg_check_modules(CLCOLL_${upper} QUIET IMPORTED_TARGET ${package})
        if(CLCOLL_${upper}_FOUND)
            target_sources(clcoll_bench PRIVATE libraries/${name}.cpp)
            target_compile_definitions(clcoll_bench PRIVATE BENCH_HAS_${upper})
            target_link_libraries(clcoll_bench PRIVATE PkgConfig::CLCOLL_${upper})
        endif()
    endif()
endfunction()
clcoll_add_host_peer(vqsort "libhwy-contrib;libhwy")
clcoll_add_host_peer(openblas openblas)

if(CLCOLL_BENCH_CUDA)
    include(CheckLanguage)
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
        if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
            set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "GPU architectures of the CUDA peers")
        endif()
        set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
        enable_language(CUDA)
        if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.9)
            message(STATUS "Skipping the CUDA peers: cub::DeviceTransform needs CUDA 12.9")
        else()
            # C++17, because CMake before 3.25.2 cannot ask nvcc for C++20.
            add_library(clcoll_bench_cuda STATIC
                libraries/cuda.cu libraries/cuda_algorithms.cu libraries/cuda_copy.cu libraries/plain_cuda.cu)
            set_target_properties(clcoll_bench_cuda PROPERTIES CUDA_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
            target_link_libraries(clcoll_bench PRIVATE clcoll_bench_cuda)
            target_compile_definitions(clcoll_bench PRIVATE BENCH_HAS_CUDA)
        endif()
    endif()
endif()

if(TARGET clcoll_bench_cuda AND CLCOLL_BENCH_CUDA_MATH)
    find_library(CLCOLL_CUBLAS_LIBRARY cublas HINTS ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/lib64)
    find_library(CLCOLL_CUSPARSE_LIBRARY cusparse HINTS ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/lib64)
    if(CLCOLL_CUBLAS_LIBRARY AND CLCOLL_CUSPARSE_LIBRARY)
        target_sources(clcoll_bench_cuda PRIVATE libraries/cublas.cu libraries/cusparse.cu)
        target_link_libraries(clcoll_bench_cuda PRIVATE ${CLCOLL_CUBLAS_LIBRARY} ${CLCOLL_CUSPARSE_LIBRARY})
        target_compile_definitions(clcoll_bench PRIVATE BENCH_HAS_CUDA_MATH)
    else()
        message(STATUS "Skipping the cuBLAS and cuSPARSE peers: set CLCOLL_CUBLAS_LIBRARY and CLCOLL_CUSPARSE_LIBRARY")
    endif()
endif()

# After clcoll and the program's other code, so that the linker keeps the portable copy of any inline function they share.
target_link_libraries(clcoll_bench PRIVATE clcoll::clcoll clcoll_bench_native)

add_executable(clcoll_user_program costs/user_program.cpp)
target_link_libraries(clcoll_user_program PRIVATE clcoll::clcoll)

set(include_flags_file ${CMAKE_CURRENT_BINARY_DIR}/user_program_includes.rsp)
set(include_folders $<TARGET_PROPERTY:clcoll_user_program,INCLUDE_DIRECTORIES>)
file(GENERATE OUTPUT ${include_flags_file} CONTENT "-I\"$<JOIN:${include_folders},\" -I\">\"\n"
    CONDITION $<COMPILE_LANGUAGE:CXX>)

add_executable(clcoll_costs
    costs/driver_clock.cpp
    costs/host_time.cpp
    costs/main.cpp
    costs/processes.cpp
    costs/scaling.cpp)
target_link_libraries(clcoll_costs PRIVATE clcoll_bench_common OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(clcoll_costs PRIVATE
    CL_TARGET_OPENCL_VERSION=120
    BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
    BENCH_INCLUDE_FLAGS_FILE="${include_flags_file}"
    BENCH_USER_PROGRAM_NAME="$<TARGET_FILE_NAME:clcoll_user_program>"
    BENCH_USER_PROGRAM_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/costs/user_program.cpp")
add_dependencies(clcoll_costs clcoll_user_program)

# Compiled as a user's program is, since that decides what is read of its functions.
add_executable(clcoll_compiled compiled/drop_ins.cpp compiled/main.cpp compiled/twins.cpp harness/timing.cpp)
target_link_libraries(clcoll_compiled PRIVATE clcoll::clcoll)
# Where a short loop happens to lie changes its time by more than half, on either side of a pair.
target_compile_options(clcoll_compiled PRIVATE -falign-loops=64)
add_test(NAME bench.compiled COMMAND clcoll_compiled --check)

add_executable(clcoll_primitives
    harness/timing.cpp primitives/clcoll_primitives.cpp primitives/expected.cpp primitives/main.cpp)
target_link_libraries(clcoll_primitives PRIVATE clcoll::clcoll CLI11::CLI11 Threads::Threads)
if(TARGET clcoll_bench_cuda)
    add_library(clcoll_primitives_cuda STATIC primitives/cuda_primitives.cu)
    set_target_properties(clcoll_primitives_cuda PROPERTIES CUDA_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(clcoll_primitives PRIVATE clcoll_primitives_cuda)
    target_compile_definitions(clcoll_primitives PRIVATE BENCH_HAS_CUDA)
endif()
add_test(NAME bench.primitives COMMAND clcoll_primitives --sizes 12 --repeats 1)

add_executable(clcoll_math_errors math_errors.cpp)
target_link_libraries(clcoll_math_errors PRIVATE clcoll::clcoll CLI11::CLI11 Threads::Threads)
add_test(NAME bench.math_errors COMMAND clcoll_math_errors --step 40009 --samples 100000)

if(CLCOLL_MPI)
    add_executable(clcoll_ranks ranks.cpp)
    target_link_libraries(clcoll_ranks PRIVATE clcoll_bench_common clcoll::mpi)
    add_test(NAME bench.ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:clcoll_ranks> 0.001)
    add_test(NAME bench.ranks_refuses_2x
        COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1 $<TARGET_FILE:clcoll_ranks> 2x)
    set_property(TEST bench.ranks_refuses_2x PROPERTY PASS_REGULAR_EXPRESSION "SCALE takes a number .* got '2x'")
    set_property(TEST bench.ranks bench.ranks_refuses_2x PROPERTY ENVIRONMENT ${mpi_test_environment})
endif()

add_custom_target(clcoll_benchmarks)
add_dependencies(clcoll_benchmarks clcoll_bench clcoll_compiled clcoll_costs clcoll_math_errors clcoll_primitives)
if(CLCOLL_MPI)
    add_dependencies(clcoll_benchmarks clcoll_ranks)
endif()

if(CLCOLL_FFT)
    add_executable(clcoll_fft_bench fft.cpp harness/timing.cpp)
    target_include_directories(clcoll_fft_bench SYSTEM PRIVATE ${CLCOLL_VKFFT_INCLUDE_DIR})
    target_compile_definitions(clcoll_fft_bench PRIVATE CL_TARGET_OPENCL_VERSION=120 VKFFT_BACKEND=3)
    target_compile_options(clcoll_fft_bench PRIVATE -O0)
    target_link_libraries(clcoll_fft_bench PRIVATE clcoll::fft OpenCL::OpenCL)
    add_dependencies(clcoll_benchmarks clcoll_fft_bench)
endif()

add_subdirectory(tables)

# These check results only: the exit status never depends on speed.
# Every peer of a CPU but CLBlast, whose kernels take long to build.
add_test(NAME bench.rows
    COMMAND clcoll_bench --scale 0.001 --repeats 1
        --peers memcpy,serial,branch-free,tbb,libmvec,vqsort,openblas,range-v3,boost-compute)
add_test(NAME bench.costs COMMAND clcoll_costs --scale 0.0001 --repeats 1)
add_test(NAME bench.refuses_1e3_repeats COMMAND clcoll_bench --repeats 1e3)
set_property(TEST bench.refuses_1e3_repeats
    PROPERTY PASS_REGULAR_EXPRESSION "--repeats takes a whole number .* got '1e3'")
find_program(CLCOLL_JQ jq)
if(CLCOLL_JQ)
    add_test(NAME bench.chart WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        COMMAND sh -c "${CLCOLL_JQ} -srf bench/chart.jq docs/benchmarks/*.json | diff - docs/img/speed.svg")
else()
    clcoll_add_skipped_test(bench.chart "jq was not found")
endif()
find_program(CLCOLL_OCLGRIND oclgrind)
if(CLCOLL_OCLGRIND)
    add_test(NAME bench.gpu_rows
        COMMAND ${CLCOLL_OCLGRIND} $<TARGET_FILE:clcoll_bench> --device gpu --peers none --scale 0.00001 --repeats 1
        CONFIGURATIONS full)
else()
    clcoll_add_skipped_test(bench.gpu_rows "oclgrind was not found")
endif()
