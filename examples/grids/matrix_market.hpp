#pragma once
// Reads a sparse matrix from a Matrix Market file. Each refusal names its line.

#include "csr.hpp"
#include "file.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <map>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace matrix_market {

class Reader {
public:
    explicit Reader(std::string_view text) {
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        lines_.str(std::string(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)));
    }

    csr::Matrix read() {
        read_banner();
        if (!next_line()) throw std::runtime_error("no line gives its size; lines must end in LF or CR LF");
        int declared = 0;
        if (!line_holds(rows_, columns_, declared) || std::min({rows_, columns_, declared}) < 0)
            refuse("must be the numbers of rows, columns and entries, each below 2^31");
        if (mirror_sign_ != 0 && rows_ != columns_) refuse("must give a square size, as the matrix is symmetric");
        for (int count = 0; count < declared; ++count) {
            if (!next_line())
                throw std::runtime_error("it ends after " + std::to_string(count) + " of the " +
                                         std::to_string(declared) + " entries that it declares");
            read_entry();
        }
        if (next_line()) throw std::runtime_error(place() + " is one entry more than it declares");
        return compressed();
    }

private:
    struct Entry {
        double value = 0;
        /// The line that lists it, or 0 if it is only the mirror image of one that is listed.
        std::int64_t line = 0;
    };

    void read_banner() {
        std::getline(lines_, line_);
        std::ranges::transform(line_, line_.begin(), [](unsigned char c) { return std::tolower(c); });
        std::string banner, object, format, field, symmetry;
        std::istringstream(line_) >> banner >> object >> format >> field >> symmetry;
        if (banner != "%%matrixmarket" || object != "matrix")
            throw std::runtime_error("it does not start with %%MatrixMarket matrix, in ASCII or UTF-8");
        is_pattern_ = field == "pattern";
        if (format != "coordinate" || (field != "real" && field != "integer" && !is_pattern_))
            throw std::runtime_error("it must be 'coordinate', and 'real', 'integer' or 'pattern', but is '" + format +
                                     ' ' + field + "'");
        const std::map<std::string, int> signs{
            {"general", 0}, {"symmetric", 1}, {"hermitian", 1}, {"skew-symmetric", -1}};
        if (!signs.contains(symmetry))
            throw std::runtime_error("its symmetry must be 'general', 'symmetric' or 'skew-symmetric', but is '" +
                                     symmetry + "'");
        mirror_sign_ = signs.at(symmetry);
    }

    /// An entry that is listed again is added, as when a matrix is assembled from elements.
    void read_entry() {
        int row = 0, column = 0;
        double value = 1;
        if (is_pattern_ && !line_holds(row, column)) refuse("must be two integers, as the matrix is a pattern");
        if (!is_pattern_ && !line_holds(row, column, value)) refuse("must be two integers and a number such as -1.5e3");
        if (row < 1 || row > rows_ || column < 1 || column > columns_)
            refuse("must name a row from 1 to " + std::to_string(rows_) + " and a column from 1 to " +
                   std::to_string(columns_));
        if (mirror_sign_ < 0 && row == column && value != 0)
            refuse("must lie off the diagonal, as the matrix is skew-symmetric");

        Entry& entry = entries_[{row - 1, column - 1}];
        entry = {entry.value + value, number_};
        if (mirror_sign_ == 0 || row == column) return;
        Entry& mirror = entries_[{column - 1, row - 1}];
        if (mirror.line != 0)
            throw std::runtime_error(place() + " mirrors line " + std::to_string(mirror.line) +
                                     ", but a symmetric file lists only one triangle; if this one lists both, "
                                     "declare it 'general'");
        mirror.value += mirror_sign_ * value;
    }

    csr::Matrix compressed() const {
        csr::Matrix matrix{rows_, columns_};
        matrix.row_offsets.resize(static_cast<std::size_t>(rows_) + 1);
        for (const auto& [position, entry] : entries_) {
            ++matrix.row_offsets[static_cast<std::size_t>(position.first) + 1];
            matrix.columns.push_back(position.second);
            matrix.values.push_back(entry.value);
        }
        std::partial_sum(matrix.row_offsets.begin(), matrix.row_offsets.end(), matrix.row_offsets.begin());
        return matrix;
    }

    /// Passes over blank lines and comments.
    bool next_line() {
        while (std::getline(lines_, line_)) {
            ++number_;
            const std::size_t start = line_.find_first_not_of(" \t\r");
            if (start != std::string::npos && line_[start] != '%') return true;
        }
        return false;
    }

    /// Each word must be one whole number of its type, or "1 2.5" would be read as 1, 2 and .5.
    template <class... Numbers>
    bool line_holds(Numbers&... numbers) const {
        std::istringstream words(line_);
        const auto take = [&](auto& number) { return words >> number && (words.eof() || std::isspace(words.peek())); };
        char more = 0;
        return (take(numbers) && ...) && !(words >> more);
    }

    std::string place() const { return "line " + std::to_string(number_); }

    [[noreturn]] void refuse(const std::string& rule) const {
        throw std::runtime_error(place() + ' ' + rule + ", but is '" +
                                 line_.substr(0, std::min<std::size_t>(line_.find('\r'), 60)) + "'");
    }

    std::istringstream lines_;
    std::string line_;
    std::int64_t number_ = 1;
    bool is_pattern_ = false;
    /// What an entry is multiplied by in the other triangle, or 0 if the file lists both.
    int mirror_sign_ = 0;
    int rows_ = 0, columns_ = 0;
    /// By row and column, from 0.
    std::map<std::pair<int, int>, Entry> entries_;
};

inline csr::Matrix read(const std::string& path) {
    const std::string text = file::read(path);
    try {
        return Reader(text).read();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot read '" + path + "' as a matrix: " + error.what());
    }
}

} // namespace matrix_market
