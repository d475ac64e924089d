# Makes a target a unity build in which each *_test.cpp file has a namespace of its own, so that
# their helpers may share names. Their headers are included beforehand, to keep them out of those namespaces.
function(clcoll_isolate_in_unity target)
    get_target_property(sources ${target} SOURCES)
    set(includes "")
    foreach(source IN LISTS sources)
        if(source MATCHES "_test\\.cpp$")
            file(READ ${source} text)
            if(text MATCHES "\n#if[^#]*#include ")
                message(FATAL_ERROR "${source} has an #include under an #if, which a unity build would make "
                    "unconditional. Move those cases to a file that CMake adds only where it can be built.")
            endif()
            file(STRINGS ${source} lines REGEX "^#include ")
            cmake_path(GET source PARENT_PATH folder)
            target_include_directories(${target} PRIVATE ./${folder})
            list(APPEND includes ${lines})
            set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
        else()
            set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        endif()
    endforeach()
    list(REMOVE_DUPLICATES includes)
    list(JOIN includes "\n" includes)
    set(header ${CMAKE_CURRENT_BINARY_DIR}/${target}_includes.hpp)
    file(CONFIGURE OUTPUT ${header} CONTENT "#pragma once\n${includes}\n")
    set_target_properties(${target} PROPERTIES
        UNITY_BUILD ON
        UNITY_BUILD_UNIQUE_ID CLCOLL_TEST_FILE
        UNITY_BUILD_CODE_BEFORE_INCLUDE "#include <${header}>\nnamespace CLCOLL_TEST_FILE {"
        UNITY_BUILD_CODE_AFTER_INCLUDE "}")
endfunction()
