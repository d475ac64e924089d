#pragma once
// A script's kernel. Each launch goes to the simulator first, so that a fault is found before it can harm a device.

#include "annotations.hpp"
#include "device.hpp"
#include "files.hpp"

#include <map>

namespace clcoll::explore {

struct Devices {
    Device simulator = Device::simulator();
    Device real = Device::real();
};

class Kernel {
public:
    using Defines = std::map<std::string, std::string>;

    Kernel(const Devices& devices, const Settings& settings, ScriptFiles& files, const fs::path& path, std::string name,
           const Defines& defines);

    const std::string& name() const { return name_; }
    const std::vector<Parameter>& parameters() const { return parameters_; }
    /// Leaves the real device's results in the arrays, and returns its milliseconds. `origin` is the script's line.
    double launch(const Call& call, const std::string& origin) const;

private:
    const Devices& devices_;
    const Settings& settings_;
    std::string name_;
    int id_;
    Owned<cl_kernel> simulated_, real_;
    std::vector<Parameter> parameters_;
};

} // namespace clcoll::explore
