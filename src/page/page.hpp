#pragma once

// One self-contained HTML page from a JSON document. Link the CMake target clcoll_page.
//
// The document is {"title", "notes": [text], "sections": [{"kind", "title", "notes": [text], ...}]}. The viewer makes a
// <section data-kind=... data-title=...> of each section, and fills it with the function registered for its kind:
//
//     clcoll.register("barriers", (section, parent) => clcoll.plot(parent, {series: [...], xLabel, yLabel}));
//
// Such scripts and their styles are PageExtras; cmake/EmbedText.cmake embeds them. They draw with these members of the
// global `clcoll`, whose options are described where they are defined, in viewer/:
//
//     page.js     register, element, note, table, legend, slider, choice, numbers, format, formatRange,
//                 warnOfRounding, count, colors, choosable, choicesOf
//     chart.js    chart: labelled axes around a canvas, for pictures of other kinds; markAt
//     plot.js     plot, histogram, bins
//     image.js    image: a grid coloured by value or by category
//     source.js   source: a numbered listing whose lines can be chosen
//
// To update a picture, empty its parent with replaceChildren() and draw it again. The kinds "text", "table", "plot",
// "histogram", "image" and "source" are built in, and take the options of the function of that name.
//
// Put the document's strings into the page only through clcoll.element or textContent, so that they stay text.

#include "page/viewer.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <nlohmann/json.hpp>

#include <bit>
#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clcoll::detail {

/// The program's own code, which runs after the viewer's. It must not hold a closing script or style tag.
struct PageExtras {
    std::vector<std::string_view> scripts;
    std::vector<std::string_view> styles;
};

/// `document` as text, in which bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const nlohmann::json& document) {
    return document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Numbers in a form that keeps NaN and infinities, at 5.3 characters a float. `clcoll.numbers` unpacks it.
template <class T>
    requires std::same_as<T, float> || std::same_as<T, double>
nlohmann::json packed_numbers(const std::vector<T>& values) {
    static_assert(std::endian::native == std::endian::little, "The viewer reads little-endian numbers.");
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    const auto* bytes = reinterpret_cast<const char*>(values.data());
    return {{sizeof(T) == 4 ? "f32" : "f64", std::string(Base64(bytes), Base64(bytes + values.size() * sizeof(T)))}};
}

inline std::string html_page(const nlohmann::json& document, const PageExtras& extras = {}) {
    std::string page = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>clcoll</title>
<link rel="icon" href="data:,">
<style>)";
    page += viewer::page_css;
    for (const std::string_view style : extras.styles) page += style;
    page += "</style>\n<body>\n<noscript>This page draws its pictures with JavaScript.</noscript>\n"
            R"(<script type="application/json" id="document">)";
    // JSON has this character only inside strings. Without it, none of them can end the element or open a comment.
    for (const char c : json_text(document)) {
        if (c == '<')
            page += "\\u003c";
        else
            page += c;
    }
    page += "</script>\n";

    std::vector<std::string_view> scripts{viewer::page_js, viewer::chart_js, viewer::plot_js, viewer::image_js,
                                          viewer::source_js};
    scripts.insert(scripts.end(), extras.scripts.begin(), extras.scripts.end());
    scripts.emplace_back("clcoll.show();");
    for (const std::string_view script : scripts) page.append("<script>").append(script).append("</script>\n");
    return page;
}

} // namespace clcoll::detail
