#pragma once
// The values of one `watch` in one run of its function, and the choice of which to keep when there are too many.

#include "ir/types.hpp"
#include "timeline/timeline.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace clcoll::detail::inspect {

double to_double(Type type, std::uint64_t bits);
/// Element `k` of an array of `type`.
double number_at(Type type, const std::byte* numbers, std::size_t k);

/// Over all values, whether or not they were kept.
struct Tally {
    std::int64_t reached = 0;
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
    /// The first element with one of those two, or -1.
    std::int64_t first_not_finite = -1;

    /// For values that come in the order of their elements.
    void add(std::int64_t element, double value);
};

/// Keeps the elements whose row and column are multiples of `stride`, at steps that are multiples of `step_stride`.
struct Sampling {
    std::int64_t stride = 1;
    std::int64_t step_stride = 1;
};

struct Samples {
    /// Among the runs of its name, from 0.
    std::int64_t run = 0;
    /// Null for plain values, whose elements are the calls on the host.
    std::shared_ptr<const timeline::Device> device = nullptr;
    Type type = Type::f64;
    /// The number of loops around the watch.
    std::size_t depth = 0;
    // The elements that the run went through, and the length of their rows if they have any.
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::int64_t columns = 0;
    /// With several devices, the elements of all parts; otherwise 0.
    std::int64_t whole = 0;
    /// The other parts are in other processes.
    bool is_of_rank = false;
    Tally tally = {};
    /// The real kernel read only some of the elements, at positions that it computed.
    bool is_table = false;
    bool has_failed = false;
    /// Even the sample was too much.
    bool is_cut_short = false;
    Sampling sampling = {};
    /// For each value, its element and then its step in each loop. One element's values are in their order in time.
    std::vector<std::int64_t> places = {};
    std::vector<double> values = {};

    std::size_t width() const { return 1 + depth; }
    std::int64_t size() const { return std::ssize(values); }
    /// Drops values until at most `most` are left.
    void thin(std::int64_t most);
};

/// Proposes samplings until one keeps neither too much nor next to nothing, as every second element would of a branch
/// that only odd ones take. It thins out elements first, since the steps of one belong together.
class Sampler {
public:
    /// `available` values pass the run's present sampling.
    Sampler(const Samples& run, std::int64_t available, std::int64_t capacity);

    Sampling proposal() const { return {base_.stride * factor_.stride, base_.step_stride * factor_.step_stride}; }
    /// Whether to stay with the proposal, which kept so many. If not, there is a new one.
    bool settles_for(std::int64_t kept);

private:
    void shrink(std::int64_t kept);

    Sampling base_;
    Sampling factor_;
    double rows_;
    double columns_;
    std::size_t depth_;
    std::int64_t capacity_;
    int tries_left_ = 8;
};

} // namespace clcoll::detail::inspect
