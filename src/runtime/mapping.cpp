#include "runtime/mapping.hpp"

#include "runtime/check.hpp"

namespace clcoll::detail::runtime {

Mapping::~Mapping() {
    if (data_ == nullptr) return;
    clEnqueueUnmapMemObject(queue_, memory_, data_, 0, nullptr, nullptr);
    clFinish(queue_);
}

void Mapping::close() {
    check(clEnqueueUnmapMemObject(queue_, memory_, data_, 0, nullptr, nullptr), "clEnqueueUnmapMemObject");
    data_ = nullptr;
    check(clFinish(queue_), "clFinish");
    if (!span_) return;
    span_->end = timeline::now();
    timeline::add(std::move(*span_));
}

} // namespace clcoll::detail::runtime
