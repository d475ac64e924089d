add_executable(clcoll_grids main.cpp)
set_property(TARGET clcoll_grids PROPERTY RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
# So that the page of `weights` can name the line behind each launch.
target_compile_options(clcoll_grids PRIVATE -g1)

foreach(name product life poisson noisy_step)
    add_example_test(example.grids.${name} clcoll_grids ${name})
endforeach()

# Runs after the test that leaves its kernels in the cache.
function(add_script_test name earlier_test)
    add_example_test(example.grids.${name} bash ${CMAKE_CURRENT_SOURCE_DIR}/tests/${name}.sh $<TARGET_FILE:clcoll_grids>)
    set_property(TEST example.grids.${name} PROPERTY DEPENDS example.grids.${earlier_test})
endfunction()

add_script_test(matrix_files poisson)

# Debian 12 has no CMake package for stb.
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
find_library(STB_LIBRARY stb)
if(STB_INCLUDE_DIR AND STB_LIBRARY)
    target_include_directories(clcoll_grids SYSTEM PRIVATE ${STB_INCLUDE_DIR})
    target_link_libraries(clcoll_grids PRIVATE ${STB_LIBRARY})
    target_compile_definitions(clcoll_grids PRIVATE HAVE_STB)
    add_script_test(picture_files noisy_step)
else()
    clcoll_add_skipped_test(example.grids.picture_files "stb (libstb-dev) was not found")
endif()
