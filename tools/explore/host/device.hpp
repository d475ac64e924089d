#pragma once
// Builds and runs a script's kernels, alike on the simulator and on the real device. clcoll's own launches will not
// do: they have no image arguments, build options or device timers.

#include "array.hpp"

#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace clcoll::explore {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Its message is the compiler's log.
struct BuildFailure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Parameter {
    enum class Form { value, buffer, image, local };
    Form form = Form::value;
    std::string name;
    /// Without the star of a pointer.
    std::string type;
};

struct Argument {
    Parameter::Form form = Parameter::Form::value;
    /// A buffer or an image.
    Array* array = nullptr;
    std::vector<unsigned char> value;
    std::size_t local_bytes = 0;
};

struct Call {
    std::vector<std::size_t> global, local;
    std::vector<Argument> arguments;
};

class Device {
public:
    /// Oclgrind, which need not be among the system's drivers.
    static Device simulator();
    /// The one that clcoll would choose.
    static Device real();

    const std::string& name() const { return name_; }
    Owned<cl_kernel> build(const std::string& source, const std::string& options, const std::string& kernel) const;
    /// Runs on copies of the arrays, and returns the kernel's milliseconds.
    double run(cl_kernel kernel, const Call& call, bool keep_results) const;

private:
    Device(cl_device_id id, std::string name);
    void check_fits(cl_kernel kernel, const Call& call) const;

    cl_device_id id_;
    std::string name_;
    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;
};

/// The kernel must be the simulator's, which always has this information.
std::vector<Parameter> parameters_of(cl_kernel kernel);

} // namespace clcoll::explore
