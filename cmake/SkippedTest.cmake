# Stands in for tests that cannot be built or run here, so that ctest lists them as skipped instead of leaving them out.
function(clcoll_add_skipped_test name reason)
    message(STATUS "Skipping ${name}: ${reason}")
    add_test(NAME ${name} COMMAND sh -c "echo \"Skipped $0: $1\" && exit 77" ${name} "${reason}")
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
endfunction()
