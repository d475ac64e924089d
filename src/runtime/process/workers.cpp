#include "runtime/process/workers.hpp"

#include "runtime/process/fork.hpp"
#include "runtime/replay/recorder.hpp"
#include "timeline/timeline.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>

namespace clcoll::detail::runtime {
namespace {

/// With fewer, a thread's copying has no other's transfer to overlap.
constexpr std::int64_t fewest_threads = 2;
constexpr std::int64_t most_threads = 12;

thread_local bool is_in_batch = false;

/// Outlives the call, since a helper that is busy elsewhere may arrive when nothing is left.
class Batch {
public:
    Batch(std::int64_t count, const std::function<void(std::int64_t)>& work) : end_(count), work_(work) {}

    void help() {
        const timeline::OnBehalfOf working(caller_);
        is_in_batch = true;
        std::unique_lock lock(mutex_);
        while (next_ < end_) {
            const std::int64_t number = next_++;
            ++running_;
            lock.unlock();
            const std::exception_ptr error = attempt(number);
            lock.lock();
            --running_;
            if (error && number < end_) {
                error_ = error;
                end_ = number;
            }
        }
        is_in_batch = false;
        if (running_ == 0) finished_.notify_one();
    }

    void join() {
        std::unique_lock lock(mutex_);
        finished_.wait(lock, [this] { return running_ == 0; });
        if (error_) std::rethrow_exception(error_);
    }

private:
    std::exception_ptr attempt(std::int64_t number) const {
        try {
            work_(number);
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    }

    std::mutex mutex_;
    std::condition_variable finished_;
    std::int64_t next_ = 0;
    std::int64_t end_;
    std::int64_t running_ = 0;
    std::exception_ptr error_;
    const std::function<void(std::int64_t)>& work_;
    const timeline::Caller caller_ = timeline::Caller::current();
};

boost::asio::thread_pool& helpers() {
    // Never destroyed: a static's destructor may still copy.
    static boost::asio::thread_pool& pool = *new boost::asio::thread_pool(static_cast<std::size_t>(host_threads() - 1));
    return pool;
}

} // namespace

std::int64_t host_threads() {
    static const auto threads =
        std::clamp<std::int64_t>(std::thread::hardware_concurrency(), fewest_threads, most_threads);
    return is_in_batch || is_forked_child() ? 1 : threads;
}

void in_parallel(std::int64_t count, std::int64_t threads, const std::function<void(std::int64_t)>& work) {
    threads = std::min({count, threads, host_threads()});
    if (threads <= 1) {
        for (std::int64_t number = 0; number < count; ++number) work(number);
        return;
    }
    Recorder::note_host_work(); // What the helpers enqueue would be missing from a recording.
    const auto batch = std::make_shared<Batch>(count, work);
    for (std::int64_t k = 1; k < threads; ++k) boost::asio::post(helpers(), [batch] { batch->help(); });
    batch->help();
    batch->join();
}

} // namespace clcoll::detail::runtime
