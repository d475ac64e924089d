#pragma once
// A collection as `plot` and `image` keep it: counted in full, and averaged over blocks of elements.

#include "inspect/watching/samples.hpp"

#include <clcoll/detail/core.hpp>

#include <limits>
#include <string>

namespace clcoll::detail::inspect {

/// Some elements of one field.
struct Block {
    /// Wide enough for any number of the largest doubles.
    long double sum = 0;
    std::int64_t finite = 0;
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    /// A NaN if it has one, else an infinity if it has one, else zero.
    double worst = 0;

    void add(double value);
    void add(const Block& other);
    /// Of the finite values. Without any, `worst`.
    double mean() const { return finite > 0 ? static_cast<double>(sum / static_cast<long double>(finite)) : worst; }
};

/// Equal bins from `min` to `max`.
struct Histogram {
    double min = 0;
    double max = 1;
    /// The edges lie halfway between whole numbers.
    bool is_integer = false;
    std::vector<std::int64_t> counts;
};

struct DrawnField {
    Type type;
    Tally tally;
    Block whole;
    Histogram histogram;
    /// Row by row.
    std::vector<Block> blocks;
};

struct Drawing {
    /// Downloads at most `most_fields` fields of `values`. `row_length` is 0 for a plot, which is one row.
    Drawing(const NodePtr& values, std::int64_t row_length, std::size_t most_fields);

    std::int64_t block_rows() const { return (rows + step - 1) / step; }
    std::int64_t block_columns() const { return (columns + step - 1) / step; }
    std::int64_t size() const { return block_rows() * block_columns() * std::ssize(fields); }
    /// Doubles the side of a block.
    void coarsen();

    std::string name;
    std::string file;
    int line = 0;
    bool is_image;
    /// The first three fields are red, green and blue.
    bool has_colour = false;
    std::int64_t rows = 1;
    std::int64_t columns = 0;
    /// The side of a block.
    std::int64_t step = 1;
    std::size_t field_count = 0;
    std::vector<DrawnField> fields;
};

} // namespace clcoll::detail::inspect
