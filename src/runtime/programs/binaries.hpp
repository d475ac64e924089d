#pragma once
// Built programs as entries of the disk cache. The entry of a program's first kernel holds its binary, and those of its
// other kernels name that entry. Thread-safe.

#include "runtime/programs/disk_cache.hpp"
#include "runtime/programs/program.hpp"

#include <boost/compute/program.hpp>

#include <map>
#include <span>
#include <string>
#include <vector>

namespace clcoll::detail::runtime {

/// A kernel's name in a program that it shares. It follows from the source, so no other kernel is ever taken for it.
std::string suffix_in_shared_program(const Program& program);

struct UnsavedBinary {
    boost::compute::program program;
    std::vector<const Program*> kernels;
    std::vector<EventPtr> first_launches;
};

class Binaries {
public:
    Binaries(boost::compute::context context, const DeviceInfo& device, std::string options);

    /// Sets the program's kernel, if there is an entry that the driver accepts.
    bool load(Program& program);

    /// What to build a source with, so that its binary can be fetched safely.
    std::string options_for_source() const;
    /// PoCL compiles to machine code at a kernel's first launch, so a binary is worth saving only after all of those.
    void save_once_launched(const boost::compute::program& built, std::span<Program* const> kernels) const;
    void note_first_launch(Program& program, EventPtr launch);
    void save_launched();

private:
    std::string key_of(const Program& program) const { return key_start_ + program.text.source; }
    boost::compute::program program_from(std::string_view binary) const;
    void save(const UnsavedBinary& unsaved) const;

    boost::compute::context context_;
    const DeviceInfo& device_;
    std::string options_;
    std::string key_start_;
    DiskCache disk_;
    std::mutex mutex_;
    /// Programs of several kernels, by the key of the entry that holds them.
    std::map<std::string, boost::compute::program> loaded_;
    std::vector<std::shared_ptr<UnsavedBinary>> launched_;
    std::atomic<bool> has_launched_{false};
};

} // namespace clcoll::detail::runtime
