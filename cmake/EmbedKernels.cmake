# Run as a script: writes OUTPUT, a header with one string for each .cl file under the folder INPUT.
file(GLOB_RECURSE kernel_files "${INPUT}/*.cl")
set(header "#pragma once\n\n#include <string_view>\n\nnamespace clcoll::detail::kernels {\n\n")
foreach(kernel_file IN LISTS kernel_files)
    get_filename_component(name "${kernel_file}" NAME_WE)
    file(READ "${kernel_file}" text)
    string(APPEND header "inline constexpr std::string_view ${name} = R\"opencl(\n${text})opencl\";\n\n")
endforeach()
file(WRITE "${OUTPUT}" "${header}} // namespace clcoll::detail::kernels\n")
