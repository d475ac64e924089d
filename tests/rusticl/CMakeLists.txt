# Mesa's rusticl, with llvmpipe posing as a GPU: a second compiler for the portable kernels, by way of SPIR-V.
find_library(CLCOLL_RUSTICL_LIBRARY libRusticlOpenCL.so.1)
if(NOT CLCOLL_RUSTICL_LIBRARY)
    clcoll_add_skipped_test(rusticl "rusticl (mesa-opencl-icd) was not found")
    return()
endif()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/vendors/rusticl.icd "${CLCOLL_RUSTICL_LIBRARY}\n")

# It has no doubles, and Mesa 22 miscompiles structs that have padding, so these cases use neither.
set(cases
    "[faults][kernels]" "[loops][kernels]" "[matmul][kernels]" "[reductions][kernels]" "[small_calls][kernels]"
    "[shapes][kernels]" "[sparse][kernels]" "a scan of floats is steady*" "a sort with a bad comparator*"
    "a stencil's tiles*" "argsort is stable*" "histogram equals*" "lengths that only the device knows"
    "parallel_for visits*" "reduce folds in order" "reduce_by_key equals std::map on*" "running sums equal*" "slices that start off*"
    "the probe finds*" "the radix sort takes*")
list(JOIN cases "," cases)
clcoll_add_suite(rusticl kernels "${cases}" OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors LP_CL=1
    RUSTICL_ENABLE=llvmpipe RUSTICL_DEVICE_TYPE=gpu)
