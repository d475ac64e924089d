# clcoll_page is page.hpp and the viewer that it embeds. It needs nothing else of the library, and has no object file,
# so that a program may link both and parses the JSON headers no more often than it must.
include(${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
clcoll_embed_text(${generated}/page/viewer.hpp clcoll::detail::viewer
    viewer/page.css viewer/page.js viewer/chart.js viewer/plot.js viewer/image.js viewer/source.js)

add_library(clcoll_page INTERFACE ${generated}/page/viewer.hpp)
target_compile_features(clcoll_page INTERFACE cxx_std_20)
target_include_directories(clcoll_page INTERFACE ${PROJECT_SOURCE_DIR}/src ${generated})
target_link_libraries(clcoll_page INTERFACE nlohmann_json::nlohmann_json Boost::headers)
