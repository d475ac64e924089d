# Built as it is, to show that each error below comes from its mistake alone.
add_library(clcoll_no_mistake OBJECT mistakes.cpp)
target_link_libraries(clcoll_no_mistake PRIVATE clcoll::clcoll)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mistakes.cpp)
file(READ mistakes.cpp source)
string(REGEX MATCHALL "defined\\([A-Z_]+\\)" conditions "${source}")
foreach(condition IN LISTS conditions)
    string(REGEX MATCH "[A-Z_]+" mistake "${condition}")
    string(TOLOWER ${mistake} name)
    add_test(NAME misuse.${name} COMMAND ${CMAKE_COMMAND}
        -DCOMPILER=${CMAKE_CXX_COMPILER}
        "-DINCLUDES=$<TARGET_PROPERTY:clcoll_no_mistake,INCLUDE_DIRECTORIES>"
        -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp
        -DMISTAKE=${mistake}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/check_one_error.cmake)
endforeach()
