// JAX and PyTorch, each in a process of its own that runs python_peer.py. It times itself, so the pipes cost it
// nothing.

#include "harness/temporary_folder.hpp"
#include "libraries/library.hpp"

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

class PythonPeer final : public Library {
public:
    explicit PythonPeer(const std::string& peer)
        : Library(peer), child_("/usr/bin/env", "python3", BENCH_PYTHON_PEER, peer,
                                boost::process::std_in<commands_, boost::process::std_out> answers_) {
        std::getline(answers_, device_);
    }

    const std::string& device() const { return device_; }

    Contender<float> whole_program(WholeProgram program, Input<float> x) override {
        // torch.compile leaves a running maximum to an eager kernel that is hundreds of times slower than JAX's.
        // The programs after that one are loops, which it would unroll.
        if (name() == "torch" && program >= WholeProgram::drawdown) return {};
        return loaded(std::to_string(static_cast<int>(program)), x);
    }

    Contender<float> line_program(LineProgram program, Input<float> x) override {
        return loaded(std::to_string(static_cast<int>(program.kind)) + ',' + std::to_string(program.length) + ',' +
                          std::to_string(program.axis),
                      x);
    }

    Contender<float> table_program(TableProgram program, const Tables& tables) override {
        if (name() != "jax" || program > TableProgram::median) return {};
        write("keys", tables.keys);
        return loaded('t' + std::to_string(static_cast<int>(program)), tables.values);
    }

private:
    template <class T>
    std::string write(const std::string& name, Input<T> x) const {
        std::string file = folder_.path() + '/' + name;
        std::ofstream(file, std::ios::binary)
            .write(reinterpret_cast<const char*>(x.data), static_cast<std::streamsize>(x.size * sizeof(T)));
        return file;
    }

    Contender<float> loaded(const std::string& program, Input<float> x) {
        const std::string file = write("floats", x);
        ask("load " + program + ' ' + file);
        const auto fetch = [this, file](float* out, std::size_t capacity) {
            ask("save " + file);
            const std::size_t size = std::filesystem::file_size(file) / sizeof(float);
            std::ifstream(file, std::ios::binary)
                .read(reinterpret_cast<char*>(out),
                      static_cast<std::streamsize>(std::min(size, capacity) * sizeof(float)));
            return size;
        };
        return {[this] { microseconds_ = ask("run"); }, fetch, [this] { return microseconds_; }};
    }

    double ask(const std::string& command) {
        std::string answer;
        if (!(commands_ << command << '\n' << std::flush) || !std::getline(answers_, answer))
            throw std::runtime_error(name() + " has stopped, at: " + command);
        return std::stod(answer);
    }

    TemporaryFolder folder_;
    boost::process::opstream commands_;
    boost::process::ipstream answers_;
    boost::process::child child_;
    std::string device_;
    double microseconds_ = 0;
};

} // namespace

std::unique_ptr<Library> make_python_peer(const std::string& peer, const std::string& device) {
    std::signal(SIGPIPE, SIG_IGN); // A peer that has stopped fails its row, and not the program.
    auto library = std::make_unique<PythonPeer>(peer);
    return library->device() == device ? std::move(library) : nullptr;
}

} // namespace bench
