# Compiles SOURCE with the macro MISTAKE defined, and expects one error: clcoll's, with the text beside that macro.
cmake_minimum_required(VERSION 3.22)
file(READ "${SOURCE}" source)
if(NOT source MATCHES "defined\\(${MISTAKE}\\) +// ([^\n]+)")
    message(FATAL_ERROR "${SOURCE} gives no expected text for ${MISTAKE}")
endif()
set(expected "${CMAKE_MATCH_1}")

list(REMOVE_ITEM INCLUDES "")
list(TRANSFORM INCLUDES PREPEND -I)
set(ENV{LC_ALL} C)
execute_process(COMMAND "${COMPILER}" -std=c++20 -fsyntax-only ${INCLUDES} -include "${HEADER}" -D${MISTAKE}
    "${SOURCE}" ERROR_VARIABLE output)

string(REPLACE ";" "," output "${output}") # A semicolon would split a CMake list.
string(REGEX MATCHALL "error: " errors "${output}")
list(LENGTH errors error_count)
string(REGEX MATCH "error: [^\n]*clcoll: [^\n]*" line "${output}")
string(FIND "${line}" "${expected}" position)
if(NOT error_count EQUAL 1 OR position EQUAL -1)
    message(FATAL_ERROR "Expected one error saying \"${expected}\", got ${error_count}:\n${output}")
endif()
