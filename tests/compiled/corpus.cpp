#include "corpus.hpp"

#include <iostream>

namespace corpus {

std::mt19937_64& generator() {
    static std::mt19937_64 seeded(1);
    return seeded;
}

void Corpus::run(const char* name, const std::function<bool()>& is_right) {
    if (std::string_view(name).find(wanted_) == std::string_view::npos) return;
    static const clcoll::Context strict = clcoll::Context::best({.require_device = true});
    ++total;
    bool holds = false;
    try {
        const clcoll::ScopedContext use(strict);
        holds = is_right();
        ++on_device;
    } catch (const clcoll::TraceError& error) {
        const std::string_view message = error.what();
        std::cout << "on the host: " << name << message.substr(message.find(", because")) << '\n';
        holds = is_right();
    }
    if (holds) return;
    std::cout << "WRONG: " << name << '\n';
    ++wrong;
}

} // namespace corpus
