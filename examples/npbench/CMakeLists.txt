add_executable(clcoll_npbench main.cpp)
set_property(TARGET clcoll_npbench PROPERTY RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
add_example_test(example.npbench clcoll_npbench)
