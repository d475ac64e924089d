// Whether a product and a sum may become one multiply-add. Each operation of a stage is a statement of its own, and
// OpenCL C contracts only within one. NVIDIA's compiler does so anyway, and a CPU without loops waits for memory.
#if !CONTRACTS
#pragma OPENCL FP_CONTRACT OFF
#elif defined(__clang__) && !PORTABLE && (IS_CPU ? HAS_LOOPS && WIDTH > 1 : !HAS_PTX && GROUP > 1)
#pragma clang fp contract(fast)
#endif
