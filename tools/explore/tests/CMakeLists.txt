include(${PROJECT_SOURCE_DIR}/tests/pages/PageTests.cmake)
if(NOT CLCOLL_NODE)
    clcoll_add_skipped_test(explore "Node.js (nodejs) was not found")
    return()
endif()

# Each leaves its pages in the current binary folder.
function(clcoll_add_explore_test name)
    add_test(NAME explore.${name}
        COMMAND ${CLCOLL_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.mjs $<TARGET_FILE:clcoll-explore> ${ARGN})
    set_tests_properties(explore.${name} PROPERTIES FIXTURES_SETUP explore_${name} TIMEOUT 600
        ENVIRONMENT POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl)
endfunction()

foreach(name examples model errors scripts follow)
    clcoll_add_explore_test(${name})
endforeach()
if(CLCOLL_BUILD_EXAMPLES)
    clcoll_add_explore_test(program $<TARGET_FILE:clcoll_divide>)
endif()
if(CLCOLL_INSTALL AND NOT BUILD_SHARED_LIBS AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_BINDIR}
   AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
    clcoll_add_explore_test(install ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} $<CONFIG>)
endif()

clcoll_add_page_test(explore.pages pages.mjs)
if(CLCOLL_PAGE_TESTS)
    set_property(TEST explore.pages PROPERTY FIXTURES_REQUIRED explore_examples explore_model explore_scripts)
endif()
