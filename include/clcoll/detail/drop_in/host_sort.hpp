#pragma once
// A stable merge sort for the host, since `std::stable_sort` is slower than the `std::sort` that a drop-in replaces.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace clcoll::detail::drop_in {

/// Whatever `less` answers, the result is a permutation.
template <class T, class Less>
    requires std::is_trivially_copyable_v<T>
class MergeSort {
public:
    explicit MergeSort(Less& less) : less_(less) {}

    void operator()(T* elements, std::ptrdiff_t n) {
        if (n <= longest_insertion) return insert_each(elements, elements + n);
        if (n <= most_on_stack) {
            alignas(T) std::byte room[stack_bytes]; // NOLINT(modernize-avoid-c-arrays): it must stay uninitialised
            return sort_through(elements, reinterpret_cast<T*>(room), n);
        }
        const auto size = static_cast<std::size_t>(n);
        const auto release = [size](T* room) { std::allocator<T>().deallocate(room, size); };
        const std::unique_ptr<T, decltype(release)> room(std::allocator<T>().allocate(size), release);
        sort_through(elements, room.get(), n);
    }

private:
    static constexpr std::ptrdiff_t longest_insertion = 8;
    static constexpr std::size_t stack_bytes = 2048;
    static constexpr auto most_on_stack = static_cast<std::ptrdiff_t>(stack_bytes / sizeof(T));
    /// In a longer input the processor cannot learn which way the comparisons go, even if it comes again and again.
    static constexpr std::ptrdiff_t longest_with_branches = 2048;

    void sort_through(T* elements, T* room, std::ptrdiff_t n) {
        std::uninitialized_copy_n(elements, n, room);
        n > longest_with_branches ? sort_into<false>(elements, room, n) : sort_into<true>(elements, room, n);
    }

    /// Both hold the elements at first.
    template <bool branches>
    void sort_into(T* out, T* other, std::ptrdiff_t n) {
        const std::ptrdiff_t half = n / 2;
        if (n - half <= longest_insertion) {
            insert_each(other, other + half);
            insert_each(other + half, other + n);
        } else {
            sort_into<branches>(other, out, half);
            sort_into<branches>(other + half, out + half, n - half);
        }
        if (branches || !merged_from_both_ends(other, n, out)) merge(other, other + half, other + n, out);
    }

    void insert_each(T* first, T* last) {
        for (T* next = first + 1; next < last; ++next) {
            if (!less_(*next, next[-1])) continue;
            const T element = *next;
            T* place = next;
            do {
                *place = place[-1];
            } while (--place != first && less_(element, place[-1]));
            *place = element;
        }
    }

    void merge(const T* a, const T* const middle, const T* const last, T* out) {
        const T* b = middle;
        for (;;) {
            if (less_(*b, *a)) {
                *out++ = *b++;
                if (b == last) break;
            } else {
                *out++ = *a++;
                if (a == middle) break;
            }
        }
        while (a != middle) *out++ = *a++;
        while (b != last) *out++ = *b++;
    }

    /// The two ends do not wait for each other. False if they do not meet, as under a comparator that is not an order.
    bool merged_from_both_ends(const T* in, std::ptrdiff_t n, T* out) {
        const std::ptrdiff_t half = n / 2;
        if (!less_(in[half], in[half - 1])) return false; // In order already, so a branch is always guessed right.
        std::ptrdiff_t a = 0;
        std::ptrdiff_t b = half;
        std::ptrdiff_t a_end = half;
        std::ptrdiff_t b_end = n;
        for (std::ptrdiff_t k = 0; k < half; ++k) {
            const std::ptrdiff_t starts_with_b = less_(in[b], in[a]) ? 1 : 0;
            const std::ptrdiff_t ends_with_a = less_(in[b_end - 1], in[a_end - 1]) ? 1 : 0;
            out[k] = in[a + ((b - a) & -starts_with_b)];
            out[n - 1 - k] = in[b_end - 1 + ((a_end - b_end) & -ends_with_a)];
            a += 1 - starts_with_b;
            b += starts_with_b;
            a_end -= ends_with_a;
            b_end -= 1 - ends_with_a;
        }
        if (a > a_end || b > b_end) return false;
        if (n % 2 != 0) out[half] = in[a < a_end ? a : b];
        return true;
    }

    Less& less_;
};

} // namespace clcoll::detail::drop_in
