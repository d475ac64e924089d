function(clcoll_check_warnings target)
    if(CLCOLL_WERROR)
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Werror)
    endif()
    # Clang 19 warns of the inside of libstdc++ 12's std::stable_sort.
    target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>")
endfunction()
