cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

if(git_url)
    include(FetchContent)
    FetchContent_Declare(clcoll GIT_REPOSITORY ${git_url} GIT_TAG main)
    FetchContent_MakeAvailable(clcoll)
elseif(folder)
    add_subdirectory(${folder} clcoll)
else()
    find_package(clcoll ${wanted_version} REQUIRED ${components})
endif()
if(git_url OR folder)
    include(expect_no_extras.cmake)
endif()

add_compile_options(-Wall -Wextra -Werror)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE clcoll::clcoll)

add_executable(handles handles.cpp)
target_link_libraries(handles PRIVATE clcoll::clcoll OpenCL::OpenCL)

if(components)
    add_executable(ranks ranks.cpp)
    target_link_libraries(ranks PRIVATE clcoll::mpi)
    add_custom_target(run_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:ranks>)
endif()

add_custom_target(run_consumer COMMAND consumer COMMAND handles)
