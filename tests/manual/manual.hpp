#pragma once
// What the source that extract.awk writes may call. Each `where` is a page and a line.

#include <exception>

namespace clcoll {
class Context;
}

namespace manual {

/// Registers a program, or blocks that continue each other. `run` must make `checks` checks.
struct Unit {
    Unit(const char* place, const char* page, int checks, void (*run)());
};

inline int argc = 0;
inline char** argv = nullptr;

void forget_printed();
/// Compares what has been printed since `forget_printed`.
void check_printed(const char* where, const char* expected);
void check_status(int status);
/// `error` is null if nothing was thrown.
void check_thrown(const char* where, const std::exception* error, bool has_type, const char* type, const char* words);
void check_not_thrown(const char* where, const std::exception* error);

/// A new context on the default device, which then denies having `double`.
clcoll::Context context_without_double();

/// `(result, Wait{})` waits for a result that is unfinished, and takes any other, `void` too.
struct Wait {};

template <class Result>
    requires requires(const Result& result) { result.wait(); }
void operator,(const Result& result, Wait /*tag*/) {
    result.wait();
}

} // namespace manual

#define MANUAL_WRONG(where, Type, words, ...)                                                                          \
    try {                                                                                                              \
        (void)(__VA_ARGS__);                                                                                           \
        manual::check_thrown(where, nullptr, false, #Type, words);                                                     \
    } catch (const std::exception& error) {                                                                            \
        manual::check_thrown(where, &error, dynamic_cast<const Type*>(&error) != nullptr, #Type, words);               \
    }

#define MANUAL_RIGHT(where, ...)                                                                                       \
    try {                                                                                                              \
        (void)((__VA_ARGS__), manual::Wait{});                                                                         \
        manual::check_not_thrown(where, nullptr);                                                                      \
    } catch (const std::exception& error) {                                                                            \
        manual::check_not_thrown(where, &error);                                                                       \
    }
