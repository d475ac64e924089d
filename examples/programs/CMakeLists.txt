add_executable(clcoll_programs main.cpp)
set_property(TARGET clcoll_programs PROPERTY RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
target_include_directories(clcoll_programs PRIVATE ..)
target_compile_definitions(clcoll_programs PRIVATE DEFAULT_TEXT_FILE="${PROJECT_SOURCE_DIR}/README.md")

foreach(name matrix integrator hill_climbers k_means n_body rk4_sweep call_option source_function handwritten_kernel
        tpch neighbours)
    add_example_test(example.programs.${name} clcoll_programs ${name})
endforeach()
add_example_test(example.programs.common_words
                 bash ${CMAKE_CURRENT_SOURCE_DIR}/tests/equals_uniq.sh $<TARGET_FILE:clcoll_programs>)

find_package(PNG 1.6 QUIET)
if(PNG_FOUND)
    target_link_libraries(clcoll_programs PRIVATE PNG::PNG)
    target_compile_definitions(clcoll_programs PRIVATE HAVE_LIBPNG)
    add_example_test(example.programs.mandelbrot clcoll_programs mandelbrot ${CMAKE_CURRENT_BINARY_DIR}/picture.png)
    add_example_test(example.programs.explains_failures
                     bash ${CMAKE_CURRENT_SOURCE_DIR}/tests/explains_failures.sh $<TARGET_FILE:clcoll_programs>)
else()
    clcoll_add_skipped_test(example.programs.mandelbrot "libpng 1.6 (libpng-dev) was not found")
endif()

# Last, so that it finds the kernels in the cache.
get_property(single_programs DIRECTORY PROPERTY TESTS)
add_example_test(example.programs.all clcoll_programs)
set_property(TEST example.programs.all PROPERTY DEPENDS ${single_programs})
