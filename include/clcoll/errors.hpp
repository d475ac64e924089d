#pragma once

#include <stdexcept>

namespace clcoll {

/// The base of everything clcoll throws.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A call whose arguments cannot work: unequal lengths, mixed contexts, the minimum of nothing.
class UsageError : public Error {
public:
    using Error::Error;
};

/// A lambda that cannot be turned into a kernel.
class TraceError : public Error {
public:
    using Error::Error;
};

/// The device cannot compile a kernel. `what()` holds the compiler's log.
class BuildError : public Error {
public:
    using Error::Error;
};

/// A bad index or an integer division by zero, thrown when a result that depends on it is read.
class EvaluationError : public Error {
public:
    using Error::Error;
};

/// An allocation that the device or `ContextOptions::memory_limit` does not allow.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// The driver failed or is missing. The context may be unusable afterwards.
class DeviceError : public Error {
public:
    using Error::Error;
};

} // namespace clcoll
