# clcoll_add_python_test(NAME SCRIPT MODULE ARGS...) runs a script that has DuckDB, pyarrow and NumPy, on a module that it
# loads. `./dev test` makes such a Python in the build folder.

include_guard(GLOBAL)
find_program(CLCOLL_ARROW_PYTHON python3 PATHS ${PROJECT_BINARY_DIR}/python/bin NO_DEFAULT_PATH)

function(clcoll_add_python_test name script module)
    if(CLCOLL_ARROW_PYTHON)
        add_test(NAME ${name}
            COMMAND ${CLCOLL_ARROW_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:${module}> ${ARGN})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT CLCOLL_CACHE_DIR=)
    else()
        clcoll_add_skipped_test(${name} "set CLCOLL_ARROW_PYTHON to a Python with DuckDB, pyarrow and NumPy")
    endif()
endfunction()
