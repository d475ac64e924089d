function(clcoll_add_info_test name)
    add_test(NAME info.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh $<TARGET_FILE:clcoll-info> ${ARGN})
endfunction()

clcoll_add_info_test(options ${PROJECT_VERSION})
clcoll_add_info_test(devices)
if(CLCOLL_BUILD_EXAMPLES)
    clcoll_add_info_test(cache $<TARGET_FILE:clcoll_divide>)
endif()

add_executable(clcoll_ranking_test ranking.cpp)
target_include_directories(clcoll_ranking_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(clcoll_ranking_test PRIVATE clcoll::clcoll)
add_test(NAME info.ranking COMMAND clcoll_ranking_test)
