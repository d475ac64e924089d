// What arrow_peers.py calls: each passes a table through the device, and gives null or the message of an error.

#include <clcoll/interop/arrow.hpp>

namespace {

using namespace clcoll;

struct Trip {
    std::int64_t start;
    std::int16_t city;
    bool is_paid;
    std::array<float, 2> place;
};
CLCOLL_STRUCT(Trip, start, city, is_paid, place);

const char* error_of(const std::function<void()>& work) {
    static std::string message;
    try {
        work();
        return nullptr;
    } catch (const UsageError& error) {
        message = error.what();
        return message.c_str();
    }
}

} // namespace

extern "C" {

const char* present_trips(ArrowArrayStream* in, ArrowArrayStream* out) {
    return error_of([&] { to_arrow(from_arrow<Trip>(in), out); });
}

const char* all_trips(ArrowArrayStream* in, ArrowArrayStream* out) {
    return error_of([&] { to_arrow(CLFilteredArray(from_arrow<Trip>(in)), out); });
}

const char* doubled(const ArrowSchema* schema, const ArrowArray* array, ArrowSchema* out_schema,
                    ArrowArray* out_array) {
    return error_of([&] { to_arrow(from_arrow<double>(schema, array) * 2, out_schema, out_array); });
}
}
