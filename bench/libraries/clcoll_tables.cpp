// clcoll's side of the rows that join, group and select.

#include "libraries/clcoll_library.hpp"

namespace bench {

using namespace clcoll;

Contender<float> Clcoll::table_program(TableProgram program, const Tables& tables) {
    const CLArray<float> values = upload(tables.values);
    if (program == TableProgram::median) return scalar_contender<float>([values] { return values.median().get(); });
    const auto with_keys = [&](const auto& keys, const auto& other_keys) {
        if (program == TableProgram::distinct)
            return scalar_contender<float>([keys] { return static_cast<float>(keys.distinct().size()); });
        if (program == TableProgram::group_mean) {
            return array_contender(CLArray<float>(), [keys, values](CLArray<float>& means) {
                means = get<1>(zip(keys, values)
                                   .group_by([](auto key, auto) { return key; })
                                   .aggregate(agg::mean([](auto, auto value) { return value; })));
            });
        }
        return scalar_contender<float>([keys, values, other_keys, other_values = upload(tables.other_values)] {
            return join(zip(keys, values), zip(other_keys, other_values))
                .map([](auto, auto a, auto b) { return a * b; })
                .sum()
                .get();
        });
    };
    const auto widened = [](Input<std::uint32_t> keys) { return (cast<std::uint64_t>(upload(keys)) << 32).eval(); };
    return tables.has_wide_keys ? with_keys(widened(tables.keys), widened(tables.other_keys))
                                : with_keys(upload(tables.keys), upload(tables.other_keys));
}

} // namespace bench
