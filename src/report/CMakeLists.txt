# clcoll_page is page.hpp and the viewer that it embeds. It needs nothing else of the library, and has no object file,
# so that a program may link both and parses the JSON headers no more often than it must.
include(${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
clcoll_embed_text(${generated}/report/viewer.hpp clcoll::detail::viewer
    viewer/page.css viewer/page.js viewer/chart.js viewer/plot.js viewer/image.js viewer/source.js)

# What a Report adds to the viewer.
clcoll_embed_text(${generated}/report/scripts.hpp clcoll::detail::report_scripts sections/report.css sections/common.js
    sections/collection.js sections/run.js sections/run_pictures.js sections/watch.js
    sections/kernels.js sections/timeline.js)

add_library(clcoll_page INTERFACE ${generated}/report/viewer.hpp ${generated}/report/scripts.hpp)
target_compile_features(clcoll_page INTERFACE cxx_std_20)
target_include_directories(clcoll_page INTERFACE ${PROJECT_SOURCE_DIR}/src ${generated})
target_link_libraries(clcoll_page INTERFACE nlohmann_json::nlohmann_json Boost::headers)
