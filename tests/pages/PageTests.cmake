# clcoll_add_page_test(<name> <script.mjs> <arguments>...) runs a script that uses browser.mjs, in the current binary
# folder. Where Chromium or Node.js is missing the test is skipped, and CLCOLL_PAGE_TESTS is false.
find_program(CLCOLL_BROWSER NAMES chromium-headless-shell chromium)
find_program(CLCOLL_NODE NAMES node nodejs)
if(CLCOLL_BROWSER AND CLCOLL_NODE)
    set(CLCOLL_PAGE_TESTS ON)
else()
    set(CLCOLL_PAGE_TESTS OFF)
endif()

function(clcoll_add_page_test name script)
    if(CLCOLL_PAGE_TESTS)
        add_test(NAME ${name} COMMAND ${CLCOLL_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT CLCOLL_BROWSER=${CLCOLL_BROWSER} LABELS pages TIMEOUT 300)
    else()
        clcoll_add_skipped_test(${name} "Chromium or Node.js (chromium-headless-shell, nodejs) was not found")
    endif()
endfunction()
