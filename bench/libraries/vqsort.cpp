// Highway's vectorised quicksort, which uses one core.

#include "libraries/host_contenders.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace bench {
namespace {

class Vqsort final : public Library {
public:
    Vqsort() : Library("vqsort") {}

    Contender<std::uint32_t> sort(Input<std::uint32_t> keys) override {
        return filling<std::uint32_t>(keys.size, [this, keys](std::uint32_t* sorted) {
            std::copy_n(keys.data, keys.size, sorted);
            sorter_(sorted, keys.size, hwy::SortAscending());
        });
    }

private:
    hwy::Sorter sorter_;
};

} // namespace

std::unique_ptr<Library> make_vqsort() { return std::make_unique<Vqsort>(); }

} // namespace bench
