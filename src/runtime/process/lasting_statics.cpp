// A program's global is destroyed after the statics of a driver that was loaded later. Its destructor may need a
// kernel, and a driver whose statics are gone crashes, or waits on a freed lock. Nothing can reorder the destructors
// that are run at exit, so those of the drivers are never registered. All others go to the C library as they came.

#include "runtime/process/lasting_statics.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

/// Not null in a program that links LLVM for itself, and may rely on it to flush its streams at exit.
extern "C" __attribute__((weak)) void* LLVMContextCreate();

namespace clcoll::detail::runtime {
namespace {

constexpr std::array<std::string_view, 6> driver_libraries{
    "/libpocl", "/libLLVM", "/libclang-cpp", "/libnvidia-opencl", "/libnvidia-nvvm", "/libnvidia-ptxjitcompiler"};

int is_driver_around(dl_phdr_info* library, std::size_t /*size*/, void* address) {
    const auto holds_address = [&](const ElfW(Phdr) & segment) {
        const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
        return segment.p_type == PT_LOAD && reinterpret_cast<std::uintptr_t>(address) - start < segment.p_memsz;
    };
    if (std::ranges::none_of(std::span(library->dlpi_phdr, library->dlpi_phnum), holds_address)) return 0;
    const std::string_view path = library->dlpi_name;
    const std::string_view file = path.substr(std::min(path.rfind('/'), path.size()));
    return std::ranges::any_of(driver_libraries, [&](std::string_view name) { return file.starts_with(name); }) ? 1 : 0;
}

constinit std::atomic<bool> has_dropped_destructors{false};

using Registrar = int (*)(void (*)(void*), void*, void*);

/// Where the C library comes before clcoll among the program's libraries, it is the first one and not the next.
Registrar find_registrar() {
    void* const next = dlsym(RTLD_NEXT, "__cxa_atexit");
    return reinterpret_cast<Registrar>(next != nullptr ? next : dlsym(RTLD_DEFAULT, "__cxa_atexit"));
}

} // namespace

bool have_drivers_lasting_statics() { return has_dropped_destructors; }

/// Takes the place of the function through which every library registers the destructors of its statics.
__attribute__((weak, visibility("default"))) int register_destructor(void (*destroy)(void*), void* object,
                                                                     void* library) noexcept asm("__cxa_atexit");

int register_destructor(void (*destroy)(void*), void* object, void* library) noexcept {
    static const Registrar registrar = find_registrar();
    if (LLVMContextCreate == nullptr && dl_iterate_phdr(is_driver_around, library) != 0) {
        has_dropped_destructors = true;
        return 0;
    }
    return registrar(destroy, object, library);
}

} // namespace clcoll::detail::runtime
