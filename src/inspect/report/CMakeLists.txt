# What a Report adds to the viewer of src/page.
include(${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
clcoll_embed_text(${generated}/report/scripts.hpp clcoll::detail::report_scripts sections/report.css sections/common.js
    sections/collection.js sections/run.js sections/run_pictures.js sections/watch.js
    sections/kernels.js sections/timeline.js)

add_library(clcoll_report_scripts INTERFACE ${generated}/report/scripts.hpp)
target_include_directories(clcoll_report_scripts INTERFACE ${generated})
