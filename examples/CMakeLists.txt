function(add_example_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_property(TEST ${name} PROPERTY ENVIRONMENT "CLCOLL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache")
endfunction()

link_libraries(clcoll::clcoll)

add_executable(clcoll_opening_pipelines opening_pipelines/main.cpp)
add_example_test(example.opening_pipelines clcoll_opening_pipelines)

add_executable(clcoll_divide divide.cpp)
add_example_test(example.divide clcoll_divide)

add_subdirectory(grids)
add_subdirectory(npbench)
add_subdirectory(programs)
add_subdirectory(shared_function)

add_executable(clcoll_demo demo/main.cpp)
target_include_directories(clcoll_demo PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(clcoll_demo PRIVATE DEMO_DEFAULT_FILE="${PROJECT_SOURCE_DIR}/README.md")

set(demo_tests ${CMAKE_CURRENT_SOURCE_DIR}/demo/tests)
add_example_test(demo.runs clcoll_demo)
add_example_test(demo.equals_wc bash ${demo_tests}/equals_wc.sh $<TARGET_FILE:clcoll_demo>)
add_example_test(demo.explains_failures bash ${demo_tests}/explains_failures.sh $<TARGET_FILE:clcoll_demo>)
