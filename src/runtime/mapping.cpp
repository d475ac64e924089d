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
    timeline::HostSpan wait({.kind = timeline::Kind::wait, .name = "wait for " + span_->name});
    span_->end = std::exchange(wait.span.start, span_->start);
    wait.span.after = {timeline::add(std::move(*span_))};
}

} // namespace clcoll::detail::runtime
