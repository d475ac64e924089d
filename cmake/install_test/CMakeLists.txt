add_test(NAME install.consumers
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_and_consume.sh
        ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} $<CONFIG> ${CMAKE_INSTALL_LIBDIR} ${PROJECT_VERSION})
set_property(TEST install.consumers PROPERTY ENVIRONMENT
    "CLCOLL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
    "CXX=${CMAKE_CXX_COMPILER}"
    "CXXFLAGS=${CMAKE_CXX_FLAGS}")

# Never built here: it gives the linter a compile command for the consumer.
add_library(clcoll_consumer_source OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(clcoll_consumer_source PRIVATE clcoll::clcoll)
