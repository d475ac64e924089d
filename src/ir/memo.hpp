#pragma once
// Remembers what was made of a structure, so that the next call with an equal one need not make it again.

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace clcoll::detail::ir {

/// The structure is written word by word, and then looked up. It is meant for `Scratch`, and so for one thread.
template <class Entry>
class Memo {
public:
    void start() {
        size_ = 0;
        hash_ = 0;
    }

    void write(std::uint64_t word) {
        if (size_ == words_.size()) [[unlikely]]
            words_.resize(2 * size_ + 64);
        words_[size_++] = word;
        hash_ = (hash_ << 29U | hash_ >> 35U) * 0x9e3779b97f4a7c15U + word;
    }

    /// Null if nothing is kept for what has been written.
    const Entry* find() const {
        const auto found = kept_.find(hash_);
        const bool is_equal = found != kept_.end() && std::ranges::equal(found->second.words, written());
        return is_equal ? &found->second.entry : nullptr;
    }

    /// `bytes` is about what the entry holds.
    void keep(Entry entry, std::size_t bytes) {
        constexpr std::size_t most_bytes = 4 << 20;
        bytes += sizeof(Kept) + written().size_bytes();
        if (bytes_ + bytes > most_bytes) {
            kept_.clear();
            bytes_ = 0;
        }
        Kept& kept = kept_[hash_];
        bytes_ += bytes - std::exchange(kept.bytes, bytes);
        kept.entry = std::move(entry);
        kept.words.assign(written().begin(), written().end());
    }

private:
    struct Kept {
        std::vector<std::uint64_t> words;
        Entry entry;
        std::size_t bytes = 0;
    };

    std::span<const std::uint64_t> written() const { return {words_.data(), size_}; }

    std::vector<std::uint64_t> words_;
    std::size_t size_ = 0;
    std::uint64_t hash_ = 0;
    std::unordered_map<std::uint64_t, Kept> kept_;
    std::size_t bytes_ = 0;
};

} // namespace clcoll::detail::ir
