#include "inspect/watching/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clcoll::detail::inspect {
namespace {

/// Long loops lose steps rather than leave fewer elements than this.
constexpr double fewest_elements = 16;
/// A sample this many times smaller than it may be has missed the pattern of the values.
constexpr std::int64_t most_waste = 32;

bool is_kept(const Samples& run, std::size_t k, Sampling sampling) {
    const std::int64_t* place = &run.places[k * run.width()];
    const std::int64_t row = run.columns > 0 ? place[0] / run.columns : 0;
    return row % sampling.stride == 0 && (place[0] - row * run.columns) % sampling.stride == 0 &&
           std::all_of(place + 1, place + run.width(),
                       [&](std::int64_t step) { return step % sampling.step_stride == 0; });
}

std::int64_t grown(std::int64_t factor, double by, double axes) {
    return static_cast<std::int64_t>(std::ceil(static_cast<double>(factor) * std::pow(by, 1 / axes)));
}

} // namespace

double to_double(Type type, std::uint64_t bits) {
    return ir::with_type(type, [bits]<class T>(T) { return static_cast<double>(from_bits<T>(bits)); });
}

double number_at(Type type, const std::byte* numbers, std::size_t k) {
    return ir::with_type(type, [&]<class T>(T number) {
        std::memcpy(&number, numbers + k * sizeof number, sizeof number);
        return static_cast<double>(number);
    });
}

void Tally::add(std::int64_t element, double value) {
    ++reached;
    if (std::isfinite(value)) return;
    ++(std::isnan(value) ? nans : infinities);
    if (first_not_finite < 0) first_not_finite = element;
}

void Samples::thin(std::int64_t most) {
    if (size() <= most) return;
    Sampler sampler(*this, size(), most);
    std::vector<std::size_t> kept;
    do {
        sampling = sampler.proposal();
        kept.clear();
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (is_kept(*this, k, sampling)) kept.push_back(k);
        }
    } while (!sampler.settles_for(std::ssize(kept)));
    is_cut_short = is_cut_short || std::ssize(kept) > most;
    kept.resize(std::min(kept.size(), static_cast<std::size_t>(most)));
    for (std::size_t to = 0; to < kept.size(); ++to) {
        values[to] = values[kept[to]];
        for (std::size_t k = 0; k < width(); ++k) places[to * width() + k] = places[kept[to] * width() + k];
    }
    values.resize(kept.size());
    places.resize(kept.size() * width());
    values.shrink_to_fit();
    places.shrink_to_fit();
}

Sampler::Sampler(const Samples& run, std::int64_t available, std::int64_t capacity)
    : base_(run.sampling),
      rows_(run.columns > 0 ? static_cast<double>(run.count) / static_cast<double>(run.columns) : 1),
      columns_(static_cast<double>(run.columns > 0 ? run.columns : run.count)), depth_(run.depth), capacity_(capacity) {
    if (available > capacity) shrink(available);
}

void Sampler::shrink(std::int64_t kept) {
    const double excess = static_cast<double>(kept) / static_cast<double>(capacity_);
    const double rows = std::ceil(rows_ / static_cast<double>(proposal().stride));
    const double columns = std::ceil(columns_ / static_cast<double>(proposal().stride));
    const double of_elements = std::clamp(rows * columns / (depth_ > 0 ? fewest_elements : 1), 1.0, excess);
    factor_.stride = grown(factor_.stride, of_elements, rows > 1 && columns > 1 ? 2 : 1);
    if (depth_ > 0) factor_.step_stride = grown(factor_.step_stride, excess / of_elements, static_cast<double>(depth_));
}

bool Sampler::settles_for(std::int64_t kept) {
    const Sampling tried = factor_;
    if (--tries_left_ == 0) return true;
    if (kept > capacity_) {
        shrink(kept);
    } else if (kept <= capacity_ / most_waste) {
        if (factor_.stride > 1) ++factor_.stride;
        if (factor_.step_stride > 1) ++factor_.step_stride;
    }
    return factor_.stride == tried.stride && factor_.step_stride == tried.step_stride;
}

} // namespace clcoll::detail::inspect
