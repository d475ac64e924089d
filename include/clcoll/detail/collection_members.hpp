#pragma once
// The members of every collection that store it or bring it to the host.

#include <clcoll/detail/algorithm_members.hpp>
#include <clcoll/shape.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

// A slice or field is a value of its own, so `a.take(2) = b` would change nothing that anyone sees.
#define CLCOLL_DETAIL_ASSIGN_ONLY_NAMED(Class)                                                                         \
    Class(const Class&) = default;                                                                                     \
    Class(Class&&) noexcept = default;                                                                                 \
    Class& operator=(const Class&)& = default;                                                                         \
    Class& operator=(Class&&)& noexcept = default;                                                                     \
    template <class X>                                                                                                 \
    void operator=(X&& /*source*/)&& {                                                                                 \
        static_assert(detail::never<X>,                                                                                \
                      "clcoll: a slice, field or other temporary is a copy, so assigning to it does "                  \
                      "nothing; write a.assign(offset, values), or a = a.map(...)");                                   \
    }                                                                                                                  \
    static_assert(true)

namespace clcoll::detail {

template <class Self, Element T>
class CollectionMembers : public AlgorithmMembers<Self, T> {
public:
    /// Waits if the length is still on the device; `count()` does not.
    std::int64_t size() const { return this->node_ ? size_of(this->node_) : 0; }
    bool empty() const { return size() == 0; }
    Shape<1> shape() const { return {{size()}}; }

    /// Enqueues the work and returns its unfinished result.
    CLArray<T> eval() const { return {FromNode{}, store(this->node())}; }

    /// A copy in another context.
    CLArray<T> to(const Context& context) const { return {FromNode{}, copy_to_context(this->node(), context)}; }

    std::vector<T> to_vector() const {
        if (!this->node_) return {};
        const NodePtr source = readable(this->node_);
        const std::int64_t n = size_of(source);
        const auto count = static_cast<std::size_t>(n);
        if constexpr (std::same_as<T, bool>) {
            const std::unique_ptr<bool[]> bytes(new bool[count]);
            download(source, host_layout<T>(), bytes.get(), n);
            return std::vector<bool>(bytes.get(), bytes.get() + count);
        } else {
            std::vector<T> elements(count);
            download(source, host_layout<T>(), elements.data(), n);
            return elements;
        }
    }

    /// Writes the elements to the start of `out`. If they do not fit, throws and writes nothing.
    void copy_to(std::span<T> out) const {
        if (!this->node_) return;
        download(readable(this->node_), host_layout<T>(), out.data(), static_cast<std::int64_t>(out.size()));
    }

    /// Calls `visit` on the host, with each element in order.
    template <class F>
        requires Takes<F&, T>
    void for_each(F&& visit) const {
        for (T element : to_vector()) {
            if constexpr (std::is_invocable_v<F&, T&>) {
                visit(element);
            } else {
                std::apply(visit, element);
            }
        }
    }

protected:
    using AlgorithmMembers<Self, T>::AlgorithmMembers;
};

} // namespace clcoll::detail
