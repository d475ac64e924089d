#pragma once
// CUB's and Thrust's side of the rows of scans, sorts, groups and segments. cuda.cu adds their other rows.

#include "libraries/library.hpp"

namespace bench {

class CubAlgorithms : public Library {
public:
    using Library::Library;

    Contender<std::uint32_t> scan(Input<std::uint32_t> input) override;
    Contender<std::uint32_t> sort(Input<std::uint32_t> input) override;
    Contender<std::uint32_t> sort_pairs(Input<std::uint32_t> key_input, Input<std::uint32_t> value_input) override;
    Contender<std::uint32_t> sort_compare(Input<std::uint32_t> input) override;
    Contender<std::int64_t> histogram(Input<std::int32_t> input, int bins) override;
    Contender<std::uint32_t> segments(Input<std::uint32_t> value_input, Input<std::int32_t> offset_input) override;
};

class ThrustAlgorithms : public Library {
public:
    using Library::Library;

    Contender<std::uint32_t> group(Input<std::uint32_t> key_input, Input<std::uint32_t> value_input) override;
};

} // namespace bench
