#include "skeletons/matmul/matmul.hpp"

#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "split/parts.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

namespace clcoll::detail {

Extents product_shape(const Extents& a, const Extents& b) {
    const std::size_t rows = a.size() - 2;
    const bool has_one_count = rows == 0 || a[0] == b[0];
    if (!has_one_count || a[rows + 1] != b[rows]) {
        throw UsageError(fmt::format("matmul: shapes {} and {} do not fit, since {}", ops::text_of(a), ops::text_of(b),
                                     has_one_count ? "the first needs as many columns as the second has rows"
                                                   : "they count different numbers of matrices"));
    }
    Extents shape;
    for (std::size_t k = 0; k <= rows; ++k) shape.push_back(a[k]);
    shape.push_back(b[rows + 1]);
    return shape;
}

NodePtr tiled_product(const Shaped& a, const Shaped& b) {
    graph::EnginePtr engine = a.node->engine;
    graph::join_context(engine, *b.node);
    const std::size_t rows = a.extents.size() - 2;
    const skeletons::ProductSize size{rows > 0 ? a.extents[0] : 1, a.extents[rows], a.extents[rows + 1],
                                      b.extents[rows + 1]};
    const std::int64_t count = count_elements("matmul", product_shape(a.extents, b.extents));
    if (!skeletons::tiles_pay(*engine, a.node->types[0], size)) return nullptr;
    if (engine->team() != nullptr)
        return split::collected("matmul", {a.node, b.node},
                                [&](auto in) { return tiled_product({in[0], a.extents}, {in[1], b.extents}); });
    const NodePtr left = store(a.node);
    const NodePtr right = store(b.node);
    return exec::array_of(*left,
                          {skeletons::multiply(*engine, *exec::fibers_of(left)[0], *exec::fibers_of(right)[0], size)},
                          {count, nullptr});
}

} // namespace clcoll::detail
