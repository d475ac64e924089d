add_executable(clcoll-info cache_report.cpp device_report.cpp main.cpp self_test.cpp speed_report.cpp)
target_include_directories(clcoll-info PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(clcoll-info PRIVATE CLCOLL_VERSION="${PROJECT_VERSION}")
target_link_libraries(clcoll-info PRIVATE clcoll::clcoll)
set_target_properties(clcoll-info PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    UNITY_BUILD ${CLCOLL_UNITY_BUILD})
clcoll_check_warnings(clcoll-info)

if(CLCOLL_BUILD_TESTS)
    add_subdirectory(tests)
endif()
