#pragma once
// The members of every collection that store it or bring it to the host.

#include <clcoll/detail/members/axis_members.hpp>
#include <clcoll/detail/printing.hpp>
#include <clcoll/host_range.hpp>
#include <clcoll/shape.hpp>

#include <concepts>
#include <cstdint>
#include <ostream>
#include <span>
#include <vector>

// A slice or field is a value of its own, so `a.take(2) = b` would change nothing that anyone sees.
#define CLCOLL_DETAIL_ASSIGN_ONLY_NAMED(Class)                                                                         \
    Class(const Class&) = default;                                                                                     \
    Class(Class&&) noexcept = default;                                                                                 \
    Class& operator=(const Class&)& = default;                                                                         \
    Class& operator=(Class&&)& = default; /* NOLINT(performance-noexcept-move-constructor) */                          \
    template <class X>                                                                                                 \
    void operator=(X&& /*source*/) const&& {                                                                           \
        static_assert(detail::never<X>,                                                                                \
                      "clcoll: a slice, field or other temporary is a copy, so assigning to it does "                  \
                      "nothing; write a.assign(offset, values), or a = a.map(...)");                                   \
    }                                                                                                                  \
    static_assert(true)

namespace clcoll::detail {

template <class Self, Element T, int Rank = 1>
class CollectionMembers : public AxisMembers<Self, T, Rank> {
public:
    /// Waits if the length is still on the device; `count()` does not.
    std::int64_t size() const { return this->node_ ? read_size(this->node()) : 0; }
    bool empty() const { return size() == 0; }
    Shape<1> shape() const { return {{size()}}; }

    /// Enqueues the work and returns its unfinished result.
    CLArray<T> eval() const { return {FromNode{}, store(this->node())}; }

    /// A copy in another context.
    CLArray<T> to(const Context& context) const { return {FromNode{}, copy_to_context(this->node(), context)}; }

    std::vector<T> to_vector() const {
        if constexpr (std::same_as<T, bool>) {
            const HostRange<bool> bytes = host();
            return std::vector<bool>(bytes.begin(), bytes.end());
        } else {
            std::vector<T> elements;
            const auto grow = [&elements](std::int64_t n) {
                const auto size = static_cast<std::size_t>(n);
                elements.reserve(size);
                prepare_fresh_memory(elements.data(), size * sizeof(T));
                elements.resize(size);
                return elements.data();
            };
            if (this->node_) download(to_be_read(this->node()), {.layout = host_layout<T>(), .grow = grow});
            return elements;
        }
    }

    /// The elements as a contiguous range on the host. It skips the zeroing that a `std::vector` needs.
    HostRange<T> host() const { return this->node_ ? download_range<T>(to_be_read(this->node())) : HostRange<T>(); }

    /// Writes the elements to the start of `out`. If they do not fit, throws and writes nothing.
    void copy_to(std::span<T> out) const {
        if (this->node_) download(to_be_read(this->node()), {host_layout<T>(), out.data(), std::ssize(out)});
    }

    /// Calls `visit` on the host, with each element in order. The elements are const, since they are copies.
    template <class F>
        requires Takes<F&, T>
    void for_each(F&& visit) const {
        for (const T& element : host()) {
            if constexpr (std::is_invocable_v<F&, const T&>) {
                visit(element);
            } else if constexpr (is_applicable<F&, decltype(spread(element))>) {
                std::apply(visit, element);
            } else {
                static_assert(never<F>, "clcoll: for_each cannot change the elements; take them by value or const "
                                        "reference, and write a = a.map(f) to change them");
            }
        }
    }

    /// `[1, 2, 3]`, or only the ends and the length of a long one. Waits.
    friend std::ostream& operator<<(std::ostream& out, const CollectionMembers& collection) {
        if (!collection.node_) return out << "[]";
        if constexpr (Rank == 1) {
            print_collection(out, collection);
        } else {
            print_shaped(out, static_cast<const Self&>(collection));
        }
        return out;
    }

protected:
    using AxisMembers<Self, T, Rank>::AxisMembers;
};

} // namespace clcoll::detail
