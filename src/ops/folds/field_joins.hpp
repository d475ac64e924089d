#pragma once

#include "ops/folds/combiner.hpp"

namespace clcoll::detail::ops {

/// The combiner of the library's own folds, which joins each field by a built-in operator.
class FieldJoins {
public:
    FieldJoins() = default;
    FieldJoins(const FieldJoins&) = delete;
    FieldJoins& operator=(const FieldJoins&) = delete;

    void operator()(const Value* both, Value* result) const {
        for (std::size_t k = 0; k < ops.size(); ++k)
            result[k] = ir::joined_by(calc, ops[k], both[k], both[ops.size() + k]);
    }

    Combiner combiner() const {
        static LambdaSite site;
        return {{site, Body(*this)}, as_span(ops)};
    }

    SmallVector<Op> ops;
};

} // namespace clcoll::detail::ops
