include(PageTests.cmake)

if(TARGET clcoll_grids)
    set(example $<TARGET_FILE:clcoll_grids>)
endif()
clcoll_add_page_test(pages.report report.mjs $<TARGET_FILE:clcoll_tests> ${example})
if(CLCOLL_PAGE_TESTS)
    set_property(TEST pages.report APPEND PROPERTY ENVIRONMENT
        CLCOLL_CACHE_DIR=${caches}/clcoll POCL_CACHE_DIR=${caches}/pocl)
endif()
