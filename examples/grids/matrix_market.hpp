#pragma once
// Reads a Matrix Market file with CHOLMOD.

#include "csr.hpp"
#include "file.hpp"

#include <cholmod.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>

namespace matrix_market {

/// Refuses what CHOLMOD would take in silence: it invents values for a pattern, reads 1,5 or 1D3 as 1, and ignores
/// surplus entries.
inline void check_text(const std::string& text) {
    std::istringstream lines(text);
    std::string line, banner;
    std::getline(lines, line);
    std::ranges::transform(line, line.begin(), [](unsigned char c) { return std::tolower(c); });
    std::string object, format, field;
    std::istringstream(line) >> banner >> object >> format >> field;
    if (!line.starts_with("%%matrixmarket"))
        throw std::runtime_error("it does not start with %%MatrixMarket in plain ASCII, with no byte-order mark");
    if (format != "coordinate" || (field != "real" && field != "integer"))
        throw std::runtime_error("it must be 'coordinate real' or 'coordinate integer', but is '" + format + ' ' +
                                 field + "'");

    std::int64_t entries_left = -1;
    for (std::int64_t number = 2; std::getline(lines, line); ++number) {
        std::istringstream words(line);
        if ((words >> std::ws).eof() || words.peek() == '%') continue;
        std::int64_t row = 0, column = 0;
        double value = 0;
        char more = 0;
        const bool is_size = entries_left < 0;
        words >> row >> column;
        is_size ? words >> entries_left : words >> value;
        const std::string place = "line " + std::to_string(number);
        if (!words || words >> more)
            throw std::runtime_error(place + " must be two integers and a number such as -1.5e3, but is '" +
                                     line.substr(0, std::min<std::size_t>(line.find('\r'), 60)) + "'");
        if (!is_size && entries_left-- == 0) throw std::runtime_error(place + " is one entry more than it declares");
    }
    if (entries_left < 0) throw std::runtime_error("no line gives its size; lines must end in LF or CR LF");
}

class Reader {
public:
    Reader() {
        cholmod_start(&common_);
        common_.print = 0;
        common_.error_handler = [](int /*status*/, const char* /*file*/, int /*line*/, const char* message) {
            if (first_error.empty()) first_error = message;
        };
        first_error.clear();
    }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { cholmod_finish(&common_); }

    csr::Matrix parse(std::string& text) {
        const std::unique_ptr<FILE, int (*)(FILE*)> stream(fmemopen(text.data(), text.size(), "r"), std::fclose);
        const auto stored = own(cholmod_read_sparse(stream.get(), &common_));
        // A symmetric file holds one triangle. The columns of the transpose are the rows.
        const auto whole = own(cholmod_copy(stored.get(), /*stype=*/0, /*mode=*/1, &common_));
        const auto turned = own(cholmod_transpose(whole.get(), /*values=*/1, &common_));

        const auto rows = static_cast<std::int64_t>(whole->nrow);
        const auto* offsets = static_cast<const int*>(turned->p);
        const auto* columns = static_cast<const int*>(turned->i);
        const auto* values = static_cast<const double*>(turned->x);
        return {rows,
                static_cast<std::int64_t>(whole->ncol),
                {offsets, offsets + rows + 1},
                {columns, columns + offsets[rows]},
                {values, values + offsets[rows]}};
    }

private:
    std::shared_ptr<cholmod_sparse> own(cholmod_sparse* matrix) {
        if (matrix == nullptr) throw std::runtime_error(first_error.empty() ? "invalid format" : first_error);
        return {matrix, [this](cholmod_sparse* done) { cholmod_free_sparse(&done, &common_); }};
    }

    // CHOLMOD's handler takes no pointer of ours.
    static inline std::string first_error;
    cholmod_common common_{};
};

inline csr::Matrix read(const std::string& path) {
    std::string text = file::read(path);
    try {
        check_text(text);
        return Reader().parse(text);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot read '" + path + "' as a matrix: " + error.what());
    }
}

} // namespace matrix_market
