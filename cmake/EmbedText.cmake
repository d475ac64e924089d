# clcoll_embed_text(<header> <namespace> <files>...) adds the rule for a header that holds each file as a
# std::string_view, named after the file: `plot.js` gives `plot_js`. List the header among a target's sources.
function(clcoll_embed_text header namespace)
    list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE files)
    add_custom_command(
        OUTPUT "${header}"
        COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}" "-DNAMESPACE=${namespace}" "-DOUTPUT=${header}"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        COMMENT "Embedding the text of ${namespace}"
        VERBATIM)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
    set(header "#pragma once\n\n#include <string_view>\n\nnamespace ${NAMESPACE} {\n\n")
    foreach(file IN LISTS FILES)
        get_filename_component(name "${file}" NAME)
        string(MAKE_C_IDENTIFIER "${name}" name)
        file(READ "${file}" text)
        string(APPEND header "inline constexpr std::string_view ${name} = R\"embedded(\n${text})embedded\";\n\n")
    endforeach()
    file(WRITE "${OUTPUT}" "${header}} // namespace ${NAMESPACE}\n")
endif()
