# What `cpack` makes: one .deb of everything that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clcoll project")
set(CPACK_PACKAGE_VENDOR "The clcoll project")
set(CPACK_PACKAGE_DESCRIPTION
"A C++20 collections library for GPUs and CPUs. It reads ordinary lambdas at
run time and fuses each pipeline into one OpenCL kernel.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# What compiling against clcoll needs. dpkg-shlibdeps adds what its binaries load.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libboost-dev (>= 1.74), libzydis-dev (>= 4.0), ocl-icd-opencl-dev | opencl-dev, opencl-c-headers")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, pkgconf")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

# CPack always adds a source package, which would otherwise swallow the build folder.
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build")

include(CPack)
