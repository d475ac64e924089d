# clcoll-explore and its Oclgrind plugin. Nothing else depends on them, or on the packages that they need.

find_library(OCLGRIND_LIBRARY oclgrind)
find_library(OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
find_path(OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
find_library(STB_LIBRARY stb)
find_path(CLCOLL_CLI11_INCLUDE_DIR CLI/CLI.hpp)
find_path(CLCOLL_LUA_INCLUDE_DIR lua.hpp PATH_SUFFIXES lua5.4)
# The build as C++, whose errors run destructors.
find_library(CLCOLL_LUA_LIBRARY lua5.4-c++)

# The plugin reads Oclgrind's instructions, so needs the very LLVM that Oclgrind loads.
set(llvm 14)
if(OCLGRIND_LIBRARY)
    file(STRINGS ${OCLGRIND_LIBRARY} loaded REGEX "^libLLVM(-|\\.so\\.)[0-9]+" LIMIT_COUNT 1)
    if(loaded MATCHES "[0-9]+")
        set(llvm ${CMAKE_MATCH_0})
    endif()
endif()
find_path(CLCOLL_LLVM_INCLUDE_DIR llvm-c/Core.h PATHS /usr/lib/llvm-${llvm}/include NO_DEFAULT_PATH)
find_library(CLCOLL_LLVM_LIBRARY LLVM-${llvm} PATHS /usr/lib/llvm-${llvm}/lib)

set(missing)
macro(clcoll_explore_needs package)
    foreach(found ${ARGN})
        if(NOT ${found} AND NOT ${package} IN_LIST missing)
            list(APPEND missing ${package})
        endif()
    endforeach()
endmacro()
clcoll_explore_needs(oclgrind OCLGRIND_ICD)
clcoll_explore_needs(liboclgrind-dev OCLGRIND_LIBRARY OCLGRIND_INCLUDE_DIR)
clcoll_explore_needs(llvm-${llvm}-dev CLCOLL_LLVM_INCLUDE_DIR CLCOLL_LLVM_LIBRARY)
clcoll_explore_needs(liblua5.4-dev CLCOLL_LUA_INCLUDE_DIR CLCOLL_LUA_LIBRARY)
clcoll_explore_needs(libcli11-dev CLCOLL_CLI11_INCLUDE_DIR)
clcoll_explore_needs(libstb-dev STB_INCLUDE_DIR STB_LIBRARY)
if(missing)
    list(JOIN missing " " missing)
    if(CLCOLL_REQUIRE_OCLGRIND)
        message(FATAL_ERROR "clcoll-explore cannot be built: install ${missing}")
    endif()
    clcoll_add_skipped_test(explore "clcoll-explore needs ${missing}")
    return()
endif()

file(GLOB plugin_sources CONFIGURE_DEPENDS plugin/*.cpp)
add_library(clcoll_explore_plugin MODULE ${plugin_sources})
target_include_directories(clcoll_explore_plugin SYSTEM PRIVATE ${OCLGRIND_INCLUDE_DIR} ${CLCOLL_LLVM_INCLUDE_DIR})
target_compile_options(clcoll_explore_plugin PRIVATE -fno-rtti) # As Oclgrind is built.
target_link_libraries(clcoll_explore_plugin PRIVATE ${OCLGRIND_LIBRARY} ${CLCOLL_LLVM_LIBRARY} OpenCL::OpenCL)
# Oclgrind unloads plugins with each context, and the one instance must outlive them.
target_link_options(clcoll_explore_plugin PRIVATE LINKER:-z,nodelete)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB viewer_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} viewer/*)
clcoll_embed_text(${generated}/explore/viewer.hpp clcoll::explore::viewer ${viewer_files})
add_custom_target(clcoll_explore_viewer DEPENDS ${generated}/explore/viewer.hpp)

# host/skeletons.cpp knows a generated kernel by the library's own embedded text.
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cl)
list(TRANSFORM kernel_files REPLACE "^.*/(.*)\\.cl$" "{\"\\1\", detail::kernels::\\1},\n")
string(JOIN "" kernel_entries ${kernel_files})
file(CONFIGURE OUTPUT ${generated}/explore/kernel_files.inc CONTENT "${kernel_entries}")

# The program finds the plugin from its own place, so the build folder is laid out as a prefix is.
set(plugin_dir ${CMAKE_INSTALL_LIBDIR}/clcoll)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(GLOB host_sources CONFIGURE_DEPENDS host/*.cpp)
add_executable(clcoll-explore ${host_sources})
add_dependencies(clcoll-explore clcoll_explore_plugin clcoll_explore_viewer)
target_include_directories(clcoll-explore PRIVATE ${generated} ${PROJECT_BINARY_DIR}/src/generated)
target_include_directories(clcoll-explore SYSTEM PRIVATE ${CLCOLL_LUA_INCLUDE_DIR} ${STB_INCLUDE_DIR}
    ${CLCOLL_CLI11_INCLUDE_DIR})
target_compile_definitions(clcoll-explore PRIVATE
    CL_TARGET_OPENCL_VERSION=120
    CLCOLL_VERSION="${PROJECT_VERSION}"
    CLCOLL_OCLGRIND_ICD="${OCLGRIND_ICD}"
    CLCOLL_PLUGIN="${bin_to_lib}/clcoll/$<TARGET_FILE_NAME:clcoll_explore_plugin>")
target_link_libraries(clcoll-explore PRIVATE
    clcoll::clcoll OpenCL::OpenCL ${CLCOLL_LUA_LIBRARY} ${STB_LIBRARY} ${CMAKE_DL_LIBS})
set_target_properties(clcoll-explore PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set_target_properties(clcoll_explore_plugin PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin/${bin_to_lib}/clcoll>")
if(BUILD_SHARED_LIBS)
    set_property(TARGET clcoll-explore APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
endif()

foreach(target clcoll-explore clcoll_explore_plugin)
    target_include_directories(${target} PRIVATE .)
    target_link_libraries(${target} PRIVATE clcoll_page)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLCOLL_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
    # The simulator takes nearly all the time of a run, so more would only lengthen the build.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-Og>)
    clcoll_check_warnings(${target})
endforeach()

# Only on request, so that the library's package does not come to depend on Oclgrind, LLVM and Lua.
if(CLCOLL_INSTALL)
    install(TARGETS clcoll-explore clcoll_explore_plugin
        RUNTIME COMPONENT explore EXCLUDE_FROM_ALL
        LIBRARY DESTINATION ${plugin_dir} COMPONENT explore EXCLUDE_FROM_ALL)
endif()

if(CLCOLL_BUILD_TESTS)
    add_subdirectory(tests)
endif()
