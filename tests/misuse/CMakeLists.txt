# Built as it is, to show that each error below comes from its mistake alone.
add_library(clcoll_no_mistake OBJECT mistakes.cpp)
target_link_libraries(clcoll_no_mistake PRIVATE clcoll::clcoll)

# Parsing the headers is most of the time of each test.
set(includes $<TARGET_PROPERTY:clcoll_no_mistake,INCLUDE_DIRECTORIES>)
set(header ${CMAKE_CURRENT_BINARY_DIR}/headers.hpp)
file(CONFIGURE OUTPUT ${header} CONTENT "#include <clcoll/clcoll.hpp>\n")
add_test(NAME misuse.precompile COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 "-I$<JOIN:${includes},;-I>" -x c++-header ${header} -o ${header}.gch)
set_property(TEST misuse.precompile PROPERTY FIXTURES_SETUP misuse_header)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mistakes.cpp)
file(READ mistakes.cpp source)
string(REGEX MATCHALL "defined\\([A-Z_]+\\)" conditions "${source}")
foreach(condition IN LISTS conditions)
    string(REGEX MATCH "[A-Z_]+" mistake "${condition}")
    string(TOLOWER ${mistake} name)
    add_test(NAME misuse.${name} COMMAND ${CMAKE_COMMAND}
        -DCOMPILER=${CMAKE_CXX_COMPILER}
        "-DINCLUDES=${includes}"
        -DHEADER=${header}
        -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp
        -DMISTAKE=${mistake}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/check_one_error.cmake)
    set_property(TEST misuse.${name} PROPERTY FIXTURES_REQUIRED misuse_header)
endforeach()
