find_path(CLCOLL_VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT)
if(NOT CLCOLL_VKFFT_INCLUDE_DIR)
    message(FATAL_ERROR "CLCOLL_FFT needs VkFFT's header vkFFT.h: install libvkfft-dev")
endif()

add_library(clcoll_fft plan.cpp split_numbers.cpp transform.cpp)
add_library(clcoll::fft ALIAS clcoll_fft)
set_target_properties(clcoll_fft PROPERTIES
    EXPORT_NAME fft
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(clcoll_fft PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(clcoll_fft SYSTEM PRIVATE ${CLCOLL_VKFFT_INCLUDE_DIR})
target_compile_definitions(clcoll_fft PRIVATE CL_TARGET_OPENCL_VERSION=120 VKFFT_BACKEND=3)
# VkFFT's code only writes kernels, and takes long to optimise.
target_compile_options(clcoll_fft PRIVATE -O0)
target_link_libraries(clcoll_fft PUBLIC clcoll::clcoll PRIVATE OpenCL::OpenCL "$<BUILD_INTERFACE:fmt::fmt-header-only>")
clcoll_check_warnings(clcoll_fft)
