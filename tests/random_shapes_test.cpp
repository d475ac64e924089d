// Random chains of transforms over random shapes, against plain loops.

#include "support/algorithm_inputs.hpp"
#include "support/checks.hpp"
#include "support/host_grid.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

Long most_elements() { return affordable(40'000); }

constexpr auto scramble = [](auto x) { return x * 3U + 1U; };
constexpr auto mix = [](auto x, auto y) { return x * 5U + y; };

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    Long below(Long n) { return static_cast<Long>(engine_() % static_cast<std::uint64_t>(n)); }

private:
    std::mt19937_64 engine_;
};

/// The same steps on the device and on the host. One seed chooses the steps, which decide the kernels, and another
/// the extents and indices.
class Chain {
public:
    Chain(unsigned steps_seed, unsigned sizes_seed) : steps_(steps_seed), sizes_(sizes_seed) {
        Extents extents(static_cast<std::size_t>(1 + steps_.below(4)));
        do {
            for (Long& extent : extents) extent = random_extent();
        } while (count_of(extents) > most_elements());
        host_ = random_grid<Word>(extents);
        device_ = CLArray<Word>(host_.values);
        story_ = text_of(extents);
        for (Long left = 2 + steps_.below(5); left > 0; --left) add_step();
    }

    void check() {
        const Long axis = steps_.below(rank());
        INFO(story_ << "; folded along " << axis);
        CHECK_RESULT(device_, host_.values);
        const std::uint64_t total = std::accumulate(host_.values.begin(), host_.values.end(), std::uint64_t{0});
        CHECK_RESULT(device_.sum(), total);
        with_shape([&]<int Rank>(const CLView<Word, Rank>& view) {
            if constexpr (Rank > 1) check_along(view, axis);
        });
    }

private:
    Long rank() const { return std::ssize(host_.extents); }
    Long extent(Long axis) const { return host_.extents[static_cast<std::size_t>(axis)]; }

    Long random_extent() {
        const Extents choices{1, 1, 2, 3, 4, 5, 7, 8, 16, 17, 20, 33, 64, 67, 132};
        return sizes_.below(30) == 0 ? 0 : choices[static_cast<std::size_t>(sizes_.below(std::ssize(choices)))];
    }

    /// The axis, counted from either end.
    Long spelled(Long axis, Long count) { return sizes_.below(2) == 0 ? axis : axis - count; }

    template <class F>
    void with_shape(const F& f) const {
        if (rank() == 1) f(device_);
        if (rank() == 2) f(device_.reshape(shape_from<2>(host_.extents)));
        if (rank() == 3) f(device_.reshape(shape_from<3>(host_.extents)));
        if (rank() == 4) f(device_.reshape(shape_from<4>(host_.extents)));
    }

    template <int Rank>
    void take(const CLView<Word, Rank>& view, const Extents& expected) {
        INFO(story_);
        REQUIRE(extents_of(view.shape()) == expected);
        device_ = view.flatten();
    }

    template <int Rank>
    void check_along(const CLView<Word, Rank>& view, Long axis) {
        const Grid<Affine> affines{host_.extents, mapped(host_.values, to_affine)};
        const Affine init{3, 5};
        switch (sizes_.below(4)) {
        case 0:
            CHECK_GRID(view.map(to_affine).reduce_axis(axis, init, compose), folded(affines, axis, init, compose));
            break;
        case 1: CHECK_GRID(view.scan_axis(axis), scanned(host_, axis, std::plus())); break;
        default: CHECK_GRID(view.sum_axis(axis), folded(host_, axis, std::uint64_t{0}, std::plus()));
        }
    }

    /// Element i becomes the one at `source(i)`.
    void rearrange_host(const Extents& extents, const std::function<Index(Index)>& source) {
        host_ = grid_of(extents, [&](const Index& i) { return host_[source(i)]; });
    }

    void tell(const char* step, const Extents& arguments = {}) {
        story_.append(", ").append(step);
        for (const Long argument : arguments) story_.append(" ").append(std::to_string(argument));
    }

    void add_step() {
        const Long axis = steps_.below(rank());
        switch (steps_.below(13)) {
        case 0: return reshape();
        case 1: return rank() < 4 ? replicate(steps_.below(rank() + 1)) : drop_axis(axis);
        case 2: return rank() > 1 ? drop_axis(axis) : replicate(steps_.below(2));
        case 3: return slice(axis);
        case 4: return transpose();
        case 5: return permute();
        case 6: return shear();
        case 7: return map();
        case 8:
        case 9: return add_broadcast_line(axis);
        case 10:
        case 11: return write_block();
        default: return zip_with_mirror_image(axis);
        }
    }

    void reshape() {
        Extents extents(static_cast<std::size_t>(1 + steps_.below(4)), 1);
        for (const Long old : host_.extents) {
            const Long factor = old % 2 == 0 ? 2 : 1;
            for (const Long part : {factor, old / factor})
                extents[static_cast<std::size_t>(sizes_.below(std::ssize(extents)))] *= part;
        }
        tell("reshape", extents);
        host_.extents = extents;
    }

    void replicate(Long axis) {
        const Long n = std::min(random_extent(), most_elements() / std::max<Long>(count_of(host_.extents), 1));
        tell("replicate", {axis, n});
        Extents extents = host_.extents;
        extents.insert(extents.begin() + axis, n);
        with_shape([&]<int Rank>(const CLView<Word, Rank>& view) {
            if constexpr (Rank < 4) take(view.replicate(spelled(axis, Rank + 1), n), extents);
        });
        rearrange_host(extents, [&](Index i) {
            std::shift_left(i.begin() + axis, i.end(), 1);
            return i;
        });
    }

    void drop_axis(Long axis) {
        if (extent(axis) == 0) return;
        const Long index = sizes_.below(extent(axis));
        tell("at", {axis, index});
        Extents extents = host_.extents;
        extents.erase(extents.begin() + axis);
        with_shape([&]<int Rank>(const CLView<Word, Rank>& view) {
            if constexpr (Rank > 1) take(view.at(spelled(axis, Rank), index), extents);
        });
        rearrange_host(extents, [&](Index i) {
            std::shift_right(i.begin() + axis, i.end(), 1);
            i[static_cast<std::size_t>(axis)] = index;
            return i;
        });
    }

    void slice(Long axis) {
        const Long step = Extents{1, 1, 2, -1, -3}[static_cast<std::size_t>(steps_.below(5))];
        const Long n = extent(axis);
        const Long low = sizes_.below(n / 3 + 1);
        const Long high = n - sizes_.below(n / 3 + 1);
        // Counted from the back, a downward slice can end before the first element.
        const Long from = step > 0 ? low : high - 1;
        const Long to = step > 0 ? high : low - 1 - n;
        tell("slice_axis", {axis, from, to, step});
        Extents extents = host_.extents;
        extents[static_cast<std::size_t>(axis)] = (high - low + std::abs(step) - 1) / std::abs(step);
        with_shape([&](const auto& view) { take(view.slice_axis(spelled(axis, rank()), from, to, step), extents); });
        rearrange_host(extents, [&](Index i) {
            Long& own = i[static_cast<std::size_t>(axis)];
            own = from + own * step;
            return i;
        });
    }

    void transpose() {
        tell("transpose");
        const Extents extents(host_.extents.rbegin(), host_.extents.rend());
        with_shape([&](const auto& view) { take(view.transpose(), extents); });
        rearrange_host(extents, [&](Index i) {
            std::reverse(i.begin(), i.begin() + rank());
            return i;
        });
    }

    void permute() {
        Extents axes;
        for (Long axis = 0; axis < rank(); ++axis) axes.insert(axes.begin() + steps_.below(axis + 1), axis);
        tell("permute_axes", axes);
        const Extents extents = mapped(axes, [&](Long axis) { return extent(axis); });
        with_shape([&]<int Rank>(const CLView<Word, Rank>& view) {
            take(view.permute_axes(shape_from<Rank>(axes)), extents);
        });
        rearrange_host(extents, [&](const Index& i) {
            Index source{};
            for (std::size_t k = 0; k < axes.size(); ++k) source[static_cast<std::size_t>(axes[k])] = i[k];
            return source;
        });
    }

    /// Reads diagonals of the first axis and the rest.
    void shear() {
        const Long rows = extent(0);
        const Long columns = count_of({host_.extents.begin() + 1, host_.extents.end()});
        tell("shear");
        host_.extents = {rows, columns};
        const auto source = [rows](auto i, auto j) { return std::pair((i + j) % rows, j); };
        take(device_.reshape({rows, columns}).backpermute({rows, columns}, source), host_.extents);
        rearrange_host(host_.extents, [&](const Index& i) { return Index{source(i[0], i[1]).first, i[1]}; });
    }

    void map() {
        tell("map");
        with_shape([&](const auto& view) { take(view.map(scramble), host_.extents); });
        host_.values = mapped(host_.values, scramble);
    }

    void zip_with_mirror_image(Long axis) {
        tell("zip with mirror image", {axis});
        const Long n = extent(axis);
        with_shape(
            [&](const auto& view) { take(zip(view, view.slice_axis(axis, -1, -n - 1, -1)).map(mix), host_.extents); });
        host_ = grid_of(host_.extents, [&](const Index& i) {
            Index opposite = i;
            opposite[static_cast<std::size_t>(axis)] = n - 1 - i[static_cast<std::size_t>(axis)];
            return mix(host_[i], host_[opposite]);
        });
    }

    /// Of one position along the axis, and of the largest along it.
    void add_broadcast_line(Long axis) {
        if (rank() == 1 || extent(axis) == 0) return;
        const Long index = sizes_.below(extent(axis));
        tell("broadcast", {axis, index});
        with_shape([&]<int Rank>(const CLView<Word, Rank>& view) {
            if constexpr (Rank > 1) {
                const auto mixed = [&] { return zip(view.slice_axis(axis, index, index + 1), view).map(mix); };
                take<Rank>(fuse([&] { return (mixed() - view.max_axis(axis, keep_axis)).eval(); }), host_.extents);
            }
        });
        const Grid<Word> largest = folded(host_, axis, Word{0}, [](Word a, Word b) { return std::max(a, b); });
        host_ = grid_of(host_.extents, [&](const Index& i) {
            Index chosen = i;
            chosen[static_cast<std::size_t>(axis)] = index;
            Index line = i;
            std::shift_left(line.begin() + axis, line.end(), 1);
            return mix(host_[chosen], host_[i]) - largest[line];
        });
    }

    /// From another place in the same array, which may overlap it.
    void write_block() {
        if (rank() == 1) return;
        const Extents sizes = mapped(host_.extents, [&](Long n) { return n - sizes_.below(n / 2 + 1); });
        const auto any_corner = [&] {
            return tabulate(rank(),
                            [&](Long k) { return sizes_.below(extent(k) - sizes[static_cast<std::size_t>(k)] + 1); });
        };
        const Extents from = any_corner();
        const Extents to = any_corner();
        tell("assign", to);
        with_shape([&]<int Rank>(const CLView<Word, Rank>& view) {
            if constexpr (Rank > 1) {
                CLArray<Word, Rank> array = view;
                CLView<Word, Rank> block = array;
                for (std::size_t k = 0; k < Rank; ++k)
                    block = block.slice_axis(static_cast<Long>(k), from[k], from[k] + sizes[k]);
                array.assign(shape_from<Rank>(to), std::move(block).map(scramble));
                take<Rank>(array, host_.extents);
            }
        });
        host_ = grid_of(host_.extents, [&](const Index& i) {
            Index source{};
            for (std::size_t k = 0; k < sizes.size(); ++k) {
                if (i[k] < to[k] || i[k] >= to[k] + sizes[k]) return host_[i];
                source[k] = i[k] - to[k] + from[k];
            }
            return scramble(host_[source]);
        });
    }

    Dice steps_;
    Dice sizes_;
    Grid<Word> host_;
    CLView<Word> device_;
    std::string story_;
};

} // namespace

TEST_CASE("random chains of transforms agree with plain loops", "[random_shapes]") {
    for (unsigned seed = 0; seed < seed_count(6); ++seed) {
        CAPTURE(seed);
        for (unsigned draw = 0; draw < 2; ++draw) Chain(seed, 1000 + 2 * seed + draw).check();
    }
}
