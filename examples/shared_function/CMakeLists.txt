add_library(clcoll_maker_objects OBJECT maker.cpp)
set_property(TARGET clcoll_maker_objects PROPERTY POSITION_INDEPENDENT_CODE ON)

add_library(clcoll_maker SHARED $<TARGET_OBJECTS:clcoll_maker_objects>)
add_library(clcoll_pipeline SHARED pipeline.cpp)

# -Bsymbolic makes the plug-in use its own copy of a static clcoll, thread-locals and all: the hardest case.
add_library(clcoll_maker_plugin MODULE $<TARGET_OBJECTS:clcoll_maker_objects>)
target_link_options(clcoll_maker_plugin PRIVATE LINKER:-Bsymbolic LINKER:--exclude-libs,ALL)

add_executable(clcoll_shared_function main.cpp)
target_link_libraries(clcoll_shared_function PRIVATE clcoll_maker clcoll_pipeline ${CMAKE_DL_LIBS})
add_dependencies(clcoll_shared_function clcoll_maker_plugin)

add_example_test(example.shared_function.linked clcoll_shared_function)
add_example_test(example.shared_function.loaded clcoll_shared_function $<TARGET_FILE:clcoll_maker_plugin>)
