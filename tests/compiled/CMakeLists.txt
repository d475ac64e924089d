# What is read of a function depends on how it was compiled, so these programs are built at several levels.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    clcoll_add_skipped_test(compiled "only the code of x86-64 is read")
    return()
endif()

function(clcoll_add_compiled_test name)
    add_test(NAME compiled.${name} COMMAND ${ARGN})
    set_tests_properties(compiled.${name} PROPERTIES LABELS compiled TIMEOUT 900
        ENVIRONMENT "CLCOLL_CACHE_DIR=;POCL_CACHE_DIR=${caches}/pocl")
endfunction()

add_executable(clcoll_fuzz_instructions fuzz_instructions.cpp processor.cpp)
target_include_directories(clcoll_fuzz_instructions PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(clcoll_fuzz_instructions PRIVATE clcoll::clcoll Zydis::Zydis)
target_compile_options(clcoll_fuzz_instructions PRIVATE -O1)
clcoll_add_compiled_test(instructions clcoll_fuzz_instructions)

add_library(clcoll_corpus_support OBJECT corpus.cpp)
target_link_libraries(clcoll_corpus_support PUBLIC clcoll::clcoll)
target_compile_options(clcoll_corpus_support PRIVATE -O0)

add_executable(clcoll_write_functions write_functions.cpp)
target_compile_features(clcoll_write_functions PRIVATE cxx_std_20)
target_compile_options(clcoll_write_functions PRIVATE -O0)
add_executable(clcoll_run_functions run_functions.cpp)
target_link_libraries(clcoll_run_functions PRIVATE clcoll_corpus_support ${CMAKE_DL_LIBS})
target_compile_options(clcoll_run_functions PRIVATE -O0)

# Instrumented code runs on the host, so there only the results are checked.
if(CMAKE_CXX_FLAGS MATCHES "sanitize|coverage")
    set(levels O0)
    set(leniency --may-use-host)
else()
    clcoll_add_compiled_test(functions ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_functions.sh
        $<TARGET_FILE:clcoll_write_functions> $<TARGET_FILE:clcoll_run_functions> ${CMAKE_CXX_COMPILER} 1 10)
    set(levels O0 O2 O3)
endif()
# The lint needs each file only once.
if(CMAKE_UNITY_BUILD)
    set(levels O0)
endif()

foreach(level IN LISTS levels)
    set(options -${level} $<$<STREQUAL:${level},O3>:-march=native>)
    # One is a shared library, whose calls go through slots that the loader has not filled yet.
    if(level STREQUAL "O2")
        add_library(clcoll_call_sites_library SHARED call_sites.cpp)
        target_link_libraries(clcoll_call_sites_library PUBLIC clcoll::clcoll)
        target_compile_options(clcoll_call_sites_library PRIVATE ${options})
        add_executable(clcoll_call_sites_${level} call_sites_main.cpp)
        target_link_libraries(clcoll_call_sites_${level} PRIVATE clcoll_call_sites_library)
    else()
        add_executable(clcoll_call_sites_${level} call_sites_main.cpp call_sites.cpp)
    endif()
    set(programs call_sites)
    if(NOT level STREQUAL "O3" AND NOT leniency)
        add_executable(clcoll_corpus_${level}
            corpus_main.cpp corpus_integers.cpp corpus_numerics.cpp corpus_objects.cpp corpus_signals.cpp)
        list(APPEND programs corpus)
    endif()
    foreach(program IN LISTS programs)
        target_link_libraries(clcoll_${program}_${level} PRIVATE clcoll_corpus_support)
        target_compile_options(clcoll_${program}_${level} PRIVATE ${options})
        set_target_properties(clcoll_${program}_${level} PROPERTIES UNITY_BUILD ${CLCOLL_UNITY_BUILD})
        clcoll_add_compiled_test(${program}.${level} clcoll_${program}_${level} ${leniency})
    endforeach()
endforeach()
