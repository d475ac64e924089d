# libbacktrace comes with g++, in a folder that clang links from too. Its objects become part of clcoll, so that
# programs need not link it.

find_library(CLCOLL_BACKTRACE_LIBRARY libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
find_path(CLCOLL_BACKTRACE_INCLUDE_DIR backtrace.h HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES include
    REQUIRED)

set(backtrace_object ${CMAKE_CURRENT_BINARY_DIR}/libbacktrace.o)
add_custom_command(
    OUTPUT ${backtrace_object}
    COMMAND ${CMAKE_LINKER} -r --whole-archive ${CLCOLL_BACKTRACE_LIBRARY} -o ${backtrace_object}
    DEPENDS ${CLCOLL_BACKTRACE_LIBRARY}
    VERBATIM)
target_sources(clcoll PRIVATE ${backtrace_object})
# Last, since that folder also has g++'s own versions of clang's headers.
target_compile_options(clcoll PRIVATE "-idirafter${CLCOLL_BACKTRACE_INCLUDE_DIR}")
