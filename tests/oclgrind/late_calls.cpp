// Oclgrind keeps a thread-local stack of the calls in progress, so a call from a static's destructor writes to freed
// memory, and seldom shows. Preloaded, this wipes the stack at its end, which makes every such call crash.

#include <dlfcn.h>

#include <cstring>
#include <stack>
#include <string_view>

namespace {

void wipe(void* calls) { std::memset(calls, 0, sizeof(std::stack<const char*>)); }

bool is_in_oclgrind_driver(const void* address) {
    Dl_info info{};
    return dladdr(address, &info) != 0 &&
           std::string_view(info.dli_fname).find("liboclgrind-rt") != std::string_view::npos;
}

} // namespace

// glibc's own, since a C program such as mpirun has no libstdc++ to pass the call on to.
extern "C" int __cxa_thread_atexit_impl(void (*destroy)(void*), void* object, void* library);

extern "C" int __cxa_thread_atexit(void (*destroy)(void*), void* object, void* library) {
    if (is_in_oclgrind_driver(library)) __cxa_thread_atexit_impl(wipe, object, library); // Runs after `destroy`.
    return __cxa_thread_atexit_impl(destroy, object, library);
}
