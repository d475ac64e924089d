add_library(clcoll_faulty_driver SHARED faulty_driver.cpp)
target_compile_features(clcoll_faulty_driver PRIVATE cxx_std_20)
target_compile_definitions(clcoll_faulty_driver PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_include_directories(clcoll_faulty_driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

file(GLOB sources CONFIGURE_DEPENDS *_steps.cpp *_test.cpp machine.cpp)
add_executable(clcoll_stress ${sources})
target_link_libraries(clcoll_stress PRIVATE clcoll_test_support clcoll_faulty_driver)
set_target_properties(clcoll_stress PROPERTIES UNITY_BUILD ${CLCOLL_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)

set(program clcoll_stress)
set(layer OPENCL_LAYERS=$<TARGET_FILE:clcoll_faulty_driver>)
clcoll_add_suite(default fuzz "[fuzz]")
clcoll_add_suite(default statements "[statements]" ${no_disk_cache})
clcoll_add_suite(default injection "[injection]" ${layer} CLCOLL_CACHE_DIR=) # Its cases count builds.

set(only_in CONFIGURATIONS full)
clcoll_add_suite(default soak "[soak]" ${layer})
clcoll_add_suite(default odd_inputs "[odd_inputs]")
clcoll_add_suite(gpu_skeletons fuzz "[fuzz]")
clcoll_add_suite(gpu_skeletons statements "[statements]")
foreach(profile default two_devices)
    clcoll_add_suite(${profile} injection_everywhere "[injection_everywhere]" ${layer})
endforeach()
