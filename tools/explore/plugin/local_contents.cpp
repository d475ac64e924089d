#include "local_contents.hpp"

#include "packing.hpp"

namespace clcoll::explore {

LocalContents::LocalContents(const GroupTrace& trace, const Buffers& buffers) : trace_(trace) {
    for (const auto& [buffer, info] : buffers) {
        if (buffer.is_local)
            contents_[buffer] = {std::vector<unsigned char>(info.bytes), std::vector<std::size_t>(info.bytes)};
    }
}

void LocalContents::write(std::span<const Lane> lanes) {
    Contents& contents = contents_.at(lanes.front().event->buffer);
    for (const auto& [item, event] : lanes) {
        for (std::size_t k = 0; k < event->size; ++k) {
            std::size_t& version = contents.versions[event->value + k];
            if (version > event->data) continue;
            version = event->data + 1;
            contents.bytes[event->value + k] = trace_.bytes[event->data + k];
        }
    }
}

Json LocalContents::snapshot(const Event& event) const {
    const Watch& watch = event.operation->watch;
    const Contents& contents = contents_.at(event.buffer);
    const std::size_t stride = watch.padded_components * watch.number_bytes;
    std::vector<double> values;
    // As pairs of a first element and an end.
    std::vector<std::size_t> unwritten;
    for (std::size_t at = event.value, element = 0; at + stride <= contents.bytes.size(); at += stride, ++element) {
        bool is_written = false;
        for (std::size_t k = 0; k < watch.components; ++k) {
            values.push_back(watch.decode(&contents.bytes[at + k * watch.number_bytes]));
            is_written = is_written || contents.versions[at + k * watch.number_bytes] > 0;
        }
        if (is_written) continue;
        if (unwritten.empty() || unwritten.back() != element) unwritten.insert(unwritten.end(), {element, element});
        ++unwritten.back();
    }
    return {{"watch", watch.id},
            {"components", watch.components},
            {"columns", watch.columns},
            {"values", packed_values(values)},
            {"unwritten", unwritten}};
}

} // namespace clcoll::explore
