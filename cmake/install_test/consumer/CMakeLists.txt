cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(clcoll ${wanted_version} REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE clcoll::clcoll)

add_custom_target(run_consumer COMMAND consumer)
