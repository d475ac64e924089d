#include "overview.hpp"

#include "packing.hpp"
#include "recorder.hpp"

namespace clcoll::explore {

Overview::Overview(oclgrind::Size3 global_size, oclgrind::Size3 offset) : offset_(offset) {
    const std::size_t max_cells = global_size.y > 1 ? 32768 : 4096;
    const auto cells = [&](std::size_t size) { return (size + stride_ - 1) / stride_; };
    while (cells(global_size.x) * cells(global_size.y) > max_cells) ++stride_;
    columns_ = cells(global_size.x);
    rows_ = cells(global_size.y);
}

void Overview::note(const oclgrind::WorkItem& item, const Operation& call) {
    const Watch& watch = call.watch;
    const oclgrind::Size3 id = item.getGlobalID();
    const std::size_t x = id.x - offset_.x, y = id.y - offset_.y;
    if (watch.is_array || x % stride_ != 0 || y % stride_ != 0 || id.z != offset_.z) return;
    const std::size_t cell = y / stride_ * columns_ + x / stride_;
    const unsigned char* bytes = watched_operand(item, call).data;

    const std::lock_guard lock(mutex_);
    Grid& grid = grids_[watch.id];
    if (grid.present.empty())
        grid = {watch.components, std::vector<double>(columns_ * rows_ * watch.components),
                std::vector<int>(columns_ * rows_)};
    grid.present[cell] = 1;
    // An annotation in a macro may meet several types.
    for (std::size_t k = 0; k < std::min(grid.components, watch.components); ++k)
        grid.values[cell * grid.components + k] = watch.decode(bytes + k * watch.number_bytes);
}

Json Overview::to_json() const {
    Json list = Json::array();
    for (const auto& [id, grid] : grids_) {
        list.push_back({{"watch", id},
                        {"stride", stride_},
                        {"columns", columns_},
                        {"rows", rows_},
                        {"components", grid.components},
                        {"values", packed_values(grid.values)},
                        {"present", grid.present}});
    }
    return list;
}

} // namespace clcoll::explore
