include(${PROJECT_SOURCE_DIR}/cmake/ArrowPeers.cmake)

add_library(clcoll_queries MODULE module.cpp queries.cpp)
target_link_libraries(clcoll_queries PRIVATE clcoll::clcoll)
add_dependencies(clcoll_benchmarks clcoll_queries)
clcoll_add_python_test(bench.tables against_duckdb.py clcoll_queries --rows 200000 --repeats 0)
