// What against_duckdb.py calls. Each function gives null, or the message of an error.

#include "tables/queries.hpp"

#include <iostream>

namespace {

bench::Query prepared;
std::string text;

const char* error_of(const std::function<void()>& work) {
    try {
        work();
        return nullptr;
    } catch (const std::exception& error) {
        text = error.what();
        return text.c_str();
    }
}

} // namespace

extern "C" {

const char* print_device() {
    return error_of([] { std::cout << clcoll::Context::current() << '\n' << std::flush; });
}

const char* prepare(const char* name, ArrowArrayStream* (*source)(const char*)) {
    prepared = nullptr;
    return error_of([&] { prepared = bench::prepare_query(name, source); });
}

const char* run(ArrowArrayStream* result) {
    return error_of([&] { prepared(result); });
}
}
