#pragma once
// Remembers what was made of a structure, so that the next call with an equal one need not make it again.

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace clcoll::detail::ir {

/// The structure is written word by word, and then looked up. It is meant for `Scratch`, and so for one thread.
template <class Entry>
class Memo {
public:
    void start() { size_ = 0; }

    /// The caller writes all these words.
    [[gnu::always_inline]] std::uint64_t* room_for(std::size_t words) {
        if (size_ + words > words_.size()) [[unlikely]]
            words_.resize(2 * (size_ + words));
        return words_.data() + std::exchange(size_, size_ + words);
    }

    [[gnu::always_inline]] void write(std::uint64_t word) { *room_for(1) = word; }

    /// Null if nothing is kept for what has been written.
    const Entry* find() const {
        const auto found = kept_.find(hash());
        const bool is_equal = found != kept_.end() && found->second.words == written();
        return is_equal ? &found->second.entry : nullptr;
    }

    /// `bytes` is about what the entry holds.
    void keep(Entry entry, std::size_t bytes) {
        constexpr std::size_t most_bytes = 4 << 20;
        bytes += sizeof(Kept) + written().size();
        if (bytes_ + bytes > most_bytes) {
            kept_.clear();
            bytes_ = 0;
        }
        Kept& kept = kept_[hash()];
        bytes_ += bytes - std::exchange(kept.bytes, bytes);
        kept.entry = std::move(entry);
        kept.words = written();
    }

private:
    struct Kept {
        std::string words;
        Entry entry;
        std::size_t bytes = 0;
    };

    std::string_view written() const { return {reinterpret_cast<const char*>(words_.data()), 8 * size_}; }
    std::size_t hash() const { return std::hash<std::string_view>{}(written()); }

    std::vector<std::uint64_t> words_;
    std::size_t size_ = 0;
    std::unordered_map<std::size_t, Kept> kept_;
    std::size_t bytes_ = 0;
};

} // namespace clcoll::detail::ir
