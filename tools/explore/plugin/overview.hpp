#pragma once
// The last value that each work-item of a launch gave each watched number, on a grid that is thinned to fit a picture.

#include "code.hpp"
#include "oclgrind.hpp"

#include <map>
#include <mutex>

namespace clcoll::explore {

class Overview {
public:
    Overview(oclgrind::Size3 global_size, oclgrind::Size3 offset);

    /// Any thread may call this.
    void note(const oclgrind::WorkItem& item, const Operation& call);
    Json to_json() const;

private:
    struct Grid {
        std::size_t components = 1;
        std::vector<double> values;
        std::vector<int> present;
    };
    oclgrind::Size3 offset_;
    std::size_t stride_ = 1, columns_ = 0, rows_ = 0;
    std::mutex mutex_;
    std::map<int, Grid> grids_;
};

} // namespace clcoll::explore
