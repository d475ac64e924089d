# Fails if building clcoll within this project brought in anything that was not asked for.

function(expect what actual expected)
    if(NOT actual STREQUAL expected)
        message(SEND_ERROR "${what} should be '${expected}', but is '${actual}'")
    endif()
endfunction()

function(collect property folder result)
    get_directory_property(found DIRECTORY ${folder} ${property})
    get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
    foreach(child IN LISTS children)
        collect(${property} ${child} below)
        list(APPEND found ${below})
    endforeach()
    set(${result} "${found}" PARENT_SCOPE)
endfunction()

collect(BUILDSYSTEM_TARGETS ${clcoll_SOURCE_DIR} targets)
if(wants_tools)
    list(REMOVE_ITEM targets clcoll-info)
endif()
expect("The list of targets" "${targets}" "clcoll;clcoll_page;clcoll_report_scripts")

collect(TESTS ${clcoll_SOURCE_DIR} tests)
expect("The list of tests" "${tests}" "")
expect("The build type" "${CMAKE_BUILD_TYPE}" "")

get_directory_property(settings CACHE_VARIABLES)
list(FILTER settings INCLUDE REGEX "^(CPACK_|Catch2|TBB|range-v3|PNG_|CMAKE_CUDA)")
expect("The list of other packages' settings" "${settings}" "")
